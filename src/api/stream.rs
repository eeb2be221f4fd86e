//! The server's event stream.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::{Agent, Event, MemberId, Message, Pending};
use crate::model::Name;

/// The server sends a comment this often, so that a client can tell a quiet stream from a dead one.
pub const HEARTBEAT_SECONDS: u64 = 15;

/// A request that names an epoch in this header is refused if the database has another.
pub const EPOCH_HEADER: &str = "aboard-epoch";

/// One server-sent event. `event` is its SSE name, and `data` its SSE data.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(tag = "event", content = "data", rename_all = "snake_case")]
pub enum Update {
    /// Always first. Whatever happens after it is on the stream; fetch what came before.
    Hello {
        /// It changes when the database is replaced, and then numbers from before mean nothing.
        epoch: String,
    },
    Message(Message),
    /// Any other entry of the record.
    Event(Event),
    Presence(Agent),
    /// A member has been handed messages, has received them or has given them back: fetch the receipts that you show.
    Receipts {
        board: Name,
        name: Name,
    },
    /// A message has entered the inbox of the caller, or of an agent of the caller's.
    Mail {
        agent: MemberId,
        pending: Pending,
    },
    /// Something else about that inbox or seat has changed: fetch it again.
    Seat {
        agent: MemberId,
    },
    /// Something about a device of the caller's, its sessions or its dispatches has changed.
    Devices {},
}

#[derive(Clone, Default, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct StreamFilter {
    /// Only this board.
    pub board: Option<Name>,
    /// Only `mail` and `seat` events.
    pub mail_only: Option<bool>,
}
