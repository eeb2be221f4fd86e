use std::time::Duration;

use super::actor::Actor;
use super::output::{BOLD, count, heading_row, left, table};
use super::{Command, Context, Outcome, parse};
use crate::api::{Grant, NewGrant, Result, Scope};
use crate::model::session::SessionRef;
use crate::model::task::{TaskRef, listed};
use crate::model::{Name, Seq};

/// Let one of your agents do more than its own work, for a time
///
/// The server checks a grant, whatever the client. When another session takes the agent's seat, its grants wait until
/// you confirm them.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard grant add @claude assign\n  aboard grant list")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Give an agent scopes, on the whole board or on some tasks or sessions
    ///
    /// With assign it may assign, edit, drop and cancel tasks. With accept it may accept and reject those that it did
    /// not work on. With sessions it may list your devices and sessions, with history capture and read their
    /// transcripts, and with dispatch start and message sessions on your devices.
    #[command(after_help = "Examples:
  aboard grant add @claude assign accept --for 8h
  aboard grant add @reviewer accept --task T-4 --task T-5
  aboard grant add @claude sessions history --session S-3")]
    Add {
        #[arg(value_name = "AGENT")]
        name: String,
        /// assign, accept, sessions, history or dispatch
        #[arg(value_name = "SCOPE", required = true, value_delimiter = ',')]
        scopes: Vec<Scope>,
        /// Only for this task. May be repeated
        #[arg(long = "task", value_name = "REF", value_delimiter = ',')]
        tasks: Vec<TaskRef>,
        /// Only for this session. May be repeated
        #[arg(long = "session", value_name = "ID", value_delimiter = ',')]
        sessions: Vec<SessionRef>,
        /// How long, up to a year [default: 1d]
        #[arg(long = "for", value_name = "TIME", value_parser = parse::duration)]
        lasts: Option<Duration>,
    },
    /// List the grants on a board
    #[command(after_help = "Examples:\n  aboard grant list")]
    List,
    /// Let the session that now holds the agent's seat use a grant
    #[command(after_help = "Examples:\n  aboard grant confirm 12")]
    Confirm {
        #[arg(value_parser = parse::seq)]
        id: Seq,
    },
    /// End a grant
    #[command(after_help = "Examples:\n  aboard grant revoke 12")]
    Revoke {
        #[arg(value_parser = parse::seq)]
        id: Seq,
    },
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let Actor { client, board, .. } = &context.person_on_board()?;
        let (result, verb) = match &self.action {
            Action::Add { name, scopes, tasks, sessions, lasts } => {
                let new = NewGrant {
                    agent: Name::parse(name)?,
                    scopes: scopes.clone(),
                    tasks: tasks.clone(),
                    sessions: sessions.clone(),
                    ttl_seconds: lasts.map(parse::seconds),
                };
                (client.create_grant(board, &new)?, "Gave")
            }
            Action::Confirm { id } => (client.confirm_grant(board, *id)?, "Confirmed"),
            Action::Revoke { id } => (client.revoke_grant(board, *id)?, "Revoked"),
            Action::List => {
                let found = client.grants(board)?;
                return context.print_list(&found, || list(board, &found.grants));
            }
        };
        let grant = &result.grant;
        context.print(&result, || {
            let ends = grant.expires_at.filter(|_| !matches!(self.action, Action::Revoke { .. }));
            let ends = ends.map(|at| format!(" It ends in {}.", left(at))).unwrap_or_default();
            format!("{verb} grant {}: {}.{ends}", grant.id, describe(grant))
        })
    }
}

fn scopes(grant: &Grant) -> String {
    grant.scopes.iter().map(|scope| scope.as_str()).collect::<Vec<_>>().join(", ")
}

fn reach(grant: &Grant) -> String {
    let named = grant.tasks.iter().map(TaskRef::to_string).chain(grant.sessions.iter().map(SessionRef::to_string));
    let named: Vec<String> = named.collect();
    if named.is_empty() { "the whole board".to_owned() } else { listed(&named) }
}

pub fn describe(grant: &Grant) -> String {
    format!("{} for @{} on {}", scopes(grant), grant.agent, reach(grant))
}

fn list(board: &Name, grants: &[Grant]) -> String {
    let mut rows = vec![heading_row(&["ID", "AGENT", "SCOPES", "ON", "ENDS IN", ""])];
    rows.extend(grants.iter().map(|grant| {
        let waits = if grant.confirmed { "" } else { "waits to be confirmed" };
        let ends = grant.expires_at.map_or("never".to_owned(), left);
        vec![grant.id.to_string(), format!("@{}", grant.agent), scopes(grant), reach(grant), ends, waits.to_owned()]
    }));
    let heading = format!("{BOLD}{board}{BOLD:#} · {}\n", count(grants.len(), "grant"));
    if grants.is_empty() { heading } else { heading + &table(&rows) }
}
