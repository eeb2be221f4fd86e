//! A headless session's calls to the daemon. They stand in for its hooks, so receipts, retries and back-off are the
//! daemon's, as for any session.

use std::collections::BTreeSet;
use std::time::Duration;

use super::protocol::{Permission, RunningHarness};
use crate::api::{Code, Error, Result, Verdict};
use crate::control::{DaemonClient, Hook, Opening, Park, Reply, Request, SessionInfo, Signal};
use crate::envelope;
use crate::harness::relay::{self, Outcome};
use crate::harness::reset_time;
use crate::home::credentials::SeatRef;
use crate::home::{self, Env, Home};

const REPARK_INTERVAL: Duration = Duration::from_millis(250);

/// The text with which a turn is started.
pub struct Wake {
    pub(super) text: String,
    /// The id of the call to the daemon that returned the text.
    pub(super) run_id: String,
}

impl Wake {
    /// Whose messages it holds, of those who are neither the agent's person nor an agent of that person.
    pub fn outsiders(&self) -> BTreeSet<String> {
        let mut tags = envelope::opening_tags(&self.text);
        tags.retain(|tag| tag.contains(" sender=\"other_"));
        tags.iter().filter_map(|tag| Some(tag.split_once(" from=\"")?.1.split_once('"')?.0.to_owned())).collect()
    }

    /// A wake that did not come from the daemon.
    pub fn of(text: String) -> Wake {
        Wake { text, run_id: home::nonce() }
    }
}

#[derive(Clone)]
pub struct DaemonConnection {
    home: Home,
    pub(super) env: Env,
    pub session: SessionInfo,
    /// The call that reported the last turn's end. Waiting for a wake repeats it, in case the daemon never got it.
    last_turn_end: Option<Hook>,
}

impl DaemonConnection {
    pub(super) fn new(home: &Home, env: &Env, session: SessionInfo) -> DaemonConnection {
        DaemonConnection { home: home.clone(), env: env.clone(), session, last_turn_end: None }
    }

    /// Reports the session as open. If it has held a seat before, returns a reminder of who it is.
    pub fn begin(&self) -> Result<Option<String>> {
        let start = Hook { signal: Some(Signal::Start(Opening::Headless)), ..self.hook() };
        match self.started_daemon().call(&Request::Hook(start))? {
            Some(Reply::Context(reminder)) => Ok(Some(reminder)),
            _ => Ok(None),
        }
    }

    pub fn take_seat(&self, seat: &SeatRef) -> Result<()> {
        self.started_daemon().call(&Request::Bind { session: self.session.clone(), seat: seat.clone() })?;
        Ok(())
    }

    /// Blocks until there is mail. None once aboard's data has been deleted.
    pub fn wait_for_wake(&self) -> Result<Option<Wake>> {
        let run_id = home::nonce();
        let last_turn_end = self.last_turn_end.clone().unwrap_or_else(|| self.hook());
        let park = Hook { run_id: run_id.clone(), park: Some(Park::Plain), ..last_turn_end };
        while self.home.state.exists() {
            // Starting a daemon here would undo `aboard down` at once.
            match self.daemon_if_running().call(&Request::Hook(park.clone()))? {
                Some(Reply::Wake(text)) => return Ok(Some(Wake { text, run_id })),
                _ => std::thread::sleep(REPARK_INTERVAL),
            }
        }
        Ok(None)
    }

    /// Blocks until the session's person answers, however long that takes. None if they cannot be asked.
    pub fn ask_person(&self, permission: &Permission, harness: &RunningHarness) -> Result<Option<Verdict>> {
        let mut prompt = relay::prompt(&self.session.key, &permission.tool, permission.action.clone(), &self.env);
        prompt.request.takes_reason = permission.reason_at.is_some();
        let process = harness.process();
        let is_still_asking = || process.is_none_or(|process| process.is_alive()) && self.home.state.exists();
        while is_still_asking() {
            match relay::offer(self.daemon_if_running(), &prompt, &is_still_asking) {
                Ok(Outcome::Answered(verdict)) => return Ok(Some(verdict)),
                Ok(Outcome::NotOffered) => return Ok(None),
                // The prompt is offered to the next daemon.
                Ok(Outcome::Interrupted) | Err(_) => std::thread::sleep(REPARK_INTERVAL),
            }
        }
        Err(Error::new(Code::HarnessFailed, "The harness ended at a permission prompt.", ""))
    }

    /// Reports the session as closed. With no daemon running, the next one finds out that this process has gone.
    pub fn end(&self) -> Result<()> {
        let end = Hook { signal: Some(Signal::End), ..self.hook() };
        self.daemon_if_running().call(&Request::Hook(end))?;
        Ok(())
    }

    pub(super) fn report(&self, signal: Signal, turn_id: &str) {
        self.send(Hook { signal: Some(signal), turn: Some(turn_id.to_owned()), ..self.hook() });
    }

    /// If the wake's text reached nobody, pass the wake's own `run_id`: a second call under one id tells the daemon so.
    pub(super) fn report_turn_end(
        &mut self,
        outcome: &Result<String>,
        refused: Vec<String>,
        turn_id: String,
        run_id: String,
    ) {
        let signal = match outcome {
            Ok(_) => Signal::Stop,
            // Its dispatch was cancelled, and nothing is wrong with the model.
            Err(error) if error.code == Code::DispatchWrongState => Signal::Interrupted { rewinds: false },
            Err(_) => Signal::Failed,
        };
        let resets_at = outcome.as_ref().err().and_then(|error| reset_time::find(&error.message));
        let words = Some(outcome.clone().unwrap_or_else(|error| error.message));
        let mut end =
            Hook { run_id, signal: Some(signal), turn: Some(turn_id), resets_at, words, refused, ..self.hook() };
        relay::mask_words(&mut end, &self.env);
        self.last_turn_end = Some(end.clone());
        self.send(end);
    }

    /// Only logs a failure, since a daemon that cannot be reached is no reason to cut a turn off.
    fn send(&self, hook: Hook) {
        if let Err(error) = self.started_daemon().call(&Request::Hook(hook)) {
            tracing::warn!("{error}");
        }
    }

    fn hook(&self) -> Hook {
        Hook::of(self.session.clone())
    }

    fn started_daemon(&self) -> DaemonClient<'_> {
        DaemonClient { home: &self.home, env: &self.env, may_start: true }
    }

    fn daemon_if_running(&self) -> DaemonClient<'_> {
        DaemonClient { home: &self.home, env: &self.env, may_start: false }
    }
}
