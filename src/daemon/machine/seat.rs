//! A session's copy of one seat's unread mail, kept in step with the server.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::io::{Job, Step, backoff};
use crate::api::{Claim, Code, HeldTask, MemberId, Pending, Result, SeatPresence, SeatState};
use crate::control::SessionKey;
use crate::home::credentials::SeatRef;
use crate::model::wake::{Midturn, Mode, Presence};
use crate::model::{Name, Seq, Time};

/// A third of the time after which the server forgets a presence.
const HEARTBEAT: Duration = Duration::from_secs(20);
/// With more unread than this, the server chooses which to list.
const MOST_PENDING: usize = 600;

#[derive(Serialize, Deserialize)]
pub struct Seat {
    pub at: SeatRef,
    pub id: MemberId,
    pub generation: i64,
    pub role: Name,
    /// The database that its numbers belong to.
    pub epoch: Option<String>,
    /// Received, as the server has yet to confirm.
    pub received: BTreeSet<Seq>,
    /// The server knows that the session has closed.
    pub is_away: bool,
    #[serde(skip)]
    pub mail: Option<Mail>,
    #[serde(skip)]
    pub marks: BTreeMap<Seq, Mark>,
    #[serde(skip)]
    pub talk: Talk,
}

pub struct Mail {
    pub mode: Mode,
    pub midturn: Midturn,
    pub pending: BTreeMap<Seq, Pending>,
    pub owed: Vec<Seq>,
    pub tasks: Vec<HeldTask>,
    head: Seq,
    more: bool,
}

/// What has been tried with one unread message.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    pub named: bool,
    pub too_long: bool,
    /// A wake that the harness turns down waits alone, so that it does not hold up later mail.
    pub refusals: u32,
    pub rests_until: Time,
}

/// Where things stand with the server.
#[derive(Default)]
pub struct Talk {
    is_current: bool,
    has_leases: bool,
    /// Mail that came while a fetch was under way, and may be newer than its answer.
    early: Vec<Pending>,
    recheck_at: Option<Time>,
    reported: Option<(Presence, Time)>,
    fetching: bool,
    acking: bool,
    pub retaking: bool,
    /// A claim is overdue. Until it is answered, no hook or wake waits for another.
    pub is_stalled: bool,
    failures: u32,
    pub retry_at: Time,
}

impl Seat {
    pub fn new(at: SeatRef, state: &SeatState) -> Seat {
        Seat {
            at,
            id: state.agent.id,
            generation: state.generation,
            role: state.agent.role.clone(),
            epoch: None,
            received: BTreeSet::new(),
            is_away: false,
            mail: None,
            marks: BTreeMap::new(),
            talk: Talk::default(),
        }
    }

    pub fn refetch(&mut self) {
        self.talk.is_current = false;
    }

    /// After a time in which the server may have given up on the session.
    pub fn start_over(&mut self) {
        self.refetch();
        self.mail = None;
        (self.talk.has_leases, self.talk.reported, self.talk.retry_at) = (false, None, Time(0));
    }

    pub fn is_current(&self) -> bool {
        self.talk.is_current && !self.talk.fetching && self.mail.is_some()
    }

    pub fn note_mail(&mut self, pending: Pending, now: Time) {
        match &mut self.mail {
            Some(mail) if mail.more || mail.pending.len() >= MOST_PENDING => self.refetch(),
            _ if self.talk.fetching => self.talk.early.push(pending),
            Some(mail) if pending.seq > mail.head => {
                if let Some(millis) = pending.recheck_in {
                    let at = now + Duration::from_millis(millis);
                    self.talk.recheck_at = Some(self.talk.recheck_at.map_or(at, |earlier| earlier.min(at)));
                }
                mail.pending.insert(pending.seq, pending);
            }
            _ => {}
        }
    }

    pub fn fetched(&mut self, state: Result<SeatState>, now: Time) {
        self.talk.fetching = false;
        let early = std::mem::take(&mut self.talk.early);
        let Some(state) = self.noting_failure(state, now) else { return };
        let mut mail = Mail {
            mode: state.agent.mode,
            midturn: state.agent.midturn,
            pending: BTreeMap::new(),
            owed: state.owed,
            tasks: state.tasks,
            head: state.head,
            more: state.more,
        };
        let newer = early.into_iter().filter(|pending| pending.seq > state.head);
        mail.pending.extend(state.pending.into_iter().chain(newer).map(|pending| (pending.seq, pending)));
        let soonest = mail.pending.values().filter_map(|pending| pending.recheck_in).min();
        self.talk.recheck_at = soonest.map(|millis| now + Duration::from_millis(millis));
        self.marks.retain(|seq, _| mail.pending.contains_key(seq));
        (self.role, self.mail) = (state.agent.role, Some(mail));
    }

    pub fn acked(&mut self, seqs: Result<Vec<Seq>>, now: Time) {
        self.talk.acking = false;
        for seq in self.noting_failure(seqs, now).unwrap_or_default() {
            self.received.remove(&seq);
            self.forget(seq);
        }
    }

    pub fn reported(&mut self, outcome: Result<bool>, now: Time) {
        let was_away = self.talk.reported.is_some_and(|(presence, _)| presence == Presence::NoSession);
        // A restore ends every presence.
        let is_moot = outcome.as_ref().is_err_and(|error| error.code == Code::EpochChanged);
        self.is_away = (self.noting_failure(outcome, now).is_some() || is_moot) && was_away;
    }

    pub fn forget(&mut self, seq: Seq) {
        self.marks.remove(&seq);
        if let Some(mail) = &mut self.mail {
            mail.pending.remove(&seq);
            self.talk.is_current &= !mail.more;
        }
    }

    /// Any failure leaves all in doubt. Reporting again is also how a seat that is gone is found out.
    pub fn noting_failure<T>(&mut self, result: Result<T>, now: Time) -> Option<T> {
        if result.is_err() {
            self.start_over();
            self.talk.failures += 1;
            self.talk.retry_at = now + backoff(Duration::from_millis(250), self.talk.failures, Duration::from_secs(10));
        } else if self.mail.is_some() {
            self.talk.failures = 0;
        }
        result.ok()
    }

    pub fn claim(&self, session: &SessionKey, seqs: Vec<Seq>) -> Claim {
        let (holder, generation) = (Some(session.to_string()), Some(self.generation));
        Claim { holder, generation, seqs: Some(seqs), ..Claim::default() }
    }

    /// Asks whatever is due. `held` is what the session has been handed.
    pub fn sync(&mut self, key: &SessionKey, presence: Presence, held: Vec<Seq>, is_linked: bool, step: &mut Step) {
        if self.talk.retaking || !step.is_due(self.talk.retry_at) {
            return;
        }
        // Before the presence, since going idle with a question received tells its asker.
        if is_linked && !self.received.is_empty() && !self.talk.acking {
            self.talk.acking = true;
            step.ask(key, &self.at, Job::Ack(self.received.iter().copied().collect()));
        }
        let is_open = presence != Presence::NoSession;
        let is_told = match self.talk.reported {
            Some((told, at)) => told == presence && !(is_open && step.is_due(step.next_beat(at, HEARTBEAT))),
            None => self.is_away && !is_open,
        };
        if !is_told && (is_linked || !is_open) {
            (self.talk.reported, self.is_away) = (Some((presence, step.now)), false);
            let report = SeatPresence { agent: self.id, generation: self.generation, presence };
            step.ask(key, &self.at, Job::Report(report));
        }
        if !(is_linked && is_open) {
            return;
        }
        if !std::mem::replace(&mut self.talk.has_leases, true) && !held.is_empty() {
            let renewal = Job::Claim(step.ticket(), self.claim(key, held));
            step.ask(key, &self.at, renewal);
        }
        let has_aged = self.talk.recheck_at.is_some_and(|at| step.is_due(at));
        if !self.talk.fetching && (has_aged || !self.talk.is_current) {
            (self.talk.fetching, self.talk.is_current, self.talk.recheck_at) = (true, true, None);
            step.ask(key, &self.at, Job::Fetch);
        }
    }
}
