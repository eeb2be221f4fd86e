//! Checks every board's hash chain where it is stored.

use std::collections::BTreeSet;

use serde::Serialize;

use super::board::{self, Board, Lock};
use super::record;
use super::sql::Tx;
use crate::api::{Event, Result};
use crate::model::chain::{self, GENESIS};
use crate::model::id::BoardId;
use crate::model::{Name, Seq};

const EVENTS_PER_READ: u32 = 500;

/// `aboard storage` prints this as JSON.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct ChainReport {
    pub boards: usize,
    /// How many events were found to follow from the one before.
    pub events: usize,
    pub broken: Vec<BrokenChain>,
}

#[derive(Debug, PartialEq, Serialize)]
pub struct BrokenChain {
    pub board: Name,
    /// The first event that is wrong or missing.
    pub seq: Seq,
}

pub fn chains(tx: &mut Tx) -> Result<ChainReport> {
    let mut report = ChainReport::default();
    let ids: Vec<BoardId> = tx.all("SELECT id FROM boards ORDER BY id", &[], |row| row.get("id"))?;
    for id in ids {
        let board = board::by_id(tx, id, Lock::None)?;
        report.boards += 1;
        if let Some(seq) = first_fault(tx, &board, &mut report.events)? {
            report.broken.push(BrokenChain { board: board.name, seq });
        }
    }
    Ok(report)
}

/// Walks one board's record, and adds each good event to `verified`.
fn first_fault(tx: &mut Tx, board: &Board, verified: &mut usize) -> Result<Option<Seq>> {
    let mut last_seq = 0;
    let mut last_hash = GENESIS.to_owned();
    // The events that have lost their payload, until a later event shows that they were retracted.
    let mut unexplained = BTreeSet::new();
    loop {
        let events = record::after(tx, board, last_seq, EVENTS_PER_READ)?;
        if events.is_empty() {
            break;
        }
        for event in events {
            if !follows(&event, last_seq, &last_hash) {
                return Ok(Some(last_seq + 1));
            }
            for retracted in event.known_payload().map(|payload| payload.retracts()).unwrap_or_default() {
                unexplained.remove(&retracted);
            }
            if event.payload.is_none() {
                unexplained.insert(event.entry.seq);
            }
            last_seq = event.entry.seq;
            last_hash = event.hash;
            *verified += 1;
        }
    }
    let reaches_head = last_seq == board.head && last_hash == board.head_hash;
    Ok(if reaches_head { unexplained.pop_first() } else { Some(last_seq + 1) })
}

fn follows(event: &Event, last_seq: Seq, last_hash: &str) -> bool {
    let entry = &event.entry;
    let is_payload_intact = match (&event.salt, &event.payload) {
        (Some(salt), Some(payload)) => chain::digest(salt, payload) == entry.digest,
        // A retracted payload is erased together with its salt.
        (None, None) => event.can_be_retracted(),
        _ => false,
    };
    is_payload_intact && entry.seq == last_seq + 1 && entry.prev == last_hash && entry.hash() == event.hash
}
