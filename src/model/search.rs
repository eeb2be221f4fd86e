//! One tokeniser for indexing and for searching, so that no database's own decides what matches.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The most bytes that one search may hold.
pub const MAX_SEARCH: usize = 1000;
const LONGEST_TERM: usize = 64;

/// The distinct words of a text, in lower case and without accents.
pub fn terms(text: &str) -> Vec<String> {
    let mut spaced = String::with_capacity(text.len());
    for c in text.nfkd().filter(|c| !is_combining_mark(*c)).flat_map(char::to_lowercase) {
        if is_written_without_spaces(c) {
            spaced.extend([' ', c, ' ']);
        } else {
            spaced.push(if c.is_alphanumeric() { c } else { ' ' });
        }
    }
    let mut terms: Vec<String> = spaced.split_whitespace().map(|w| w.chars().take(LONGEST_TERM).collect()).collect();
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// Thai, kana and Han have no word breaks to split at, so each character is a term.
fn is_written_without_spaces(c: char) -> bool {
    matches!(c, '\u{e01}'..='\u{e5b}' | '\u{3041}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}
