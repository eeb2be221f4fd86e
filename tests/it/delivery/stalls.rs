//! What could leave a session deaf or stopped, and what `doctor` says of it.

use std::fs;
use std::os::unix::net::UnixListener;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::session::{Session, numbers, say};
use crate::machine::{Machine, until};

/// Waits for `doctor` to give a check with this code.
#[track_caller]
pub fn diagnosis(machine: &Machine, code: &str) -> Value {
    until(&format!("doctor to say {code}"), || {
        let checks = machine.run(&["doctor", "--json"]).json()["checks"].take();
        checks.as_array().unwrap().iter().find(|check| check["code"] == code).cloned()
    })
}

fn tell(machine: &Machine, body: &str) -> u64 {
    say(machine, &["--as", "peer", "--to", "claude", body])
}

#[test]
fn doctor_names_the_mail_of_a_session_with_no_hook_waiting_and_its_fix_works() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    drop(session.stop());
    let seq = tell(&machine, "Is anybody there?");
    let check = diagnosis(&machine, "delivery_stuck");
    assert!(check["message"].as_str().unwrap().ends_with(&format!("#{seq}. No hook of aboard's is waiting in it.")));
    assert_eq!(numbers(&session.prompt("Any prompt")), [seq]);
}

#[test]
fn doctor_says_so_when_the_server_refuses_the_daemon_a_seats_mail() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let _waiter = session.stop();
    fs::write(machine.aboard_home.join("config/servers/local/agents/general/claude"), "abt_no_token").unwrap();
    tell(&machine, "Cannot be claimed");
    let check = diagnosis(&machine, "unauthorized");
    assert!(check["message"].as_str().unwrap().starts_with("The daemon cannot take the mail of @claude"), "{check}");
}

#[test]
fn a_turns_last_hook_brings_the_mail_where_nothing_can_wake_the_session() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.begin_turn();
    let seq = tell(&machine, "When you are done");
    until("the session to hear that it waits", || session.boundary().contains(&format!("#{seq}")));
    assert_eq!(numbers(&session.start_hook("turn-end", "Stop").wake()), [seq]);
    session.wait_receipt(seq, "handed");
    assert_eq!(session.start_hook("turn-end", "Stop").end(), (Some(0), String::new()));
    session.wait_receipt(seq, "received");
}

/// Journals a Codex session that closed so long ago, and counts the calls to its app-server.
fn closed_codex(machine: &Machine, name: &str, ago: SignedDuration) -> Arc<AtomicUsize> {
    let folder = machine.root.join(name);
    fs::create_dir_all(folder.join("app-server-control")).unwrap();
    let listener = UnixListener::bind(folder.join("app-server-control/app-server-control.sock")).unwrap();
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    thread::spawn(move || listener.incoming().for_each(|_| _ = counter.fetch_add(1, SeqCst)));

    let epoch = Timestamp::UNIX_EPOCH.to_string();
    let line = json!({
        "info": {"key": {"harness": "codex", "id": name}, "pid": null, "project": null, "folder": folder},
        "process": null, "closed_at": (Timestamp::now() - ago).to_string(), "hooked": true, "parcels": [],
        "seats": [{
            "at": {"server": "local", "board": "general", "agent": name},
            "id": 2, "generation": 1, "role": "member", "epoch": null, "received": [], "is_away": true,
        }],
        "turns": {"running": null, "ended": [], "may_go_on": false, "failures": 0, "ended_at": epoch, "calm_at": epoch},
    });
    let journal = machine.aboard_home.join("state/journal.jsonl");
    machine.write(&journal, fs::read_to_string(&journal).unwrap_or_default() + &format!("{line}\n"));
    calls
}

#[test]
fn a_closed_codex_is_asked_after_less_as_time_passes_and_is_forgotten_in_the_end() {
    let machine = Machine::new();
    let recent = closed_codex(&machine, "recent", SignedDuration::ZERO);
    let earlier = closed_codex(&machine, "earlier", SignedDuration::from_hours(1));
    let ancient = closed_codex(&machine, "ancient", SignedDuration::from_hours(31 * 24));
    machine.ok(&["daemon", "start"]);
    until("the recent one to be asked after three times", || recent.load(SeqCst) >= 3);
    assert_eq!([earlier.load(SeqCst), ancient.load(SeqCst)], [1, 0]);
    assert!(!fs::read_to_string(machine.aboard_home.join("state/journal.jsonl")).unwrap().contains("ancient"));

    // As Codex does when it loads a thread.
    machine.write(machine.root.join("earlier/thread-writer-locks/earlier.lock"), "");
    until("the earlier one to be asked after out of turn", || earlier.load(SeqCst) > 1);
}
