//! Turns what was committed into what each listener is told.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::gate::Admitted;
use super::{access, agent, inbox, message, record};
use crate::api::{Event, EventPayload, MemberId, Result, Update};
use crate::model::message::Sender;
use crate::model::{Name, Seq, Time};
use crate::store::agent::Member;
use crate::store::board::{self, Board, Lock};
use crate::store::device::DeviceId;
use crate::store::message::{StoredMessage, Visibility};
use crate::store::{self, BoardId, Change, PersonId, Tx};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Listener {
    Person(PersonId),
    Agent(BoardId, MemberId),
    Device(DeviceId),
}

/// Who listens on the caller's stream. A stream that is for one board needs a board that the caller may see.
pub fn listener<A>(tx: &mut Tx, call: &Admitted<A>, board: Option<&Name>) -> Result<Listener> {
    if let Some(board) = board {
        access::enter(tx, call, board, Lock::None)?;
    }
    Ok(match call.agent() {
        Some(id) => Listener::of_member(&store::agent::by_id(tx, id)?),
        None => Listener::Person(call.caller.person.id),
    })
}

impl Listener {
    fn of_member(member: &Member) -> Listener {
        if member.is_agent() { Listener::Agent(member.board, member.id) } else { Listener::Person(member.person) }
    }
}

/// The open streams.
pub trait Listeners {
    /// Those who follow more than their mail: the agents of this board, and all people.
    fn followers(&self, board: BoardId) -> Vec<Listener>;
    fn tell(&self, listeners: &[Listener], board: Option<&Name>, update: &Update);
}

pub fn fan_out(tx: &mut Tx, changes: &[Change], listeners: &impl Listeners, now: Time) -> Result<()> {
    let mut boards: HashMap<BoardId, (Board, Vec<Member>)> = HashMap::new();
    for change in changes {
        if let Change::Device { person, device } = *change {
            listeners.tell(&[Listener::Person(person), Listener::Device(device)], None, &Update::Devices {});
        }
        let (Change::Recorded { board, .. }
        | Change::Seat { board, .. }
        | Change::Presence { board, .. }
        | Change::Receipts { board, .. }) = *change
        else {
            continue;
        };
        let (board, followers) = match boards.entry(board) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let board = board::by_id(tx, board, Lock::None)?;
                let followers = readers_among(tx, &board, listeners.followers(board.id))?;
                new.insert((board, followers))
            }
        };
        let audience = BoardAudience { board, followers, listeners, now };
        match *change {
            Change::Recorded { seq, .. } => audience.recorded(tx, seq)?,
            Change::Seat { member, .. } => {
                audience.tell_seat(&store::agent::by_id(tx, member)?, &Update::Seat { agent: member })
            }
            Change::Presence { .. } | Change::Receipts { .. } if followers.is_empty() => {}
            Change::Presence { member, .. } => {
                let update = Update::Presence(agent::view(board, &store::agent::by_id(tx, member)?, now));
                audience.tell(followers.iter(), &update);
            }
            Change::Receipts { member, .. } => audience.receipts(&store::agent::by_id(tx, member)?),
            Change::Device { .. } | Change::Revoked { .. } => {}
        }
    }
    Ok(())
}

/// Those of these listeners who may read the board: its members and, if it is open, all people.
fn readers_among(tx: &mut Tx, board: &Board, listeners: Vec<Listener>) -> Result<Vec<Member>> {
    let mut readers = Vec::new();
    let mut people = HashSet::new();
    for listener in listeners {
        match listener {
            Listener::Agent(_, id) => readers.extend(store::agent::find(tx, id)?.filter(|agent| !agent.removed)),
            Listener::Person(id) => drop(people.insert(id)),
            Listener::Device(_) => {}
        }
    }
    if !people.is_empty() {
        let on_board = store::agent::people_on(tx, board.id)?;
        readers.extend(on_board.into_iter().filter(|member| people.remove(&member.person)));
    }
    if !people.is_empty() && !board.private {
        let visitors = store::person::all(tx)?.into_iter().filter(|person| people.contains(&person.id));
        readers.extend(visitors.map(|person| Member::visitor(board.id, &person)));
    }
    Ok(readers)
}

/// One board, and those of its readers who follow more than their mail.
struct BoardAudience<'a, L> {
    board: &'a Board,
    followers: &'a [Member],
    listeners: &'a L,
    now: Time,
}

impl<L: Listeners> BoardAudience<'_, L> {
    fn tell<'m>(&self, members: impl IntoIterator<Item = &'m Member>, update: &Update) {
        let listeners: Vec<Listener> = members.into_iter().map(Listener::of_member).collect();
        self.listeners.tell(&listeners, Some(&self.board.name), update);
    }

    /// Tells a member, and an agent's owner too, since the agent's daemon listens with its owner's key.
    fn tell_seat(&self, member: &Member, update: &Update) {
        let mut listeners = vec![Listener::of_member(member), Listener::Person(member.person)];
        listeners.dedup();
        self.listeners.tell(&listeners, Some(&self.board.name), update);
    }

    /// That somebody has mail tells of a message, so it is kept from those who may not read them all.
    fn receipts(&self, member: &Member) {
        let update = Update::Receipts { board: self.board.name.clone(), name: member.name.clone() };
        let reads_all = |follower: &&Member| access::visibility(self.board, follower).only_for.is_none();
        self.tell(self.followers.iter().filter(reads_all), &update);
    }

    /// Readers are shown the same, apart from who the sender is to them. So they share a few updates.
    fn message(&self, tx: &mut Tx, stored: StoredMessage) -> Result<()> {
        let mut alike: Vec<(Sender, Vec<&Member>)> = Vec::new();
        for follower in self.followers {
            let visibility = access::visibility(self.board, follower);
            if visibility.only_for.is_some() && store::message::find(tx, visibility, stored.seq)?.is_none() {
                continue;
            }
            let sender = message::sender_to(follower, &stored);
            match alike.iter_mut().find(|(known, _)| *known == sender) {
                Some((_, readers)) => readers.push(follower),
                None => alike.push((sender, vec![follower])),
            }
        }
        for (_, readers) in alike {
            // A count of replies is each reader's own, and a new message has none to speak of.
            let stored = StoredMessage { replies: 0, ..stored.clone() };
            let update = Update::Message(message::view_without_reactions(self.board, readers[0], stored));
            self.tell(readers, &update);
        }
        Ok(())
    }

    fn recorded(&self, tx: &mut Tx, seq: Seq) -> Result<()> {
        let deliveries = store::inbox::of_event(tx, self.board.id, seq)?;
        for delivery in deliveries.iter().filter(|delivery| delivery.received_at.is_none() && delivery.notice.is_none())
        {
            let listed = self.followers.iter().find(|member| member.id == delivery.member).cloned();
            let member = match listed {
                Some(found) => found,
                None => store::agent::by_id(tx, delivery.member)?,
            };
            if !member.removed {
                let pending = inbox::pending(self.board, &member, delivery, self.now);
                self.tell_seat(&member, &Update::Mail { agent: member.id, pending });
            }
        }
        // Somebody who has just been removed is no reader any more, and is still told.
        if self.followers.is_empty() && self.listeners.followers(self.board.id).is_empty() {
            return Ok(());
        }
        if let Some(stored) = store::message::find(tx, Visibility { board: self.board.id, only_for: None }, seq)? {
            self.message(tx, stored)?;
        } else if let Some(event) = store::record::after(tx, self.board, seq - 1, 1)?.pop() {
            let mut readers = Vec::new();
            for follower in self.followers {
                readers.extend(record::may_read(tx, self.board, follower, &event)?.then_some(follower));
            }
            self.tell(readers, &Update::Event(event.clone()));
            self.tell_removed_person(tx, event)?;
        }
        Ok(())
    }

    /// A person who was taken off a private board no longer follows it, and would not hear of their own removal.
    fn tell_removed_person(&self, tx: &mut Tx, event: Event) -> Result<()> {
        let Some(EventPayload::PersonRemoved { handle }) = event.known_payload() else { return Ok(()) };
        let Some(removed) = store::agent::last_named(tx, self.board.id, &handle)? else { return Ok(()) };
        let is_still_reader = self.followers.iter().any(|reader| !reader.is_agent() && reader.person == removed.person);
        if !is_still_reader && !removed.is_agent() {
            self.tell([&removed], &Update::Event(event));
        }
        Ok(())
    }
}
