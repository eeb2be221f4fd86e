//! Asking the harness itself what a session is doing: when to ask, and how far to trust the last answer.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::api::Dialog;
use crate::daemon::machine::io::{HarnessRequest, RequestId};
use crate::daemon::machine::step::Step;
use crate::harness::{Probe, Status};
use crate::model::Time;

const USUAL_INTERVAL: Duration = Duration::from_secs(2);
const SHORT_INTERVAL: Duration = Duration::from_millis(500);
/// An answer older than this is asked for again before a wake.
const FRESH_FOR: Duration = Duration::from_millis(100);
/// Longer than a push can hold up the probes that queue behind it.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(40);
/// A permission's hook comes a moment before the dialog is on the screen.
const DIALOG_OPENS_WITHIN: Duration = Duration::from_secs(1);

/// Saved to the journal. Fields marked `skip` are lost when the daemon restarts.
#[derive(Default, Serialize, Deserialize)]
pub struct StatusWatch {
    /// The harness has known of the session, so its not knowing means that the session is gone.
    is_known_to_harness: bool,
    /// None if a hook has come since the harness was last asked.
    #[serde(skip)]
    answer: Option<Answer>,
    #[serde(skip)]
    question: Option<Question>,
    #[serde(skip)]
    needs_fresh_answer: bool,
    #[serde(skip)]
    last_hook_at: Time,
    /// What the last hook said is opening, until the harness says that nothing is open.
    #[serde(skip)]
    hooked_dialog: Option<Dialog>,
}

#[derive(Clone, Copy)]
struct Answer {
    status: Status,
    dialog: Option<Dialog>,
    /// The first and the last time in a row that the harness gave it.
    since: Time,
    at: Time,
}

struct Question {
    id: RequestId,
    probe: Probe,
    asked_at: Time,
    /// A hook has come since, so the answer may be older than what the hook said.
    is_outdated: bool,
}

/// What the next answer is wanted for, which decides how soon it is asked for.
pub enum Interest {
    /// Whether the running turn has ended with no hook. It is pressing while a delivery depends on that turn.
    TurnEnd {
        is_pressing: bool,
    },
    /// No turn is running, and the harness has yet to agree.
    BecomingIdle {
        not_before: Time,
    },
    StillIdle,
}

/// The deliveries that only the harness can account for.
#[derive(Clone, Copy)]
pub struct Untraced<'a> {
    pub push_key: Option<&'a str>,
    pub prompt_id: Option<&'a str>,
}

impl StatusWatch {
    pub fn status(&self) -> Option<Status> {
        self.answer.map(|answer| answer.status)
    }

    /// Since when the harness has given this status and no other, with no hook in between.
    pub fn has_said(&self, status: Status) -> Option<Time> {
        self.answer.filter(|answer| answer.status == status).map(|answer| answer.since)
    }

    pub fn is_known_to_harness(&self) -> bool {
        self.is_known_to_harness
    }

    pub fn is_waiting_for_person(&self) -> bool {
        self.dialog().is_some()
    }

    /// A dialog that nothing names is taken for a permission prompt.
    pub fn dialog(&self) -> Option<Dialog> {
        let waiting = self.answer.filter(|answer| answer.status == Status::Waiting);
        self.hooked_dialog.or(waiting.map(|answer| answer.dialog.unwrap_or(Dialog::Permission)))
    }

    /// The daemon's start, if no hook has come since.
    pub fn last_hook_at(&self) -> Time {
        self.last_hook_at
    }

    pub fn note_hook(&mut self, dialog: Option<Dialog>, now: Time) {
        self.answer = None;
        self.last_hook_at = now;
        self.hooked_dialog = dialog;
        if let Some(question) = &mut self.question {
            question.is_outdated = true;
        }
    }

    /// Returns what was asked, unless the answer is no longer worth having.
    pub fn note_answer(&mut self, id: RequestId, status: Status, dialog: Option<Dialog>, now: Time) -> Option<Probe> {
        let question = self.question.take_if(|question| question.id == id).filter(|it| !it.is_outdated)?;
        self.answer = Some(Answer { status, dialog, since: self.has_said(status).unwrap_or(now), at: now });
        self.needs_fresh_answer = false;
        if status != Status::Unknown {
            self.is_known_to_harness = true;
            if status != Status::Waiting && now >= self.last_hook_at + DIALOG_OPENS_WITHIN {
                self.hooked_dialog = None;
            }
        }
        Some(question.probe)
    }

    /// Silence is counted from now, for a session that no hook has told this daemon of.
    pub fn begin_if_new(&mut self, now: Time) {
        if self.last_hook_at == Time::default() {
            self.last_hook_at = now;
        }
    }

    /// A harness that does not answer is treated as one that cannot be asked.
    pub fn give_up_on_lost_answer(&mut self, step: &mut Step) {
        if let Some(question) = &self.question
            && step.is_due(question.asked_at + ANSWER_TIMEOUT)
        {
            self.note_answer(question.id, Status::Unknown, None, step.now);
        }
    }

    /// False if there is none, and then one is asked for at once.
    pub fn require_fresh_answer(&mut self, now: Time) -> bool {
        let is_fresh = self.answer.is_some_and(|answer| now <= answer.at + FRESH_FOR);
        self.needs_fresh_answer = !is_fresh;
        is_fresh
    }

    pub fn probe_if_due(&mut self, interest: Interest, untraced: Untraced, step: &mut Step) {
        let is_tracing = untraced.push_key.is_some() || untraced.prompt_id.is_some();
        if self.question.is_some() || !step.is_due(self.next_probe_at(interest, is_tracing, step)) {
            return;
        }
        let id = step.new_request_id();
        let probe = Probe {
            push_key: untraced.push_key.map(str::to_owned),
            prompt_id: untraced.prompt_id.map(str::to_owned),
            was_known: self.is_known_to_harness,
        };
        step.ask_harness(HarnessRequest::Probe(id, probe.clone()));
        self.question = Some(Question { id, probe, asked_at: step.now, is_outdated: false });
        step.set_alarm(step.now + ANSWER_TIMEOUT);
    }

    fn next_probe_at(&self, interest: Interest, is_tracing: bool, step: &Step) -> Time {
        let since_hook = step.now.since(self.last_hook_at);
        match (interest, self.answer) {
            (Interest::TurnEnd { is_pressing }, answer) => {
                let is_pressing = is_pressing || self.status() == Some(Status::Idle);
                let is_soon = is_pressing && since_hook < 2 * USUAL_INTERVAL;
                answer.map_or(self.last_hook_at, |answer| answer.at)
                    + if is_soon { SHORT_INTERVAL } else { USUAL_INTERVAL }
            }
            (Interest::BecomingIdle { not_before }, None) => not_before,
            // A harness calls itself busy until its last hook has ended, which is usually a matter of milliseconds.
            (Interest::BecomingIdle { .. }, Some(answer)) => {
                answer.at + (since_hook / 4).clamp(Duration::from_millis(10), USUAL_INTERVAL)
            }
            (Interest::StillIdle, Some(answer)) if !self.needs_fresh_answer => match is_tracing {
                true => answer.at + SHORT_INTERVAL,
                false => step.next_beat(answer.at, USUAL_INTERVAL),
            },
            (Interest::StillIdle, _) => step.now,
        }
    }
}
