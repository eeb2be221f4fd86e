use super::sql::Row;
use super::{PersonId, Tx};
use crate::api::Result;
use crate::model::policy::{Others, PersonRole};
use crate::model::wake::Midturn;
use crate::model::{Name, Time};

#[derive(Clone)]
pub struct Person {
    pub id: PersonId,
    pub handle: Name,
    pub role: PersonRole,
    pub midturn: Midturn,
    pub others: Others,
}

pub(super) const COLUMNS: &str = "p.id, p.handle, p.role, p.midturn, p.others";

pub(super) fn read(row: &mut Row) -> Result<Person> {
    Ok(Person { id: row.next()?, handle: row.next()?, role: row.next()?, midturn: row.next()?, others: row.next()? })
}

/// Makes changes to who is on the server take turns, since some rules are about all its people at once.
pub fn lock_all(tx: &mut Tx) -> Result<()> {
    tx.execute("UPDATE settings SET value = value WHERE name = 'epoch'", &[]).map(drop)
}

/// None if the handle is taken.
pub fn insert(tx: &mut Tx, handle: &Name, role: PersonRole, now: Time) -> Result<Option<Person>> {
    let sql = "INSERT INTO people (handle, role, created_at) VALUES (?1, ?2, ?3) ON CONFLICT DO NOTHING";
    if tx.execute(sql, &[handle, &role, &now])? == 0 { Ok(None) } else { by_handle(tx, handle) }
}

pub fn by_handle(tx: &mut Tx, handle: &Name) -> Result<Option<Person>> {
    tx.first(&format!("SELECT {COLUMNS} FROM people p WHERE p.handle = ?1 AND p.removed = 0"), &[handle], read)
}

/// Even one who has been removed.
pub fn by_id(tx: &mut Tx, id: PersonId) -> Result<Person> {
    tx.one(&format!("SELECT {COLUMNS} FROM people p WHERE p.id = ?1"), &[&id], read)
}

/// In the order they came.
pub fn all(tx: &mut Tx) -> Result<Vec<Person>> {
    tx.all(&format!("SELECT {COLUMNS} FROM people p WHERE p.removed = 0 ORDER BY p.id"), &[], read)
}

/// The earliest admin.
pub fn founder(tx: &mut Tx) -> Result<Option<Person>> {
    Ok(all(tx)?.into_iter().find(|person| person.role == PersonRole::Admin))
}

pub fn update_delivery(tx: &mut Tx, person: PersonId, midturn: Option<Midturn>, others: Option<Others>) -> Result<()> {
    let sql = "UPDATE people SET midturn = COALESCE(?2, midturn), others = COALESCE(?3, others) WHERE id = ?1";
    tx.execute(sql, &[&person, &midturn, &others]).map(drop)
}

pub fn update_role(tx: &mut Tx, person: PersonId, role: PersonRole) -> Result<()> {
    tx.execute("UPDATE people SET role = ?2 WHERE id = ?1", &[&person, &role]).map(drop)
}

/// The row stays, because their messages name them.
pub fn remove(tx: &mut Tx, person: PersonId) -> Result<()> {
    tx.execute("UPDATE people SET removed = 1 WHERE id = ?1", &[&person]).map(drop)
}
