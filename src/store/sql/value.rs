//! How each of our types is stored.

use serde::Serialize;

use crate::api::{Error, Result};
use crate::model::dispatch::DispatchRef;
use crate::model::id::{BoardId, CredentialId, DeviceId, MemberId, MessageId, PersonId};
use crate::model::message::MemberKind;
use crate::model::policy::{Others, PersonRole, Policy};
use crate::model::session::{SessionRef, SessionState, StateSource};
use crate::model::task::{Priority, ProceedAt, TaskRef, TaskState};
use crate::model::wake::{Midturn, Mode, Presence, Weight};
use crate::model::{Name, Time};

/// Every column is a nullable BIGINT or TEXT.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    Int(i64),
    Text(&'a str),
}

/// A value that outlives its row or its statement.
pub enum OwnedValue {
    Null,
    Int(i64),
    Text(String),
}

impl Value<'_> {
    pub fn to_owned(self) -> OwnedValue {
        match self {
            Value::Null => OwnedValue::Null,
            Value::Int(number) => OwnedValue::Int(number),
            Value::Text(text) => OwnedValue::Text(text.to_owned()),
        }
    }

    /// About how many bytes it takes in memory.
    pub fn size(self) -> usize {
        size_of::<OwnedValue>() + if let Value::Text(text) = self { text.len() } else { 0 }
    }
}

impl OwnedValue {
    pub fn borrow(&self) -> Value<'_> {
        match self {
            OwnedValue::Null => Value::Null,
            OwnedValue::Int(number) => Value::Int(*number),
            OwnedValue::Text(text) => Value::Text(text),
        }
    }
}

/// A type that can be a statement's parameter.
pub trait Param {
    fn value(&self) -> Value<'_>;
}

/// A type that can be read from a column.
pub trait Column: Sized {
    /// None if the value is not one of this type.
    fn read(value: Value) -> Option<Self>;
}

/// The parameter for a column that holds JSON.
pub fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(Error::internal)
}

/// Implements [`Param`] and [`Column`]. Each line is a type, how to make the stored value, and how to read it back.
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
}

stored_as! { Text:
    String => |own| own, |stored| Some(stored.to_owned());
    Name => |own| own, |stored| Name::parse(stored).ok();
}

/// For a type that wraps one number.
macro_rules! stored_as_number {
    ($($type:ident),+) => {
        stored_as! { Int: $($type => |own| own.0.into(), |stored| Column::read(Value::Int(stored)).map($type);)+ }
    };
}

stored_as_number!(BoardId, CredentialId, DeviceId, MemberId, MessageId, PersonId);
stored_as_number!(DispatchRef, Priority, SessionRef, TaskRef, Time);

/// For an enum that is declared with `words!`.
macro_rules! stored_as_word {
    ($($type:ty),+) => {
        stored_as! { Text: $($type => |own| own.as_str(), |stored| stored.parse().ok();)+ }
    };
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
        match value {
            Value::Null => Some(None),
            _ => T::read(value).map(Some),
        }
    }
}
