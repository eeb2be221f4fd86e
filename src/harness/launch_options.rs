//! What a swarm or a dispatch chooses when it starts a harness, in a terminal or headless.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct LaunchOptions {
    pub program: PathBuf,
    pub dir: PathBuf,
    pub model: Option<String>,
    /// The person's own arguments.
    pub args: Vec<String>,
    /// The id of the session to resume. None starts a new one.
    pub resume: Option<String>,
    /// Folders outside `dir` that a sandbox must let it write to, if it lets it write at all.
    #[serde(default)]
    pub writable: Vec<PathBuf>,
}

impl LaunchOptions {
    /// The model's flag, which every harness so far spells alike, and then the person's arguments.
    pub(super) fn model_and_args(&self) -> Vec<String> {
        let mut arguments = Vec::new();
        if let Some(model) = &self.model {
            arguments.push(format!("--model={model}"));
        }
        arguments.extend_from_slice(&self.args);
        arguments
    }
}
