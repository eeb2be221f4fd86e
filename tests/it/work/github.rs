//! Links to GitHub. Each scene gives back its stand-in, which `github_description` holds to GitHub's own description.

use serde_json::{Value, json};

use super::ann_at_work;
use super::evidence::{ENDED, NEW, OLD, added, gist, link};
use super::forge::{Forge, TOKEN};
use crate::machine::{Machine, Run, until};
use crate::real_forges;

pub const HUB: &str = "/api/v3/repos/acme/shop";
pub const PULL: &str = "/acme/shop/pull/5";
pub const SCENES: [fn() -> Forge; 3] = [each_kind_of_link, superseded_runs, tokens_that_may_read_less];

/// Its check suite has the same number.
pub fn run(id: u32, workflow: u32, event: &str, outcome: &str) -> Value {
    let mut run = json!({"id": id, "workflow_id": workflow, "event": event, "check_suite_id": id, "run_started_at": ENDED,
                         "updated_at": ENDED});
    set_outcome(&mut run, outcome);
    run
}

pub fn check(id: u32, app: &str, suite: u32, outcome: &str) -> Value {
    let mut check = json!({"id": id, "name": "test", "app": {"slug": app}, "check_suite": {"id": suite}});
    set_outcome(&mut check, outcome);
    check["completed_at"] = if check["conclusion"].is_null() { json!(null) } else { json!(ENDED) };
    check
}

fn job(id: u32, run: u32, outcome: &str) -> Value {
    check(id, "github-actions", run, outcome)
}

fn set_outcome(item: &mut Value, outcome: &str) {
    let is_under_way = ["queued", "in_progress", "waiting", "requested", "pending"].contains(&outcome);
    item["status"] = json!(if is_under_way { outcome } else { "completed" });
    item["conclusion"] = if is_under_way { json!(null) } else { json!(outcome) };
}

pub fn serve_checks(forge: &Forge, commit: &str, runs: &[Value], checks: &[Value], statuses: &[Value]) {
    forge.serve_pages(&format!("{HUB}/actions/runs?head_sha={commit}"), "workflow_runs", runs);
    forge.serve_pages(&format!("{HUB}/commits/{commit}/check-runs"), "check_runs", checks);
    forge.serve_pages(&format!("{HUB}/commits/{commit}/status"), "statuses", statuses);
}

pub fn serve_open_pull(forge: &Forge, number: u32) {
    let pull = json!({"title": "Retry", "state": "open", "draft": false, "merged": false, "head": {"sha": NEW}});
    forge.serve(&format!("{HUB}/pulls/{number}"), pull);
    serve_checks(forge, NEW, &[run(1, 1, "pull_request", "success")], &[job(1, 1, "success")], &[]);
}

/// As GitHub answers a fine-grained token.
fn forbid(forge: &Forge, list: &str) {
    let refusal = json!({"message": "Resource not accessible by personal access token"});
    forge.reply(&format!("{HUB}{list}per_page=100&page=1"), 403, &[], refusal);
}

pub fn pipeline_of_pull(machine: &Machine, forge: &Forge) -> Value {
    let mut evidence = link(machine, forge, PULL);
    assert_eq!(evidence["problem"], json!(null));
    evidence["observed"]["pipeline"]["state"].take()
}

fn each_kind_of_link() -> Forge {
    let machine = ann_at_work();
    let forge = added(&machine, &["--kind", "GitHub"]);
    forge.serve(HUB, json!({"full_name": "acme/shop"}));
    assert_eq!(gist(&link(&machine, &forge, "/acme/shop")), "project - - - false");

    let merged = json!({"title": "Retry", "state": "closed", "merged": true, "head": {"sha": NEW}});
    forge.serve(&format!("{HUB}/pulls/5"), merged);
    let jobs: Vec<Value> = (0..=200).map(|id| job(id, 1, if id == 200 { "timed_out" } else { "success" })).collect();
    serve_checks(&forge, NEW, &[], &jobs, &[]);
    assert_eq!(gist(&link(&machine, &forge, "/acme/shop/pull/5/files")), "change merged failed bbbb false");

    let commit = json!({"sha": OLD, "commit": {"message": "Retry\n\nAt length"}});
    forge.serve(&format!("{HUB}/commits/{OLD}?per_page=1"), commit);
    for (checks, statuses, expected) in [
        (vec![], vec![], "commit - - - false"),
        (vec![job(1, 1, "success"), job(2, 1, "skipped")], vec![], "commit - passed aaaa false"),
        (vec![job(1, 1, "failure"), job(2, 1, "in_progress")], vec![], "commit - running aaaa false"),
        (
            vec![job(1, 1, "success")],
            vec![json!({"state": "error", "updated_at": ENDED})],
            "commit - failed aaaa false",
        ),
        (vec![job(1, 1, "success"); 1001], vec![], "commit - unknown aaaa false"),
    ] {
        serve_checks(&forge, OLD, &[], &checks, &statuses);
        assert_eq!(gist(&link(&machine, &forge, &format!("/acme/shop/commit/{OLD}"))), expected);
    }

    let workflow = json!({"name": "CI", "status": "completed", "conclusion": "success", "head_sha": OLD, "head_branch": "fix",
                          "head_repository": {"full_name": "Acme/Shop"}, "run_attempt": 2, "updated_at": ENDED});
    forge.serve(&format!("{HUB}/actions/runs/99"), workflow);
    assert_eq!(gist(&link(&machine, &forge, "/acme/shop/actions/runs/99")), "pipeline - passed aaaa false");
    forge.serve(&format!("{HUB}/branches/fix"), json!({"commit": {"sha": NEW}}));
    assert_eq!(gist(&link(&machine, &forge, "/acme/shop/actions/runs/99/job/1")), "pipeline - passed aaaa true");
    forge
}

fn superseded_runs() -> Forge {
    let machine = ann_at_work();
    let forge = added(&machine, &["--kind", "github"]);
    serve_open_pull(&forge, 5);
    // Two runs, each with its workflow, event and outcome, and what they come to.
    for (first, second, expected) in [
        ((1, "pull_request", "cancelled"), (1, "pull_request", "success"), "passed"),
        ((1, "pull_request", "success"), (1, "pull_request", "cancelled"), "passed"),
        ((1, "pull_request", "failure"), (1, "pull_request", "success"), "passed"),
        ((1, "pull_request", "success"), (1, "pull_request", "failure"), "failed"),
        ((1, "pull_request", "failure"), (1, "pull_request", "skipped"), "failed"),
        ((1, "pull_request", "cancelled"), (1, "pull_request", "skipped"), "cancelled"),
        ((1, "pull_request", "cancelled"), (1, "pull_request", "queued"), "pending"),
        ((1, "push", "cancelled"), (1, "pull_request", "success"), "passed"),
        ((1, "push", "failure"), (1, "pull_request", "success"), "failed"),
        ((1, "push", "cancelled"), (2, "push", "success"), "cancelled"),
        ((1, "push", "failure"), (2, "push", "success"), "failed"),
    ] {
        let runs = [run(2, second.0, second.1, second.2), run(1, first.0, first.1, first.2)];
        serve_checks(&forge, NEW, &runs, &[job(20, 2, second.2), job(10, 1, first.2)], &[]);
        assert_eq!(pipeline_of_pull(&machine, &forge), expected, "{first:?}, then {second:?}");
    }

    let passed = run(2, 1, "push", "success");
    let mut timed_out = run(1, 1, "pull_request", "cancelled");
    timed_out["updated_at"] = json!("2026-01-05T16:00:00Z");
    serve_checks(&forge, NEW, &[passed.clone(), timed_out], &[job(20, 2, "success"), job(10, 1, "failure")], &[]);
    assert_eq!(pipeline_of_pull(&machine, &forge), "failed");
    let failed = run(1, 1, "push", "failure");
    let mut of_a_tag = passed.clone();
    of_a_tag["head_branch"] = json!("v1");
    serve_checks(&forge, NEW, &[of_a_tag, failed.clone()], &[], &[]);
    assert_eq!(pipeline_of_pull(&machine, &forge), "failed");
    let mut other_job = job(20, 2, "success");
    other_job["name"] = json!("label");
    serve_checks(&forge, NEW, &[passed, failed], &[other_job, job(10, 1, "failure")], &[]);
    assert_eq!(pipeline_of_pull(&machine, &forge), "failed");

    let mut run_again = run(1, 1, "push", "success");
    run_again["run_started_at"] = json!("2026-01-05T11:00:00Z");
    serve_checks(&forge, NEW, &[run(2, 1, "push", "failure"), run_again], &[], &[]);
    assert_eq!(pipeline_of_pull(&machine, &forge), "passed");
    // A run's later jobs have no check until they start.
    serve_checks(&forge, NEW, &[run(1, 1, "push", "in_progress")], &[job(10, 1, "success")], &[]);
    assert_eq!(pipeline_of_pull(&machine, &forge), "running");
    for (later_app, expected) in [("buildkite", "passed"), ("circleci", "failed")] {
        serve_checks(&forge, NEW, &[], &[check(2, later_app, 8, "success"), check(1, "buildkite", 7, "failure")], &[]);
        assert_eq!(pipeline_of_pull(&machine, &forge), expected);
    }
    forge
}

fn tokens_that_may_read_less() -> Forge {
    let machine = ann_at_work();
    let forge = added(&machine, &["--kind", "github"]);
    let runs = format!("/actions/runs?head_sha={NEW}&");
    let checks = format!("/commits/{NEW}/check-runs?");
    let problem = || link(&machine, &forge, PULL)["problem"].to_string();
    serve_open_pull(&forge, 5);
    forbid(&forge, &checks);
    assert_eq!(pipeline_of_pull(&machine, &forge), "passed");
    real_forges::read(&format!("{}{PULL}", forge.url), "github", TOKEN, &[]);
    forbid(&forge, &runs);
    assert!(problem().contains("read access to Actions"));

    serve_checks(&forge, NEW, &[], &[job(2, 2, "success"), job(1, 1, "cancelled")], &[]);
    forbid(&forge, &runs);
    assert_eq!(pipeline_of_pull(&machine, &forge), "passed");
    forbid(&forge, &format!("/commits/{NEW}/status?"));
    assert!(problem().contains("read access to Commit statuses"));
    forge
}

#[test]
fn each_kind_of_link_is_read_and_checks_to_their_last_page() {
    each_kind_of_link();
}

#[test]
fn a_superseded_run_does_not_count_and_hides_no_failure() {
    superseded_runs();
}

#[test]
fn a_fine_grained_token_does_without_checks_and_is_told_what_else_it_lacks() {
    tokens_that_may_read_less();
}

#[test]
fn a_pull_requests_address_allows_its_repository() {
    let machine = ann_at_work();
    let forge = Forge::start();
    forge.allow_without_token(60);
    serve_open_pull(&forge, 5);
    machine.run(&["forge", "add", &format!("{}{PULL}", forge.url), "--kind", "github"]);
    assert_eq!(pipeline_of_pull(&machine, &forge), "passed");
}

#[test]
fn the_daemon_spends_no_allowance_that_it_cannot_keep_up() {
    let machine = ann_at_work();
    let public = Forge::start();
    public.allow_without_token(60);
    let warned = machine.run(&["forge", "add", &public.url, "--kind", "github", "--every", "1s"]).stderr;
    assert!(warned.contains("60 requests an hour"), "{warned}");
    let private = added(&machine, &["--kind", "github", "--every", "1s"]);
    let count = |forge: &Forge, part: &str| forge.log().iter().filter(|(path, _)| path.contains(part)).count();
    serve_open_pull(&public, 5);
    serve_open_pull(&private, 5);
    forbid(&private, &format!("/commits/{NEW}/check-runs?"));
    link(&machine, &public, PULL);
    link(&machine, &private, PULL);

    // In each case one request is the command's, and one the daemon's.
    until("five rounds of the daemon", || count(&private, "/pulls/") > 5);
    assert_eq!((count(&public, "/pulls/"), count(&private, "/check-runs")), (2, 2));

    public.allow_without_token(0);
    assert!(link(&machine, &public, PULL)["problem"].to_string().contains("rate limit"));
    machine.command(&["forge", "add", &public.url]).run_with_input(TOKEN);
    assert_eq!(pipeline_of_pull(&machine, &public), "passed");
    let asked = count(&public, "/pulls/");
    until("the daemon to use the token", || count(&public, "/pulls/") > asked);
}
