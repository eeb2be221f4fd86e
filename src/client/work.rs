//! One method for each route of tasks, evidence, handoffs, grants and locks.

use ureq::http::Method;

use super::{Client, with_query};
use crate::api::*;
use crate::model::task::TaskRef;
use crate::model::{Name, Seq};

impl Client {
    pub fn tasks(&self, board: &Name, filter: &TaskFilter) -> Result<Tasks> {
        self.get(&format!("/v1/boards/{board}/tasks"), filter)
    }

    pub fn task(&self, board: &Name, task: TaskRef, page: &LogPage) -> Result<TaskPage> {
        self.get(&format!("/v1/boards/{board}/tasks/{task}"), page)
    }

    pub fn task_without_log(&self, board: &Name, task: TaskRef) -> Result<Task> {
        Ok(self.task(board, task, &LogPage { before: Some(0) })?.task)
    }

    pub fn create_task(&self, board: &Name, task: &NewTask) -> Result<OneTask> {
        if task.priority.is_some() {
            self.require(Feature::TaskPriority)?;
        }
        self.write(Method::POST, &format!("/v1/boards/{board}/tasks"), task)
    }

    pub fn change_task(&self, board: &Name, task: TaskRef, change: &TaskChange) -> Result<OneTask> {
        if change.priority.is_some() {
            self.require(Feature::TaskPriority)?;
        }
        self.write(Method::PATCH, &format!("/v1/boards/{board}/tasks/{task}"), change)
    }

    pub fn step(&self, board: &Name, task: TaskRef, step: &TaskStep) -> Result<OneTask> {
        match step {
            TaskStep::Reopen { .. } => self.require(Feature::TaskReopen)?,
            TaskStep::Done { code: Some(_), .. } | TaskStep::Accept { merged: Some(_), .. } => self.require_code()?,
            _ => {}
        }
        self.write(Method::POST, &format!("/v1/boards/{board}/tasks/{task}/steps"), step)
    }

    pub fn retract_task_entry(&self, board: &Name, seq: Seq) -> Result<RetractedEntry> {
        self.require(Feature::TaskRetract)?;
        self.write(Method::DELETE, &format!("/v1/boards/{board}/task-entries/{seq}"), &())
    }

    /// Takes a step only if the task is still as it was read.
    pub fn step_if_unchanged(&self, board: &Name, read: &Task, step: &TaskStep) -> Result<OneTask> {
        let path = format!("/v1/boards/{board}/tasks/{}/steps", read.task);
        self.write(Method::POST, &with_query(&path, &StepCondition { seen: Some(read.seq) })?, step)
    }

    /// Fails unless the server knows of tasks' code.
    pub fn require_code(&self) -> Result<()> {
        self.require(Feature::TaskCode)
    }

    pub fn task_diff(&self, board: &Name, task: TaskRef) -> Result<OneDiff> {
        self.require_code()?;
        self.get(&format!("/v1/boards/{board}/tasks/{task}/diff"), &())
    }

    pub fn store_task_diff(&self, board: &Name, task: TaskRef, diff: &TaskDiff) -> Result<OneTask> {
        self.require_code()?;
        self.write(Method::PUT, &format!("/v1/boards/{board}/tasks/{task}/diff"), diff)
    }

    pub fn due_merges(&self, wanted: &MergesWanted) -> Result<DueMerges> {
        self.require_code()?;
        self.exchange(Method::GET, &with_query("/v1/me/merges", wanted)?, Vec::new(), wanted.wait)
    }

    pub fn note_merge_progress(&self, board: &Name, task: TaskRef, progress: &MergeProgress) -> Result<OneTask> {
        self.write(Method::PATCH, &format!("/v1/boards/{board}/tasks/{task}/merge"), progress)
    }

    pub fn next_task(&self, board: &Name) -> Result<OneTask> {
        self.write(Method::POST, &format!("/v1/boards/{board}/next-task"), &())
    }

    pub fn report_evidence(&self, board: &Name, task: TaskRef, report: &EvidenceReport) -> Result<OneTask> {
        self.write(Method::POST, &format!("/v1/boards/{board}/tasks/{task}/evidence"), report)
    }

    pub fn open_links(&self, of: &LinkFilter) -> Result<OpenLinks> {
        self.get("/v1/me/evidence", of)
    }

    pub fn handoff(&self, board: &Name, task: TaskRef, which: &WhichHandoff) -> Result<OneHandoff> {
        self.get(&format!("/v1/boards/{board}/tasks/{task}/handoff"), which)
    }

    pub fn write_handoff(&self, board: &Name, task: TaskRef, handoff: &NewHandoff) -> Result<OneHandoff> {
        self.write(Method::POST, &format!("/v1/boards/{board}/tasks/{task}/handoff"), handoff)
    }

    pub fn take_handoff(&self, board: &Name, task: TaskRef) -> Result<OneHandoff> {
        self.write(Method::POST, &format!("/v1/boards/{board}/tasks/{task}/handoff/take"), &())
    }

    pub fn grants(&self, board: &Name) -> Result<Grants> {
        self.get(&format!("/v1/boards/{board}/grants"), &())
    }

    pub fn create_grant(&self, board: &Name, grant: &NewGrant) -> Result<OneGrant> {
        self.write(Method::POST, &format!("/v1/boards/{board}/grants"), grant)
    }

    pub fn confirm_grant(&self, board: &Name, id: Seq) -> Result<OneGrant> {
        self.write(Method::POST, &format!("/v1/boards/{board}/grants/{id}/confirm"), &())
    }

    pub fn revoke_grant(&self, board: &Name, id: Seq) -> Result<OneGrant> {
        self.write(Method::DELETE, &format!("/v1/boards/{board}/grants/{id}"), &())
    }

    pub fn locks(&self, board: &Name) -> Result<Locks> {
        self.get(&format!("/v1/boards/{board}/locks"), &())
    }

    pub fn lock(&self, board: &Name, lock: &NewLock) -> Result<OneLock> {
        self.write(Method::POST, &format!("/v1/boards/{board}/locks"), lock)
    }

    pub fn wait_for_lock(&self, board: &Name, wanted: &Unlock) -> Result<PlaceInQueue> {
        self.require(Feature::LockQueue)?;
        self.write(Method::POST, &format!("/v1/boards/{board}/locks/wait"), wanted)
    }

    pub fn unlock(&self, board: &Name, unlock: &Unlock) -> Result<OneLock> {
        self.write(Method::POST, &format!("/v1/boards/{board}/locks/release"), unlock)
    }

    pub fn attention(&self) -> Result<Attention> {
        let Attention { items, more } = self.get("/v1/me/attention", &())?;
        // The first release's server gives no id and no title.
        let completed =
            |it: AttentionItem| if it.id.is_empty() { AttentionItem::new(it.board, it.since, it.need) } else { it };
        Ok(Attention { items: items.into_iter().map(completed).collect(), more })
    }

    pub fn answer_permission(&self, id: &str, verdict: &NewVerdict) -> Result<AnsweredRequest> {
        self.require(Feature::PermissionRelay)?;
        self.write(Method::POST, &format!("/v1/permissions/{id}"), verdict)
    }
}
