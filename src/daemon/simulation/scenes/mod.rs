//! Particular orders of events, which chance would not find or whose right outcome is more than "once".

mod failed_turns;
mod heaps;
mod lost_news;
mod sessions;
mod waiting;

use std::time::Duration;

use super::conversation::{Conversation, Kind, Move};
use super::in_world;
use super::promises::check_nothing_is_doubled;
use super::server::Author;
use super::world::World;
use crate::api::NewMessage;
use crate::control::Trouble;
use crate::home::credentials::SeatRef;
use crate::model::Seq;
use crate::model::wake::ReceiptState;

/// One of each way in which an idle session is woken.
const WAKEABLE: [Kind; 5] = [Kind::Claude, Kind::Codex, Kind::CodexAlone, Kind::Omp, Kind::Headless];

/// Plays with one session, once for each kind.
fn scene(kinds: &[Kind], play: impl FnOnce(&mut World) + Clone + Send + 'static) {
    for kind in kinds {
        let play = play.clone();
        let outcome = in_world(vec![*kind], |world| {
            play(world);
            check_nothing_is_doubled(world.session())
        });
        assert_eq!(outcome, Ok(()), "{kind:?}");
    }
}

fn seconds(count: u64) -> Duration {
    Duration::from_secs(count)
}

fn minutes(count: u64) -> Duration {
    Duration::from_mins(count)
}

/// The one session, and its first seat.
impl World<'_, '_> {
    fn session(&mut self) -> &mut Conversation {
        &mut self.sessions[0]
    }

    fn seat(&self) -> SeatRef {
        self.sessions[0].seats[0].clone()
    }

    /// A quiet message.
    fn post(&mut self, body: &str) -> Seq {
        let draft = NewMessage { body: body.into(), ..NewMessage::default() };
        self.server.post(Author::OwnersAgent, &self.seat().board, draft)
    }

    /// A message that wakes.
    fn tell(&mut self, body: &str) -> Seq {
        self.tell_as(Author::OwnersAgent, &self.seat(), body)
    }

    fn tell_as(&mut self, author: Author, seat: &SeatRef, body: &str) -> Seq {
        let to = Some(vec![seat.agent.to_string()]);
        self.server.post(author, &seat.board, NewMessage { body: body.into(), to, ..NewMessage::default() })
    }

    fn play(&mut self, next: Move) {
        self.session().play(next);
        self.settle();
    }

    /// Returns in the turn that the message has started.
    fn wake_with(&mut self, body: &str) -> Seq {
        let seq = self.tell(body);
        self.wait(seconds(1), &[]);
        assert!(!self.session().is_idle(), "{:?} was not woken", self.session().kind);
        seq
    }

    /// The model answers every turn that starts meanwhile.
    fn work_for(&mut self, span: Duration) {
        self.wait(span, &[Move::Finish]);
        self.settle();
    }

    fn wakes(&mut self) -> usize {
        self.session().wakes_taken.len()
    }

    fn receipt(&mut self, seq: Seq) -> Option<ReceiptState> {
        self.server.receipt(&self.seat(), seq)
    }

    fn is_received(&mut self, seq: Seq) -> bool {
        self.receipt(seq) == Some(ReceiptState::Received)
    }

    fn troubles(&mut self) -> Vec<Trouble> {
        self.report().sessions.remove(0).troubles
    }
}
