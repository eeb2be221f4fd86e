//! Set-up: putting aboard into the harnesses on this machine, taking it out again, and checking it.
//!
//! This module knows no harness by name. Each one's `Setup` lists the `InstallItem`s that it needs at a `Site`.
//! [`add`] and [`remove`] turn those into changes in a [`Plan`], in memory, and nothing is written until all of the
//! plan is known to be possible. The [`Doctor`] compares the same items with what is on disk.
//!
//! A file that is wholly ours ends with a checksum (`seal`). A settings file of the person's is edited as a
//! `Document`, which keeps every other byte. The `Manifest` records what the files themselves cannot tell.

mod add;
mod by_hand;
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
mod sandbox;
mod seal;
mod service;
mod start;

pub use add::{InstallRequest, add, lacks_rule};
pub use by_hand::explain as explain_by_hand;
pub use command_line::{locate, quote};
pub use data::Data;
pub use doctor::{Doctor, Section, is_set_up, is_set_up_within};
pub use manifest::Manifest;
pub use plan::{Action, Change, Kept, Plan};
pub use remove::remove;
pub use service::Service;
pub use start::start_and_confirm;

use crate::harness;
use crate::harness::executable::on_path;
use crate::harness::setup::Setup;
use crate::home::Env;

/// Every harness that aboard can be installed in, in the order in which they are shown.
pub fn harnesses() -> Vec<&'static dyn Setup> {
    harness::sorted().into_iter().filter_map(|harness| harness.setup()).collect()
}

pub fn is_found(harness: &dyn Setup, env: &Env) -> bool {
    on_path(env, harness.program()).next().is_some() || harness.folder(env).is_some_and(|folder| folder.is_dir())
}
