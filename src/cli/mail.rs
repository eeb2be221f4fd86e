//! Taking mail from a command. A message is marked received only once it has been written out.

use std::time::{Duration, Instant};

use super::actor::Actor;
use super::output::{self, Outcome};
use super::{Context, transcript};
use crate::api::{Ack, Claim, Inbox, Release, Restore, Result};
use crate::envelope::{Bundle, OUTPUT_BYTES, Piece};
use crate::home;
use crate::model::Seq;

/// What a command prints round the messages.
const OTHER_BYTES: usize = 2_000;
/// Well under what the server allows, since a connection that has gone silent shows only when an answer is overdue.
const LONG_POLL_SECONDS: u32 = 20;

/// Unread messages under this command's lease.
pub struct Claimed<'a> {
    actor: &'a Actor,
    holder: String,
    pub inbox: Inbox,
}

/// Asks again and again, until there is something or the time is up.
pub fn wait(timeout: Duration, mut ask: impl FnMut(Option<u32>) -> Result<Inbox>) -> Result<Inbox> {
    let began = Instant::now();
    loop {
        let left = timeout.saturating_sub(began.elapsed()).as_secs_f64().ceil() as u32;
        let inbox = ask(Some(left.min(LONG_POLL_SECONDS)))?;
        if !inbox.is_empty() || began.elapsed() >= timeout {
            return Ok(inbox);
        }
    }
}

pub fn claim(actor: &Actor, about: Option<Seq>, limit: u32, timeout: Duration) -> Result<Claimed<'_>> {
    let holder = home::nonce();
    let board = Some(actor.board.clone());
    let limit = Some(limit);
    let claim = Claim { board, holder: Some(holder.clone()), about, limit, ..Claim::default() };
    let inbox = wait(timeout, |wait| actor.client.claim(&Claim { wait, ..claim.clone() }))?;
    Ok(Claimed { actor, holder, inbox })
}

/// The part of an inbox that fits in one command's output, and its text: for an agent, in the delivery format.
pub fn fit(context: &Context, actor: &Actor, inbox: &Inbox) -> (Inbox, String) {
    if actor.seat.is_none() && !context.globals.json {
        return (inbox.clone(), transcript::of_inbox(context, inbox, &actor.flags));
    }
    let room = OUTPUT_BYTES - OTHER_BYTES;
    let (shown, text) = if context.globals.json {
        (fit_as_json(context, inbox, room), String::new())
    } else {
        let bundle =
            Bundle { board: &actor.board, flags: &actor.flags, several_owners: inbox.several_owners, now: home::now() };
        let pieces = oldest_that_fit(&bundle, inbox, room - bundle.wrapping_bytes());
        (pieces.iter().map(|piece| piece.seq).collect::<Vec<Seq>>(), bundle.wrap(&pieces, 0))
    };
    let mut part = inbox.clone();
    part.messages.retain(|message| shown.contains(&message.seq));
    part.notices.retain(|notice| shown.contains(&notice.seq));
    part.remaining += inbox.seqs().len() - shown.len();
    (part, text)
}

/// The numbers of what fits. A program is never given part of a message, so the first comes whole whatever its size.
fn fit_as_json(context: &Context, inbox: &Inbox, room: usize) -> Vec<Seq> {
    let notices = inbox.notices.iter().map(|notice| (notice.seq, context.json(notice).len()));
    let messages = inbox.messages.iter().map(|message| (message.seq, context.json(message).len()));
    let mut fitting = Vec::new();
    let mut used = 0;
    for (seq, size) in notices.chain(messages) {
        used += size + 1;
        if used > room && !fitting.is_empty() {
            break;
        }
        fitting.push(seq);
    }
    fitting
}

/// The oldest message always comes, if only as its start. Stopping at one that does not fit keeps the rest in order.
fn oldest_that_fit(bundle: &Bundle, inbox: &Inbox, mut room: usize) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = inbox.notices.iter().map(|notice| bundle.notice(notice)).collect();
    pieces.extend(inbox.messages.iter().map(|message| bundle.whole(message)));
    pieces.sort_by_key(|piece| piece.seq);
    if let Some((piece, message)) = pieces.first().zip(inbox.messages.first())
        && piece.seq == message.seq
        && piece.bytes() > room
    {
        return vec![bundle.start_of(message, room)];
    }
    let mut fitting = Vec::new();
    for piece in pieces {
        if piece.bytes() > room {
            break;
        }
        room -= piece.bytes();
        fitting.push(piece);
    }
    fitting
}

impl Claimed<'_> {
    /// Has `print` write what fits, marks that received, and gives the rest back.
    pub fn show(self, context: &Context, print: impl FnOnce(Inbox, String) -> Result<Outcome>) -> Result<Outcome> {
        let (part, text) = fit(context, self.actor, &self.inbox);
        let shown = part.seqs();
        self.release(self.inbox.seqs().into_iter().filter(|seq| !shown.contains(seq)).collect(), true);
        let printed = print(part, text);
        if printed.is_err() {
            self.release(shown, false);
        } else if !shown.is_empty() {
            self.acknowledge(context, shown);
        }
        printed
    }

    fn acknowledge(&self, context: &Context, seqs: Vec<Seq>) {
        let client = self.actor.client.clone();
        let board = Some(self.actor.board.clone());
        if let Err(error) = client.ack(&Ack { board: board.clone(), seqs: seqs.clone() }) {
            output::warn(&format!("This could not be marked received, so it will come again. {}", error.message));
        }
        context.if_output_is_discarded(move || {
            if let Err(error) = client.restore(&Restore { board, seqs }) {
                output::warn(&format!("A cancelled call's mail stays marked as received. {}", error.message));
            }
        });
    }

    /// Gives messages back to the inbox. A failure costs only time, since the lease ends by itself.
    fn release(&self, seqs: Vec<Seq>, unshown: bool) {
        if !seqs.is_empty() {
            let board = Some(self.actor.board.clone());
            let holder = self.holder.clone();
            let _ = self.actor.client.release(&Release { board, holder, seqs, unshown });
        }
    }
}
