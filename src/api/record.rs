//! A board's record: its events, as they are served.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::EventPayload;
use crate::model::Seq;
use crate::model::chain::ChainEntry;

/// One entry of a board's record.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Event {
    #[serde(flatten)]
    pub entry: ChainEntry,
    /// SHA-256 of the RFC 8785 form of `board`, `seq`, `at`, `kind`, `actor`, `digest` and `prev`.
    pub hash: String,
    /// Null whenever the payload is.
    pub salt: Option<String>,
    /// Kept as it was hashed, so that a client can verify kinds of event that it does not know.
    #[schema(value_type = Option<Object>)]
    pub payload: Option<serde_json::Value>,
    /// The board's policy keeps the payload from this reader.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub withheld: bool,
}

impl Event {
    /// Whether it is of a kind whose payload a later event may erase.
    pub fn can_be_retracted(&self) -> bool {
        matches!(&*self.entry.kind, "message" | "task")
    }

    /// None for a kind that is newer than this program.
    pub fn known_payload(&self) -> Option<EventPayload> {
        EventPayload::deserialize(self.payload.as_ref()?).ok()
    }
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct EventPage {
    pub after: Option<Seq>,
    pub limit: Option<u32>,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Events {
    pub events: Vec<Event>,
}
