//! Codex's command line, and its threads that run on after their terminal has closed.

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::app_server::Fault;
use super::{Codex, sandbox, threads};
use crate::control::SessionInfo;
use crate::harness::LaunchOptions;
use crate::harness::terminal::{Dialog, Terminal};
use crate::home::Env;

impl Terminal for Codex {
    /// `[resume] OPTIONS -- [ID] PROMPT`
    fn arguments(&self, options: &LaunchOptions, prompt: &str) -> Vec<String> {
        let mut arguments = Vec::new();
        if options.resume.is_some() {
            arguments.push("resume".to_owned());
        }
        arguments.extend(options.model_and_args());
        arguments.push("--".to_owned());
        arguments.extend(options.resume.clone());
        arguments.push(prompt.to_owned());
        arguments
    }

    fn sandbox_arguments(&self, options: &LaunchOptions, env: &Env) -> Vec<String> {
        sandbox::arguments(options, env)
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        ["resume", "--", id].map(String::from).into()
    }

    fn desktop_url(&self, id: &str) -> Option<String> {
        Some(format!("codex://threads/{id}"))
    }

    fn dialogs(&self) -> &'static [Dialog] {
        &[
            Dialog { on_screen: "Trust this folder?", asks: "whether you trust this folder" },
            Dialog { on_screen: "Hooks need review", asks: "whether you trust its hooks" },
            Dialog { on_screen: "Sign in with ChatGPT", asks: "you to log in" },
        ]
    }

    /// The shared app-server keeps a thread until it has been idle and unwatched for a minute.
    fn session_outlives_terminal(&self) -> bool {
        true
    }

    fn interrupt(&self, session: &SessionInfo) {
        // With no app-server, or none that has the thread, nothing runs on.
        let _ = interrupt_running_turn(session);
    }
}

fn interrupt_running_turn(session: &SessionInfo) -> Result<(), Fault> {
    let mut server = threads::connect(session)?;
    let thread = &session.key.id;
    let newest: Value =
        server.call("thread/turns/list", json!({"threadId": thread, "limit": 1, "sortDirection": "desc"}))?;
    let turn = &newest["data"][0];
    if turn["status"] == "inProgress" {
        server.call::<IgnoredAny>("turn/interrupt", json!({"threadId": thread, "turnId": turn["id"]}))?;
    }
    Ok(())
}
