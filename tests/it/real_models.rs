//! The pairing scene with real models, for someone who has a login. Only `make live` runs it.

use std::time::Duration;

use crate::live::agent;
use crate::live::harness::Harness;
use crate::machine::{Machine, poll};

const THINKING: Duration = Duration::from_mins(3);

#[test]
#[ignore = "needs a login: run make live"]
fn two_claude_code_sessions_pair_and_one_answers_the_other() {
    let token = std::env::var("CLAUDE_CODE_OAUTH_TOKEN").expect("CLAUDE_CODE_OAUTH_TOKEN is set");
    let machine = Machine::new();
    let mut first = Harness::logged_in(&machine, &token);
    let mut second = first.another("claude-2");
    agent::init(&machine);
    first.start();
    second.start();

    first.prompt("Pair on aboard, and show me the join line.");
    let line = poll(THINKING, || machine.ok(&["invite", "list"])["invites"][0]["line"].as_str().map(str::to_owned));
    second.prompt(&line.expect("the first session makes a join line"));
    poll(THINKING, || second.presence().as_deref() == Some("idle")).expect("the second session joins");

    first.prompt("Ask @claude-2 on the board what 17 times 23 is. Do not work it out yourself.");
    let answer = poll(THINKING, || {
        let read = machine.ok(&["read", "--from", &second.name]);
        let is_answer = |message: &&serde_json::Value| message["body"].as_str().is_some_and(|it| it.contains("391"));
        read["messages"].as_array()?.iter().find(is_answer)?["seq"].as_u64()
    });
    let answer = answer.expect("the second session is woken, and answers");
    let has_arrived = || matches!(first.receipt(answer).as_deref(), Some("received" | "answered"));
    poll(THINKING, has_arrived).expect("the answer reaches the first session");
}
