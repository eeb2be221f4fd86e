//! One place on a page whose items may be too large to hold together.

use crate::api::Result;

pub struct Slot<T> {
    /// What the item can be fetched by, such as a message's number.
    pub number: i64,
    /// None if it did not fit.
    pub item: Option<T>,
}

impl<T> Slot<T> {
    /// Turns each item that is there into another kind.
    pub fn map_all<U>(slots: Vec<Slot<T>>, mut convert: impl FnMut(T) -> Result<U>) -> Result<Vec<Slot<U>>> {
        let converted = slots.into_iter().map(|Slot { number, item }| {
            let item = item.map(&mut convert).transpose()?;
            Ok(Slot { number, item })
        });
        converted.collect()
    }
}
