//! One seat, and the requests that keep the daemon and the server agreed about it.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Mailbox;
use crate::api::{Claim, Code, Error, MemberId, Pending, Result, SeatPresence, SeatState, SessionDetail};
use crate::daemon::machine::io::{RequestId, ServerAnswer, ServerRequest};
use crate::daemon::machine::step::{Attempts, Step};
use crate::home::credentials::SeatRef;
use crate::model::backoff::Backoff;
use crate::model::wake::Presence;
use crate::model::{Name, Seq, Time};

/// A third of the time after which the server forgets a presence.
const HEARTBEAT: Duration = Duration::from_secs(20);
/// Far longer than the client waits. It ends a wait whose answer was lost inside the daemon.
const ANSWER_TIMEOUT: Duration = Duration::from_mins(1);
const RETRY_BACKOFF: Backoff = Backoff { first: Duration::from_millis(250), longest: Duration::from_secs(10) };
/// All that a closed session has to say is that it has gone, and the server finds that out by itself.
const CLOSED_RETRY_BACKOFF: Backoff = Backoff { longest: Duration::from_hours(1), ..RETRY_BACKOFF };
/// Failures are in a row unless this much time passes without one. A success is no proof, since one kind of request
/// can fail every time while the others work, as on a full disk.
const RECOVERED_AFTER: Duration = Duration::from_secs(15);

/// Saved to the journal. Fields marked `skip` are lost when the daemon restarts.
#[derive(Serialize, Deserialize)]
pub struct Seat {
    pub at: SeatRef,
    pub role: Name,
    /// Quiet messages up to this number were left out of a digest, and are not offered again.
    #[serde(default)]
    pub passed_over_through: Seq,
    #[serde(skip)]
    pub mailbox: Mailbox,
    id: MemberId,
    generation: i64,
    /// The database that its numbers belong to.
    epoch: Option<String>,
    /// What the model has received, until the server has confirmed it.
    received: BTreeSet<Seq>,
    /// The server knows that the session has closed.
    is_away: bool,
    #[serde(skip)]
    sync: SyncState,
}

#[derive(Default)]
struct SyncState {
    /// Nothing has called for a fetch since the last one was asked for.
    is_current: bool,
    /// When a brake or another holder's lease ends. No event tells of that.
    refetch_at: Option<Time>,
    has_renewed_leases: bool,
    reported: Option<(Presence, Time)>,
    reported_detail: Option<SessionDetail>,
    is_closed: bool,
    fetch: Option<Fetch>,
    /// When each of these requests was made, while it is unanswered.
    acking_since: Option<Time>,
    retaking_since: Option<Time>,
    overdue_claim_since: Option<Time>,
    attempts: Attempts,
    last_error: Option<Error>,
}

struct Fetch {
    id: RequestId,
    since: Time,
    /// Mail that came meanwhile, and may be newer than the answer.
    arrivals: Vec<Pending>,
}

impl Seat {
    pub fn new(at: SeatRef, state: &SeatState) -> Seat {
        Seat {
            at,
            role: state.agent.role.clone(),
            passed_over_through: 0,
            mailbox: Mailbox::default(),
            id: state.agent.id,
            generation: state.generation,
            epoch: None,
            received: BTreeSet::new(),
            is_away: false,
            sync: SyncState::default(),
        }
    }

    pub fn is_agent(&self, agent: MemberId) -> bool {
        self.id == agent
    }

    pub fn epoch(&self) -> Option<&str> {
        self.epoch.as_deref()
    }

    /// Whether the server's state is that of this very holding of the seat.
    pub fn matches(&self, state: &SeatState) -> bool {
        !self.is_retaking() && self.id == state.agent.id && self.generation == state.generation
    }

    /// Whether an answer says that the seat is no longer this session's.
    pub fn is_lost_by(&self, answer: &ServerAnswer) -> bool {
        match answer {
            _ if self.is_retaking() => false,
            ServerAnswer::Fetched(_, Ok(state)) => !self.matches(state),
            ServerAnswer::Claimed(_, Err(error)) => error.code == Code::SeatLost,
            ServerAnswer::Reported(Ok(is_lost)) => *is_lost,
            _ => false,
        }
    }

    pub fn is_current(&self) -> bool {
        self.sync.is_current && self.sync.fetch.is_none() && self.mailbox.snapshot().is_some()
    }

    pub fn has_receipts_to_send(&self) -> bool {
        !self.received.is_empty()
    }

    /// While its server is this slow, nothing waits for another claim of this seat's.
    pub fn has_overdue_claim(&self) -> bool {
        self.sync.overdue_claim_since.is_some()
    }

    /// Why its requests fail, if they keep doing so.
    pub fn lasting_error(&self, now: Time) -> Option<&Error> {
        let Attempts { failures, next_at } = self.sync.attempts;
        self.sync.last_error.as_ref().filter(|_| failures >= 3 && now < next_at + RECOVERED_AFTER)
    }

    /// What is unread and in nobody's hands. `handed` is what is in this session's.
    pub fn available<'a>(&'a self, handed: &'a BTreeSet<Seq>) -> impl Iterator<Item = &'a Pending> {
        self.mailbox.unread().filter(|it| !it.taken && !handed.contains(&it.seq) && !self.received.contains(&it.seq))
    }

    pub fn has_received(&self, seq: Seq) -> bool {
        self.received.contains(&seq)
    }

    pub fn note_received(&mut self, seqs: &[Seq]) {
        self.received.extend(seqs);
    }

    pub fn note_claim_overdue(&mut self, now: Time) {
        self.sync.overdue_claim_since.get_or_insert(now);
    }

    /// A claim did not bring this message: the server withheld it, or the request failed. If it is still unread, the
    /// next fetch puts it back in the mailbox.
    pub fn note_unclaimable(&mut self, seq: Seq) {
        self.mailbox.remove(seq);
        self.refetch();
    }

    pub fn refetch(&mut self) {
        self.sync.is_current = false;
    }

    /// After a time in which the server may have given up on the session.
    pub fn start_over(&mut self) {
        self.refetch();
        self.mailbox.drop_snapshot();
        self.sync.has_renewed_leases = false;
        self.sync.reported = None;
        self.sync.attempts = Attempts::default();
    }

    pub fn note_mail(&mut self, pending: Pending, now: Time) {
        if self.mailbox.is_partial() {
            self.refetch();
        } else if let Some(fetch) = &mut self.sync.fetch {
            fetch.arrivals.push(pending);
        } else {
            self.refetch_when_it_changes(pending.recheck_in, now);
            self.mailbox.add(pending);
        }
    }

    /// True if this is the first word from the server since [`Seat::start_over`].
    pub fn note_fetched(&mut self, id: RequestId, state: Result<SeatState>, now: Time) -> bool {
        let Some(fetch) = self.sync.fetch.take_if(|fetch| fetch.id == id) else { return false };
        let Some(state) = self.unless_failed(state, now) else { return false };
        let is_first = self.mailbox.snapshot().is_none();
        self.role = state.agent.role.clone();
        self.mailbox.replace(state);
        for pending in fetch.arrivals {
            self.mailbox.add(pending);
        }
        self.sync.refetch_at = None;
        self.refetch_when_it_changes(self.mailbox.unread().filter_map(|pending| pending.recheck_in).min(), now);
        is_first
    }

    pub fn note_claim_answered(&mut self) {
        self.sync.overdue_claim_since = None;
    }

    pub fn note_acked(&mut self, seqs: Result<Vec<Seq>>, now: Time) {
        self.sync.acking_since = None;
        let Some(seqs) = self.unless_failed(seqs, now) else { return };
        if self.mailbox.is_partial() {
            self.refetch();
        }
        for seq in seqs {
            self.received.remove(&seq);
            self.mailbox.remove(seq);
        }
    }

    pub fn note_reported(&mut self, outcome: Result<bool>, now: Time) {
        let told_of_closing = self.sync.reported.is_some_and(|(presence, _)| presence == Presence::NoSession);
        // A restore ends every presence.
        let is_moot = outcome.as_ref().is_err_and(|error| error.code == Code::EpochChanged);
        let was_heard = self.unless_failed(outcome, now).is_some();
        self.is_away = told_of_closing && (was_heard || is_moot);
    }

    pub fn note_retake_failed(&mut self, error: Error, now: Time) {
        self.sync.retaking_since = None;
        self.note_failure(error, now);
    }

    pub fn unless_failed<T>(&mut self, result: Result<T>, now: Time) -> Option<T> {
        result.map_err(|error| self.note_failure(error, now)).ok()
    }

    /// Any failure leaves everything in doubt. Reporting again is also how a seat that is gone is found out.
    fn note_failure(&mut self, error: Error, now: Time) {
        let mut attempts = self.sync.attempts;
        if now > attempts.next_at + RECOVERED_AFTER {
            attempts = Attempts::default();
        }
        attempts.note_failure(if self.sync.is_closed { CLOSED_RETRY_BACKOFF } else { RETRY_BACKOFF }, now);
        self.start_over();
        self.sync.attempts = attempts;
        self.sync.last_error = Some(error);
    }

    fn is_retaking(&self) -> bool {
        self.sync.retaking_since.is_some()
    }

    fn refetch_when_it_changes(&mut self, in_millis: Option<u64>, now: Time) {
        let changes_at = in_millis.map(|millis| now + Duration::from_millis(millis));
        self.sync.refetch_at = self.sync.refetch_at.into_iter().chain(changes_at).min();
    }

    pub fn claim(&self, id: RequestId, seqs: Vec<Seq>, step: &mut Step) {
        let holder = Some(step.session().to_string());
        let claim = Claim { holder, generation: Some(self.generation), seqs: Some(seqs), ..Claim::default() };
        step.ask_server(&self.at, ServerRequest::Claim(id, claim));
    }

    /// In a database with another epoch the same numbers mean other messages, and the seat must be taken anew.
    /// True if that has just begun, so that whatever was handed under the old numbers must be forgotten.
    pub fn retake_if_epoch_changed(&mut self, epoch: &str, is_open: bool, step: &mut Step) -> bool {
        if self.epoch.get_or_insert_with(|| epoch.to_owned()) == epoch {
            return false;
        }
        self.received.clear();
        let is_due = is_open && !self.is_retaking() && step.is_due(self.sync.attempts.next_at);
        if is_due {
            self.sync.retaking_since = Some(step.now);
            self.mailbox.drop_snapshot();
            step.ask_server(&self.at, ServerRequest::Take(None));
        }
        is_due
    }

    /// Makes whatever requests are due. `handed` is what the session has in hand, whose leases must be kept.
    /// With no `presence`, the server is left with the last one that it was told.
    pub fn sync(
        &mut self,
        presence: Option<Presence>,
        detail: Option<&SessionDetail>,
        handed: &BTreeSet<Seq>,
        has_stream: bool,
        step: &mut Step,
    ) {
        self.sync.is_closed = presence == Some(Presence::NoSession);
        self.give_up_on_lost_answers(step);
        if self.is_retaking() || !step.is_due(self.sync.attempts.next_at) {
            return;
        }
        // Before the presence, since going idle with a question received tells its asker.
        if has_stream && self.has_receipts_to_send() && self.sync.acking_since.is_none() {
            self.sync.acking_since = Some(step.now);
            step.ask_server(&self.at, ServerRequest::Ack(self.received.iter().copied().collect()));
        }
        if let Some(presence) = presence.filter(|_| has_stream || self.sync.is_closed) {
            self.report(presence, detail, step);
        }
        if has_stream && !self.sync.is_closed {
            self.renew_leases(handed, step);
            self.fetch_if_due(step);
        }
        // For the alarms of the requests that were just made.
        self.give_up_on_lost_answers(step);
    }

    fn give_up_on_lost_answers(&mut self, step: &mut Step) {
        let sync = &mut self.sync;
        let fetching_since = sync.fetch.as_ref().map(|fetch| fetch.since);
        let waits = [fetching_since, sync.acking_since, sync.retaking_since, sync.overdue_claim_since];
        if waits.into_iter().flatten().any(|since| step.is_due(since + ANSWER_TIMEOUT)) {
            sync.fetch = None;
            sync.acking_since = None;
            sync.retaking_since = None;
            sync.overdue_claim_since = None;
            self.note_failure(Error::new(Code::ServerUnreachable, "The server does not answer.", ""), step.now);
        }
    }

    fn report(&mut self, presence: Presence, detail: Option<&SessionDetail>, step: &mut Step) {
        let is_due = match self.sync.reported {
            None => !(self.is_away && self.sync.is_closed),
            Some((reported, _)) if reported != presence || self.sync.reported_detail.as_ref() != detail => true,
            Some((_, at)) => !self.sync.is_closed && step.is_due(step.next_beat(at, HEARTBEAT)),
        };
        if is_due {
            self.sync.reported = Some((presence, step.now));
            self.sync.reported_detail = detail.cloned();
            self.is_away = false;
            let report =
                SeatPresence { agent: self.id, generation: self.generation, presence, detail: detail.cloned() };
            step.ask_server(&self.at, ServerRequest::Report(report));
            step.set_alarm(step.next_beat(step.now, HEARTBEAT));
        }
    }

    fn renew_leases(&mut self, handed: &BTreeSet<Seq>, step: &mut Step) {
        if !self.sync.has_renewed_leases && !handed.is_empty() {
            self.claim(step.new_request_id(), handed.iter().copied().collect(), step);
        }
        self.sync.has_renewed_leases = true;
    }

    fn fetch_if_due(&mut self, step: &mut Step) {
        let has_aged = self.sync.refetch_at.is_some_and(|at| step.is_due(at));
        if self.sync.fetch.is_none() && (has_aged || !self.sync.is_current) {
            let id = step.new_request_id();
            self.sync.fetch = Some(Fetch { id, since: step.now, arrivals: Vec::new() });
            self.sync.is_current = true;
            self.sync.refetch_at = None;
            step.ask_server(&self.at, ServerRequest::Fetch(id));
        }
    }
}
