//! What waits for a person.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Agent, Brake, Dispatch, Grant, Message, RuleRefusal, Task, TaskSummary, tolerant};
use crate::model::{Name, Time};

/// Something that waits for a person.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[schema(as = Need)]
pub enum AttentionReason {
    /// A question to them, with or without options. A reply settles it, and so does dismissing it.
    Decision {
        message: Message,
        /// The task that the question is about.
        #[serde(default)]
        about: Option<TaskSummary>,
        /// Whoever asked is no longer on the board, and cannot be answered.
        #[serde(default)]
        asker_left: bool,
    },
    /// A reported task, to accept or reject.
    Review {
        task: Task,
    },
    /// An agent of theirs is stopped at a permission prompt.
    Permission {
        agent: Agent,
    },
    /// The loop brake holds an agent of theirs. One loop is one item, however many of its directions are held.
    Brake {
        brake: Brake,
        /// All the agents of the loop, in alphabetical order.
        #[serde(default)]
        agents: Vec<Name>,
    },
    Stale {
        task: Task,
    },
    /// A grant of theirs waits to be confirmed.
    Grant {
        grant: Grant,
    },
    /// One on a device of theirs waits at a permission prompt, is uncertain, or has ended badly.
    Dispatch {
        dispatch: Box<Dispatch>,
    },
    /// A rule of theirs is refused a task, for a reason that will not pass by itself soon.
    Rule {
        device: Name,
        refusal: RuleRefusal,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AttentionItem {
    pub board: Name,
    /// Since when it has waited. Null if that is not known.
    pub since: Option<Time>,
    #[serde(flatten)]
    pub need: AttentionReason,
}

/// What has waited longest comes first. Each board gives at most 200 of a kind.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Attention {
    #[serde(deserialize_with = "tolerant::known_items")]
    pub items: Vec<AttentionItem>,
}
