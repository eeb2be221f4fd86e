//! The schema, as one numbered list. A released migration is never edited.

use crate::api::{Code, Error, Result};

const MIGRATIONS: [&str; 1] = [include_str!("migrations/001_boards.sql")];

pub const VERSION: i64 = MIGRATIONS.len() as i64;

/// The SQL that brings a database from `version` to the present, with a driver's words in its blanks.
pub fn from(version: i64, id: &str, clustered: &str) -> Result<String> {
    let missing = usize::try_from(version).ok().and_then(|version| MIGRATIONS.get(version..)).ok_or_else(|| {
        let message = format!(
            "The database has format {version}, and this aboard knows formats up to {VERSION}. It was left as it is."
        );
        Error::new(Code::DatabaseNewer, message, "Install the newer aboard that wrote it.")
    })?;
    Ok(missing.concat().replace("{id}", id).replace("{clustered}", clustered))
}
