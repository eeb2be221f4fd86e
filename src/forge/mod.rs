//! Fetching the state of a task's links from GitLab and GitHub, which are *forges*.
//!
//! Only hosts and projects that the person added are asked. The server never fetches, so a forge's token stays on this
//! machine, and the board gets only a short report.
//!
//! A [`Forge`] is one added host. It turns a link into a [`Subject`], if it may be asked about that link. A [`Fetcher`]
//! turns the subject into [`Fetched`], through `gitlab` or `github`, which both make their requests with `http`.
//! [`Watch`] does all that in the daemon, for the links of unfinished tasks.

mod checks;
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
    /// The path that a GitLab is served under, such as `/gitlab`. Empty if it has the host to itself.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub under: String,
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
    kind: ProblemKind,
}

#[derive(Clone, Copy, PartialEq)]
enum ProblemKind {
    /// Asking again soon may help. With every other kind it will not.
    Passing,
    /// The forge says that there is no such thing.
    Absent,
    Forbidden,
    Other,
}

impl Problem {
    fn new(kind: ProblemKind, text: impl Into<String>) -> Problem {
        Problem { text: text.into(), kind }
    }

    fn passing(text: impl Into<String>) -> Problem {
        Problem::new(ProblemKind::Passing, text)
    }

    fn lasting(text: impl Into<String>) -> Problem {
        Problem::new(ProblemKind::Other, text)
    }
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
        Forge {
            at,
            kind,
            token: None,
            under: String::new(),
            projects: Vec::new(),
            every_seconds: DEFAULT_EVERY_SECONDS,
        }
    }

    pub fn all(home: &Home) -> Result<Vec<Forge>> {
        Ok(files::read_json(&home.forges())?.unwrap_or_default())
    }

    pub fn save_all(home: &Home, forges: &[Forge]) -> Result<()> {
        if forges.is_empty() { files::remove(&home.forges()) } else { files::write_json(&home.forges(), &forges) }
    }

    /// Says which path a GitLab is served under, given that path or the address of its front page.
    pub fn serve_under(&mut self, typed: &str) -> Result<()> {
        let path = self.path_in(typed.trim()).unwrap_or(typed.trim().to_owned());
        let segments: Vec<&str> = path.split('/').filter(|segment| !segment.is_empty()).collect();
        if !segments.iter().copied().all(is_plain) {
            let message = format!("{typed:?} is not a path on {}.", self.at.url.authority());
            return Err(Error::new(Code::InvalidText, message, "For example.com/gitlab, give --under /gitlab"));
        }
        let was_at_root = self.under.is_empty();
        self.under = segments.iter().map(|segment| format!("/{segment}")).collect();
        if was_at_root {
            // A project that was pasted as an address has had this path taken for its group.
            // None is dropped, since an empty list would allow every project.
            let corrected = |project: &String| match self.within(&format!("/{project}")) {
                Some(rest) if !rest.is_empty() => rest.trim_start_matches('/').to_owned(),
                _ => project.clone(),
            };
            self.projects = self.projects.iter().map(corrected).collect();
        }
        Ok(())
    }

    /// None unless `url` is an address on this host.
    fn path_in(&self, url: &str) -> Option<String> {
        let url = WebUrl::parse(url).filter(|url| url.origin() == self.at.url.to_string())?;
        url.rest.split(['?', '#']).next().map(String::from)
    }

    /// What follows the path that the forge is served under. None if `path` is somewhere else on the host.
    fn within<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (start, rest) = path.split_at_checked(self.under.len())?;
        (start.eq_ignore_ascii_case(&self.under) && (rest.is_empty() || rest.starts_with('/'))).then_some(rest)
    }

    /// Lets the project or group at an address be fetched. The forge's front page names none.
    pub fn allow_address(&mut self, url: &str) -> Result<()> {
        match self.path_in(url).as_deref().and_then(|path| self.within(path)) {
            Some(path) if path.trim_matches('/').is_empty() => Ok(()),
            _ => self.allow(url),
        }
    }

    /// Lets a project or a group be fetched, given its path or its address.
    pub fn allow(&mut self, typed: &str) -> Result<()> {
        let in_address = self.path_in(typed);
        let path = in_address.as_deref().and_then(|path| self.within(path)).unwrap_or(typed).to_ascii_lowercase();
        let path = path.split("/-/").next().unwrap_or_default().trim_matches('/').trim_end_matches(".git");
        // GitHub has no groups within groups, so what follows a repository's name is one of its pages.
        let page = path.match_indices('/').nth(1).filter(|_| self.kind != Kind::GitLab);
        let path = page.map_or(path, |(at, _)| &path[..at]);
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
        let path = self.path_in(url)?;
        let path = self.within(&path)?.trim_matches('/').trim_end_matches(".git");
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
