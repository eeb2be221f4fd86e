//! What `aboard` alone shows a person: their agents, and what needs them.

use std::io::IsTerminal;

use clap::Parser;

use super::output::{self, DIM};
use super::{Cli, Context, Outcome, agents};
use crate::api::{Code, Result};
use crate::install::Manifest;

/// None where the help is of more use: for a program, for an agent, and before aboard has been set up.
pub fn show() -> Option<Result<Outcome>> {
    if !std::io::stdout().is_terminal() {
        return None;
    }
    let Cli { command: attention, globals } = Cli::try_parse_from(["aboard", "attention"]).ok()?;
    let context = Context::new(globals, false).ok()?;
    let is_set_up = context.home.has_credentials() || Manifest::path(&context.home).exists();
    if context.is_run_by_agent() || !is_set_up {
        return None;
    }
    let overview = || {
        context.revive_daemon();
        // A server that is down must not hide what waits on the others.
        match teams(&context) {
            Ok(teams) => print(&teams)?,
            Err(error) => output::warn(&error.message),
        }
        attention.get().run(&context)?;
        output::write_text(&format!("\n{DIM}What has happened: aboard log · All commands: aboard --help{DIM:#}"))
    };
    Some(overview())
}

/// With an empty line after it, which `write_text` would trim.
fn print(text: &str) -> Result<()> {
    output::write_text(text)?;
    output::write_text("").map(drop)
}

/// The agents of the current board, or with none, those of each board that the person is on.
fn teams(context: &Context) -> Result<String> {
    let boards = match context.person_on_board() {
        Ok(person) => vec![person.board],
        Err(error) if matches!(error.code, Code::BoardNotSelected | Code::BoardNotFound) => {
            let boards = context.person()?.boards()?.boards.into_iter();
            boards.filter(|board| board.joined && !board.archived).map(|board| board.name).collect()
        }
        Err(error) => return Err(error),
    };
    let mut teams = Vec::new();
    for board in boards {
        let person = context.person_on(context.server_name()?, board)?;
        teams.push(agents::Team::of(&person)?.render(context, &person));
    }
    if teams.is_empty() {
        return Ok("You are on no board yet. Tell an agent to \"pair on aboard\", or run: aboard start".to_owned());
    }
    Ok(teams.join("\n"))
}
