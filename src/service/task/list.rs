//! Listing and searching a board's tasks.

use super::Viewer;
use crate::api::{DEFAULT_PAGE, Error, Result, TaskFilter, Tasks};
use crate::model::Name;
use crate::model::message::check_text;
use crate::model::search::{MAX_SEARCH, Scan};
use crate::model::task::TaskState;
use crate::service::access;
use crate::service::gate::{Admitted, AnyMember};
use crate::service::input::page_size;
use crate::store::board::Lock;
use crate::store::task::{self, Order, Range, Task, Which};
use crate::store::{BoardId, Tx};

/// How many tasks a search reads at a time.
const SEARCH_BATCH: u32 = 500;

pub fn list(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, filter: TaskFilter) -> Result<Tasks> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let limit = page_size(filter.limit, DEFAULT_PAGE)?;
    let only_ready = filter.ready == Some(true);
    let which = match filter.state {
        None | Some(TaskState::Open) if only_ready => Which::Ready,
        Some(_) if only_ready => return Ok(Tasks { tasks: Vec::new(), more: false }),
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
    let found = match &filter.q {
        Some(words) => search(tx, access.board.id, range, words)?,
        None => task::page(tx, access.board.id, &range)?,
    };
    let more = found.len() > limit as usize;
    let mut viewer = Viewer::new(&access, call.now);
    let tasks = found.into_iter().take(limit as usize).map(|task| viewer.view(tx, task));
    Ok(Tasks { tasks: tasks.collect::<Result<_>>()?, more })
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
fn search(tx: &mut Tx, board: BoardId, range: Range, words: &str) -> Result<Vec<Task>> {
    check_text("search", words, MAX_SEARCH)?;
    let scan = Scan::parse(words);
    let mut batch_range = Range { limit: SEARCH_BATCH, ..range };
    let mut found = Vec::new();
    loop {
        let batch = task::page(tx, board, &batch_range)?;
        let is_last_batch = batch.len() < SEARCH_BATCH as usize;
        batch_range.after = batch.last().map(|task| task.number);
        found.extend(batch.into_iter().filter(|task| is_found(task, &scan)));
        if is_last_batch || found.len() >= range.limit as usize {
            return Ok(found);
        }
    }
}

fn is_found(task: &Task, scan: &Scan) -> bool {
    let text = format!("{}\n{}\n{}", task.title, task.goal, task.acceptance.join("\n"));
    scan.finds(&task.number.to_string(), &text)
}
