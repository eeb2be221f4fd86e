//! What is remembered of one agent between commands.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Swarm;
use super::launcher::Started;
use super::worktree::Worktree;
use crate::api::Result;
use crate::control::Holder;
use crate::home::files;
use crate::home::process::Process;
use crate::model::Name;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub harness: Name,
    pub launcher: Name,
    pub dir: PathBuf,
    pub worktree: Option<Worktree>,
    /// True from `swarm up` until `swarm down`, even if the agent has exited.
    pub is_up: bool,
    pub started: Option<Started>,
    pub ticket: Option<String>,
    pub conversation: Option<Conversation>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub id: String,
    pub has_answered: bool,
}

impl Record {
    /// The daemon forgets a session that has given up its seat, so the one to resume is kept here. True if it changed.
    pub fn note_conversation(&mut self, holder: &Holder) -> bool {
        let key = &holder.session.key;
        if key.harness != self.harness {
            return false;
        }
        let had_answered = self.conversation.as_ref().is_some_and(|known| known.id == key.id && known.has_answered);
        let current = Some(Conversation { id: key.id.clone(), has_answered: holder.has_answered || had_answered });
        let has_changed = self.conversation != current;
        self.conversation = current;
        has_changed
    }

    /// Whether the seat's holder is what was started here, and not a session that a person has seated by hand.
    pub fn has_started(&self, holder: &Holder) -> bool {
        let key = &holder.session.key;
        self.is_up && key.harness == self.harness && self.conversation.as_ref().is_none_or(|known| known.id == key.id)
    }
}

impl Swarm<'_> {
    pub(super) fn record(&self, agent: &Name) -> Result<Option<Record>> {
        files::read_json(&self.file(agent, "json"))
    }

    pub(super) fn save(&self, agent: &Name, record: &Record) -> Result<()> {
        files::write_json(&self.file(agent, "json"), record)
    }

    /// The harness or its runner, while it lives. It records itself, so this needs no launcher.
    pub(super) fn process(&self, agent: &Name) -> Result<Option<Process>> {
        Ok(files::read_json::<Process>(&self.file(agent, "process"))?.filter(|process| process.is_alive()))
    }
}
