//! `aboard upgrade` and the daily check, with the packaged crate.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;

use super::github::LATEST;
use super::packaged::{Packaged, machine_with, packaged};
use super::{VERSION, archive_name, dist, programs, succeed};
use crate::delivery::session::{Session, numbers, say};
use crate::live::terminal::Terminal;
use crate::machine::{Machine, Run, until};
use crate::repository::root;

/// As long as this version, so that it can be written over it in a program.
fn next_version() -> String {
    VERSION.replace(|c: char| c.is_ascii_digit(), "9")
}

/// The same programs, which take themselves for the next version.
fn next_release(machine: &Machine, packaged: &Packaged) -> PathBuf {
    let folder = machine.tmp.join("next");
    succeed(machine.program("cp").arg("-R").arg(&packaged.programs).arg(&folder));
    let mut bytes = fs::read(folder.join("aboard")).unwrap();
    let next = next_version();
    for at in 0..bytes.len() {
        if bytes[at] == VERSION.as_bytes()[0] && bytes[at..].starts_with(VERSION.as_bytes()) {
            bytes[at..at + next.len()].copy_from_slice(next.as_bytes());
        }
    }
    fs::write(folder.join("aboard"), bytes).unwrap();
    dist(machine, &folder)
}

#[test]
#[ignore = "builds the crate again: run make test"]
fn an_upgrade_under_a_waiting_session_replaces_every_part_and_loses_nothing() {
    let packaged = packaged();
    let next = next_version();
    let machine = machine_with(&packaged.programs);
    succeed(machine.program(root().join("scripts/write-manual")).arg(machine.home.join(".local")));
    assert_eq!(machine.ok(&["upgrade"])["latest"], json!(null));
    let release = next_release(&machine, &packaged);
    for tag in [VERSION, "v0.0.1"] {
        packaged.github.publish(tag, &release);
        assert_eq!(machine.ok(&["upgrade"])["upgraded"], false);
    }
    packaged.github.publish(&format!("v{next}"), &release);
    assert!(machine.run(&["upgrade", "--check"]).stdout.contains(&format!("aboard {next} is out")));
    assert_eq!(packaged.github.state().asked, [LATEST; 4]);

    let session = Session::seated(&machine);
    session.prompt("Wait.");
    let waiter = session.stop();
    let quiet = say(&machine, &["--as", "peer", "For later."]);
    let pids = || ["server", "daemon"].map(|part| machine.ok(&["status"])[part]["pid"].take());
    let before = pids();
    assert_eq!(session.command(&["upgrade"]).refused(), "human_command_in_session");
    let path = machine.home.join(".local/bin/aboard");
    let report = json!({"current": VERSION, "latest": next, "newer": true, "upgraded": true, "path": path});
    assert_eq!(machine.ok(&["upgrade"]), report);

    assert_eq!(machine.ok(&["version"])["version"], next);
    assert_eq!(programs(&machine), ["aboard", "aboard-launcher-herdr"]);
    let page = machine.home.join(".local/share/man/man1/aboard.1");
    assert!(fs::read_to_string(&page).unwrap().contains(&next));
    assert_eq!(page.metadata().unwrap().permissions().mode() & 0o777, 0o644);
    let waking = say(&machine, &["--me", "--to", "@claude", "After it."]);
    let mut heard = numbers(&waiter.wake());
    heard.sort();
    assert_eq!(heard, [quiet, waking]);
    assert!(pids().iter().zip(&before).all(|(now, then)| now.is_number() && now != then));
}

#[test]
#[ignore = "builds the crate again: run make test"]
fn a_release_that_is_not_what_it_says_changes_nothing() {
    let packaged = packaged();
    let next = next_version();
    let github = &packaged.github;
    let machine = machine_with(&packaged.programs);
    let release = machine.tmp.join("release");
    let stage = machine.tmp.join("aboard/bin");
    [&release, &stage].map(fs::create_dir_all).into_iter().for_each(Result::unwrap);
    let refusal = |expected: &str| {
        let said = machine.run(&["upgrade"]).stderr;
        assert!(said.contains(expected) && said.contains("Nothing was changed"), "{expected}: {said}");
        assert_eq!(machine.ok(&["version"])["version"], VERSION);
        assert_eq!(programs(&machine), ["aboard", "aboard-launcher-herdr"]);
    };
    let sum = "(sha256sum *.gz || shasum -a 256 *.gz) > SHA256SUMS";
    let pack = "chmod +x ../aboard/bin/aboard; tar -czf $1 -C .. aboard";
    for (making, expected) in [
        ("true".to_owned(), "has no SHA256SUMS"),
        ("touch SHA256SUMS".to_owned(), "has no aboard-"),
        (format!("echo text > $1; {sum}"), "cannot be unpacked"),
        ("echo more >> $1".to_owned(), "does not match its checksum"),
        (format!("echo text > ../aboard/bin/aboard; {pack}; {sum}"), "does not run here"),
        (format!("printf '#!/bin/sh\\necho aboard 0.0.1' > ../aboard/bin/aboard; {pack}; {sum}"), "holds aboard 0.0.1"),
    ] {
        succeed(machine.program("sh").args(["-c", &making, "sh", &archive_name()]).current_dir(&release));
        github.publish(&next, &release);
        refusal(expected);
    }
    github.publish("nightly", &release);
    refusal("is no version");
    for (status, expected) in [(200, "(release_invalid)"), (403, "rate limit"), (502, "(release_unreachable)")] {
        github.state().replies.insert(LATEST.into(), (status, b"<html>".to_vec()));
        refusal(expected);
    }
}

/// Runs a shell line in a terminal, and gives the screen once every process that it started has ended.
fn typed(machine: &Machine, line: &str) -> String {
    // The pipe on descriptor 3 is inherited by all that the line starts.
    let terminal = Terminal::open(machine, &["sh", "-c", &format!("({{ {line}; }} 3>&1 >&2) | cat; echo Ended; cat")]);
    terminal.wait_for("Ended");
    terminal.screen()
}

#[test]
#[ignore = "builds the crate again: run make test"]
fn only_a_persons_command_in_a_terminal_checks_and_only_once_a_day() {
    let packaged = packaged();
    let next = next_version();
    let github = &packaged.github;
    let machine = machine_with(&packaged.programs);
    github.publish(&next, &machine.project);
    let looks = || github.state().asked.len();
    typed(&machine, "aboard version");
    machine.set("ABOARD_NO_UPDATE_CHECK", "");
    for line in [
        "aboard version | cat",
        "aboard version 2>/dev/null",
        "aboard version --json",
        "CLAUDECODE=1 aboard version",
        "echo '{}' | aboard hook claude-code tool",
        "aboard status",
    ] {
        typed(&machine, line);
    }
    assert_eq!(looks(), 0);

    let first = typed(&machine, "aboard version & aboard version & aboard version; wait");
    let later = typed(&machine, "aboard version; aboard version");
    assert!((first + &later).contains(&format!("aboard {next} is out")), "{later}");
    assert!(!typed(&machine, "aboard version").contains("is out"));
    assert_eq!(looks(), 1);

    // A day later GitHub does not answer: no command waits for it, and none asks again.
    let yesterday = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(25);
    machine
        .write(machine.aboard_home.join("state/update-check.json"), json!({"at": yesterday.to_string()}).to_string());
    github.state().is_stalled = true;
    let terminal = Terminal::open(&machine, &["sh", "-c", "aboard version; echo Ended; cat"]);
    terminal.wait_for("Ended");
    until("the second look", || looks() == 2);
    typed(&machine, "aboard version");
    let is_looking = |pid: &rustix::process::Pid| crate::machine::command_of(*pid).contains("update-check");
    assert!(machine.processes().iter().any(is_looking), "a command outlasted the look that it started");
    assert_eq!(looks(), 2);
}
