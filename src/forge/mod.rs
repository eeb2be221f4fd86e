//! Fetching the state of a task's links from GitLab and GitHub, which are *forges*.
//!
//! Only hosts and projects that the person added are asked. The server never fetches, so a forge's token stays on this
//! machine, and the board gets only a short report.
//!
//! A [`Forge`] is one added host. It turns a link into a [`Subject`], if it may be asked about that link. A [`Fetcher`]
//! turns the subject into [`Fetched`], through `gitlab` or `github`, which both make their requests with `http`.
//! [`Watch`] does all that in the daemon, for the links of unfinished tasks.

mod fetcher;
mod github;
mod gitlab;
mod http;
mod watch;

use serde::{Deserialize, Serialize};

pub use self::fetcher::Fetcher;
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
    /// How often a link is fetched while its pipeline runs.
    pub every_seconds: u32,
}

/// What a link points at. Its parts hold nothing that could lead a request out of the project.
pub struct Subject {
    project: String,
    resource: Resource,
}

/// What in a project a link points at.
enum Resource {
    Project,
    /// A merge request or a pull request.
    Change(u64),
    Commit(String),
    Pipeline(u64),
}

/// Why a link could not be fetched. It is shown on the board, so it holds none of the forge's own words.
pub struct Problem {
    text: String,
    /// Asking again soon will not help.
    is_lasting: bool,
    /// The forge says that there is no such thing.
    is_absence: bool,
}

pub struct Fetched(Result<Observation, Problem>);

impl Fetched {
    pub fn into_report(self, url: &str) -> EvidenceReport {
        let url = url.to_owned();
        match self.0 {
            Ok(observed) => EvidenceReport { url, observed: Some(observed), problem: None },
            Err(problem) => EvidenceReport { url, observed: None, problem: Some(problem.text) },
        }
    }
}

fn is_plain(segment: &str) -> bool {
    !segment.trim_matches('.').is_empty()
        && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
}

fn parse_commit(text: &str) -> Option<Resource> {
    let is_hash = (7..=64).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hash.then(|| Resource::Commit(text.to_ascii_lowercase()))
}

/// The first line of a forge's text, unless it is empty or holds what looks like a credential.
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

    /// Lets a project or a group be fetched, given its path or its address.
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
        let (project, resource) =
            if self.kind == Kind::GitLab { gitlab::parse_path(&segments) } else { github::parse_path(&segments) }?;
        let is_sound = project.len() > 1 && project.iter().copied().all(is_plain);
        let project = project.join("/");
        let is_within =
            |allowed: &String| format!("{project}/").to_ascii_lowercase().starts_with(&format!("{allowed}/"));
        let is_allowed = self.projects.is_empty() || self.projects.iter().any(is_within);
        (is_sound && is_allowed).then_some(Subject { project, resource })
    }
}
