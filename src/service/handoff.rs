//! Versioned notes on a task, and who took over from whom. A successor is never inferred.

use super::Call;
use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember};
use super::input::require_words;
use super::task::revision::Revision;
use super::task::{self, Viewer};
use crate::api::*;
use crate::model::Name;
use crate::model::task::TaskState::{Active, Open};
use crate::model::task::{MAX_LISTED, RETRACTED, TaskRef};
use crate::store::board::Lock;
use crate::store::{self, Tx, handoff};

pub fn write(
    tx: &mut Tx,
    call: &Admitted<AnyMember>,
    board: &Name,
    number: TaskRef,
    new: NewHandoff,
) -> Result<OneHandoff> {
    let revision = Revision::begin(tx, call, board, number)?;
    add_version(tx, revision, new, true)?;
    show(tx, call, board, number, WhichHandoff::default())
}

/// The successor is not woken, since its first prompt tells it.
pub(super) fn write_for_dispatch(
    tx: &mut Tx,
    call: &Call,
    board: &Name,
    task: TaskRef,
    text: &str,
    to: &Name,
) -> Result<()> {
    let revision = Revision::begin(tx, call, board, task)?;
    add_version(tx, revision, NewHandoff { text: text.to_owned(), to: Some(to.clone()) }, false)
}

/// The only one who may take a task's open handoff, if it has one that names anybody.
pub(super) fn named_successor(tx: &mut Tx, access: &BoardAccess, task: &store::task::Task) -> Result<Option<Name>> {
    if task.offered { Ok(find(tx, access, task, None)?.note.to) } else { Ok(None) }
}

fn add_version(tx: &mut Tx, mut revision: Revision, new: NewHandoff, wakes: bool) -> Result<()> {
    let number = revision.task.number;
    require_words("handoff", &new.text)?;
    if !revision.is_callers() && !revision.has(tx, Scope::Assign)? {
        return Err(revision.not_yours(tx)?);
    }
    revision.require_state(&[Open, Active], "handed off")?;
    if let Some(to) = &new.to {
        let successor = revision.access.member(tx, to)?;
        revision.count_round()?;
        let text =
            format!("@{} wrote a handoff on {number} for you. Take it before you start.", revision.access.me.name);
        if wakes {
            revision.notices.summon(successor.id, number, text);
        }
    }
    let version = revision.task.handoff.unwrap_or(0) + 1;
    revision.task.handoff = Some(version);
    revision.task.offered = true;
    let note = HandoffNote {
        version,
        text: new.text,
        to: new.to,
        state: revision.task.state,
        owner: revision.task_owners_name(tx)?,
        evidence: revision.task.links.iter().map(|link| link.evidence.clone()).collect(),
        questions: store::message::open_questions(tx, revision.access.visibility(), number, MAX_LISTED as u32)?,
    };
    handoff::insert(tx, &revision.task, version, revision.access.board.head + 1)?;
    revision.commit(tx, TaskAction::Handoff(note))?;
    Ok(())
}

/// The latest handoff can be taken once, and only while the task has not moved on without it.
pub fn take(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, number: TaskRef) -> Result<OneHandoff> {
    let mut revision = Revision::begin(tx, call, board, number)?;
    let latest = find(tx, &revision.access, &revision.task, None)?;
    let me = revision.access.me.name.clone();
    if revision.is_callers() && latest.taken_by.as_ref() == Some(&me) {
        return show(tx, call, board, number, WhichHandoff::default());
    }
    revision.require_state(&[Open, Active], "taken over")?;
    let version = latest.note.version;
    if !revision.task.offered {
        let why = latest.taken_by.map_or("the task has moved on since".into(), |taker| format!("@{taker} took it"));
        return Err(
            revision.refusal(Code::TaskTaken, format!("Handoff {version} of {number} is no longer open: {why}."))
        );
    }
    if let Some(to) = latest.note.to.filter(|to| *to != me) {
        return Err(revision.refusal(Code::TaskNotYours, format!("Handoff {version} of {number} is for @{to}.")));
    }
    if revision.task.state == Open && !revision.task.is_ready() {
        return Err(revision.refusal(Code::TaskBlocked, format!("{number} is blocked.")));
    }
    if let Some(former) = revision.task.owner
        && !revision.is_callers()
    {
        revision.task.assignees.retain(|member| *member != former);
        revision.is_handed_over = revision.task_owners_name(tx)?.as_ref() == Some(&latest.by);
        let text = format!("@{me} took {number} over from you. Stop working on it.");
        match revision.is_handed_over {
            true => revision.notices.mention(former, number, text),
            false => revision.notices.wake(former, number, text),
        }
    }
    revision.give_to_caller();
    handoff::mark_taken(tx, &revision.task, version, &me)?;
    revision.commit(tx, TaskAction::Take { version, from: latest.note.owner.unwrap_or(latest.by) })?;
    show(tx, call, board, number, WhichHandoff::default())
}

pub fn show(
    tx: &mut Tx,
    call: &Admitted<AnyMember>,
    board: &Name,
    number: TaskRef,
    which: WhichHandoff,
) -> Result<OneHandoff> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let task = task::find(tx, &access, number)?;
    Ok(OneHandoff {
        handoff: find(tx, &access, &task, which.version)?,
        chain: handoff::chain(tx, &task, MAX_LISTED as u32)?,
        task: Viewer::new(&access, call.now).view(tx, task)?,
    })
}

fn find(tx: &mut Tx, access: &BoardAccess, task: &store::task::Task, version: Option<u32>) -> Result<Handoff> {
    let number = task.number;
    let Some((seq, link)) = handoff::find(tx, task, version.or(task.handoff).unwrap_or(0))? else {
        let which = version.map(|version| format!(" with the version {version}")).unwrap_or_default();
        let hint = format!("aboard task show {number} --board {}", access.board.name);
        return Err(Error::new(Code::HandoffNotFound, format!("{number} has no handoff{which}."), hint));
    };
    let broken = || Error::new(Code::RecordBroken, format!("Event #{seq} holds no handoff."), "aboard audit verify");
    let row = store::record::task_event(tx, &access.board, seq)?.ok_or_else(broken)?;
    let note = match row.event.known_payload() {
        Some(EventPayload::Task(TaskEvent { action: TaskAction::Handoff(note), .. })) => note,
        None if row.event.payload.is_none() => retracted_note(task, link.version),
        _ => return Err(broken()),
    };
    let author = row.actor.map(|id| store::agent::by_id(tx, id)).transpose()?;
    let sender = Some(access.sender(author.as_ref()));
    Ok(Handoff { task: number, seq, at: link.at, by: link.by, sender, note, taken_by: link.taken_by })
}

fn retracted_note(task: &store::task::Task, version: u32) -> HandoffNote {
    HandoffNote {
        version,
        text: RETRACTED.to_owned(),
        to: None,
        state: task.state,
        owner: None,
        evidence: Vec::new(),
        questions: Vec::new(),
    }
}
