//! Starting an agent, and having it open a session.

use std::time::Instant;

use serde_json::{Value, json};

use super::Agent;
use super::session_file::SessionFile;
use super::turn::{Facts, Session, refusal_of};
use crate::api::{Error, Result};
use crate::harness::LaunchOptions;
use crate::harness::headless::{ANSWER_TIMEOUT, JsonProcess, RunningHarness, string_or_empty};
use crate::home::{self, Env};

const PROTOCOL_VERSION: u32 = 1;
const AUTHENTICATION_REQUIRED: i32 = -32000;
const RESOURCE_NOT_FOUND: i32 = -32002;
/// Not every agent uses that code. The last two are Gemini CLI's words.
const NO_SUCH_SESSION: [&str; 3] = ["session not found", "no previous sessions", "invalid session"];

/// If the agent cannot reopen sessions, or no longer has that one, it opens a new one. The caller sees that by its id.
pub fn open(agent: &Agent, options: &LaunchOptions, env: &Env) -> Result<RunningHarness> {
    let mut arguments = agent.arguments.clone();
    arguments.extend(if agent.has_model_flag { options.model_and_args() } else { options.args.clone() });
    let session_file = SessionFile::new(agent.harness, env)?;
    let mut command = JsonProcess::command(options, &arguments, env);
    let mut process = JsonProcess::spawn(command.env(super::VARIABLE, session_file.variable()))?;

    let reopening_method = initialize(&mut process)?;
    let params = json!({"cwd": options.dir.to_string_lossy(), "mcpServers": []});
    let reopened = match (&options.resume, reopening_method) {
        (Some(id), Some(method)) => reopen(&mut process, method, id, params.clone())?.map(|it| (id.clone(), it)),
        _ => None,
    };
    let (id, opened) = match reopened {
        Some(reopened) => reopened,
        None => {
            let opened = call(&mut process, "session/new", params)?;
            (string_or_empty(&opened["sessionId"]), opened)
        }
    };
    if id.is_empty() {
        return Err(process.error("gave its session no id"));
    }
    if let Some(model) = options.model.as_ref().filter(|_| !agent.has_model_flag) {
        choose_model(&mut process, &id, &opened, model)?;
    }
    let can_reopen = reopening_method.is_some();
    // An id that ends with its process need not differ from that of another process.
    let our_id = if can_reopen { id.clone() } else { home::nonce() };
    session_file.write(&our_id)?;
    let facts = Facts { agent: agent.clone(), id, dir: options.dir.clone(), can_reopen };
    Ok(RunningHarness::new(our_id, process, Session::new(facts, session_file)))
}

/// Returns the method by which the agent opens an earlier session, if it has one.
fn initialize(process: &mut JsonProcess) -> Result<Option<&'static str>> {
    // With no capabilities of ours, the agent reads, writes and runs things itself, under its own permission rules.
    let client = json!({"name": "aboard", "version": env!("CARGO_PKG_VERSION")});
    let params = json!({"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": {}, "clientInfo": client});
    let answer = call(process, "initialize", params)?;
    let version = &answer["protocolVersion"];
    if *version != PROTOCOL_VERSION {
        return Err(process.error(&format!("speaks version {version} of ACP, and aboard speaks {PROTOCOL_VERSION}")));
    }
    let capabilities = &answer["agentCapabilities"];
    Ok(if capabilities["sessionCapabilities"]["resume"].is_object() {
        Some("session/resume")
    } else {
        (capabilities["loadSession"] == true).then_some("session/load")
    })
}

fn choose_model(process: &mut JsonProcess, session_id: &str, opened: &Value, model: &str) -> Result<()> {
    let mut options = opened["configOptions"].as_array().into_iter().flatten();
    let Some(option) = options.find(|option| option["category"] == "model") else {
        let hint = "Leave the model out, and name it in the agent's arguments or its own settings.".to_owned();
        return Err(Error { hint, ..process.error("offers no choice of model") });
    };
    let params = json!({"sessionId": session_id, "configId": option["id"], "value": model});
    call(process, "session/set_config_option", params).map(drop)
}

/// None if the agent no longer has that session.
fn reopen(process: &mut JsonProcess, method: &str, id: &str, mut params: Value) -> Result<Option<Value>> {
    params["sessionId"] = json!(id);
    let response = request(process, method, params)?;
    let error = response["error"].to_string().to_lowercase();
    if response["error"]["code"] == RESOURCE_NOT_FOUND || NO_SUCH_SESSION.iter().any(|words| error.contains(words)) {
        return Ok(None);
    }
    let result = result_of(process, method, &response).map(Some);
    if response["error"]["code"] == AUTHENTICATION_REQUIRED {
        return result;
    }
    let hint = "If that conversation cannot be opened any more, start the agent with --fresh.".to_owned();
    result.map_err(|error| Error { hint, ..error })
}

fn call(process: &mut JsonProcess, method: &str, params: Value) -> Result<Value> {
    let response = request(process, method, params)?;
    result_of(process, method, &response)
}

fn result_of(process: &JsonProcess, method: &str, response: &Value) -> Result<Value> {
    let reason = string_or_empty(&response["error"]["message"]);
    if response["error"]["code"] == AUTHENTICATION_REQUIRED {
        let hint = "Run it in a terminal once, and sign in.".to_owned();
        Err(Error { hint, ..process.error(&format!("is not signed in: {reason}")) })
    } else if response["error"].is_object() {
        Err(process.error(&format!("refused {method}: {reason}")))
    } else {
        Ok(response["result"].clone())
    }
}

/// Makes a request outside any turn, and returns the whole response.
fn request(process: &mut JsonProcess, method: &str, params: Value) -> Result<Value> {
    process.send(&json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}))?;
    let deadline = Instant::now() + ANSWER_TIMEOUT;
    while let Some(line) = process.receive(deadline)? {
        match refusal_of(&line) {
            Some(refusal) => process.send(&refusal)?,
            None if line["id"] == method => return Ok(line),
            None => {}
        }
    }
    Err(process.timeout_error())
}
