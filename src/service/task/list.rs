//! Listing and searching a board's tasks.

use super::Viewer;
use crate::api::{self, DEFAULT_PAGE, Error, Result, TaskFilter, Tasks};
use crate::model::Name;
use crate::model::message::check_text;
use crate::model::search::{MAX_SEARCH, Scan};
use crate::model::task::{TaskRef, TaskState};
use crate::service::access;
use crate::service::gate::{Admitted, AnyMember};
use crate::service::input::page_size;
use crate::service::page::Page;
use crate::store::board::Lock;
use crate::store::task::{self, Order, Range, Task, Which};
use crate::store::{BoardId, Slot, Tx};

/// How many tasks a search reads at a time.
const SEARCH_BATCH: u32 = 500;

pub fn list(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, filter: TaskFilter) -> Result<Page<Tasks>> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let limit = page_size(filter.limit, DEFAULT_PAGE)?;
    let only_ready = filter.ready == Some(true);
    let which = match filter.state {
        None | Some(TaskState::Open) if only_ready => Which::Ready,
        Some(_) if only_ready => return Ok(page_of(Vec::new(), false)),
        Some(state) => Which::In(state),
        None if filter.all == Some(true) => Which::All,
        None => Which::Live,
    };
    let of = match (&filter.member, filter.mine) {
        (Some(_), Some(true)) => return Err(Error::invalid("Give `member` or `mine`, not both.")),
        (Some(name), _) => Some(access.member(tx, name)?.id),
        (None, Some(true)) => Some(access.me.id),
        (None, _) => None,
    };
    // One more than was asked for tells whether there is another page.
    let range = Range { which, of, order: order(&filter)?, after: filter.after, limit: limit + 1 };
    let mut found = match &filter.q {
        Some(words) => search(tx, access.board.id, range, words)?,
        None => task::listed(tx, access.board.id, &range, |_| true)?,
    };
    let more = found.len() > limit as usize;
    found.truncate(limit as usize);
    let mut viewer = Viewer::new(&access, call.now);
    Ok(page_of(Slot::map_all(found, |task| viewer.view(tx, task))?, more))
}

fn page_of(slots: Vec<Slot<api::Task>>, more: bool) -> Page<Tasks> {
    Page { frame: Tasks { tasks: Vec::new(), more }, slots }
}

/// A task that did not fit on its page.
pub fn one(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, number: TaskRef) -> Result<api::Task> {
    let access = access::enter(tx, call, board, Lock::None)?;
    Viewer::new(&access, call.now).view_by_number(tx, number)
}

fn order(filter: &TaskFilter) -> Result<Order> {
    if filter.last_finished != Some(true) {
        return Ok(if filter.newest == Some(true) { Order::HighestNumber } else { Order::LowestNumber });
    }
    match filter.state {
        Some(state) if state.is_finished() => Ok(Order::LastFinished),
        _ => Err(Error::invalid("`last_finished` needs the state accepted or cancelled.")),
    }
}

/// Words are matched here and not in SQL, because the two databases fold letter case differently.
fn search(tx: &mut Tx, board: BoardId, range: Range, words: &str) -> Result<Vec<Slot<Task>>> {
    check_text("search", words, MAX_SEARCH)?;
    let scan = Scan::parse(words);
    let mut batch_range = Range { limit: SEARCH_BATCH, ..range };
    let mut found = Vec::new();
    loop {
        let mut seen = Vec::new();
        found.extend(task::listed(tx, board, &batch_range, |task| {
            seen.push(task.number);
            is_found(task, &scan)
        })?);
        let is_last_batch = seen.len() < SEARCH_BATCH as usize;
        batch_range.after = seen.pop();
        if is_last_batch || found.len() >= range.limit as usize {
            return Ok(found);
        }
    }
}

fn is_found(task: &Task, scan: &Scan) -> bool {
    let text = format!("{}\n{}\n{}", task.title, task.goal, task.acceptance.join("\n"));
    scan.finds(&task.number.to_string(), &text)
}
