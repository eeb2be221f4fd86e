//! The full-text index, as a row for each term of each message.
//!
//! PostgreSQL's own indexes give matches in no order, so the newest twenty would cost as much as all of them.

pub const SCHEMA: &str =
    r#"CREATE TABLE search (term TEXT COLLATE "C" NOT NULL, id BIGINT NOT NULL, PRIMARY KEY (term, id));"#;

pub const INSERT: &str =
    "INSERT INTO search (term, id) SELECT unnest(string_to_array(?2, ' ')), ?1 ON CONFLICT DO NOTHING";

pub const DELETE: &str = "DELETE FROM search WHERE term = ANY (string_to_array(?2, ' ')) AND id = ?1";

/// Walks back through the term that has lately been rarest, and looks each of its messages up under the others.
pub const MATCHES: &str = "
    search.term = (
        SELECT word FROM unnest(string_to_array(?1, ' ')) word
        ORDER BY (SELECT s.id FROM search s WHERE s.term = word ORDER BY s.id DESC OFFSET 50 LIMIT 1) NULLS FIRST LIMIT 1
    ) AND (
        SELECT bool_and((SELECT 1 FROM search s WHERE s.term = word AND s.id = search.id) IS NOT NULL)
        FROM unnest(string_to_array(?1, ' ')) word
    )";
