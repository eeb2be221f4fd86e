//! The project that a command runs in, and the board that was last paired from it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::Context;
use crate::api::{Board, Result};
use crate::home::files;
use crate::model::Name;
use crate::model::chain::sha256;

pub struct Project {
    folder: PathBuf,
    /// Has a file for each project, which names its board. It is among aboard's own, so nothing is written into the
    /// project.
    board_files: PathBuf,
}

impl Project {
    pub fn of(context: &Context) -> Result<Project> {
        let start = context.seated()?.project.as_ref().unwrap_or(&context.env.cwd);
        let folder = Project::top(context, start).unwrap_or(start);
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        Ok(Project { folder, board_files: context.home.server_folder(&context.server_name()?).join("projects") })
    }

    fn board_file(&self, folder: &Path) -> PathBuf {
        self.board_files.join(&sha256(folder.as_os_str().as_encoded_bytes())[..24])
    }

    /// If this is a git worktree, the checkout that it was made from. It reads git's own two pointers and runs nothing.
    fn main_checkout(&self) -> Option<PathBuf> {
        let pointer = fs::read_to_string(self.folder.join(".git")).ok()?;
        let own = self.folder.join(pointer.strip_prefix("gitdir:")?.trim());
        let shared = own.join(fs::read_to_string(own.join("commondir")).ok()?.trim()).canonicalize().ok()?;
        // A bare repository has no checkout, and stands for itself.
        Some(if shared.ends_with(".git") { shared.parent()?.to_owned() } else { shared })
    }

    /// The top of the checkout that holds a path. A home under version control does not make one project of it all.
    pub fn top<'a>(context: &Context, path: &'a Path) -> Option<&'a Path> {
        let home = context.env.user_home().ok();
        let mut below_home = path.ancestors().take_while(|folder| Some(*folder) != home.as_deref());
        below_home.find(|folder| folder.join(".git").exists())
    }

    pub fn name(&self) -> Name {
        let folder = self.folder.file_name().unwrap_or_default().to_string_lossy();
        Name::slug(&folder).unwrap_or(Name::fixed("board"))
    }

    /// The board last paired from here, or else from the checkout that this is a worktree of, if it is still open.
    pub fn board<'a>(&self, boards: &'a [Board]) -> Option<&'a Board> {
        let paired_from = |folder: &Path| {
            let name = files::read(&self.board_file(folder)).ok()??;
            boards.iter().find(|board| *board.name == name && !board.archived)
        };
        paired_from(&self.folder).or_else(|| paired_from(&self.main_checkout()?))
    }

    /// Keeps other `pair` commands waiting, so that of two at one moment the second finds the board of the first.
    pub fn lock_pairing(&self) -> Result<File> {
        files::lock(&self.board_files.join("turn"))
    }

    pub fn remember(&self, board: &Name) -> Result<()> {
        files::write(&self.board_file(&self.folder), board.as_bytes())
    }
}
