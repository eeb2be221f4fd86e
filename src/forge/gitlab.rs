//! GitLab's REST API, version 4.

use serde::Deserialize;

use super::http::{Api, segment};
use super::{Forge, Problem, Resource, Subject, title};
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

/// Splits a link's path into that of its project, and what it points at there.
///
/// A project may be in groups to any depth. `/-/` ends its path, though old links lack that.
pub fn parse_path<'a>(segments: &'a [&'a str]) -> Option<(&'a [&'a str], Resource)> {
    let resource = |rest: &[&str]| match rest {
        ["merge_requests", number, ..] => number.parse().ok().map(Resource::Change),
        ["pipelines", number, ..] => number.parse().ok().map(Resource::Pipeline),
        ["commit", hash, ..] => super::parse_commit(hash),
        _ => None,
    };
    match segments.iter().position(|segment| *segment == "-") {
        Some(at) => Some((&segments[..at], resource(&segments[at + 1..])?)),
        None => {
            let old = (2..segments.len()).find_map(|at| Some((&segments[..at], resource(&segments[at..])?)));
            old.or(Some((segments, Resource::Project)))
        }
    }
}

pub fn api_base(forge: &Forge, subject: &Subject) -> String {
    format!("{}/api/v4/projects/{}", forge.at.url, segment(&subject.project))
}

pub fn observe(api: &mut Api, subject: &Subject) -> Result<Observation, Problem> {
    match &subject.resource {
        Resource::Project => {
            let project: Project = api.get("")?;
            let newest: Option<Commit> = match &project.default_branch {
                Some(name) => api.find(&format!("/repository/commits/{}", segment(name)))?,
                None => None,
            };
            let pipeline = match &newest {
                Some(commit) => pipeline_of(api, commit)?,
                None => None,
            };
            let title = title(&project.name_with_namespace);
            let commit = newest.map(|commit| commit.id);
            Ok(Observation { kind: EvidenceKind::Project, title, state: None, commit, pipeline })
        }
        Resource::Commit(hash) => {
            let commit: Commit = api.get(&format!("/repository/commits/{hash}"))?;
            let title = title(&commit.title);
            let pipeline = pipeline_of(api, &commit)?;
            Ok(Observation { kind: EvidenceKind::Commit, title, state: None, commit: Some(commit.id), pipeline })
        }
        Resource::Change(number) => {
            let request: MergeRequest = api.get(&format!("/merge_requests/{number}"))?;
            let state = match &*request.state {
                "merged" => ChangeState::Merged,
                "closed" => ChangeState::Closed,
                _ if request.draft => ChangeState::Draft,
                _ => ChangeState::Open,
            };
            let pipeline = request.head_pipeline.map(|pipeline| convert_pipeline(api, &pipeline)).transpose()?;
            let title = title(&request.title);
            let commit = request.sha;
            Ok(Observation { kind: EvidenceKind::Change, title, state: Some(state), commit, pipeline })
        }
        Resource::Pipeline(id) => {
            let pipeline: Pipeline = api.get(&format!("/pipelines/{id}"))?;
            let title = title(pipeline.name.as_ref().unwrap_or(&pipeline.reference));
            let commit = head_commit(api, &pipeline)?;
            Ok(Observation {
                kind: EvidenceKind::Pipeline,
                title,
                state: None,
                commit,
                pipeline: Some(convert_pipeline(api, &pipeline)?),
            })
        }
    }
}

/// It is fetched by itself, because the copy inside a commit does not say when it ended.
fn pipeline_of(api: &mut Api, commit: &Commit) -> Result<Option<api::Pipeline>, Problem> {
    let Some(summary) = &commit.last_pipeline else { return Ok(None) };
    let pipeline = api.get(&format!("/pipelines/{}", summary.id))?;
    convert_pipeline(api, &pipeline).map(Some)
}

/// The number of the merge request that a pipeline is for, and the last segment of its ref.
fn merge_request(pipeline: &Pipeline) -> Option<(u64, &str)> {
    let (number, kind) = pipeline.reference.strip_prefix("refs/merge-requests/")?.split_once('/')?;
    Some((number.parse().ok()?, kind))
}

/// The commit that the merge request, tag or branch of a pipeline is at now.
fn head_commit(api: &mut Api, pipeline: &Pipeline) -> Result<Option<String>, Problem> {
    Ok(match merge_request(pipeline) {
        Some((number, _)) => api.find::<MergeRequest>(&format!("/merge_requests/{number}"))?.and_then(|it| it.sha),
        None if pipeline.tag => Some(pipeline.sha.clone()),
        None => api
            .find::<Branch>(&format!("/repository/branches/{}", segment(&pipeline.reference)))?
            .map(|it| it.commit.id),
    })
}

fn convert_pipeline(api: &mut Api, pipeline: &Pipeline) -> Result<api::Pipeline, Problem> {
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
