use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::app_server::{AppServer, Fault};
use super::{Codex, headless};
use crate::control::SessionInfo;
use crate::harness::headless::Open;
use crate::harness::launch::{Launch, Start};

impl Launch for Codex {
    fn terminal_arguments(&self, start: &Start, prompt: &str) -> Vec<String> {
        let resume = start.resume.iter().map(|_| "resume".to_owned());
        resume.chain(start.options()).chain(["--".into()]).chain(start.resume.clone()).chain([prompt.into()]).collect()
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        ["resume", "--", id].map(String::from).into()
    }

    fn desktop_link(&self, id: &str) -> Option<String> {
        Some(format!("codex://threads/{id}"))
    }

    fn dialogs(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("Trust this folder?", "whether you trust this folder"),
            ("Hooks need review", "whether you trust its hooks"),
            ("Sign in with ChatGPT", "you to log in"),
        ]
    }

    /// The shared app-server keeps a thread until it has been idle and unwatched for a minute.
    fn outlives_terminal(&self) -> bool {
        true
    }

    fn interrupt(&self, session: &SessionInfo) {
        // With no app-server, or none that has the thread, nothing runs on.
        let _ = interrupt(session);
    }

    fn headless(&self) -> Option<Open> {
        Some(headless::open)
    }
}

fn interrupt(session: &SessionInfo) -> Result<(), Fault> {
    let (mut server, thread) = (AppServer::connect(session.folder.as_deref().ok_or(Fault::Absent)?)?, &session.key.id);
    let newest: Value =
        server.call("thread/turns/list", json!({"threadId": thread, "limit": 1, "sortDirection": "desc"}))?;
    let turn = &newest["data"][0];
    if turn["status"] == "inProgress" {
        server.call::<IgnoredAny>("turn/interrupt", json!({"threadId": thread, "turnId": turn["id"]}))?;
    }
    Ok(())
}
