//! Set-up: putting aboard into the harnesses on this machine, taking it out again, and checking it.
//!
//! Every change is first made to a [`Plan`], in memory. Nothing is written until all of it is known to be possible.

mod add;
mod command_line;
mod data;
mod disk;
mod doctor;
mod document;
mod hooks;
mod manifest;
mod mcp;
mod plan;
mod remove;
mod seal;
mod service;
mod start;

pub use add::{Wish, add, lacks_rule};
pub use command_line::{locate, quote};
pub use data::Data;
pub use doctor::{Doctor, Section, is_set_up};
pub use plan::{Action, Change, Kept, Plan};
pub use remove::remove;
pub use service::Service;
pub use start::start_and_confirm;

use crate::harness::executable::on_path;
use crate::harness::{self, Harness};
use crate::home::Env;

/// Every harness, in the order in which they are shown.
pub fn harnesses() -> Vec<&'static dyn Harness> {
    let mut all = harness::ALL.to_vec();
    all.sort_by_key(|harness| harness.name());
    all
}

pub fn is_found(harness: &dyn Harness, env: &Env) -> bool {
    on_path(env, harness.program()).next().is_some() || harness.folder(env).is_some_and(|folder| folder.is_dir())
}
