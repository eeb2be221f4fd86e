//! Who sends a message, whom it addresses, and what its text may hold.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Invalid, Name, words};

pub const MAX_BODY: usize = 64 * 1024;
pub const MAX_TARGETS: usize = 50;
pub const MAX_TITLE: usize = 200;
pub const MAX_CHARTER: usize = 8 * 1024;

words! {
    MemberKind { Agent = "agent", Person = "person" }
}

words! {
    /// Who a message is from, relative to its reader.
    Sender {
        Itself = "self",
        Owner = "owner",
        OwnerAgent = "owner_agent",
        OtherPerson = "other_person",
        OtherAgent = "other_agent",
    }
}

impl Sender {
    pub fn of(kind: MemberKind, is_reader: bool, same_owner: bool) -> Sender {
        match (kind, same_owner) {
            _ if is_reader => Sender::Itself,
            (MemberKind::Person, true) => Sender::Owner,
            (MemberKind::Agent, true) => Sender::OwnerAgent,
            (MemberKind::Person, false) => Sender::OtherPerson,
            (MemberKind::Agent, false) => Sender::OtherAgent,
        }
    }

    /// Whether the sender is the reader, its owner or an agent of that owner. Only their text may use a channel that
    /// the model takes for system or developer instructions.
    pub fn is_own_side(self) -> bool {
        !matches!(self, Sender::OtherPerson | Sender::OtherAgent)
    }
}

/// Whom a message is addressed to: `all`, `@name` or `role:name`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Target {
    All,
    Member(Name),
    Role(Name),
}

impl Target {
    pub fn parse(text: &str) -> Result<Target, Invalid> {
        match text.split_once(':') {
            Some((prefix, role)) if prefix.trim().eq_ignore_ascii_case("role") => Name::parse(role).map(Target::Role),
            _ => Name::parse(text).map(|name| if &*name == "all" { Target::All } else { Target::Member(name) }),
        }
    }

    /// Reads a list of targets, dropping repeats.
    pub fn parse_all(texts: &[String]) -> Result<Vec<Target>, Invalid> {
        if texts.len() > MAX_TARGETS {
            return Err(Invalid::TooManyTargets);
        }
        let mut targets = Vec::new();
        for text in texts {
            let target = Target::parse(text)?;
            if !targets.contains(&target) {
                targets.push(target);
            }
        }
        Ok(targets)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Target::All => write!(f, "all"),
            Target::Member(name) => write!(f, "@{name}"),
            Target::Role(role) => write!(f, "role:{role}"),
        }
    }
}

impl From<Target> for String {
    fn from(target: Target) -> String {
        target.to_string()
    }
}

impl TryFrom<String> for Target {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Target, &'static str> {
        Target::parse(&text).map_err(|_| "a target is all, @NAME or role:NAME")
    }
}

pub fn check_body(body: &str) -> Result<(), Invalid> {
    if body.len() > MAX_BODY {
        return Err(Invalid::BodyTooLong);
    }
    if body.trim().is_empty() {
        return Err(Invalid::Empty("message"));
    }
    check_text("message", body, MAX_BODY)
}

pub fn check_text(what: &'static str, text: &str, limit: usize) -> Result<(), Invalid> {
    if text.len() > limit {
        return Err(Invalid::TooLong { what, limit });
    }
    if text.contains('\0') {
        return Err(Invalid::Nul(what));
    }
    Ok(())
}

/// One spelling for each emoji, whether it was typed as itself or by its short name (`+1`, `:eyes:`).
pub fn emoji(text: &str) -> Result<&'static str, Invalid> {
    const TABLE: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"));
    // Keyboards differ in whether they add the selector that asks for colour.
    fn shape(emoji: &str) -> impl Iterator<Item = char> {
        emoji.chars().filter(|c| *c != '\u{fe0f}')
    }
    let text = text.trim();
    let name = text.trim_matches(':').to_lowercase();
    for (emoji, names) in TABLE.lines().filter_map(|line| line.split_once(' ')) {
        if shape(emoji).eq(shape(text)) || names.split_whitespace().any(|known| known == name) {
            return Ok(emoji);
        }
    }
    Err(Invalid::Emoji(text.chars().take(40).collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_emoji_has_one_spelling() {
        assert_eq!(emoji(":+1:"), Ok("👍"));
        assert_eq!((emoji("❤"), emoji("❤️")), (Ok("❤️"), Ok("❤️")));
        assert_eq!((emoji("👍🏽"), emoji(" ThumbsUp ")), (Ok("👍🏽"), Ok("👍")));
        assert!(emoji("").is_err() && emoji("::").is_err() && emoji("\u{fe0f}").is_err());
        assert!(emoji("thanks a lot").is_err());
    }
}
