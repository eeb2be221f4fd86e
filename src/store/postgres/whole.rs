//! Reading or replacing a whole database.

use super::connection::Connection;
use super::{Address, BEGIN_READING, feed, schema};
use crate::api::{Code, Error, Result};
use crate::store::sql::Driver;
use crate::store::transfer::{Table, Target};
use crate::store::{FeedEvent, migrate};

/// One moment of the database, for as long as this is kept.
pub fn snapshot(address: &Address) -> Result<impl Driver + use<>> {
    let mut connection = Connection::open(address)?;
    connection.script(&format!("{BEGIN_READING}; {}", schema::UNHURRIED))?;
    match schema::format(&mut connection)? {
        0 => Err(Error::new(Code::DatabaseMissing, format!("There is nothing in {address}."), "Check the URL.")),
        format => migrate::require_current(format).map(|()| connection),
    }
}

/// Writers wait for it, and readers see the old contents until its commit.
pub struct Loading(Connection);

impl Loading {
    pub fn begin(address: &Address) -> Result<Loading> {
        let mut connection = Connection::open(address)?;
        schema::begin_current(&mut connection)?;
        Ok(Loading(connection))
    }
}

impl Target for Loading {
    fn driver(&mut self) -> &mut dyn Driver {
        &mut self.0
    }

    fn empty_search_index(&mut self) -> Result<()> {
        self.0.script("DELETE FROM search").map(drop)
    }

    fn commit(&mut self, tables: &[Table]) -> Result<()> {
        for Table { name, .. } in tables.iter().filter(|table| table.numbers_its_rows) {
            // Only ever forwards, since a rollback does not undo it.
            let sequence = format!("pg_get_serial_sequence('{name}', 'id')");
            self.0.script(&format!("SELECT setval({sequence}, GREATEST(MAX(id), nextval({sequence}))) FROM {name}"))?;
        }
        let names: Vec<&str> = tables.iter().map(|table| &*table.name).collect();
        feed::record(&mut self.0, &FeedEvent::Missed)?;
        self.0.script(&format!("ANALYZE search, {}; NOTIFY aboard; COMMIT", names.join(", "))).map(drop)
    }
}
