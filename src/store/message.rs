use super::board::Board;
use super::sql::{Param, Row};
use super::{BoardId, PersonId, Tx};
use crate::api::{Author, Error, MemberId, Post, Result};
use crate::model::message::Target;
use crate::model::{Name, Seq, Time, search};

#[derive(Clone)]
pub struct Stored {
    pub seq: Seq,
    pub at: Time,
    pub sender: MemberId,
    pub senders_person: PersonId,
    pub post: Post,
    /// The message that its thread starts with, if it is a reply.
    pub thread: Option<Seq>,
    pub replies: i64,
}

/// Which of a board's messages, and from which end.
#[derive(Clone, Copy)]
pub struct Range {
    pub after: Seq,
    pub before: Seq,
    pub oldest_first: bool,
    pub limit: u32,
    pub from: Option<MemberId>,
    pub addressed_to: Option<MemberId>,
    pub in_thread: Option<Seq>,
    pub with_replies: bool,
}

const COLUMNS: &str =
    "m.seq, m.at, m.sender_id, s.person_id, s.name, s.kind, s.role, s.harness, p.handle, m.targets, m.body,
                       m.reply_to, m.urgent, m.expects_reply, m.thread, m.replies";
const AUTHOR: &str = "JOIN members s ON s.id = m.sender_id JOIN people p ON p.id = s.person_id";

fn read(row: &mut Row) -> Result<Stored> {
    Ok(Stored {
        seq: row.next()?,
        at: row.next()?,
        sender: row.next()?,
        senders_person: row.next()?,
        post: Post {
            from: Author {
                name: row.next()?,
                kind: row.next()?,
                role: row.next()?,
                harness: row.next()?,
                owner: row.next()?,
            },
            to: row.next::<String>()?.split(' ').map(Target::parse).collect::<Result<_, _>>().map_err(Error::from)?,
            body: row.next()?,
            reply_to: row.next()?,
            urgent: row.next()?,
            expects_reply: row.next()?,
        },
        thread: row.next()?,
        replies: row.next()?,
    })
}

/// Each term carries its board, so that a search never reads another board's entries.
fn board_terms(board: BoardId, terms: &[String]) -> String {
    terms.iter().map(|term| format!("{board}x{term}")).collect::<Vec<_>>().join(" ")
}

pub fn insert(tx: &mut Tx, board: BoardId, message: &Stored) -> Result<()> {
    let Stored { seq, at, sender, post, thread, .. } = message;
    let targets = post.to.iter().map(Target::to_string).collect::<Vec<_>>().join(" ");
    let sql = "INSERT INTO messages (board_id, seq, at, sender_id, reply_to, thread, urgent, expects_reply, bytes, targets, body)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11) RETURNING id";
    let Post { reply_to, urgent, expects_reply, body, .. } = post;
    let bytes = body.len() as i64;
    let id = tx.one(
        sql,
        &[&board, seq, at, sender, reply_to, thread, urgent, expects_reply, &bytes, &targets, body],
        |row| row.next(),
    )?;
    tx.to_index.push((id, board_terms(board, &search::terms(body))));
    if let Some(thread) = thread {
        tx.execute("UPDATE messages SET replies = replies + 1 WHERE board_id = ?1 AND seq = ?2", &[&board, thread])?;
    }
    Ok(())
}

pub fn find(tx: &mut Tx, board: BoardId, seq: Seq) -> Result<Option<Stored>> {
    tx.first(
        &format!("SELECT {COLUMNS} FROM messages m {AUTHOR} WHERE m.board_id = ?1 AND m.seq = ?2"),
        &[&board, &seq],
        read,
    )
}

/// Oldest first, whichever end they were taken from.
pub fn page(tx: &mut Tx, board: &Board, range: &Range) -> Result<Vec<Stored>> {
    let mut params: Vec<&dyn Param> = vec![&board.id, &range.after, &range.before, &range.limit];
    // The table that the rows are ordered by leads the join, so that its index bounds the work.
    let (source, seq) = match &range.addressed_to {
        Some(_) => ("deliveries d CROSS JOIN messages m", "d.seq"),
        None => ("messages m", "m.seq"),
    };
    let mut sql =
        format!("SELECT {COLUMNS} FROM {source} {AUTHOR} WHERE m.board_id = ?1 AND {seq} > ?2 AND {seq} < ?3");
    let filters = [
        (&range.addressed_to, "m.seq = d.seq AND d.addressed > 0 AND d.member_id"),
        (&range.from, "m.sender_id"),
        (&range.in_thread, "m.thread"),
    ];
    for (value, column) in filters.into_iter().filter(|(value, _)| value.is_some()) {
        params.push(value);
        sql += &format!(" AND {column} = ?{}", params.len());
    }
    if range.with_replies {
        sql += " AND m.replies > 0";
    }
    sql += &format!(" ORDER BY {seq} {} LIMIT ?4", if range.oldest_first { "ASC" } else { "DESC" });
    let mut messages = tx.all(&sql, &params, read)?;
    messages.sort_by_key(|message| message.seq);
    Ok(messages)
}

/// Newest first.
pub fn search(tx: &mut Tx, board: &Board, terms: &[String], from: Option<MemberId>, limit: u32) -> Result<Vec<Stored>> {
    let (id, matches) = tx.driver.search_syntax();
    let sql = format!(
        "SELECT {COLUMNS} FROM search CROSS JOIN messages m {AUTHOR}
         WHERE {matches} AND m.id = {id} AND m.sender_id = COALESCE(?2, m.sender_id) ORDER BY {id} DESC LIMIT ?3"
    );
    tx.all(&sql, &[&board_terms(board.id, terms), &from, &limit], read)
}

/// Those who have replied to a message, earliest first.
pub fn repliers(tx: &mut Tx, board: BoardId, seq: Seq) -> Result<Vec<MemberId>> {
    let sql = "SELECT sender_id FROM messages WHERE board_id = ?1 AND reply_to = ?2 ORDER BY seq LIMIT 200";
    tx.all(sql, &[&board, &seq], |row| row.next())
}

/// False if that changed nothing.
pub fn set_reaction(
    tx: &mut Tx,
    board: BoardId,
    seq: Seq,
    emoji: &str,
    member: MemberId,
    at: Option<Time>,
) -> Result<bool> {
    let changed = match at {
        Some(at) => tx.execute(
            "INSERT INTO reactions (board_id, seq, emoji, member_id, at) VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT DO NOTHING",
            &[&board, &seq, &emoji, &member, &at],
        ),
        None => tx.execute(
            "DELETE FROM reactions WHERE board_id = ?1 AND seq = ?2 AND emoji = ?3 AND member_id = ?4",
            &[&board, &seq, &emoji, &member],
        ),
    };
    Ok(changed? > 0)
}

/// Each emoji and who gave it, earliest first.
pub fn reactions(tx: &mut Tx, board: BoardId, seq: Seq) -> Result<Vec<(String, Name)>> {
    let sql = "SELECT r.emoji, s.name FROM reactions r JOIN members s ON s.id = r.member_id
               WHERE r.board_id = ?1 AND r.seq = ?2 ORDER BY r.at, r.member_id";
    tx.all(sql, &[&board, &seq], |row| Ok((row.next()?, row.next()?)))
}
