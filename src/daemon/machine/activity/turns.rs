//! What a session's hooks say of its turns. Hooks run side by side, so they can come late and out of order.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::control::{Hook, Signal};
use crate::daemon::machine::outbox::Occasion;
use crate::model::{Name, Time};

/// A hook may come after those of the next few turns, so this many ended turns are remembered.
const REMEMBERED_TURNS: usize = 8;
/// Between a turn and the prompt that was typed during it, a harness looks idle for an instant.
const QUEUED_PROMPT_GAP: Duration = Duration::from_millis(300);

/// The harness's id for a turn. Old versions give none.
pub type TurnId = Option<String>;

/// Saved to the journal.
#[derive(Default, Serialize, Deserialize)]
pub struct Turns {
    running: Option<Turn>,
    /// Newest last.
    ended: Vec<String>,
    /// How the newest of them ended.
    #[serde(default)]
    last_ending: Option<Ending>,
    /// The newest may go on: a hook of the user's can overrule a stop, and a harness can retry a failed call.
    may_go_on: bool,
    /// How many turns in a row have ended in a failed model call.
    failures: u32,
    ended_at: Time,
    #[serde(rename = "calm_at")]
    next_wake_at: Time,
    /// Work in the background is why the harness calls itself busy between turns.
    #[serde(default)]
    is_busy_elsewhere: bool,
    /// The last turn to end well left work in the background. Unlike the above, this holds beside a queued prompt too.
    #[serde(default)]
    left_work_running: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Turn {
    pub id: TurnId,
    pub subagents: u32,
    pub urgent_from: Vec<Name>,
    pub has_output: bool,
    has_queued_prompt: bool,
    /// Not saved, since that would rewrite the journal at every tool call.
    #[serde(skip)]
    first_output_at: Option<Time>,
    #[serde(skip)]
    last_output_at: Time,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Stop,
    StopAmidWork,
    Interrupted {
        rewinds: bool,
    },
    Failed,
    /// No hook said how: a blocked prompt, or Esc where no hook tells of it.
    Silent,
}

/// Something that may prove what became of a delivery.
pub enum TurnEvent {
    /// `is_running` is false if the hook is late, and that turn is over.
    Prompted {
        tags: Vec<String>,
        turn: TurnId,
        is_running: bool,
    },
    /// A harness whose turns have no ids is beginning one. Its hooks could pass for those of the turn before.
    UnnamedTurnBegins,
    /// The model has answered a request, or done what only an answer can cause. `is_answer` is true for the first.
    ModelActed {
        turn: TurnId,
        is_running: bool,
        is_answer: bool,
    },
    Ended(TurnEnd),
}

pub struct TurnEnd {
    pub turn: TurnId,
    pub ending: Ending,
    /// The turn was running until now. If not, this is a late hook for a turn that was already taken to be over.
    pub was_running: bool,
    /// No turn has begun since.
    pub is_latest: bool,
    pub has_output: bool,
    /// From the model's first output in it to its last.
    pub worked_for: Duration,
    pub resets_at: Option<Time>,
}

/// What one signal means.
#[derive(Default)]
pub struct SignalMeaning {
    pub events: Vec<TurnEvent>,
    /// Set if the hook's reply can add text to the turn.
    pub occasion: Option<Occasion>,
}

impl Ending {
    fn told_by(signal: &Signal) -> Option<Ending> {
        match *signal {
            Signal::Stop => Some(Ending::Stop),
            Signal::StopAmidWork => Some(Ending::StopAmidWork),
            Signal::Interrupted { rewinds } => Some(Ending::Interrupted { rewinds }),
            Signal::Failed => Some(Ending::Failed),
            _ => None,
        }
    }

    /// The model gave its last answer, and so has read everything in the turn.
    pub fn is_clean(self) -> bool {
        matches!(self, Ending::Stop | Ending::StopAmidWork)
    }
}

impl Turns {
    pub fn running(&self) -> Option<&Turn> {
        self.running.as_ref()
    }

    pub fn failed(&self) -> Option<(Time, u32)> {
        (self.failures > 0).then_some((self.ended_at, self.failures))
    }

    pub fn ended_at(&self) -> Time {
        self.ended_at
    }

    pub fn next_wake_at(&self) -> Time {
        self.next_wake_at
    }

    pub fn is_busy_elsewhere(&self) -> bool {
        self.is_busy_elsewhere
    }

    pub fn has_left_work_running(&self) -> bool {
        self.left_work_running
    }

    pub fn has_heard_end(&self, signal: &Signal, id: &TurnId) -> bool {
        self.is_newest_ended(id) && Ending::told_by(signal).is_some_and(|ending| self.last_ending == Some(ending))
    }

    pub fn note_harness_idle(&mut self) {
        self.is_busy_elsewhere = false;
        self.left_work_running = false;
    }

    pub fn note_urgent_senders(&mut self, senders: Vec<Name>) {
        if let Some(turn) = &mut self.running {
            turn.urgent_from.extend(senders);
        }
    }

    pub fn continue_last(&mut self) {
        self.running = Some(Turn { id: self.ended.pop(), ..Turn::default() });
    }

    pub fn end_with_no_hook(&mut self, ending: Ending, now: Time) -> Vec<TurnEvent> {
        self.end_running(ending, None, now).into_iter().collect()
    }

    pub fn note_signal(&mut self, signal: &Signal, hook: &Hook, is_wake: bool, now: Time) -> SignalMeaning {
        let mut meaning = SignalMeaning::default();
        match (signal, Ending::told_by(signal)) {
            (_, Some(ending)) => self.note_ending(ending, hook, &mut meaning, now),
            (Signal::Prompt { tags }, _) => self.note_prompt(tags, &hook.turn, is_wake, &mut meaning, now),
            (Signal::Working, _) => {
                self.enter(&hook.turn, true, &mut meaning, now);
            }
            (Signal::Idle, _) => meaning.events = self.end_with_no_hook(Ending::Silent, now),
            (Signal::Start(_) | Signal::End, _) => {}
            _ => self.note_progress(signal, &hook.turn, &mut meaning, now),
        }
        meaning
    }

    fn is_newest_ended(&self, id: &TurnId) -> bool {
        id.is_some() && self.ended.last() == id.as_ref()
    }

    /// Makes this the running turn. False if it is over. Only a hook that `shows_life` can bring back an ended one.
    fn enter(&mut self, id: &TurnId, shows_life: bool, meaning: &mut SignalMeaning, now: Time) -> bool {
        if self.running.as_ref().is_some_and(|turn| id.is_none() || turn.id == *id) {
            return true;
        }
        if id.as_ref().is_some_and(|id| self.ended.contains(id)) {
            let goes_on = shows_life && self.may_go_on && self.running.is_none() && self.is_newest_ended(id);
            if goes_on {
                self.continue_last();
            }
            return goes_on;
        }
        meaning.events.extend(self.end_with_no_hook(Ending::Silent, now));
        self.running = Some(Turn { id: id.clone(), ..Turn::default() });
        true
    }

    fn note_prompt(&mut self, tags: &[String], id: &TurnId, is_wake: bool, meaning: &mut SignalMeaning, now: Time) {
        if id.is_none() {
            meaning.events.extend(self.end_with_no_hook(Ending::Silent, now));
            meaning.events.push(TurnEvent::UnnamedTurnBegins);
        }
        let is_mid_turn = self.running.as_ref().is_some_and(|turn| turn.id == *id);
        let is_running = self.enter(id, true, meaning, now);
        meaning.events.push(TurnEvent::Prompted { tags: tags.to_vec(), turn: id.clone(), is_running });
        match &mut self.running {
            _ if is_wake || !is_running => {}
            // Text added to a prompt that waits in a queue would be lost if the person took that prompt back.
            Some(turn) if is_mid_turn => turn.has_queued_prompt = true,
            _ => meaning.occasion = Some(Occasion::TypedPrompt),
        }
    }

    /// For a signal that only a model's answer can have caused.
    fn note_progress(&mut self, signal: &Signal, id: &TurnId, meaning: &mut SignalMeaning, now: Time) {
        // With no id to go by, this is the tool that Esc cut short. No hook would end a turn that it began.
        let was_interrupted = self.running.is_none() && matches!(self.last_ending, Some(Ending::Interrupted { .. }));
        if id.is_none() && was_interrupted {
            return;
        }
        let is_answer = *signal == Signal::Answered;
        let is_running = self.enter(id, !is_answer, meaning, now);
        let mut turn_id = id.clone();
        if let Some(turn) = self.running.as_mut().filter(|_| is_running) {
            let was_in_subagent = turn.subagents > 0;
            match signal {
                Signal::SubagentStart => turn.subagents += 1,
                Signal::SubagentEnd => turn.subagents = turn.subagents.saturating_sub(1),
                _ => {}
            }
            if was_in_subagent {
                return;
            }
            turn.has_output = true;
            turn.first_output_at.get_or_insert(now);
            turn.last_output_at = now;
            turn_id.clone_from(&turn.id);
            self.failures = 0;
        }
        meaning.events.push(TurnEvent::ModelActed { turn: turn_id, is_running, is_answer });
        if let (Signal::Boundary { answers_needed }, true) = (signal, is_running) {
            meaning.occasion = Some(Occasion::Boundary { answers_needed: *answers_needed });
        }
    }

    fn note_ending(&mut self, ending: Ending, hook: &Hook, meaning: &mut SignalMeaning, now: Time) {
        if self.enter(&hook.turn, false, meaning, now) {
            meaning.events.extend(self.end_running(ending, hook.resets_at, now));
            return;
        }
        // The hook knows better than whatever ended its turn before: a probe, or a failed call that was then retried.
        let is_latest = self.running.is_none() && self.is_newest_ended(&hook.turn);
        if is_latest && self.last_ending != Some(ending) {
            self.record_ending(ending, now);
        }
        meaning.events.push(TurnEvent::Ended(TurnEnd {
            turn: hook.turn.clone(),
            ending,
            was_running: false,
            is_latest,
            has_output: true,
            worked_for: Duration::ZERO,
            resets_at: hook.resets_at,
        }));
    }

    fn end_running(&mut self, ending: Ending, resets_at: Option<Time>, now: Time) -> Option<TurnEvent> {
        let turn = self.running.take()?;
        self.ended.extend(turn.id.clone());
        self.ended.drain(..self.ended.len().saturating_sub(REMEMBERED_TURNS));
        self.record_ending(ending, now);
        self.next_wake_at = if turn.has_queued_prompt { now + QUEUED_PROMPT_GAP } else { now };
        if ending.is_clean() {
            self.left_work_running = ending == Ending::StopAmidWork;
            // A queued prompt starts its turn with no hook, and only the harness's word tells of that.
            self.is_busy_elsewhere = self.left_work_running && !turn.has_queued_prompt;
        }
        Some(TurnEvent::Ended(TurnEnd {
            turn: turn.id,
            ending,
            was_running: true,
            is_latest: true,
            has_output: turn.has_output,
            worked_for: turn.first_output_at.map_or(Duration::ZERO, |first| turn.last_output_at.since(first)),
            resets_at,
        }))
    }

    fn record_ending(&mut self, ending: Ending, now: Time) {
        self.last_ending = Some(ending);
        self.may_go_on = !matches!(ending, Ending::Interrupted { .. });
        self.ended_at = now;
        if ending.is_clean() {
            self.failures = 0;
        } else if ending == Ending::Failed {
            self.failures += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_late_hook_of_an_interrupted_tool_begins_no_turn_where_turns_have_no_ids() {
        let mut turns = Turns::default();
        let meaning = &mut SignalMeaning::default();
        turns.note_prompt(&[], &None, false, meaning, Time(1));
        turns.end_with_no_hook(Ending::Interrupted { rewinds: false }, Time(2));
        turns.note_progress(&Signal::Boundary { answers_needed: 1 }, &None, meaning, Time(3));
        assert!(turns.running().is_none());

        turns.note_prompt(&[], &None, false, meaning, Time(4));
        turns.note_progress(&Signal::Answered, &None, meaning, Time(5));
        assert!(turns.running().is_some_and(|turn| turn.has_output));
    }
}
