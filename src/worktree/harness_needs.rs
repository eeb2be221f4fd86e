//! What a harness needs in order to work in a worktree: the project's own settings, and room in its sandbox to commit.

use std::fs;
use std::path::{Path, PathBuf};

use super::Made;
use crate::api::{Error, Result};
use crate::git::{self, Checkout};
use crate::home::{Home, files};

impl Made {
    /// The folders outside the worktree that a commit on its branch writes to. They hold neither the repository's
    /// hooks nor its config, nor any branch but those that aboard made for this board.
    pub fn commit_folders(&self) -> Result<Vec<PathBuf>> {
        let Checkout { git_dir, common_dir, .. } = self.checkout()?;
        let mut folders = vec![git_dir, common_dir.join("objects")];
        if common_dir.join("reftable").is_dir() {
            // This format keeps all branches in the same files.
            folders.push(common_dir.join("reftable"));
        } else {
            let branch = git::branch_ref(&self.branch);
            let reflog = common_dir.join("logs").join(&branch);
            let keeper = self.branch_folder_keeper(&common_dir);
            for folder in [files::folder_of(&keeper), files::folder_of(&reflog)] {
                fs::create_dir_all(folder).map_err(Error::file(folder))?;
                folders.push(folder.to_owned());
            }
            fs::write(&keeper, "").map_err(Error::file(&keeper))?;
        }
        folders.extend(["lfs", "rr-cache"].map(|name| common_dir.join(name)).into_iter().filter(|it| it.is_dir()));
        Ok(folders)
    }

    /// `git gc` deletes a folder of branches once it has packed them, and a sandbox could not make it again. This file
    /// keeps the folder there. git takes no name that ends in `.lock` for a branch.
    fn branch_folder_keeper(&self, common_dir: &Path) -> PathBuf {
        common_dir.join(format!("{}.keep-folder.lock", git::branch_ref(&self.branch)))
    }

    pub fn release_branch_folder(&self) {
        if let Ok(Some(checkout)) = Checkout::containing(&self.repository) {
            let _ = files::remove(&self.branch_folder_keeper(&checkout.common_dir));
        }
    }

    /// Copies a harness's settings from the person's checkout, where the branch lacks them. A harness stops looking
    /// for them at the top of the worktree. They are hidden from git, so that the agent does not commit them.
    /// One that cannot be hidden is not copied, since it may hold the person's keys.
    pub fn lend(&mut self, home: &Home, settings_files: &[PathBuf]) -> Result<()> {
        for source in settings_files {
            let Ok(path) = source.strip_prefix(&self.repository) else { continue };
            if self.may_write(path) && self.hide(path)? {
                self.write_lent(path, &fs::read(source).map_err(Error::file(source))?)?;
            }
        }
        self.save(home)
    }

    /// Deletes those copies, which hold aboard's hooks.
    pub fn take_back_lent(&mut self, home: &Home) -> Result<()> {
        for path in self.lent.clone() {
            if self.may_write(&path) {
                files::remove(&self.path.join(path))?;
            }
        }
        self.lent.clear();
        self.save(home)
    }

    /// Not a file of the branch's or the agent's own, nor anything behind a symlink.
    fn may_write(&self, path: &Path) -> bool {
        let is_tracked = || {
            git::ask(&self.path, &["ls-files".as_ref(), "--error-unmatch".as_ref(), "--".as_ref(), path.as_os_str()])
        };
        let is_ours = || self.lent.iter().any(|lent| lent == path) && is_tracked().is_ok_and(|listed| listed.is_none());
        !path.ancestors().any(|part| self.path.join(part).is_symlink()) && (!self.path.join(path).exists() || is_ours())
    }

    fn write_lent(&mut self, path: &Path, bytes: &[u8]) -> Result<()> {
        if !self.lent.iter().any(|lent| lent == path) {
            self.lent.push(path.to_owned());
        }
        files::write(&self.path.join(path), bytes)
    }

    /// The repository's own list of exclusions would hide the file in the person's checkout too. So a `.gitignore`
    /// goes beside it, which names itself as well. False if the branch has a list of its own there.
    fn hide(&mut self, path: &Path) -> Result<bool> {
        let list = path.with_file_name(".gitignore");
        let is_ignored = git::ask(&self.path, &["check-ignore".as_ref(), "--".as_ref(), path.as_os_str()])?.is_some();
        if is_ignored || !self.may_write(&list) {
            return Ok(is_ignored);
        }
        let earlier = files::read(&self.path.join(&list))?.unwrap_or_else(|| "/.gitignore\n".to_owned());
        let name = path.file_name().unwrap_or_default().display();
        self.write_lent(&list, format!("{earlier}/{name}\n").as_bytes())?;
        Ok(true)
    }
}
