//! Inboxes. A row of `deliveries` is one message or notice in one member's inbox, and says how far it has got there.
//! Hooks and commands share these rows, so neither gives a member what the other already has.
//!
//! Several queries repeat a condition, as in `held_until > 0 AND held_until > :now`. The first half is that of a
//! partial index, which a database uses only if the query spells it out.

use super::agent::Member;
use super::change::Change;
use super::sql::{Column, Param, Row, Tx, Value, json, params};
use crate::api::{Quote, Result};
use crate::model::id::{BoardId, MemberId, PersonId};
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
        match i64::read(value)? {
            0 => Some(Addressed::ToAll),
            1 => Some(Addressed::Indirectly),
            2 => Some(Addressed::ByName),
            _ => None,
        }
    }
}

pub struct NewInboxRow<'a> {
    pub seq: Seq,
    pub member: &'a Member,
    pub weight: Weight,
    pub addressed: Addressed,
    pub is_question: bool,
    pub held_until: Time,
    pub notice: Option<NewNotice<'a>>,
}

/// A line from aboard itself about an event, which an inbox holds in place of a message.
#[derive(Clone, Copy)]
pub struct NewNotice<'a> {
    pub text: &'a str,
    pub task: Option<TaskRef>,
    /// The notice wakes nobody, whatever the mode.
    pub is_quiet: bool,
    /// It is true only for as long as its task stays as it is.
    pub lapses: bool,
    pub quote: Option<&'a Quote>,
}

impl NewNotice<'_> {
    /// One that is about no task.
    pub fn plain(text: &str) -> NewNotice<'_> {
        NewNotice { text, task: None, is_quiet: false, lapses: false, quote: None }
    }
}

/// One message or notice in one member's inbox.
pub struct InboxRow {
    pub seq: Seq,
    pub member: MemberId,
    pub weight: Weight,
    pub addressed: Addressed,
    /// A question that its recipient may still be working on.
    pub is_open_question: bool,
    /// The loop brake holds it back until then.
    pub held_until: Time,
    /// The session or command that last claimed it. Nobody else is given it before `lease_until`.
    pub holder: Option<String>,
    pub lease_until: Time,
    /// When it was claimed, which does not prove that it arrived.
    pub handed_at: Option<Time>,
    pub redelivered: bool,
    pub received_at: Option<Time>,
    pub answered_at: Option<Time>,
    pub notice: Option<String>,
    pub task: Option<TaskRef>,
    pub is_quiet: bool,
    pub quote: Option<Quote>,
    /// None for a notice.
    pub origin: Option<Origin>,
}

/// Who sent a delivery's message, and what can be said of the message without reading its body.
#[derive(Clone)]
pub struct Origin {
    pub name: Name,
    pub kind: MemberKind,
    pub person: PersonId,
    pub urgent: bool,
    pub bytes: u32,
}

// The values of the column `owes`, which says whether the member owes an answer.
const OWES_NOTHING: i64 = 0;
/// The member may still be working on its answer.
const OWES_ANSWER: i64 = 1;
/// The member has gone idle or away without answering.
const OWES_LAPSED_ANSWER: i64 = 2;

const SELECT: &str = "
    SELECT d.seq, d.member_id, d.weight, d.addressed, d.owes, d.held_until, d.holder, d.lease_until, d.handed_at,
           d.redelivered, d.received_at, d.answered_at, d.notice, d.task, d.quiet, d.quote,
           s.name AS sender_name, s.kind AS sender_kind, s.person_id AS senders_person, m.urgent, m.bytes
    FROM deliveries d LEFT JOIN messages m ON m.board_id = d.board_id AND m.seq = d.seq AND d.notice IS NULL
                      LEFT JOIN members s ON s.id = m.sender_id";
const ONE_DELIVERY: &str = "board_id = :board AND seq = :seq AND member_id = :member";

fn read(row: &mut Row) -> Result<InboxRow> {
    Ok(InboxRow {
        seq: row.get("seq")?,
        member: row.get("member_id")?,
        weight: row.get("weight")?,
        addressed: row.get("addressed")?,
        is_open_question: row.get::<i64>("owes")? == OWES_ANSWER,
        held_until: row.get("held_until")?,
        holder: row.get("holder")?,
        lease_until: row.get("lease_until")?,
        handed_at: row.get("handed_at")?,
        redelivered: row.get("redelivered")?,
        received_at: row.get("received_at")?,
        answered_at: row.get("answered_at")?,
        notice: row.get("notice")?,
        task: row.get("task")?,
        is_quiet: row.get("quiet")?,
        quote: row.optional_json("quote")?,
        origin: read_origin(row)?,
    })
}

fn read_origin(row: &mut Row) -> Result<Option<Origin>> {
    let Some(name) = row.get("sender_name")? else { return Ok(None) };
    Ok(Some(Origin {
        name,
        kind: row.get("sender_kind")?,
        person: row.get("senders_person")?,
        urgent: row.get("urgent")?,
        bytes: row.get("bytes")?,
    }))
}

impl InboxRow {
    /// A message's row, as [`insert`] has just stored it.
    pub fn of_new_message(new: &NewInboxRow, origin: Origin) -> InboxRow {
        InboxRow {
            seq: new.seq,
            member: new.member.id,
            weight: new.weight,
            addressed: new.addressed,
            is_open_question: new.is_question,
            held_until: new.held_until,
            holder: None,
            lease_until: Time(0),
            handed_at: None,
            redelivered: false,
            received_at: None,
            answered_at: None,
            notice: None,
            task: None,
            is_quiet: false,
            quote: None,
            origin: Some(origin),
        }
    }
}

pub fn has(tx: &mut Tx, member: &Member, seq: Seq) -> Result<bool> {
    let sql = format!("SELECT seq FROM deliveries WHERE {ONE_DELIVERY}");
    Ok(tx.first(&sql, params![board = member.board, seq, member = member.id], |_| Ok(()))?.is_some())
}

/// Changes nothing if the member's inbox already has that number.
pub fn insert(tx: &mut Tx, new: &NewInboxRow) -> Result<()> {
    let sql =
        "INSERT INTO deliveries (board_id, seq, member_id, weight, addressed, owes, held_until, notice, task, quiet,
                                lapses, quote)
               VALUES (:board, :seq, :member, :weight, :addressed, :owes, :held_until, :notice, :task, :quiet,
                       :lapses, :quote)
               ON CONFLICT DO NOTHING";
    let params = params![
        board = new.member.board,
        seq = new.seq,
        member = new.member.id,
        weight = new.weight,
        addressed = new.addressed,
        owes = if new.is_question { OWES_ANSWER } else { OWES_NOTHING },
        held_until = new.held_until,
        notice = new.notice.map(|notice| notice.text),
        task = new.notice.and_then(|notice| notice.task),
        quiet = new.notice.is_some_and(|notice| notice.is_quiet),
        lapses = new.notice.is_some_and(|notice| notice.lapses),
        quote = new.notice.and_then(|notice| notice.quote).map(json).transpose()?,
    ];
    tx.execute(sql, params)
}

pub fn find(tx: &mut Tx, member: &Member, seq: Seq) -> Result<Option<InboxRow>> {
    let sql = format!("{SELECT} WHERE d.board_id = :board AND d.seq = :seq AND d.member_id = :member");
    tx.first(&sql, params![board = member.board, seq, member = member.id], read)
}

/// The deliveries of one event, in every inbox that has it.
pub fn of_event(tx: &mut Tx, board: BoardId, seq: Seq) -> Result<Vec<InboxRow>> {
    let sql = format!("{SELECT} WHERE d.board_id = :board AND d.seq = :seq ORDER BY d.member_id");
    tx.all(&sql, params![board, seq], read)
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
    order: UnreadOrder,
    limit: u32,
    now: Time,
) -> Result<Vec<InboxRow>> {
    let filter_and_order = match order {
        UnreadOrder::Oldest => "ORDER BY d.seq",
        UnreadOrder::Newest => "ORDER BY d.seq DESC",
        UnreadOrder::OldestAllowedToWake if member.others == Others::Hold => {
            "AND d.quiet = 0 AND (s.id IS NULL OR s.kind = 'person'
                 OR s.person_id = (SELECT person_id FROM members WHERE id = :member)) ORDER BY d.seq"
        }
        UnreadOrder::OldestAllowedToWake => "AND d.quiet = 0 ORDER BY d.seq",
    };
    let sql = format!(
        "{SELECT} WHERE d.member_id = :member AND d.weight = :weight AND d.received_at IS NULL
         AND d.held_until <= :now AND d.lease_until <= :now {filter_and_order} LIMIT :limit"
    );
    tx.all(&sql, params![member = member.id, weight, now, limit], read)
}

/// What the loop brake holds, soonest to be let through first.
pub fn braked(tx: &mut Tx, member: MemberId, limit: u32, now: Time) -> Result<Vec<InboxRow>> {
    let sql = format!(
        "{SELECT} WHERE d.member_id = :member AND d.held_until > 0 AND d.held_until > :now
         ORDER BY d.held_until LIMIT :limit"
    );
    tx.all(&sql, params![member, now, limit], read)
}

/// What some hook or command has claimed and not yet acknowledged.
pub fn leased(tx: &mut Tx, member: MemberId, limit: u32, now: Time) -> Result<Vec<InboxRow>> {
    let sql =
        format!("{SELECT} WHERE d.member_id = :member AND d.lease_until > 0 AND d.lease_until > :now LIMIT :limit");
    tx.all(&sql, params![member, now, limit], read)
}

/// The cost of this grows with the count, so it is asked only when a list has overflowed.
pub fn count_unread(tx: &mut Tx, member: MemberId, weight: Weight) -> Result<usize> {
    let sql = "SELECT COUNT(*) AS count FROM deliveries
               WHERE member_id = :member AND weight = :weight AND received_at IS NULL";
    let count: u32 = tx.one(sql, params![member, weight], |row| row.get("count"))?;
    Ok(count as usize)
}

/// Deletes the oldest of the unread ambient deliveries that nobody has under a lease, and counts them.
pub fn delete_unread_ambient(tx: &mut Tx, member: MemberId, limit: u32, now: Time) -> Result<u64> {
    let is_meant = "member_id = :member AND weight = :weight AND received_at IS NULL AND lease_until <= :now";
    let sql = format!(
        "DELETE FROM deliveries WHERE {is_meant} AND seq <= (
             SELECT MAX(seq) FROM (SELECT seq FROM deliveries WHERE {is_meant} ORDER BY seq LIMIT :limit) oldest)"
    );
    tx.execute_and_count(&sql, params![member, weight = Weight::Ambient, limit, now])
}

/// Deletes the notices that a change to their task has made untrue, if nobody has been handed them. Gives their members.
pub fn withdraw_lapsed(tx: &mut Tx, board: BoardId, task: TaskRef) -> Result<Vec<MemberId>> {
    // `+ 0` keeps SQLite from walking all of the board's rows by their primary key.
    let sql = "DELETE FROM deliveries
               WHERE board_id + 0 = :board AND task = :task AND lapses = 1 AND received_at IS NULL AND handed_at IS NULL
               RETURNING member_id";
    let members: Vec<MemberId> = tx.execute_returning(sql, params![board, task], |row| row.get("member_id"))?;
    for &member in &members {
        tx.announce(Change::Seat { board, member });
    }
    Ok(members)
}

/// Deletes a member's waking notices that begin with this text, if nobody has been handed them.
pub fn withdraw_notices_starting(tx: &mut Tx, member: &Member, start: &str) -> Result<()> {
    // The length is a literal, since PostgreSQL's `substr` takes no BIGINT.
    let sql = format!(
        "DELETE FROM deliveries WHERE member_id = :member AND weight = :weight AND received_at IS NULL
         AND handed_at IS NULL AND substr(notice, 1, {}) = :start",
        start.chars().count()
    );
    if tx.execute_and_count(&sql, params![member = member.id, weight = Weight::Concerns, start])? > 0 {
        tx.announce(Change::Seat { board: member.board, member: member.id });
    }
    Ok(())
}

/// The unread replies to a message, and any notice about it.
pub fn unread_about(tx: &mut Tx, member: &Member, seq: Seq) -> Result<Vec<InboxRow>> {
    let sql = "SELECT seq FROM messages WHERE board_id = :board AND reply_to = :seq ORDER BY seq";
    let replies: Vec<Seq> = tx.all(sql, params![board = member.board, seq], |row| row.get("seq"))?;
    let mut unread = Vec::new();
    for seq in std::iter::once(seq).chain(replies) {
        if let Some(delivery) = find(tx, member, seq)?
            && delivery.received_at.is_none()
        {
            unread.push(delivery);
        }
    }
    Ok(unread)
}

/// Stores who has claimed a delivery, and until when.
pub fn lease(tx: &mut Tx, member: &Member, delivery: &InboxRow) -> Result<()> {
    let InboxRow { seq, holder, lease_until, handed_at, redelivered, .. } = delivery;
    let sql = format!(
        "UPDATE deliveries
         SET holder = :holder, lease_until = :lease_until, handed_at = :handed_at, redelivered = :redelivered
         WHERE {ONE_DELIVERY}"
    );
    let params = params![board = member.board, seq, member = member.id, holder, lease_until, handed_at, redelivered];
    tx.execute(&sql, params)
}

/// Moves the end of all of a holder's leases. `Time(0)` ends them.
pub fn extend_leases(tx: &mut Tx, member: MemberId, holder: &str, until: Time) -> Result<()> {
    let sql = "UPDATE deliveries SET lease_until = :until
               WHERE member_id = :member AND lease_until > 0 AND holder = :holder";
    tx.execute(sql, params![member, holder, until])
}

pub fn mark_received(tx: &mut Tx, member: &Member, seq: Seq, now: Time) -> Result<()> {
    let sql = format!("UPDATE deliveries SET received_at = :now, lease_until = 0, held_until = 0 WHERE {ONE_DELIVERY}");
    tx.execute(&sql, params![board = member.board, seq, member = member.id, now])
}

pub fn mark_unread(tx: &mut Tx, member: &Member, seq: Seq) -> Result<()> {
    let sql = format!("UPDATE deliveries SET received_at = NULL, redelivered = 1 WHERE {ONE_DELIVERY}");
    tx.execute(&sql, params![board = member.board, seq, member = member.id])
}

pub fn mark_answered(tx: &mut Tx, member: &Member, seq: Seq, now: Time) -> Result<()> {
    let sql = format!(
        "UPDATE deliveries SET answered_at = COALESCE(answered_at, :now), owes = {OWES_NOTHING} WHERE {ONE_DELIVERY}"
    );
    tx.execute(&sql, params![board = member.board, seq, member = member.id, now])
}

/// Notes that a member is no longer working on its open questions, and gives their numbers.
pub fn lapse_questions(tx: &mut Tx, member: MemberId, unread_too: bool) -> Result<Vec<Seq>> {
    let only_received = if unread_too { "" } else { "AND received_at IS NOT NULL" };
    let sql = format!(
        "UPDATE deliveries SET owes = {OWES_LAPSED_ANSWER}
         WHERE member_id = :member AND owes > 0 AND owes = {OWES_ANSWER} {only_received} RETURNING seq"
    );
    tx.execute_returning(&sql, params![member], |row| row.get("seq"))
}

/// The newest questions that a member has received and not answered, oldest first.
pub fn owed(tx: &mut Tx, member: MemberId, limit: u32) -> Result<Vec<Seq>> {
    let sql = "SELECT seq FROM deliveries
               WHERE member_id = :member AND owes > 0 AND owes = :owes AND received_at IS NOT NULL
               ORDER BY seq DESC LIMIT :limit";
    let mut seqs: Vec<Seq> = Vec::new();
    // The index is in order of `seq` only within one value of `owes`, so each is asked for by itself.
    for owes in [OWES_ANSWER, OWES_LAPSED_ANSWER] {
        let newest: Vec<Seq> = tx.all(sql, params![member, owes, limit], |row| row.get("seq"))?;
        seqs.extend(newest);
    }
    seqs.sort_unstable();
    let surplus = seqs.len().saturating_sub(limit as usize);
    Ok(seqs.split_off(surplus))
}

/// The oldest questions to a person that they have not answered, read or not.
pub fn unanswered(tx: &mut Tx, person: MemberId, limit: u32) -> Result<Vec<Seq>> {
    let sql = format!(
        "SELECT seq FROM deliveries WHERE member_id = :person AND owes > 0 AND owes = {OWES_ANSWER}
         ORDER BY seq LIMIT :limit"
    );
    tx.all(&sql, params![person, limit], |row| row.get("seq"))
}

/// Lets through what the brake holds from one member to another.
pub fn lift_holds(tx: &mut Tx, from: MemberId, to: MemberId, now: Time) -> Result<()> {
    let sql = "UPDATE deliveries SET held_until = 0
               WHERE member_id = :to AND held_until > 0 AND held_until > :now AND :from = COALESCE(
                   (SELECT sender_id FROM messages m WHERE m.board_id = deliveries.board_id AND m.seq = deliveries.seq),
                   (SELECT actor_id FROM events e WHERE e.board_id = deliveries.board_id AND e.seq = deliveries.seq))";
    tx.execute(sql, params![from, to, now])
}
