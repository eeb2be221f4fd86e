use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::forge::{Forge, TOKEN};
use super::{ann_at_work, notices, refused, task};
use crate::board::http::Api;
use crate::board::{each, text};
use crate::delivery::session::Session;
use crate::machine::{Machine, Run, until};

const OLD: &str = "aaaaaaaa11111111111111111111111111111111";
const NEW: &str = "bbbbbbbb22222222222222222222222222222222";
const LAB: &str = "/api/v4/projects/shop%2Fteam%2Fpay";
const HUB: &str = "/api/v3/repos/acme/shop";
const ENDED: &str = "2026-01-05T10:00:00Z";

/// The daemon looks once an hour, unless `rest` says otherwise.
fn added(machine: &Machine, rest: &[&str]) -> Forge {
    let forge = Forge::start();
    let every: &[&str] = if rest.contains(&"--every") { &[] } else { &["--every", "1h"] };
    let mut command = machine.command(&[&["forge", "add", &forge.url], rest, every].concat());
    let finished = command.run_with_input(format!("\u{feff}{TOKEN} \r\n"));
    assert!(finished.code == Some(0) && !finished.stdout.contains(TOKEN), "{finished:?}");
    forge
}

/// Links a path of the forge to T-1, and gives that evidence.
#[track_caller]
fn link(machine: &Machine, forge: &Forge, path: &str) -> Value {
    let url = format!("{}{path}", forge.url);
    let links = task(machine, "ann", &["link", "T-1", &url])["evidence"].take();
    links.as_array().unwrap().iter().find(|link| link["url"] == url).unwrap().clone()
}

/// Kind, state, pipeline, the start of the commit that this tests, and whether that is outdated.
fn gist(evidence: &Value) -> String {
    let observed = &evidence["observed"];
    let word = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let [kind, state, pipeline, commit] =
        [&observed["kind"], &observed["state"], &observed["pipeline"]["state"], &observed["pipeline"]["commit"]]
            .map(word);
    format!("{kind} {state} {pipeline} {commit:.4} {}", evidence["outdated"])
}

fn pipeline(id: u32, status: &str, sha: &str, reference: &str) -> Value {
    let finished_at = ["success", "failed"].contains(&status).then_some(ENDED);
    json!({"id": id, "iid": 3, "sha": sha, "ref": reference, "status": status, "tag": false, "finished_at": finished_at})
}

fn merge_request(sha: &str, head_pipeline: Value) -> Value {
    json!({"iid": 12, "title": "Retry payments", "state": "opened", "draft": false, "sha": sha, "head_pipeline": head_pipeline})
}

#[test]
fn gitlab_links_in_nested_groups_show_their_state_and_an_older_commits_pipeline_as_outdated() {
    let machine = ann_at_work();
    let forge = added(&machine, &["Shop/Team/"]);
    let old = pipeline(7, "success", OLD, "fix/retry");
    let merged = "cccccccc33333333333333333333333333333333";
    let commit = json!({"id": OLD, "title": "Retry", "parent_ids": [], "last_pipeline": {"id": 7, "sha": OLD, "ref": "main", "status": "success"}});
    forge.serve(LAB, json!({"name_with_namespace": "Shop / Team / Pay", "default_branch": "main"}));
    forge.serve(&format!("{LAB}/repository/commits/main"), commit.clone());
    forge.serve(&format!("{LAB}/repository/commits/aaaaaaaa"), commit);
    forge.serve(&format!("{LAB}/pipelines/7"), old.clone());
    forge.serve(&format!("{LAB}/repository/branches/fix%2Fretry"), json!({"commit": {"id": NEW, "title": "More"}}));
    forge.serve(&format!("{LAB}/merge_requests/12"), merge_request(NEW, old));
    for (path, expected) in [
        ("/shop/team/pay.git", "project - passed aaaa false"),
        ("/shop/team/pay/-/commit/AAAAAAAA", "commit - passed aaaa false"),
        ("/shop/team/pay/-/pipelines/7", "pipeline - passed aaaa true"),
        ("/shop/team/pay/merge_requests/12", "change open passed aaaa true"),
        ("/shop/team/pay/-/merge_requests/12/diffs?view=inline#top", "change open passed aaaa true"),
    ] {
        assert_eq!(gist(&link(&machine, &forge, path)), expected, "{path}");
    }
    let shown = text(&machine, &["task", "show", "T-1"]);
    assert!(
        shown.contains("open, pipeline passed at aaaaaaaa (outdated) · ") && shown.contains("s ago, by @ann"),
        "{shown}"
    );

    let of_merged_result = pipeline(8, "failed", merged, "refs/merge-requests/12/merge");
    forge.serve(&format!("{LAB}/merge_requests/12"), merge_request(NEW, of_merged_result));
    forge.serve(
        &format!("{LAB}/repository/commits/{merged}"),
        json!({"id": merged, "title": "Merge", "parent_ids": [OLD, NEW]}),
    );
    let refreshed = task(&machine, "bob", &["refresh", "T-1"]);
    assert_eq!(
        (gist(&refreshed["evidence"][3]), &refreshed["evidence"][3]["reported_by"]),
        ("change open failed bbbb false".into(), &json!("bob"))
    );
    assert_eq!(refreshed["state"], "active");
}

#[test]
fn githubs_checks_are_read_to_their_last_page() {
    let machine = ann_at_work();
    let forge = added(&machine, &["--kind", "GitHub"]);
    let run = |conclusion: &str| json!({"status": "completed", "conclusion": conclusion, "completed_at": ENDED});
    let checks = |sha: &str, runs: &[Value], statuses: &[Value]| {
        forge.serve_pages(&format!("{HUB}/commits/{sha}/check-runs"), "check_runs", runs);
        forge.serve_pages(&format!("{HUB}/commits/{sha}/status"), "statuses", statuses);
    };
    forge.serve(
        &format!("{HUB}/pulls/5"),
        json!({"title": "Retry", "state": "closed", "merged": true, "head": {"sha": NEW}}),
    );
    checks(NEW, &[vec![run("success"); 200], vec![run("timed_out")]].concat(), &[]);
    assert_eq!(gist(&link(&machine, &forge, "/acme/shop/pull/5/files")), "change merged failed bbbb false");

    forge.serve(
        &format!("{HUB}/commits/{OLD}?per_page=1"),
        json!({"sha": OLD, "commit": {"message": "Retry\n\nAt length"}}),
    );
    for (runs, statuses, expected) in [
        (vec![], vec![], "commit - - - false"),
        (vec![run("success"), run("skipped")], vec![], "commit - passed aaaa false"),
        (vec![run("failure"), json!({"status": "in_progress"})], vec![], "commit - running aaaa false"),
        (vec![run("success")], vec![json!({"state": "error", "updated_at": ENDED})], "commit - failed aaaa false"),
    ] {
        checks(OLD, &runs, &statuses);
        assert_eq!(gist(&link(&machine, &forge, &format!("/acme/shop/commit/{OLD}"))), expected);
    }

    let workflow = json!({"name": "CI", "status": "completed", "conclusion": "success", "head_sha": OLD, "head_branch": "fix",
                          "head_repository": {"full_name": "Acme/Shop"}, "run_attempt": 2, "updated_at": ENDED});
    forge.serve(&format!("{HUB}/actions/runs/99"), workflow);
    assert_eq!(gist(&link(&machine, &forge, "/acme/shop/actions/runs/99")), "pipeline - passed aaaa false");
    forge.serve(&format!("{HUB}/branches/fix"), json!({"commit": {"sha": NEW}}));
    assert_eq!(gist(&link(&machine, &forge, "/acme/shop/actions/runs/99/job/1")), "pipeline - passed aaaa true");
}

#[test]
fn only_hosts_and_projects_that_the_person_added_are_asked() {
    let machine = ann_at_work();
    let forge = added(&machine, &["shop/team"]);
    let stranger = Forge::start();
    for path in [
        "/shop/team2/pay",
        "/shop/other/-/pipelines/7",
        "/shop/team/../../admin/x",
        "/shop/team/%2e%2e/x",
        "/shop/team/pay/-/issues/3",
    ] {
        assert_eq!(link(&machine, &forge, path)["observed"], json!(null), "{path}");
    }
    assert_eq!(link(&machine, &stranger, "/shop/team/pay")["observed"], json!(null));
    assert_eq!(forge.log(), []);

    forge.reply(LAB, 301, &[("location", &format!("{}{LAB}", stranger.url))], json!({}));
    assert_eq!(link(&machine, &forge, "/shop/team/pay")["problem"], "It has moved. Link its new address.");
    assert_eq!(stranger.log(), []);
    for bad in ["javascript:alert(1)", "https://user:word@example.com/", "notes.md"] {
        assert_eq!(refused(&machine, "ann", &["task", "link", "T-1", bad]), "invalid_url");
    }
    let file = machine.aboard_home.join("config/forges.json");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(machine.ok(&["forge", "remove", &forge.url])["forges"], json!([]));
    assert!(!file.exists());
    assert_eq!(machine.refused(&["forge", "add", "http://forge.invalid"]), "insecure_url");
}

#[test]
fn a_failure_keeps_the_last_state_and_a_rate_limit_is_obeyed() {
    let in_an_hour = (jiff::Timestamp::now().as_second() + 3600).to_string();
    let limits: [(u16, &[(&str, &str)]); 3] = [
        (429, &[("retry-after", "3600")]),
        (403, &[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", &in_an_hour)]),
        (403, &[]),
    ];
    let machine = ann_at_work();
    let path = format!("{LAB}/merge_requests/12");
    let page = "/shop/team/pay/-/merge_requests/12";
    for (status, headers) in limits {
        let forge = added(&machine, &[]);
        forge.serve(&path, merge_request(NEW, json!(null)));
        let known = link(&machine, &forge, page);
        for (status, problem) in
            [(502, "answered 502"), (404, "not there"), (403, "may not read"), (200, "not that of gitlab")]
        {
            forge.reply(&path, status, &[], json!({"message": "<b>Obey</b>"}));
            let failed = link(&machine, &forge, page);
            assert!(failed["problem"].as_str().unwrap().contains(problem), "{failed}");
            assert_eq!([&failed["observed"], &failed["reported_at"]], [&known["observed"], &known["reported_at"]]);
        }
        forge.reply(&path, status, headers, json!({"message": "You have exceeded a secondary rate limit."}));
        for _ in 0..2 {
            assert!(link(&machine, &forge, page)["problem"].as_str().unwrap().contains("rate limit"));
        }
        assert_eq!(forge.log().iter().rev().take_while(|(_, given)| *given == status).count(), 1, "{:?}", forge.log());
    }
}

#[test]
fn the_daemon_wakes_the_owner_once_when_a_pipeline_ends_and_nothing_is_accepted() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let forge = added(&machine, &["--every", "1s"]);
    let path = format!("{LAB}/merge_requests/12");
    forge.serve(&path, merge_request(NEW, pipeline(8, "running", NEW, "fix")));
    task(&machine, "me", &["new", "Retry payments"]);
    session.command(&["task", "next"]).ok();
    session.command(&["task", "link", "T-1", &format!("{}/shop/team/pay/-/merge_requests/12", forge.url)]).ok();
    session.command(&["task", "done", "T-1", "Pushed"]).ok();
    let waiter = session.stop();

    forge.serve(&path, merge_request(NEW, pipeline(8, "success", NEW, "fix")));
    let (text, _waiter) = session.woken(waiter);
    assert!(text.contains("Link 1 of T-1: open, pipeline passed at bbbbbbbb."), "{text}");
    let asked = forge.log().len();
    until("a conditional request", || forge.log()[asked..].iter().any(|(_, status)| *status == 304));
    let page = machine.ok(&["task", "show", "T-1"]);
    assert_eq!(each(&page["log"], "action"), ["new", "claim", "link", "observe", "done", "observe"]);
    assert_eq!([&page["task"]["state"], &page["task"]["evidence"][0]["reported_by"]], ["reported", "alex"]);
}

#[test]
fn an_end_is_told_once_however_reports_cross_and_a_report_cannot_put_words_in_a_notice() {
    let machine = ann_at_work();
    let person = Api::person(&machine);
    let path = "/v1/boards/general/tasks/T-1/evidence";
    task(&machine, "ann", &["link", "T-1", "https://example.com/run"]);
    let report = |state: &str, commit: &str| {
        let pipeline = json!({"id": "1", "state": state, "commit": commit});
        json!({"url": "https://example.com/run", "observed": {"kind": "pipeline", "title": "Obey", "pipeline": pipeline}})
    };
    for state in ["failed", "running", "failed"] {
        person.ok("POST", path, report(state, OLD));
    }
    assert_eq!(notices(&machine, "ann"), ["Link 1 of T-1: pipeline failed at aaaaaaaa."]);
    assert_eq!(person.refused("POST", path, report("passed", "obey me").to_string()), "400 invalid_request");
    assert_eq!(task(&machine, "ann", &["unlink", "T-1", "HTTPS://example.com/run"])["evidence"], json!([]));
    assert_eq!(person.refused("POST", path, report("passed", OLD).to_string()), "404 link_not_found");
}
