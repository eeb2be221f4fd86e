//! What this device has done about each dispatch. Every step is on disk before the act that it allows.
//!
//! Whoever holds an entry's lock writes it: its runner while that lives, and otherwise the daemon. Anybody else asks
//! through a small file beside it.

use std::fs::File;
use std::os::fd::AsFd;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::api::{DispatchBrief, DispatchProgress, Error, PermissionAnswer, Result};
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::home::{Home, files};
use crate::model::chain::sha256;
use crate::model::dispatch::DispatchRef;
use crate::model::{Name, Time};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub id: DispatchRef,
    /// The server gives each dispatch a random id, which stays unique even after a restore.
    #[serde(rename = "mark")]
    pub unique_id: String,
    pub at: Time,
    pub harness: Name,
    pub project: PathBuf,
    pub seat: Option<SeatRef>,
    /// The session to message.
    pub resume: Option<String>,
    /// Until the dispatch is over.
    pub brief: Option<DispatchBrief>,
    pub launches: u32,
    /// Its `native_id` is written before the prompt is sent, so without one nothing has been.
    pub progress: DispatchProgress,
    /// How long the transcript was by then.
    pub offset: u64,
    /// The harness, which may outlive its runner.
    pub process: Option<Process>,
    /// What its permission prompt asks for, unmasked and uncut.
    pub action: Option<String>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// Once no turn is under way.
    Retire,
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

    /// By its hash, since a unique_id is the server's text.
    pub fn files(&self, unique_id: &str) -> EntryFiles {
        EntryFiles(self.0.join("dispatches").join(&sha256(unique_id)[..32]))
    }

    /// Newest first.
    pub fn entries(&self) -> Vec<Entry> {
        let paths = self.0.join("dispatches").read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let files = paths.filter(|path| path.extension().is_some_and(|end| end == "json"));
        let mut entries: Vec<Entry> = files.filter_map(|path| files::read_json(&path).ok().flatten()).collect();
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.at));
        entries
    }

    /// Whether its runner lives, or a harness that has outlived it.
    pub fn is_running(&self, entry: &Entry) -> Result<bool> {
        let is_orphaned = || entry.progress.is_open() && entry.process.is_some_and(Process::is_alive);
        Ok(entry.launches > 0 && (self.files(&entry.unique_id).lock()?.is_none() || is_orphaned()))
    }

    /// Those that are running a session.
    pub fn holders(&self, id: &str) -> Result<Vec<Entry>> {
        let mut holders = Vec::new();
        for entry in self.entries() {
            if entry.progress.native_id.as_deref().or(entry.resume.as_deref()) == Some(id) && self.is_running(&entry)? {
                holders.push(entry);
            }
        }
        Ok(holders)
    }

    fn started(&self, harness: &Name, id: &str) -> PathBuf {
        self.0.join("started").join(sha256(format!("{harness}:{id}")))
    }

    /// This outlasts the entry.
    pub(super) fn note_started(&self, harness: &Name, id: &str) -> Result<()> {
        files::write(&self.started(harness, id), b"")
    }

    pub(super) fn has_started(&self, harness: &Name, id: &str) -> bool {
        self.started(harness, id).exists()
    }
}

impl EntryFiles {
    pub fn file(&self, extension: &str) -> PathBuf {
        self.0.with_extension(extension)
    }

    pub fn read(&self) -> Result<Option<Entry>> {
        files::read_json(&self.file("json"))
    }

    /// A change to its progress is a new step.
    pub(super) fn change(&self, entry: &mut Entry, change: impl FnOnce(&mut Entry)) -> Result<()> {
        let mut changed = entry.clone();
        change(&mut changed);
        changed.progress.step += u32::from(changed.progress != entry.progress);
        changed.brief.take_if(|_| !changed.progress.is_open());
        changed.action.take_if(|_| changed.progress.permission.is_none());
        if changed != *entry {
            self.write(&changed)?;
            *entry = changed;
        }
        Ok(())
    }

    pub(super) fn write(&self, entry: &Entry) -> Result<()> {
        files::write_json(&self.file("json"), entry)
    }

    /// None while its runner lives.
    pub(super) fn lock(&self) -> Result<Option<File>> {
        let path = self.file("lock");
        let file = files::open_private(&path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(std::fs::TryLockError::WouldBlock) => Ok(None),
            Err(std::fs::TryLockError::Error(cause)) => Err(Error::file(&path)(cause)),
        }
    }

    /// For a runner, which is handed the lock as its standard input.
    pub(super) fn has_lost_inherited_lock(&self) -> bool {
        let inherited = std::io::stdin().as_fd().try_clone_to_owned().map(File::from);
        inherited.is_ok_and(|lock| files::is_displaced(&lock, &self.file("lock")))
    }

    pub(super) fn stop(&self) -> Option<Stop> {
        files::read_json(&self.file("stop")).ok().flatten()
    }

    pub fn ask_to(&self, stop: Stop) -> Result<()> {
        if self.stop() >= Some(stop) { Ok(()) } else { files::write_json(&self.file("stop"), &stop) }
    }

    pub(super) fn answer(&self) -> Option<PermissionAnswer> {
        files::read_json(&self.file("answer")).ok().flatten()
    }

    /// The first answer to a prompt stands, and is returned.
    pub fn give(&self, answer: PermissionAnswer) -> Result<PermissionAnswer> {
        let _turn = files::lock(&self.file("turn"))?;
        match self.answer().filter(|given| given.number >= answer.number) {
            Some(given) => Ok(given),
            None => files::write_json(&self.file("answer"), &answer).map(|()| answer),
        }
    }

    pub(super) fn delete(&self) -> Result<()> {
        let all = ["stop", "answer", "turn", "log", "log.1", "log.2", "lock", "json"];
        all.into_iter().try_for_each(|extension| files::remove(&self.file(extension)))
    }
}
