//! A member's unread mail, and the seat that a daemon keeps in step with it.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Agent, HeldTask, Message, Verdict, tolerant};
use crate::model::message::Sender;
use crate::model::task::TaskRef;
use crate::model::wake::{Standing, Weight};
use crate::model::{Name, Seq};

pub const LONGEST_WAIT_SECONDS: u32 = 60;

/// Something that aboard itself has to say. It is claimed and acknowledged like a message.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Notice {
    pub board: Name,
    /// The message or event that it is about.
    pub seq: Seq,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskRef>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<Quote>,
}

/// Somebody's words that go with a notice, such as the reason for a rejection.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Quote {
    pub from: Name,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub sender: Sender,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
pub struct Inbox {
    pub messages: Vec<Message>,
    pub notices: Vec<Notice>,
    /// How many more could be taken now.
    pub remaining: usize,
    /// How many of `remaining` ask nothing of this member, and so can be skipped.
    #[serde(default)]
    pub remaining_quiet: usize,
    /// How many the loop brake or a pause holds back.
    pub held: usize,
    /// Whether several people have agents on the board.
    pub several_owners: bool,
}

impl Inbox {
    pub fn seqs(&self) -> Vec<Seq> {
        self.messages.iter().map(|message| message.seq).chain(self.notices.iter().map(|notice| notice.seq)).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.messages.is_empty() && self.notices.is_empty()
    }
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct InboxQuery {
    /// A person has an inbox on each board, and must name one.
    pub board: Option<Name>,
    /// Seconds to wait while there is nothing; at most 60.
    pub wait: Option<u32>,
    pub limit: Option<u32>,
    /// Only replies to this message, and notices about it.
    pub about: Option<Seq>,
}

/// Takes unread messages under a lease of one minute, during which nobody else is given them.
#[derive(Clone, Debug, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// A person has an inbox on each board, and must name one.
    pub board: Option<Name>,
    /// Who takes them; the same holder may take them again. By default the request's `Idempotency-Key`.
    pub holder: Option<String>,
    /// If the seat has passed to another session since, the claim is refused with `seat_lost`.
    pub generation: Option<i64>,
    /// Exactly these, held or not. By default the oldest that are not held.
    pub seqs: Option<Vec<Seq>>,
    /// Only replies to this message, and notices about it.
    pub about: Option<Seq>,
    pub limit: Option<u32>,
    /// Seconds to wait while there is nothing; at most 60.
    pub wait: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Ack {
    pub board: Option<Name>,
    pub seqs: Vec<Seq>,
}

/// Ends a lease early, so that the messages are offered again.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Release {
    pub board: Option<Name>,
    pub holder: String,
    pub seqs: Vec<Seq>,
    /// They were shown to nobody, so their next delivery is not marked `redelivered`.
    #[serde(default)]
    pub unshown: bool,
}

/// Makes received messages unread again, because whoever took them threw them away. They come back as `redelivered`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Restore {
    pub board: Option<Name>,
    pub seqs: Vec<Seq>,
}

/// Drops the unread messages and notices that ask nothing of this member. They stay in the board's history.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SkipQuiet {
    pub board: Option<Name>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Skipped {
    pub skipped: u64,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = Marked)]
pub struct ChangedSeqs {
    /// The numbers that this request changed.
    pub seqs: Vec<Seq>,
}

/// An unread message without its text: all that a daemon needs to decide when to hand it over.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Pending {
    pub seq: Seq,
    /// Null for a notice.
    pub from: Option<Name>,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub sender: Sender,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub weight: Weight,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub standing: Standing,
    /// Urgent, and addressed to this agent by name.
    pub direct_urgent: bool,
    pub bytes: usize,
    /// Milliseconds until a brake or another holder's lease ends.
    pub recheck_in: Option<u64>,
    /// Another holder has it under a lease.
    pub taken: bool,
}

/// All that a daemon fetches about a seat whenever it connects or is told that something changed.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct SeatState {
    pub agent: Agent,
    /// Raised whenever the seat changes hands.
    pub generation: i64,
    /// The board's newest event when this was read.
    pub head: Seq,
    pub pending: Vec<Pending>,
    /// More is unread than `pending` lists.
    pub more: bool,
    /// Of a long backlog that asks nothing of the agent, `pending` lists the newest. This counts the rest.
    #[serde(default)]
    pub unlisted_quiet: usize,
    /// Whether the board is paused.
    #[serde(default)]
    pub paused: bool,
    /// The newest questions that the agent has received and not answered.
    pub owed: Vec<Seq>,
    /// Up to 8 of the tasks that it owns or may claim, those in hand first.
    pub tasks: Vec<HeldTask>,
    /// Its person's answers to the permission prompts that its session has open.
    #[serde(default)]
    pub verdicts: Vec<Verdict>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TakeSeat {
    /// An opaque name for the session. It is also the holder of that session's claims.
    pub session: String,
}
