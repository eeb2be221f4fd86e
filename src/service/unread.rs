//! Listing an inbox that may hold more than one answer can.
//!
//! Each kind of mail has a limit of its own, so that a heap of one kind never hides a message that wakes.

use std::collections::BTreeMap;

use super::access::BoardAccess;
use super::inbox::standing;
use crate::api::{MAX_PAGE, Result};
use crate::model::Time;
use crate::model::wake::{Standing, Weight};
use crate::store::Tx;
use crate::store::inbox::{self, InboxRow, UnreadOrder};

/// Some of a member's unread deliveries, in order.
pub struct Listing {
    pub rows: Vec<InboxRow>,
    /// The weights of which there may be more.
    overflowed: Vec<Weight>,
    /// There may be more that the brake or a lease holds.
    has_more_held: bool,
}

impl Listing {
    pub fn is_partial(&self) -> bool {
        self.has_more_held || !self.overflowed.is_empty()
    }

    /// How many unread deliveries of this weight were left out.
    pub fn count_unlisted(&self, tx: &mut Tx, access: &BoardAccess, weight: Weight) -> Result<usize> {
        if !self.overflowed.contains(&weight) {
            return Ok(0);
        }
        let listed = self.rows.iter().filter(|row| row.weight == weight).count();
        Ok(inbox::count_unread(tx, access.me.id, weight)?.saturating_sub(listed))
    }
}

/// Up to `limit` of each kind. They are the oldest, except that `ambient` says which ambient ones are wanted.
pub fn list(tx: &mut Tx, access: &BoardAccess, limit: u32, ambient: UnreadOrder, now: Time) -> Result<Listing> {
    let member = &access.me;
    let mut found = inbox::braked(tx, member.id, limit, now)?;
    let leased = inbox::leased(tx, member.id, MAX_PAGE, now)?;
    let has_more_held = found.len() == limit as usize || leased.len() == MAX_PAGE as usize;
    found.extend(leased);

    let mut overflowed = Vec::new();
    for (weight, pick) in
        [(Weight::Person, UnreadOrder::Oldest), (Weight::Concerns, UnreadOrder::Oldest), (Weight::Ambient, ambient)]
    {
        let of_weight = inbox::unread(tx, member, weight, pick, limit, now)?;
        if of_weight.len() == limit as usize {
            overflowed.push(weight);
            // Mail from other people's agents may be kept quiet, and then must not hide mail of its weight that wakes.
            let is_quiet = |row: &InboxRow| standing(&access.board, member, row, now) == Standing::Quiet;
            if member.mode.wakes_for(weight) && of_weight.iter().any(is_quiet) {
                found.extend(inbox::unread(tx, member, weight, UnreadOrder::OldestAllowedToWake, limit, now)?);
            }
        }
        found.extend(of_weight);
    }
    let in_order: BTreeMap<_, _> = found.into_iter().map(|row| (row.seq, row)).collect();
    Ok(Listing { rows: in_order.into_values().collect(), overflowed, has_more_held })
}
