//! A task's links, and what a forge said of them.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::tolerant;
use crate::model::message::Sender;
use crate::model::task::TaskRef;
use crate::model::{Name, Time, words};

words! {
    EvidenceKind {
        Project = "project",
        /// A merge request or a pull request.
        Change = "change",
        Commit = "commit",
        /// A pipeline or a workflow run.
        Pipeline = "pipeline",
    }
}

words! {
    ChangeState { Draft = "draft", Open = "open", Merged = "merged", Closed = "closed" }
}

words! {
    PipelineState {
        Pending = "pending",
        Running = "running",
        /// It waits for somebody to start or approve a job.
        Manual = "manual",
        Passed = "passed",
        Failed = "failed",
        Cancelled = "cancelled",
        Skipped = "skipped",
        /// The forge gave a state that this program does not know.
        Unknown = "unknown",
    }
}

impl PipelineState {
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Passed | Self::Failed | Self::Cancelled | Self::Skipped)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Pipeline {
    /// Tells one pipeline of a link from the next.
    pub id: String,
    pub state: PipelineState,
    /// The commit that it tests.
    pub commit: String,
    pub ended_at: Option<Time>,
}

/// What a forge said of a link.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Observation {
    pub kind: EvidenceKind,
    pub title: Option<String>,
    /// For a change.
    pub state: Option<ChangeState>,
    /// The newest commit of the change or branch, or the commit that is linked.
    pub commit: Option<String>,
    pub pipeline: Option<Pipeline>,
}

impl Observation {
    /// Whether the pipeline tests a commit that is no longer the newest.
    pub fn is_outdated(&self) -> bool {
        self.pipeline.as_ref().zip(self.commit.as_ref()).is_some_and(|(pipeline, newest)| pipeline.commit != *newest)
    }

    /// The state in a few words, none of them the forge's own.
    pub fn summary(&self) -> String {
        let mut parts = Vec::new();
        if let Some(state) = self.state {
            parts.push(state.to_string());
        }
        if let Some(pipeline) = &self.pipeline {
            let age = if self.is_outdated() { " (outdated)" } else { "" };
            parts.push(format!("pipeline {} at {:.8}{age}", pipeline.state, pipeline.commit));
        } else if let Some(commit) = &self.commit {
            parts.push(format!("at {commit:.8}"));
        }
        if parts.is_empty() { self.kind.to_string() } else { parts.join(", ") }
    }
}

/// A link on a task, with the board's copy of its state. The forge is the authority, and no state accepts a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Evidence {
    pub url: String,
    pub linked_by: Name,
    /// Who that is to the reader. It is left out of a handoff's copy.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "tolerant::or_none")]
    pub sender: Option<Sender>,
    /// Null if nobody has fetched it.
    #[serde(default, deserialize_with = "tolerant::or_none")]
    pub observed: Option<Observation>,
    /// When the server was last told `observed`, and by whom.
    pub reported_at: Option<Time>,
    pub reported_by: Option<Name>,
    /// Its pipeline is for an older commit.
    pub outdated: bool,
    /// Why the latest attempt to fetch it failed.
    pub problem: Option<String>,
}

/// The outcome of fetching a link: one of `observed` and `problem`.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct EvidenceReport {
    pub url: String,
    pub observed: Option<Observation>,
    pub problem: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
pub struct LinkFilter {
    /// As it stands in the links, with its port if they have one.
    pub host: String,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct OpenLink {
    pub board: Name,
    pub task: TaskRef,
    pub evidence: Evidence,
}

/// The links of the newest 500 unfinished tasks of each board that have any.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct OpenLinks {
    pub links: Vec<OpenLink>,
}
