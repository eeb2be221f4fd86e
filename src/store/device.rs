//! Devices, and the rules that hand them tasks.

use super::board::Lock;
use super::change::Change;
use super::key::{self, Credential};
use super::sql::{Row, Tx, json, params};
use crate::api::{Allowance, DeviceSettings, Result, Rule, RuleRefusal};
pub use crate::model::id::DeviceId;
use crate::model::id::{BoardId, CredentialId, PersonId};
use crate::model::session::FRESH_FOR;
use crate::model::{Name, Time};

/// A person's machine that reports its sessions, and may be asked to start one.
#[derive(Clone)]
pub struct Device {
    pub id: DeviceId,
    pub person: PersonId,
    pub name: Name,
    pub credential: CredentialId,
    pub revoked: bool,
    pub enrolled_at: Time,
    pub reported_at: Option<Time>,
    /// What the device last reported that its owner lets it do.
    pub offer: DeviceSettings,
    /// How much agents and rules may ask of it.
    pub allowance: Allowance,
}

impl Device {
    /// Whether it has reported lately enough to be believed.
    pub fn is_fresh(&self, now: Time) -> bool {
        !self.revoked && self.reported_at.is_some_and(|at| now.since(at) < FRESH_FOR)
    }

    /// What to announce when the device or its work has changed.
    pub fn change(&self) -> Change {
        Change::Device { person: self.person, device: self.id }
    }
}

const SELECT: &str = "
    SELECT d.id, d.person_id, d.name, d.credential_id, c.revoked, d.enrolled_at, d.reported_at, d.offer, d.allowance
    FROM devices d JOIN credentials c ON c.id = d.credential_id";

fn read(row: &mut Row) -> Result<Device> {
    Ok(Device {
        id: row.get("id")?,
        person: row.get("person_id")?,
        name: row.get("name")?,
        credential: row.get("credential_id")?,
        revoked: row.get("revoked")?,
        enrolled_at: row.get("enrolled_at")?,
        reported_at: row.get("reported_at")?,
        offer: row.json("offer")?,
        allowance: row.json("allowance")?,
    })
}

/// Whoever needs a board's lock as well takes that first.
pub fn by_id(tx: &mut Tx, id: DeviceId, lock: Lock) -> Result<Device> {
    if lock == Lock::Take {
        // Locking the joined query below would lock the credential's row too.
        tx.lock_one("SELECT id FROM devices WHERE id = :id", params![id], |_| Ok(()))?;
    }
    tx.one(&format!("{SELECT} WHERE d.id = :id"), params![id], read)
}

pub fn by_credential(tx: &mut Tx, credential: CredentialId) -> Result<Option<Device>> {
    tx.first(&format!("{SELECT} WHERE d.credential_id = :credential"), params![credential], read)
}

/// A person's devices, including those that are revoked.
pub fn of_person(tx: &mut Tx, person: PersonId) -> Result<Vec<Device>> {
    tx.all(&format!("{SELECT} WHERE d.person_id = :person ORDER BY d.name"), params![person], read)
}

/// Makes the device, or gives a revoked one of that name a new credential. A revoked one keeps its allowance.
pub fn enrol(
    tx: &mut Tx,
    maker: &Credential,
    name: &Name,
    hash: &str,
    first_allowance: Allowance,
    now: Time,
) -> Result<Device> {
    let credential = key::insert_for_device(tx, maker, hash, now)?;
    let offer = json(&DeviceSettings::default())?;
    let allowance = json(&first_allowance)?;
    let sql = "INSERT INTO devices (person_id, name, credential_id, enrolled_at, offer, allowance)
               VALUES (:person, :name, :credential, :now, :offer, :allowance)
               ON CONFLICT (person_id, name)
               DO UPDATE SET credential_id = :credential, enrolled_at = :now, reported_at = NULL, offer = :offer
               RETURNING id";
    let params = params![person = maker.person.id, name, credential, now, offer, allowance];
    let id = tx.execute_returning_one(sql, params, |row| row.get("id"))?;
    by_id(tx, id, Lock::None)
}

pub fn save(tx: &mut Tx, device: &Device) -> Result<()> {
    let Device { id, reported_at, offer, allowance, .. } = device;
    let sql = "UPDATE devices SET reported_at = :reported_at, offer = :offer, allowance = :allowance WHERE id = :id";
    tx.execute(sql, params![id, reported_at, offer = json(offer)?, allowance = json(allowance)?])
}

pub fn rules(tx: &mut Tx, device: DeviceId) -> Result<Vec<Rule>> {
    let sql = "SELECT b.name AS board, r.harness, r.project, r.worktree, r.refusal
               FROM rules r JOIN boards b ON b.id = r.board_id WHERE r.device_id = :device ORDER BY r.board_id";
    tx.all(sql, params![device], |row| {
        Ok(Rule {
            board: row.get("board")?,
            harness: row.get("harness")?,
            project: row.get("project")?,
            worktree: row.get("worktree")?,
            refusal: row.optional_json("refusal")?,
        })
    })
}

pub fn set_rule_refusal(tx: &mut Tx, board: BoardId, device: DeviceId, refusal: Option<&RuleRefusal>) -> Result<()> {
    let sql = "UPDATE rules SET refusal = :refusal WHERE board_id = :board AND device_id = :device";
    tx.execute(sql, params![board, device, refusal = refusal.map(json).transpose()?])
}

pub fn set_rule(
    tx: &mut Tx,
    board: BoardId,
    device: DeviceId,
    harness: &Name,
    project: &str,
    worktree: bool,
) -> Result<()> {
    let sql = "INSERT INTO rules (board_id, device_id, harness, project, worktree)
               VALUES (:board, :device, :harness, :project, :worktree)
               ON CONFLICT (board_id, device_id)
               DO UPDATE SET harness = :harness, project = :project, worktree = :worktree, refusal = NULL";
    tx.execute(sql, params![board, device, harness, project, worktree])
}

/// Deletes a device's rule on one board, or with None on all boards.
pub fn delete_rules(tx: &mut Tx, device: DeviceId, board: Option<BoardId>) -> Result<()> {
    let sql = "DELETE FROM rules WHERE device_id = :device AND (board_id = :board OR :board IS NULL)";
    tx.execute(sql, params![device, board])
}

/// Tells the devices that have a rule or an open dispatch on a board to look at their work again.
pub fn announce_work(tx: &mut Tx, board: BoardId) -> Result<()> {
    let sql = "SELECT d.person_id AS person, d.id AS device FROM rules r JOIN devices d ON d.id = r.device_id
               WHERE r.board_id = :board
               UNION SELECT person_id, device_id FROM dispatches WHERE board_id = :board AND open = 1";
    let read_change = |row: &mut Row| Ok(Change::Device { person: row.get("person")?, device: row.get("device")? });
    for change in tx.all(sql, params![board], read_change)? {
        tx.announce(change);
    }
    Ok(())
}
