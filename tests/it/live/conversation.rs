//! The product's main job: two sessions of different harnesses talk, with nobody carrying text between them.

use regex_lite::Regex;

use super::agent;
use super::harness::{Harness, Kind};
use super::model::{Delivered, Step};
use crate::machine::Machine;

const INTERVIEW: [(&str, &str); 3] = [
    ("Which test fails?", "The parser test."),
    ("Since when?", "Since the last merge."),
    ("Can you fix it?", "It is fixed now."),
];

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn claude_and_a_sandboxed_codex_hold_a_conversation_unattended() {
    let machine = Machine::new();
    let mut claude = Harness::install(&machine, Kind::Claude);
    let mut codex = Harness::install(&machine, Kind::Codex);
    agent::init(&machine);
    claude.start();
    codex.start();

    let paired = claude.run("aboard pair");
    let join_line = Regex::new(r"Join Aboard board \S+ on \S+ as \S+ with code [\w-]+").unwrap();
    codex.join(join_line.find(&paired).unwrap_or_else(|| panic!("no join line in {paired:?}")).as_str());
    claude.wait_idle();

    // Each answer is the cue for the next question, so one typed prompt sets off all three rounds.
    let mut cue = "Interview codex";
    for (question, answer) in INTERVIEW {
        claude.model.when(cue, [Step::shell(format!("aboard say --to @codex --expect-reply '{question}'"))]);
        cue = answer;
    }
    codex.model.on_message(|message| {
        let rounds = INTERVIEW.iter().filter(|(question, _)| *question == message.body);
        rounds.map(|(_, answer)| Step::shell(format!("aboard say --reply {} '{answer}'", message.seq))).collect()
    });
    claude.prompt("Interview codex");

    for (question, answer) in INTERVIEW {
        let asked = wait_for_message(&codex, question);
        assert_eq!(asked.attributes["from"], "@claude");
        assert_eq!(asked.attributes["sender"], "owner_agent");
        assert_eq!(asked.attributes["expects-reply"], "true");

        let answered = wait_for_message(&claude, answer);
        assert_eq!(answered.attributes["from"], "@codex");
        assert_eq!(answered.attributes["reply-to"], asked.seq.to_string());

        assert_eq!(codex.receipt(asked.seq).as_deref(), Some("answered"));
        claude.wait_received(answered.seq);
    }

    claude.wait_idle();
    codex.wait_idle();
    assert_eq!(bodies_shown(&codex), INTERVIEW.map(|(question, _)| question));
    assert_eq!(bodies_shown(&claude), INTERVIEW.map(|(_, answer)| answer));
    assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
}

#[track_caller]
fn wait_for_message(harness: &Harness, body: &str) -> Delivered {
    let request = harness.model.wait_for(body);
    let message = request.messages().find(|message| message.body == body);
    message.unwrap_or_else(|| panic!("{body:?} came outside an <aboard-message>: {request:?}")).clone()
}

fn bodies_shown(harness: &Harness) -> Vec<String> {
    harness.model.latest().messages().map(|message| message.body.clone()).collect()
}
