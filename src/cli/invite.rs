use std::time::Duration;

use super::actor::only_board;
use super::output::{BOLD, table};
use super::project::Project;
use super::{Access, Command, Context, Outcome, parse};
use crate::api::{Code, NewBoard, NewInvite, Result};
use crate::client::Client;
use crate::home;
use crate::model::join::Pasted;
use crate::model::time::brief;
use crate::model::{Name, Time};

/// Make a join line, or list and revoke the open ones
///
/// A line seats any number of your own sessions until it expires, and works for nobody else. If there is no board
/// yet, this makes one called general.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard invite
  aboard invite --board docs --role reviewer --ttl 2h")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    /// The role of whoever joins with it
    #[arg(long)]
    role: Option<String>,
    /// How long it lasts, up to 30d [default: 24h]
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    ttl: Option<Duration>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the join lines that still work
    #[command(after_help = "Examples:\n  aboard invite list")]
    List,
    /// Stop a join line from working. Those who joined with it stay
    #[command(after_help = "Examples:\n  aboard invite revoke 7Q4-K2M")]
    Revoke {
        /// The code, or the whole line
        #[arg(required = true)]
        code: Vec<String>,
    },
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        match &self.action {
            None => self.create(context),
            Some(Action::List) => list(context),
            Some(Action::Revoke { code }) => {
                let revoked = context.person()?.revoke_invite(&Pasted::parse(&code.join(" "))?.code)?;
                context.print(&revoked, || format!("The code {} no longer works.", revoked.join.code))
            }
        }
    }
}

impl Args {
    fn create(&self, context: &Context) -> Result<Outcome> {
        let (role, person) = (parse::name(&self.role)?, context.person()?);
        let ttl_seconds = self.ttl.map(|ttl| ttl.as_secs() as u32);
        let invite = NewInvite { role, ttl_seconds, for_agent: context.session.is_some() };
        let made = person.create_invite(&board(context, &person)?, &invite)?;
        context.print(&made, || {
            let (line, left) = (&made.join.line, left(made.join.expires_at));
            format!("Paste this line into each session that should join. It works for {left}.\n\n{BOLD}{line}{BOLD:#}")
        })
    }
}

fn board(context: &Context, person: &Client) -> Result<Name> {
    if let Some(board) = context.named_board()? {
        return Ok(board);
    }
    if let Some(seat) = context.selected_seat()? {
        return Ok(seat.board);
    }
    let boards = person.boards()?.boards;
    if boards.is_empty() {
        let name = Name::fixed("general");
        return match person.create_board(&NewBoard::called(name.clone())) {
            Err(error) if error.code != Code::BoardExists => Err(error),
            _ => Ok(name),
        };
    }
    match Project::of(context)?.board(&boards) {
        Some(board) => Ok(board.name.clone()),
        None => only_board(boards),
    }
}

fn list(context: &Context) -> Result<Outcome> {
    let (board, person) = (context.named_board()?, context.person()?);
    let mut open = person.invites()?;
    open.invites.retain(|invite| board.as_ref().is_none_or(|board| *board == invite.board));
    if context.session.is_some() {
        // A code for a reserved role would let an agent take a role that it was not given.
        let boards = person.boards()?.boards;
        let roles = || boards.iter().flat_map(|board| board.roles.iter().map(move |role| (&board.name, role)));
        open.invites
            .retain(|it| roles().any(|(board, role)| (board, &role.name) == (&it.board, &it.role) && !role.reserved));
    }
    context.print(&open, || {
        let rows = open.invites.iter().map(|invite| {
            [invite.code.clone(), invite.board.to_string(), invite.role.to_string(), left(invite.expires_at)].into()
        });
        let rows: Vec<Vec<String>> =
            [["CODE", "BOARD", "ROLE", "LASTS"].map(String::from).into()].into_iter().chain(rows).collect();
        if open.invites.is_empty() { "No join line is open. To make one: aboard invite".into() } else { table(&rows) }
    })
}

/// With a second to spare, so that a new line of two hours does not read as one.
fn left(expires_at: Time) -> String {
    brief(expires_at.since(home::now()) + Duration::from_secs(1))
}
