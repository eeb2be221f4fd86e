//! What is particular to omp and its extension.

use std::fs;

use serde_json::{Value, json};

use super::agent;
use super::harness::{Harness, Kind};
use super::long_command::LongCommand;
use super::model::{Gate, Role, Step};
use crate::machine::{Machine, Run, until};

fn seated(machine: &Machine, prepare: impl FnOnce()) -> Harness<'_> {
    let omp = Harness::install(machine, Kind::Omp);
    prepare();
    omp.take_seat()
}

fn configure(machine: &Machine, file: &str, edit: impl FnOnce(&mut Value)) {
    let path = machine.home.join(".omp/agent").join(file);
    let mut settings = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    edit(&mut settings);
    machine.write(path, settings.to_string());
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn no_message_gets_the_system_role_from_a_model_that_takes_it_mid_conversation() {
    let machine = Machine::new();
    let omp = seated(&machine, || {
        configure(&machine, "models.yml", |file| {
            file["providers"]["scripted"]["models"][0]["compat"] = json!({"supportsMidConversationSystem": true});
        });
    });

    omp.hear(&["Riding along"]);
    let command = LongCommand::new(&machine);
    omp.model.when("Take your time", [command.step()]);
    omp.prompt("Take your time");
    command.wait_running();
    let seq = omp.tell("At the boundary");
    command.finish();
    omp.wait_received(seq);
    omp.wait_idle();

    // A wake that follows an unanswered message is where omp would put a system message.
    let gate = Gate::default();
    omp.model.when("Think hard", [Step::say("Too late").behind(&gate)]);
    omp.prompt("Think hard");
    gate.wait_reached();
    omp.interrupt(&gate);
    omp.tell("After Esc");

    let request = omp.model.wait_for("After Esc");
    for body in ["Riding along", "At the boundary", "After Esc"] {
        assert_eq!(request.roles_showing(body), [Role::User], "{body}");
    }
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_message_is_not_read_as_a_command_or_a_file_mention() {
    let machine = Machine::new();
    let omp = Harness::seated(&machine, Kind::Omp);
    machine.write(machine.project.join("notes.txt"), "Kept in a file");

    omp.wait_received(omp.tell("/exit @./notes.txt"));
    omp.assert_delivered_once("/exit @./notes.txt");
    assert!(!omp.model.was_shown("Kept in a file"));
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn the_seat_stays_with_its_conversation_through_new_resume_and_clear() {
    let machine = Machine::new();
    let omp = Harness::seated(&machine, Kind::Omp);
    let first = omp.model.latest().speaker.session;

    omp.prompt("/new");
    omp.wait_presence("no_session");
    omp.tell("While away");
    omp.run("aboard say 'From the new one'");
    assert!(omp.model.latest().shows("aboard resume omp"));
    assert!(!omp.model.was_shown("While away"));

    omp.prompt(&format!("/resume {first}"));
    assert_eq!(omp.model.wait_for("While away").speaker.session, first);
    omp.wait_idle();

    // This one keeps omp's session id, and fires no event.
    omp.prompt("/clear");
    omp.wait_presence("no_session");
    omp.tell("After the clear");
    omp.run("aboard say 'From the cleared one'");
    assert!(omp.model.latest().shows("aboard resume omp"));
    assert!(!omp.model.was_shown("After the clear"));
    assert!(!machine.ok(&["read"]).to_string().contains("From the"));

    omp.run("aboard resume omp --board general");
    assert!(!omp.model.wait_for("After the clear").shows("While away"));
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_wake_waits_for_a_slow_compaction() {
    const HOLD_COMPACTION: &str = r#"export default (pi) => pi.on("session_before_compact", async () => {
        await Bun.write("compacting", "");
        while (await Bun.file("compacting").exists()) await Bun.sleep(20);
    });"#;
    let machine = Machine::new();
    machine.write(".omp/agent/extensions/hold.js", HOLD_COMPACTION);
    let omp = Harness::seated(&machine, Kind::Omp);

    let compacting = machine.project.join("compacting");
    omp.prompt("/compact");
    until("the compaction to start", || compacting.exists());
    let seq = omp.tell("After the summary");
    omp.wait_presence("working");
    assert!(!omp.model.was_shown("After the summary"));
    fs::remove_file(compacting).unwrap();

    assert!(omp.model.wait_for("After the summary").shows("You are @omp on the aboard board general"));
    omp.wait_received(seq);
    omp.assert_delivered_once("After the summary");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn an_approval_dialog_shows_as_waiting_and_an_allow_pattern_matches_aboard() {
    let machine = Machine::new();
    let omp = Harness::install(&machine, Kind::Omp);
    omp.ask_before_commands();
    let omp = omp.take_seat();

    omp.model.when("Ask me first", [Step::needing_permission()]);
    omp.prompt("Ask me first");
    omp.wait_presence("waiting");
    omp.tell("Behind the dialog");
    omp.terminal().wait_for("Approve");
    omp.terminal().press("Enter");
    omp.model.wait_for("Behind the dialog");
    omp.wait_idle();
    omp.assert_delivered_once("Behind the dialog");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_subagent_reads_but_leaves_speaking_and_mail_to_the_main_session() {
    let machine = Machine::new();
    let omp = Harness::seated(&machine, Kind::Omp);
    omp.hear(&["On the board"]);

    let job = "aboard read; aboard say --json 'From below'; aboard inbox --json; echo Helper done";
    omp.model.when("Do the small part", [Step::shell(job)]);
    omp.model.when("Get some help", [Step::subagent("Do the small part")]);
    omp.prompt("Get some help");
    let request = omp.model.wait_for("Helper done");
    let output = request.last_output().unwrap();
    assert!(output.contains("On the board"), "{output}");
    assert_eq!(output.matches("\"subagent_without_seat\"").count(), 2, "{output}");

    // The two share a process, so a mark that leaked would silence the main session.
    omp.model.on_message(|message| match &*message.body {
        "Still there?" => vec![Step::shell(format!("aboard say --reply {} 'Yes'", message.seq))],
        _ => Vec::new(),
    });
    let seq = omp.tell("Still there?");
    until("omp to answer", || omp.receipt(seq).as_deref() == Some("answered"));
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_one_shot_run_takes_a_seat_and_exits() {
    let machine = Machine::new();
    let omp = Harness::install(&machine, Kind::Omp);
    agent::init(&machine);
    let line = machine.seat(&["peer"]);

    omp.model.when("Join up", [Step::shell(format!("aboard join '{line}'"))]);
    assert_eq!(machine.program("omp").args(["-p", "Join up"]).run().code, Some(0));
    omp.wait_presence("no_session");
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn installed_in_both_scopes_and_under_awkward_paths_it_delivers_once() {
    let machine = Machine::named("it's $é ");
    let omp = seated(&machine, || drop(machine.ok(&["init", "--yes", "--scope", "project"])));
    assert!(machine.project.join(".omp/extensions/aboard.ts").exists());

    omp.wait_received(omp.tell("Only once"));
    omp.wait_idle();
    omp.assert_delivered_once("Only once");
}
