//! Making a worktree, or making one fit for use again after whatever was done to it between runs.

use std::ffi::OsStr;
use std::path::Path;
use std::time::SystemTime;

use super::made::Span;
use super::{FOLDER, Made, Settings, commits, quoted, refusal, submodules};
use crate::api::Result;
use crate::git::{self, Checkout, Registered};
use crate::home::{Home, files};

/// The reason with which git locks a worktree until it has checked it out.
const UNFINISHED: &str = "initializing";

impl Made {
    /// Whether [`Made::make`] would run `setup`.
    pub fn needs_preparing(&self) -> bool {
        self.prepared.is_none() || !self.path.join(".git").exists()
    }

    /// Ends in a working checkout, or in a refusal that names the cause. `tell` gets notes for the person.
    pub fn make(&mut self, home: &Home, settings: &Settings, tell: &dyn Fn(String)) -> Result<()> {
        let lock = files::lock(&home.worktrees().join(".turn"))?;
        files::write(&self.repository.join(FOLDER).join(".gitignore"), b"*\n")?;
        let is_there = self.recover(tell)?;
        if !is_there {
            self.prepared = None;
        }
        // Before git is run, so that a command that is killed leaves no worktree that aboard does not know.
        self.save(home)?;
        if !is_there {
            self.add(tell)?;
        }
        drop(lock);

        self.catch_up(tell)?;
        if self.prepared.is_none() {
            if let Some(setup) = &settings.setup {
                tell(format!("Running `{setup}` in {}.", self.path.display()));
            }
            let began = SystemTime::now();
            settings.prepare(&self.repository, &self.path)?.into_iter().for_each(tell);
            self.prepared = Some(Span::since(began));
            self.save(home)?;
        }
        Ok(())
    }

    pub(super) fn registered(&self) -> Result<Option<Registered>> {
        Ok(git::worktrees(&self.repository)?.into_iter().find(|entry| entry.path == self.path))
    }

    pub(super) fn git_worktree(&self, words: &[&str], path: &Path) -> Result<()> {
        let mut arguments: Vec<&OsStr> = ["worktree"].iter().chain(words).map(OsStr::new).collect();
        arguments.extend(["--".as_ref(), path.as_os_str()]);
        git::run(&self.repository, &arguments).map(drop)
    }

    /// The worktree as git sees it, if it is one of this repository's.
    pub(super) fn checkout(&self) -> Result<Checkout> {
        let path = self.path.display();
        let hint = "Move that folder out of the way. The agent's commits are on its branch, and are kept.";
        let found = Checkout::containing(&self.path)
            .map_err(|error| refusal(format!("{path} is no longer a working checkout. {}", error.message), hint))?;
        let repository = Checkout::containing(&self.repository)?;
        match found.filter(|found| found.top == self.path) {
            Some(found) if repository.is_some_and(|it| it.common_dir == found.common_dir) => Ok(found),
            Some(found) => {
                let message = format!("{path} belongs to another repository, {}.", found.common_dir.display());
                Err(refusal(message, hint))
            }
            None => Err(refusal(format!("{path} holds files, but is no git worktree."), hint)),
        }
    }

    /// Mends what can be mended with nothing lost. True if the worktree is there.
    fn recover(&self, tell: &dyn Fn(String)) -> Result<bool> {
        let registered = self.registered()?;
        let locked = registered.as_ref().and_then(|entry| entry.locked.as_deref());
        if locked == Some(UNFINISHED) && self.prepared.is_none() {
            self.git_worktree(&["remove", "--force", "--force"], &self.path)?;
            return Ok(false);
        }
        let is_empty = self.path.read_dir().is_ok_and(|mut entries| entries.next().is_none());
        if is_empty {
            let _ = std::fs::remove_dir(&self.path);
        }
        if !self.path.exists() {
            if let Some(entry) = &registered {
                self.drop_registration(entry, tell)?;
            }
            return Ok(false);
        }
        // After the repository was moved, each end of the link names a folder that is gone. A copy of a repository is
        // left alone, since repairing it would take the worktree from the original.
        let is_broken = Checkout::containing(&self.path).map_or(true, |it| it.is_none_or(|it| it.top != self.path));
        if is_broken || (registered.is_none() && self.checkout().is_ok()) {
            // If this fails, the next line says what is wrong.
            let _ = self.git_worktree(&["repair"], &self.path);
        }
        self.checkout().map(|_| true)
    }

    /// Has git forget a worktree whose folder is gone.
    pub(super) fn drop_registration(&self, entry: &Registered, tell: &dyn Fn(String)) -> Result<()> {
        if entry.locked.is_some() {
            let message = format!("The worktree {} is locked, and its folder is missing.", entry.path.display());
            return Err(refusal(
                message,
                format!("Bring it back, or run: git worktree unlock {}", quoted(&entry.path)),
            ));
        }
        let holders = || git::run(&self.repository, &["for-each-ref", "--count=1", "--contains", &entry.head]);
        if entry.branch.is_none() && holders().is_ok_and(|holders| holders.is_empty()) {
            let rescue = format!("{}-{:.7}", self.branch, entry.head);
            git::run(&self.repository, &["branch", "--", &rescue, &entry.head])?;
            tell(format!("The deleted worktree had commits that were on no branch. They are now on {rescue}."));
        }
        self.git_worktree(&["remove"], &entry.path)
    }

    fn add(&self, tell: &dyn Fn(String)) -> Result<()> {
        let Made { repository, branch, base, .. } = self;
        let elsewhere = git::worktrees(repository)?.into_iter().find(|entry| entry.branch.as_ref() == Some(branch));
        if let Some(other) = elsewhere {
            let was_ours = other.path.iter().any(|part| part == FOLDER);
            if other.path.exists() || !was_ours {
                let message = format!("The branch {branch} is checked out in {}.", other.path.display());
                let hint = format!(
                    "Switch that checkout to another branch. If it is the agent's worktree: git worktree move {} {}",
                    quoted(&other.path),
                    quoted(&self.path)
                );
                return Err(refusal(message, if other.path.exists() { &hint } else { "git worktree prune" }));
            }
            self.drop_registration(&other, tell)?;
        }

        if git::commit_of(repository, &git::branch_ref(branch))?.is_none() {
            git::run(repository, &["branch", "--no-track", "--", branch, &self.base_commit()?])?;
            if !git::run(repository, &["status", "--porcelain", "--untracked-files=no"])?.is_empty() {
                tell(format!("Your uncommitted changes are not in the worktree, which starts from {base}."));
            }
        } else if let own @ 1.. = self.count(&self.base_commit()?, &git::branch_ref(branch))? {
            tell(format!("{branch} is there already, with {} that {base} lacks.", commits(own)));
        }
        let arguments = ["worktree".as_ref(), "add".as_ref(), "--".as_ref(), self.path.as_os_str(), branch.as_ref()];
        git::run(repository, &arguments).map(drop)
    }

    /// Brings a worktree that holds no work of its own up to its base. Any other is left as it is.
    fn catch_up(&self, tell: &dyn Fn(String)) -> Result<()> {
        let Made { path, branch, base, .. } = self;
        let shown = path.display();
        match self.checkout()?.branch()? {
            Some(current) if current == *branch => {}
            current => {
                let current = current.unwrap_or_else(|| "no branch".to_owned());
                tell(format!("{shown} is on {current}, and not on {branch}. It is left as it is."));
                return Ok(());
            }
        }
        if git::commit_of(path, "HEAD")?.is_none() {
            let message = format!("The branch {branch} was deleted while {shown} had it checked out.");
            return Err(refusal(message, format!("Make it again, at its last commit: git branch {branch} COMMIT")));
        }
        let behind = self.commits_behind()?;
        if behind == 0 {
            return Ok(());
        }
        let target = self.base_commit()?;
        let is_clean = git::run(path, &["status", "--porcelain", "--untracked-files=no"])?.is_empty();
        if is_clean && git::run(path, &["merge", "--ff-only", "--no-overwrite-ignore", &target]).is_ok() {
            tell(format!("Brought {branch} up to {base}, which was {} ahead.", commits(behind)));
            if self.prepared.is_some() {
                submodules::fill(&self.repository, path)?.into_iter().for_each(tell);
            }
        } else {
            let behind = commits(behind);
            tell(format!("{branch} is {behind} behind {base}, and holds work of its own. The agent is told to merge."));
        }
        Ok(())
    }

    /// How many commits of the base the worktree lacks.
    pub fn commits_behind(&self) -> Result<usize> {
        self.count(&git::run(&self.path, &["rev-parse", "--verify", "HEAD"])?, &self.base_commit()?)
    }

    /// How many commits `to` has that `from` lacks.
    pub(super) fn count(&self, from: &str, to: &str) -> Result<usize> {
        let counted = git::run(&self.repository, &["rev-list", "--count", &format!("{from}..{to}"), "--"])?;
        counted.parse().map_err(|_| git::failed(&self.repository, &counted))
    }
}
