//! A shell command that runs until the test lets it finish, for acting in the middle of a tool call.

use std::fs;

use tempfile::TempDir;

use super::model::Step;
use crate::machine::{Machine, until};

/// The script's name, which the harnesses are set up to run without asking.
pub const PROGRAM: &str = "long-job";

/// What the command prints when it was not interrupted.
pub const OUTPUT: &str = "The long job is done";

pub struct LongCommand {
    folder: TempDir,
}

impl LongCommand {
    pub fn new(machine: &Machine) -> Self {
        if !machine.bin.join(PROGRAM).exists() {
            let script =
                format!(r#"touch "$1/running"; while [ -e "$1/running" ]; do sleep 0.02; done; echo {OUTPUT}"#);
            machine.install_script(PROGRAM, &script);
        }
        // In the project, where a sandboxed command may write.
        Self { folder: TempDir::with_prefix_in("job-", &machine.project).unwrap() }
    }

    /// The step in which the model runs it.
    pub fn step(&self) -> Step {
        Step::shell(format!("{PROGRAM} {}", self.folder.path().file_name().unwrap().display()))
    }

    #[track_caller]
    pub fn wait_running(&self) {
        until("the long command to start", || self.folder.path().join("running").exists());
    }

    #[track_caller]
    pub fn finish(&self) {
        self.wait_running();
        fs::remove_file(self.folder.path().join("running")).unwrap();
    }
}
