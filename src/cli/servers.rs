use serde::Serialize;

use super::output::table;
use super::{Command, Context, Outcome};
use crate::api::{Code, Error, Result};
use crate::home::credentials::local;
use crate::home::servers::TeamServer;
use crate::model::Name;

/// List the servers that this machine knows, choose the default, or forget one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard servers")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a server the default. A session that has a seat stays with that seat's server
    #[command(after_help = "Examples:\n  aboard servers use local")]
    Use {
        #[arg(value_name = "NAME|URL")]
        name: String,
    },
    /// Let a team server have this machine's agents' last words and permission prompts, and answer those prompts
    ///
    /// Only you are shown them there. But whoever runs that server could read them, and could approve what your agents
    /// ask for. Without this, you answer a prompt on this machine.
    #[command(
        after_help = "Examples:\n  aboard servers relay aboard.example.com\n  aboard servers relay aboard.example.com --off"
    )]
    Relay {
        #[arg(value_name = "NAME|URL")]
        name: String,
        /// Keep them on this machine again, and erase what the server has of its open sessions
        #[arg(long)]
        off: bool,
    },
    /// Let a team server store the diff of each task that is reported on this machine, for the board view
    ///
    /// Everybody on the task's board can then read it. Credentials in it are masked, where they are recognised.
    #[command(
        after_help = "Examples:\n  aboard servers diffs aboard.example.com\n  aboard servers diffs aboard.example.com --off"
    )]
    Diffs {
        #[arg(value_name = "NAME|URL")]
        name: String,
        /// Send it no more. To erase one that it has, retract its report
        #[arg(long)]
        off: bool,
    },
    /// Forget a team server, as `aboard logout` does
    #[command(after_help = "Examples:\n  aboard servers remove aboard.example.com")]
    Remove {
        #[arg(value_name = "NAME|URL")]
        name: String,
        /// Even if it is your only key, or the server cannot say
        #[arg(long, short)]
        yes: bool,
    },
}

#[derive(Serialize)]
pub struct Entry {
    pub name: Name,
    pub url: String,
    pub default: bool,
    /// It is given agents' last words and permission prompts.
    pub relays: bool,
    /// It is given the diffs of reports.
    pub diffs: bool,
}

#[derive(Serialize)]
struct Listed {
    servers: Vec<Entry>,
}

#[derive(Serialize)]
struct One {
    server: Entry,
}

impl Entry {
    pub fn of(context: &Context, name: &Name) -> Result<Entry> {
        let url = match context.home.team_server(name)? {
            Some(team) => team.url.to_string(),
            None => context.home.local_address(&context.env)?.map(|at| format!("http://{at}")).unwrap_or_default(),
        };
        let default = context.home.default_server()? == *name;
        let diffs = context.home.stores_diffs_on(name);
        Ok(Entry { name: name.clone(), url, default, relays: context.home.relays_to(name), diffs })
    }

    pub fn how_to_use(&self) -> String {
        match self.default {
            true => "It is this machine's default server.".to_owned(),
            false => format!("To use it, add --server {0}, or run: aboard servers use {0}", self.name),
        }
    }
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        match &self.action {
            None => list(context),
            Some(Action::Use { name }) => {
                let name = context.known_server(name)?;
                context.home.set_default_server(&name)?;
                context.print(&One { server: Entry::of(context, &name)? }, || format!("The default server is {name}."))
            }
            Some(Action::Relay { name, off }) => relay(context, &context.known_server(name)?, !off),
            Some(Action::Diffs { name, off }) => store_diffs(context, &context.known_server(name)?, !off),
            Some(Action::Remove { name, yes }) => remove(context, &context.known_server(name)?, *yes),
        }
    }
}

fn list(context: &Context) -> Result<Outcome> {
    let names = [local()].into_iter().chain(context.home.team_servers().into_iter().map(|(name, _)| name));
    let listed = Listed { servers: names.map(|name| Entry::of(context, &name)).collect::<Result<_>>()? };
    context.print(&listed, || {
        let mut rows = vec![vec!["SERVER".to_owned(), "URL".to_owned(), "PROMPTS".to_owned(), "DIFFS".to_owned()]];
        let diffs = |server: &Entry| if server.diffs { "stored" } else { "kept here" }.to_owned();
        let prompts = |server: &Entry| if server.relays { "relayed" } else { "kept here" }.to_owned();
        let name = |server: &Entry| format!("{}{}", server.name, if server.default { " (default)" } else { "" });
        rows.extend(
            listed.servers.iter().map(|server| vec![name(server), server.url.clone(), prompts(server), diffs(server)]),
        );
        table(&rows)
    })
}

fn team_server(context: &Context, name: &Name) -> Result<TeamServer> {
    let message = "The local server is this machine's own, and always has them.";
    context.home.team_server(name)?.ok_or_else(|| Error::new(Code::TeamServerRequired, message, "aboard servers"))
}

fn store_diffs(context: &Context, name: &Name, stores_diffs: bool) -> Result<Outcome> {
    context.home.save_team_server(name, &TeamServer { stores_diffs, ..team_server(context, name)? })?;
    context.print(&One { server: Entry::of(context, name)? }, || match stores_diffs {
        true => format!("{name} is now given the diff of each report that is made on this machine."),
        false => format!("Diffs stay on this machine. {name} is told only the names of the files."),
    })
}

fn relay(context: &Context, name: &Name, relays: bool) -> Result<Outcome> {
    let server = team_server(context, name)?;
    context.home.save_team_server(name, &TeamServer { relays, ..server })?;
    // A new daemon reports every seat at once.
    context.reconnect_daemon()?;
    context.print(&One { server: Entry::of(context, name)? }, || match relays {
        true => format!("{name} is now given this machine's last words and permission prompts, and may answer those."),
        false => format!("Last words and permission prompts stay on this machine, and {name} cannot answer them."),
    })
}

pub fn remove(context: &Context, name: &Name, is_sure: bool) -> Result<Outcome> {
    if *name == local() {
        let message = "The local server is this machine's own, and has no login.";
        return Err(Error::new(Code::TeamServerRequired, message, "aboard servers"));
    }
    let entry = Entry::of(context, name)?;
    let server = context.server(name)?;
    let reached = server.person().and_then(|person| Ok((person.me_without_retry()?.key, person.keys()?.keys.len())));
    let risk = match &reached {
        Ok((_, 1)) => Some(format!("This is your only key for {name}, so nothing would let you back in.")),
        Err(error) if error.code != Code::Unauthorized => Some(format!("This may be your only key. {}", error.message)),
        _ => None,
    };
    if let Some(message) = risk.filter(|_| !is_sure) {
        return Err(Error::new(Code::OnlyKey, message, "Make another with `aboard keys create NAME`, or add --yes."));
    }
    context.revive_daemon();
    for seat in context.home.seats_on(name) {
        // Only a seat that a session here holds: the same agent may be at work on another machine.
        if context.is_held_here(&seat)? && reached.is_ok() {
            let _ = server.agent(&seat).and_then(|agent| agent.leave_seat());
        }
        context.unbind(&seat)?;
    }
    context.home.forget_team_server(name)?;
    context.reconnect_daemon()?;
    context.print(&One { server: entry }, || match reached {
        Ok((Some(key), _)) => format!("Forgot {name}. To end its key too, run elsewhere: aboard keys revoke {key}"),
        _ => format!("Forgot {name}."),
    })
}
