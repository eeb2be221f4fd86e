//! How an agent's commands learn which session runs them.
//!
//! The protocol has no way to set a session's variables, and the session gets its id only after the agent has started.
//! So a variable names a file, and the id is written there when it is known.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::configured;
use crate::api::Result;
use crate::harness::identity::DetectedHarness;
use crate::harness::{self, Harness};
use crate::home::{Env, Home, files};

/// Holds `HARNESS:PATH`.
pub const VARIABLE: &str = "ABOARD_ACP_SESSION";

/// The file goes when this is dropped.
pub struct SessionFile {
    harness: &'static str,
    path: PathBuf,
}

impl SessionFile {
    /// A process drives one session at a time, so its own id names the file.
    pub fn new(harness: &'static str, env: &Env) -> Result<SessionFile> {
        let path = Home::locate(env)?.session_notes().join(format!("driver-{}", std::process::id()));
        Ok(SessionFile { harness, path })
    }

    pub fn variable(&self) -> OsString {
        let mut value = OsString::from(format!("{}:", self.harness));
        value.push(&self.path);
        value
    }

    pub fn write(&self, session_id: &str) -> Result<()> {
        files::write_json(&self.path, &session_id)
    }
}

impl Drop for SessionFile {
    fn drop(&mut self) {
        let _ = files::remove(&self.path);
    }
}

/// The session that aboard drives, if this command runs under one. With the file gone it is still an agent's command.
pub fn driven_session(env: &Env) -> Option<(&'static dyn Harness, DetectedHarness)> {
    let (name, path) = env.var(VARIABLE)?.split_once(':')?;
    let harness = harness::named(name).or_else(|| configured::known_only_as(name))?;
    let id = files::read_json(Path::new(path)).ok().flatten();
    Some((harness, DetectedHarness { variable: VARIABLE, id, ..DetectedHarness::default() }))
}
