use super::access::{self, Place, person_only};
use super::{Call, record};
use crate::api::{self, BoardChange, Boards, Code, Error, Happening, NewBoard, OneBoard, Result};
use crate::model::Name;
use crate::model::brake::MAX_LIMIT;
use crate::model::message::{MAX_CHARTER, MAX_TITLE, check_text};
use crate::model::template::Template;
use crate::store::agent::{self, NewMember};
use crate::store::board::{self, Board, Lock};
use crate::store::{Change, Tx};

pub(super) fn view(tx: &mut Tx, board: Board) -> Result<api::Board> {
    let Board { id, name, title, charter, archived, paused, brake, head, active_at, .. } = board;
    Ok(api::Board { name, title, charter, roles: board::roles(tx, id)?, archived, paused, brake, head, active_at })
}

pub fn list(tx: &mut Tx, call: &Call) -> Result<Boards> {
    Ok(Boards { boards: access::boards(tx, call)?.into_iter().map(|board| view(tx, board)).collect::<Result<_>>()? })
}

pub fn show(tx: &mut Tx, call: &Call, name: &Name) -> Result<OneBoard> {
    let place = access::enter(tx, call, name, Lock::None)?;
    Ok(OneBoard { board: view(tx, place.board)? })
}

fn one_line(title: &str) -> Result<String> {
    check_text("title", title, MAX_TITLE)?;
    Ok(title.split_whitespace().collect::<Vec<_>>().join(" "))
}

pub fn create(tx: &mut Tx, call: &Call, new: NewBoard) -> Result<OneBoard> {
    person_only(call, "make a board")?;
    let (name, person) = (new.name, &call.caller.person);
    let (title, template) = (one_line(&new.title.unwrap_or_default())?, new.template.unwrap_or(Template::General));
    let board = board::insert(tx, &name, &title, template, call.now)?.ok_or_else(|| {
        Error::new(Code::BoardExists, format!("There is already a board called {name}."), "aboard boards")
    })?;
    let me = NewMember { board: board.id, person: person.id, name: &person.handle, role: None, harness: None };
    let mut place = Place { me: agent::insert(tx, &me, call.now)?, board };
    record::append(tx, call, &mut place, &Happening::BoardCreated { title, template })?;
    Ok(OneBoard { board: view(tx, place.board)? })
}

pub fn change(tx: &mut Tx, call: &Call, name: &Name, mut change: BoardChange) -> Result<OneBoard> {
    let mut place = access::enter(tx, call, name, Lock::Take)?;
    if change != (BoardChange { title: change.title.clone(), ..BoardChange::default() }) {
        person_only(call, "change more of a board than its title")?;
    }
    if change.archived.is_none() {
        place = place.open()?;
    }
    change.title = change.title.as_deref().map(one_line).transpose()?;
    check_text("charter", change.charter.as_deref().unwrap_or_default(), MAX_CHARTER)?;
    if change.brake.is_some_and(|brake| [brake.burst, brake.total].iter().any(|limit| !(1..=MAX_LIMIT).contains(limit)))
    {
        let message = format!("The brake's limits are from 1 to {MAX_LIMIT}.");
        return Err(Error::new(Code::InvalidRequest, message, "aboard board brake --help"));
    }

    let board = &mut place.board;
    let changed = BoardChange {
        title: apply(&mut board.title, change.title),
        charter: apply(&mut board.charter, change.charter),
        archived: apply(&mut board.archived, change.archived),
        paused: apply(&mut board.paused, change.paused),
        brake: apply(&mut board.brake, change.brake),
    };
    if changed.paused.is_some() {
        for member in agent::on_board(tx, board.id)? {
            tx.announce(Change::Seat { board: board.id, member: member.id });
        }
    }
    if changed != BoardChange::default() {
        board::update(tx, board)?;
        record::append(tx, call, &mut place, &Happening::BoardChanged(changed))?;
    }
    Ok(OneBoard { board: view(tx, place.board)? })
}

/// Sets a field, and gives the value if it is new: only real changes go into the record.
pub(super) fn apply<T: PartialEq + Clone>(field: &mut T, value: Option<T>) -> Option<T> {
    value.filter(|value| value != field).inspect(|value| *field = value.clone())
}
