//! Much quiet mail neither keeps an agent from being woken nor buries it.

use std::thread;

use serde_json::{Value, json};

use super::session::{Session, numbers, say};
use crate::board::http::{Api, MESSAGES};
use crate::board::{bodies, each};
use crate::machine::{Machine, Run, until};

const WRITERS: usize = 8;

fn post_quiet_messages(machine: &Machine, count: usize) {
    let peer = Api::person(machine).agent("peer");
    thread::scope(|threads| {
        for _ in 0..WRITERS {
            threads.spawn(|| {
                for _ in 0..count / WRITERS {
                    peer.ok("POST", MESSAGES, json!({"body": "Chatter"}));
                }
            });
        }
    });
}

fn recipients(machine: &Machine, seq: u64) -> Value {
    machine.ok(&["read", "--receipts", &seq.to_string()])["recipients"].take()
}

#[test]
fn an_assignment_wakes_an_agent_that_has_a_quiet_message_and_65_notes() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.begin_turn();
    machine.ok(&["task", "new", "The first"]);
    session.command(&["task", "claim", "T-1"]).ok();
    let waiter = session.stop();
    let quiet = say(&machine, &["--as", "peer", "For your next turn"]);
    for number in 0..65 {
        machine.ok(&["task", "note", "T-1", &format!("Note {number}")]);
    }

    machine.ok(&["task", "new", "The second"]);
    machine.ok(&["task", "assign", "T-2", "claude"]);
    let wake = waiter.wake();
    assert!(wake.contains("task=\"T-2\""), "{wake}");
    assert_eq!((numbers(&wake), wake.matches("task=\"T-1\"").count()), (vec![quiet], 65));
}

#[test]
fn a_message_that_is_too_long_to_go_along_whole_comes_as_its_start() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    machine.ok(&["delivery", "humans", "--as", "claude"]);
    session.begin_turn();
    let long = say(&machine, &["--as", "peer", "--to", "claude", &"word ".repeat(6_000)]);
    let owners = say(&machine, &["--me", "--to", "claude", "Anything new?"]);
    let wake = session.stop().wake();
    assert!(numbers(&wake) == [long, owners] && wake.contains("aboard read") && wake.len() < 5_000, "{wake}");
}

#[test]
fn a_seat_that_comes_back_with_5000_quiet_messages_gets_one_digest_and_can_skip_the_rest() {
    let machine = Machine::new();
    machine.set("ABOARD_POSTS_PER_MINUTE", "0");
    Session::seated(&machine).kill();
    post_quiet_messages(&machine, 5_000);
    let newest = say(&machine, &["--as", "peer", "The newest chatter"]);
    let direct = say(&machine, &["--as", "peer", "--to", "claude", "Welcome back"]);

    let session = Session::open(&machine, "second");
    session.command(&["resume", "claude"]).ok();
    let (wake, waiter) = session.woken(session.stop());
    assert_eq!(numbers(&wake), [direct]);
    assert!(wake.contains("<aboard-digest count=\"100\">") && wake.contains("The newest chatter"), "{wake}");
    assert!(wake.contains("4901 more quiet messages") && wake.contains("aboard inbox --skip-quiet"), "{wake}");
    session.wait_receipt(newest, "received");

    let next = say(&machine, &["--as", "peer", "--to", "claude", "And now this"]);
    let (wake, _waiter) = session.woken(waiter);
    assert!(numbers(&wake) == [next] && !wake.contains("Chatter"), "{wake}");
    session.wait_receipt(next, "received");
    let has_backlog = || machine.run(&["doctor"]).stdout.contains("4901 old quiet messages");
    until("doctor to count the backlog", has_backlog);

    let page = session.command(&["inbox", "--limit", "1"]).run().stdout;
    assert!(page.contains("4900 more unread") && page.contains("aboard inbox --skip-quiet"), "{page}");
    assert_eq!(
        session.command(&["inbox", "--skip-quiet"]).run().stdout,
        "Skipped 4900 quiet messages.\nNo new messages.\n"
    );
    until("doctor to see that it is gone", || !machine.run(&["doctor"]).stdout.contains("old quiet messages"));
}

#[test]
fn skipping_drops_only_what_asks_nothing_and_no_receipt_says_that_it_was_read() {
    let machine = Machine::new();
    machine.seat(&["peer", "ann", "bob"]);
    let quiet = say(&machine, &["--as", "peer", "Chatter"]);
    say(&machine, &["--as", "peer", "--to", "ann", "For you"]);
    say(&machine, &["--as", "peer", "--expect-reply", "A question for all"]);
    say(&machine, &["--me", "From a person"]);

    let inbox = machine.ok(&["inbox", "--as", "ann", "--skip-quiet"]);
    assert_eq!(
        (&inbox["skipped"], bodies(&inbox)),
        (&json!(1), vec!["For you", "A question for all", "From a person"])
    );
    assert_eq!(each(&recipients(&machine, quiet), "name"), ["bob"]);
    assert!(bodies(&machine.ok(&["read", "--as", "ann"])).contains(&"Chatter"));
}
