//! Kills and lost messages at each step of a dispatch. Sessions are counted in the harness's own files.

use std::fs;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde_json::Value;

use super::{assert_ran_once, device, local_device, send, transcripts};
use crate::devices::{kill_daemon, reaches, text};
use crate::live::harness::Kind;
use crate::live::model::{Gate, Step};
use crate::machine::{Machine, command_of, until};
use crate::team::Team;
use crate::team::cable::{Cable, Way};

pub fn runner(machine: &Machine) -> Option<Pid> {
    machine.processes().into_iter().find(|pid| command_of(*pid).contains(" dispatch local"))
}

fn journalled(machine: &Machine) -> Vec<Value> {
    let servers = machine.aboard_home.join("state/devices").read_dir().unwrap().flatten();
    let files = servers.flat_map(|server| server.path().join("dispatches").read_dir()).flatten().flatten();
    let entries = files.map(|file| file.path()).filter(|path| path.extension().is_some_and(|end| end == "json"));
    entries.map(|path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap()).collect()
}

played_by!(a_daemon_killed_at_every_step_makes_one_session: claude, codex, omp, pi);
fn a_daemon_killed_at_every_step_makes_one_session(machine: &Machine, kind: Kind) {
    let team = Team::new();
    let cable = Cable::to(team.server.address);
    team.log_in(machine, &cable.url);
    let harness = device(machine, kind, &[]);
    let gate = Gate::default();
    harness.model.when("Count the files", [Step::say("None.").behind(&gate)]);
    let state = || team.alex.ok(&["dispatch", "show", "D-1"])["dispatch"]["state"].take();
    let kill_and_then_lose = |way, text| {
        kill_daemon(machine);
        cable.lose(way, text);
    };

    // Before the journal.
    cable.lose(Way::Reply, r#""brief":{"#);
    send(&team.alex, &harness, &["Count the files"]);
    cable.wait_lost();
    assert_eq!(journalled(machine).len(), 0);
    kill_and_then_lose(Way::Request, r#""state":"claimed""#);

    // After the journal, with the claim lost and then with its answer lost.
    cable.wait_lost();
    assert_eq!((journalled(machine).len(), state()), (1, "accepted".into()));
    kill_and_then_lose(Way::Reply, r#""state":"claimed""#);
    cable.wait_lost();
    assert_eq!((state(), transcripts(machine).len(), harness.model.request_count()), ("claimed".into(), 0, 0));
    kill_and_then_lose(Way::Request, r#""state":"running""#);

    // After the native session exists, unknown to the server.
    gate.wait_reached();
    cable.wait_lost();
    assert_eq!(state(), "claimed");
    kill_and_then_lose(Way::Request, r#""state":"replied""#);

    // After its reply, before the report.
    gate.open();
    cable.wait_lost();
    assert_ne!(state(), "replied");
    kill_and_then_lose(Way::Reply, r#""state":"replied""#);

    // After the report, before its answer.
    cable.wait_lost();
    kill_daemon(machine);
    cable.restore();
    let replied = reaches(&team.alex, "D-1", "replied");
    assert_eq!((&replied["reply"], harness.model.request_count()), (&"None.".into(), 1));
    assert_ran_once(&harness, &replied);
    team.alex.ok(&["say", "--me", "--to", text(&replied["agent"]), "Still seated?"]);
    harness.model.wait_for("Still seated?");
    assert_ran_once(&harness, &replied);
}

played_by!(a_runner_killed_before_its_prompt_is_started_again_and_after_it_never: claude, codex, omp, pi);
fn a_runner_killed_before_its_prompt_is_started_again_and_after_it_never(machine: &Machine, kind: Kind) {
    let harness = local_device(machine, kind, &[]);
    let gate = Gate::default();
    let program = machine.bin.join(&harness.name);
    let real = machine.bin.join("real");
    fs::rename(&program, &real).unwrap();
    machine.install_script(&harness.name, r#"mkdir "$HOME/tried" 2>/dev/null && exec kill -9 $PPID; exec real "$@""#);
    harness.model.when("Count the files", [Step::shell("echo begun"), Step::say("None.").behind(&gate)]);
    send(machine, &harness, &["Count the files"]);
    gate.wait_reached();
    assert_eq!(journalled(machine)[0]["launches"], 2);

    // As when the power fails, once the harness has saved something.
    let saved = || transcripts(machine).pop().map(|file| machine.home.join(file));
    let file = until("a transcript", || saved().filter(|file| fs::read_to_string(file).unwrap().contains("begun")));
    let aside = machine.root.join("aside");
    fs::rename(&file, &aside).unwrap();
    kill_process_group(runner(machine).unwrap(), Signal::KILL).unwrap();
    let problem = || machine.ok(&["dispatch", "show", "D-1"])["dispatch"]["problem"].take();
    until("it to say what to check", || problem().as_str().is_some_and(|it| it.contains("check whether")));
    assert_eq!(machine.ok(&["attention"])["items"][0]["dispatch"]["state"], "uncertain");
    assert_eq!(machine.ok(&["dispatch", "reconcile", "D-1"])["dispatch"]["state"], "uncertain");

    fs::rename(&aside, &file).unwrap();
    let failed = machine.ok(&["dispatch", "reconcile", "D-1"])["dispatch"].take();
    assert!(failed["state"] == "failed" && text(&failed["problem"]).contains("cut off"), "{failed:#}");
    assert_eq!(harness.model.request_count(), 2);
    assert_ran_once(&harness, &failed);
}

played_by!(a_reply_that_outlives_its_runner_is_read_from_the_transcript: claude, codex, omp, pi);
fn a_reply_that_outlives_its_runner_is_read_from_the_transcript(machine: &Machine, kind: Kind) {
    let harness = local_device(machine, kind, &[]);
    let gate = Gate::default();
    harness.model.when("Count the files", [Step::say("None.").behind(&gate)]);
    send(machine, &harness, &["Count the files"]);
    gate.wait_reached();
    let pid = runner(machine).unwrap();
    kill_process(pid, Signal::STOP).unwrap();
    gate.open();
    let has_reply = |file: &String| fs::read_to_string(machine.home.join(file)).unwrap().matches("None.").count();
    let ends = if kind == Kind::Codex { 3 } else { 1 };
    until("the reply to be saved", || transcripts(machine).iter().any(|file| has_reply(file) >= ends));
    kill_process(pid, Signal::KILL).unwrap();
    let replied = reaches(machine, "D-1", "replied");
    assert!(replied["reply"] == "None." && text(&replied["receipts"]["replied"]["evidence"]).contains("transcript"));
    assert_ran_once(&harness, &replied);
}

played_by!(a_restored_server_or_a_lost_journal_runs_nothing_twice: claude);
fn a_restored_server_or_a_lost_journal_runs_nothing_twice(machine: &Machine, kind: Kind) {
    let harness = local_device(machine, kind, &[]);
    let daemon = Pid::from_raw(machine.ok(&["status"])["daemon"]["pid"].as_i64().unwrap() as i32).unwrap();
    kill_process(daemon, Signal::STOP).unwrap();
    send(machine, &harness, &["Count the files"]);
    machine.ok(&["storage", "backup", "before.db"]);
    kill_process(daemon, Signal::CONT).unwrap();
    reaches(machine, "D-1", "replied");
    machine.ok(&["down"]);
    machine.ok(&["storage", "restore", "before.db", "--replace"]);
    assert_ran_once(&harness, &reaches(machine, "D-1", "replied"));

    machine.ok(&["dispatch", "cancel", "D-1"]);
    let gate = Gate::default();
    harness.model.when("Once more", [Step::say("Never heard.").behind(&gate)]);
    send(machine, &harness, &["Once more"]);
    gate.wait_reached();
    reaches(machine, "D-2", "running");
    machine.ok(&["down"]);
    kill_process_group(runner(machine).unwrap(), Signal::KILL).unwrap();
    fs::remove_dir_all(machine.aboard_home.join("state/devices")).unwrap();
    assert!(text(&reaches(machine, "D-2", "uncertain")["problem"]).contains("lost its journal"));
    assert_eq!(harness.model.request_count(), 2);
}
