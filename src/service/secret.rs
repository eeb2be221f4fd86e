//! Keeping credentials off the boards, from where they would reach every reader's model and transcript.

use super::Call;
use super::access::person_only;
use crate::api::{Code, Error, NewMessage, Result};
use crate::model::secret::{self, Found};

pub(super) fn check_post(call: &Call, draft: &NewMessage) -> Result<()> {
    if draft.allow_secret {
        return person_only(call, "post a secret");
    }
    refuse(
        "message",
        &draft.body,
        match call.caller.agent {
            Some(_) => "Leave it out, and say where it is kept. If it has to be posted, your user must do that.",
            None => "Leave it out, or post it all the same with: aboard say --me --allow-secret",
        },
    )
}

/// A title or a charter has no override, since it cannot be retracted.
pub(super) fn check_setting(what: &str, text: &str) -> Result<()> {
    refuse(what, text, "Leave it out, and say where it is kept.")
}

fn refuse(what: &str, text: &str, hint: &str) -> Result<()> {
    let Some(Found { kind, line }) = secret::find(text) else { return Ok(()) };
    let message = format!("Line {line} of the {what} holds what looks like {kind}. Nothing was stored.");
    Err(Error::new(Code::MessageHasSecret, message, hint))
}
