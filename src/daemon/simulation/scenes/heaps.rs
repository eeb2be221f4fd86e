//! Much mail of one kind must neither hide, nor crowd out, nor slow down the mail that wakes.

use super::*;
use crate::model::policy::Others;

#[test]
fn an_assignment_wakes_an_agent_whatever_quiet_notices_it_has() {
    for notes in [65, 400] {
        scene(&[Kind::Claude], move |world| {
            let seat = world.seat();
            let active = world.server.assign_task(&seat);
            world.work_for(seconds(5));
            world.server.claim_task(&seat, active);
            world.post("For your next turn");
            (0..notes).for_each(|_| world.server.note_task(&seat.board, active));
            world.settle();

            let requests_before = world.requests;
            let next = world.server.assign_task(&seat);
            world.work_for(seconds(5));
            assert_eq!(world.wakes(), 2);
            assert!(world.session().wakes_taken[1].contains(&format!("task=\"{next}\"")));
            assert!(world.requests - requests_before <= 5, "{} requests", world.requests - requests_before);
        });
    }
}

#[test]
fn a_long_backlog_comes_once_as_a_digest_of_its_newest_with_the_true_count() {
    scene(&[Kind::Omp], |world| {
        world.cut_stream();
        let quiet: Vec<Seq> = (0..1_200).map(|number| world.post(&format!("Chatter {number}"))).collect();
        world.wake_with("Welcome back");
        world.play(Move::Esc);
        let digest = world.session().wakes_taken[0].clone();
        assert!(digest.contains("Chatter 1199") && digest.contains("Chatter 1100") && !digest.contains("Chatter 1099"));
        assert!(digest.contains("1100 more quiet messages") && digest.contains("--skip-quiet"), "{digest}");

        for round in 1..=2 {
            let later = world.post("Later chatter");
            let direct = world.tell("And now this");
            world.work_for(seconds(2));
            assert!(world.session().wakes_taken[round].len() < 600, "{}", world.session().wakes_taken[round]);
            assert!(world.is_received(later) && world.is_received(direct));
            world.restart_daemon();
        }
        world.settle();
        assert_eq!(world.receipt(quiet[1_099]), Some(ReceiptState::Waiting));
        assert_eq!(world.troubles(), [Trouble::Backlog { seat: world.seat(), count: 1_100 }]);
    });
}

#[test]
fn mail_that_is_kept_quiet_hides_none_that_wakes() {
    scene(&[Kind::Omp], |world| {
        world.server.set_others(Others::Hold);
        for _ in 0..250 {
            world.tell_as(Author::ColleaguesAgent, &world.seat(), "Held back");
        }
        let seq = world.tell("From your own side");
        world.work_for(seconds(2));
        assert!(world.is_received(seq));
    });
}

#[test]
fn mail_that_esc_left_unanswered_hides_none_that_follows() {
    scene(&[Kind::Omp], |world| {
        for _ in 0..250 {
            world.tell("Short");
        }
        world.wait(seconds(10), &[Move::Esc]);
        let seq = world.tell("One more");
        world.work_for(seconds(2));
        assert!(world.is_received(seq));
    });
}

#[test]
fn a_busy_seat_does_not_keep_another_seat_waiting() {
    scene(&[Kind::Omp], |world| {
        world.play(Move::Type { is_blocked: false });
        for _ in 0..20 {
            world.tell(&"long ".repeat(1_500));
        }
        let other = world.session().seats[1].clone();
        world.tell_as(Author::OwnersAgent, &other, "On the other board");
        world.settle();
        world.work_for(seconds(1));
        assert!(world.session().wakes_taken[0].contains("On the other board"));
    });
}

#[test]
fn a_message_that_is_always_blocked_does_not_keep_out_those_that_came_with_it() {
    scene(&[Kind::Claude, Kind::Codex], |world| {
        world.session().forbidden = Some("password");
        world.play(Move::Type { is_blocked: false });
        let quiet = world.post("A password for all");
        let sent = ["One", "The password", "Two", "Three"].map(|body| world.tell(body));
        world.work_for(seconds(120));
        assert_eq!(sent.map(|seq| world.is_received(seq)), [true, false, true, true]);
        assert!(!world.is_received(quiet));
        assert_eq!(world.report().sessions[0].stuck, [sent[1]]);
    });
}

#[test]
fn a_blocked_quiet_message_on_one_board_does_not_keep_out_mail_from_another() {
    scene(&[Kind::Claude], |world| {
        world.session().forbidden = Some("password");
        world.post("A password for all");
        let other = world.session().seats[1].clone();
        let seq = world.tell_as(Author::OwnersAgent, &other, "Harmless");
        world.work_for(seconds(30));
        assert_eq!(world.server.receipt(&other, seq), Some(ReceiptState::Received));
    });
}
