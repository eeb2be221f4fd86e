//! Choosing a worktree's folder, branch and base. Nothing is changed here, so a refusal leaves nothing behind.

use std::path::{Path, PathBuf};

use super::{FOLDER, Made, own_folder, refusal};
use crate::api::Result;
use crate::git::{self, Checkout};
use crate::home::Home;
use crate::home::credentials::SeatRef;
use crate::model::Name;
use crate::model::task::TaskRef;

/// The base of a worktree that was cut while no branch was checked out.
pub(super) const NO_BRANCH: &str = "HEAD";

pub struct Wanted<'a> {
    /// A folder of the person's checkout.
    pub dir: &'a Path,
    pub seat: SeatRef,
    pub task: Option<TaskRef>,
    /// By default the base that the worktree already has, or else the branch that is checked out.
    pub base: Option<&'a str>,
}

impl Wanted<'_> {
    /// The worktree, which may exist already, and the folder in it that matches `dir`.
    pub fn plan(self, home: &Home) -> Result<(Made, PathBuf)> {
        let dir = own_folder(self.dir);
        let checkout = Checkout::containing(&dir)?.ok_or_else(|| {
            let message = format!("{} is in no git repository, so no worktree can be made.", dir.display());
            refusal(message, "Run this in a repository, or make one with `git init` and a first commit.")
        })?;
        let name = self.name(home, &checkout.top);
        let path = self.path(&checkout.top, &name);
        let has_moved_here = |it: &Made| it.seat == self.seat && it.task == self.task && !it.repository.exists();
        let earlier = Made::at(home, &path).or_else(|| Made::all(home).into_iter().find(has_moved_here));
        let branches = git::run(&checkout.top, &["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])?;
        let branches: Vec<&str> = branches.lines().collect();
        let branch = match earlier.as_ref().filter(|earlier| branches.contains(&&*earlier.branch)) {
            Some(earlier) => earlier.branch.clone(),
            None => free_branch(&self.seat.board, &name, &branches),
        };
        let earlier_base = match &earlier {
            Some(earlier) => Some(earlier.base.clone()),
            None => Made::remembered_base(home, &path)?.filter(|_| branches.contains(&&*branch)),
        };
        let base = self.base(&checkout, earlier_base, &branches)?;
        if base == branch {
            let message = format!("{branch} is the agent's own branch, so it cannot be its base too.");
            return Err(refusal(message, "Check out the branch that the work is for."));
        }
        let inside = path.join(dir.strip_prefix(&checkout.top).unwrap_or(Path::new(""))).components().collect();
        let made = Made {
            repository: checkout.top,
            path,
            branch,
            base,
            seat: self.seat,
            task: self.task,
            prepared: earlier.as_ref().and_then(|earlier| earlier.prepared),
            lent: earlier.map(|earlier| earlier.lent).unwrap_or_default(),
            is_set_aside: false,
        };
        Ok((made, inside))
    }

    fn path(&self, top: &Path, name: &str) -> PathBuf {
        let folder = top.join(FOLDER);
        folder.canonicalize().unwrap_or(folder).join(&*self.seat.board).join(name)
    }

    /// The task's reference or the agent's name. Boards of one name on two servers must not share a worktree.
    fn name(&self, home: &Home, top: &Path) -> String {
        let plain = self.task.map_or(self.seat.agent.to_string(), |task| task.to_string());
        let with_server = format!("{plain}-{}", self.seat.server);
        let is_taken = Made::at(home, &self.path(top, &plain)).is_some_and(|it| it.seat.server != self.seat.server);
        if is_taken || Made::at(home, &self.path(top, &with_server)).is_some() { with_server } else { plain }
    }

    fn base(&self, checkout: &Checkout, earlier: Option<String>, branches: &[&str]) -> Result<String> {
        let top = checkout.top.display();
        if let Some(named) = self.base.map(str::trim) {
            let named = named.strip_prefix("refs/heads/").unwrap_or(named);
            let exact = branches.iter().find(|branch| **branch == named);
            let found = exact.or_else(|| branches.iter().find(|branch| branch.eq_ignore_ascii_case(named)));
            return found.map(|branch| branch.to_string()).ok_or_else(|| {
                let hint = "The work is merged into its base, so name a local branch. `git branch` lists them.";
                refusal(format!("{top} has no branch called {named:?}."), hint)
            });
        }
        if let Some(earlier) = earlier.filter(|earlier| branches.contains(&&**earlier)) {
            return Ok(earlier);
        }
        if git::commit_of(&checkout.top, "HEAD")?.is_none() {
            let message = format!("The branch that is checked out in {top} has no commit yet.");
            return Err(refusal(message, "Make a first commit, from which a worktree can start."));
        }
        match checkout.branch()? {
            Some(branch) => Ok(branch),
            None if self.task.is_none() => Ok(NO_BRANCH.to_owned()),
            None => Err(refusal(
                format!("No branch is checked out in {top}, so the task's work would have none to be merged into."),
                "Check one out, or name one with: aboard start --base BRANCH",
            )),
        }
    }
}

/// `aboard/BOARD/NAME`, or `aboard-2/…` and so on. git stores branches as files, so a branch `aboard` rules out every
/// `aboard/…`.
fn free_branch(board: &Name, name: &str, branches: &[&str]) -> String {
    let is_below = |inner: &str, outer: &str| inner.to_lowercase().starts_with(&format!("{}/", outer.to_lowercase()));
    let is_free = |new: &String| !branches.iter().any(|old| is_below(new, old) || is_below(old, new));
    let stem = Name::fixed("aboard");
    let mut candidates = stem.numbered().map(|prefix| format!("{prefix}/{board}/{name}"));
    candidates.find(is_free).expect("there are more numbers than branches")
}
