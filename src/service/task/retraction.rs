//! Removing the words of one entry in a task's history for good.

use super::revision::Revision;
use crate::api::{Code, Error, EventPayload, Result, RetractedEntry, TaskAction, TaskPart, TaskRetraction};
use crate::model::task::{RETRACTED, TaskRef};
use crate::model::{Name, Seq};
use crate::service::access::{self, BoardAccess};
use crate::service::gate::{Admitted, AnyMember};
use crate::service::{Call, dispatch, replay, retraction};
use crate::store::board::Lock;
use crate::store::task::Task;
use crate::store::{self, Tx, record};

/// Harmless to repeat. It works on an archived board and on a finished task, since a secret is as much at risk there.
pub fn retract(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, seq: Seq) -> Result<RetractedEntry> {
    let access = access::enter(tx, call, board, Lock::Take)?;
    let missing = || Error::new(Code::MessageNotFound, format!("#{seq} is in no task's history."), "aboard task list");
    let row = record::task_event(tx, &access.board, seq)?.ok_or_else(missing)?;
    let author = row.actor.map(|id| store::agent::by_id(tx, id)).transpose()?;
    let author = author.map(|author| (author.id, author.person));
    retraction::require_author_or_owner(call, &access, author, &row.event.entry.actor, seq)?;

    let task = super::find(tx, &access, row.task)?;
    let mut revision = Revision::of(call, access, task).automatic();
    let Some(EventPayload::Task(change)) = row.event.known_payload() else {
        return Ok(RetractedEntry { task: revision.view(tx)?.task, copies: Vec::new() });
    };
    let action = change.action;
    if action.words().is_empty() {
        return Err(revision.refusal(Code::InvalidRequest, format!("#{seq} holds nobody's words.")));
    }

    let (mut events, copies) = repeats(tx, &revision.access, row.task, seq, &action)?;
    events.push(seq);
    for event in &events {
        store::retraction::erase_task_event(tx, revision.access.board.id, *event)?;
    }
    forget_elsewhere(tx, call, &mut revision, &action)?;
    let erased = erase_from(&mut revision.task, &action);
    let retraction = TaskRetraction {
        events,
        was: action.name(),
        erased,
        needs: revision.task.needs.clone(),
        has_report: revision.task.report.is_some(),
    };
    Ok(RetractedEntry { task: revision.commit(tx, TaskAction::Retract(retraction))?.task, copies })
}

/// The task's other entries that hold the same words: those that go with this one, and those that stay.
///
/// What the forge said of a link, and its removal, go with the link. Any other entry has words of its own too.
fn repeats(
    tx: &mut Tx,
    access: &BoardAccess,
    task: TaskRef,
    seq: Seq,
    action: &TaskAction,
) -> Result<(Vec<Seq>, Vec<Seq>)> {
    let words = action.words();
    let mut going = Vec::new();
    let mut staying = Vec::new();
    for row in record::of_task(tx, &access.board, task, Seq::MAX, u32::MAX)?.into_iter().rev() {
        let other_seq = row.event.entry.seq;
        let Some(EventPayload::Task(other)) = row.event.known_payload().filter(|_| other_seq != seq) else { continue };
        let others_words = other.action.words();
        let is_about_a_link = matches!(other.action, TaskAction::Observe { .. } | TaskAction::Unlink { .. });
        if matches!(action, TaskAction::Link { url } if is_about_a_link && others_words.contains(&url.as_str())) {
            going.push(other_seq);
        } else if others_words.iter().any(|text| words.iter().any(|retracted| text.contains(retracted))) {
            staying.push(other_seq);
        }
    }
    Ok((going, staying))
}

/// Takes an entry's words out of the task, where they still stand there.
fn erase_from(task: &mut Task, action: &TaskAction) -> Vec<TaskPart> {
    let mut erased = Vec::new();
    let (title, goal, acceptance) = match action {
        TaskAction::New(new) => (Some(&new.title), Some(&new.goal), Some(&new.acceptance)),
        TaskAction::Edit(edit) => (edit.title.as_ref(), edit.goal.as_ref(), edit.acceptance.as_ref()),
        _ => (None, None, None),
    };
    if title == Some(&task.title) {
        task.title = RETRACTED.to_owned();
        erased.push(TaskPart::Title);
    }
    if goal == Some(&task.goal) {
        task.goal.clear();
        erased.push(TaskPart::Goal);
    }
    if acceptance == Some(&task.acceptance) {
        task.acceptance.clear();
        erased.push(TaskPart::Criteria);
    }
    match action {
        TaskAction::Done { text, code } => {
            if task.report.as_ref() == Some(text) {
                task.report = Some(RETRACTED.to_owned());
                erased.push(TaskPart::Report);
            }
            if task.code == *code {
                task.code = None;
                task.merge_request = None;
            }
        }
        TaskAction::Handoff(note) if task.handoff == Some(note.version) => task.offered = false,
        TaskAction::Link { url } => task.links.retain(|link| link.evidence.url != *url),
        TaskAction::Observe { url, .. } => {
            for link in task.links.iter_mut().filter(|link| link.evidence.url == *url) {
                link.evidence.observed = None;
            }
        }
        _ => {}
    }
    erased
}

/// The words are also in the answers that are kept for retries. A report has its diff, and a handoff may be a
/// dispatch's prompt.
fn forget_elsewhere(tx: &mut Tx, call: &Call, revision: &mut Revision, action: &TaskAction) -> Result<()> {
    let number = revision.task.number;
    replay::forget_task(tx, &revision.access.board.name, number)?;
    if let TaskAction::Done { code: Some(code), .. } = action {
        store::task_diff::erase(tx, &revision.task, &code.commit)?;
    }
    if let TaskAction::Handoff(note) = action {
        dispatch::step::retract_prompt(tx, call, &mut revision.access, number, &note.text)?;
        // A dispatch that was stopped has given the task back.
        *revision = revision.read_again(tx)?;
    }
    Ok(())
}
