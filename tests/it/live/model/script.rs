//! Picks the step that answers a request.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;

use super::request::{Delivered, Entry, Speaker};
use super::step::Step;

type Reaction = Box<dyn FnMut(&Delivered) -> Vec<Step> + Send>;

#[derive(Default)]
pub struct Script {
    cues: Vec<(String, Vec<Step>)>,
    reaction: Option<Reaction>,
    /// Session, board and number. Harnesses reword earlier entries, so a new entry may hold an old message.
    reacted_to: HashSet<(String, Option<String>, u64)>,
    due: HashMap<Speaker, VecDeque<Step>>,
}

impl Script {
    pub fn when(&mut self, cue: &str, steps: Vec<Step>) {
        self.cues.push((cue.to_owned(), steps));
    }

    pub fn on_message(&mut self, reaction: Reaction) {
        self.reaction = Some(reaction);
    }

    pub fn next(&mut self, speaker: &Speaker, new: &[Arc<Entry>]) -> Step {
        let due = self.due.entry(speaker.clone()).or_default();
        for entry in new {
            // A cue is used up by the first entry that shows it.
            for (_, steps) in self.cues.extract_if(.., |(cue, _)| entry.shows(cue)) {
                due.extend(steps);
            }
            for message in &entry.messages {
                let key = (speaker.session.clone(), message.attributes.get("board").cloned(), message.seq);
                if self.reacted_to.insert(key)
                    && let Some(react) = &mut self.reaction
                {
                    due.extend(react(message));
                }
            }
        }
        due.pop_front().unwrap_or_else(|| Step::say("ok"))
    }
}
