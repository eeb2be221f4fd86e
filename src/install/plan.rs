//! Changes to files, worked out in memory and then made together.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::disk;
use super::manifest::Manifest;
use crate::api::{Code, Error, Result};
use crate::harness::setup::Setup;
use crate::home::{Home, files};

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Create,
    Update,
    Delete,
}

#[derive(Serialize)]
pub struct Change {
    pub path: PathBuf,
    pub action: Action,
    /// None for aboard's own data.
    pub harness: Option<&'static str>,
    /// The file behind the path, if a symlink leads elsewhere.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<PathBuf>,
    pub details: Vec<String>,
}

/// Something that was left as it is, though the person might expect otherwise.
#[derive(Clone, Serialize)]
pub struct Kept {
    pub path: PathBuf,
    pub reason: String,
}

/// One real file, before and after the plan. None means that it does not exist.
struct Draft {
    path: PathBuf,
    target: PathBuf,
    harness: &'static str,
    before: Option<String>,
    after: Option<String>,
    details: Vec<String>,
}

pub struct Plan {
    drafts: Vec<Draft>,
    loaded: Manifest,
    pub manifest: Manifest,
    pub kept: Vec<Kept>,
    /// What the person must know or do afterwards.
    pub notes: Vec<String>,
}

impl Plan {
    pub fn new(home: &Home) -> Result<Plan> {
        let manifest = Manifest::load(home)?;
        Ok(Plan { drafts: Vec::new(), loaded: manifest.clone(), manifest, kept: Vec::new(), notes: Vec::new() })
    }

    /// Two paths that lead to one file share a draft.
    fn draft(&mut self, harness: &dyn Setup, path: &Path) -> Result<&mut Draft> {
        let target = disk::resolve(path)?;
        if let Some(index) = self.drafts.iter().position(|draft| draft.target == target) {
            return Ok(&mut self.drafts[index]);
        }
        let before = disk::read(path)?;
        let after = before.clone();
        self.drafts.push(Draft {
            path: path.to_owned(),
            target,
            harness: harness.name(),
            before,
            after,
            details: Vec::new(),
        });
        Ok(self.drafts.last_mut().expect("one was just added"))
    }

    /// A file as the plan so far leaves it.
    pub(super) fn read(&mut self, harness: &dyn Setup, path: &Path) -> Result<Option<String>> {
        Ok(self.draft(harness, path)?.after.clone())
    }

    pub(super) fn write(
        &mut self,
        harness: &dyn Setup,
        path: &Path,
        text: Option<String>,
        details: Vec<String>,
    ) -> Result<()> {
        let draft = self.draft(harness, path)?;
        if draft.after != text {
            disk::check_writable(&draft.target)?;
            draft.after = text;
            draft.details.extend(details);
        }
        Ok(())
    }

    pub(super) fn keep(&mut self, path: &Path, reason: impl Into<String>) {
        if !self.kept.iter().any(|kept| kept.path == path) {
            self.kept.push(Kept { path: path.to_owned(), reason: reason.into() });
        }
    }

    pub(super) fn note(&mut self, note: &str) {
        if !self.notes.iter().any(|earlier| earlier == note) {
            self.notes.push(note.to_owned());
        }
    }

    fn changed(&self) -> impl Iterator<Item = &Draft> {
        self.drafts.iter().filter(|draft| draft.before != draft.after)
    }

    pub fn changes(&self) -> Vec<Change> {
        let change = |draft: &Draft| Change {
            path: draft.path.clone(),
            action: match (&draft.before, &draft.after) {
                (None, _) => Action::Create,
                (_, None) => Action::Delete,
                _ => Action::Update,
            },
            harness: Some(draft.harness),
            target: (draft.target != draft.path).then(|| draft.target.clone()),
            details: draft.details.clone(),
        };
        self.changed().map(change).collect()
    }

    /// Every file is on disk in full, and known to be as it was read, before the first is replaced.
    pub fn apply(&self, home: &Home) -> Result<()> {
        let made: BTreeSet<PathBuf> = self.changed().flat_map(|draft| disk::missing_folders(&draft.target)).collect();
        let mut manifest = self.manifest.clone();
        manifest.folders.extend(made.iter().cloned());
        if !manifest.files.is_empty() {
            crate::home::files::remove(&crate::home::uninstalled::file(home))?;
        }
        let replaced = self.replace_files(home, &manifest);
        // Only an empty folder can be removed.
        let spare = if replaced.is_ok() && manifest.files.is_empty() { &manifest.folders } else { &made };
        for folder in spare.iter().rev() {
            let _ = std::fs::remove_dir(folder);
        }
        replaced
    }

    fn replace_files(&self, home: &Home, manifest: &Manifest) -> Result<()> {
        let written = self.changed().filter_map(|draft| Some(disk::stage(&draft.target, draft.after.as_ref()?)));
        let staged = written.collect::<Result<Vec<_>>>()?;
        for draft in self.changed() {
            if disk::resolve(&draft.path)? != draft.target || disk::read(&draft.path)? != draft.before {
                let message =
                    format!("{} has changed since aboard read it, so nothing was written.", draft.path.display());
                return Err(Error::new(Code::SettingsChanged, message, "Run the command again."));
            }
        }
        // Should this be cut short, the manifest still covers every file that has something of ours in it.
        let is_adding = !manifest.files.is_empty();
        if is_adding && *manifest != self.loaded {
            manifest.save(home)?;
        }
        for file in staged {
            file.commit()?;
        }
        for draft in self.changed().filter(|draft| draft.after.is_none()) {
            files::remove(&draft.target)?;
        }
        if is_adding { Ok(()) } else { manifest.save(home) }
    }
}

impl Change {
    /// Of a file that is aboard's own, and no harness's.
    pub(super) fn deletion(path: &Path) -> Change {
        Change { path: path.to_owned(), action: Action::Delete, harness: None, target: None, details: Vec::new() }
    }
}
