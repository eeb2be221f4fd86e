//! Who sees which sessions, and what their owner says of them.

use super::Call;
use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember, AnyPerson};
use super::grant::{self, GrantSubject};
use super::input::{page_size, single_line};
use crate::api::{self, Code, DEFAULT_PAGE, Error, Result, Scope, SessionFilter, SessionTask};
use crate::api::{NewSession, OneSession, SessionChange, Sessions};
use crate::model::message::check_text;
use crate::model::session::{MAX_FACT, SessionRef, is_native_id};
use crate::model::task::TaskRef;
use crate::model::{Name, Time};
use crate::store::board::{Board, Lock};
use crate::store::session::{self, Session, SessionSource};
use crate::store::{Tx, device, person};

fn missing(id: SessionRef) -> Error {
    Error::new(Code::SessionNotFound, format!("There is no session {id} that you may use so."), "aboard sessions")
}

/// One of the caller's person, whatever the caller may do with it.
pub(super) fn of_callers_person(tx: &mut Tx, call: &Call, id: SessionRef) -> Result<Session> {
    session::find(tx, id)?.filter(|found| found.person == call.caller.person.id).ok_or_else(|| missing(id))
}

fn tasks_on(tx: &mut Tx, board: &Board, id: SessionRef) -> Result<Vec<TaskRef>> {
    Ok(session::tasks(tx, id)?.into_iter().filter(|(on, _)| *on == board.id).map(|(_, task)| task).collect())
}

/// A grant covers the sessions that it names, and those of the tasks that it names.
pub(super) fn require(tx: &mut Tx, call: &Call, access: &BoardAccess, scope: Scope, id: SessionRef) -> Result<()> {
    let tasks = tasks_on(tx, &access.board, id)?;
    grant::require(tx, call, access, scope, GrantSubject { tasks, session: Some(id) })
}

/// The session, if the caller is its owner, or an agent of theirs with this scope. Nobody can grant another
/// person's session.
pub(super) fn usable(tx: &mut Tx, call: &Call, scope: Scope, id: SessionRef) -> Result<Session> {
    if call.agent().is_some() {
        let access = access::enter_as_agent(tx, call, Lock::None)?;
        require(tx, call, &access, scope, id)?;
    }
    of_callers_person(tx, call, id)
}

/// Takes the lock of the session's device, which guards its row and its history, and reads the session again.
pub(super) fn locked(tx: &mut Tx, session: Session) -> Result<Session> {
    if let Some(id) = session.device {
        device::by_id(tx, id, Lock::Take)?;
    }
    session::find(tx, session.id)?.ok_or_else(|| missing(session.id))
}

/// `boards` are the reader's. It is told of no task or seat on any other.
fn view(tx: &mut Tx, call: &Call, boards: &[Board], stored: Session) -> Result<api::Session> {
    let name_of = |id| boards.iter().find(|board| board.id == id).map(|board| board.name.clone());
    let tasks = session::tasks(tx, stored.id)?.into_iter();
    let tasks = tasks.filter_map(|(board, task)| Some(SessionTask { board: name_of(board)?, task })).collect();
    let mut seats = session::seats(tx, &stored)?.into_iter();
    let (board, agent) = seats.find_map(|(board, _, agent)| Some((name_of(board)?, agent))).unzip();
    let device = stored.device.map(|id| device::by_id(tx, id, Lock::None)).transpose()?;
    Ok(api::Session {
        id: stored.id,
        harness: stored.harness,
        native_id: stored.native_id,
        person: person::by_id(tx, stored.person)?.handle,
        host: device.as_ref().map_or(stored.host, |device| device.offer.host.clone()),
        last_report_at: device.as_ref().and_then(|device| device.reported_at),
        fresh: device.as_ref().is_some_and(|device| device.is_fresh(call.now)),
        device: device.map(|device| device.name),
        project: stored.label.or(stored.remote).unwrap_or_else(|| stored.folder.clone()),
        folder: stored.folder,
        branch: stored.branch,
        started_at: stored.started_at,
        active_at: stored.active_at,
        state: stored.state,
        state_source: stored.state_source,
        state_at: stored.state_at,
        gone: stored.gone,
        agent,
        board,
        tasks,
    })
}

fn one(tx: &mut Tx, call: &Call, session: Session) -> Result<OneSession> {
    let boards = access::boards(tx, call)?;
    Ok(OneSession { session: view(tx, call, &boards, session)? })
}

/// A person sees their own, and those assigned to tasks on their boards. An agent sees as much of that as is granted.
fn sources(tx: &mut Tx, call: &Call, boards: &[Board]) -> Result<Vec<SessionSource>> {
    let all = || {
        boards.iter().map(|board| SessionSource::Board(board.id)).chain([SessionSource::Person(call.caller.person.id)])
    };
    if call.agent().is_none() {
        return Ok(all().collect());
    }
    let access = access::enter_as_agent(tx, call, Lock::None)?;
    let mut named = Vec::new();
    for grant in grant::any_of(tx, call, &access, &[Scope::Sessions])? {
        if grant.tasks.is_empty() && grant.sessions.is_empty() {
            return Ok(all().collect());
        }
        named.extend(grant.sessions);
        for number in grant.tasks {
            named.extend(super::task::find(tx, &access, number)?.sessions);
        }
    }
    Ok(named.into_iter().map(SessionSource::One).collect())
}

pub fn list(tx: &mut Tx, call: &Admitted<AnyMember>, filter: SessionFilter) -> Result<Sessions> {
    let boards = access::boards(tx, call)?;
    let limit = page_size(filter.limit, DEFAULT_PAGE)?;
    check_text("project", filter.project.as_deref().unwrap_or_default(), MAX_FACT)?;
    let after = match filter.after {
        Some(id) => (visible(tx, call, &boards, id)?.active_at, id),
        None => (Time(i64::MAX), SessionRef(0)),
    };
    let mut found = Vec::new();
    for source in sources(tx, call, &boards)? {
        found.extend(session::page(tx, &source, &filter, after, limit + 1)?);
    }
    found.sort_by_key(|session| std::cmp::Reverse((session.active_at, session.id)));
    found.dedup_by_key(|session| session.id);
    let more = found.len() > limit as usize;
    let sessions = found.into_iter().take(limit as usize).map(|session| view(tx, call, &boards, session));
    Ok(Sessions { sessions: sessions.collect::<Result<_>>()?, more })
}

fn visible(tx: &mut Tx, call: &Call, boards: &[Board], id: SessionRef) -> Result<Session> {
    let sources = sources(tx, call, boards)?;
    let tasks = session::tasks(tx, id)?;
    let holds = |source: &SessionSource, session: &Session| match *source {
        SessionSource::Person(person) => session.person == person,
        SessionSource::Board(board) => tasks.iter().any(|(on, _)| *on == board),
        SessionSource::One(one) => session.id == one,
    };
    session::find(tx, id)?
        .filter(|session| sources.iter().any(|source| holds(source, session)))
        .ok_or_else(|| missing(id))
}

pub fn show(tx: &mut Tx, call: &Admitted<AnyMember>, id: SessionRef) -> Result<OneSession> {
    let boards = access::boards(tx, call)?;
    let session = visible(tx, call, &boards, id)?;
    Ok(OneSession { session: view(tx, call, &boards, session)? })
}

pub(super) fn check_native_id(id: &str) -> Result<()> {
    if !is_native_id(id) {
        let message = "A harness's id for a session is up to 128 letters, digits, - and _.";
        return Err(Error::new(Code::InvalidRequest, message, "Copy it from the harness."));
    }
    Ok(())
}

fn label(project: &str) -> Result<Option<String>> {
    check_text("project", project, MAX_FACT)?;
    Ok(Some(single_line(project)).filter(|label| !label.is_empty()))
}

/// Adding one that is known already gives that one.
pub fn add(tx: &mut Tx, call: &Admitted<AnyPerson>, new: NewSession) -> Result<OneSession> {
    let person = call.caller.person.id;
    let native_id = new.native_id.trim();
    let label = label(&new.project)?;
    check_native_id(native_id)?;
    check_text("host", &new.host, MAX_FACT)?;
    let session = match session::by_native_id(tx, person, &new.harness, native_id)?.pop() {
        Some(known) => known,
        None => {
            let blank = session::insert(tx, person, &new.harness, native_id, call.now)?;
            let added = Session { host: new.host.trim().to_owned(), label, ..blank };
            session::save(tx, &added)?;
            added
        }
    };
    one(tx, call, session)
}

pub fn change(tx: &mut Tx, call: &Admitted<AnyPerson>, id: SessionRef, change: SessionChange) -> Result<OneSession> {
    let found = of_callers_person(tx, call, id)?;
    let session = Session { label: label(&change.project)?, ..locked(tx, found)? };
    session::save(tx, &session)?;
    one(tx, call, session)
}

/// The seat that a session has on a board, if any.
pub(super) fn seat_on(tx: &mut Tx, board: &Board, stored: &Session) -> Result<Option<(api::MemberId, Name)>> {
    Ok(session::seats(tx, stored)?.into_iter().find(|(on, ..)| *on == board.id).map(|(_, id, name)| (id, name)))
}
