//! Join codes, and the line that carries one.

use std::time::Duration;

use super::{Invalid, Name};

pub const DEFAULT_TTL: Duration = Duration::from_hours(24);
pub const LONGEST_TTL: Duration = Duration::from_hours(30 * 24);

/// What the secret in a person's invite starts with.
pub const INVITE_PREFIX: &str = "aboard_invite_";
pub const INVITE_ID_LENGTH: usize = 8;

/// Crockford's base 32, which has no letter that can be taken for a digit.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

const CODE_LENGTH: usize = 6;

/// A join code, such as `7Q4-K2M`.
pub fn code(random: [u8; CODE_LENGTH]) -> String {
    let mut code: String = random.iter().map(|byte| ALPHABET[usize::from(byte % 32)] as char).collect();
    code.insert(3, '-');
    code
}

pub fn line(board: &Name, host: &str, role: &Name, code: &str) -> String {
    format!("Join Aboard board {board} on {host} as {role} with code {code}")
}

/// What a pasted join line, or a bare code, says.
#[derive(Debug, PartialEq)]
pub struct PastedJoinLine {
    pub code: String,
    pub host: Option<String>,
}

impl PastedJoinLine {
    /// Finds the line however it was pasted: quoted, wrapped, in any letter case, amid other words.
    pub fn parse(text: &str) -> Result<PastedJoinLine, Invalid> {
        let code = find_code(text).ok_or(Invalid::JoinLine)?;
        Ok(PastedJoinLine { code, host: find_host(text) })
    }
}

fn find_code(text: &str) -> Option<String> {
    // A line that a terminal wrapped, or a chat quoted, may break anywhere, so only its letters count.
    let letters = text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_uppercase();
    let after_start = letters.rsplit_once("JOINABOARDBOARD").map_or(&*letters, |(_, rest)| rest);
    let code = match after_start.split_once("WITHCODE") {
        Some((_, rest)) => rest.get(..CODE_LENGTH)?,
        None => letters.strip_prefix("CODE").filter(|rest| rest.len() == CODE_LENGTH).unwrap_or(&letters),
    };
    if code.len() != CODE_LENGTH {
        return None;
    }
    // No code holds these letters, so they are misread digits.
    let mut code = code.replace('O', "0").replace(['I', 'L'], "1");
    code.insert(CODE_LENGTH / 2, '-');
    Some(code)
}

/// The HOST of "board NAME on HOST as".
fn find_host(text: &str) -> Option<String> {
    let words: Vec<String> = text.split_whitespace().filter(|word| *word != ">").map(str::to_ascii_lowercase).collect();
    let phrase = words.windows(5).find(|five| five[0] == "board" && five[2] == "on" && five[4] == "as")?;
    let is_punctuation = |c: char| !c.is_alphanumeric() && c != '[' && c != ']';
    Some(phrase[3].trim_matches(is_punctuation).to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_is_understood_however_it_was_pasted() {
        let clean = line(&Name::fixed("general"), "localhost", &Name::fixed("member"), "7Q4-K0M");
        for pasted in [
            clean.clone(),
            clean.to_lowercase(),
            format!("\u{feff}“{clean}.”\r\n"),
            format!("Please start with code review, then: `{clean}` thanks"),
            clean.replace(" as ", "\n> as ").replace("7Q4-", "7Q4-\n> "),
            clean.replace('-', "\u{2011}").replace(' ', "\u{a0}"),
        ] {
            let expected = PastedJoinLine { code: "7Q4-K0M".into(), host: Some("localhost".into()) };
            assert_eq!(PastedJoinLine::parse(&pasted), Ok(expected), "{pasted:?}");
        }
        for bare in ["7Q4-K0M", " 7q4kom ", "code 7Q4-K0M"] {
            assert_eq!(PastedJoinLine::parse(bare), Ok(PastedJoinLine { code: "7Q4-K0M".into(), host: None }));
        }
        assert_eq!(PastedJoinLine::parse("Join Aboard board general"), Err(Invalid::JoinLine));
    }
}
