//! The members of a board: its agents, and its people.

use super::person::Person;
use super::sql::Row;
use super::{BoardId, PersonId, Tx};
use crate::api::{MemberId, Result};
use crate::model::message::MemberKind;
use crate::model::policy::Others;
use crate::model::wake::{Midturn, Mode, Presence};
use crate::model::{Name, Time};

#[derive(Clone)]
pub struct Member {
    pub id: MemberId,
    pub board: BoardId,
    pub person: PersonId,
    pub owner: Name,
    pub name: Name,
    pub kind: MemberKind,
    pub role: Option<Name>,
    pub harness: Option<Name>,
    pub owns_board: bool,
    pub removed: bool,
    pub mode: Mode,
    pub midturn: Option<Midturn>,
    pub owners_midturn: Midturn,
    pub others: Others,
    /// The session that last took the seat, until it leaves.
    pub session: Option<String>,
    pub generation: i64,
    /// As last reported. It holds only until `alive_until`.
    pub reported: Presence,
    pub presence_at: Time,
    pub alive_until: Time,
    /// How many waking messages agents have sent it.
    pub wakes: i64,
    pub minute_began: Time,
    pub minute_posts: u32,
}

impl Member {
    /// A person who reads an open board without being on it.
    pub fn visitor(board: BoardId, person: &Person) -> Member {
        Member {
            id: MemberId::NOBODY,
            board,
            person: person.id,
            owner: person.handle.clone(),
            name: person.handle.clone(),
            kind: MemberKind::Person,
            role: None,
            harness: None,
            owns_board: false,
            removed: false,
            mode: Mode::Focused,
            midturn: None,
            owners_midturn: person.midturn,
            others: person.others,
            session: None,
            generation: 0,
            reported: Presence::NoSession,
            presence_at: Time(0),
            alive_until: Time(0),
            wakes: 0,
            minute_began: Time(0),
            minute_posts: 0,
        }
    }

    /// Whether its person has said that this sender is not to wake it.
    pub fn holds_back(&self, kind: MemberKind, person: PersonId) -> bool {
        self.others == Others::Hold && self.is_agent() && kind == MemberKind::Agent && person != self.person
    }

    pub fn presence(&self, now: Time) -> Presence {
        if self.alive_until > now { self.reported } else { Presence::NoSession }
    }

    pub fn is_agent(&self) -> bool {
        self.kind == MemberKind::Agent
    }
}

pub struct NewMember<'a> {
    pub board: BoardId,
    pub person: PersonId,
    pub name: &'a Name,
    /// None for a person.
    pub role: Option<&'a Name>,
    pub harness: Option<&'a Name>,
}

const SELECT: &str = "
    SELECT m.id, m.board_id, m.person_id, p.handle, m.name, m.kind, m.role, m.harness, m.owns_board, m.removed, m.mode,
           m.midturn, p.midturn, p.others, m.session, m.generation, m.presence, m.presence_at, m.alive_until, m.wakes,
           m.minute_began, m.minute_posts
    FROM members m JOIN people p ON p.id = m.person_id";

fn read(row: &mut Row) -> Result<Member> {
    Ok(Member {
        id: row.next()?,
        board: row.next()?,
        person: row.next()?,
        owner: row.next()?,
        name: row.next()?,
        kind: row.next()?,
        role: row.next()?,
        harness: row.next()?,
        owns_board: row.next()?,
        removed: row.next()?,
        mode: row.next()?,
        midturn: row.next()?,
        owners_midturn: row.next()?,
        others: row.next()?,
        session: row.next()?,
        generation: row.next()?,
        reported: row.next()?,
        presence_at: row.next()?,
        alive_until: row.next()?,
        wakes: row.next()?,
        minute_began: row.next()?,
        minute_posts: row.next()?,
    })
}

pub fn find(tx: &mut Tx, id: MemberId) -> Result<Option<Member>> {
    tx.first(&format!("{SELECT} WHERE m.id = ?1"), &[&id], read)
}

pub fn by_id(tx: &mut Tx, id: MemberId) -> Result<Member> {
    tx.one(&format!("{SELECT} WHERE m.id = ?1"), &[&id], read)
}

pub fn by_name(tx: &mut Tx, board: BoardId, name: &Name) -> Result<Option<Member>> {
    tx.first(&format!("{SELECT} WHERE m.board_id = ?1 AND m.name = ?2 AND m.removed = 0"), &[&board, name], read)
}

/// The last member that had this name, though it may have been removed.
pub fn last_named(tx: &mut Tx, board: BoardId, name: &Name) -> Result<Option<Member>> {
    tx.first(
        &format!("{SELECT} WHERE m.board_id = ?1 AND m.name = ?2 ORDER BY m.id DESC LIMIT 1"),
        &[&board, name],
        read,
    )
}

pub fn person_on(tx: &mut Tx, board: BoardId, person: PersonId) -> Result<Option<Member>> {
    let sql = format!("{SELECT} WHERE m.person_id = ?2 AND m.board_id = ?1 AND m.kind = 'person' AND m.removed = 0");
    tx.first(&sql, &[&board, &person], read)
}

/// In the order they came.
pub fn on_board(tx: &mut Tx, board: BoardId) -> Result<Vec<Member>> {
    let mut members = tx.all(&format!("{SELECT} WHERE m.board_id = ?1 AND m.removed = 0"), &[&board], read)?;
    members.sort_by_key(|member| member.id);
    Ok(members)
}

pub fn board_owners(tx: &mut Tx, board: BoardId) -> Result<Vec<Name>> {
    let sql = "SELECT name FROM members WHERE board_id = ?1 AND removed = 0 AND owns_board = 1 ORDER BY id";
    tx.all(sql, &[&board], |row| row.next())
}

pub fn has_several_owners(tx: &mut Tx, board: BoardId) -> Result<bool> {
    let sql = "SELECT COUNT(DISTINCT person_id) FROM members WHERE board_id = ?1 AND removed = 0 AND kind = 'agent'";
    Ok(tx.one(sql, &[&board], |row| row.next::<i64>())? > 1)
}

/// Agents whose daemon has stopped reporting.
pub fn lapsed(tx: &mut Tx, now: Time) -> Result<Vec<Member>> {
    tx.all(&format!("{SELECT} WHERE m.alive_until > 0 AND m.alive_until <= ?1 LIMIT 500"), &[&now], read)
}

pub fn insert(tx: &mut Tx, new: &NewMember, now: Time) -> Result<Member> {
    let kind = if new.role.is_some() { MemberKind::Agent } else { MemberKind::Person };
    let sql = "INSERT INTO members (board_id, person_id, name, kind, role, harness, presence_at)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) RETURNING id";
    let id =
        tx.one(sql, &[&new.board, &new.person, new.name, &kind, &new.role, &new.harness, &now], |row| row.next())?;
    by_id(tx, id)
}

pub fn update_settings(tx: &mut Tx, member: &Member) -> Result<()> {
    let sql = "UPDATE members SET mode = ?2, midturn = ?3, removed = ?4, owns_board = ?5 WHERE id = ?1";
    tx.execute(sql, &[&member.id, &member.mode, &member.midturn, &member.removed, &member.owns_board]).map(drop)
}

pub fn update_seat(tx: &mut Tx, member: &Member) -> Result<()> {
    let sql = "UPDATE members SET session = ?2, generation = ?3, presence = ?4, presence_at = ?5, alive_until = ?6
               WHERE id = ?1";
    let Member { id, session, generation, reported, presence_at, alive_until, .. } = member;
    tx.execute(sql, &[id, session, generation, reported, presence_at, alive_until]).map(drop)
}

pub fn count_wake(tx: &mut Tx, member: MemberId) -> Result<()> {
    tx.execute("UPDATE members SET wakes = wakes + 1 WHERE id = ?1", &[&member]).map(drop)
}

pub fn update_minute(tx: &mut Tx, member: MemberId, began: Time, posts: u32) -> Result<()> {
    tx.execute("UPDATE members SET minute_began = ?2, minute_posts = ?3 WHERE id = ?1", &[&member, &began, &posts])
        .map(drop)
}
