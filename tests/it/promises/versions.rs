//! A team never upgrades at once: the first release's binary against today's, each way.

use std::fs;
use std::os::unix::fs::symlink;

use super::tour::Tour;
use crate::delivery::session::{Session, numbers, say};
use crate::machine::{Machine, Run};
use crate::team::Team;
use crate::team::server::TeamServer;
use crate::work::receiver::Receiver;

/// How each command of the tour that uses something new begins. Every other must work across versions.
const NEWER_COMMANDS: &[&str] = &[
    "dismiss",
    "search index --before",
    "inbox --as ann --skip-quiet",
    "people rename",
    "log",
    "storage usage",
    "storage expire",
];
/// As [`NEWER_COMMANDS`], for those that only the client needs to know.
const NEWER_IN_THE_CLIENT: &[&str] = &["answer", "board use", "forge add --under"];

#[track_caller]
fn assert_only_newer_commands_were_refused(tour: &Tour, newer_commands: &[&str]) {
    let refused = tour.too_new.borrow();
    for line in refused.iter() {
        assert!(newer_commands.iter().any(|newer| line.starts_with(newer)), "`{line}` was refused");
    }
    for newer in newer_commands {
        assert!(refused.iter().any(|line| line.starts_with(newer)), "`{newer}` was not refused");
    }
}

fn released_machine() -> Machine {
    let binary = std::env::var_os("ABOARD_RELEASED_BINARY").expect("`make test-long` sets ABOARD_RELEASED_BINARY");
    let machine = Machine::new();
    let installed = machine.bin.join("aboard");
    fs::remove_file(&installed).unwrap();
    symlink(binary, installed).unwrap();
    machine
}

/// A team whose server runs the binary of `host`.
fn team(alex: Machine, host: &Machine) -> Team {
    let server = TeamServer::start(host);
    let login = alex.command(&["login", &server.url]).run_with_input(server.admin_key());
    assert_eq!(login.code, Some(0), "{login:#?}");
    alex.ok(&["board", "new", "general"]);
    Team { alex, server }
}

fn assert_a_message_wakes_a_session(team: &Team) {
    let session = Session::open(&team.alex, "first");
    session.command(&["join", "--board", "general"]).ok();
    let waiter = session.stop();
    let seq = say(&team.alex, &["--me", "--to", "claude", "Wake up."]);
    let (wake, _next_waiter) = session.woken(waiter);
    assert_eq!(numbers(&wake), [seq]);
    session.wait_receipt(seq, "received");
}

#[test]
#[ignore = "needs the released binary"]
fn against_the_released_server_only_what_is_new_is_refused() {
    let host = released_machine();
    let tour = Tour::by(team(Machine::new(), &host), Some("server_outdated"));
    assert_only_newer_commands_were_refused(&tour, NEWER_COMMANDS);

    let refusal = tour.team.alex.run(&["search", "index", "--before", "9", "--board", "general"]).stderr;
    assert!(refusal.contains("too old to search before") && refusal.contains("needs upgrading"), "{refusal}");
}

#[test]
#[ignore = "needs the released binary"]
fn the_released_client_runs_all_its_commands_against_todays_server() {
    let host = Machine::new();
    let tour = Tour::by(team(released_machine(), &host), Some("usage"));
    assert_only_newer_commands_were_refused(&tour, &[NEWER_COMMANDS, NEWER_IN_THE_CLIENT].concat());
}

#[test]
#[ignore = "needs the released binary"]
fn todays_daemon_delivers_from_the_released_server() {
    let host = released_machine();
    assert_a_message_wakes_a_session(&team(Machine::new(), &host));
}

#[test]
#[ignore = "needs the released binary"]
fn the_released_daemon_delivers_from_todays_server() {
    let host = Machine::new();
    assert_a_message_wakes_a_session(&team(released_machine(), &host));
}

#[test]
#[ignore = "needs the released binary"]
fn todays_daemon_notifies_from_the_released_server() {
    let host = released_machine();
    let Team { alex, server: _server } = &team(Machine::new(), &host);
    alex.ok(&["join", "--board", "general", "--name", "ann"]);
    let receiver = Receiver::start();
    alex.ok(&["notify", "add", &receiver.url, "--after", "0s"]);
    for sent_so_far in 1..=2 {
        let seq = alex.ok(&["ask", "Now?", "--as", "ann"])["message"]["seq"].take();
        assert_eq!(receiver.taken_up_to(&format!("#{seq}")).len(), sent_so_far);
        alex.ok(&["down"]);
    }
}
