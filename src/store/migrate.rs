//! The schema, as one numbered list. A released migration is never edited.

use crate::api::{Code, Error, Result};

const MIGRATIONS: [&str; 1] = [concat!(
    include_str!("migrations/001_boards.sql"),
    include_str!("migrations/001_work.sql"),
    include_str!("migrations/001_devices.sql")
)];

pub const VERSION: i64 = MIGRATIONS.len() as i64;

/// The SQL that brings a database from `version` to the present, with a driver's words in its blanks.
pub fn from(version: i64, id: &str, clustered: &str) -> Result<String> {
    let missing = usize::try_from(version).ok().and_then(|version| MIGRATIONS.get(version..));
    Ok(missing.ok_or_else(|| newer(version))?.concat().replace("{id}", id).replace("{clustered}", clustered))
}

/// For whoever must not migrate.
pub fn require_current(version: i64) -> Result<()> {
    match version {
        VERSION => Ok(()),
        ..VERSION => {
            let message = format!("The database has format {version}, which is older than this aboard's {VERSION}.");
            Err(Error::new(Code::DatabaseOlder, message, "Use the aboard that serves it, or serve it with this one."))
        }
        _ => Err(newer(version)),
    }
}

fn newer(version: i64) -> Error {
    let message = format!(
        "The database has format {version}, and this aboard knows formats up to {VERSION}. It was left as it is."
    );
    Error::new(Code::DatabaseNewer, message, "Install the newer aboard that wrote it.")
}
