//! The harnesses' own sessions, as devices report them or people add them.

use super::device::DeviceId;
use super::sql::Row;
use super::{BoardId, PersonId, Tx};
use crate::api::{MemberId, Result, SessionFilter};
use crate::model::session::{SessionRef, SessionState, StateSource};
use crate::model::task::TaskRef;
use crate::model::{Name, Time};

#[derive(Clone, PartialEq)]
pub struct Session {
    pub id: SessionRef,
    pub person: PersonId,
    pub device: Option<DeviceId>,
    pub harness: Name,
    pub native_id: String,
    /// Of one with no device.
    pub host: String,
    pub folder: String,
    pub remote: Option<String>,
    /// Its owner's name for its project.
    pub label: Option<String>,
    pub branch: Option<String>,
    pub started_at: Option<Time>,
    pub active_at: Time,
    pub state: SessionState,
    pub state_source: Option<StateSource>,
    pub state_at: Time,
    pub listing: String,
    pub gone: bool,
    /// How many it has ever had, so that no number is used twice.
    pub generations: u32,
}

/// Whose sessions to list.
pub enum SessionSource {
    Person(PersonId),
    /// Those assigned to its tasks.
    Board(BoardId),
    One(SessionRef),
}

const CHANGING: &str = "device_id, host, folder, remote, label, branch, started_at, active_at, state, state_source, \
                        state_at, listing, gone, generations";
const VALUES: &str = "?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15";

fn select() -> String {
    format!("SELECT id, person_id, harness, native_id, {CHANGING} FROM sessions")
}

fn read(row: &mut Row) -> Result<Session> {
    Ok(Session {
        id: row.next()?,
        person: row.next()?,
        harness: row.next()?,
        native_id: row.next()?,
        device: row.next()?,
        host: row.next()?,
        folder: row.next()?,
        remote: row.next()?,
        label: row.next()?,
        branch: row.next()?,
        started_at: row.next()?,
        active_at: row.next()?,
        state: row.next()?,
        state_source: row.next()?,
        state_at: row.next()?,
        listing: row.next()?,
        gone: row.next()?,
        generations: row.next()?,
    })
}

pub fn find(tx: &mut Tx, id: SessionRef) -> Result<Option<Session>> {
    tx.first(&format!("{} WHERE id = ?1", select()), &[&id], read)
}

/// On any of a person's devices, or on none.
pub fn by_native_id(tx: &mut Tx, person: PersonId, harness: &Name, native_id: &str) -> Result<Vec<Session>> {
    let sql = format!("{} WHERE person_id = ?1 AND harness = ?2 AND native_id = ?3", select());
    tx.all(&sql, &[&person, harness, &native_id], read)
}

/// One of which nothing is known yet, and which has no device.
pub fn insert(tx: &mut Tx, person: PersonId, harness: &Name, native_id: &str, now: Time) -> Result<Session> {
    let sql = format!(
        "INSERT INTO sessions (person_id, harness, native_id, host, folder, active_at, state, state_at, listing, gone,
         generations) VALUES (?1, ?2, ?3, '', '', ?4, 'unknown', ?4, '', 0, 0)
         RETURNING id, person_id, harness, native_id, {CHANGING}"
    );
    tx.one(&sql, &[&person, harness, &native_id, &now], read)
}

pub fn save(tx: &mut Tx, it: &Session) -> Result<()> {
    #[rustfmt::skip]
    tx.execute(&format!("UPDATE sessions SET ({CHANGING}) = ({VALUES}) WHERE id = ?1"), &[
        &it.id, &it.device, &it.host, &it.folder, &it.remote, &it.label, &it.branch, &it.started_at, &it.active_at,
        &it.state, &it.state_source, &it.state_at, &it.listing, &it.gone, &it.generations,
    ])?;
    Ok(())
}

/// Marks those of a device that are not in this listing.
pub fn mark_gone(tx: &mut Tx, device: DeviceId, listing: &str, now: Time) -> Result<()> {
    let sql = "UPDATE sessions SET gone = 1, state = 'unknown', state_source = NULL, state_at = ?3
               WHERE device_id = ?1 AND gone = 0 AND listing <> ?2";
    tx.execute(sql, &[&device, &listing, &now]).map(drop)
}

/// The most recently active first, from just past `after`.
pub fn page(
    tx: &mut Tx,
    source: &SessionSource,
    filter: &SessionFilter,
    after: (Time, SessionRef),
    limit: u32,
) -> Result<Vec<Session>> {
    let (whose, id) = match *source {
        SessionSource::Person(person) => ("person_id = ?1", person.0),
        SessionSource::Board(board) => ("id IN (SELECT session_id FROM task_sessions WHERE board_id = ?1)", board.0),
        SessionSource::One(session) => ("id = ?1", session.0.into()),
    };
    let sql = format!(
        "{} WHERE {whose} AND (active_at, id) < (?2, ?3) AND gone <= ?4 AND (harness = ?5 OR ?5 IS NULL)
         AND (COALESCE(label, remote, folder) = ?6 OR folder = ?6 OR ?6 IS NULL)
         AND ((SELECT name FROM devices d WHERE d.id = device_id) = ?7 OR ?7 IS NULL)
         ORDER BY active_at DESC, id DESC LIMIT ?8",
        select()
    );
    let SessionFilter { harness, project, device, all, .. } = filter;
    tx.all(&sql, &[&id, &after.0, &after.1, &all.unwrap_or(false), harness, project, device, &limit], read)
}

pub fn tasks(tx: &mut Tx, session: SessionRef) -> Result<Vec<(BoardId, TaskRef)>> {
    let sql = "SELECT board_id, number FROM task_sessions WHERE session_id = ?1 ORDER BY board_id, number";
    tx.all(sql, &[&session], |row| Ok((row.next()?, row.next()?)))
}

/// The seats that it holds, or held when it closed.
pub fn seats(tx: &mut Tx, session: &Session) -> Result<Vec<(BoardId, MemberId, Name)>> {
    let sql = "SELECT board_id, id, name FROM members WHERE session = ?1 AND person_id = ?2 AND removed = 0";
    let holder = format!("{}:{}", session.harness, session.native_id);
    tx.all(sql, &[&holder, &session.person], |row| Ok((row.next()?, row.next()?, row.next()?)))
}
