use serde::Serialize;

use super::output::BOLD;
use super::project::Project;
use super::seat::{self, Taken};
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
    taken: Taken,
    join: JoinLine,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let (name, person, project) = (parse::name(&self.name)?, context.person()?, Project::of(context)?);
        let turn = project.wait_turn()?;
        let board = self.board(context, &person, &project)?;
        if self.title.as_ref().is_some_and(|title| *title != board.title) {
            person.change_board(&board.name, &BoardChange { title: self.title.clone(), ..BoardChange::default() })?;
        }
        project.remember(&board.name)?;
        let taken = match seat::kept(context, &board.name)? {
            Some(taken) => taken,
            None => {
                let role = first_role(&person, &board)?;
                seat::take_new(context, &board.name, NewAgent { name, role, ..NewAgent::default() })?
            }
        };
        drop(turn);
        let invite = NewJoinLine { for_agent: context.session.is_some(), ..NewJoinLine::default() };
        let report = Report { join: person.create_invite(&board.name, &invite)?.join, taken };
        context.print(&report, || {
            let (seat, line) = (report.taken.render(context), &report.join.line);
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
                let mut known = own.into_iter().chain(held).chain(paired).chain(unused_first(person, &boards)?);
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
        let mut made = names.map(|name| self.make(person, name));
        let is_taken = |made: &Result<Board>| made.as_ref().is_err_and(|error| error.code == Code::BoardExists);
        made.find(|made| !is_taken(made)).unwrap_or_else(|| Err(Error::internal("no free name")))
    }

    fn may_use(&self, board: &Board) -> bool {
        let roles = board.roles.iter().map(|role| &*role.name);
        !self.new && self.template.is_none_or(|template| template.roles().iter().map(|role| role.name).eq(roles))
    }
}

/// The board that `invite` made, while nobody has joined it, is still the first.
fn unused_first<'a>(person: &Client, boards: &'a [Board]) -> Result<Option<&'a Board>> {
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
