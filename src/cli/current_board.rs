//! The board that a command means when none is named.

use std::path::PathBuf;

use super::Context;
use super::project::Project;
use crate::api::{Board, Error, Result};
use crate::home::files;
use crate::model::{Name, words};
use crate::worktree::Made;

const VARIABLE: &str = "ABOARD_BOARD";

words! {
    /// What makes a board the current one, from the strongest to the weakest.
    ChosenBy { Variable = "variable", Use = "use", Project = "project" }
}

impl Context {
    pub fn board_of_variable(&self) -> Result<Option<Name>> {
        let explain = |invalid| {
            let error = Error::from(invalid);
            Error { message: format!("{VARIABLE} is not a board's name. {}", error.message), ..error }
        };
        self.env.var(VARIABLE).map(Name::parse).transpose().map_err(explain)
    }

    /// `boards` are those on the selected server. A board that is only remembered stops counting once it is archived.
    pub fn current_board(&self, boards: &[Board]) -> Result<Option<(Name, ChosenBy)>> {
        if let Some(name) = self.board_of_variable()? {
            return Ok(Some((name, ChosenBy::Variable)));
        }
        let used = files::read(&self.used_board_file()?)?.and_then(|text| Name::parse(&text).ok());
        if let Some(name) = used.filter(|name| boards.iter().any(|board| board.name == *name && !board.archived)) {
            return Ok(Some((name, ChosenBy::Use)));
        }
        // A worktree that was made for an agent stays with that agent's board, whatever its repository has since used.
        let server = self.server_name()?;
        let seat = Made::containing(&self.home, &self.env.cwd).map(|made| made.seat).filter(|it| it.server == server);
        let of_worktree = seat.and_then(|seat| boards.iter().find(|board| board.name == seat.board && !board.archived));
        let paired = of_worktree.or(Project::of(self)?.board(boards)).filter(|board| board.joined);
        Ok(paired.map(|board| (board.name.clone(), ChosenBy::Project)))
    }

    /// Makes a board the current one on the selected server, or with None undoes that.
    pub fn use_board(&self, board: Option<&Name>) -> Result<()> {
        match board {
            Some(board) => files::write(&self.used_board_file()?, board.as_bytes()),
            None => files::remove(&self.used_board_file()?),
        }
    }

    fn used_board_file(&self) -> Result<PathBuf> {
        Ok(self.home.server_folder(&self.server_name()?).join("current-board"))
    }
}
