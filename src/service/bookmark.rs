//! How far a person has read each board.

use super::Call;
use super::access;
use super::gate::{Admitted, AnyPerson};
use crate::api::{Bookmark, BookmarkChange, Bookmarks, OneBookmark, Result};
use crate::model::Name;
use crate::store::board::{Board, Lock};
use crate::store::{Tx, bookmark};

const COUNTED: u32 = 100;

fn view(tx: &mut Tx, call: &Call, board: Board) -> Result<Bookmark> {
    let seq = bookmark::find(tx, call.caller.person.id, board.id)?.unwrap_or(0);
    Ok(Bookmark { board: board.name, seq, unread: bookmark::count_after(tx, board.id, seq, COUNTED)? })
}

pub fn list(tx: &mut Tx, call: &Admitted<AnyPerson>) -> Result<Bookmarks> {
    let bookmarks = access::boards(tx, call)?.into_iter().map(|board| view(tx, call, board));
    Ok(Bookmarks { bookmarks: bookmarks.collect::<Result<_>>()? })
}

pub fn advance(tx: &mut Tx, call: &Admitted<AnyPerson>, board: &Name, change: BookmarkChange) -> Result<OneBookmark> {
    // With no lock, so that reading an open board does not put a person on it.
    let board = access::enter(tx, call, board, Lock::None)?.board;
    tx.waive_locks();
    bookmark::advance(tx, call.caller.person.id, board.id, change.seq.clamp(0, board.head))?;
    Ok(OneBookmark { bookmark: view(tx, call, board)? })
}
