//! The life of one delivery after its claim: the states, what moves it between them, and each one's deadline.
//!
//! `docs/delivery.md` has the drawing.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::compose::Portion;
use crate::daemon::machine::activity::{Ending, TurnEnd, TurnEvent, TurnId};
use crate::daemon::machine::io::{CallId, HookCall};
use crate::harness::PushStatus;
use crate::home::credentials::SeatRef;
use crate::model::{Seq, Time};

/// How long a hook, or the harness's own record, may lag behind the end of the turn that it tells of.
const LATE_NEWS: Duration = Duration::from_secs(3);

/// One text that was handed to a session. Saved to the journal, which is why it holds numbers and never the text.
#[derive(Serialize, Deserialize)]
pub struct Delivery {
    /// The messages in it, for each seat. A restart has none.
    pub contents: Vec<(SeatRef, Vec<Seq>)>,
    /// For each seat whose backlog it digests, the number up to which quiet messages are passed over.
    #[serde(default)]
    pub passes_over: Vec<(SeatRef, Seq)>,
    /// The seats whose mail it was sent for. That of the others only rode along.
    #[serde(default)]
    pub sent_for: Vec<SeatRef>,
    #[serde(flatten)]
    pub handover: Handover,
    #[serde(rename = "stage")]
    state: State,
    /// When it entered that state.
    since: Time,
    /// The opening tag by which a wake's prompt is known, and those of its nudges. They hold nobody's words.
    tags: Vec<String>,
    /// The wake's last opening tag. An earlier wake that began with the same message, and comes late, lacks it.
    #[serde(default)]
    last_tag: Option<String>,
    #[serde(skip)]
    nudged_at: Time,
    /// The turn that it was shown in.
    turn: TurnId,
    /// How many more model answers prove that one held it. With none, any sign of an answer does.
    answers_needed: u8,
    /// The model has answered in a later turn. That is its receipt, if it turns out to be in the conversation.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    has_later_answer: bool,
}

/// How a text left the daemon.
#[derive(Serialize, Deserialize)]
pub struct Handover {
    #[serde(rename = "via")]
    pub route: Route,
    /// The run of the hook that took it, or the key that it was pushed under.
    #[serde(rename = "carrier")]
    pub id: String,
    #[serde(skip)]
    call: Option<CallId>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Route {
    #[serde(rename = "waiter")]
    ParkedHook,
    Push,
    TurnEnd,
    TypedPrompt,
    Boundary,
}

/// The names in the journal are the first release's.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum State {
    /// A wake is out, and no prompt has held it yet.
    #[serde(rename = "released")]
    Sent,
    /// It is in the turn that is running.
    #[serde(rename = "shown")]
    InTurn,
    /// Its turn ended with no word, as that of a blocked prompt does. A late hook may still say otherwise.
    #[serde(rename = "doubted")]
    Unconfirmed,
    /// It is in the conversation, and the model has not answered. It is at rest: it is not sent there again, it holds
    /// up no other delivery, and the model's next answer is its receipt.
    #[serde(rename = "kept")]
    Unanswered,
}

/// Anything that can move a delivery.
pub enum Evidence<'a> {
    Turn(&'a TurnEvent),
    /// What the harness says of the wake that was pushed under this key.
    Push {
        key: &'a str,
        status: PushStatus,
        is_idle: bool,
    },
    PushRefused {
        key: &'a str,
    },
    /// The harness says that the prompt with this id is in the conversation.
    PromptFound {
        id: &'a str,
    },
    /// The reply to this call could not be written.
    CallLost(CallId),
    /// This run of a hook calls a second time, so the first reply never reached it.
    HookRepeated {
        run_id: &'a str,
    },
    SessionClosed,
}

pub enum Transition {
    Stay,
    Become(State),
    Received,
    TakeBack(Loss),
}

/// Why a delivery is taken back.
#[derive(Clone, Copy, PartialEq)]
pub enum Loss {
    /// It never reached the harness, or was taken out of the conversation again.
    Unshown,
    /// The harness turned it down.
    Refused,
    /// Nothing says whether the conversation holds it, so its next delivery is marked as a second one.
    Unknown,
}

/// What a deadline depends on, besides the delivery itself.
#[derive(Clone, Copy)]
pub struct Circumstances {
    pub idle_since: Option<Time>,
    pub is_in_turn: bool,
    pub start_timeout: Duration,
    pub may_trace_deliveries: bool,
    /// Whether any hook of the session has ever reached the daemon.
    pub has_hooks: bool,
}

impl Handover {
    pub fn through_hook(route: Route, hook: HookCall) -> Handover {
        Handover { route, id: hook.run_id, call: Some(hook.call) }
    }

    pub fn pushed(key: String) -> Handover {
        Handover { route: Route::Push, id: key, call: None }
    }
}

impl Delivery {
    /// A wake, which will be known by the prompt that holds its opening tags.
    pub fn sent(portions: &[Portion], handover: Handover, opening_tags: &[String], now: Time) -> Delivery {
        Delivery {
            contents: portions.iter().map(|it| (it.seat.clone(), it.seqs.clone())).collect(),
            passes_over: portions.iter().filter_map(|it| Some((it.seat.clone(), it.passes_over_through?))).collect(),
            sent_for: portions.iter().filter(|it| it.is_pressing).map(|it| it.seat.clone()).collect(),
            handover,
            state: State::Sent,
            since: now,
            tags: Vec::from_iter(opening_tags.first().cloned()),
            last_tag: opening_tags.last().cloned(),
            nudged_at: now,
            turn: None,
            answers_needed: 0,
            has_later_answer: false,
        }
    }

    /// A text that a hook adds to the running turn.
    pub fn in_turn(portions: &[Portion], handover: Handover, turn: TurnId, answers_needed: u8, now: Time) -> Delivery {
        Delivery { state: State::InTurn, turn, answers_needed, ..Delivery::sent(portions, handover, &[], now) }
    }

    pub fn state(&self) -> State {
        self.state
    }

    pub fn enter(&mut self, state: State, now: Time) {
        self.state = state;
        self.since = now;
    }

    pub fn is_wake_with(&self, prompts_tags: &[String]) -> bool {
        let Some((first_tag, nudges)) = self.tags.split_first().filter(|_| self.state == State::Sent) else {
            return false;
        };
        let holds_wake = self.last_tag.iter().chain([first_tag]).all(|tag| prompts_tags.contains(tag));
        holds_wake || nudges.iter().any(|tag| prompts_tags.contains(tag))
    }

    /// Whether it was pushed, and only the harness can say where it is.
    pub fn is_untraced_push(&self) -> bool {
        self.handover.route == Route::Push && matches!(self.state, State::Sent | State::Unconfirmed)
    }

    /// The id of the prompt that it came with, if only the harness can say whether that is in the conversation.
    pub fn untraced_prompt(&self) -> Option<&str> {
        let came_with_prompt = matches!(self.handover.route, Route::ParkedHook | Route::TypedPrompt);
        self.turn.as_deref().filter(|_| came_with_prompt && self.state == State::Unconfirmed)
    }

    pub fn nudges(&self) -> u32 {
        self.tags.len().saturating_sub(1) as u32
    }

    /// Of a wake that is still out.
    pub fn sent_at(&self) -> Time {
        self.since
    }

    pub fn last_sent_at(&self) -> Time {
        self.since.max(self.nudged_at)
    }

    pub fn note_nudge(&mut self, tags: Vec<String>, now: Time) {
        self.tags.extend(tags);
        self.nudged_at = now;
    }

    /// When it leaves its state if no evidence comes, and where it goes then.
    ///
    /// A wake may queue behind a turn, so the deadlines that wait for one count only idle time. The turn itself has a
    /// deadline, in `activity`.
    pub fn deadline(&self, session: Circumstances) -> Option<(Time, Transition)> {
        let after_idle = session.idle_since.map(|idle| idle.max(self.since) + session.start_timeout);
        let is_pushed = self.handover.route == Route::Push;
        match self.state {
            // With no hooks, a wake that did start its turn looks just the same, and would be sent again for ever.
            State::Sent if is_pushed && !session.has_hooks => {
                Some((after_idle?, Transition::Become(State::Unanswered)))
            }
            State::Sent => Some((after_idle?, Transition::TakeBack(Loss::Unknown))),
            State::InTurn if session.is_in_turn => None,
            State::InTurn => Some((self.since, Transition::Become(State::Unconfirmed))),
            State::Unconfirmed if is_pushed && session.may_trace_deliveries => {
                Some((after_idle?, Transition::TakeBack(Loss::Unknown)))
            }
            // The hooks of a busy turn can outdate every answer of the harness.
            State::Unconfirmed if self.untraced_prompt().is_some() && session.may_trace_deliveries => {
                Some((session.idle_since?.max(self.since) + LATE_NEWS, Transition::TakeBack(Loss::Unknown)))
            }
            State::Unconfirmed => Some((self.since + LATE_NEWS, Transition::TakeBack(Loss::Unknown))),
            State::Unanswered => None,
        }
    }

    pub fn weigh(&mut self, evidence: &Evidence, now: Time) -> Transition {
        use {State::*, Transition::*};
        let Handover { route, id, call } = &self.handover;
        match (evidence, self.state) {
            (Evidence::Turn(event), _) => self.weigh_turn_event(event),

            (Evidence::CallLost(lost), _) if *call == Some(*lost) => TakeBack(Loss::Unshown),
            (Evidence::HookRepeated { run_id }, _) if id == run_id => TakeBack(Loss::Unshown),
            (Evidence::PushRefused { key }, Sent) if id == key => TakeBack(Loss::Refused),

            (Evidence::Push { key, status, is_idle }, Sent | Unconfirmed) if id == key => match status {
                PushStatus::Answered => Received,
                PushStatus::InConversation if *is_idle => Become(Unanswered),
                PushStatus::Absent if now >= self.since + LATE_NEWS => TakeBack(Loss::Refused),
                _ => Stay,
            },

            (Evidence::PromptFound { id }, _) if self.untraced_prompt() == Some(id) => match self.has_later_answer {
                true => Received,
                false => Become(Unanswered),
            },

            // A pushed wake can outlive the terminal in the harness's queue, so it is asked after on a resume.
            (Evidence::SessionClosed, InTurn) if *route == Route::Push => Become(Unconfirmed),
            (Evidence::SessionClosed, Sent | InTurn | Unconfirmed) if *route != Route::Push => TakeBack(Loss::Unknown),

            _ => Stay,
        }
    }

    fn weigh_turn_event(&mut self, event: &TurnEvent) -> Transition {
        use {State::*, Transition::*};
        match (event, self.state) {
            (TurnEvent::Prompted { tags, turn, is_running }, Sent) if self.is_wake_with(tags) => {
                self.turn.clone_from(turn);
                Become(if *is_running { InTurn } else { Unconfirmed })
            }
            (_, Sent) => Stay,

            (TurnEvent::UnnamedTurnBegins, Unconfirmed) if self.turn.is_none() => TakeBack(Loss::Unknown),

            // A later turn's request holds the whole conversation.
            (TurnEvent::ModelActed { turn, is_running, .. }, Unanswered) if *turn != self.turn || turn.is_none() => {
                if *is_running {
                    Received
                } else {
                    Stay
                }
            }
            (TurnEvent::ModelActed { turn, is_running, is_answer }, _) if *turn == self.turn => {
                if self.is_proved_by_model(*is_running, *is_answer) { Received } else { Stay }
            }

            (TurnEvent::Ended(end), Unanswered) if end.ending.is_clean() && end.was_running => Received,
            (TurnEvent::Ended(end), _) if end.turn == self.turn => self.after_own_turn(end),

            (TurnEvent::ModelActed { is_running, .. }, Unconfirmed) => {
                self.has_later_answer |= is_running;
                Stay
            }
            (TurnEvent::Ended(end), Unconfirmed) => {
                self.has_later_answer |= end.ending.is_clean() && end.was_running;
                Stay
            }

            _ => Stay,
        }
    }

    fn is_proved_by_model(&mut self, is_running: bool, is_answer: bool) -> bool {
        if self.answers_needed == 0 {
            // After its turn has ended, a hook may be telling of a step that came before this boundary.
            return is_running || self.handover.route != Route::Boundary;
        }
        self.answers_needed -= u8::from(is_answer);
        self.answers_needed == 0
    }

    fn after_own_turn(&self, end: &TurnEnd) -> Transition {
        use {State::*, Transition::*};
        match end.ending {
            Ending::Stop | Ending::StopAmidWork => Received,
            _ if self.state == Unanswered => Stay,
            // Had the model answered, what came with the prompt would have been received by now.
            Ending::Interrupted { rewinds: true } if self.handover.route == Route::TypedPrompt => {
                TakeBack(Loss::Unshown)
            }
            Ending::Silent if !end.has_output => Become(Unconfirmed),
            Ending::Silent | Ending::Interrupted { .. } | Ending::Failed => Become(Unanswered),
        }
    }
}
