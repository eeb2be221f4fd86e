//! Which session, if any, a command runs in.

use std::ffi::OsString;
use std::path::PathBuf;

use serde_json::{Map, Value};

use super::unsupported::{ANY_OTHER, RECOGNISED};
use super::{ALL, Harness, acp, headless};
use crate::control::{SessionInfo, SessionKey};
use crate::home::{Env, process};
use crate::model::Name;

/// Where a harness gives its commands no id, our hook or extension sets this to `HARNESS:PID:ID`.
pub const SESSION_VARIABLE: &str = "ABOARD_SESSION";

/// Where a harness tells an MCP server nothing, our hook or plugin adds these to a call's arguments.
pub const SESSION_ARGUMENT: &str = "aboard_session";
pub const SUBAGENT_ARGUMENT: &str = "aboard_subagent";

/// What a call of an MCP tool shows of who makes it.
pub struct ToolCall<'a> {
    /// The name that the client gave as it connected.
    pub client: &'a str,
    pub meta: &'a Map<String, Value>,
    pub arguments: &'a Map<String, Value>,
}

/// One harness's signs in a command's environment.
#[derive(Default)]
pub struct DetectedHarness {
    /// The environment variable by which the harness was recognised.
    pub variable: &'static str,
    /// The session's id. None when aboard is not set up in the harness.
    pub id: Option<String>,
    pub pid: Option<u32>,
    pub folder: Option<PathBuf>,
    pub subagent: bool,
}

impl DetectedHarness {
    /// Reads [`SESSION_VARIABLE`], if it names this harness.
    pub fn from_session_variable(env: &Env, harness: &str) -> Option<DetectedHarness> {
        DetectedHarness::parse(env.var(SESSION_VARIABLE)?, harness)
    }

    /// Reads `HARNESS:PID:ID`, if it names this harness.
    pub fn parse(value: &str, harness: &str) -> Option<DetectedHarness> {
        let (pid, id) = value.strip_prefix(harness)?.strip_prefix(':')?.split_once(':')?;
        Some(DetectedHarness {
            variable: SESSION_VARIABLE,
            id: Some(id.to_owned()),
            pid: pid.parse().ok(),
            ..DetectedHarness::default()
        })
    }

    /// A harness that sets this variable, but does not say which session it is.
    pub fn without_id(env: &Env, variable: &'static str) -> Option<DetectedHarness> {
        env.var(variable).map(|_| DetectedHarness { variable, ..DetectedHarness::default() })
    }
}

/// The session that a command runs in.
pub struct InSession {
    pub harness: &'static dyn Harness,
    /// None when the session cannot be told from any other, and so can hold no seat.
    pub info: Option<SessionInfo>,
    pub subagent: bool,
}

/// None if a person runs this command.
pub fn detect(env: &Env) -> Option<InSession> {
    let (harness, detected) = match (acp::driven_session(env), innermost_candidate(env)) {
        // A built-in harness that names its own session knows best, and so does one that was started inside it.
        (Some((driven, _)), Some(own)) if own.1.id.is_some() && super::named(driven.name()).is_some() => own,
        // A configured agent may be a wrapper round a harness that we know by another name.
        (Some((driven, detected)), own) => {
            (driven, DetectedHarness { subagent: own.is_some_and(|(_, own)| own.subagent), ..detected })
        }
        (None, own) => own?,
    };
    Some(in_session(harness, detected, env))
}

fn innermost_candidate(env: &Env) -> Option<(&'static dyn Harness, DetectedHarness)> {
    let candidates = candidates(env);
    let variables: Vec<&str> = candidates.iter().map(|(_, detected)| detected.variable).collect();
    candidates.into_iter().nth(innermost(env, &variables))
}

/// Every harness of which there is a sign.
fn candidates(env: &Env) -> Vec<(&'static dyn Harness, DetectedHarness)> {
    let detect = |harness: &'static dyn Harness| Some((harness, harness.detect(env)?));
    let unsupported = RECOGNISED.iter().map(|harness| harness as &dyn Harness);
    let named: Vec<_> = ALL.iter().copied().chain(unsupported).filter_map(detect).collect();
    if named.is_empty() { detect(&ANY_OTHER).into_iter().collect() } else { named }
}

/// All the variables that would have to be unset for a command to count as a person's.
pub fn session_variables(env: &Env) -> Vec<&'static str> {
    let mut env = env.clone();
    let mut variables = Vec::from_iter(env.var(acp::VARIABLE).map(|_| acp::VARIABLE));
    // One sign can hide another, as a session's id does the variable that only names its harness.
    while let Some((_, detected)) = candidates(&env).pop() {
        env = env.without(detected.variable);
        variables.push(detected.variable);
    }
    variables
}

/// An MCP server outlives a conversation and may serve several, so its environment is only the last resort.
pub fn of_tool_call(env: &Env, call: &ToolCall) -> Option<InSession> {
    for harness in ALL {
        if let Some(detected) = harness.detect_tool_caller(env, call) {
            return Some(in_session(*harness, detected, env));
        }
    }
    detect(env)
}

fn in_session(harness: &'static dyn Harness, detected: DetectedHarness, env: &Env) -> InSession {
    let info = detected.id.map(|id| SessionInfo {
        key: SessionKey { harness: Name::fixed(harness.name()), id },
        // A headless session belongs to the process that drives it, which starts the harness anew for each turn.
        pid: detected.pid.filter(|_| !env.is_on(headless::VARIABLE)),
        project: None,
        folder: detected.folder,
    });
    InSession { harness, info, subagent: detected.subagent }
}

/// The index of the variable that belongs to the innermost harness.
///
/// A harness started inside another inherits the outer one's variables. Going up from this process, the first
/// variable to vanish is the one that was set last, by the harness that really runs this command.
pub(super) fn innermost(env: &Env, variables: &[&str]) -> usize {
    if variables.len() < 2 {
        return 0;
    }
    let settings: Vec<String> =
        variables.iter().map(|name| format!("{name}={}", env.var(name).unwrap_or(""))).collect();
    first_to_vanish(&settings, process::ancestors().map(|ancestor| ancestor.environment)).unwrap_or(0)
}

/// An environment that the system hides is empty, and shows nothing of which setting came last.
fn first_to_vanish(settings: &[String], environments: impl Iterator<Item = Vec<OsString>>) -> Option<usize> {
    environments.filter(|environment| !environment.is_empty()).find_map(|environment| {
        settings.iter().position(|setting| !environment.iter().any(|held| held == setting.as_str()))
    })
}

#[test]
fn the_inner_harness_is_found_whether_or_not_its_shell_shows_its_environment() {
    let settings = ["OUTER=1", "INNER=2"].map(String::from);
    let shown = |variables: &[&str]| variables.iter().map(OsString::from).collect::<Vec<_>>();
    for shell in [shown(&["HOME=/", "OUTER=1", "INNER=2"]), Vec::new()] {
        let ancestors = [shell.clone(), shown(&["HOME=/", "OUTER=1"]), shell, shown(&["HOME=/"])];
        assert_eq!(first_to_vanish(&settings, ancestors.into_iter()), Some(1));
    }
}
