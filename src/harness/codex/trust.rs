//! Asks Codex whether the person has trusted our hooks. Only they can do so, and Codex skips the rest silently.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::{Value, json};

use super::app_server::AppServer;
use super::{NAME, codex_home};
use crate::api::Code;
use crate::harness::executable::{Brief, on_path};
use crate::harness::setup::{Check, Level};
use crate::home::{Env, VERSION};

#[derive(Deserialize)]
struct Listing {
    data: Vec<Folder>,
}

#[derive(Deserialize)]
struct Folder {
    hooks: Vec<Listed>,
    #[serde(default)]
    warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Listed {
    command: Option<String>,
    enabled: bool,
    trust_status: String,
}

pub fn check(env: &Env) -> Check {
    let found = |level, code, message: &str, fix: &str| Check::new("hook trust", level, code, message, fix);
    let params = json!({"cwds": [env.cwd.to_string_lossy()]});
    let Some(listing) = from_shared_server(env, &params).or_else(|| from_own_server(env, &params)) else {
        let message = "Codex did not say which hooks it trusts.";
        return found(Level::Warning, Code::HookTrustUnknown, message, "Look at /hooks in Codex.");
    };
    let complaint = listing.data.iter().flat_map(|folder| &folder.warnings).next().cloned();
    let mark = format!(" hook {NAME} ");
    let is_ours = |hook: &Listed| hook.command.as_ref().is_some_and(|command| command.contains(&mark));
    let ours: Vec<Listed> = listing.data.into_iter().flat_map(|folder| folder.hooks).filter(is_ours).collect();
    let untrusted = ours.iter().filter(|hook| !matches!(&*hook.trust_status, "trusted" | "managed")).count();
    let (all, disabled) = (ours.len(), ours.iter().filter(|hook| !hook.enabled).count());
    if let Some(complaint) = complaint.filter(|_| all == 0) {
        let message = format!("Codex loads none of aboard's hooks, and says: {complaint}");
        found(Level::Error, Code::SettingsIgnored, &message, "Correct what Codex names, then restart it.")
    } else if all == 0 {
        let fix = "Trust this folder in Codex, and see that its config.toml does not turn hooks off.";
        found(Level::Error, Code::HooksDisabled, "Codex loads none of aboard's hooks here.", fix)
    } else if untrusted > 0 {
        let message = format!("Codex skips {untrusted} of aboard's {all} hooks until you trust them.");
        found(Level::Error, Code::HooksUntrusted, &message, "Start Codex, and trust aboard's hooks in /hooks.")
    } else if disabled > 0 {
        let message = format!("Codex has {disabled} of aboard's {all} hooks turned off.");
        found(Level::Error, Code::HooksDisabled, &message, "Turn them on in Codex's /hooks.")
    } else if ours.iter().map(|hook| &hook.command).collect::<BTreeSet<_>>().len() < all {
        let message = "aboard is set up both globally and in this project, so Codex runs each hook twice.";
        found(Level::Warning, Code::HooksDoubled, message, "Run aboard uninstall, then aboard init in one scope.")
    } else {
        Check::ok("hook trust", format!("all {all} trusted"))
    }
}

fn from_shared_server(env: &Env, params: &Value) -> Option<Listing> {
    AppServer::connect(&codex_home(env)?).ok()?.call("hooks/list", params.clone()).ok()
}

fn from_own_server(env: &Env, params: &Value) -> Option<Listing> {
    let mut server = Brief::start(&on_path(env, "codex").next()?, "app-server", env)?;
    let mut call = |method: &str, params: &Value| {
        server.send(json!({"id": method, "method": method, "params": params}))?;
        let mut replies = server.by_ref().filter_map(|line| serde_json::from_str::<Value>(&line).ok());
        replies.find(|reply| reply["id"] == method).map(|mut reply| reply["result"].take())
    };
    call("initialize", &json!({"clientInfo": {"name": "aboard", "version": VERSION}}))?;
    serde_json::from_value(call("hooks/list", params)?).ok()
}
