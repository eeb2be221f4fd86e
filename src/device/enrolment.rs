//! What this machine's owner has said, here, that one server may see and start.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::api::{AllowedProject, Code, DeviceSettings, Error, Result};
use crate::harness::Harness;
use crate::home::credentials::local;
use crate::home::{Env, Home, files};
use crate::model::Name;

const DEFAULT_MAX_STARTS: u32 = 20;

/// Stored beside this machine's key for the server, and deleted when that server is forgotten.
#[derive(Clone, Serialize, Deserialize)]
pub struct Enrolment {
    pub name: Name,
    pub secret: String,
    /// The folders whose sessions the server may see. Like all paths here, they have their symlinks resolved.
    pub roots: Vec<PathBuf>,
    /// Where each harness keeps its transcripts, as the person's environment last gave it. The daemon's environment may
    /// be anybody's.
    folders: BTreeMap<Name, PathBuf>,
    /// The same for each further profile of a harness, such as another `CLAUDE_CONFIG_DIR`.
    #[serde(default)]
    pub profiles: BTreeMap<Name, BTreeSet<PathBuf>>,
    /// Whether transcripts may be uploaded.
    pub history: bool,
    /// How many dispatches the device takes in 24 hours.
    pub max_starts: u32,
    pub allowed: Vec<Allowed>,
}

/// Permission to start one harness in one folder.
#[derive(Clone, Serialize, Deserialize)]
pub struct Allowed {
    pub project: PathBuf,
    pub harness: Name,
    /// Whether its permission prompts may be answered from another machine.
    pub remote_approvals: bool,
    /// Whether sessions that no dispatch started may be messaged.
    pub any_session: bool,
    /// Whether a dispatch may ask for a git worktree of the folder.
    #[serde(default)]
    pub worktrees: bool,
    pub program: PathBuf,
    /// Where the harness keeps its transcripts when it runs with `variables`. The first release did not note it.
    #[serde(default)]
    pub profile: Option<PathBuf>,
    /// The person's environment, as it was at `device allow`.
    pub variables: BTreeMap<String, String>,
}

impl Enrolment {
    pub fn new(name: Name, secret: String) -> Enrolment {
        Enrolment {
            name,
            secret,
            roots: Vec::new(),
            folders: BTreeMap::new(),
            profiles: BTreeMap::new(),
            history: false,
            max_starts: DEFAULT_MAX_STARTS,
            allowed: Vec::new(),
        }
    }

    fn file(home: &Home, server: &Name) -> PathBuf {
        home.server_folder(server).join("device.json")
    }

    /// The servers that this machine is enrolled with.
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

    /// Hold this while an enrolment is read and written back, so that no change undoes another.
    pub fn lock(home: &Home) -> Result<File> {
        files::lock(&home.devices().join(".turn"))
    }

    pub fn save(&self, home: &Home, server: &Name) -> Result<()> {
        files::write_json(&Enrolment::file(home, server), self)
    }

    pub fn forget(home: &Home, server: &Name) -> Result<()> {
        files::remove(&Enrolment::file(home, server))
    }

    /// Remembers where a harness keeps its transcripts, if aboard can read them.
    pub fn note_folder(&mut self, harness: &dyn Harness, env: &Env) {
        if harness.transcripts().is_some()
            && let Some(folder) = harness.transcript_folder(env)
        {
            let name = Name::fixed(harness.name());
            let earlier = self.folders.insert(name.clone(), folder);
            self.profiles.entry(name).or_default().extend(earlier);
        }
    }

    /// Every folder of transcripts, once, with its harness.
    pub fn transcript_folders(&self) -> BTreeSet<(&Name, &PathBuf)> {
        let further = self.profiles.iter().flat_map(|(name, folders)| folders.iter().map(move |folder| (name, folder)));
        self.folders.iter().chain(further).collect()
    }

    /// Whether a folder is under one of the roots. One that has been deleted is judged by its path alone.
    pub fn covers(&self, folder: &Path) -> bool {
        let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
        let is_plain = folder.is_absolute() && !real.components().any(|part| part == Component::ParentDir);
        is_plain && self.roots.iter().any(|root| real.starts_with(root))
    }

    /// The permission for a project, which is given as an absolute path or as the name of its folder.
    ///
    /// The very folder must be on the list: one below it may bring hooks and settings of its own.
    pub fn allowed(&self, harness: &Name, project: &str) -> Result<&Allowed> {
        let path = Path::new(project);
        let real_path = if path.is_absolute() { path.canonicalize().ok() } else { None };
        let is_named =
            |folder: &Path| real_path.as_deref() == Some(folder) || folder.file_name() == Some(project.as_ref());
        // The folder may have been replaced by a symlink since it was allowed.
        let is_unmoved = |folder: &Path| folder.canonicalize().is_ok_and(|real| real == folder && self.covers(&real));
        let mut found = self.allowed.iter().filter(|allowed| {
            allowed.harness == *harness && is_named(&allowed.project) && is_unmoved(&allowed.project)
        });
        let message = match (found.next(), found.next()) {
            (Some(allowed), None) => return Ok(allowed),
            (Some(_), Some(_)) => format!("{} allows several projects of that name. Give the whole path.", self.name),
            _ => format!("{} does not allow {harness} in that folder.", self.name),
        };
        let hint = format!(
            "`aboard devices` lists the folders that it does. Its owner can allow another there with: \
             aboard device allow --project DIR --harness {harness}"
        );
        Err(Error::new(Code::ProjectNotAllowed, message, hint))
    }

    /// As [`Enrolment::allowed`], for a session in a worktree of the project.
    pub fn allowed_in_worktree(&self, harness: &Name, project: &str) -> Result<&Allowed> {
        let allowed = self.allowed(harness, project)?;
        if !allowed.worktrees {
            let message = format!("{} makes no worktrees for {harness} in that folder.", self.name);
            let hint = "Its owner can change that there with: aboard device allow --worktrees";
            return Err(Error::new(Code::ProjectNotAllowed, message, hint));
        }
        Ok(allowed)
    }

    /// What the server is told of this enrolment.
    pub fn offer(&self) -> DeviceSettings {
        let projects = self.allowed.iter().map(|allowed| AllowedProject {
            project: allowed.project.to_string_lossy().into_owned(),
            harness: allowed.harness.clone(),
            remote_approvals: allowed.remote_approvals,
            any_session: allowed.any_session,
            worktrees: allowed.worktrees,
        });
        DeviceSettings {
            host: host(),
            history: self.history,
            max_starts: self.max_starts,
            projects: projects.collect(),
        }
    }
}

pub fn host() -> String {
    sysinfo::System::host_name().unwrap_or_default()
}
