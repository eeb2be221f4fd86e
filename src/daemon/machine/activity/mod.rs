//! What a session is doing. Its hooks tell of its turns, and the harness is asked as well, since hooks leave things
//! out: a blocked prompt is followed by none, and a queued prompt starts its turn with none.
//!
//! Nothing here knows about mail. It reports [`TurnEvent`]s, from which the outbox learns what became of a delivery.

mod status;
mod turns;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use self::status::Untraced;
use self::status::{Interest, StatusWatch};
use self::turns::Turns;
pub use self::turns::{Ending, SignalMeaning, TurnEnd, TurnEvent, TurnId};
use super::io::RequestId;
use super::step::Step;
use super::waker::Profile;
use crate::api::Dialog;
use crate::control::{Hook, Signal};
use crate::harness::{ProbeAnswer, PushStatus, Status};
use crate::model::wake::Presence;
use crate::model::{Name, Time};

/// A turn is over, though no hook said so, once the harness has called itself idle for this long.
const IDLE_ENDS_TURN: Duration = Duration::from_secs(1);
/// How long a turn is believed to go on when only one side says so: the hooks, of a harness that cannot be asked, or
/// the harness, with no hook. Longer than a harness lets one tool run by default.
const UNCONFIRMED_TURN_LIMIT: Duration = Duration::from_mins(15);

/// Saved to the journal. Fields marked `skip` are lost when the daemon restarts.
#[derive(Default, Serialize, Deserialize)]
pub struct Activity {
    turns: Turns,
    #[serde(default)]
    watch: StatusWatch,
    #[serde(skip)]
    idle_since: Option<Time>,
}

/// What a probe's answer means for the session.
#[derive(Default)]
pub struct ProbeMeaning {
    /// False if a hook has come since the harness was asked, so that the answer is ignored.
    pub is_current: bool,
    pub is_gone: bool,
    pub is_idle: bool,
    pub events: Vec<TurnEvent>,
    /// The key of the pushed wake that was asked about, and what became of it.
    pub push: Option<(String, PushStatus)>,
    /// The id of the prompt that was asked about, if it is in the conversation.
    pub found_prompt: Option<String>,
}

impl Activity {
    pub fn beginning_at(now: Time) -> Activity {
        let mut activity = Activity::default();
        activity.watch.begin_if_new(now);
        activity
    }

    /// None unless a turn could be started now. It is as of the last [`Activity::refresh`].
    pub fn idle_since(&self) -> Option<Time> {
        self.idle_since
    }

    pub fn is_in_turn(&self) -> bool {
        self.turns.running().is_some()
    }

    pub fn turn_id(&self) -> TurnId {
        self.turns.running().and_then(|turn| turn.id.clone())
    }

    pub fn is_in_subagent(&self) -> bool {
        self.turns.running().is_some_and(|turn| turn.subagents > 0)
    }

    /// The agents that have had their one urgent message in this turn.
    pub fn urgent_senders(&self) -> &[Name] {
        self.turns.running().map_or(&[], |turn| &turn.urgent_from)
    }

    pub fn is_waiting_for_person(&self) -> bool {
        self.watch.is_waiting_for_person()
    }

    pub fn dialog(&self) -> Option<Dialog> {
        self.watch.dialog()
    }

    /// The harness has been asked since the last hook, and neither of them speaks of a dialog.
    pub fn is_known_to_have_no_dialog(&self) -> bool {
        self.watch.status().is_some() && !self.is_waiting_for_person()
    }

    pub fn has_background_work(&self) -> bool {
        self.turns.is_busy_elsewhere()
    }

    pub fn last_turn_end(&self) -> Time {
        self.turns.ended_at()
    }

    pub fn note_dialog_answered(&mut self, now: Time) {
        self.watch.note_hook(None, now);
    }

    pub fn waiting_for_person_since(&self) -> Option<Time> {
        self.is_waiting_for_person().then(|| self.watch.has_said(Status::Waiting).unwrap_or(self.last_hook_at()))
    }

    pub fn does_harness_say_idle(&self) -> bool {
        self.watch.status() == Some(Status::Idle)
    }

    pub fn last_hook_at(&self) -> Time {
        self.watch.last_hook_at()
    }

    /// Whether the harness can say what became of a delivery, or has yet to be asked if it can.
    pub fn may_trace_deliveries(&self) -> bool {
        self.watch.is_known_to_harness() || self.watch.status().is_none()
    }

    /// When the last turn ended, if it and perhaps others before it ended in a failed model call; and how many did.
    pub fn failed_turns(&self) -> Option<(Time, u32)> {
        self.turns.failed()
    }

    /// The earliest that a wake may follow the last turn.
    pub fn next_wake_at(&self) -> Time {
        self.turns.next_wake_at()
    }

    pub fn presence(&self) -> Presence {
        if self.is_waiting_for_person() {
            Presence::Waiting
        } else if self.idle_since.is_none() {
            Presence::Working
        } else if self.failed_turns().is_some() {
            Presence::Limited
        } else {
            Presence::Idle
        }
    }

    /// Whether a parked hook only says again how a turn ended, as it does on each call to a new daemon.
    pub fn is_old_news(&self, hook: &Hook) -> bool {
        hook.park.is_some() && hook.signal.as_ref().is_some_and(|signal| self.turns.has_heard_end(signal, &hook.turn))
    }

    /// `is_wake` says that a prompt is a wake of ours.
    pub fn note_signal(&mut self, signal: &Signal, hook: &Hook, is_wake: bool, now: Time) -> SignalMeaning {
        let dialog = match signal {
            Signal::Permission => Some(Dialog::Permission),
            Signal::Question => Some(Dialog::Question),
            _ => None,
        };
        self.watch.note_hook(dialog, now);
        self.idle_since = None;
        self.turns.note_signal(signal, hook, is_wake, now)
    }

    pub fn note_urgent_senders(&mut self, senders: Vec<Name>) {
        self.turns.note_urgent_senders(senders);
    }

    /// The turn that has just ended goes on after all, because its last hook was answered with a wake.
    pub fn continue_last_turn(&mut self) {
        self.turns.continue_last();
        self.idle_since = None;
    }

    pub fn note_probe(&mut self, id: RequestId, answer: ProbeAnswer, now: Time) -> ProbeMeaning {
        let is_idle = matches!(answer.status, Status::Idle | Status::Failed);
        let status = if is_idle { Status::Idle } else { answer.status };
        let Some(probe) = self.watch.note_answer(id, status, answer.dialog, now) else {
            return ProbeMeaning::default();
        };
        if is_idle {
            self.turns.note_harness_idle();
        }
        let has_ended = self.watch.has_said(Status::Idle).is_some_and(|since| now >= since + IDLE_ENDS_TURN);
        let ending = if answer.status == Status::Failed { Ending::Failed } else { Ending::Silent };
        ProbeMeaning {
            is_current: true,
            is_gone: answer.status == Status::Gone,
            is_idle,
            events: if has_ended { self.turns.end_with_no_hook(ending, now) } else { Vec::new() },
            push: probe.push_key.map(|key| (key, answer.push)),
            found_prompt: probe.prompt_id.filter(|_| answer.has_prompt),
        }
    }

    /// Enforces the deadlines of a turn and of a probe, and works out whether the session is idle.
    pub fn refresh(&mut self, profile: Profile, step: &mut Step) -> Vec<TurnEvent> {
        self.watch.begin_if_new(step.now);
        self.watch.give_up_on_lost_answer(step);
        let mut has_lasted = |status: Status| {
            self.watch.has_said(status).is_some_and(|since| step.is_due(since + UNCONFIRMED_TURN_LIMIT))
        };
        let may_be_over = profile.may_miss_turn_end && self.is_in_turn() && !self.is_waiting_for_person();
        // With work in the background the harness calls itself busy after a blocked prompt too.
        let is_busy_no_proof =
            self.turns.has_left_work_running() && self.turns.running().is_some_and(|it| !it.has_output);
        let is_over = may_be_over && (has_lasted(Status::Unknown) || (is_busy_no_proof && has_lasted(Status::Busy)));
        let harness_is_free = match self.watch.status() {
            Some(Status::Idle | Status::Unknown) => true,
            Some(Status::Busy) => self.turns.is_busy_elsewhere() || has_lasted(Status::Busy),
            _ => false,
        };
        let events = if is_over { self.turns.end_with_no_hook(Ending::Silent, step.now) } else { Vec::new() };
        let is_idle = !self.is_in_turn() && (harness_is_free || !profile.needs_idle_status);
        self.idle_since = is_idle.then(|| self.idle_since.unwrap_or(step.now));
        events
    }

    /// Whether the harness has called the session idle just now. If not, it is asked again.
    pub fn confirm_idle(&mut self, profile: Profile, now: Time) -> bool {
        !profile.needs_idle_status || self.watch.require_fresh_answer(now)
    }

    pub fn probe_if_due(&mut self, profile: Profile, has_mail_in_turn: bool, untraced: Untraced, step: &mut Step) {
        if !profile.needs_idle_status && !profile.may_miss_turn_end {
            return;
        }
        let interest = match self.idle_since {
            _ if self.is_in_turn() => Interest::TurnEnd { is_pressing: has_mail_in_turn },
            None => Interest::BecomingIdle { not_before: self.turns.next_wake_at() },
            Some(_) => Interest::StillIdle,
        };
        self.watch.probe_if_due(interest, untraced, step);
    }
}
