//! "Accept and merge" in the board view, which the person's daemon carries out.

use serde_json::{Value, json};

use super::Project;
use crate::board::http::Api;
use crate::machine::{Run, until};

/// As if `aboard swarm up` had made ann's worktree.
fn with_a_made_worktree() -> Project {
    let project = Project::with_agents(&["ann"]);
    let made = json!({
        "repository": project.checkout(""), "path": project.checkout("ann"), "branch": "ann", "base": "main",
        "seat": {"server": "local", "board": "general", "agent": "ann"}, "task": null,
    });
    project.machine.write(project.machine.aboard_home.join("state/worktrees/ann.json"), made.to_string());
    project.machine.ok(&["up"]);
    project
}

/// Asks for the merge, and gives the task once the request has ended or been given up.
fn request(project: &Project, task: &str) -> Value {
    let asked = json!({"commit": project.task(task)["code"]["commit"]});
    Api::person(&project.machine).ok("POST", &format!("/v1/boards/general/tasks/{task}/merge"), asked);
    let is_over = |task: &Value| task["merge_request"].is_null() || !task["merge_request"]["problem"].is_null();
    until("the daemon to carry the request out", || Some(project.task(task)).filter(is_over))
}

#[test]
fn the_daemon_merges_only_with_commands_that_were_confirmed() {
    let project = with_a_made_worktree();
    project.check_with("grep -q stew menu.txt");
    project.report("ann", "menu.txt", "curry\n");
    assert_eq!(request(&project, "T-1")["merge_request"]["problem"]["code"], "commands_unconfirmed");
    let as_the_agent_sees_it = project.as_agent("ann", &["show", "T-1"]).ok()["task"]["merge_request"].to_string();
    assert!(!as_the_agent_sees_it.contains("grep"), "{as_the_agent_sees_it}");

    assert_eq!(project.merge(&["T-1"]).refused(), "check_failed");
    project.as_agent("ann", &["done", "T-1", "As it was."]).ok();
    assert_eq!(request(&project, "T-1")["state"], "active");

    project.commit("ann", "menu.txt", "stew\n");
    project.as_agent("ann", &["done", "T-1", "Mended."]).ok();
    assert_eq!(request(&project, "T-1")["merged"]["commit"], project.git("", &["rev-parse", "main"]));
    assert_eq!(project.read("menu.txt"), "stew\n");
}

#[test]
fn a_report_that_is_made_in_the_persons_checkout_names_the_agents_own_worktree() {
    let project = with_a_made_worktree();
    project.begin("ann");
    let commit = project.commit("ann", "menu.txt", "stew\n");
    let reported = project.as_agent("ann", &["done", "T-1", "Done."]).current_dir(project.checkout("")).ok();
    assert_eq!(reported["task"]["code"]["commit"], commit);
}

#[test]
fn the_daemon_merges_nothing_but_what_the_view_showed() {
    let project = with_a_made_worktree();
    project.report("ann", "menu.txt", "stew\n");
    let person = Api::person(&project.machine);
    let ann = person.agent("ann");
    let mut code = project.task("T-1")["code"].take();
    let mut stored = person.get("/v1/boards/general/tasks/T-1/diff")["stored"].take();
    let shown = json!({"commit": code["commit"]}).to_string();
    assert_eq!(ann.refused("POST", "/v1/boards/general/tasks/T-1/merge", &shown), "403 forbidden");

    code["commit"] = project.commit("ann", "menu.txt", "poison\n").into();
    stored["commit"] = code["commit"].clone();
    ann.ok("PUT", "/v1/boards/general/tasks/T-1/diff", stored);
    ann.ok("POST", "/v1/boards/general/tasks/T-1/steps", json!({"action": "done", "text": "Same.", "code": code}));
    assert_eq!(person.refused("POST", "/v1/boards/general/tasks/T-1/merge", &shown), "409 task_changed");
    assert_eq!(request(&project, "T-1")["merge_request"]["problem"]["code"], "task_changed");
    assert!(project.read("menu.txt").starts_with("soup"));

    // Nor once the false diff has been pushed out by another commit's.
    ann.ok("PUT", "/v1/boards/general/tasks/T-1/diff", json!({"commit": "a".repeat(40), "diff": "", "cut": false}));
    assert_eq!(request(&project, "T-1")["merge_request"]["problem"]["code"], "task_changed");
    project.report("ann", "menu.txt", "curry\n");
    project.machine.ok(&["task", "accept", "T-1"]);
    assert_eq!(project.machine.refused(&["task", "accept", "T-2", "--merge", "--requested"]), "task_changed");
}
