//! Words of the scripts that have spaces: their stems, and the parts of an identifier.

use rust_stemmers::{Algorithm, Stemmer};

use unicode_normalization::char::is_combining_mark;

use super::letters::fold;

const LONGEST_TERM: usize = 64;
/// How many parts of an identifier that stand in a row can be searched for as one word.
const MOST_JOINED: usize = 4;
/// An identifier of more parts is a sentence or encoded data, and its parts are not joined.
const MOST_PARTS: usize = 8;
/// Articles, conjunctions and prepositions that Arabic and Hebrew write as the start of the next word.
const LEADING_PARTICLES: &str = "ال وال بال كال فال لل و ب ل ה ו ב ל מ ש כ וה וב ול מה שה";
/// What is left of a word without its particle or ending must have this many letters, or too much would match.
const SHORTEST_REST: usize = 3;

pub fn is_joiner(c: char) -> bool {
    c == '_' || c == '-'
}

/// What a word is indexed and searched under. One with a digit, such as a commit's hash, is not stemmed.
pub fn term(word: &str) -> String {
    let word: String = fold(word).chars().take(LONGEST_TERM).collect();
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return Stemmer::create(Algorithm::English).stem(&word).into_owned();
    }
    word
}

/// The words that find an identifier. For `StripePayment_gateway` they include `payment` and `paymentgateway`.
///
/// A search's own words are never split by their letter case, so that case changes no result.
pub fn spellings(identifier: &str) -> Vec<String> {
    let words: Vec<&str> = identifier.split(is_joiner).filter(|word| !word.is_empty()).collect();
    let parts: Vec<&str> = words.iter().flat_map(|word| camel_case_parts(word)).collect();
    let most_joined = if parts.len() <= MOST_PARTS { MOST_JOINED } else { 1 };
    let mut spellings: Vec<String> = words.iter().map(|word| (*word).to_owned()).collect();
    spellings.extend(words.iter().flat_map(|word| without_particles(word)).map(str::to_owned));
    if parts.len() > 1 {
        spellings.extend((1..=most_joined).flat_map(|count| parts.windows(count)).map(<[&str]>::concat));
    }
    let shortened: Vec<String> = spellings.iter().flat_map(|word| without_ending(word)).map(str::to_owned).collect();
    spellings.extend(shortened);
    spellings
}

/// `parseHTTPResponse` has `parse`, `HTTP` and `Response`, and `PRs` has `PR` and `s`.
fn camel_case_parts(word: &str) -> Vec<&str> {
    let letters: Vec<(usize, char)> = word.char_indices().collect();
    let is_upper = |index: usize| letters.get(index).is_some_and(|(_, c)| c.is_uppercase());
    let is_lower = |index: usize| letters.get(index).is_some_and(|(_, c)| c.is_lowercase());
    let is_plural_of_capitals = |index: usize| {
        let is_lone_s = letters.get(index).is_some_and(|(_, c)| *c == 's') && !is_lower(index + 1);
        is_lone_s && index >= 2 && is_upper(index - 1) && is_upper(index - 2)
    };
    let mut parts = Vec::new();
    let mut start = 0;
    for (index, (at, _)) in letters.iter().enumerate().skip(1) {
        let is_capitalised = is_lower(index + 1) && !is_plural_of_capitals(index + 1);
        if (is_upper(index) && (is_lower(index - 1) || is_capitalised)) || is_plural_of_capitals(index) {
            parts.push(&word[start..*at]);
            start = *at;
        }
    }
    parts.push(&word[start..]);
    parts
}

/// `OAuth` for `OAuth2`, and `किताब` for `किताबें`: the scripts of South Asia write many endings as vowel signs.
fn without_ending(word: &str) -> Option<&str> {
    let letters = word.trim_end_matches(|c: char| c.is_ascii_digit());
    // A hash has no capital, or has digits throughout.
    let is_name = letters.contains(char::is_uppercase) && letters.chars().all(char::is_alphabetic);
    let rest = if is_name { letters } else { word.trim_end_matches(is_combining_mark) };
    (rest != word && rest.chars().count() >= SHORTEST_REST).then_some(rest)
}

fn without_particles(word: &str) -> Vec<&str> {
    if word.is_ascii() {
        return Vec::new();
    }
    let rests = LEADING_PARTICLES.split(' ').filter_map(|particle| word.strip_prefix(particle));
    rests.filter(|rest| rest.chars().count() >= SHORTEST_REST).collect()
}
