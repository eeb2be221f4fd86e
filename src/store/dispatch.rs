//! Dispatches: requests that a device start a session, or message one.

use serde::{Deserialize, Serialize};

use super::sql::{Params, Row, Slot, Tx, json, params};
use crate::api::{DispatchBrief, DispatchProgress, DispatchReceipts, PermissionAnswer, Result, Spent};
use crate::model::dispatch::{DispatchRef, DispatchState};
use crate::model::id::{BoardId, DeviceId, MemberId, PersonId};
use crate::model::session::SessionRef;
use crate::model::task::TaskRef;
use crate::model::{Name, Time};

#[derive(Clone)]
pub struct Dispatch {
    pub id: DispatchRef,
    pub board: BoardId,
    pub device: DeviceId,
    /// The device's owner.
    pub person: PersonId,
    /// The member who asked for it. If a rule made it, this is the device's owner.
    pub asker: MemberId,
    pub task: Option<TaskRef>,
    pub expires_at: Time,
    pub request: DispatchRequest,
    pub status: DispatchStatus,
    pub session: Option<SessionRef>,
}

/// What was asked for, which only a retraction changes. It is stored as JSON.
#[derive(Clone, Serialize, Deserialize)]
pub struct DispatchRequest {
    /// Random, so that a device tells this dispatch from one that had the same number before a restore.
    #[serde(rename = "mark")]
    pub unique_id: String,
    /// A hash of what was asked, to tell a repeated request from another use of the same key.
    pub fingerprint: String,
    pub by: Name,
    pub by_rule: bool,
    /// The agent whose seat the session has.
    pub agent: Option<(MemberId, Name)>,
    pub harness: Name,
    pub project: String,
    /// The harness's own id for the session to message. None if a new session is to be started.
    pub native_id: Option<String>,
    pub brief: DispatchBrief,
}

/// How far a dispatch has got. It is stored as JSON, in the column `course`.
#[derive(Clone, Serialize, Deserialize)]
pub struct DispatchStatus {
    /// What the device last reported, unless the server has ended the dispatch. Its step is 0 until it is claimed.
    pub progress: DispatchProgress,
    pub state_at: Time,
    pub receipts: DispatchReceipts,
    /// The device has been asked to stop it.
    pub cancel: bool,
    /// Why, if that followed from the end of something else.
    #[serde(default)]
    pub cancel_reason: Option<String>,
    /// How often the device has been asked to look up what became of an uncertain dispatch.
    pub looks: u32,
    /// The answer to the session's open permission prompt, for the device to pass on.
    pub answer: Option<PermissionAnswer>,
}

impl Dispatch {
    pub fn state(&self) -> DispatchState {
        self.status.progress.state
    }

    /// The agent whose seat its session has.
    pub fn agent(&self) -> Option<MemberId> {
        self.request.agent.as_ref().map(|(id, _)| *id)
    }

    /// Whether it ended before its session had left in good order, so that the agent that it made has nobody behind it.
    /// A session that its owner has opened is theirs, whatever became of the dispatch.
    pub fn has_left_its_agent(&self) -> bool {
        let DispatchStatus { progress, receipts, cancel, .. } = &self.status;
        let ended_well = progress.state == DispatchState::Replied && progress.problem.is_none() && !cancel;
        self.is_new_session() && !progress.is_open() && !ended_well && receipts.opened.is_none()
    }

    pub fn is_new_session(&self) -> bool {
        self.request.native_id.is_none()
    }

    /// Whether it appears in `aboard attention`. A refusal or an expiry does only if nobody else has been told: an agent
    /// gets a notice, and a person who has only just asked sees it in the command's output.
    fn needs_attention(&self) -> bool {
        const SEEN_WITHIN: std::time::Duration = std::time::Duration::from_secs(2);
        let asked_at = self.status.receipts.accepted.as_ref().map(|accepted| accepted.at);
        let is_late = asked_at.is_some_and(|at| self.status.state_at > at + SEEN_WITHIN);
        let is_untold = self.request.by_rule || (self.request.brief.from.is_none() && is_late);
        match self.state() {
            DispatchState::Waiting => self.status.answer.is_none() && !self.status.cancel,
            DispatchState::Uncertain => true,
            DispatchState::Failed => !self.status.cancel,
            DispatchState::Refused | DispatchState::Expired => is_untold && !self.status.cancel,
            _ => false,
        }
    }

    /// A dispatch that a person made themselves uses none of the device's allowance, nor does one that never started.
    fn uses_allowance(&self) -> bool {
        let progress = &self.status.progress;
        let has_started = progress.is_open() || (progress.step > 0 && progress.state != DispatchState::Refused);
        has_started && (self.request.by_rule || self.request.brief.from.is_some())
    }
}

/// Which dispatches to list. The database has an index for each choice.
#[derive(Clone, Copy)]
pub enum Which<'a> {
    One(DispatchRef),
    /// The one that this member asked for under this key.
    Keyed(MemberId, &'a str),
    OfPerson(PersonId),
    OfPersonOn(PersonId, BoardId),
    OfAsker(MemberId),
    OfTask(BoardId, TaskRef),
    OfSession(SessionRef),
    /// The one that this agent was made for.
    ThatMade(MemberId),
    OpenOnDevice(DeviceId),
    OpenOnBoard(BoardId),
    /// Open, though its device's credential has ended.
    OnRevokedDevice,
    /// Those that need this person's attention.
    Flagged(PersonId),
    /// Those that no device had claimed when their time ran out.
    ExpiredBy(Time),
}

fn read(row: &mut Row) -> Result<Dispatch> {
    Ok(Dispatch {
        id: row.get("id")?,
        board: row.get("board_id")?,
        device: row.get("device_id")?,
        person: row.get("person_id")?,
        asker: row.get("asker_id")?,
        task: row.get("task")?,
        expires_at: row.get("expires_at")?,
        request: row.json("request")?,
        status: row.json("course")?,
        session: row.get("session_id")?,
    })
}

/// The newest dispatches first, from just below `before`.
pub fn page(tx: &mut Tx, which: Which, before: Option<DispatchRef>, limit: u32) -> Result<Vec<Dispatch>> {
    select(which, before, limit, |sql, params| tx.all(sql, params, read))
}

/// As [`page`], for a page of any size. Only the dispatches that pass `keep` are given.
pub fn listed(
    tx: &mut Tx,
    which: Which,
    before: Option<DispatchRef>,
    limit: u32,
    keep: impl Fn(&Dispatch) -> bool,
) -> Result<Vec<Slot<Dispatch>>> {
    let read_if_kept = |row: &mut Row| Ok(Some(read(row)?).filter(&keep).map(|it| (it.id.0.into(), it)));
    select(which, before, limit, |sql, params| tx.page(sql, params, read_if_kept))
}

fn select<T>(which: Which, before: Option<DispatchRef>, limit: u32, run: impl FnOnce(&str, Params) -> T) -> T {
    let (condition, condition_params): (&str, Params) = match &which {
        Which::One(id) => ("id = :id", params![id = *id]),
        Which::Keyed(asker, key) => ("asker_id = :asker AND key = :key", params![asker = *asker, key = *key]),
        Which::OfPerson(person) => ("person_id = :person", params![person = *person]),
        Which::OfPersonOn(person, board) => {
            ("person_id = :person AND board_id = :board", params![person = *person, board = *board])
        }
        Which::OfAsker(asker) => ("asker_id = :asker", params![asker = *asker]),
        Which::OfTask(board, task) => ("board_id = :board AND task = :task", params![board = *board, task = *task]),
        Which::OfSession(session) => ("session_id = :session", params![session = *session]),
        Which::ThatMade(agent) => ("child_id = :agent", params![agent = *agent]),
        Which::OpenOnDevice(device) => ("device_id = :device AND open = 1", params![device = *device]),
        Which::OpenOnBoard(board) => ("board_id = :board AND open = 1", params![board = *board]),
        Which::OnRevokedDevice => (
            "open = 1 AND EXISTS (SELECT 1 FROM devices d JOIN credentials c ON c.id = d.credential_id
                                  WHERE d.id = device_id AND c.revoked = 1)",
            &[],
        ),
        Which::Flagged(person) => ("person_id = :person AND flagged = 1", params![person = *person]),
        Which::ExpiredBy(now) => ("expires_at <= :now AND unclaimed = 1", params![now = *now]),
    };
    // With `+ 0`, the index that fits the condition is used, and not a walk down all the ids.
    let id =
        if matches!(which, Which::Keyed(..) | Which::ExpiredBy(_) | Which::OnRevokedDevice) { "id + 0" } else { "id" };
    let sql = format!(
        "SELECT id, board_id, device_id, person_id, asker_id, task, expires_at, request, course, session_id
         FROM dispatches WHERE {condition} AND {id} < :before ORDER BY {id} DESC LIMIT :limit"
    );
    let before = before.map_or(i64::MAX, |id| id.0.into());
    let page_params: Params = params![before, limit];
    run(&sql, &[page_params, condition_params].concat())
}

pub fn all(tx: &mut Tx, which: Which) -> Result<Vec<Dispatch>> {
    page(tx, which, None, u32::MAX)
}

/// The newest dispatch that fits.
pub fn find(tx: &mut Tx, which: Which) -> Result<Option<Dispatch>> {
    Ok(page(tx, which, None, 1)?.pop())
}

/// Stores what never changes of a dispatch, and sets its id. It cannot be read until [`save`] has stored its status.
pub fn insert(tx: &mut Tx, dispatch: &mut Dispatch, key: Option<&str>, now: Time) -> Result<()> {
    let child = dispatch.agent().filter(|_| dispatch.is_new_session());
    let Dispatch { board, device, person, asker, task, expires_at, request, .. } = &*dispatch;
    let request = json(request)?;
    let sql = "INSERT INTO dispatches (board_id, device_id, person_id, asker_id, key, task, child_id, created_at,
                                       expires_at, request, course, open, unclaimed, flagged, counted, cost, changed_at)
               VALUES (:board, :device, :person, :asker, :key, :task, :child, :now,
                       :expires_at, :request, '', 0, 0, 0, 0, 0, :now)
               RETURNING id";
    let params = params![board, device, person, asker, key, task, child, now, expires_at, request];
    dispatch.id = tx.execute_returning_one(sql, params, |row| row.get("id"))?;
    Ok(())
}

pub fn replace_request(tx: &mut Tx, id: DispatchRef, request: &DispatchRequest) -> Result<()> {
    tx.execute("UPDATE dispatches SET request = :request WHERE id = :id", params![id, request = json(request)?])
}

/// Stores a dispatch's status, and the columns that repeat parts of it so that each list has an index.
pub fn save(tx: &mut Tx, dispatch: &Dispatch, now: Time) -> Result<()> {
    let sql = "UPDATE dispatches SET course = :status, session_id = :session, open = :open, unclaimed = :unclaimed,
                                     flagged = :flagged, counted = :counted, cost = :cost, changed_at = :now
               WHERE id = :id";
    let progress = &dispatch.status.progress;
    let params = params![
        id = dispatch.id,
        status = json(&dispatch.status)?,
        session = dispatch.session,
        open = progress.is_open(),
        unclaimed = dispatch.state() == DispatchState::Accepted,
        flagged = dispatch.needs_attention(),
        counted = dispatch.uses_allowance(),
        cost = progress.cost_micros.unwrap_or(0),
        now,
    ];
    tx.execute(sql, params)
}

/// How much of a device's allowance has been used since a time. A session that began earlier and has run on since
/// counts with all of its cost, but not as a start.
pub fn spent(tx: &mut Tx, device: DeviceId, since: Time) -> Result<Spent> {
    let sql = "SELECT created_at, cost FROM dispatches
               WHERE device_id = :device AND counted = 1 AND changed_at > :since";
    let rows: Vec<(Time, i64)> =
        tx.all(sql, params![device, since], |row| Ok((row.get("created_at")?, row.get("cost")?)))?;
    let mut spent = Spent { starts: 0, cost_micros: 0 };
    for (created_at, cost) in rows {
        if created_at > since {
            spent.starts += 1;
        }
        spent.cost_micros += cost;
    }
    Ok(spent)
}
