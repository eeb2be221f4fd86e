//! Fetching the state of a task's links from GitLab and GitHub. Only hosts and projects that the person added are asked.

mod github;
mod gitlab;
mod http;
mod watch;

use serde::{Deserialize, Serialize};

pub use self::http::Fetcher;
pub use self::watch::Watch;
use crate::api::{Code, Error, EvidenceReport, Observation, Result};
use crate::home::servers::TeamServer;
use crate::home::{Home, files};
use crate::model::url::WebUrl;
use crate::model::{secret, words};

const DEFAULT_EVERY_SECONDS: u32 = 30;
const TITLE_BYTES: usize = 200;

words! {
    Kind { GitLab = "gitlab", GitHub = "github" }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Forge {
    #[serde(flatten)]
    pub at: TeamServer,
    pub kind: Kind,
    pub token: Option<String>,
    /// Paths of projects or groups, in lower case. If there are none, the whole host.
    pub projects: Vec<String>,
    pub every_seconds: u32,
}

/// What a link points at. Its parts hold nothing that could lead a request out of the project.
pub struct Subject {
    project: String,
    part: Part,
}

enum Part {
    Project,
    Change(u64),
    Commit(String),
    Pipeline(u64),
}

/// Why a link could not be fetched. It is shown on the board, so it holds none of the forge's own words.
pub struct Problem {
    text: String,
    /// Asking again soon will not help.
    is_lasting: bool,
    is_absence: bool,
}

pub struct Fetched(Result<Observation, Problem>);

impl Fetched {
    pub fn into_report(self, url: &str) -> EvidenceReport {
        let (observed, problem) = self.0.map_or_else(|problem| (None, Some(problem.text)), |it| (Some(it), None));
        EvidenceReport { url: url.to_owned(), observed, problem }
    }
}

fn is_plain(segment: &str) -> bool {
    !segment.trim_matches('.').is_empty()
        && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

fn commit(text: &str) -> Option<Part> {
    let is_hash = (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| Part::Commit(text.to_ascii_lowercase()))
}

/// The first line, if the board would take it.
fn title(text: &str) -> Option<String> {
    let line = text.lines().next()?.replace(char::is_control, " ");
    let line = line[..line.floor_char_boundary(TITLE_BYTES)].trim().to_owned();
    (!line.is_empty() && secret::find(&line).is_none()).then_some(line)
}

impl Forge {
    pub fn new(at: TeamServer) -> Forge {
        let host = at.url.authority();
        let kind = if host.starts_with("github.") || host.ends_with(".ghe.com") { Kind::GitHub } else { Kind::GitLab };
        Forge { at, kind, token: None, projects: Vec::new(), every_seconds: DEFAULT_EVERY_SECONDS }
    }

    pub fn all(home: &Home) -> Result<Vec<Forge>> {
        Ok(files::read_json(&home.forges())?.unwrap_or_default())
    }

    pub fn save_all(home: &Home, forges: &[Forge]) -> Result<()> {
        if forges.is_empty() { files::remove(&home.forges()) } else { files::write_json(&home.forges(), &forges) }
    }

    /// Takes a project's path or its address.
    pub fn allow(&mut self, typed: &str) -> Result<()> {
        let url = WebUrl::parse(typed).filter(|url| url.origin() == self.at.url.to_string());
        let path = url.map_or(typed.to_owned(), |url| url.rest).to_ascii_lowercase();
        let path = path.split("/-/").next().unwrap_or_default().trim_matches('/').trim_end_matches(".git");
        if !path.split('/').all(is_plain) {
            let message = format!("{typed:?} is not the path of a project or a group on {}.", self.at.url.authority());
            return Err(Error::new(Code::InvalidText, message, "A path is like shop/payments."));
        }
        if !self.projects.iter().any(|known| known == path) {
            self.projects.push(path.to_owned());
        }
        Ok(())
    }

    /// None unless the link is to something that this forge may be asked about.
    pub fn subject(&self, url: &str) -> Option<Subject> {
        let url = WebUrl::parse(url).filter(|url| url.origin() == self.at.url.to_string())?;
        let path = url.rest.split(['?', '#']).next()?.trim_matches('/').trim_end_matches(".git");
        let segments: Vec<&str> = path.split('/').collect();
        let (project, part) =
            if self.kind == Kind::GitLab { gitlab::read(&segments) } else { github::read(&segments) }?;
        let (is_sound, project) = (project.len() > 1 && project.iter().copied().all(is_plain), project.join("/"));
        let is_within =
            |allowed: &String| format!("{project}/").to_ascii_lowercase().starts_with(&format!("{allowed}/"));
        let is_allowed = self.projects.is_empty() || self.projects.iter().any(is_within);
        (is_sound && is_allowed).then_some(Subject { project, part })
    }
}
