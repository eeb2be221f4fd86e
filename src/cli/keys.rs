use super::output::{BOLD, table};
use super::{Command, Context, Outcome};
use crate::api::{NewKey, Result};
use crate::home;
use crate::model::Name;
use crate::model::time::brief;

/// List, make and revoke your keys for the HTTP API
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard keys")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a key that can do all that you can. It is shown only once
    #[command(after_help = "Examples:\n  aboard keys create dashboard")]
    Create {
        /// What it is for
        name: String,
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
                    let mut rows = vec![vec!["KEY".to_owned(), "MADE".to_owned()]];
                    let age = |at| format!("{} ago", brief(home::now().since(at)));
                    rows.extend(found.keys.iter().map(|key| vec![key.name.to_string(), age(key.created_at)]));
                    table(&rows)
                })
            }
            Some(Action::Create { name }) => {
                let name = Name::parse(name)?;
                let made = context.person()?.create_key(&NewKey { name, ttl_seconds: None })?;
                context.print(&made, || {
                    let (name, secret) = (&made.key.name, made.key.secret.as_deref().unwrap_or_default());
                    format!("The key {name} is shown only now. Send it as a bearer token:\n\n{BOLD}{secret}{BOLD:#}")
                })
            }
            Some(Action::Revoke { name }) => {
                let name = Name::parse(name)?;
                context.print(&context.person()?.revoke_key(&name)?, || format!("Revoked the key {name}."))
            }
        }
    }
}
