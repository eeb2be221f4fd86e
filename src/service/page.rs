//! An answer whose list may be too large to hold at once.
//!
//! A page always has as many items as were asked for, since programs take a short one for the end. So the use case
//! gives those that fit, and only the numbers of the rest. The server fetches them as the client reads.

use serde::Serialize;

use crate::api::{Dispatch, Dispatches, Event, Events, HistoryEntry, HistoryPage, Message, Messages, Task, Tasks};
use crate::store::Slot;

pub struct Page<A: Paged> {
    /// The answer with its list empty.
    pub frame: A,
    pub slots: Vec<Slot<A::Item>>,
}

pub trait Paged: Serialize + Send + Sync + 'static {
    type Item: Serialize + Send + Sync;
    /// The list's field in JSON.
    const LIST: &str;
}

macro_rules! paged {
    ($($answer:ident { $list:ident: $item:ident }),+) => {$(
        impl Paged for $answer {
            type Item = $item;
            const LIST: &str = stringify!($list);
        }
    )+};
}

paged! {
    Messages { messages: Message },
    Events { events: Event },
    Tasks { tasks: Task },
    Dispatches { dispatches: Dispatch },
    HistoryPage { entries: HistoryEntry }
}
