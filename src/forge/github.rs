//! GitHub's REST API. A commit has no one pipeline there, so `checks` makes one.

use serde::Deserialize;

use super::checks::{self, pipeline_state};
use super::http::{Api, segment};
use super::{Forge, Problem, Resource, Subject, title};
use crate::api::{ChangeState, EvidenceKind, Observation, Pipeline};
use crate::model::Time;

#[derive(Deserialize)]
struct Head {
    sha: String,
}

#[derive(Deserialize)]
struct Pull {
    title: String,
    state: String,
    #[serde(default)]
    draft: bool,
    #[serde(default)]
    merged: bool,
    head: Head,
}

#[derive(Deserialize)]
struct Commit {
    sha: String,
    commit: CommitText,
}

#[derive(Deserialize)]
struct CommitText {
    message: String,
}

#[derive(Deserialize)]
struct Branch {
    commit: Head,
}

#[derive(Deserialize)]
struct Run {
    name: Option<String>,
    status: Option<String>,
    conclusion: Option<String>,
    head_sha: String,
    head_branch: Option<String>,
    head_repository: Option<Repository>,
    run_attempt: Option<u32>,
    updated_at: Time,
}

#[derive(Deserialize)]
struct Repository {
    full_name: String,
}

/// Splits a link's path into that of its repository, and what it points at there.
pub fn parse_path<'a>(segments: &'a [&'a str]) -> Option<(&'a [&'a str], Resource)> {
    let (project, rest) = segments.split_at_checked(2)?;
    let resource = match rest {
        [] => Resource::Project,
        ["pull", number, ..] => Resource::Change(number.parse().ok()?),
        ["actions", "runs", number, ..] => Resource::Pipeline(number.parse().ok()?),
        ["commit", hash, ..] => super::parse_commit(hash)?,
        _ => return None,
    };
    Some((project, resource))
}

/// GitHub's own hosts have their API on a host beside them, and Enterprise Server under a path.
pub fn api_base(forge: &Forge, subject: &Subject) -> String {
    match forge.at.url.authority() {
        host if host == "github.com" || host.ends_with(".ghe.com") => {
            format!("https://api.{host}/repos/{}", subject.project)
        }
        _ => format!("{}/api/v3/repos/{}", forge.at.url, subject.project),
    }
}

pub fn observe(api: &mut Api, subject: &Subject) -> Result<Observation, Problem> {
    match &subject.resource {
        Resource::Change(number) => {
            let Pull { title: text, state, draft, merged, head } = api.get(&format!("/pulls/{number}"))?;
            let state = match &*state {
                _ if merged => ChangeState::Merged,
                "closed" => ChangeState::Closed,
                _ if draft => ChangeState::Draft,
                _ => ChangeState::Open,
            };
            let title = title(&text);
            let pipeline = checks::sum_up(api, &head.sha)?;
            Ok(Observation { kind: EvidenceKind::Change, title, state: Some(state), commit: Some(head.sha), pipeline })
        }
        Resource::Commit(hash) => {
            // The page's size is that of its list of files, which is not needed.
            let Commit { sha, commit } = api.get(&format!("/commits/{hash}?per_page=1"))?;
            let title = title(&commit.message);
            let pipeline = checks::sum_up(api, &sha)?;
            Ok(Observation { kind: EvidenceKind::Commit, title, state: None, commit: Some(sha), pipeline })
        }
        Resource::Pipeline(id) => {
            let run: Run = api.get(&format!("/actions/runs/{id}"))?;
            // A fork's branch is not the one of that name here.
            let is_here = run.head_repository.is_some_and(|it| it.full_name.eq_ignore_ascii_case(&subject.project));
            let branch: Option<Branch> = match run.head_branch {
                Some(name) if is_here => api.find(&format!("/branches/{}", segment(&name)))?,
                _ => None,
            };
            let commit = branch.map(|branch| branch.commit.sha);
            let state = pipeline_state(run.conclusion.or(run.status).as_deref().unwrap_or_default());
            let id = format!("{id}.{}", run.run_attempt.unwrap_or(1));
            let ended_at = state.has_ended().then_some(run.updated_at);
            let pipeline = Some(Pipeline { id, state, commit: run.head_sha, ended_at });
            Ok(Observation {
                kind: EvidenceKind::Pipeline,
                title: run.name.as_deref().and_then(title),
                state: None,
                commit,
                pipeline,
            })
        }
        Resource::Project => {
            let title = title(&api.get::<Repository>("")?.full_name);
            Ok(Observation { kind: EvidenceKind::Project, title, state: None, commit: None, pipeline: None })
        }
    }
}
