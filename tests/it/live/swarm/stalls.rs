//! A swarm that is left alone until each of its agents has stopped in another way.

use serde_json::Value;

use super::{down, install, up};
use crate::board::each;
use crate::live::harness::Kind;
use crate::live::model::Step;
use crate::machine::{Machine, until};

const AGENTS: [&str; 5] = ["asks", "idles", "fails", "dies", "spare"];

fn items(machine: &Machine) -> Vec<Value> {
    machine.ok(&["attention"])["items"].as_array().unwrap().clone()
}

fn done(task: &str) -> Step {
    Step::shell(format!("aboard task done {task} Finished"))
}

played_by!(one_of_each_stall_is_settled_from_attention_alone: codex);
fn one_of_each_stall_is_settled_from_attention_alone(machine: &Machine, kind: Kind) {
    let [harness] = install(machine, [kind]);
    let entries = AGENTS.map(|name| format!("  - {{name: {name}, harness: {}}}\n", harness.name)).concat();
    machine.write(machine.project.join("aboard.yaml"), format!("board: crew\nlauncher: headless\nagents:\n{entries}"));
    up(machine, &[]);
    machine.ok(&["board", "tasks", "--idle-after", "1s"]);

    let scripts = [
        ("asks", vec![Step::needing_permission(), done("T-1")]),
        ("idles", vec![Step::say("Should ties go first?")]),
        ("fails", vec![Step::fail(kind.fatal_status())]),
        ("dies", vec![Step::say("Halfway there.")]),
    ];
    for (name, steps) in scripts {
        let task = machine.ok(&["task", "new", "A part", "--me"])["task"]["ref"].as_str().unwrap().to_owned();
        let cue = format!("Begin on {task}.");
        harness.model.when(&cue, [vec![Step::shell(format!("aboard task claim {task}"))], steps].concat());
        machine.ok(&["say", "--me", "--to", name, &cue]);
    }
    machine.ok(&["task", "new", "The rest", "--me"]);
    until("the agent to rest", || items(machine).iter().any(|item| item["last_words"] == "Halfway there."));
    kill(machine, "dies");

    let stalls = until("one of each", || {
        let mut listed = items(machine);
        listed.sort_by_key(|item| item["kind"].to_string());
        (each(&listed.clone().into(), "kind") == ["exited", "limited", "permission", "stalled", "unclaimed"])
            .then_some(listed)
    });
    assert_eq!(
        stalls.iter().map(|item| &item["agent"]["name"]).collect::<Vec<_>>(),
        ["dies", "fails", "asks", "idles", "spare"]
    );
    assert_eq!([&stalls[0]["last_words"], &stalls[3]["last_words"]], ["Halfway there.", "Should ties go first?"]);
    assert!(stalls[1]["why"].is_string() && stalls[1]["next_try"].is_string(), "{}", stalls[1]);

    // From here the person runs only what `attention` prints, and each agent finishes once it is told anything.
    for task in ["T-2", "T-3", "T-4"] {
        harness.model.when(&format!("Go on with {task}."), [done(task)]);
    }
    harness.model.when("assigned T-5", [Step::shell("aboard task claim T-5"), done("T-5")]);
    let mut settled = Vec::new();
    until("every task to be accepted", || {
        for item in items(machine) {
            if !settled.contains(&item["id"]) {
                settle(machine, &item);
                settled.push(item["id"].clone());
            }
        }
        machine.ok(&["task", "list"])["tasks"].as_array().unwrap().is_empty()
    });
    assert!(machine.project.join("permitted").exists());
    assert_eq!(items(machine), [] as [Value; 0]);
    down(machine);
}

#[track_caller]
fn settle(machine: &Machine, item: &Value) {
    let answer = format!("Go on with {}.", item["task"]["ref"].as_str().unwrap_or_default());
    let words = shlex::split(&item["commands"][0].as_str().unwrap().replace('…', &answer)).unwrap();
    machine.ok(&words[1..].iter().map(String::as_str).collect::<Vec<_>>());
}

fn kill(machine: &Machine, name: &str) {
    let file = machine.aboard_home.join(format!("state/swarms/local/crew/{name}.process"));
    let runner: Value = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    let pid = rustix::process::Pid::from_raw(runner["pid"].as_i64().unwrap() as i32).unwrap();
    rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
}
