//! The `worktrees` section of `aboard.yaml`, and which of its commands the person has confirmed.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_saphyr::Spanned;

use super::file_about;
use crate::api::{Code, Error, Result};
use crate::home::{Home, files, yaml};

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Ignored files that a checkout needs: paths or globs, from its top.
    pub copy: Vec<String>,
    /// A shell command that is run once in each new worktree.
    pub setup: Option<String>,
    /// A shell command that is run on the result of a merge, before it lands.
    pub check: Option<String>,
}

/// The section as it is written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Section {
    copy: Option<Vec<Spanned<String>>>,
    setup: Option<Spanned<String>>,
    check: Option<Spanned<String>>,
}

/// The file's other keys are a swarm's.
#[derive(Deserialize)]
struct File {
    worktrees: Option<Section>,
    /// Read only to be refused, since a check that is silently not run looks like one that passed.
    worktree: Option<Spanned<serde::de::IgnoredAny>>,
}

/// The commands that the person last confirmed for one checkout.
#[derive(Default, Serialize, Deserialize)]
struct Confirmed {
    setup: Option<String>,
    check: Option<String>,
}

impl Settings {
    /// From the file at the top of the person's own checkout. With no file or no section, nothing is set.
    pub fn read(checkout: &Path) -> Result<Settings> {
        let Some(path) = yaml::find_in(checkout) else { return Ok(Settings::default()) };
        let text = String::from_utf8(std::fs::read(&path).map_err(Error::file(&path))?).map_err(|_| {
            Error::new(Code::InvalidText, format!("{} is not text in UTF-8.", path.display()), "Save it as UTF-8.")
        })?;
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
            return Ok(Settings::default());
        }
        let file: File = yaml::parse(&path, &text)?;
        if let Some(misspelt) = file.worktree {
            return Err(yaml::invalid(&path, misspelt.referenced.line(), "the section is called `worktrees`"));
        }
        file.worktrees.map_or(Ok(Settings::default()), |section| section.checked(&path))
    }

    /// Whether each command is one that the person has confirmed for this checkout.
    pub fn is_confirmed(&self, home: &Home, checkout: &Path) -> bool {
        let confirmed = Confirmed::read(home, checkout);
        (self.setup.is_none() || self.setup == confirmed.setup)
            && (self.check.is_none() || self.check == confirmed.check)
    }

    pub fn confirm(&self, home: &Home, checkout: &Path) -> Result<()> {
        let earlier = Confirmed::read(home, checkout);
        let confirmed =
            Confirmed { setup: self.setup.clone().or(earlier.setup), check: self.check.clone().or(earlier.check) };
        files::write_json(&Confirmed::path(home, checkout), &confirmed)
    }

    /// The check that the person confirmed, if the file has lost it since.
    pub fn dropped_check(&self, home: &Home, checkout: &Path) -> Option<String> {
        Confirmed::read(home, checkout).check.filter(|_| self.check.is_none())
    }

    pub fn confirm_no_check(home: &Home, checkout: &Path) -> Result<()> {
        let confirmed = Confirmed { check: None, ..Confirmed::read(home, checkout) };
        files::write_json(&Confirmed::path(home, checkout), &confirmed)
    }

    /// For a command that makes worktrees and merges nothing, and so has no `check` to ask about.
    pub fn without_check(self) -> Settings {
        Settings { check: None, ..self }
    }
}

impl Confirmed {
    fn path(home: &Home, checkout: &Path) -> PathBuf {
        file_about(&home.confirmed_commands(), checkout)
    }

    /// A file that cannot be read confirms nothing.
    fn read(home: &Home, checkout: &Path) -> Confirmed {
        files::read_json(&Confirmed::path(home, checkout)).ok().flatten().unwrap_or_default()
    }
}

impl Section {
    pub fn checked(&self, file: &Path) -> Result<Settings> {
        let refusal = |text: &Spanned<String>, problem: &str| {
            yaml::invalid(file, text.referenced.line(), &yaml::quoting(&text.value, problem))
        };
        let command = |text: &Option<Spanned<String>>| match text {
            // The person must see all that they confirm, and a terminal's control codes could hide some.
            Some(text) if text.value.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')) => {
                Err(refusal(text, "a command holds a control character"))
            }
            Some(text) if !text.value.trim().is_empty() => Ok(Some(text.value.trim().to_owned())),
            _ => Ok(None),
        };
        let mut copy = Vec::new();
        for entry in self.copy.iter().flatten() {
            let parts = Path::new(entry.value.trim()).components().filter(|part| *part != Component::CurDir);
            let path: PathBuf = parts.collect();
            let is_inside = path.components().all(|part| matches!(part, Component::Normal(_)));
            if !is_inside || path.as_os_str().is_empty() || path.starts_with("~") {
                return Err(refusal(entry, "`copy` takes paths inside the checkout, from its top"));
            }
            copy.push(path.to_string_lossy().into_owned());
        }
        Ok(Settings { copy, setup: command(&self.setup)?, check: command(&self.check)? })
    }
}
