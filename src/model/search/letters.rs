//! Which differences between letters a search ignores, and which scripts have spaces between their words.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// What may stand inside a word of a script without spaces: a wrapped line's end, the dot between words in katakana,
/// and the zero-width space that marks where a line may break in Thai or Khmer.
const SOFT_BREAKS: [char; 4] = ['\r', '\n', '・', '\u{200b}'];

#[derive(Clone, Copy, PartialEq)]
pub enum Script {
    /// Spaces, punctuation and symbols.
    None,
    Spaced,
    /// Korean is among these, since it writes a word and its particles as one.
    Unspaced,
}

impl Script {
    pub fn of(c: char) -> Script {
        if c.is_ascii() {
            return if c.is_ascii_alphanumeric() { Script::Spaced } else { Script::None };
        }
        match c {
            _ if !c.is_alphanumeric() && !is_combining_mark(c) => Script::None,
            // Thai and Lao, Burmese, Khmer
            '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => Script::Unspaced,
            // Hangul
            '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7ff}' => Script::Unspaced,
            // Kana and Han
            '\u{3005}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' => Script::Unspaced,
            _ => Script::Spaced,
        }
    }
}

/// The vowel signs and tone marks of South and South-East Asia, and the voicing marks of kana, make another word.
/// Other marks are accents or, as in Arabic and Hebrew, optional. So is Devanagari's dot below.
fn is_accent(c: char) -> bool {
    let makes_another_word = matches!(c, '\u{900}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3099}' | '\u{309a}');
    is_combining_mark(c) && (!makes_another_word || c == '\u{93c}')
}

/// Also gives wide, narrow and decomposed letters their usual form. Letter case is kept.
pub fn without_accents(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    let mut kept = String::with_capacity(text.len());
    for c in text.nfkd().filter(|c| !is_accent(*c)) {
        // The marks that are left belong to no script that Unicode has before Devanagari, such as Latin.
        let follows = kept.chars().next_back().filter(|last| *last >= '\u{900}').map_or(Script::None, Script::of);
        let is_stray_mark = is_combining_mark(c) && follows != Script::of(c);
        let is_soft_break = SOFT_BREAKS.contains(&c) && follows == Script::Unspaced;
        if !is_stray_mark && !is_soft_break {
            kept.push(c);
        }
    }
    kept.nfc().collect()
}

/// In lower case, and with plain letters for those that Unicode does not take apart.
pub fn fold(text: &str) -> String {
    let mut folded = String::with_capacity(text.len());
    for c in text.chars().flat_map(char::to_lowercase) {
        match c {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            other => folded.push(other),
        }
    }
    folded
}

/// Cuts a text before each character for which `starts_piece` holds. It is also given the character before.
fn cut(text: &str, starts_piece: impl Fn(char, char) -> bool) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut start = 0;
    for (previous, (at, c)) in text.chars().zip(text.char_indices().skip(1)) {
        if starts_piece(previous, c) {
            pieces.push(&text[start..at]);
            start = at;
        }
    }
    pieces.push(&text[start..]);
    pieces
}

/// The stretches of a text that are each of one kind of script.
pub fn runs(text: &str) -> impl Iterator<Item = (Script, &str)> {
    let runs = cut(text, |previous, c| Script::of(previous) != Script::of(c));
    runs.into_iter().filter_map(|run| Some((Script::of(run.chars().next()?), run)))
}

/// Each letter, with its marks.
pub fn characters(run: &str) -> Vec<&str> {
    cut(run, |_, c| !is_combining_mark(c))
}

/// As `str::contains`, but the last letter must have no further mark in the text: `ปู` is not in `ปู่`.
pub fn contains(text: &str, part: &str) -> bool {
    text.match_indices(part).any(|(at, _)| !text[at + part.len()..].starts_with(is_combining_mark))
}
