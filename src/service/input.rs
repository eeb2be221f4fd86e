//! Checking and tidying what a request holds, where several use cases do it alike.

use super::secret;
use crate::api::{Code, Error, MAX_PAGE, Result};
use crate::model::message::check_text;
use crate::model::task::{MAX_LISTED, MAX_TEXT};

/// Checks text that others will read: its length, and that it holds no credential.
pub fn check_words(what: &'static str, text: &str, limit: usize) -> Result<()> {
    check_text(what, text, limit)?;
    secret::check_setting(what, text)
}

/// As `check_words`, for text that must not be empty.
pub fn require_words(what: &'static str, text: &str) -> Result<()> {
    if text.trim().is_empty() {
        return Err(Error::new(Code::InvalidText, format!("The {what} is empty."), "Write a few words."));
    }
    check_words(what, text, MAX_TEXT)
}

/// The list without its repeats. A list that is too long is refused.
pub fn distinct<T: PartialEq>(what: &str, listed: Vec<T>) -> Result<Vec<T>> {
    if listed.len() > MAX_LISTED {
        return Err(Error::new(Code::InvalidRequest, format!("Name at most {MAX_LISTED} {what}."), "Split it in two."));
    }
    let mut kept = Vec::new();
    for item in listed {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    Ok(kept)
}

pub fn page_size(asked: Option<u32>, default: u32) -> Result<u32> {
    match asked.unwrap_or(default) {
        size @ 1..=MAX_PAGE => Ok(size),
        _ => Err(Error::new(
            Code::InvalidRequest,
            format!("A limit is from 1 to {MAX_PAGE}."),
            "Ask for one page at a time.",
        )),
    }
}

/// The text on one line, with single spaces.
pub fn single_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Sets a field if a value is given. Returns the value only if it is a change, since only changes are recorded.
pub fn set_if_changed<T: PartialEq + Clone>(field: &mut T, value: Option<T>) -> Option<T> {
    let changed = value.filter(|value| value != field)?;
    *field = changed.clone();
    Some(changed)
}
