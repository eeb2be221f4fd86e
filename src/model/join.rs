//! Join codes, and the line that carries one.

use std::time::Duration;

use super::{Invalid, Name};

pub const DEFAULT_TTL: Duration = Duration::from_hours(24);
pub const LONGEST_TTL: Duration = Duration::from_hours(30 * 24);

/// What the secret in an invite link starts with.
pub const INVITE_PREFIX: &str = "aboard_invite_";
pub const INVITE_ID_LENGTH: usize = 8;

/// Crockford's base 32, which has no letter that can be taken for a digit.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

pub fn code(random: [u8; 6]) -> String {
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
        // A line that a terminal wrapped, or a chat quoted, may break anywhere, so only its letters count.
        let letters: String = text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_uppercase();
        let after_start = letters.rsplit_once("JOINABOARDBOARD").map_or(&*letters, |(_, rest)| rest);
        let code = match after_start.split_once("WITHCODE") {
            Some((_, rest)) => rest.get(..6),
            None => Some(letters.strip_prefix("CODE").filter(|rest| rest.len() == 6).unwrap_or(&letters)),
        };
        let code = code.filter(|code| code.len() == 6).ok_or(Invalid::JoinLine)?;
        let code = code.replace('O', "0").replace(['I', 'L'], "1");
        let words: Vec<&str> = text.split_whitespace().filter(|word| *word != ">").collect();
        let host = words.windows(5).find_map(|five| {
            let fits =
                [(0, "board"), (2, "on"), (4, "as")].iter().all(|(at, word)| five[*at].eq_ignore_ascii_case(word));
            fits.then(|| {
                five[3].trim_matches(|c: char| !c.is_alphanumeric() && c != '[' && c != ']').to_ascii_lowercase()
            })
        });
        Ok(PastedJoinLine { code: format!("{}-{}", &code[..3], &code[3..]), host })
    }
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
