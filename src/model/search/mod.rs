//! What a search finds. It is decided here, for indexing and for searching, so that both databases find the same.
//!
//! A text is indexed under its [`terms`], and a [`Query`] asks for terms that must all be there. Where a language has
//! no spaces, the terms only narrow the texts down, and the query then looks for its characters in a row.
//!
//! The index is stored, and a retraction removes the terms that it works out anew. So any change to what `terms` gives,
//! the stemmer's version included, needs a migration that rebuilds the index.

mod letters;
mod word;

use std::collections::BTreeSet;

use letters::{Script, characters, contains, fold, runs, without_accents};

/// The most bytes that one search may hold.
pub const MAX_SEARCH: usize = 1000;

/// All that a text can be found by.
pub fn terms(text: &str) -> BTreeSet<String> {
    let text = without_accents(text);
    let mut terms = BTreeSet::new();
    for (script, run) in runs(&text) {
        if script == Script::Unspaced {
            let characters = characters(run);
            terms.extend(characters.windows(2).map(<[&str]>::concat));
            terms.extend(characters.into_iter().map(str::to_owned));
        }
    }
    let identifiers: BTreeSet<&str> = text.split(|c| Script::of(c) != Script::Spaced && !word::is_joiner(c)).collect();
    terms.extend(identifiers.into_iter().flat_map(word::spellings).map(|spelling| word::term(&spelling)));
    terms
}

/// What somebody searches for.
pub struct Query {
    /// What was typed, without its accents and punctuation.
    words: Vec<String>,
    terms: BTreeSet<String>,
    /// Runs of a script without spaces, with any digits among them, as in `第3章`.
    phrases: Vec<String>,
}

impl Query {
    pub fn parse(typed: &str) -> Query {
        let text = fold(&without_accents(typed));
        let words = text.split(|c| Script::of(c) == Script::None).filter(|word| !word.is_empty());
        let mut terms = BTreeSet::new();
        for (script, run) in runs(&text) {
            match (script, &characters(run)[..]) {
                (Script::None, _) => {}
                (Script::Spaced, _) => terms.extend([word::term(run)]),
                (Script::Unspaced, [only]) => terms.extend([(*only).to_owned()]),
                (Script::Unspaced, several) => terms.extend(several.windows(2).map(<[&str]>::concat)),
            }
        }
        let phrases = text.split(|c| !is_in_phrase(c)).filter(|phrase| !phrase.is_ascii());
        Query { words: words.map(str::to_owned).collect(), terms, phrases: phrases.map(str::to_owned).collect() }
    }

    /// A text that is found has all of these. There are none if only punctuation was typed.
    pub fn terms(&self) -> &BTreeSet<String> {
        &self.terms
    }

    /// The same search, in words that a shell needs no quotes for.
    pub fn plain(&self) -> String {
        self.words.join(" ")
    }

    /// Whether a text that has all the terms is found.
    pub fn has_phrases_in(&self, text: &str) -> bool {
        if self.phrases.is_empty() {
            return true;
        }
        let text = without_spaces_round_numbers(&without_accents(text));
        self.phrases.iter().all(|phrase| contains(&text, phrase))
    }
}

fn is_in_phrase(c: char) -> bool {
    c.is_ascii_digit() || Script::of(c) == Script::Unspaced
}

/// Many write `第 3 章` for `第3章`.
fn without_spaces_round_numbers(text: &str) -> String {
    let mut joined = String::with_capacity(text.len());
    for piece in text.split(' ') {
        let is_beside_number = joined.ends_with(char::is_numeric) != piece.starts_with(char::is_numeric);
        if !is_beside_number {
            joined.push(' ');
        }
        joined.push_str(piece);
    }
    joined
}

/// A search of texts that have no index, such as tasks. It finds what a [`Query`] does, and any part of a word too.
pub struct Scan {
    /// Each word as it was typed, with its punctuation, and as a query.
    words: Vec<(String, Query)>,
}

impl Scan {
    pub fn parse(typed: &str) -> Scan {
        let words = typed.split_whitespace().map(|word| (fold(&without_accents(word)), Query::parse(word)));
        Scan { words: words.collect() }
    }

    /// `label`, such as `T-12`, is found only as it is written, or `T-1` would find each task that has a 1 in its text.
    pub fn finds(&self, label: &str, text: &str) -> bool {
        let folded = fold(&without_accents(&format!("{label} {text}")));
        let terms = std::cell::LazyCell::new(|| terms(text));
        let is_found = |query: &Query| !query.terms.is_empty() && query.terms.is_subset(&terms);
        self.words
            .iter()
            .all(|(word, query)| contains(&folded, word) || (is_found(query) && query.has_phrases_in(text)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_terms_are_those_that_stored_indexes_hold() {
        let terms = Vec::from_iter(terms("Retried HTTPServer_errors; Straße ﾊﾞｽ停 น้ำ 결제를 3fa9ed")).join(" ");
        let stored = "3fa9ed error http httpserver httpservererror retri server servererror strass \
                      น้\u{e4d} น้\u{e4d}า า ス ス停 バ バス 停 결 결제 를 제 제를";
        assert_eq!(terms, stored, "a change of terms needs a migration that rebuilds the index");
    }

    #[test]
    fn an_ending_or_a_soft_break_hides_no_word() {
        let cases = [
            ("किताब", "दो किताबें"),
            ("oauth", "OAuth2Client"),
            ("サーバーエラー", "サーバー・エラー"),
            ("会社", "この会\r\n社"),
        ];
        for (typed, text) in cases {
            let query = Query::parse(typed);
            assert!(query.terms.is_subset(&terms(text)) && query.has_phrases_in(text), "{typed}");
        }
    }

    proptest::proptest! {
        #[test]
        fn a_text_is_found_by_itself_and_by_the_plain_form_of_that(
            text in proptest::collection::vec(
                proptest::sample::select(Vec::from_iter("aAsSß1 _-.é\u{301}ΣςИ会社ハﾊﾞ\u{3099}゛ปู่ำ결를कािالו\u{200b}".chars())),
                0..12,
            )
        ) {
            let text = String::from_iter(text);
            let query = Query::parse(&text);
            assert!(query.terms.is_subset(&terms(&text)) && query.has_phrases_in(&text));
            assert_eq!(Query::parse(&query.plain()).terms, query.terms);
        }
    }
}
