//! One headless conversation: starting its harness when needed, and following each turn to its end.

use std::time::Duration;

use super::OpenHeadless;
use super::connection::{DaemonConnection, Wake};
use super::protocol::{Event, Permission, RunningHarness};
use crate::api::{Code, Error, Result, Verdict};
use crate::control::{SessionInfo, SessionKey, Signal};
use crate::envelope::{self, notice};
use crate::harness::LaunchOptions;
use crate::home::{self, Env, Home};
use crate::model::Name;

const TICK: Duration = Duration::from_millis(100);
const LOGGED_REPLY_CHARS: usize = 400;

/// The caller's part in a turn. An error from any method ends the turn, and the harness with it.
pub trait TurnObserver {
    /// The harness runs, and is about to be given the prompt.
    fn before_prompt(&mut self, _harness: &RunningHarness) -> Result<()> {
        Ok(())
    }

    /// The harness has the prompt. This may be called twice in a turn.
    fn prompt_taken(&mut self) -> Result<()> {
        Ok(())
    }

    /// Answers a permission prompt. The turn stands still until this returns.
    fn decide(
        &mut self,
        permission: &Permission,
        harness: &RunningHarness,
        daemon: &DaemonConnection,
    ) -> Result<Verdict>;

    /// The model has said something, or called a tool.
    fn step_taken(&mut self, _step: &str) {}

    /// Called several times a second while the turn runs.
    fn tick(&mut self, _harness: &RunningHarness) -> Result<()> {
        Ok(())
    }
}

pub struct HeadlessSession {
    pub daemon: DaemonConnection,
    open: OpenHeadless,
    options: LaunchOptions,
    /// The harness runs only during a turn, and until it has saved something to resume. Some never do.
    harness: Option<RunningHarness>,
    /// Whether the harness has saved the conversation, so that a new run can resume it.
    pub is_saved: bool,
    /// Text that goes ahead of the next prompt. It is kept until the harness has taken a prompt.
    pub preface: Option<String>,
}

/// How a turn ended by itself.
enum TurnEnd {
    Completed(String),
    Failed(String),
}

impl HeadlessSession {
    /// Starts the harness. No model is called yet.
    pub fn open(name: &Name, open: OpenHeadless, options: LaunchOptions, home: &Home, env: &Env) -> Result<Self> {
        let harness = open(&options, env)?;
        let info = SessionInfo {
            key: SessionKey { harness: name.clone(), id: harness.session_id.clone() },
            pid: Some(std::process::id()),
            project: Some(options.dir.clone()),
            folder: None,
        };
        Ok(HeadlessSession {
            daemon: DaemonConnection::new(home, env, info),
            open,
            is_saved: options.resume.as_ref() == Some(&harness.session_id),
            options,
            harness: Some(harness),
            preface: None,
        })
    }

    /// False if the harness ended before it had saved anything, or has lost what it saved.
    pub fn has_conversation(&self) -> bool {
        self.is_saved || self.harness.is_some()
    }

    /// Ends the harness until the next turn, if that loses nothing.
    pub fn stop_harness_if_saved(&mut self) {
        if self.is_saved {
            self.harness = None;
        }
    }

    /// Runs one turn, and returns the model's final reply.
    pub fn run_turn(&mut self, wake: Wake, observer: &mut dyn TurnObserver) -> Result<String> {
        let turn_id = home::nonce();
        // Reported first, since a harness may be slower to start than the daemon is to give a wake up.
        self.daemon.report(Signal::Working, &turn_id);
        let mut run_id = wake.run_id;
        let outcome = match self.send_prompt(&wake.text, observer) {
            Ok(harness) => {
                run_id = home::nonce();
                self.finish_turn(harness, &wake.text, &turn_id, observer)
            }
            Err(error) => Err(error),
        };
        match &outcome {
            Ok(reply) => {
                tracing::info!("turn completed: {:?}", reply.chars().take(LOGGED_REPLY_CHARS).collect::<String>());
            }
            Err(error) => tracing::warn!("turn failed: {}", error.message),
        }
        let refused = self.harness.as_mut().map(RunningHarness::take_refusals).unwrap_or_default();
        self.daemon.report_turn_end(&outcome, refused, turn_id, run_id);
        outcome
    }

    fn send_prompt(&mut self, wake: &str, observer: &mut dyn TurnObserver) -> Result<RunningHarness> {
        let mut harness = match self.harness.take() {
            Some(harness) => harness,
            None => self.resume_harness()?,
        };
        let mut paragraphs = Vec::from_iter(self.preface.clone());
        if !wake.is_empty() {
            paragraphs.push(notice::as_prompt(wake));
        }
        observer.before_prompt(&harness)?;
        harness.send_prompt(&paragraphs.join("\n\n"))?;
        Ok(harness)
    }

    fn resume_harness(&mut self) -> Result<RunningHarness> {
        let id = &self.daemon.session.key.id;
        let harness =
            (self.open)(&LaunchOptions { resume: Some(id.clone()), ..self.options.clone() }, &self.daemon.env)?;
        if harness.session_id != *id {
            self.is_saved = false;
            return Err(Error::new(Code::HarnessFailed, "The harness no longer has this conversation.", ""));
        }
        Ok(harness)
    }

    /// Keeps the harness if the turn ends by itself, even in failure. Otherwise the harness is ended.
    fn finish_turn(
        &mut self,
        mut harness: RunningHarness,
        wake: &str,
        turn_id: &str,
        observer: &mut dyn TurnObserver,
    ) -> Result<String> {
        let end = match self.follow_events(&mut harness, wake, turn_id, observer) {
            Ok(end) => end,
            Err(error) => {
                harness.terminate();
                return Err(error);
            }
        };
        // One more tick lets the observer read the final cost. The turn is over, whatever it answers.
        let _ = observer.tick(&harness);
        self.harness = Some(harness);
        match end {
            TurnEnd::Completed(reply) => Ok(reply),
            TurnEnd::Failed(reason) => Err(Error::new(Code::HarnessFailed, reason, "aboard doctor")),
        }
    }

    fn follow_events(
        &mut self,
        harness: &mut RunningHarness,
        wake: &str,
        turn_id: &str,
        observer: &mut dyn TurnObserver,
    ) -> Result<TurnEnd> {
        loop {
            let event = harness.next_event(TICK)?;
            for step in harness.take_steps() {
                observer.step_taken(&step);
            }
            match event {
                None => {}
                Some(Event::TurnStarted) => observer.prompt_taken()?,
                Some(Event::PromptTaken) => {
                    self.preface = None;
                    observer.prompt_taken()?;
                    self.daemon.report(Signal::Prompt { tags: envelope::opening_tags(wake) }, turn_id);
                }
                Some(Event::Answered) => {
                    self.is_saved = harness.can_resume();
                    self.daemon.report(Signal::Answered, turn_id);
                }
                Some(Event::Permission(permission)) => {
                    self.daemon.report(Signal::Permission, turn_id);
                    let verdict = observer.decide(&permission, harness, &self.daemon)?;
                    harness.answer(&permission, &verdict)?;
                    self.daemon.report(Signal::Working, turn_id);
                }
                Some(Event::Completed(reply)) => return Ok(TurnEnd::Completed(reply)),
                Some(Event::Failed(reason)) => return Ok(TurnEnd::Failed(reason)),
            }
            observer.tick(harness)?;
        }
    }
}
