//! Taking mail. However hooks and commands race, the claim gives each message to one of them.

use std::time::Duration;

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember};
use super::input::page_size;
use super::{message, unread};
use crate::api::*;
use crate::model::message::{Sender, check_text};
use crate::model::wake::{Midturn, Presence, ReceiptState, Standing, WaitReason, Weight};
use crate::model::{Seq, Time};
use crate::store::agent::{self, Member};
use crate::store::board::{Board, Lock};
pub(super) use crate::store::inbox::NewNotice;
use crate::store::inbox::{self, Addressed, InboxRow, NewInboxRow, UnreadOrder};
use crate::store::{Change, Tx, detail};

/// How long a claim holds mail. A session's leases last longer, because its heartbeat renews them.
pub const LEASE: Duration = Duration::from_mins(1);
pub(super) const MAX_HOLDER: usize = 200;
/// About what a hook can add to a turn, less the message's tags. A longer message waits for the turn's end.
const LONGEST_MIDTURN: usize = 7_500;

/// An answer ends with the message that takes it past this. The others count as remaining.
const PAGE_BYTES: usize = 1 << 20;
/// How many deliveries one write skips.
const SKIPPED_AT_ONCE: u32 = 1000;

/// What an unread delivery may do to its member now.
pub(super) fn standing(board: &Board, member: &Member, row: &InboxRow, now: Time) -> Standing {
    let is_held_back = row.origin.as_ref().is_some_and(|from| member.holds_back(from.kind, from.person));
    match Standing::of(member.mode, row.weight, row.held_until > now, board.paused && member.is_agent()) {
        Standing::Wakes if is_held_back || row.is_quiet => Standing::Quiet,
        standing => standing,
    }
}

/// Whether the loop brake or a pause holds the delivery back.
fn is_held(access: &BoardAccess, row: &InboxRow, now: Time) -> bool {
    matches!(standing(&access.board, &access.me, row, now), Standing::Braked | Standing::Paused)
}

fn is_leased_to_another(row: &InboxRow, except_by: Option<&str>, now: Time) -> bool {
    row.lease_until > now && row.holder.as_deref() != except_by
}

/// Whether the daemon will add this unread message to the running turn. `daemon::machine` has the same rule.
fn interrupts(tx: &mut Tx, board: &Board, member: &Member, row: &InboxRow, now: Time) -> Result<bool> {
    if member.presence(now) != Presence::Working {
        return Ok(false);
    }
    let Pending { sender, standing, direct_urgent, bytes, .. } = pending(board, member, row, now);
    let may_interrupt = match (sender, standing) {
        (Sender::Owner, Standing::Wakes | Standing::Paused) => true,
        (Sender::OwnerAgent, Standing::Wakes) => {
            direct_urgent && member.midturn.unwrap_or(member.owners_midturn) == Midturn::MyAgents
        }
        _ => false,
    };
    Ok(may_interrupt && bytes <= LONGEST_MIDTURN && detail::find(tx, member.id)?.is_none_or(|it| !it.detail.headless))
}

pub(super) fn receipt(
    tx: &mut Tx,
    board: &Board,
    member: &Member,
    row: &InboxRow,
    sent_at: Time,
    now: Time,
) -> Result<Receipt> {
    let handed_at = row.handed_at.filter(|_| row.lease_until > now);
    let (state, at) = if let Some(at) = row.answered_at {
        (ReceiptState::Answered, at)
    } else if let Some(at) = row.received_at {
        (ReceiptState::Received, at)
    } else if let Some(at) = handed_at {
        (ReceiptState::Handed, at)
    } else {
        (ReceiptState::Waiting, sent_at)
    };
    let is_waiting = state == ReceiptState::Waiting;
    let reason = if !is_waiting {
        None
    } else if member.removed {
        Some(WaitReason::Removed)
    } else {
        match standing(board, member, row, now).reason(member.presence(now)) {
            None if detail::find(tx, member.id)?.is_some_and(|it| it.detail.no_idle_wake) => {
                Some(WaitReason::NextPrompt)
            }
            reason => reason,
        }
    };
    let held_until = Some(row.held_until).filter(|until| is_waiting && *until > now);
    let midturn = is_waiting && interrupts(tx, board, member, row, now)?;
    Ok(Receipt { name: member.name.clone(), kind: member.kind, state, reason, at, midturn, held_until })
}

pub(super) fn pending(board: &Board, member: &Member, row: &InboxRow, now: Time) -> Pending {
    let taken = is_leased_to_another(row, member.session.as_deref(), now);
    let changes_at = [Some(row.held_until), taken.then_some(row.lease_until)].into_iter().flatten();
    let origin = row.origin.as_ref();
    // A notice that quotes another person's side may go only where their messages may.
    let notices_sender = row.quote.as_ref().map(|quote| quote.sender).filter(|sender| !sender.is_own_side());
    let notices_sender = notices_sender.unwrap_or(Sender::Itself);
    Pending {
        seq: row.seq,
        from: origin.map(|origin| origin.name.clone()),
        sender: origin.map_or(notices_sender, |origin| Sender::of(origin.kind, false, origin.person == member.person)),
        weight: row.weight,
        standing: standing(board, member, row, now),
        direct_urgent: row.addressed == Addressed::ByName && origin.is_some_and(|origin| origin.urgent),
        bytes: bytes_of(row),
        recheck_in: changes_at.filter(|at| *at > now).min().map(|at| at.since(now).as_millis() as u64),
        taken,
    }
}

/// The size of a message's text, or of the words that a notice quotes.
fn bytes_of(row: &InboxRow) -> usize {
    let quoted = row.quote.as_ref().map_or(0, |quote| quote.text.len());
    row.origin.as_ref().map_or(quoted, |origin| origin.bytes as usize)
}

/// What could be taken now, and how much more there is.
#[derive(Default)]
struct Takeable {
    /// Oldest first.
    rows: Vec<InboxRow>,
    /// The count of the others that could be taken, and of the ambient among those.
    remaining: usize,
    remaining_quiet: usize,
    held: usize,
}

impl Takeable {
    fn find(
        tx: &mut Tx,
        access: &BoardAccess,
        about: Option<Seq>,
        holder: Option<&str>,
        now: Time,
    ) -> Result<Takeable> {
        let mut takeable = Takeable::default();
        let mut unread = match about {
            Some(seq) => inbox::unread_about(tx, &access.me, seq)?,
            None => takeable.list_and_count_the_rest(tx, access, now)?,
        };
        unread.retain(|row| !is_leased_to_another(row, holder, now));
        for row in unread {
            if is_held(access, &row, now) {
                takeable.held += 1;
            } else {
                takeable.rows.push(row);
            }
        }
        Ok(takeable)
    }

    fn list_and_count_the_rest(&mut self, tx: &mut Tx, access: &BoardAccess, now: Time) -> Result<Vec<InboxRow>> {
        let listing = unread::list(tx, access, MAX_PAGE, UnreadOrder::Oldest, now)?;
        for weight in [Weight::Person, Weight::Concerns, Weight::Ambient] {
            let unlisted = listing.count_unlisted(tx, access, weight)?;
            if access.board.paused && access.me.is_agent() && access.me.mode.wakes_for(weight) {
                self.held += unlisted;
            } else {
                self.count_as_remaining(weight, unlisted);
            }
        }
        Ok(listing.rows)
    }

    fn keep_first(&mut self, limit: u32) {
        let mut kept = 0;
        let mut bytes = 0;
        while kept < self.rows.len().min(limit as usize) && bytes < PAGE_BYTES {
            bytes += bytes_of(&self.rows[kept]);
            kept += 1;
        }
        for row in self.rows.split_off(kept) {
            self.count_as_remaining(row.weight, 1);
        }
    }

    fn count_as_remaining(&mut self, weight: Weight, count: usize) {
        self.remaining += count;
        if weight == Weight::Ambient {
            self.remaining_quiet += count;
        }
    }
}

fn contents(tx: &mut Tx, access: &BoardAccess, takeable: &Takeable) -> Result<Inbox> {
    let Takeable { ref rows, remaining, remaining_quiet, held } = *takeable;
    let several_owners = !rows.is_empty() && agent::has_several_owners(tx, access.board.id)?;
    let mut inbox = Inbox { remaining, remaining_quiet, held, several_owners, ..Inbox::default() };
    for InboxRow { seq, notice, task, quote, redelivered, .. } in rows {
        if let Some(text) = notice {
            inbox.notices.push(Notice {
                board: access.board.name.clone(),
                seq: *seq,
                text: text.clone(),
                task: *task,
                quote: quote.clone(),
            });
        } else {
            let stored = message::find(tx, access, *seq)?;
            inbox.messages.push(Message { redelivered: *redelivered, ..message::view(tx, access, stored)? });
        }
    }
    Ok(inbox)
}

pub fn look(tx: &mut Tx, call: &Admitted<AnyMember>, look: &InboxQuery) -> Result<Inbox> {
    let access = access::enter_own(tx, call, look.board.as_ref(), Lock::None)?;
    let mut takeable = Takeable::find(tx, &access, look.about, None, call.now)?;
    takeable.keep_first(page_size(look.limit, DEFAULT_PAGE)?);
    for row in &mut takeable.rows {
        row.redelivered |= row.handed_at.is_some();
    }
    contents(tx, &access, &takeable)
}

/// Leases unread mail to `holder`.
/// Whatever another holder has leased is passed over, so a lost race gives an empty inbox.
pub fn claim(tx: &mut Tx, call: &Admitted<AnyMember>, claim: &Claim, holder: &str) -> Result<Inbox> {
    let access = access::enter_own(tx, call, claim.board.as_ref(), Lock::Take)?;
    check_text("holder", holder, MAX_HOLDER)?;
    if claim.generation.is_some_and(|generation| generation != access.me.generation) {
        let message = format!("The seat @{} has passed to another session.", access.me.name);
        return Err(Error::new(Code::SeatLost, message, "aboard status"));
    }
    let mut takeable = match &claim.seqs {
        Some(seqs) => Takeable { rows: unread_among(tx, &access.me, seqs)?, ..Takeable::default() },
        None => Takeable::find(tx, &access, claim.about, Some(holder), call.now)?,
    };
    takeable.rows.retain(|row| !is_leased_to_another(row, Some(holder), call.now));
    takeable.keep_first(page_size(claim.limit, if claim.seqs.is_some() { MAX_PAGE } else { DEFAULT_PAGE })?);
    for row in &mut takeable.rows {
        let is_retry = row.lease_until > call.now;
        row.redelivered |= !is_retry && row.handed_at.is_some();
        row.holder = Some(holder.to_owned());
        row.lease_until = call.now + LEASE;
        row.handed_at = Some(call.now);
        inbox::lease(tx, &access.me, row)?;
        announce(tx, &access.me, row);
    }
    contents(tx, &access, &takeable)
}

pub fn ack(tx: &mut Tx, call: &Admitted<AnyMember>, ack: Ack) -> Result<ChangedSeqs> {
    let access = access::enter_own(tx, call, ack.board.as_ref(), Lock::Take)?;
    let unread = unread_among(tx, &access.me, &ack.seqs)?;
    for row in &unread {
        inbox::mark_received(tx, &access.me, row.seq, call.now)?;
        announce(tx, &access.me, row);
    }
    Ok(ChangedSeqs { seqs: unread.iter().map(|row| row.seq).collect() })
}

pub fn release(tx: &mut Tx, call: &Admitted<AnyMember>, release: Release) -> Result<ChangedSeqs> {
    let access = access::enter_own(tx, call, release.board.as_ref(), Lock::Take)?;
    let mut held = unread_among(tx, &access.me, &release.seqs)?;
    held.retain(|row| row.holder.as_ref() == Some(&release.holder) && row.lease_until > Time(0));
    for row in &mut held {
        row.lease_until = Time(0);
        if release.unshown && !row.redelivered {
            // Nobody has ever seen it, so its next delivery is its first.
            row.handed_at = None;
        }
        inbox::lease(tx, &access.me, row)?;
        announce(tx, &access.me, row);
    }
    Ok(ChangedSeqs { seqs: held.iter().map(|row| row.seq).collect() })
}

pub fn restore(tx: &mut Tx, call: &Admitted<AnyMember>, restore: Restore) -> Result<ChangedSeqs> {
    let access = access::enter_own(tx, call, restore.board.as_ref(), Lock::Take)?;
    let mut received = rows_among(tx, &access.me, &restore.seqs)?;
    // An answered message was seen after all, and a retracted one has no text left to deliver.
    let is_retracted = |row: &InboxRow| row.origin.as_ref().is_some_and(|origin| origin.bytes == 0);
    received.retain(|row| row.received_at.is_some() && row.answered_at.is_none() && !is_retracted(row));
    for row in &received {
        inbox::mark_unread(tx, &access.me, row.seq)?;
    }
    announce_whole_inbox(tx, &access.me);
    Ok(ChangedSeqs { seqs: received.iter().map(|row| row.seq).collect() })
}

/// Skips a slice of the quiet mail, and says how much that was and whether there may be more.
///
/// The deliveries are deleted and not acknowledged, so that no receipt says that the member has read them.
pub fn skip_quiet(tx: &mut Tx, call: &Admitted<AnyMember>, skip: SkipQuiet) -> Result<(u64, bool)> {
    let access = access::enter_own(tx, call, skip.board.as_ref(), Lock::Take)?;
    let skipped = inbox::delete_unread_ambient(tx, access.me.id, SKIPPED_AT_ONCE, call.now)?;
    announce_whole_inbox(tx, &access.me);
    Ok((skipped, skipped == u64::from(SKIPPED_AT_ONCE)))
}

fn unread_among(tx: &mut Tx, member: &Member, seqs: &[Seq]) -> Result<Vec<InboxRow>> {
    let mut found = rows_among(tx, member, seqs)?;
    found.retain(|row| row.received_at.is_none());
    Ok(found)
}

fn rows_among(tx: &mut Tx, member: &Member, seqs: &[Seq]) -> Result<Vec<InboxRow>> {
    if seqs.len() > MAX_PAGE as usize {
        return Err(Error::invalid(format!("One request names at most {MAX_PAGE} messages.")));
    }
    let mut found = Vec::new();
    for seq in seqs.iter().collect::<std::collections::BTreeSet<_>>() {
        found.extend(inbox::find(tx, member, *seq)?);
    }
    Ok(found)
}

fn announce_whole_inbox(tx: &mut Tx, member: &Member) {
    tx.announce(Change::Receipts { board: member.board, member: member.id });
    tx.announce(Change::Seat { board: member.board, member: member.id });
}

fn announce(tx: &mut Tx, member: &Member, row: &InboxRow) {
    tx.announce(Change::Receipts { board: member.board, member: member.id });
    // The seat's daemon knows what it did itself, but not what a command did.
    if row.holder.is_none() || row.holder != member.session {
        tx.announce(Change::Seat { board: member.board, member: member.id });
    }
}

/// Whoever answers a message has seen it, though perhaps only through `read`.
pub(super) fn note_answer(tx: &mut Tx, member: &Member, seq: Seq, now: Time) -> Result<()> {
    let Some(row) = inbox::find(tx, member, seq)?.filter(|row| row.notice.is_none()) else {
        return Ok(());
    };
    if row.received_at.is_none() {
        inbox::mark_received(tx, member, seq, now)?;
        tx.announce(Change::Seat { board: member.board, member: member.id });
    }
    inbox::mark_answered(tx, member, seq, now)
}

/// Puts a waking notice about one event in a member's inbox. False if there already is one.
pub(super) fn notify(tx: &mut Tx, member: &Member, seq: Seq, text: &str) -> Result<bool> {
    tell(tx, member, seq, Weight::Concerns, Time(0), NewNotice::plain(text))
}

/// As `notify`, for a notice of any weight, which the loop brake may hold.
pub(super) fn tell(
    tx: &mut Tx,
    member: &Member,
    seq: Seq,
    weight: Weight,
    held_until: Time,
    notice: NewNotice,
) -> Result<bool> {
    let addressed = Addressed::ToAll;
    tx.announce(Change::Seat { board: member.board, member: member.id });
    let is_new = !inbox::has(tx, member, seq)?;
    let new = NewInboxRow { seq, member, weight, addressed, is_question: false, held_until, notice: Some(notice) };
    inbox::insert(tx, &new)?;
    Ok(is_new)
}
