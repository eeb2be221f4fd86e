//! The result of one tool call, and what is undone if the client cancels that call.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::wire::send_tool_result;
use crate::api::Result;
use crate::envelope::OUTPUT_BYTES;

/// A client that gave up on a call says so before the result reaches it, or as the two cross. A cancellation that
/// comes later than this is for a call whose result was read, as when a client cancels every call of a turn.
const CANCELLED_WITHIN: Duration = Duration::from_secs(5);

type Undo = Box<dyn FnOnce()>;

/// Where a command writes a tool's result. Its clones share one call.
#[derive(Clone)]
pub struct Reply(Rc<Call>);

struct Call {
    id: Value,
    is_answered: Cell<bool>,
    undo: RefCell<Option<Undo>>,
}

impl Reply {
    pub(super) fn to(id: Value) -> Reply {
        Reply(Rc::new(Call { id, is_answered: Cell::new(false), undo: RefCell::new(None) }))
    }

    /// A call has one result, so only the first text is written.
    pub fn write(&self, text: &str) -> Result<()> {
        if self.is_answered() {
            return Ok(());
        }
        self.0.is_answered.set(true);
        send_tool_result(&self.0.id, &plain_and_short(text), false)
    }

    pub fn if_cancelled(&self, undo: Undo) {
        self.0.undo.replace(Some(undo));
    }

    pub(super) fn is_answered(&self) -> bool {
        self.0.is_answered.get()
    }
}

/// Takes out colours, and cuts a long result. A harness would cut it anyway, and not say so.
fn plain_and_short(text: &str) -> String {
    let mut text = anstream::adapter::strip_str(text.trim_end()).to_string();
    if text.len() > OUTPUT_BYTES {
        text.truncate(text.floor_char_boundary(OUTPUT_BYTES));
        text += "\n[Cut here. Ask for less: a lower limit, or one message.]";
    }
    text
}

/// The finished calls that have something to undo, while a cancellation may still come for them.
#[derive(Default)]
pub(super) struct Cancellable(Vec<Finished>);

struct Finished {
    id: Value,
    undo: Undo,
    at: Instant,
}

impl Cancellable {
    pub fn remember(&mut self, reply: &Reply) {
        if let Some(undo) = reply.0.undo.take() {
            self.0.push(Finished { id: reply.0.id.clone(), undo, at: Instant::now() });
        }
    }

    /// Call this only after waiting for input. A cancellation that queued behind a slow call is not late.
    pub fn forget_old(&mut self) {
        self.0.retain(|finished| finished.at.elapsed() < CANCELLED_WITHIN);
    }

    pub fn cancel(&mut self, id: &Value) {
        for finished in self.0.extract_if(.., |finished| finished.id == *id) {
            (finished.undo)();
        }
    }
}
