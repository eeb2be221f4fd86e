//! Whom a message's text mentions. `ui/src/markdown/mention.ts` has the same rule, to show them.

use super::Name;
use super::name::is_name_char;

const SHORTEST_FENCE: usize = 3;

/// The names that follow an `@`. An e-mail address, a URL, a path, a package and a fenced block of code mention nobody.
pub fn mentions(body: &str) -> Vec<Name> {
    if !body.contains(['@', '＠']) {
        return Vec::new();
    }
    let text: String = outside_fences(body).join("\n").chars().map(narrow).collect();
    let mut names = Vec::new();
    let mut end_of_last_name = None;
    for (at, _) in text.match_indices('@') {
        let before = &text[..at];
        let word = text[at + 1..].split(|c| !is_name_char(c)).next().unwrap_or_default();
        let end = at + 1 + word.len();
        // As in `@ann/@bob`.
        let follows_a_name = end_of_last_name.is_some_and(|last| &text[last..at] == "/");
        let is_in_path = before.ends_with(['/', '\\']) && !follows_a_name;
        let after = &text[end..];
        // As in `看一下API@ann`, where no space sets a Latin word apart either.
        let is_amid_unspaced = before.trim_end_matches(|c| is_latin(c) || c == '#' || c == '/').ends_with(is_unspaced)
            || (before.ends_with(is_latin) && after.starts_with(is_unspaced));
        let is_attached = (before.ends_with(is_latin) || is_in_path) && !is_amid_unspaced;
        let is_in_url = before.rsplit(|c: char| !c.is_ascii_graphic()).next().is_some_and(|run| run.contains("://"));
        if is_attached || is_in_url || goes_on(after) {
            continue;
        }
        names.extend(Name::parse(word.trim_end_matches(['-', '_'])).ok());
        end_of_last_name = Some(end);
    }
    names
}

/// Whether what comes after a name makes it the start of something else: `@José`, `@types/node` or `@app.route`.
fn goes_on(after: &str) -> bool {
    let mut after = after.chars();
    match (after.next(), after.next()) {
        (Some('/'), Some(next)) => is_name_char(next) || next == '*',
        (Some('.'), Some(next)) => next.is_ascii_lowercase(),
        (first, _) => first.is_some_and(is_latin),
    }
}

/// A Latin letter, an accent or a digit. Other scripts may touch a mention, since many put no space round a name.
fn is_latin(c: char) -> bool {
    match c {
        '\u{300}'..='\u{36f}' => true,
        '\u{c0}'..='\u{24f}' | '\u{1e00}'..='\u{1eff}' => c.is_alphabetic(),
        _ => c.is_ascii_alphanumeric(),
    }
}

/// Thai and Lao, kana and Han, or Hangul.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7ff}')
}

/// Chinese and Japanese input methods type wide forms, such as `＠ａｎｎ`.
fn narrow(c: char) -> char {
    const WIDE_OFFSET: u32 = '＠' as u32 - '@' as u32;
    let narrow = u32::from(c).checked_sub(WIDE_OFFSET).and_then(char::from_u32);
    narrow.filter(|narrow| *narrow == '@' || is_name_char(*narrow)).unwrap_or(c)
}

/// The lines that are in no fenced block. A fence that is never closed hides nothing, so that a slip loses no mention.
fn outside_fences(body: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    // The open block's fence, and how many lines came before it.
    let mut open: Option<(&str, usize)> = None;
    for line in body.lines() {
        match open {
            // The closing fence may be stuck to the code's last line.
            Some((fence, lines_before)) if line.trim_end().ends_with(fence) => {
                lines.truncate(lines_before);
                open = None;
                continue;
            }
            Some(_) => {}
            None => open = opening_fence(line).map(|fence| (fence, lines.len())),
        }
        lines.push(line);
    }
    lines
}

/// The backticks or tildes with which a line opens a block, which may be in a list or a quotation.
fn opening_fence(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches(|c: char| c.is_whitespace() || c.is_ascii_digit() || "-*+>.)".contains(c));
    let mark = rest.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let language = rest.trim_start_matches(mark);
    let fence = &rest[..rest.len() - language.len()];
    (fence.len() >= SHORTEST_FENCE && !language.contains(mark)).then_some(fence)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_are_found_in_any_script_but_not_in_addresses_packages_or_code() {
        let cases: Vec<(String, Vec<Name>)> = serde_json::from_str(include_str!("mentions.json")).unwrap();
        for (text, names) in cases {
            assert_eq!(mentions(&text), names, "{text}");
        }
    }

    #[test]
    fn a_fence_that_is_never_closed_hides_no_mention() {
        assert_eq!(mentions("```\nlet x;\n@ann, look"), [Name::fixed("ann")]);
    }

    #[test]
    fn a_block_in_a_list_or_with_an_untidy_end_hides_only_itself() {
        for block in ["1. ```sh\n   @cook\n   ```", "> ```\n> @cook\n> ```", "```\n@cook```", "~~~\n@cook\n~~~"] {
            let body = format!("{block}\n\n@ann then https://example.com/?u=@bob\n\n```\nlog\n```");
            assert_eq!(mentions(&body), [Name::fixed("ann")], "{block}");
        }
    }
}
