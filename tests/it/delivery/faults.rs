//! Processes die, stall and race, and each message is still shown once.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use rustix::process::{Pid, Signal, kill_process};

use super::session::{Session, numbers, say};
use crate::machine::{Machine, Run, until};

fn pid_of(machine: &Machine, part: &str) -> Pid {
    let pid = until(&format!("the {part} to run"), || machine.ok(&["status"])[part]["pid"].as_i64());
    Pid::from_raw(pid as i32).unwrap()
}

fn tell(machine: &Machine, body: &str) -> u64 {
    say(machine, &["--as", "peer", "--to", "claude", body])
}

#[test]
fn a_harness_killed_just_before_or_after_its_hook_prints_loses_nothing() {
    for has_printed in [false, true] {
        let machine = Machine::new();
        let first = Session::seated(&machine);
        let orphan = first.stop();
        let seq = if has_printed {
            let seq = tell(&machine, "Mind the gap");
            assert_eq!(numbers(&orphan.wake()), [seq]);
            first.kill();
            seq
        } else {
            first.kill();
            let seq = tell(&machine, "Mind the gap");
            orphan.end();
            seq
        };

        let second = Session::open(&machine, "second");
        second.command(&["resume", "claude"]).ok();
        let (wake, _waiter) = second.woken(second.stop());
        assert_eq!(numbers(&wake), [seq]);
        assert!(wake.contains("redelivered=\"true\"") || !has_printed, "{wake}");
        second.wait_receipt(seq, "received");
    }
}

#[test]
fn messages_sent_across_a_daemon_kill_a_server_kill_and_a_suspend_arrive_in_order() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let mut waiter = session.stop();
    let mut sent = Vec::new();
    let mut shown = Vec::new();
    for (part, signal) in [("daemon", Signal::KILL), ("server", Signal::KILL), ("daemon", Signal::STOP)] {
        let pid = pid_of(&machine, part);
        sent.push(tell(&machine, "Before"));
        kill_process(pid, signal).unwrap();
        sent.extend([tell(&machine, "During"), tell(&machine, "Still during")]);
        if signal == Signal::STOP {
            kill_process(pid, Signal::CONT).unwrap();
        }
        while shown.len() < sent.len() {
            let (wake, next) = session.woken(waiter);
            shown.extend(numbers(&wake));
            waiter = next;
        }
        assert_eq!(shown, sent, "after {signal:?} to the {part}");
    }
    for seq in sent {
        session.wait_receipt(seq, "received");
    }
}

#[test]
fn what_is_in_the_conversation_is_not_sent_again_by_the_next_daemon() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let waiter = session.stop();
    let first = tell(&machine, "A secret plan");
    session.prompt(&waiter.wake());
    session.hook("interrupt", "Interrupt", "");
    kill_process(pid_of(&machine, "daemon"), Signal::KILL).unwrap();

    let second = tell(&machine, "Another");
    let (wake, _waiter) = session.woken(session.start_hook("wait", "UserPromptSubmit"));
    assert_eq!(numbers(&wake), [second]);
    session.wait_receipt(first, "received");

    let state = machine.aboard_home.join("state");
    let (journal, log) =
        ["journal.jsonl", "daemon.log"].map(|name| fs::read_to_string(state.join(name)).unwrap()).into();
    assert!(!journal.is_empty() && !journal.contains("secret plan") && !log.contains("secret plan"));
    assert!(log.contains(&format!("bundle handed session=claude-code:first board=general seqs=[{first}]")), "{log}");
    let socket = fs::metadata(state.join("daemon.sock")).unwrap();
    assert_eq!(socket.permissions().mode() & 0o777, 0o600);
}

#[test]
fn of_four_hooks_and_an_inbox_that_race_for_a_message_one_shows_it() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.begin_turn();
    for round in 0..15 {
        let body = format!("Round {round} of the race");
        say(&machine, &["--me", "--to", "claude", &body]);
        let hooks: Vec<_> = (0..4).map(|_| session.start_hook("tool", "PostToolBatch")).collect();
        let mut shown = vec![session.command(&["inbox"]).run().stdout];
        shown.extend(hooks.into_iter().map(|hook| hook.end().1));
        until("one of them to show it", || {
            shown.push(session.boundary());
            shown.concat().contains(&body)
        });
        assert_eq!(shown.concat().matches(&body).count(), 1, "{shown:#?}");
    }
}

#[test]
fn a_newer_binary_replaces_the_daemon_with_mail_pending_and_a_hook_parked() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let waiter = session.stop();
    let quiet = say(&machine, &["--as", "peer", "Pending all along"]);
    let old = pid_of(&machine, "daemon");

    let newer = machine.root.join("newer-aboard");
    machine.program("cp").arg(env!("CARGO_BIN_EXE_aboard")).arg(&newer).run();
    File::open(&newer).unwrap().set_modified(SystemTime::now() + Duration::from_mins(1)).unwrap();
    machine.program(&newer).args(["daemon", "start"]).ok();
    assert_ne!(pid_of(&machine, "daemon"), old);

    let direct = tell(&machine, "After the upgrade");
    assert_eq!(numbers(&waiter.wake()), [quiet, direct]);
}

#[test]
fn down_lets_parked_hooks_go_so_that_nothing_starts_again() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let waiter = session.stop();
    machine.ok(&["down"]);
    assert_eq!(waiter.end(), (Some(0), String::new()));
    until("only the harness to be left", || machine.processes().len() == 1);
}

#[test]
fn a_conversation_that_is_cleared_while_the_daemon_is_down_frees_its_seat() {
    let machine = Machine::new();
    let first = Session::seated(&machine);
    machine.ok(&["down"]);
    let second = first.clear("second");
    second.wait_presence("no_session");
    second.command(&["resume", "claude"]).ok();
    let seq = tell(&machine, "Still there?");
    assert_eq!(numbers(&second.start_hook("stop", "Stop").wake()), [seq]);
}

#[test]
fn in_a_database_with_a_new_epoch_an_old_number_is_a_new_message() {
    let machine = Machine::on_sqlite();
    let session = Session::seated(&machine);
    let data = machine.aboard_home.join("data");
    let backup = machine.root.join("backup");
    machine.ok(&["down"]);
    machine.program("cp").arg("-a").arg(&data).arg(&backup).run();

    let lost = tell(&machine, "In the old database");
    session.prompt(&session.start_hook("stop", "Stop").wake());
    session.hook("interrupt", "Interrupt", "");
    machine.ok(&["down"]);
    fs::remove_dir_all(&data).unwrap();
    fs::rename(&backup, &data).unwrap();
    let renewal = "UPDATE settings SET value = 'another' WHERE name = 'epoch'";
    rusqlite::Connection::open(data.join("aboard.db")).unwrap().execute(renewal, []).unwrap();

    assert_eq!(tell(&machine, "In the new database"), lost);
    assert!(session.start_hook("wait", "UserPromptSubmit").wake().contains("In the new database"));
}

#[test]
fn only_the_newest_hook_stays_parked() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.begin_turn();
    let older = session.stop();
    let newer = session.start_hook("wait", "UserPromptSubmit");
    assert_eq!(older.end(), (Some(0), String::new()));
    let seq = tell(&machine, "Which of you?");
    assert_eq!(numbers(&newer.wake()), [seq]);
}

#[test]
fn a_spare_hook_takes_the_wake_after_one_that_ended_in_esc() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.begin_turn();
    let spare = session.start_hook("spare", "Stop");
    let waiter = session.stop();
    let first = tell(&machine, "The first");
    let wake = waiter.wake();
    assert_eq!(numbers(&wake), [first]);
    session.prompt(&wake);
    session.hook("interrupt", "Interrupt", "");
    let second = tell(&machine, "The second");
    assert_eq!(numbers(&spare.wake()), [second]);
}

#[test]
fn a_hook_that_is_given_nonsense_blocks_nothing() {
    let machine = Machine::new();
    for (args, input) in [(&["claude-code", "tool"][..], "{"), (&["claude-code", "x"], "{}"), (&["--help"], "")] {
        let finished = machine.command(&[&["hook"], args].concat()).run_with_input(input);
        assert_eq!((finished.code, &*finished.stdout), (Some(0), ""));
        assert!(finished.stderr.starts_with("aboard hook: "), "{finished:?}");
    }
}

#[test]
fn a_message_retracted_while_it_waits_for_the_turns_end_never_arrives() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.begin_turn();
    let retracted = tell(&machine, "marmalade");
    let kept = tell(&machine, "Carry on");
    until("the session to hear that both wait", || session.boundary().contains(&format!("#{kept}")));
    machine.ok(&["retract", &retracted.to_string(), "--as", "peer"]);
    assert_eq!(numbers(&session.start_hook("stop", "Stop").wake()), [kept]);
}
