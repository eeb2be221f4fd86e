//! Parameters that go by name, which PostgreSQL does not have.

use std::fmt::Write;

use super::value::{Param, Value};
use crate::api::{Error, Result};

pub type Params<'a> = &'a [(&'static str, &'a dyn Param)];

/// Gives values to a statement's parameters, as `format!` does to a string's.
///
/// `params![board, seq = event.seq]` binds `:board` to the variable `board`, and `:seq` to the expression.
macro_rules! params {
    ($($name:ident $(= $value:expr)?),+ $(,)?) => {
        &[$((stringify!($name), params!(@borrow $name $($value)?) as &dyn $crate::store::sql::Param)),+]
    };
    (@borrow $name:ident) => { &$name };
    (@borrow $name:ident $value:expr) => { &$value };
}

pub(in crate::store) use params;

/// Rewrites each `:name` as `?1`, `?2` and so on, and lists the values in that order.
///
/// A parameter that the SQL does not name is left out, so SQL that is put together from optional parts can always be
/// given the same list. Quotes are not understood: text with a colon in it must be a parameter, and not a literal.
pub fn number<'a>(sql: &str, params: Params<'a>) -> Result<(String, Vec<Value<'a>>)> {
    let mut numbered = String::with_capacity(sql.len());
    let mut names: Vec<&str> = Vec::with_capacity(params.len());
    let mut values = Vec::with_capacity(params.len());
    let mut rest = sql;
    while let Some((before, after)) = rest.split_once(':') {
        numbered += before;
        // Two colons are PostgreSQL's cast.
        if let Some(after_cast) = after.strip_prefix(':') {
            numbered += "::";
            rest = after_cast;
            continue;
        }
        let length = after.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || *byte == b'_').count();
        let name = &after[..length];
        rest = &after[length..];
        let index = match names.iter().position(|earlier| *earlier == name) {
            Some(index) => index,
            None => {
                values.push(value_of(name, params)?);
                names.push(name);
                names.len() - 1
            }
        };
        write!(numbered, "?{}", index + 1).map_err(Error::internal)?;
    }
    numbered += rest;
    Ok((numbered, values))
}

fn value_of<'a>(name: &str, params: Params<'a>) -> Result<Value<'a>> {
    match params.iter().find(|(given, _)| *given == name) {
        Some((_, param)) => Ok(param.value()),
        None => Err(Error::internal(format!("the parameter :{name} has no value"))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_name_gets_one_number_and_an_unused_value_is_left_out() {
        let seq = 7i64;
        let params: Params = params![unused = true, seq, seq_text = "a:b"];
        let (sql, values) = number("SELECT :seq_text::text, :seq WHERE x > :seq", params).unwrap();
        assert_eq!(sql, "SELECT ?1::text, ?2 WHERE x > ?2");
        assert_eq!(values, [Value::Text("a:b"), Value::Int(7)]);
    }

    #[test]
    fn a_name_with_no_value_is_an_error_and_not_a_null() {
        let error = number("SELECT :board", params![seq = 1i64]).unwrap_err();
        assert!(error.message.contains(":board"), "{error}");
    }
}
