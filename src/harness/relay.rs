//! Relaying a permission prompt: offering it to the session's person through the daemon, and waiting for the answer.
//!
//! Whatever can answer the prompt in the harness makes the call and keeps it open: a hook, or a headless session's
//! runner. The answer comes back on that call and no other, and hanging up withdraws the offer. Nothing here ever
//! answers by itself.

use crate::api::{MAX_WORDS, PermissionRequest, Result, Verdict};
use crate::control::{DaemonClient, Hook, OfferedPrompt, Reply, Request, SessionKey};
use crate::home::mask::Mask;
use crate::home::{self, Env};
use crate::model::dispatch::MAX_ACTION;

const ID_DIGITS: usize = 12;
const MAX_TOOL: usize = 200;
/// A longer action might not fit in a call to the daemon, so it is not offered.
const LONGEST_ACTION: usize = 128 * 1024;

/// How an offer ended.
pub enum Outcome {
    Answered(Verdict),
    /// The session has no seat, the prompt has closed, or it is too long to offer.
    NotOffered,
    /// No daemon runs, or the caller stopped waiting.
    Interrupted,
}

/// `action` is the exact command, or else the tool's whole input.
pub fn prompt(session: &SessionKey, tool: &str, action: String, env: &Env) -> OfferedPrompt {
    // What is cut from the tool's name may be part of what is allowed.
    let action = if tool.len() > MAX_TOOL { format!("{tool}\n{action}") } else { action };
    let mut mask = Mask::of_environment(env);
    let summary = mask.apply_and_cut(&action, MAX_ACTION).text;
    let request = PermissionRequest {
        id: id_from(&home::nonce()),
        tool: mask.apply_and_cut(tool, MAX_TOOL).text,
        exact: summary == action,
        summary,
        takes_reason: false,
    };
    OfferedPrompt { session: session.clone(), request, action, outlives_dialog: false, is_serial: false }
}

/// `digits` are hexadecimal.
pub fn id_from(digits: &str) -> String {
    format!("P-{}", &digits[..ID_DIGITS])
}

/// Waits, for days if need be, while `keep_waiting` says so.
pub fn offer(daemon: DaemonClient, prompt: &OfferedPrompt, keep_waiting: &dyn Fn() -> bool) -> Result<Outcome> {
    if prompt.action.len() > LONGEST_ACTION {
        return Ok(Outcome::NotOffered);
    }
    Ok(match daemon.call_while(&Request::Offer(prompt.clone()), keep_waiting)? {
        Some(Reply::Verdict(verdict)) if verdict.request == prompt.request.id => Outcome::Answered(verdict),
        Some(_) => Outcome::NotOffered,
        None => Outcome::Interrupted,
    })
}

/// What the model is told of a denial.
pub fn denial(verdict: &Verdict) -> String {
    match &verdict.reason {
        Some(reason) => format!("Your user has not given permission for this: {reason}"),
        None => "Your user has not given permission for this.".to_owned(),
    }
}

/// Masks and shortens the words in a hook. It is done here, since only the session's own process knows its variables.
pub fn mask_words(hook: &mut Hook, env: &Env) {
    if hook.words.is_none() && hook.refused.is_empty() {
        return;
    }
    let mut mask = Mask::of_environment(env);
    let words = hook.words.take().filter(|words| !words.trim().is_empty());
    hook.words = words.map(|words| mask.apply_and_keep_end(words.trim(), MAX_WORDS));
    for action in &mut hook.refused {
        *action = mask.apply_and_cut(action, MAX_WORDS).text;
    }
}
