//! Agents cannot lift the loop brake or outrun the rate limit by their own acts.

use serde_json::{Value, json};

use crate::board::http::Api;
use crate::machine::Machine;

const TASKS: &str = "/v1/boards/general/tasks";

struct Pair {
    machine: Machine,
    ann: Api,
    bob: Api,
}

impl Pair {
    fn limited_to(posts_per_minute: &str) -> Pair {
        let machine = Machine::new();
        machine.set("ABOARD_POSTS_PER_MINUTE", posts_per_minute);
        machine.seat(&["ann", "bob"]);
        let person = Api::person(&machine);
        Pair { ann: person.agent("ann"), bob: person.agent("bob"), machine }
    }

    /// Each wakes the other once. True if the brake now holds either.
    fn exchange_thanks(&self) -> bool {
        self.ann.post(json!({"body": "Thanks, @bob."}));
        self.bob.post(json!({"body": "No, thank you, @ann."}));
        self.ann.get("/v1/boards/general/agents")["brakes"] != json!([])
    }

    fn take_steps(&self, task: &Value, actions: &[&str]) {
        for action in actions {
            let step =
                if *action == "claim" { json!({"action": action}) } else { json!({"action": action, "text": "So."}) };
            self.ann.ok("POST", &format!("{TASKS}/{}/steps", task["task"]["ref"].as_str().unwrap()), step);
        }
    }
}

#[test]
fn no_sequence_of_agents_own_task_steps_keeps_the_brake_off() {
    let tricks: [(usize, &[&str]); 4] = [
        (10, &["claim"]),
        (1, &["claim", "drop", "claim"]),
        (1, &["claim", "cancel"]),
        (1, &["claim", "done", "done"]),
    ];
    for (every, actions) in tricks {
        let pair = Pair::limited_to("0");
        pair.machine.ok(&["board", "brake", "--burst", "4", "--total", "8"]);
        let is_braked_in = |round: usize| {
            if round.is_multiple_of(every) {
                pair.take_steps(&pair.ann.ok("POST", TASKS, json!({"title": "Busywork"})), actions);
            }
            pair.exchange_thanks()
        };
        assert!((0..60).any(is_braked_in), "{actions:?} every {every} rounds kept it off");
    }
}

#[test]
fn a_task_of_the_persons_lifts_the_brake_only_once() {
    let pair = Pair::limited_to("0");
    let task = Api::person(&pair.machine).ok("POST", TASKS, json!({"title": "Real work"}));
    let is_braked = |_| {
        pair.take_steps(&task, &["claim", "drop"]);
        pair.exchange_thanks()
    };
    assert!((0..40).any(is_braked));
}

#[test]
fn real_work_on_many_tasks_does_not_trip_the_brake() {
    for (maker, tasks) in [("the person", 60), ("an agent", 30)] {
        let pair = Pair::limited_to("0");
        let author = if maker == "an agent" { pair.bob.clone() } else { Api::person(&pair.machine) };
        for number in 0..tasks {
            let task = author.ok("POST", TASKS, json!({"title": "Real work"}));
            pair.take_steps(&task, &["claim"]);
            assert!(!pair.exchange_thanks() && !pair.exchange_thanks(), "task {number} of {maker}");
            pair.take_steps(&task, &["done"]);
        }
    }
}

#[test]
fn a_step_that_changes_nothing_counts_towards_the_rate_limit() {
    let pair = Pair::limited_to("3");
    let task = pair.ann.ok("POST", TASKS, json!({"title": "Work"}));
    pair.take_steps(&task, &["claim", "claim"]);
    assert_eq!(pair.machine.refused(&["task", "claim", "T-1", "--as", "ann"]), "rate_limited");
}

#[test]
fn task_writes_reactions_and_locks_count_towards_the_rate_limit() {
    let pair = Pair::limited_to("3");
    let seq = pair.bob.post(json!({"body": "Hello"}))["message"]["seq"].to_string();
    let writes: [&[&str]; 3] = [&["task", "new", "Work"], &["react", &seq, "eyes"], &["lock", "port"]];
    for write in writes {
        pair.machine.ok(&[write, &["--as", "ann"]].concat());
    }
    let more: [&[&str]; 4] = [&["task", "claim", "T-1"], &["react", &seq, "+1"], &["lock", "other"], &["say", "Hi"]];
    for write in more {
        assert_eq!(pair.machine.refused(&[write, &["--as", "ann"]].concat()), "rate_limited", "{write:?}");
    }
    pair.machine.ok(&["unlock", "port", "--as", "ann"]);
}
