//! Which checkout a folder is in, and where its repository keeps its files.

use std::path::{Path, PathBuf};

use super::{ask, run};
use crate::api::{Code, Error, Result};

/// A repository's main checkout, or one of its worktrees. No path here has a symlink in it.
#[derive(Clone, Debug)]
pub struct Checkout {
    pub top: PathBuf,
    /// Holds this checkout's own `HEAD` and index.
    pub git_dir: PathBuf,
    /// Holds what all of the repository's checkouts share: objects, branches, hooks and config.
    pub common_dir: PathBuf,
    /// The top of the repository's main checkout. Where it has none, as in a bare repository, this is `top`.
    pub main: PathBuf,
}

impl Checkout {
    /// None for a folder that is in no checkout.
    pub fn containing(dir: &Path) -> Result<Option<Checkout>> {
        // Known without git, which then need not be installed.
        let Ok(dir) = dir.canonicalize() else { return Ok(None) };
        if !dir.ancestors().any(|folder| folder.join(".git").exists()) {
            return Ok(None);
        }
        let path_of = |option: &str| -> Result<PathBuf> {
            let path = dir.join(run(&dir, &["rev-parse", option])?);
            path.canonicalize().map_err(Error::file(&path))
        };
        let is_outside = |error: &Error| {
            ["not a git repository (or any", "must be run in a work tree"].iter().any(|it| error.message.contains(it))
        };
        let top = match path_of("--show-toplevel") {
            Err(error) if is_outside(&error) => return Ok(None),
            top => top?,
        };
        let git_dir = path_of("--git-dir")?;
        let common_dir = path_of("--git-common-dir")?;
        check_not_redirected(&top, &git_dir, &common_dir)?;
        let main = if git_dir == common_dir { None } else { main_checkout(&top, &common_dir)? };
        Ok(Some(Checkout { main: main.unwrap_or_else(|| top.clone()), top, git_dir, common_dir }))
    }

    /// The branch that is checked out. None if `HEAD` is detached.
    pub fn branch(&self) -> Result<Option<String>> {
        let head = ask(&self.top, &["symbolic-ref", "--quiet", "HEAD"])?;
        Ok(head.and_then(|head| Some(head.strip_prefix("refs/heads/")?.to_owned())))
    }
}

/// A sandboxed agent that may commit may also rewrite the file by which its worktree finds the repository. git would
/// then read config of the agent's making, which can name programs to run.
fn check_not_redirected(top: &Path, git_dir: &Path, common_dir: &Path) -> Result<()> {
    let keeper = git_dir.parent().filter(|folder| folder.ends_with("worktrees")).and_then(Path::parent);
    match keeper.filter(|repository| repository.join("objects").is_dir() && *repository != common_dir) {
        Some(repository) => Err(Error::new(
            Code::WorktreeFailed,
            format!("The worktree {} no longer points at its repository, {}.", top.display(), repository.display()),
            format!("Run no git command in it until {} holds ../.. again.", git_dir.join("commondir").display()),
        )),
        None => Ok(()),
    }
}

fn main_checkout(top: &Path, common_dir: &Path) -> Result<Option<PathBuf>> {
    let config = common_dir.join("config");
    let setting = |key: &str| ask(top, &["config".as_ref(), "--file".as_ref(), config.as_os_str(), key.as_ref()]);
    // A submodule's repository names its checkout.
    if let Some(named) = setting("core.worktree")? {
        return Ok(common_dir.join(named).canonicalize().ok());
    }
    let is_bare = setting("core.bare")?.is_some_and(|value| value == "true");
    Ok(common_dir.parent().filter(|_| common_dir.ends_with(".git") && !is_bare).map(Path::to_owned))
}
