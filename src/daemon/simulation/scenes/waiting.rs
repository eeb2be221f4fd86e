//! What the person is told while a session waits for them, over more time than another test could take.

use super::{Kind, Move, WAKEABLE, World, minutes, scene, seconds};
use crate::api::{AttentionItem, AttentionReason, StallCause};

impl World<'_, '_> {
    /// Returns in a turn, with a task in the session's hands.
    fn begin_task(&mut self) {
        let seat = self.seat();
        let task = self.server.assign_task(&seat);
        self.wait(seconds(1), &[]);
        self.server.claim_task(&seat, task);
        self.play(Move::UseTool);
    }

    fn needs(&mut self) -> Vec<AttentionItem> {
        self.server.attention().into_iter().filter(|item| !item.is_redundant()).collect()
    }

    #[track_caller]
    fn only_need(&mut self) -> AttentionItem {
        let mut needs = self.needs();
        assert_eq!(needs.len(), 1, "{needs:#?}");
        needs.remove(0)
    }
}

#[test]
fn a_stall_is_told_after_two_minutes_and_stays_one_item_until_the_agent_moves() {
    scene(&WAKEABLE, |world| {
        world.begin_task();
        world.wait(minutes(10), &[Move::UseTool]);
        world.play(Move::Finish);
        world.wait(seconds(115), &[]);
        assert!(world.needs().is_empty());
        world.wait(seconds(10), &[]);
        let first = world.only_need();
        assert!(matches!(first.need, AttentionReason::Stalled { cause: StallCause::Idle, .. }), "{first:?}");

        world.restart_daemon();
        world.wait(minutes(1), &[]);
        let after_restart = world.only_need();
        assert_eq!(after_restart.id, first.id);
        assert!(after_restart.need.standstill().is_some_and(|it| it.last_words.is_some()));

        world.wake_with("Go on");
        assert!(world.needs().is_empty());
        world.play(Move::Finish);
        world.wait(minutes(3), &[]);
        assert_ne!(world.only_need().id, first.id);
    });
}

#[test]
fn an_outage_is_one_item_through_every_restart_and_ends_with_the_models_first_answer() {
    scene(&WAKEABLE, |world| {
        world.begin_task();
        world.play(Move::Fail);
        world.wait(seconds(125), &[Move::Fail]);
        let first = world.only_need();
        assert!(matches!(first.need, AttentionReason::Limited { why: Some(_), next_try: Some(_), .. }), "{first:?}");
        for _ in 0..20 {
            world.wait(minutes(1), &[Move::Fail]);
            assert_eq!(world.only_need().id, first.id);
        }
        world.tell("Try again");
        world.wait(minutes(1), &[]);
        assert_eq!(world.only_need().id, first.id, "a try that has had no answer yet ends nothing");
        world.play(Move::UseTool);
        assert!(world.needs().is_empty());
    });
}

#[test]
fn work_in_the_background_is_no_stall_and_a_menu_is_no_permission_prompt() {
    scene(&[Kind::Claude], |world| {
        world.begin_task();
        world.play(Move::FinishAmidWork);
        world.wait(minutes(10), &[]);
        assert!(world.needs().is_empty());
        world.play(Move::OpenDialog(true));
        world.wait(minutes(1), &[]);
        assert!(world.needs().is_empty());
        world.wait(minutes(2), &[]);
        assert!(matches!(world.only_need().need, AttentionReason::Stalled { cause: StallCause::Menu, .. }));
    });
}

#[test]
fn mail_that_wakes_nothing_is_told_as_such() {
    scene(&[Kind::OldestClaude], |world| {
        let seat = world.seat();
        world.server.assign_task(&seat);
        world.wait(minutes(3), &[]);
        assert!(matches!(world.only_need().need, AttentionReason::Stalled { cause: StallCause::NotWoken, .. }));
    });
}

#[test]
fn a_prompt_waits_for_days_through_restarts_and_takes_one_answer() {
    scene(&[Kind::Headless], |world| {
        world.begin_task();
        let id = world.offer(0, true, false);
        world.settle();
        let first = world.only_need().id;
        world.wait(minutes(50), &[]);
        world.restart_daemon();
        world.lag(minutes(3 * 24 * 60));
        world.wait(seconds(30), &[]);
        assert!(world.needs().iter().any(|item| item.id == first) && world.prompts.delivered.is_empty());

        world.cut_stream();
        assert!(world.answer(&id, false) && !world.answer(&id, true));
        world.settle();
        assert_eq!(world.prompts.delivered, [(id, false)]);
    });
}

#[test]
fn a_prompt_that_was_answered_in_its_terminal_is_withdrawn_and_its_id_answers_no_other() {
    scene(&[Kind::Claude], |world| {
        world.begin_task();
        let first = world.offer(0, true, true);
        world.play(Move::UseTool);
        world.wait(seconds(15), &[]);
        assert_eq!(world.prompts.count_open(), 0);

        let second = world.offer(0, false, true);
        world.settle();
        assert!(!world.answer(&first, true) && !world.answer(&second, true) && world.answer(&second, false));
        world.settle();
        assert_eq!(world.prompts.delivered, [(second, false)]);
    });
}
