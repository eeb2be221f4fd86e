//! A server or a link goes silent, and nothing waits for it unseen or for long.

use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use rustix::process::Signal;

use super::processes::park;
use super::session::{Session, numbers, say};
use crate::board::each;
use crate::machine::{Run, poll, until};
use crate::team::Team;

#[test]
fn a_command_says_that_it_waits_for_a_silent_server_and_gives_up() {
    let team = Team::new();
    team.server.signal(Signal::STOP);
    let began = Instant::now();
    let mut command = team.alex.command(&["say", "--me", "Hello?", "--json"]);
    let mut posting = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();

    // The promises are 3 and 20 seconds. These leave a busy machine room.
    let notice = BufReader::new(posting.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    assert!(notice.starts_with("Waiting for the") && began.elapsed() < Duration::from_secs(10), "{notice}");
    let answer: serde_json::Value = serde_json::from_slice(&posting.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(answer["error"]["code"], "server_unreachable");
    assert!(began.elapsed() < Duration::from_secs(30), "{:?}", began.elapsed());

    // Both of its attempts may still be carried out, and are one post.
    team.server.signal(Signal::CONT);
    say(&team.alex, &["--me", "Back"]);
    let history = team.alex.ok(&["read"]);
    assert!(each(&history["messages"], "body").iter().filter(|body| **body == "Hello?").count() <= 1);
}

#[test]
fn a_wake_comes_although_every_open_connection_has_gone_silent() {
    let team = Team::new();
    let (laptop, cable) = team.behind_a_cable();
    let session = Session::open(&laptop, "first");
    session.command(&["join", "--board", "general"]).ok();
    let mut waiter = park(&session);

    cable.silence_open_connections();
    let seq = say(&team.alex, &["--me", "--to", "claude", "After the change of network"]);

    // The promise is 30 seconds.
    let woken = poll(Duration::from_secs(45), || waiter.process.child().try_wait().unwrap());
    assert!(woken.is_some(), "no wake came");
    assert_eq!(numbers(&waiter.wake()), [seq]);
}

#[test]
fn a_long_poll_outlasts_the_deadline_of_other_requests_and_says_nothing() {
    let team = Team::new();
    let (laptop, cable) = team.behind_a_cable();
    cable.take_sent();
    let waited = laptop.run(&["inbox", "--me", "--board", "general", "--wait", "6"]);
    assert_eq!((waited.code, &*waited.stderr), (Some(0), ""));
    assert_eq!(cable.take_sent().matches(r#""wait":6"#).count(), 1);
}

#[test]
fn a_waiting_inbox_gets_its_message_although_its_connection_has_gone_silent() {
    let team = Team::new();
    let (laptop, cable) = team.behind_a_cable();
    laptop.ok(&["join", "--board", "general", "--name", "script"]);
    let mut command = laptop.command(&["inbox", "--as", "script", "--wait", "600"]);
    let mut waiting = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    until("the long poll to begin", || cable.take_sent().contains(r#""wait":"#));

    cable.silence_open_connections();
    say(&team.alex, &["--me", "--to", "script", "After the change of network"]);

    // The promise is 30 seconds.
    let ended = poll(Duration::from_secs(45), || waiting.try_wait().unwrap());
    let _ = waiting.kill();
    let printed = String::from_utf8(waiting.wait_with_output().unwrap().stdout).unwrap();
    assert!(ended.is_some() && printed.contains("After the change of network"), "{printed}");
}
