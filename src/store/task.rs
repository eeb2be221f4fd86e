use serde::{Deserialize, Serialize};

use super::sql::{Params, Row, json};
use super::{BoardId, PersonId, Tx};
use crate::api::{Evidence, MemberId, Pipeline, Result};
use crate::model::session::SessionRef;
use crate::model::task::{TaskRef, TaskState};
use crate::model::{Name, Seq, Time};

#[derive(Clone)]
pub struct Task {
    pub board: BoardId,
    pub number: TaskRef,
    pub creator: MemberId,
    pub created_at: Time,
    pub state: TaskState,
    pub owner: Option<MemberId>,
    /// Who last assigned it.
    pub assigner: Option<MemberId>,
    pub updated_at: Time,
    /// The last word from its owner, or when it was last put in somebody's hands. On a finished task, when it
    /// finished.
    pub heard_at: Time,
    pub seq: Seq,
    /// How often agents have passed it on or back since a person last acted on it.
    pub rounds: u32,
    pub handoff: Option<u32>,
    /// Its latest handoff may be taken.
    pub offered: bool,
    pub title: String,
    pub goal: String,
    pub report: Option<String>,
    pub acceptance: Vec<String>,
    pub needs: Vec<TaskRef>,
    pub blocked_by: Vec<TaskRef>,
    pub assignees: Vec<MemberId>,
    /// All who have ever owned it.
    pub workers: Vec<MemberId>,
    pub links: Vec<EvidenceLink>,
    pub sessions: Vec<SessionRef>,
    /// The people whose rules may hand it to a device, each with their handle.
    pub approvals: Vec<(PersonId, Name)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct EvidenceLink {
    pub evidence: Evidence,
    /// The end that the owner was last told of.
    #[serde(rename = "told")]
    pub last_reported: Option<Pipeline>,
}

impl Task {
    pub fn is_ready(&self) -> bool {
        self.state == TaskState::Open && self.blocked_by.is_empty()
    }

    /// Its owner, and its assignees.
    pub fn owner_and_assignees(&self) -> Vec<MemberId> {
        let others = self.assignees.iter().copied().filter(|id| Some(*id) != self.owner);
        self.owner.into_iter().chain(others).collect()
    }
}

/// Each of these has an index.
#[derive(Clone, Copy, PartialEq)]
pub enum Which {
    All,
    Live,
    In(TaskState),
    Ready,
    ReadyForAnybody,
    ReadyAndAssigned,
    /// Unfinished, and with a link.
    Linked,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    LowestNumber,
    HighestNumber,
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
    pub fn oldest(which: Which, limit: u32) -> Range {
        Range { which, of: None, order: Order::LowestNumber, after: None, limit }
    }
}

const COLUMNS: &str = "t.board_id, t.number, t.creator_id, t.created_at, t.state, t.owner_id, t.assigner_id,
                       t.updated_at, t.heard_at, t.seq, t.rounds, t.handoff, t.offered, t.title, t.goal, t.report,
                       t.acceptance, t.needs, t.blocked_by, t.assignees, t.workers, t.links, t.sessions, t.approvals";

fn read(row: &mut Row) -> Result<Task> {
    Ok(Task {
        board: row.next()?,
        number: row.next()?,
        creator: row.next()?,
        created_at: row.next()?,
        state: row.next()?,
        owner: row.next()?,
        assigner: row.next()?,
        updated_at: row.next()?,
        heard_at: row.next()?,
        seq: row.next()?,
        rounds: row.next()?,
        handoff: row.next()?,
        offered: row.next()?,
        title: row.next()?,
        goal: row.next()?,
        report: row.next()?,
        acceptance: row.json()?,
        needs: row.json()?,
        blocked_by: row.json()?,
        assignees: row.json()?,
        workers: row.json()?,
        links: row.json()?,
        sessions: row.json()?,
        approvals: row.json()?,
    })
}

pub fn find(tx: &mut Tx, board: BoardId, number: TaskRef) -> Result<Option<Task>> {
    tx.first(
        &format!("SELECT {COLUMNS} FROM tasks t WHERE t.board_id = ?1 AND t.number = ?2"),
        &[&board, &number],
        read,
    )
}

pub fn next_number(tx: &mut Tx, board: BoardId) -> Result<TaskRef> {
    let sql = "SELECT number FROM tasks WHERE board_id = ?1 ORDER BY number DESC LIMIT 1";
    Ok(TaskRef(tx.first(sql, &[&board], |row| row.next())?.unwrap_or(0) + 1))
}

pub fn page(tx: &mut Tx, board: BoardId, range: &Range) -> Result<Vec<Task>> {
    // The conditions are literals, since a partial index is not used for a parameter.
    let which = match range.which {
        Which::All => String::new(),
        Which::Live => "AND t.live = 1".into(),
        Which::In(state) => format!("AND t.state = '{state}'"),
        Which::Ready => "AND t.ready = 1".into(),
        Which::ReadyForAnybody => "AND t.ready = 1 AND t.assigned = 0".into(),
        Which::ReadyAndAssigned => "AND t.ready = 1 AND t.assigned = 1".into(),
        Which::Linked => "AND t.linked = 1".into(),
    };
    let is_live = !matches!(range.which, Which::All | Which::In(TaskState::Accepted | TaskState::Cancelled));
    let (source, number, whose) = match range.of {
        // As for messages, the table that gives the order leads the join.
        Some(_) => ("task_hands h CROSS JOIN tasks t", "h.number", "AND h.member_id = ?4 AND t.number = h.number + 0"),
        None => ("tasks t", "t.number", ""),
    };
    let live = if range.of.is_some() && is_live { "AND h.live = 1" } else { "" };
    let (beyond, order) = match range.order {
        Order::LowestNumber => (format!("{number} > ?2"), format!("{number} ASC")),
        Order::HighestNumber => (format!("{number} < ?2"), format!("{number} DESC")),
        Order::LastFinished => {
            let beyond = match range.after {
                Some(_) => {
                    "(t.heard_at, t.number) < (SELECT heard_at, number FROM tasks WHERE board_id = ?1 AND number = ?2)"
                }
                None => "t.number < ?2",
            };
            (beyond.to_owned(), "t.heard_at DESC, t.number DESC".to_owned())
        }
    };
    let start = if range.order == Order::LowestNumber { 0 } else { i64::MAX };
    let after = range.after.map_or(start, |task| task.0.into());
    let sql = format!(
        "SELECT {COLUMNS} FROM {source} WHERE t.board_id = ?1 AND {beyond} {which} {whose} {live}
         ORDER BY {order} LIMIT ?3"
    );
    let params: Params = &[&board, &after, &range.limit, &range.of];
    tx.all(&sql, &params[..3 + usize::from(range.of.is_some())], read)
}

pub fn dependants(tx: &mut Tx, board: BoardId, needed: TaskRef) -> Result<Vec<TaskRef>> {
    let sql = "SELECT number FROM task_needs WHERE board_id = ?1 AND needed = ?2 ORDER BY number";
    tx.all(sql, &[&board, &needed], |row| row.next())
}

/// A task's state and what it needs, without its text.
pub fn outline(tx: &mut Tx, board: BoardId, number: TaskRef) -> Result<Option<(TaskState, Vec<TaskRef>)>> {
    let sql = "SELECT state, needs FROM tasks WHERE board_id = ?1 AND number = ?2";
    tx.first(sql, &[&board, &number], |row| Ok((row.next()?, row.json()?)))
}

/// `before` is the task as it is stored, if it is.
pub fn save(tx: &mut Tx, task: &Task, before: Option<&Task>) -> Result<()> {
    const CHANGING: &str = "state, owner_id, assigner_id, updated_at, heard_at, seq, rounds, handoff, offered, title, \
                            goal, report, acceptance, needs, blocked_by, assignees, workers, links, live, ready, \
                            assigned, linked, sessions, approvals";
    const VALUES: &str = "?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, ?17, ?18, ?19, ?20, ?21, ?22, ?23, \
                          ?24, ?25, ?26, ?27, ?28";
    let sql = format!(
        "INSERT INTO tasks (board_id, number, creator_id, created_at, {CHANGING}) VALUES (?1, ?2, ?3, ?4, {VALUES})
         ON CONFLICT (board_id, number) DO UPDATE SET ({CHANGING}) = ({VALUES})"
    );
    let (Task { board, number, .. }, live) = (task, !task.state.is_finished());
    #[rustfmt::skip]
    tx.execute(&sql, &[
        board, number, &task.creator, &task.created_at, &task.state, &task.owner, &task.assigner, &task.updated_at,
        &task.heard_at, &task.seq, &task.rounds, &task.handoff, &task.offered, &task.title, &task.goal, &task.report,
        &json(&task.acceptance)?, &json(&task.needs)?, &json(&task.blocked_by)?, &json(&task.assignees)?,
        &json(&task.workers)?, &json(&task.links)?, &live, &task.is_ready(), &!task.assignees.is_empty(),
        &(live && !task.links.is_empty()), &json(&task.sessions)?, &json(&task.approvals)?,
    ])?;

    if before.is_some_and(|before| before.sessions != task.sessions) {
        tx.execute("DELETE FROM task_sessions WHERE board_id = ?1 AND number = ?2", &[board, number])?;
        for session in &task.sessions {
            let sql = "INSERT INTO task_sessions (board_id, number, session_id) VALUES (?1, ?2, ?3)";
            tx.execute(sql, &[board, number, session])?;
        }
    }
    let has_ended = before.is_some_and(|before| before.state != task.state) && !live;
    if has_ended || before.is_none_or(|before| before.owner_and_assignees() != task.owner_and_assignees()) {
        tx.execute("DELETE FROM task_hands WHERE board_id = ?1 AND number = ?2", &[board, number])?;
        for member in task.owner_and_assignees() {
            let sql = "INSERT INTO task_hands (board_id, number, member_id, live) VALUES (?1, ?2, ?3, ?4)";
            tx.execute(sql, &[board, number, &member, &live])?;
        }
    }
    if has_ended || before.is_none_or(|before| before.needs != task.needs) {
        tx.execute("DELETE FROM task_needs WHERE board_id = ?1 AND number = ?2", &[board, number])?;
        for needed in task.needs.iter().filter(|_| live) {
            tx.execute(
                "INSERT INTO task_needs (board_id, needed, number) VALUES (?1, ?2, ?3)",
                &[board, needed, number],
            )?;
        }
    }
    Ok(())
}

/// Notes a word about an unfinished task, if it came from its owner.
pub fn note_heard_from(tx: &mut Tx, board: BoardId, number: TaskRef, from: MemberId, now: Time) -> Result<()> {
    let sql = "UPDATE tasks SET heard_at = ?4 WHERE board_id = ?1 AND number = ?2 AND owner_id = ?3 AND live = 1";
    tx.execute(sql, &[&board, &number, &from, &now]).map(drop)
}
