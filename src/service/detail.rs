//! Keeping what a daemon says of a session beyond its presence.
//!
//! A daemon forgets words when it restarts, and the server may lose sight of a daemon for a while. Neither makes an old
//! stall a new one, so the times and words here last until the session has really moved.

use crate::api::{MAX_TOLD, MAX_WORDS, Result, SeatPresence, SessionDetail};
use crate::model::dispatch::MAX_ACTION;
use crate::model::wake::Presence;
use crate::model::{Time, secret};
use crate::store::agent::Member;
use crate::store::detail::{self, StoredDetail};
use crate::store::{Change, Tx};

const MAX_LABEL: usize = 200;

/// The member's board is locked.
pub(super) fn note(tx: &mut Tx, member: &Member, report: SeatPresence, now: Time) -> Result<()> {
    let before = detail::find(tx, member.id)?;
    let after = match (report.detail, &before) {
        (Some(reported), _) => merged(before.clone().unwrap_or_default(), bounded(reported), now),
        (None, Some(before)) if report.presence == Presence::NoSession => closed(before),
        // The seat's daemon is now one that tells no detail.
        (None, Some(_)) => return detail::delete(tx, member.id),
        (None, None) => return Ok(()),
    };
    if before.as_ref() != Some(&after) {
        detail::save(tx, member, &after)?;
        tx.announce(Change::Presence { board: member.board, member: member.id });
    }
    Ok(())
}

/// Only what explains the session's end is kept.
fn closed(before: &StoredDetail) -> StoredDetail {
    let SessionDetail { last_words, refused, withheld, .. } = before.detail.clone();
    StoredDetail {
        detail: SessionDetail { last_words, refused, withheld, ..SessionDetail::default() },
        ..StoredDetail::default()
    }
}

fn merged(before: StoredDetail, mut detail: SessionDetail, now: Time) -> StoredDetail {
    let has_new_rest = detail.last_turn_end.is_some() && detail.last_turn_end != before.detail.last_turn_end;
    if !has_new_rest {
        detail.last_turn_end = before.detail.last_turn_end;
        if !detail.withheld && detail.last_words.is_none() && detail.refused.is_empty() {
            detail.last_words = before.detail.last_words;
            detail.refused = before.detail.refused;
        }
    }
    if let Some(failure) = detail.failure.as_mut().filter(|failure| failure.why.is_none() && !detail.withheld) {
        failure.why = before.detail.failure.and_then(|earlier| earlier.why);
    }
    let mut answers = before.answers;
    answers.retain(|answer| detail.requests.iter().any(|request| request.id == answer.verdict.request));
    StoredDetail {
        rest_since: if has_new_rest { Some(now) } else { before.rest_since },
        failing_since: detail.failure.as_ref().map(|_| before.failing_since.unwrap_or(now)),
        detail,
        answers,
    }
}

/// A heartbeat is never refused over its words, since the seat would then lapse. They are made fit instead.
fn bounded(mut detail: SessionDetail) -> SessionDetail {
    detail.refused.truncate(MAX_TOLD);
    detail.requests.retain(|request| {
        request.id.len() <= MAX_LABEL && request.id.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
    });
    detail.requests.truncate(MAX_TOLD);
    let why = detail.failure.as_mut().and_then(|failure| failure.why.as_mut());
    for words in detail.refused.iter_mut().chain(&mut detail.last_words).chain(why) {
        *words = fit(words, MAX_WORDS);
    }
    for request in &mut detail.requests {
        let summary = fit(&request.summary, MAX_ACTION);
        request.exact &= summary == request.summary;
        request.summary = summary;
        request.tool = fit(&request.tool, MAX_LABEL);
    }
    detail
}

fn fit(text: &str, max_bytes: usize) -> String {
    let mut text = secret::mask(text).replace('\0', "\u{fffd}");
    text.truncate(text.floor_char_boundary(max_bytes));
    text
}
