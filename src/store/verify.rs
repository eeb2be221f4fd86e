//! Checks every board's chain where it is stored.

use std::collections::BTreeSet;

use serde::Serialize;

use super::board::{self, Lock};
use super::{BoardId, Tx, record};
use crate::api::{Event, EventPayload, Result};
use crate::model::chain::{self, GENESIS};
use crate::model::{Name, Seq};

const PAGE: u32 = 500;

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct ChainReport {
    pub boards: usize,
    pub events: usize,
    /// The first fault of each board that has one.
    pub broken: Vec<Fault>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Fault {
    pub board: Name,
    pub seq: Seq,
}

pub fn chains(tx: &mut Tx) -> Result<ChainReport> {
    let mut verdict = ChainReport::default();
    for id in tx.all("SELECT id FROM boards ORDER BY id", &[], |row| row.next::<BoardId>())? {
        let board = board::by_id(tx, id, Lock::None)?;
        let (mut seq, mut hash) = (0, GENESIS.to_owned());
        let mut emptied = BTreeSet::new();
        let is_whole = 'pages: loop {
            let events = record::after(tx, &board, seq, PAGE)?;
            if events.is_empty() {
                break (seq, &hash) == (board.head, &board.head_hash);
            }
            for event in events {
                if !follows(&event, seq, &hash) {
                    break 'pages false;
                }
                match event.known_payload() {
                    Some(EventPayload::Retraction { message }) => drop(emptied.remove(&message)),
                    _ => emptied.extend(event.payload.is_none().then_some(event.entry.seq)),
                }
                (seq, hash) = (event.entry.seq, event.hash);
                verdict.events += 1;
            }
        };
        verdict.boards += 1;
        let fault = if is_whole { emptied.pop_first() } else { Some(seq + 1) };
        verdict.broken.extend(fault.map(|seq| Fault { board: board.name, seq }));
    }
    Ok(verdict)
}

/// A retracted payload is gone together with its salt.
fn follows(Event { entry: link, hash, salt, payload, .. }: &Event, last_seq: Seq, last_hash: &str) -> bool {
    let says_the_same = match (salt, payload) {
        (Some(salt), Some(payload)) => chain::digest(salt, payload) == link.digest,
        (None, None) => link.kind == "message",
        _ => false,
    };
    says_the_same && link.seq == last_seq + 1 && link.prev == last_hash && link.hash() == *hash
}
