//! Who the caller is, and which boards and messages it may see.
//!
//! A board that the caller names is reached through [`enter`]. A use case that comes to a board by way of something
//! else, such as an invite, a dispatch or a person, authorises that thing and makes its own [`BoardAccess`].

use super::gate::{Admitted, AnyPerson};
use super::{Call, membership, retirement};
use crate::api::{Code, Error, Result};
use crate::model::chain::sha256;
use crate::model::message::Sender;
use crate::model::policy::Policy;
use crate::model::{Name, Time};
use crate::store::Tx;
use crate::store::agent::{self, Member};
use crate::store::board::{self, Board, Lock};
use crate::store::key::{self, Credential};
use crate::store::message::Visibility;

/// A board that the caller may see, and the caller as a member of it.
#[derive(Clone)]
pub struct BoardAccess {
    pub board: Board,
    /// A person who only reads an open board is a visitor here, with no row of their own.
    pub me: Member,
}

pub fn authenticate(tx: &mut Tx, bearer: &str, now: Time) -> Result<Credential> {
    let found = key::by_hash(tx, &sha256(bearer))?;
    found.filter(|credential| credential.expires_at.is_none_or(|at| at > now)).ok_or_else(unauthorized)
}

pub(super) fn unauthorized() -> Error {
    let message = "That key or token is not valid here. It may have expired or been revoked, or its holder removed.";
    let hint = "For an agent that is still on its board: aboard resume NAME. For a person, with another key: \
                aboard login URL. To stop using that server: aboard logout";
    Error::new(Code::Unauthorized, message, hint)
}

/// The one rule for which messages a member may read. Lists, search, counts, receipts, streams and the record obey it.
pub fn visibility(board: &Board, reader: &Member) -> Visibility {
    let is_limited = reader.is_agent() && board.policy == Policy::Recommended;
    Visibility { board: board.id, only_for: is_limited.then_some(reader.id) }
}

/// A board that the caller may not see does not exist, as far as it can tell. A person who changes anything on an open
/// board is on it from then on.
pub(super) fn enter(tx: &mut Tx, call: &Call, name: &Name, lock: Lock) -> Result<BoardAccess> {
    if let Some(board) = board::by_name(tx, name, lock)? {
        let person = &call.caller.person;
        let me = match call.agent() {
            Some(id) => agent::find(tx, id)?.filter(|agent| agent.board == board.id && !agent.removed),
            None => agent::person_on(tx, board.id, person.id)?,
        };
        if let Some(me) = me {
            return entered(tx, call, BoardAccess { board, me }, lock);
        }
        if call.agent().is_none() && !board.private {
            let mut access = BoardAccess { me: Member::visitor(board.id, person), board };
            if lock == Lock::Take {
                access.me = membership::admit(tx, call, &mut access, person, false)?;
            }
            return Ok(access);
        }
    }
    let known = boards(tx, call)?;
    let nearest = name.nearest(known.iter().map(|board| &board.name)).map(Name::to_string);
    Err(Error::missing(Code::BoardNotFound, format!("There is no board {name}."), nearest, "aboard boards"))
}

/// An agent that changes anything is in use.
fn entered(tx: &mut Tx, call: &Call, mut access: BoardAccess, lock: Lock) -> Result<BoardAccess> {
    if lock == Lock::Take && access.me.is_agent() {
        retirement::note_use(tx, &mut access.me, call.now)?;
    }
    Ok(access)
}

/// The board of a calling agent.
pub fn own_board<A>(tx: &mut Tx, call: &Admitted<A>) -> Result<Option<Name>> {
    call.agent().map(|_| Ok(enter_as_agent(tx, call, Lock::None)?.board.name)).transpose()
}

/// Enters the board whose inbox is meant. An agent has only one board, and a person must name it.
pub(super) fn enter_own(tx: &mut Tx, call: &Call, name: Option<&Name>, lock: Lock) -> Result<BoardAccess> {
    match (name, call.agent()) {
        (Some(name), _) => enter(tx, call, name, lock),
        (None, Some(id)) => {
            let me = agent::by_id(tx, id)?;
            let board = board::by_id(tx, me.board, lock)?;
            // What was read before the lock may be stale.
            let me = if lock == Lock::Take { agent::by_id(tx, id)? } else { me };
            entered(tx, call, BoardAccess { board, me }, lock)
        }
        (None, None) => {
            Err(Error::new(Code::BoardNotSelected, "A person has an inbox on each board.", "Name the board."))
        }
    }
}

/// The calling agent's own seat.
pub(super) fn enter_as_agent(tx: &mut Tx, call: &Call, lock: Lock) -> Result<BoardAccess> {
    enter_own(tx, call, None, lock)
}

/// Every board that the caller may see.
pub(super) fn boards(tx: &mut Tx, call: &Call) -> Result<Vec<Board>> {
    match call.agent() {
        Some(_) => Ok(vec![enter_own(tx, call, None, Lock::None)?.board]),
        None => {
            let mut boards = board::of_person(tx, call.caller.person.id)?;
            boards.extend(board::open_to_all(tx)?);
            boards.sort_by(|one, other| one.name.cmp(&other.name));
            boards.dedup_by_key(|board| board.id);
            Ok(boards)
        }
    }
}

impl BoardAccess {
    /// After another `BoardAccess` may have added to the board's record, so that this one has its head again.
    pub fn read_board_again(&mut self, tx: &mut Tx) -> Result<()> {
        self.board = board::by_id(tx, self.board.id, Lock::Take)?;
        Ok(())
    }

    /// The session that acts, by the hash of its name. None for a person, and for an agent that no session has held.
    pub fn acting_session(&self, call: &Call) -> Option<String> {
        call.borrower.clone().or_else(|| self.me.session.as_deref().map(sha256))
    }
    /// Who the author of some text is to the caller. One who is not known gets the least trust.
    pub fn sender(&self, author: Option<&Member>) -> Sender {
        let of = |author: &Member| Sender::of(author.kind, author.id == self.me.id, author.person == self.me.person);
        author.map_or(Sender::OtherAgent, of)
    }

    pub fn visibility(&self) -> Visibility {
        visibility(&self.board, &self.me)
    }

    /// An admin counts as an owner of every open board. An agent never does.
    pub fn is_owner(&self, call: &Call) -> bool {
        self.me.owns_board || (call.is_admin() && !self.board.private)
    }

    pub fn owner_only(&self, call: &Call, what: &str) -> Result<()> {
        call.require::<AnyPerson>(what)?;
        if !self.is_owner(call) {
            let message = format!("Only an owner of {} may {what}.", self.board.name);
            return Err(Error::new(Code::Forbidden, message, "`aboard boards` names them."));
        }
        Ok(())
    }

    /// Refuses an archived board, which can be read but not changed.
    pub fn unarchived(self) -> Result<BoardAccess> {
        let name = &self.board.name;
        if self.board.archived {
            let hint = format!("aboard board restore --board {name}");
            return Err(Error::new(Code::BoardArchived, format!("The board {name} is archived."), hint));
        }
        Ok(self)
    }

    pub fn member(&self, tx: &mut Tx, name: &Name) -> Result<Member> {
        match agent::by_name(tx, self.board.id, name)? {
            Some(member) => Ok(member),
            None => Err(self.no_member(name, &crate::store::retirement::unretired(tx, self.board.id)?)),
        }
    }

    pub fn no_member(&self, name: &Name, members: &[Member]) -> Error {
        Error::no_member(name, &self.board.name, members.iter().map(|member| &member.name))
    }

    /// An agent that the calling person owns.
    pub fn own_agent(&self, tx: &mut Tx, name: &Name) -> Result<Member> {
        let member = self.member(tx, name)?;
        if self.me.is_agent() || !member.is_agent() || member.person != self.me.person {
            let message = format!("Only an agent's own person may do that, and @{name} is not your agent.");
            return Err(Error::new(Code::Forbidden, message, format!("aboard agents --board {}", self.board.name)));
        }
        Ok(member)
    }
}
