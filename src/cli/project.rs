//! The project that a command runs in, and the board that was last paired from it.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::Context;
use crate::api::{Board, Result};
use crate::home::files;
use crate::model::Name;
use crate::model::chain::sha256;

pub struct Project {
    folder: PathBuf,
    /// Holds the name of the project's board. It is among aboard's own files, so nothing is written into the project.
    board_file: PathBuf,
}

impl Project {
    pub fn of(context: &Context) -> Result<Project> {
        let start = context.seated()?.project.as_ref().unwrap_or(&context.env.cwd);
        let folder = Project::top(context, start).unwrap_or(start);
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let key = sha256(folder.as_os_str().as_encoded_bytes());
        let board_file = context.home.server_folder(&context.server_name()?).join("projects").join(&key[..24]);
        Ok(Project { folder, board_file })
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

    /// The board last paired from here, if it is still open.
    pub fn board<'a>(&self, boards: &'a [Board]) -> Option<&'a Board> {
        let name = files::read(&self.board_file).ok()??;
        boards.iter().find(|board| *board.name == name && !board.archived)
    }

    /// Keeps other `pair` commands waiting, so that of two at one moment the second finds the board of the first.
    pub fn lock_pairing(&self) -> Result<File> {
        files::lock(&self.board_file.with_file_name("turn"))
    }

    pub fn remember(&self, board: &Name) -> Result<()> {
        files::write(&self.board_file, board.as_bytes())
    }
}
