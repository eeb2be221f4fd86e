//! Letting Codex's sandbox write to folders outside the one that it works in.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::json;

use super::app_server::AppServer;
use super::codex_home;
use crate::harness::LaunchOptions;
use crate::harness::headless::{ANSWER_TIMEOUT, JsonProcess};
use crate::home::Env;

const WORKSPACE_WRITE: &str = "workspace-write";

#[derive(Deserialize)]
struct Reply {
    config: Config,
}

/// The part of Codex's settings that decides its sandbox.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    sandbox_mode: Option<String>,
    default_permissions: Option<String>,
    sandbox_workspace_write: Option<WorkspaceWrite>,
    projects: Option<BTreeMap<PathBuf, Project>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WorkspaceWrite {
    writable_roots: Vec<PathBuf>,
}

#[derive(Deserialize)]
struct Project {
    trust_level: Option<String>,
}

/// For a terminal. It exits if it is given `--add-dir` while its sandbox is read-only, so Codex is asked first.
pub fn arguments(options: &LaunchOptions, env: &Env) -> Vec<String> {
    let add_dirs = || options.writable.iter().map(|folder| format!("--add-dir={}", folder.display())).collect();
    let is_given = |word: &str| options.args.iter().any(|argument| argument.contains(word));
    if options.writable.is_empty() || is_given("read-only") {
        return Vec::new();
    }
    if is_given(WORKSPACE_WRITE) || is_given("--approve-for-me") {
        return add_dirs();
    }
    let config = read_config(options, env).unwrap_or_default();
    let has_profile =
        options.args.iter().any(|argument| argument.starts_with("-p") || argument.starts_with("--profile"));
    match (config.default_permissions.as_deref(), config.sandbox_mode.as_deref()) {
        _ if has_profile => as_setting(options, config),
        (Some(":workspace"), _) | (None, Some(WORKSPACE_WRITE)) => add_dirs(),
        (None, None) if config.trusts(options) => add_dirs(),
        // The sandbox is read-only until the person has answered that they trust the folder.
        (None, None) => as_setting(options, config),
        _ => Vec::new(),
    }
}

/// This holds whatever the sandbox turns out to be. But a terminal with a setting of its own does not use the shared
/// app-server, and so is slower to wake.
fn as_setting(options: &LaunchOptions, config: Config) -> Vec<String> {
    let own = config.sandbox_workspace_write.unwrap_or_default().writable_roots;
    let roots: toml_edit::Array = own.iter().chain(&options.writable).map(|it| it.display().to_string()).collect();
    vec![format!("--config=sandbox_workspace_write.writable_roots={roots}")]
}

impl Config {
    /// Codex goes by the folder itself, then its checkout, and then the repository's main checkout.
    fn trusts(&self, options: &LaunchOptions) -> bool {
        let checkouts = options.dir.ancestors().filter(|folder| folder.join(".git").exists());
        let is_main = |folder: &&std::path::Path| options.writable.contains(&folder.join(".git/objects"));
        let mut folders = [&*options.dir].into_iter().chain(checkouts.clone().take(1)).chain(checkouts.filter(is_main));
        let level = folders.find_map(|folder| self.projects.as_ref()?.get(folder)?.trust_level.as_deref());
        level == Some("trusted")
    }
}

fn read_config(options: &LaunchOptions, env: &Env) -> Option<Config> {
    let params = json!({"cwd": options.dir.to_string_lossy()});
    let reply: Reply = match AppServer::connect(&codex_home(env)?) {
        Ok(mut shared) => shared.call("config/read", params).ok()?,
        Err(_) => {
            let mut process = JsonProcess::open(options, &["app-server".to_owned()], env).ok()?;
            AppServer::initialize(&mut process, ANSWER_TIMEOUT).ok()?.call("config/read", params).ok()?
        }
    };
    Some(reply.config)
}
