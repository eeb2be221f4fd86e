//! A headless session as the daemon sees it. This stands in for its hooks, so receipts, retries and back-off are the
//! daemon's, as for any session.

use std::time::Duration;

use super::{Event, OpenHeadless, Permission, RunningHarness};
use crate::api::{Code, Error, Result};
use crate::control::{DaemonClient, Hook, Opening, Park, Reply, Request, SessionInfo, SessionKey, Signal};
use crate::envelope::{self, notice};
use crate::harness::LaunchOptions;
use crate::harness::reset_time;
use crate::home::credentials::SeatRef;
use crate::home::{self, Env, Home};
use crate::model::Name;

const PULSE: Duration = Duration::from_millis(100);

/// Whoever answers for a turn. An error from any of these ends the turn, and the harness with it.
pub trait TurnObserver {
    /// The harness runs, and is about to be given the prompt.
    fn sending(&mut self, _channel: &RunningHarness) -> Result<()> {
        Ok(())
    }

    fn taken(&mut self) -> Result<()> {
        Ok(())
    }

    /// The turn stands still until this returns.
    fn permits(&mut self, permission: &Permission) -> Result<bool>;

    /// Several times a second.
    fn pulse(&mut self, _channel: &RunningHarness) -> Result<()> {
        Ok(())
    }
}

/// What starts a turn for messages.
pub struct Wake {
    text: String,
    /// Names the call that took it.
    run_id: String,
}

impl Wake {
    pub fn of(text: String) -> Wake {
        Wake { text, run_id: home::nonce() }
    }
}

/// The session's line to the daemon.
#[derive(Clone)]
pub struct Line {
    home: Home,
    env: Env,
    pub session: SessionInfo,
    /// The call that told how the last turn ended. Waiting repeats it, in case the daemon never got it.
    last_end: Option<Hook>,
}

pub struct HeadlessSession {
    pub line: Line,
    open: OpenHeadless,
    start: LaunchOptions,
    /// The harness runs only during a turn, and until it has saved something to resume.
    channel: Option<RunningHarness>,
    pub is_saved: bool,
    /// Goes ahead of the next prompt.
    pub preface: Option<String>,
}

impl Line {
    /// None once aboard's data has been deleted.
    pub fn wait_for_wake(&self) -> Result<Option<Wake>> {
        let run_id = home::nonce();
        let last_end = self.last_end.clone().unwrap_or_else(|| self.hook());
        let park = Hook { run_id: run_id.clone(), park: Some(Park::Plain), ..last_end };
        while self.home.state.exists() {
            // It starts no daemon, or `aboard down` would be undone at once.
            match self.control(false).call(&Request::Hook(park.clone()))? {
                Some(Reply::Wake(text)) => return Ok(Some(Wake { text, run_id })),
                _ => std::thread::sleep(Duration::from_millis(250)),
            }
        }
        Ok(None)
    }

    /// Gives who the session is, if it has been seated before.
    pub fn begin(&self) -> Result<Option<String>> {
        let start = Hook { signal: Some(Signal::Start(Opening::Headless)), ..self.hook() };
        let reply = self.control(true).call(&Request::Hook(start))?;
        Ok(if let Some(Reply::Context(reminder)) = reply { Some(reminder) } else { None })
    }

    pub fn sit(&self, seat: &SeatRef) -> Result<()> {
        self.control(true).call(&Request::Bind { session: self.session.clone(), seat: seat.clone() }).map(drop)
    }

    /// With no daemon, the next one finds out that this process has gone.
    pub fn end(&self) -> Result<()> {
        let end = Hook { signal: Some(Signal::End), ..self.hook() };
        self.control(false).call(&Request::Hook(end)).map(drop)
    }

    fn tell(&self, signal: Signal, turn: &str) {
        self.send(Hook { signal: Some(signal), turn: Some(turn.to_owned()), ..self.hook() });
    }

    /// `run_id` is that of the wake if its text reached nobody, which a second call under one id tells the daemon.
    fn tell_end(&mut self, outcome: &Result<String>, turn: String, run_id: String) {
        let signal = if outcome.is_ok() { Signal::Stop } else { Signal::Failed };
        let resets_at = outcome.as_ref().err().and_then(|error| reset_time::find(&error.message));
        let end = Hook { run_id, signal: Some(signal), turn: Some(turn), resets_at, ..self.hook() };
        self.last_end = Some(end.clone());
        self.send(end);
    }

    /// A daemon that cannot be reached is no reason to cut a turn off.
    fn send(&self, hook: Hook) {
        if let Err(error) = self.control(true).call(&Request::Hook(hook)) {
            tracing::warn!("{error}");
        }
    }

    fn hook(&self) -> Hook {
        Hook::of(self.session.clone())
    }

    fn control(&self, may_start: bool) -> DaemonClient<'_> {
        DaemonClient { home: &self.home, env: &self.env, may_start }
    }
}

impl HeadlessSession {
    /// Starts the harness. No model is called yet.
    pub fn open(
        harness: &Name,
        open: OpenHeadless,
        start: LaunchOptions,
        home: &Home,
        env: &Env,
    ) -> Result<HeadlessSession> {
        let channel = open(&start, env)?;
        let key = SessionKey { harness: harness.clone(), id: channel.session.clone() };
        let project = Some(start.dir.clone());
        let session = SessionInfo { key, pid: Some(std::process::id()), project, folder: None };
        let line = Line { home: home.clone(), env: env.clone(), session, last_end: None };
        let is_saved = start.resume.is_some();
        Ok(HeadlessSession { line, open, start, channel: Some(channel), is_saved, preface: None })
    }

    pub fn has_conversation(&self) -> bool {
        self.is_saved || self.channel.is_some()
    }

    /// Ends the harness until the next turn, if that loses nothing.
    pub fn rest(&mut self) {
        self.channel.take_if(|_| self.is_saved);
    }

    /// Gives the model's last words.
    pub fn turn(&mut self, Wake { text, run_id }: Wake, observer: &mut dyn TurnObserver) -> Result<String> {
        let turn = home::nonce();
        // At once, since a harness may be slower to start than the daemon is to give a wake up.
        self.line.tell(Signal::Working, &turn);
        let (outcome, run_id) = match self.send(&text, observer) {
            Ok(mut channel) => {
                let followed = self.follow(&mut channel, &text, &turn, observer);
                match followed {
                    Ok(_) => self.channel = Some(channel),
                    Err(_) => channel.cut_off(),
                }
                (followed.and_then(|outcome| outcome), home::nonce())
            }
            Err(error) => (Err(error), run_id),
        };
        match &outcome {
            Ok(words) => tracing::info!("turn completed: {:?}", words.chars().take(400).collect::<String>()),
            Err(error) => tracing::warn!("turn failed: {}", error.message),
        }
        self.line.tell_end(&outcome, turn, run_id);
        outcome
    }

    fn send(&mut self, wake: &str, observer: &mut dyn TurnObserver) -> Result<RunningHarness> {
        let resume = Some(self.line.session.key.id.clone());
        let reopen = || (self.open)(&LaunchOptions { resume, ..self.start.clone() }, &self.line.env);
        let mut channel = self.channel.take().map_or_else(reopen, Ok)?;
        let wake = (!wake.is_empty()).then(|| format!("{}\n{wake}", notice::NOT_THE_USER));
        observer.sending(&channel)?;
        channel.send(&self.preface.iter().cloned().chain(wake).collect::<Vec<_>>().join("\n\n"))?;
        Ok(channel)
    }

    /// The inner result is how the turn ended by itself.
    fn follow(
        &mut self,
        channel: &mut RunningHarness,
        wake: &str,
        turn: &str,
        observer: &mut dyn TurnObserver,
    ) -> Result<Result<String>> {
        let outcome = loop {
            let event = channel.next(PULSE)?;
            let signal = match event {
                None => None,
                Some(Event::Begun) => observer.taken().map(|()| None)?,
                Some(Event::Taken) => {
                    self.preface = None;
                    observer.taken()?;
                    Some(Signal::Prompt { tags: envelope::opening_tags(wake) })
                }
                Some(Event::Answered) => {
                    self.is_saved = true;
                    Some(Signal::Answered)
                }
                Some(Event::Permission(permission)) => {
                    self.line.tell(Signal::Permission, turn);
                    let is_allowed = observer.permits(&permission)?;
                    channel.answer(&permission, is_allowed)?;
                    Some(Signal::Working)
                }
                Some(Event::Completed(words)) => break Ok(words),
                Some(Event::Failed(why)) => break Err(Error::new(Code::HarnessFailed, why, "aboard doctor")),
            };
            signal.into_iter().for_each(|signal| self.line.tell(signal, turn));
            observer.pulse(channel)?;
        };
        // For its cost. The turn is over, whatever the observer makes of it.
        let _ = observer.pulse(channel);
        Ok(outcome)
    }
}
