//! A report's diff as a server keeps it for the board view: masked, and cut to its limit.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::Regex;

use super::{DiffForm, Reader};
use crate::api::{MAX_DIFF, Result, TaskCode, TaskDiff};
use crate::home::mask::Mask;
use crate::model::secret::MASK;

pub fn make(reader: &Reader, code: &TaskCode, mask: Mask) -> Result<TaskDiff> {
    let whole = reader.diff(&code.base_commit, &code.commit, DiffForm::Patch, MAX_DIFF)?;
    let mut diff = mask_by_line(&whole.text, mask).replace('\0', "\u{fffd}");
    let is_too_long = diff.len() > MAX_DIFF;
    if is_too_long {
        diff.truncate(diff.as_bytes()[..MAX_DIFF].iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1));
    }
    Ok(TaskDiff { commit: code.commit.clone(), diff, cut: whole.is_cut || is_too_long })
}

/// Masking a whole text would hide all that follows a private key with no closing line, and so any code after it.
fn mask_by_line(diff: &str, mut mask: Mask) -> String {
    let mut masked = String::with_capacity(diff.len());
    let mut is_in_key = false;
    for line in diff.split_inclusive('\n') {
        let has_a_keys_label = line.contains("PRIVATE KEY");
        is_in_key |= has_a_keys_label && line.contains("-----BEGIN");
        let text = if is_in_key { Cow::Owned(mask_base64(line)) } else { Cow::Borrowed(line) };
        masked += mask.apply(&text).trim_end_matches('\n');
        masked.push('\n');
        if line.starts_with("diff ") || (has_a_keys_label && line.contains("-----END")) {
            is_in_key = false;
        }
    }
    masked
}

/// Masks a line that holds nothing but base64, perhaps in quotes.
fn mask_base64(line: &str) -> String {
    static KEY_LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^([-+ ][\s"']*)[A-Za-z0-9+/=]{16,}((?:\\[rn])*[\s"',+;\\]*)$"#).expect("the pattern is fixed")
    });
    KEY_LINE.replace(line, format!("${{1}}{MASK}${{2}}")).into_owned()
}

/// Whether a stored diff shows what the commit really holds. The reporter stored it, and could have stored any text.
pub fn is_true(reader: &Reader, code: &TaskCode, stored: &TaskDiff) -> Result<bool> {
    let real = make(reader, code, Mask::knowing([]))?;
    // The reporter also masked the values of its own variables, which are not known here.
    // So a mask may stand for one word, and never for more.
    let is_same = |(shown, real): (&str, &str)| {
        let is_as_many = shown.split(' ').count() == real.split(' ').count();
        is_as_many && shown.split(' ').zip(real.split(' ')).all(|(shown, real)| shown == real || shown.contains(MASK))
    };
    let is_as_long = stored.diff.lines().count() == real.diff.lines().count() && !real.cut;
    Ok((is_as_long || (stored.cut && real.cut)) && stored.diff.lines().zip(real.diff.lines()).all(is_same))
}
