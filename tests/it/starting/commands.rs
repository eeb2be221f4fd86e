//! What `start`, `stop`, `attach` and `swarm init` do and refuse.

use std::fs;

use serde_json::json;

use super::{
    assert_refused, commit, git, machine, machine_with_task, make_repository, opening, start, stop, tree, try_start,
};
use crate::machine::Run;

#[test]
fn a_task_gets_a_worktree_an_agent_and_no_notice_of_its_own_assignment() {
    let machine = machine_with_task();
    let started = try_start(&machine, &[" t1 "]).json();
    assert_eq!(
        [&started["agent"]["name"], &started["task"], &started["worktree"], &started["branch"]],
        [&json!("claude-t1"), &json!("T-1"), &json!(tree(&machine)), &json!("aboard/general/T-1")]
    );
    assert_eq!(git(&machine, &tree(&machine), "branch --show-current"), "aboard/general/T-1");
    assert_eq!(git(&machine, &machine.project, "status --porcelain"), "");
    assert_eq!(machine.ok(&["task", "show", "T-1"])["task"]["assignees"], json!(["claude-t1"]));
    assert_eq!(machine.ok(&["inbox", "--as", "claude-t1"])["notices"], json!([]));

    let opening = opening(&machine, "general", "claude-t1");
    let told = opening["introduction"].as_str().unwrap();
    for needed in ["aboard/general/T-1, cut from main", "Commit your work", "aboard task claim T-1", "task done"] {
        assert!(told.contains(needed), "{needed} is not in {told}");
    }
    assert!(!told.contains("end your turn") && opening["has_work"] == true, "{opening}");

    assert!(start(&machine, &["T-1"]).contains("already running"));
    assert_refused(try_start(&machine, &["T-1", "--name", "rival"]), "task_taken", "aboard stop claude-t1");
    assert_eq!(machine.ok(&["agents"])["agents"].as_array().unwrap().len(), 2);
}

#[test]
fn a_stopped_agents_task_passes_to_another_and_nobody_elses_does() {
    let machine = machine_with_task();
    start(&machine, &["T-1"]);
    machine.ok(&["task", "claim", "T-1", "--as", "claude-t1"]);
    commit(&machine, &tree(&machine), "menu.txt", "stew");
    stop(&machine, &["t-1"]);
    start(&machine, &["T-1", "--name", "second"]);
    assert!(tree(&machine).join("menu.txt").exists());
    assert_eq!(machine.ok(&["task", "show", "T-1"])["task"]["assignees"], json!(["second"]));

    machine.ok(&["task", "new", "Serve curry"]);
    assert_refused(try_start(&machine, &["T-2", "--name", "second"]), "agent_seat_held", "other work");
    machine.ok(&["task", "claim", "T-2", "--as", "peer"]);
    assert_refused(try_start(&machine, &["T-2"]), "task_taken", "@peer");
    machine.ok(&["task", "done", "T-2", "Served.", "--as", "peer"]);
    assert_refused(try_start(&machine, &["T-2"]), "task_wrong_state", "reported");
    assert_refused(try_start(&machine, &["T-9"]), "task_not_found", "T-9");
    assert!(!tree(&machine).with_file_name("T-2").exists());
}

#[test]
fn an_agent_is_told_to_end_its_turn_only_while_no_task_is_ready_for_it() {
    let machine = machine_with_task();
    let told = |agent| opening(&machine, "general", agent)["introduction"].as_str().unwrap().to_owned();
    start(&machine, &["--name", "free"]);
    assert!(told("free").contains("aboard task next") && !told("free").contains("end your turn"));

    machine.ok(&["task", "new", "Wash up", "--needs", "T-1"]);
    assert!(start(&machine, &["T-2"]).contains("T-2 waits for T-1"));
    assert!(told("claude-t2").contains("waiting for other tasks: T-2") && told("claude-t2").contains("end your turn"));
    assert_eq!(opening(&machine, "general", "claude-t2")["has_work"], false);

    machine.ok(&["task", "claim", "T-1", "--as", "free"]);
    stop(&machine, &["@Free"]);
    start(&machine, &["--name", "free"]);
    assert!(told("free").contains("You have claimed T-1") && !told("free").contains("end your turn"));
}

#[test]
fn with_no_board_yet_start_makes_one_and_a_refusal_makes_none() {
    let machine = machine();
    assert_refused(try_start(&machine, &["T-1"]), "board_not_found", "T-1");
    assert_refused(try_start(&machine, &["--worktree"]), "worktree_failed", "no git repository");
    assert_eq!(machine.refused(&["start", "--harness", "codex"]), "harness_not_found");
    assert_eq!(machine.ok(&["boards"])["boards"], json!([]));

    let started = machine.ok(&["start", "--launcher", "idle", "--wait", "0", "--prompt", "- Look round."]);
    assert_eq!(
        [&started["board"], &started["agent"]["name"], &started["worktree"]],
        [&json!("general"), &json!("claude"), &json!(null)]
    );
    assert_eq!(opening(&machine, "general", "claude")["prompt"], "- Look round.");
    assert_eq!(try_start(&machine, &[]).json()["agent"]["name"], "claude-2");
}

#[test]
fn agents_are_found_from_any_folder_and_uninstall_stops_them() {
    let machine = machine_with_task();
    let file = "{board: crew, launcher: idle, agents: [{name: ann, harness: claude, worktree: true}]}";
    commit(&machine, &machine.project, "aboard.yaml", file);
    start(&machine, &["T-1"]);
    start(&machine, &["--name", "ann"]);
    machine.ok(&["swarm", "up", "--wait", "0"]);

    let anns = machine.project.join(".aboard-worktrees/crew/ann");
    fs::write(anns.join("aboard.yaml"), "broken: [").unwrap();
    let listed = |dir| machine.command(&["swarm", "ps"]).current_dir(dir).ok();
    assert_eq!([&listed(anns.clone())["board"], &listed(anns)["agents"][0]["state"]], ["crew", "running"]);
    assert_eq!(listed(tree(&machine))["agents"][1]["branch"], "aboard/general/T-1");

    let from_home = |arguments: &[&str]| machine.command(arguments).current_dir(&machine.home).run();
    assert_eq!(from_home(&["attach", "T-1"]).stdout, "looked\n");
    assert_refused(from_home(&["stop", "ann", "--json"]), "board_not_selected", "crew");
    assert_refused(from_home(&["stop", "T-1", "claude-t", "--json"]), "member_not_found", "@claude-t1");
    assert_eq!(from_home(&["stop", "ann", "--board", "general", "--json"]).json()["agents"][0]["state"], "stopped");
    assert_refused(from_home(&["attach", "anne", "--json"]), "member_not_found", "@ann");

    assert!(
        from_home(&["uninstall", "--dry-run"]).stdout.contains("It would stop @ann on crew, @claude-t1 on general.")
    );
    let uninstalled = from_home(&["uninstall"]);
    assert!(uninstalled.stderr.contains("Kept @ann's worktree") && !tree(&machine).exists(), "{uninstalled:#?}");
    assert_eq!(machine.ok(&["swarm", "ps"])["agents"][0]["state"], "stopped");
}

#[test]
fn swarm_init_writes_a_file_that_runs_and_replaces_none() {
    let machine = machine();
    make_repository(&machine);
    machine.write(machine.project.join(".env"), "KEY=1");
    machine.ok(&["swarm", "init"]);
    assert_eq!(machine.refused(&["swarm", "init"]), "file_exists");
    let agent = machine.ok(&["swarm", "up", "--launcher", "idle", "--wait", "0"])["agents"][0].take();
    assert_eq!(agent["branch"], "aboard/project/claude");
    assert!(machine.project.join(".aboard-worktrees/project/claude/.env").exists());

    // Every suggestion in it is a key that is read.
    let path = machine.project.join("aboard.yaml");
    let suggestion = regex_lite::Regex::new(r"(?m)^( *)# (\w+:)").unwrap();
    fs::write(&path, suggestion.replace_all(&fs::read_to_string(&path).unwrap(), "$1$2").as_bytes()).unwrap();
    assert_eq!(machine.ok(&["swarm", "ps"])["agents"][0]["state"], "running");
}

#[test]
fn swarm_init_adds_to_a_file_that_is_only_about_worktrees() {
    let machine = machine();
    make_repository(&machine);
    let own = "\u{feff}# Mine\r\nworktrees:\r\n  check: make test";
    let path = machine.write(machine.project.join("aboard.yaml"), own);
    machine.ok(&["swarm", "init"]);
    let written = fs::read_to_string(&path).unwrap();
    assert!(written.starts_with(own) && !written.replace("\r\n", "").contains('\n'), "{written}");
    assert_eq!(machine.ok(&["swarm", "up", "--launcher", "idle", "--wait", "0"])["agents"][0]["name"], "claude");

    fs::write(&path, "{worktrees: {check: make test}}").unwrap();
    assert_eq!(machine.refused(&["swarm", "init"]), "file_exists");
}

#[test]
fn an_agent_that_is_started_again_is_as_it_was_from_any_folder() {
    let machine = machine_with_task();
    commit(&machine, &machine.project, "api/code.txt", "code");
    let first = [&["start", "T-1", "--model", "large"], &super::IDLE[..], &["--", "--verbose"]].concat();
    assert_eq!(machine.command(&first).current_dir(machine.project.join("api")).run().code, Some(0));
    let order = || fs::read_to_string(machine.aboard_home.join("state/swarms/local/general/claude-t1.order")).unwrap();
    let before = order();
    assert!(["T-1/api", "large", "--verbose"].iter().all(|it| before.contains(it)), "{before}");

    let options = |order: &str| serde_json::from_str::<serde_json::Value>(order).unwrap()["start"].take();
    for (again, dir) in [("T-1", &machine.project), ("T-1", &machine.home), ("--name=claude-t1", &machine.home)] {
        stop(&machine, &["T-1"]);
        assert_eq!(machine.command(&["start", again, "--wait", "0"]).current_dir(dir).ok()["task"], "T-1");
        assert_eq!(options(&order()), options(&before));
    }
}
