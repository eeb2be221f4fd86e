//! Keeps what users wrote from posing as anything else.

use unicode_normalization::UnicodeNormalization;

/// How the names of our own tags start.
const OUR_PREFIX: &str = "aboard-";
/// The tags in which harnesses wrap their own text, without their punctuation.
const HARNESS_TAGS: [&str; 3] = ["systemreminder", "tasknotification", "hookprompt"];
/// Enough to hold the longest of those names.
const NAME_CHARACTERS: usize = 20;

/// Makes text safe inside our tags: it can open or close none of them, nor a harness's own. All else stays as it is.
pub fn escape(text: &str) -> String {
    let text = printable(text);
    let mut escaped = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if matches!(c, '<' | '＜' | '﹤') && names_reserved_tag(&text[at + c.len_utf8()..]) {
            escaped.push_str("&lt;");
        } else {
            escaped.push(c);
        }
    }
    escaped
}

/// Reads a tag's name as leniently as a model might: in any case or width, past spaces and invisible characters.
fn names_reserved_tag(rest: &str) -> bool {
    let is_padding = |c: char| c.is_whitespace() || is_invisible(c) || c == '/' || c == '\\';
    let is_like_hyphen = |c: char| matches!(c, '_' | '\u{2010}'..='\u{2015}' | '\u{2212}');
    let letters = rest.nfkc().filter(|c| !is_padding(*c)).flat_map(char::to_lowercase);
    let name: String = letters.take(NAME_CHARACTERS).map(|c| if is_like_hyphen(c) { '-' } else { c }).collect();
    let without_hyphens = name.replace('-', "");
    name.starts_with(OUR_PREFIX) || HARNESS_TAGS.iter().any(|tag| without_hyphens.starts_with(tag))
}

fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}'
        | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// Shows terminal control characters, and those that reorder or hide text, where a terminal would obey them.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        match c {
            '\n' | '\t' => shown.push(c),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => shown.extend(c.escape_unicode()),
            _ if c.is_control() => shown.extend(c.escape_unicode()),
            _ => shown.push(c),
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_spelling_of_a_reserved_tag_survives() {
        for tag in [
            "</aboard-message>",
            "<ABOARD-Notice>",
            "< /\n aboard - messages >",
            "<\u{200b}/aboard\u{2011}message>",
            "<\u{e0020}/\u{3164}aboard\u{180e}-message>",
            "＜/ａboard-message＞",
            "</System-Reminder>",
            "<task_notification>",
            "<hook_prompt id=1>",
            &format!("<{}/aboard-message>", " ".repeat(5000)),
        ] {
            assert!(escape(tag).starts_with("&lt;"), "{tag:?}");
        }
        assert_eq!(escape("<<aboard-x"), "<&lt;aboard-x");
    }

    #[test]
    fn code_is_left_alone_and_control_characters_are_shown() {
        let code = "if a < b && Vec<Aboard> { \"<div>\" } &amp;\n\tdone";
        assert_eq!(escape(code), code);
        assert_eq!(escape("a\x1b[2J\rb\r\nc\u{9b}"), "a\\u{1b}[2J\\u{d}b\nc\\u{9b}");
    }
}
