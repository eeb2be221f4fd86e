//! A report's diff as a server keeps it for the board view: masked, and cut to its limit.

use super::{DiffForm, Reader};
use crate::api::{MAX_DIFF, Result, TaskCode, TaskDiff};
use crate::home::mask::Mask;
use crate::model::secret::MASK;

/// Read beyond the limit, so that a key of many lines is whole when it is masked.
const MARGIN: usize = 64 * 1024;

pub fn make(reader: &Reader, code: &TaskCode, mut mask: Mask) -> Result<TaskDiff> {
    let whole = reader.diff(&code.base_commit, &code.commit, DiffForm::Patch, MAX_DIFF + MARGIN)?;
    let mut diff = mask.apply(&whole.text).replace('\0', "\u{fffd}");
    let is_too_long = diff.len() > MAX_DIFF;
    if is_too_long {
        diff.truncate(diff.as_bytes()[..MAX_DIFF].iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1));
    }
    Ok(TaskDiff { commit: code.commit.clone(), diff, cut: whole.is_cut || is_too_long })
}

/// Whether a stored diff shows what the commit really holds. The reporter stored it, and could have stored any text.
pub fn is_true(reader: &Reader, code: &TaskCode, stored: &TaskDiff) -> Result<bool> {
    let real = make(reader, code, Mask::knowing([]))?;
    // The reporter also masked the values of its own variables, which are not known here.
    let is_same = |(shown, real): (&str, &str)| match shown.split_once(MASK) {
        Some((start, _)) => real.starts_with(start),
        None => shown == real,
    };
    let is_as_long = stored.diff.lines().count() == real.diff.lines().count() && !real.cut;
    Ok((is_as_long || (stored.cut && real.cut)) && stored.diff.lines().zip(real.diff.lines()).all(is_same))
}
