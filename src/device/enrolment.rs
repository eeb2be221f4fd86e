//! What this machine's owner has said, here, that one server may see and start.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::api::{AllowedProject, Code, DeviceSettings, Error, Result};
use crate::harness::transcripts::Transcripts;
use crate::harness::{self, Harness};
use crate::home::credentials::local;
use crate::home::{Env, Home, files};
use crate::model::Name;

const FIRST_MAX_STARTS: u32 = 20;

/// It is filed with its server's key, and goes when that server is forgotten.
#[derive(Clone, Serialize, Deserialize)]
pub struct Enrolment {
    pub name: Name,
    pub secret: String,
    /// With their links resolved, as are all paths here.
    pub roots: Vec<PathBuf>,
    /// Each harness's own folder, as the owner's environment had it. The daemon's is nobody's.
    pub folders: BTreeMap<Name, PathBuf>,
    pub history: bool,
    /// In 24 hours.
    pub max_starts: u32,
    pub allowed: Vec<Allowed>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Allowed {
    pub project: PathBuf,
    pub harness: Name,
    pub remote_approvals: bool,
    pub any_session: bool,
    pub program: PathBuf,
    /// The owner's, as they were at `device allow`.
    pub variables: BTreeMap<String, String>,
}

/// One harness's sessions on this machine.
#[derive(Clone, Copy)]
pub(super) struct TranscriptDir<'a> {
    pub harness: &'a Name,
    pub archive: &'static dyn Transcripts,
    pub folder: &'a Path,
}

impl Enrolment {
    pub fn new(name: Name, secret: String) -> Enrolment {
        let (roots, folders, allowed) = Default::default();
        Enrolment { name, secret, roots, folders, history: false, max_starts: FIRST_MAX_STARTS, allowed }
    }

    fn file(home: &Home, server: &Name) -> PathBuf {
        home.server_folder(server).join("device.json")
    }

    /// Those that this machine is enrolled with.
    pub fn servers(home: &Home) -> Vec<Name> {
        let all = home.team_servers().into_iter().map(|(name, _)| name).chain([local()]);
        all.filter(|server| Enrolment::file(home, server).exists()).collect()
    }

    pub fn load(home: &Home, server: &Name) -> Result<Option<Enrolment>> {
        files::read_json(&Enrolment::file(home, server))
    }

    pub fn require(home: &Home, server: &Name) -> Result<Enrolment> {
        let message = format!("This machine is not enrolled as a device with the server {server}.");
        let missing = || Error::new(Code::DeviceNotEnrolled, message, "aboard device enroll --root DIR");
        Enrolment::load(home, server)?.ok_or_else(missing)
    }

    /// Held while one is read and written back, so that no change undoes another.
    pub fn lock(home: &Home) -> Result<File> {
        files::lock(&home.devices().join(".turn"))
    }

    pub fn save(&self, home: &Home, server: &Name) -> Result<()> {
        files::write_json(&Enrolment::file(home, server), self)
    }

    pub fn forget(home: &Home, server: &Name) -> Result<()> {
        files::remove(&Enrolment::file(home, server))
    }

    pub fn note_folder(&mut self, harness: &dyn Harness, env: &Env) {
        let folder = harness.transcripts().and(harness.folder(env));
        self.folders.extend(folder.map(|folder| (Name::fixed(harness.name()), folder)));
    }

    pub(super) fn shelves(&self) -> impl Iterator<Item = TranscriptDir<'_>> {
        let archive = |name: &Name| harness::named(name)?.transcripts();
        self.folders
            .iter()
            .filter_map(move |(harness, folder)| Some(TranscriptDir { harness, archive: archive(harness)?, folder }))
    }

    pub(super) fn shelf(&self, harness: &Name) -> Option<TranscriptDir<'_>> {
        self.shelves().find(|shelf| shelf.harness == harness)
    }

    /// A folder that has been deleted is judged by its name.
    pub fn covers(&self, folder: &Path) -> bool {
        let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let is_plain = folder.is_absolute() && !real.components().any(|part| part == Component::ParentDir);
        is_plain && self.roots.iter().any(|root| real.starts_with(root))
    }

    /// The very folder must be on the list: one below it may bring hooks and settings of its own.
    pub fn allowed(&self, harness: &Name, project: &str) -> Result<&Allowed> {
        let asked = Path::new(project);
        let real = asked.is_absolute().then(|| asked.canonicalize().ok()).flatten();
        let is_meant =
            |it: &&Allowed| Some(&it.project) == real.as_ref() || it.project.file_name() == Some(project.as_ref());
        // The folder may have been replaced by a link since it was allowed.
        let is_sound =
            |it: &&Allowed| it.project.canonicalize().is_ok_and(|now| now == it.project && self.covers(&now));
        let mut found = self.allowed.iter().filter(|it| it.harness == *harness).filter(is_meant).filter(is_sound);
        let message = match (found.next(), found.next()) {
            (Some(allowed), None) => return Ok(allowed),
            (Some(_), Some(_)) => format!("{} allows several projects of that name. Give the whole path.", self.name),
            _ => format!("{} does not allow {harness} in that folder.", self.name),
        };
        let hint = format!("Its owner can allow it there with: aboard device allow --project DIR --harness {harness}");
        Err(Error::new(Code::ProjectNotAllowed, message, hint))
    }

    pub fn offer(&self) -> DeviceSettings {
        let permit = |it: &Allowed| AllowedProject {
            project: it.project.to_string_lossy().into_owned(),
            harness: it.harness.clone(),
            remote_approvals: it.remote_approvals,
            any_session: it.any_session,
        };
        let (host, projects) = (host(), self.allowed.iter().map(permit).collect());
        DeviceSettings { host, history: self.history, max_starts: self.max_starts, projects }
    }
}

pub fn host() -> String {
    sysinfo::System::host_name().unwrap_or_default()
}
