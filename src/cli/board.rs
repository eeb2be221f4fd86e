use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::actor::{Actor, only_board};
use super::current_board::ChosenBy;
use super::{Access, Command, Context, Outcome, parse, text_file};
use crate::api::{Board, BoardChange, Code, Error, Membership, NewBoard, OneBoard, Result, Role};
use crate::model::Name;
use crate::model::brake::BrakeLimits;
use crate::model::policy::Policy;
use crate::model::task::ProceedAt;
use crate::model::template::Template;
use crate::model::time::brief;

/// Make a board, change one, or choose the current one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard board new docs --title 'The manual'
  aboard board pause docs")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a board
    #[command(after_help = "Examples:\n  aboard board new release --template coordinator")]
    New {
        /// Up to 40 letters, digits, - and _
        name: String,
        /// What the board is for, in one line
        #[arg(long)]
        title: Option<String>,
        /// Its roles: general, writer-reviewer or coordinator
        #[arg(long)]
        template: Option<Template>,
        /// Let everybody on the server read and join it
        #[arg(long)]
        open: bool,
    },
    /// Choose the board that commands mean when you name none, or see which that is
    ///
    /// The choice holds in every folder, for the selected server. ABOARD_BOARD comes before it. With neither, it is the
    /// board that this project is paired to.
    #[command(after_help = "Examples:\n  aboard board use docs\n  aboard board use\n  aboard board use --clear")]
    Use {
        /// The board
        name: Option<String>,
        /// Go by the project again
        #[arg(long, conflicts_with = "name")]
        clear: bool,
    },
    /// Put a person on a board, or change whether they own it
    #[command(after_help = "Examples:\n  aboard board add sam --board docs\n  aboard board add sam --owner")]
    Add {
        handle: String,
        /// Let them change its settings and its people
        #[arg(long)]
        owner: bool,
        /// Take that right away
        #[arg(long, conflicts_with = "owner")]
        member: bool,
    },
    /// Take a person and their agents off a board. Anybody may remove themselves
    #[command(after_help = "Examples:\n  aboard board remove sam --board docs")]
    Remove { handle: String },
    /// Let everybody on the server read and join a board, its history included
    #[command(after_help = "Examples:\n  aboard board open docs")]
    Open(WhichBoard),
    /// Hide a board from all who are not on it
    #[command(after_help = "Examples:\n  aboard board private docs")]
    Private(WhichBoard),
    /// Show or change what a board's agents may read and send
    ///
    /// Under starter they read everything. Under recommended each reads only what was sent to it or to all, and needs a
    /// role that may in order to write to all or be urgent. People read everything under both.
    #[command(after_help = "Examples:
  aboard board policy
  aboard board policy recommended --broadcast writer,reviewer --urgent ''")]
    Policy {
        /// starter or recommended
        name: Option<Policy>,
        /// All the roles that may write to all. '' for none
        #[arg(long, value_name = "ROLES")]
        broadcast: Option<String>,
        /// All the roles that may be urgent. '' for none
        #[arg(long, value_name = "ROLES")]
        urgent: Option<String>,
    },
    /// Show or change a board's title
    #[command(after_help = "Examples:\n  aboard board title\n  aboard board title 'Payment retries'")]
    Title {
        /// The new title. '' removes it
        text: Option<String>,
    },
    /// Show or change the standing instructions that each agent is given as it joins
    #[command(after_help = "Examples:
  aboard board charter
  aboard board charter 'Run the tests before you ask for a review.'
  aboard board charter --body-file CHARTER.md")]
    Charter {
        /// The new charter. '' removes it
        text: Option<String>,
        /// Read it from a file, or with - from standard input
        #[arg(long, value_name = "PATH", conflicts_with = "text")]
        body_file: Option<PathBuf>,
    },
    /// Close a board. It can still be read, but nothing on it changes
    #[command(after_help = "Examples:\n  aboard board archive docs")]
    Archive(WhichBoard),
    /// Open an archived board again
    #[command(after_help = "Examples:\n  aboard board restore docs")]
    Restore(WhichBoard),
    /// Stop a board from waking any agent. Messages are kept until it is resumed
    #[command(after_help = "Examples:\n  aboard board pause")]
    Pause(WhichBoard),
    /// Let a paused board wake its agents again
    #[command(after_help = "Examples:\n  aboard board resume")]
    Resume(WhichBoard),
    /// Show or change how long two agents may keep waking each other
    ///
    /// Past either limit, further messages from the one to the other are stored but held: for 5 minutes, then 10, and
    /// so on up to an hour. A message to either from its owner lifts the brake and starts the count again.
    #[command(after_help = "Examples:\n  aboard board brake\n  aboard board brake --burst 30 --total 200")]
    Brake {
        /// Messages in ten minutes
        #[arg(long, value_name = "N")]
        burst: Option<u32>,
        /// Messages since an owner last wrote
        #[arg(long, value_name = "N")]
        total: Option<u32>,
    },
    /// Show or change when a task unblocks others, when you are told that it stands still, and when it is stale
    #[command(
        after_help = "Examples:\n  aboard board tasks\n  aboard board tasks --proceed reported --stale-after 30m\n  aboard board tasks --idle-after 10m"
    )]
    Tasks {
        /// How far a task must be before those that need it are ready: accepted or reported
        #[arg(long, value_name = "STATE")]
        proceed: Option<ProceedAt>,
        /// How long a task owner may be silent before the task is stale
        #[arg(long, value_name = "TIME", value_parser = parse::duration)]
        stale_after: Option<Duration>,
        /// How long nothing may be moving a task before `aboard attention` lists it
        #[arg(long, value_name = "TIME", value_parser = parse::duration)]
        idle_after: Option<Duration>,
    },
}

#[derive(clap::Args)]
struct WhichBoard {
    /// The board, if not the current one
    name: Option<String>,
}

#[derive(Serialize)]
struct Current {
    /// Null if there is no current board.
    board: Option<Board>,
    chosen_by: Option<ChosenBy>,
}

impl Command for Args {
    fn access(&self) -> Access {
        match self.action {
            Action::Title { text: None }
            | Action::Charter { text: None, body_file: None }
            | Action::Policy { name: None, broadcast: None, urgent: None }
            | Action::Tasks { proceed: None, stale_after: None, idle_after: None }
            | Action::Brake { burst: None, total: None } => Access::Anyone,
            Action::New { open: false, .. } | Action::Title { .. } => Access::Agents,
            _ => Access::Person,
        }
    }

    fn board(&self) -> Option<&str> {
        match &self.action {
            Action::Open(which)
            | Action::Private(which)
            | Action::Archive(which)
            | Action::Restore(which)
            | Action::Pause(which)
            | Action::Resume(which) => which.name.as_deref(),
            _ => None,
        }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let result = match &self.action {
            Action::New { name, title, template, open } => {
                let new = NewBoard {
                    name: Name::parse(name)?,
                    title: title.clone(),
                    template: *template,
                    private: Some(!open),
                };
                context.person()?.create_board(&new)?
            }
            Action::Use { name, clear } => return use_board(context, name, *clear),
            _ => self.change(context)?,
        };
        context.print(&result, || self.render(context, &result.board))
    }
}

impl Args {
    fn change(&self, context: &Context) -> Result<OneBoard> {
        let (client, board) = if matches!(self.action, Action::Restore(_)) && context.globals.board.is_none() {
            let person = context.person()?;
            let (archived, open): (Vec<_>, Vec<_>) = person.boards()?.boards.into_iter().partition(|it| it.archived);
            (person, only_board(if archived.is_empty() { open } else { archived })?)
        } else {
            let Actor { client, board, .. } =
                if self.access() == Access::Person { context.person_on_board()? } else { context.actor()? };
            (client, board)
        };
        let mut change = BoardChange::default();
        match &self.action {
            Action::Title { text } => change.title = text.clone(),
            Action::Charter { body_file: Some(path), .. } => change.charter = Some(text_file::read(context, path)?),
            Action::Charter { text, .. } => change.charter = text.clone(),
            Action::Add { handle, owner, member } => {
                let membership = Membership { owner: (owner | member).then_some(*owner) };
                return client.add_to_board(&board, &Name::parse(handle)?, &membership);
            }
            Action::Remove { handle } => return client.remove_from_board(&board, &Name::parse(handle)?),
            Action::Open(_) => change.private = Some(false),
            Action::Private(_) => change.private = Some(true),
            Action::Policy { name, broadcast, urgent } => {
                change.policy = *name;
                change.broadcast = parse_roles(broadcast)?;
                change.urgent = parse_roles(urgent)?;
            }
            Action::Archive(_) => change.archived = Some(true),
            Action::Restore(_) => change.archived = Some(false),
            Action::Pause(_) => change.paused = Some(true),
            Action::Resume(_) => {
                context.revive_daemon();
                change.paused = Some(false);
            }
            Action::Tasks { proceed, stale_after, idle_after } => {
                change.proceed_at = *proceed;
                change.stale_seconds = stale_after.map(parse::seconds);
                change.idle_seconds = idle_after.map(parse::seconds);
            }
            Action::New { .. } | Action::Use { .. } | Action::Brake { burst: None, total: None } => {}
            Action::Brake { burst, total } => {
                let current = client.board(&board)?.board.brake;
                change.brake =
                    Some(BrakeLimits { burst: burst.unwrap_or(current.burst), total: total.unwrap_or(current.total) });
            }
        }
        if change == BoardChange::default() { client.board(&board) } else { client.change_board(&board, &change) }
    }

    fn render(&self, context: &Context, board: &Board) -> String {
        let name = &board.name;
        let BrakeLimits { burst, total } = board.brake;
        match &self.action {
            Action::Add { handle, .. } | Action::Remove { handle } => {
                let verb = if matches!(self.action, Action::Add { .. }) { "is on" } else { "is no longer on" };
                let handle = handle.trim().trim_start_matches('@').to_ascii_lowercase();
                format!(
                    "@{handle} {verb} {name}, which belongs to @{}.",
                    board.owners.iter().map(|it| &**it).collect::<Vec<_>>().join(" and @")
                )
            }
            Action::Use { .. } => format!("The current board is {name}."),
            Action::Open(_) => format!("Everybody on the server can read and join {name}."),
            Action::Private(_) => format!("Only those on {name} can see it."),
            Action::Policy { .. } => describe_policy(board),
            Action::New { .. } => {
                let roles = board.roles.iter().map(|role| &*role.name).collect::<Vec<_>>().join(", ");
                let made =
                    format!("Made the board {name} (roles: {roles}). For a join line: aboard invite --board {name}");
                if context.is_run_by_agent() {
                    return made;
                }
                format!("{made}\nTo have commands use it when you name no board: aboard board use {name}")
            }
            Action::Title { .. } if board.title.is_empty() => format!("{name} has no title."),
            Action::Title { .. } => format!("{name}: {}", context.sanitize(&board.title)),
            Action::Charter { .. } if board.charter.trim().is_empty() => format!("{name} has no charter."),
            Action::Charter { .. } => {
                let charter = super::transcript::indented(context, &board.charter);
                format!("The charter of {name}, shown to each agent as it joins:\n{charter}")
            }
            Action::Archive(_) => format!("Archived {name}. To undo that: aboard board restore --board {name}"),
            Action::Restore(_) => format!("{name} is no longer archived."),
            Action::Pause(_) => {
                format!("Paused {name}. Nothing wakes its agents until: aboard board resume --board {name}")
            }
            Action::Resume(_) => format!("{name} wakes its agents again, starting with what was held."),
            Action::Tasks { .. } => format!(
                "On {name}, a task is ready once those that it needs are {}, and stale after {} of silence.{}",
                board.proceed_at,
                brief(Duration::from_secs(board.stale_seconds.into())),
                board.idle_seconds.map(describe_idle_after).unwrap_or_default()
            ),
            Action::Brake { .. } => format!(
                "On {name}, an agent may wake another in turn {burst} times in ten minutes, and {total} times since an \
                 owner last wrote."
            ),
        }
    }
}

fn describe_idle_after(seconds: u32) -> String {
    format!(
        "\n`aboard attention` lists a task that has stood still for {}.",
        brief(Duration::from_secs(seconds.into()))
    )
}

fn use_board(context: &Context, name: &Option<String>, clear: bool) -> Result<Outcome> {
    let person = context.person()?;
    let chosen = parse::name(name)?.or(context.named_board()?).filter(|_| !clear);
    if let Some(name) = &chosen
        && person.board(name)?.board.archived
    {
        let hint = format!("aboard board restore --board {name}");
        return Err(Error::new(Code::BoardArchived, format!("The board {name} is archived."), hint));
    }
    if chosen.is_some() || clear {
        context.use_board(chosen.as_ref())?;
    }
    let current = context.current_board(&person.boards()?.boards)?;
    let board = current.as_ref().map(|(name, _)| person.board(name)).transpose()?.map(|one| one.board);
    context.print(&Current { board, chosen_by: current.as_ref().map(|(_, chosen_by)| *chosen_by) }, || match &current {
        Some((name, ChosenBy::Variable)) => {
            format!("In this shell the current board is {name}, because ABOARD_BOARD says so, and that comes first.")
        }
        Some((name, ChosenBy::Use)) => {
            format!(
                "The current board is {name}, in every folder. To go by the project again: aboard board use --clear"
            )
        }
        Some((name, ChosenBy::Project)) => format!("The current board is {name}, which this project is paired to."),
        None => "No board is chosen, and this project is paired to none. To choose one: aboard board use NAME".into(),
    })
}

fn parse_roles(list: &Option<String>) -> Result<Option<Vec<Name>>> {
    let names = |list: &String| list.split(',').filter(|role| !role.trim().is_empty()).map(Name::parse).collect();
    Ok(list.as_ref().map(names).transpose()?)
}

fn describe_policy(board: &Board) -> String {
    let having = |right: fn(&Role) -> bool| {
        let roles: Vec<&str> = board.roles.iter().filter(|role| right(role)).map(|role| &*role.name).collect();
        if roles.is_empty() { "no role".to_owned() } else { roles.join(", ") }
    };
    match board.policy {
        Policy::Starter => format!("{}: starter. Every agent reads everything, and may write to all.", board.name),
        Policy::Recommended => format!(
            "{}: recommended. An agent reads only what was sent to it or to all.\nMay write to all: {}\nMay be urgent: {}",
            board.name,
            having(|role| role.broadcast),
            having(|role| role.urgent)
        ),
    }
}
