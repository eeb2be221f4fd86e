//! Messages and their reactions. A message is also an event in its board's record, under the same number; this table
//! holds it in a form that can be filtered and searched.

use super::rename::FORMER_HANDLE;
use super::search;
use super::sql::{Row, Slot, Tx, json, params};
use crate::api::{Author, Choice, Post, Result};
use crate::model::id::{BoardId, MemberId, PersonId};
use crate::model::message::{MemberKind, Target};
use crate::model::search::Query;
use crate::model::task::TaskRef;
use crate::model::{Name, Seq, Time};

const LARGEST_SEARCH_BATCH: u32 = 1000;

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
    /// A retraction empties the body, and no message is posted with an empty one.
    pub fn is_retracted(&self) -> bool {
        self.post.body.is_empty()
    }
}

/// The messages that one reader may see. Every query for messages takes one.
#[derive(Clone, Copy)]
pub struct Visibility {
    pub board: BoardId,
    /// Limits the reader to what this member sent or was sent, and what went to all. With None, it sees everything.
    pub only_for: Option<MemberId>,
}

impl Visibility {
    /// The SQL condition that the message with this alias is visible. It needs the parameter `:reader`.
    fn condition_on(self, alias: &str) -> String {
        match self.only_for {
            None => "TRUE".to_owned(),
            Some(_) => format!(
                "({alias}.to_all = 1 OR {alias}.sender_id = :reader OR EXISTS (
                     SELECT 1 FROM deliveries v WHERE v.board_id = {alias}.board_id AND v.seq = {alias}.seq
                     AND v.member_id = :reader AND v.notice IS NULL))"
            ),
        }
    }
}

/// Which of a board's messages to read, and from which end. Each filter that is set must hold.
#[derive(Clone, Copy)]
pub struct Range {
    pub after: Seq,
    pub before: Seq,
    /// Whether `limit` keeps the oldest of the messages, or else the newest.
    pub oldest_first: bool,
    pub limit: u32,
    pub from: Option<MemberId>,
    /// Sent to this member by name, role, mention or reply, and not only to all.
    pub addressed_to: Option<MemberId>,
    pub in_thread: Option<Seq>,
    pub of_task: Option<TaskRef>,
    pub with_replies: bool,
}

impl Range {
    fn has_filter(&self) -> bool {
        self.addressed_to.is_some()
            || self.from.is_some()
            || self.in_thread.is_some()
            || self.of_task.is_some()
            || self.with_replies
    }
}

const COLUMNS: &str = "
    m.seq, m.at, m.sender_id, s.person_id, s.name, s.kind, s.role, s.harness, p.handle, m.targets, m.body,
    m.reply_to, m.urgent, m.expects_reply, m.task, m.options, m.choice, m.thread, m.replies";
const JOIN_SENDER: &str = "JOIN members s ON s.id = m.sender_id JOIN people p ON p.id = s.person_id";

/// Reads [`COLUMNS`] and [`FORMER_HANDLE`].
fn read(row: &mut Row) -> Result<StoredMessage> {
    let mut message = StoredMessage {
        seq: row.get("seq")?,
        at: row.get("at")?,
        sender: row.get("sender_id")?,
        senders_person: row.get("person_id")?,
        post: read_post(row)?,
        thread: row.get("thread")?,
        replies: row.get("replies")?,
    };
    if let Some(handle) = row.get::<Option<Name>>("former_handle")? {
        let author = &mut message.post.from;
        if author.kind == MemberKind::Person {
            author.name = handle.clone();
        }
        author.owner = handle;
    }
    Ok(message)
}

fn read_post(row: &mut Row) -> Result<Post> {
    let from = Author {
        name: row.get("name")?,
        kind: row.get("kind")?,
        role: row.get("role")?,
        harness: row.get("harness")?,
        owner: row.get("handle")?,
    };
    let targets: String = row.get("targets")?;
    Ok(Post {
        from,
        to: targets.split(' ').map(Target::parse).collect::<Result<_, _>>()?,
        body: row.get("body")?,
        reply_to: row.get("reply_to")?,
        urgent: row.get("urgent")?,
        expects_reply: row.get("expects_reply")?,
        task: row.get("task")?,
        options: row.json("options")?,
        option: row.get("choice")?,
    })
}

/// Also counts a reply in its thread, and has the message indexed at the commit.
pub fn insert(tx: &mut Tx, board: BoardId, message: &StoredMessage) -> Result<()> {
    let post = &message.post;
    let targets: Vec<String> = post.to.iter().map(Target::to_string).collect();
    let sql = "INSERT INTO messages (board_id, seq, at, sender_id, reply_to, thread, urgent, expects_reply, to_all,
                                     bytes, targets, body, task, options, choice)
               VALUES (:board, :seq, :at, :sender, :reply_to, :thread, :urgent, :expects_reply, :to_all,
                       :bytes, :targets, :body, :task, :options, :choice)
               RETURNING id";
    let params = params![
        board,
        seq = message.seq,
        at = message.at,
        sender = message.sender,
        reply_to = post.reply_to,
        thread = message.thread,
        urgent = post.urgent,
        expects_reply = post.expects_reply,
        to_all = post.to.contains(&Target::All),
        bytes = post.text().len() as i64,
        targets = targets.join(" "),
        body = post.body,
        task = post.task,
        options = json(&post.options)?,
        choice = post.option,
    ];
    let id = tx.execute_returning_one(sql, params, |row| row.get("id"))?;
    tx.to_index.push((id, search::terms_of_body(board, &post.body)));
    if let Some(thread) = message.thread {
        let sql = "UPDATE messages SET replies = replies + 1 WHERE board_id = :board AND seq = :thread";
        tx.execute(sql, params![board, thread])?;
    }
    Ok(())
}

pub fn find(tx: &mut Tx, visibility: Visibility, seq: Seq) -> Result<Option<StoredMessage>> {
    let is_visible = visibility.condition_on("m");
    let sql = format!(
        "SELECT {COLUMNS}, {FORMER_HANDLE} FROM messages m {JOIN_SENDER}
         WHERE m.board_id = :board AND m.seq = :seq AND {is_visible}"
    );
    tx.first(&sql, params![board = visibility.board, reader = visibility.only_for, seq], read)
}

/// Gives the messages oldest first, whichever end they were taken from.
pub fn page(tx: &mut Tx, visibility: Visibility, range: &Range) -> Result<Vec<Slot<StoredMessage>>> {
    let mut messages = Vec::new();
    if visibility.only_for.is_none() || range.has_filter() {
        messages = select_range(tx, visibility, range, "")?;
    } else {
        // Each of the three ways to see a message has an index, so the cost does not grow with what is hidden.
        let sent = Range { from: visibility.only_for, ..*range };
        let received = Range { addressed_to: visibility.only_for, ..*range };
        messages.extend(select_range(tx, visibility, range, "AND m.to_all = 1")?);
        messages.extend(select_range(tx, visibility, &sent, "")?);
        messages.extend(select_range(tx, visibility, &received, "")?);
    }
    messages.sort_by_key(|message| message.number);
    messages.dedup_by_key(|message| message.number);
    let limit = range.limit as usize;
    if range.oldest_first {
        messages.truncate(limit);
        Ok(messages)
    } else {
        let surplus = messages.len().saturating_sub(limit);
        Ok(messages.split_off(surplus))
    }
}

fn select_range(
    tx: &mut Tx,
    visibility: Visibility,
    range: &Range,
    extra_condition: &str,
) -> Result<Vec<Slot<StoredMessage>>> {
    let Range { after, before, oldest_first, limit, from, addressed_to, in_thread, of_task, with_replies } = *range;
    // The table that the rows are ordered by leads the join, so that its index bounds the work. CROSS JOIN
    // tells SQLite so, and the `+ 0` below keeps PostgreSQL from turning the join round.
    let tables = if addressed_to.is_some() { "deliveries d CROSS JOIN messages m" } else { "messages m" };
    let seq = if addressed_to.is_some() { "d.seq" } else { "m.seq" };
    let is_visible = visibility.condition_on("m");
    let mut sql = format!(
        "SELECT {COLUMNS}, {FORMER_HANDLE} FROM {tables} {JOIN_SENDER}
         WHERE m.board_id = :board AND {seq} > :after AND {seq} < :before AND {is_visible} {extra_condition}"
    );
    if addressed_to.is_some() {
        sql += " AND m.seq = d.seq + 0 AND d.addressed > 0 AND d.member_id = :addressed_to";
    }
    if from.is_some() {
        sql += " AND m.sender_id = :from";
    }
    if in_thread.is_some() {
        sql += " AND m.thread = :in_thread";
    }
    if of_task.is_some() {
        sql += " AND m.task = :of_task";
    }
    if with_replies {
        sql += " AND m.replies > 0";
    }
    if with_replies && visibility.only_for.is_some() {
        let is_reply_visible = visibility.condition_on("r");
        sql += &format!(
            " AND EXISTS (
                  SELECT 1 FROM messages r WHERE r.board_id = :board AND r.thread = m.seq AND {is_reply_visible})"
        );
    }
    let direction = if oldest_first { "ASC" } else { "DESC" };
    sql += &format!(" ORDER BY {seq} {direction} LIMIT :limit");
    let Visibility { board, only_for: reader } = visibility;
    let params = params![board, reader, after, before, limit, from, addressed_to, in_thread, of_task];
    tx.page(&sql, params, |row| Ok(Some((row.get("seq")?, read(row)?))))
}

/// The messages that a query finds, newest first.
pub fn search(
    tx: &mut Tx,
    visibility: Visibility,
    query: &Query,
    from: Option<MemberId>,
    before: Option<Seq>,
    limit: u32,
) -> Result<Vec<Slot<StoredMessage>>> {
    let search::Syntax { message_id, has_all_terms } = search::syntax(tx.dialect());
    let is_visible = visibility.condition_on("m");
    // CROSS JOIN and each `+ 0` make the search index lead the join, and no index of the messages.
    let sql = format!(
        "SELECT {COLUMNS}, {FORMER_HANDLE} FROM search CROSS JOIN messages m {JOIN_SENDER}
         WHERE {has_all_terms} AND m.id = {message_id} + 0 AND {is_visible}
         AND m.sender_id = COALESCE(:from, m.sender_id) AND m.seq + 0 < :before
         ORDER BY {message_id} DESC LIMIT :batch_size"
    );
    let terms = search::terms_on_board(visibility.board, query.terms());
    let mut before = before.unwrap_or(Seq::MAX);
    let mut batch_size = limit;
    let mut found = Vec::new();
    loop {
        let mut seen = Vec::new();
        found.extend(tx.page(&sql, params![terms, reader = visibility.only_for, from, before, batch_size], |row| {
            let message = read(row)?;
            seen.push(message.seq);
            Ok(query.has_phrases_in(&message.post.body).then_some((message.seq, message)))
        })?);
        match seen.last() {
            Some(oldest) if seen.len() == batch_size as usize && found.len() < limit as usize => before = *oldest,
            _ => break,
        }
        // Each batch walks the index from its newest end, so there must be few of them.
        batch_size = (batch_size * 2).min(LARGEST_SEARCH_BATCH);
    }
    found.truncate(limit as usize);
    Ok(found)
}

/// How many messages follow the one that starts a thread.
pub fn count_replies(tx: &mut Tx, visibility: Visibility, thread: Seq) -> Result<i64> {
    let is_visible = visibility.condition_on("m");
    let sql = format!(
        "SELECT COUNT(*) AS count FROM messages m WHERE m.board_id = :board AND m.thread = :thread AND {is_visible}"
    );
    tx.one(&sql, params![board = visibility.board, reader = visibility.only_for, thread], |row| row.get("count"))
}

/// The members who have replied to a message, earliest first.
pub fn repliers(tx: &mut Tx, visibility: Visibility, seq: Seq) -> Result<Vec<MemberId>> {
    let is_visible = visibility.condition_on("m");
    let sql = format!(
        "SELECT m.sender_id FROM messages m WHERE m.board_id = :board AND m.reply_to = :seq AND {is_visible}
         ORDER BY m.seq LIMIT 200"
    );
    tx.all(&sql, params![board = visibility.board, reader = visibility.only_for, seq], |row| row.get("sender_id"))
}

/// The newest reply that chose one of a question's options.
pub fn choice(tx: &mut Tx, visibility: Visibility, question: Seq) -> Result<Option<Choice>> {
    let is_visible = visibility.condition_on("m");
    let sql = format!(
        "SELECT m.choice, s.name, m.seq FROM messages m JOIN members s ON s.id = m.sender_id
         WHERE m.board_id = :board AND m.reply_to = :question AND m.choice IS NOT NULL AND {is_visible}
         ORDER BY m.seq DESC LIMIT 1"
    );
    tx.first(&sql, params![board = visibility.board, reader = visibility.only_for, question], |row| {
        Ok(Choice { option: row.get("choice")?, by: row.get("name")?, seq: row.get("seq")? })
    })
}

/// A task's newest questions that nobody else has replied to and that are not retracted, oldest first.
pub fn open_questions(tx: &mut Tx, visibility: Visibility, task: TaskRef, limit: u32) -> Result<Vec<Seq>> {
    let is_visible = visibility.condition_on("m");
    let sql = format!(
        "SELECT m.seq FROM messages m
         WHERE m.board_id = :board AND m.task = :task AND m.expects_reply = 1 AND m.bytes > 0 AND {is_visible}
         AND NOT EXISTS (
             SELECT 1 FROM messages r WHERE r.board_id = :board AND r.reply_to = m.seq AND r.sender_id <> m.sender_id)
         ORDER BY m.seq DESC LIMIT :limit"
    );
    let params = params![board = visibility.board, reader = visibility.only_for, task, limit];
    let mut questions: Vec<Seq> = tx.all(&sql, params, |row| row.get("seq"))?;
    questions.reverse();
    Ok(questions)
}

/// Adds a member's reaction as made at a time, or with None takes it away. False if that changed nothing.
pub fn set_reaction(
    tx: &mut Tx,
    board: BoardId,
    seq: Seq,
    emoji: &str,
    member: MemberId,
    at: Option<Time>,
) -> Result<bool> {
    let sql = if at.is_some() {
        "INSERT INTO reactions (board_id, seq, emoji, member_id, at) VALUES (:board, :seq, :emoji, :member, :at)
         ON CONFLICT DO NOTHING"
    } else {
        "DELETE FROM reactions WHERE board_id = :board AND seq = :seq AND emoji = :emoji AND member_id = :member"
    };
    Ok(tx.execute_and_count(sql, params![board, seq, emoji, member, at])? > 0)
}

/// Each emoji and who gave it, earliest first.
pub fn reactions(tx: &mut Tx, board: BoardId, seq: Seq) -> Result<Vec<(String, Name)>> {
    let sql = "SELECT r.emoji, s.name FROM reactions r JOIN members s ON s.id = r.member_id
               WHERE r.board_id = :board AND r.seq = :seq ORDER BY r.at, r.member_id";
    tx.all(sql, params![board, seq], |row| Ok((row.get("emoji")?, row.get("name")?)))
}
