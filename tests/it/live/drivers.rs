//! Each driver against its bare harness. When a pinned version changes, these tell a broken driver from a broken
//! aboard.

use super::harness::{Harness, Kind};
use super::long_command::{self, LongCommand};
use super::model::{Gate, Role, Step};
use crate::machine::Machine;

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn claude_can_be_driven() {
    drive(Kind::Claude);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn oldest_claude_can_be_driven() {
    drive(Kind::OldestClaude);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn codex_can_be_driven() {
    drive(Kind::Codex);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn omp_can_be_driven() {
    drive(Kind::Omp);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn opencode_can_be_driven() {
    drive(Kind::OpenCode);
}

fn drive(kind: Kind) {
    let has_hooks_and_asks = matches!(kind, Kind::Claude | Kind::OldestClaude | Kind::Codex);
    let machine = Machine::new();
    let mut harness = Harness::install(&machine, kind);
    if has_hooks_and_asks {
        harness.add_hook("UserPromptSubmit", "echo Seen by the hook");
    }
    harness.start();

    assert!(harness.run("echo first output").contains("first output"));
    if has_hooks_and_asks {
        assert!(harness.model.was_shown("Seen by the hook"));
        a_permission_prompt_holds_a_command(&harness);
    }
    a_long_command_runs_until_finished(&harness);
    esc_abandons_the_request(&harness, kind);
    a_failed_call_is_not_retried(&harness, kind);
    a_resumed_session_keeps_its_conversation(&mut harness);
    a_subagent_has_its_own_conversation(&harness);

    harness.kill();
    assert_eq!(harness.terminal().pid(), None);
}

/// Ends the turn that the prompt starts with words that show on the screen only then.
fn take_turn(harness: &Harness, prompt: &str, step: Step, meanwhile: impl FnOnce()) {
    let last_words = format!("Finished {}", harness.model.request_count());
    harness.model.when(prompt, [step, Step::say(&last_words)]);
    harness.prompt(prompt);
    meanwhile();
    harness.terminal().wait_for(&last_words);
}

fn a_permission_prompt_holds_a_command(harness: &Harness) {
    let made = harness.machine.project.join("permitted");
    take_turn(harness, "Ask me first", Step::needing_permission(), || {
        harness.wait_permission_prompt();
        assert!(!made.exists());
        harness.permit();
    });
    assert!(made.exists());
}

fn a_long_command_runs_until_finished(harness: &Harness) {
    let command = LongCommand::new(harness.machine);
    take_turn(harness, "Take your time", command.step(), || {
        command.wait_running();
        harness.draft("Half a thought");
        assert!(!harness.model.was_shown(long_command::OUTPUT));
        command.finish();
    });
    assert_eq!(harness.model.latest().roles_showing(long_command::OUTPUT), [Role::Tool]);
    harness.discard_draft("Half a thought");
}

fn esc_abandons_the_request(harness: &Harness, kind: Kind) {
    let gate = Gate::default();
    harness.model.when("Think hard", [Step::say("Too late").behind(&gate)]);
    harness.prompt("Think hard");
    harness.interrupt(&gate);
    if kind == Kind::Claude {
        harness.discard_draft("Think hard");
    }
}

fn a_failed_call_is_not_retried(harness: &Harness, kind: Kind) {
    harness.model.when("Try this", [Step::fail(kind.fatal_status())]);
    harness.prompt("Try this");
    harness.terminal().wait_for("The script says no");
    let gate = Gate::default();
    harness.model.when("Try that", [Step::say("That worked").behind(&gate)]);
    harness.prompt("Try that");
    assert!(harness.model.wait_after(&harness.model.wait_for("Try this")).shows("Try that"));
    gate.open();
    harness.terminal().wait_for("That worked");
}

fn a_resumed_session_keeps_its_conversation(harness: &mut Harness) {
    let before = harness.model.latest();
    harness.quit();
    harness.resume();
    assert!(harness.run("echo back again").contains("back again"));
    let after = harness.model.latest();
    assert_eq!(after.speaker, before.speaker);
    assert!(after.shows("first output"), "{after:?}");
}

fn a_subagent_has_its_own_conversation(harness: &Harness) {
    harness.model.when("Do the small part", [Step::shell("echo from below")]);
    take_turn(harness, "Get some help", Step::subagent("Do the small part"), || {});
    let request = harness.model.wait_for("from below");
    assert!(request.speaker.subagent.is_some(), "{request:?}");
    assert!(!request.shows("first output"), "{request:?}");
}
