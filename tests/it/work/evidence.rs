use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::forge::{Forge, TOKEN};
use super::{ann_at_work, notices, refused, task};
use crate::board::http::Api;
use crate::board::{each, text};
use crate::delivery::session::Session;
use crate::machine::{Machine, Run, until};

pub const OLD: &str = "aaaaaaaa11111111111111111111111111111111";
pub const NEW: &str = "bbbbbbbb22222222222222222222222222222222";
const LATER: &str = "ffffffff66666666666666666666666666666666";
const LAB: &str = "/api/v4/projects/shop%2Fteam%2Fpay";
pub const ENDED: &str = "2026-01-05T10:00:00Z";

/// The daemon looks once an hour, unless `rest` says otherwise.
pub fn added(machine: &Machine, rest: &[&str]) -> Forge {
    let forge = Forge::start();
    let every: &[&str] = if rest.contains(&"--every") { &[] } else { &["--every", "1h"] };
    let mut command = machine.command(&[&["forge", "add", &forge.url], rest, every].concat());
    let finished = command.run_with_input(format!("\u{feff}{TOKEN} \r\n"));
    assert!(finished.code == Some(0) && !finished.stdout.contains(TOKEN), "{finished:?}");
    forge
}

/// Links a path of the forge to T-1, and gives that evidence.
#[track_caller]
pub fn link(machine: &Machine, forge: &Forge, path: &str) -> Value {
    let url = format!("{}{path}", forge.url);
    let links = task(machine, "ann", &["link", "T-1", &url])["evidence"].take();
    links.as_array().unwrap().iter().find(|link| link["url"] == url).unwrap().clone()
}

/// Kind, state, pipeline, the start of the commit that this tests, and whether that is outdated.
pub fn gist(evidence: &Value) -> String {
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

/// Merge request 12 is at `head`, and its train's pipeline began at ten on a commit that GitLab made.
fn put_on_a_train(forge: &Forge, status: &str, head: &str) {
    let made = "dddddddd44444444444444444444444444444444";
    let mut train = pipeline(9, status, made, "refs/merge-requests/12/train");
    train["created_at"] = json!("2026-01-05T10:00:00.250Z");
    let squashed = "eeeeeeee55555555555555555555555555555555";
    let commit = json!({"id": made, "title": "Merge", "parent_ids": [OLD, squashed], "last_pipeline": train});
    forge.serve(&format!("{LAB}/repository/commits/{made}"), commit);
    forge.serve(&format!("{LAB}/pipelines/9"), train.clone());
    let mut newest_first = Vec::new();
    for (commit, at) in
        [(OLD, "2026-01-05T10:00:00.000+01:00"), (NEW, "2026-01-05T09:30:00.000Z"), (LATER, "2026-01-05T10:05:00.000Z")]
    {
        forge.serve(
            &format!("{LAB}/repository/commits/{commit}"),
            json!({"id": commit, "title": "Retry", "committed_date": at}),
        );
        newest_first.insert(0, json!({"head_commit_sha": commit, "created_at": at}));
        if commit == head {
            break;
        }
    }
    forge.serve(&format!("{LAB}/merge_requests/12/versions?per_page=100"), json!(newest_first));
    forge.serve(&format!("{LAB}/merge_requests/12"), merge_request(head, train));
}

#[test]
fn a_merge_trains_pipeline_wakes_the_owner_and_is_outdated_only_by_a_later_push() {
    let machine = ann_at_work();
    let forge = added(&machine, &[]);
    let request = "/shop/team/pay/-/merge_requests/12";
    put_on_a_train(&forge, "running", NEW);
    assert_eq!(gist(&link(&machine, &forge, request)), "change open running bbbb false");
    put_on_a_train(&forge, "failed", NEW);
    task(&machine, "bob", &["refresh", "T-1"]);
    assert_eq!(notices(&machine, "ann"), ["Link 1 of T-1: open, pipeline failed at bbbbbbbb."]);
    assert_eq!(gist(&link(&machine, &forge, "/shop/team/pay/-/pipelines/9")), "pipeline - failed bbbb false");
    let made = "/shop/team/pay/-/commit/dddddddd44444444444444444444444444444444";
    assert_eq!(gist(&link(&machine, &forge, made)), "commit - failed dddd false");
    put_on_a_train(&forge, "failed", LATER);
    assert_eq!(gist(&link(&machine, &forge, request)), "change open failed bbbb true");

    let public = Forge::start();
    public.allow_without_token(500);
    machine.ok(&["forge", "add", &public.url, "--every", "1h"]);
    for (head, expected) in [(NEW, "change open passed bbbb false"), (LATER, "change open passed dddd true")] {
        put_on_a_train(&public, "success", head);
        assert_eq!(gist(&link(&machine, &public, request)), expected);
    }
    assert!(!public.log().iter().any(|(path, _)| path.contains("versions")));
}

#[test]
fn a_gitlab_under_a_path_is_asked_there_and_only_about_its_own_links() {
    let machine = ann_at_work();
    let forge = added(&machine, &["--under", " tools/gitlab/ ", "shop/team"]);
    forge.serve(&format!("/tools/gitlab{LAB}/merge_requests/12"), merge_request(NEW, json!(null)));
    for elsewhere in ["", "/tools", "/tools/gitlab2", "/tools/gitlab/other"] {
        assert_eq!(link(&machine, &forge, &format!("{elsewhere}/shop/team/pay"))["observed"], json!(null));
    }
    assert_eq!(forge.log(), []);
    let request = "/tools/gitlab/shop/team/pay/-/merge_requests/12";
    assert_eq!(gist(&link(&machine, &forge, request)), "change open - - false");
    assert!(text(&machine, &["forge", "list"]).contains("/tools/gitlab "));

    let add = |path: &str, rest: &[&str]| {
        machine.command(&[&["forge", "add", &format!("{}{path}", forge.url)], rest].concat())
    };
    let projects = |path: &str, rest: &[&str]| add(path, rest).ok()["forges"][0]["projects"].take();
    assert_eq!(projects("/tools/gitlab/", &[]), json!(["shop/team"]));
    assert_eq!(projects("/tools/gitlab/web/site", &[]), json!(["shop/team", "web/site"]));
    assert_eq!(add("/wiki/page", &[]).refused(), "invalid_text");
    assert_eq!(add("", &["--under", "/a/../b"]).refused(), "invalid_text");
    assert_eq!(add("", &["--kind", "github"]).refused(), "invalid_request");

    machine.ok(&["forge", "remove", &forge.url]);
    assert_eq!(projects("/gitlab/shop/pay", &[]), json!(["gitlab/shop/pay"]));
    assert_eq!(projects("", &["--under", &format!("{}/gitlab", forge.url)]), json!(["shop/pay"]));

    machine.ok(&["forge", "remove", &forge.url]);
    projects("", &["gitlab"]);
    assert_eq!(projects("", &["--under", "/gitlab"]), json!(["gitlab"]));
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
