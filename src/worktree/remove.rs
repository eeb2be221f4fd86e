//! Removing a worktree. Work that is not committed is never removed, nor a branch that is not merged.

use std::fs;
use std::path::{Path, PathBuf};

use super::prepare::ignored_in;
use super::{Made, commits, some_of, submodules};
use crate::api::Result;
use crate::git;
use crate::home::Home;

/// What tools make again by themselves.
const CACHES: [&str; 11] = [
    "__pycache__",
    ".pytest_cache",
    ".mypy_cache",
    ".ruff_cache",
    ".tox",
    "node_modules",
    ".next",
    ".turbo",
    ".gradle",
    ".eslintcache",
    ".DS_Store",
];
/// In a hidden folder, where git ignores one of these, a tool wrote it, as OpenCode does in its folder of a project.
const GENERATED: [&str; 4] = [".gitignore", "package.json", "package-lock.json", "bun.lock"];
/// A folder with one of these in it is a cache, such as Cargo's `target`, or a Python environment.
const CACHE_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

#[derive(Clone, Copy, Default)]
pub struct Removal<'a> {
    /// A commit that counts as merged, as it must after a squash.
    pub merged: Option<&'a str>,
    /// Ignored files go too, and commits that are not merged do not keep the folder, since they stay on their branch.
    pub is_forced: bool,
}

pub enum Outcome {
    Removed {
        kept_branch: bool,
    },
    /// The repository was moved or deleted, so only the record was removed.
    RepositoryGone,
    Kept {
        /// Completes the sentence "It …".
        reason: String,
        /// Whether a forced removal would go through.
        may_force: bool,
    },
}

fn kept(reason: String, may_force: bool) -> Result<Option<Outcome>> {
    Ok(Some(Outcome::Kept { reason, may_force }))
}

impl Made {
    pub fn remove(&self, home: &Home, removal: Removal, tell: &dyn Fn(String)) -> Result<Outcome> {
        if !self.repository.exists() {
            self.forget(home)?;
            return Ok(Outcome::RepositoryGone);
        }
        let registered = self.registered()?;
        if registered.as_ref().is_some_and(|entry| entry.locked.is_some()) {
            return Ok(Outcome::Kept { reason: "is locked, by `git worktree lock`".to_owned(), may_force: false });
        }
        if self.path.exists() {
            if let Some(kept) = self.reason_to_keep(removal)? {
                return Ok(kept);
            }
            // git refuses any worktree that has submodules, however clean. Otherwise its own check stands behind ours.
            let has_submodules = self.checkout()?.git_dir.join("modules").exists();
            self.git_worktree(if has_submodules { &["remove", "--force"] } else { &["remove"] }, &self.path)?;
        } else if let Some(entry) = &registered {
            self.drop_registration(entry, tell)?;
        }

        self.release_branch_folder();
        let kept_branch = match git::commit_of(&self.repository, &git::branch_ref(&self.branch))? {
            // git refuses to delete one that is checked out elsewhere.
            Some(tip) if self.is_merged(&tip, removal)? => {
                git::run(&self.repository, &["branch", "--delete", "--force", "--", &self.branch]).is_err()
            }
            tip => tip.is_some(),
        };
        self.forget(home)?;
        if kept_branch {
            self.remember_base(home)?;
        }
        // This fails while the board has other worktrees.
        let _ = self.path.parent().map(fs::remove_dir);
        Ok(Outcome::Removed { kept_branch })
    }

    fn reason_to_keep(&self, removal: Removal) -> Result<Option<Outcome>> {
        let checkout = self.checkout()?;
        let uncommitted = uncommitted_in(&self.path)?;
        if !uncommitted.is_empty() {
            return kept(format!("holds changes that are not committed: {}", some_of(&uncommitted)), false);
        }
        let submodules = submodules::with_own_commits(&self.repository, &self.path)?;
        if !submodules.is_empty() {
            return kept(format!("holds commits that your copy of a submodule lacks: {}", some_of(&submodules)), false);
        }
        let head = git::run(&self.path, &["rev-parse", "--verify", "HEAD"])?;
        if !self.is_merged(&head, removal)? {
            let own = commits(self.count(removal.merged.unwrap_or(&self.base_commit()?), &head)?.max(1));
            match checkout.branch()? {
                None => return kept(format!("holds {own} on no branch"), false),
                Some(_) if removal.is_forced => {}
                Some(branch) => return kept(format!("holds {own} on {branch} that {} lacks", self.base), true),
            }
        }
        let ignored = if removal.is_forced { Vec::new() } else { self.ignored_of_value(Path::new(""))? };
        if !ignored.is_empty() {
            return kept(format!("holds ignored files: {}", some_of(&ignored)), true);
        }
        Ok(None)
    }

    fn is_merged(&self, commit: &str, removal: Removal) -> Result<bool> {
        let own_branch = git::branch_ref(&self.branch);
        let Some(base_tip) = self.base_tip()? else {
            // With no base to go by, it is enough that some other branch or a tag holds it.
            let listing = ["for-each-ref", "--format=%(refname)", "--contains", commit, "refs/heads", "refs/tags"];
            let is_held = git::run(&self.repository, &listing)?.lines().any(|holder| holder != own_branch);
            return Ok(is_held || removal.merged == Some(commit));
        };
        let mut targets = vec![base_tip];
        targets.extend(removal.merged.map(str::to_owned));
        // The person may have merged it into another branch. To have only looked at it, detached or not, is no merge.
        let checked_out = git::ask(&self.repository, &["symbolic-ref", "--quiet", "HEAD"])?;
        if let Some(other) = checked_out.filter(|it| *it != own_branch) {
            targets.extend(git::commit_of(&self.repository, &other)?);
        }
        for target in targets {
            if git::is_ancestor(&self.repository, commit, &target)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The ignored files, in the worktree or a submodule of it, that nothing would bring back.
    fn ignored_of_value(&self, submodule: &Path) -> Result<Vec<PathBuf>> {
        let top = self.path.join(submodule);
        let mut found: Vec<PathBuf> = ignored_in(&top)?.iter().map(|path| submodule.join(path)).collect();
        found.retain(|path| !self.is_replaceable(path));
        for inner in submodules::filled(&top)? {
            found.extend(self.ignored_of_value(&submodule.join(inner))?);
        }
        Ok(found)
    }

    /// Whether it is a cache, or holds only what aboard put there and nobody has changed since.
    fn is_replaceable(&self, path: &Path) -> bool {
        let whole = self.path.join(path);
        let is_in_hidden_folder = path.parent().is_some_and(|folder| folder.to_string_lossy().starts_with('.'));
        let is_cache = path.iter().any(|part| CACHES.iter().any(|cache| part == *cache))
            || (is_in_hidden_folder && GENERATED.iter().any(|name| path.ends_with(name)))
            || path.extension().is_some_and(|extension| extension == "pyc")
            || CACHE_MARKERS.iter().any(|marker| whole.join(marker).exists());
        if is_cache || self.lent.iter().any(|lent| lent == path) {
            return true;
        }
        match whole.symlink_metadata() {
            Ok(meta) if meta.is_dir() => whole.read_dir().is_ok_and(|mut entries| {
                entries.all(|entry| entry.is_ok_and(|entry| self.is_replaceable(&path.join(entry.file_name()))))
            }),
            Ok(meta) => self.prepared.is_some_and(|span| span.holds_last_change(&meta)),
            Err(_) => false,
        }
    }
}

fn uncommitted_in(worktree: &Path) -> Result<Vec<PathBuf>> {
    let status =
        ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=none"];
    // Each entry of both lists has letters and a space before its path.
    let after = |entry: &Path, letters: usize| PathBuf::from(&entry.to_string_lossy()[letters + 1..]);
    let mut changed: Vec<PathBuf> = git::paths(worktree, &status)?.iter().map(|entry| after(entry, 2)).collect();
    // `status` does not look at a file that is marked assume-unchanged or skip-worktree.
    for entry in git::paths(worktree, &["ls-files", "-z", "-v"])? {
        if !entry.to_string_lossy().starts_with("H ") && worktree.join(after(&entry, 1)).is_file() {
            changed.push(after(&entry, 1));
        }
    }
    changed.sort();
    changed.dedup();
    Ok(changed)
}
