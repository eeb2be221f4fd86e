use std::collections::BTreeSet;
use std::sync::Barrier;
use std::thread;

use serde_json::{Value, json};

use super::{ann_at_work, needs_of_the_person, notices, refused, task};
use crate::board::board_with;
use crate::board::http::Api;
use crate::delivery::session::Session;
use crate::machine::{Machine, Run, until};

const RACERS: [&str; 8] = ["r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7"];
const TASKS: &str = "/v1/boards/general/tasks";

fn race(racers: &[Api], path: &str, body: &str) -> Vec<(u16, Value)> {
    let start = Barrier::new(racers.len());
    thread::scope(|scope| {
        let run = |racer: &Api| {
            start.wait();
            racer.send("POST", path, body.as_bytes())
        };
        let running: Vec<_> = racers.iter().map(|racer| scope.spawn(move || run(racer))).collect();
        running.into_iter().map(|racer| racer.join().unwrap()).collect()
    })
}

#[test]
fn eight_racers_a_hundred_times_have_one_winner_each() {
    let machine = board_with(&RACERS);
    let person = Api::person(&machine);
    let racers = RACERS.map(|name| person.agent(name));
    for number in 1..=100 {
        person.ok("POST", TASKS, json!({"title": "A race"}));
        let results = race(&racers, &format!("{TASKS}/T-{number}/steps"), r#"{"action":"claim"}"#);
        let winners: Vec<&str> =
            RACERS.into_iter().zip(&results).filter(|(_, it)| it.0 == 200).map(|it| it.0).collect();
        assert_eq!(winners, [person.get(&format!("{TASKS}/T-{number}"))["task"]["owner"].as_str().unwrap()]);
        assert_eq!(results.iter().filter(|(_, answer)| answer["error"]["code"] == "task_taken").count(), 7);
    }

    for _ in 0..5 {
        person.ok("POST", TASKS, json!({"title": "The next"}));
    }
    let results = race(&racers, "/v1/boards/general/next-task", "");
    let won: Vec<&str> = results.iter().filter_map(|(_, answer)| answer["task"]["ref"].as_str()).collect();
    assert_eq!((won.len(), BTreeSet::from_iter(&won).len()), (5, 5));
    let locks = race(&racers, "/v1/boards/general/locks", r#"{"name":"database"}"#);
    assert_eq!(locks.iter().filter(|(status, _)| *status == 200).count(), 1);
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn a_dead_owners_task_is_flagged_and_after_reassignment_its_late_report_is_refused() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    task(&machine, "me", &["new", "Write the schema"]);
    session.command(&["task", "claim", "T-1"]).ok();
    assert_eq!(task(&machine, "me", &["show", "T-1"])["stale"], json!(null));
    session.kill();
    machine.ok(&["board", "tasks", "--stale-after", "1s"]);
    until("the task to be flagged", || task(&machine, "me", &["show", "T-1"])["stale"]["reason"] == "gone");
    assert_eq!(needs_of_the_person(&machine), "stale");
    assert_eq!(refused(&machine, "peer", &["task", "claim", "T-1"]), "task_taken");

    task(&machine, "me", &["assign", "T-1", "@peer"]);
    for late in
        [&["task", "done", "T-1", "Late"][..], &["task", "note", "T-1", "Late"], &["handoff", "write", "T-1", "Late"]]
    {
        assert_eq!(refused(&machine, "claude", late), "task_not_yours", "{late:?}");
    }
    assert_eq!(notices(&machine, "claude"), ["@alex took T-1 off you. Stop working on it."]);
    assert_eq!(task(&machine, "peer", &["next"])["owner"], "peer");
    assert_eq!(refused(&machine, "claude", &["task", "done", "T-1", "Later still"]), "task_not_yours");
}

#[test]
fn a_silent_owner_is_flagged_and_a_removed_one_at_once() {
    let machine = ann_at_work();
    let stale = || task(&machine, "me", &["show", "T-1"])["stale"].take();
    machine.ok(&["board", "tasks", "--stale-after", "1s"]);
    let since = until("the task to be flagged", || Some(stale()).filter(|it| it["reason"] == "silent"))["since"].take();
    machine.ok(&["say", "--as", "ann", "--task", "T-1", "Still on it"]);
    assert_ne!(stale()["since"], since);

    machine.ok(&["board", "tasks", "--stale-after", "1h"]);
    assert_eq!(stale(), json!(null));
    machine.ok(&["agents", "remove", "ann"]);
    assert_eq!(stale()["reason"], "gone");
    // The name is no claim on what its last holder had.
    machine.ok(&["join", "--board", "general", "--name", "ann"]);
    assert_eq!(refused(&machine, "ann", &["task", "done", "T-1", "Mine?"]), "task_not_yours");
    assert_eq!(task(&machine, "me", &["drop", "T-1"])["ready"], true);
}
