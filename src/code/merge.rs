//! Merging one commit into a base branch. The merge is made and checked in a scratch worktree, and only then is the
//! base moved.
//!
//! Nothing is remembered between runs. Whether a commit has landed is read from the base's history, and scratch
//! worktrees are removed at the start. So after a kill at any step, the same command goes on.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Reader, TRAILER, base, short};
use crate::api::{Code, Error, Result};
use crate::git::{self, Checkout};
use crate::home::{self, Home, files};
use crate::worktree::Settings;

const SCRATCH_PREFIX: &str = "aboard-merge-";
/// For the scratch worktree, where the check must see every file.
const WHOLE_CHECKOUT: [&str; 2] = ["-c", "core.sparseCheckout=false"];
/// How often a merge is made, if the base moves each time while it is being checked.
const MAX_TRIES: usize = 3;

/// The right to merge in one repository, which one process has at a time.
pub struct Merger {
    checkout: Checkout,
    pub reader: Reader,
    scratch_folder: PathBuf,
    lock: File,
}

pub struct Plan<'a> {
    pub commit: &'a str,
    pub base: &'a str,
    pub squash: bool,
    pub subject: &'a str,
    pub settings: &'a Settings,
}

pub enum Attempt {
    /// The commit on the base that brought it in.
    Landed(String),
    /// The paths that conflict.
    Conflict(Vec<String>),
    /// How the check ended, and the end of its output.
    CheckFailed(String),
}

impl Merger {
    /// Waits for any other merge in this repository to end, and calls `on_wait` first if there is one.
    pub fn begin(home: &Home, checkout: &Checkout, on_wait: impl FnOnce()) -> Result<Merger> {
        let path = checkout.common_dir.join("aboard-merge.lock");
        if files::open_private(&path)?.try_lock().is_err() {
            on_wait();
        }
        let lock = files::lock(&path)?;
        let scratch_folder = home.merges().join(files::name_for(&checkout.common_dir));
        let merger = Merger { checkout: checkout.clone(), reader: Reader::of(checkout)?, scratch_folder, lock };
        merger.remove_scratch_worktrees();
        Ok(merger)
    }

    pub fn tip_of(&self, base: &str) -> Result<String> {
        self.reader.tip_of(base).ok_or_else(|| {
            let message = format!("There is no branch {base} in {}.", self.checkout.top.display());
            Error::new(Code::CommitNotFound, message, "Name the branch to merge into with --into BRANCH.")
        })
    }

    /// The commit on the base that has already brought this one in, if there is one.
    pub fn landing_of(&self, commit: &str, base: &str) -> Result<Option<String>> {
        let tip = self.tip_of(base)?;
        let since = format!("{commit}..{tip}");
        let grep = format!("--grep={TRAILER}: {commit}");
        let ours = git::run(&self.checkout.top, &["rev-list", "--first-parent", "-1", "-F", &grep, &since, "--"])?;
        if !ours.is_empty() {
            return Ok(Some(ours));
        }
        Ok(self.reader.is_in(commit, &tip).then(|| commit.to_owned()))
    }

    /// `tell` is given lines for the person. `before_landing` is the last chance to call the merge off.
    pub fn merge(&self, plan: &Plan, tell: impl Fn(&str), before_landing: impl Fn() -> Result<()>) -> Result<Attempt> {
        for _ in 0..MAX_TRIES {
            let tip = self.tip_of(plan.base)?;
            let scratch =
                self.add_scratch_worktree(&self.reader.tip_for(plan.base, plan.commit).unwrap_or(tip.clone()))?;
            let merged = match self.commit_merge(&scratch, plan, &tip)? {
                Attempt::Landed(merged) => merged,
                failure => return Ok(failure),
            };
            self.require_submodules_commits(&tip, &merged)?;
            let step = base::Move { merger: self, branch: plan.base, from: &tip, to: &merged };
            if let Some(check) = &plan.settings.check {
                // Before a check that may take many minutes.
                step.require_clear_way()?;
                tell(&format!("Checking the merge of {}: {check}", plan.subject));
                plan.settings.prepare(&self.checkout.top, &scratch)?.iter().for_each(|note| tell(note));
                if let Some(ending) = plan.settings.run_check(&scratch)? {
                    return Ok(Attempt::CheckFailed(ending));
                }
            }
            before_landing()?;
            if step.make()? {
                return Ok(Attempt::Landed(merged));
            }
            self.remove_scratch_worktrees();
        }
        let message = format!("{} moved each time that the merge was checked, so nothing was merged.", plan.base);
        Err(Error::new(Code::WorktreeFailed, message, "Run the command again."))
    }

    fn add_scratch_worktree(&self, commit: &str) -> Result<PathBuf> {
        files::create_folder(&self.scratch_folder)?;
        // A new name each time, since the check of a merge that was killed may still be running in the last one.
        let path = self.scratch_folder.join(format!("{SCRATCH_PREFIX}{}", home::nonce()));
        let mut add = self.git(&self.checkout.top)?;
        add.args(WHOLE_CHECKOUT).args(["worktree", "add", "--quiet", "--detach", "--"]).arg(&path).arg(commit);
        self.finish(&mut add)?.map_err(|why| git::failed(&self.checkout.top, &why))?;
        Ok(path)
    }

    /// A commit that was made in a submodule is only in the worktree's own copy of that, which is about to be removed.
    fn require_submodules_commits(&self, tip: &str, merged: &str) -> Result<()> {
        let changes = git::paths(self.top(), &["diff-tree", "-r", "-z", "--raw", "--no-renames", tip, merged])?;
        for [change, path] in changes.as_chunks().0 {
            let change = change.to_string_lossy();
            let [_, "160000", _, commit, _] = change.split(' ').collect::<Vec<_>>()[..] else { continue };
            let submodule = self.top().join(path);
            if !submodule.join(".git").exists() {
                self.require_listed_submodule(merged, path)?;
            } else if git::commit_of(&submodule, commit)?.is_none() {
                let message = format!(
                    "Your submodule {} lacks the commit {}, so nothing was merged.",
                    path.display(),
                    short(commit)
                );
                let hint = "Fetch it there, from its remote or from the agent's worktree, and run the command again.";
                return Err(Error::new(Code::CommitNotFound, message, hint));
            }
        }
        Ok(())
    }

    /// `git add` takes a repository inside the worktree for a submodule, and commits none of its files.
    fn require_listed_submodule(&self, merged: &str, path: &Path) -> Result<()> {
        let list = format!("{merged}:.gitmodules");
        let paths = git::ask(self.top(), &["config", "--blob", &list, "-z", "--get-regexp", r"^submodule\..*\.path$"])?;
        let is_listed = |setting: &str| setting.split_once('\n').is_some_and(|(_, listed)| Path::new(listed) == path);
        if paths.unwrap_or_default().split('\0').any(is_listed) {
            return Ok(());
        }
        let path = path.display();
        let message =
            format!("{path} is a repository of its own, and none of its files is committed. Nothing was merged.");
        let hint =
            format!("Reject the task. Its agent must delete {path}/.git, run `git rm --cached`, and add the files.");
        Err(Error::new(Code::CommitNotFound, message, hint))
    }

    /// The scratch worktree is at [`Reader::tip_for`], and the commit is made on `tip` itself.
    fn commit_merge(&self, scratch: &Path, plan: &Plan, tip: &str) -> Result<Attempt> {
        let how = if plan.squash { ["--squash", "--ff"] } else { ["--no-commit", "--no-ff"] };
        if let Err(why) =
            self.finish(self.git(scratch)?.args(WHOLE_CHECKOUT).args(["merge", "--quiet"]).args(how).arg(plan.commit))?
        {
            let unmerged = git::paths(scratch, &["diff", "--name-only", "-z", "--diff-filter=U"])?;
            if unmerged.is_empty() {
                return Err(git::failed(&self.checkout.top, &why));
            }
            return Ok(Attempt::Conflict(unmerged.iter().map(|path| path.to_string_lossy().into_owned()).collect()));
        }
        let to_tip = ["update-ref", "--no-deref", "HEAD", tip];
        self.finish(self.git(scratch)?.args(to_tip))?.map_err(|why| git::failed(&self.checkout.top, &why))?;
        let message = format!("--message={}\n\n{TRAILER}: {}", plan.subject, plan.commit);
        let commit = ["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", &message];
        // In this process's group, since a signing program may ask for a passphrase at the terminal.
        let mut command = self.git_in_foreground(scratch)?;
        self.finish(command.args(commit))?.map_err(|why| git::failed(&self.checkout.top, &why))?;
        Ok(Attempt::Landed(git::run(scratch, &["rev-parse", "HEAD"])?))
    }

    pub(super) fn top(&self) -> &Path {
        &self.checkout.top
    }

    /// It has a process group of its own, so that a Ctrl+C or a kill meant for aboard lets it finish its step.
    pub(super) fn git(&self, dir: &Path) -> Result<Command> {
        let mut command = self.git_in_foreground(dir)?;
        command.process_group(0);
        Ok(command)
    }

    fn git_in_foreground(&self, dir: &Path) -> Result<Command> {
        let mut command = git::command(dir);
        // Upkeep would outlive the command and keep the lock.
        let settings = ["rerere.enabled=false", "gc.auto=0", "maintenance.auto=false"];
        command.args(settings.into_iter().flat_map(|setting| ["-c", setting])).env("GIT_NO_REPLACE_OBJECTS", "1");
        // So it holds the lock too, and the next merge waits for a git that has outlived this process.
        command.stdin(self.lock.try_clone().map_err(Error::internal)?);
        Ok(command)
    }

    /// Runs git to its end. The inner error is what git said.
    pub(super) fn finish(&self, command: &mut Command) -> Result<Result<(), String>> {
        // A file and not a pipe, which would end git with a signal once this process had gone.
        let output = tempfile::NamedTempFile::new().map_err(Error::internal)?;
        let writer = || output.as_file().try_clone().map_err(Error::internal);
        let status = command.stdout(writer()?).stderr(writer()?).status();
        if status.map_err(|cause| git::failed(self.top(), &cause.to_string()))?.success() {
            return Ok(Ok(()));
        }
        let said = fs::read(output.path()).map_err(Error::file(output.path()))?;
        Ok(Err(String::from_utf8_lossy(&said).trim().chars().take(1000).collect()))
    }

    /// Not with `git worktree prune`, which would also forget the person's worktrees on a disk that is unplugged.
    fn remove_scratch_worktrees(&self) {
        for folder in [&self.checkout.common_dir.join("worktrees"), &self.scratch_folder] {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                if is_scratch(&entry.file_name().to_string_lossy()) {
                    // What cannot be removed now is tried again by the next merge.
                    let _ = fs::remove_dir_all(entry.path());
                }
            }
        }
    }
}

/// By its whole shape, since a worktree of the person's may begin with the same words.
fn is_scratch(name: &str) -> bool {
    let is_nonce = |rest: &str| rest.len() == home::nonce().len() && rest.bytes().all(|it| it.is_ascii_hexdigit());
    name.strip_prefix(SCRATCH_PREFIX).is_some_and(is_nonce)
}

impl Drop for Merger {
    fn drop(&mut self) {
        self.remove_scratch_worktrees();
        let _ = fs::remove_dir(&self.scratch_folder);
    }
}
