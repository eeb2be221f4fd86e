//! What is remembered of one agent between commands.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Swarm;
use super::launcher::Started;
use crate::api::Result;
use crate::control::Holder;
use crate::home::credentials::{SeatRef, names_in};
use crate::home::process::Process;
use crate::home::{Home, files};
use crate::model::Name;
use crate::model::task::TaskRef;
use crate::worktree::Made;

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub harness: Name,
    pub launcher: Name,
    pub dir: PathBuf,
    pub worktree: Option<Worktree>,
    /// The task that `aboard start` started it for.
    #[serde(default)]
    pub task: Option<TaskRef>,
    #[serde(default)]
    pub model: Option<String>,
    #[serde(default)]
    pub args: Vec<String>,
    /// True from `swarm up` until `swarm down`, even if the agent has exited.
    pub is_up: bool,
    pub started: Option<Started>,
    pub ticket: Option<String>,
    pub conversation: Option<Conversation>,
}

/// Where the agent last worked. `Made` has the rest, unless the first release made the worktree.
#[derive(Serialize, Deserialize)]
pub struct Worktree {
    pub repository: PathBuf,
    pub path: PathBuf,
    pub branch: String,
}

impl From<&Made> for Worktree {
    fn from(made: &Made) -> Worktree {
        Worktree { repository: made.repository.clone(), path: made.path.clone(), branch: made.branch.clone() }
    }
}

/// An agent that was started on this machine, or that has a worktree here.
pub struct Known {
    pub seat: SeatRef,
    pub task: Option<TaskRef>,
    pub is_up: bool,
}

/// On every board of every server.
pub fn known(home: &Home) -> Vec<Known> {
    let mut all = Vec::new();
    for server in names_in(&home.swarms()) {
        for board in names_in(&home.swarms().join(&*server)) {
            let folder = home.swarms().join(&*server).join(&*board);
            for agent in recorded_in(&folder) {
                let Ok(Some(record)) = files::read_json::<Record>(&folder.join(format!("{agent}.json"))) else {
                    continue;
                };
                let seat = SeatRef { server: server.clone(), board: board.clone(), agent };
                all.push(Known { seat, task: record.task, is_up: record.is_up });
            }
        }
    }
    for made in Made::all(home) {
        if all.iter().all(|known| known.seat != made.seat) {
            all.push(Known { seat: made.seat, task: made.task, is_up: false });
        }
    }
    all.sort_by(|one, other| one.seat.cmp(&other.seat));
    all
}

pub(super) fn recorded_in(folder: &Path) -> BTreeSet<Name> {
    let files = folder.read_dir().into_iter().flatten().flatten();
    files.filter_map(|file| Name::parse(file.file_name().to_str()?.strip_suffix(".json")?).ok()).collect()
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
