//! Reading a result by column name.

use serde::de::DeserializeOwned;

use super::driver::Columns;
use super::value::Column;
use crate::api::{Error, Result};

/// One row of a result. No two of its columns may have the same name, so a join renames them with `AS`.
pub struct Row<'a> {
    columns: &'a dyn Columns,
    /// Where the next column is looked for first. Most rows are read from left to right, and so need no search.
    likely_index: usize,
}

impl<'a> Row<'a> {
    pub fn new(columns: &'a dyn Columns) -> Row<'a> {
        debug_assert_eq!(repeated_name(columns), None);
        Row { columns, likely_index: 0 }
    }

    pub fn get<T: Column>(&mut self, name: &str) -> Result<T> {
        let index = self.index_of(name)?;
        self.likely_index = index + 1;
        T::read(self.columns.value(index)?)
            .ok_or_else(|| Error::internal(format!("the column {name} is no {}", std::any::type_name::<T>())))
    }

    /// Reads a column that holds JSON.
    pub fn json<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        let text: String = self.get(name)?;
        serde_json::from_str(&text).map_err(Error::internal)
    }

    /// Reads a column that holds JSON, or is null.
    pub fn optional_json<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let text: Option<String> = self.get(name)?;
        text.map(|text| serde_json::from_str(&text).map_err(Error::internal)).transpose()
    }

    fn index_of(&self, name: &str) -> Result<usize> {
        if self.columns.name(self.likely_index) == Some(name) {
            return Ok(self.likely_index);
        }
        let found = (0..self.columns.count()).find(|index| self.columns.name(*index) == Some(name));
        found.ok_or_else(|| Error::internal(format!("the result has no column {name}")))
    }
}

fn repeated_name(columns: &dyn Columns) -> Option<&str> {
    let mut names: Vec<&str> = (0..columns.count()).filter_map(|index| columns.name(index)).collect();
    names.sort_unstable();
    names.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
}
