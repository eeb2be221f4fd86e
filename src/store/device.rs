//! Devices, and the rules that hand them tasks.

use super::board::Lock;
use super::key::{Credential, CredentialId};
use super::sql::{Row, json};
use super::{BoardId, Change, PersonId, Tx};
use crate::api::{Allowance, DeviceSettings, Result, Rule};
pub use crate::model::id::DeviceId;
use crate::model::session::FRESH_FOR;
use crate::model::{Name, Time};

#[derive(Clone)]
pub struct Device {
    pub id: DeviceId,
    pub person: PersonId,
    pub name: Name,
    pub credential: CredentialId,
    pub revoked: bool,
    pub enrolled_at: Time,
    pub reported_at: Option<Time>,
    pub offer: DeviceSettings,
    pub allowance: Allowance,
}

impl Device {
    pub fn is_fresh(&self, now: Time) -> bool {
        !self.revoked && self.reported_at.is_some_and(|at| now.since(at) < FRESH_FOR)
    }

    pub fn change(&self) -> Change {
        Change::Device { person: self.person, device: self.id }
    }
}

const SELECT: &str = "
    SELECT d.id, d.person_id, d.name, d.credential_id, c.revoked, d.enrolled_at, d.reported_at, d.offer, d.allowance
    FROM devices d JOIN credentials c ON c.id = d.credential_id";

fn read(row: &mut Row) -> Result<Device> {
    Ok(Device {
        id: row.next()?,
        person: row.next()?,
        name: row.next()?,
        credential: row.next()?,
        revoked: row.next()?,
        enrolled_at: row.next()?,
        reported_at: row.next()?,
        offer: row.json()?,
        allowance: row.json()?,
    })
}

/// Whoever needs a board's lock as well takes that first.
pub fn by_id(tx: &mut Tx, id: DeviceId, lock: Lock) -> Result<Device> {
    if lock == Lock::Take {
        tx.lock_row("devices", id.0)?;
    }
    tx.one(&format!("{SELECT} WHERE d.id = ?1"), &[&id], read)
}

pub fn by_credential(tx: &mut Tx, credential: CredentialId) -> Result<Option<Device>> {
    tx.first(&format!("{SELECT} WHERE d.credential_id = ?1"), &[&credential], read)
}

/// Revoked ones too.
pub fn of_person(tx: &mut Tx, person: PersonId) -> Result<Vec<Device>> {
    tx.all(&format!("{SELECT} WHERE d.person_id = ?1 ORDER BY d.name"), &[&person], read)
}

/// Makes the device, or gives a revoked one of that name a new credential.
pub fn enrol(tx: &mut Tx, maker: &Credential, name: &Name, hash: &str, first: Allowance, now: Time) -> Result<Device> {
    let credential = super::key::insert_child(tx, maker, hash, now, maker.expires_at)?;
    let sql = "INSERT INTO devices (person_id, name, credential_id, enrolled_at, offer, allowance)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6)
               ON CONFLICT (person_id, name) DO UPDATE SET credential_id = ?3, enrolled_at = ?4, reported_at = NULL,
               offer = ?5 RETURNING id";
    let (offer, allowance) = (json(&DeviceSettings::default())?, json(&first)?);
    let id = tx.one(sql, &[&maker.person.id, name, &credential, &now, &offer, &allowance], |row| row.next())?;
    by_id(tx, id, Lock::None)
}

pub fn save(tx: &mut Tx, device: &Device) -> Result<()> {
    let sql = "UPDATE devices SET reported_at = ?2, offer = ?3, allowance = ?4 WHERE id = ?1";
    tx.execute(sql, &[&device.id, &device.reported_at, &json(&device.offer)?, &json(&device.allowance)?]).map(drop)
}

pub fn rules(tx: &mut Tx, device: DeviceId) -> Result<Vec<Rule>> {
    let sql = "SELECT b.name, r.harness, r.project FROM rules r JOIN boards b ON b.id = r.board_id
               WHERE r.device_id = ?1 ORDER BY r.board_id";
    tx.all(sql, &[&device], |row| Ok(Rule { board: row.next()?, harness: row.next()?, project: row.next()? }))
}

pub fn set_rule(tx: &mut Tx, board: BoardId, device: DeviceId, harness: &Name, project: &str) -> Result<()> {
    let sql = "INSERT INTO rules (board_id, device_id, harness, project) VALUES (?1, ?2, ?3, ?4)
               ON CONFLICT (board_id, device_id) DO UPDATE SET harness = ?3, project = ?4";
    tx.execute(sql, &[&board, &device, harness, &project]).map(drop)
}

/// On one board, or on all.
pub fn delete_rules(tx: &mut Tx, device: DeviceId, board: Option<BoardId>) -> Result<()> {
    tx.execute("DELETE FROM rules WHERE device_id = ?1 AND (board_id = ?2 OR ?2 IS NULL)", &[&device, &board]).map(drop)
}

/// Tells the devices that have a rule or an open dispatch on a board to look at their work again.
pub fn announce_work(tx: &mut Tx, board: BoardId) -> Result<()> {
    let sql = "SELECT d.person_id, d.id FROM rules r JOIN devices d ON d.id = r.device_id WHERE r.board_id = ?1
               UNION SELECT person_id, device_id FROM dispatches WHERE board_id = ?1 AND open = 1";
    for change in tx.all(sql, &[&board], |row| Ok(Change::Device { person: row.next()?, device: row.next()? }))? {
        tx.announce(change);
    }
    Ok(())
}
