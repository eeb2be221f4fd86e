//! GitLab's REST API, version 4.

use serde::Deserialize;

use super::http::{Api, segment};
use super::{Forge, Part, Problem, Subject, title};
use crate::api::{self, ChangeState, EvidenceKind, Observation, PipelineState};
use crate::model::Time;

#[derive(Deserialize)]
struct Project {
    name_with_namespace: String,
    default_branch: Option<String>,
}

#[derive(Deserialize)]
struct MergeRequest {
    title: String,
    state: String,
    #[serde(default)]
    draft: bool,
    sha: Option<String>,
    head_pipeline: Option<Pipeline>,
}

#[derive(Deserialize)]
struct Commit {
    id: String,
    title: String,
    #[serde(default)]
    parent_ids: Vec<String>,
    last_pipeline: Option<Pipeline>,
}

#[derive(Deserialize)]
struct Branch {
    commit: Commit,
}

#[derive(Deserialize)]
struct Pipeline {
    id: u64,
    sha: String,
    #[serde(rename = "ref")]
    reference: String,
    status: String,
    name: Option<String>,
    #[serde(default)]
    tag: bool,
    finished_at: Option<Time>,
}

/// A project may be in groups to any depth. `/-/` ends its path, though old links lack that.
pub fn read<'a>(segments: &'a [&'a str]) -> Option<(&'a [&'a str], Part)> {
    let part = |rest: &[&str]| match rest {
        ["merge_requests", number, ..] => number.parse().ok().map(Part::Change),
        ["pipelines", number, ..] => number.parse().ok().map(Part::Pipeline),
        ["commit", hash, ..] => super::commit(hash),
        _ => None,
    };
    match segments.iter().position(|segment| *segment == "-") {
        Some(at) => Some((&segments[..at], part(&segments[at + 1..])?)),
        None => {
            let old = (2..segments.len()).find_map(|at| Some((&segments[..at], part(&segments[at..])?)));
            old.or(Some((segments, Part::Project)))
        }
    }
}

pub fn base(forge: &Forge, subject: &Subject) -> String {
    format!("{}/api/v4/projects/{}", forge.at.url, segment(&subject.project))
}

pub fn observe(api: &mut Api, subject: &Subject) -> Result<Observation, Problem> {
    match &subject.part {
        Part::Project => {
            let project: Project = api.get("")?;
            let newest =
                project.default_branch.map(|name| api.find(&format!("/repository/commits/{}", segment(&name))));
            let (commit, pipeline) = newest.transpose()?.flatten().map(|it| tested(api, it)).transpose()?.unzip();
            let (title, pipeline) = (title(&project.name_with_namespace), pipeline.flatten());
            Ok(Observation { kind: EvidenceKind::Project, title, state: None, commit, pipeline })
        }
        Part::Commit(hash) => {
            let commit: Commit = api.get(&format!("/repository/commits/{hash}"))?;
            let (title, (commit, pipeline)) = (title(&commit.title), tested(api, commit)?);
            Ok(Observation { kind: EvidenceKind::Commit, title, state: None, commit: Some(commit), pipeline })
        }
        Part::Change(number) => {
            let request: MergeRequest = api.get(&format!("/merge_requests/{number}"))?;
            let state = match &*request.state {
                "merged" => ChangeState::Merged,
                "closed" => ChangeState::Closed,
                _ if request.draft => ChangeState::Draft,
                _ => ChangeState::Open,
            };
            let pipeline = request.head_pipeline.map(|pipeline| ours(api, &pipeline)).transpose()?;
            let (title, commit) = (title(&request.title), request.sha);
            Ok(Observation { kind: EvidenceKind::Change, title, state: Some(state), commit, pipeline })
        }
        Part::Pipeline(id) => {
            let pipeline: Pipeline = api.get(&format!("/pipelines/{id}"))?;
            let (title, commit) =
                (title(pipeline.name.as_ref().unwrap_or(&pipeline.reference)), newest(api, &pipeline)?);
            Ok(Observation {
                kind: EvidenceKind::Pipeline,
                title,
                state: None,
                commit,
                pipeline: Some(ours(api, &pipeline)?),
            })
        }
    }
}

/// A commit's own copy of its pipeline does not say when that ended.
fn tested(api: &mut Api, commit: Commit) -> Result<(String, Option<api::Pipeline>), Problem> {
    let whole = commit.last_pipeline.map(|brief| api.get(&format!("/pipelines/{}", brief.id))).transpose()?;
    Ok((commit.id, whole.map(|pipeline| ours(api, &pipeline)).transpose()?))
}

/// The number of the merge request that a pipeline is for, and the last part of its ref.
fn merge_request(pipeline: &Pipeline) -> Option<(u64, &str)> {
    let (number, kind) = pipeline.reference.strip_prefix("refs/merge-requests/")?.split_once('/')?;
    Some((number.parse().ok()?, kind))
}

fn newest(api: &mut Api, pipeline: &Pipeline) -> Result<Option<String>, Problem> {
    Ok(match merge_request(pipeline) {
        Some((number, _)) => api.find::<MergeRequest>(&format!("/merge_requests/{number}"))?.and_then(|it| it.sha),
        None if pipeline.tag => Some(pipeline.sha.clone()),
        None => api
            .find::<Branch>(&format!("/repository/branches/{}", segment(&pipeline.reference)))?
            .map(|it| it.commit.id),
    })
}

fn ours(api: &mut Api, pipeline: &Pipeline) -> Result<api::Pipeline, Problem> {
    let state = match &*pipeline.status {
        "created" | "waiting_for_resource" | "waiting_for_callback" | "preparing" | "pending" | "scheduled" => {
            PipelineState::Pending
        }
        "running" | "canceling" => PipelineState::Running,
        "manual" => PipelineState::Manual,
        "success" => PipelineState::Passed,
        "failed" => PipelineState::Failed,
        "canceled" => PipelineState::Cancelled,
        "skipped" => PipelineState::Skipped,
        _ => PipelineState::Unknown,
    };
    let mut commit = pipeline.sha.clone();
    // A merged-results pipeline runs on a commit of its own, whose second parent is the one that it tests.
    if merge_request(pipeline).is_some_and(|(_, kind)| kind != "head")
        && let Some(merge) = api.find::<Commit>(&format!("/repository/commits/{}", segment(&commit)))?
        && let [_, source] = &merge.parent_ids[..]
    {
        commit = source.clone();
    }
    Ok(api::Pipeline { id: pipeline.id.to_string(), state, commit, ended_at: pipeline.finished_at })
}
