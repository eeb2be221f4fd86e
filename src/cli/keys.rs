use std::time::Duration;

use super::output::{BOLD, heading_row, table};
use super::{Command, Context, Outcome, changes, parse};
use crate::api::{Key, KeyRevocation, MadeWithKey, NewKey, Result};
use crate::home;
use crate::model::Name;
use crate::model::name::mentioned;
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
    /// Revoke a key, with its agents' tokens, devices and browser sessions, and show what else it made
    #[command(after_help = "Examples:\n  aboard keys revoke dashboard\n  aboard keys revoke stolen-laptop --all")]
    Revoke {
        /// The key's name
        name: String,
        /// Also revoke the keys and invites that were made with it. This works after the key has ended, too
        #[arg(long)]
        all: bool,
    },
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        match &self.action {
            None => {
                let found = context.person()?.keys()?;
                context.print(&found, || {
                    let mut rows = vec![heading_row(&["KEY", "MADE", "LASTS", "MADE WITH"])];
                    let maker = |key: &Key| key.made_with.as_deref().unwrap_or("-").to_owned();
                    let age = |at| format!("{} ago", brief(home::now().since(at)));
                    let left = |key: &Key| key.expires_at.map_or("-".to_owned(), |at| brief(at.since(home::now())));
                    rows.extend(
                        found
                            .keys
                            .iter()
                            .map(|key| vec![key.name.to_string(), age(key.created_at), left(key), maker(key)]),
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
            Some(Action::Revoke { name, all }) => revoke(context, &Name::parse(name)?, *all),
        }
    }
}

/// The key itself goes at once, since it may be in a thief's hands. Only then is the person asked about the rest.
fn revoke(context: &Context, name: &Name, with_all: bool) -> Result<Outcome> {
    let revoke = |with_all: bool| context.person()?.revoke_key(name, &KeyRevocation { all: with_all.then_some(true) });
    let mut revoked = revoke(with_all)?;
    let mut text = format!("Revoked the key {name}.\n");
    if let Some(made) = revoked.made.as_ref().filter(|made| is_left_in_force(made)) {
        let shown = format!("{text}{}", describe(made));
        if let Some(is_agreed) = changes::confirm(context, &shown, "Revoke those keys and invites too?") {
            if !is_agreed {
                return context.print(&revoked, || how_to_revoke_all(name));
            }
            revoked = revoke(true)?;
            text.clear();
        }
    }
    if let Some(made) = &revoked.made {
        text += &describe(made);
        if is_left_in_force(made) {
            text += &how_to_revoke_all(name);
        }
    }
    context.print(&revoked, || text)
}

fn is_left_in_force(made: &MadeWithKey) -> bool {
    !made.revoked && (!made.keys.is_empty() || !made.invites.is_empty())
}

fn how_to_revoke_all(name: &Name) -> String {
    format!("To revoke those keys and invites too: aboard keys revoke {name} --all")
}

fn describe(made: &MadeWithKey) -> String {
    let keys = made.keys.iter().map(|key| format!("  the key {key}\n"));
    let invites = made.invites.iter().map(|invite| format!("  the invite {}\n", invite.id));
    let mut text: String = keys.chain(invites).collect();
    if !text.is_empty() {
        let fate = if made.revoked { "are revoked too" } else { "still work" };
        text.insert_str(0, &format!("These were made with it, and {fate}:\n"));
    }
    if !made.people.is_empty() {
        let people = mentioned(&made.people);
        text += &format!("Its invites brought in {people}. To remove one: aboard people remove HANDLE\n");
    }
    text
}
