//! Credentials that are evident from their form alone. Nothing is guessed from entropy, so a hash or an id passes.

/// The first credential in a text. It holds nothing of the credential itself.
#[derive(Debug, PartialEq)]
pub struct Found {
    pub kind: &'static str,
    pub line: usize,
}

/// One of some prefixes, and then at least so many characters of an alphabet.
struct Format(&'static str, &'static [&'static str], usize, fn(&u8) -> bool);

const HEX: fn(&u8) -> bool = u8::is_ascii_hexdigit;
const BASE62: fn(&u8) -> bool = u8::is_ascii_alphanumeric;
const BASE32: fn(&u8) -> bool = |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit();
const BASE64: fn(&u8) -> bool = |byte| BASE62(byte) || b"+/".contains(byte);
const URL_SAFE: fn(&u8) -> bool = |byte| BASE62(byte) || b"-_".contains(byte);

const FORMATS: &[Format] = &[
    Format("an aboard key", &["aboard_key_"], 48, HEX),
    Format("an aboard agent's token", &["aboard_agent_"], 48, HEX),
    Format("an aboard device's credential", &["aboard_device_"], 48, HEX),
    Format("an aboard invite", &["aboard_invite_"], 48, HEX),
    Format("an Anthropic key", &["sk-ant-"], 80, URL_SAFE),
    Format("an OpenAI key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], 48, URL_SAFE),
    Format("an OpenAI key", &["sk-"], 48, BASE62),
    Format("an OpenRouter key", &["sk-or-v1-"], 64, HEX),
    Format("a GitHub token", &["ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"], 36, URL_SAFE),
    Format("a GitLab token", &["glpat-", "gldt-", "glrt-", "glptt-"], 20, URL_SAFE),
    Format("an AWS access key", &["AKIA", "ASIA"], 16, BASE32),
    Format("a Google API key", &["AIza"], 35, URL_SAFE),
    Format("a Google OAuth secret", &["GOCSPX-", "ya29."], 28, URL_SAFE),
    Format("an Azure storage key", &["AccountKey="], 86, BASE64),
    Format("a Slack token", &["xoxb-", "xoxp-", "xapp-"], 40, URL_SAFE),
    Format("a Stripe key", &["sk_live_", "rk_live_"], 24, BASE62),
    Format("an npm token", &["npm_"], 36, BASE62),
    Format("a PyPI token", &["pypi-"], 85, URL_SAFE),
    Format("a Hugging Face token", &["hf_"], 34, BASE62),
    Format("an age private key", &["AGE-SECRET-KEY-1"], 58, BASE32),
];

pub const MASK: &str = "[masked]";

/// How much is read after a prefix, so that a text made of prefixes costs little more than any other.
const LONGEST: usize = 128;

pub fn find(text: &str) -> Option<Found> {
    let tokens = FORMATS.iter().flat_map(|format| format.places(text).map(|(at, _)| (at, format.0)));
    let (at, kind) = tokens.chain(private_keys(text).map(|at| (at, "a private key"))).min()?;
    Some(Found { kind, line: text[..at].matches('\n').count() + 1 })
}

/// A private key is masked as far as its closing line, or else to the end.
pub fn mask(text: &str) -> String {
    let tokens =
        FORMATS.iter().flat_map(|format| format.places(text).map(|(at, prefix)| (at, Some((prefix, format.3)))));
    let mut places: Vec<_> = tokens.chain(private_keys(text).map(|at| (at, None))).collect();
    places.sort_by_key(|(at, _)| *at);
    let (mut masked, mut done) = (String::new(), 0);
    for (at, token) in places {
        if at >= done {
            let rest = &text[at..];
            let length = match token {
                Some((prefix, alphabet)) => prefix.len() + rest[prefix.len()..].bytes().take_while(alphabet).count(),
                None => rest.find("-----END ").unwrap_or(rest.len()),
            };
            masked.extend([&text[done..at], MASK]);
            done = at + length;
        }
    }
    masked + &text[done..]
}

impl Format {
    /// Where each token of this format starts, and with which prefix.
    fn places<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (usize, &'a str)> {
        let (Format(_, prefixes, shortest, alphabet), bytes) = (self, text.as_bytes());
        let is_token = move |(at, prefix): &(usize, &str)| {
            let rest = &bytes[at + prefix.len()..];
            let length = || rest.iter().take(LONGEST).take_while(|byte| alphabet(byte)).count();
            starts_a_word(&bytes[..*at]) && length() >= *shortest && !is_placeholder(&rest[..length()])
        };
        prefixes.iter().flat_map(|prefix| text.match_indices(*prefix)).filter(is_token)
    }
}

/// In a log or a URL, what comes before may be an escape such as `\n` or `%3D`.
fn starts_a_word(before: &[u8]) -> bool {
    matches!(before, [.., b'\\', _] | [.., b'%', _, _]) || !before.last().is_some_and(BASE62)
}

/// As in documentation: a row of x's, some words, or AWS's own example.
fn is_placeholder(token: &[u8]) -> bool {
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
        for Format(kind, prefixes, shortest, _) in FORMATS {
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
