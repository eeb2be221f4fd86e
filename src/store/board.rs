//! Boards, their settings and their roles.

use super::sql::{Row, Tx, params};
use crate::api::{Result, Role};
use crate::model::brake::BrakeLimits;
use crate::model::chain::GENESIS;
use crate::model::id::{BoardId, PersonId};
use crate::model::policy::Policy;
use crate::model::task::ProceedAt;
use crate::model::template::Template;
use crate::model::{Name, Seq, Time};

#[derive(Clone)]
pub struct Board {
    pub id: BoardId,
    pub name: Name,
    pub title: String,
    pub charter: String,
    pub archived: bool,
    pub paused: bool,
    pub private: bool,
    pub policy: Policy,
    pub brake: BrakeLimits,
    /// How far a task must have got before those that need it may start.
    pub proceed_at: ProceedAt,
    pub stale_seconds: u32,
    pub idle_seconds: u32,
    /// The number of the newest event in its record.
    pub head: Seq,
    pub head_hash: String,
    pub active_at: Time,
}

const SELECT: &str = "
    SELECT b.id, b.name, b.title, b.charter, b.archived, b.paused, b.private, b.policy, b.brake_burst, b.brake_total,
           b.proceed_at, b.stale_seconds, b.idle_seconds, b.head, b.head_hash, b.active_at
    FROM boards b";

fn read(row: &mut Row) -> Result<Board> {
    Ok(Board {
        id: row.get("id")?,
        name: row.get("name")?,
        title: row.get("title")?,
        charter: row.get("charter")?,
        archived: row.get("archived")?,
        paused: row.get("paused")?,
        private: row.get("private")?,
        policy: row.get("policy")?,
        brake: BrakeLimits { burst: row.get("brake_burst")?, total: row.get("brake_total")? },
        proceed_at: row.get("proceed_at")?,
        stale_seconds: row.get("stale_seconds")?,
        idle_seconds: row.get("idle_seconds")?,
        head: row.get("head")?,
        head_hash: row.get("head_hash")?,
        active_at: row.get("active_at")?,
    })
}

/// Whether a row is locked as it is read, so that no other write has it until the commit. Every change to a board's
/// contents locks the board first.
#[derive(Clone, Copy, PartialEq)]
pub enum Lock {
    Take,
    None,
}

pub fn by_name(tx: &mut Tx, name: &Name, lock: Lock) -> Result<Option<Board>> {
    let sql = format!("{SELECT} WHERE b.name = :name");
    match lock {
        Lock::Take => tx.lock_first(&sql, params![name], read),
        Lock::None => tx.first(&sql, params![name], read),
    }
}

pub fn by_id(tx: &mut Tx, id: BoardId, lock: Lock) -> Result<Board> {
    let sql = format!("{SELECT} WHERE b.id = :id");
    match lock {
        Lock::Take => tx.lock_one(&sql, params![id], read),
        Lock::None => tx.one(&sql, params![id], read),
    }
}

/// The boards that a person is a member of.
pub fn of_person(tx: &mut Tx, person: PersonId) -> Result<Vec<Board>> {
    let sql = format!(
        "{SELECT} JOIN members m ON m.board_id = b.id
         WHERE m.person_id = :person AND m.kind = 'person' AND m.removed = 0 ORDER BY b.name"
    );
    tx.all(&sql, params![person], read)
}

pub fn open_to_all(tx: &mut Tx) -> Result<Vec<Board>> {
    tx.all(&format!("{SELECT} WHERE b.private = 0"), &[], read)
}

/// Makes a board with its template's roles, and locks it. None if the name is taken.
pub fn insert(
    tx: &mut Tx,
    name: &Name,
    title: &str,
    template: Template,
    private: bool,
    now: Time,
) -> Result<Option<Board>> {
    let BrakeLimits { burst, total } = BrakeLimits::default();
    let charter = template.charter();
    let sql = "INSERT INTO boards (name, title, charter, private, brake_burst, brake_total, head_hash, active_at)
               VALUES (:name, :title, :charter, :private, :burst, :total, :genesis, :now)
               ON CONFLICT DO NOTHING RETURNING id";
    let params = params![name, title, charter, private, burst, total, genesis = GENESIS, now];
    let Some(board) = tx.execute_returning(sql, params, |row| row.get::<BoardId>("id"))?.pop() else {
        return Ok(None);
    };
    for (position, role) in (0i64..).zip(template.roles()) {
        // At first only a reserved role may broadcast or be urgent.
        let sql = "INSERT INTO roles (board_id, position, name, duty, reserved, may_broadcast, may_be_urgent)
                   VALUES (:board, :position, :name, :duty, :reserved, :reserved, :reserved)";
        tx.execute(sql, params![board, position, name = role.name, duty = role.duty, reserved = role.reserved])?;
    }
    by_id(tx, board, Lock::Take).map(Some)
}

/// Stores a board's settings. Only `record::append` moves its head.
pub fn update(tx: &mut Tx, board: &Board) -> Result<()> {
    let Board { id, title, charter, archived, paused, private, policy, brake, proceed_at, stale_seconds, .. } = board;
    let idle_seconds = board.idle_seconds;
    let BrakeLimits { burst, total } = brake;
    let sql = "UPDATE boards SET title = :title, charter = :charter, archived = :archived, paused = :paused,
                                 private = :private, policy = :policy, brake_burst = :burst, brake_total = :total,
                                 proceed_at = :proceed_at, stale_seconds = :stale_seconds, idle_seconds = :idle_seconds
               WHERE id = :id";
    let params = params![
        id,
        title,
        charter,
        archived,
        paused,
        private,
        policy,
        burst,
        total,
        proceed_at,
        stale_seconds,
        idle_seconds
    ];
    tx.execute(sql, params)
}

pub fn roles(tx: &mut Tx, board: BoardId) -> Result<Vec<Role>> {
    let sql = "SELECT name, duty, reserved, may_broadcast, may_be_urgent FROM roles
               WHERE board_id = :board ORDER BY position";
    tx.all(sql, params![board], |row| {
        Ok(Role {
            name: row.get("name")?,
            duty: row.get("duty")?,
            reserved: row.get("reserved")?,
            broadcast: row.get("may_broadcast")?,
            urgent: row.get("may_be_urgent")?,
        })
    })
}

pub fn update_role(tx: &mut Tx, board: BoardId, role: &Role) -> Result<()> {
    let Role { name, broadcast, urgent, .. } = role;
    let sql = "UPDATE roles SET may_broadcast = :broadcast, may_be_urgent = :urgent
               WHERE board_id = :board AND name = :name";
    tx.execute(sql, params![board, name, broadcast, urgent])
}
