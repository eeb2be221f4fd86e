//! A worktree's submodules. Each is a repository of its own, which is deleted with the worktree.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use crate::api::Result;
use crate::git;

struct Submodule {
    name: String,
    path: PathBuf,
}

fn listed(checkout: &Path) -> Result<Vec<Submodule>> {
    if !checkout.join(".gitmodules").is_file() {
        return Ok(Vec::new());
    }
    let settings =
        git::ask(checkout, &["config", "--file", ".gitmodules", "-z", "--get-regexp", r"^submodule\..*\.path$"])?;
    let read = |setting: &str| {
        let (key, path) = setting.split_once('\n')?;
        let name = key.strip_prefix("submodule.")?.strip_suffix(".path")?;
        let is_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        (is_inside && !path.is_empty()).then(|| Submodule { name: name.to_owned(), path: path.into() })
    };
    Ok(settings.unwrap_or_default().split('\0').filter_map(read).collect())
}

fn is_filled(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// By the index and not by `.gitmodules`, which lacks a repository that was only added with `git add`.
pub(super) fn filled(checkout: &Path) -> Result<Vec<PathBuf>> {
    // An entry is a mode, a commit and a stage, and then a tab and the path.
    let path_of_repository = |entry: &PathBuf| {
        let rest = entry.as_os_str().as_bytes().strip_prefix(b"160000 ")?;
        Some(PathBuf::from(OsStr::from_bytes(rest.splitn(2, |byte| *byte == b'\t').nth(1)?)))
    };
    let entries = git::paths(checkout, &["ls-files", "-z", "--stage"])?;
    Ok(entries.iter().filter_map(path_of_repository).filter(|path| is_filled(&checkout.join(path))).collect())
}

/// Clones each from the person's own copy, which needs no network and no password. Returns a note on each that is left
/// empty.
pub(super) fn fill(checkout: &Path, worktree: &Path) -> Result<Vec<String>> {
    let mut notes = Vec::new();
    for submodule in listed(worktree)? {
        let source = checkout.join(&submodule.path);
        let target = worktree.join(&submodule.path);
        let shown = submodule.path.display();
        if !is_filled(&source) {
            notes.push(format!("The submodule {shown} is empty in the worktree, as it is in your checkout."));
            continue;
        }
        match update(&submodule, &source, worktree) {
            Ok(()) => notes.extend(fill(&source, &target)?),
            Err(error) => notes.push(format!("The submodule {shown} could not be filled. {}", error.message)),
        }
    }
    Ok(notes)
}

fn update(submodule: &Submodule, source: &Path, worktree: &Path) -> Result<()> {
    let target = worktree.join(&submodule.path);
    if is_filled(&target) {
        git::run(&target, &["fetch".as_ref(), "--no-recurse-submodules".as_ref(), "--".as_ref(), source.as_os_str()])?;
    }
    let mut url = OsString::from(format!("submodule.{}.url=", submodule.name));
    url.push(source);
    let mut arguments = vec!["-c".into(), url];
    let words = ["-c", "protocol.file.allow=always", "--literal-pathspecs", "submodule", "update", "--checkout", "--"];
    arguments.extend(words.map(OsString::from));
    arguments.push(submodule.path.clone().into());
    git::run(worktree, &arguments)?;

    // A later fetch there should reach what the person's own would.
    if let Some(origin) = git::ask(source, &["config", "remote.origin.url"])?.filter(|_| is_filled(&target)) {
        git::run(&target, &["config", "--", "remote.origin.url", &origin])?;
    }
    Ok(())
}

/// The submodules that hold a commit which the person's own copy lacks.
pub(super) fn with_own_commits(checkout: &Path, worktree: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in filled(worktree)? {
        let source = checkout.join(&path);
        let target = worktree.join(&path);
        let unpushed = git::run(&target, &["rev-list", "--all", "--not", "--remotes"])?;
        let is_elsewhere = |commit| is_filled(&source) && git::commit_of(&source, commit).is_ok_and(|it| it.is_some());
        if !unpushed.lines().all(is_elsewhere) || !with_own_commits(&source, &target)?.is_empty() {
            found.push(path);
        }
    }
    Ok(found)
}
