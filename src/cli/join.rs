use super::project::Project;
use super::{Access, Command, Context, Outcome, parse, seat};
use crate::api::{Code, Error, NewAgent, Result};
use crate::model::Name;
use crate::model::join::{INVITE_PREFIX, PastedJoinLine};

/// Take a seat on a board, with a join line or by the board's name
///
/// In an agent's session, messages then arrive by themselves. Any other program takes part with `say --as` and
/// `inbox --as --wait`.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard join 'Join Aboard board general on localhost as member with code 7Q4-K2M'

  # A script, on a board of yours
  aboard join --board general --name ci")]
pub struct Args {
    /// The join line, however it was pasted, or just its code. Or the name of a board of yours
    #[arg(value_name = "LINE|CODE")]
    line: Vec<String>,
    /// The agent's name. By default the harness's, or member, and then with -2, -3 and so on
    #[arg(long)]
    name: Option<String>,
    /// The role, when joining with --board. A join line names its own
    #[arg(long, conflicts_with = "line")]
    role: Option<String>,
    /// What runs the agent, when aboard cannot tell
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let name = parse::name(&self.name)?;
        let role = parse::name(&self.role)?;
        let harness = parse::name(&self.harness)?;
        let line = self.line.join(" ");
        let (board, code) = match read_join_line(context, &line) {
            Ok(code) => (None, Some(code)),
            Err(_) if self.line.is_empty() => (None, None),
            Err(error) if line.contains(INVITE_PREFIX) => {
                return Err(Error { hint: "That is an invite for a person: aboard connect 'LINK'".into(), ..error });
            }
            Err(error) => (Some(board_called(context, &line).ok_or(error)?), None),
        };
        let board = match (board.or(context.named_board()?), &code) {
            (Some(board), _) => board,
            (None, Some(code)) => context.person()?.invite(code)?.join.board,
            (None, None) => {
                return Err(Error::new(Code::Usage, "Give a join line, or --board NAME.", "aboard join --help"));
            }
        };
        let taken = match seat::already_held(context, &board)? {
            Some(taken) => taken,
            None => seat::take_new(context, &board, NewAgent { name, role, harness, code, ..NewAgent::default() })?,
        };
        let project = Project::of(context)?;
        if taken.hooked.is_some() && project.board(&context.person()?.boards()?.boards).is_none() {
            project.remember(&board)?;
        }
        context.print(&taken, || taken.render(context))
    }
}

fn board_called(context: &Context, word: &str) -> Option<Name> {
    let name = Name::parse(word).ok().filter(|_| context.globals.board.is_none())?;
    context.person().ok()?.board(&name).ok().map(|found| found.board.name)
}

/// Gives the code of a join line, and selects the server that the line names.
fn read_join_line(context: &Context, line: &str) -> Result<String> {
    let PastedJoinLine { code, host } = PastedJoinLine::parse(line)?;
    if let Some(host) = host {
        context.choose_server(context.known_server(&host).map_err(|error| Error {
            message: format!("That line is for the server {host:?}, which this machine does not know."),
            hint: "A line works only for the person who made it, on a machine where they have logged in.".into(),
            ..error
        })?);
    }
    Ok(code)
}
