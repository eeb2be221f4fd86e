//! The people on a board, and its owners.

use super::access::{self, Place, person_only};
use super::{Call, board, person, record};
use crate::api::{Code, Error, Happening, Membership, OneBoard, Result};
use crate::model::Name;
use crate::store::Tx;
use crate::store::agent::{self, Member, NewMember};
use crate::store::board::Lock;
use crate::store::person::Person;

/// Puts a person who is not on a board there.
pub(super) fn admit(tx: &mut Tx, call: &Call, place: &mut Place, person: &Person, owner: bool) -> Result<Member> {
    let (handle, members) = (&person.handle, agent::on_board(tx, place.board.id)?);
    super::agent::check_room(&place.board, &members)?;
    if members.iter().any(|member| member.name == *handle) {
        let message =
            format!("An agent on {} is called @{handle}, so a person of that name cannot join.", place.board.name);
        return Err(Error::new(Code::NameTaken, message, "Choose another handle, or have its owner remove the agent."));
    }
    let new = NewMember { board: place.board.id, person: person.id, name: handle, role: None, harness: None };
    let member = Member { owns_board: owner, ..agent::insert(tx, &new, call.now)? };
    agent::update_settings(tx, &member)?;
    record::append(tx, call, place, &Happening::PersonJoined { handle: handle.clone(), owner })?;
    Ok(member)
}

/// Adds a person, or changes whether they own the board.
pub fn set(tx: &mut Tx, call: &Call, name: &Name, handle: &Name, Membership { owner }: Membership) -> Result<OneBoard> {
    person_only(call, "add a person to a board")?;
    let mut place = access::enter(tx, call, name, Lock::Take)?.open()?;
    if *handle != place.me.name || owner.is_some() {
        place.owner_only(call, "add people or choose its owners")?;
    }
    let person = person::named(tx, handle)?;
    match (agent::person_on(tx, place.board.id, person.id)?, owner) {
        (None, _) => drop(admit(tx, call, &mut place, &person, owner.unwrap_or_default())?),
        (Some(member), Some(owner)) if owner != member.owns_board => {
            keep_an_owner(tx, &place, &member)?;
            set_owner(tx, call, &mut place, member, owner)?;
        }
        _ => {}
    }
    board::show(tx, call, name)
}

fn set_owner(tx: &mut Tx, call: &Call, place: &mut Place, member: Member, owner: bool) -> Result<()> {
    let member = Member { owns_board: owner, ..member };
    agent::update_settings(tx, &member)?;
    record::append(tx, call, place, &Happening::PersonChanged { handle: member.name, owner }).map(drop)
}

fn keep_an_owner(tx: &mut Tx, place: &Place, leaving: &Member) -> Result<()> {
    if leaving.owns_board && agent::board_owners(tx, place.board.id)?.len() == 1 {
        let (handle, board) = (&leaving.name, &place.board.name);
        let hint = format!("First name another: aboard board add HANDLE --owner --board {board}");
        return Err(Error::new(Code::LastOwner, format!("@{handle} is the only owner of {board}."), hint));
    }
    Ok(())
}

/// An owner may remove anybody, and anybody themselves.
pub fn remove(tx: &mut Tx, call: &Call, name: &Name, handle: &Name) -> Result<OneBoard> {
    person_only(call, "remove a person from a board")?;
    let mut place = access::enter(tx, call, name, Lock::Take)?;
    if *handle != place.me.name {
        place.owner_only(call, "remove other people")?;
    }
    let member = place.member(tx, handle)?;
    if member.is_agent() {
        let hint = format!("aboard agents remove {handle} --board {name}");
        return Err(Error::new(Code::PersonNotFound, format!("@{handle} is an agent, not a person."), hint));
    }
    keep_an_owner(tx, &place, &member)?;
    expel(tx, call, &mut place, member)?;
    Ok(OneBoard { board: board::view(tx, call, place.board)? })
}

/// Takes a person and their agents off a board. If they were its only owner, whoever has been there longest is next.
pub(super) fn expel(tx: &mut Tx, call: &Call, place: &mut Place, member: Member) -> Result<()> {
    let (theirs, others): (Vec<_>, Vec<_>) =
        agent::on_board(tx, place.board.id)?.into_iter().partition(|other| other.person == member.person);
    for agent in theirs.into_iter().filter(Member::is_agent) {
        super::agent::dismiss(tx, call, place, agent)?;
    }
    let member = Member { removed: true, owns_board: false, ..member };
    agent::update_settings(tx, &member)?;
    record::append(tx, call, place, &Happening::PersonRemoved { handle: member.name })?;
    let is_orphan = !others.iter().any(|other| other.owns_board);
    match others.into_iter().find(|other| is_orphan && !other.is_agent()) {
        Some(heir) => set_owner(tx, call, place, heir, true),
        None => Ok(()),
    }
}
