//! Reading a JSON object of unknown shape within a bound on memory.
//!
//! A small object takes some 80 times more room in memory than as text, so a limit on the text's length is not enough.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// How many values are kept in all, at any depth.
const MOST_VALUES: usize = 20_000;
/// After that, each of the object's own first fields may still have a few. What kind of record it is may come last.
const FIELDS_ALWAYS_KEPT: usize = 50;
const VALUES_ALWAYS_KEPT: usize = 100;

pub struct BoundedJson {
    pub value: Value,
    /// Whether the end of some list or object was left out.
    pub is_cut: bool,
}

struct Budget {
    values_left: usize,
    is_cut: bool,
}

struct Reader<'a> {
    budget: &'a mut Budget,
    is_outermost: bool,
}

impl<'de> Deserialize<'de> for BoundedJson {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<BoundedJson, D::Error> {
        let mut budget = Budget { values_left: MOST_VALUES, is_cut: false };
        let value = Reader { budget: &mut budget, is_outermost: true }.deserialize(deserializer)?;
        Ok(BoundedJson { value, is_cut: budget.is_cut })
    }
}

impl Budget {
    fn inner(&mut self) -> Reader<'_> {
        Reader { budget: self, is_outermost: false }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.budget.values_left -= 1;
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_scalars {
    ($($method:ident($type:ty)),+) => {$(
        fn $method<E>(self, scalar: $type) -> Result<Value, E> {
            Ok(scalar.into())
        }
    )+};
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("JSON")
    }

    visit_scalars!(visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while self.budget.values_left > 0 {
            match list.next_element_seed(self.budget.inner())? {
                Some(item) => items.push(item),
                None => return Ok(items.into()),
            }
        }
        while list.next_element::<IgnoredAny>()?.is_some() {
            self.budget.is_cut = true;
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some(name) = object.next_key::<String>()? {
            if self.is_outermost && fields.len() < FIELDS_ALWAYS_KEPT {
                self.budget.values_left = self.budget.values_left.max(VALUES_ALWAYS_KEPT);
            }
            if self.budget.values_left > 0 {
                fields.insert(name, object.next_value_seed(self.budget.inner())?);
            } else {
                object.next_value::<IgnoredAny>()?;
                self.budget.is_cut = true;
            }
        }
        Ok(fields.into())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(value: &Value) -> BoundedJson {
        serde_json::from_str(&value.to_string()).unwrap()
    }

    #[test]
    fn an_ordinary_record_is_whole_and_a_crowded_one_keeps_its_other_fields() {
        let ordinary = json!({"a": [1, -2, 0.5, true, null, "é\n", {"b": []}], "c": {}});
        assert_eq!((read(&ordinary).value, read(&ordinary).is_cut), (ordinary, false));

        let crowded = read(&json!({"data": vec![json!({"n": 1}); MOST_VALUES], "message": {"text": "kept"}}));
        assert!(crowded.is_cut && crowded.value["data"].as_array().unwrap().len() <= MOST_VALUES / 2);
        assert_eq!(crowded.value["message"], json!({"text": "kept"}));
    }
}
