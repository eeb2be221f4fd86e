//! PostgreSQL's failures, in our words.

use std::error::Error as _;

use tokio_postgres::error::{Severity, SqlState};

use crate::api::{Code, Error};
use crate::tls;

/// The first two characters of the codes for a transaction that was rolled back, a lack of resources, and a statement
/// that was cancelled.
const BUSY_CLASSES: [&str; 3] = ["40", "53", "57"];

/// Leaves out PostgreSQL's detail, which quotes rows.
pub fn describe(cause: &tokio_postgres::Error) -> String {
    if let Some(error) = cause.as_db_error() {
        return error.message().to_owned();
    }
    match cause.source() {
        Some(source) => format!("{cause}: {source}"),
        None => cause.to_string(),
    }
}

pub fn unreachable(cause: &tokio_postgres::Error) -> Error {
    let message = format!("The database cannot be reached: {}.", describe(cause));
    let hint = match io_cause(cause).and_then(tls::refusal) {
        Some(_) => "Name the certificate's authority with sslrootcert=FILE, and the host as the certificate does.",
        None => "Try again shortly. If it lasts, check PostgreSQL and its URL.",
    };
    Error::new(Code::DatabaseUnreachable, message, hint)
}

fn io_cause(cause: &tokio_postgres::Error) -> Option<&std::io::Error> {
    cause.source()?.downcast_ref()
}

/// Whether a connection that failed with TLS might succeed without, or the reverse: the handshake failed, or the
/// server turned it away for something other than the password. A refused certificate is final, unlike in libpq: going
/// on in plain text would send the password to the very server that failed the check.
pub fn may_depend_on_encryption(cause: &tokio_postgres::Error) -> bool {
    match cause.code() {
        _ if io_cause(cause).and_then(tls::refusal).is_some() => false,
        Some(code) => *code != SqlState::INVALID_PASSWORD,
        None => io_cause(cause).and_then(std::io::Error::get_ref).is_some_and(|inner| inner.is::<rustls::Error>()),
    }
}

/// Whether another transaction got in this one's way. A duplicate counts: a second try sees the row that won, and
/// refuses in the use case's own words.
pub fn is_lost_race(cause: &tokio_postgres::Error) -> bool {
    let races = [SqlState::T_R_DEADLOCK_DETECTED, SqlState::T_R_SERIALIZATION_FAILURE, SqlState::UNIQUE_VIOLATION];
    cause.code().is_some_and(|code| races.contains(code))
}

pub fn in_our_words(cause: &tokio_postgres::Error) -> Error {
    // Anything worse than an error ends the connection.
    let Some(error) = cause.as_db_error().filter(|error| error.parsed_severity() == Some(Severity::Error)) else {
        return unreachable(cause);
    };
    match error.code() {
        &SqlState::DISK_FULL => Error::disk_full("the database's disk is full"),
        &SqlState::CHARACTER_NOT_IN_REPERTOIRE => crate::model::Invalid::Nul("request").into(),
        // The connection has come to lead to a standby.
        &SqlState::READ_ONLY_SQL_TRANSACTION => unreachable(cause),
        &SqlState::LOCK_NOT_AVAILABLE => Error::database_busy(),
        code if BUSY_CLASSES.iter().any(|class| code.code().starts_with(class)) => {
            Error::new(Code::Overloaded, format!("The database is busy: {}.", error.message()), "Try again shortly.")
        }
        _ => Error::internal(format!("The database failed: {}.", error.message())),
    }
}
