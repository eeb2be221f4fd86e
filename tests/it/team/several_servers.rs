//! Which server a command, a hint or the daemon means, when a machine has known several.

use std::fs;

use super::{Team, add_agents, login};
use crate::delivery::session::{Session, numbers, say};
use crate::machine::{Machine, Run};

/// The words of the last aboard command in some output.
fn hinted(output: &str) -> Vec<&str> {
    output.rsplit_once("aboard ").unwrap().1.split_whitespace().collect()
}

fn seat_and_wake(machine: &Machine, id: &str, sender: &Machine) {
    let session = Session::open(machine, id);
    session.command(&["join", "--board", "general"]).ok();
    let waiter = session.stop();
    let sent = say(sender, &["--me", "--to", "claude", "Hello"]);
    let (wake, _waiter) = session.woken(waiter);
    assert_eq!(numbers(&wake), [sent]);
    session.wait_receipt(sent, "received");
}

#[test]
fn a_seat_on_the_local_general_is_not_taken_for_one_on_the_teams() {
    let team = Team::new();
    let sam = team.machine_of("sam");
    add_agents(&team.alex, &["planner"]);
    let session = Session::seated(&sam);
    let connected = sam.run(&["connect", &team.link()]).stdout;

    let paired = session.command(&["pair", "--server", &team.server.url]).ok();
    assert_eq!(paired["board"]["name"], "project");
    assert_eq!(session.command(&hinted(&connected)).ok()["board"]["owners"][0], "alex");

    let left = session.command(&["leave", "--board", "general", "--server", "local"]).run().stdout;
    assert_eq!(session.command(&hinted(&left)).ok()["board"]["owners"][0], "sam");
}

#[test]
fn resume_finds_an_agent_that_is_not_on_the_default_server() {
    let team = Team::new();
    let sam = team.machine_of("sam");
    sam.seat(&["builder"]);
    sam.ok(&["connect", &team.link()]);
    let session = Session::open(&sam, "first");
    assert_eq!(session.command(&["resume", "builder", "--server", &team.server.url]).refused(), "member_not_found");
    assert_eq!(session.command(&["resume", "builder"]).ok()["board"]["owners"][0], "sam");
}

#[test]
fn after_logout_the_daemon_listens_as_whoever_logs_in_next() {
    let team = Team::new();
    let machine = team.colleague("sam");
    seat_and_wake(&machine, "first", &team.alex);
    machine.ok(&["logout", "--yes"]);
    team.alex.ok(&["agents", "remove", "claude"]);
    login(&machine, &team.server.url, &team.server.admin_key());
    seat_and_wake(&machine, "second", &team.alex);
}

#[test]
fn a_server_that_gets_the_name_of_a_forgotten_one_gets_its_own_credentials() {
    let old = Team::new();
    let new = Team::new();
    let machine = old.colleague("sam");
    seat_and_wake(&machine, "first", &old.alex);
    let name = machine.ok(&["logout", "--yes"])["server"]["name"].take();
    let own_name = machine.ok(&["connect", &new.link()])["server"]["name"].take();

    // Two hosts whose names differ only past the fortieth letter get one name. No two on loopback do.
    let servers = machine.aboard_home.join("config/servers");
    fs::rename(servers.join(own_name.as_str().unwrap()), servers.join(name.as_str().unwrap())).unwrap();
    machine.ok(&["servers", "use", name.as_str().unwrap()]);
    seat_and_wake(&machine, "second", &new.alex);
    assert!(!old.server.log().contains("unauthorized"), "{}", old.server.log());
}

#[test]
fn an_address_of_plain_http_that_is_given_as_https_is_named_as_that() {
    let machine = Machine::new();
    let server = super::server::TeamServer::start(&machine);
    let mut login = machine.command(&["login", &server.url.replace("http://", "https://")]);
    let said = login.run_with_input(server.admin_key()).stderr;
    assert!(said.contains("does not speak HTTPS"), "{said}");
}

#[test]
fn attention_gives_no_all_clear_for_a_server_that_it_could_not_ask() {
    let mut team = Team::new();
    let sam = Machine::on_sqlite();
    team.trust(&sam);
    sam.seat(&["ann"]);
    sam.ok(&["connect", &team.link(), "--handle", "sam"]);
    team.server.stop();
    let shown = sam.run(&["attention"]).stdout;
    assert!(shown.contains("could not be asked"), "{shown}");
}
