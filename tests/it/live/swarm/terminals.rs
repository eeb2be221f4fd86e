//! Agents in tmux.

use std::time::Duration;

use super::{describe, down, install, standings, times_shown, up};
use crate::live::harness::{Harness, Kind};
use crate::live::model::{Gate, Step};
use crate::machine::{Machine, Run, poll, until};

fn goes_down_and_up_again(machine: &Machine, agents: &[Harness]) {
    describe("tmux", agents, "prompt: Survey the code.");
    up(machine, &[]);
    let mut sessions = Vec::new();
    for agent in agents {
        sessions.push(agent.model.wait_for("Survey the code.").speaker.session);
        agent.wait_idle();
        agent.model.when("Before the night", [Step::shell("aboard say 'Here I am'")]);
        agent.assert_wakes_for("Before the night");
        let is_its =
            |message: &serde_json::Value| message["from"]["name"] == agent.name && message["body"] == "Here I am";
        until("its answer", || machine.ok(&["read"])["messages"].as_array().unwrap().iter().any(is_its));
    }
    agents.iter().for_each(Harness::wait_idle);

    down(machine);
    for agent in agents {
        agent.wait_presence("no_session");
    }
    let waiting: Vec<u64> = agents.iter().map(|agent| agent.tell("During the night")).collect();
    up(machine, &[]);
    for ((agent, seq), session) in agents.iter().zip(waiting).zip(sessions) {
        agent.wait_received(seq);
        agent.wait_idle();
        agent.assert_wakes_for("In the morning");
        assert_eq!(agent.model.latest().speaker.session, session, "{} lost its conversation", agent.name);
        for body in ["Before the night", "During the night"] {
            agent.assert_delivered_once(body);
        }
        assert_eq!(times_shown(agent, "Survey the code."), 1);
        assert_eq!(times_shown(agent, "This session was restarted."), 1);
        assert!(
            agent.model.wait_for("During the night").shows("This session was restarted."),
            "mail overtook the note"
        );
    }
    down(machine);
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn three_harnesses_go_down_and_up_again_with_their_conversations_and_mail() {
    let machine = Machine::new();
    goes_down_and_up_again(&machine, &install(&machine, [Kind::Claude, Kind::Codex, Kind::Omp]));
}

played_by!(one_agent_goes_down_and_up_again: opencode, pi, copilot, qwen, kilo);
fn one_agent_goes_down_and_up_again(machine: &Machine, kind: Kind) {
    goes_down_and_up_again(machine, &install(machine, [kind]));
}

played_by!(down_ends_a_turn_that_is_running: claude, codex);
fn down_ends_a_turn_that_is_running(machine: &Machine, kind: Kind) {
    let agents = install(machine, [kind]);
    let gate = Gate::default();
    describe("tmux", &agents, "prompt: Think long.");
    agents[0].model.when("Think long.", [Step::say("Too late").behind(&gate)]);
    up(machine, &[]);
    gate.wait_reached();
    down(machine);
    until("the request to be abandoned", || gate.is_abandoned());

    // Its model never answered, so there is nothing to resume.
    let first = agents[0].model.latest();
    up(machine, &[]);
    let second = until("a new request", || agents[0].model.requests_from(first.number + 1).pop());
    assert!(second.speaker != first.speaker && second.shows("Think long."));
}

played_by!(two_ups_at_once_start_an_agent_once_and_fresh_starts_anew: claude);
fn two_ups_at_once_start_an_agent_once_and_fresh_starts_anew(machine: &Machine, kind: Kind) {
    let agents = install(machine, [kind]);
    describe("tmux", &agents, "");
    let both = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| machine.run(&["swarm", "up"]))).map(|it| it.join().unwrap())
    });
    assert_eq!(both.each_ref().map(|it| it.code), [Some(0); 2], "{both:#?}");
    assert_eq!(both.iter().filter(|it| it.stderr.contains("Starting @claude")).count(), 1, "{both:#?}");
    let agent = &agents[0];
    agent.wait_idle();
    agent.assert_wakes_for("In the first conversation");
    let first = agent.model.latest().speaker;
    assert!(agent.model.requests_from(0).iter().all(|request| request.speaker == first));

    down(machine);
    up(machine, &["--fresh"]);
    agent.assert_wakes_for("In the second");
    assert_ne!(agent.model.latest().speaker, first);
    assert_eq!(times_shown(agent, "In the first conversation"), 0);
}

played_by!(a_trust_dialog_is_named_and_nothing_reaches_a_shell: claude, codex);
fn a_trust_dialog_is_named_and_nothing_reaches_a_shell(machine: &Machine, kind: Kind) {
    let agents = install(machine, [kind]);
    let folder = machine.root.join("it's #(touch x) $(touch x);");
    let trap = machine.root.join("sprung");
    // Codex asks only in a repository.
    assert_eq!(machine.program("git").arg("init").arg(&folder).run().code, Some(0));
    let prompt = format!("--help $(touch {0}) `touch {0}` #(touch {0}) 'é\" ;", trap.display());
    describe("tmux", &agents, &format!("dir: {folder:?}, prompt: {prompt:?}"));

    let stuck = until("the dialog", || {
        Some(machine.run(&["swarm", "up", "--wait", "1"]))
            .filter(|it| it.stderr.contains("whether you trust this folder"))
    });
    let attach = standings(machine)[0]["attach"].as_str().unwrap().to_owned();
    assert!(stuck.code == Some(3) && stuck.stderr.contains(&attach), "{stuck:#?}");

    let press =
        |key| machine.program("tmux").args(attach.replace("attach", "send-keys").split(' ').skip(1)).arg(key).run();
    let screen =
        || machine.program("tmux").args(attach.replace("attach", "capture-pane -p").split(' ').skip(1)).run().stdout;
    until("the dialog to be answered", || {
        press(if screen().contains("❯ No") { "Down" } else { "Enter" });
        poll(Duration::from_secs(1), || standings(machine)[0]["dialog"].is_null())
    });
    up(machine, &[]);
    agents[0].model.wait_for(&prompt);
    assert!(!trap.exists() && !machine.project.join("x").exists() && !folder.join("x").exists());
}

played_by!(a_harness_that_exits_is_reported_with_its_last_words: claude);
fn a_harness_that_exits_is_reported_with_its_last_words(machine: &Machine, kind: Kind) {
    let agents = install(machine, [kind]);
    for launcher in ["tmux", "headless"] {
        describe(launcher, &agents, "args: [--no-such-flag]");
        let failed = machine.run(&["swarm", "up", "--json"]);
        assert!(failed.code == Some(3) && failed.stderr.contains("--no-such-flag"), "{failed:#?}");
        assert_eq!(failed.json()["agents"][0]["state"], "exited");
    }
    describe("tmux", &agents, "");
    up(machine, &[]);
    agents[0].assert_wakes_for("Mended");
}

played_by!(a_seat_that_a_person_has_taken_by_hand_is_left_alone: claude);
fn a_seat_that_a_person_has_taken_by_hand_is_left_alone(machine: &Machine, kind: Kind) {
    let mut agents = install(machine, [kind]);
    describe("tmux", &agents, "");
    up(machine, &[]);
    down(machine);
    let agent = &mut agents[0];
    agent.start();
    agent.run("aboard resume claude");
    assert!(agent.run("aboard swarm down").contains("human_command_in_session"));
    for action in ["up", "down"] {
        assert_eq!(machine.ok(&["swarm", action])["agents"][0]["state"], "elsewhere");
    }
    agent.assert_wakes_for("Still here");
}
