//! The people on a board, and its owners.

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyPerson, KeyOnly};
use super::{Call, board, ending, person, record};
use crate::api::{Code, Error, EventPayload, Membership, OneBoard, Result};
use crate::model::Name;
use crate::store::Tx;
use crate::store::agent::{self, Member, NewMember};
use crate::store::board::Lock;
use crate::store::person::Person;

/// Puts a person who is not on a board there.
pub(super) fn admit(
    tx: &mut Tx,
    call: &Call,
    access: &mut BoardAccess,
    person: &Person,
    owner: bool,
) -> Result<Member> {
    let handle = &person.handle;
    super::retirement::make_room(tx, access.board.id, person.id, call.now)?;
    if agent::by_name(tx, access.board.id, handle)?.is_some() {
        let message =
            format!("An agent on {} is called @{handle}, so a person of that name cannot join.", access.board.name);
        return Err(Error::new(Code::NameTaken, message, "Choose another handle, or have its owner remove the agent."));
    }
    let new = NewMember { board: access.board.id, person: person.id, name: handle, role: None, harness: None };
    let member = Member { owns_board: owner, ..agent::insert(tx, &new, call.now)? };
    agent::update_settings(tx, &member)?;
    record::append(tx, call, access, &EventPayload::PersonJoined { handle: handle.clone(), owner })?;
    Ok(member)
}

/// Adds a person, or changes whether they own the board.
pub fn set(
    tx: &mut Tx,
    call: &Admitted<AnyPerson>,
    name: &Name,
    handle: &Name,
    Membership { owner }: Membership,
) -> Result<OneBoard> {
    let mut access = access::enter(tx, call, name, Lock::Take)?.unarchived()?;
    if *handle != access.me.name || owner.is_some() {
        access.owner_only(call, "add people or choose its owners")?;
    }
    if owner == Some(true) {
        call.require::<KeyOnly>("make somebody an owner")?;
    }
    let person = person::named(tx, handle)?;
    match (agent::person_on(tx, access.board.id, person.id)?, owner) {
        (None, _) => {
            admit(tx, call, &mut access, &person, owner.unwrap_or_default())?;
        }
        (Some(member), Some(owner)) if owner != member.owns_board => {
            refuse_if_last_owner(tx, &access, &member)?;
            set_owner(tx, call, &mut access, member, owner)?;
        }
        _ => {}
    }
    Ok(OneBoard { board: board::view(tx, call, access.board)? })
}

pub(super) fn set_owner(tx: &mut Tx, call: &Call, access: &mut BoardAccess, member: Member, owner: bool) -> Result<()> {
    let member = Member { owns_board: owner, ..member };
    agent::update_settings(tx, &member)?;
    record::append(tx, call, access, &EventPayload::PersonChanged { handle: member.name, owner })?;
    Ok(())
}

fn refuse_if_last_owner(tx: &mut Tx, access: &BoardAccess, leaving: &Member) -> Result<()> {
    if leaving.owns_board && agent::board_owners(tx, access.board.id)?.len() == 1 {
        let handle = &leaving.name;
        let board = &access.board.name;
        let hint = format!("First name another: aboard board add HANDLE --owner --board {board}");
        return Err(Error::new(Code::LastOwner, format!("@{handle} is the only owner of {board}."), hint));
    }
    Ok(())
}

/// An owner may remove anybody, and anybody themselves.
pub fn remove(tx: &mut Tx, call: &Admitted<AnyPerson>, name: &Name, handle: &Name) -> Result<OneBoard> {
    let mut access = access::enter(tx, call, name, Lock::Take)?;
    if *handle != access.me.name {
        access.owner_only(call, "remove other people")?;
    }
    let member = access.member(tx, handle)?;
    if member.is_agent() {
        let hint = format!("aboard agents remove {handle} --board {name}");
        return Err(Error::new(Code::PersonNotFound, format!("@{handle} is an agent, not a person."), hint));
    }
    refuse_if_last_owner(tx, &access, &member)?;
    ending::person_on_board(tx, call, &mut access, member)?;
    Ok(OneBoard { board: board::view(tx, call, access.board)? })
}
