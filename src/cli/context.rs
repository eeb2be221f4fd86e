//! What every command starts from: this machine, and the session that it runs in.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::time::Instant;

use serde::Serialize;

use super::output::{self, Outcome};

use crate::api::{Code, Error, Result};
use crate::client::{Client, MENTION_DELAY_AFTER, Server};
use crate::control::{DaemonClient, Reply, Request, Seated, SeatedPrompt};
use crate::device::enrolment::Enrolment;
use crate::envelope::{escape, printable};
use crate::harness::identity::{self, InSession};
use crate::home::credentials::{SeatRef, local};
use crate::home::running::BackgroundProcess;
use crate::home::{Env, Home};
use crate::mcp;
use crate::model::Name;
use crate::model::chain::sha256;

#[derive(clap::Args)]
#[command(next_help_heading = "For every command")]
pub struct Globals {
    /// Act as this agent. Without it: ABOARD_AGENT, then this session's agent
    #[arg(long = "as", value_name = "AGENT", global = true, conflicts_with = "me")]
    pub agent: Option<String>,
    /// Act as yourself, the person
    #[arg(long, global = true)]
    pub me: bool,
    /// The board. Without it: ABOARD_BOARD, then `board use`, then this project's
    #[arg(long, value_name = "NAME", global = true)]
    pub board: Option<String>,
    /// The server, if not this machine's default
    #[arg(long, value_name = "NAME|URL", global = true)]
    pub server: Option<String>,
    /// Print one JSON object instead of text, errors included
    #[arg(long, global = true)]
    pub json: bool,
    /// Marks the command as a subagent's. A hook adds it
    #[arg(long, value_name = "ID", global = true, hide = true)]
    pub subagent: Vec<String>,
}

pub struct Context {
    pub globals: Globals,
    pub env: Env,
    pub home: Home,
    /// The agent's session that runs this command, if one does.
    pub session: Option<InSession>,
    /// Set when the command is the call of an MCP tool.
    tool_reply: Option<mcp::Reply>,
    is_sandboxed: bool,
    /// Whether this command may start the local server and the daemon.
    pub may_start: bool,
    // The rest is looked up when it is first needed, and kept for the command.
    seated: OnceCell<Seated>,
    server_name: OnceCell<Name>,
    servers: RefCell<BTreeMap<Name, Server>>,
}

impl Context {
    pub fn new(globals: Globals, starts_nothing: bool) -> Result<Context> {
        let env = Env::capture();
        let session = identity::detect(&env);
        Context::within(env, session, globals, starts_nothing)
    }

    /// `env` is that of the MCP server's start. Once an upgrade has replaced its file, a process cannot find that again.
    pub fn for_tool(env: Env, globals: Globals, session: Option<InSession>, reply: mcp::Reply) -> Result<Context> {
        Ok(Context { tool_reply: Some(reply), ..Context::within(env, session, globals, false)? })
    }

    fn within(env: Env, session: Option<InSession>, globals: Globals, starts_nothing: bool) -> Result<Context> {
        let home = Home::locate(&env)?;
        // A process started in a sandbox would be confined by it, and end with it.
        let is_sandboxed = session.as_ref().is_some_and(|session| session.harness.is_sandboxed(&env));
        let may_start = !starts_nothing && !is_sandboxed;

        Ok(Context {
            globals,
            env,
            home,
            session,
            tool_reply: None,
            is_sandboxed,
            may_start,
            seated: OnceCell::new(),
            server_name: OnceCell::new(),
            servers: RefCell::default(),
        })
    }

    pub fn is_tool(&self) -> bool {
        self.tool_reply.is_some()
    }

    /// Whether a model runs this command and reads its output.
    pub fn is_run_by_agent(&self) -> bool {
        self.session.is_some() || self.is_tool()
    }

    /// Whether the output is for an agent. A program that gives `--as` may hand it to a model.
    fn is_read_by_agent(&self) -> bool {
        let names_an_agent = self.globals.agent.is_some() || self.env.var("ABOARD_AGENT").is_some();
        self.is_run_by_agent() || (names_an_agent && !self.globals.me)
    }

    /// The end of a hint, for a person whose terminal has an agent's variables. Empty for a tool call.
    pub fn if_it_is_the_person(&self) -> String {
        let variables = identity::session_variables(&self.env).join(" ");
        if self.is_tool() || variables.is_empty() {
            return String::new();
        }
        let variables = variables + self.env.var("ABOARD_AGENT").map_or("", |_| " ABOARD_AGENT");
        format!(
            " If you are the person, and this is a tmux or an editor that an agent once started, it has kept that \
             agent's variables. Clear them with: unset {variables}"
        )
    }

    pub fn closed_session(&self) -> Error {
        let message = "This command has the variables of an agent's session that has closed, so it acts for nobody.";
        let hint = format!("An agent that is still at work can run: aboard resume NAME.{}", self.if_it_is_the_person());
        Error::new(Code::SessionClosed, message, hint)
    }

    /// Prints a command's result: `value` with `--json`, and otherwise `text`.
    pub fn print(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<Outcome> {
        match &self.tool_reply {
            Some(reply) => reply.write(&text()).map(|()| Outcome::Done),
            None if self.globals.json => output::write_json(&self.json(value)),
            None => output::write_text(&text()),
        }
    }

    /// An MCP client may cancel a call, and then throws its result away. `undo` takes back what rests on its being read.
    pub fn if_output_is_discarded(&self, undo: impl FnOnce() + 'static) {
        if let Some(reply) = &self.tool_reply {
            reply.if_cancelled(Box::new(undo));
        }
    }

    /// As `print`, for a list of any length. An agent is shown as many lines as its harness would not cut.
    pub fn print_list(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<Outcome> {
        self.print(value, || if self.is_run_by_agent() { output::cut_list(text()) } else { text() })
    }

    /// For an agent `<` is written as an escape, which reads back the same and can open or close no tag.
    pub fn json(&self, value: &impl Serialize) -> String {
        let json = output::json(value);
        if self.is_read_by_agent() { json.replace('<', "\\u003c") } else { json }
    }

    /// Somebody's text, made safe for whoever reads this command's output.
    pub fn sanitize(&self, text: &str) -> String {
        if self.is_read_by_agent() { escape(text) } else { printable(text) }
    }

    /// As `sanitize`, for text that must not run on to a second line.
    pub fn sanitize_line(&self, text: &str) -> String {
        self.sanitize(text).replace('\n', "\\n")
    }

    /// Starts the daemon if this machine has seated sessions or a receiver, or is a device.
    ///
    /// An idle session or a device runs no hook, so after `down` or a crash only a command can bring its daemon back.
    pub fn revive_daemon(&self) {
        let has_sessions = self.home.journal().metadata().is_ok_and(|journal| journal.len() > 0);
        let is_needed = has_sessions || self.home.receivers().exists() || !Enrolment::servers(&self.home).is_empty();
        if is_needed && let Err(error) = self.start(BackgroundProcess::Daemon) {
            output::warn(&format!("No session on this machine can be woken. {}", error.message));
        }
    }

    /// Replaces the daemon after a server's entry has changed, since it keeps its connections by the server's name.
    pub fn reconnect_daemon(&self) -> Result<()> {
        BackgroundProcess::Daemon.replace(&self.home, &self.env)
    }

    /// Has the daemon forget whichever session holds a seat.
    pub fn unbind(&self, seat: &SeatRef) -> Result<()> {
        self.revive_daemon();
        DaemonClient { home: &self.home, env: &self.env, may_start: false }
            .call(&Request::Unbind(seat.clone()))
            .map(drop)
    }

    /// Whether an open session on this machine holds a seat.
    pub fn is_held_here(&self, seat: &SeatRef) -> Result<bool> {
        let reply = DaemonClient { home: &self.home, env: &self.env, may_start: false }.call(&Request::Report)?;
        Ok(matches!(reply, Some(Reply::Report(report)) if report.sessions.iter().any(|it| it.seats.contains(seat))))
    }

    /// Starts a background process if it is not running.
    pub fn start(&self, process: BackgroundProcess) -> Result<()> {
        self.check_reachable(process)?;
        if self.may_start {
            process.ensure(&self.home, &self.env)?;
        }
        Ok(())
    }

    fn check_reachable(&self, process: BackgroundProcess) -> Result<()> {
        if self.is_sandboxed && process.running(&self.home).is_none() { Err(Error::sandboxed()) } else { Ok(()) }
    }

    fn is_local_server(&self, named: &str) -> bool {
        let named = named.trim().to_ascii_lowercase();
        let place = named.trim_start_matches("http://").trim_end_matches('/');
        let port = || match BackgroundProcess::Server.running(&self.home) {
            Some(running) => running.address.rsplit_once(':')?.1.parse().ok(),
            None => Some(self.home.local_address(&self.env).ok()??.port()),
        };
        ["local", "localhost", "127.0.0.1", "[::1]"]
            .into_iter()
            .filter_map(|host| place.strip_prefix(host))
            .any(|rest| rest.is_empty() || port().is_some_and(|port: u16| rest == format!(":{port}")))
    }

    /// A server by its name, URL or host. One that the person has not added is never contacted.
    pub fn known_server(&self, named: &str) -> Result<Name> {
        self.home.find_team_server(named).or_else(|| self.is_local_server(named).then(local)).ok_or_else(|| {
            let message = format!("This machine knows no server {named:?}, and contacts none that you have not added.");
            Error::new(
                Code::ServerNotTrusted,
                message,
                "`aboard servers` lists them. A person adds one with connect or login.",
            )
        })
    }

    /// Has the rest of this command mean this server.
    pub fn choose_server(&self, name: Name) {
        self.server_name.get_or_init(|| name);
    }

    /// The selected server: that of `--server`, else that of the agent that acts, else this machine's default.
    pub fn server_name(&self) -> Result<Name> {
        if let Some(name) = self.server_name.get() {
            return Ok(name.clone());
        }
        let name = match &self.globals.server {
            Some(named) => self.known_server(named)?,
            None => match self.agents_server()? {
                Some(name) => name,
                None => self.home.default_server()?,
            },
        };
        Ok(self.server_name.get_or_init(|| name).clone())
    }

    /// The selected server, and then the others that are in use, unless a server or a board was named.
    pub fn servers_to_search(&self) -> Result<Vec<Name>> {
        let first = self.server_name()?;
        let is_narrow = self.globals.board.is_some() || self.globals.server.is_some();
        let used_local = self.home.database().exists().then(local);
        let others = self.home.team_servers().into_iter().map(|(name, _)| name).chain(used_local);
        let others: Vec<Name> = others.filter(|name| !is_narrow && *name != first).collect();
        Ok([vec![first], others].concat())
    }

    /// The permission prompts that this machine's sessions have on offer. With no daemon there are none.
    pub fn offered_prompts(&self) -> Vec<SeatedPrompt> {
        let mut servers = self.home.team_servers().into_iter().map(|(name, _)| name).chain([local()]);
        let with_key = |server| Some(Request::Prompts { key_hash: sha256(self.home.key(&server).ok()??), server });
        let Some(request) = servers.find_map(with_key) else { return Vec::new() };
        match (DaemonClient { home: &self.home, env: &self.env, may_start: false }).call(&request) {
            Ok(Some(Reply::Prompts(prompts))) => prompts,
            _ => Vec::new(),
        }
    }

    /// For a decision that is the person's alone, which nobody may make in an agent's name.
    pub fn refuse_named_agent(&self, what: &str) -> Result<()> {
        if self.is_read_by_agent() {
            let hint = "As the person, leave out --as, or add --me if ABOARD_AGENT is set.";
            return Err(Error::new(Code::Forbidden, format!("Only a person may {what}."), hint));
        }
        Ok(())
    }

    pub fn server(&self, name: &Name) -> Result<Server> {
        if *name == local() {
            self.check_reachable(BackgroundProcess::Server)?;
        }
        // Kept, so that one command makes one connection.
        let kept = self.servers.borrow().get(name).cloned();
        let server = match kept {
            Some(server) => server,
            None => Server::open(name, &self.home, &self.env, self.may_start)?,
        };
        let server = server.mentioning_delays(|name| output::mention_delay(&format!("the {name} server")));
        self.servers.borrow_mut().insert(name.clone(), server.clone());
        Ok(server)
    }

    /// Drops this command's own connections, after a server's entry has changed.
    pub fn forget_connections(&self) {
        self.servers.borrow_mut().clear();
    }

    pub fn check_not_sandboxed(&self) -> Result<()> {
        if self.is_sandboxed { Err(Error::sandboxed()) } else { Ok(()) }
    }

    /// The person, on the selected server.
    pub fn person(&self) -> Result<Client> {
        self.server(&self.server_name()?)?.person()
    }

    /// None when no daemon runs and this command may not start one.
    pub fn ask_daemon(&self, request: &Request) -> Result<Option<Reply>> {
        let began = Instant::now();
        let keep_waiting = || {
            if began.elapsed() >= MENTION_DELAY_AFTER {
                output::mention_delay("the delivery daemon");
            }
            true
        };
        let control = DaemonClient { home: &self.home, env: &self.env, may_start: self.may_start };
        match control.call_while(request, &keep_waiting)? {
            None if self.is_sandboxed => Err(Error::sandboxed()),
            reply => Ok(reply),
        }
    }

    /// What the daemon knows of this session. Outside one, nothing.
    pub fn seated(&self) -> Result<&Seated> {
        if let Some(seated) = self.seated.get() {
            return Ok(seated);
        }
        let info = self.session.as_ref().and_then(|session| session.info.clone());
        let reply = match info {
            Some(info) => self.ask_daemon(&Request::Seats(info))?,
            None => None,
        };
        let seated = match reply {
            Some(Reply::Seats(seated)) => seated,
            _ => Seated::default(),
        };
        Ok(self.seated.get_or_init(|| seated))
    }

    pub fn is_subagent(&self) -> Result<bool> {
        let is_flagged = !self.globals.subagent.is_empty() || self.env.var("ABOARD_SUBAGENT").is_some();
        Ok(is_flagged || self.session.as_ref().is_some_and(|session| session.subagent) || self.seated()?.subagent)
    }
}
