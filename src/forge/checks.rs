//! Summing up a GitHub commit's workflow runs, check runs and statuses as one pipeline.
//!
//! Workflow runs and check runs overlap, since each job of a run is a check. Both are read, because a fine-grained token
//! cannot read checks, other apps' checks belong to no run, and only the runs show which checks have been superseded.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::Problem;
use super::http::{Api, segment};
use crate::api::Pipeline;
use crate::api::PipelineState::{self, Cancelled, Failed, Manual, Passed, Pending, Running, Skipped, Unknown};
use crate::model::Time;

const MAX_PAGES: u32 = 10;
/// The first of these that any check has is the state of them all.
const PRECEDENCE: [PipelineState; 8] = [Running, Pending, Failed, Manual, Unknown, Cancelled, Passed, Skipped];
const ACTIONS_APP: &str = "github-actions";

#[derive(Deserialize)]
struct Page<T> {
    #[serde(alias = "workflow_runs", alias = "check_runs", alias = "statuses")]
    items: Vec<T>,
    total_count: usize,
}

struct List<T> {
    items: Vec<T>,
    /// GitHub has more than were read.
    is_cut_short: bool,
}

#[derive(Deserialize)]
struct WorkflowRun {
    id: u64,
    workflow_id: u64,
    event: String,
    /// Or the tag.
    head_branch: Option<String>,
    check_suite_id: Option<u64>,
    status: Option<String>,
    conclusion: Option<String>,
    /// Of its latest attempt.
    run_started_at: Option<Time>,
    updated_at: Time,
}

#[derive(Deserialize)]
struct CheckRun {
    id: u64,
    name: String,
    app: Option<App>,
    check_suite: Option<Suite>,
    status: String,
    conclusion: Option<String>,
    completed_at: Option<Time>,
}

#[derive(Deserialize, PartialEq)]
struct App {
    slug: Option<String>,
}

#[derive(Deserialize)]
struct Suite {
    id: u64,
}

/// GitHub itself lists only the latest of each context.
#[derive(Deserialize)]
struct Status {
    state: String,
    updated_at: Time,
}

/// `word` is a conclusion if there is one, and otherwise a status.
pub fn pipeline_state(word: &str) -> PipelineState {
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

impl WorkflowRun {
    fn state(&self) -> PipelineState {
        pipeline_state(self.conclusion.as_deref().or(self.status.as_deref()).unwrap_or_default())
    }

    /// Whether it has tested the commit, or still may.
    fn is_telling(&self) -> bool {
        !matches!(self.state(), Cancelled | Skipped)
    }

    /// Of two runs in one concurrency group GitHub may cancel either, whatever their events. But it also calls a run
    /// cancelled that has timed out, so only one that the other outlasted gives way.
    fn gives_way_to(&self, other: &WorkflowRun) -> bool {
        let is_earlier = (self.run_started_at, self.id) < (other.run_started_at, other.id);
        let is_repeated = is_earlier && self.event == other.event && self.head_branch == other.head_branch;
        let was_displaced = match self.state() {
            Skipped => true,
            Cancelled => !other.state().has_ended() || other.updated_at >= self.updated_at,
            _ => false,
        };
        self.workflow_id == other.workflow_id && other.is_telling() && (is_repeated || was_displaced)
    }

    fn is_superseded(&self, all: &[WorkflowRun]) -> bool {
        all.iter().any(|other| self.gives_way_to(other))
    }
}

impl CheckRun {
    fn state(&self) -> PipelineState {
        pipeline_state(self.conclusion.as_deref().unwrap_or(&self.status))
    }

    fn is_job_of(&self, run: &WorkflowRun) -> bool {
        self.check_suite.as_ref().is_some_and(|suite| run.check_suite_id == Some(suite.id))
    }

    fn is_superseded(&self, all: &[CheckRun], runs: &[WorkflowRun]) -> bool {
        if let Some(run) = runs.iter().find(|run| self.is_job_of(run)) {
            // A later run may have other jobs, as when a label started it. So a failure stands until that job runs again.
            let runs_it_again = |later: &WorkflowRun| {
                all.iter().any(|job| job.is_job_of(later) && job.name == self.name && job.state() != Skipped)
            };
            return runs
                .iter()
                .any(|later| run.gives_way_to(later) && (self.state() != Failed || runs_it_again(later)));
        }
        // Two workflows may each have a job of one name, and one's success must not hide the other's failure.
        let is_job = self.app.as_ref().is_some_and(|app| app.slug.as_deref() == Some(ACTIONS_APP));
        let is_repeated =
            all.iter().any(|other| other.id > self.id && other.name == self.name && other.app == self.app);
        is_repeated && (!is_job || self.state() == Cancelled)
    }
}

/// `path` ends in `?` or `&`.
fn read_list<T: DeserializeOwned>(api: &mut Api, path: &str) -> Result<List<T>, Problem> {
    let mut list = List { items: Vec::new(), is_cut_short: false };
    for number in 1..=MAX_PAGES {
        let (page, has_next) = api.page::<Page<T>>(&format!("{path}per_page=100&page={number}"))?;
        list.items.extend(page.items);
        // A search for runs ends at 1,000, with no link to a further page.
        list.is_cut_short = number == MAX_PAGES && (has_next || page.total_count > list.items.len());
        if !has_next {
            break;
        }
    }
    Ok(list)
}

/// None if the commit has no checks: GitHub's own summary would call that pending, so it is not used.
pub fn sum_up(api: &mut Api, commit: &str) -> Result<Option<Pipeline>, Problem> {
    let hash = segment(commit);
    let runs = api.if_allowed("runs", |api| read_list(api, &format!("/actions/runs?head_sha={hash}&")))?;
    let checks = api.if_allowed("checks", |api| read_list(api, &format!("/commits/{hash}/check-runs?")))?;
    if runs.is_none() && checks.is_none() {
        return Err(Problem::lasting("The token may not read workflow runs. Give it read access to Actions."));
    }
    let statuses = api.if_allowed("statuses", |api| read_list(api, &format!("/commits/{hash}/status?")))?;
    let statuses: List<Status> = statuses
        .ok_or_else(|| Problem::lasting("The token may not read statuses. Give it read access to Commit statuses."))?;
    let runs: List<WorkflowRun> = runs.unwrap_or(List { items: Vec::new(), is_cut_short: false });
    let checks: List<CheckRun> = checks.unwrap_or(List { items: Vec::new(), is_cut_short: false });

    let current_runs = runs.items.iter().filter(|run| !run.is_superseded(&runs.items));
    let current_checks = checks.items.iter().filter(|check| !check.is_superseded(&checks.items, &runs.items));
    let mut outcomes: Vec<(PipelineState, Option<Time>)> = Vec::new();
    outcomes.extend(current_runs.map(|run| (run.state(), Some(run.updated_at))));
    outcomes.extend(current_checks.map(|check| (check.state(), check.completed_at)));
    outcomes.extend(statuses.items.iter().map(|status| (pipeline_state(&status.state), Some(status.updated_at))));
    if runs.is_cut_short || checks.is_cut_short || statuses.is_cut_short {
        // One of those that were not read may have failed.
        outcomes.push((Unknown, None));
    }

    let state = PRECEDENCE.into_iter().find(|state| outcomes.iter().any(|(found, _)| found == state));
    let ended_at = outcomes.iter().filter_map(|(_, at)| *at).max();
    Ok(state.map(|state| Pipeline {
        id: commit.to_owned(),
        state,
        commit: commit.to_owned(),
        ended_at: ended_at.filter(|_| state.has_ended()),
    }))
}
