//! Replays the record's task events, and compares the result with the tasks that are served.

use std::collections::BTreeMap;

use crate::api::{MAX_PAGE, Result, Task, TaskAction, TaskEvent, TaskFilter, TaskPart};
use crate::client::Client;
use crate::model::task::{RETRACTED, TaskRef, TaskState};
use crate::model::{Name, Seq};

/// The part of a task that its events settle.
#[derive(Default, PartialEq)]
struct Facts {
    seq: Seq,
    state: Option<TaskState>,
    owner: Option<Name>,
    title: String,
    goal: String,
    acceptance: Vec<String>,
    needs: Vec<TaskRef>,
    report: Option<String>,
}

pub struct Replay {
    served: BTreeMap<TaskRef, Facts>,
    replayed: BTreeMap<TaskRef, Facts>,
    /// The board's head before the tasks were read. What they lack of later events is no fault.
    head: Seq,
}

impl Replay {
    pub fn of(client: &Client, board: &Name, head: Seq) -> Result<Replay> {
        let mut served = BTreeMap::new();
        loop {
            let after = served.keys().next_back().copied();
            let page = client
                .tasks(board, &TaskFilter { all: Some(true), after, limit: Some(MAX_PAGE), ..TaskFilter::default() })?;
            for Task { task, seq, state, owner, title, goal, acceptance, needs, report, .. } in page.tasks {
                served.insert(task, Facts { seq, state: Some(state), owner, title, goal, acceptance, needs, report });
            }
            if !page.more || served.keys().next_back().copied() == after {
                return Ok(Replay { served, replayed: BTreeMap::new(), head });
            }
        }
    }

    pub fn apply(&mut self, seq: Seq, TaskEvent { task, state, owner, action }: TaskEvent) {
        if seq > self.served.get(&task).map_or(0, |served| served.seq).max(self.head) {
            // The task was read before this retraction, and the events that it erased after.
            if matches!(action, TaskAction::Retract(_)) {
                self.served.remove(&task);
                self.replayed.remove(&task);
            }
            return;
        }
        let facts = self.replayed.entry(task).or_default();
        facts.seq = seq;
        facts.state = Some(state);
        facts.owner = owner;
        match action {
            TaskAction::New(new) => {
                facts.title = new.title;
                facts.goal = new.goal;
                facts.acceptance = new.acceptance;
                facts.needs = new.needs;
            }
            TaskAction::Edit(change) => {
                if let Some(title) = change.title {
                    facts.title = title;
                }
                if let Some(goal) = change.goal {
                    facts.goal = goal;
                }
                if let Some(acceptance) = change.acceptance {
                    facts.acceptance = acceptance;
                }
                if let Some(needs) = change.needs {
                    facts.needs = needs;
                }
            }
            TaskAction::Done { text, .. } => facts.report = Some(text),
            TaskAction::Reject { .. } | TaskAction::Reopen { .. } => facts.report = None,
            TaskAction::Retract(retraction) => {
                for part in retraction.erased {
                    match part {
                        TaskPart::Title => facts.title = RETRACTED.to_owned(),
                        TaskPart::Goal => facts.goal.clear(),
                        TaskPart::Criteria => facts.acceptance.clear(),
                        TaskPart::Report => facts.report = Some(RETRACTED.to_owned()),
                    }
                }
                facts.needs = retraction.needs;
                facts.report.take_if(|_| !retraction.has_report);
            }
            _ => {}
        }
    }

    /// For each task that differs, the number of its last event.
    pub fn differences(&self) -> Vec<Seq> {
        let changed = self.replayed.iter().filter(|(task, facts)| self.served.get(task) != Some(facts));
        let invented = self.served.iter().filter(|(task, _)| !self.replayed.contains_key(task));
        changed.chain(invented).map(|(_, facts)| facts.seq).collect()
    }
}
