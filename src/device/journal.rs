//! What this device has done about each dispatch. Every step is on disk before the act that it allows.
//!
//! Whoever holds an entry's lock writes it: its runner while that lives, and otherwise the daemon. Anybody else asks
//! through a small file beside it.

use std::fs::File;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::enrolment::{Allowed, Enrolment};
use crate::api::{DispatchBrief, DispatchProgress, Error, PermissionAnswer, Result};
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::home::{Home, files};
use crate::model::chain::sha256;
use crate::model::dispatch::{DispatchRef, DispatchState};
use crate::model::{Name, Time};

/// All that this device knows of one dispatch.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: DispatchRef,
    /// The server gives each dispatch a random id, which stays unique even after a restore.
    #[serde(rename = "mark")]
    pub unique_id: String,
    /// When the device claimed the dispatch.
    pub at: Time,
    pub harness: Name,
    pub project: PathBuf,
    /// The folder that matches `project` in the session's git worktree, once it has one.
    #[serde(default)]
    pub worktree_dir: Option<PathBuf>,
    pub seat: Option<SeatRef>,
    /// The id of the session to message. None starts a new one.
    pub resume: Option<String>,
    /// The prompt and its context. It is erased when the dispatch is over.
    pub brief: Option<DispatchBrief>,
    /// How many runners have been started for the dispatch.
    pub launches: u32,
    /// Its `native_id` is written before the prompt is sent, so without one no prompt has been sent.
    pub progress: DispatchProgress,
    /// The transcript's length in bytes just before the prompt was sent.
    pub offset: u64,
    /// The harness, which may outlive its runner.
    pub process: Option<Process>,
    /// What the open permission prompt asks for, unmasked and uncut.
    pub action: Option<String>,
}

impl Entry {
    /// The permission under which this dispatch runs. An error if that has been taken back.
    pub(super) fn allowed_by<'e>(&self, enrolment: &'e Enrolment) -> Result<&'e Allowed> {
        let project = self.project.to_string_lossy();
        if self.worktree_dir.is_some() || self.asks_for_worktree() {
            enrolment.allowed_in_worktree(&self.harness, &project)
        } else {
            enrolment.allowed(&self.harness, &project)
        }
    }

    pub(super) fn asks_for_worktree(&self) -> bool {
        self.resume.is_none() && self.brief.as_ref().is_some_and(|brief| brief.worktree)
    }

    /// Where the session works.
    pub fn dir(&self) -> &Path {
        self.worktree_dir.as_ref().unwrap_or(&self.project)
    }
}

/// How a runner is asked to stop. A stronger request replaces a weaker one.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// Stop once no turn is under way.
    Retire,
    /// Stop now.
    Cancel,
}

/// The files of one entry.
#[derive(Clone)]
pub struct EntryFiles(pub(super) PathBuf);

pub struct Journal(PathBuf);

impl Journal {
    pub fn of(home: &Home, server: &Name) -> Journal {
        Journal(home.device_state(server))
    }

    /// The files are named by the id's hash, since the id is text that the server chose.
    pub fn files(&self, unique_id: &str) -> EntryFiles {
        EntryFiles(self.0.join("dispatches").join(&sha256(unique_id)[..32]))
    }

    /// Newest first.
    pub fn entries(&self) -> Vec<Entry> {
        let paths = self.0.join("dispatches").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let files = paths.filter(|path| path.extension().is_some_and(|extension| extension == "json"));
        let mut entries: Vec<Entry> = files.filter_map(|path| files::read_json(&path).ok().flatten()).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.at));
        entries
    }

    /// Whether an entry's runner lives, or a harness that has outlived the runner.
    pub fn is_running(&self, entry: &Entry) -> Result<bool> {
        let is_orphaned = || entry.progress.is_open() && entry.process.is_some_and(Process::is_alive);
        Ok(entry.launches > 0 && (self.files(&entry.unique_id).lock()?.is_none() || is_orphaned()))
    }

    /// The entries that are running the session with this id.
    pub fn holders(&self, id: &str) -> Result<Vec<Entry>> {
        let mut holders = Vec::new();
        for entry in self.entries() {
            let session_id = entry.progress.native_id.as_deref().or(entry.resume.as_deref());
            if session_id == Some(id) && self.is_running(&entry)? {
                holders.push(entry);
            }
        }
        Ok(holders)
    }

    fn started_file(&self, harness: &Name, id: &str) -> PathBuf {
        self.0.join("started").join(sha256(format!("{harness}:{id}")))
    }

    /// Records that a dispatch started this session. The record outlasts the dispatch's entry.
    pub(super) fn note_started(&self, harness: &Name, id: &str) -> Result<()> {
        files::write(&self.started_file(harness, id), b"")
    }

    pub(super) fn has_started(&self, harness: &Name, id: &str) -> bool {
        self.started_file(harness, id).exists()
    }
}

impl EntryFiles {
    pub fn file(&self, extension: &str) -> PathBuf {
        self.0.with_extension(extension)
    }

    pub fn read(&self) -> Result<Option<Entry>> {
        files::read_json(&self.file("json"))
    }

    /// Changes the entry on disk, and only then in memory. A change to its progress gets the next step number.
    pub(super) fn change(&self, entry: &mut Entry, change: impl FnOnce(&mut Entry)) -> Result<()> {
        let mut changed = entry.clone();
        change(&mut changed);
        if changed.progress != entry.progress {
            changed.progress.step += 1;
        }
        if !changed.progress.is_open() {
            changed.brief = None;
        }
        if changed.progress.permission.is_none() {
            changed.action = None;
        }
        if changed != *entry {
            self.write(&changed)?;
            *entry = changed;
        }
        Ok(())
    }

    pub(super) fn end(&self, entry: &mut Entry, state: DispatchState, problem: Option<String>) -> Result<()> {
        self.change(entry, |entry| entry.progress.end(state, problem))
    }

    pub(super) fn write(&self, entry: &Entry) -> Result<()> {
        files::write_json(&self.file("json"), entry)
    }

    /// Takes the entry's lock. None while its runner lives, and so holds it.
    pub(super) fn lock(&self) -> Result<Option<File>> {
        let path = self.file("lock");
        let file = files::open_private(&path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(std::fs::TryLockError::WouldBlock) => Ok(None),
            Err(std::fs::TryLockError::Error(cause)) => Err(Error::file(&path)(cause)),
        }
    }

    /// Whether the lock file, which a runner is handed as its standard input, has been deleted or replaced.
    pub(super) fn has_lost_inherited_lock(&self) -> bool {
        let inherited = std::io::stdin().as_fd().try_clone_to_owned().map(File::from);
        inherited.is_ok_and(|lock| files::is_displaced(&lock, &self.file("lock")))
    }

    pub(super) fn requested_stop(&self) -> Option<Stop> {
        files::read_json(&self.file("stop")).ok().flatten()
    }

    pub fn ask_to(&self, stop: Stop) -> Result<()> {
        if self.requested_stop() >= Some(stop) { Ok(()) } else { files::write_json(&self.file("stop"), &stop) }
    }

    pub(super) fn answer(&self) -> Option<PermissionAnswer> {
        files::read_json(&self.file("answer")).ok().flatten()
    }

    /// Answers a permission prompt. The first answer to a prompt stands, and is returned.
    pub fn give(&self, answer: PermissionAnswer) -> Result<PermissionAnswer> {
        let _lock = files::lock(&self.file("turn"))?;
        if let Some(earlier) = self.answer().filter(|earlier| earlier.number >= answer.number) {
            return Ok(earlier);
        }
        files::write_json(&self.file("answer"), &answer)?;
        Ok(answer)
    }

    pub(super) fn delete(&self) -> Result<()> {
        for extension in ["stop", "answer", "turn", "log", "log.1", "log.2", "lock", "json"] {
            files::remove(&self.file(extension))?;
        }
        Ok(())
    }
}
