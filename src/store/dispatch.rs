use serde::{Deserialize, Serialize};

use super::device::DeviceId;
use super::sql::{Params, Row, json};
use super::{BoardId, PersonId, Tx};
use crate::api::{DispatchBrief, DispatchProgress, DispatchReceipts, MemberId, PermissionAnswer, Result, Spent};
use crate::model::dispatch::{DispatchRef, DispatchState};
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
    /// For a rule's, that person.
    pub asker: MemberId,
    pub task: Option<TaskRef>,
    pub expires_at: Time,
    pub request: DispatchRequest,
    pub status: DispatchStatus,
    pub session: Option<SessionRef>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DispatchRequest {
    #[serde(rename = "mark")]
    pub unique_id: String,
    /// Of what was asked, to tell a repeat from another use of its key.
    pub fingerprint: String,
    pub by: Name,
    pub by_rule: bool,
    pub agent: Option<(MemberId, Name)>,
    pub harness: Name,
    pub project: String,
    /// The session to message.
    pub native_id: Option<String>,
    pub brief: DispatchBrief,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DispatchStatus {
    /// As last reported, unless the server has ended it. Its step is 0 until it is claimed.
    pub progress: DispatchProgress,
    pub state_at: Time,
    pub receipts: DispatchReceipts,
    /// These three are what has been asked of the device.
    pub cancel: bool,
    pub looks: u32,
    pub answer: Option<PermissionAnswer>,
}

impl Dispatch {
    pub fn state(&self) -> DispatchState {
        self.status.progress.state
    }

    pub fn is_new_session(&self) -> bool {
        self.request.native_id.is_none()
    }

    /// Whether its owner should look. Somebody who asked for it has heard of a refusal; a rule has not.
    fn is_flagged(&self) -> bool {
        match self.state() {
            DispatchState::Waiting => self.status.answer.is_none() && !self.status.cancel,
            DispatchState::Uncertain => true,
            DispatchState::Failed => !self.status.cancel,
            DispatchState::Refused | DispatchState::Expired => self.request.by_rule && !self.status.cancel,
            _ => false,
        }
    }

    /// Whether it uses up allowance: a person's own does not, nor one that never started.
    fn is_counted(&self) -> bool {
        let progress = &self.status.progress;
        let has_started = progress.is_open() || (progress.step > 0 && progress.state != DispatchState::Refused);
        has_started && (self.request.by_rule || self.request.brief.from.is_some())
    }
}

/// Each of these has an index.
#[derive(Clone, Copy)]
pub enum Which<'a> {
    One(DispatchRef),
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
    Flagged(PersonId),
    ExpiredBy(Time),
}

fn read(row: &mut Row) -> Result<Dispatch> {
    Ok(Dispatch {
        id: row.next()?,
        board: row.next()?,
        device: row.next()?,
        person: row.next()?,
        asker: row.next()?,
        task: row.next()?,
        expires_at: row.next()?,
        request: row.json()?,
        status: row.json()?,
        session: row.next()?,
    })
}

/// The newest first, from just below `before`.
pub fn page(tx: &mut Tx, which: Which, before: Option<DispatchRef>, limit: u32) -> Result<Vec<Dispatch>> {
    let (condition, params): (&str, Params) = match &which {
        Which::One(id) => ("id = ?3", &[id]),
        Which::Keyed(asker, key) => ("asker_id = ?3 AND key = ?4", &[asker, key]),
        Which::OfPerson(person) => ("person_id = ?3", &[person]),
        Which::OfPersonOn(person, board) => ("person_id = ?3 AND board_id = ?4", &[person, board]),
        Which::OfAsker(asker) => ("asker_id = ?3", &[asker]),
        Which::OfTask(board, task) => ("board_id = ?3 AND task = ?4", &[board, task]),
        Which::OfSession(session) => ("session_id = ?3", &[session]),
        Which::ThatMade(agent) => ("child_id = ?3", &[agent]),
        Which::OpenOnDevice(device) => ("device_id = ?3 AND open = 1", &[device]),
        Which::OpenOnBoard(board) => ("board_id = ?3 AND open = 1", &[board]),
        Which::Flagged(person) => ("person_id = ?3 AND flagged = 1", &[person]),
        Which::ExpiredBy(now) => ("expires_at <= ?3 AND unclaimed = 1", &[now]),
    };
    // With `+ 0`, the index that fits the condition is used, and not a walk down all the ids.
    let id = if matches!(which, Which::Keyed(..) | Which::ExpiredBy(_)) { "id + 0" } else { "id" };
    let sql = format!(
        "SELECT id, board_id, device_id, person_id, asker_id, task, expires_at, request, course, session_id
         FROM dispatches WHERE {condition} AND {id} < ?1 ORDER BY {id} DESC LIMIT ?2"
    );
    let before = before.map_or(i64::MAX, |id| id.0.into());
    let bounds: Params = &[&before, &limit];
    tx.all(&sql, &[bounds, params].concat(), read)
}

pub fn all(tx: &mut Tx, which: Which) -> Result<Vec<Dispatch>> {
    page(tx, which, None, u32::MAX)
}

pub fn find(tx: &mut Tx, which: Which) -> Result<Option<Dispatch>> {
    Ok(page(tx, which, None, 1)?.pop())
}

/// Gives it its id. It is in no list until it is saved.
pub fn insert(tx: &mut Tx, it: &mut Dispatch, key: Option<&str>, now: Time) -> Result<()> {
    let sql = "INSERT INTO dispatches (board_id, device_id, person_id, asker_id, key, task, child_id, created_at,
               expires_at, request, course, open, unclaimed, flagged, counted, cost, changed_at)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, '', 0, 0, 0, 0, 0, ?8) RETURNING id";
    let child = it.request.agent.as_ref().filter(|_| it.is_new_session()).map(|(id, _)| *id);
    let request = json(&it.request)?;
    let params: Params =
        &[&it.board, &it.device, &it.person, &it.asker, &key, &it.task, &child, &now, &it.expires_at, &request];
    it.id = tx.one(sql, params, |row| row.next())?;
    Ok(())
}

pub fn save(tx: &mut Tx, it: &Dispatch, now: Time) -> Result<()> {
    let sql = "UPDATE dispatches SET (course, session_id, open, unclaimed, flagged, counted, cost, changed_at)
               = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) WHERE id = ?1";
    let progress = &it.status.progress;
    #[rustfmt::skip]
    tx.execute(sql, &[
        &it.id, &json(&it.status)?, &it.session, &progress.is_open(), &(it.state() == DispatchState::Accepted),
        &it.is_flagged(), &it.is_counted(), &progress.cost_micros.unwrap_or(0), &now,
    ])?;
    Ok(())
}

/// A session that has run on into this time counts with all of its cost.
pub fn spent(tx: &mut Tx, device: DeviceId, since: Time) -> Result<Spent> {
    let sql = "SELECT created_at, cost FROM dispatches WHERE device_id = ?1 AND counted = 1 AND changed_at > ?2";
    let rows: Vec<(Time, i64)> = tx.all(sql, &[&device, &since], |row| Ok((row.next()?, row.next()?)))?;
    let starts = rows.iter().filter(|(at, _)| *at > since).count() as u32;
    Ok(Spent { starts, cost_micros: rows.iter().map(|(_, cost)| cost).sum() })
}
