//! When a usage limit ends. Harnesses say so only in the sentence that they show to the person.

use jiff::civil::{Date, Time as ClockTime};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, ZonedDateTime};
use regex_lite::{Captures, Regex};

use crate::model::Time;

/// The longest limit is a week's. A later time is more likely a misreading, and would stall the agent.
const FURTHEST: SignedDuration = SignedDuration::from_hours(8 * 24);
/// A limit can outlast the time that it names. So a time of day that has just passed does not mean tomorrow's.
const JUST_PASSED: SignedDuration = SignedDuration::from_hours(1);
/// A time of day is shown without its seconds.
const ROUNDING: SignedDuration = SignedDuration::from_mins(1);

/// Claude Code: `resets 4:17am (UTC)`, `resets Jan 5, 3pm (Europe/Berlin)`.
/// Codex: `try again at 4:17 AM`, `try again at Jan 5th, 2027 3:00 PM`.
const MOMENT: &str = r"(?ix) (?:resets?|try\ again) \s+ (?:at\s+)?
    (?: (?<month>[a-z]{3})[a-z]* \s+ (?<day>\d{1,2})(?:st|nd|rd|th)? ,? \s+ (?:\d{4} ,? \s+)? (?:at\s+)? )?
    (?<hour>\d{1,2}) (?: :(?<minute>\d\d) )? \s* (?<half>[ap])m
    (?: \s* \( (?<zone>[^)]+) \) )?";
/// `try again in 2 hours 5 minutes`, `resets in 3h 20m`.
const DELAY: &str = r"(?i)(?:resets?|try again) in ~?(?<span>(?:\d+(?:\.\d+)? ?[dhms][a-z]*,? ?)+)";

/// None unless the message names a time in the coming days.
pub fn find(message: &str) -> Option<Time> {
    find_at(message, &crate::home::now().timestamp().to_zoned_datetime(TimeZone::system()))
}

fn find_at(message: &str, now: &ZonedDateTime) -> Option<Time> {
    let matching = |pattern: &str| Regex::new(pattern).expect("the pattern is valid").captures(message);
    let reset = match matching(MOMENT) {
        Some(found) => moment(&found, now)?.checked_add(ROUNDING).ok()?,
        None => now.checked_add(delay(&matching(DELAY)?)?).ok()?,
    };
    let wait = now.duration_until(&reset);
    (wait.is_positive() && wait <= FURTHEST).then(|| Time(reset.timestamp().as_millisecond()))
}

fn delay(found: &Captures) -> Option<jiff::Span> {
    found["span"].trim_end_matches([',', ' ']).parse().ok()
}

/// The next moment with that date and time of day, in the zone that is named or else in this machine's.
fn moment(found: &Captures, now: &ZonedDateTime) -> Option<ZonedDateTime> {
    let now = match found.name("zone") {
        Some(zone) => now.in_tz(zone.as_str()).ok()?,
        None => now.clone(),
    };
    let afternoon = if found["half"].eq_ignore_ascii_case("p") { 12 } else { 0 };
    let hour = found["hour"].parse::<i8>().ok()? % 12 + afternoon;
    let minute = found.name("minute").map_or(Some(0), |minute| minute.as_str().parse().ok())?;
    let time = ClockTime::new(hour, minute, 0, 0).ok()?;

    let dates = match found.name("month") {
        Some(month) => {
            let in_year =
                |year| Date::strptime("%b %d %Y", format!("{} {} {year}", month.as_str(), &found["day"])).ok();
            [in_year(now.year()), in_year(now.year() + 1)]
        }
        None => [Some(now.date()), now.date().tomorrow().ok()],
    };
    for date in dates.into_iter().flatten() {
        let Ok(moment) = date.to_datetime(time).to_zoned_datetime(now.time_zone().clone()) else { continue };
        if moment.duration_until(&now) < JUST_PASSED {
            return Some(moment);
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(message: &str) -> Option<String> {
        let now: ZonedDateTime = "2026-12-29T14:30:20+01:00[+01:00]".parse().unwrap();
        find_at(message, &now).map(String::from)
    }

    #[test]
    fn each_harnesss_wording_gives_the_end_of_the_minute_that_it_names() {
        for (message, utc) in [
            ("You've hit your 5-hour limit · resets 4:17pm (UTC)", "2026-12-29T16:18:00"),
            ("You've hit your limit · resets 12am (UTC)", "2026-12-30T00:01:00"),
            ("You've hit your weekly limit · resets Jan 2, 3pm (UTC)", "2027-01-02T15:01:00"),
            ("Your limit will reset at 9am (UTC).", "2026-12-30T09:01:00"),
            ("You’ve hit your usage limit. Purchase more credits or try again at 4:17 PM.", "2026-12-29T15:18:00"),
            ("Try again at Jan 3rd, 2027 9:05 AM.", "2027-01-03T08:06:00"),
            ("Try again in 2 hours 5 minutes.", "2026-12-29T15:35:20"),
            ("Rate limit reached. Please try again in 6m30s. Visit the console", "2026-12-29T13:36:50"),
        ] {
            assert_eq!(read(message), Some(format!("{utc}.000Z")), "{message}");
        }
    }

    #[test]
    fn a_time_that_cannot_be_trusted_is_not_waited_for() {
        for message in [
            "API Error: 529 Overloaded",
            "Try again later.",
            "Try again at 2:29 PM.",
            "resets 4:75pm",
            "resets 4pm (Middle/Earth)",
            "resets Mar 2, 3pm (UTC)",
            "Try again in 40 days",
        ] {
            assert_eq!(read(message), None, "{message}");
        }
    }
}
