//! The process behind a swarm's headless agent. It runs one turn for each batch of messages.

use std::time::Duration;

use super::order::LaunchOrder;
use crate::api::Result;
use crate::envelope::notice;
use crate::harness::headless::{HeadlessSession, OpenHeadless, Permission, TurnObserver, Wake};
use crate::home::{Env, Home};

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_mins(10);
/// The daemon retries a turn for messages, but knows nothing of the person's prompt.
const PROMPT_ATTEMPTS: u32 = 5;

struct Nobody;

impl TurnObserver for Nobody {
    fn permits(&mut self, permission: &Permission) -> Result<bool> {
        tracing::warn!("refused, as nobody is here to permit it: {:?}", permission.action);
        Ok(false)
    }
}

pub fn run(order: LaunchOrder, open: OpenHeadless, home: &Home, env: &Env) -> Result<()> {
    let mut pause = FIRST_PAUSE;
    loop {
        // What fails here is the set-up, and a person must see to that.
        let mut session = HeadlessSession::open(&order.harness, open, order.start.clone(), home, env)?;
        serve(&order, &mut session)?;
        if !home.state.exists() {
            return Ok(());
        }
        tracing::warn!("the harness ended before it had saved a conversation; starting a new one in {pause:?}");
        session.line.end()?;
        std::thread::sleep(pause);
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

/// Returns when the conversation is lost.
fn serve(order: &LaunchOrder, session: &mut HeadlessSession) -> Result<()> {
    let opening = if session.is_saved { order.opening.note.clone() } else { order.opening.first() };
    session.preface = Some(session.line.begin()?.iter().fold(opening, |text, reminder| format!("{text}\n{reminder}")));
    session.line.sit(&order.seat)?;
    tracing::info!("seated session={}", session.line.session.key);
    if !session.is_saved && order.opening.prompt.is_some() {
        work_on_the_prompt(session);
    }
    while session.has_conversation() {
        session.rest();
        let Some(wake) = session.line.wait_for_wake()? else { break };
        let _ = session.turn(wake, &mut Nobody);
    }
    Ok(())
}

fn work_on_the_prompt(session: &mut HeadlessSession) {
    for attempt in 0..PROMPT_ATTEMPTS {
        let again = session.preface.is_none().then(|| notice::retry_prompt(attempt));
        if session.turn(Wake::of(again.unwrap_or_default()), &mut Nobody).is_ok() || !session.has_conversation() {
            break;
        }
        std::thread::sleep(FIRST_PAUSE * 2u32.pow(attempt));
    }
}
