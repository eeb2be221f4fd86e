//! The process's environment variables, working folder and program file.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use crate::api::{Code, Error, Result};

/// The process's surroundings, read once at its start and passed in from there.
#[derive(Clone, Debug)]
pub struct Env {
    variables: BTreeMap<OsString, OsString>,
    pub cwd: PathBuf,
    /// This program's file. It is read at the start, since an upgrade may replace the file under us.
    pub exe: PathBuf,
    /// The name or path by which it was run.
    pub invoked_as: PathBuf,
}

impl Env {
    pub fn capture() -> Env {
        Env {
            variables: std::env::vars_os().collect(),
            cwd: std::env::current_dir().unwrap_or_else(|_| "/".into()),
            exe: std::env::current_exe().unwrap_or_else(|_| "aboard".into()),
            invoked_as: std::env::args_os().next().unwrap_or_default().into(),
        }
    }

    /// An empty variable counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.variables.get(OsStr::new(name))?.to_str().filter(|value| !value.trim().is_empty())
    }

    /// Whether a switch such as `ABOARD_HEADLESS=1` is on.
    pub fn is_on(&self, name: &str) -> bool {
        self.var(name).is_some_and(|value| !matches!(value.trim().to_ascii_lowercase().as_str(), "0" | "false" | "no"))
    }

    /// A variable that names a folder. As the XDG specification asks, a relative one is ignored.
    pub fn absolute_path(&self, name: &str) -> Option<PathBuf> {
        self.variables.get(OsStr::new(name)).map(PathBuf::from).filter(|path| path.is_absolute())
    }

    /// The folder that a variable names, or else the usual one in the user's home.
    pub fn folder(&self, variable: &str, usual: &str) -> Option<PathBuf> {
        self.absolute_path(variable).or_else(|| Some(self.user_home().ok()?.join(usual)))
    }

    pub fn user_home(&self) -> Result<PathBuf> {
        self.absolute_path("HOME")
            .ok_or_else(|| Error::new(Code::FileError, "HOME is not set to a folder.", "Set HOME, or ABOARD_HOME."))
    }

    /// The file to run for another aboard. That is this program's own, unless an upgrade or a move has taken it away.
    pub fn program(&self) -> PathBuf {
        let folders = std::env::split_paths(self.var("PATH").unwrap_or_default());
        let on_path = folders.map(|folder| folder.join("aboard"));
        let mut candidates = [self.exe.clone(), self.invoked_as.clone()].into_iter().chain(on_path);
        candidates.find(|path| path.is_absolute() && path.is_file()).unwrap_or_else(|| self.exe.clone())
    }

    pub fn without(mut self, name: &str) -> Env {
        self.variables.remove(OsStr::new(name));
        self
    }

    pub fn variables(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.variables.iter()
    }
}
