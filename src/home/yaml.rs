//! Reading `aboard.yaml`, with each fault named by its line.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::api::{Code, Error, Result};

pub const FILE_NAMES: [&str; 2] = ["aboard.yaml", "aboard.yml"];

/// The file that a folder holds, under either name.
pub fn find_in(folder: &Path) -> Option<PathBuf> {
    FILE_NAMES.into_iter().map(|name| folder.join(name)).find(|path| path.exists())
}

pub fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T> {
    serde_saphyr::from_str(text).map_err(|error| unreadable(path, &error, text))
}

pub fn invalid(path: &Path, line: u64, problem: &str) -> Error {
    let message = format!("{}, line {line}: {problem}.", path.display());
    Error::new(Code::SwarmFileInvalid, message, "`aboard swarm --help` lists the keys.")
}

/// Puts the start of the offending text before a problem.
pub fn quoting(raw: &str, problem: &str) -> String {
    format!("in {:?}, {problem}", raw.trim().chars().take(60).collect::<String>())
}

fn unreadable(path: &Path, error: &serde_saphyr::Error, text: &str) -> Error {
    let said = error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
    let problem = said.rsplit_once(" at line ").map_or(&*said, |(problem, _)| problem);
    let problem = problem.replace("sequence start", "a list, as in [a, b]").replace("mapping start", "keys");
    let line = error.location().map_or(1, |at| at.line().max(1));
    // The parser blames the line before the one that is indented with a tab.
    let mut from_there = (1..).zip(text.lines()).skip(line as usize - 1);
    let tabbed = from_there.find(|(_, text)| text.trim_start_matches(' ').starts_with('\t'));
    if let Some((line, _)) = tabbed.filter(|_| problem.contains("tab")) {
        return invalid(path, line, "it is indented with a tab, and YAML takes only spaces");
    }
    invalid(path, line, &quoting(text.lines().nth(line as usize - 1).unwrap_or_default(), &problem))
}
