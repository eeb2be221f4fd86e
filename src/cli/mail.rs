//! Taking mail from a command. A message is marked received only once it has been written out.

use std::time::{Duration, Instant};

use super::Context;
use super::actor::Actor;
use super::output::{self, Outcome};
use crate::api::{Ack, Claim, Inbox, LONGEST_WAIT_SECONDS, Release, Result};
use crate::envelope::{Bundle, OUTPUT_BYTES, Reader};
use crate::home;
use crate::model::Seq;

/// What a command prints round the messages.
const OTHER_BYTES: usize = 2_000;

/// Unread messages under this command's lease.
pub struct Claimed<'a> {
    actor: &'a Actor,
    holder: String,
    pub inbox: Inbox,
}

/// Asks until there is something or the time is up, since one request waits a minute at most.
pub fn wait(patience: Duration, mut ask: impl FnMut(Option<u32>) -> Result<Inbox>) -> Result<Inbox> {
    let began = Instant::now();
    loop {
        let left = patience.saturating_sub(began.elapsed()).as_secs_f64().ceil() as u32;
        let inbox = ask(Some(left.min(LONGEST_WAIT_SECONDS)))?;
        if !inbox.is_empty() || began.elapsed() >= patience {
            return Ok(inbox);
        }
    }
}

pub fn claim(actor: &Actor, about: Option<Seq>, limit: u32, patience: Duration) -> Result<Claimed<'_>> {
    let holder = home::nonce();
    let (board, limit) = (Some(actor.board.clone()), Some(limit));
    let claim = Claim { board, holder: Some(holder.clone()), about, limit, ..Claim::default() };
    let inbox = wait(patience, |wait| actor.client.claim(&Claim { wait, ..claim.clone() }))?;
    Ok(Claimed { actor, holder, inbox })
}

/// The part of an inbox that fits in one command's output, and its text in the delivery format.
pub fn fit(context: &Context, actor: &Actor, inbox: &Inbox) -> (Inbox, String) {
    let room = OUTPUT_BYTES - OTHER_BYTES;
    let (shown, text) = if context.globals.json {
        // A program is never given part of a message, so the first comes whole whatever its size.
        let mut used = 0;
        let notices = inbox.notices.iter().map(|notice| (notice.seq, context.json(notice).len()));
        let sizes = notices.chain(inbox.messages.iter().map(|message| (message.seq, context.json(message).len())));
        let fitting = sizes.take_while(|(_, size)| {
            used += size + 1;
            used <= room || used == size + 1
        });
        (fitting.map(|(seq, _)| seq).collect(), String::new())
    } else {
        let reader = Reader { flags: actor.flags.clone() };
        let bundle = Bundle { inbox, reader: &reader, pressing: &[], digested: &[], may_cut: true, now: home::now() };
        let packed = bundle.pack(room);
        (packed.shown, packed.text)
    };
    let mut part = inbox.clone();
    part.messages.retain(|message| shown.contains(&message.seq));
    part.notices.retain(|notice| shown.contains(&notice.seq));
    part.remaining += inbox.seqs().len() - shown.len();
    (part, text)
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
        } else if !shown.is_empty()
            && let Err(error) = self.actor.client.ack(&Ack { board: Some(self.actor.board.clone()), seqs: shown })
        {
            output::warn(&format!("This could not be marked received, so it will come again. {}", error.message));
        }
        printed
    }

    /// A failure costs only time, since the lease ends by itself.
    fn release(&self, seqs: Vec<Seq>, unshown: bool) {
        if !seqs.is_empty() {
            let (board, holder) = (Some(self.actor.board.clone()), self.holder.clone());
            let _ = self.actor.client.release(&Release { board, holder, seqs, unshown });
        }
    }
}
