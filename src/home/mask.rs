//! Taking credentials out of whatever words leave this machine or a session on it.

use regex_lite::Regex;

use super::Env;
use crate::model::secret::{self, MASK};

const SECRET_WORDS: [&str; 5] = ["KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD"];
/// A shorter value is not taken for a credential, since it would be found in too much else.
const SHORTEST: usize = 8;

pub struct Mask {
    /// The values of the person's own variables that are named like credentials.
    known_secrets: Vec<String>,
    patterns: Vec<Pattern>,
    /// How many credentials have been masked so far.
    pub count: u32,
}

struct Pattern {
    /// The regex is run only on a text that holds this, which is much faster to look for.
    needle: &'static str,
    /// Its groups 1 and 2 are the text before and after the credential, which is kept.
    regex: Regex,
}

impl Pattern {
    fn new(needle: &'static str, regex: &str) -> Pattern {
        Pattern { needle, regex: Regex::new(regex).expect("the patterns are fixed") }
    }
}

pub struct Masked {
    pub text: String,
    pub is_cut: bool,
}

impl Mask {
    pub fn of_environment(env: &Env) -> Mask {
        Mask::knowing(env.variables().filter_map(|(name, value)| Some((name.to_str()?, value.to_str()?))))
    }

    /// `variables` are names and values.
    pub fn knowing<'a>(variables: impl IntoIterator<Item = (&'a str, &'a str)>) -> Mask {
        let mut known_secrets = Vec::new();
        for (name, value) in variables {
            let is_named_like_secret = SECRET_WORDS.iter().any(|word| name.contains(word));
            let is_path = value.starts_with('/');
            if is_named_like_secret && value.len() >= SHORTEST && !is_path {
                known_secrets.push(value.to_owned());
            }
        }
        // `API_KEY=value`, unless the value is a reference such as `$KEY`, or a placeholder such as `<key>`.
        let value = format!(r#"[^\s"'\\$<\[][^\s"'\\]{{{},}}"#, SHORTEST - 1);
        let assignment = |word| Pattern::new(word, &format!(r#"({word}[A-Z0-9_]*=\\?["']?){value}"#));
        let mut patterns = Vec::from(SECRET_WORDS.map(assignment));
        // The password in a URL.
        patterns.push(Pattern::new("://", r"(://[^\s/:@]+:)[^\s/@\[]+(@)"));
        patterns.push(Pattern::new("earer ", r"([Bb]earer )[\w.~+/=-]{20,}"));
        Mask { known_secrets, patterns, count: 0 }
    }

    pub fn apply(&mut self, text: &str) -> String {
        let mut masked = text.to_owned();
        for secret in &self.known_secrets {
            masked = masked.replace(secret, MASK);
        }
        masked = secret::mask(&masked);
        for Pattern { needle, regex } in &self.patterns {
            if masked.contains(needle) {
                masked = regex.replace_all(&masked, format!("${{1}}{MASK}${{2}}")).into_owned();
            }
        }
        self.count += masked.matches(MASK).count().saturating_sub(text.matches(MASK).count()) as u32;
        masked
    }

    /// Masks first and then cuts to `max_bytes`, so that no cut leaves half a credential unrecognised.
    pub fn apply_and_cut(&mut self, text: &str, max_bytes: usize) -> Masked {
        const CUT: &str = "… [cut]";
        let mut text = self.apply(text).replace('\0', "\u{fffd}");
        let is_cut = text.len() > max_bytes;
        if is_cut {
            text.truncate(text.floor_char_boundary(max_bytes - CUT.len()));
            text += CUT;
        }
        Masked { text, is_cut }
    }

    /// As `apply_and_cut`, for a text whose point is at its end, as a reply's question is.
    pub fn apply_and_keep_end(&mut self, text: &str, max_bytes: usize) -> String {
        const CUT: &str = "[cut] …";
        let text = self.apply(text).replace('\0', "\u{fffd}");
        if text.len() <= max_bytes {
            return text;
        }
        format!("{CUT}{}", &text[text.ceil_char_boundary(text.len() - max_bytes + CUT.len())..])
    }
}
