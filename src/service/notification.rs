//! Sharing notifications out among a person's machines, so that each is sent once. The server itself sends none.

use std::collections::BTreeSet;
use std::time::Duration;

use super::gate::{Admitted, KeyOnly};
use crate::api::{Error, MAX_PAGE, NotificationClaim, NotificationStep, NotificationsClaimed, Result};
use crate::model::Time;
use crate::model::message::check_text;
use crate::store::Tx;
use crate::store::notification::{self, Notification};

/// How long a claim keeps the other machines from sending.
const CLAIM_LASTS: Duration = Duration::from_mins(1);
const REMEMBERED_FOR: Duration = Duration::from_hours(90 * 24);
const MAX_NAME_BYTES: usize = 200;

pub fn claim(tx: &mut Tx, call: &Admitted<KeyOnly>, asked: NotificationClaim) -> Result<NotificationsClaimed> {
    if asked.items.len() > MAX_PAGE as usize {
        return Err(Error::invalid(format!("One claim names at most {MAX_PAGE} items.")));
    }
    check_text("receiver", &asked.receiver, MAX_NAME_BYTES)?;
    check_text("holder", &asked.holder, MAX_NAME_BYTES)?;
    // Each row is settled by one statement. They are taken in order, so two machines cannot deadlock.
    tx.waive_locks();
    let mut answer = NotificationsClaimed::default();
    for item in BTreeSet::from_iter(&asked.items) {
        check_text("item", item, MAX_NAME_BYTES)?;
        let one =
            Notification { person: call.caller.person.id, receiver: &asked.receiver, item, holder: &asked.holder };
        match asked.step {
            NotificationStep::Claim if notification::claim(tx, one, call.now, call.now - CLAIM_LASTS)? => {
                answer.claimed.push(item.clone());
            }
            NotificationStep::Claim => {}
            NotificationStep::Sent => notification::mark_sent(tx, one, call.now)?,
            NotificationStep::Forget => notification::forget(tx, one)?,
            NotificationStep::Release => notification::release(tx, one)?,
        }
        if notification::is_sent(tx, one)? {
            answer.sent.push(item.clone());
        }
    }
    Ok(answer)
}

pub(super) fn forget_old(tx: &mut Tx, now: Time) -> Result<()> {
    notification::forget_older_than(tx, now - REMEMBERED_FOR)
}
