//! A model call fails, as at a usage limit.

use super::*;
use crate::control::{RestartPlan, Signal};
use crate::envelope::launch::{self, Agenda};

fn restart_plan(world: &mut World) -> Option<RestartPlan> {
    world.troubles().into_iter().find_map(|trouble| match trouble {
        Trouble::ModelFails { restart, .. } => Some(restart),
        _ => None,
    })
}

#[test]
fn a_turn_that_fails_after_a_tool_is_restarted_after_a_minute() {
    scene(&WAKEABLE, |world| {
        let seq = world.wake_with("Do this");
        world.play(Move::UseTool);
        assert!(world.is_received(seq));
        world.play(Move::Fail);
        assert_eq!(restart_plan(world), Some(RestartPlan::At(world.server.now + minutes(1))));
        world.restart_daemon();

        world.work_for(seconds(58));
        assert_eq!(world.wakes(), 1);
        world.work_for(seconds(4));
        assert!(world.session().wakes_taken[1].contains("Carry on where you left off"));
        world.work_for(minutes(10));
        assert_eq!((world.wakes(), world.troubles()), (2, Vec::new()));
    });
}

#[test]
fn restarts_slow_down_go_on_for_a_day_and_then_end() {
    scene(&[Kind::Headless], |world| {
        world.wake_with("Do this");
        // It fails in the same place every time, so its one tool call is no reason to start the count again.
        let each_turn = [Move::UseTool, Move::Fail];
        world.wait(minutes(23 * 60), &each_turn);
        assert!(matches!(restart_plan(world), Some(RestartPlan::At(_))));
        world.wait(minutes(2 * 60), &each_turn);
        assert_eq!(restart_plan(world), Some(RestartPlan::GivenUp));
        // After 1, 2, 4, 8 and 16 minutes, and then every half hour.
        assert_eq!(world.wakes(), 1 + 5 + 46);

        let seq = world.tell("Are you back?");
        world.work_for(minutes(2));
        assert!(world.is_received(seq) && world.troubles().is_empty());
    });
}

#[test]
fn a_turn_is_restarted_when_the_limit_ends_however_far_off_that_is() {
    scene(&[Kind::Omp], |world| {
        let resets_at = world.server.now + minutes(30 * 60);
        world.session().resets_at = Some(resets_at);
        world.wake_with("Do this");
        world.play(Move::Fail);
        world.work_for(resets_at.since(world.server.now));
        assert_eq!(world.wakes(), 1);
        world.work_for(minutes(1));
        assert_eq!(world.wakes(), 2);
    });
}

#[test]
fn a_turn_that_worked_for_a_while_before_it_failed_again_is_restarted_soon() {
    scene(&[Kind::Omp], |world| {
        world.wake_with("Do this");
        world.wait(minutes(20), &[Move::Fail]);
        world.wait(minutes(12), &[]);
        for _ in 0..2 {
            world.play(Move::UseTool);
            world.wait(minutes(5), &[]);
        }
        world.play(Move::Fail);
        assert_eq!(restart_plan(world), Some(RestartPlan::At(world.server.now + minutes(1))));
    });
}

#[test]
fn a_typed_turn_is_restarted_only_if_it_is_the_boards_work() {
    type Cause = fn(&mut World);
    let with_mail: Cause = |world| {
        world.play(Move::Type { is_blocked: false });
        world.tell_as(Author::Owner, &world.seat(), "Also do this");
        world.settle();
        world.play(Move::UseTool);
    };
    let with_task: Cause = |world| {
        let task = world.server.assign_task(&world.seat());
        world.server.claim_task(&world.seat(), task);
        world.work_for(seconds(5));
        world.play(Move::Type { is_blocked: false });
    };
    let launched: Cause = |world| {
        let seat = world.seat();
        let note = launch::restarted(None, &seat.board, &seat.agent, None, &Agenda::default(), false);
        world.session().submit(&note, false);
        world.settle();
    };
    let private: Cause = |world| world.play(Move::Type { is_blocked: false });
    for (begin, restarts) in [(with_mail, 1), (with_task, 1), (launched, 1), (private, 0)] {
        scene(&[Kind::Claude, Kind::Codex], move |world| {
            begin(world);
            world.play(Move::UseTool);
            let wakes_before = world.wakes();
            world.play(Move::Fail);
            assert_eq!(restart_plan(world) == Some(RestartPlan::NotOurs), restarts == 0);
            world.work_for(minutes(5));
            assert_eq!(world.wakes() - wakes_before, restarts);
        });
    }
}

#[test]
fn a_pause_holds_the_restart_and_esc_cancels_it() {
    scene(&[Kind::Claude], |world| {
        let seq = world.wake_with("Try this");
        world.play(Move::UseTool);
        world.play(Move::Fail);
        world.server.set_paused(&world.seat().board, true);
        world.wait(minutes(3), &[]);
        assert_eq!((world.wakes(), restart_plan(world)), (1, Some(RestartPlan::Held)));

        world.server.set_paused(&world.seat().board, false);
        world.wait(seconds(5), &[]);
        assert_eq!(world.wakes(), 2);
        world.play(Move::Esc);
        world.work_for(minutes(10));
        assert_eq!(world.wakes(), 2);
        assert!(world.is_received(seq));
    });
}

#[test]
fn a_failed_call_that_the_harness_retried_by_itself_is_not_restarted() {
    scene(&[Kind::Codex], |world| {
        let seq = world.wake_with("Do this");
        world.session().run_hook(Some(Signal::Failed), None);
        world.wait(seconds(5), &[]);
        world.work_for(minutes(5));
        assert!(world.is_received(seq));
        assert_eq!((world.wakes(), world.troubles()), (1, Vec::new()));
    });
}

#[test]
fn a_failure_whose_hook_comes_after_the_turn_was_found_over_is_still_restarted() {
    scene(&[Kind::Claude], |world| {
        world.wake_with("Do this");
        world.play(Move::UseTool);
        world.session().play(Move::Fail);
        let late = std::mem::take(&mut world.session().hooks);
        world.wait(seconds(6), &[]);
        world.session().hooks = late;
        world.work_for(minutes(2));
        assert_eq!(world.wakes(), 2);
    });
}

#[test]
fn a_failed_turn_is_restarted_when_its_session_is_resumed_however_much_later() {
    scene(&WAKEABLE, |world| {
        let seq = world.wake_with("Do this");
        world.play(Move::Fail);
        world.kill_harness(0);
        world.work_for(minutes(3 * 24 * 60));
        world.resume(0);
        world.wait(seconds(5), &[Move::Fail]);
        assert!(matches!(restart_plan(world), Some(RestartPlan::At(_))));
        world.work_for(minutes(3));
        assert!(world.is_received(seq));
    });
}

#[test]
fn new_work_that_fails_is_restarted_soon_whatever_failed_before_it() {
    type Earlier = fn(&mut World);
    let weekly_limit: Earlier = |world| {
        world.session().resets_at = Some(world.server.now + minutes(5 * 24 * 60));
        world.wake_with("Earlier work");
        world.play(Move::Fail);
        world.session().resets_at = None;
    };
    let yesterdays_prompt: Earlier = |world| {
        world.play(Move::Type { is_blocked: false });
        world.play(Move::Fail);
        world.lag(minutes(25 * 60));
    };
    for (earlier, uses_tool) in
        [(weekly_limit, true), (weekly_limit, false), (yesterdays_prompt, true), (yesterdays_prompt, false)]
    {
        scene(&[Kind::Omp], move |world| {
            earlier(world);
            world.wake_with("New work");
            if uses_tool {
                world.play(Move::UseTool);
            }
            world.play(Move::Fail);
            assert_eq!(restart_plan(world), Some(RestartPlan::At(world.server.now + minutes(1))));
        });
    }
}

#[test]
fn a_failure_that_only_the_harness_tells_of_is_restarted() {
    scene(&[Kind::Codex], |world| {
        world.wake_with("Do this");
        world.play(Move::UseTool);
        world.session().loses_next_ending = true;
        world.play(Move::Fail);
        world.work_for(seconds(70));
        assert_eq!(world.wakes(), 2);
    });
}

#[test]
fn a_turn_that_a_late_nudge_started_is_not_taken_for_a_typed_one() {
    scene(&[Kind::Claude], |world| {
        world.tell("First");
        for _ in 0..2 {
            world.settle();
            world.lag(std::time::Duration::from_millis(500));
        }
        world.settle();
        world.play(Move::TakeWake { is_blocked: false });
        world.play(Move::Finish);
        world.play(Move::TakeWake { is_blocked: false });
        assert!(world.session().wakes_taken[1].contains("kind=\"arrived\""));

        world.play(Move::Fail);

        world.work_for(minutes(2));
        assert_eq!((world.wakes(), world.troubles()), (3, Vec::new()));
    });
}
