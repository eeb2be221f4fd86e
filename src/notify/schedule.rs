//! Which of one server's items are due to be sent to one receiver. It reads no clock and no file.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::model::Time;

/// The longest that an item which is due waits for the rest of its burst.
const LONGEST_GATHERING: Duration = Duration::from_secs(20);

/// An item can go and come back, as an unclaimed task does with each turn of an agent. That is no news.
const REMEMBERED_AFTER_GOING: Duration = Duration::from_hours(12);

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Progress {
    /// It was first seen at this time, and has not been sent.
    Waiting(Time),
    /// This machine has sent it, and has yet to tell the server so.
    Sent,
    Settled,
    /// It was sent, and went at this time.
    Gone(Time),
    /// It has been gone for long, and this machine has yet to tell the server so.
    Over,
}

/// By the item's id. It is saved for the next daemon.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule(BTreeMap<String, Progress>);

impl Schedule {
    /// Takes note of all the items that there are now.
    pub fn observe(&mut self, ids: &[&str], now: Time) {
        self.0.retain(|id, progress| ids.contains(&&**id) || !matches!(progress, Progress::Waiting(_)));
        for (id, progress) in &mut self.0 {
            *progress = match (*progress, ids.contains(&&**id)) {
                (Progress::Settled, false) => Progress::Gone(now),
                (Progress::Gone(_), true) => Progress::Settled,
                (Progress::Gone(at), false) if now.since(at) >= REMEMBERED_AFTER_GOING => Progress::Over,
                (unchanged, _) => unchanged,
            };
        }
        for id in ids {
            self.0.entry(id.to_string()).or_insert(Progress::Waiting(now));
        }
    }

    /// The items that have waited for `after`. While more fall due with each look, they are held to go as one.
    pub fn due(&self, after: Duration, look_every: Duration, now: Time) -> Vec<String> {
        // Only the look after an item's first can tell whether it began a burst.
        let wait = after.max(look_every / 2);
        let due_times = self.0.iter().filter_map(|(id, progress)| match progress {
            Progress::Waiting(first_seen) => Some((id, *first_seen + wait)),
            _ => None,
        });
        let (due, later): (Vec<_>, Vec<_>) = due_times.partition(|(_, at)| *at <= now);
        let is_more_coming = later.iter().any(|(_, at)| *at <= now + look_every + look_every / 2);
        let is_overdue = due.iter().any(|(_, at)| now.since(*at) >= LONGEST_GATHERING);
        if is_more_coming && !is_overdue {
            return Vec::new();
        }
        due.into_iter().map(|(id, _)| id.clone()).collect()
    }

    pub fn those_at(&self, wanted: Progress) -> Vec<String> {
        self.0.iter().filter(|(_, progress)| **progress == wanted).map(|(id, _)| id.clone()).collect()
    }

    pub fn forget(&mut self, ids: &[String]) {
        self.0.retain(|id, _| !ids.contains(id));
    }

    pub fn set(&mut self, ids: &[String], progress: Progress) {
        self.0.extend(ids.iter().map(|id| (id.clone(), progress)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Looks every two seconds at items that each last from one second to another. Gives when how many were sent.
    fn sendings(after_seconds: u64, lives: &[(i64, i64)]) -> Vec<(i64, usize)> {
        let mut schedule = Schedule::default();
        let mut sendings = Vec::new();
        for second in (0..200).step_by(2) {
            let alive = lives.iter().enumerate().filter(|(_, (from, to))| (*from..*to).contains(&second));
            let ids: Vec<String> = alive.map(|(number, _)| number.to_string()).collect();
            let now = Time(second * 1000);
            schedule.observe(&ids.iter().map(String::as_str).collect::<Vec<_>>(), now);
            let due = schedule.due(Duration::from_secs(after_seconds), Duration::from_secs(2), now);
            schedule.set(&due, Progress::Settled);
            sendings.extend((!due.is_empty()).then_some((second, due.len())));
        }
        sendings
    }

    #[test]
    fn an_item_is_due_once_and_only_if_it_lasts() {
        assert_eq!(sendings(30, &[(0, 200), (50, 70), (100, 200)]), [(30, 1), (130, 1)]);
    }

    #[test]
    fn an_item_that_goes_and_comes_back_is_no_news() {
        let mut schedule = Schedule::default();
        schedule.set(&["task".to_owned()], Progress::Settled);
        schedule.observe(&[], Time(1_000));
        schedule.observe(&["task"], Time(60_000));
        assert_eq!(schedule.those_at(Progress::Settled), ["task"]);
        schedule.observe(&[], Time(61_000));
        schedule.observe(&[], Time(61_000) + REMEMBERED_AFTER_GOING);
        assert_eq!(schedule.those_at(Progress::Over), ["task"]);
    }

    #[test]
    fn a_burst_that_takes_several_looks_goes_as_one() {
        let burst: Vec<_> = (0..9).map(|second| (second, 200)).collect();
        assert_eq!(sendings(30, &burst), [(38, 9)]);
        assert_eq!(sendings(0, &burst), [(10, 9)]);
    }

    #[test]
    fn a_burst_that_never_ends_holds_nothing_for_long() {
        let endless: Vec<_> = (0..200).map(|second| (second, 200)).collect();
        assert_eq!(sendings(0, &endless)[..2], [(22, 21), (44, 22)]);
    }
}
