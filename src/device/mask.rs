//! Taking credentials out of whatever words leave this device.

use regex_lite::Regex;

use super::enrolment::Enrolment;
use crate::model::secret::{self, MASK};

const SECRET_WORDS: [&str; 5] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD"];
/// A shorter value would be found in too much else.
const SHORTEST: usize = 8;

pub struct Mask {
    /// The values of the owner's own variables that are named like credentials.
    known: Vec<String>,
    /// Each with a word that a text must hold for it to match. The first group is kept.
    patterns: Vec<(&'static str, Regex)>,
    pub count: u32,
}

impl Mask {
    pub fn of(enrolment: &Enrolment) -> Mask {
        let is_secret = |(name, value): &(&String, &String)| {
            SECRET_WORDS.iter().any(|word| name.contains(word)) && value.len() >= SHORTEST && !value.starts_with('/')
        };
        let variables = enrolment.allowed.iter().flat_map(|allowed| &allowed.variables).filter(is_secret);
        let value = format!(r#"[^\s"'\\$<\[][^\s"'\\]{{{},}}"#, SHORTEST - 1);
        let assigned = SECRET_WORDS.map(|word| (word, format!(r#"({word}[A-Z0-9_]*=\\?["']?){value}"#)));
        let others = [
            ("://", r"(://[^\s/:@]+:)[^\s/@\[]+(@)".to_owned()),
            ("earer ", r"([Bb]earer )[\w.~+/=-]{20,}".to_owned()),
        ];
        let compile = |(word, pattern): (_, String)| (word, Regex::new(&pattern).expect("the patterns are fixed"));
        let patterns = assigned.into_iter().chain(others).map(compile).collect();
        Mask { known: variables.map(|(_, value)| value.clone()).collect(), patterns, count: 0 }
    }

    pub fn apply(&mut self, text: &str) -> String {
        let mut masked =
            secret::mask(&self.known.iter().fold(text.to_owned(), |text, value| text.replace(value, MASK)));
        for (word, pattern) in &self.patterns {
            if masked.contains(word) {
                masked = pattern.replace_all(&masked, format!("${{1}}{MASK}${{2}}")).into_owned();
            }
        }
        self.count += masked.matches(MASK).count().saturating_sub(text.matches(MASK).count()) as u32;
        masked
    }

    /// Masked first, so that no cut leaves half a credential unrecognised. True if it is cut.
    pub fn within(&mut self, text: &str, limit: usize) -> (String, bool) {
        const CUT: &str = "… [cut]";
        let masked = self.apply(text).replace('\0', "\u{fffd}");
        match masked.len() > limit {
            true => (masked[..masked.floor_char_boundary(limit - CUT.len())].to_owned() + CUT, true),
            false => (masked, false),
        }
    }
}
