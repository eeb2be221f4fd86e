//! The one check that every dispatch passes, whoever asks. It holds the locks of the board and of the device, so
//! requests that race are counted one after the other.

use std::time::Duration;

use super::amendment::Amendment;
use crate::api::*;
use crate::model::chain::sha256;
use crate::model::dispatch::{DispatchRef, DispatchState, MAX_PROMPT};
use crate::model::message::check_text;
use crate::model::session::{MAX_FACT, SessionRef};
use crate::model::task::TaskState::{Active, Open};
use crate::model::task::{TaskRef, listed};
use crate::model::{Invalid, Name};
use crate::service::access::{self, BoardAccess};
use crate::service::gate::{Admitted, AnyMember, DeviceOnly};
use crate::service::input::check_words;
use crate::service::task::revision::Revision;
use crate::service::{Call, agent, device, grant, handoff, session, task};
use crate::store::board::Lock;
use crate::store::device::Device as StoredDevice;
use crate::store::dispatch::{self, Dispatch as StoredDispatch, DispatchRequest, DispatchStatus, Which};
use crate::store::session::Session as StoredSession;
use crate::store::{self, Tx};

const DEFAULT_SECONDS: u32 = 3600;
const LONGEST_SECONDS: u32 = 7 * 24 * 3600;
const MAX_KEY: usize = 200;
/// Open at once on one device, whoever asks.
const MAX_OPEN: usize = 100;

/// Where a prompt is to go.
struct Target {
    device: StoredDevice,
    harness: Name,
    project: String,
    /// The one to message.
    session: Option<StoredSession>,
}

pub(in crate::service) fn project(text: &str) -> Result<&str> {
    check_text("project", text, MAX_FACT)?;
    let empty = || Error::new(Code::InvalidRequest, "The project is empty.", "`aboard devices` lists the projects.");
    Some(text.trim()).filter(|project| !project.is_empty()).ok_or_else(empty)
}

pub fn admit(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, new: NewDispatch) -> Result<DispatchRef> {
    check_and_make(tx, call, board, new, false)
}

pub(in crate::service) fn admit_for_rule(
    tx: &mut Tx,
    call: &Admitted<DeviceOnly>,
    board: &Name,
    new: NewDispatch,
) -> Result<DispatchRef> {
    check_and_make(tx, call, board, new, true)
}

/// Makes a dispatch, if the caller may and no limit is reached. Nothing is written before the last check has passed.
fn check_and_make(tx: &mut Tx, call: &Call, board: &Name, mut new: NewDispatch, by_rule: bool) -> Result<DispatchRef> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let key = new.key.take();
    let seconds = new.ttl_seconds.take().unwrap_or(DEFAULT_SECONDS);
    check_request(&new, key.as_deref(), seconds)?;
    let fingerprint = fingerprint(&new)?;
    if let Some(key) = &key
        && let Some(earlier) = made_with_key(tx, &access, key, &fingerprint)?
    {
        return Ok(earlier);
    }
    let target = authorise(tx, call, &access, &new)?;
    // For a message: the seat of the session, and the dispatch that started it.
    let seat = match &target.session {
        Some(session) => session::seat_on(tx, &access.board, session)?,
        None => None,
    };
    let seated_agent = seat.as_ref().map(|(agent, _)| *agent);
    let parent = match seated_agent {
        Some(agent) => dispatch::find(tx, Which::ThatMade(agent))?,
        None => None,
    };
    let task = new.task.map(|number| task::find(tx, &access, number)).transpose()?;
    let is_handed_off = new.handoff || task.as_ref().is_some_and(|task| task.offered);
    // A successor takes its predecessor's place, and a message adds no child to the one that it is for.
    let predecessor = if is_handed_off { task.as_ref().and_then(|task| task.owner) } else { None };
    let replaced = predecessor.or(seated_agent);
    check_limits(tx, call, &access, &target.device, NewChild { by_rule, task: new.task, replaced })?;
    if let Some(task) = &task {
        check_task(tx, &access, task, new.handoff)?;
    }

    let agent = match target.session {
        Some(_) => seat,
        None => Some(agent::seat_for_dispatch(tx, call, &mut access, &target.harness, &target.device.name)?),
    };
    let from = access.me.is_agent().then(|| access.me.name.clone());
    let asker = format!("{}@{}", if by_rule { "a rule of " } else { "" }, access.me.name);
    let accepted =
        ReceiptEvidence { at: call.now, evidence: format!("the server recorded and authorised it for {asker}") };
    let mut stored = StoredDispatch {
        id: DispatchRef(0),
        board: access.board.id,
        device: target.device.id,
        person: target.device.person,
        asker: access.me.id,
        task: new.task.or(parent.and_then(|parent| parent.task)),
        expires_at: call.now + Duration::from_secs(seconds.into()),
        session: target.session.as_ref().map(|session| session.id),
        request: DispatchRequest {
            unique_id: call.random(format_args!("dispatch {} {}", access.board.id, access.board.head))[..32].to_owned(),
            fingerprint,
            by: access.me.name.clone(),
            by_rule,
            agent,
            harness: target.harness,
            project: target.project,
            native_id: target.session.map(|session| session.native_id),
            brief: DispatchBrief {
                prompt: new.prompt,
                from,
                task: new.task,
                handoff: is_handed_off,
                worktree: new.worktree,
            },
        },
        status: DispatchStatus {
            progress: DispatchProgress::new(String::new(), 0, DispatchState::Accepted),
            state_at: call.now,
            receipts: DispatchReceipts { accepted: Some(accepted), ..DispatchReceipts::default() },
            cancel: false,
            cancel_reason: None,
            looks: 0,
            answer: None,
        },
    };
    dispatch::insert(tx, &mut stored, key.as_deref(), call.now)?;
    let mut amendment = Amendment::of(call, access, target.device, stored.clone());
    amendment.record(tx, DispatchState::Accepted.as_str())?;
    amendment.commit(tx)?;
    assign_task(tx, call, board, &stored, new.handoff)?;
    Ok(stored.id)
}

/// A hash of what a dispatch asks for, by which a reused key is told from a retry. It is stored, so the hashed JSON
/// must stay the same from one release to the next.
fn fingerprint(new: &NewDispatch) -> Result<String> {
    #[derive(serde::Serialize)]
    struct Hashed<'a> {
        device: &'a Option<Name>,
        harness: &'a Option<Name>,
        project: &'a Option<String>,
        task: &'a Option<TaskRef>,
        handoff: &'a bool,
        session: &'a Option<SessionRef>,
        prompt: &'a str,
        /// These two are always null: a retry may differ in them.
        key: (),
        ttl_seconds: (),
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        worktree: bool,
    }
    let NewDispatch { device, harness, project, task, handoff, session, prompt, worktree, key: _, ttl_seconds: _ } =
        new;
    let worktree = *worktree;
    let hashed =
        Hashed { device, harness, project, task, handoff, session, prompt, key: (), ttl_seconds: (), worktree };
    Ok(sha256(serde_json::to_vec(&hashed).map_err(Error::internal)?))
}

fn check_request(new: &NewDispatch, key: Option<&str>, seconds: u32) -> Result<()> {
    if new.prompt.trim().is_empty() {
        return Err(Error { hint: "aboard dispatch new --help".into(), ..Invalid::Empty("prompt").into() });
    }
    check_words("prompt", &new.prompt, MAX_PROMPT)?;
    check_text("key", key.unwrap_or_default(), MAX_KEY)?;
    let problem = if key.is_some_and(|key| key.trim().is_empty()) {
        "The key is empty."
    } else if !(1..=LONGEST_SECONDS).contains(&seconds) {
        "A device has from 1 second to a week to claim a dispatch."
    } else if new.handoff && new.task.is_none() {
        "A handoff needs a task."
    } else {
        return Ok(());
    };
    Err(Error::new(Code::InvalidRequest, problem, "aboard dispatch new --help"))
}

fn made_with_key(tx: &mut Tx, access: &BoardAccess, key: &str, fingerprint: &str) -> Result<Option<DispatchRef>> {
    match dispatch::find(tx, Which::Keyed(access.me.id, key))? {
        Some(earlier) if earlier.request.fingerprint != fingerprint => {
            let message = format!("That key made {}, which asked for something else.", earlier.id);
            Err(Error::new(Code::IdempotencyKeyReused, message, "Use a new key for each new dispatch."))
        }
        earlier => Ok(earlier.map(|earlier| earlier.id)),
    }
}

fn authorise(tx: &mut Tx, call: &Call, access: &BoardAccess, new: &NewDispatch) -> Result<Target> {
    match (new.session, &new.device, &new.harness, &new.project) {
        (None, Some(name), Some(harness), Some(folder)) => {
            grant::require(tx, call, access, Scope::Dispatch, new.task)?;
            let device = device::named(tx, call, name, Lock::Take)?;
            if new.worktree {
                check_offers_worktrees(&device, harness)?;
            }
            Ok(Target { device, harness: harness.clone(), project: project(folder)?.to_owned(), session: None })
        }
        (Some(id), None, None, None) if new.task.is_none() && !new.worktree => {
            let session = session::usable(tx, call, Scope::Dispatch, id)?;
            let device = session.device.map(|id| store::device::by_id(tx, id, Lock::Take)).transpose()?;
            let message = format!("{id} is on no enrolled device, so nothing can reach it.");
            let unreachable = || Error::new(Code::DeviceNotFound, message, "aboard devices");
            let device = device.filter(|device| !device.revoked).ok_or_else(unreachable)?;
            Ok(Target {
                device,
                harness: session.harness.clone(),
                project: session.folder.clone(),
                session: Some(session),
            })
        }
        _ => Err(Error::invalid("A dispatch names either a device, a harness and a project, or a session alone.")),
    }
}

/// The device checks the folder itself. But one that is too old to know of worktrees would pass the request over, and
/// start the session in its person's own checkout.
fn check_offers_worktrees(device: &StoredDevice, harness: &Name) -> Result<()> {
    if device.offer.projects.iter().any(|allowed| allowed.worktrees && allowed.harness == *harness) {
        return Ok(());
    }
    let hint =
        format!("Its owner can allow that there: aboard device allow --project DIR --harness {harness} --worktrees");
    Err(Error::new(Code::ProjectNotAllowed, format!("{} makes no worktrees for {harness}.", device.name), hint))
}

/// What the limits need to know of a new dispatch. A child is a session that a dispatch started.
struct NewChild {
    by_rule: bool,
    task: Option<TaskRef>,
    /// An agent that does not count against the limits.
    replaced: Option<MemberId>,
}

fn check_limits(
    tx: &mut Tx,
    call: &Call,
    access: &BoardAccess,
    device: &StoredDevice,
    new_child: NewChild,
) -> Result<()> {
    let name = &device.name;
    let Allowance { starts, cost_micros, children } = device.allowance;
    let raise = |flag: &str| format!("Its owner can raise that with: aboard auto limit --device {name} --{flag}");
    let is_automatic = new_child.by_rule || access.me.is_agent();
    if is_automatic && access.board.paused {
        let message = format!("{} is paused, so only a person may dispatch.", access.board.name);
        return Err(Error::new(Code::PolicyDenied, message, "Your user can run: aboard board resume"));
    }
    if let Some(parent) = dispatch::find(tx, Which::ThatMade(access.me.id))? {
        let message = format!("You were started by {}, and a dispatched agent starts no other.", parent.id);
        return Err(Error::new(Code::ChildLimit, message, "Ask whoever dispatched you, or write a handoff."));
    }
    let spent = device::spent(tx, device, call.now)?;
    if is_automatic && spent.starts >= starts {
        let message = format!("Agents and rules have used all {starts} of {name}'s starts for these 24 hours.");
        return Err(Error::new(Code::AllowanceSpent, message, raise("allowance N/day")));
    }
    if is_automatic && cost_micros.is_some_and(|limit| spent.cost_micros >= limit.into()) {
        let message = format!("Agents and rules have used up what {name}'s sessions may cost in these 24 hours.");
        return Err(Error::new(Code::AllowanceSpent, message, raise("cost DOLLARS")));
    }
    let live = live_on_board(tx, call, access, new_child.replaced)?;
    let mut of_task = Vec::new();
    let mut own = Vec::new();
    for child in &live {
        if new_child.task.is_some() && child.task == new_child.task {
            of_task.push(child.id);
        }
        let is_own = if new_child.by_rule {
            child.request.by_rule && child.device == device.id
        } else {
            is_automatic && child.asker == access.me.id
        };
        if is_own {
            own.push(child.id);
        }
    }
    for (whose, found) in [("The task has", of_task), ("You have", own)] {
        if found.len() >= children as usize {
            let message = format!("{whose} as many live children as {name} allows: {}.", listed(&found));
            return Err(Error::new(Code::ChildLimit, message, format!("Wait, or cancel one. {}", raise("children N"))));
        }
    }
    if dispatch::all(tx, Which::OpenOnDevice(device.id))?.len() >= MAX_OPEN {
        let message = format!("{name} has {MAX_OPEN} open dispatches already.");
        return Err(Error::new(Code::ChildLimit, message, "aboard dispatch list"));
    }
    Ok(())
}

/// A child is live until its outcome is known, and after that for as long as it sits on an unreported task.
fn live_on_board(
    tx: &mut Tx,
    call: &Call,
    access: &BoardAccess,
    replaced: Option<MemberId>,
) -> Result<Vec<StoredDispatch>> {
    let mut live = Vec::new();
    for stored in dispatch::all(tx, Which::OpenOnBoard(access.board.id))? {
        let agent = stored.agent();
        // Its device may never say that it has stopped, and there may be nobody left who could give it up.
        if let Some(id) = agent
            && store::agent::by_id(tx, id)?.removed
        {
            continue;
        }
        let task = stored.task.map(|number| task::find(tx, access, number)).transpose()?;
        let is_on_task = |(task, agent): (store::task::Task, _)| {
            matches!(task.state, Open | Active) && task.owner_and_assignees().contains(&agent)
        };
        let is_live = !stored.state().is_settled() || task.zip(agent).is_some_and(is_on_task);
        if is_live && !super::has_lapsed(&stored, call.now) && (agent.is_none() || agent != replaced) {
            live.push(stored);
        }
    }
    Ok(live)
}

/// The new agent must be able to claim the task or to take it over.
fn check_task(tx: &mut Tx, access: &BoardAccess, task: &store::task::Task, writes_handoff: bool) -> Result<()> {
    let number = task.number;
    let successor = if writes_handoff { None } else { handoff::named_successor(tx, access, task)? };
    let (code, message) = match (task.state, successor) {
        (Open, _) if !task.is_ready() => {
            (Code::TaskBlocked, format!("{number} waits for {}.", listed(&task.blocked_by)))
        }
        (Open | Active, Some(to)) => (Code::TaskNotYours, format!("{number} has been handed off to @{to}.")),
        (Active, _) if !task.offered && !writes_handoff => {
            (Code::TaskTaken, format!("{number} has an owner. It must be handed off or dropped first."))
        }
        (Open | Active, _) => return Ok(()),
        (state, _) => (Code::TaskWrongState, format!("{number} is {state}, so it cannot be dispatched.")),
    };
    Err(Error::new(code, message, format!("aboard task show {number} --board {}", access.board.name)))
}

/// Assigns the task to the new agent. That agent is not woken, since its first prompt tells it.
fn assign_task(tx: &mut Tx, call: &Call, board: &Name, stored: &StoredDispatch, writes_handoff: bool) -> Result<()> {
    let Some(number) = stored.request.brief.task else { return Ok(()) };
    let Some((id, agent)) = stored.request.agent.clone() else { return Ok(()) };
    if writes_handoff {
        handoff::write_for_dispatch(tx, call, board, number, &stored.request.brief.prompt, &agent)?;
    }
    let mut revision = Revision::begin(tx, call, board, number)?;
    revision.task.assignees.push(id);
    revision.task.assigner = Some(revision.access.me.id);
    revision.task.heard_at = call.now;
    // An approval is good for one start, so no rule replaces a child that died.
    revision.task.approvals.clear();
    revision.commit(tx, TaskAction::Dispatch { dispatch: stored.id, agent })?;
    Ok(())
}
