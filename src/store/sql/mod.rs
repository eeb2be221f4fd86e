//! The thin layer between our SQL and a database. It knows no table.
//!
//! A query is written once, with parameters such as `:board` that [`params!`] gives values to. A [`Tx`] numbers the
//! parameters and hands the [`Statement`] to a [`Driver`], of which each database has one. What comes back is read
//! from a [`Row`] by column name. [`Param`] and [`Column`] convert between our types and a stored [`Value`].

mod driver;
mod parameters;
mod row;
mod slot;
mod tx;
mod value;

pub use driver::{Access, Columns, Dialect, Driver, EachRow, Replacement, Statement, Table};
pub use parameters::Params;
pub(super) use parameters::params;
pub use row::Row;
pub use slot::Slot;
pub use tx::Tx;
pub use value::{Column, OwnedValue, Param, Value, json};
