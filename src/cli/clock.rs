//! Times of day, in this machine's time zone.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use crate::home;
use crate::model::Time;

pub fn local(at: Time) -> DateTime {
    at.timestamp().to_zoned_datetime(TimeZone::system()).datetime()
}

/// `14:02` for today, and otherwise `2026-03-09 14:02`.
pub fn time_of(at: Time) -> String {
    let at = local(at);
    let is_today = at.date() == local(home::now()).date();
    at.strftime(if is_today { "%H:%M" } else { "%Y-%m-%d %H:%M" }).to_string()
}
