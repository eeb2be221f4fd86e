//! The process behind a swarm's headless agent. It runs one turn for each batch of messages.

use std::time::Duration;

use super::order::LaunchOrder;
use crate::api::{Result, Verdict};
use crate::envelope::notice;
use crate::harness::headless::{
    DaemonConnection, HeadlessSession, OpenHeadless, Permission, RunningHarness, TurnObserver, Wake,
};
use crate::home::{Env, Home};
use crate::model::backoff::Backoff;

const BACKOFF: Backoff = Backoff { first: Duration::from_secs(1), longest: Duration::from_mins(10) };
/// The daemon retries a turn for messages, but knows nothing of the person's prompt.
const PROMPT_ATTEMPTS: u32 = 5;
const LOGGED_STEP_CHARS: usize = 400;

/// Puts each permission prompt on the person's `attention` list, since the agent has no terminal to show it in.
struct Unattended;

impl TurnObserver for Unattended {
    fn decide(
        &mut self,
        permission: &Permission,
        harness: &RunningHarness,
        daemon: &DaemonConnection,
    ) -> Result<Verdict> {
        tracing::info!("waiting for permission to use {:?}; see: aboard attention", permission.tool);
        let Some(verdict) = daemon.ask_person(permission, harness)? else {
            tracing::warn!("refused, as its person cannot be asked: the agent has no seat, or the request is too long");
            let reason = "they cannot be asked. If the input is very long, make it shorter.".to_owned();
            return Ok(Verdict { request: String::new(), allow: false, reason: Some(reason) });
        };
        tracing::info!("its person {} it", if verdict.allow { "approved" } else { "denied" });
        Ok(verdict)
    }

    /// `aboard attach` shows the log.
    fn step_taken(&mut self, step: &str) {
        let lines: Vec<&str> = step.lines().collect();
        tracing::info!("{:.LOGGED_STEP_CHARS$}", lines.join(" ⏎ "));
    }
}

pub fn run(order: LaunchOrder, open: OpenHeadless, home: &Home, env: &Env) -> Result<()> {
    let mut failures = 0;
    loop {
        // A failure here is one of set-up, which a person must see to, so it is not retried.
        let mut session = HeadlessSession::open(&order.harness, open.clone(), order.start.clone(), home, env)?;
        run_conversation(&order, &mut session)?;
        if !home.state.exists() {
            return Ok(());
        }
        failures += 1;
        let pause = BACKOFF.after(failures);
        tracing::warn!("the harness ended before it had saved a conversation; starting a new one in {pause:?}");
        session.daemon.end()?;
        std::thread::sleep(pause);
    }
}

/// Returns when the conversation is lost, or aboard's data has been deleted.
fn run_conversation(order: &LaunchOrder, session: &mut HeadlessSession) -> Result<()> {
    let mut preface = if session.is_saved { order.opening.note.clone() } else { order.opening.first() };
    if let Some(reminder) = session.daemon.begin()? {
        preface += &format!("\n{reminder}");
    }
    session.preface = Some(preface);
    session.daemon.take_seat(&order.seat)?;
    tracing::info!("seated session={}", session.daemon.session.key);
    if order.opening.has_work || (!session.is_saved && order.opening.prompt.is_some()) {
        work_on_the_prompt(session);
    }
    while session.has_conversation() {
        session.stop_harness_if_saved();
        let Some(wake) = session.daemon.wait_for_wake()? else { break };
        // After a turn that failed, the daemon wakes the session again.
        let _ = session.run_turn(wake, &mut Unattended);
    }
    Ok(())
}

fn work_on_the_prompt(session: &mut HeadlessSession) {
    for attempt in 0..PROMPT_ATTEMPTS {
        // The preface holds the prompt until the harness has taken it. After that, a retry only says to go on.
        let text = if session.preface.is_some() { String::new() } else { notice::retry_prompt(attempt) };
        let has_succeeded = session.run_turn(Wake::of(text), &mut Unattended).is_ok();
        if has_succeeded || !session.has_conversation() {
            break;
        }
        std::thread::sleep(BACKOFF.after(attempt + 1));
    }
}
