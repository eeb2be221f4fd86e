use super::sql::Row;
use super::{BoardId, PersonId, Tx};
use crate::api::{Result, Role};
use crate::model::brake::BrakeLimits;
use crate::model::chain::GENESIS;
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
    pub proceed_at: ProceedAt,
    pub stale_seconds: u32,
    pub head: Seq,
    pub head_hash: String,
    pub active_at: Time,
}

const SELECT: &str = "SELECT b.id, b.name, b.title, b.charter, b.archived, b.paused, b.private, b.policy,
                             b.brake_burst, b.brake_total, b.proceed_at, b.stale_seconds, b.head, b.head_hash,
                             b.active_at FROM boards b";

fn read(row: &mut Row) -> Result<Board> {
    Ok(Board {
        id: row.next()?,
        name: row.next()?,
        title: row.next()?,
        charter: row.next()?,
        archived: row.next()?,
        paused: row.next()?,
        private: row.next()?,
        policy: row.next()?,
        brake: BrakeLimits { burst: row.next()?, total: row.next()? },
        proceed_at: row.next()?,
        stale_seconds: row.next()?,
        head: row.next()?,
        head_hash: row.next()?,
        active_at: row.next()?,
    })
}

/// Every change to a board's contents takes this lock first.
#[derive(Clone, Copy, PartialEq)]
pub enum Lock {
    Take,
    None,
}

fn suffix(tx: &Tx, lock: Lock) -> &'static str {
    if lock == Lock::Take { tx.driver.row_lock() } else { "" }
}

pub fn by_name(tx: &mut Tx, name: &Name, lock: Lock) -> Result<Option<Board>> {
    tx.first(&format!("{SELECT} WHERE b.name = ?1 {}", suffix(tx, lock)), &[name], read)
}

pub fn by_id(tx: &mut Tx, id: BoardId, lock: Lock) -> Result<Board> {
    tx.one(&format!("{SELECT} WHERE b.id = ?1 {}", suffix(tx, lock)), &[&id], read)
}

pub fn of_person(tx: &mut Tx, person: PersonId) -> Result<Vec<Board>> {
    let sql = format!(
        "{SELECT} JOIN members m ON m.board_id = b.id
         WHERE m.person_id = ?1 AND m.kind = 'person' AND m.removed = 0 ORDER BY b.name"
    );
    tx.all(&sql, &[&person], read)
}

pub fn open_to_all(tx: &mut Tx) -> Result<Vec<Board>> {
    tx.all(&format!("{SELECT} WHERE b.private = 0"), &[], read)
}

/// None if the name is taken.
pub fn insert(
    tx: &mut Tx,
    name: &Name,
    title: &str,
    template: Template,
    private: bool,
    now: Time,
) -> Result<Option<Board>> {
    let BrakeLimits { burst, total } = BrakeLimits::default();
    let sql = "INSERT INTO boards (name, title, charter, private, brake_burst, brake_total, head_hash, active_at)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8) ON CONFLICT DO NOTHING RETURNING id";
    let params: super::sql::Params = &[name, &title, &template.charter(), &private, &burst, &total, &GENESIS, &now];
    let Some(id) = tx.first(sql, params, |row| row.next::<BoardId>())? else { return Ok(None) };
    for (position, role) in (0i64..).zip(template.roles()) {
        let sql = "INSERT INTO roles (board_id, position, name, duty, reserved, may_broadcast, may_be_urgent)
                   VALUES (?1, ?2, ?3, ?4, ?5, ?5, ?5)";
        tx.execute(sql, &[&id, &position, &role.name, &role.duty, &role.reserved])?;
    }
    by_id(tx, id, Lock::Take).map(Some)
}

pub fn update(tx: &mut Tx, board: &Board) -> Result<()> {
    let sql = "UPDATE boards SET title = ?2, charter = ?3, archived = ?4, paused = ?5, private = ?6, policy = ?7,
                                 brake_burst = ?8, brake_total = ?9, proceed_at = ?10, stale_seconds = ?11 WHERE id = ?1";
    let Board { id, title, charter, archived, paused, private, policy, brake, proceed_at, stale_seconds, .. } = board;
    let BrakeLimits { burst, total } = brake;
    tx.execute(sql, &[id, title, charter, archived, paused, private, policy, burst, total, proceed_at, stale_seconds])
        .map(drop)
}

pub fn roles(tx: &mut Tx, board: BoardId) -> Result<Vec<Role>> {
    let sql =
        "SELECT name, duty, reserved, may_broadcast, may_be_urgent FROM roles WHERE board_id = ?1 ORDER BY position";
    tx.all(sql, &[&board], |row| {
        let (name, duty, reserved) = (row.next()?, row.next()?, row.next()?);
        Ok(Role { name, duty, reserved, broadcast: row.next()?, urgent: row.next()? })
    })
}

pub fn update_role(tx: &mut Tx, board: BoardId, role: &Role) -> Result<()> {
    let sql = "UPDATE roles SET may_broadcast = ?3, may_be_urgent = ?4 WHERE board_id = ?1 AND name = ?2";
    tx.execute(sql, &[&board, &role.name, &role.broadcast, &role.urgent]).map(drop)
}
