//! Credentials that are evident from their form alone. Nothing is guessed from entropy, so a hash or an id passes.

/// The first credential in a text. It holds nothing of the credential itself.
#[derive(Debug, PartialEq)]
pub struct Found {
    pub kind: &'static str,
    pub line: usize,
}

/// A kind of token: one of some prefixes, and then characters of an alphabet.
struct Format {
    kind: &'static str,
    prefixes: &'static [&'static str],
    /// The fewest characters after the prefix.
    shortest: usize,
    alphabet: fn(&u8) -> bool,
}

const fn token(
    kind: &'static str,
    prefixes: &'static [&'static str],
    shortest: usize,
    alphabet: fn(&u8) -> bool,
) -> Format {
    Format { kind, prefixes, shortest, alphabet }
}

const HEX: fn(&u8) -> bool = u8::is_ascii_hexdigit;
const BASE62: fn(&u8) -> bool = u8::is_ascii_alphanumeric;
const BASE32: fn(&u8) -> bool = |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit();
const BASE64: fn(&u8) -> bool = |byte| BASE62(byte) || b"+/".contains(byte);
const URL_SAFE: fn(&u8) -> bool = |byte| BASE62(byte) || b"-_".contains(byte);

const FORMATS: &[Format] = &[
    token("an aboard key", &["aboard_key_"], 48, HEX),
    token("an aboard agent's token", &["aboard_agent_"], 48, HEX),
    token("an aboard device's credential", &["aboard_device_"], 48, HEX),
    token("an aboard invite", &["aboard_invite_"], 48, HEX),
    token("an Anthropic key", &["sk-ant-"], 80, URL_SAFE),
    token("an OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], 48, URL_SAFE),
    token("an OpenAI key", &["sk-"], 48, BASE62),
    token("an OpenRouter key", &["sk-or-v1-"], 64, HEX),
    token("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 36, URL_SAFE),
    token("a GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-"], 20, URL_SAFE),
    token("an AWS access key", &["AKIA", "ASIA"], 16, BASE32),
    token("a Google API key", &["AIza"], 35, URL_SAFE),
    token("a Google OAuth secret", &["GOCSPX-", "ya29."], 28, URL_SAFE),
    token("an Azure storage key", &["AccountKey="], 86, BASE64),
    token("a Slack token", &["xoxb-", "xoxp-", "xapp-"], 40, URL_SAFE),
    token("a Stripe key", &["sk_live_", "rk_live_"], 24, BASE62),
    token("an npm token", &["npm_"], 36, BASE62),
    token("a PyPI token", &["pypi-"], 85, URL_SAFE),
    token("a Hugging Face token", &["hf_"], 34, BASE62),
    token("an age private key", &["AGE-SECRET-KEY-1"], 58, BASE32),
];

pub const MASK: &str = "[masked]";

/// How much is read after a prefix, so that a text made of prefixes costs little more than any other.
const LONGEST: usize = 128;

/// Where a credential starts in a text.
struct Occurrence {
    start: usize,
    kind: &'static str,
    /// The format and the length of the prefix. None for a private key.
    token: Option<(&'static Format, usize)>,
}

impl Occurrence {
    /// A private key reaches as far as its closing line, or else to the end of the text.
    fn end(&self, text: &str) -> usize {
        let Some((format, prefix_length)) = self.token else {
            return text[self.start..].find("-----END ").map_or(text.len(), |length| self.start + length);
        };
        let after_prefix = self.start + prefix_length;
        after_prefix + text[after_prefix..].bytes().take_while(format.alphabet).count()
    }
}

/// In the order of the text. They may overlap.
fn occurrences(text: &str) -> Vec<Occurrence> {
    let mut found = Vec::new();
    for format in FORMATS {
        for prefix in format.prefixes {
            for (start, _) in text.match_indices(prefix) {
                let (before, rest) = text.as_bytes().split_at(start);
                if starts_a_word(before) && format.fits(&rest[prefix.len()..]) {
                    found.push(Occurrence { start, kind: format.kind, token: Some((format, prefix.len())) });
                }
            }
        }
    }
    found.extend(private_keys(text).map(|start| Occurrence { start, kind: "a private key", token: None }));
    found.sort_by_key(|occurrence| occurrence.start);
    found
}

pub fn find(text: &str) -> Option<Found> {
    let first = occurrences(text).into_iter().next()?;
    Some(Found { kind: first.kind, line: text[..first.start].matches('\n').count() + 1 })
}

/// The text with [`MASK`] in place of each credential.
pub fn mask(text: &str) -> String {
    let mut masked = String::new();
    let mut done = 0;
    for occurrence in occurrences(text) {
        if occurrence.start >= done {
            masked += &text[done..occurrence.start];
            masked += MASK;
            done = occurrence.end(text);
        }
    }
    masked + &text[done..]
}

impl Format {
    /// Whether what follows one of this format's prefixes makes a real token.
    fn fits(&self, after_prefix: &[u8]) -> bool {
        let length = after_prefix.iter().take(LONGEST).take_while(|byte| (self.alphabet)(byte)).count();
        length >= self.shortest && !is_placeholder(&after_prefix[..length])
    }
}

/// In a log or a URL, what comes before may be an escape such as `\n` or `%3D`.
fn starts_a_word(before: &[u8]) -> bool {
    matches!(before, [.., b'\\', _] | [.., b'%', _, _]) || !before.last().is_some_and(BASE62)
}

/// As in documentation: a row of x's, some words, or AWS's own example.
fn is_placeholder(token: &[u8]) -> bool {
    // One bit for each ASCII character.
    let distinct = token.iter().fold(0u128, |seen, byte| seen | 1 << byte).count_ones();
    let is_words = token.iter().all(|byte| byte.is_ascii_lowercase() || b"-_".contains(byte));
    distinct < 8 || is_words || token.ends_with(b"EXAMPLE")
}

/// PEM, OpenSSH or PGP armour with a line of the key after it. Code that only names the first line passes.
fn private_keys(text: &str) -> impl Iterator<Item = usize> {
    let is_key = |(at, _): &(usize, &str)| {
        let block = &text[*at..text.floor_char_boundary(at + 4 * LONGEST)];
        let Some((label, rest)) = block["-----BEGIN ".len()..].split_once("-----") else { return false };
        let mut runs = rest.split("-----").next().unwrap_or_default().as_bytes().split(|byte| !BASE64(byte));
        label.contains("PRIVATE KEY") && runs.any(|run| run.len() >= 60 && !is_placeholder(run))
    };
    text.match_indices("-----BEGIN ").filter(is_key).map(|(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Made here, so that the repository holds nothing that a scanner would take for a credential.
    fn filler(length: usize) -> String {
        "0A1B2C3D4E5F6789".chars().cycle().take(length).collect()
    }

    fn armour(label: &str, inside: &str) -> String {
        format!("-----BEGIN {label}-----{inside}-----END {label}-----")
    }

    #[test]
    fn each_format_is_found_however_it_is_pasted_and_not_when_cut_short() {
        for Format { kind, prefixes, shortest, .. } in FORMATS {
            for prefix in *prefixes {
                for (before, after) in [("", ""), ("KEY=\"", "\";"), ("é", "é"), (r"a\n", r"\n"), ("?t%3D", "&a")] {
                    let text = format!("one\r\n\n{before}{prefix}{}{after}", filler(*shortest));
                    assert_eq!(find(&text), Some(Found { kind, line: 3 }), "{text}");
                    assert_eq!(
                        mask(&format!("{text} ").repeat(2)),
                        format!("one\r\n\n{before}{MASK}{after} ").repeat(2)
                    );
                }
                assert_eq!(find(&format!("{prefix}{}…", filler(shortest - 1))), None, "{prefix}");
            }
        }
    }

    #[test]
    fn a_private_key_is_found_in_a_file_or_in_json() {
        let line = filler(64);
        for (label, inside) in [
            ("PRIVATE KEY", format!("\n{line}\n")),
            ("OPENSSH PRIVATE KEY", format!(r"\n{line}\n")),
            ("RSA PRIVATE KEY", format!("\nProc-Type: 4,ENCRYPTED\n\n{line}\n")),
            ("PGP PRIVATE KEY BLOCK", format!("\r\n\r\n{line}\r\n")),
        ] {
            assert_eq!(find(&armour(label, &inside)), Some(Found { kind: "a private key", line: 1 }), "{label}");
            assert_eq!(mask(&armour(label, &inside)), format!("{MASK}-----END {label}-----"));
        }
    }

    #[test]
    fn talk_about_credentials_and_things_that_look_random_pass() {
        for text in [
            format!("commit {}, id 123e4567-e89b-12d3-a456-426614174000", filler(64)),
            format!("ghp_{}", "x".repeat(36)),
            format!("sk-proj-{}", "your-key-goes-here-".repeat(4)),
            format!("AKIA{}EXAMPLE", filler(9)),
            format!("task-{0} and {0}AIza{0}", filler(48)),
            armour("PRIVATE KEY", "\n…\n") + &filler(64),
            armour("CERTIFICATE", &filler(64)),
            "-----BEGIN ".to_owned() + &"é".repeat(400),
            "npm_config_cache, hf_hub_download and aboard_key_".to_owned(),
        ] {
            assert_eq!(find(&text), None, "{text}");
        }
    }
}
