//! One connection: our SQL in PostgreSQL's spelling, and what its open transaction may do.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};
use tokio_postgres::types::Type;

use super::address::Address;
use super::session::Session;
use super::{errors, pooler};
use crate::api::{Error, Result};
use crate::store::sql::{Access, Columns, Dialect, Driver, EachRow, Statement, Value};

/// Weaker than FOR UPDATE only in letting foreign keys be checked meanwhile.
const ROW_LOCK: &str = "FOR NO KEY UPDATE";
const STATEMENTS_KEPT: usize = 512;

/// A replica that freezes must not keep its locks, and an acknowledged write must be on disk. Every query of ours
/// is written to walk an index, and the planner is held to that, since its statistics lag behind a growing board.
///
/// A wait for a lock outlasts PostgreSQL's search for a deadlock, and ends before a client takes the silence for a dead
/// connection.
const SESSION_SETTINGS: &str = "
    SET idle_in_transaction_session_timeout = '10s';
    SET statement_timeout = '30s';
    SET lock_timeout = '2s';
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
    pub session: Session,
    statements: HashMap<StatementKey, tokio_postgres::Statement>,
    write_lock: WriteLock,
    /// Whether the job that is running has written anything.
    pub has_written: bool,
    /// The transaction lost a race, or would have written with no lock. It must be undone and run again exclusively.
    pub needs_exclusive_retry: bool,
    /// The transaction's first error. After one, PostgreSQL answers COMMIT by rolling back, and reports success.
    pub failure: Option<Error>,
}

impl Connection {
    /// The first connection of a server or a command. It checks for a pooler before it changes any setting.
    pub fn open_first(address: &Address) -> Result<Connection> {
        let mut session = address.connect()?;
        pooler::require_own_sessions(&mut session, &mut address.connect()?)?;
        Connection::set_up(session)
    }

    pub fn open(address: &Address) -> Result<Connection> {
        Connection::set_up(address.connect()?)
    }

    fn set_up(session: Session) -> Result<Connection> {
        let mut connection = Connection {
            session,
            has_written: false,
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

    /// Each of the jobs that share a transaction must take its own lock.
    pub fn begin_job(&mut self) {
        self.has_written = false;
        if self.write_lock != WriteLock::WholeDatabase {
            self.write_lock = WriteLock::Missing;
        }
    }

    pub fn roll_back(&mut self) -> Result<()> {
        self.session.forget_unsent();
        self.run_script("ROLLBACK")
    }

    /// Runs several statements in one round trip, and gives the first value of the last row that they return.
    pub fn script(&mut self, sql: &str) -> Result<Option<String>> {
        self.session.script(sql).map_err(|cause| self.note_failure(&cause))
    }

    pub fn copy_in(&mut self, sql: &str, data: String) -> Result<()> {
        self.session.copy_in(sql, data).map_err(|cause| self.note_failure(&cause))
    }

    /// Refuses a write that comes before any lock.
    fn check_lock(&mut self, access: Access) -> Result<()> {
        match (access, self.write_lock) {
            (Access::ReadAndLock, WriteLock::Missing) => self.write_lock = WriteLock::Row,
            (Access::Write, WriteLock::Missing) => {
                self.needs_exclusive_retry = true;
                return Err(Error::internal("This write needs a lock that it does not hold."));
            }
            (Access::Write, _) => self.has_written = true,
            _ => {}
        }
        Ok(())
    }

    fn prepare(&mut self, statement: &Statement) -> Result<tokio_postgres::Statement> {
        let sql = match statement.access {
            Access::ReadAndLock => format!("{} {ROW_LOCK}", statement.sql),
            Access::Read | Access::Write => statement.sql.to_owned(),
        };
        let key = StatementKey { sql, types: statement.values.iter().map(type_of).collect() };
        if let Some(prepared) = self.statements.get(&key) {
            return Ok(prepared.clone());
        }
        let types: Vec<Type> = key.types.iter().map(|known| known.clone().unwrap_or(Type::TEXT)).collect();
        let prepared = self.session.prepare(&respell_parameters(&key.sql, statement.values), &types);
        let prepared = prepared.map_err(|cause| self.note_failure(&cause))?;
        if self.statements.len() >= STATEMENTS_KEPT {
            self.statements.clear();
        }
        self.statements.insert(key, prepared.clone());
        Ok(prepared)
    }

    /// Gives the transaction's first error, since all later ones only say that it has already failed.
    fn note_failure(&mut self, cause: &tokio_postgres::Error) -> Error {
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
        self.check_lock(statement.access)?;
        let prepared = self.prepare(statement)?;
        self.session.query(&prepared, statement.values, each_row).map_err(|cause| self.note_failure(&cause))?
    }

    fn run_for_effect(&mut self, statement: &Statement) -> Result<()> {
        self.check_lock(statement.access)?;
        let prepared = self.prepare(statement)?;
        self.session.send_later(prepared, statement.values).map_err(|cause| self.note_failure(&cause))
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

impl Columns for tokio_postgres::Row {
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
