//! Reading or replacing a whole database.

use super::address::Address;
use super::connection::{Connection, TransactionMode};
use super::{feed, schema};
use crate::api::{Code, Error, Result};
use crate::store::change::FeedEvent;
use crate::store::migrate;
use crate::store::sql::{Driver, OwnedValue, Replacement, Table, Tx};

/// A connection that sees one moment of the database, for as long as it is kept.
pub fn open_snapshot(address: &Address) -> Result<Connection> {
    let mut connection = Connection::open_first(address)?;
    connection.begin(TransactionMode::ReadOnly, schema::LIFT_LIMITS)?;
    let format = schema::format(&mut connection)?;
    if format == migrate::EMPTY_FORMAT {
        return Err(Error::new(Code::DatabaseMissing, format!("There is nothing in {address}."), "Check the URL."));
    }
    migrate::require_current(format)?;
    Ok(connection)
}

/// Writers wait for a replacement, and readers see the old contents until its commit.
pub struct PostgresReplacement(Connection);

impl PostgresReplacement {
    pub fn begin(address: &Address) -> Result<PostgresReplacement> {
        let mut connection = Connection::open_first(address)?;
        schema::begin_current(&mut connection)?;
        connection.run_script("SET CONSTRAINTS ALL DEFERRED")?;
        Ok(PostgresReplacement(connection))
    }
}

/// Text is always quoted, since an empty field without quotes is a null.
fn as_csv_field(value: &OwnedValue) -> String {
    match value {
        OwnedValue::Null => String::new(),
        OwnedValue::Int(number) => number.to_string(),
        OwnedValue::Text(text) => format!("\"{}\"", text.replace('"', "\"\"")),
    }
}

impl Replacement for PostgresReplacement {
    fn driver(&mut self) -> &mut dyn Driver {
        &mut self.0
    }

    fn insert_rows(&mut self, table: &Table, cells: &[OwnedValue]) -> Result<()> {
        let mut lines = String::new();
        for row in cells.chunks(table.columns.len()) {
            let fields: Vec<String> = row.iter().map(as_csv_field).collect();
            lines += &fields.join(",");
            lines.push('\n');
        }
        self.0.copy_in(&format!("COPY {} ({}) FROM STDIN (FORMAT csv)", table.name, table.quoted_columns()), lines)
    }

    fn commit(&mut self, tables: &[Table]) -> Result<()> {
        let connection = &mut self.0;
        connection.run_script("SET CONSTRAINTS ALL IMMEDIATE")?;
        for Table { name, .. } in tables.iter().filter(|table| table.has_generated_id) {
            // A sequence is only ever moved forwards, since a rollback does not move it back.
            let sequence = format!("pg_get_serial_sequence('{name}', 'id')");
            let sql = format!("SELECT setval({sequence}, GREATEST(MAX(id), nextval({sequence}))) FROM {name}");
            connection.run_script(&sql)?;
        }
        feed::record(&mut Tx::new(connection), &FeedEvent::Missed)?;
        let names: Vec<&str> = tables.iter().map(|table| table.name.as_str()).collect();
        connection.run_script(&format!("ANALYZE search, {}; NOTIFY aboard; COMMIT", names.join(", ")))
    }
}
