//! Finding the agents that were started on this machine, from any folder.

use std::io::Write;

use super::Context;
use crate::api::{Code, Error, Result};
use crate::envelope::printable;
use crate::home::credentials::SeatRef;
use crate::model::Name;
use crate::model::task::TaskRef;
use crate::swarm::{self, Swarm};
use crate::worktree::Made;

impl Context {
    pub fn swarm(&self, server: &Name, board: &Name) -> Result<Swarm<'_>> {
        Ok(Swarm {
            env: &self.env,
            home: &self.home,
            server: self.server(server)?,
            board: board.clone(),
            may_start_daemon: self.may_start,
        })
    }

    /// Those that `--server` and `--board` allow.
    pub fn started_agents(&self) -> Result<Vec<swarm::Known>> {
        let server = self.globals.server.as_ref().map(|named| self.known_server(named)).transpose()?;
        let board = self.globals.board.as_deref().map(Name::parse).transpose()?;
        let mut all = swarm::known(&self.home);
        all.retain(|known| server.as_ref().is_none_or(|server| *server == known.seat.server));
        all.retain(|known| board.as_ref().is_none_or(|board| *board == known.seat.board));
        Ok(all)
    }

    /// By its name, or by the task that it was started for. Of several, the one that is up is meant.
    pub fn started_agent(&self, typed: &str) -> Result<SeatRef> {
        let all = self.started_agents()?;
        let name = Name::parse(typed)?;
        let mut found: Vec<_> = all.iter().filter(|known| known.seat.agent == name).collect();
        if let Ok(task) = typed.parse::<TaskRef>()
            && found.is_empty()
        {
            // Every board has a T-1, so it is that of the board which any other command would mean.
            let board = self.person_on_board().ok().map(|actor| (actor.server, actor.board));
            let is_on_it =
                |seat: &SeatRef| board.as_ref().is_none_or(|it| (&it.0, &it.1) == (&seat.server, &seat.board));
            found.extend(all.iter().filter(|known| known.task == Some(task) && is_on_it(&known.seat)));
        }
        if found.iter().any(|known| known.is_up) {
            found.retain(|known| known.is_up);
        }
        let here = Made::containing(&self.home, &self.env.cwd).map(|made| made.seat);
        if let Some(own) = found.iter().find(|known| Some(&known.seat) == here.as_ref()) {
            return Ok(own.seat.clone());
        }
        match found[..] {
            [only] => Ok(only.seat.clone()),
            [] => {
                let nearest = name.nearest(all.iter().map(|known| &known.seat.agent)).map(|name| format!("@{name}"));
                let message = format!("No agent was started on this machine as {}.", typed.trim());
                let hint = "`aboard swarm ps` lists those, and `aboard dispatch list` the ones on your devices.";
                Err(Error::missing(Code::MemberNotFound, message, nearest, hint))
            }
            _ => {
                let place = |SeatRef { server, board, agent }: &SeatRef| format!("@{agent} on {board} ({server})");
                let places = found.iter().map(|known| place(&known.seat)).collect::<Vec<_>>().join(", ");
                let hint = "Give the agent's name, with --board NAME or --server NAME.";
                Err(Error::new(Code::BoardNotSelected, format!("That could be any of: {places}."), hint))
            }
        }
    }
}

/// On standard error, to keep it out of the JSON.
pub fn progress(line: impl AsRef<str>) {
    let _ = writeln!(std::io::stderr(), "{}", printable(line.as_ref().trim_end()));
}
