//! The harnesses' own sessions, as devices report them or people add them.

use super::sql::{Params, Row, Tx, params};
use crate::api::{Result, SessionFilter};
use crate::model::id::{BoardId, DeviceId, MemberId, PersonId};
use crate::model::session::{SessionRef, SessionState, StateSource};
use crate::model::task::TaskRef;
use crate::model::{Name, Time};

#[derive(Clone, PartialEq)]
pub struct Session {
    pub id: SessionRef,
    pub person: PersonId,
    pub device: Option<DeviceId>,
    pub harness: Name,
    /// The harness's own id for it.
    pub native_id: String,
    /// The machine that it ran on, if it has no device.
    pub host: String,
    pub folder: String,
    /// The git remote of its folder.
    pub remote: Option<String>,
    /// Its owner's name for its project.
    pub label: Option<String>,
    pub branch: Option<String>,
    pub started_at: Option<Time>,
    pub active_at: Time,
    pub state: SessionState,
    pub state_source: Option<StateSource>,
    pub state_at: Time,
    /// The device's name for the last list of its sessions that this one was in.
    pub listing: String,
    /// Its device no longer lists it.
    pub gone: bool,
    /// How many generations of its transcript have ever been captured, so that no number is used twice.
    pub generations: u32,
}

/// Whose sessions to list.
pub enum SessionSource {
    Person(PersonId),
    /// The sessions that are assigned to this board's tasks.
    Board(BoardId),
    One(SessionRef),
}

const COLUMNS: &str = "id, person_id, device_id, harness, native_id, host, folder, remote, label, branch, started_at,
                       active_at, state, state_source, state_at, listing, gone, generations";

fn read(row: &mut Row) -> Result<Session> {
    Ok(Session {
        id: row.get("id")?,
        person: row.get("person_id")?,
        device: row.get("device_id")?,
        harness: row.get("harness")?,
        native_id: row.get("native_id")?,
        host: row.get("host")?,
        folder: row.get("folder")?,
        remote: row.get("remote")?,
        label: row.get("label")?,
        branch: row.get("branch")?,
        started_at: row.get("started_at")?,
        active_at: row.get("active_at")?,
        state: row.get("state")?,
        state_source: row.get("state_source")?,
        state_at: row.get("state_at")?,
        listing: row.get("listing")?,
        gone: row.get("gone")?,
        generations: row.get("generations")?,
    })
}

pub fn find(tx: &mut Tx, id: SessionRef) -> Result<Option<Session>> {
    tx.first(&format!("SELECT {COLUMNS} FROM sessions WHERE id = :id"), params![id], read)
}

/// The sessions with this id of their harness's, on any of a person's devices or on none.
pub fn by_native_id(tx: &mut Tx, person: PersonId, harness: &Name, native_id: &str) -> Result<Vec<Session>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM sessions WHERE person_id = :person AND harness = :harness AND native_id = :native_id"
    );
    tx.all(&sql, params![person, harness, native_id], read)
}

/// Makes a session of which nothing is known yet, and which has no device.
pub fn insert(tx: &mut Tx, person: PersonId, harness: &Name, native_id: &str, now: Time) -> Result<Session> {
    let sql = format!(
        "INSERT INTO sessions (person_id, harness, native_id, host, folder, active_at, state, state_at, listing, gone,
                               generations)
         VALUES (:person, :harness, :native_id, '', '', :now, 'unknown', :now, '', 0, 0)
         RETURNING {COLUMNS}"
    );
    tx.execute_returning_one(&sql, params![person, harness, native_id, now], read)
}

pub fn save(tx: &mut Tx, session: &Session) -> Result<()> {
    let sql = "UPDATE sessions
               SET device_id = :device, host = :host, folder = :folder, remote = :remote, label = :label,
                   branch = :branch, started_at = :started_at, active_at = :active_at, state = :state,
                   state_source = :state_source, state_at = :state_at, listing = :listing, gone = :gone,
                   generations = :generations
               WHERE id = :id";
    let params = params![
        id = session.id,
        device = session.device,
        host = session.host,
        folder = session.folder,
        remote = session.remote,
        label = session.label,
        branch = session.branch,
        started_at = session.started_at,
        active_at = session.active_at,
        state = session.state,
        state_source = session.state_source,
        state_at = session.state_at,
        listing = session.listing,
        gone = session.gone,
        generations = session.generations,
    ];
    tx.execute(sql, params)
}

/// Notes that a device's sessions are gone if they were not in this listing.
pub fn mark_gone(tx: &mut Tx, device: DeviceId, listing: &str, now: Time) -> Result<()> {
    let sql = "UPDATE sessions SET gone = 1, state = 'unknown', state_source = NULL, state_at = :now
               WHERE device_id = :device AND gone = 0 AND listing <> :listing";
    tx.execute(sql, params![device, listing, now])
}

/// The most recently active sessions first. `after` is the activity and id of the previous page's last one.
pub fn page(
    tx: &mut Tx,
    source: &SessionSource,
    filter: &SessionFilter,
    after: (Time, SessionRef),
    limit: u32,
) -> Result<Vec<Session>> {
    let (is_from_source, source_params): (&str, Params) = match source {
        SessionSource::Person(person) => ("person_id = :person", params![person = *person]),
        SessionSource::Board(board) => {
            ("id IN (SELECT session_id FROM task_sessions WHERE board_id = :board)", params![board = *board])
        }
        SessionSource::One(session) => ("id = :session", params![session = *session]),
    };
    // `gone <= 1` admits every session, and `gone <= 0` only those that are still there.
    let sql = format!(
        "SELECT {COLUMNS} FROM sessions
         WHERE {is_from_source} AND (active_at, id) < (:after_time, :after_id) AND gone <= :includes_gone
         AND (harness = :harness OR :harness IS NULL)
         AND (COALESCE(label, remote, folder) = :project OR folder = :project OR :project IS NULL)
         AND ((SELECT name FROM devices d WHERE d.id = device_id) = :device OR :device IS NULL)
         ORDER BY active_at DESC, id DESC LIMIT :limit"
    );
    let SessionFilter { harness, project, device, all, .. } = filter;
    let includes_gone = all.unwrap_or(false);
    let (after_time, after_id) = after;
    let filter_params: Params = params![after_time, after_id, includes_gone, harness, project, device, limit];
    tx.all(&sql, &[source_params, filter_params].concat(), read)
}

/// The tasks that a session is assigned to.
pub fn tasks(tx: &mut Tx, session: SessionRef) -> Result<Vec<(BoardId, TaskRef)>> {
    let sql = "SELECT board_id, number FROM task_sessions WHERE session_id = :session ORDER BY board_id, number";
    tx.all(sql, params![session], |row| Ok((row.get("board_id")?, row.get("number")?)))
}

/// The seats that a session holds, or held when it closed.
pub fn seats(tx: &mut Tx, session: &Session) -> Result<Vec<(BoardId, MemberId, Name)>> {
    // This is how a daemon names a session as it takes a seat.
    let holder = format!("{}:{}", session.harness, session.native_id);
    let sql = "SELECT board_id, id, name FROM members WHERE session = :holder AND person_id = :person AND removed = 0";
    tx.all(sql, params![holder, person = session.person], |row| {
        Ok((row.get("board_id")?, row.get("id")?, row.get("name")?))
    })
}
