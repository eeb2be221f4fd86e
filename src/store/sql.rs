//! The thin interface between our SQL and a database.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Change;
use crate::api::{Error, Result};
use crate::model::dispatch::DispatchRef;
use crate::model::id::{BoardId, CredentialId, DeviceId, MemberId, PersonId};
use crate::model::message::MemberKind;
use crate::model::policy::{Others, PersonRole, Policy};
use crate::model::session::{SessionRef, SessionState, StateSource};
use crate::model::task::{ProceedAt, TaskRef, TaskState};
use crate::model::wake::{Midturn, Mode, Presence, Weight};
use crate::model::{Name, Time};

/// Every column is a nullable BIGINT or TEXT.
#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Null,
    Int(i64),
    Text(&'a str),
}

pub type Params<'a> = &'a [&'a dyn Param];

pub trait Columns {
    fn get(&self, index: usize) -> Result<Value<'_>>;
}

pub trait Driver {
    /// Gives the number of rows changed.
    fn execute(&mut self, sql: &str, params: Params) -> Result<u64>;
    fn query(&mut self, sql: &str, params: Params, each: &mut dyn FnMut(&dyn Columns) -> Result<()>) -> Result<()>;
    /// What follows a SELECT to keep other writers off its rows until the commit.
    fn row_lock(&self) -> &'static str;
    /// Makes other writers who give the same name wait until the commit.
    fn lock_name(&mut self, name: &str) -> Result<()>;
    fn waive_locks(&mut self);
    /// For the table `search`: its column of message ids, and the condition that a row has all the terms in `?1`.
    fn search_syntax(&self) -> (&'static str, &'static str);
    fn index(&mut self, message: i64, terms: &str) -> Result<()>;
    fn unindex(&mut self, message: i64, terms: &str) -> Result<()>;
}

pub struct Tx<'a> {
    pub(super) driver: &'a mut dyn Driver,
    pub changes: Vec<Change>,
    /// Message ids and their terms. They are written once for a whole batch, which costs far less.
    pub(super) to_index: Vec<(i64, String)>,
    /// The same, for retracted messages. They follow `to_index`, which may hold the very same ones.
    pub(super) to_erase: Vec<(i64, String)>,
    /// Something was deleted that must leave the database's files too.
    pub(super) must_wipe: bool,
}

impl<'a> Tx<'a> {
    pub(super) fn new(driver: &'a mut dyn Driver) -> Tx<'a> {
        Tx { driver, changes: Vec::new(), to_index: Vec::new(), to_erase: Vec::new(), must_wipe: false }
    }

    /// Tells the stream of a change, if and when this commits.
    pub fn announce(&mut self, change: Change) {
        if !self.changes.contains(&change) {
            self.changes.push(change);
        }
    }

    /// For housekeeping that no other write can conflict with, which otherwise would make all of them wait.
    pub fn waive_locks(&mut self) {
        self.driver.waive_locks();
    }

    /// Keeps other writers off a row until the commit.
    pub(super) fn lock_row(&mut self, table: &'static str, id: i64) -> Result<()> {
        let sql = format!("SELECT id FROM {table} WHERE id = ?1 {}", self.driver.row_lock());
        self.one(&sql, &[&id], |row| row.next::<i64>()).map(drop)
    }

    pub(super) fn execute(&mut self, sql: &str, params: Params) -> Result<u64> {
        self.driver.execute(sql, params)
    }

    pub(super) fn all<T>(&mut self, sql: &str, params: Params, read: impl Fn(&mut Row) -> Result<T>) -> Result<Vec<T>> {
        let mut found = Vec::new();
        self.driver
            .query(sql, params, &mut |columns| read(&mut Row { columns, at: 0 }).map(|item| found.push(item)))?;
        Ok(found)
    }

    pub(super) fn first<T>(
        &mut self,
        sql: &str,
        params: Params,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.into_iter().next())
    }

    pub(super) fn one<T>(&mut self, sql: &str, params: Params, read: impl Fn(&mut Row) -> Result<T>) -> Result<T> {
        self.first(sql, params, read)?.ok_or_else(|| Error::internal(format!("no row for: {sql}")))
    }
}

/// A row, read from left to right.
pub struct Row<'a> {
    columns: &'a dyn Columns,
    at: usize,
}

impl Row<'_> {
    pub fn next<T: Column>(&mut self) -> Result<T> {
        self.at += 1;
        let value = self.columns.get(self.at - 1)?;
        T::read(value)
            .ok_or_else(|| Error::internal(format!("column {} is no {}", self.at, std::any::type_name::<T>())))
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        serde_json::from_str(&self.next::<String>()?).map_err(Error::internal)
    }
}

/// For a column that [`Row::json`] reads.
pub fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

pub trait Param {
    fn value(&self) -> Value<'_>;
}

pub trait Column: Sized {
    fn read(value: Value) -> Option<Self>;
}

macro_rules! stored_as {
    ($variant:ident: $($type:ty => |$own:ident| $write:expr, |$stored:ident| $read:expr;)+) => {$(
        impl Param for $type {
            fn value(&self) -> Value<'_> {
                let $own = self;
                Value::$variant($write)
            }
        }

        impl Column for $type {
            fn read(value: Value) -> Option<Self> {
                if let Value::$variant($stored) = value { $read } else { None }
            }
        }
    )+};
}

stored_as! { Int:
    i64 => |own| *own, |stored| Some(stored);
    u32 => |own| i64::from(*own), |stored| stored.try_into().ok();
    bool => |own| i64::from(*own), |stored| Some(stored != 0);
    BoardId => |own| own.0, |stored| Some(BoardId(stored));
    CredentialId => |own| own.0, |stored| Some(CredentialId(stored));
    DeviceId => |own| own.0, |stored| Some(DeviceId(stored));
    MemberId => |own| own.0, |stored| Some(MemberId(stored));
    PersonId => |own| own.0, |stored| Some(PersonId(stored));
    Time => |own| own.0, |stored| Some(Time(stored));
    TaskRef => |own| i64::from(own.0), |stored| stored.try_into().ok().map(TaskRef);
    SessionRef => |own| i64::from(own.0), |stored| stored.try_into().ok().map(SessionRef);
    DispatchRef => |own| i64::from(own.0), |stored| stored.try_into().ok().map(DispatchRef);
}

stored_as! { Text:
    String => |own| own, |stored| Some(stored.to_owned());
    Name => |own| own, |stored| Name::parse(stored).ok();
}

macro_rules! stored_as_word {
    ($($type:ty),+) => { stored_as! { Text: $($type => |own| own.as_str(), |stored| stored.parse().ok();)+ } };
}

stored_as_word!(MemberKind, Midturn, Mode, Others, PersonRole, Policy, Presence, ProceedAt, TaskState, Weight);
stored_as_word!(SessionState, StateSource);

impl Param for str {
    fn value(&self) -> Value<'_> {
        Value::Text(self)
    }
}

impl<T: Param + ?Sized> Param for &T {
    fn value(&self) -> Value<'_> {
        (**self).value()
    }
}

impl<T: Param> Param for Option<T> {
    fn value(&self) -> Value<'_> {
        self.as_ref().map_or(Value::Null, Param::value)
    }
}

impl<T: Column> Column for Option<T> {
    fn read(value: Value) -> Option<Self> {
        if let Value::Null = value { Some(None) } else { T::read(value).map(Some) }
    }
}
