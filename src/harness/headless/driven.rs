//! A headless session as the daemon sees it. This stands in for its hooks, so receipts, retries and back-off are the
//! daemon's, as for any session.

use std::time::Duration;

use super::{Channel, Event, Open, Permission};
use crate::api::{Code, Error, Result};
use crate::control::{Control, Hook, Opening, Park, Reply, Request, SessionInfo, SessionKey, Signal};
use crate::envelope::{self, notice};
use crate::harness::launch::Start;
use crate::home::credentials::SeatRef;
use crate::home::{self, Env, Home};
use crate::model::Name;

const PULSE: Duration = Duration::from_millis(100);

/// Whoever answers for a turn. An error from any of these ends the turn, and the harness with it.
pub trait Minder {
    /// The harness runs, and is about to be given the prompt.
    fn sending(&mut self, _channel: &Channel) -> Result<()> {
        Ok(())
    }

    fn taken(&mut self) -> Result<()> {
        Ok(())
    }

    /// The turn stands still until this returns.
    fn permits(&mut self, permission: &Permission) -> Result<bool>;

    /// Several times a second.
    fn pulse(&mut self, _channel: &Channel) -> Result<()> {
        Ok(())
    }
}

/// What starts a turn for messages.
pub struct Wake {
    text: String,
    /// The call that took it.
    carrier: String,
}

impl Wake {
    pub fn of(text: String) -> Wake {
        Wake { text, carrier: home::nonce() }
    }
}

/// The session's line to the daemon.
#[derive(Clone)]
pub struct Line {
    home: Home,
    env: Env,
    pub session: SessionInfo,
}

pub struct Driven {
    pub line: Line,
    open: Open,
    start: Start,
    /// The harness runs only during a turn, and until it has saved something to resume.
    channel: Option<Channel>,
    pub is_saved: bool,
    /// Goes ahead of the next prompt.
    pub preface: Option<String>,
}

impl Line {
    /// None once aboard's data has been deleted.
    pub fn wait_for_wake(&self) -> Result<Option<Wake>> {
        let carrier = home::nonce();
        let park = Hook { park: Some(Park::Plain), ..self.hook(carrier.clone()) };
        while self.home.state.exists() {
            // It starts no daemon, or `aboard down` would be undone at once.
            match self.control(false).call(&Request::Hook(park.clone()))? {
                Some(Reply::Wake(text)) => return Ok(Some(Wake { text, carrier })),
                _ => std::thread::sleep(Duration::from_millis(250)),
            }
        }
        Ok(None)
    }

    /// Gives who the session is, if it has been seated before.
    pub fn begin(&self) -> Result<Option<String>> {
        let start = Hook { signal: Some(Signal::Start(Opening::Headless)), ..self.hook(home::nonce()) };
        let reply = self.control(true).call(&Request::Hook(start))?;
        Ok(if let Some(Reply::Context(reminder)) = reply { Some(reminder) } else { None })
    }

    pub fn sit(&self, seat: &SeatRef) -> Result<()> {
        self.control(true).call(&Request::Bind { session: self.session.clone(), seat: seat.clone() }).map(drop)
    }

    /// With no daemon, the next one finds out that this process has gone.
    pub fn end(&self) -> Result<()> {
        let end = Hook { signal: Some(Signal::End), ..self.hook(home::nonce()) };
        self.control(false).call(&Request::Hook(end)).map(drop)
    }

    /// A daemon that cannot be reached is no reason to cut a turn off.
    fn tell(&self, signal: Signal, turn: &str, carrier: String) {
        let hook = Hook { signal: Some(signal), turn: Some(turn.to_owned()), ..self.hook(carrier) };
        if let Err(error) = self.control(true).call(&Request::Hook(hook)) {
            tracing::warn!("{error}");
        }
    }

    fn hook(&self, carrier: String) -> Hook {
        Hook { session: self.session.clone(), carrier, signal: None, turn: None, park: None }
    }

    fn control(&self, may_start: bool) -> Control<'_> {
        Control { home: &self.home, env: &self.env, may_start }
    }
}

impl Driven {
    /// Starts the harness. No model is called yet.
    pub fn open(harness: &Name, open: Open, start: Start, home: &Home, env: &Env) -> Result<Driven> {
        let channel = open(&start, env)?;
        let key = SessionKey { harness: harness.clone(), id: channel.session.clone() };
        let project = Some(start.dir.clone());
        let session = SessionInfo { key, pid: Some(std::process::id()), project, folder: None };
        let (line, is_saved) = (Line { home: home.clone(), env: env.clone(), session }, start.resume.is_some());
        Ok(Driven { line, open, start, channel: Some(channel), is_saved, preface: None })
    }

    pub fn has_conversation(&self) -> bool {
        self.is_saved || self.channel.is_some()
    }

    /// Ends the harness until the next turn, if that loses nothing.
    pub fn rest(&mut self) {
        self.channel.take_if(|_| self.is_saved);
    }

    /// Gives the model's last words.
    pub fn turn(&mut self, Wake { text, carrier }: Wake, minder: &mut dyn Minder) -> Result<String> {
        let turn = home::nonce();
        // At once, since a harness may be slower to start than the daemon is to give a wake up.
        self.line.tell(Signal::Working, &turn, home::nonce());
        let (outcome, carrier) = match self.send(&text, minder) {
            Ok(mut channel) => {
                let followed = self.follow(&mut channel, &text, &turn, minder);
                match followed {
                    Ok(_) => self.channel = Some(channel),
                    Err(_) => channel.cut_off(),
                }
                (followed.and_then(|outcome| outcome), home::nonce())
            }
            // A second call under the same name tells the daemon that the text reached nobody.
            Err(error) => (Err(error), carrier),
        };
        match &outcome {
            Ok(words) => tracing::info!("turn completed: {:?}", words.chars().take(400).collect::<String>()),
            Err(error) => tracing::warn!("turn failed: {}", error.message),
        }
        self.line.tell(if outcome.is_ok() { Signal::Stop } else { Signal::Failed }, &turn, carrier);
        outcome
    }

    fn send(&mut self, wake: &str, minder: &mut dyn Minder) -> Result<Channel> {
        let resume = Some(self.line.session.key.id.clone());
        let reopen = || (self.open)(&Start { resume, ..self.start.clone() }, &self.line.env);
        let mut channel = self.channel.take().map_or_else(reopen, Ok)?;
        let wake = (!wake.is_empty()).then(|| format!("{}\n{wake}", notice::NOT_THE_USER));
        minder.sending(&channel)?;
        channel.send(&self.preface.iter().cloned().chain(wake).collect::<Vec<_>>().join("\n\n"))?;
        Ok(channel)
    }

    /// The inner result is how the turn ended by itself.
    fn follow(
        &mut self,
        channel: &mut Channel,
        wake: &str,
        turn: &str,
        minder: &mut dyn Minder,
    ) -> Result<Result<String>> {
        let outcome = loop {
            let event = channel.next(PULSE)?;
            let signal = match event {
                None => None,
                Some(Event::Begun) => minder.taken().map(|()| None)?,
                Some(Event::Taken) => {
                    self.preface = None;
                    minder.taken()?;
                    Some(Signal::Prompt { tags: envelope::opening_tags(wake) })
                }
                Some(Event::Answered) => {
                    self.is_saved = true;
                    Some(Signal::Answered)
                }
                Some(Event::Permission(permission)) => {
                    self.line.tell(Signal::Permission, turn, home::nonce());
                    let is_allowed = minder.permits(&permission)?;
                    channel.answer(&permission, is_allowed)?;
                    Some(Signal::Working)
                }
                Some(Event::Completed(words)) => break Ok(words),
                Some(Event::Failed(why)) => break Err(Error::new(Code::HarnessFailed, why, "aboard doctor")),
            };
            signal.into_iter().for_each(|signal| self.line.tell(signal, turn, home::nonce()));
            minder.pulse(channel)?;
        };
        // For its cost. The turn is over, whatever the minder makes of it.
        let _ = minder.pulse(channel);
        Ok(outcome)
    }
}
