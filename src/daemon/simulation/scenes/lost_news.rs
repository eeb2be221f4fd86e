//! Something that the daemon waits for never comes: an answer, a hook, or a wake's own turn.

use super::*;
use crate::control::Obstacle;
use crate::daemon::machine::ServerRequest;
use crate::daemon::simulation::world::Outcome;

#[test]
fn a_lost_push_is_sent_again_also_by_the_next_daemon() {
    for restarts in [false, true] {
        scene(&[Kind::Codex, Kind::CodexAlone], move |world| {
            world.session().loses_next_push = true;
            let first = world.tell("Lost on the way");
            world.wait(seconds(1), &[]);
            if restarts {
                world.restart_daemon();
            }
            let second = world.tell("Behind it");
            world.work_for(seconds(30));
            assert!(world.is_received(first) && world.is_received(second));
        });
    }
}

#[test]
fn a_queue_that_esc_has_paused_never_holds_two_copies_and_any_prompt_frees_it() {
    scene(&[Kind::CodexAlone], |world| {
        world.play(Move::Type { is_blocked: false });
        world.play(Move::Esc);
        let seq = world.tell_as(Author::Colleague, &world.seat(), "Into the paused queue");
        world.work_for(minutes(30));
        assert_eq!(world.troubles(), [Trouble::NotWoken(Obstacle::NoTurnStarted)]);

        world.play(Move::Type { is_blocked: false });
        world.work_for(seconds(5));
        assert!(world.is_received(seq) && world.troubles().is_empty());
    });
}

#[test]
fn a_wake_that_a_hook_took_and_dropped_is_sent_again() {
    scene(&[Kind::Omp], |world| {
        let seq = world.tell("Dropped");
        world.settle();
        world.session().lose_queued_wakes();
        world.session().park(crate::control::Park::Plain);
        world.work_for(seconds(15));
        assert!(world.is_received(seq));
    });
}

#[test]
fn a_wake_that_shares_its_turn_with_a_later_prompt_is_received_or_restarted_and_never_sent_again() {
    for ending in [Move::Finish, Move::Fail] {
        scene(&[Kind::Claude], move |world| {
            let seq = world.tell("First of two in one turn");
            world.settle();
            world.play(Move::TakeWakeWithReport);
            world.play(ending);
            world.work_for(minutes(2));
            assert!(world.is_received(seq));
            assert_eq!(world.session().shown.len(), 1);
        });
    }
}

#[test]
fn mail_that_waits_as_a_report_joins_a_wake_is_not_doubled_by_esc() {
    scene(&[Kind::Claude], |world| {
        world.tell("In the wake");
        world.settle();
        let seq = world.tell("Too late for the wake");
        world.settle();
        world.play(Move::TakeWakeWithReport);
        world.settle();
        world.play(Move::Esc);
        world.play(Move::Type { is_blocked: false });
        world.work_for(minutes(2));
        assert!(world.is_received(seq));
        assert_eq!(world.session().shown.len(), 2);
    });
}

#[test]
fn a_wake_that_claude_never_starts_is_nudged_and_then_sent_again() {
    scene(&[Kind::Claude], |world| {
        let seq = world.tell("Swallowed");
        for _ in 0..120 {
            world.settle();
            world.session().lose_queued_wakes();
            world.lag(seconds(1));
        }
        assert_eq!(world.troubles(), [Trouble::NotWoken(Obstacle::NoTurnStarted)]);
        world.work_for(seconds(10));
        assert!(world.is_received(seq) && world.session().wakes_taken[0].contains("Swallowed"));
    });
}

#[test]
fn a_nudge_that_comes_late_is_no_receipt_for_the_next_wake() {
    scene(&[Kind::Claude], |world| {
        let stand_idle = |world: &mut World| {
            for _ in 0..4 {
                world.settle();
                world.lag(Duration::from_millis(500));
            }
            world.settle();
        };
        world.tell("First");
        stand_idle(world);
        world.play(Move::TakeWake { is_blocked: false });
        world.lag(seconds(4));
        world.play(Move::Esc);
        let second = world.tell("Second");
        stand_idle(world);

        world.play(Move::TakeWake { is_blocked: false });
        assert!(world.session().wakes_taken[1].contains("kind=\"arrived\""));
        world.play(Move::Finish);
        assert!(!world.is_received(second));
        world.work_for(seconds(10));
        assert!(world.is_received(second));
    });
}

#[test]
fn a_turn_whose_end_was_never_told_does_not_leave_the_session_deaf() {
    for (kind, within) in [(Kind::Omp, 2), (Kind::Headless, 2), (Kind::Codex, 6), (Kind::CodexAlone, 16 * 60)] {
        scene(&[kind], move |world| {
            world.wake_with("First");
            world.session().loses_next_ending = true;
            world.play(Move::Finish);
            let seq = world.tell("Second");
            world.work_for(seconds(within));
            assert!(world.is_received(seq), "{kind:?}");
        });
    }
}

#[test]
fn a_turn_that_outlasts_every_timer_gets_no_second_delivery_and_doctor_hears_of_it() {
    scene(&[Kind::Claude, Kind::Omp], |world| {
        world.wake_with("Think hard");
        let since = world.server.now - seconds(1);
        let seq = world.tell("When you are done");
        world.wait(minutes(40), &[]);
        assert_eq!(world.receipt(seq), Some(ReceiptState::Waiting));
        assert_eq!(world.troubles(), [Trouble::SilentTurn { since }]);
        world.work_for(seconds(5));
        assert_eq!(world.wakes(), 2);
    });
}

#[test]
fn claims_that_always_fail_back_off_and_doctor_hears_of_it() {
    scene(&[Kind::Claude], |world| {
        world.claims_fail = true;
        let seq = world.tell("Cannot be claimed");
        let requests_before = world.requests;
        world.work_for(minutes(5));
        assert!(world.requests - requests_before < 80, "{} requests", world.requests - requests_before);
        assert!(world.troubles().contains(&Trouble::NotWoken(Obstacle::ClaimFails)), "{:?}", world.troubles());

        world.claims_fail = false;
        world.work_for(seconds(45));
        assert!(world.is_received(seq));
    });
}

#[test]
fn a_request_or_a_probe_that_is_never_answered_is_made_again() {
    type Pick = fn(&ServerRequest) -> bool;
    let picks: [Pick; 2] = [|it| matches!(it, ServerRequest::Fetch(_)), |it| matches!(it, ServerRequest::Claim(..))];
    for is_it in picks {
        scene(&[Kind::Claude], move |world| {
            world.cut_stream();
            let seq = world.tell("Patience");
            world.work_until(is_it, Outcome::Unanswered);
            world.loses_next_probe = true;
            world.work_for(minutes(2));
            assert!(world.is_received(seq));
        });
    }
}

#[test]
fn where_turns_have_no_ids_the_next_turn_proves_nothing_about_a_blocked_one() {
    scene(&[Kind::OldestClaude], |world| {
        let seq = world.post("For your next turn");
        world.settle();
        world.play(Move::Type { is_blocked: true });
        world.play(Move::Type { is_blocked: false });
        world.play(Move::Finish);
        let item = (world.seat().board, seq);
        assert!(world.is_received(seq) && world.session().answered.contains(&item));
    });
}

#[test]
fn a_message_stays_handed_through_a_long_turn_and_a_long_outage() {
    scene(&[Kind::Claude], |world| {
        let seq = world.tell("Think hard");
        world.wait(seconds(90), &[]);
        assert_eq!(world.receipt(seq), Some(ReceiptState::Handed));

        world.cut_stream();
        world.lag(seconds(90));
        world.server.sweep();
        assert_eq!(world.receipt(seq), Some(ReceiptState::Waiting));
        world.wait(seconds(1), &[]);
        assert_eq!(world.receipt(seq), Some(ReceiptState::Handed));
    });
}

#[test]
fn a_claim_whose_answer_was_lost_is_given_back() {
    scene(&[Kind::Claude], |world| {
        let seq = world.post("For your next turn");
        world.settle();
        world.session().play(Move::Type { is_blocked: false });
        world.work_until(|request| matches!(request, ServerRequest::Claim(..)), Outcome::Failed);
        world.wait(seconds(2), &[]);
        assert!(world.session().shown.is_empty());
        assert_eq!(world.receipt(seq), Some(ReceiptState::Waiting));
    });
}

#[test]
fn mail_that_overtakes_the_answer_to_a_fetch_still_wakes() {
    scene(&[Kind::Claude], |world| {
        world.cut_stream();
        world.work_until(|request| matches!(request, ServerRequest::Fetch(_)), Outcome::Answered);
        let seq = world.tell("Just after");
        while world.work_on_stream() {}
        world.work_for(seconds(2));
        assert!(world.is_received(seq));
    });
}

#[test]
fn an_idle_session_with_no_hook_parked_is_made_to_run_one() {
    scene(&[Kind::Claude], |world| {
        let seq = world.tell("Blocked before any hook parks");
        world.settle();
        world.session().play(Move::TakeWake { is_blocked: true });
        world.work_for(seconds(15));
        assert!(world.is_received(seq));
    });
}

#[test]
fn a_dialog_holds_mail_without_copies_piling_up_behind_it_and_doctor_hears_of_it() {
    for is_unlisted in [false, true] {
        scene(&[Kind::Claude], move |world| {
            world.session().is_unlisted = is_unlisted;
            world.play(Move::OpenDialog(true));
            let seq = world.tell("Behind the dialog");
            world.work_for(minutes(60));
            assert!(matches!(world.troubles()[..], [Trouble::Dialog { .. } | Trouble::NotWoken(_)]));
            world.play(Move::OpenDialog(false));
            world.work_for(seconds(10));
            assert!(world.is_received(seq));
        });
    }
}

#[test]
fn a_late_wake_is_not_taken_for_a_later_one_that_begins_with_the_same_message() {
    scene(&[Kind::Codex], |world| {
        world.cut_stream();
        world.tell("First");
        let second = world.tell("Second");
        world.lag(seconds(1));
        world.settle();
        // In place of the wake that holds both, an earlier one that held only the first turns up.
        let wake = world.session().lose_queued_wakes().remove(0);
        let earlier = wake.split_inclusive("</aboard-message>").next().unwrap().to_owned();
        world.session().note_push("an earlier key".into(), earlier);
        world.play(Move::TakeWake { is_blocked: false });
        world.play(Move::Finish);
        assert_eq!(world.receipt(second), Some(ReceiptState::Handed));
    });
}

#[test]
fn a_blocked_wake_comes_again_though_background_work_keeps_claude_busy() {
    scene(&[Kind::Claude], |world| {
        world.wake_with("Start something long");
        world.play(Move::FinishAmidWork);
        let seq = world.tell("Blocked once");
        world.settle();
        world.play(Move::TakeWake { is_blocked: true });
        world.work_for(minutes(16));
        assert!(world.is_received(seq));
    });
}

#[test]
fn a_blocked_wake_comes_again_after_a_turn_that_left_both_background_work_and_a_queued_prompt() {
    scene(&[Kind::Claude], |world| {
        let seq = world.tell("Blocked once");
        world.settle();
        world.play(Move::Type { is_blocked: false });
        world.play(Move::Type { is_blocked: false });
        world.play(Move::FinishAmidWork);
        world.play(Move::TakeWake { is_blocked: true });

        world.work_for(minutes(17));

        assert!(world.is_received(seq));
    });
}

#[test]
fn the_answer_to_an_earlier_push_is_no_receipt_for_what_came_after_it() {
    scene(&[Kind::Codex], |world| {
        world.session().loses_next_ending = true;
        let first = world.wake_with("First");
        // The daemon hears each hook, and has no time to ask Codex anything in between.
        let play_quickly = |world: &mut World, next: Move| {
            world.session().play(next);
            while world.run_hook() {}
        };
        play_quickly(world, Move::Esc);
        play_quickly(world, Move::Type { is_blocked: false });
        let second = world.tell("Second");
        play_quickly(world, Move::Finish);
        world.work_on_stream();
        world.play(Move::Type { is_blocked: false });
        world.play(Move::Fail);
        world.wait(seconds(5), &[]);

        assert_eq!([world.is_received(first), world.is_received(second)], [true, false]);
        world.work_for(minutes(2));
        world.play(Move::Type { is_blocked: false });
        world.play(Move::Finish);
        assert!(world.is_received(second));
    });
}
