//! Sessions that end, come back, cannot be woken, or were saved by the first release.

use super::*;
use crate::control::{Obstacle, Request};
use crate::envelope::launch::{self, Agenda};

#[test]
fn a_codex_that_cannot_be_asked_still_wakes_after_it_was_killed_in_a_wake() {
    scene(&[Kind::CodexAlone], |world| {
        let first = world.wake_with("Before");
        world.kill_harness(0);
        world.resume(0);
        let second = world.tell("After");
        world.work_for(seconds(20));
        assert!(world.is_received(first) && world.is_received(second));
    });
}

#[test]
fn a_codex_that_can_be_asked_is_not_sent_again_what_it_held_when_it_was_killed() {
    scene(&[Kind::Codex], |world| {
        let seq = world.wake_with("Before");
        world.kill_harness(0);
        world.resume(0);
        world.lag(minutes(5));
        world.work_for(minutes(2));
        let item = (world.seat().board, seq);
        assert_eq!(world.session().shown, [(item, false)]);
        assert!(world.is_received(seq), "a restart has the model answer it");
    });
}

#[test]
fn waiting_mail_rides_with_the_prompt_that_a_session_is_resumed_with() {
    scene(&[Kind::Claude, Kind::Codex, Kind::Omp], |world| {
        let seat = world.seat();
        world.kill_harness(0);
        let seq = world.tell("While you were away");
        world.call(0, Request::ExpectPrompt(seat.clone()));
        // A dialog may keep the harness from opening for any time, and its prompt then follows a little later.
        world.wait(minutes(5), &[]);
        world.resume(0);
        world.wait(seconds(5), &[]);
        let note = launch::restarted(None, &seat.board, &seat.agent, None, &Agenda::default(), false);
        world.session().submit(&note, false);
        world.work_for(seconds(5));
        assert_eq!((world.wakes(), world.is_received(seq)), (0, true));
    });
}

#[test]
fn a_prompt_that_is_expected_and_never_comes_holds_mail_for_half_a_minute() {
    scene(&[Kind::Claude], |world| {
        world.kill_harness(0);
        let seq = world.tell("While you were away");
        world.call(0, Request::ExpectPrompt(world.seat()));
        world.resume(0);
        world.work_for(seconds(32));
        assert!(world.is_received(seq));
    });
}

#[test]
fn a_closed_session_is_forgotten_after_a_month() {
    scene(&[Kind::Codex], |world| {
        world.kill_harness(0);
        world.work_for(minutes(29 * 24 * 60));
        assert_eq!((world.journal.len(), world.machine().folders_to_search().len()), (1, 1));
        world.work_for(minutes(2 * 24 * 60));
        assert_eq!((world.journal.len(), world.machine().folders_to_search().len()), (0, 0));
        assert_eq!(world.machine().alarm(), None);
    });
}

#[test]
fn a_harness_that_cannot_be_woken_gets_its_mail_at_the_turns_end() {
    scene(&[Kind::OldestClaude], |world| {
        let early = world.tell_as(Author::Colleague, &world.seat(), "While you were idle");
        world.wait(seconds(20), &[]);
        assert_eq!(world.troubles(), [Trouble::NotWoken(Obstacle::NoHookParked)]);

        world.play(Move::Type { is_blocked: false });
        let late = world.tell("During your turn");
        world.settle();
        world.play(Move::Finish);
        assert_eq!((world.wakes(), world.receipt(late)), (1, Some(ReceiptState::Handed)));
        world.play(Move::Finish);
        assert!(world.is_received(early) && world.is_received(late));
        assert!(world.session().is_idle() && world.session().is_ready());
    });
}

/// A line as the first release wrote it, for the world's one session and a wake that holds `seq`.
fn first_release_line(world: &mut World, seq: Seq, via: &str, stage: &str, failures: u32) -> String {
    let today: serde_json::Value = serde_json::from_str(world.journal.values().next().unwrap()).unwrap();
    let seat = &today["seats"][0];
    let at = world.server.now;
    serde_json::json!({
        "info": today["info"], "process": today["process"], "closed_at": null, "hooked": true,
        "is_headless": world.session().kind == Kind::Headless, "has_answered": true,
        "seats": [{
            "at": seat["at"], "id": seat["id"], "generation": seat["generation"], "role": seat["role"],
            "epoch": seat["epoch"], "received": [], "is_away": false,
        }],
        "parcels": [{
            "contents": [[seat["at"], [seq]]], "via": via, "carrier": "aboard-1-1", "tags": ["<aboard-message >"],
            "stage": stage, "since": at, "turn": null, "answers_needed": 0,
        }],
        "turns": {
            "running": null, "ended": ["turn-0"], "may_go_on": true, "failures": failures, "quick_wakes": 3,
            "ended_at": at, "calm_at": at, "is_busy_elsewhere": false,
        },
    })
    .to_string()
}

fn upgrade_from(world: &mut World, line: String) {
    *world.journal.values_mut().next().unwrap() = line;
    world.restart_daemon();
}

#[test]
fn a_push_that_the_first_release_lost_for_good_is_sent_after_the_upgrade() {
    scene(&[Kind::CodexAlone], |world| {
        let seq = world.tell("Lost long ago");
        let line = first_release_line(world, seq, "push", "released", 0);
        upgrade_from(world, line);
        world.work_for(seconds(30));
        assert!(world.is_received(seq));
    });
}

#[test]
fn a_turn_that_failed_under_the_first_release_is_restarted_after_the_upgrade() {
    scene(&[Kind::Claude, Kind::Headless], |world| {
        let seq = world.wake_with("Do this");
        world.play(Move::Fail);
        let line = first_release_line(world, seq, "waiter", "kept", 1);
        upgrade_from(world, line);
        world.work_for(seconds(65));
        assert!(world.is_received(seq) && world.session().wakes_taken[1].contains(&format!("#{seq}, above")));
    });
}
