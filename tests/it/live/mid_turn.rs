//! What reaches a session while it works, and what waits.

use super::harness::{Harness, Kind};
use super::long_command::{self, LongCommand};
use super::model::Step;
use crate::machine::Machine;

played_by!(the_owner_is_heard_at_the_next_tool_boundary: every, oldest_claude);
fn the_owner_is_heard_at_the_next_tool_boundary(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    let command = LongCommand::new(machine);
    agent.model.when("Run the migration", [command.step(), Step::shell("echo second step")]);
    agent.prompt("Run the migration");
    command.wait_running();
    let owners = agent.tell("Leave the users table alone");
    let urgent = agent.hear(&["--to", &agent.name, "--urgent", "The disk is nearly full"]);
    let second_urgent = agent.hear(&["--to", &agent.name, "--urgent", "It is fuller still"]);
    let plain = agent.hear(&["--to", &agent.name, "Lunch is at one"]);
    command.finish();

    let first = agent.model.wait_for(long_command::OUTPUT);
    assert_eq!(first.messages().map(|message| message.seq).collect::<Vec<_>>(), [owners, urgent], "{first:?}");
    let notice = format!("#{second_urgent} from @peer, #{plain} from @peer");
    let second = agent.model.wait_after(&first);
    assert!(first.shows(&notice) && second.roles_showing(&notice).len() == 1, "{second:?}");
    assert!(!second.shows("It is fuller still") && !second.shows("Lunch is at one"), "{second:?}");

    agent.wait_received(owners);
    agent.wait_received(plain);
    let seqs: Vec<u64> = agent.model.latest().messages().map(|message| message.seq).collect();
    assert_eq!(seqs, [owners, urgent, second_urgent, plain]);
}

played_by!(a_permission_prompt_shows_as_waiting: claude, codex, copilot, qwen);
fn a_permission_prompt_shows_as_waiting(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    agent.model.when("Make the folder", [Step::needing_permission()]);
    agent.prompt("Make the folder");
    agent.wait_permission_prompt();
    agent.wait_presence("waiting");
    let seq = agent.hear(&["--to", &agent.name, "Are you stuck?"]);
    assert_eq!(agent.reason(seq).as_deref(), Some("permission"));

    agent.permit();
    agent.wait_received(seq);
    agent.assert_delivered_once("Are you stuck?");
}

played_by!(an_asker_hears_that_no_answer_came: every);
fn an_asker_hears_that_no_answer_came(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    let seq = agent.hear(&["--to", &agent.name, "--expect-reply", "Which port is it?"]);
    let inbox = machine.ok(&["inbox", "--as", "peer", "--wait", "30"]);
    let expected = format!("@{} went idle without answering #{seq}", agent.name);
    assert!(inbox["notices"][0]["text"].as_str().is_some_and(|text| text.contains(&expected)), "{inbox}");
}
