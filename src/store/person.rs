//! The people on a server.

use super::sql::{Row, Tx, params};
use crate::api::Result;
use crate::model::id::PersonId;
use crate::model::policy::{Others, PersonRole};
use crate::model::wake::Midturn;
use crate::model::{Name, Time};

#[derive(Clone)]
pub struct Person {
    pub id: PersonId,
    pub handle: Name,
    pub role: PersonRole,
    /// Whose messages may reach their agents in the middle of a turn.
    pub midturn: Midturn,
    /// Whether other people's agents may wake theirs.
    pub others: Others,
}

pub(super) const COLUMNS: &str = "p.id, p.handle, p.role, p.midturn, p.others";

pub(super) fn read(row: &mut Row) -> Result<Person> {
    Ok(Person {
        id: row.get("id")?,
        handle: row.get("handle")?,
        role: row.get("role")?,
        midturn: row.get("midturn")?,
        others: row.get("others")?,
    })
}

/// Keeps other transactions from changing who is on the server until the commit. Some rules are about all its people
/// at once, such as that one of them is an admin.
pub fn lock_all(tx: &mut Tx) -> Result<()> {
    // The update changes nothing. It locks a row that every database has.
    tx.execute("UPDATE settings SET value = value WHERE name = 'epoch'", &[])
}

/// None if the handle is taken.
pub fn insert(tx: &mut Tx, handle: &Name, role: PersonRole, now: Time) -> Result<Option<Person>> {
    let sql = "INSERT INTO people (handle, role, created_at) VALUES (:handle, :role, :now) ON CONFLICT DO NOTHING";
    let inserted = tx.execute_and_count(sql, params![handle, role, now])?;
    if inserted == 0 { Ok(None) } else { by_handle(tx, handle) }
}

pub fn by_handle(tx: &mut Tx, handle: &Name) -> Result<Option<Person>> {
    let sql = format!("SELECT {COLUMNS} FROM people p WHERE p.handle = :handle AND p.removed = 0");
    tx.first(&sql, params![handle], read)
}

/// Also finds a person who has been removed.
pub fn by_id(tx: &mut Tx, id: PersonId) -> Result<Person> {
    tx.one(&format!("SELECT {COLUMNS} FROM people p WHERE p.id = :id"), params![id], read)
}

pub fn is_removed(tx: &mut Tx, id: PersonId) -> Result<bool> {
    tx.one("SELECT removed FROM people WHERE id = :id", params![id], |row| row.get("removed"))
}

/// Everybody who has not been removed, in the order they joined.
pub fn all(tx: &mut Tx) -> Result<Vec<Person>> {
    tx.all(&format!("SELECT {COLUMNS} FROM people p WHERE p.removed = 0 ORDER BY p.id"), &[], read)
}

/// The admin who joined first.
pub fn founder(tx: &mut Tx) -> Result<Option<Person>> {
    Ok(all(tx)?.into_iter().find(|person| person.role == PersonRole::Admin))
}

/// Changes how a person's agents get messages. A setting that is None stays as it is.
pub fn update_delivery(tx: &mut Tx, person: PersonId, midturn: Option<Midturn>, others: Option<Others>) -> Result<()> {
    let sql = "UPDATE people SET midturn = COALESCE(:midturn, midturn), others = COALESCE(:others, others)
               WHERE id = :person";
    tx.execute(sql, params![person, midturn, others])
}

pub fn update_role(tx: &mut Tx, person: PersonId, role: PersonRole) -> Result<()> {
    tx.execute("UPDATE people SET role = :role WHERE id = :person", params![person, role])
}

/// The person's row stays, because their messages name them.
pub fn remove(tx: &mut Tx, person: PersonId) -> Result<()> {
    tx.execute("UPDATE people SET removed = 1 WHERE id = :person", params![person])
}
