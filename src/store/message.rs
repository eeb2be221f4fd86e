use super::rename::{self, FORMER_HANDLES};
use super::sql::{Param, Row, json};
use super::{BoardId, PersonId, Tx};
use crate::api::{Author, Choice, Error, MemberId, Post, Result};
use crate::model::message::{MemberKind, Target};
use crate::model::task::TaskRef;
use crate::model::{Name, Seq, Time, search};

#[derive(Clone)]
pub struct StoredMessage {
    pub seq: Seq,
    pub at: Time,
    pub sender: MemberId,
    pub senders_person: PersonId,
    pub post: Post,
    /// The message that its thread starts with, if it is a reply.
    pub thread: Option<Seq>,
    pub replies: i64,
}

impl StoredMessage {
    /// No message is posted empty.
    pub fn is_retracted(&self) -> bool {
        self.post.body.is_empty()
    }
}

/// The messages that one reader may see. Every query for messages takes one.
#[derive(Clone, Copy)]
pub struct Visibility {
    pub board: BoardId,
    /// Only what this member sent, or was sent, or what went to all.
    pub only_for: Option<MemberId>,
}

impl Visibility {
    /// A condition on `m`, with the reader in `?2`.
    fn condition(self) -> &'static str {
        match self.only_for {
            None => "m.sender_id <> ?2",
            Some(_) => {
                "(m.to_all = 1 OR m.sender_id = ?2 OR EXISTS (SELECT 1 FROM deliveries v
                  WHERE v.board_id = m.board_id AND v.seq = m.seq AND v.member_id = ?2 AND v.notice IS NULL))"
            }
        }
    }

    /// No member has the id 0.
    fn reader(self) -> MemberId {
        self.only_for.unwrap_or(MemberId::NOBODY)
    }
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
    pub of_task: Option<TaskRef>,
    pub with_replies: bool,
}

const COLUMNS: &str =
    "m.seq, m.at, m.sender_id, s.person_id, s.name, s.kind, s.role, s.harness, p.handle, m.targets, m.body,
                       m.reply_to, m.urgent, m.expects_reply, m.task, m.options, m.choice, m.thread, m.replies";
const AUTHOR: &str = "JOIN members s ON s.id = m.sender_id JOIN people p ON p.id = s.person_id";

/// Reads [`COLUMNS`], and then [`FORMER_HANDLES`].
fn read(row: &mut Row) -> Result<StoredMessage> {
    let mut stored = StoredMessage {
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
            task: row.next()?,
            options: row.json()?,
            option: row.next()?,
        },
        thread: row.next()?,
        replies: row.next()?,
    };
    if let Some(handle) = rename::handle_at(row.next()?, stored.seq)? {
        let author = &mut stored.post.from;
        if author.kind == MemberKind::Person {
            author.name = handle.clone();
        }
        author.owner = handle;
    }
    Ok(stored)
}

/// Each term carries its board, so that a search never reads another board's entries.
pub(super) fn board_terms(board: BoardId, terms: &[String]) -> String {
    terms.iter().map(|term| format!("{board}x{term}")).collect::<Vec<_>>().join(" ")
}

pub fn insert(tx: &mut Tx, board: BoardId, message: &StoredMessage) -> Result<()> {
    let StoredMessage { seq, at, sender, post, thread, .. } = message;
    let targets = post.to.iter().map(Target::to_string).collect::<Vec<_>>().join(" ");
    let sql =
        "INSERT INTO messages (board_id, seq, at, sender_id, reply_to, thread, urgent, expects_reply, to_all, bytes,
                                     targets, body, task, options, choice)
               VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15) RETURNING id";
    let Post { reply_to, urgent, expects_reply, body, task, option, .. } = post;
    let (to_all, bytes) = (post.to.contains(&Target::All), post.text().len() as i64);
    #[rustfmt::skip]
    let id = tx.one(sql, &[
        &board, seq, at, sender, reply_to, thread, urgent, expects_reply, &to_all, &bytes, &targets, body, task,
        &json(&post.options)?, option,
    ], |row| row.next())?;
    tx.to_index.push((id, board_terms(board, &search::terms(body))));
    if let Some(thread) = thread {
        tx.execute("UPDATE messages SET replies = replies + 1 WHERE board_id = ?1 AND seq = ?2", &[&board, thread])?;
    }
    Ok(())
}

pub fn find(tx: &mut Tx, sight: Visibility, seq: Seq) -> Result<Option<StoredMessage>> {
    let visible = sight.condition();
    let sql = format!(
        "SELECT {COLUMNS}, {FORMER_HANDLES} FROM messages m {AUTHOR}
         WHERE m.board_id = ?1 AND m.seq = ?3 AND {visible}"
    );
    tx.first(&sql, &[&sight.board, &sight.reader(), &seq], read)
}

/// Oldest first, whichever end they were taken from.
pub fn page(tx: &mut Tx, sight: Visibility, range: &Range) -> Result<Vec<StoredMessage>> {
    let is_narrow = range.addressed_to.or(range.from).is_some()
        || range.in_thread.is_some()
        || range.of_task.is_some()
        || range.with_replies;
    let mut messages = Vec::new();
    if sight.only_for.is_none() || is_narrow {
        messages = part_of_page(tx, sight, range, "")?;
    } else {
        // Each part has an index, so the cost does not grow with what the reader may not see.
        messages.extend(part_of_page(tx, sight, range, "AND m.to_all = 1")?);
        messages.extend(part_of_page(tx, sight, &Range { from: sight.only_for, ..*range }, "")?);
        messages.extend(part_of_page(tx, sight, &Range { addressed_to: sight.only_for, ..*range }, "")?);
    }
    messages.sort_by_key(|message| message.seq);
    messages.dedup_by_key(|message| message.seq);
    let surplus = messages.len().saturating_sub(range.limit as usize);
    messages.drain(if range.oldest_first { messages.len() - surplus..messages.len() } else { 0..surplus });
    Ok(messages)
}

fn part_of_page(tx: &mut Tx, sight: Visibility, range: &Range, also: &str) -> Result<Vec<StoredMessage>> {
    let (reader, visible) = (sight.reader(), sight.condition());
    let addressed_to = range.addressed_to.map(|member| member.0);
    let from = range.from.map(|member| member.0);
    let task = range.of_task.map(|task| i64::from(task.0));
    let mut params: Vec<&dyn Param> = vec![&sight.board, &reader, &range.after, &range.before, &range.limit];
    // The table that the rows are ordered by leads the join, so that its index bounds the work. CROSS JOIN
    // tells SQLite so, and `+ 0` keeps PostgreSQL from turning the join round.
    let (source, seq) = match &range.addressed_to {
        Some(_) => ("deliveries d CROSS JOIN messages m", "d.seq"),
        None => ("messages m", "m.seq"),
    };
    let mut sql = format!(
        "SELECT {COLUMNS}, {FORMER_HANDLES} FROM {source} {AUTHOR}
         WHERE m.board_id = ?1 AND {seq} > ?3 AND {seq} < ?4 AND {visible} {also}"
    );
    let filters = [
        (&addressed_to, "m.seq = d.seq + 0 AND d.addressed > 0 AND d.member_id"),
        (&from, "m.sender_id"),
        (&range.in_thread, "m.thread"),
        (&task, "m.task"),
    ];
    for (value, column) in filters.into_iter().filter(|(value, _)| value.is_some()) {
        params.push(value);
        sql += &format!(" AND {column} = ?{}", params.len());
    }
    if range.with_replies {
        sql += " AND m.replies > 0";
    }
    if range.with_replies && sight.only_for.is_some() {
        let visible = visible.replace("m.", "r.");
        sql +=
            &format!(" AND EXISTS (SELECT 1 FROM messages r WHERE r.board_id = ?1 AND r.thread = m.seq AND {visible})");
    }
    sql += &format!(" ORDER BY {seq} {} LIMIT ?5", if range.oldest_first { "ASC" } else { "DESC" });
    tx.all(&sql, &params, read)
}

/// Newest first.
pub fn search(
    tx: &mut Tx,
    sight: Visibility,
    terms: &[String],
    from: Option<MemberId>,
    before: Option<Seq>,
    limit: u32,
) -> Result<Vec<StoredMessage>> {
    let before = before.unwrap_or(Seq::MAX);
    let ((id, matches), visible) = (tx.driver.search_syntax(), sight.condition());
    let sql = format!(
        "SELECT {COLUMNS}, {FORMER_HANDLES} FROM search CROSS JOIN messages m {AUTHOR}
         WHERE {matches} AND m.id = {id} + 0
         AND {visible} AND m.sender_id = COALESCE(?3, m.sender_id) AND m.seq + 0 < ?5 ORDER BY {id} DESC LIMIT ?4"
    );
    tx.all(&sql, &[&board_terms(sight.board, terms), &sight.reader(), &from, &limit, &before], read)
}

/// How many messages follow the one that starts a thread.
pub fn count_replies(tx: &mut Tx, sight: Visibility, thread: Seq) -> Result<i64> {
    let sql =
        format!("SELECT COUNT(*) FROM messages m WHERE m.board_id = ?1 AND m.thread = ?3 AND {}", sight.condition());
    tx.one(&sql, &[&sight.board, &sight.reader(), &thread], |row| row.next())
}

/// Those who have replied to a message, earliest first.
pub fn repliers(tx: &mut Tx, sight: Visibility, seq: Seq) -> Result<Vec<MemberId>> {
    let sql = format!(
        "SELECT m.sender_id FROM messages m WHERE m.board_id = ?1 AND m.reply_to = ?3 AND {} ORDER BY m.seq LIMIT 200",
        sight.condition()
    );
    tx.all(&sql, &[&sight.board, &sight.reader(), &seq], |row| row.next())
}

pub fn choice(tx: &mut Tx, sight: Visibility, question: Seq) -> Result<Option<Choice>> {
    let sql = format!(
        "SELECT m.choice, s.name, m.seq FROM messages m JOIN members s ON s.id = m.sender_id
         WHERE m.board_id = ?1 AND m.reply_to = ?3 AND m.choice IS NOT NULL AND {} ORDER BY m.seq DESC LIMIT 1",
        sight.condition()
    );
    tx.first(&sql, &[&sight.board, &sight.reader(), &question], |row| {
        Ok(Choice { option: row.next()?, by: row.next()?, seq: row.next()? })
    })
}

/// A task's newest questions that nobody else has replied to, oldest first.
pub fn open_questions(tx: &mut Tx, sight: Visibility, task: TaskRef, limit: u32) -> Result<Vec<Seq>> {
    let sql = format!(
        "SELECT m.seq FROM messages m WHERE m.board_id = ?1 AND m.task = ?3 AND m.expects_reply = 1 AND m.bytes > 0
         AND {} AND NOT EXISTS (
             SELECT 1 FROM messages r WHERE r.board_id = ?1 AND r.reply_to = m.seq AND r.sender_id <> m.sender_id)
         ORDER BY m.seq DESC LIMIT ?4",
        sight.condition()
    );
    let newest_first = tx.all(&sql, &[&sight.board, &sight.reader(), &task, &limit], |row| row.next())?;
    Ok(newest_first.into_iter().rev().collect())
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
