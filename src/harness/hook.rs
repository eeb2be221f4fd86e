//! `aboard hook HARNESS EVENT`, and the capability of having hooks.
//!
//! A hook runs on every tool call of every agent, so it uses no argument parser and starts no runtime. Whatever goes
//! wrong, it exits 0, because a harness reads other codes as "block".

use std::ffi::OsString;
use std::io::{Read, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::relay::{self, Outcome};
use super::{WakeMethod, headless, session_note, ticket};
use crate::api::{Code, Error, Result, Verdict};
use crate::control::{
    DaemonClient, Hook, HookDeadline, OfferedPrompt, Opening, Reply, Request, SessionInfo, SessionKey, Signal,
    UNSEATED_HOOK_TIMEOUT,
};
use crate::envelope::notice;
use crate::home::process::Process;
use crate::home::running::BackgroundProcess;
use crate::home::{Env, Home, files, uninstalled};
use crate::model::{Name, lenient_json};

/// A longer input is not held. It has a tool's whole output in it, which no hook needs.
const HELD_INPUT: usize = 1 << 20;
const LOOK_FOR_DAEMON_EVERY: Duration = Duration::from_millis(500);

/// Turns a harness's hook input into a signal for the daemon, and the reply into what the harness reads.
///
/// It must do nothing without proof that its own harness runs it. Some harnesses also run the hooks in another's
/// settings, and would wait for days on one that parks.
pub type Handler = fn(&HookRun) -> Result<Output>;

/// One run of a hook.
pub struct HookRun<'a> {
    /// The name of the harness that runs it.
    pub harness: &'static str,
    pub event: &'a str,
    pub env: &'a Env,
    pub home: &'a Home,
    /// The input, or its start.
    input: &'a [u8],
    began: Instant,
}

/// What a hook prints, and how it exits.
#[derive(Default)]
pub struct Output {
    pub stdout: String,
    pub stderr: String,
    pub code: u8,
    /// How long the process stays after printing.
    pub linger: Duration,
}

impl HookRun<'_> {
    /// Of a long input, only the fields that `T` names are kept, and it can be read only once.
    pub fn input<T: DeserializeOwned>(&self) -> Result<T> {
        let parsed = match self.whole_input() {
            Some(whole) => lenient_json::from_slice(whole),
            None => lenient_json::from_reader(self.input.chain(std::io::stdin())),
        };
        parsed.map_err(|cause| usage(format!("its input is not a hook's JSON: {cause}")))
    }

    /// None if it is too long to hold.
    pub fn whole_input(&self) -> Option<&[u8]> {
        Some(self.input).filter(|input| input.len() < HELD_INPUT)
    }

    pub fn unknown_event(&self) -> Error {
        usage(format!("there is no event {:?}", self.event))
    }

    /// Tells the daemon what happened. With `park`, returns only when it has a wake or retires this hook.
    pub fn report(&self, mut hook: Hook) -> Result<Reply> {
        if self.is_headless() {
            return Ok(Reply::Done);
        }
        relay::mask_words(&mut hook, self.env);
        let is_end = hook.signal == Some(Signal::End);
        let daemon = DaemonClient { home: self.home, env: self.env, may_start: !is_end };
        let is_scripts_waiter = hook.waits_in_background() && self.is_woken_by_script();
        let ticket = launch_ticket(&hook);
        let session = hook.session.clone();
        // A parked hook runs beside the session and delays nothing. A ticket is a seat that is about to be taken.
        let may_wait = hook.waits_in_background() || ticket.is_some();
        let deadline = HookDeadline::new(self.began, self.home, &session.key);
        let keep_waiting = || may_wait || !deadline.has_passed();
        let request = Request::Hook(hook);
        let mut reply = daemon.call_while(&request, &keep_waiting)?;
        while reply.is_none() && is_scripts_waiter && self.wait_for_next_daemon(&session) {
            reply = DaemonClient { may_start: false, ..daemon }.call(&request)?;
        }
        // A closing session starts no daemon. But after `/new` its process lives on, and would keep the seat.
        if reply.is_none() && is_end && self.home.journal().exists() && deadline.may_have_seat() {
            files::write(&session_note::path(self.home, &session.key, session_note::ENDED), b"")?;
        }
        let reply = reply.unwrap_or(Reply::Done);
        // The seat is taken only after the prompt is reported, or the daemon would think the session idle and wake it.
        if let Some(ticket) = ticket
            && let Some(seat) = ticket::redeem(self.home, &ticket, &session.key.harness)?
            && let Err(error) = daemon.call(&Request::Bind { session, seat })
        {
            // The reply may hold mail, which must still be printed.
            print_error(&error.to_string());
        }
        Ok(reply)
    }

    fn is_woken_by_script(&self) -> bool {
        let waking = super::named(self.harness).and_then(|harness| harness.waking());
        waking.is_some_and(|waking| waking.method() == WakeMethod::ParkedHook)
    }

    /// After `aboard down`. Nothing else could get an idle script to wait again. False if the harness has ended, or
    /// aboard has been uninstalled.
    fn wait_for_next_daemon(&self, session: &SessionInfo) -> bool {
        let Some(harness) = session.pid.and_then(Process::find) else { return false };
        while harness.is_alive() && self.home.install_manifest().exists() {
            std::thread::sleep(LOOK_FOR_DAEMON_EVERY);
            if BackgroundProcess::Daemon.running(self.home).is_some() {
                return true;
            }
        }
        false
    }

    /// Waits for the person's answer from elsewhere. With None, the prompt is left to its terminal.
    pub fn offer(&self, prompt: &OfferedPrompt) -> Result<Option<Verdict>> {
        if self.is_headless() {
            return Ok(None);
        }
        let daemon = DaemonClient { home: self.home, env: self.env, may_start: true };
        let deadline = HookDeadline::new(self.began, self.home, &prompt.session);
        Ok(match relay::offer(daemon, prompt, &|| !deadline.has_passed())? {
            Outcome::Answered(verdict) => Some(verdict),
            Outcome::NotOffered | Outcome::Interrupted => None,
        })
    }

    /// In a headless session the driver reports to the daemon, and a hook only says which session runs a command.
    pub fn is_headless(&self) -> bool {
        self.env.is_on(headless::VARIABLE)
    }
}

/// The ticket in the first prompt of a session that a swarm launched.
fn launch_ticket(hook: &Hook) -> Option<String> {
    let Some(Signal::Prompt { tags }) = &hook.signal else { return None };
    notice::ticket_in(tags.first()?).map(str::to_owned)
}

/// The `source` of a SessionStart, which every harness spells as Claude Code does.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    Resume,
    Compact,
    Clear,
    Fork,
    #[default]
    #[serde(other)]
    Startup,
}

impl From<Source> for Signal {
    fn from(source: Source) -> Signal {
        Signal::Start(match source {
            Source::Startup => Opening::Fresh,
            Source::Resume => Opening::Resumed,
            Source::Compact => Opening::Compacted,
            Source::Clear | Source::Fork => Opening::Successor,
        })
    }
}

/// The JSON that Claude Code and Codex both read from a hook.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HookSpecificOutput {
    pub hook_event_name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub additional_context: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub watch_paths: Option<Vec<std::path::PathBuf>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub updated_input: Option<serde_json::Map<String, serde_json::Value>>,
}

impl From<HookSpecificOutput> for Output {
    fn from(specific: HookSpecificOutput) -> Output {
        Output { stdout: serde_json::json!({ "hookSpecificOutput": specific }).to_string(), ..Output::default() }
    }
}

impl Output {
    /// Has a turn that is ending go on, with this wake as its next prompt.
    pub fn next_prompt(wake: &str) -> Output {
        let answer = serde_json::json!({"decision": "block", "reason": notice::as_prompt(wake)});
        Output { stdout: answer.to_string(), ..Output::default() }
    }
}

fn usage(message: String) -> Error {
    Error::new(Code::Usage, message, "aboard init --yes")
}

/// `arguments` are those after `hook`.
pub fn main(arguments: &[OsString]) -> ExitCode {
    std::panic::set_hook(Box::new(|panic| {
        print_error(&panic.to_string());
        std::process::exit(0);
    }));
    match run(arguments) {
        Ok(output) => {
            let _ = std::io::stdout().write_all(output.stdout.as_bytes());
            let _ = std::io::stderr().write_all(output.stderr.as_bytes());
            std::thread::sleep(output.linger);
            ExitCode::from(output.code)
        }
        Err(error) => {
            print_error(&error.to_string());
            ExitCode::SUCCESS
        }
    }
}

fn print_error(what: &str) {
    let _ = writeln!(std::io::stderr(), "aboard hook: {}", what.replace('\n', " "));
}

fn run(arguments: &[OsString]) -> Result<Output> {
    let began = Instant::now();
    let words: Vec<&str> = arguments.iter().filter_map(|argument| argument.to_str()).collect();
    let [harness, event] = words[..] else {
        return Err(usage("a harness runs this as: aboard hook HARNESS EVENT".into()));
    };
    let harness = super::named(harness).ok_or_else(|| usage(format!("there is no harness {harness:?}")))?;
    let handle = harness.hooks().ok_or_else(|| usage(format!("{} has no hooks", harness.title())))?;
    let mut input = Vec::new();
    std::io::stdin().take(HELD_INPUT as u64).read_to_end(&mut input).map_err(Error::internal)?;
    let env = Env::capture();
    let run = HookRun { harness: harness.name(), event, env: &env, home: &Home::locate(&env)?, input: &input, began };
    let handle: Handler = if uninstalled::file(run.home).exists() { |_| Ok(Output::default()) } else { handle };
    if run.whole_input().is_none() {
        let output = handle(&run);
        // The harness must not find the pipe broken.
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        return output;
    }
    if event == "end" {
        exit_at_deadline(&run)?;
    }
    handle(&run)
}

/// A closing session's hook may start the daemon itself, outside `report`. It prints nothing, so it can be cut off.
fn exit_at_deadline(run: &HookRun) -> Result<()> {
    #[derive(Deserialize)]
    struct Input {
        session_id: String,
    }
    let session = SessionKey { harness: Name::fixed(run.harness), id: run.input::<Input>()?.session_id };
    let home = run.home.clone();
    let began = run.began;
    std::thread::spawn(move || {
        std::thread::sleep(UNSEATED_HOOK_TIMEOUT.saturating_sub(began.elapsed()));
        if HookDeadline::new(began, &home, &session).has_passed() {
            std::process::exit(0);
        }
    });
    Ok(())
}
