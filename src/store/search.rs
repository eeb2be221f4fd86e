//! The full-text index of messages, which each database keeps in its own way in the table `search`.
//!
//! SQLite uses FTS5. PostgreSQL's own text indexes give matches in no order, so the newest twenty would cost as much as
//! all of them. There the index is a plain table, with a row for each term of each message.

use std::collections::BTreeSet;

use super::sql::{Dialect, Replacement, Table, Tx, params};
use crate::api::Result;
use crate::model::id::{BoardId, MessageId};

/// How a query that joins `search` is written for one database.
pub struct Syntax {
    /// The column that holds the message's id.
    pub message_id: &'static str,
    /// The condition that a row's message has all the terms in the parameter `:terms`.
    pub has_all_terms: &'static str,
}

/// Walks back through the term that has lately been rarest, and looks each of its messages up under the other terms.
const HAS_ALL_TERMS_ON_POSTGRES: &str = "
    search.term = (
        SELECT word FROM unnest(string_to_array(:terms, ' ')) word
        ORDER BY (SELECT s.id FROM search s WHERE s.term = word ORDER BY s.id DESC OFFSET 50 LIMIT 1) NULLS FIRST LIMIT 1
    ) AND (
        SELECT bool_and((SELECT 1 FROM search s WHERE s.term = word AND s.id = search.id) IS NOT NULL)
        FROM unnest(string_to_array(:terms, ' ')) word
    )";

pub fn syntax(dialect: Dialect) -> Syntax {
    match dialect {
        Dialect::Sqlite => Syntax { message_id: "search.rowid", has_all_terms: "search MATCH :terms" },
        Dialect::Postgres => Syntax { message_id: "search.id", has_all_terms: HAS_ALL_TERMS_ON_POSTGRES },
    }
}

/// Terms as the index holds them, between spaces. Each begins with its board's id, so that a search never reads
/// another board's entries.
pub fn terms_on_board(board: BoardId, terms: &BTreeSet<String>) -> String {
    let prefixed: Vec<String> = terms.iter().map(|term| format!("{board}x{term}")).collect();
    prefixed.join(" ")
}

pub fn terms_of_body(board: BoardId, body: &str) -> String {
    terms_on_board(board, &crate::model::search::terms(body))
}

/// The index as a table to be filled. Its first column holds all of a message's terms on SQLite, and one on PostgreSQL.
pub fn table(dialect: Dialect) -> Table {
    let columns = match dialect {
        Dialect::Sqlite => ["terms", "rowid"],
        Dialect::Postgres => ["term", "id"],
    };
    Table { name: "search".into(), columns: columns.map(String::from).into(), has_generated_id: false }
}

fn add(tx: &mut Tx, message: MessageId, terms: &str) -> Result<()> {
    let sql = match tx.dialect() {
        Dialect::Sqlite => "INSERT INTO search (rowid, terms) VALUES (:message, :terms)",
        Dialect::Postgres => {
            "INSERT INTO search (term, id) SELECT unnest(string_to_array(:terms, ' ')), :message ON CONFLICT DO NOTHING"
        }
    };
    tx.execute(sql, params![message, terms])
}

fn remove(tx: &mut Tx, message: MessageId, terms: &str) -> Result<()> {
    let sql = match tx.dialect() {
        Dialect::Sqlite => "INSERT INTO search (search, rowid, terms) VALUES ('delete', :message, :terms)",
        Dialect::Postgres => "DELETE FROM search WHERE term = ANY (string_to_array(:terms, ' ')) AND id = :message",
    };
    tx.execute(sql, params![message, terms])
}

/// Empties the index, and has `fill` fill it.
///
/// PostgreSQL builds a key many times faster than it adds to one. Searches wait from here until the commit.
pub fn rebuild(to: &mut dyn Replacement, fill: impl FnOnce(&mut dyn Replacement) -> Result<()>) -> Result<()> {
    if to.driver().dialect() == Dialect::Sqlite {
        to.driver().run_script("INSERT INTO search (search) VALUES ('delete-all')")?;
        return fill(to);
    }
    to.driver().run_script("TRUNCATE search; ALTER TABLE search DROP CONSTRAINT search_pkey")?;
    fill(to)?;
    to.driver().run_script("ALTER TABLE search ADD CONSTRAINT search_pkey PRIMARY KEY (term, id)")
}

/// Makes the changes to the index that a transaction has put off until just before its commit.
pub fn apply_pending(tx: &mut Tx) -> Result<()> {
    for (message, terms) in std::mem::take(&mut tx.to_index) {
        add(tx, message, &terms)?;
    }
    // Removals come last, since one commit may both post a message and retract it.
    for (message, terms) in std::mem::take(&mut tx.to_unindex) {
        remove(tx, message, &terms)?;
    }
    Ok(())
}
