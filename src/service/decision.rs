//! A question with options, and the reply that picks one.

use super::access::BoardAccess;
use super::input::{check_words, single_line};
use crate::api::{Code, Error, NewMessage, Result};
use crate::store::message::StoredMessage;
use crate::store::{Tx, inbox};

const MAX_OPTIONS: usize = 9;
const MAX_OPTION: usize = 200;

fn refusal(message: String, hint: impl Into<String>) -> Error {
    Error::new(Code::InvalidOption, message, hint)
}

/// Tidies a draft's options. A choice becomes the start of the body, so that it reads as an answer anywhere.
pub(super) fn apply_options(
    tx: &mut Tx,
    access: &BoardAccess,
    draft: &mut NewMessage,
    parent: Option<&StoredMessage>,
) -> Result<()> {
    for option in draft.options.iter_mut().take(MAX_OPTIONS) {
        check_words("option", option, MAX_OPTION)?;
        *option = single_line(option);
    }
    if draft.options.len() > MAX_OPTIONS || draft.options.iter().any(String::is_empty) {
        return Err(refusal(
            format!("A question has up to {MAX_OPTIONS} options, none of them empty."),
            "aboard ask --help",
        ));
    }
    draft.expects_reply |= !draft.options.is_empty();
    let Some(number) = draft.option else { return Ok(()) };
    let Some(StoredMessage { seq, post, .. }) = parent else {
        return Err(refusal("An option is chosen in a reply.".into(), "aboard say --reply N --option K"));
    };
    let Some(chosen) = (number as usize).checked_sub(1).and_then(|at| post.options.get(at)) else {
        let has =
            if post.options.is_empty() { "no options".into() } else { format!("options 1 to {}", post.options.len()) };
        return Err(refusal(format!("#{seq} has {has}."), format!("aboard read --message {seq}")));
    };
    if inbox::find(tx, &access.me, *seq)?.is_none_or(|delivery| delivery.notice.is_some()) {
        let message = format!("#{seq} was not put to you, so the choice is not yours.");
        return Err(Error::new(Code::Forbidden, message, "Reply without --option."));
    }
    draft.body = format!("{chosen}\n\n{}", draft.body).trim_end().to_owned();
    Ok(())
}
