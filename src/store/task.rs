//! Tasks, and the tables that lead back to a task from its members, its sessions and the tasks that it needs.

use serde::{Deserialize, Serialize};

use super::sql::{Row, Slot, Tx, json, params};
use crate::api::{Evidence, MergeRequest, Merged, Pipeline, PipelineState, Result, TaskCode};
use crate::model::id::{BoardId, MemberId, PersonId};
use crate::model::session::SessionRef;
use crate::model::task::{Priority, TaskRef, TaskState};
use crate::model::{Name, Seq, Time};

#[derive(Clone)]
pub struct Task {
    pub board: BoardId,
    pub number: TaskRef,
    pub creator: MemberId,
    pub created_at: Time,
    pub state: TaskState,
    /// The task owner: the member who has claimed it.
    pub owner: Option<MemberId>,
    /// Who last assigned it.
    pub assigner: Option<MemberId>,
    pub updated_at: Time,
    /// When the task owner last said or did something about it, or when it was last given to somebody.
    /// On a finished task, when it finished.
    pub heard_at: Time,
    /// The number of the last event about it.
    pub seq: Seq,
    /// How often agents have passed it on or back since a person last acted on it.
    pub rounds: u32,
    /// The version of its latest handoff.
    pub handoff: Option<u32>,
    /// Its latest handoff may be taken.
    pub offered: bool,
    pub title: String,
    pub goal: String,
    pub report: Option<String>,
    pub code: Option<TaskCode>,
    pub merged: Option<Merged>,
    pub merge_request: Option<StoredMergeRequest>,
    pub priority: Priority,
    pub acceptance: Vec<String>,
    pub needs: Vec<TaskRef>,
    /// Those of `needs` that it is still waiting for.
    pub blocked_by: Vec<TaskRef>,
    pub assignees: Vec<MemberId>,
    /// All who have ever owned it.
    pub workers: Vec<MemberId>,
    /// The sessions that have acted as its task owner, each by the hash of its name.
    pub worker_sessions: Vec<String>,
    /// Who else than its creator has changed its title, goal or criteria.
    pub editors: Vec<MemberId>,
    /// How often it has been reported done.
    pub reports: u32,
    pub links: Vec<EvidenceLink>,
    pub sessions: Vec<SessionRef>,
    /// The people whose rules may hand it to a device, each with their handle.
    pub approvals: Vec<(PersonId, Name)>,
}

/// A URL that is attached to a task as evidence, such as a merge request. It is stored as JSON.
#[derive(Clone, Serialize, Deserialize)]
pub struct EvidenceLink {
    pub evidence: Evidence,
    /// Who linked it. The first release did not store that.
    #[serde(default)]
    pub linker: Option<MemberId>,
    /// The finished pipeline that the task owner was last told of.
    #[serde(rename = "told")]
    pub last_reported: Option<Pipeline>,
}

impl EvidenceLink {
    pub fn is_running(&self) -> bool {
        let pipeline = self.evidence.observed.as_ref().and_then(|observed| observed.pipeline.as_ref());
        pipeline.is_some_and(|pipeline| matches!(pipeline.state, PipelineState::Pending | PipelineState::Running))
    }
}

/// It is stored as JSON.
#[derive(Clone, Serialize, Deserialize)]
pub struct StoredMergeRequest {
    /// Who asked.
    pub person: PersonId,
    pub request: MergeRequest,
}

impl Task {
    pub fn is_ready(&self) -> bool {
        self.state == TaskState::Open && self.blocked_by.is_empty()
    }

    pub fn owner_and_assignees(&self) -> Vec<MemberId> {
        let others = self.assignees.iter().copied().filter(|id| Some(*id) != self.owner);
        self.owner.into_iter().chain(others).collect()
    }
}

/// Which tasks to list. The database has an index for each choice.
#[derive(Clone, Copy, PartialEq)]
pub enum Which {
    All,
    /// Unfinished.
    Live,
    In(TaskState),
    Ready,
    ReadyForAnybody,
    ReadyAndAssigned,
    /// Unfinished, and with an evidence link.
    Linked,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    LowestNumber,
    HighestNumber,
    /// The order in which tasks are taken up. It has no later pages.
    MostUrgent,
    /// For finished tasks. It has no index, so the database sorts all that are in the range's state.
    LastFinished,
}

#[derive(Clone, Copy)]
pub struct Range {
    pub which: Which,
    /// Only those that this member owns or is assigned.
    pub of: Option<MemberId>,
    pub order: Order,
    pub after: Option<TaskRef>,
    pub limit: u32,
}

impl Range {
    pub fn most_urgent(which: Which, limit: u32) -> Range {
        Range { order: Order::MostUrgent, ..Range::oldest(which, limit) }
    }

    pub fn oldest(which: Which, limit: u32) -> Range {
        Range { which, of: None, order: Order::LowestNumber, after: None, limit }
    }
}

const COLUMNS: &str = "t.board_id, t.number, t.creator_id, t.created_at, t.state, t.owner_id, t.assigner_id,
                       t.updated_at, t.heard_at, t.seq, t.rounds, t.handoff, t.offered, t.title, t.goal, t.report,
                       t.acceptance, t.needs, t.blocked_by, t.assignees, t.workers, t.links, t.sessions, t.approvals,
                       t.worker_sessions, t.editors, t.reports, t.code, t.merged, t.merge_request, t.priority";
const ONE_TASK: &str = "board_id = :board AND number = :number";

fn read(row: &mut Row) -> Result<Task> {
    Ok(Task {
        board: row.get("board_id")?,
        number: row.get("number")?,
        creator: row.get("creator_id")?,
        created_at: row.get("created_at")?,
        state: row.get("state")?,
        owner: row.get("owner_id")?,
        assigner: row.get("assigner_id")?,
        updated_at: row.get("updated_at")?,
        heard_at: row.get("heard_at")?,
        seq: row.get("seq")?,
        rounds: row.get("rounds")?,
        handoff: row.get("handoff")?,
        offered: row.get("offered")?,
        title: row.get("title")?,
        goal: row.get("goal")?,
        report: row.get("report")?,
        acceptance: row.json("acceptance")?,
        needs: row.json("needs")?,
        blocked_by: row.json("blocked_by")?,
        assignees: row.json("assignees")?,
        workers: row.json("workers")?,
        links: row.json("links")?,
        sessions: row.json("sessions")?,
        approvals: row.json("approvals")?,
        worker_sessions: row.json("worker_sessions")?,
        editors: row.json("editors")?,
        reports: row.get("reports")?,
        code: row.json("code")?,
        merged: row.json("merged")?,
        merge_request: row.json("merge_request")?,
        priority: row.get("priority")?,
    })
}

pub fn find(tx: &mut Tx, board: BoardId, number: TaskRef) -> Result<Option<Task>> {
    tx.first(&format!("SELECT {COLUMNS} FROM tasks t WHERE {ONE_TASK}"), params![board, number], read)
}

pub fn next_number(tx: &mut Tx, board: BoardId) -> Result<TaskRef> {
    let sql = "SELECT number FROM tasks WHERE board_id = :board ORDER BY number DESC LIMIT 1";
    let highest: Option<u32> = tx.first(sql, params![board], |row| row.get("number"))?;
    Ok(TaskRef(highest.unwrap_or(0) + 1))
}

pub fn page(tx: &mut Tx, board: BoardId, range: &Range) -> Result<Vec<Task>> {
    let (sql, after) = select(COLUMNS, range);
    tx.all(&sql, params![board, after, limit = range.limit, member = range.of], read)
}

/// As [`page`], for looking through many. The goal, the criteria, the report and the code are left empty, and of the
/// links only one is kept whose pipeline is running. So none may be saved.
pub fn page_without_texts(tx: &mut Tx, board: BoardId, range: &Range) -> Result<Vec<Task>> {
    let columns = COLUMNS
        .replace("t.goal,", "'' AS goal,")
        .replace("t.acceptance,", "'[]' AS acceptance,")
        .replace("t.report,", "NULL AS report,")
        .replace("t.code,", "'null' AS code,");
    let (sql, after) = select(&columns, range);
    tx.all(&sql, params![board, after, limit = range.limit, member = range.of], |row| {
        let task = read(row)?;
        Ok(Task { links: task.links.into_iter().find(EvidenceLink::is_running).into_iter().collect(), ..task })
    })
}

/// The numbers of the tasks in a range, for reading one at a time.
pub fn numbers(tx: &mut Tx, board: BoardId, range: &Range) -> Result<Vec<TaskRef>> {
    let (sql, after) = select("t.number", range);
    tx.all(&sql, params![board, after, limit = range.limit, member = range.of], |row| row.get("number"))
}

/// As [`page`], for a page of any size. Only the tasks that pass `keep` are given.
pub fn listed(
    tx: &mut Tx,
    board: BoardId,
    range: &Range,
    mut keep: impl FnMut(&Task) -> bool,
) -> Result<Vec<Slot<Task>>> {
    let (sql, after) = select(COLUMNS, range);
    tx.page(&sql, params![board, after, limit = range.limit, member = range.of], |row| {
        let task = read(row)?;
        Ok(keep(&task).then_some((task.number.0.into(), task)))
    })
}

/// The SQL for a range, and the value of its parameter `:after`.
fn select(columns: &str, range: &Range) -> (String, i64) {
    // These conditions are literals, since a partial index is not used for a parameter.
    let mut conditions = match range.which {
        Which::All => String::new(),
        Which::Live => "AND t.live = 1".into(),
        Which::In(state) => format!("AND t.state = '{state}'"),
        Which::Ready => "AND t.ready = 1".into(),
        Which::ReadyForAnybody => "AND t.ready = 1 AND t.assigned = 0".into(),
        Which::ReadyAndAssigned => "AND t.ready = 1 AND t.assigned = 1".into(),
        Which::Linked => "AND t.linked = 1".into(),
    };
    let mut tables = "tasks t";
    let mut number = "t.number";
    if range.of.is_some() {
        // The table that the rows are ordered by leads the join, so that its index bounds the work. CROSS JOIN
        // tells SQLite so, and `+ 0` keeps PostgreSQL from turning the join round.
        tables = "task_hands h CROSS JOIN tasks t";
        number = "h.number";
        conditions += " AND h.member_id = :member AND t.number = h.number + 0";
        let may_be_finished = matches!(range.which, Which::All | Which::In(TaskState::Accepted | TaskState::Cancelled));
        if !may_be_finished {
            conditions += " AND h.live = 1";
        }
    }
    match range.order {
        Order::LowestNumber => conditions += &format!(" AND {number} > :after"),
        Order::HighestNumber => conditions += &format!(" AND {number} < :after"),
        Order::MostUrgent => {}
        Order::LastFinished if range.after.is_none() => conditions += " AND t.number < :after",
        Order::LastFinished => {
            conditions += " AND (t.heard_at, t.number) < (
                                SELECT heard_at, number FROM tasks WHERE board_id = :board AND number = :after)";
        }
    }
    let after = match range.after {
        Some(task) => i64::from(task.0),
        None if range.order == Order::LowestNumber => 0,
        None => i64::MAX,
    };
    let order = match range.order {
        Order::LowestNumber => format!("{number} ASC"),
        Order::HighestNumber => format!("{number} DESC"),
        Order::MostUrgent => "t.priority, t.number".to_owned(),
        Order::LastFinished => "t.heard_at DESC, t.number DESC".to_owned(),
    };
    let sql =
        format!("SELECT {columns} FROM {tables} WHERE t.board_id = :board {conditions} ORDER BY {order} LIMIT :limit");
    (sql, after)
}

/// The tasks that this person has asked their machine to merge, and that it has not given up on.
pub fn with_merge_asked_by(tx: &mut Tx, person: PersonId) -> Result<Vec<Task>> {
    tx.all(&format!("SELECT {COLUMNS} FROM tasks t WHERE t.merge_asker = :person"), params![person], read)
}

/// The unfinished tasks that need this one.
pub fn dependants(tx: &mut Tx, board: BoardId, needed: TaskRef) -> Result<Vec<TaskRef>> {
    let sql = "SELECT number FROM task_needs WHERE board_id = :board AND needed = :needed ORDER BY number";
    tx.all(sql, params![board, needed], |row| row.get("number"))
}

/// A task's state and what it needs, without its text.
pub fn outline(tx: &mut Tx, board: BoardId, number: TaskRef) -> Result<Option<(TaskState, Vec<TaskRef>)>> {
    let sql = format!("SELECT state, needs FROM tasks WHERE {ONE_TASK}");
    tx.first(&sql, params![board, number], |row| Ok((row.get("state")?, row.json("needs")?)))
}

/// Stores a task. `before` is the task as it is stored now, or None if it is new.
pub fn save(tx: &mut Tx, task: &Task, before: Option<&Task>) -> Result<()> {
    save_row(tx, task)?;
    let is_finished_or_reopened = before.is_some_and(|before| before.state.is_finished() != task.state.is_finished());
    // A new task has no sessions.
    if before.is_some_and(|before| before.sessions != task.sessions) {
        save_sessions(tx, task)?;
    }
    if is_finished_or_reopened || before.is_none_or(|before| before.owner_and_assignees() != task.owner_and_assignees())
    {
        save_members(tx, task)?;
    }
    if is_finished_or_reopened || before.is_none_or(|before| before.needs != task.needs) {
        save_needs(tx, task)?;
    }
    Ok(())
}

fn save_row(tx: &mut Tx, task: &Task) -> Result<()> {
    const CHANGING_COLUMNS: &str = "
        state, owner_id, assigner_id, updated_at, heard_at, seq, rounds, handoff, offered, title, goal, report,
        acceptance, needs, blocked_by, assignees, workers, links, sessions, approvals, worker_sessions, editors, reports,
        code, merged, merge_request, priority, merge_asker, live, ready, assigned, linked";
    const CHANGING_VALUES: &str = "
        :state, :owner, :assigner, :updated_at, :heard_at, :seq, :rounds, :handoff, :offered, :title, :goal, :report,
        :acceptance, :needs, :blocked_by, :assignees, :workers, :links, :sessions, :approvals,
        :worker_sessions, :editors, :reports, :code, :merged, :merge_request, :priority, :merge_asker,
        :live, :ready, :assigned, :linked";
    let sql = format!(
        "INSERT INTO tasks (board_id, number, creator_id, created_at, {CHANGING_COLUMNS})
         VALUES (:board, :number, :creator, :created_at, {CHANGING_VALUES})
         ON CONFLICT (board_id, number) DO UPDATE SET ({CHANGING_COLUMNS}) = ({CHANGING_VALUES})"
    );
    let live = !task.state.is_finished();
    let params = params![
        board = task.board,
        number = task.number,
        creator = task.creator,
        created_at = task.created_at,
        state = task.state,
        owner = task.owner,
        assigner = task.assigner,
        updated_at = task.updated_at,
        heard_at = task.heard_at,
        seq = task.seq,
        rounds = task.rounds,
        handoff = task.handoff,
        offered = task.offered,
        title = task.title,
        goal = task.goal,
        report = task.report,
        acceptance = json(&task.acceptance)?,
        needs = json(&task.needs)?,
        blocked_by = json(&task.blocked_by)?,
        assignees = json(&task.assignees)?,
        workers = json(&task.workers)?,
        links = json(&task.links)?,
        sessions = json(&task.sessions)?,
        approvals = json(&task.approvals)?,
        worker_sessions = json(&task.worker_sessions)?,
        editors = json(&task.editors)?,
        reports = task.reports,
        code = json(&task.code)?,
        merged = json(&task.merged)?,
        merge_request = json(&task.merge_request)?,
        priority = task.priority,
        // The rest repeat what other columns say, so that each list has an index of its own.
        merge_asker = task.merge_request.as_ref().filter(|it| it.request.problem.is_none()).map(|it| it.person),
        live,
        ready = task.is_ready(),
        assigned = !task.assignees.is_empty(),
        linked = live && !task.links.is_empty(),
    ];
    tx.execute(&sql, params)
}

fn save_sessions(tx: &mut Tx, task: &Task) -> Result<()> {
    let Task { board, number, .. } = task;
    tx.execute(&format!("DELETE FROM task_sessions WHERE {ONE_TASK}"), params![board, number])?;
    for session in &task.sessions {
        let sql = "INSERT INTO task_sessions (board_id, number, session_id) VALUES (:board, :number, :session)";
        tx.execute(sql, params![board, number, session])?;
    }
    Ok(())
}

/// The table `task_hands` has a row for the task owner and for each assignee.
fn save_members(tx: &mut Tx, task: &Task) -> Result<()> {
    let Task { board, number, .. } = task;
    let live = !task.state.is_finished();
    tx.execute(&format!("DELETE FROM task_hands WHERE {ONE_TASK}"), params![board, number])?;
    for member in task.owner_and_assignees() {
        let sql = "INSERT INTO task_hands (board_id, number, member_id, live) VALUES (:board, :number, :member, :live)";
        tx.execute(sql, params![board, number, member, live])?;
    }
    Ok(())
}

fn save_needs(tx: &mut Tx, task: &Task) -> Result<()> {
    let Task { board, number, .. } = task;
    tx.execute(&format!("DELETE FROM task_needs WHERE {ONE_TASK}"), params![board, number])?;
    if task.state.is_finished() {
        return Ok(());
    }
    for needed in &task.needs {
        let sql = "INSERT INTO task_needs (board_id, needed, number) VALUES (:board, :needed, :number)";
        tx.execute(sql, params![board, needed, number])?;
    }
    Ok(())
}

/// Notes that a member has said something about an unfinished task. Only the task owner's word counts, and keeps
/// the task from going stale.
pub fn note_heard_from(tx: &mut Tx, board: BoardId, number: TaskRef, member: MemberId, now: Time) -> Result<()> {
    let sql = format!("UPDATE tasks SET heard_at = :now WHERE {ONE_TASK} AND owner_id = :member AND live = 1");
    tx.execute(&sql, params![board, number, member, now])
}
