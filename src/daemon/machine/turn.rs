//! What a session's hooks say of its turns, and what that proves about the parcels in them.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::choose::Occasion;
use super::io::Step;
use super::parcel::{Parcel, Return, Stage, Via};
use super::session::Session;
use crate::control::Signal;
use crate::model::{Name, Time};

/// Hooks run side by side, so one may come after those of the next few turns.
const REMEMBERED: usize = 8;
/// Between a turn and the prompt that was typed during it, a harness looks idle for an instant.
const QUEUED_PROMPT_GAP: Duration = Duration::from_millis(300);

#[derive(Default, Serialize, Deserialize)]
pub struct Turns {
    pub running: Option<Turn>,
    /// Newest last.
    ended: Vec<String>,
    /// The newest may go on: a hook of the user's can overrule a stop, and a harness can retry a failed call.
    may_go_on: bool,
    /// How many turns in a row have ended in a failed model call.
    pub failures: u32,
    /// Since the last tool call or typed prompt. A wake that is not quick is not counted, and clears nothing.
    pub quick_wakes: u32,
    pub ended_at: Time,
    pub calm_at: Time,
    /// Work in the background is why the harness calls itself busy between turns.
    #[serde(default)]
    pub is_busy_elsewhere: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Turn {
    pub id: Option<String>,
    has_output: bool,
    has_queued_prompt: bool,
    pub subagents: u32,
    /// The agents that have had their one urgent message in it.
    pub urgent_from: Vec<Name>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Stop,
    Interrupted {
        rewinds: bool,
    },
    Failed,
    /// No hook said how: a blocked prompt, or Esc where no hook tells of it.
    Silent,
}

impl Session {
    /// Returns the occasion, if this is one, to add text to the turn.
    pub fn signal(&mut self, signal: Signal, id: Option<String>, step: &mut Step) -> Option<Occasion> {
        self.watch.note_signal(signal == Signal::Permission, step.now);
        let ending = match signal {
            Signal::Stop | Signal::StopAmidWork => Ending::Stop,
            Signal::Interrupted { rewinds } => Ending::Interrupted { rewinds },
            Signal::Failed => Ending::Failed,
            Signal::Prompt { ref tags } => return self.prompted(tags, id, step),
            Signal::Working => {
                self.enter(&id, true, step);
                return None;
            }
            Signal::Start(_) | Signal::End => return None,
            _ => return self.progressed(&signal, id, step),
        };
        if self.enter(&id, false, step) {
            if ending == Ending::Stop {
                self.has_answered = true;
                // A queued prompt starts its turn with no hook, and only the harness's word tells of that.
                let is_last = self.turns.running.as_ref().is_some_and(|turn| !turn.has_queued_prompt);
                self.turns.is_busy_elsewhere = signal == Signal::StopAmidWork && is_last;
            }
            self.end_turn(ending, step);
        } else {
            self.sort_out(&id, ending, true, step);
        }
        None
    }

    /// Makes this the running turn. False if it is over.
    fn enter(&mut self, id: &Option<String>, shows_life: bool, step: &mut Step) -> bool {
        match &self.turns.running {
            Some(turn) if id.is_none() || turn.id == *id => return true,
            running if id.as_ref().is_some_and(|id| self.turns.ended.contains(id)) => {
                let is_newest = running.is_none() && self.turns.ended.last() == id.as_ref();
                if !(shows_life && is_newest && self.turns.may_go_on) {
                    return false;
                }
                self.turns.ended.pop();
            }
            _ => self.end_turn(Ending::Silent, step),
        }
        self.turns.running = Some(Turn { id: id.clone(), ..Turn::default() });
        true
    }

    fn prompted(&mut self, tags: &[String], id: Option<String>, step: &mut Step) -> Option<Occasion> {
        if id.is_none() {
            self.end_turn(Ending::Silent, step);
            // With no ids, this turn's hooks would pass for proof of a prompt that was blocked.
            self.take_back(Return::Unsure, |parcel| parcel.stage == Stage::Doubted && parcel.turn.is_none(), step);
        }
        let is_mid_turn = self.turns.running.as_ref().is_some_and(|turn| turn.id == id);
        let is_running = self.enter(&id, true, step);
        let mut is_wake = false;
        for parcel in self.parcels.iter_mut().filter(|parcel| parcel.stage == Stage::Released) {
            if parcel.tags.iter().any(|tag| tags.contains(tag)) {
                parcel.move_to(if is_running { Stage::Shown } else { Stage::Doubted }, step.now);
                (parcel.turn, is_wake) = (id.clone(), true);
            }
        }
        let turn = self.turns.running.as_mut().filter(|_| is_running && !is_wake)?;
        // Text added to a prompt that waits in a queue would be lost if the person took that prompt back.
        turn.has_queued_prompt |= is_mid_turn;
        if is_mid_turn {
            return None;
        }
        self.turns.quick_wakes = 0;
        Some(Occasion::TypedPrompt)
    }

    /// A signal that only a model's answer can have caused.
    fn progressed(&mut self, signal: &Signal, id: Option<String>, step: &mut Step) -> Option<Occasion> {
        let is_answer = *signal == Signal::Answered;
        let is_running = self.enter(&id, !is_answer, step);
        let mut id = id;
        if let Some(turn) = self.turns.running.as_mut().filter(|_| is_running) {
            let was_in_subagent = turn.subagents > 0;
            match signal {
                Signal::SubagentStart => turn.subagents += 1,
                Signal::SubagentEnd => turn.subagents = turn.subagents.saturating_sub(1),
                _ => {}
            }
            if was_in_subagent {
                return None;
            }
            (turn.has_output, id) = (true, turn.id.clone());
            (self.turns.failures, self.has_answered) = (0, true);
        }
        if !is_answer {
            self.turns.quick_wakes = 0;
        }
        let is_proved = |parcel: &mut Parcel| match parcel.stage {
            Stage::Released => false,
            Stage::Kept if parcel.turn != id || id.is_none() => is_running,
            _ if parcel.turn != id => false,
            // After its turn has ended, a hook may be telling of something that came before the parcel.
            _ if parcel.answers_needed == 0 => is_running || parcel.via != Via::Boundary,
            _ => {
                parcel.answers_needed -= u8::from(is_answer);
                parcel.answers_needed == 0
            }
        };
        self.receive(is_proved, step);
        match *signal {
            Signal::Boundary { answers_needed } if is_running => Some(Occasion::Boundary { answers_needed }),
            _ => None,
        }
    }

    pub fn end_turn(&mut self, ending: Ending, step: &mut Step) {
        let Some(turn) = self.turns.running.take() else { return };
        self.abandon_gather(step);
        if ending == Ending::Stop {
            self.receive(|parcel| parcel.stage == Stage::Kept, step);
        }
        self.sort_out(&turn.id, ending, turn.has_output, step);
        let turns = &mut self.turns;
        turns.ended.extend(turn.id);
        turns.ended.drain(..turns.ended.len().saturating_sub(REMEMBERED));
        turns.may_go_on = !matches!(ending, Ending::Interrupted { .. });
        turns.ended_at = step.now;
        turns.calm_at = if turn.has_queued_prompt { step.now + QUEUED_PROMPT_GAP } else { step.now };
        match ending {
            Ending::Stop => turns.failures = 0,
            Ending::Failed => turns.failures += 1,
            _ => {}
        }
    }

    /// Decides about the parcels of a turn that has ended.
    fn sort_out(&mut self, id: &Option<String>, ending: Ending, has_output: bool, step: &mut Step) {
        let is_in_it = |parcel: &Parcel| parcel.turn == *id && matches!(parcel.stage, Stage::Shown | Stage::Doubted);
        match ending {
            Ending::Stop => self.receive(|parcel| parcel.turn == *id && parcel.stage != Stage::Released, step),
            // Had the model answered, a parcel that came with the prompt would be received by now.
            Ending::Interrupted { rewinds: true } => {
                self.take_back(Return::Unshown, |parcel| is_in_it(parcel) && parcel.via == Via::TypedPrompt, step);
            }
            _ => {}
        }
        let stage = if ending == Ending::Silent && !has_output { Stage::Doubted } else { Stage::Kept };
        for parcel in self.parcels.iter_mut().filter(|parcel| is_in_it(parcel)) {
            parcel.move_to(stage, step.now);
        }
    }
}
