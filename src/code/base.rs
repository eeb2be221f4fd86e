//! Moving a base branch forward, and with it the files of the checkout that has it, round the person's own edits.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::Merger;
use crate::api::{Code, Error, Result};
use crate::git::{self, Checkout};
use crate::worktree::some_of;

/// What is in a checkout's git folder while the person is half-way through something.
const UNFINISHED: [(&str, &str); 5] = [
    ("MERGE_HEAD", "a merge"),
    ("CHERRY_PICK_HEAD", "a cherry-pick"),
    ("REVERT_HEAD", "a revert"),
    ("rebase-merge", "a rebase"),
    ("rebase-apply", "a rebase"),
];

pub(super) struct Move<'a> {
    pub merger: &'a Merger,
    pub branch: &'a str,
    pub from: &'a str,
    pub to: &'a str,
}

impl Move<'_> {
    pub fn require_clear_way(&self) -> Result<()> {
        self.checkout_of_branch()?.map_or(Ok(()), |checkout| self.already_written(&checkout).map(drop))
    }

    /// False if the branch is no longer at `from`.
    pub fn make(&self) -> Result<bool> {
        if self.merger.tip_of(self.branch)? != self.from {
            return Ok(false);
        }
        let outcome = match self.checkout_of_branch()? {
            Some(checkout) => self.move_with_files(&checkout)?,
            None => self.move_alone()?,
        };
        let tip = self.merger.tip_of(self.branch)?;
        if self.merger.reader.is_in(self.to, &tip) {
            return Ok(true);
        }
        match outcome {
            Err(why) if tip == self.from => Err(Error::new(
                Code::CheckoutDirty,
                format!("git would not move {}, so nothing was merged: {why}", self.branch),
                "Mend what git names, and run the command again.",
            )),
            _ => Ok(false),
        }
    }

    /// `fetch` only goes forward, and refuses a branch that is being rebased or bisected. `update-ref` does neither.
    fn move_alone(&self) -> Result<Result<(), String>> {
        let mut fetch = self.merger.git(self.merger.top())?;
        fetch.args(["-c", "protocol.file.allow=always", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head"]);
        fetch.args(["--no-recurse-submodules", "."]).arg(format!("{}:{}", self.to, git::branch_ref(self.branch)));
        self.merger.finish(&mut fetch)
    }

    fn move_with_files(&self, checkout: &Checkout) -> Result<Result<(), String>> {
        let written = self.already_written(checkout)?;
        if !written.is_empty() {
            // git steps over a file only if the index also has what the merge would write.
            let mut stage = self.merger.git(&checkout.top)?;
            let staged = self.merger.finish(stage.args(["update-index", "--add", "--remove", "--"]).args(written))?;
            if staged.is_err() {
                return Ok(staged);
            }
        }
        let forward = ["merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore"];
        self.merger.finish(self.merger.git(&checkout.top)?.args(forward).args(["--no-verify-signatures", self.to]))
    }

    fn checkout_of_branch(&self) -> Result<Option<Checkout>> {
        let format = ["for-each-ref", "--format=%(worktreepath)", &git::branch_ref(self.branch)];
        let path = git::run(self.merger.top(), &format)?;
        // A submodule's repository gives its own git folder here.
        for candidate in [self.merger.top(), Path::new(&path)] {
            if let Some(checkout) = Checkout::containing(candidate)?
                && checkout.branch()?.as_deref() == Some(self.branch)
            {
                return Ok(Some(checkout));
            }
        }
        Ok(None)
    }

    /// The changed paths that already are what the merge would write, as when git was killed half-way. Any other
    /// change to a path that the merge writes is the person's own, and is refused.
    fn already_written(&self, checkout: &Checkout) -> Result<Vec<PathBuf>> {
        let top = &checkout.top;
        if let Some((_, what)) = UNFINISHED.iter().find(|(name, _)| checkout.git_dir.join(name).exists()) {
            let message = format!("{} is in the middle of {what}, so nothing was merged.", top.display());
            return Err(Error::new(Code::CheckoutDirty, message, "Finish or abort it, and run the command again."));
        }
        let differing = |filter: &str| {
            git::paths(top, &["diff-tree", "-r", "--name-only", "-z", "--no-renames", filter, self.from, self.to])
        };
        let is_a_file = |path: &PathBuf| top.join(path).symlink_metadata().is_ok_and(|meta| !meta.is_dir());
        let mut touched: BTreeSet<PathBuf> = differing("--diff-filter=A")?.into_iter().filter(is_a_file).collect();
        let merged: BTreeSet<PathBuf> = differing("--diff-filter=AMDT")?.into_iter().collect();
        let mut staged_and_edited = BTreeSet::new();
        let status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all"];
        for entry in git::paths(top, &status)? {
            let [in_index, on_disk, _, path @ ..] = entry.as_os_str().as_bytes() else { continue };
            let Some(path) = merged.get(Path::new(OsStr::from_bytes(path))) else { continue };
            touched.insert(path.clone());
            if *in_index != b' ' && *on_disk != b' ' {
                staged_and_edited.insert(path);
            }
        }
        let is_written = |path: &PathBuf| !staged_and_edited.contains(path) && self.is_as_merged(top, path);
        let (written, own): (Vec<PathBuf>, Vec<PathBuf>) = touched.into_iter().partition(is_written);
        if own.is_empty() {
            return Ok(written);
        }
        let own: Vec<String> = own.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        Err(Error::new(
            Code::CheckoutDirty,
            format!("Your own changes in {} are in the way, so nothing was merged: {}.", top.display(), some_of(&own)),
            "Commit them or put them aside, and run the command again.",
        ))
    }

    fn is_as_merged(&self, top: &Path, path: &Path) -> bool {
        let mut in_merge = OsString::from(format!("{}:", self.to));
        in_merge.push(path);
        let wanted = git::ask(top, &["rev-parse".as_ref(), "--verify".as_ref(), "--quiet".as_ref(), &*in_merge]);
        match wanted {
            Ok(Some(wanted)) => {
                git::run(top, &["hash-object".as_ref(), "--".as_ref(), path.as_os_str()]).is_ok_and(|it| it == wanted)
            }
            Ok(None) => top.join(path).symlink_metadata().is_err(),
            Err(_) => false,
        }
    }
}
