//! Launch tickets. One is written into a launched session's first prompt, and the hook that sees that prompt hands it
//! in for the seat. A variable would not do for Codex, whose terminals all share one environment.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::api::Result;
use crate::home::credentials::SeatRef;
use crate::home::{self, Home, files};
use crate::model::Name;
use crate::model::chain::sha256;

#[derive(Serialize, Deserialize)]
struct Ticket {
    seat: SeatRef,
    harness: Name,
}

/// The file is named by the ticket's hash, since a prompt can hold any text in a ticket's place.
fn file(home: &Home, ticket: &str) -> PathBuf {
    home.tickets().join(sha256(ticket))
}

pub fn issue(home: &Home, seat: &SeatRef, harness: &'static str) -> Result<String> {
    let ticket = home::nonce();
    files::write_json(&file(home, &ticket), &Ticket { seat: seat.clone(), harness: Name::fixed(harness) })?;
    Ok(ticket)
}

pub fn revoke(home: &Home, ticket: &str) -> Result<()> {
    files::remove(&file(home, ticket))
}

/// Spends a ticket, and returns its seat. None if it is spent already, or not for this harness.
pub fn redeem(home: &Home, ticket: &str, harness: &Name) -> Result<Option<SeatRef>> {
    let path = file(home, ticket);
    let Some(stored) = files::read_json::<Ticket>(&path)? else { return Ok(None) };
    if stored.harness != *harness {
        return Ok(None);
    }
    // Of two hooks that race, only one can remove the file.
    let is_first = std::fs::remove_file(&path).is_ok();
    Ok(is_first.then_some(stored.seat))
}
