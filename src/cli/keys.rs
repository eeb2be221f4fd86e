use std::time::Duration;

use super::output::{BOLD, heading_row, table};
use super::{Command, Context, Outcome, parse};
use crate::api::{Key, NewKey, Result};
use crate::home;
use crate::model::Name;
use crate::model::time::brief;

/// List, make and revoke your keys for your other machines and the HTTP API
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard keys")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a key that can do all that you can. It is shown only once
    #[command(after_help = "Examples:\n  aboard keys create dashboard --ttl 90d")]
    Create {
        /// What it is for
        name: String,
        /// How long it lasts, with the agents' tokens that are made with it [default: as long as your own key]
        #[arg(long, value_name = "TIME", value_parser = parse::duration)]
        ttl: Option<Duration>,
    },
    /// Revoke a key, and the agents' tokens that were made with it
    #[command(after_help = "Examples:\n  aboard keys revoke dashboard")]
    Revoke {
        /// The key's name
        name: String,
    },
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        match &self.action {
            None => {
                let found = context.person()?.keys()?;
                context.print(&found, || {
                    let mut rows = vec![heading_row(&["KEY", "MADE", "LASTS"])];
                    let age = |at| format!("{} ago", brief(home::now().since(at)));
                    let left = |key: &Key| key.expires_at.map_or("-".to_owned(), |at| brief(at.since(home::now())));
                    rows.extend(
                        found.keys.iter().map(|key| vec![key.name.to_string(), age(key.created_at), left(key)]),
                    );
                    table(&rows)
                })
            }
            Some(Action::Create { name, ttl }) => {
                let name = Name::parse(name)?;
                let made = context.person()?.create_key(&NewKey { name, ttl_seconds: ttl.map(parse::seconds) })?;
                context.print(&made, || {
                    let name = &made.key.name;
                    let secret = made.key.secret.as_deref().unwrap_or_default();
                    format!("The key {name} is shown only now. Give it to `aboard login`, or send it as a bearer token:\n\n{BOLD}{secret}{BOLD:#}")
                })
            }
            Some(Action::Revoke { name }) => {
                let name = Name::parse(name)?;
                context.print(&context.person()?.revoke_key(&name)?, || format!("Revoked the key {name}."))
            }
        }
    }
}
