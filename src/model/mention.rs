//! Whom a message's text mentions. `ui/src/markdown/mention.ts` has the same rule, to show them.

use super::Name;
use super::name::is_name_char;

const FENCE: &str = "```";

/// The names that follow an `@`. An e-mail address, a path, a package and a fenced block of code mention nobody.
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
        if before.ends_with(is_latin) || is_in_path || goes_on(&text[end..]) {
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

/// Chinese and Japanese input methods type wide forms, such as `＠ａｎｎ`.
fn narrow(c: char) -> char {
    const WIDE_OFFSET: u32 = '＠' as u32 - '@' as u32;
    let narrow = u32::from(c).checked_sub(WIDE_OFFSET).and_then(char::from_u32);
    narrow.filter(|narrow| *narrow == '@' || is_name_char(*narrow)).unwrap_or(c)
}

/// The lines that are in no fenced block. A fence that is never closed hides nothing, so that a slip loses no mention.
fn outside_fences(body: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    // The open block's number of backticks, and how many lines came before it.
    let mut open: Option<(usize, usize)> = None;
    for line in body.lines() {
        let fence = line.trim();
        let after_fence = fence.trim_start_matches('`');
        let backticks = fence.len() - after_fence.len();
        match open {
            Some((opened_with, lines_before)) if backticks >= opened_with && after_fence.is_empty() => {
                lines.truncate(lines_before);
                open = None;
            }
            None if backticks >= FENCE.len() && !after_fence.contains('`') => open = Some((backticks, lines.len())),
            _ => {}
        }
        lines.push(line);
    }
    lines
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
}
