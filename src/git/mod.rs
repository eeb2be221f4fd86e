//! Running the `git` program. No shell reads its arguments, and it asks nobody anything.
//!
//! A name must never be read as an option. So a branch is passed as [`branch_ref`] gives it, a commit by its id, and a
//! path after `--`.

mod checkout;
mod worktrees;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

pub use checkout::Checkout;
pub use worktrees::{Registered, worktrees};

use crate::api::{Code, Error, Result};
use crate::home::program;

const TIMEOUT: Duration = Duration::from_mins(10);

/// These would turn a command to another repository, or change what its paths mean. git sets some of them for hooks.
const REDIRECTING_VARIABLES: [&str; 16] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
    "GIT_CONFIG",
    "GIT_EXTERNAL_DIFF",
    "GIT_DIFF_OPTS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

/// Has any git that this command runs find its repository from its folder alone.
pub fn clear_variables(command: &mut Command) -> &mut Command {
    for variable in REDIRECTING_VARIABLES {
        command.env_remove(variable);
    }
    command
}

/// `git` in a folder, for a caller that needs the exit status or a long output.
pub fn command(dir: &Path) -> Command {
    let mut command = Command::new("git");
    clear_variables(&mut command).stdin(Stdio::null());
    command.envs([("LC_ALL", "C"), ("GIT_TERMINAL_PROMPT", "0"), ("GIT_EDITOR", "true")]);
    // Looking at a checkout must not hold up a commit that is being made in it.
    command.env("GIT_OPTIONAL_LOCKS", "0");
    // A file monitor would leave a process behind for each worktree.
    command.arg("-C").arg(dir).args(["--no-pager", "-c", "core.fsmonitor=false"]);
    // Hooks may be files in the tree, and so an agent's.
    command.args(["-c", "core.hooksPath=/dev/null"]);
    command
}

/// What git printed, up to 1 MiB, without the last line end.
pub fn run(dir: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<String> {
    let printed = program::run(command(dir).args(arguments), "", TIMEOUT).map_err(|why| failed(dir, &why))?;
    Ok(printed.trim_end_matches('\n').to_owned())
}

/// For a question that git answers with the exit code 1 for "no" or "none".
pub fn ask(dir: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<Option<String>> {
    let finished = program::run_to_end(command(dir).args(arguments), "", TIMEOUT);
    let finished = finished.map_err(|cause| failed(dir, &cause.to_string()))?;
    match finished.status.and_then(|status| status.code()) {
        Some(0) => Ok(Some(finished.stdout.trim_end_matches('\n').to_owned())),
        Some(1) => Ok(None),
        _ => Err(failed(dir, finished.stderr.trim())),
    }
}

/// The paths that a command with `-z` lists, however many there are.
pub fn paths(dir: &Path, arguments: &[impl AsRef<OsStr>]) -> Result<Vec<PathBuf>> {
    let output = command(dir).args(arguments).output().map_err(|cause| failed(dir, &cause.to_string()))?;
    if !output.status.success() {
        return Err(failed(dir, String::from_utf8_lossy(&output.stderr).trim()));
    }
    let entries = output.stdout.split(|byte| *byte == 0).filter(|entry| !entry.is_empty());
    Ok(entries.map(|entry| OsStr::from_bytes(entry).into()).collect())
}

/// A branch's full name, which can be neither an option nor a tag.
pub fn branch_ref(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

/// The id of the commit that a revision names, if it names one.
pub fn commit_of(dir: &Path, revision: &str) -> Result<Option<String>> {
    ask(dir, &["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
}

/// Whether `commit` is `descendant`, or is in its history.
pub fn is_ancestor(dir: &Path, commit: &str, descendant: &str) -> Result<bool> {
    Ok(ask(dir, &["merge-base", "--is-ancestor", "--end-of-options", commit, descendant])?.is_some())
}

pub fn failed(dir: &Path, why: &str) -> Error {
    if why.ends_with("(os error 2)") {
        return Error::new(Code::WorktreeFailed, "git is not on PATH.", "Install git.");
    }
    let message = format!("git failed in {}: {why}", dir.display());
    Error::new(Code::WorktreeFailed, message, "Mend what git names, and run the command again.")
}
