//! Particular orders of events, which chance would not find or whose right outcome is more than "once".

use std::time::Duration;

use super::in_world;
use super::session::{Kind, Move};
use super::world::World;
use crate::api::NewMessage;
use crate::daemon::machine::Job;
use crate::model::Seq;
use crate::model::wake::ReceiptState;

fn scene(kind: Kind, play: impl FnOnce(&mut World) + Clone + Send + 'static) {
    let outcome = in_world(kind, |mut world| {
        play(&mut world);
        Ok(())
    });
    assert_eq!(outcome, Ok(()));
}

impl World<'_, '_> {
    fn post(&mut self, body: &str) -> Seq {
        self.server.post(false, NewMessage { body: body.into(), ..NewMessage::default() })
    }

    fn tell(&mut self, body: &str) -> Seq {
        let to = Some(vec![self.server.seat.agent.to_string()]);
        self.server.post(false, NewMessage { body: body.into(), to, ..NewMessage::default() })
    }

    fn play(&mut self, next: Move) {
        self.session.play(next);
        self.settle();
    }

    /// The model answers every turn that starts meanwhile.
    fn work_for(&mut self, seconds: u32) {
        for _ in 0..seconds {
            self.wait(Duration::from_secs(1));
            self.play(Move::Finish);
        }
    }
}

#[test]
fn a_message_that_is_always_blocked_does_not_keep_out_those_that_came_with_it() {
    for kind in [Kind::Claude, Kind::Codex] {
        scene(kind, |world| {
            world.session.forbidden = Some("password");
            world.play(Move::Type { is_blocked: false });
            let quiet = world.post("A password for all");
            let sent = ["One", "The password", "Two", "Three"].map(|body| world.tell(body));
            world.work_for(120);
            assert_eq!(sent.map(|seq| world.server.is_received(seq)), [true, false, true, true]);
            assert!(!world.server.is_received(quiet));
        });
    }
}

#[test]
fn a_pause_holds_the_retry_of_a_failed_turn() {
    scene(Kind::Claude, |world| {
        let seq = world.tell("Try this");
        world.wait(Duration::from_secs(1));
        world.play(Move::Fail);
        world.server.set_paused(true);
        world.wait(Duration::from_mins(3));
        assert!(world.session.is_idle());

        world.server.set_paused(false);
        world.work_for(5);
        assert!(world.server.is_received(seq));
        assert_eq!(world.session.shown, [(seq, false)]);
    });
}

#[test]
fn where_turns_have_no_ids_the_next_turn_proves_nothing_about_a_blocked_one() {
    scene(Kind::Claude, |world| {
        (world.session.names_turns, world.session.can_be_asked) = (false, false);
        let seq = world.post("For your next turn");
        world.settle();
        world.play(Move::Type { is_blocked: true });
        world.play(Move::Type { is_blocked: false });
        world.play(Move::Finish);
        assert!(world.server.is_received(seq) && world.session.answered.contains(&seq));
    });
}

#[test]
fn a_codex_that_cannot_be_asked_still_wakes_after_it_was_killed_in_a_wake() {
    scene(Kind::Codex, |world| {
        world.session.can_be_asked = false;
        let first = world.tell("Before");
        world.wait(Duration::from_secs(1));
        world.kill_harness(true);
        let second = world.tell("After");
        world.work_for(20);
        assert!(world.server.is_received(first) && world.server.is_received(second));
    });
}

#[test]
fn a_codex_that_can_be_asked_is_not_sent_again_what_it_held_when_it_was_killed() {
    scene(Kind::Codex, |world| {
        let seq = world.tell("Before");
        world.wait(Duration::from_secs(1));
        world.kill_harness(true);
        world.lag(Duration::from_mins(5));
        world.work_for(20);
        assert_eq!(world.session.shown, [(seq, false)]);
    });
}

#[test]
fn a_message_stays_handed_through_a_long_turn_and_a_long_outage() {
    scene(Kind::Claude, |world| {
        let seq = world.tell("Think hard");
        world.wait(Duration::from_secs(90));
        assert!(world.server.is(seq, ReceiptState::Handed));

        world.cut_link();
        world.lag(Duration::from_secs(90));
        world.server.sweep();
        assert!(world.server.is(seq, ReceiptState::Waiting));
        world.settle();
        assert!(world.server.is(seq, ReceiptState::Handed));
    });
}

#[test]
fn a_claim_whose_answer_was_lost_is_given_back() {
    scene(Kind::Claude, |world| {
        let seq = world.post("For your next turn");
        world.settle();
        world.session.play(Move::Type { is_blocked: false });
        world.work_until(|job| matches!(job, Job::Claim(..)), true);
        world.wait(Duration::from_secs(2));
        assert!(world.session.shown.is_empty() && world.server.is(seq, ReceiptState::Waiting));
    });
}

#[test]
fn mail_that_overtakes_the_answer_to_a_fetch_still_wakes() {
    scene(Kind::Claude, |world| {
        world.cut_link();
        world.work_until(|job| matches!(job, Job::Fetch), false);
        let seq = world.tell("Just after");
        while world.work_on_stream() {}
        world.work_for(2);
        assert!(world.server.is_received(seq));
    });
}

#[test]
fn an_idle_session_with_no_hook_parked_is_rung() {
    scene(Kind::Claude, |world| {
        let first = world.tell("Blocked before any hook parks");
        world.settle();
        world.session.play(Move::TakeWake { is_blocked: true });
        world.session.hooks.retain(|hook| hook.park.is_none());
        world.work_for(15);
        assert!(world.server.is_received(first));
    });
}
