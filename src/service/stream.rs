//! Turns what was committed into what each listener is told.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::gate::Admitted;
use super::{access, agent, inbox, message, record};
use crate::api::{Event, EventPayload, MemberId, Result, Update};
use crate::model::{Name, Seq, Time};
use crate::store::agent::Member;
use crate::store::board::{self, Board, Lock};
use crate::store::device::DeviceId;
use crate::store::message::{StoredMessage, Visibility};
use crate::store::{self, BoardId, Change, PersonId, Tx};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Listener {
    Person(PersonId),
    Agent(MemberId),
    Device(DeviceId),
}

/// Who listens on the caller's stream. A stream that is for one board needs a board that the caller may see.
pub fn listener<A>(tx: &mut Tx, call: &Admitted<A>, board: Option<&Name>) -> Result<Listener> {
    if let Some(board) = board {
        access::enter(tx, call, board, Lock::None)?;
    }
    Ok(call.agent().map_or(Listener::Person(call.caller.person.id), Listener::Agent))
}

impl Listener {
    fn of_member(member: &Member) -> Listener {
        if member.is_agent() { Listener::Agent(member.id) } else { Listener::Person(member.person) }
    }
}

/// The open streams.
pub trait Listeners {
    /// Whether it follows more than its mail.
    fn follows_all(&self, listener: Listener) -> bool;
    fn anybody_follows_all(&self) -> bool;
    fn tell(&self, listener: Listener, board: Option<&Name>, update: &Update);
}

pub fn fan_out(tx: &mut Tx, changes: &[Change], listeners: &impl Listeners, now: Time) -> Result<()> {
    let mut boards: HashMap<BoardId, (Board, Vec<Member>)> = HashMap::new();
    for change in changes {
        if let Change::Device { person, device } = *change {
            listeners.tell(Listener::Person(person), None, &Update::Devices {});
            listeners.tell(Listener::Device(device), None, &Update::Devices {});
        }
        let (Change::Recorded { board, .. }
        | Change::Seat { board, .. }
        | Change::Presence { board, .. }
        | Change::Receipts { board, .. }) = *change
        else {
            continue;
        };
        let (board, members) = match boards.entry(board) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let board = board::by_id(tx, board, Lock::None)?;
                // Daemons follow only their mail, and so need no list.
                let members = if listeners.anybody_follows_all() { readers(tx, &board)? } else { Vec::new() };
                new.insert((board, members))
            }
        };
        let audience = BoardAudience { board, members, listeners, now };
        match *change {
            Change::Recorded { seq, .. } => audience.recorded(tx, seq)?,
            Change::Seat { member, .. } => {
                audience.tell_seat(&store::agent::by_id(tx, member)?, &Update::Seat { agent: member })
            }
            Change::Presence { member, .. } => {
                let update = Update::Presence(agent::view(board, &store::agent::by_id(tx, member)?, now));
                for follower in audience.followers() {
                    audience.tell(follower, &update);
                }
            }
            Change::Receipts { member, .. } => audience.receipts(member),
            Change::Device { .. } | Change::Revoked => {}
        }
    }
    Ok(())
}

/// A board's members and, if it is open, everybody else.
fn readers(tx: &mut Tx, board: &Board) -> Result<Vec<Member>> {
    let mut readers = store::agent::on_board(tx, board.id)?;
    for person in if board.private { Vec::new() } else { store::person::all(tx)? } {
        if !readers.iter().any(|reader| reader.person == person.id) {
            readers.push(Member::visitor(board.id, &person));
        }
    }
    Ok(readers)
}

/// One board, and everybody who may be told of its changes.
struct BoardAudience<'a, L> {
    board: &'a Board,
    members: &'a [Member],
    listeners: &'a L,
    now: Time,
}

impl<L: Listeners> BoardAudience<'_, L> {
    fn followers(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| self.listeners.follows_all(Listener::of_member(member)))
    }

    fn tell(&self, member: &Member, update: &Update) {
        self.listeners.tell(Listener::of_member(member), Some(&self.board.name), update);
    }

    /// Tells a member, and an agent's owner too, since the agent's daemon listens with its owner's key.
    fn tell_seat(&self, member: &Member, update: &Update) {
        self.tell(member, update);
        if member.is_agent() {
            self.listeners.tell(Listener::Person(member.person), Some(&self.board.name), update);
        }
    }

    /// That somebody has mail tells of a message, so it is kept from those who may not read them all.
    fn receipts(&self, of: MemberId) {
        let Some(member) = self.members.iter().find(|member| member.id == of) else { return };
        let update = Update::Receipts { board: self.board.name.clone(), name: member.name.clone() };
        let readers = self.followers().filter(|follower| access::visibility(self.board, follower).only_for.is_none());
        for reader in readers {
            self.tell(reader, &update);
        }
    }

    fn recorded(&self, tx: &mut Tx, seq: Seq) -> Result<()> {
        let deliveries = store::inbox::of_event(tx, self.board.id, seq)?;
        for delivery in deliveries.iter().filter(|delivery| delivery.received_at.is_none() && delivery.notice.is_none())
        {
            let listed = self.members.iter().find(|member| member.id == delivery.member).cloned();
            let member = match listed {
                Some(found) => found,
                None => store::agent::by_id(tx, delivery.member)?,
            };
            if !member.removed {
                let pending = inbox::pending(self.board, &member, delivery, self.now);
                self.tell_seat(&member, &Update::Mail { agent: member.id, pending });
            }
        }
        if !self.listeners.anybody_follows_all() {
            return Ok(());
        }
        if let Some(stored) = store::message::find(tx, Visibility { board: self.board.id, only_for: None }, seq)? {
            for follower in self.followers() {
                let visibility = access::visibility(self.board, follower);
                if visibility.only_for.is_none() || store::message::find(tx, visibility, seq)?.is_some() {
                    // A count of replies is each reader's own, and a new message has none to speak of.
                    let stored = StoredMessage { replies: 0, ..stored.clone() };
                    self.tell(
                        follower,
                        &Update::Message(message::view_without_reactions(self.board, follower, stored)),
                    );
                }
            }
        } else if let Some(event) = store::record::after(tx, self.board, seq - 1, 1)?.pop() {
            for follower in self.followers() {
                if record::may_read(tx, self.board, follower, &event)? {
                    self.tell(follower, &Update::Event(event.clone()));
                }
            }
            self.tell_removed_person(tx, event)?;
        }
        Ok(())
    }

    /// A person who was taken off a private board no longer follows it, and would not hear of their own removal.
    fn tell_removed_person(&self, tx: &mut Tx, event: Event) -> Result<()> {
        let Some(EventPayload::PersonRemoved { handle }) = event.known_payload() else { return Ok(()) };
        let Some(removed) = store::agent::last_named(tx, self.board.id, &handle)? else { return Ok(()) };
        let is_still_reader = self.members.iter().any(|reader| reader.person == removed.person);
        if !is_still_reader && !removed.is_agent() {
            self.tell(&removed, &Update::Event(event));
        }
        Ok(())
    }
}
