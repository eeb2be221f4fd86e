//! What one request showed the model.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Instant;

#[derive(Clone)]
pub struct Request {
    /// Its place in the log, from 0.
    pub number: usize,
    pub at: Instant,
    pub speaker: Speaker,
    /// The whole conversation so far.
    pub entries: Vec<Arc<Entry>>,
}

/// Whose conversation a request belongs to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Speaker {
    pub session: String,
    /// Empty for a subagent whose harness sends no id for it.
    pub subagent: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    System,
    Developer,
    User,
    Assistant,
    Tool,
}

/// One block of text in a conversation.
pub struct Entry {
    pub role: Role,
    pub text: Arc<str>,
    pub messages: Vec<Delivered>,
}

/// An `<aboard-message>` as the model saw it.
#[derive(Clone, Debug)]
pub struct Delivered {
    pub role: Role,
    pub seq: u64,
    pub attributes: BTreeMap<String, String>,
    pub body: String,
}

impl Request {
    pub fn shows(&self, text: &str) -> bool {
        self.entries.iter().any(|entry| entry.shows(text))
    }

    /// The role of each entry that shows this text.
    pub fn roles_showing(&self, text: &str) -> Vec<Role> {
        self.entries.iter().filter(|entry| entry.shows(text)).map(|entry| entry.role).collect()
    }

    /// The board messages in the conversation, oldest first.
    pub fn messages(&self) -> impl Iterator<Item = &Delivered> {
        self.entries.iter().flat_map(|entry| &entry.messages)
    }

    /// What the newest tool call returned.
    pub fn last_output(&self) -> Option<&str> {
        self.entries.iter().rfind(|entry| entry.role == Role::Tool).map(|entry| &*entry.text)
    }
}

/// Only the end of the conversation, since the whole runs to many screens.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Request {} from {:?}, ending:", self.number, self.speaker)?;
        let end = &self.entries[self.entries.len().saturating_sub(6)..];
        end.iter().try_for_each(|entry| writeln!(f, "[{:?}] {:.1500}", entry.role, entry.text))
    }
}

impl Role {
    pub(super) fn named(name: Option<&str>) -> Self {
        match name {
            Some("system") => Self::System,
            Some("developer") => Self::Developer,
            Some("user") => Self::User,
            // Tool calls in the Responses format have no role.
            Some("assistant") | None => Self::Assistant,
            Some(other) => panic!("unknown role {other:?}"),
        }
    }
}

impl Entry {
    pub(super) fn new(role: Role, text: Arc<str>) -> Self {
        let envelopes = text.split("<aboard-message ").skip(1).filter(|_| role != Role::Assistant);
        let messages = envelopes.filter_map(|envelope| Delivered::parse(role, envelope)).collect();
        Self { role, text, messages }
    }

    /// What the model wrote itself does not count as shown to it.
    pub fn shows(&self, text: &str) -> bool {
        self.role != Role::Assistant && self.text.contains(text)
    }
}

impl Delivered {
    /// Reads what follows the opening tag's name.
    fn parse(role: Role, envelope: &str) -> Option<Self> {
        let (mut tag, rest) = envelope.split_once('>')?;
        let (body, _) = rest.split_once("</aboard-message>")?;
        let mut attributes = BTreeMap::new();
        while let Some((name, rest)) = tag.split_once("=\"") {
            let (value, rest) = rest.split_once('"')?;
            attributes.insert(name.trim().to_owned(), value.to_owned());
            tag = rest;
        }
        Some(Self { role, seq: attributes.get("seq")?.parse().ok()?, attributes, body: body.trim().to_owned() })
    }
}
