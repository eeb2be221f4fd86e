//! How a person's machines agree on which of them sends a notification.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::model::words;

words! {
    NotificationStep {
        /// Asks for the right to send, which lasts a minute.
        Claim = "claim",
        Sent = "sent",
        /// Gives that right back, after sending has failed.
        Release = "release",
        /// The items are over. One that comes back with the same id, such as a grant, is to be sent again.
        Forget = "forget",
    }
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NotificationClaim {
    pub step: NotificationStep,
    /// The receiver's name, and never its address.
    pub receiver: String,
    /// Tells this sender from the person's others.
    pub holder: String,
    /// The ids of up to 1,000 attention items.
    pub items: Vec<String>,
}

/// An item that is in neither list is being sent by another holder.
#[derive(Default, Serialize, Deserialize, ToSchema)]
pub struct NotificationsClaimed {
    /// Those that this holder may now send.
    pub claimed: Vec<String>,
    /// Those that the receiver has been sent.
    pub sent: Vec<String>,
}
