//! What a person lets an agent do beyond its own work. Every use case asks [`covers`], whatever the client.

use std::time::Duration;

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember, AnyPerson};
use super::input::distinct;
use super::{Call, record, session, task};
use crate::api::*;
use crate::model::session::SessionRef;
use crate::model::task::TaskRef;
use crate::model::{Name, Seq};
use crate::store::agent::{self, Member};
use crate::store::board::{Board, Lock};
use crate::store::{Tx, grant};

const DEFAULT_SECONDS: u32 = 24 * 3600;
const LONGEST_SECONDS: u32 = 366 * DEFAULT_SECONDS;
const MAX_GRANTS: usize = 1000;

/// What a scope is needed for. With no task and no session, only a grant for the whole board counts.
#[derive(Clone)]
pub(super) struct GrantSubject {
    /// A grant for any of them will do.
    pub tasks: Vec<TaskRef>,
    pub session: Option<SessionRef>,
}

impl From<Option<TaskRef>> for GrantSubject {
    fn from(task: Option<TaskRef>) -> GrantSubject {
        GrantSubject { tasks: task.into_iter().collect(), session: None }
    }
}

/// The caller's grants for this, confirmed or not.
fn matching_grants(
    tx: &mut Tx,
    call: &Call,
    access: &BoardAccess,
    scope: Scope,
    subject: &GrantSubject,
) -> Result<Vec<Grant>> {
    let reaches = |Grant { tasks, sessions, .. }: &Grant| {
        (tasks.is_empty() && sessions.is_empty())
            || subject.tasks.iter().any(|task| tasks.contains(task))
            || subject.session.is_some_and(|session| sessions.contains(&session))
    };
    Ok(of_agent(tx, call, access)?
        .into_iter()
        .filter(|grant| grant.scopes.contains(&scope) && reaches(grant))
        .collect())
}

fn of_agent(tx: &mut Tx, call: &Call, access: &BoardAccess) -> Result<Vec<Grant>> {
    let all = grant::on_board(tx, &access.board, call.now)?;
    Ok(all.into_iter().filter(|(member, _)| *member == access.me.id).map(|(_, grant)| grant).collect())
}

/// Whether the caller has this scope for this subject. A person on a board needs no grant there.
pub(super) fn covers(
    tx: &mut Tx,
    call: &Call,
    access: &BoardAccess,
    scope: Scope,
    subject: impl Into<GrantSubject>,
) -> Result<bool> {
    if !access.me.is_agent() {
        return Ok(true);
    }
    if call.is_borrowed() {
        return Ok(false);
    }
    Ok(matching_grants(tx, call, access, scope, &subject.into())?.iter().any(|grant| grant.confirmed))
}

/// Whether some agent, who need not be the caller, has this scope for a task.
pub(super) fn is_held_by(
    tx: &mut Tx,
    call: &Call,
    board: &Board,
    agent: MemberId,
    scope: Scope,
    task: TaskRef,
) -> Result<bool> {
    let reaches = |grant: &Grant| grant.tasks.contains(&task) || (grant.tasks.is_empty() && grant.sessions.is_empty());
    let all = grant::on_board(tx, board, call.now)?;
    Ok(all.iter().any(|(to, grant)| *to == agent && grant.confirmed && grant.scopes.contains(&scope) && reaches(grant)))
}

/// An agent's grants of any of these scopes, whatever they are for. With none, it is refused.
pub(super) fn any_of(tx: &mut Tx, call: &Call, access: &BoardAccess, scopes: &[Scope]) -> Result<Vec<Grant>> {
    let mut held = of_agent(tx, call, access)?;
    held.retain(|grant| {
        grant.confirmed && !call.is_borrowed() && grant.scopes.iter().any(|scope| scopes.contains(scope))
    });
    if held.is_empty() {
        require(tx, call, access, scopes[0], None)?;
    }
    Ok(held)
}

pub(super) fn require(
    tx: &mut Tx,
    call: &Call,
    access: &BoardAccess,
    scope: Scope,
    subject: impl Into<GrantSubject>,
) -> Result<()> {
    let subject = subject.into();
    if covers(tx, call, access, scope, subject.clone())? {
        return Ok(());
    }
    let agent = &access.me.name;
    let board = &access.board.name;
    let (what, only) = match (subject.session, subject.tasks.first()) {
        (Some(session), _) => (session.to_string(), format!(" --session {session}")),
        (None, Some(task)) => (task.to_string(), format!(" --task {task}")),
        (None, None) => ("this board".into(), String::new()),
    };
    let (message, command) = match matching_grants(tx, call, access, scope, &subject)?.pop() {
        Some(_) if call.is_borrowed() => {
            let message = format!("This session does not hold the seat of @{agent}, so it has none of its grants.");
            return Err(Error::new(Code::ScopeDenied, message, "Ask your user to do it."));
        }
        Some(Grant { id, .. }) => (format!("Your grant of {scope} waits to be confirmed."), format!("confirm {id}")),
        None => (format!("You have no grant of {scope} for {what}."), format!("add @{agent} {scope}{only}")),
    };
    let hint = format!("Your user can do it, or allow it with: aboard grant {command} --board {board}");
    Err(Error::new(Code::ScopeDenied, message, hint))
}

pub fn list(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name) -> Result<Grants> {
    let access = access::enter(tx, call, board, Lock::None)?;
    Ok(Grants { grants: grant::on_board(tx, &access.board, call.now)?.into_iter().map(|(_, grant)| grant).collect() })
}

pub fn create(tx: &mut Tx, call: &Admitted<AnyPerson>, board: &Name, new: NewGrant) -> Result<OneGrant> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let agent = access.own_agent(tx, &new.agent)?;
    let scopes = distinct("scopes", new.scopes)?;
    let tasks = distinct("tasks", new.tasks)?;
    for number in &tasks {
        task::find(tx, &access, *number)?;
    }
    let sessions = distinct("sessions", new.sessions)?;
    for id in &sessions {
        session::of_callers_person(tx, call, *id)?;
    }
    let seconds = new.ttl_seconds.unwrap_or(DEFAULT_SECONDS);
    if scopes.is_empty() || !(1..=LONGEST_SECONDS).contains(&seconds) {
        let message = "A grant has at least one scope, and lasts from 1 second to a year.";
        return Err(Error::new(Code::InvalidRequest, message, "aboard grant add --help"));
    }
    if grant::on_board(tx, &access.board, call.now)?.len() >= MAX_GRANTS {
        let message = format!("A board holds at most {MAX_GRANTS} grants.");
        return Err(Error::new(Code::BoardFull, message, format!("aboard grant list --board {board}")));
    }
    let expires_at = Some(call.now + Duration::from_secs(seconds.into()));
    let grant = Grant { tasks, sessions, expires_at, ..permanent_grant(&access, &agent, scopes) };
    give(tx, call, &mut access, &agent, grant)
}

/// A confirmed grant for the whole board. Its id is the number of the board's next event, which must record it.
fn permanent_grant(access: &BoardAccess, agent: &Member, scopes: Vec<Scope>) -> Grant {
    let id = access.board.head + 1;
    let board = access.board.name.clone();
    let agent = agent.name.clone();
    Grant { id, board, agent, scopes, tasks: Vec::new(), sessions: Vec::new(), expires_at: None, confirmed: true }
}

fn give(tx: &mut Tx, call: &Call, access: &mut BoardAccess, agent: &Member, grant: Grant) -> Result<OneGrant> {
    grant::forget_dead(tx, access.board.id, call.now)?;
    grant::insert(tx, access.board.id, agent.id, &grant)?;
    record::append(tx, call, access, &EventPayload::Granted(grant.clone()))?;
    Ok(OneGrant { grant })
}

/// Gives a coordinator the scope `assign`. If it took that role for itself, its owner has yet to confirm the grant.
pub(super) fn for_role(
    tx: &mut Tx,
    call: &Call,
    access: &mut BoardAccess,
    agent: &Member,
    is_given: bool,
) -> Result<()> {
    if agent.role.as_deref() == Some("coordinator") {
        let grant = Grant { confirmed: is_given, ..permanent_grant(access, agent, vec![Scope::Assign]) };
        give(tx, call, access, agent, grant)?;
    }
    Ok(())
}

/// Makes the agent's grants wait for confirmation, because they were given to the session that held its seat.
/// The grant that comes with a role is meant for the seat's first session, and so stays for that one.
pub(super) fn suspend(tx: &mut Tx, call: &Call, access: &mut BoardAccess) -> Result<()> {
    let is_first = access.me.generation == 0;
    for grant in of_agent(tx, call, access)? {
        if grant.confirmed && !(is_first && grant.expires_at.is_none()) {
            grant::set_confirmed(tx, access.board.id, grant.id, false)?;
            record::append(tx, call, access, &EventPayload::GrantSuspended { id: grant.id })?;
        }
    }
    Ok(())
}

fn find(tx: &mut Tx, call: &Call, access: &BoardAccess, id: Seq) -> Result<(Member, Grant)> {
    let Some((member, grant)) =
        grant::on_board(tx, &access.board, call.now)?.into_iter().find(|(_, grant)| grant.id == id)
    else {
        let board = &access.board.name;
        let message = format!("There is no grant {id} on {board}. It may have expired.");
        return Err(Error::new(Code::GrantNotFound, message, format!("aboard grant list --board {board}")));
    };
    Ok((agent::by_id(tx, member)?, grant))
}

pub fn confirm(tx: &mut Tx, call: &Admitted<AnyPerson>, board: &Name, id: Seq) -> Result<OneGrant> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let (agent, grant) = find(tx, call, &access, id)?;
    access.own_agent(tx, &agent.name)?;
    if !grant.confirmed {
        grant::set_confirmed(tx, access.board.id, id, true)?;
        record::append(tx, call, &mut access, &EventPayload::GrantConfirmed { id })?;
    }
    Ok(OneGrant { grant: Grant { confirmed: true, ..grant } })
}

/// The agent's person may, and so may an owner of the board.
pub fn revoke(tx: &mut Tx, call: &Admitted<AnyPerson>, board: &Name, id: Seq) -> Result<OneGrant> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let (agent, grant) = find(tx, call, &access, id)?;
    if !access.is_owner(call) {
        access.own_agent(tx, &agent.name)?;
    }
    grant::delete(tx, access.board.id, id)?;
    record::append(tx, call, &mut access, &EventPayload::GrantRevoked { id })?;
    Ok(OneGrant { grant })
}
