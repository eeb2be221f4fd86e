use std::thread;

use serde_json::json;

use super::Project;
use crate::board::http::Api;
use crate::board::text;
use crate::delivery::session::Session;
use crate::machine::Run;

#[test]
fn the_reported_commit_lands_round_the_persons_own_edits() {
    let project = Project::with_agents(&["ann"]);
    let reported = project.report("ann", "menu.txt", "stew\n");
    let later = project.commit("ann", "menu.txt", "not reported\n");
    project.write("", "notes.txt", "stashed\n");
    project.git("", &["stash"]);
    project.write("", "notes.txt", "staged\n");
    project.git("", &["add", "notes.txt"]);
    project.write("", "notes.txt", "edited\n");
    project.write("", "mine.txt", "untracked\n");
    project.git("", &["config", "merge.autoStash", "true"]);
    project.check_with("grep -q stew menu.txt");
    let own = project.own_changes();

    let accepted = project.merge(&["T-1", "Tasty."]).ok();
    assert_eq!(accepted["task"]["state"], "accepted");
    assert_eq!(accepted["merged"]["commit"], project.git("", &["rev-parse", "main"]));
    assert_eq!(project.git("", &["log", "-1", "--format=%s"]), "Mend $(it) --force, says ann (T-1)");
    assert_eq!(project.git("", &["rev-parse", "main^2", "ann"]), format!("{reported}\n{later}"));
    assert_eq!((project.read("menu.txt"), project.own_changes()), ("stew\n".into(), own));
    assert_eq!(project.git("", &["worktree", "list"]).lines().count(), 2);
    assert_eq!(project.merge(&["T-1"]).ok()["merged"], accepted["merged"]);
    assert!(text(&project.machine, &["log"]).contains("Merged into main as "));
    let steps = Api::person(&project.machine).get("/v1/boards/general/log?steps=true")["events"].take();
    assert_eq!(steps.as_array().unwrap().len(), 4, "{steps:#}");
    project.machine.ok(&["audit", "verify"]);
}

#[test]
fn a_conflict_changes_nothing_and_tells_the_owner_what_to_run() {
    let project = Project::with_agents(&["ann", "bob"]);
    project.report("ann", "menu.txt", "stew\n");
    project.report("bob", "menu.txt", "curry\n");
    let said = project.merge(&["T-1,T-2"]).run().stderr;
    assert!(said.contains("(merge_conflict)") && said.contains("Already merged and accepted: T-1."), "{said}");
    assert_eq!(project.task("T-2")["state"], "active");
    let told = text(&project.machine, &["inbox", "--as", "bob"]);
    let tip = project.git("", &["rev-parse", "--short=12", "main"]);
    assert!(told.contains(&format!("It conflicts with main in: menu.txt. Run `git merge {tip}`")), "{told}");

    project.as_agent("bob", &["done", "T-2", "As it was."]).ok();
    let before = project.state();
    assert_eq!(project.merge(&["T-2", "--squash"]).refused(), "merge_conflict");
    assert_eq!(project.state(), before);

    project.git("bob", &["merge", "-X", "ours", "--no-edit", &tip]);
    project.as_agent("bob", &["done", "T-2", "Resolved."]).ok();
    project.merge(&["T-2"]).ok();
    assert_eq!(project.read("menu.txt"), "curry\n");
}

#[test]
fn a_check_runs_on_the_merged_result_once_confirmed_and_its_failure_goes_to_the_owner() {
    let project = Project::with_agents(&["ann"]);
    project.report("ann", "menu.txt", "stew\n");
    project.commit("", "notes.txt", "No stew!\n");
    project.machine.set("SHOP_TOKEN", "only-this-machine-knows");
    project.check_with("seq 9000; echo $SHOP_TOKEN; cat notes.txt menu.txt >&2; exit 7");
    let before = project.state();
    assert_eq!(project.machine.refused(&["task", "accept", "T-1", "--merge"]), "commands_unconfirmed");
    assert_eq!(project.task("T-1")["state"], "reported");

    assert_eq!(project.merge(&["T-1"]).refused(), "check_failed");
    assert_eq!((project.state(), project.task("T-1")["state"].as_str()), (before, Some("active")));
    let told = text(&project.machine, &["inbox", "--as", "ann"]);
    assert!(told.contains("exit status: 7") && told.contains("No stew!") && !told.contains("only-this"), "{told}");
}

#[test]
fn an_agents_branch_chooses_no_command_and_no_base() {
    let project = Project::with_agents(&["ann"]);
    let mark = project.machine.tmp.join("ran");
    project.git("", &["config", "core.hooksPath", "hooks"]);
    project.write("ann", "aboard.yaml", &format!("worktrees:\n  check: touch {}\n", mark.display()));
    project.report("ann", "hooks/post-merge", &format!("#!/bin/sh\ntouch {}\n", mark.display()));
    project.git("ann", &["update-index", "--chmod=+x", "hooks/post-merge"]);
    project.git("ann", &["commit", "-m", "A hook"]);
    project.as_agent("ann", &["done", "T-1", "Done."]).ok();

    project.git("", &["switch", "-c", "mine"]);
    assert_eq!(project.merge(&["T-1"]).refused(), "usage");
    for no_branch in ["--into=--force", "--into=main~1", "--into=gone"] {
        assert_eq!(project.merge(&["T-1", no_branch]).refused(), "commit_not_found");
    }
    project.git("", &["switch", "main"]);
    assert_eq!(project.merge(&["T-1", "--as", "ann"]).refused(), "forbidden");
    let session = Session::open(&project.machine, "first");
    assert_eq!(session.command(&["task", "accept", "T-1", "--merge"]).refused(), "human_command_in_session");
    project.merge(&["T-1"]).ok();
    assert!(!mark.exists());
}

#[test]
fn whatever_of_the_persons_is_in_the_way_stops_the_merge() {
    let project = Project::with_agents(&["ann"]);
    project.write("ann", "new.txt", "theirs\n");
    project.write("ann", "kept.log", "theirs\n");
    project.write("ann", "docs/page.txt", "theirs\n");
    project.git("ann", &["add", "--force", "kept.log"]);
    project.report("ann", "menu.txt", "stew\n");
    let is_refused = |cause: &str| {
        let before = project.state();
        let error = project.merge(&["T-1", "--json"]).run().json()["error"].take();
        assert!(error["code"] == "checkout_dirty" && error["message"].as_str().unwrap().contains(cause), "{error}");
        assert_eq!((project.state(), project.task("T-1")["state"].as_str()), (before, Some("reported")));
    };
    for path in ["menu.txt", "new.txt", "kept.log", "docs"] {
        project.write("", path, "mine\n");
        is_refused(path);
        assert_eq!(project.read(path), "mine\n");
        project.git("", &["stash", "--all"]);
    }
    project.write("", "menu.txt", "staged\n");
    project.git("", &["add", "menu.txt"]);
    project.write("", "menu.txt", "stew\n");
    is_refused("menu.txt");
    project.git("", &["stash"]);
    project.git("", &["revert", "--no-commit", "HEAD"]);
    is_refused("a revert");
    project.git("", &["revert", "--abort"]);
    project.write("", ".git/index.lock", "");
    is_refused("index.lock");
}

#[test]
fn a_base_that_is_checked_out_elsewhere_or_nowhere_is_moved_there() {
    let project = Project::with_agents(&["ann", "bob"]);
    project.report("ann", "ann.txt", "ann\n");
    project.report("bob", "bob.txt", "bob\n");
    project.git("", &["switch", "-c", "mine"]);
    project.merge(&["T-1", "--into", "main", "--squash"]).ok();
    assert_eq!(project.git("", &["rev-list", "--count", "main"]), "2");
    project.git("", &["worktree", "add", project.checkout("other").to_str().unwrap(), "main"]);
    project.merge(&["T-2", "--into", "main"]).ok();
    assert!(project.checkout("other").join("ann.txt").exists() && project.checkout("other").join("bob.txt").exists());
    assert_eq!(project.git("other", &["status", "--short"]) + &project.git("", &["status", "--short"]), "");
    assert!(!project.checkout("").join("ann.txt").exists());
}

#[test]
fn a_base_that_moves_during_the_check_is_merged_and_checked_again() {
    let project = Project::with_agents(&["ann"]);
    project.report("ann", "menu.txt", "stew\n");
    let (top, runs) = (project.checkout(""), project.machine.tmp.join("runs"));
    let commit_once =
        format!("test -e late.txt || (cd {} && touch late.txt && git add . && git commit -m Late)", top.display());
    project.check_with(&format!("echo >> {}; {commit_once}", runs.display()));
    project.merge(&["T-1"]).ok();
    assert_eq!(std::fs::read_to_string(runs).unwrap(), "\n\n");
    assert_eq!(project.git("", &["log", "-1", "--format=%s", "main^1"]), "Late");
    assert_eq!(project.read("menu.txt"), "stew\n");
}

#[test]
fn a_task_that_is_rejected_during_its_check_does_not_land() {
    let project = Project::with_agents(&["ann"]);
    project.report("ann", "menu.txt", "stew\n");
    project.check_with("aboard task reject T-1 'Stop!'");
    let before = project.state();
    assert_eq!(project.merge(&["T-1"]).refused(), "task_changed");
    assert_eq!(project.state(), before);
}

#[test]
fn work_built_on_another_tasks_unaccepted_code_waits_for_it() {
    let project = Project::with_agents(&["ann"]);
    project.report("ann", "one.txt", "1\n");
    project.report("ann", "two.txt", "2\n");
    assert_eq!(project.merge(&["T-2"]).refused(), "task_blocked");
    let both = project.merge(&["T-1", "T-2"]).ok();
    assert_eq!([&both["task"]["state"], &both["others"][0]["task"]["state"]], ["accepted", "accepted"]);
}

#[test]
fn a_cancelled_tasks_work_lands_with_no_later_task() {
    let project = Project::with_agents(&["ann"]);
    let unwanted = project.report("ann", "one.txt", "1\n");
    project.report("ann", "two.txt", "2\n");
    project.machine.ok(&["task", "cancel", "T-1"]);
    assert_eq!(project.merge(&["T-2"]).refused(), "task_blocked");
    project.git("ann", &["revert", "--no-edit", &unwanted]);
    project.as_agent("ann", &["done", "T-2", "Without it."]).ok();
    project.merge(&["T-2"]).ok();
    assert!(!project.checkout("").join("one.txt").exists());
}

#[test]
fn work_that_goes_on_after_a_squash_is_merged_from_where_that_left_off() {
    for how in [&["T-2"][..], &["T-2", "--squash"]] {
        let project = Project::with_agents(&["ann"]);
        project.write("ann", "debug.txt", "temporary\n");
        project.report("ann", "menu.txt", "stew\n");
        project.merge(&["T-1", "--squash"]).ok();
        let squashed = project.git("", &["rev-parse", "main"]);
        project.git("ann", &["rm", "debug.txt"]);
        project.report("ann", "menu.txt", "curry\n");
        let code = project.task("T-2")["code"].take();
        assert_eq!([&code["files"], &code["conflicts"]], [&json!(["debug.txt", "menu.txt"]), &json!([])]);
        project.merge(how).ok();
        assert!(project.read("menu.txt") == "curry\n" && !project.checkout("").join("debug.txt").exists());
        assert_eq!(project.git("", &["rev-parse", "main^1"]), squashed);
    }
}

#[test]
fn a_check_that_is_gone_or_cannot_run_is_the_persons_to_mend() {
    let project = Project::with_agents(&["ann"]);
    project.report("ann", "menu.txt", "stew\n");
    project.check_with("maek test");
    assert_eq!(project.merge(&["T-1"]).refused(), "setup_failed");
    project.write("", "aboard.yaml", "");
    assert_eq!(project.machine.refused(&["task", "accept", "T-1", "--merge"]), "commands_unconfirmed");
    assert!(project.merge(&["T-1"]).run().stderr.contains("the merge is not checked"));
    assert_eq!(project.task("T-1")["state"], "accepted");
}

#[test]
fn a_task_that_was_only_accepted_can_still_be_merged_and_an_empty_one_cannot() {
    let project = Project::with_agents(&["ann", "bob", "aboard-merge-fix"]);
    project.report("ann", "menu.txt", "stew\n");
    project.machine.ok(&["task", "accept", "T-1"]);
    assert_eq!(project.merge(&["T-1"]).ok()["merged"]["commit"], project.git("", &["rev-parse", "main"]));
    project.git("aboard-merge-fix", &["status"]);
    project.machine.ok(&["audit", "verify"]);

    project.begin("bob");
    project.as_agent("bob", &["done", "T-2", "Nothing to do."]).ok();
    assert_eq!(project.merge(&["T-2"]).refused(), "commit_not_found");
}

#[test]
fn the_check_sees_the_files_that_a_sparse_checkout_leaves_out() {
    let project = Project::with_agents(&["ann"]);
    project.report("ann", "far/broken.txt", "broken\n");
    project.git("", &["sparse-checkout", "set", "near"]);
    project.check_with("! test -e far/broken.txt");
    assert_eq!(project.merge(&["T-1"]).refused(), "check_failed");
}

#[test]
fn a_submodule_commit_that_only_the_agent_has_does_not_land() {
    let project = Project::with_agents(&["ann"]);
    project.write("", "lib/code.txt", "1\n");
    project.git("project/lib", &["init"]);
    project.commit("project/lib", "code.txt", "1\n");
    project.commit("", ".gitmodules", "[submodule \"lib\"]\npath = lib\nurl = ./lib\n");
    project.git("ann", &["merge", "main"]);
    project.git("ann", &["clone", "../project/lib", "lib"]);
    let bumped = project.commit("ann/lib", "code.txt", "2\n");
    project.report("ann", "menu.txt", "stew\n");
    assert_eq!(project.merge(&["T-1"]).refused(), "commit_not_found");
    project.git("project/lib", &["fetch", "../../ann/lib", &bumped]);
    project.merge(&["T-1"]).ok();
}

#[test]
fn a_repository_that_was_added_as_if_it_were_files_does_not_land() {
    let project = Project::with_agents(&["ann"]);
    project.git("ann", &["init", "web"]);
    project.commit("ann/web", "app.js", "work\n");
    project.report("ann", "menu.txt", "stew\n");
    let before = project.state();
    assert!(project.merge(&["T-1"]).run().stderr.contains("web is a repository of its own"));
    assert_eq!(project.state(), before);

    project.commit("ann", ".gitmodules", "[submodule \"web\"]\npath = web\nurl = ../web\n");
    project.as_agent("ann", &["done", "T-1", "It is a submodule."]).ok();
    project.merge(&["T-1"]).ok();
}

#[test]
fn a_report_that_was_replaced_after_its_diff_was_read_does_not_land_unread() {
    let project = Project::with_agents(&["ann"]);
    let report_again = |path| {
        project.commit("ann", path, "more\n");
        project.as_agent("ann", &["done", "T-1", "And this."]).ok();
    };
    project.report("ann", "menu.txt", "stew\n");
    text(&project.machine, &["attention"]);
    report_again("unlisted.txt");
    assert_eq!(project.merge(&["T-1"]).refused(), "task_changed");
    project.machine.ok(&["task", "diff", "T-1"]);
    report_again("unseen.txt");
    text(&project.machine, &["attention"]);
    project.as_agent("ann", &["diff", "T-1"]).ok();
    assert_eq!(project.merge(&["T-1"]).refused(), "task_changed");

    project.machine.ok(&["task", "reject", "T-1", "Add the price."]);
    report_again("price.txt");
    project.merge(&["T-1"]).ok();
}

#[test]
fn work_on_the_base_itself_is_shown_from_where_it_was_claimed() {
    let project = Project::with_agents(&["ann"]);
    project.machine.ok(&["task", "new", "Stew"]);
    project.machine.ok(&["task", "claim", "T-1", "--as", "ann"]);
    let commit = project.commit("", "menu.txt", "stew\n");
    project.machine.ok(&["task", "claim", "T-1", "--as", "ann"]);
    project.machine.ok(&["task", "done", "T-1", "Done.", "--as", "ann"]);
    assert!(text(&project.machine, &["task", "diff", "T-1"]).contains("+stew"));
    assert!(!text(&project.machine, &["task", "accept", "T-1"]).contains("not merged"));
    assert_eq!(project.merge(&["T-1"]).ok()["merged"]["commit"], commit);
}

#[test]
fn conflict_markers_are_pointed_out_to_the_agent_and_to_the_reviewer() {
    let project = Project::with_agents(&["ann"]);
    project.begin("ann");
    project.write("ann", "README.md", "Heading\n=======\n");
    project.commit("ann", "menu.txt", "<<<<<<< HEAD\nstew\n=======\ncurry\n>>>>>>> main\n");
    let said = project.as_agent("ann", &["done", "T-1", "Done."]).run().stdout;
    assert!(said.contains("markers are left in: menu.txt.") && said.contains("To replace this report"), "{said}");
    assert_eq!(project.machine.ok(&["task", "diff", "T-1"])["review"]["conflict_markers"], json!(["menu.txt"]));
}

#[test]
fn a_merge_that_was_undone_is_not_said_to_be_in_the_base() {
    let project = Project::with_agents(&["ann"]);
    project.report("ann", "menu.txt", "stew\n");
    project.merge(&["T-1"]).ok();
    project.git("", &["reset", "--hard", "HEAD~"]);
    assert_eq!(project.merge(&["T-1"]).refused(), "commit_not_found");
}

#[test]
fn a_merge_into_another_branch_brings_nothing_else_of_the_base() {
    let project = Project::with_agents(&["ann"]);
    project.git("", &["branch", "release"]);
    project.commit("", "unreleased.txt", "soon\n");
    project.git("ann", &["merge", "main"]);
    project.report("ann", "menu.txt", "stew\n");
    assert_eq!(project.merge(&["T-1", "--into", "release"]).refused(), "task_blocked");
    project.git("", &["branch", "--force", "release", "main"]);
    project.merge(&["T-1", "--into", "release"]).ok();
}

#[test]
fn a_key_that_is_longer_than_the_shown_end_of_a_checks_output_is_masked() {
    let project = Project::with_agents(&["ann"]);
    project.report("ann", "menu.txt", "stew\n");
    let line = "MIIJQgIBADANBgkqhkiG9w0BAQEFAASCCSwwggkoAgEAAoICAQC7VJTUt9Us8cKj";
    let key = format!("-----BEGIN {0}-----\n{1}-----END {0}-----\n", "PRIVATE KEY", format!("{line}\n").repeat(50));
    project.check_with(&format!("cat {}; exit 1", project.machine.write("key.pem", key).display()));
    assert_eq!(project.merge(&["T-1"]).refused(), "check_failed");
    let told = text(&project.machine, &["inbox", "--as", "ann"]);
    assert!(told.contains("exit status: 1") && !told.contains(line), "{told}");
}

#[test]
fn merges_at_once_take_turns_and_none_is_made_twice() {
    let project = Project::with_agents(&["ann", "bob"]);
    project.report("ann", "menu.txt", "stew\n1\n2\n3\n4\n5\ncake\n");
    project.report("bob", "menu.txt", "soup\n1\n2\n3\n4\n5\npie\n");
    let running = project.machine.tmp.join("running");
    project.check_with(&format!("mkdir {0} && git gc --quiet --auto && rmdir {0}", running.display()));
    thread::scope(|scope| {
        for task in ["T-1", "T-2", "T-1", "T-2"] {
            let mut merge = project.merge(&[task, "--squash"]);
            scope.spawn(move || merge.ok());
        }
    });
    assert_eq!(project.read("menu.txt"), "stew\n1\n2\n3\n4\n5\npie\n");
    assert_eq!(project.git("", &["rev-list", "--count", "main"]), "3");
}
