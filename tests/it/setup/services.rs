//! What `doctor` says of the server, the daemon and delivery, and what a sandbox changes.

use std::net::TcpListener;

use rustix::process::{Pid, Signal, kill_process};

use super::*;
use crate::machine::Run;

fn set_up() -> Machine {
    let machine = with_claude();
    machine.ok(&INIT);
    machine
}

#[test]
fn fix_starts_the_server_and_the_daemon() {
    let machine = set_up();

    let diagnosis = Diagnosis::after_fix(&machine);

    diagnosis.assert_sound();
    for name in ["server", "daemon", "delivery"] {
        assert_eq!(diagnosis.check(name)["level"], "ok");
    }
}

#[test]
fn a_port_that_another_program_holds_is_named() {
    let machine = set_up();
    let rival = TcpListener::bind("127.0.0.1:0").unwrap();
    machine.set("ABOARD_LOCAL_ADDR", rival.local_addr().unwrap().to_string());

    assert_eq!(Diagnosis::of(&machine).faults(), ["error server: port_in_use"]);
}

#[test]
fn fix_says_why_the_server_did_not_start() {
    let machine = set_up();
    let database = machine.write(machine.aboard_home.join("data/aboard.db"), "Not a database. ".repeat(100));

    assert_eq!(Diagnosis::after_fix(&machine).faults(), ["error server: database_foreign"]);
    assert_eq!(read(&machine, database), "Not a database. ".repeat(100));
}

#[test]
fn a_server_that_hangs_is_found_out() {
    let machine = set_up();
    machine.ok(&["up"]);
    let pid = Pid::from_raw(machine.ok(&["status"])["server"]["pid"].as_i64().unwrap() as i32).unwrap();

    kill_process(pid, Signal::STOP).unwrap();
    let diagnosis = Diagnosis::of(&machine);
    kill_process(pid, Signal::CONT).unwrap();

    assert!(diagnosis.faults().contains(&"error server: server_unreachable".to_owned()), "{diagnosis:#?}");
}

#[test]
fn a_seated_session_whose_hooks_never_ran_is_named() {
    let machine = set_up();
    machine.command(&["pair"]).env("CLAUDE_CODE_SESSION_ID", "one").ok();

    let diagnosis = Diagnosis::of(&machine);

    assert_eq!(diagnosis.faults(), ["error delivery: hooks_never_ran"]);
    assert!(diagnosis.check("delivery")["message"].as_str().unwrap().contains("@claude on general"));
}

#[test]
fn a_sandbox_is_named_with_its_fix_and_nothing_is_started_or_removed() {
    let machine = set_up();
    let socket = machine.write(machine.aboard_home.join("state/daemon.sock"), "");
    machine.set("CLAUDE_CODE_SESSION_ID", "one");
    machine.set("SANDBOX_RUNTIME", "1");
    let before = tree(&machine.root);

    let failed = machine.run(&["pair"]);
    let diagnosis = Diagnosis::of(&machine);

    assert!(failed.stderr.starts_with("Error (sandbox_blocked)"), "{failed:#?}");
    assert!(failed.stderr.contains("aboard init --allow-commands"), "{failed:#?}");
    assert_eq!(diagnosis.faults(), ["error server: sandbox_blocked", "error daemon: sandbox_blocked"]);
    assert!(socket.exists());
    assert_eq!((tree(&machine.root), machine.processes()), (before, Vec::new()));
}
