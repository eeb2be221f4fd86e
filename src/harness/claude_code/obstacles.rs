//! Finds what in Claude Code's settings undoes what `init` wrote.

use super::NAME;
use super::settings::{Layer, Scope, Settings};
use super::setup::{SANDBOX_EXCEPTION, SANDBOX_EXCEPTIONS_ARE_SAFE, UPDATE};
use crate::api::Code;
use crate::harness::executable::Version;
use crate::harness::setup::{Check, EVERYDAY_COMMANDS, Level};

/// `version` is None if it is not known.
pub fn check(settings: &Settings, version: Option<Version>) -> Vec<Check> {
    let checks = [
        hook_switch(settings),
        managed_hooks_only(settings),
        managed_skills_only(settings),
        permission_rules(settings),
        sandbox(settings, version),
    ];
    checks.into_iter().flatten().collect()
}

fn hook_switch(settings: &Settings) -> Option<Check> {
    let layer = settings.turned_on_by("/disableAllHooks")?;
    let message = "\"disableAllHooks\" is on, so no message reaches a session by itself.";
    Some(Check::new("hook switch", Level::Error, Code::HooksDisabled, message, take_out("\"disableAllHooks\"", layer)))
}

fn managed_hooks_only(settings: &Settings) -> Option<Check> {
    let has_our_hooks = |layer: &Layer| layer.get("/hooks").to_string().contains(&format!(" hook {NAME} "));
    if settings.managed().any(has_our_hooks) {
        return None;
    }
    let (switch, layer) = settings.managed().find_map(|layer| match layer.get("/allowManagedHooksOnly") == true {
        true => Some(("allowManagedHooksOnly", layer)),
        false => leaves_to_plugins(layer, "hooks").then_some(("strictPluginOnlyCustomization", layer)),
    })?;
    let message =
        format!("Your organisation's \"{switch}\" turns your own hooks off, so no message arrives by itself.");
    let fix = format!("Ask your administrator to add aboard's hooks to {}", layer.path.display());
    Some(Check::new("managed hooks", Level::Error, Code::HooksDisabled, message, fix))
}

fn managed_skills_only(settings: &Settings) -> Option<Check> {
    settings.managed().find(|layer| leaves_to_plugins(layer, "skills"))?;
    let message = "Your organisation's \"strictPluginOnlyCustomization\" hides aboard's skill from agents.";
    let fix = "Tell each agent to run: aboard skill";
    Some(Check::new("managed skills", Level::Warning, Code::SkillMissing, message, fix))
}

/// The setting is true for every kind of customisation, or a list of kinds.
fn leaves_to_plugins(layer: &Layer, kind: &str) -> bool {
    const SETTING: &str = "/strictPluginOnlyCustomization";
    layer.get(SETTING) == true || layer.list(SETTING).any(|listed| listed == kind)
}

/// A rule that denies wins over one that asks, and both over one that allows.
fn permission_rules(settings: &Settings) -> Option<Check> {
    const CHECK: &str = "permission rules";
    let managed_only = settings.managed().find(|layer| layer.get("/allowManagedPermissionRulesOnly") == true);
    let rule_in = |list: &'static str| {
        let mut layers = settings.layers().filter(|layer| managed_only.is_none() || layer.scope == Scope::Managed);
        layers.find_map(|layer| Some((layer.list(list).find(|rule| is_about_aboard(rule))?, layer)))
    };
    if let Some((rule, layer)) = rule_in("/permissions/deny") {
        let message = format!("The rule {rule} keeps agents from running aboard, whatever allows it.");
        return Some(Check::new(CHECK, Level::Error, Code::CommandsDenied, message, take_out(rule, layer)));
    }
    if let Some((rule, layer)) = rule_in("/permissions/ask") {
        let message = format!("The rule {rule} makes agents wait for your approval of aboard's commands.");
        return Some(Check::new(CHECK, Level::Warning, Code::AllowRuleMissing, message, take_out(rule, layer)));
    }
    let layer = managed_only.filter(|_| rule_in("/permissions/allow").is_none())?;
    let message = "Your organisation's \"allowManagedPermissionRulesOnly\" turns your own allow rules off, so an agent \
                   needs your approval for each aboard command.";
    let fix = format!("Ask your administrator to allow Bash(aboard *) in {}", layer.path.display());
    Some(Check::new(CHECK, Level::Warning, Code::AllowRuleMissing, message, fix))
}

fn is_about_aboard(rule: &str) -> bool {
    let rule = rule.trim();
    let pattern = rule.strip_prefix("Bash(").and_then(|rest| rest.strip_suffix(')'));
    let pattern = pattern.or(matches!(rule, "Bash" | "*").then_some("*"));
    pattern.is_some_and(|pattern| EVERYDAY_COMMANDS.iter().any(|command| covers(pattern, command)))
}

/// `*` stands for any text, and `:*` at the end is an older way to write ` *`.
fn covers(pattern: &str, command: &str) -> bool {
    let pattern = pattern.strip_suffix(":*").map_or(pattern.to_owned(), |start| format!("{start} *"));
    let literal_parts: Vec<String> = pattern.split('*').map(regex_lite::escape).collect();
    regex_lite::Regex::new(&format!("^{}$", literal_parts.join(".*"))).is_ok_and(|regex| regex.is_match(command))
}

fn sandbox(settings: &Settings, version: Option<Version>) -> Option<Check> {
    const CHECK: &str = "sandbox";
    let turned_on = settings.turned_on_by("/sandbox/enabled")?;
    let is_strict = settings.managed().any(|layer| layer.get("/sandbox/allowUnsandboxedCommands") == false);
    let patterns: Vec<&str> = (settings.layers().filter(|layer| !is_strict || layer.scope != Scope::Project))
        .flat_map(|layer| layer.list("/sandbox/excludedCommands"))
        .collect();
    let is_let_out = EVERYDAY_COMMANDS.iter().all(|command| patterns.iter().any(|pattern| covers(pattern, command)));
    let is_too_old = version.is_some_and(|version| version < SANDBOX_EXCEPTIONS_ARE_SAFE);
    let danger = format!(
        "Before {SANDBOX_EXCEPTIONS_ARE_SAFE}, an exception for aboard may also let out whatever is on the same line."
    );
    let blocked =
        format!("{} turns the sandbox on, and agents cannot reach a board from it.", turned_on.path.display());
    let fault = |level, message: String, fix: &str| Check::new(CHECK, level, Code::SandboxBlocked, message, fix);
    Some(match (is_let_out, is_too_old) {
        (true, false) => Check::ok(CHECK, format!("on, and a command that is only `{SANDBOX_EXCEPTION}` runs outside")),
        (true, true) => fault(Level::Warning, danger, UPDATE),
        (false, true) => {
            let fix = "Update Claude Code, then run: aboard init --allow-commands. Or use MCP: aboard init --mcp";
            fault(Level::Error, format!("{blocked} {danger} So aboard adds none."), fix)
        }
        (false, false) if version.is_none() => {
            let fix = format!(
                "In a terminal where `claude --version` gives {SANDBOX_EXCEPTIONS_ARE_SAFE} or later: aboard init \
                 --harness claude-code --allow-commands"
            );
            fault(Level::Error, blocked, &fix)
        }
        (false, false) => {
            let note =
                if is_strict { " Under your organisation's settings, a project can make no exception." } else { "" };
            fault(Level::Error, format!("{blocked}{note}"), "aboard init --harness claude-code --allow-commands")
        }
    })
}

fn take_out(what: &str, layer: &Layer) -> String {
    let verb = if layer.scope == Scope::Managed { "Ask your administrator to take" } else { "Take" };
    format!("{verb} {what} out of {}", layer.path.display())
}

#[test]
fn a_rule_is_about_aboard_if_it_covers_a_command_that_agents_need() {
    for rule in ["Bash", "Bash(*)", "Bash(aboard:*)", " Bash(aboard *) ", "Bash(aboard*)", "Bash(aboard say:*)"] {
        assert!(is_about_aboard(rule), "{rule}");
    }
    for rule in ["Bash(aboard)", "Bash(aboard keys *)", "Bash(abo:*)", "Bash(git push *)", "Read(*)", "Bash([)"] {
        assert!(!is_about_aboard(rule), "{rule}");
    }
}
