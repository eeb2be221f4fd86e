//! Names, in the one alphabet that they all share.

use std::fmt;
use std::ops::Deref;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;

use super::Invalid;

pub const MAX_NAME: usize = 40;

/// The name of a board, member, role, harness or server: lower-case letters, digits, `-` and `_`.
///
/// That alphabet is safe as it stands in a tag, a path, a URL and a shell command.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema)]
#[serde(try_from = "String")]
#[schema(pattern = "^@?[A-Za-z0-9][A-Za-z0-9_-]{0,39}$")]
pub struct Name(String);

pub fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

/// `@ann, @bob`
pub fn mentioned(names: &[Name]) -> String {
    names.iter().map(|name| format!("@{name}")).collect::<Vec<_>>().join(", ")
}

impl Name {
    /// Reads a name as people type it: in any letter case, with or without `@`.
    pub fn parse(text: &str) -> Result<Name, Invalid> {
        let trimmed = text.trim();
        let name = trimmed.strip_prefix('@').unwrap_or(trimmed);
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
        if starts_well && name.len() <= MAX_NAME && name.chars().all(is_name_char) {
            Ok(Name(name.to_ascii_lowercase()))
        } else {
            Err(Invalid::Name(trimmed.chars().take(MAX_NAME + 10).collect()))
        }
    }

    /// A name written in our own source.
    pub fn fixed(name: &'static str) -> Name {
        Name(name.to_owned())
    }

    /// The closest name to free text, such as a folder's name or a login.
    pub fn slug(text: &str) -> Option<Name> {
        let plain: String = text.nfkd().filter(|c| !unicode_normalization::char::is_combining_mark(*c)).collect();
        let words: Vec<&str> = plain.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty()).collect();
        let joined: String = words.join("-").chars().take(MAX_NAME).collect();
        Name::parse(joined.trim_end_matches('-')).ok()
    }

    /// This name, then `NAME-2`, `NAME-3` and so on.
    pub fn numbered(&self) -> impl Iterator<Item = Name> {
        std::iter::once(self.clone()).chain((2u32..).map(|number| {
            let suffix = format!("-{number}");
            Name(format!("{}{suffix}", &self.0[..self.0.len().min(MAX_NAME - suffix.len())]))
        }))
    }

    /// The candidate that this name is most likely a misspelling or a shortening of. None if all are far from it.
    pub fn nearest<'a>(&self, candidates: impl IntoIterator<Item = &'a Name>) -> Option<&'a Name> {
        let distance = |candidate: &&Name| strsim::damerau_levenshtein(self, candidate);
        let is_near = |candidate: &&Name| {
            distance(candidate) <= (self.len() / 2).max(1)
                || candidate.contains(&**self)
                || self.contains(&***candidate)
        };
        candidates.into_iter().filter(is_near).min_by_key(distance)
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl TryFrom<String> for Name {
    type Error = String;

    fn try_from(text: String) -> Result<Name, String> {
        Name::parse(&text).map_err(|_| format!("a name is up to {MAX_NAME} letters, digits, - and _"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_as_typed_and_never_leave_their_alphabet() {
        assert_eq!(&*Name::parse(" @Codex\r\n").unwrap(), "codex");
        for bad in ["", "@", "-x", "a b", "../x", "a\"b", "é", &"x".repeat(41)] {
            assert!(Name::parse(bad).is_err(), "{bad:?}");
        }
    }

    #[test]
    fn any_folder_gives_a_usable_name() {
        assert_eq!(&*Name::slug("Café Payments (v2)").unwrap(), "cafe-payments-v2");
        assert_eq!(Name::slug("日本"), None);
        assert_eq!(Name::slug(&"x".repeat(99)).unwrap().numbered().nth(1).unwrap().len(), MAX_NAME);
    }
}
