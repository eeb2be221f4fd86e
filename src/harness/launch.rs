//! How a harness is started by something other than its person's own hands.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::headless::Open;
use crate::control::SessionInfo;
use crate::home::Env;

/// One start of a harness, in a terminal or without one.
#[derive(Clone, Serialize, Deserialize)]
pub struct Start {
    pub program: PathBuf,
    pub dir: PathBuf,
    pub model: Option<String>,
    /// The person's own arguments.
    pub args: Vec<String>,
    /// The session to carry on. None starts a new one.
    pub resume: Option<String>,
}

impl Start {
    /// The model and then the person's arguments. All four harnesses spell the flag alike.
    pub(super) fn options(&self) -> Vec<String> {
        self.model.iter().map(|model| format!("--model={model}")).chain(self.args.clone()).collect()
    }
}

pub trait Launch {
    /// The arguments that open it in a terminal and submit this prompt.
    fn terminal_arguments(&self, start: &Start, prompt: &str) -> Vec<String>;

    /// The arguments that open a session in a terminal, with no prompt.
    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec![format!("--resume={id}")]
    }

    /// The link that asks its desktop app to show a session.
    fn desktop_link(&self, _id: &str) -> Option<String> {
        None
    }

    /// Where no argument can carry the prompt.
    fn terminal_variable(&self, _start: &Start, _prompt: &str) -> Option<(&'static str, String)> {
        None
    }

    /// What it may ask before its first prompt: words on the screen, and what the question is about.
    fn dialogs(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    /// False if it is known to have deleted this session.
    fn can_resume(&self, _id: &str, _env: &Env) -> bool {
        true
    }

    /// Whether a session runs on after its terminal has closed.
    fn outlives_terminal(&self) -> bool {
        false
    }

    /// Ends the work of a session that has outlived its terminal.
    fn interrupt(&self, _session: &SessionInfo) {}

    fn headless(&self) -> Option<Open> {
        None
    }
}
