//! The one list of harnesses. Help and MCP read it as they run. The swarm file's schema and the board view have
//! copies, which `UPDATE_DOCS=1 cargo test harness::registry` writes.

use super::{Harness, acp, claude_code, codex, copilot, gemini, kilo, omp, opencode, pi, qwen};
use crate::api::{Code, Error, Result};
use crate::home::Home;

/// When two harnesses both seem to be running a command and nothing else tells, the earlier one here is believed.
pub const ALL: &[&dyn Harness] = &[
    &codex::Codex,
    &omp::Omp,
    &pi::Pi,
    &kilo::KILO,
    &opencode::OPENCODE,
    &copilot::Copilot,
    &qwen::Qwen,
    &claude_code::ClaudeCode,
    &gemini::Gemini,
];

pub fn named(name: &str) -> Option<&'static dyn Harness> {
    ALL.iter().copied().find(|harness| harness.name() == name)
}

/// The harness that a person means by its name, its command or its title, in any letter case.
pub fn typed(text: &str) -> Option<&'static dyn Harness> {
    ALL.iter().copied().find(|harness| {
        let spellings = [harness.name(), harness.program(), harness.title()];
        spellings.iter().any(|spelling| spelling.eq_ignore_ascii_case(text.trim()))
    })
}

/// As [`typed`], but it may also be an agent that the person has configured.
pub fn find(text: &str, home: &Home) -> Result<&'static dyn Harness> {
    // A fault in the person's file must not keep a built-in harness from starting.
    if let Some(built_in) = typed(text) {
        return Ok(built_in);
    }
    let all = with_configured(home)?;
    all.iter().copied().find(|harness| harness.name().eq_ignore_ascii_case(text.trim())).ok_or_else(|| {
        let names: Vec<&str> = all.iter().map(|harness| harness.name()).collect();
        let file = home.configured_harnesses();
        let hint = format!("Choose from: {}. Or add an agent that speaks ACP to {}.", names.join(", "), file.display());
        Error::new(Code::Usage, format!("There is no harness {text:?}."), hint)
    })
}

pub fn with_configured(home: &Home) -> Result<Vec<&'static dyn Harness>> {
    Ok([sorted(), acp::configured::all(home)?].concat())
}

/// Every built-in harness, in the order in which they are shown.
pub fn sorted() -> Vec<&'static dyn Harness> {
    let mut harnesses = ALL.to_vec();
    harnesses.sort_by_key(|harness| harness.name());
    harnesses
}

/// The harnesses that take a dispatch, as "claude-code, codex or omp".
pub fn dispatchable_names() -> String {
    let dispatchable = sorted().into_iter().filter(|harness| harness.headless().is_some());
    in_prose(dispatchable.map(|harness| harness.name()).collect(), "or")
}

/// The harnesses whose sessions a device reports, as "Claude Code, Codex and omp".
pub fn titles_with_transcripts() -> String {
    let reported = sorted().into_iter().filter(|harness| harness.transcripts().is_some());
    in_prose(reported.map(|harness| harness.title()).collect(), "and")
}

fn in_prose(mut words: Vec<&str>, conjunction: &str) -> String {
    let last = words.pop().unwrap_or_default();
    if words.is_empty() { last.to_owned() } else { format!("{} {conjunction} {last}", words.join(", ")) }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

    use super::*;
    use crate::harness::WakeMethod;

    /// Checks the one line of a file that starts with `start`, or rewrites it under `UPDATE_DOCS`.
    fn assert_line_is_current(file: &str, start: &str, rest: &str) {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(file);
        let text = fs::read_to_string(&path).unwrap();
        let found = text.lines().map(str::trim).find(|line| line.starts_with(start)).expect("the line is there");
        let wanted = format!("{start}{rest}");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&path, text.replace(found, &wanted)).unwrap();
        } else {
            assert_eq!(found, wanted, "{file} is out of date. Run: UPDATE_DOCS=1 cargo test harness::registry");
        }
    }

    #[test]
    fn the_swarm_files_schema_lists_every_harness() {
        let names: Vec<&str> = sorted().iter().map(|harness| harness.name()).collect();
        let start = r#""harness": { "type": "string", "examples": "#;
        assert_line_is_current("docs/aboard.schema.json", start, &format!("{names:?} }},"));
    }

    #[test]
    fn the_board_view_has_every_harnesss_title() {
        let titles: Vec<String> =
            sorted().iter().map(|harness| format!("{:?}: {:?}", harness.name(), harness.title())).collect();
        let start = "const TITLES: Partial<Record<string, string>> = ";
        assert_line_is_current("ui/src/parts/harness.ts", start, &format!("{{ {} }};", titles.join(", ")));
    }

    #[test]
    fn every_spelling_of_a_harness_leads_to_that_harness() {
        for harness in ALL {
            for spelling in [harness.name(), harness.program(), harness.title()] {
                assert_eq!(typed(spelling).map(|found| found.name()), Some(harness.name()));
            }
        }
    }

    #[test]
    fn a_harness_that_can_be_woken_has_what_its_method_needs() {
        for harness in ALL {
            let Some(waking) = harness.waking() else { continue };
            assert!(harness.hooks().is_some(), "{} has no hooks to say when it is idle", harness.name());
            assert_eq!(waking.pusher().is_some(), waking.method() == WakeMethod::Push, "{}", harness.name());
        }
    }
}
