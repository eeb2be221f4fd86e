//! GitHub's REST API. A commit has no one pipeline there, so its check runs and statuses are summed up as one.

use serde::Deserialize;

use super::http::{Api, segment};
use super::{Forge, Part, Problem, Subject, title};
use crate::api::PipelineState::{self, Cancelled, Failed, Manual, Passed, Pending, Running, Skipped, Unknown};
use crate::api::{ChangeState, EvidenceKind, Observation, Pipeline};
use crate::model::Time;

const MOST_PAGES: u32 = 10;
/// The first of these that any check has is the state of them all.
const PRECEDENCE: [PipelineState; 8] = [Running, Pending, Failed, Manual, Unknown, Cancelled, Passed, Skipped];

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

/// A page of either kind.
#[derive(Deserialize)]
struct Checks {
    #[serde(alias = "statuses")]
    check_runs: Vec<Check>,
}

#[derive(Deserialize)]
struct Check {
    #[serde(alias = "state")]
    status: String,
    conclusion: Option<String>,
    completed_at: Option<Time>,
    updated_at: Option<Time>,
}

pub fn read<'a>(segments: &'a [&'a str]) -> Option<(&'a [&'a str], Part)> {
    let (project, rest) = segments.split_at_checked(2)?;
    let part = match rest {
        [] => Part::Project,
        ["pull", number, ..] => Part::Change(number.parse().ok()?),
        ["actions", "runs", number, ..] => Part::Pipeline(number.parse().ok()?),
        ["commit", hash, ..] => super::commit(hash)?,
        _ => return None,
    };
    Some((project, part))
}

/// GitHub's own hosts have their API on a host beside them, and Enterprise Server under a path.
pub fn base(forge: &Forge, subject: &Subject) -> String {
    match forge.at.url.authority() {
        host if host == "github.com" || host.ends_with(".ghe.com") => {
            format!("https://api.{host}/repos/{}", subject.project)
        }
        _ => format!("{}/api/v3/repos/{}", forge.at.url, subject.project),
    }
}

pub fn observe(api: &mut Api, subject: &Subject) -> Result<Observation, Problem> {
    match &subject.part {
        Part::Change(number) => {
            let Pull { title: text, state, draft, merged, head } = api.get(&format!("/pulls/{number}"))?;
            let state = match &*state {
                _ if merged => ChangeState::Merged,
                "closed" => ChangeState::Closed,
                _ if draft => ChangeState::Draft,
                _ => ChangeState::Open,
            };
            let (title, pipeline) = (title(&text), checks(api, &head.sha)?);
            Ok(Observation { kind: EvidenceKind::Change, title, state: Some(state), commit: Some(head.sha), pipeline })
        }
        Part::Commit(hash) => {
            // The page's size is that of its list of files, which is not needed.
            let Commit { sha, commit } = api.get(&format!("/commits/{hash}?per_page=1"))?;
            let (title, pipeline) = (title(&commit.message), checks(api, &sha)?);
            Ok(Observation { kind: EvidenceKind::Commit, title, state: None, commit: Some(sha), pipeline })
        }
        Part::Pipeline(id) => {
            let run: Run = api.get(&format!("/actions/runs/{id}"))?;
            // A fork's branch is not the one of that name here.
            let is_here = run.head_repository.is_some_and(|it| it.full_name.eq_ignore_ascii_case(&subject.project));
            let branch =
                run.head_branch.filter(|_| is_here).map(|name| api.find(&format!("/branches/{}", segment(&name))));
            let commit = branch.transpose()?.flatten().map(|branch: Branch| branch.commit.sha);
            let state = state(run.conclusion.or(run.status).as_deref().unwrap_or_default());
            let (id, ended_at) =
                (format!("{id}.{}", run.run_attempt.unwrap_or(1)), state.has_ended().then_some(run.updated_at));
            let pipeline = Some(Pipeline { id, state, commit: run.head_sha, ended_at });
            Ok(Observation {
                kind: EvidenceKind::Pipeline,
                title: run.name.as_deref().and_then(title),
                state: None,
                commit,
                pipeline,
            })
        }
        Part::Project => {
            let title = title(&api.get::<Repository>("")?.full_name);
            Ok(Observation { kind: EvidenceKind::Project, title, state: None, commit: None, pipeline: None })
        }
    }
}

/// For a conclusion if there is one, and otherwise a status.
fn state(word: &str) -> PipelineState {
    match word {
        "queued" | "requested" | "pending" => Pending,
        "in_progress" => Running,
        "waiting" | "action_required" => Manual,
        "success" | "neutral" => Passed,
        "failure" | "error" | "timed_out" | "startup_failure" => Failed,
        "cancelled" | "stale" => Cancelled,
        "skipped" => Skipped,
        _ => Unknown,
    }
}

/// None if the commit has no checks. The combined status calls that pending, so its own state is not used.
fn checks(api: &mut Api, commit: &str) -> Result<Option<Pipeline>, Problem> {
    let (mut states, mut ended_at) = (Vec::new(), None);
    for list in ["check-runs", "status"] {
        for number in 1..=MOST_PAGES {
            let (page, has_next) =
                api.page::<Checks>(&format!("/commits/{}/{list}?per_page=100&page={number}", segment(commit)))?;
            for check in page.check_runs {
                states.push(state(&check.conclusion.unwrap_or(check.status)));
                ended_at = ended_at.max(check.completed_at.or(check.updated_at));
            }
            if !has_next {
                break;
            }
            // What is not read may have failed.
            states.extend((number == MOST_PAGES).then_some(Unknown));
        }
    }
    Ok(PRECEDENCE.into_iter().find(|state| states.contains(state)).map(|state| Pipeline {
        id: commit.to_owned(),
        state,
        commit: commit.to_owned(),
        ended_at: ended_at.filter(|_| state.has_ended()),
    }))
}
