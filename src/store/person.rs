use super::sql::Row;
use super::{PersonId, Tx};
use crate::api::Result;
use crate::model::wake::Midturn;
use crate::model::{Name, Time};

#[derive(Clone)]
pub struct Person {
    pub id: PersonId,
    pub handle: Name,
    pub midturn: Midturn,
}

pub(super) const COLUMNS: &str = "p.id, p.handle, p.midturn";

pub(super) fn read(row: &mut Row) -> Result<Person> {
    Ok(Person { id: row.next()?, handle: row.next()?, midturn: row.next()? })
}

pub fn insert(tx: &mut Tx, handle: &Name, now: Time) -> Result<PersonId> {
    tx.one("INSERT INTO people (handle, created_at) VALUES (?1, ?2) RETURNING id", &[handle, &now], |row| row.next())
}

/// The person whose server this is.
pub fn founder(tx: &mut Tx) -> Result<Option<Person>> {
    tx.first(&format!("SELECT {COLUMNS} FROM people p ORDER BY p.id LIMIT 1"), &[], read)
}

pub fn update(tx: &mut Tx, person: &Person) -> Result<()> {
    tx.execute("UPDATE people SET midturn = ?2 WHERE id = ?1", &[&person.id, &person.midturn]).map(drop)
}
