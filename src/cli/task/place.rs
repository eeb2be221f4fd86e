//! Where on this machine a task's code is.

use crate::api::{Result, Task};
use crate::cli::Context;
use crate::cli::actor::Actor;
use crate::code::Reader;
use crate::git::Checkout;
use crate::home::credentials::SeatRef;
use crate::worktree::Made;

/// The repository that holds a task's reported commit.
pub struct Place {
    /// The person's own checkout, and never an agent's worktree.
    pub checkout: Checkout,
    pub reader: Reader,
    pub made: Option<Made>,
}

/// The worktree that aboard made for the task's owner.
pub fn owners_worktree(context: &Context, actor: &Actor, task: &Task) -> Option<Made> {
    let seat = SeatRef { server: actor.server.clone(), board: actor.board.clone(), agent: task.owner.clone()? };
    Made::for_task(&context.home, &seat, task.task)
}

impl Place {
    /// It looks where the owner's worktree was made, and then in this folder's repository.
    pub fn of(context: &Context, actor: &Actor, task: &Task) -> Result<Option<Place>> {
        let Some(code) = &task.code else { return Ok(None) };
        let holding_commit = |dir, made| -> Result<Option<Place>> {
            let Some(checkout) = Checkout::containing(dir)? else { return Ok(None) };
            let reader = Reader::of(&checkout)?;
            Ok((reader.commit_of(&code.commit).as_ref() == Some(&code.commit)).then_some(Place {
                checkout,
                reader,
                made,
            }))
        };
        let made = owners_worktree(context, actor, task);
        if let Some(made) = &made
            && let Some(place) = holding_commit(&made.repository, Some(made.clone()))?
        {
            return Ok(Some(place));
        }
        let Some(here) = Checkout::containing(&context.env.cwd)? else { return Ok(None) };
        holding_commit(&here.main, None)
    }

    /// The branch that aboard cut the worktree from. Unlike the base in a report, no agent can change it.
    pub fn recorded_base(&self) -> Option<&str> {
        self.made.as_ref()?.base_branch()
    }
}
