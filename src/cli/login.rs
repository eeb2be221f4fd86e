//! Adding a team server with a key that one has, and forgetting it.

use std::io::{BufRead, IsTerminal, Read};

use serde::Serialize;

use super::{Command, Context, Outcome, output, servers};
use crate::api::{Code, Error, Me, Person, Result};
use crate::client::Server;
use crate::home::servers::{Origin, TeamServer};
use crate::model::Name;

const LONGEST_LINE: u64 = 4096;

/// Add a team server to this machine, with a key of yours on standard input
///
/// Make the key on a machine where you are logged in, with `aboard keys create NAME`. The first admin's is in the
/// server's data folder. The first team server becomes this machine's default.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard login https://aboard.example.com < admin-key")]
pub struct Login {
    url: String,
    /// Even if it replaces a key here that lasts longer
    #[arg(long, short)]
    yes: bool,
}

/// Forget the selected team server on this machine, with your key and your agents' tokens
///
/// The key itself keeps working until you revoke it.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard logout --server aboard.example.com")]
pub struct Logout {
    /// Even if it is your only key, or the server cannot say
    #[arg(long, short)]
    yes: bool,
}

#[derive(Serialize)]
struct LoggedIn {
    server: servers::Entry,
    person: Person,
}

fn read_key() -> Result<String> {
    let stdin = std::io::stdin();
    if stdin.is_terminal() {
        super::started::progress("Paste your key, and press Enter.");
    }
    let lines = stdin.lock().take(LONGEST_LINE).lines().map_while(Result::ok);
    let key = lines.map(|line| line.trim_start_matches('\u{feff}').trim().to_owned()).find(|line| !line.is_empty());
    key.filter(|key| key.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')).ok_or_else(|| {
        let message = "Standard input does not start with a key: one word, in UTF-8, that starts with aboard_key_.";
        Error::new(Code::InvalidText, message, "aboard login URL < FILE")
    })
}

impl Login {
    /// The key that this machine has may be the person's only one, and they will not have it again.
    fn check_replacement(&self, context: &Context, server: &Server, name: &Name, new: &Me) -> Result<()> {
        let Some(old_client) = context.home.key(name)?.map(|key| server.with_credential(key)) else { return Ok(()) };
        let old = match old_client.me() {
            Ok(old) => old,
            Err(error) if error.code == Code::ServerUnreachable => return Err(error),
            Err(_) => return Ok(()),
        };
        if old.handle != new.handle {
            let message = format!("This machine is @{} on {name}, and that key is @{}'s.", old.handle, new.handle);
            return Err(Error::new(Code::InvalidRequest, message, format!("aboard logout --server {name}")));
        }
        let keys = old_client.keys()?.keys;
        let end_of = |me: &Me| keys.iter().find(|key| Some(&key.name) == me.key.as_ref())?.expires_at;
        match (end_of(new), end_of(&old)) {
            (Some(new_end), old_end) if !self.yes && old_end.is_none_or(|old_end| new_end < old_end) => {
                let message =
                    format!("That key ends in {}, sooner than the one that it would replace.", output::left(new_end));
                Err(Error::new(Code::KeyEndsSooner, message, "To replace it all the same, add --yes."))
            }
            _ => Ok(()),
        }
    }
}

impl Command for Login {
    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let team = TeamServer::at(Origin::parse(&self.url)?, &context.env);
        let key = read_key()?;
        let reached = Server::at(&Name::fixed("team"), Some(&team), &context.home, &context.env);
        let me = reached.with_credential(key.clone()).me()?;
        if me.agent.is_some() {
            return Err(Error::new(
                Code::Forbidden,
                "That is an agent's token, not your key.",
                "aboard keys create NAME",
            ));
        }
        let known = context.home.find_team_server(&team.url.to_string());
        if let Some(name) = &known {
            self.check_replacement(context, &reached, name, &me)?;
        }
        let server = servers::Entry::of(context, &context.home.add_team_server(&team, &key)?)?;
        if known.is_some() {
            context.reconnect_daemon()?;
        }
        let text = format!("You are @{} ({}) on {}. {}", me.handle, me.role, server.url, server.how_to_use());
        context.print(&LoggedIn { server, person: Person { handle: me.handle, role: me.role } }, || text)
    }
}

impl Command for Logout {
    fn run(&self, context: &Context) -> Result<Outcome> {
        servers::remove(context, &context.server_name()?, self.yes)
    }
}
