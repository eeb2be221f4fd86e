//! A session as others see it: the machine, commands, devices and `doctor`. Nothing here changes one.

use std::time::Duration;

use super::Session;
use crate::api::{Dialog, ModelFailure, SessionDetail};
use crate::control::{
    Holder, Obstacle, RestartPlan, Seated, SeatedPrompt, SessionInfo, SessionKey, SessionReport, Trouble,
};
use crate::daemon::machine::io::HarnessFolder;
use crate::daemon::machine::outbox::State;
use crate::daemon::machine::seats::{Seat, Seats};
use crate::envelope::notice;
use crate::harness::transcripts::LiveSession;
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::model::session::{SessionState, StateSource};
use crate::model::wake::{Presence, Weight};
use crate::model::{Name, Seq, Time};

/// Longer than any waker takes when it works.
const STUCK_AFTER: Duration = Duration::from_secs(15);
/// A message whose wake has been turned down this often is stuck, though the session is busy with each try.
const STUCK_AFTER_REFUSALS: u32 = 3;
/// A turn with no hook for this long is worth a look, if mail waits for its end.
const LONG_SILENCE: Duration = Duration::from_mins(30);

impl Session {
    pub fn key(&self) -> &SessionKey {
        &self.info.key
    }

    pub fn info(&self) -> &SessionInfo {
        &self.info
    }

    pub fn seats(&self) -> &Seats {
        &self.seats
    }

    pub fn holds(&self, seat: &SeatRef) -> bool {
        self.seats.get(seat).is_some()
    }

    pub fn is_open(&self) -> bool {
        self.closed_at.is_none()
    }

    pub fn open_process(&self) -> Option<Process> {
        self.process.filter(|_| self.is_open())
    }

    pub fn last_seen_at(&self) -> Time {
        self.closed_at.unwrap_or(self.activity.last_hook_at())
    }

    pub fn is_woken_by_script(&self) -> bool {
        self.waker.is_our_script()
    }

    /// Those whose stream it needs.
    pub fn servers_needed(&self) -> impl Iterator<Item = &Name> {
        self.seats.iter().filter(|seat| self.is_open() || seat.has_receipts_to_send()).map(|seat| &seat.at.server)
    }

    /// If it is closed, and could be resumed with no hook to say so: where to look for it, and when it closed.
    pub fn resumable_unseen(&self) -> Option<(HarnessFolder, Time)> {
        let closed_at = self.closed_at.filter(|_| self.waker.needs_no_hook())?;
        Some((HarnessFolder { harness: self.info.key.harness.clone(), path: self.info.folder.clone()? }, closed_at))
    }

    pub fn presence(&self) -> Presence {
        if !self.is_open() {
            Presence::NoSession
        } else if self.prompts.is_any_certain() {
            Presence::Waiting
        } else {
            self.activity.presence()
        }
    }

    /// What goes to the server with the presence. While the session works it hardly changes, and so costs no request.
    pub(super) fn detail(&self) -> Option<SessionDetail> {
        let presence = self.presence();
        let headless = self.waker.is_driven();
        let failure = self.failure(presence);
        let no_idle_wake = self.waker.answers_at_turn_end();
        let mut detail = SessionDetail { headless, no_idle_wake, failure, ..SessionDetail::default() };
        match presence {
            Presence::NoSession => return None,
            Presence::Working => return Some(detail),
            Presence::Waiting => {
                detail.dialog =
                    if self.prompts.is_any_certain() { Some(Dialog::Permission) } else { self.activity.dialog() };
                if detail.dialog == Some(Dialog::Permission) {
                    detail.requests = self.prompts.requests();
                }
            }
            Presence::Idle | Presence::Limited => detail.background_work = self.activity.has_background_work(),
        }
        let is_asking = detail.dialog == Some(Dialog::Question);
        detail.last_words = if is_asking { &self.remarks.question } else { &self.remarks.last_reply }.clone();
        detail.refused.clone_from(&self.remarks.refused);
        detail.last_turn_end = Some(self.activity.last_turn_end());
        Some(detail)
    }

    /// None if the turn that failed had nothing to do with a board.
    fn failure(&self, presence: Presence) -> Option<ModelFailure> {
        self.activity.failed_turns()?;
        let next_try = match self.restart_plan()? {
            RestartPlan::NotOurs => return None,
            RestartPlan::At(at) => Some(at).filter(|_| presence != Presence::Working),
            RestartPlan::Held | RestartPlan::AwaitsServer | RestartPlan::GivenUp => None,
        };
        Some(ModelFailure { why: self.remarks.failure.clone(), next_try })
    }

    pub fn is_catching_up_on_prompts(&self) -> bool {
        self.prompts.is_catching_up()
    }

    pub fn seated_prompts(&self) -> impl Iterator<Item = SeatedPrompt> {
        let open = self.prompts.iter().filter(|_| self.presence() == Presence::Waiting);
        open.map(|prompt| SeatedPrompt { seats: self.seats.refs(), prompt: prompt.clone() })
    }

    pub fn as_seated(&self) -> Seated {
        // With no hook and no process to go by, that it has closed is only a guess, and it may be what is calling.
        if !self.is_open() && (self.has_hooks || self.info.pid.is_some()) {
            return Seated::closed();
        }
        Seated {
            closed: false,
            seats: self.seats.refs(),
            project: self.info.project.clone(),
            subagent: self.activity.is_in_subagent(),
            hooked: self.has_hooks,
        }
    }

    pub fn as_holder(&self) -> Holder {
        Holder { session: self.info.clone(), presence: self.presence(), has_answered: self.has_answered }
    }

    /// None unless it is open and its end cannot be missed.
    pub fn live_session(&self) -> Option<LiveSession> {
        self.open_process().filter(|_| self.has_hooks)?;
        let state = if self.activity.is_waiting_for_person() {
            SessionState::Waiting
        } else if self.activity.is_in_turn() {
            SessionState::Working
        } else {
            SessionState::Idle
        };
        let source = if self.waker.is_driven() { StateSource::Runner } else { StateSource::Hooks };
        Some(LiveSession { state, source, attended: !self.waker.is_driven() })
    }

    /// Tells the agent who it is in this seat, and what it owes.
    pub(super) fn reminder(&self, seat: &Seat) -> String {
        let (owed, tasks) = seat.mailbox.snapshot().map(|it| (&it.owed[..], &it.tasks[..])).unwrap_or_default();
        notice::reminder(&seat.at.board, &seat.at.agent, Some(&seat.role), &self.seats.flags(&seat.at), owed, tasks)
    }

    pub(super) fn restart_plan(&self) -> Option<RestartPlan> {
        self.recovery.plan(&self.seats, self.waker.is_driven())
    }

    /// The messages that wake and have started no turn yet, whether or not a wake is out for them.
    pub(super) fn mail_that_should_wake(&self) -> Vec<(SeatRef, Seq)> {
        let mut mail = self.outbox.waking_mail_in(State::Sent, &self.seats);
        for seat in self.seats.iter() {
            mail.extend(self.outbox.waking_mail(seat).into_iter().map(|seq| (seat.at.clone(), seq)));
        }
        mail
    }

    pub fn diagnose(&self, now: Time) -> SessionReport {
        let (stuck, obstacle) = self.stuck_mail(now);
        let mut troubles = Vec::from_iter((!stuck.is_empty()).then_some(Trouble::NotWoken(obstacle)));
        if let (Some(since), Some(restart)) = (self.recovery.outage_began_at(), self.restart_plan())
            && self.activity.idle_since().is_some()
        {
            troubles.push(Trouble::ModelFails { since, restart });
        }
        let is_mail_in_turn = !self.outbox.waking_mail_in(State::InTurn, &self.seats).is_empty();
        if is_mail_in_turn || !self.mail_that_should_wake().is_empty() {
            troubles.extend(self.what_holds_mail_up(now));
        }
        for seat in self.seats.iter() {
            let unreadable = |error: &_| Trouble::MailUnreadable { seat: seat.at.clone(), error: Clone::clone(error) };
            troubles.extend(seat.lasting_error(now).map(unreadable));
            troubles.extend(backlog(seat));
        }
        SessionReport {
            key: self.info.key.clone(),
            seats: self.seats.refs(),
            presence: self.presence(),
            hooked: self.has_hooks,
            stuck,
            troubles,
        }
    }

    /// For a session that is not idle.
    fn what_holds_mail_up(&self, now: Time) -> Option<Trouble> {
        if let Some(since) = self.activity.waiting_for_person_since() {
            return (now >= since + STUCK_AFTER).then_some(Trouble::Dialog { since });
        }
        let since = self.activity.last_hook_at();
        (self.presence() == Presence::Working && now >= since + LONG_SILENCE).then_some(Trouble::SilentTurn { since })
    }

    /// What should have woken this session a while ago, and the likeliest reason that it has not.
    fn stuck_mail(&self, now: Time) -> (Vec<Seq>, Obstacle) {
        let refusals =
            |(at, seq): &(SeatRef, Seq)| self.seats.get(at).map_or(0, |it| it.mailbox.history(*seq).refusals.failures);
        let may_wait_until = self.model_rests_until().max(self.expects_prompt_until.unwrap_or_default());
        let is_overdue = self.unwoken_since.is_some_and(|since| now >= since.max(may_wait_until) + STUCK_AFTER);
        let mut stuck = self.mail_that_should_wake();
        stuck.retain(|message| is_overdue || refusals(message) >= STUCK_AFTER_REFUSALS);

        let is_wake_out = self.outbox.deliveries.in_state(State::Sent).next().is_some();
        let obstacle = if is_wake_out || stuck.iter().any(|message| refusals(message) > 0) {
            Obstacle::NoTurnStarted
        } else if self.waker.is_ready(now) {
            Obstacle::ClaimFails
        } else {
            Obstacle::NoHookParked
        };
        (stuck.into_iter().map(|(_, seq)| seq).collect(), obstacle)
    }
}

fn backlog(seat: &Seat) -> Option<Trouble> {
    let snapshot = seat.mailbox.snapshot().filter(|_| seat.passed_over_through > 0)?;
    let listed = seat.mailbox.unread().filter(|it| it.weight == Weight::Ambient && it.seq <= seat.passed_over_through);
    let count = listed.count() + snapshot.unlisted_quiet;
    (count > 0).then(|| Trouble::Backlog { seat: seat.at.clone(), count })
}
