//! A file that is wholly ours ends with a checksum of the rest. That tells one that any version of aboard wrote from
//! one that a person has edited, with no manifest, and on any machine that their dotfiles reach.

use crate::harness::SKILL;
use crate::harness::setup::Content;
use crate::model::chain::sha256;

const LABEL: &str = "Written by aboard init, which leaves it alone once edited. Checksum";

/// The whole file, if this content is one.
pub fn sealed(content: &Content) -> Option<String> {
    let (body, open, close) = match content {
        Content::Skill => (SKILL, "<!--", " -->"),
        Content::Script(script) => (script.as_str(), "//", ""),
        Content::RuleFile(rules) => (*rules, "#", ""),
        Content::Hooks(_) | Content::Rule { .. } | Content::SandboxException(_) => return None,
    };
    Some(format!("{}\n\n{open} {LABEL} {}{close}\n", body.trim_end(), checksum(body)))
}

/// The skill as `aboard skill` prints it is ours too.
pub fn is_intact(text: &str) -> bool {
    let (body, last) = text.trim_end().rsplit_once('\n').unwrap_or_default();
    last.contains(&format!("{LABEL} {}", checksum(body))) || checksum(text) == checksum(SKILL)
}

pub fn is_current(text: &str, content: &Content) -> bool {
    sealed(content).is_some_and(|sealed| checksum(&sealed) == checksum(text))
}

/// Blind to what Git and editors change unasked: line endings, and space at the end.
fn checksum(body: &str) -> String {
    sha256(body.trim_end().replace("\r\n", "\n"))[..16].to_owned()
}
