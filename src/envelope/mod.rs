//! The text that an agent is shown: tags round messages, aboard's own notices, escaping and sizes.
//!
//! It is pure, and decides nothing about delivery: its callers choose what is shown, and when.
//!
//! A [`Bundle`] writes the mail of one seat. It turns each message or notice into a [`Piece`], whose size the caller
//! can weigh, and then wraps the chosen pieces. [`notice`] has what aboard itself says. Whatever a person or an agent
//! wrote goes through [`escape`] first, so that it can pose as neither.

mod bundle;
mod escape;
pub mod launch;
pub mod notice;

pub use bundle::{Bundle, GIST_BYTES, Piece};
pub use escape::{escape, printable};

/// What a hook may add to a turn. Harnesses cut at about 10,000.
pub const CONTEXT_BYTES: usize = 9_000;
/// What one wake may hold.
pub const WAKE_BYTES: usize = 28_000;
/// What a command prints at once for an agent. Harnesses cut long command output.
pub const OUTPUT_BYTES: usize = 24_000;

/// A prompt may hold anything, so what is taken from it is bounded.
const MAX_TAGS: usize = 200;
const MAX_TAG_BYTES: usize = 500;

/// The opening tags of our messages and notices in a text. They say which ones it holds, and hold none of their words.
pub fn opening_tags(text: &str) -> Vec<String> {
    let mut tags = Vec::new();
    for (at, _) in text.match_indices("<aboard-") {
        let rest = &text[at..];
        let is_ours = rest.starts_with("<aboard-message ") || rest.starts_with("<aboard-notice ");
        if is_ours && let Some(end) = rest.find('>').filter(|end| *end < MAX_TAG_BYTES) {
            tags.push(rest[..=end].to_owned());
        }
        if tags.len() == MAX_TAGS {
            break;
        }
    }
    tags
}

/// The longest start of a text that fits.
fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
