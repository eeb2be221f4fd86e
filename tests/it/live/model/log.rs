//! Every request, stored compactly. Each repeats the whole conversation, so an entry is kept once and a request is a
//! few ranges of entries.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use super::request::{Entry, Request, Role, Speaker};

#[derive(Default)]
pub struct Log {
    /// Each with the number of the request that first held it.
    entries: Vec<(Arc<Entry>, usize)>,
    /// Where in `entries` each speaker's texts are.
    known: HashMap<Speaker, HashMap<(Role, Arc<str>), Copies>>,
    requests: Vec<Stored>,
}

/// A text that occurs several times in one conversation has an entry for each, which keeps the ranges unbroken.
#[derive(Default)]
struct Copies {
    places: Vec<usize>,
    /// The last request that held the text, and how many times it did.
    request: usize,
    used: usize,
}

struct Stored {
    at: Instant,
    speaker: Speaker,
    ranges: Vec<Range<usize>>,
}

impl Log {
    /// Stores a request, and returns the entries that are new to its speaker.
    pub fn record(&mut self, at: Instant, speaker: Speaker, conversation: Vec<(Role, String)>) -> Vec<Arc<Entry>> {
        let number = self.requests.len();
        let first_new = self.entries.len();
        let known = self.known.entry(speaker.clone()).or_default();
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for (role, text) in conversation {
            let text = Arc::<str>::from(text);
            let copies = known.entry((role, text.clone())).or_default();
            if copies.request != number {
                copies.request = number;
                copies.used = 0;
            }
            if copies.used == copies.places.len() {
                copies.places.push(self.entries.len());
                self.entries.push((Arc::new(Entry::new(role, text)), number));
            }
            let place = copies.places[copies.used];
            copies.used += 1;
            match ranges.last_mut() {
                Some(range) if range.end == place => range.end += 1,
                _ => ranges.push(place..place + 1),
            }
        }
        self.requests.push(Stored { at, speaker, ranges });
        self.entries[first_new..].iter().map(|(entry, _)| entry.clone()).collect()
    }

    pub fn count(&self) -> usize {
        self.requests.len()
    }

    pub fn request(&self, number: usize) -> Request {
        let Stored { at, speaker, ranges } = &self.requests[number];
        let entries = ranges.iter().cloned().flatten().map(|place| self.entries[place].0.clone()).collect();
        Request { number, at: *at, speaker: speaker.clone(), entries }
    }

    /// `searched` counts the entries already ruled out, so that polling reads each of them once.
    pub fn first_showing(&self, text: &str, searched: &mut usize) -> Option<Request> {
        let unread = &self.entries[*searched..];
        *searched = self.entries.len();
        unread.iter().find(|(entry, _)| entry.shows(text)).map(|(_, number)| self.request(*number))
    }

    pub fn after(&self, earlier: &Request) -> Option<Request> {
        let next = (earlier.number + 1..self.count()).find(|number| self.requests[*number].speaker == earlier.speaker);
        next.map(|number| self.request(number))
    }

    pub fn latest(&self) -> Option<Request> {
        self.requests.iter().rposition(|stored| stored.speaker.subagent.is_none()).map(|number| self.request(number))
    }
}

#[test]
fn a_long_conversation_is_stored_once_and_keeps_its_repeats() {
    let speaker = Speaker { session: "one".to_owned(), subagent: None };
    let mut log = Log::default();
    let mut conversation = Vec::new();
    for _ in 0..50 {
        conversation.push((Role::User, "again".to_owned()));
        log.record(Instant::now(), speaker.clone(), conversation.clone());
        conversation.push((Role::Assistant, "ok".to_owned()));
    }

    assert_eq!(log.entries.len(), 99);
    assert!(log.requests.iter().all(|stored| stored.ranges.len() == 1));
    assert_eq!(log.request(9).roles_showing("again"), [Role::User; 10]);
}
