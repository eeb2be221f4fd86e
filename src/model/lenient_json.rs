//! Reading JSON that a harness wrote.
//!
//! JavaScript cuts strings between the two halves of an emoji, and writes the half that is left as `\ud83d`. That is
//! valid JSON, but no Rust string can hold it.

use serde::de::DeserializeOwned;

const HIGH_HALVES: std::ops::Range<u16> = 0xd800..0xdc00;
const LOW_HALVES: std::ops::Range<u16> = 0xdc00..0xe000;
const ESCAPE_LENGTH: usize = r"\u0000".len();

/// As `serde_json::from_slice`, except that half a character, or a byte that is not UTF-8, reads as U+FFFD.
pub fn from_slice<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(json).or_else(|_| serde_json::from_str(&replace_lone_halves(&String::from_utf8_lossy(json))))
}

fn replace_lone_halves(json: &str) -> String {
    let mut mended = String::with_capacity(json.len());
    let mut rest = json;
    while let Some(backslash) = rest.find('\\') {
        mended.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let is_in =
            |halves: std::ops::Range<u16>, at: usize| code_unit_at(rest, at).is_some_and(|unit| halves.contains(&unit));
        let length = if is_in(HIGH_HALVES, 0) && is_in(LOW_HALVES, ESCAPE_LENGTH) {
            2 * ESCAPE_LENGTH
        } else if is_in(HIGH_HALVES, 0) || is_in(LOW_HALVES, 0) {
            mended.push_str(r"\ufffd");
            rest = &rest[ESCAPE_LENGTH..];
            continue;
        } else if rest.starts_with(r"\\") {
            2
        } else {
            1
        };
        mended.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    mended + rest
}

/// The value of the `\uXXXX` that starts at this offset, if one does.
fn code_unit_at(json: &str, offset: usize) -> Option<u16> {
    let digits = json.get(offset..offset + ESCAPE_LENGTH)?.strip_prefix(r"\u")?;
    u16::from_str_radix(digits, 16).ok()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_lone_halves_are_replaced() {
        let read = |json: &[u8]| super::from_slice::<String>(json).ok();
        let halves = br#""\ud83d \ude00 \ud83d\ud83d\ude00 \\ud83d \n\ud83d""#;
        assert_eq!(read(halves).unwrap(), "� � �😀 \\ud83d \n�");
        assert_eq!(read(b"\"a\xffb\"").unwrap(), "a�b");
        assert_eq!(read(br#""\ud83"#), None);
    }
}
