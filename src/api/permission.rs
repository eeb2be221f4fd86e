//! Permission prompts that can be answered away from their terminal.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Agent, Code, Error, NewMessage};
use crate::model::Name;

/// The most bytes in the reason for a denial.
pub const MAX_REASON: usize = 2000;

/// What a session asks permission for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct PermissionRequest {
    /// Names this one prompt, such as `P-3fa91c2e77b0`. The same command, asked again, has another.
    pub id: String,
    pub tool: String,
    /// The command, or else the tool's input. Credentials are masked.
    pub summary: String,
    /// Nothing in `summary` is masked or cut. If something is, it can be approved only on the agent's machine.
    pub exact: bool,
    /// Its harness gives the model the reason for a denial. If not, the reason is posted to the agent as a message.
    #[serde(default)]
    pub takes_reason: bool,
}

/// A person's answer to a permission prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Verdict {
    /// The id of the request.
    pub request: String,
    pub allow: bool,
    pub reason: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewVerdict {
    pub allow: bool,
    /// For a denial: what the agent is told.
    pub reason: Option<String>,
    /// The caller is on the agent's machine, and gives the answer to the daemon there itself. This only records it.
    #[serde(default)]
    pub on_its_machine: bool,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct AnsweredRequest {
    pub agent: Agent,
    pub request: PermissionRequest,
    pub allow: bool,
}

impl Error {
    pub fn request_closed(id: &str) -> Error {
        let message =
            format!("No permission prompt {id} is open. It may have been answered already. Nothing was done.");
        Error::new(Code::RequestNotOpen, message, "aboard attention")
    }
}

impl NewMessage {
    /// Gives an agent the reason for a denial, where its harness cannot.
    pub fn denial(agent: &Name, reason: &str) -> NewMessage {
        let body = format!("I denied what you asked permission for: {reason}");
        NewMessage { body, to: Some(vec![format!("@{agent}")]), ..NewMessage::default() }
    }
}
