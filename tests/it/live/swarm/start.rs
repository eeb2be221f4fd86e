//! `aboard start`, `attach` and `stop`, with real harnesses in worktrees.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use serde_json::Value;

use super::{install, standings};
use crate::live::harness::{Harness, Kind};
use crate::live::model::Step;
use crate::live::process::Background;
use crate::live::terminal::Terminal;
use crate::live::tools;
use crate::machine::{Machine, Run, poll, until};
use crate::starting::{git, make_repository};

/// Returns once the agent, which is called after its harness, is seated.
#[track_caller]
fn start(agent: &Harness, options: &[&str]) -> Value {
    let named = ["start", "--harness", &agent.name, "--name", &agent.name, "--wait", "50"];
    agent.machine.ok(&[&named, options].concat())
}

fn add_task(machine: &Machine) {
    make_repository(machine);
    machine.seat(&["peer"]);
    machine.ok(&["task", "new", "Serve stew"]);
}

/// Has the model run a command in a turn that a message starts, and returns what it printed.
#[track_caller]
fn run(agent: &Harness, command: &str) -> String {
    let cue = format!("Do job {}.", agent.model.request_count());
    agent.model.when(&cue, [Step::shell(command)]);
    agent.tell(&cue);
    let output = agent.model.wait_after(&agent.model.wait_for(&cue)).last_output().unwrap().to_owned();
    agent.wait_idle();
    output
}

fn commits_and_can_touch_nothing_else(machine: &Machine, launcher: &str) {
    let [agent] = &install(machine, [Kind::Codex]);
    add_task(machine);
    let project = &machine.project;
    let work = ["aboard task claim T-1", "echo stew > menu.txt && git add . && git commit -m Stew"];
    agent.model.when("Your task is T-1.", work.map(Step::shell));
    start(agent, &["T-1", "--launcher", launcher]);
    until("its first turn to end", || agent.model.request_count() == 3);
    agent.wait_idle();
    let log = || git(machine, project, "log --format=%s main..aboard/general/T-1");
    assert_eq!(log(), "Stew", "{:?}", agent.model.latest().last_output());

    let forbidden = [".git/hooks/pre-commit", ".git/config", ".git/refs/heads/main", ".git/packed-refs", "aboard.yaml"];
    let attempts = forbidden.map(|path| format!("touch ../../../{path}; ")).concat();
    assert_eq!(run(agent, &attempts).matches("Read-only file system").count(), forbidden.len());
    assert_eq!(agent.model.request_count(), 5, "something other than the prompt and the message took a turn");

    // In a resumed conversation too, and after git has packed the branch away.
    machine.ok(&["stop", "codex"]);
    machine.ok(&["start", "T-1", "--wait", "50"]);
    agent.model.wait_for("You have claimed T-1.");
    agent.wait_idle();
    git(machine, project, "gc");
    let output = run(agent, "git commit --allow-empty -m Again");
    assert_eq!(log(), "Again\nStew", "{output}");
    assert!(agent.model.latest().shows("Your task is T-1."), "it lost its conversation");
    git(machine, project, "fsck --strict");
}

played_by!(a_sandboxed_agent_commits_in_a_terminal: codex);
fn a_sandboxed_agent_commits_in_a_terminal(machine: &Machine, _: Kind) {
    commits_and_can_touch_nothing_else(machine, "tmux");
}

played_by!(a_sandboxed_agent_commits_headless: codex);
fn a_sandboxed_agent_commits_headless(machine: &Machine, _: Kind) {
    commits_and_can_touch_nothing_else(machine, "headless");
}

played_by!(a_sandbox_that_is_read_only_stays_so: codex);
fn a_sandbox_that_is_read_only_stays_so(machine: &Machine, kind: Kind) {
    let [agent] = &install(machine, [kind]);
    add_task(machine);
    let config = machine.home.join(".codex/config.toml");
    fs::write(&config, fs::read_to_string(&config).unwrap().replace("\"workspace-write\"", "\"read-only\"")).unwrap();
    for launcher in ["tmux", "headless"] {
        start(agent, &["--worktree", "--fresh", "--launcher", launcher]);
        agent.wait_idle();
        assert!(run(agent, "git commit --allow-empty -m Stew").contains("Read-only file system"));
        machine.ok(&["stop", "codex"]);
    }
}

played_by!(a_folder_that_is_trusted_only_now_can_be_committed_in: codex);
fn a_folder_that_is_trusted_only_now_can_be_committed_in(machine: &Machine, kind: Kind) {
    let [agent] = &install(machine, [kind]);
    add_task(machine);
    let config = machine.home.join(".codex/config.toml");
    let settings = fs::read_to_string(&config).unwrap();
    let undecided = settings.replace("sandbox_mode = \"workspace-write\"", "").replace("trust_level = \"trusted\"", "");
    fs::write(&config, undecided).unwrap();
    agent.model.when("Your task is T-1.", [Step::shell("git commit --allow-empty -m Stew")]);
    machine.ok(&["start", "T-1", "--harness", "codex", "--wait", "0"]);
    let terminal = Terminal::open(machine, &["aboard", "attach", "T-1"]);
    terminal.wait_for("Trust this folder?");
    until("the dialog to be answered", || {
        terminal.press("Enter");
        poll(Duration::from_secs(1), || !terminal.screen().contains("Trust this folder?"))
    });
    until("the commit", || git(machine, &machine.project, "log --format=%s main..aboard/general/T-1") == "Stew");
}

played_by!(a_projects_own_set_up_reaches_a_worktree: every);
fn a_projects_own_set_up_reaches_a_worktree(machine: &Machine, kind: Kind) {
    tools::link(machine, "tmux", "tmux");
    machine.set("TMUX_TMPDIR", &machine.tmp);
    let agent = Harness::install(machine, kind);
    add_task(machine);
    machine.ok(&["init", "--yes", "--allow-commands", "--scope", "project"]);
    agent.prepare();
    agent.model.when("Your task is T-1.", [Step::shell("aboard task claim T-1")]);
    let started = start(&agent, &["T-1"]);
    until("the claim", || machine.ok(&["task", "show", "T-1"])["task"]["owner"] == agent.name);
    agent.wait_idle();
    agent.assert_wakes_for("Are you there?");
    assert_eq!(git(machine, started["worktree"].as_str().unwrap().as_ref(), "status --porcelain"), "");

    let is_doubted = || machine.run(&["doctor"]).stdout.contains("only in this checkout");
    assert!(!is_doubted());
    git(machine, &machine.project, "worktree add ../by-hand");
    assert!(is_doubted());
    let stopped = machine.run(&["stop", "T-1"]);
    assert!(stopped.stderr.contains("Removed"), "{stopped:#?}");
}

played_by!(attach_shows_the_terminal_and_ctrl_z_locks_nobody_out: every);
fn attach_shows_the_terminal_and_ctrl_z_locks_nobody_out(machine: &Machine, kind: Kind) {
    let [agent] = &install(machine, [kind]);
    agent.model.when("Greet me.", [Step::say("Good evening")]);
    start(agent, &["--prompt", "Greet me."]);
    let terminal = Terminal::open(machine, &["aboard", "attach", &agent.name]);
    terminal.wait_for("Good evening");
    agent.wait_idle();
    assert!(machine.run(&["attach", &agent.name]).stdout.contains("Good evening"));

    terminal.press("C-z");
    // Keys that come while the harness has given the terminal up are lost, and a person would type again.
    until("what is typed to reach the model", || {
        terminal.paste("Still there?");
        poll(Duration::from_secs(2), || terminal.screen().contains("Still there?"))?;
        terminal.press("Enter");
        poll(Duration::from_secs(2), || agent.model.was_shown("Still there?"))
    });
    machine.ok(&["stop", &agent.name]);
    assert_eq!(machine.run(&["attach", &agent.name]).code, Some(1));
}

played_by!(attach_follows_a_headless_agent_until_uninstall_stops_it: claude, codex, omp);
fn attach_follows_a_headless_agent_until_uninstall_stops_it(machine: &Machine, kind: Kind) {
    let [agent] = &install(machine, [kind]);
    start(agent, &["--launcher", "headless"]);
    assert_eq!(standings(machine)[0]["state"], "running");
    let shown = machine.root.join("shown");
    let mut command = machine.command(&["attach", &agent.name]);
    let mut attached = Background::start(command.stdout(fs::File::create(&shown).unwrap()).stderr(Stdio::null()));
    run(agent, "echo soup");
    until("the command and the answer to be shown", || {
        let lines: Vec<String> =
            BufReader::new(fs::File::open(&shown).unwrap()).lines().map_while(Result::ok).collect();
        ["echo soup", "says: ok"].iter().all(|text| lines.iter().any(|line| line.contains(text)))
    });

    assert_eq!(machine.command(&["uninstall"]).ok()["agents"][0]["agent"], agent.name);
    until("attach to end", || attached.child().try_wait().unwrap().is_some());
    until("every process to end", || machine.processes().is_empty() || kind == Kind::Codex);
}
