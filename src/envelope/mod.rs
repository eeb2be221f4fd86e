//! The text that an agent is shown. Pure.

mod bundle;
mod escape;
pub mod notice;

pub use bundle::{Bundle, GIST_BYTES, Piece};
pub use escape::{escape, printable};

/// What a hook may add to a turn. Harnesses cut at about 10,000.
pub const CONTEXT_BYTES: usize = 9_000;
pub const WAKE_BYTES: usize = 28_000;
/// What `inbox` prints at once. Harnesses cut long command output.
pub const OUTPUT_BYTES: usize = 24_000;

/// The opening tags of our messages and notices in a text. They say which ones it holds, and hold none of their words.
pub fn opening_tags(text: &str) -> Vec<String> {
    let starts = text.match_indices("<aboard-").map(|(at, _)| &text[at..]);
    let ours = starts.filter(|rest| rest.starts_with("<aboard-message ") || rest.starts_with("<aboard-notice "));
    ours.filter_map(|rest| rest.find('>').filter(|end| *end < 500).map(|end| rest[..=end].to_owned()))
        .take(200)
        .collect()
}

/// The longest start of a text that fits.
fn cut(text: &str, bytes: usize) -> &str {
    &text[..text.floor_char_boundary(bytes)]
}
