//! The seats that one session holds. A [`Seat`] keeps its [`Mailbox`] in step with the server.
//!
//! Nothing here knows about turns, or decides what is delivered.

mod mailbox;
mod seat;

use serde::{Deserialize, Serialize};

pub use self::mailbox::Mailbox;
pub use self::seat::Seat;
use super::io::ServerRequest;
use super::step::Step;
use crate::api::Release;
use crate::home::credentials::SeatRef;
use crate::model::Seq;

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Seats(Vec<Seat>);

impl Seats {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Seat> {
        self.0.iter()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Seat> {
        self.0.iter_mut()
    }

    pub fn get(&self, at: &SeatRef) -> Option<&Seat> {
        self.iter().find(|seat| seat.at == *at)
    }

    pub fn get_mut(&mut self, at: &SeatRef) -> Option<&mut Seat> {
        self.iter_mut().find(|seat| seat.at == *at)
    }

    pub fn refs(&self) -> Vec<SeatRef> {
        self.iter().map(|seat| seat.at.clone()).collect()
    }

    pub fn add(&mut self, seat: Seat) {
        self.0.push(seat);
    }

    pub fn remove(&mut self, at: &SeatRef) {
        self.0.retain(|seat| seat.at != *at);
    }

    /// What a command needs in order to mean this seat and none of the others, such as ` --board docs`.
    pub fn flags(&self, at: &SeatRef) -> String {
        let others: Vec<&SeatRef> = self.iter().map(|seat| &seat.at).filter(|other| *other != at).collect();
        let mut flags = String::new();
        if others.iter().any(|other| other.server != at.server) {
            flags += &format!(" --server {}", at.server);
        }
        if !others.is_empty() {
            flags += &format!(" --board {}", at.board);
        }
        if others.iter().any(|other| other.server == at.server && other.board == at.board) {
            flags += &format!(" --as {}", at.agent);
        }
        flags
    }
}

/// Whether messages that go back to the server may have reached the conversation.
#[derive(Clone, Copy, PartialEq)]
pub enum WasShown {
    No,
    /// Their next delivery is marked `redelivered`.
    Maybe,
}

/// Ends the session's lease on these messages, so that they can be claimed again.
pub fn release(seat: &SeatRef, seqs: Vec<Seq>, shown: WasShown, step: &mut Step) {
    if !seqs.is_empty() {
        let release = Release { board: None, holder: step.session().to_string(), seqs, unshown: shown == WasShown::No };
        step.ask_server(seat, ServerRequest::Release(release));
    }
}
