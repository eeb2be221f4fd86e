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
    /// Kept with our own files, so that nothing is written into the project.
    note: PathBuf,
}

impl Project {
    pub fn of(context: &Context) -> Result<Project> {
        let start = context.seated()?.project.as_ref().unwrap_or(&context.env.cwd);
        let folder = Project::top(context, start).unwrap_or(start);
        let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let key = sha256(folder.as_os_str().as_encoded_bytes());
        let note = context.home.server_folder(&context.server_name()?).join("projects").join(&key[..24]);
        Ok(Project { folder, note })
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
        let name = files::read(&self.note).ok()??;
        boards.iter().find(|board| *board.name == name && !board.archived)
    }

    /// Commands that pair at the same moment take turns, so that the second finds the board that the first made.
    pub fn wait_turn(&self) -> Result<File> {
        files::lock(&self.note.with_file_name("turn"))
    }

    pub fn remember(&self, board: &Name) -> Result<()> {
        files::write(&self.note, board.as_bytes())
    }
}
