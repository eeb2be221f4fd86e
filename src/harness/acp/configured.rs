//! The agents that a person has added in `harnesses.yaml`. Only that file says what such a name runs: a server, and a
//! project's `aboard.yaml`, can do no more than name it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Agent;
use crate::api::{Code, Error, Result};
use crate::harness::headless::OpenHeadless;
use crate::harness::identity::DetectedHarness;
use crate::harness::{self, Harness};
use crate::home::{Env, Home, files};
use crate::model::Name;

const EXAMPLE: &str = "Write each as a name, and under it: command: [goose, acp]";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    command: Vec<String>,
}

struct Configured {
    name: &'static str,
    program: &'static str,
    arguments: Vec<String>,
}

/// Each call leaks what it returns, since every other harness lives as long as the program. Only commands call it.
pub fn all(home: &Home) -> Result<Vec<&'static dyn Harness>> {
    let path = home.configured_harnesses();
    let text = files::read(&path)?.unwrap_or_default();
    let invalid = |problem: String| Error::new(Code::InvalidRequest, format!("{}: {problem}", path.display()), EXAMPLE);
    let entries: Option<BTreeMap<String, Entry>> = serde_saphyr::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|cause| invalid(cause.to_string().lines().next().unwrap_or_default().to_owned()))?;
    entries.into_iter().flatten().map(|(name, entry)| checked(&name, &entry).map_err(invalid)).collect()
}

/// For a command of its agent's, which needs no more than the name.
pub(super) fn known_only_as(name: &str) -> Option<&'static dyn Harness> {
    Some(leak(&Name::parse(name).ok()?, name, &[]))
}

fn leak(name: &Name, program: &str, arguments: &[String]) -> &'static dyn Harness {
    let name = name.to_string().leak();
    Box::leak(Box::new(Configured { name, program: program.to_owned().leak(), arguments: arguments.to_vec() }))
}

fn checked(name: &str, Entry { command }: &Entry) -> Result<&'static dyn Harness, String> {
    let name = Name::try_from(name.to_owned()).map_err(|problem| format!("{name:?} is no name: {problem}"))?;
    if let Some(built_in) = harness::typed(&name) {
        return Err(format!("{name} already means {}, so choose another name.", built_in.title()));
    }
    let program = command.first().filter(|program| !program.is_empty()).ok_or(format!("{name} has no command."))?;
    // A relative path would run whatever the project has there.
    if program.contains('/') && Path::new(program).is_relative() {
        return Err(format!("the program of {name} must be a name on PATH, or a full path."));
    }
    Ok(leak(&name, program, &command[1..]))
}

impl Harness for Configured {
    fn name(&self) -> &'static str {
        self.name
    }

    fn title(&self) -> &'static str {
        self.name()
    }

    fn program(&self) -> &'static str {
        self.program
    }

    fn seat_name(&self) -> &'static str {
        self.name()
    }

    fn folder(&self, _env: &Env) -> Option<PathBuf> {
        None
    }

    fn detect(&self, _env: &Env) -> Option<DetectedHarness> {
        None
    }

    fn headless(&self) -> Option<OpenHeadless> {
        Some(Agent { arguments: self.arguments.clone(), ..Agent::new(self.name(), &[]) }.driver())
    }
}
