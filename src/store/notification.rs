//! Which of a person's machines sends, or has sent, each notification.

use super::sql::{Tx, params};
use crate::api::Result;
use crate::model::Time;
use crate::model::id::PersonId;

/// One item for one receiver, and the holder that asks about it.
#[derive(Clone, Copy)]
pub struct Notification<'a> {
    pub person: PersonId,
    pub receiver: &'a str,
    pub item: &'a str,
    pub holder: &'a str,
}

const THIS_ONE: &str = "person_id = :person AND receiver = :receiver AND item = :item";

/// False if it has been sent, or another holder has claimed it after `lapsed_at`.
pub fn claim(tx: &mut Tx, notification: Notification, now: Time, lapsed_at: Time) -> Result<bool> {
    let Notification { person, receiver, item, holder } = notification;
    let sql = "INSERT INTO notifications (person_id, receiver, item, holder, claimed_at, sent)
               VALUES (:person, :receiver, :item, :holder, :now, 0)
               ON CONFLICT (person_id, receiver, item) DO UPDATE
               SET holder = excluded.holder, claimed_at = excluded.claimed_at
               WHERE notifications.sent = 0
                 AND (notifications.holder = excluded.holder OR notifications.claimed_at <= :lapsed_at)";
    Ok(tx.execute_and_count(sql, params![person, receiver, item, holder, now, lapsed_at])? > 0)
}

pub fn mark_sent(tx: &mut Tx, notification: Notification, now: Time) -> Result<()> {
    let Notification { person, receiver, item, holder } = notification;
    let sql = "INSERT INTO notifications (person_id, receiver, item, holder, claimed_at, sent)
               VALUES (:person, :receiver, :item, :holder, :now, 1)
               ON CONFLICT (person_id, receiver, item) DO UPDATE SET sent = 1";
    tx.execute(sql, params![person, receiver, item, holder, now])
}

pub fn release(tx: &mut Tx, Notification { person, receiver, item, holder }: Notification) -> Result<()> {
    let sql = format!("DELETE FROM notifications WHERE {THIS_ONE} AND holder = :holder AND sent = 0");
    tx.execute(&sql, params![person, receiver, item, holder])
}

pub fn forget(tx: &mut Tx, Notification { person, receiver, item, .. }: Notification) -> Result<()> {
    tx.execute(&format!("DELETE FROM notifications WHERE {THIS_ONE}"), params![person, receiver, item])
}

pub fn is_sent(tx: &mut Tx, Notification { person, receiver, item, .. }: Notification) -> Result<bool> {
    let sql = format!("SELECT sent FROM notifications WHERE {THIS_ONE}");
    Ok(tx.first(&sql, params![person, receiver, item], |row| row.get("sent"))?.unwrap_or(false))
}

pub fn forget_older_than(tx: &mut Tx, oldest_kept: Time) -> Result<()> {
    tx.execute("DELETE FROM notifications WHERE claimed_at < :oldest_kept", params![oldest_kept])
}
