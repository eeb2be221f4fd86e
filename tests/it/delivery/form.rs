//! What a wake or a hook's context holds, in each mode and at each size.

use super::session::{Session, numbers, say};
use crate::machine::{Machine, Run, until};

#[test]
fn a_change_of_mode_takes_effect_in_an_idle_session() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let set = |mode| machine.ok(&["delivery", mode, "--as", "claude"]);
    let waiter = session.stop();

    let ambient = say(&machine, &["--as", "peer", "To all"]);
    set("all");
    let (wake, waiter) = session.woken(waiter);
    assert_eq!(numbers(&wake), [ambient]);

    set("humans");
    let held = say(&machine, &["--as", "peer", "--to", "claude", "From an agent"]);
    let persons = say(&machine, &["--me", "From a person"]);
    let (wake, _waiter) = session.woken(waiter);
    assert_eq!(numbers(&wake), [held, persons]);

    set("off");
    let unheard = say(&machine, &["--me", "--to", "claude", "Into the inbox"]);
    assert_eq!(session.prompt("Work") + &session.boundary(), "");
    assert_eq!(numbers(&session.command(&["inbox"]).run().stdout), [unheard]);
}

#[test]
fn a_pause_holds_wakes_but_the_owner_still_reaches_a_working_agent() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.begin_turn();
    machine.ok(&["board", "pause"]);
    let held = say(&machine, &["--as", "peer", "--to", "claude", "--urgent", "Held"]);
    let owners = say(&machine, &["--me", "--to", "claude", "Stop"]);
    assert_eq!(
        until("the owner's message", || Some(numbers(&session.boundary())).filter(|it| !it.is_empty())),
        [owners]
    );

    let waiter = session.stop();
    session.wait_receipt(held, "waiting");
    machine.ok(&["board", "resume"]);
    assert_eq!(numbers(&waiter.wake()), [held]);
}

#[test]
fn under_owner_only_an_urgent_message_from_an_agent_waits_for_the_turns_end() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    machine.ok(&["delivery", "midturn", "owner-only"]);
    session.begin_turn();
    let seq = say(&machine, &["--as", "peer", "--to", "claude", "--urgent", "Look here"]);
    let notice = until("a notice", || Some(session.boundary()).filter(|text| !text.is_empty()));
    assert!(notice.contains(&format!("#{seq} from @peer")) && !notice.contains("Look here"), "{notice}");
    assert_eq!(session.boundary(), "");
    assert_eq!(numbers(&session.start_hook("stop", "Stop").wake()), [seq]);
}

#[test]
fn a_backlog_that_does_not_concern_the_agent_comes_as_a_digest() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let waiter = session.stop();
    let chatter: Vec<u64> = (0..11).map(|_| say(&machine, &["--as", "peer", &"chatter ".repeat(50)])).collect();
    let direct = say(&machine, &["--as", "peer", "--to", "claude", "For you"]);

    let (wake, _waiter) = session.woken(waiter);
    assert_eq!(numbers(&wake), [direct]);
    assert!(wake.contains("<aboard-digest count=\"11\">") && wake.len() < 2_500, "{wake}");
    session.wait_receipt(chatter[10], "received");
}

#[test]
fn what_is_too_long_for_one_delivery_comes_in_the_next_and_nothing_is_skipped() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.begin_turn();
    let sent =
        [12_000, 20_000, 60_000, 10].map(|bytes| say(&machine, &["--me", "--to", "claude", &"é".repeat(bytes / 2)]));
    let mut context = String::new();
    until("the short one to arrive", || {
        context += &session.boundary();
        !numbers(&context).is_empty()
    });
    assert_eq!(numbers(&context), [sent[3]]);

    let mut waiter = session.start_hook("stop", "Stop");
    for (seq, is_cut) in sent.into_iter().zip([false, false, true]) {
        let wake;
        (wake, waiter) = session.woken(waiter);
        assert_eq!(numbers(&wake), [seq]);
        assert!(wake.len() < 28_000);
        assert_eq!(wake.contains(&format!("aboard read --message {seq} --offset")), is_cut);
    }
}

#[test]
fn a_session_with_two_seats_is_given_hints_that_name_the_board() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    machine.ok(&["board", "new", "docs"]);
    let line = machine.ok(&["invite", "--board", "docs"])["join"]["line"].take();
    session.command(&["join", line.as_str().unwrap()]).ok();
    session.begin_turn();
    let asked =
        ["general", "docs"].map(|board| (board, say(&machine, &["--me", "--board", board, "--expect-reply", "Well?"])));

    let mut text = String::new();
    let mut waiter = session.start_hook("stop", "Stop");
    while numbers(&text).len() < 2 {
        let wake;
        (wake, waiter) = session.woken(waiter);
        text += &wake;
    }
    for (board, seq) in asked {
        assert!(text.contains(&format!("aboard say --board {board} --reply {seq} '…'")), "{text}");
    }
}

#[test]
fn a_heap_of_notices_does_not_crowd_out_the_message_that_wakes() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let silent = Session::open(&machine, "second");
    let name = "a-colleague-with-a-very-long-one";
    silent.command(&["join", "--board", "general", "--name", name]).ok();
    machine.ok(&["delivery", "humans", "--as", "claude"]);
    for _ in 0..100 {
        session.command(&["say", "--to", name, "--expect-reply", "Well?"]).ok();
    }
    silent.hook("end", "SessionEnd", "");
    until("the notices", || machine.ok(&["inbox", "--as", "claude", "--peek"])["notices"][0].is_object());

    let seq = say(&machine, &["--me", "--to", "claude", &"word ".repeat(2_700)]);
    assert_eq!(numbers(&session.start_hook("stop", "Stop").wake()), [seq]);
}
