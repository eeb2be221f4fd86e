//! Keeping credentials off the boards, from where they would reach every reader's model and transcript.

use super::Call;
use super::gate::AnyPerson;
use crate::api::{Code, Error, NewMessage, Result};
use crate::model::secret::{self, Found};

pub(super) fn check_post(call: &Call, draft: &NewMessage) -> Result<()> {
    if draft.allow_secret {
        return call.require::<AnyPerson>("post a secret");
    }
    refuse(
        "message",
        &draft.body,
        match call.agent() {
            Some(_) => "Leave it out, and say where it is kept. If it has to be posted, your user must do that.",
            None => "Leave it out, or post it all the same with: aboard say --me --allow-secret",
        },
    )
}

/// Only a message has an override.
pub(super) fn check_setting(what: &str, text: &str) -> Result<()> {
    refuse(what, text, "Leave it out, and say where it is kept.")
}

fn refuse(what: &str, text: &str, hint: &str) -> Result<()> {
    let Some(Found { kind, line }) = secret::find(text) else { return Ok(()) };
    let message = format!("Line {line} of the {what} holds what looks like {kind}. Nothing was stored.");
    Err(Error::new(Code::MessageHasSecret, message, hint))
}
