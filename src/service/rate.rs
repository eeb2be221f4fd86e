//! The limit on how much one member adds to a board's record in a minute.

use std::time::Duration;

use super::Call;
use crate::api::{Code, Error, EventPayload, Result, TaskAction};
use crate::store::Tx;
use crate::store::agent::{self, Member};

const MINUTE: Duration = Duration::from_mins(1);

/// This has no catch-all arm on purpose: a new kind of event does not compile until somebody says whether it counts.
///
/// A person is limited only in messages, so that their scripts can load a backlog of tasks. What takes something back
/// or ends it is never limited, and nor is what only follows from another event.
fn counts(payload: &EventPayload, actor: &Member) -> bool {
    match payload {
        EventPayload::Message(_) => true,
        EventPayload::Task(change) => {
            actor.is_agent() && !matches!(change.action, TaskAction::Retract(_) | TaskAction::Recall { .. })
        }
        EventPayload::Locked(lock) => actor.is_agent() && lock.holder == actor.name,
        EventPayload::Reaction { .. } | EventPayload::BoardChanged(_) => actor.is_agent(),
        EventPayload::BoardCreated { .. }
        | EventPayload::PersonJoined { .. }
        | EventPayload::PersonChanged { .. }
        | EventPayload::PersonRemoved { .. }
        | EventPayload::AgentJoined { .. }
        | EventPayload::AgentChanged { .. }
        | EventPayload::AgentRemoved { .. }
        | EventPayload::Retraction { .. }
        | EventPayload::Brake(_)
        | EventPayload::Granted(_)
        | EventPayload::GrantSuspended { .. }
        | EventPayload::GrantConfirmed { .. }
        | EventPayload::GrantRevoked { .. }
        | EventPayload::Unlocked(_)
        | EventPayload::Dispatch(_)
        | EventPayload::Permission { .. }
        | EventPayload::Stall { .. }
        | EventPayload::RuleSet { .. }
        | EventPayload::RuleEnded { .. } => false,
    }
}

/// Counts an event that is about to be appended, or refuses it.
pub(super) fn count(tx: &mut Tx, call: &Call, actor: &mut Member, payload: &EventPayload) -> Result<()> {
    if counts(payload, actor) { count_change(tx, call, actor) } else { Ok(()) }
}

/// The same, for a write that appends no event.
pub(super) fn count_change(tx: &mut Tx, call: &Call, actor: &mut Member) -> Result<()> {
    let limit = call.settings.posts_per_minute;
    if limit == 0 {
        return Ok(());
    }
    if !(actor.minute_began..actor.minute_began + MINUTE).contains(&call.now) {
        actor.minute_began = call.now;
        actor.minute_posts = 0;
    }
    if actor.minute_posts >= limit {
        let seconds = (actor.minute_began + MINUTE).since(call.now).as_secs() + 1;
        let message = format!("One member may make {limit} posts and changes a minute.");
        return Err(Error::new(Code::RateLimited, message, format!("Wait {seconds} seconds, and say more in fewer.")));
    }
    actor.minute_posts += 1;
    agent::update_minute(tx, actor.id, actor.minute_began, actor.minute_posts)
}
