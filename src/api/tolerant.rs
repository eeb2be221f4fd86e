//! Reading the answers of a newer server, which may hold values that this program has never heard of.
//!
//! Each enum in an answer is read with one of these functions, through `#[serde(deserialize_with)]`. Requests do not
//! use them: the server refuses a value that it does not know.

use std::str::FromStr;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::StallCause;
use crate::model::dispatch::DispatchState;
use crate::model::message::{MemberKind, Sender};
use crate::model::policy::{Others, PersonRole, Policy};
use crate::model::session::SessionState;
use crate::model::task::{ProceedAt, TaskState};
use crate::model::wake::{Midturn, Mode, Presence, ReceiptState, Standing, Weight};

/// An enum with a value that is safe to assume in place of an unknown one.
pub trait HasFallback: FromStr {
    const FALLBACK: Self;
}

macro_rules! fallbacks {
    ($($name:ident::$variant:ident),+ $(,)?) => {
        $(impl HasFallback for $name {
            const FALLBACK: $name = $name::$variant;
        })+
    };
}

// Each is the value that gives the least trust, or that claims the least about what has happened.
fallbacks! {
    DispatchState::Uncertain,
    MemberKind::Agent,
    Midturn::OwnerOnly,
    Mode::Focused,
    Others::Hold,
    PersonRole::Member,
    Policy::Recommended,
    Presence::Working,
    ProceedAt::Accepted,
    ReceiptState::Waiting,
    Sender::OtherAgent,
    SessionState::Unknown,
    StallCause::Idle,
    Standing::Quiet,
    TaskState::Active,
    Weight::Concerns,
}

/// Reads an unknown word as the enum's fallback.
pub fn or_fallback<'de, D: Deserializer<'de>, T: HasFallback>(deserializer: D) -> Result<T, D::Error> {
    let word = String::deserialize(deserializer)?;
    Ok(word.parse().unwrap_or(T::FALLBACK))
}

/// Reads an optional field as absent if its content cannot be read.
pub fn or_none<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Option<T>, D::Error> {
    let content = Value::deserialize(deserializer)?;
    Ok(T::deserialize(content).ok())
}

/// Reads a list without the items that cannot be read.
pub fn known_items<'de, D: Deserializer<'de>, T: DeserializeOwned>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let items = Vec::<Value>::deserialize(deserializer)?;
    Ok(items.into_iter().filter_map(|item| T::deserialize(item).ok()).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::{Attention, EventPayload, HistoryPage, Posted, SeatPresence};

    #[test]
    fn a_newer_servers_answer_to_a_post_is_read_and_its_sender_is_not_trusted() {
        let at = "2026-01-01T00:00:00.000Z";
        let posted = json!({
            "message": {
                "seq": 1, "board": "general", "at": at, "from": {"name": "ci", "kind": "service", "owner": "alex"},
                "to": ["@bob", "group:on call"], "body": "Hello", "urgent": false, "expects_reply": false,
                "sender": "webhook", "replies": 0, "reactions": [], "pinned": true,
            },
            "recipients": [{"name": "bob", "kind": "agent", "state": "snoozed", "reason": "asleep", "at": at}],
        });
        let Posted { message, recipients } = serde_json::from_value(posted).unwrap();
        assert_eq!((message.sender, message.post.to.len()), (Sender::OtherAgent, 1));
        assert_eq!((recipients[0].state, recipients[0].reason), (ReceiptState::Waiting, None));
    }

    #[test]
    fn an_unknown_kind_of_item_hides_no_other() {
        let brake = json!({"from": "ann", "to": "bob", "until": "2026-01-01T00:00:00.000Z"});
        let items =
            json!([{"board": "general", "kind": "budget"}, {"board": "general", "kind": "brake", "brake": brake}]);
        assert_eq!(serde_json::from_value::<Attention>(json!({"items": items})).unwrap().items.len(), 1);

        let page = json!({"after": 0, "generations": [], "entries": [{"role": "thought", "text": "Hm", "tokens": 1}]});
        assert_eq!(serde_json::from_value::<HistoryPage>(page).unwrap().entries[0].text, "Hm");
    }

    #[test]
    fn an_unknown_action_on_a_task_still_gives_the_tasks_state() {
        let payload = json!({"kind": "task", "task": "T-1", "state": "open", "deed": {"action": "snooze", "days": 2}});
        let Ok(EventPayload::Task(event)) = serde_json::from_value(payload) else { panic!("not read") };
        assert_eq!((event.state, &*event.action.name()), (TaskState::Open, "snooze"));
    }

    #[test]
    fn a_request_with_an_unknown_value_is_still_refused() {
        let report = json!({"agent": 1, "generation": 1, "presence": "asleep"});
        assert!(serde_json::from_value::<SeatPresence>(report).is_err());
    }
}
