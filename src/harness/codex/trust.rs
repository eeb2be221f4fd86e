//! Asks Codex whether the person has trusted our hooks. Only they can do so, and Codex skips the rest silently.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::app_server::{AppServer, Transport};
use super::{NAME, codex_home};
use crate::api::Code;
use crate::harness::executable;
use crate::harness::headless::JsonProcess;
use crate::harness::setup::{Check, Level};
use crate::home::Env;

const CHECK_NAME: &str = "hook trust";
const ANSWER_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Deserialize)]
struct Listing {
    data: Vec<Folder>,
    /// Whether an organisation lets only its own hooks run. That is asked apart.
    #[serde(skip)]
    is_managed_only: bool,
}

#[derive(Deserialize)]
struct Folder {
    hooks: Vec<ListedHook>,
    #[serde(default)]
    warnings: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ListedHook {
    command: Option<String>,
    enabled: bool,
    trust_status: String,
}

pub fn check(env: &Env) -> Check {
    let fault = |level, code, message: &str, fix: &str| Check::new(CHECK_NAME, level, code, message, fix);
    let Some(listing) = from_shared_server(env).or_else(|| from_own_server(env)) else {
        let message = "Codex did not say which hooks it trusts.";
        return fault(Level::Warning, Code::HookTrustUnknown, message, "Look at /hooks in Codex.");
    };
    let ours: Vec<&ListedHook> =
        listing.data.iter().flat_map(|folder| &folder.hooks).filter(|hook| hook.is_ours()).collect();
    if ours.is_empty() {
        if listing.is_managed_only {
            let message = "Your organisation's `allow_managed_hooks_only` turns your own hooks off, so no message \
                           arrives by itself.";
            let fix = "Ask your administrator to add aboard's hooks to Codex's requirements.toml.";
            return fault(Level::Error, Code::HooksDisabled, message, fix);
        }
        if let Some(warning) = listing.data.iter().flat_map(|folder| &folder.warnings).next() {
            let message = format!("Codex loads none of aboard's hooks, and says: {warning}");
            return fault(Level::Error, Code::SettingsIgnored, &message, "Correct what Codex names, then restart it.");
        }
        let fix = "Trust this folder in Codex, and see that its config.toml does not turn hooks off.";
        return fault(Level::Error, Code::HooksDisabled, "Codex loads none of aboard's hooks here.", fix);
    }

    let total = ours.len();
    let untrusted = ours.iter().filter(|hook| !hook.is_trusted()).count();
    if untrusted > 0 {
        let message = format!("Codex skips {untrusted} of aboard's {total} hooks until you trust them.");
        return fault(Level::Error, Code::HooksUntrusted, &message, "Start Codex, and trust aboard's hooks in /hooks.");
    }
    let disabled = ours.iter().filter(|hook| !hook.enabled).count();
    if disabled > 0 {
        let message = format!("Codex has {disabled} of aboard's {total} hooks turned off.");
        return fault(Level::Error, Code::HooksDisabled, &message, "Turn them on in Codex's /hooks.");
    }
    let distinct_commands: BTreeSet<_> = ours.iter().map(|hook| &hook.command).collect();
    if distinct_commands.len() < total {
        let message = "aboard is set up both globally and in this project, so Codex runs each hook twice.";
        let fix = "Run aboard uninstall, then aboard init in one scope.";
        return fault(Level::Warning, Code::HooksDoubled, message, fix);
    }
    Check::ok(CHECK_NAME, format!("all {total} trusted"))
}

impl ListedHook {
    fn is_ours(&self) -> bool {
        self.command.as_ref().is_some_and(|command| command.contains(&format!(" hook {NAME} ")))
    }

    fn is_trusted(&self) -> bool {
        matches!(&*self.trust_status, "trusted" | "managed")
    }
}

fn from_shared_server(env: &Env) -> Option<Listing> {
    list_hooks(AppServer::connect(&codex_home(env)?).ok()?, env)
}

fn from_own_server(env: &Env) -> Option<Listing> {
    let mut process = JsonProcess::spawn(executable::command(env, "codex")?.arg("app-server")).ok()?;
    list_hooks(AppServer::initialize(&mut process, ANSWER_TIMEOUT).ok()?, env)
}

fn list_hooks(mut server: AppServer<impl Transport>, env: &Env) -> Option<Listing> {
    let listing: Listing = server.call("hooks/list", json!({"cwds": [env.cwd.to_string_lossy()]})).ok()?;
    if listing.data.iter().flat_map(|folder| &folder.hooks).any(ListedHook::is_ours) {
        return Some(listing);
    }
    let required: Value = server.call("configRequirements/read", Value::Null).unwrap_or_default();
    Some(Listing { is_managed_only: required["requirements"]["allowManagedHooksOnly"] == true, ..listing })
}
