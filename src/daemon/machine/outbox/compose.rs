//! Which unread messages a delivery holds, and its text. One function, [`compose`], decides both.
//!
//! It runs twice for each delivery. Before the claim only the messages' sizes are known, and its answer says which to
//! claim. After the claim it has their text. What is pressing comes first both times, and a wake's first message
//! always fits, so other mail can never crowd out the reason for a wake.

use std::collections::BTreeSet;

use super::rank::{Candidate, Purpose, rank};
use crate::api::{Inbox, Message};
use crate::daemon::machine::seats::Seat;
use crate::envelope::{Bundle, GIST_BYTES, Piece};
use crate::home::credentials::SeatRef;
use crate::model::message::Sender;
use crate::model::wake::Weight;
use crate::model::{Name, Seq, Time};

/// The least that the tags of a message or a notice take, and the least that a digest's line adds to its gist.
const TAG_BYTES: usize = 100;
const LINE_BYTES: usize = 20;
/// How much is shown of a message that only goes along with a wake, and that no wake could hold whole.
const RIDING_START_BYTES: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Occasion {
    Wake,
    TypedPrompt,
    /// See `Signal::Boundary`.
    Boundary {
        answers_needed: u8,
    },
}

/// What a delivery is being made for, and how large it may be.
pub struct Constraints<'a> {
    pub occasion: Occasion,
    /// In bytes.
    pub room: usize,
    /// The agents that have had their one urgent message in this turn.
    pub urgent_senders: &'a [Name],
    pub now: Time,
}

/// One seat that a delivery can draw on.
pub struct Source<'a> {
    pub seat: &'a Seat,
    pub flags: String,
    /// What earlier deliveries hold.
    pub handed: BTreeSet<Seq>,
    pub passed_over_through: Seq,
    /// None before the claim.
    pub claimed: Option<&'a Inbox>,
}

#[derive(Default)]
pub struct Composition {
    /// Empty before the claim.
    pub text: String,
    pub portions: Vec<Portion>,
    /// What could not fit even by itself.
    pub too_long: Vec<(SeatRef, Seq)>,
    /// The person's own agents whose messages it holds.
    pub own_agents: Vec<Name>,
}

/// One seat's share of a delivery.
pub struct Portion {
    pub seat: SeatRef,
    pub seqs: Vec<Seq>,
    /// It holds something that wakes, or that may interrupt a turn.
    pub is_pressing: bool,
    /// Set if it digests a backlog: older quiet messages are passed over.
    pub passes_over_through: Option<Seq>,
}

impl Composition {
    pub fn is_pressing(&self) -> bool {
        self.portions.iter().any(|portion| portion.is_pressing)
    }
}

pub fn compose(sources: &[Source], constraints: &Constraints) -> Composition {
    let mut composition = Composition::default();
    let mut drafts: Vec<Draft> = sources.iter().map(|source| Draft::new(source, constraints.now)).collect();
    let mut room = constraints.room;
    for candidate in rank(sources, constraints) {
        let draft = &mut drafts[candidate.source];
        let Some(mut sized) = draft.size(&candidate).filter(|_| !draft.is_full) else { continue };
        let wrapping = draft.bundle.wrapping_bytes();
        let room_for_it = room.saturating_sub(if draft.portion.seqs.is_empty() { wrapping } else { 0 });
        if sized.bytes > room_for_it {
            let is_reason_to_wake = constraints.occasion == Occasion::Wake && candidate.purpose == Purpose::Pressing;
            let is_too_long = !is_reason_to_wake && sized.bytes + wrapping > constraints.room;
            if is_reason_to_wake && room == constraints.room {
                sized = draft.size_start(&candidate, room_for_it);
            } else if is_too_long && constraints.occasion == Occasion::Wake && room_for_it >= RIDING_START_BYTES {
                sized = draft.size_start(&candidate, RIDING_START_BYTES);
            } else if is_too_long {
                composition.too_long.push((draft.portion.seat.clone(), candidate.pending.seq));
                continue;
            } else {
                // Stopping at the first that does not fit keeps the seat's other messages in order.
                draft.is_full = true;
                continue;
            }
        }
        room = room_for_it - sized.bytes;
        if candidate.pending.sender == Sender::OwnerAgent {
            composition.own_agents.extend(candidate.pending.from.clone());
        }
        draft.add(&candidate, sized);
    }

    drafts.retain(|draft| !draft.portion.seqs.is_empty());
    drafts.sort_by_key(|draft| !draft.portion.is_pressing);
    let texts = drafts.iter().filter(|draft| draft.source.claimed.is_some()).map(Draft::text);
    composition.text = texts.collect::<Vec<_>>().join("\n");
    composition.portions = drafts.into_iter().map(Draft::into_portion).collect();
    composition
}

/// One seat's share, while it is being filled.
struct Draft<'a> {
    source: &'a Source<'a>,
    bundle: Bundle<'a>,
    pieces: Vec<Piece>,
    portion: Portion,
    is_full: bool,
}

/// The room that a candidate takes, and its text if it has been claimed.
struct SizedPiece {
    bytes: usize,
    piece: Option<Piece>,
}

impl From<Piece> for SizedPiece {
    fn from(piece: Piece) -> SizedPiece {
        SizedPiece { bytes: piece.bytes(), piece: Some(piece) }
    }
}

impl<'a> Draft<'a> {
    fn new(source: &'a Source<'a>, now: Time) -> Draft<'a> {
        let seat = &source.seat.at;
        let several_owners = source.claimed.is_some_and(|inbox| inbox.several_owners);
        Draft {
            source,
            bundle: Bundle { board: &seat.board, flags: &source.flags, several_owners, now },
            pieces: Vec::new(),
            portion: Portion { seat: seat.clone(), seqs: Vec::new(), is_pressing: false, passes_over_through: None },
            is_full: false,
        }
    }

    fn message(&self, seq: Seq) -> Option<&'a Message> {
        self.source.claimed?.messages.iter().find(|message| message.seq == seq)
    }

    /// None if the claim did not bring it.
    fn size(&self, candidate: &Candidate) -> Option<SizedPiece> {
        let seq = candidate.pending.seq;
        let is_line = candidate.is_digest_line();
        let Some(inbox) = self.source.claimed else {
            let body = candidate.pending.bytes;
            let bytes = if is_line { LINE_BYTES + body.min(GIST_BYTES) } else { TAG_BYTES + body };
            return Some(SizedPiece { bytes, piece: None });
        };
        let piece = match self.message(seq) {
            Some(message) if is_line => self.bundle.digest_line(message),
            Some(message) => self.bundle.whole(message),
            None => self.bundle.notice(inbox.notices.iter().find(|notice| notice.seq == seq)?),
        };
        Some(piece.into())
    }

    /// As much of a message as fits in `room`, all of which it counts as taking.
    fn size_start(&self, candidate: &Candidate, room: usize) -> SizedPiece {
        let piece = self.message(candidate.pending.seq).map(|message| self.bundle.start_of(message, room));
        SizedPiece { bytes: room, piece }
    }

    fn add(&mut self, candidate: &Candidate, sized: SizedPiece) {
        let seq = candidate.pending.seq;
        self.pieces.extend(sized.piece);
        self.portion.seqs.push(seq);
        match candidate.purpose {
            Purpose::Pressing => self.portion.is_pressing = true,
            Purpose::NewestOfBacklog => {
                self.portion.passes_over_through = self.portion.passes_over_through.max(Some(seq))
            }
            Purpose::Riding | Purpose::Digested => {}
        }
    }

    fn text(&self) -> String {
        let Source { seat, handed, .. } = self.source;
        let left_out =
            seat.available(handed).filter(|it| it.weight == Weight::Ambient && !self.portion.seqs.contains(&it.seq));
        let unlisted = seat.mailbox.snapshot().map_or(0, |snapshot| snapshot.unlisted_quiet);
        let passed_over = self.portion.passes_over_through.map_or(0, |_| left_out.count() + unlisted);
        self.bundle.wrap(&self.pieces, passed_over)
    }

    fn into_portion(mut self) -> Portion {
        self.portion.seqs.sort_unstable();
        self.portion
    }
}
