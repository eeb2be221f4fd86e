//! Inboxes, and the one set of marks that hooks and commands share.

use super::agent::Member;
use super::sql::{Column, Param, Row, Value};
use super::{BoardId, PersonId, Tx};
use crate::api::{MemberId, Result};
use crate::model::message::MemberKind;
use crate::model::policy::Others;
use crate::model::task::TaskRef;
use crate::model::wake::Weight;
use crate::model::{Name, Seq, Time};

/// How a message came to be in an inbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Addressed {
    ToAll = 0,
    /// By role, mention or reply.
    Indirectly = 1,
    ByName = 2,
}

impl Param for Addressed {
    fn value(&self) -> Value<'_> {
        Value::Int(*self as i64)
    }
}

impl Column for Addressed {
    fn read(value: Value) -> Option<Self> {
        [Addressed::ToAll, Addressed::Indirectly, Addressed::ByName].get(u32::read(value)? as usize).copied()
    }
}

pub struct NewDelivery<'a> {
    pub seq: Seq,
    pub member: &'a Member,
    pub weight: Weight,
    pub addressed: Addressed,
    pub is_question: bool,
    pub held_until: Time,
    pub notice: Option<NewNotice<'a>>,
}

/// What aboard itself has to say.
#[derive(Clone, Copy)]
pub struct NewNotice<'a> {
    pub text: &'a str,
    pub task: Option<TaskRef>,
    /// It wakes nobody, whatever the mode.
    pub is_quiet: bool,
}

pub struct Delivery {
    pub seq: Seq,
    pub member: MemberId,
    pub weight: Weight,
    pub addressed: Addressed,
    /// A question that its recipient may still be working on.
    pub is_open_question: bool,
    pub held_until: Time,
    pub holder: Option<String>,
    pub lease_until: Time,
    pub handed_at: Option<Time>,
    pub redelivered: bool,
    pub received_at: Option<Time>,
    pub answered_at: Option<Time>,
    pub notice: Option<String>,
    pub task: Option<TaskRef>,
    pub is_quiet: bool,
    /// None for a notice.
    pub origin: Option<Origin>,
}

pub struct Origin {
    pub name: Name,
    pub kind: MemberKind,
    pub person: PersonId,
    pub urgent: bool,
    pub bytes: u32,
}

const COLUMNS: &str =
    "d.seq, d.member_id, d.weight, d.addressed, d.owes, d.held_until, d.holder, d.lease_until, d.handed_at,
                       d.redelivered, d.received_at, d.answered_at, d.notice, d.task, d.quiet, s.name, s.kind,
                       s.person_id, m.urgent, m.bytes";
const SOURCE: &str =
    "deliveries d LEFT JOIN messages m ON m.board_id = d.board_id AND m.seq = d.seq AND d.notice IS NULL
                      LEFT JOIN members s ON s.id = m.sender_id";
/// With a board in `?1`, a number in `?2` and a member in `?3`.
const THE_ROW: &str = "board_id = ?1 AND seq = ?2 AND member_id = ?3";

fn read(row: &mut Row) -> Result<Delivery> {
    Ok(Delivery {
        seq: row.next()?,
        member: row.next()?,
        weight: row.next()?,
        addressed: row.next()?,
        is_open_question: row.next::<i64>()? == 1,
        held_until: row.next()?,
        holder: row.next()?,
        lease_until: row.next()?,
        handed_at: row.next()?,
        redelivered: row.next()?,
        received_at: row.next()?,
        answered_at: row.next()?,
        notice: row.next()?,
        task: row.next()?,
        is_quiet: row.next()?,
        origin: match row.next()? {
            Some(name) => {
                Some(Origin { name, kind: row.next()?, person: row.next()?, urgent: row.next()?, bytes: row.next()? })
            }
            None => None,
        },
    })
}

/// False if the member's inbox already has that number.
pub fn insert(tx: &mut Tx, new: &NewDelivery) -> Result<bool> {
    let sql =
        "INSERT INTO deliveries (board_id, seq, member_id, weight, addressed, owes, held_until, notice, task, quiet)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT DO NOTHING";
    let NewDelivery { seq, member, weight, addressed, is_question, held_until, notice } = new;
    let (text, task) = (notice.map(|word| word.text), notice.and_then(|word| word.task));
    let (board, is_quiet) = (member.board, notice.is_some_and(|word| word.is_quiet));
    Ok(tx.execute(
        sql,
        &[&board, seq, &member.id, weight, addressed, is_question, held_until, &text, &task, &is_quiet],
    )? > 0)
}

pub fn find(tx: &mut Tx, member: &Member, seq: Seq) -> Result<Option<Delivery>> {
    let sql = format!("SELECT {COLUMNS} FROM {SOURCE} WHERE d.board_id = ?1 AND d.seq = ?2 AND d.member_id = ?3");
    tx.first(&sql, &[&member.board, &seq, &member.id], read)
}

/// One number in every inbox that has it.
pub fn of_event(tx: &mut Tx, board: BoardId, seq: Seq) -> Result<Vec<Delivery>> {
    let sql = format!("SELECT {COLUMNS} FROM {SOURCE} WHERE d.board_id = ?1 AND d.seq = ?2 ORDER BY d.member_id");
    tx.all(&sql, &[&board, &seq], read)
}

/// Which of a member's unread deliveries of one weight to list, when there are more than the limit.
#[derive(Clone, Copy)]
pub enum UnreadOrder {
    Oldest,
    Newest,
    /// The oldest of those that the member's settings do not keep from waking it.
    OldestAllowedToWake,
}

/// Unread deliveries of one weight that neither the brake nor a lease holds.
pub fn unread(
    tx: &mut Tx,
    member: &Member,
    weight: Weight,
    pick: UnreadOrder,
    limit: u32,
    now: Time,
) -> Result<Vec<Delivery>> {
    let select = format!(
        "SELECT {COLUMNS} FROM {SOURCE} WHERE d.member_id = ?1 AND d.weight = ?2 AND d.received_at IS NULL
         AND d.held_until <= ?3 AND d.lease_until <= ?3"
    );
    let rest = match pick {
        UnreadOrder::Oldest => "ORDER BY d.seq",
        UnreadOrder::Newest => "ORDER BY d.seq DESC",
        UnreadOrder::OldestAllowedToWake if member.others == Others::Hold => {
            "AND d.quiet = 0 AND (s.id IS NULL OR s.kind = 'person'
                 OR s.person_id = (SELECT person_id FROM members WHERE id = ?1)) ORDER BY d.seq"
        }
        UnreadOrder::OldestAllowedToWake => "AND d.quiet = 0 ORDER BY d.seq",
    };
    tx.all(&format!("{select} {rest} LIMIT ?4"), &[&member.id, &weight, &now, &limit], read)
}

/// What the loop brake holds, soonest to be let through first.
pub fn braked(tx: &mut Tx, member: MemberId, limit: u32, now: Time) -> Result<Vec<Delivery>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM {SOURCE} WHERE d.member_id = ?1 AND d.held_until > 0 AND d.held_until > ?2
         ORDER BY d.held_until LIMIT ?3"
    );
    tx.all(&sql, &[&member, &now, &limit], read)
}

/// What some hook or command has claimed and not yet acknowledged.
pub fn leased(tx: &mut Tx, member: MemberId, limit: u32, now: Time) -> Result<Vec<Delivery>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM {SOURCE} WHERE d.member_id = ?1 AND d.lease_until > 0 AND d.lease_until > ?2 LIMIT ?3"
    );
    tx.all(&sql, &[&member, &now, &limit], read)
}

/// Its cost grows with the count, so it is asked only when a list has overflowed.
pub fn count_unread(tx: &mut Tx, member: MemberId, weight: Weight) -> Result<usize> {
    let sql = "SELECT COUNT(*) FROM deliveries WHERE member_id = ?1 AND weight = ?2 AND received_at IS NULL";
    tx.one(sql, &[&member, &weight], |row| row.next::<u32>()).map(|count| count as usize)
}

/// Deletes the unread ambient deliveries that nobody has under a lease, and counts them.
pub fn delete_unread_ambient(tx: &mut Tx, member: MemberId, now: Time) -> Result<u64> {
    let sql =
        "DELETE FROM deliveries WHERE member_id = ?1 AND weight = ?2 AND received_at IS NULL AND lease_until <= ?3";
    tx.execute(sql, &[&member, &Weight::Ambient, &now])
}

/// The unread replies to a message, and any notice about it.
pub fn unread_about(tx: &mut Tx, member: &Member, seq: Seq) -> Result<Vec<Delivery>> {
    let sql = "SELECT seq FROM messages WHERE board_id = ?1 AND reply_to = ?2 ORDER BY seq";
    let mut unread = Vec::new();
    for seq in std::iter::once(seq).chain(tx.all(sql, &[&member.board, &seq], |row| row.next())?) {
        unread.extend(find(tx, member, seq)?.filter(|delivery| delivery.received_at.is_none()));
    }
    Ok(unread)
}

pub fn lease(tx: &mut Tx, member: &Member, delivery: &Delivery) -> Result<()> {
    let sql = format!(
        "UPDATE deliveries SET holder = ?4, lease_until = ?5, handed_at = ?6, redelivered = ?7 WHERE {THE_ROW}"
    );
    let Delivery { seq, holder, lease_until, handed_at, redelivered, .. } = delivery;
    tx.execute(&sql, &[&member.board, seq, &member.id, holder, lease_until, handed_at, redelivered]).map(drop)
}

/// Moves the end of all of a holder's leases. `Time(0)` ends them.
pub fn extend_leases(tx: &mut Tx, member: MemberId, holder: &str, until: Time) -> Result<()> {
    let sql = "UPDATE deliveries SET lease_until = ?3 WHERE member_id = ?1 AND lease_until > 0 AND holder = ?2";
    tx.execute(sql, &[&member, &holder, &until]).map(drop)
}

pub fn mark_received(tx: &mut Tx, member: &Member, seq: Seq, now: Time) -> Result<()> {
    let sql = format!("UPDATE deliveries SET received_at = ?4, lease_until = 0, held_until = 0 WHERE {THE_ROW}");
    tx.execute(&sql, &[&member.board, &seq, &member.id, &now]).map(drop)
}

pub fn mark_unread(tx: &mut Tx, member: &Member, seq: Seq) -> Result<()> {
    let sql = format!("UPDATE deliveries SET received_at = NULL, redelivered = 1 WHERE {THE_ROW}");
    tx.execute(&sql, &[&member.board, &seq, &member.id]).map(drop)
}

pub fn mark_answered(tx: &mut Tx, member: &Member, seq: Seq, now: Time) -> Result<()> {
    let sql = format!("UPDATE deliveries SET answered_at = COALESCE(answered_at, ?4), owes = 0 WHERE {THE_ROW}");
    tx.execute(&sql, &[&member.board, &seq, &member.id, &now]).map(drop)
}

/// Notes that a member is no longer working on its open questions, and gives their numbers.
pub fn lapse_questions(tx: &mut Tx, member: MemberId, unread_too: bool) -> Result<Vec<Seq>> {
    let which = if unread_too { "" } else { "AND received_at IS NOT NULL" };
    let sql =
        format!("UPDATE deliveries SET owes = 2 WHERE member_id = ?1 AND owes > 0 AND owes = 1 {which} RETURNING seq");
    tx.all(&sql, &[&member], |row| row.next())
}

/// The newest questions that a member has received and not answered, oldest first.
pub fn owed(tx: &mut Tx, member: MemberId, limit: u32) -> Result<Vec<Seq>> {
    let sql = "SELECT seq FROM deliveries WHERE member_id = ?1 AND owes > 0 AND owes = ?2 AND received_at IS NOT NULL
               ORDER BY seq DESC LIMIT ?3";
    let mut seqs: Vec<Seq> = tx.all(sql, &[&member, &1i64, &limit], |row| row.next())?;
    seqs.extend(tx.all(sql, &[&member, &2i64, &limit], |row| row.next::<Seq>())?);
    seqs.sort_unstable();
    Ok(seqs.split_off(seqs.len().saturating_sub(limit as usize)))
}

/// The oldest questions to a person that they have not answered, read or not.
pub fn unanswered(tx: &mut Tx, person: MemberId, limit: u32) -> Result<Vec<Seq>> {
    let sql = "SELECT seq FROM deliveries WHERE member_id = ?1 AND owes > 0 AND owes = 1 ORDER BY seq LIMIT ?2";
    tx.all(sql, &[&person, &limit], |row| row.next())
}

/// Lets through what the brake holds from one member to another.
pub fn lift_holds(tx: &mut Tx, from: MemberId, to: MemberId, now: Time) -> Result<()> {
    let sql = "UPDATE deliveries SET held_until = 0 WHERE member_id = ?2 AND held_until > 0 AND held_until > ?3 AND EXISTS (
                   SELECT 1 FROM messages m WHERE m.board_id = deliveries.board_id AND m.seq = deliveries.seq AND m.sender_id = ?1)";
    tx.execute(sql, &[&from, &to, &now]).map(drop)
}
