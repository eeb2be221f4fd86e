//! The members of a board: its agents, and its people.

use super::person::Person;
use super::sql::{Row, Tx, params};
use crate::api::Result;
use crate::model::id::{BoardId, MemberId, PersonId};
use crate::model::message::MemberKind;
use crate::model::policy::Others;
use crate::model::wake::{Midturn, Mode, Presence};
use crate::model::{Name, Seq, Time};

/// A person or an agent on one board, with those settings of its person that decide what wakes it.
#[derive(Clone)]
pub struct Member {
    pub id: MemberId,
    pub board: BoardId,
    /// The person that this member is, or whose agent it is.
    pub person: PersonId,
    /// That person's handle.
    pub owner: Name,
    pub name: Name,
    pub kind: MemberKind,
    pub role: Option<Name>,
    pub harness: Option<Name>,
    pub owns_board: bool,
    pub removed: bool,
    pub mode: Mode,
    /// Whose messages may reach the agent in the middle of a turn. With None, `owners_midturn` applies.
    pub midturn: Option<Midturn>,
    pub owners_midturn: Midturn,
    /// Whether other people's agents may wake it.
    pub others: Others,
    /// The session that last took the seat, until it leaves.
    pub session: Option<String>,
    /// Rises when the seat changes hands, so that a request from an earlier session can be refused.
    pub generation: i64,
    /// The presence that its daemon last reported, which is believed only until `alive_until`.
    pub reported: Presence,
    pub presence_at: Time,
    pub alive_until: Time,
    /// How many waking messages agents have sent it.
    pub wakes: i64,
    /// When the minute began that `minute_posts` counts its posts in, for the rate limit.
    pub minute_began: Time,
    pub minute_posts: u32,
    /// About when the agent last changed anything, with or without a session.
    pub used_at: Time,
    /// If its seat is retired, the board's last event before that.
    pub retired_after: Option<Seq>,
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
            used_at: Time(0),
            retired_after: None,
        }
    }

    /// Whether this agent's owner has said that a sender of this kind, belonging to this person, must not wake it.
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

pub(super) const SELECT: &str = "
    SELECT m.id, m.board_id, m.person_id, p.handle, m.name, m.kind, m.role, m.harness, m.owns_board, m.removed, m.mode,
           m.midturn, p.midturn AS owners_midturn, p.others, m.session, m.generation, m.presence, m.presence_at,
           m.alive_until, m.wakes, m.minute_began, m.minute_posts, m.used_at, m.retired_after
    FROM members m JOIN people p ON p.id = m.person_id";

pub(super) fn read(row: &mut Row) -> Result<Member> {
    Ok(Member {
        id: row.get("id")?,
        board: row.get("board_id")?,
        person: row.get("person_id")?,
        owner: row.get("handle")?,
        name: row.get("name")?,
        kind: row.get("kind")?,
        role: row.get("role")?,
        harness: row.get("harness")?,
        owns_board: row.get("owns_board")?,
        removed: row.get("removed")?,
        mode: row.get("mode")?,
        midturn: row.get("midturn")?,
        owners_midturn: row.get("owners_midturn")?,
        others: row.get("others")?,
        session: row.get("session")?,
        generation: row.get("generation")?,
        reported: row.get("presence")?,
        presence_at: row.get("presence_at")?,
        alive_until: row.get("alive_until")?,
        wakes: row.get("wakes")?,
        minute_began: row.get("minute_began")?,
        minute_posts: row.get("minute_posts")?,
        used_at: row.get("used_at")?,
        retired_after: row.get("retired_after")?,
    })
}

pub fn find(tx: &mut Tx, id: MemberId) -> Result<Option<Member>> {
    tx.first(&format!("{SELECT} WHERE m.id = :id"), params![id], read)
}

pub fn by_id(tx: &mut Tx, id: MemberId) -> Result<Member> {
    tx.one(&format!("{SELECT} WHERE m.id = :id"), params![id], read)
}

pub fn by_name(tx: &mut Tx, board: BoardId, name: &Name) -> Result<Option<Member>> {
    let sql = format!("{SELECT} WHERE m.board_id = :board AND m.name = :name AND m.removed = 0");
    tx.first(&sql, params![board, name], read)
}

/// The last member that had this name, though it may have been removed.
pub fn last_named(tx: &mut Tx, board: BoardId, name: &Name) -> Result<Option<Member>> {
    let sql = format!("{SELECT} WHERE m.board_id = :board AND m.name = :name ORDER BY m.id DESC LIMIT 1");
    tx.first(&sql, params![board, name], read)
}

/// The member that is the person themselves, and not one of their agents.
pub fn person_on(tx: &mut Tx, board: BoardId, person: PersonId) -> Result<Option<Member>> {
    let sql =
        format!("{SELECT} WHERE m.person_id = :person AND m.board_id = :board AND m.kind = 'person' AND m.removed = 0");
    tx.first(&sql, params![board, person], read)
}

/// A board's members in the order they joined, with the retired ones, of which there may be many.
pub fn on_board(tx: &mut Tx, board: BoardId) -> Result<Vec<Member>> {
    let mut members = tx.all(&format!("{SELECT} WHERE m.board_id = :board AND m.removed = 0"), params![board], read)?;
    members.sort_by_key(|member| member.id);
    Ok(members)
}

pub fn people_on(tx: &mut Tx, board: BoardId) -> Result<Vec<Member>> {
    let sql = format!(
        "{SELECT} WHERE m.board_id = :board AND m.removed = 0 AND m.retired_after IS NULL AND m.kind = 'person'"
    );
    tx.all(&sql, params![board], read)
}

pub fn board_owners(tx: &mut Tx, board: BoardId) -> Result<Vec<Name>> {
    let sql = "SELECT name FROM members WHERE board_id = :board AND removed = 0 AND owns_board = 1 ORDER BY id";
    tx.all(sql, params![board], |row| row.get("name"))
}

/// The name of each member of a board, with its person.
pub fn names_on(tx: &mut Tx, board: BoardId) -> Result<Vec<(Name, PersonId)>> {
    let sql = "SELECT name, person_id FROM members WHERE board_id = :board AND removed = 0";
    tx.all(sql, params![board], |row| Ok((row.get("name")?, row.get("person_id")?)))
}

/// Whether the board's agents that are not retired belong to more than one person.
pub fn has_several_owners(tx: &mut Tx, board: BoardId) -> Result<bool> {
    let sql = "SELECT COUNT(DISTINCT person_id) AS owners FROM members
               WHERE board_id = :board AND removed = 0 AND retired_after IS NULL AND kind = 'agent'";
    let owners: i64 = tx.one(sql, params![board], |row| row.get("owners"))?;
    Ok(owners > 1)
}

/// Agents whose daemon has stopped reporting.
pub fn lapsed(tx: &mut Tx, now: Time) -> Result<Vec<Member>> {
    tx.all(&format!("{SELECT} WHERE m.alive_until > 0 AND m.alive_until <= :now LIMIT 500"), params![now], read)
}

pub fn insert(tx: &mut Tx, new: &NewMember, now: Time) -> Result<Member> {
    let NewMember { board, person, name, role, harness } = new;
    let kind = if role.is_some() { MemberKind::Agent } else { MemberKind::Person };
    let sql = "INSERT INTO members (board_id, person_id, name, kind, role, harness, presence_at)
               VALUES (:board, :person, :name, :kind, :role, :harness, :now) RETURNING id";
    let params = params![board, person, name, kind, role, harness, now];
    let id = tx.execute_returning_one(sql, params, |row| row.get("id"))?;
    by_id(tx, id)
}

pub fn update_settings(tx: &mut Tx, member: &Member) -> Result<()> {
    let Member { id, mode, midturn, removed, owns_board, .. } = member;
    let sql = "UPDATE members SET mode = :mode, midturn = :midturn, removed = :removed, owns_board = :owns_board
               WHERE id = :id";
    tx.execute(sql, params![id, mode, midturn, removed, owns_board])
}

/// Stores which session holds an agent's seat, and what its daemon last reported.
pub fn update_seat(tx: &mut Tx, member: &Member) -> Result<()> {
    let Member { id, session, generation, reported, presence_at, alive_until, .. } = member;
    let sql = "UPDATE members SET session = :session, last_session = COALESCE(:session, last_session),
                                  generation = :generation, presence = :reported, presence_at = :presence_at,
                                  alive_until = :alive_until
               WHERE id = :id";
    tx.execute(sql, params![id, session, generation, reported, presence_at, alive_until])
}

/// The agents of a board whose seats this session was the last to take.
pub fn last_held_by(tx: &mut Tx, board: BoardId, session: &str) -> Result<Vec<MemberId>> {
    let sql = "SELECT id FROM members WHERE board_id = :board AND last_session = :session";
    tx.all(sql, params![board, session], |row| row.get("id"))
}

pub fn count_wake(tx: &mut Tx, member: MemberId) -> Result<()> {
    tx.execute("UPDATE members SET wakes = wakes + 1 WHERE id = :member", params![member])
}

/// Stores the count that limits how many posts a member makes in a minute.
pub fn update_minute(tx: &mut Tx, member: MemberId, began: Time, posts: u32) -> Result<()> {
    let sql = "UPDATE members SET minute_began = :began, minute_posts = :posts WHERE id = :member";
    tx.execute(sql, params![member, began, posts])
}
