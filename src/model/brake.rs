//! The loop brake: it slows agents that keep waking each other, and loses nothing.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Time;
use super::backoff::Backoff;

const WINDOW: Duration = Duration::from_mins(10);
/// How long messages are held, by how often the brake has come on.
const HOLD: Backoff = Backoff { first: Duration::from_mins(5), longest: Duration::from_hours(1) };
pub const MAX_LIMIT: u32 = 1000;
/// Agents' own tasks can earn a pair this many times its `total` in forgiven messages, and no more.
const MOST_TOTALS_FORGIVEN: u32 = 5;

/// How many counted messages one agent may send another before the brake comes on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct BrakeLimits {
    /// In ten minutes.
    pub burst: u32,
    /// Since an owner last wrote to either agent.
    pub total: u32,
}

impl Default for BrakeLimits {
    fn default() -> Self {
        BrakeLimits { burst: 12, total: 60 }
    }
}

/// The count for one ordered pair of agents.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct PairCounter {
    /// How often agents had woken the sender when it last sent a counted message.
    wakes_seen: i64,
    /// How many messages have been counted.
    total: u32,
    /// When each counted message of the last ten minutes was sent.
    recent: Vec<i64>,
    /// How many counted messages have been forgiven.
    #[serde(default)]
    forgiven: u32,
    /// How many times the brake has come on.
    pub trips: u32,
    pub held_until: Time,
}

impl PairCounter {
    /// Notes a waking message whose sender has been woken `wakes` times by agents. Gives the end of its hold, if any.
    pub fn note(&mut self, wakes: i64, limits: BrakeLimits, now: Time) -> Option<Time> {
        // A message counts only if an agent has woken its sender since the last one. So a one-way burst counts once.
        let was_provoked = wakes > self.wakes_seen;
        self.wakes_seen = wakes;
        if self.held_until > now {
            return Some(self.held_until);
        }
        if !was_provoked {
            return None;
        }
        self.recent.retain(|at| now.since(Time(*at)) < WINDOW);
        if self.recent.len() >= limits.burst as usize || self.total >= limits.total {
            self.trips += 1;
            self.held_until = now + HOLD.after(self.trips);
            return Some(self.held_until);
        }
        self.recent.push(now.0);
        self.total += 1;
        None
    }

    /// Takes half a burst off the count, for a task that agents made and one of this pair has reported.
    ///
    /// Nothing tells such a task from one that was made up, so there is an end to what they can earn.
    pub fn forgive(&mut self, limits: BrakeLimits) {
        let left = (MOST_TOTALS_FORGIVEN * limits.total).saturating_sub(self.forgiven);
        let count = limits.burst.div_ceil(2).min(left).min(self.total);
        self.forgiven += count;
        self.total -= count;
        self.recent.truncate(self.recent.len().saturating_sub(count as usize));
    }

    /// Those that were forgiven too.
    pub fn messages_counted(&self) -> u32 {
        self.total + self.forgiven
    }

    /// The same count, for a sender whose own tally of wakes starts afresh.
    pub fn for_new_sender(self) -> PairCounter {
        PairCounter { wakes_seen: 0, ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_one_way_burst_counts_once() {
        let mut pair = PairCounter::default();
        assert!((0..500).all(|_| pair.note(1, BrakeLimits::default(), Time(1)).is_none()));
    }

    #[test]
    fn holds_double_up_to_an_hour() {
        let mut pair = PairCounter::default();
        let mut now = Time(1);
        let mut holds = Vec::new();
        let mut passed = 0;
        for wakes in 1..=67 {
            match pair.note(wakes, BrakeLimits::default(), now) {
                Some(until) => {
                    assert_eq!(pair.note(wakes, BrakeLimits::default(), now), Some(until), "they wake together");
                    holds.push(until.since(now).as_secs() / 60);
                    now = until;
                }
                None => passed += 1,
            }
        }
        assert_eq!((passed, holds), (60, vec![5, 10, 20, 40, 60, 60, 60]));
    }

    #[test]
    fn tasks_that_agents_make_earn_a_bounded_number_of_messages() {
        let limits = BrakeLimits::default();
        let mut pair = PairCounter::default();
        let first_held = (1..).find(|wakes| {
            pair.forgive(limits);
            pair.note(*wakes, limits, Time(1)).is_some()
        });
        assert_eq!(first_held, Some(313));
    }

    #[test]
    fn a_slow_loop_meets_the_total() {
        let mut pair = PairCounter::default();
        let first_held = (1..).find(|n| pair.note(*n, BrakeLimits::default(), Time(n * 120_000)).is_some());
        assert_eq!(first_held, Some(61));
    }
}
