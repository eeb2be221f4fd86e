//! What `init` did that the files themselves cannot tell.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::document::Blanks;
use crate::api::Result;
use crate::harness::setup::AboardCommand;
use crate::home::{Home, files};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// By the path that the harness reads, which may be a symlink.
    pub files: BTreeMap<PathBuf, Record>,
    /// The folders that we made.
    pub folders: BTreeSet<PathBuf>,
    /// How the latest `init` had the harnesses run aboard.
    pub aboard: Option<AboardCommand>,
    /// By harness, where each profile that has been set up keeps its transcripts.
    #[serde(default)]
    pub profiles: BTreeMap<String, BTreeSet<PathBuf>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub harness: String,
    pub role: Role,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The whole file is ours. This says what it is.
    Own(String),
    Shared(Share),
    /// Our table in a TOML file, with the line ends that we put before it, and whether we made the file.
    McpTable {
        lead: String,
        made: bool,
    },
}

/// Our part in a settings file.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Share {
    /// The real file, if it was we who made it.
    pub made: Option<PathBuf>,
    pub blanks: Blanks,
    /// The allow rule, if it was we who added it.
    pub rule: Option<String>,
    /// The exception from the sandbox, if it was we who added it.
    #[serde(default)]
    pub sandbox_exception: Option<String>,
    /// It was taken out for a version that is not safe with it, and goes back in with one that is.
    #[serde(default)]
    pub is_sandbox_exception_suspended: bool,
}

impl Manifest {
    pub fn path(home: &Home) -> PathBuf {
        home.install_manifest()
    }

    pub fn load(home: &Home) -> Result<Manifest> {
        Ok(files::read_json(&Manifest::path(home))?.unwrap_or_default())
    }

    pub fn save(&self, home: &Home) -> Result<()> {
        let path = Manifest::path(home);
        if self.files.is_empty() { files::remove(&path) } else { files::write_json(&path, self) }
    }

    pub fn share(&self, path: &Path) -> Option<&Share> {
        match &self.files.get(path)?.role {
            Role::Shared(share) => Some(share),
            _ => None,
        }
    }
}
