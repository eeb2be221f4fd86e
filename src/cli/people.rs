use super::output::table;
use super::{Command, Context, Outcome};
use crate::api::{NewHandle, PersonChange, Result};
use crate::model::Name;
use crate::model::policy::PersonRole;

/// List the server's people, or rename yourself. An admin can also change their roles, rename them and remove them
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
    /// Give yourself another handle or, as an admin, somebody else. What was posted before keeps the old one
    #[command(after_help = "Examples:\n  aboard people rename ubuntu sam")]
    Rename { handle: String, new_handle: String },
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
            Some(Action::Rename { handle, new_handle }) => {
                let handle = Name::parse(handle)?;
                let new = NewHandle { handle: Name::parse(new_handle)? };
                let renamed = context.person()?.rename_person(&handle, &new)?;
                context.print(&renamed, || format!("@{handle} is now called @{}.", new.handle))
            }
            Some(Action::Remove { handle }) => {
                let handle = Name::parse(handle)?;
                let removed = context.person()?.remove_person(&handle)?;
                context.print(&removed, || format!("Removed @{handle}, with their keys and agents."))
            }
        }
    }
}
