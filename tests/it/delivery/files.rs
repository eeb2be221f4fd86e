//! Files and folders are deleted or replaced under the running processes, and nothing is lost or doubled.

use std::fs;
use std::io::Write;
use std::path::Path;

use rustix::process::{Signal, kill_process};
use serde_json::json;

use super::processes::{doctor_finds, park, pid_of, tell};
use super::session::{Session, numbers, say};
use crate::board::each;
use crate::board::http::{Api, MESSAGES};
use crate::machine::{Machine, Run, until};
use crate::team::server::TeamServer;

fn delete(path: &Path) {
    if !path.is_dir() {
        return fs::remove_file(path).unwrap();
    }
    // aboard may put a file back while its folder is being emptied.
    until("the folder to be deleted", || match fs::remove_dir_all(path) {
        Err(cause) if cause.kind() == std::io::ErrorKind::DirectoryNotEmpty => false,
        deleted => deleted.map(|()| true).unwrap(),
    });
}

fn bodies(machine: &Machine) -> Vec<String> {
    each(&machine.ok(&["read"])["messages"], "body").into_iter().map(String::from).collect()
}

/// Deletes each of these in turn. After each, one message must wake the session once, and all must outlast a restart.
fn delivery_outlasts_deleting(names: &[&str]) {
    let machine = Machine::on_sqlite();
    let session = Session::seated(&machine);
    let mut waiter = park(&session);
    for name in names {
        let path = machine.aboard_home.join(name);
        until(&format!("{name} to be there"), || path.exists());
        delete(&path);
        let seq = tell(&machine, name);
        let wake;
        (wake, waiter) = session.woken(waiter);
        assert_eq!(numbers(&wake), [seq], "without {name}");
        session.wait_receipt(seq, "received");
    }
    until("one server, daemon and keeper beside the harness and its hook", || machine.processes().len() == 5);
    machine.ok(&["down"]);

    assert_eq!(bodies(&machine), names);
    let seq = tell(&machine, "After a restart");
    assert_eq!(numbers(&session.start_hook("stop", "Stop").wake()), [seq]);
    machine.ok(&["audit", "verify"]);
}

#[test]
fn delivery_outlasts_deleting_the_daemons_files() {
    let names = ["daemon.turn", "daemon.lock", "daemon.sock", "daemon.log", "bells", "journal.jsonl", ""];
    delivery_outlasts_deleting(&names.map(|name| format!("state/{name}")).each_ref().map(String::as_str));
}

#[test]
fn delivery_outlasts_deleting_the_servers_files() {
    let names = ["server.turn", "server.lock", "server.log", "aboard.db", "aboard.db-wal", "aboard.db-shm", ""];
    delivery_outlasts_deleting(&names.map(|name| format!("data/{name}")).each_ref().map(String::as_str));
}

#[test]
fn delivery_outlasts_deleting_keys_and_tokens() {
    let token = "config/servers/local/agents/general/claude";
    delivery_outlasts_deleting(&[token, "config/servers/local/key", "config/local-address.json", "config"]);
}

#[test]
fn a_second_daemon_that_gets_a_deleted_lock_first_is_the_only_one_to_deliver() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let waiter = park(&session);
    let first = pid_of(&machine, "daemon");
    kill_process(first, Signal::STOP).unwrap();
    delete(&machine.aboard_home.join("state/daemon.lock"));
    machine.ok(&["daemon", "start"]);
    let seq = tell(&machine, "Only once");
    kill_process(first, Signal::CONT).unwrap();

    let (wake, waiter) = session.woken(waiter);
    assert_eq!(numbers(&wake), [seq]);
    until("the first daemon to end", || !machine.processes().contains(&first));
    let next = tell(&machine, "And the next");
    assert_eq!(numbers(&waiter.wake()), [next]);
}

#[test]
fn down_finds_processes_whose_files_have_just_been_deleted_and_keeps_the_boards() {
    let machine = Machine::on_sqlite();
    machine.seat(&["peer"]);
    machine.ok(&["up"]);
    say(&machine, &["--me", "Acknowledged"]);
    for name in ["state/daemon.lock", "data/server.lock"] {
        delete(&machine.aboard_home.join(name));
    }
    assert_eq!(machine.run(&["down"]).stdout, "Stopped the daemon and the server.\n");
    until("every process to end", || machine.processes().is_empty());

    machine.ok(&["up"]);
    delete(&machine.aboard_home.join("data/aboard.db"));
    machine.ok(&["down"]);
    assert_eq!(bodies(&machine), ["Acknowledged"]);
}

#[test]
fn deleting_the_whole_home_ends_every_process_and_brings_nothing_back() {
    let machine = Machine::on_sqlite();
    let session = Session::seated(&machine);
    let waiter = park(&session);
    // In one step, so that the outcome does not depend on the order of a deletion.
    fs::rename(&machine.aboard_home, machine.root.join("trash")).unwrap();
    assert_eq!(waiter.end(), (Some(0), String::new()));
    until("only the harness to be left", || machine.processes().len() == 1);
    assert!(!machine.aboard_home.exists());
}

#[test]
fn a_database_that_is_moved_into_place_is_served_and_the_earlier_one_is_kept() {
    let machine = Machine::on_sqlite();
    let session = Session::seated(&machine);
    machine.ok(&["storage", "backup", "before.db"]);
    let lost = tell(&machine, "In the earlier one");
    let (_, waiter) = session.woken(session.stop());
    session.wait_receipt(lost, "received");

    let data = machine.aboard_home.join("data");
    fs::rename(machine.project.join("before.db"), data.join("aboard.db")).unwrap();
    assert_eq!(tell(&machine, "In the new one"), lost);
    assert!(waiter.wake().contains("In the new one"));
    assert_eq!(bodies(&machine), ["In the new one"]);

    assert!(doctor_finds(&machine, "database_set_aside"));
    let mut files = fs::read_dir(&data).unwrap().map(|entry| entry.unwrap().path().display().to_string());
    machine.ok(&["storage", "restore", &files.find(|file| file.contains("set-aside")).unwrap(), "--replace"]);
    assert_eq!(bodies(&machine), ["In the earlier one"]);
}

#[test]
fn while_the_database_cannot_be_put_back_posts_and_down_are_refused_and_doctor_says_so() {
    let machine = Machine::on_sqlite();
    machine.seat(&["peer"]);
    let api = Api::person(&machine);
    api.post(json!({"body": "Before"}));
    // No file can take the place of a folder.
    let log = machine.aboard_home.join("data/aboard.db-wal");
    let server = pid_of(&machine, "server");
    kill_process(server, Signal::STOP).unwrap();
    delete(&log);
    fs::create_dir(&log).unwrap();
    kill_process(server, Signal::CONT).unwrap();

    assert_eq!(api.refused("POST", MESSAGES, r#"{"body":"Refused"}"#), "503 database_unreachable");
    until("the server to try", || {
        fs::read_to_string(machine.aboard_home.join("data/server.log")).unwrap().contains("cannot be put back")
    });
    assert!(doctor_finds(&machine, "database_unreachable"));
    assert_eq!(machine.refused(&["down"]), "database_unreachable");
    assert_eq!(pid_of(&machine, "server"), server);

    delete(&log);
    say(&machine, &["--me", "After"]);
    assert_eq!(bodies(&machine), ["Before", "After"]);
}

#[test]
fn a_team_server_puts_its_deleted_folder_back_and_keeps_a_second_server_out() {
    let machine = Machine::on_sqlite();
    let mut server = TeamServer::start(&machine);
    let admin = server.admin();
    admin.ok("POST", "/v1/boards", json!({"name": "general"}));
    admin.post(json!({"body": "Before"}));
    // On PostgreSQL the folder holds no boards, and the file that names the database must stay.
    let is_on_postgres = server.data.join("database-url").exists();
    delete(&if is_on_postgres { server.data.join("server.lock") } else { server.data.clone() });

    until("a post to be taken", || admin.send("POST", MESSAGES, br#"{"body":"After"}"#).0 == 200);
    until("the lock to be back", || server.data.join("server.lock").exists());
    let mut second = machine.command(&["serve", "--team", "--public-url", &server.url, "--listen", "127.0.0.1:0"]);
    assert_eq!(second.arg("--data").arg(&server.data).refused(), "data_in_use");
    server.restart();
    assert_eq!(each(&admin.get(MESSAGES)["messages"], "body"), ["Before", "After"]);
}

#[test]
fn the_log_rotates_after_an_old_part_was_deleted() {
    let machine = Machine::new();
    let log = machine.aboard_home.join("state/daemon.log");
    let old_part = machine.write(log.with_added_extension("1"), "Old\n");
    let session = Session::seated(&machine);
    let waiter = park(&session);
    let daemon = pid_of(&machine, "daemon");
    delete(&old_part);
    fs::File::options().append(true).open(&log).unwrap().write_all(&vec![b'\n'; 5 << 20]).unwrap();

    let seq = tell(&machine, "Logged");

    assert_eq!(numbers(&waiter.wake()), [seq]);
    until("a new log", || old_part.exists() && fs::metadata(&log).is_ok_and(|new| (1..10_000).contains(&new.len())));
    assert_eq!(pid_of(&machine, "daemon"), daemon);
}
