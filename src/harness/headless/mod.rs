//! The capability of being driven with no terminal, over the harness's own protocol. It serves a swarm's headless
//! agents and dispatches, and knows nothing of either.
//!
//! From the bottom up:
//!
//! | Type | Is |
//! |---|---|
//! | `JsonProcess` | The harness's process, as lines of JSON |
//! | `Protocol` | What those lines mean. A harness's folder has one, or uses that of `acp` |
//! | [`RunningHarness`] | The two together: prompts go in, and [`Event`]s come out |
//! | [`DaemonConnection`] | What tells the daemon of those events, in place of hooks, and waits for wakes |
//! | [`HeadlessSession`] | One conversation, over any number of runs of the harness |
//! | [`TurnObserver`] | The caller's part in a turn, such as answering permission prompts |

mod connection;
mod process;
mod protocol;
mod session;

pub use self::connection::{DaemonConnection, Wake};
pub(super) use self::process::{ANSWER_TIMEOUT, JsonProcess};
pub use self::protocol::{Event, Permission, RunningHarness};
pub(super) use self::protocol::{Incoming, Protocol, joined_text, steps_in_blocks, string_or_empty};
pub use self::session::{HeadlessSession, TurnObserver};
use super::LaunchOptions;
use crate::api::Result;
use crate::home::Env;

/// Set for a harness that is driven this way. Its driver hands it its messages, so our hooks tell the daemon nothing.
pub const VARIABLE: &str = "ABOARD_HEADLESS";

/// Starts the harness, and returns once its session has an id and takes a prompt. No model has been called by then.
pub type OpenHeadless = std::rc::Rc<dyn Fn(&LaunchOptions, &Env) -> Result<RunningHarness>>;
