use super::output::{heading_row, table};
use super::{Access, Command, Context, Outcome};
use crate::api::Result;
use crate::home;
use crate::model::time::brief;

/// List your boards, and on a team server the open ones
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard boards")]
pub struct Args {}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let found = context.person()?.boards()?;
        context.print_list(&found, || {
            let mut rows = vec![heading_row(&["BOARD", "STATE", "ACCESS", "OWNERS", "ACTIVE", "TITLE"])];
            rows.extend(found.boards.iter().map(|board| {
                let state = match (board.archived, board.paused) {
                    (true, _) => "archived",
                    (_, true) => "paused",
                    _ => "active",
                };
                let active = format!("{} ago", brief(home::now().since(board.active_at)));
                let access = match (board.private, board.joined) {
                    (true, _) => "private",
                    (_, true) => "open",
                    _ => "open, not joined",
                };
                let owners = board.owners.iter().map(|owner| format!("@{owner}")).collect::<Vec<_>>().join(" ");
                vec![
                    board.name.to_string(),
                    state.to_owned(),
                    access.to_owned(),
                    owners,
                    active,
                    context.sanitize(&board.title),
                ]
            }));
            if found.boards.is_empty() {
                "You are on no board yet. To start one: aboard pair".into()
            } else {
                table(&rows)
            }
        })
    }
}
