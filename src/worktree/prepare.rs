//! Giving a new worktree what git leaves out: submodules, ignored files, and whatever `setup` makes.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

use super::{Settings, some_of, submodules};
use crate::api::{Code, Error, Result};
use crate::git;
use crate::home::Env;
use crate::home::mask::Mask;

/// Patterns, as in `.gitignore`, of ignored files to copy. Other tools read this file too.
const INCLUDE_FILE: &str = ".worktreeinclude";
const SHOWN_OUTPUT_BYTES: usize = 2000;
/// Far more than is shown, since a credential is recognised only whole.
const MASKED_OUTPUT_BYTES: u64 = 128 * 1024;

impl Settings {
    /// Returns notes for the person. The caller has made sure that `setup` is confirmed.
    pub fn prepare(&self, checkout: &Path, worktree: &Path) -> Result<Vec<String>> {
        let mut notes = submodules::fill(checkout, worktree)?;
        notes.extend(self.copy_ignored(checkout, worktree)?);
        if let Some(setup) = &self.setup {
            run_setup(setup, worktree)?;
        }
        let left_out = env_files_left_out(checkout, worktree)?;
        if !left_out.is_empty() {
            notes.push(format!(
                "The worktree lacks your {}. To have it copied, list it under `worktrees.copy` in aboard.yaml.",
                some_of(&left_out)
            ));
        }
        Ok(notes)
    }

    /// None if it passed. Otherwise how it ended, and the end of its output. The caller has made sure it is confirmed.
    pub fn run_check(&self, worktree: &Path) -> Result<Option<String>> {
        let Some(check) = &self.check else { return Ok(None) };
        match failure_of(check, worktree)? {
            // The shell's codes for a program that it cannot run or find, which is seldom the fault of the code.
            Some((status, ending)) if matches!(status.code(), Some(126 | 127)) => Err(Error::new(
                Code::SetupFailed,
                format!("`{check}` could not be run {}", ending.trim_end()),
                "Mend `worktrees.check` in aboard.yaml, or what it needs, and run the command again.",
            )),
            failure => Ok(failure.map(|(_, ending)| ending)),
        }
    }

    /// Only files that git ignores are copied, so that none is committed by mistake.
    fn copy_ignored(&self, checkout: &Path, worktree: &Path) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        let mut wanted = included(checkout)?;
        for entry in &self.copy {
            let patterns = [format!(":(glob){entry}"), format!(":(glob){entry}/**")];
            let listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"];
            let found = git::paths(checkout, &[&listing[..], &[&patterns[0], &patterns[1]]].concat())?;
            if found.is_empty() && !worktree.join(entry).exists() {
                let why =
                    if checkout.join(entry).exists() { "git does not ignore it" } else { "you have no such file" };
                notes.push(format!("{entry} was not copied: {why}."));
            }
            wanted.extend(found);
        }
        for path in wanted.iter().filter(|path| !path.starts_with(super::FOLDER)) {
            copy_file(checkout, worktree, path).map_err(Error::file(&worktree.join(path)))?;
        }
        Ok(notes)
    }
}

/// What git ignores in a checkout. A folder that is wholly ignored stands for all that is in it.
pub(super) fn ignored_in(checkout: &Path) -> Result<Vec<PathBuf>> {
    let listed =
        git::paths(checkout, &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
    // git also lists a folder that is not ignored itself, but holds only what is. It is followed by its contents.
    let has_contents_listed = |at: usize| listed.get(at + 1).is_some_and(|next| next.starts_with(&listed[at]));
    Ok((0..listed.len()).filter(|at| !has_contents_listed(*at)).map(|at| listed[at].clone()).collect())
}

fn included(checkout: &Path) -> Result<BTreeSet<PathBuf>> {
    if !checkout.join(INCLUDE_FILE).is_file() {
        return Ok(BTreeSet::new());
    }
    let ignored: BTreeSet<PathBuf> = ignored_in(checkout)?.into_iter().collect();
    let matching = git::paths(checkout, &["ls-files", "-z", "--others", "--ignored", "--exclude-from", INCLUDE_FILE])?;
    Ok(matching.into_iter().filter(|path| path.ancestors().any(|it| ignored.contains(it))).collect())
}

/// Replaces nothing, and copies a symlink as one.
fn copy_file(checkout: &Path, worktree: &Path, path: &Path) -> io::Result<()> {
    let source = checkout.join(path);
    let target = worktree.join(path);
    // The branch may have a symlink where the checkout has a folder, and that could lead anywhere.
    let leaves_worktree = path.ancestors().skip(1).any(|folder| worktree.join(folder).is_symlink());
    if leaves_worktree || target.symlink_metadata().is_ok() {
        return Ok(());
    }
    fs::create_dir_all(target.parent().unwrap_or(worktree))?;
    if source.is_symlink() {
        std::os::unix::fs::symlink(fs::read_link(&source)?, &target)?;
    } else if source.is_file() {
        fs::copy(&source, &target)?;
    }
    Ok(())
}

fn env_files_left_out(checkout: &Path, worktree: &Path) -> Result<Vec<PathBuf>> {
    let listing = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--", ":(glob).env*"];
    let mut found = git::paths(checkout, &listing)?;
    found.retain(|path| path.components().count() == 1 && !worktree.join(path).exists());
    Ok(found)
}

/// It has no deadline, since an install may take any time, and it stays in this process's group, so Ctrl+C ends it.
fn failure_of(command: &str, worktree: &Path) -> Result<Option<(ExitStatus, String)>> {
    let run = || -> io::Result<Option<(ExitStatus, String)>> {
        let mut output = tempfile::tempfile()?;
        let mut shell = Command::new("/bin/sh");
        git::clear_variables(&mut shell).args(["-c", "--", command]).current_dir(worktree).env("PWD", worktree);
        let status = shell.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?).status()?;
        if status.success() {
            return Ok(None);
        }
        let mut end = Vec::new();
        output.seek(SeekFrom::Start(output.metadata()?.len().saturating_sub(MASKED_OUTPUT_BYTES)))?;
        output.read_to_end(&mut end)?;
        // The command has had this process's variables.
        let mut mask = Mask::of_environment(&Env::capture());
        let shown = mask.apply_and_keep_end(&String::from_utf8_lossy(&end), SHOWN_OUTPUT_BYTES);
        Ok(Some((status, format!("({status}).\n{shown}"))))
    };
    run().map_err(Error::file(worktree))
}

fn run_setup(setup: &str, worktree: &Path) -> Result<()> {
    match failure_of(setup, worktree)? {
        None => Ok(()),
        Some((_, ending)) => Err(Error::new(
            Code::SetupFailed,
            format!("`{setup}` failed in {} {}", worktree.display(), ending.trim_end()),
            "Mend `worktrees.setup` in aboard.yaml, or what it needs, and run the command again.",
        )),
    }
}
