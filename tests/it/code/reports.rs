use std::fs;

use serde_json::json;

use super::Project;
use crate::board::http::Api;
use crate::board::text;
use crate::machine::Run;
use crate::team::Team;

#[test]
fn a_report_names_its_commit_and_says_what_is_not_in_it() {
    let project = Project::with_agents(&["ann"]);
    project.begin("ann");
    project.write("ann", "new file.txt", "new\n");
    let said = project.as_agent("ann", &["done", "T-1", "Done."]).run().stdout;
    assert!(said.contains("Not committed, and so not in the report: 1 path (new file.txt)."), "{said}");
    assert!(said.contains("no committed change") && said.contains("aboard task done --as ann T-1"), "{said}");
    assert_eq!(project.merge(&["T-1"]).refused(), "commit_not_found");

    let commit = project.commit("ann", "menu.txt", "stew\n1\n2\n3\n4\n5\ncake\n");
    project.machine.ok(&["task", "new", "Whenever"]);
    project.machine.ok(&["task", "new", "Now", "--priority", " URGENT "]);
    let said = project.as_agent("ann", &["done", "T-1", "Committed."]).run().stdout;
    assert!(said.contains("T-3 is ready for you: aboard task next --as ann"), "{said}");
    let expected = json!({
        "branch": "ann", "commit": commit, "base": "main", "base_commit": project.git("", &["rev-parse", "main"]),
        "files": ["menu.txt", "new file.txt"], "file_count": 2, "insertions": 2, "deletions": 1, "uncommitted": 0,
        "conflicts": [],
    });
    assert_eq!(project.task("T-1")["code"], expected);
    project.machine.ok(&["audit", "verify"]);
}

#[test]
fn a_report_is_never_refused_over_git() {
    let project = Project::with_agents(&["ann"]);
    project.begin("ann");
    let done = || project.as_agent("ann", &["done", "T-1", "Done."]);
    project.git("ann", &["checkout", "--detach"]);
    assert_eq!(done().ok()["task"]["code"]["branch"], json!(null));
    project.git("ann", &["checkout", "--orphan", "unborn"]);
    assert_eq!(done().ok()["task"]["code"], json!(null));
    assert_eq!(done().current_dir(&project.machine.tmp).ok()["task"]["code"], json!(null));
    let said = done().env("PATH", &project.machine.bin).run().stdout;
    assert!(said.contains("It is reported") && said.contains("git is not on PATH"), "{said}");
}

#[test]
fn reading_an_agents_checkout_runs_no_program_that_its_config_names() {
    let project = Project::with_agents(&["ann"]);
    project.begin("ann");
    project.commit("ann", ".gitattributes", "*.txt filter=a=b diff=own merge=own\n");
    project.commit("ann", "menu.txt", "stew\n");
    project.commit("", "menu.txt", "curry\n");
    project.write("ann", "notes.txt", "NOTES\n");
    let mark = project.machine.tmp.join("ran");
    let program = format!("touch {}; cat", mark.display());
    for key in ["filter.a=b.clean", "diff.own.textconv", "diff.external", "merge.own.driver", "core.fsmonitor"] {
        project.git("", &["config", key, &program]);
    }
    assert!(project.as_agent("ann", &["diff", "T-1"]).ok()["diff"].as_str().unwrap().contains("+NOTES"));
    assert_eq!(project.as_agent("ann", &["done", "T-1", "Done."]).ok()["task"]["code"]["uncommitted"], 1);
    project.as_agent("ann", &["diff", "T-1"]).ok();
    assert!(!mark.exists());
}

#[test]
fn a_diff_is_the_work_so_far_and_then_the_reported_commit_alone() {
    let project = Project::with_agents(&["ann"]);
    project.begin("ann");
    assert_eq!(project.machine.refused(&["task", "diff", "T-1"]), "commit_not_found");
    project.commit("ann", "menu.txt", "stew\n");
    project.write("ann", "-new.txt", "uncommitted\n");
    project.write("ann", "build.log", "ignored\n");
    let so_far = project.as_agent("ann", &["diff", "T-1"]).run().stdout;
    assert!(so_far.contains("+stew") && so_far.contains("+uncommitted") && !so_far.contains("ignored"), "{so_far}");
    assert_eq!(project.git("ann", &["status", "--short"]), "?? -new.txt");

    project.as_agent("ann", &["done", "T-1", "Done."]).ok();
    project.commit("ann", "menu.txt", "later\n");
    project.commit("", "notes.txt", "The base moves on.\n");
    let reported = project.machine.ok(&["task", "diff", "T-1"])["diff"].as_str().unwrap().to_owned();
    assert!(reported.contains("+stew") && !reported.contains("later") && !reported.contains("notes"), "{reported}");
    assert!(text(&project.machine, &["task", "diff", "T-1", "--stat"]).contains(" menu.txt | 8 +-------"));
    let far_from_the_repository = project.machine.command(&["task", "diff", "T-1"]).current_dir("/").ok();
    assert_eq!(far_from_the_repository["diff"], reported);
}

#[test]
fn a_review_says_what_conflicts_now_and_who_else_is_in_the_same_files() {
    let project = Project::with_agents(&["ann", "bob"]);
    project.report("ann", "menu.txt", "stew\n");
    project.report("bob", "menu.txt", "curry\n");
    let review = || project.machine.ok(&["task", "show", "T-2"])["review"].take();
    assert_eq!(
        review(),
        json!({"conflicts": [], "current": true, "overlaps": [{"ref": "T-1", "files": ["menu.txt"]}]})
    );
    project.merge(&["T-1"]).ok();
    assert_eq!(review(), json!({"conflicts": ["menu.txt"], "current": true, "overlaps": []}));
    assert!(text(&project.machine, &["task", "diff", "T-2"]).contains("It conflicts with its base in: menu.txt"));
}

#[test]
fn a_claim_says_where_the_code_of_its_dependencies_is() {
    let project = Project::with_agents(&["ann", "bob"]);
    project.report("ann", "schema.sql", "tables\n");
    project.machine.ok(&["task", "new", "Queries", "--needs", "T-1"]);
    project.merge(&["T-1", "--squash"]).ok();
    let said = project.as_agent("bob", &["next"]).run().stdout;
    let command = said.lines().find_map(|line| line.split_once("first run: git ")).expect(&said).1;
    project.git("bob", &command.split(' ').collect::<Vec<_>>());
    assert!(project.checkout("bob").join("schema.sql").exists());
    assert!(project.as_agent("bob", &["claim", "T-2"]).run().stdout.contains("Your branch has it."));
}

#[test]
fn a_stored_diff_is_masked_bounded_and_gone_with_its_report() {
    let project = Project::with_agents(&["ann"]);
    project.machine.set("SHOP_TOKEN", "only-this-machine-knows");
    project.write("ann", "z.txt", &"é line of some length\n".repeat(60_000));
    fs::write(project.checkout("ann").join("latin1.txt"), b"caf\xe9\r\n").unwrap();
    project.report("ann", "a.env", "DATABASE_PASSWORD=hunter2hunter2\nonly-this-machine-knows\n");
    let stored = || Api::person(&project.machine).get("/v1/boards/general/tasks/T-1/diff")["stored"].take();
    let diff = stored()["diff"].as_str().unwrap().to_owned();
    assert!(diff.contains("+DATABASE_PASSWORD=") && !diff.contains("hunter2") && !diff.contains("only-this"));
    assert!(stored()["cut"] == true && (1_000_000..=1 << 20).contains(&diff.len()) && diff.ends_with("length\n"));

    let report = project.task("T-1")["seq"].to_string();
    project.machine.ok(&["task", "reject", "T-1", "It holds a password."]);
    project.machine.ok(&["retract", &report, "--me"]);
    assert_eq!(stored(), json!(null));
    project.machine.ok(&["audit", "verify"]);
}

#[test]
fn a_private_key_is_masked_and_hides_nothing_that_follows_it() {
    let project = Project::with_agents(&["ann"]);
    // Made here, so that the repository holds nothing that a scanner would take for a credential.
    let unclosed =
        format!("{} KEY-----\n{}\nrunThisVeryLongName()\n", "-----BEGIN PRIVATE", "0A1B2C3D4E5F6789".repeat(4));
    project.write("ann", "a.pem", &unclosed);
    project.report("ann", "menu.txt", "poison\n");
    let stored = Api::person(&project.machine).get("/v1/boards/general/tasks/T-1/diff").to_string();
    assert!(
        !stored.contains("0A1B2C3D") && stored.contains("+runThisVeryLongName()") && stored.contains("+poison"),
        "{stored}"
    );
}

#[test]
fn a_team_server_is_given_no_diff_until_the_machines_person_says_so() {
    let team = Team::new();
    let sam = team.colleague("sam");
    sam.ok(&["join", "--board", "general", "--name", "ann"]);
    let project = Project::on(sam, &["ann"]);
    project.report("ann", "menu.txt", "stew\n");
    assert_eq!(team.alex.refused(&["task", "diff", "T-1"]), "commit_not_found");
    assert_eq!(team.alex.refused(&["task", "accept", "T-1", "--merge"]), "commit_not_found");
    assert!(text(&team.alex, &["task", "diff", "T-1", "--stat"]).contains(" menu.txt"));

    let server = project.machine.ok(&["servers"])["servers"][1]["name"].take();
    project.machine.ok(&["servers", "diffs", server.as_str().unwrap()]);
    project.report("ann", "menu.txt", "curry\n");
    assert!(text(&team.alex, &["task", "diff", "T-2"]).contains("+curry"));
}
