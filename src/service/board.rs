//! Making boards, and changing their settings.

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember, AnyPerson};
use super::input::{set_if_changed, single_line};
use super::{Call, join_line, record, secret, task};
use crate::api::{self, BoardChange, Boards, Code, Error, EventPayload, NewBoard, OneBoard, Result};
use crate::model::Name;
use crate::model::brake::MAX_LIMIT;
use crate::model::message::{MAX_CHARTER, MAX_TITLE, check_text};
use crate::model::template::Template;
use crate::store::agent::{self, Member, NewMember};
use crate::store::board::{self, Board, Lock};
use crate::store::{Change, Tx};

pub(super) fn view(tx: &mut Tx, call: &Call, board: Board) -> Result<api::Board> {
    let proceed_at = board.proceed_at;
    let stale_seconds = board.stale_seconds;
    let idle_seconds = Some(board.idle_seconds);
    let Board { id, name, title, charter, archived, paused, private, policy, brake, head, active_at, .. } = board;
    let roles = board::roles(tx, id)?;
    let owners = agent::board_owners(tx, id)?;
    let joined = agent::person_on(tx, id, call.caller.person.id)?.is_some();
    Ok(api::Board {
        name,
        title,
        charter,
        roles,
        archived,
        paused,
        private,
        policy,
        owners,
        joined,
        brake,
        proceed_at,
        stale_seconds,
        idle_seconds,
        head,
        active_at,
    })
}

pub fn list(tx: &mut Tx, call: &Admitted<AnyMember>) -> Result<Boards> {
    let boards = access::boards(tx, call)?.into_iter().map(|board| view(tx, call, board));
    Ok(Boards { boards: boards.collect::<Result<_>>()? })
}

pub fn show(tx: &mut Tx, call: &Admitted<AnyMember>, name: &Name) -> Result<OneBoard> {
    let access = access::enter(tx, call, name, Lock::None)?;
    Ok(OneBoard { board: view(tx, call, access.board)? })
}

fn checked_title(title: &str) -> Result<String> {
    check_text("title", title, MAX_TITLE)?;
    secret::check_setting("title", title)?;
    Ok(single_line(title))
}

pub fn create(tx: &mut Tx, call: &Admitted<AnyPerson>, new: NewBoard) -> Result<OneBoard> {
    let name = new.name;
    let person = &call.caller.person;
    let title = checked_title(&new.title.unwrap_or_default())?;
    let template = new.template.unwrap_or(Template::General);
    let private = new.private.unwrap_or(true);
    let board = board::insert(tx, &name, &title, template, private, call.now)?.ok_or_else(|| {
        Error::new(Code::BoardExists, format!("The name {name} is taken."), "Choose another, or look at: aboard boards")
    })?;
    let me = NewMember { board: board.id, person: person.id, name: &person.handle, role: None, harness: None };
    let mut access = BoardAccess { me: Member { owns_board: true, ..agent::insert(tx, &me, call.now)? }, board };
    agent::update_settings(tx, &access.me)?;
    record::append(tx, call, &mut access, &EventPayload::BoardCreated { title, template, private })?;
    Ok(OneBoard { board: view(tx, call, access.board)? })
}

pub fn change(tx: &mut Tx, call: &Admitted<AnyMember>, name: &Name, mut change: BoardChange) -> Result<OneBoard> {
    let mut access = access::enter(tx, call, name, Lock::Take)?;
    let title_only = BoardChange { title: change.title.clone(), ..BoardChange::default() };
    if change != title_only {
        call.require::<AnyPerson>("change more of a board than its title")?;
    }
    if change != (BoardChange { paused: change.paused, ..title_only }) {
        access.owner_only(call, "change its settings")?;
    }
    if change.archived.is_none() {
        access = access.unarchived()?;
    }
    change.title = change.title.as_deref().map(checked_title).transpose()?;
    check_text("charter", change.charter.as_deref().unwrap_or_default(), MAX_CHARTER)?;
    secret::check_setting("charter", change.charter.as_deref().unwrap_or_default())?;
    if change.brake.is_some_and(|brake| [brake.burst, brake.total].iter().any(|limit| !(1..=MAX_LIMIT).contains(limit)))
    {
        let message = format!("The brake's limits are from 1 to {MAX_LIMIT}.");
        return Err(Error::new(Code::InvalidRequest, message, "aboard board brake --help"));
    }
    if change.stale_seconds == Some(0) {
        let message = "A task cannot be stale after no time at all.";
        return Err(Error::new(Code::InvalidRequest, message, "aboard board tasks --stale-after 1h"));
    }
    if change.idle_seconds == Some(0) {
        let message = "A task cannot have stood still for no time at all.";
        return Err(Error::new(Code::InvalidRequest, message, "aboard board tasks --idle-after 2m"));
    }

    // Its last owner may have been removed from the server, and an admin counts as one only while it is open.
    if change.private == Some(true) && agent::board_owners(tx, access.board.id)?.is_empty() {
        let hint = format!("First name one: aboard board add HANDLE --owner --board {name}");
        return Err(Error::new(Code::LastOwner, format!("A private board needs an owner, and {name} has none."), hint));
    }

    let board = &mut access.board;
    let changed = BoardChange {
        title: set_if_changed(&mut board.title, change.title),
        charter: set_if_changed(&mut board.charter, change.charter),
        archived: set_if_changed(&mut board.archived, change.archived),
        paused: set_if_changed(&mut board.paused, change.paused),
        brake: set_if_changed(&mut board.brake, change.brake),
        private: set_if_changed(&mut board.private, change.private),
        policy: set_if_changed(&mut board.policy, change.policy),
        broadcast: give_right(tx, board, change.broadcast, |role| &mut role.broadcast)?,
        urgent: give_right(tx, board, change.urgent, |role| &mut role.urgent)?,
        proceed_at: set_if_changed(&mut board.proceed_at, change.proceed_at),
        stale_seconds: set_if_changed(&mut board.stale_seconds, change.stale_seconds),
        idle_seconds: set_if_changed(&mut board.idle_seconds, change.idle_seconds),
    };
    if changed.paused.is_some() {
        for member in crate::store::retirement::unretired(tx, board.id)? {
            tx.announce(Change::Seat { board: board.id, member: member.id });
        }
    }
    if changed != BoardChange::default() {
        board::update(tx, board)?;
        let moves_tasks = changed.proceed_at.is_some();
        let seq = record::append(tx, call, &mut access, &EventPayload::BoardChanged(changed.into()))?;
        if moves_tasks {
            task::update_all_dependants(tx, call, &mut access, seq)?;
        }
    }
    Ok(OneBoard { board: view(tx, call, access.board)? })
}

/// Gives a right to exactly these roles, and gives them back if that is a change.
fn give_right(
    tx: &mut Tx,
    board: &Board,
    to: Option<Vec<Name>>,
    right: fn(&mut api::Role) -> &mut bool,
) -> Result<Option<Vec<Name>>> {
    let Some(to) = to else { return Ok(None) };
    let mut roles = board::roles(tx, board.id)?;
    if let Some(unknown) = to.iter().find(|name| roles.iter().all(|role| role.name != **name)) {
        return Err(join_line::no_role(board, unknown, &roles));
    }
    let mut has_changed = false;
    for role in &mut roles {
        let is_given = to.contains(&role.name);
        has_changed |= *right(role) != is_given;
        *right(role) = is_given;
        board::update_role(tx, board.id, role)?;
    }
    Ok(has_changed.then(|| roles.into_iter().map(|role| role.name).filter(|name| to.contains(name)).collect()))
}
