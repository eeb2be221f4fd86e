//! Giving a person another handle.
//!
//! They keep their keys, agents, boards, tasks and inboxes. What they and their agents have posted keeps the old
//! handle, because the record holds it.

use super::access::BoardAccess;
use super::gate::{Admitted, AnyAdmin, AnyPerson};
use super::task::revision::Revision;
use super::{Call, record};
use crate::api::{Code, Error, EventPayload, NewHandle, OnePerson, Result, TaskAction};
use crate::model::Name;
use crate::store::agent::{self, Member};
use crate::store::board::{self, Board, Lock};
use crate::store::person::{self, Person};
use crate::store::task::{self, Range, Which};
use crate::store::{Tx, rename};

/// For the person themselves, or an admin.
pub fn rename(
    tx: &mut Tx,
    call: &Admitted<AnyPerson>,
    old: &Name,
    NewHandle { handle: new }: NewHandle,
) -> Result<OnePerson> {
    if call.caller.person.handle != *old {
        call.require::<AnyAdmin>("rename another person")?;
    }
    person::lock_all(tx)?;
    let renamed = Person { handle: new.clone(), ..super::person::named(tx, old)? };
    let reply = OnePerson { person: super::person::view(&renamed) };
    if new == *old {
        return Ok(reply);
    }
    if &*new == "all" || person::by_handle(tx, &new)?.is_some() {
        return Err(taken(format!("The handle @{new} is taken on this server.")));
    }
    rename::update_person(tx, renamed.id, &new)?;
    for id in rename::boards_ever_joined(tx, renamed.id)? {
        let board = board::by_id(tx, id, Lock::Take)?;
        rename::remember_handle(tx, id, renamed.id, old, board.head)?;
        if let Some(member) = agent::person_on(tx, id, renamed.id)? {
            rename_on_board(tx, call, board, &member, &new)?;
        }
    }
    Ok(reply)
}

fn taken(message: String) -> Error {
    Error::new(Code::NameTaken, message, "Choose another handle.")
}

/// The record shows the old handle leaving the board, and the new one joining it.
fn rename_on_board(tx: &mut Tx, call: &Call, board: Board, member: &Member, new: &Name) -> Result<()> {
    // The board goes unnamed, since an admin may not be allowed to know of it.
    if agent::by_name(tx, board.id, new)?.is_some() {
        return Err(taken(format!("An agent on one of @{}'s boards is called @{new}.", member.name)));
    }
    rename::update_member(tx, member.id, new)?;
    let actor = Member::visitor(board.id, &call.caller.person);
    let mut access = BoardAccess { me: actor.clone(), board };
    record::append(tx, call, &mut access, &EventPayload::PersonRemoved { handle: member.name.clone() })?;
    record::append(
        tx,
        call,
        &mut access,
        &EventPayload::PersonJoined { handle: new.clone(), owner: member.owns_board },
    )?;

    // A task's last event names its owner, and `audit verify` compares that name with the one that is served.
    let range = Range { of: Some(member.id), ..Range::oldest(Which::All, u32::MAX) };
    for number in task::numbers(tx, member.board, &range)? {
        if let Some(task) = task::find(tx, member.board, number)?.filter(|task| task.owner == Some(member.id)) {
            let access = BoardAccess { me: actor.clone(), board: board::by_id(tx, member.board, Lock::Take)? };
            let text = format!("@{} is now called @{new}.", member.name);
            Revision::of(call, access, task).automatic().commit(tx, TaskAction::Note { text })?;
        }
    }
    Ok(())
}
