use serde::Serialize;

use super::output::BOLD;
use super::project::Project;
use super::seat::{self, TakenSeat};
use super::{Access, Command, Context, Outcome, parse};
use crate::api::{Board, BoardChange, Code, Error, JoinLine, NewAgent, NewBoard, NewJoinLine, Result};
use crate::client::Client;
use crate::model::Name;
use crate::model::template::Template;

/// Take a seat on a board, and print a line that seats another session
///
/// The first board is called general. After that, pair uses the board that was last paired from this project, or
/// makes one that is named after the project. A session that has a seat keeps it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  # In an agent's session; then paste the line that it prints into another
  aboard pair

  # A fresh board on which this session writes and the other reviews
  aboard pair writer-reviewer --new --title 'Payment retries'")]
pub struct Args {
    /// The roles of a new board: general, writer-reviewer or coordinator
    template: Option<Template>,
    /// The agent's name. By default the harness's, or member
    #[arg(long)]
    name: Option<String>,
    /// The board's title
    #[arg(long)]
    title: Option<String>,
    /// Make a new board even if this project has one
    #[arg(long)]
    new: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    taken: TakenSeat,
    join: JoinLine,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let name = parse::name(&self.name)?;
        let person = context.person()?;
        let project = Project::of(context)?;
        let pairing_lock = project.lock_pairing()?;
        let board = self.board(context, &person, &project)?;
        if self.title.as_ref().is_some_and(|title| *title != board.title) {
            person.change_board(&board.name, &BoardChange { title: self.title.clone(), ..BoardChange::default() })?;
        }
        project.remember(&board.name)?;
        let taken = match seat::already_held(context, &board.name)? {
            Some(taken) => taken,
            None => {
                let role = first_role(&person, &board)?;
                seat::take_new(context, &board.name, NewAgent { name, role, ..NewAgent::default() })?
            }
        };
        drop(pairing_lock);
        let invite = NewJoinLine { for_agent: context.session.is_some(), ..NewJoinLine::default() };
        let report = Report { join: person.create_invite(&board.name, &invite)?.join, taken };
        context.print(&report, || {
            let seat = report.taken.render(context);
            let line = &report.join.line;
            format!("{seat}\nTo bring in another session, paste this line into it:\n\n{BOLD}{line}{BOLD:#}")
        })
    }
}

impl Args {
    fn board(&self, context: &Context, person: &Client, project: &Project) -> Result<Board> {
        let boards = person.boards()?.boards;
        let named = |name: &Name| boards.iter().find(|board| board.name == *name);
        let name = match context.named_board()? {
            Some(name) => match named(&name) {
                Some(board) if self.may_use(board) => return Ok(board.clone()),
                Some(_) => {
                    let hint = "Choose another --board, or leave out --new and the template.";
                    return Err(Error::new(
                        Code::BoardExists,
                        format!("There is already a board called {name}."),
                        hint,
                    ));
                }
                None => name,
            },
            None => {
                let server = context.server_name()?;
                let seats = context.seated()?.seats.iter().filter(|seat| seat.server == server);
                let held: Vec<&Board> = seats.filter_map(|seat| named(&seat.board)).collect();
                let paired = project.board(&boards);
                let own = paired.filter(|paired| held.iter().any(|board| board.name == paired.name));
                // In order of preference. `own` is the board of this project, if the session has a seat on it.
                let mut known = own.into_iter().chain(held).chain(paired).chain(unused_first_board(person, &boards)?);
                if let Some(board) = known.find(|board| !board.archived && self.may_use(board)) {
                    return Ok(board.clone());
                }
                let first = boards.is_empty().then(|| Name::fixed("general"));
                return self.make_first_free(person, first.into_iter().chain(project.name().numbered()));
            }
        };
        self.make(person, name)
    }

    fn make(&self, person: &Client, name: Name) -> Result<Board> {
        let new = NewBoard { title: self.title.clone(), template: self.template, ..NewBoard::called(name) };
        Ok(person.create_board(&new)?.board)
    }

    /// On a team server a name may be that of a board that this person cannot see.
    fn make_first_free(&self, person: &Client, names: impl Iterator<Item = Name>) -> Result<Board> {
        for name in names {
            match self.make(person, name) {
                Err(error) if error.code == Code::BoardExists => {}
                made => return made,
            }
        }
        Err(Error::internal("no free name"))
    }

    /// Whether the arguments allow an existing board: no `--new`, and no template with other roles.
    fn may_use(&self, board: &Board) -> bool {
        let roles = board.roles.iter().map(|role| &*role.name);
        !self.new && self.template.is_none_or(|template| template.roles().iter().map(|role| role.name).eq(roles))
    }
}

/// `general`, if it is the only board and has no agent yet, as when `aboard invite` has just made it.
fn unused_first_board<'a>(person: &Client, boards: &'a [Board]) -> Result<Option<&'a Board>> {
    match boards {
        [board] if &*board.name == "general" && board.joined && person.agents(&board.name)?.agents.is_empty() => {
            Ok(Some(board))
        }
        _ => Ok(None),
    }
}

/// Whoever pairs takes the board's first role while it is free. None leaves the choice to the board.
fn first_role(person: &Client, board: &Board) -> Result<Option<Name>> {
    let agents = person.agents(&board.name)?.agents;
    let free = board.roles.first().filter(|role| agents.iter().all(|agent| agent.role != role.name && !role.reserved));
    Ok(free.map(|role| role.name.clone()))
}
