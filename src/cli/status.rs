use serde::Serialize;

use super::output::{BOLD, GOOD, WARN};
use super::{Access, Command, Context, Outcome, agents, servers};
use crate::api::{Agent, Code, Error, Me, Result};
use crate::envelope::printable;
use crate::home::credentials::local;
use crate::home::instance_lock::Announcement;
use crate::home::running::BackgroundProcess;
use crate::model::Name;

/// Say what is running and who you are. It starts nothing
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard status")]
pub struct Args {}

#[derive(Serialize)]
struct Process {
    running: bool,
    pid: Option<u32>,
}

#[derive(Serialize)]
struct Server {
    /// Null until a server that picks its own port has done so.
    url: Option<String>,
    #[serde(flatten)]
    process: Process,
}

/// The two background processes.
#[derive(Serialize)]
pub struct Processes {
    server: Server,
    daemon: Process,
}

/// A team server, as it answers just now.
#[derive(Serialize)]
struct Team {
    #[serde(flatten)]
    entry: servers::Entry,
    /// Who you are there. Null if there is a problem.
    handle: Option<Name>,
    problem: Option<Error>,
}

#[derive(Default, Serialize)]
struct Identity {
    /// Null when several could be meant.
    board: Option<Name>,
    agent: Option<Name>,
    /// The selected agent, or all that this session is.
    seats: Vec<Agent>,
    /// The harness that runs this command.
    harness: Option<&'static str>,
    subagent: bool,
    /// Whether this session's hooks run. Null unless it has a seat.
    hooked: Option<bool>,
    /// What kept the rest from being found out.
    problem: Option<Error>,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    processes: Processes,
    teams: Vec<Team>,
    #[serde(flatten)]
    identity: Identity,
}

impl Process {
    fn of(announcement: Option<Announcement>) -> Process {
        Process { running: announcement.is_some(), pid: announcement.map(|running| running.process.pid) }
    }
}

impl Processes {
    pub fn find(context: &Context) -> Result<Processes> {
        let server = BackgroundProcess::Server.running(&context.home);
        let daemon = BackgroundProcess::Daemon.running(&context.home);
        let address = match &server {
            Some(server) => Some(server.address.clone()),
            None => context.home.local_address(&context.env)?.map(|address| address.to_string()),
        };
        let url = address.map(|address| format!("http://{address}"));
        Ok(Processes { server: Server { url, process: Process::of(server) }, daemon: Process::of(daemon) })
    }

    pub fn render(&self) -> String {
        self.render_with("Server")
    }

    fn render_with(&self, server_label: &str) -> String {
        let state = |process: &Process, place: String| match process.pid {
            Some(pid) => format!("{GOOD}running{GOOD:#}{place}, pid {pid}"),
            None => "stopped; it starts when it is needed".to_owned(),
        };
        let place = self.server.url.as_ref().map(|url| format!(" at {url}")).unwrap_or_default();
        line(server_label, &state(&self.server.process, place)) + &line("Daemon", &state(&self.daemon, String::new()))
    }
}

fn line(label: &str, text: &str) -> String {
    format!("{BOLD}{label:8}{BOLD:#} {text}\n")
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let processes = Processes::find(context)?;
        let mut identity = Identity::default();
        let teams = Team::find(context)?;
        let answers = |server: &Name| match teams.iter().find(|team| team.entry.name == *server) {
            Some(team) => team.problem.is_none(),
            None => *server == local() && processes.server.process.running,
        };
        identity.problem = identity.fill_in(context, answers).err();
        let report = Report { processes, teams, identity };
        context.print(&report, || {
            let teams: String = report.teams.iter().map(Team::render).collect();
            // Beside a team's server, "Server stopped" would seem to be about that one.
            let label = if teams.is_empty() { "Server" } else { "Local" };
            report.processes.render_with(label) + &teams + &report.identity.render(&report.processes)
        })
    }
}

impl Team {
    /// Asks all the team servers at once, so that one that is down delays no other.
    fn find(context: &Context) -> Result<Vec<Team>> {
        let mut asked = Vec::new();
        for (name, _) in context.home.team_servers() {
            let person = context.server(&name).and_then(|server| server.person());
            asked.push((servers::Entry::of(context, &name)?, std::thread::spawn(move || person?.me_without_retry())));
        }
        let team = |(entry, answer): (_, std::thread::JoinHandle<Result<Me>>)| {
            let me = answer.join().map_err(|_| Error::internal("asking a server failed"))?;
            Ok(Team { entry, handle: me.as_ref().ok().map(|me| me.handle.clone()), problem: me.err() })
        };
        asked.into_iter().map(team).collect()
    }

    fn render(&self) -> String {
        let state = match (&self.handle, &self.problem) {
            (Some(handle), _) => format!("{GOOD}answers{GOOD:#}, and you are @{handle}"),
            (_, problem) => {
                format!("{WARN}{}{WARN:#}", printable(&problem.as_ref().map(Error::to_string).unwrap_or_default()))
            }
        };
        let default = if self.entry.default { " (default)" } else { "" };
        line("Team", &format!("{}{default}: {state}", self.entry.url))
    }
}

impl Identity {
    /// What was found before an error stays filled in. `answers` says whether a server may be asked.
    fn fill_in(&mut self, context: &Context, answers: impl Fn(&Name) -> bool) -> Result<()> {
        self.harness = context.session.as_ref().map(|session| session.harness.name());
        self.subagent = context.is_subagent()?;
        let seated = context.seated()?;
        self.hooked = (!seated.seats.is_empty()).then_some(seated.hooked);
        let seats = match context.selected_seat() {
            Err(error) if error.code == Code::BoardNotSelected && !seated.seats.is_empty() => seated.seats.clone(),
            selected => Vec::from_iter(selected?),
        };
        if let [seat] = &seats[..] {
            self.board = Some(seat.board.clone());
            self.agent = Some(seat.agent.clone());
        }
        for seat in seats.iter().filter(|seat| answers(&seat.server)) {
            let agents = context.server(&seat.server)?.person()?.agents(&seat.board)?.agents;
            self.seats.extend(agents.into_iter().filter(|agent| agent.name == seat.agent));
        }
        if seats.is_empty() && context.session.is_none() && answers(&context.server_name()?) {
            self.board = match context.person_on_board() {
                Ok(owner) => Some(owner.client.board(&owner.board)?.board.name),
                Err(error) if matches!(error.code, Code::BoardNotSelected | Code::BoardNotFound) => None,
                Err(error) => return Err(error),
            };
        }
        Ok(())
    }

    fn render(&self, processes: &Processes) -> String {
        let seat = |agent: &Agent| {
            let Agent { name, board, role, mode, .. } = agent;
            line("Agent", &format!("@{name} on {board} as {role} · {} · delivery {mode}", agents::presence(agent)))
        };
        let mut text: String = match (&self.seats[..], &self.agent, &self.board) {
            ([], Some(agent), Some(board)) => line("Agent", &format!("@{agent} on {board}")),
            ([], _, Some(board)) => line("Board", board),
            ([], ..) if self.harness.is_some() && self.problem.is_none() => match processes.daemon.running {
                true => line("Agent", "none: this session has no seat"),
                false => line("Agent", "not known while the daemon is stopped"),
            },
            (seats, ..) => seats.iter().map(seat).collect(),
        };
        if self.subagent {
            text += "You are a subagent: you may read the board, but not speak or take mail.\n";
        }
        if self.hooked == Some(false) {
            text += &format!("{WARN}No hook of aboard's has run in this session.{WARN:#} To see why: aboard doctor\n");
        }
        if let Some(Error { code, message, hint }) = &self.problem {
            text += &line("Problem", &printable(&format!("{message} ({code})")));
            text += &line("Hint", &printable(hint));
        }
        text
    }
}
