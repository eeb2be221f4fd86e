//! One connection: our SQL in PostgreSQL's spelling, and what its open transaction may do.

use std::collections::HashMap;
use std::sync::LazyLock;

use postgres::fallible_iterator::FallibleIterator;
use postgres::types::{ToSql, Type};
use postgres::{Client, SimpleQueryMessage};
use regex_lite::{Captures, Regex};

use super::address::Address;
use super::{errors, pooler};
use crate::api::{Error, Result};
use crate::store::sql::{Access, Columns, Dialect, Driver, EachRow, Statement, Value};

/// Weaker than FOR UPDATE only in letting foreign keys be checked meanwhile.
const ROW_LOCK: &str = "FOR NO KEY UPDATE";
const STATEMENTS_KEPT: usize = 512;

/// A replica that freezes must not keep its locks, and an acknowledged write must be on disk. Every query of ours
/// is written to walk an index, and the planner is held to that, since its statistics lag behind a growing board.
const SESSION_SETTINGS: &str = "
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

#[derive(Clone, Copy, PartialEq)]
pub enum TransactionMode {
    /// Sees one moment of the database.
    ReadOnly,
    /// Runs beside other writers, and may write only once it has locked a row.
    Concurrent,
    /// Waits until no other writer runs, and keeps them all out.
    Exclusive,
}

impl TransactionMode {
    /// Every writer holds one advisory lock, shared or alone, whose number spells "abrd". Writers use READ COMMITTED,
    /// so that what they read after taking a lock is newer than the lock.
    fn begin_sql(self) -> &'static str {
        match self {
            Self::ReadOnly => "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
            Self::Concurrent => "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock_shared(1633841764)",
            Self::Exclusive => "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(1633841764)",
        }
    }
}

/// What keeps the open transaction's writes from racing with another's.
#[derive(Clone, Copy, PartialEq)]
enum WriteLock {
    /// Nothing does yet, so a write is refused.
    Missing,
    /// It has locked a board's row, or a device's.
    Row,
    WholeDatabase,
    /// It only reads, or its writes cannot conflict with any other.
    NotNeeded,
}

/// A statement is prepared anew for each combination of its parameters' types. None stands for a null.
#[derive(PartialEq, Eq, Hash)]
struct StatementKey {
    sql: String,
    types: Vec<Option<Type>>,
}

pub struct Connection {
    pub client: Client,
    statements: HashMap<StatementKey, postgres::Statement>,
    write_lock: WriteLock,
    /// The transaction lost a race, or would have written with no lock. It must be undone and run again exclusively.
    pub needs_exclusive_retry: bool,
    /// The transaction's first error. After one, PostgreSQL answers COMMIT by rolling back, and reports success.
    pub failure: Option<Error>,
}

impl Connection {
    /// The first connection of a server or a command. It checks for a pooler before it changes any setting.
    pub fn open_first(address: &Address) -> Result<Connection> {
        let mut client = address.connect()?;
        pooler::require_own_sessions(&mut client, &mut address.connect()?)?;
        Connection::set_up(client)
    }

    pub fn open(address: &Address) -> Result<Connection> {
        Connection::set_up(address.connect()?)
    }

    fn set_up(client: Client) -> Result<Connection> {
        let mut connection = Connection {
            client,
            statements: HashMap::new(),
            write_lock: WriteLock::NotNeeded,
            needs_exclusive_retry: false,
            failure: None,
        };
        connection.script(SESSION_SETTINGS)?;
        Ok(connection)
    }

    /// Begins a transaction and runs `first_sql` in it, in one round trip. Gives what [`Connection::script`] does.
    pub fn begin(&mut self, mode: TransactionMode, first_sql: &str) -> Result<Option<String>> {
        self.write_lock = match mode {
            TransactionMode::ReadOnly => WriteLock::NotNeeded,
            TransactionMode::Concurrent => WriteLock::Missing,
            TransactionMode::Exclusive => WriteLock::WholeDatabase,
        };
        self.needs_exclusive_retry = false;
        self.failure = None;
        self.script(&format!("{}; {first_sql}", mode.begin_sql()))
    }

    /// Runs several statements in one round trip, and gives the first value of the last row that they return.
    pub fn script(&mut self, sql: &str) -> Result<Option<String>> {
        let messages = self.client.simple_query(sql).map_err(|cause| self.note_failure(&cause))?;
        Ok(messages.iter().rev().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => row.get(0).map(String::from),
            _ => None,
        }))
    }

    fn prepare(&mut self, statement: &Statement) -> Result<postgres::Statement> {
        let sql = match statement.access {
            Access::ReadAndLock => format!("{} {ROW_LOCK}", statement.sql),
            Access::Read | Access::Write => statement.sql.to_owned(),
        };
        let key = StatementKey { sql, types: statement.values.iter().map(type_of).collect() };
        if let Some(prepared) = self.statements.get(&key) {
            return Ok(prepared.clone());
        }
        let types: Vec<Type> = key.types.iter().map(|known| known.clone().unwrap_or(Type::TEXT)).collect();
        let prepared = self.client.prepare_typed(&respell_parameters(&key.sql, statement.values), &types);
        let prepared = prepared.map_err(|cause| self.note_failure(&cause))?;
        if self.statements.len() >= STATEMENTS_KEPT {
            self.statements.clear();
        }
        self.statements.insert(key, prepared.clone());
        Ok(prepared)
    }

    /// The outer error is PostgreSQL's, which has ended the transaction. The inner one is from `each_row`.
    fn query(
        &mut self,
        prepared: &postgres::Statement,
        values: &[Value],
        each_row: EachRow,
    ) -> Result<Result<u64>, postgres::Error> {
        let mut rows = self.client.query_raw(prepared, values.iter().map(as_parameter))?;
        while let Some(row) = rows.next()? {
            if let Err(error) = each_row(&row) {
                return Ok(Err(error));
            }
        }
        Ok(Ok(rows.rows_affected().unwrap_or_default()))
    }

    /// Gives the transaction's first error, since all later ones only say that it has already failed.
    fn note_failure(&mut self, cause: &postgres::Error) -> Error {
        if errors::is_lost_race(cause) {
            self.needs_exclusive_retry = true;
        }
        self.failure.get_or_insert_with(|| errors::in_our_words(cause)).clone()
    }
}

impl Driver for Connection {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn run(&mut self, statement: &Statement, each_row: EachRow) -> Result<u64> {
        if self.write_lock == WriteLock::Missing {
            match statement.access {
                Access::Read => {}
                Access::ReadAndLock => self.write_lock = WriteLock::Row,
                Access::Write => {
                    self.needs_exclusive_retry = true;
                    return Err(Error::internal("This write needs a lock that it does not hold."));
                }
            }
        }
        let prepared = self.prepare(statement)?;
        match self.query(&prepared, statement.values, each_row) {
            Ok(result) => result,
            Err(cause) => Err(self.note_failure(&cause)),
        }
    }

    fn run_script(&mut self, sql: &str) -> Result<()> {
        self.script(sql)?;
        Ok(())
    }

    fn waive_locks(&mut self) {
        if self.write_lock == WriteLock::Missing {
            self.write_lock = WriteLock::NotNeeded;
        }
    }
}

fn type_of(value: &Value) -> Option<Type> {
    match value {
        Value::Null => None,
        Value::Int(_) => Some(Type::INT8),
        Value::Text(_) => Some(Type::TEXT),
    }
}

/// Rewrites `?1` as `$1`. A null parameter would need a type, so it is written as NULL, which fits any.
fn respell_parameters(sql: &str, values: &[Value]) -> String {
    static PARAMETER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\?(\d+)").expect("the pattern is valid"));
    let respell = |found: &Captures| {
        let number = &found[1];
        let index = number.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
        match index.and_then(|index| values.get(index)) {
            Some(Value::Null) => "NULL".to_owned(),
            _ => format!("${number}"),
        }
    };
    PARAMETER.replace_all(sql, respell).into_owned()
}

fn as_parameter<'a>(value: &'a Value) -> &'a dyn ToSql {
    match value {
        Value::Null => &None::<&str>,
        Value::Int(number) => number,
        Value::Text(text) => text,
    }
}

impl Columns for postgres::Row {
    fn count(&self) -> usize {
        self.len()
    }

    fn name(&self, index: usize) -> Option<&str> {
        self.columns().get(index).map(|column| column.name())
    }

    fn value(&self, index: usize) -> Result<Value<'_>> {
        let number = |number: Option<i64>| number.map_or(Value::Null, Value::Int);
        let value = match self.columns().get(index).map(|column| column.type_()) {
            Some(&Type::INT8) => self.try_get(index).map(number),
            Some(&Type::INT4) => self.try_get(index).map(|small: Option<i32>| number(small.map(i64::from))),
            Some(&Type::BOOL) => self.try_get(index).map(|truth: Option<bool>| number(truth.map(i64::from))),
            _ => self.try_get(index).map(|text: Option<&str>| text.map_or(Value::Null, Value::Text)),
        };
        value.map_err(|cause| Error::internal(errors::describe(&cause)))
    }
}
