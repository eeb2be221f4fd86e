use super::output::table;
use super::{Command, Context, Outcome};
use crate::api::{PersonChange, Result};
use crate::model::Name;
use crate::model::policy::PersonRole;

/// List the server's people. An admin can also change their roles, and remove them
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard people")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make somebody an admin or a member
    #[command(after_help = "Examples:\n  aboard people role sam admin")]
    Role {
        handle: String,
        /// admin or member
        role: PersonRole,
    },
    /// Remove somebody from the server. Their keys, agents and streams end at once, and their posts stay
    #[command(after_help = "Examples:\n  aboard people remove sam")]
    Remove { handle: String },
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        match &self.action {
            None => {
                let found = context.person()?.people()?;
                context.print_list(&found, || {
                    let mut rows = vec![vec!["PERSON".to_owned(), "ROLE".to_owned()]];
                    rows.extend(found.people.iter().map(|it| vec![format!("@{}", it.handle), it.role.to_string()]));
                    table(&rows)
                })
            }
            Some(Action::Role { handle, role }) => {
                let handle = Name::parse(handle)?;
                let changed = context.person()?.change_person(&handle, &PersonChange { role: *role })?;
                context.print(&changed, || format!("The role of @{handle} is {role}."))
            }
            Some(Action::Remove { handle }) => {
                let handle = Name::parse(handle)?;
                let removed = context.person()?.remove_person(&handle)?;
                context.print(&removed, || format!("Removed @{handle}, with their keys and agents."))
            }
        }
    }
}
