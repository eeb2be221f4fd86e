//! Messages, their receipts and reactions, and the queries that find them.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::tolerant;
use crate::model::message::{MemberKind, Sender, Target};
use crate::model::task::TaskRef;
use crate::model::wake::{ReceiptState, WaitReason};
use crate::model::{Name, Seq, Time};

pub const DEFAULT_PAGE: u32 = 50;
pub const MAX_PAGE: u32 = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Author {
    pub name: Name,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub kind: MemberKind,
    pub role: Option<Name>,
    pub harness: Option<Name>,
    /// The person behind it: an agent's owner, or the person themselves.
    pub owner: Name,
}

/// What a sender said. This is the part of a message that the record holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Post {
    pub from: Author,
    #[schema(value_type = Vec<String>)]
    #[serde(deserialize_with = "tolerant::known_items")]
    pub to: Vec<Target>,
    pub body: String,
    pub reply_to: Option<Seq>,
    pub urgent: bool,
    pub expects_reply: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskRef>,
    /// What a decision is between. They are numbered from 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub options: Vec<String>,
    /// In a reply, the option that it picks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub option: Option<u32>,
}

impl Post {
    /// All of the sender's words: the body, and then any options.
    pub fn text(&self) -> String {
        let options = (1..).zip(&self.options).map(|(number, option)| format!("\n{number}. {option}"));
        std::iter::once(self.body.clone()).chain(options).collect()
    }
}

/// The latest reply that picked one of a question's options.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Choice {
    pub option: u32,
    pub by: Name,
    pub seq: Seq,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Message {
    /// Its event's number on the board, so numbers have gaps.
    pub seq: Seq,
    pub board: Name,
    pub at: Time,
    #[serde(flatten)]
    pub post: Post,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub sender: Sender,
    /// On the first message of a thread, how many follow it.
    pub replies: i64,
    pub reactions: Vec<Reaction>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub chosen: Option<Choice>,
    /// Its body was removed for good, and is now empty.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub retracted: bool,
    /// In a claim: it was handed over before, and nobody confirmed it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub redelivered: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Reaction {
    pub emoji: String,
    pub count: usize,
    pub by: Vec<Name>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewMessage {
    /// It may be left out beside `option`.
    #[serde(default)]
    pub body: String,
    /// `all`, `@name` or `role:name`. By default all; for a reply, the author and those who already replied.
    pub to: Option<Vec<String>>,
    pub reply_to: Option<Seq>,
    #[serde(default)]
    pub urgent: bool,
    #[serde(default)]
    pub expects_reply: bool,
    /// Post it even if it holds what looks like a credential. Only a person may.
    #[serde(default)]
    pub allow_secret: bool,
    /// By default that of the message that it replies to.
    pub task: Option<TaskRef>,
    /// Up to 9. They make it a question.
    #[serde(default)]
    pub options: Vec<String>,
    /// Picks an option of the message that it replies to. That option's text is put before the body.
    pub option: Option<u32>,
}

/// Where a message stands for one recipient.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Receipt {
    pub name: Name,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub kind: MemberKind,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub state: ReceiptState,
    /// Why it waits. Null when it does not, or when the session is being woken now.
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub reason: Option<WaitReason>,
    /// When it reached this state.
    pub at: Time,
    /// It waits for a turn that it may interrupt, so it arrives at that turn's next tool call if there is one.
    #[serde(default)]
    pub midturn: bool,
    /// When the loop brake lets it through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held_until: Option<Time>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Posted {
    pub message: Message,
    pub recipients: Vec<Receipt>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Receipts {
    pub recipients: Vec<Receipt>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OneMessage {
    pub message: Message,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Messages {
    pub messages: Vec<Message>,
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct MessageFilter {
    /// The oldest messages after this number. Without it, the newest.
    pub after: Option<Seq>,
    pub before: Option<Seq>,
    /// The messages on both sides of this number.
    pub around: Option<Seq>,
    /// 50 by default; at most 1,000.
    pub limit: Option<u32>,
    pub from: Option<Name>,
    /// Only what names the caller or its role, mentions it or answers it.
    pub to_me: Option<bool>,
    /// The whole thread that this message is in.
    pub thread: Option<Seq>,
    /// Only messages that start a thread.
    pub threads: Option<bool>,
    /// Only messages about this task.
    pub task: Option<TaskRef>,
}

#[derive(Clone, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// Every word must be in the message.
    pub q: String,
    pub from: Option<Name>,
    /// Only messages with a lower number.
    pub before: Option<Seq>,
    pub limit: Option<u32>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewReaction {
    /// An emoji or its short name.
    pub emoji: String,
    #[serde(default)]
    pub remove: bool,
}
