//! Join lines: the codes with which a person seats their own sessions on a board.

use std::time::Duration;

use super::gate::{Admitted, AnyMember, AnyPerson};
use super::{Call, access};
use crate::api::{Code, Error, Invites, JoinLine, NewJoinLine, OneJoinLine, Result, Role};
use crate::model::Name;
use crate::model::join::{self, DEFAULT_TTL, LONGEST_TTL, PastedJoinLine};
use crate::store::Tx;
use crate::store::board::{self, Board, Lock};
use crate::store::join_code::{self, JoinCode};

fn view(call: &Call, code: JoinCode) -> JoinLine {
    let JoinCode { code, board, role, expires_at } = code;
    JoinLine { line: join::line(&board, &call.settings.host, &role, &code), code, board, role, expires_at }
}

pub(super) fn no_role(board: &Board, asked: &str, roles: &[Role]) -> Error {
    let known = roles.iter().map(|role| &*role.name).collect::<Vec<_>>().join(", ");
    Error::new(
        Code::RoleNotFound,
        format!("The board {} has no role {asked}.", board.name),
        format!("Its roles are: {known}."),
    )
}

/// The role that was asked for, or else the one that the board offers to whoever joins.
pub(super) fn choose_role(tx: &mut Tx, board: &Board, asked: Option<Name>, may_be_reserved: bool) -> Result<Name> {
    let roles = board::roles(tx, board.id)?;
    let Some(role) = roles.iter().rfind(|role| asked.as_ref().is_none_or(|asked| *asked == role.name)) else {
        return Err(no_role(board, asked.as_deref().unwrap_or_default(), &roles));
    };
    if role.reserved && !may_be_reserved {
        let hint =
            format!("Ask your user for a join line from: aboard invite --board {} --role {}", board.name, role.name);
        return Err(Error::new(
            Code::RoleNotGiven,
            format!("Only a person can give out the role {}.", role.name),
            hint,
        ));
    }
    Ok(role.name.clone())
}

pub fn create(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, new: NewJoinLine) -> Result<OneJoinLine> {
    let access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let role = choose_role(tx, &access.board, new.role, !new.for_agent && !access.me.is_agent())?;
    let ttl = new.ttl_seconds.map_or(DEFAULT_TTL, |seconds| Duration::from_secs(seconds.into()));
    if ttl.is_zero() || ttl > LONGEST_TTL {
        return Err(Error::new(
            Code::InvalidRequest,
            "A join line lasts from 1 second to 30 days.",
            "aboard invite --ttl 2h",
        ));
    }
    let mut code = JoinCode { code: String::new(), board: board.clone(), role, expires_at: call.now + ttl };
    for attempt in 0u32.. {
        let mut random = [0; 6];
        hex::decode_to_slice(&call.random(attempt)[..12], &mut random).map_err(Error::internal)?;
        code.code = join::code(random);
        if join_code::insert(tx, access.me.person, access.board.id, &code)? {
            break;
        }
    }
    Ok(OneJoinLine { join: view(call, code) })
}

/// The calling person's open codes; for an agent, those of its own board that it could have made itself.
pub fn list(tx: &mut Tx, call: &Admitted<AnyMember>) -> Result<Invites> {
    let boards = access::boards(tx, call)?;
    let mut open = join_code::open(tx, call.caller.person.id, call.now)?;
    if let (Some(_), [board]) = (call.agent(), &boards[..]) {
        let roles = board::roles(tx, board.id)?;
        open.retain(|code| roles.iter().any(|role| role.name == code.role && !role.reserved));
    }
    let visible = open.into_iter().filter(|code| boards.iter().any(|board| board.name == code.board));
    Ok(Invites {
        invites: visible.map(|code| view(call, code)).collect(),
        links: super::person_invite::open(tx, call)?,
    })
}

pub fn show(tx: &mut Tx, call: &Admitted<AnyPerson>, code: &str) -> Result<OneJoinLine> {
    Ok(OneJoinLine { join: find(tx, call, code)? })
}

/// One of the calling person's own that has not expired.
pub(super) fn find(tx: &mut Tx, call: &Call, code: &str) -> Result<JoinLine> {
    let code = PastedJoinLine::parse(code)?.code;
    let Some(found) = join_code::find(tx, call.caller.person.id, &code)? else {
        let message = format!("You have no join code {code}. A code works only for the person who made it.");
        return Err(Error::new(Code::JoinCodeInvalid, message, "aboard invite"));
    };
    if found.expires_at <= call.now {
        let hint = format!("aboard invite --board {}", found.board);
        return Err(Error::new(Code::JoinCodeExpired, format!("The join code {code} has expired."), hint));
    }
    Ok(view(call, found))
}

pub fn revoke(tx: &mut Tx, call: &Admitted<AnyPerson>, code: &str) -> Result<OneJoinLine> {
    let revoked = show(tx, call, code)?;
    join_code::delete(tx, call.caller.person.id, &revoked.join.code)?;
    Ok(revoked)
}
