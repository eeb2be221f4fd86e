//! Reading JSON that a harness wrote.
//!
//! JavaScript cuts strings between the two halves of an emoji, and writes the half that is left as `\ud83d`. That is
//! valid JSON, but no Rust string can hold it.

use std::io::{self, BufReader, Cursor, Read};

use serde::de::DeserializeOwned;

const HIGH_HALVES: std::ops::Range<u16> = 0xd800..0xdc00;
const LOW_HALVES: std::ops::Range<u16> = 0xdc00..0xe000;
const ESCAPE_LENGTH: usize = r"\u0000".len();

const CHUNK_BYTES: u64 = 64 * 1024;

/// As `serde_json::from_slice`, except that half a character, or a byte that is not UTF-8, reads as U+FFFD.
pub fn from_slice<T: DeserializeOwned>(json: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(json).or_else(|_| serde_json::from_str(&replace_lone_halves(&String::from_utf8_lossy(json))))
}

/// As [`from_slice`], holding only the fields that `T` names.
pub fn from_reader<T: DeserializeOwned>(source: impl Read) -> serde_json::Result<T> {
    serde_json::from_reader(BufReader::new(Mending { source, unmended: Vec::new(), mended: Cursor::default() }))
}

struct Mending<R> {
    source: R,
    unmended: Vec<u8>,
    mended: Cursor<String>,
}

impl<R: Read> Read for Mending<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let given = self.mended.read(buffer)?;
            if given > 0 {
                return Ok(given);
            }
            let added = self.source.by_ref().take(CHUNK_BYTES).read_to_end(&mut self.unmended)?;
            if self.unmended.is_empty() {
                return Ok(0);
            }
            let end = if added == 0 { self.unmended.len() } else { last_safe_cut(&self.unmended) };
            self.mended = Cursor::new(replace_lone_halves(&String::from_utf8_lossy(&self.unmended[..end])));
            self.unmended.drain(..end);
        }
    }
}

/// A place that is inside no character, no escape and no pair of escapes. 0 if there is none.
fn last_safe_cut(json: &[u8]) -> usize {
    let starts_character = |at: usize| json[at].is_ascii() || json[at] >= 0xc0;
    let may_be_in_escape = |at: usize| {
        json[at - 1] == b'\\' || json[at.saturating_sub(ESCAPE_LENGTH)..at].windows(2).any(|pair| pair == br"\u")
    };
    (1..json.len()).rfind(|at| starts_character(*at) && !may_be_in_escape(*at)).unwrap_or(0)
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

    #[test]
    fn a_long_text_reads_the_same_wherever_its_chunks_end() {
        let tricky = r"\ud83d\ude00 é\\ud83d \ud83d😀";
        for shift in 0..=tricky.len() {
            let json = format!("\"{}{tricky}\"", "x".repeat(super::CHUNK_BYTES as usize - shift));
            let streamed: String = super::from_reader(json.as_bytes()).unwrap();
            assert_eq!(streamed.trim_start_matches('x'), "😀 é\\ud83d �😀", "{shift}");
        }
    }
}
