//! Which session, if any, a command runs in.

use std::path::PathBuf;

use serde_json::{Map, Value};

use super::{ALL, Harness, headless};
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
    /// The variable that gives it away.
    pub variable: &'static str,
    /// None when aboard is not set up in it.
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

    pub fn parse(value: &str, harness: &str) -> Option<DetectedHarness> {
        let (pid, id) = value.strip_prefix(harness)?.strip_prefix(':')?.split_once(':')?;
        Some(DetectedHarness {
            variable: SESSION_VARIABLE,
            id: Some(id.to_owned()),
            pid: pid.parse().ok(),
            ..DetectedHarness::default()
        })
    }

    /// A harness that shows only that it is there.
    pub fn without_id(env: &Env, variable: &'static str) -> Option<DetectedHarness> {
        env.var(variable).map(|_| DetectedHarness { variable, ..DetectedHarness::default() })
    }
}

pub struct InSession {
    pub harness: &'static dyn Harness,
    /// None when the session cannot be told from any other, and so can hold no seat.
    pub info: Option<SessionInfo>,
    pub subagent: bool,
}

pub fn detect(env: &Env) -> Option<InSession> {
    let mut seen: Vec<_> = ALL.iter().filter_map(|harness| Some((*harness, harness.detect(env)?))).collect();
    let variables: Vec<&str> = seen.iter().map(|(_, detected)| detected.variable).collect();
    let (harness, detected) = (!seen.is_empty()).then(|| seen.swap_remove(innermost(env, &variables)))?;
    Some(in_session(harness, detected, env))
}

/// An MCP server outlives a conversation and may serve several, so its environment is only the last resort.
pub fn of_tool_call(env: &Env, call: &ToolCall) -> Option<InSession> {
    ALL.iter()
        .find_map(|harness| Some(in_session(*harness, harness.detect_tool_caller(env, call)?, env)))
        .or_else(|| detect(env))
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

/// A harness started inside another inherits the outer one's variables. Going up from this process, the first
/// variable to vanish is the one that was set last, by the harness that really runs this command.
pub(super) fn innermost(env: &Env, variables: &[&str]) -> usize {
    if variables.len() < 2 {
        return 0;
    }
    let settings: Vec<String> =
        variables.iter().map(|name| format!("{name}={}", env.var(name).unwrap_or(""))).collect();
    let vanished = |ancestor: process::Ancestor| {
        settings.iter().position(|setting| !ancestor.environment.iter().any(|held| held == setting.as_str()))
    };
    process::ancestors().find_map(vanished).unwrap_or(0)
}
