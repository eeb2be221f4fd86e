//! One connection: our SQL in PostgreSQL's spelling, and its failures in ours.

use std::collections::HashMap;
use std::error::Error as _;
use std::sync::LazyLock;

use postgres::error::{Severity, SqlState};
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{ToSql, Type};
use postgres::{Client, SimpleQueryMessage, Statement};
use regex_lite::{Captures, Regex};

use super::{Address, search};
use crate::api::{Code, Error, Result};
use crate::store::sql::{Columns, Driver, Params, Value};

/// Weaker than FOR UPDATE only in letting foreign keys be checked meanwhile.
const ROW_LOCK: &str = "FOR NO KEY UPDATE";
const STATEMENTS_KEPT: usize = 512;

/// A replica that freezes must not keep its locks, and an acknowledged write must be on disk. Every query of ours
/// is written to walk an index, and the planner is held to that, since its statistics lag behind a growing board.
const SESSION: &str = "
    SET idle_in_transaction_session_timeout = '10s';
    SET statement_timeout = '30s';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off';
    SET plan_cache_mode = force_generic_plan;
    SET jit = off;
    SET enable_seqscan = off;
    SET enable_bitmapscan = off;
    SET enable_sort = off;
    SET enable_hashjoin = off;
    SET enable_mergejoin = off;
    SET enable_material = off;
    SET join_collapse_limit = 1";

pub struct Connection {
    pub client: Client,
    statements: HashMap<(String, Vec<Option<Type>>), Statement>,
    /// Whether the transaction holds a lock under which it may write.
    pub may_write: bool,
    /// The transaction lost a race, or would have written with no lock.
    pub must_be_alone: bool,
    /// After a failed statement PostgreSQL answers COMMIT by rolling back, and reports success.
    pub failure: Option<Error>,
}

impl Connection {
    pub fn open(address: &Address) -> Result<Connection> {
        let client = address.connect()?;
        let mut connection =
            Connection { client, statements: HashMap::new(), may_write: true, must_be_alone: false, failure: None };
        connection.script(SESSION)?;
        Ok(connection)
    }

    /// Runs several statements in one round trip, and gives the first value of the last row that they return.
    pub fn script(&mut self, sql: &str) -> Result<Option<String>> {
        let messages = self.client.simple_query(sql).map_err(|cause| self.failed(&cause))?;
        Ok(messages.iter().rev().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => row.get(0).map(String::from),
            _ => None,
        }))
    }

    fn prepare(&mut self, sql: &str, values: &[Value]) -> Result<Statement> {
        self.may_write |= sql.contains(ROW_LOCK);
        if !self.may_write && !sql.trim_start().starts_with("SELECT") {
            self.must_be_alone = true;
            return Err(Error::internal("This write needs a lock that it does not hold."));
        }
        let kind = |value: &Value| match value {
            Value::Null => None,
            Value::Int(_) => Some(Type::INT8),
            Value::Text(_) => Some(Type::TEXT),
        };
        let key = (sql.to_owned(), values.iter().map(kind).collect());
        if let Some(statement) = self.statements.get(&key) {
            return Ok(statement.clone());
        }
        let types: Vec<Type> = key.1.iter().map(|kind| kind.clone().unwrap_or(Type::TEXT)).collect();
        let prepared = self.client.prepare_typed(&translate(sql, values), &types);
        let statement = prepared.map_err(|cause| self.failed(&cause))?;
        if self.statements.len() >= STATEMENTS_KEPT {
            self.statements.clear();
        }
        self.statements.insert(key, statement.clone());
        Ok(statement)
    }

    /// Gives the number of rows that were changed or returned.
    fn run(&mut self, sql: &str, params: Params, each: &mut dyn FnMut(&dyn Columns) -> Result<()>) -> Result<u64> {
        let values: Vec<Value> = params.iter().map(|param| param.value()).collect();
        let statement = self.prepare(sql, &values)?;
        let mut read = || {
            let mut rows = self.client.query_raw(&statement, values.iter().map(bound))?;
            while let Some(row) = rows.next()? {
                if let Err(error) = each(&row) {
                    return Ok(Err(error));
                }
            }
            Ok(Ok(rows.rows_affected().unwrap_or_default()))
        };
        read().unwrap_or_else(|cause| Err(self.failed(&cause)))
    }

    fn failed(&mut self, cause: &postgres::Error) -> Error {
        // A second try at a duplicate sees the row that won, and refuses in the use case's own words.
        let races = [SqlState::T_R_DEADLOCK_DETECTED, SqlState::T_R_SERIALIZATION_FAILURE, SqlState::UNIQUE_VIOLATION];
        if cause.code().is_some_and(|code| races.contains(code)) {
            self.must_be_alone = true;
        }
        self.failure.get_or_insert_with(|| in_our_words(cause)).clone()
    }
}

/// A null has no type of its own here, so it is written into the statement, where it fits any.
fn translate(sql: &str, values: &[Value]) -> String {
    static PARAMETER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\?(\d+)").expect("the pattern is valid"));
    let spelled = |found: &Captures| match found[1].parse::<usize>().ok().and_then(|n| values.get(n.checked_sub(1)?)) {
        Some(Value::Null) => "NULL".to_owned(),
        _ => format!("${}", &found[1]),
    };
    PARAMETER.replace_all(sql, spelled).into_owned()
}

fn bound<'a>(value: &'a Value) -> &'a dyn ToSql {
    match value {
        Value::Null => &None::<&str>,
        Value::Int(number) => number,
        Value::Text(text) => text,
    }
}

impl Driver for Connection {
    fn execute(&mut self, sql: &str, params: Params) -> Result<u64> {
        self.run(sql, params, &mut |_| Ok(()))
    }

    fn query(&mut self, sql: &str, params: Params, each: &mut dyn FnMut(&dyn Columns) -> Result<()>) -> Result<()> {
        self.run(sql, params, each).map(drop)
    }

    fn row_lock(&self) -> &'static str {
        ROW_LOCK
    }

    fn lock_name(&mut self, name: &str) -> Result<()> {
        self.execute("SELECT pg_advisory_xact_lock(hashtextextended(?1, 0))", &[&name]).map(drop)
    }

    fn waive_locks(&mut self) {
        self.may_write = true;
    }

    fn search_syntax(&self) -> (&'static str, &'static str) {
        ("search.id", search::MATCHES)
    }

    fn index(&mut self, message: i64, terms: &str) -> Result<()> {
        self.execute(search::INSERT, &[&message, &terms]).map(drop)
    }

    fn unindex(&mut self, message: i64, terms: &str) -> Result<()> {
        self.execute(search::DELETE, &[&message, &terms]).map(drop)
    }
}

impl Columns for postgres::Row {
    fn get(&self, index: usize) -> Result<Value<'_>> {
        let number = |number: Option<i64>| number.map_or(Value::Null, Value::Int);
        let value = match self.columns().get(index).map(|column| column.type_()) {
            Some(&Type::INT8) => self.try_get(index).map(number),
            Some(&Type::INT4) => self.try_get(index).map(|small: Option<i32>| number(small.map(i64::from))),
            Some(&Type::BOOL) => self.try_get(index).map(|truth: Option<bool>| number(truth.map(i64::from))),
            _ => self.try_get(index).map(|text: Option<&str>| text.map_or(Value::Null, Value::Text)),
        };
        value.map_err(|cause| Error::internal(describe(&cause)))
    }
}

/// Without PostgreSQL's detail, which quotes rows.
fn describe(cause: &postgres::Error) -> String {
    match (cause.as_db_error(), cause.source()) {
        (Some(error), _) => error.message().to_owned(),
        (None, Some(source)) => format!("{cause}: {source}"),
        (None, None) => cause.to_string(),
    }
}

pub fn unreachable(cause: &postgres::Error) -> Error {
    let message = format!("The database cannot be reached: {}.", describe(cause));
    Error::new(Code::DatabaseUnreachable, message, "Try again shortly. If it lasts, check PostgreSQL and its URL.")
}

fn in_our_words(cause: &postgres::Error) -> Error {
    let Some(error) = cause.as_db_error().filter(|error| error.parsed_severity() == Some(Severity::Error)) else {
        return unreachable(cause);
    };
    match error.code() {
        &SqlState::DISK_FULL => Error::disk_full("the database's disk is full"),
        &SqlState::CHARACTER_NOT_IN_REPERTOIRE => crate::model::Invalid::Nul("request").into(),
        &SqlState::READ_ONLY_SQL_TRANSACTION => unreachable(cause),
        // Rolled back, short of resources, or cancelled.
        code if ["40", "53", "57"].contains(&&code.code()[..2]) || *code == SqlState::LOCK_NOT_AVAILABLE => {
            Error::new(Code::Overloaded, format!("The database is busy: {}.", error.message()), "Try again shortly.")
        }
        _ => Error::internal(format!("The database failed: {}.", error.message())),
    }
}
