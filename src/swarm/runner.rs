//! The process behind a headless agent. It stands in for the hooks, and runs one turn for each batch of messages.
//!
//! Receipts, retries and back-off are the daemon's, as for any session.

use std::time::Duration;

use super::order::Order;
use crate::api::{Error, Result};
use crate::control::{Control, Hook, Opening, Park, Reply, Request, SessionInfo, SessionKey, Signal};
use crate::envelope::{self, notice};
use crate::harness::headless::{Channel, Event, Open};
use crate::home::{self, Env, Home};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_mins(10);
/// The daemon retries a turn for messages, but knows nothing of the person's prompt.
const PROMPT_ATTEMPTS: u32 = 5;

pub fn run(order: Order, open: Open, home: &Home, env: &Env) -> Result<()> {
    let mut pause = FIRST_PAUSE;
    loop {
        // No model is called yet, so what fails here is the set-up, and a person must see to that.
        let channel = open(&order.start, env)?;
        let key = SessionKey { harness: order.harness.clone(), id: channel.session.clone() };
        let session =
            SessionInfo { key, pid: Some(std::process::id()), project: Some(order.start.dir.clone()), folder: None };
        let is_saved = order.start.resume.is_some();
        let preface = Some(if is_saved { order.opening.note.clone() } else { order.opening.first() });
        let mut runner = Runner { order: &order, open, home, env, session, channel: Some(channel), is_saved, preface };
        runner.serve()?;
        if !home.state.exists() {
            return Ok(());
        }
        tracing::warn!("the harness ended before it had saved a conversation; starting a new one in {pause:?}");
        runner.tell(Signal::End, None)?;
        std::thread::sleep(pause);
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

struct Runner<'a> {
    order: &'a Order,
    open: Open,
    home: &'a Home,
    env: &'a Env,
    session: SessionInfo,
    /// The harness runs only during a turn, and until it has saved something to resume.
    channel: Option<Channel>,
    is_saved: bool,
    /// Goes ahead of the next prompt.
    preface: Option<String>,
}

impl Runner<'_> {
    /// Returns when the conversation is lost.
    fn serve(&mut self) -> Result<()> {
        let reminder = self.tell(Signal::Start(Opening::Headless), None)?;
        if let (Some(preface), Some(Reply::Context(reminder))) = (&mut self.preface, reminder) {
            *preface = format!("{preface}\n{reminder}");
        }
        self.control(true).call(&Request::Bind { session: self.session.clone(), seat: self.order.seat.clone() })?;
        tracing::info!("seated session={}", self.session.key);
        if !self.is_saved && self.order.opening.prompt.is_some() {
            self.work_on_the_prompt()?;
        }
        while self.has_conversation() {
            self.channel.take_if(|_| self.is_saved);
            let Some((text, carrier)) = self.wait_for_wake()? else { break };
            self.turn(&text, carrier)?;
        }
        Ok(())
    }

    fn has_conversation(&self) -> bool {
        self.is_saved || self.channel.is_some()
    }

    fn work_on_the_prompt(&mut self) -> Result<()> {
        for attempt in 0..PROMPT_ATTEMPTS {
            let again = self.preface.is_none().then(|| notice::retry_prompt(attempt));
            if self.turn(&again.unwrap_or_default(), home::nonce())? || !self.has_conversation() {
                break;
            }
            std::thread::sleep(FIRST_PAUSE * 2u32.pow(attempt));
        }
        Ok(())
    }

    /// The text, and the call that took it. None once aboard's data has been deleted.
    fn wait_for_wake(&self) -> Result<Option<(String, String)>> {
        let carrier = home::nonce();
        let park = Hook { park: Some(Park::Plain), ..self.hook(carrier.clone()) };
        while self.home.state.exists() {
            // It starts no daemon, or `aboard down` would be undone at once.
            match self.control(false).call(&Request::Hook(park.clone()))? {
                Some(Reply::Wake(text)) => return Ok(Some((text, carrier))),
                _ => std::thread::sleep(Duration::from_millis(250)),
            }
        }
        Ok(None)
    }

    /// False if it failed.
    fn turn(&mut self, wake: &str, carrier: String) -> Result<bool> {
        let turn = home::nonce();
        // At once, since a harness may be slower to start than the daemon is to give a wake up.
        self.tell(Signal::Working, Some(&turn))?;
        let (outcome, carrier) = match self.send(wake) {
            Ok(channel) => (self.follow(channel, wake, &turn), home::nonce()),
            // A second call under the same name tells the daemon that the text reached nobody.
            Err(error) => (Err(error), carrier),
        };
        match &outcome {
            Ok(words) => tracing::info!("turn completed: {:?}", words.chars().take(400).collect::<String>()),
            Err(error) => tracing::warn!("turn failed: {}", error.message),
        }
        let signal = if outcome.is_ok() { Signal::Stop } else { Signal::Failed };
        self.control(true).call(&Request::Hook(Hook {
            signal: Some(signal),
            turn: Some(turn),
            ..self.hook(carrier)
        }))?;
        Ok(outcome.is_ok())
    }

    fn send(&mut self, wake: &str) -> Result<Channel> {
        let mut channel = match self.channel.take() {
            Some(channel) => channel,
            None => {
                let mut start = self.order.start.clone();
                start.resume = Some(self.session.key.id.clone());
                (self.open)(&start, self.env)?
            }
        };
        let wake = (!wake.is_empty()).then(|| format!("{}\n{wake}", notice::NOT_THE_USER));
        channel.send(&self.preface.iter().cloned().chain(wake).collect::<Vec<_>>().join("\n\n"))?;
        Ok(channel)
    }

    /// Returns the model's last words, and keeps the channel unless the harness has ended.
    fn follow(&mut self, mut channel: Channel, wake: &str, turn: &str) -> Result<String> {
        let outcome = loop {
            let signal = match channel.next(LONGEST_PAUSE)? {
                None => continue,
                Some(Event::Taken) => {
                    self.preface = None;
                    Signal::Prompt { tags: envelope::opening_tags(wake) }
                }
                Some(Event::Answered) => {
                    self.is_saved = true;
                    Signal::Answered
                }
                Some(Event::Permission(permission)) => {
                    tracing::warn!("refused, as nobody is here to permit it: {:?}", permission.action);
                    channel.answer(&permission, false)?;
                    continue;
                }
                Some(Event::Completed(words)) => break Ok(words),
                Some(Event::Failed(why)) => break Err(Error::internal(why)),
            };
            self.tell(signal, Some(turn))?;
        };
        self.channel = Some(channel);
        outcome
    }

    fn tell(&self, signal: Signal, turn: Option<&str>) -> Result<Option<Reply>> {
        let hook = Hook { signal: Some(signal), turn: turn.map(str::to_owned), ..self.hook(home::nonce()) };
        self.control(true).call(&Request::Hook(hook))
    }

    fn hook(&self, carrier: String) -> Hook {
        Hook { session: self.session.clone(), carrier, signal: None, turn: None, park: None }
    }

    fn control(&self, may_start: bool) -> Control<'_> {
        Control { home: self.home, env: self.env, may_start }
    }
}
