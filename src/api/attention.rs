//! What waits for a person.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Agent, Brake, Dispatch, Grant, Message, PermissionRequest, RuleRefusal, Task, TaskSummary, tolerant};
use crate::model::chain::sha256;
use crate::model::task::TaskRef;
use crate::model::{Name, Time, words};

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
    Review { task: Task },
    /// An agent of theirs is stopped at a permission prompt.
    Permission {
        agent: Agent,
        /// Null if the prompt can be answered only in its terminal, or only on its machine.
        #[serde(default)]
        request: Option<PermissionRequest>,
        /// Its machine keeps requests from this server.
        #[serde(default)]
        withheld: bool,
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
        /// The id of another item in the list, which says why the task stands still. This one then adds nothing.
        #[serde(default)]
        explained_by: Option<String>,
    },
    /// A grant of theirs waits to be confirmed.
    Grant { grant: Grant },
    /// One on a device of theirs waits at a permission prompt, is uncertain, or has ended badly.
    Dispatch {
        dispatch: Box<Dispatch>,
        /// Its prompt, if it is at one. The id, such as `D-7.2`, is the dispatch and the prompt's number.
        #[serde(default)]
        request: Option<PermissionRequest>,
    },
    /// A rule of theirs is refused a task, for a reason that will not pass by itself soon.
    Rule { device: Name, refusal: RuleRefusal },
    /// Nothing will move a task, or an agent of theirs waits at a question in its own terminal.
    Stalled {
        #[serde(flatten)]
        standstill: Box<Standstill>,
        #[serde(deserialize_with = "tolerant::or_fallback")]
        cause: StallCause,
        /// For the cause `blocked`: the cancelled tasks that it needs.
        #[serde(default)]
        cancelled: Vec<TaskRef>,
    },
    /// An agent's model calls keep failing.
    Limited {
        #[serde(flatten)]
        standstill: Box<Standstill>,
        /// In the harness's words.
        why: Option<String>,
        /// Null if none is planned, or one is under way.
        next_try: Option<Time>,
    },
    /// The session of an agent that has a task has ended.
    Exited {
        #[serde(flatten)]
        standstill: Box<Standstill>,
    },
    /// A task is ready and unassigned. `agent` is one that is idle, or null if no worker has a session.
    Unclaimed {
        #[serde(flatten)]
        standstill: Box<Standstill>,
        /// How many other tasks are unclaimed too, and have no item.
        more: usize,
    },
}

/// What every kind of stall tells. It has an agent or a task, and usually both.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Standstill {
    pub agent: Option<Agent>,
    pub task: Option<Task>,
    /// The end of the agent's last reply. Only its own person is given this and `refused`.
    pub last_words: Option<String>,
    /// What it was refused in its last turn.
    pub refused: Vec<String>,
    /// Its machine keeps its words from this server.
    pub withheld: bool,
    /// Who was told first, and has not settled it.
    pub coordinator: Option<Name>,
}

words! {
    StallCause {
        /// The agent has the task in hand, and has ended its turn.
        Idle = "idle",
        /// The agent was assigned the task, and has ended its turn without claiming it.
        NotClaimed = "not_claimed",
        /// The agent was assigned the task, and has never had a session.
        NoSession = "no_session",
        /// The agent has mail that should have woken it.
        NotWoken = "not_woken",
        /// The agent's delivery mode holds its mail.
        Delivery = "delivery",
        Paused = "paused",
        Question = "question",
        Menu = "menu",
        /// The task needs one that was cancelled.
        Blocked = "blocked",
    }
}

impl StallCause {
    /// Follows the name of the agent, or of the task if there is no agent.
    pub fn phrase(self) -> &'static str {
        match self {
            StallCause::Idle => "is idle, and nothing will wake it",
            StallCause::NotClaimed => "is idle, and has not claimed its task",
            StallCause::NoSession => "has never had a session",
            StallCause::NotWoken => "has mail that does not wake it",
            StallCause::Delivery => "is idle, and its delivery mode keeps it so",
            StallCause::Paused => "is idle, and the board is paused",
            StallCause::Question => "has a question open in its terminal",
            StallCause::Menu => "has a menu open in its terminal",
            StallCause::Blocked => "needs a task that was cancelled",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct AttentionItem {
    /// Opaque. It stays the same for as long as this is the same item, and the next stall of one agent has another.
    #[serde(default)]
    pub id: String,
    /// One line, which holds names and numbers and nothing that an agent wrote.
    #[serde(default)]
    pub title: String,
    pub board: Name,
    /// Since when it has waited. Null if that is not known.
    pub since: Option<Time>,
    #[serde(flatten)]
    pub need: AttentionReason,
}

impl AttentionItem {
    pub fn new(board: Name, since: Option<Time>, need: AttentionReason) -> AttentionItem {
        let id = format!("{board}:{}", need.identity(since.unwrap_or_default()));
        AttentionItem { id, title: need.title(), board, since, need }
    }

    /// Whether another item says the same, and more. It is listed for the programs that look for its kind.
    pub fn is_redundant(&self) -> bool {
        matches!(self.need, AttentionReason::Stale { explained_by: Some(_), .. })
    }
}

impl AttentionReason {
    pub fn standstill(&self) -> Option<&Standstill> {
        match self {
            AttentionReason::Stalled { standstill, .. }
            | AttentionReason::Limited { standstill, .. }
            | AttentionReason::Exited { standstill }
            | AttentionReason::Unclaimed { standstill, .. } => Some(standstill),
            _ => None,
        }
    }

    /// What tells it from every other item of its board, now and later.
    fn identity(&self, Time(since): Time) -> String {
        match self {
            AttentionReason::Decision { message, .. } => format!("decision:{}", message.seq),
            AttentionReason::Review { task } => {
                // A task that is rejected and reported again is another item.
                format!("review:{}:{}", task.task, &sha256(task.report.as_deref().unwrap_or_default())[..8])
            }
            AttentionReason::Permission { request: Some(request), .. } => format!("permission:{}", request.id),
            AttentionReason::Permission { agent, .. } => format!("permission:@{}:{since}", agent.name),
            AttentionReason::Brake { brake, .. } => format!("brake:@{}:@{}:{}", brake.from, brake.to, brake.until.0),
            AttentionReason::Stale { task, .. } => format!("stale:{}:{since}", task.task),
            AttentionReason::Grant { grant } => format!("grant:{}", grant.id),
            AttentionReason::Dispatch { dispatch, .. } => match &dispatch.permission {
                Some(prompt) => format!("dispatch:{}.{}", dispatch.id, prompt.number),
                None => format!("dispatch:{}:{}", dispatch.id, dispatch.state),
            },
            AttentionReason::Rule { device, refusal } => format!("rule:{device}:{}:{since}", refusal.task),
            AttentionReason::Stalled { standstill, .. } => format!("stalled:{}:{since}", standstill.subject()),
            AttentionReason::Limited { standstill, .. } => format!("limited:{}:{since}", standstill.subject()),
            AttentionReason::Exited { standstill } => format!("exited:{}:{since}", standstill.subject()),
            // Which agent is idle, and since when, may change while it is the same task that waits.
            AttentionReason::Unclaimed { standstill, .. } => {
                format!(
                    "unclaimed:{}",
                    standstill.task.as_ref().map(|it| format!("{}:{}", it.task, it.seq)).unwrap_or_default()
                )
            }
        }
    }

    fn title(&self) -> String {
        match self {
            AttentionReason::Decision { message, asker_left: true, .. } => {
                format!("@{}, who has since left, asked (#{})", message.post.from.name, message.seq)
            }
            AttentionReason::Decision { message, .. } => format!("@{} asks (#{})", message.post.from.name, message.seq),
            AttentionReason::Review { task } => format!("{} is reported", task.task),
            AttentionReason::Permission { agent, .. } => format!("@{} waits for a permission", agent.name),
            AttentionReason::Brake { .. } => "The loop brake is on".to_owned(),
            AttentionReason::Stale { task, .. } => format!("{} is stale", task.task),
            AttentionReason::Grant { grant } => format!("Grant {} waits", grant.id),
            AttentionReason::Dispatch { dispatch, .. } => match dispatch.permission {
                Some(_) => format!("{} ({}) waits for a permission", dispatch.id, dispatch.harness),
                None => format!("{} ({}) {}", dispatch.id, dispatch.harness, dispatch.state.phrase()),
            },
            AttentionReason::Rule { device, refusal } => format!("The rule for {device} passes {} over", refusal.task),
            AttentionReason::Stalled { standstill, cause, .. } => standstill.title(cause.phrase()),
            AttentionReason::Limited { standstill, .. } => standstill.title("cannot reach its model"),
            AttentionReason::Exited { standstill } => standstill.title("has exited"),
            AttentionReason::Unclaimed { standstill, .. } => {
                let task = standstill.task.as_ref().map_or("A task".to_owned(), |task| task.task.to_string());
                match &standstill.agent {
                    Some(agent) => format!("{task} is unclaimed while @{} is idle", agent.name),
                    None => format!("{task} is unclaimed with no agent to take it"),
                }
            }
        }
    }
}

impl Standstill {
    fn subject(&self) -> String {
        let agent = self.agent.as_ref().map(|agent| format!("@{}", agent.name));
        agent.or(self.task.as_ref().map(|task| task.task.to_string())).unwrap_or_default()
    }

    fn title(&self, phrase: &str) -> String {
        match (&self.agent, &self.task) {
            (Some(agent), Some(task)) => format!("{} stands still: @{} {phrase}", task.task, agent.name),
            _ => format!("{} {phrase}", self.subject()),
        }
    }
}

/// What has waited longest comes first. Each board gives at most 200 of a kind.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct Attention {
    #[serde(deserialize_with = "tolerant::known_items")]
    pub items: Vec<AttentionItem>,
    /// Some did not fit. They are listed as these are settled.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
}
