//! A project's own set-up stops at the top of its checkout, so the repository's other worktrees do not have it.

use std::path::Path;

use super::Doctor;
use super::installed::Installed;
use crate::api::Code;
use crate::git;
use crate::harness::setup::{Check, Level, Setup, Site};
use crate::install::manifest::Manifest;
use crate::worktree::Made;

impl Doctor<'_> {
    /// For a harness that is set up only in this project. aboard's own worktrees get a copy whenever an agent starts.
    pub(super) fn other_worktrees(&self, harness: &'static dyn Setup, manifest: &Manifest) -> Option<Check> {
        let has_hooks = |project: Option<&Path>| {
            let site = Site { project, ..self.site(None) };
            Installed::at(harness, site, manifest).is_some_and(|installed| installed.has_hooks())
        };
        let here = &self.env.cwd;
        if self.for_agent || has_hooks(None) || !has_hooks(Some(here)) || !here.join(".git").exists() {
            return None;
        }
        let lacks_hooks = |path: &Path| path.exists() && Made::at(self.home, path).is_none() && !has_hooks(Some(path));
        let worktrees = git::worktrees(here).ok()?;
        let without = worktrees.iter().find(|worktree| lacks_hooks(&worktree.path))?;
        let message = format!(
            "aboard is set up only in this checkout. A session in a worktree that aboard did not make, such as {}, \
             may get no messages.",
            without.path.display()
        );
        let fix = format!("aboard init --harness {} --allow-commands", harness.name());
        Some(Check::new("worktrees", Level::Warning, Code::HarnessNotSetUp, message, fix))
    }
}
