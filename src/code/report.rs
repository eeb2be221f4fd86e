//! The work in one checkout, as a task's report names it.

use std::path::Path;

use super::{Diff, DiffForm, Reader};
use crate::api::{MAX_DIFF, MAX_PATH, MAX_PATHS, Result, TaskCode};
use crate::git::{self, Checkout};
use crate::home::Home;
use crate::worktree::Made;

pub struct Work {
    pub reader: Reader,
    pub branch: Option<String>,
    pub commit: String,
    /// The branch that it goes back to.
    pub base: Option<String>,
    /// Where it left that branch.
    pub base_commit: String,
}

impl Work {
    /// None outside a checkout, and in one that has no commit yet.
    pub fn containing(home: &Home, dir: &Path) -> Result<Option<Work>> {
        let Some(checkout) = Checkout::containing(dir)? else { return Ok(None) };
        let reader = Reader::of(&checkout)?;
        let Some(commit) = reader.commit_of("HEAD") else { return Ok(None) };
        let branch = checkout.branch()?;
        let made = Made::containing(home, dir).filter(|made| made.path == checkout.top);
        let base = match made.map(|made| made.base).filter(|base| reader.tip_of(base).is_some()) {
            Some(base) => Some(base),
            None => default_base(&checkout, &reader)?,
        };
        // Work on the base itself began where that was last pushed.
        let origin = match &base {
            Some(base) if branch.as_ref() != Some(base) => reader.tip_for(base, &commit),
            _ => reader.commit_of("@{upstream}"),
        };
        let base_commit = origin.and_then(|origin| reader.fork_point(&origin, &commit)).unwrap_or(commit.clone());
        Ok(Some(Work { reader, branch, commit, base, base_commit }))
    }

    /// `uncommitted` is a count of paths.
    pub fn as_reported(&self, uncommitted: usize) -> Result<TaskCode> {
        let [file_count, insertions, deletions] = self.reader.counts(&self.base_commit, &self.commit)?;
        let files = self.reader.diff(&self.base_commit, &self.commit, DiffForm::Names, MAX_DIFF)?.paths();
        let base_tip = self.base.as_ref().and_then(|base| self.reader.tip_for(base, &self.commit));
        let conflicts = base_tip.and_then(|tip| self.reader.conflicts(&tip, &self.commit));
        Ok(TaskCode {
            branch: self.branch.as_deref().map(fit_name),
            commit: self.commit.clone(),
            base: self.base.as_deref().map(fit_name),
            base_commit: self.base_commit.clone(),
            files: fit_list(&files),
            file_count,
            insertions,
            deletions,
            uncommitted: uncommitted as u32,
            conflicts: conflicts.as_deref().map(fit_list),
        })
    }

    /// All that has been done so far, committed or not.
    pub fn so_far(&self, form: DiffForm, max_bytes: usize) -> Result<Diff> {
        self.reader.diff_so_far(&self.base_commit, form, max_bytes)
    }
}

fn fit_name(name: &str) -> String {
    name[..name.floor_char_boundary(MAX_PATH)].to_owned()
}

fn fit_list(paths: &[String]) -> Vec<String> {
    paths.iter().take(MAX_PATHS).map(|path| fit_name(path)).collect()
}

/// The base of a checkout that aboard did not make: the main checkout's branch, or else the repository's usual one.
fn default_base(checkout: &Checkout, reader: &Reader) -> Result<Option<String>> {
    let in_main = match Checkout::containing(&checkout.main)?.filter(|main| main.top != checkout.top) {
        Some(main) => main.branch()?,
        None => None,
    };
    let of_origin = git::ask(&checkout.top, &["symbolic-ref", "--quiet", "refs/remotes/origin/HEAD"])?;
    let of_origin = of_origin.and_then(|it| Some(it.strip_prefix("refs/remotes/origin/")?.to_owned()));
    let mut candidates = in_main.into_iter().chain(of_origin).chain(["main", "master", "trunk"].map(str::to_owned));
    Ok(candidates.find(|branch| reader.tip_of(branch).is_some()))
}
