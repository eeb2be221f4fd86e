//! Finds the rules that keep Codex's agents from running aboard. Of all the rules that match, the strictest wins.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Deserialize;
use toml_edit::{DocumentMut, Item, TableLike};

use super::codex_home;
use crate::api::Code;
use crate::harness::executable;
use crate::harness::setup::{Check, EVERYDAY_COMMANDS, Level};
use crate::home::{Env, files, program};

/// What an organisation requires, on Linux and macOS alike.
const REQUIREMENTS: &str = "/etc/codex/requirements.toml";
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Decision {
    Allow,
    Prompt,
    Forbidden,
}

pub fn check(env: &Env) -> Option<Check> {
    let own = rule_files(env).into_iter().filter_map(|file| Some((ask_codex(&file, env)?, file)));
    let required = files::read(Path::new(REQUIREMENTS)).ok().flatten().and_then(|text| required_decision(&text));
    let (decision, file) = own.chain(required.map(|decision| (decision, REQUIREMENTS.into()))).max()?;
    let verb = if file == Path::new(REQUIREMENTS) { "Ask your administrator to take" } else { "Take" };
    let fix = format!("{verb} that rule out of {}", file.display());
    let (level, code, message) = match decision {
        Decision::Allow => return None,
        Decision::Prompt => (Level::Warning, Code::AllowRuleMissing, "A rule makes agents ask before they run aboard."),
        Decision::Forbidden => (Level::Error, Code::CommandsDenied, "A rule forbids agents to run aboard."),
    };
    Some(Check::new("permission rules", level, code, message, fix))
}

/// The person's and the project's, as far as they mention aboard.
fn rule_files(env: &Env) -> Vec<PathBuf> {
    let folders = codex_home(env).into_iter().chain([env.cwd.join(".codex")]);
    let paths = folders.flat_map(|folder| folder.join("rules").read_dir()).flatten().flatten().map(|file| file.path());
    let may_restrict =
        |text: String| text.contains("aboard") && (text.contains("forbidden") || text.contains("prompt"));
    let paths = paths.filter(|path| path.extension().is_some_and(|extension| extension == "rules"));
    paths.filter(|path| files::read(path).ok().flatten().is_some_and(may_restrict)).collect()
}

/// A file of rules is a program, so Codex itself says what it decides.
fn ask_codex(file: &Path, env: &Env) -> Option<Decision> {
    #[derive(Deserialize)]
    struct Answer {
        decision: Option<Decision>,
    }
    let decide = |command: &&str| {
        let mut codex = executable::command(env, "codex")?;
        codex.args(["execpolicy", "check", "--rules"]).arg(file).arg("--").args(command.split(' '));
        serde_json::from_str::<Answer>(&program::run(&mut codex, "", TIMEOUT).ok()?).ok()?.decision
    };
    EVERYDAY_COMMANDS.iter().filter_map(decide).max()
}

/// The strictest of the `prefix_rules` that match. Such a rule either prompts or forbids.
fn required_decision(requirements: &str) -> Option<Decision> {
    let document: DocumentMut = requirements.parse().ok()?;
    let decision_of = |rule: &dyn TableLike| {
        let pattern = tables(rule.get("pattern")?);
        let matches = |command: &&str| {
            let mut words = command.split(' ');
            pattern.iter().all(|place| words.next().is_some_and(|word| takes(*place, word)))
        };
        let forbids = rule.get("decision")?.as_str()? == "forbidden";
        EVERYDAY_COMMANDS.iter().any(matches).then_some(if forbids { Decision::Forbidden } else { Decision::Prompt })
    };
    tables(document.get("rules")?.get("prefix_rules")?).into_iter().filter_map(decision_of).max()
}

/// Whether one place of a pattern takes this word.
fn takes(place: &dyn TableLike, word: &str) -> bool {
    let choices = place.get("any_of").and_then(Item::as_array).into_iter().flatten();
    choices.chain(place.get("token").and_then(Item::as_value)).any(|choice| choice.as_str() == Some(word))
}

/// TOML has two ways to write a list of tables.
fn tables(list: &Item) -> Vec<&dyn TableLike> {
    let inline = list.as_array().into_iter().flatten().filter_map(|value| value.as_inline_table());
    let with_headers = list.as_array_of_tables().into_iter().flatten();
    inline.map(|table| table as &dyn TableLike).chain(with_headers.map(|table| table as &dyn TableLike)).collect()
}

#[test]
fn an_organisations_rules_are_read_in_both_of_their_forms() {
    let inline = "[rules]\nprefix_rules = [{ pattern = [{ token = 'aboard' }], decision = 'prompt' }]";
    assert_eq!(required_decision(inline), Some(Decision::Prompt));
    let with_header = |second: &str| {
        let pattern = format!("[{{ any_of = ['curl', 'aboard'] }}, {{ token = '{second}' }}]");
        required_decision(&format!("[[rules.prefix_rules]]\npattern = {pattern}\ndecision = 'forbidden'"))
    };
    assert_eq!([with_header("say"), with_header("keys")], [Some(Decision::Forbidden), None]);
}
