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
    committed_date: Option<Time>,
    last_pipeline: Option<Pipeline>,
}

/// A merge request gets a new one with each push.
#[derive(Deserialize)]
struct Version {
    head_commit_sha: Option<String>,
    created_at: Time,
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
    created_at: Option<Time>,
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
    format!("{}{}/api/v4/projects/{}", forge.at.url, forge.under, segment(&subject.project))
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
    let pipeline: Pipeline = api.get(&format!("/pipelines/{}", summary.id))?;
    // Even if a merge train ran it, it tested this very commit.
    Ok(Some(as_test_of(pipeline.sha.clone(), &pipeline)))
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
    let commit = source_commit(api, pipeline)?.unwrap_or(pipeline.sha.clone());
    Ok(as_test_of(commit, pipeline))
}

fn as_test_of(commit: String, pipeline: &Pipeline) -> api::Pipeline {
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
    api::Pipeline { id: pipeline.id.to_string(), state, commit, ended_at: pipeline.finished_at }
}

/// The commit of a merge request that a pipeline tests, if the pipeline runs on one that GitLab made for it.
fn source_commit(api: &mut Api, pipeline: &Pipeline) -> Result<Option<String>, Problem> {
    let Some((number, kind)) = merge_request(pipeline).filter(|(_, kind)| *kind != "head") else { return Ok(None) };
    // A merged-results pipeline runs on a merge, whose second parent is the source.
    if kind == "merge"
        && let Some(merge) = api.find::<Commit>(&format!("/repository/commits/{}", segment(&pipeline.sha)))?
        && let [_, source] = &merge.parent_ids[..]
    {
        return Ok(Some(source.clone()));
    }
    // A merge train squashes or rebases first, so the source is no parent, and the API does not name it.
    match pipeline.created_at {
        Some(created_at) => head_at(api, number, created_at),
        None => Ok(None),
    }
}

/// The commit that a merge request was at, at some time. None if that cannot be told.
fn head_at(api: &mut Api, number: u64, time: Time) -> Result<Option<String>, Problem> {
    if api.has_token() {
        let newest_first = api.find::<Vec<Version>>(&format!("/merge_requests/{number}/versions?per_page=100"))?;
        let current = newest_first.into_iter().flatten().find(|version| version.created_at <= time);
        return Ok(current.and_then(|version| version.head_commit_sha));
    }
    // Versions are shown to nobody without a token, so the newest commit's own date has to do.
    let Some(head) = api.get::<MergeRequest>(&format!("/merge_requests/{number}"))?.sha else { return Ok(None) };
    let commit = api.find::<Commit>(&format!("/repository/commits/{}", segment(&head)))?;
    Ok(commit.and_then(|commit| commit.committed_date).filter(|date| *date <= time).map(|_| head))
}
