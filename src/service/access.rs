//! Who may see and do what. Every use case reaches a board through [`enter`], and through nothing else.

use super::Call;
use crate::api::{Code, Error, Result};
use crate::model::Name;
use crate::model::chain::sha256;
use crate::store::Tx;
use crate::store::agent::{self, Member};
use crate::store::board::{self, Board, Lock};
use crate::store::key::{self, Credential};

/// A board, and the caller's place on it.
pub struct Place {
    pub board: Board,
    pub me: Member,
}

pub fn authenticate(tx: &mut Tx, bearer: &str) -> Result<Credential> {
    key::by_hash(tx, &sha256(bearer))?.ok_or_else(|| {
        let message = "That key or token is not valid here. It may have been revoked, or its agent removed.";
        Error::new(Code::Unauthorized, message, "For an agent that is still on its board: aboard resume NAME")
    })
}

/// A board that the caller is not on does not exist, as far as it can tell.
pub fn enter(tx: &mut Tx, call: &Call, name: &Name, lock: Lock) -> Result<Place> {
    if let Some(board) = board::by_name(tx, name, lock)? {
        let me = match call.caller.agent {
            Some(id) => agent::find(tx, id)?.filter(|agent| agent.board == board.id && !agent.removed),
            None => agent::person_on(tx, board.id, call.caller.person.id)?,
        };
        if let Some(me) = me {
            return Ok(Place { board, me });
        }
    }
    let known = boards(tx, call)?;
    let nearest = name.nearest(known.iter().map(|board| &board.name)).map(Name::to_string);
    Err(Error::missing(Code::BoardNotFound, format!("There is no board {name}."), nearest, "aboard boards"))
}

/// The place whose inbox is meant: an agent has one, and a person names the board.
pub fn enter_own(tx: &mut Tx, call: &Call, name: Option<&Name>, lock: Lock) -> Result<Place> {
    match (name, call.caller.agent) {
        (Some(name), _) => enter(tx, call, name, lock),
        (None, Some(id)) => {
            let me = agent::by_id(tx, id)?;
            let board = board::by_id(tx, me.board, lock)?;
            // What was read before the lock may be stale.
            Ok(Place { board, me: if lock == Lock::Take { agent::by_id(tx, id)? } else { me } })
        }
        (None, None) => {
            Err(Error::new(Code::BoardNotSelected, "A person has an inbox on each board.", "Name the board."))
        }
    }
}

/// The caller's own seat.
pub fn enter_as_agent(tx: &mut Tx, call: &Call, lock: Lock) -> Result<Place> {
    if call.caller.agent.is_none() {
        return Err(Error::new(Code::Forbidden, "Only an agent has a seat.", "Use the agent's token."));
    }
    enter_own(tx, call, None, lock)
}

pub fn boards(tx: &mut Tx, call: &Call) -> Result<Vec<Board>> {
    match call.caller.agent {
        Some(_) => Ok(vec![enter_own(tx, call, None, Lock::None)?.board]),
        None => board::of_person(tx, call.caller.person.id),
    }
}

pub fn person_only(call: &Call, what: &str) -> Result<()> {
    match call.caller.agent {
        Some(_) => Err(Error::new(Code::Forbidden, format!("Only a person may {what}."), "Ask your user to do it.")),
        None => Ok(()),
    }
}

impl Place {
    /// An archived board can be read, but not changed.
    pub fn open(self) -> Result<Place> {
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
            None => Err(self.no_member(name, &agent::on_board(tx, self.board.id)?)),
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
