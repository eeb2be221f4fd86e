//! A copy of one seat's unread mail, without its text, and what has been tried with each message.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::api::{HeldTask, Pending, SeatState, Verdict};
use crate::daemon::machine::step::Attempts;
use crate::model::backoff::Backoff;
use crate::model::task::TaskState;
use crate::model::wake::{Midturn, Mode, Standing};
use crate::model::{Seq, Time};

/// With more unread than this, the server chooses which to list.
const MOST_LISTED: usize = 600;
const REFUSAL_BACKOFF: Backoff = Backoff { first: Duration::from_secs(1), longest: Duration::from_mins(10) };

#[derive(Default)]
pub struct Mailbox {
    /// None while the server's state is not known.
    snapshot: Option<Snapshot>,
    history: BTreeMap<Seq, History>,
}

pub struct Snapshot {
    pub mode: Mode,
    pub midturn: Midturn,
    /// The questions that the agent has yet to answer.
    pub owed: Vec<Seq>,
    pub tasks: Vec<HeldTask>,
    pub verdicts: Vec<Verdict>,
    /// How many quiet messages are older than those in `unread`.
    pub unlisted_quiet: usize,
    unread: BTreeMap<Seq, Pending>,
    is_paused: bool,
    /// The board's newest event when this was fetched.
    head: Seq,
    is_partial: bool,
}

/// What has been tried with one unread message.
#[derive(Clone, Copy, Default)]
pub struct History {
    /// A notice has said that it waits.
    pub is_named: bool,
    /// It does not fit in a hook's context.
    pub is_too_long: bool,
    /// The wakes that held it and came to nothing. Each message backs off alone, so that later mail need not wait.
    pub refusals: Attempts,
}

impl Mailbox {
    pub fn snapshot(&self) -> Option<&Snapshot> {
        self.snapshot.as_ref()
    }

    pub fn history(&self, seq: Seq) -> History {
        self.history.get(&seq).copied().unwrap_or_default()
    }

    pub fn unread(&self) -> impl Iterator<Item = &Pending> {
        self.snapshot.iter().flat_map(|snapshot| snapshot.unread.values())
    }

    pub fn would_wake(&self, seq: Seq) -> bool {
        let pending = self.snapshot.as_ref().and_then(|snapshot| snapshot.unread.get(&seq));
        pending.is_some_and(|pending| pending.standing == Standing::Wakes)
    }

    pub fn allows_wakes(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| !snapshot.is_paused && snapshot.mode != Mode::Off)
    }

    pub fn has_active_task(&self) -> bool {
        self.snapshot.iter().flat_map(|snapshot| &snapshot.tasks).any(|task| task.state == TaskState::Active)
    }

    pub fn note_named(&mut self, seq: Seq) {
        self.history.entry(seq).or_default().is_named = true;
    }

    pub fn note_too_long(&mut self, seq: Seq) {
        self.history.entry(seq).or_default().is_too_long = true;
    }

    pub fn note_refusal(&mut self, seq: Seq, now: Time) {
        self.history.entry(seq).or_default().refusals.note_failure(REFUSAL_BACKOFF, now);
    }

    /// Lets every refused message be tried once more without waiting.
    pub fn cut_backoffs_short(&mut self) {
        for history in self.history.values_mut() {
            history.refusals.next_at = Time::default();
        }
    }

    pub fn forget_history(&mut self) {
        self.history.clear();
    }

    /// Whether the server has mail that is not listed here, or soon will. Only a fetch can then keep the order.
    pub(super) fn is_partial(&self) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| snapshot.is_partial || snapshot.unread.len() >= MOST_LISTED)
    }

    pub(super) fn replace(&mut self, state: SeatState) {
        let unread: BTreeMap<Seq, Pending> = state.pending.into_iter().map(|it| (it.seq, it)).collect();
        self.history.retain(|seq, _| unread.contains_key(seq));
        // A server of the first release does not say that a board is paused, except through the mail that it holds.
        let is_paused = state.paused || unread.values().any(|pending| pending.standing == Standing::Paused);
        self.snapshot = Some(Snapshot {
            mode: state.agent.mode,
            midturn: state.agent.midturn,
            owed: state.owed,
            tasks: state.tasks,
            verdicts: state.verdicts,
            unlisted_quiet: state.unlisted_quiet,
            unread,
            is_paused,
            head: state.head,
            is_partial: state.more,
        });
    }

    /// Mail from before the snapshot is ignored, since the snapshot knows better what became of it.
    pub(super) fn add(&mut self, pending: Pending) {
        if let Some(snapshot) = self.snapshot.as_mut().filter(|snapshot| pending.seq > snapshot.head) {
            snapshot.unread.insert(pending.seq, pending);
        }
    }

    pub(super) fn remove(&mut self, seq: Seq) {
        self.history.remove(&seq);
        if let Some(snapshot) = &mut self.snapshot {
            snapshot.unread.remove(&seq);
        }
    }

    pub(super) fn drop_snapshot(&mut self) {
        self.snapshot = None;
    }
}
