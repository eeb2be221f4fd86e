//! Nothing is lost or doubled when processes race, die or cannot write.

use std::fs;
use std::io::{self, Read};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::http::Api;
use super::{board_with, bodies, each, say};
use crate::machine::{Machine, Run, until};

fn kill_server(machine: &Machine) {
    let pid = Pid::from_raw(machine.ok(&["status"])["server"]["pid"].as_i64().unwrap() as i32).unwrap();
    assert!(machine.processes().contains(&pid));
    kill_process(pid, Signal::KILL).unwrap();
    until("the server to die", || machine.ok(&["status"])["server"]["running"] == false);
}

#[test]
fn eight_senders_from_cold_start_one_server_and_lose_nothing() {
    let names = ["a", "b", "c", "d", "e", "f", "g", "h"];
    let machine = &board_with(&names);
    machine.ok(&["down"]);
    std::thread::scope(|scope| {
        for name in names {
            scope.spawn(move || {
                for n in 0..100 {
                    say(machine, name, &[&format!("{name}{n}"), "--to", "alex"]);
                }
            });
        }
    });
    let history = machine.ok(&["read", "--limit", "1000"]);
    for name in names {
        let own: Vec<&str> = bodies(&history).into_iter().filter(|body| body.starts_with(name)).collect();
        assert_eq!(own, (0..100).map(|n| format!("{name}{n}")).collect::<Vec<_>>());
    }
    let log = fs::read_to_string(machine.aboard_home.join("data/server.log")).unwrap();
    assert_eq!(log.matches("listens on").count(), 2, "once to seat them, and once from cold:\n{log}");
    assert_eq!(machine.ok(&["audit", "verify"])["events"], 809);
}

#[test]
fn first_commands_that_race_meet_on_one_board() {
    let machine = Machine::new();
    let paired: Vec<Value> = std::thread::scope(|scope| {
        [(); 6].map(|()| scope.spawn(|| machine.ok(&["pair"]))).map(|racer| racer.join().unwrap()).into()
    });
    assert!(paired.iter().all(|one| one["board"]["name"] == "general"), "{:?}", machine.ok(&["boards"]));
    assert_eq!(each(&machine.ok(&["agents"])["agents"], "name").len(), 6);
}

#[test]
fn a_retry_after_the_server_was_killed_makes_no_second_message() {
    let machine = board_with(&["ann"]);
    let keyed = Api::person(&machine).with("Idempotency-Key", "k");
    let first = keyed.post(json!({ "body": "once" }));
    kill_server(&machine);
    assert_eq!(bodies(&machine.ok(&["read"])), ["once"]);
    assert_eq!(keyed.post(json!({ "body": "once" }))["message"], first["message"]);
    assert_eq!(bodies(&machine.ok(&["inbox", "--as", "ann"])), ["once"]);
}

#[test]
fn a_command_whose_reply_is_lost_posts_once() {
    let machine = board_with(&["ann"]);
    let lock = machine.aboard_home.join("data/server.lock");
    let announced = fs::read_to_string(&lock).unwrap();
    let server = serde_json::from_str::<Value>(&announced).unwrap()["address"].as_str().unwrap().to_owned();
    let proxy = TcpListener::bind("127.0.0.1:0").unwrap();
    fs::write(&lock, announced.replace(&server, &proxy.local_addr().unwrap().to_string())).unwrap();
    let cutter = std::thread::spawn(move || {
        let client = proxy.accept().unwrap().0;
        let mut upstream = TcpStream::connect(server).unwrap();
        let mut from = client.try_clone().unwrap();
        let mut to = upstream.try_clone().unwrap();
        std::thread::spawn(move || io::copy(&mut from, &mut to));
        let mut status = [0; 12];
        upstream.read_exact(&mut status).unwrap();
        fs::write(lock, announced).unwrap();
        client.shutdown(Shutdown::Both).unwrap();
        status
    });
    say(&machine, "ann", &["once"]);
    assert_eq!(&cutter.join().unwrap(), b"HTTP/1.1 200");
    assert_eq!(bodies(&machine.ok(&["read"])), ["once"]);
}

#[test]
fn a_port_that_another_program_has_is_named_and_sent_nothing() {
    let machine = board_with(&["ann"]);
    let url = machine.ok(&["down"])["server"]["url"].as_str().unwrap().to_owned();
    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    other.set_nonblocking(true).unwrap();
    let mut on_its_port = machine.command(&["say", "--as", "ann", "hello"]);
    assert_eq!(on_its_port.env("ABOARD_LOCAL_ADDR", other.local_addr().unwrap().to_string()).refused(), "port_in_use");
    assert_eq!(other.accept().unwrap_err().kind(), io::ErrorKind::WouldBlock);
    assert!(bodies(&machine.ok(&["read"])).is_empty());
    assert_eq!(machine.ok(&["status"])["server"]["url"], url);
}

#[test]
fn a_database_that_is_not_ours_or_is_newer_is_left_as_it_is() {
    let machine = super::sqlite_board_with(&["ann"]);
    machine.ok(&["down"]);
    let database = machine.aboard_home.join("data/aboard.db");
    let is_refused_untouched = |code: &str| {
        let before = fs::read(&database).unwrap();
        assert_eq!(machine.refused(&["pair"]), code);
        assert!(fs::read(&database).unwrap() == before, "{code}");
    };
    rusqlite::Connection::open(&database).unwrap().execute_batch("PRAGMA user_version = 999").unwrap();
    is_refused_untouched("database_newer");
    fs::remove_file(&database).unwrap();
    rusqlite::Connection::open(&database).unwrap().execute_batch("CREATE TABLE boards (name)").unwrap();
    is_refused_untouched("database_foreign");
    fs::write(&database, "some notes").unwrap();
    is_refused_untouched("database_foreign");
}

#[test]
fn a_disk_that_takes_no_more_refuses_the_post_and_keeps_the_rest() {
    let machine = super::sqlite_board_with(&["ann"]);
    machine.ok(&["down"]);
    // The server inherits a limit on the size of its files, which needs no privilege as a small disk would.
    let limited = machine.program("sh").args(["-c", "trap '' XFSZ; ulimit -f 2000; aboard boards"]).run();
    assert_eq!(limited.code, Some(0), "{limited:#?}");
    let body = "x".repeat(60_000);
    let post = |_| machine.run(&["say", "--me", &body, "--json"]).json();
    let (stored, refusal) = (0..100).map(post).enumerate().find(|(_, answer)| answer["error"].is_object()).unwrap();
    assert_eq!(refusal["error"]["code"], "disk_full");
    assert!(stored > 0);
    assert_eq!(bodies(&machine.ok(&["read"])).len(), stored);
    machine.ok(&["down"]);
    say(&machine, "ann", &["there is room again"]);
    assert_eq!(machine.ok(&["audit", "verify"])["events"], stored + 3);
}

#[test]
fn status_starts_nothing_and_down_ends_everything() {
    let machine = Machine::on_sqlite();
    let running = |answer: Value| [&answer["server"], &answer["daemon"]].map(|part| part["running"] == true);
    assert_eq!(running(machine.ok(&["status"])), [false, false]);
    assert!(!machine.aboard_home.exists());
    assert_eq!(running(machine.ok(&["daemon", "start"])), [false, true]);
    let up = machine.ok(&["up"]);
    assert_eq!(machine.ok(&["up"]), up);
    assert_eq!(running(up), [true, true]);
    assert_eq!(running(machine.ok(&["down"])), [false, false]);
    until("every process to end", || machine.processes().is_empty());
}

#[test]
fn down_ends_a_server_that_was_still_starting_when_its_starter_died() {
    let machine = Machine::on_sqlite();
    let mut starter = machine.command(&["boards"]).stdout(Stdio::null()).spawn().unwrap();
    until("the server to begin", || machine.aboard_home.join("data/server.log").exists());
    starter.kill().unwrap();
    starter.wait().unwrap();
    machine.ok(&["down"]);
    until("every process to end", || machine.processes().is_empty());
}

#[test]
fn secrets_are_private_and_lost_ones_are_replaced() {
    let machine = super::sqlite_board_with(&["ann"]);
    let files = ["config/servers/local/key", "config/servers/local/agents/general/ann", "data/aboard.db"];
    for file in files.map(|file| machine.aboard_home.join(file)) {
        assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600, "{}", file.display());
    }
    machine.ok(&["down"]);
    fs::remove_dir_all(machine.aboard_home.join("config")).unwrap();
    say(&machine, "ann", &["still here"]);
    assert_eq!(bodies(&machine.ok(&["read"])), ["still here"]);
}
