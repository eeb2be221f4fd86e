//! Waking a Codex thread through its queue, and finding out what became of a wake. Codex drops no duplicate, so a
//! wake is withdrawn from the queue before it is sent again.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::app_server::{AppServer, Fault, SHORT_TIMEOUT, Transport};
use super::threads::{self, MODEL_ITEM_TYPES, Page, connect};
use crate::api::{Code, Error, Result};
use crate::control::SessionInfo;
use crate::envelope::notice::NOT_THE_USER;
use crate::harness::headless::JsonProcess;
use crate::harness::{Probe, ProbeAnswer, PushStatus, Pusher, Status, WakeMethod, Waking};
use crate::home::program;

/// How many pages of a thread, newest first, are searched for a wake.
const PAGES_SEARCHED: usize = 10;
/// For `codex queue`. Every Codex session's wakes wait while it runs.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(30);
/// A thread's lock file is made a moment before the app-server lists the thread.
const JUST_OPENED: Duration = Duration::from_secs(6);

pub struct Queue;

/// A prompt in a thread's queue.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Submission {
    id: String,
    /// For a wake of ours, its key.
    client_user_message_id: Option<String>,
    #[serde(default)]
    input: Vec<Input>,
}

#[derive(Deserialize)]
struct Input {
    #[serde(default)]
    text: String,
}

impl Submission {
    /// Whether this is a wake of ours. Only its text tells, since `codex queue` takes no key.
    fn is_wake(&self) -> bool {
        self.input.first().is_some_and(|input| input.text.starts_with(NOT_THE_USER))
    }
}

impl Waking for Queue {
    fn method(&self) -> WakeMethod {
        WakeMethod::Push
    }

    fn pusher(&self) -> Option<&dyn Pusher> {
        Some(self)
    }

    fn probe(&self, session: &SessionInfo, probe: &Probe) -> ProbeAnswer {
        probe_thread(session, probe)
    }
}

impl Pusher for Queue {
    fn push(&self, session: &SessionInfo, key: &str, text: &str) -> Result<()> {
        add(session, key, &format!("{NOT_THE_USER}\n{text}"))
    }

    fn withdraw(&self, session: &SessionInfo) -> Result<()> {
        withdraw_wakes(session).map_err(|fault| Error::internal(format!("cannot clear its queue: {fault:?}")))
    }

    fn open_sessions(&self, folder: &Path) -> Vec<String> {
        AppServer::connect(folder).map(|mut server| threads::loaded_ids(&mut server)).unwrap_or_default()
    }

    fn has_just_opened_a_session(&self, folder: &Path) -> bool {
        let changed_at = folder.join("thread-writer-locks").metadata().and_then(|locks| locks.modified());
        changed_at.is_ok_and(|changed_at| changed_at.elapsed().is_ok_and(|age| age < JUST_OPENED))
    }
}

/// The queue is on disk, so with no shared app-server one of our own can change it. That one loads no thread.
fn withdraw_wakes(session: &SessionInfo) -> Result<(), Fault> {
    let thread = &session.key.id;
    let codex_home = session.folder.as_deref().ok_or(Fault::Absent)?;
    match AppServer::connect(codex_home) {
        Ok(mut shared) => delete_wakes(&mut shared, thread),
        Err(Fault::Absent) => {
            let mut command = Command::new("codex");
            command.arg("app-server").env("CODEX_HOME", codex_home);
            let mut process = JsonProcess::spawn(&mut command).map_err(Fault::Broken)?;
            delete_wakes(&mut AppServer::initialize(&mut process, SHORT_TIMEOUT)?, thread)
        }
        Err(fault) => Err(fault),
    }
}

fn delete_wakes(server: &mut AppServer<impl Transport>, thread: &str) -> Result<(), Fault> {
    let queue: Page<Submission> = server.call("thread/queue/list", json!({"threadId": thread}))?;
    for wake in queue.data.iter().filter(|queued| queued.is_wake()) {
        server.call::<IgnoredAny>("thread/queue/delete", json!({"threadId": thread, "queuedSubmissionId": wake.id}))?;
    }
    Ok(())
}

/// Queues a prompt for a session. After any error but `WakeRefused`, it may have been queued.
pub fn add(session: &SessionInfo, key: &str, text: &str) -> Result<()> {
    match add_through_app_server(session, key, text) {
        Ok(()) => Ok(()),
        Err(Fault::Absent) => add_by_command(session, text),
        Err(Fault::Refused(reason)) => Err(refused(reason)),
        Err(Fault::Broken(error)) => Err(error),
    }
}

fn add_through_app_server(session: &SessionInfo, key: &str, text: &str) -> Result<(), Fault> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Added {
        queued_submission: Submission,
    }
    let thread = &session.key.id;
    let mut server = connect(session)?;
    let prompt = json!({"threadId": thread, "clientUserMessageId": key, "input": [{"type": "text", "text": text}]});
    let added: Added = server.call("thread/queue/add", prompt)?;
    unpause_queue(&mut server, thread, &added.queued_submission);
    Ok(())
}

fn refused(reason: String) -> Error {
    Error::new(Code::WakeRefused, reason, "aboard doctor")
}

/// After Esc the queue is paused, though the thread says idle. At other times this is refused, harmlessly.
fn unpause_queue(server: &mut AppServer, thread: &str, submission: &Submission) {
    let _ = server
        .call::<IgnoredAny>("thread/queue/start", json!({"threadId": thread, "queuedSubmissionId": submission.id}));
}

/// For a terminal with a runtime of its own, which looks at the queue about every ten seconds.
fn add_by_command(session: &SessionInfo, text: &str) -> Result<()> {
    let mut command = Command::new("codex");
    // The program may be a wrapper round the real one. In a group of their own, both can be killed.
    command.args(["queue", "--thread", &session.key.id, "--message", text]).process_group(0);
    if let Some(codex_home) = &session.folder {
        command.env("CODEX_HOME", codex_home);
    }
    let finished = program::run_to_end(&mut command, "", COMMAND_TIMEOUT)
        .map_err(|cause| refused(format!("cannot run codex queue: {cause}")))?;
    match finished.status {
        Some(status) if status.success() => Ok(()),
        Some(status) => Err(refused(format!("codex queue ended with {status}"))),
        // With no app-server nobody can be asked whether it was queued, and leaving that open would hold up all mail.
        None => Err(refused("codex queue did not end".into())),
    }
}

fn probe_thread(session: &SessionInfo, probe: &Probe) -> ProbeAnswer {
    match probe_loaded_thread(session, probe) {
        Ok(Some(answer)) => answer,
        // Any request may be refused for a passing reason.
        Err(Fault::Refused(_)) if may_be_loaded(session) => ProbeAnswer::default(),
        Ok(None) | Err(Fault::Absent | Fault::Refused(_)) => {
            // A terminal with a runtime of its own is unknown to the app-server, and lives as long as its process.
            let may_have_own_runtime = session.pid.is_some() && !probe.was_known;
            let status = if may_have_own_runtime { Status::Unknown } else { Status::Gone };
            ProbeAnswer { status, ..ProbeAnswer::default() }
        }
        Err(Fault::Broken(_)) => ProbeAnswer::default(),
    }
}

/// False only if the app-server lists its threads, and this is none of them.
fn may_be_loaded(session: &SessionInfo) -> bool {
    let listed = connect(session).and_then(|mut server| server.call::<Page<String>>("thread/loaded/list", json!({})));
    listed.ok().is_none_or(|page| page.next_cursor.is_some() || page.data.contains(&session.key.id))
}

/// None if the thread is not loaded.
fn probe_loaded_thread(session: &SessionInfo, probe: &Probe) -> Result<Option<ProbeAnswer>, Fault> {
    let thread = &session.key.id;
    let mut server = connect(session)?;
    let Some(answer) = threads::probe(&mut server, thread)? else { return Ok(None) };
    let push = match &probe.push_key {
        Some(key) => push_status(&mut server, thread, key, answer.status).unwrap_or_default(),
        None => PushStatus::Unknown,
    };
    Ok(Some(ProbeAnswer { push, ..answer }))
}

/// Looks for a wake in the thread's queue, and then in its conversation from the newest item back.
fn push_status(server: &mut AppServer, thread: &str, key: &str, status: Status) -> Result<PushStatus, Fault> {
    #[derive(Deserialize)]
    struct Entry {
        item: Item,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Item {
        r#type: String,
        client_id: Option<String>,
    }
    let queue: Page<Submission> = server.call("thread/queue/list", json!({"threadId": thread}))?;
    let is_idle = matches!(status, Status::Idle | Status::Failed);
    if let Some(ours) = queue.data.iter().find(|queued| queued.client_user_message_id.as_deref() == Some(key)) {
        if is_idle {
            unpause_queue(server, thread, ours);
        }
        return Ok(PushStatus::Queued);
    }
    let mut answered = false;
    let mut cursor = None;
    for _ in 0..PAGES_SEARCHED {
        let params = json!({"threadId": thread, "limit": 20, "sortDirection": "desc", "cursor": cursor});
        let page: Page<Entry> = server.call("thread/items/list", params)?;
        for Entry { item } in page.data {
            if item.client_id.as_deref() == Some(key) {
                return Ok(if answered { PushStatus::Answered } else { PushStatus::InConversation });
            }
            answered |= MODEL_ITEM_TYPES.contains(&&*item.r#type);
        }
        cursor = page.next_cursor;
        if cursor.is_none() {
            break;
        }
    }
    // In a running turn the wake may be between the queue and the conversation.
    Ok(if is_idle { PushStatus::Absent } else { PushStatus::Unknown })
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use serde_json::Value;

    use super::*;
    use crate::control::SessionKey;
    use crate::model::Name;

    /// What a probe makes of an app-server that has these threads loaded, and refuses to read any.
    fn status_when_refused(loaded: &'static [&str]) -> Status {
        let home = tempfile::tempdir_in("/tmp").unwrap();
        std::fs::create_dir(home.path().join("app-server-control")).unwrap();
        let listener = UnixListener::bind(home.path().join("app-server-control/app-server-control.sock")).unwrap();
        std::thread::spawn(move || {
            for stream in listener.incoming().take(2) {
                let mut socket = tungstenite::accept(stream.unwrap()).unwrap();
                while let Ok(message) = socket.read() {
                    let request: Value = serde_json::from_slice(&message.into_data()).unwrap();
                    let answer = match request["method"].as_str() {
                        Some("thread/read") => json!({"id": request["id"], "error": {"message": "Try again"}}),
                        _ => json!({"id": request["id"], "result": {"data": loaded}}),
                    };
                    let _ = socket.send(answer.to_string().into());
                }
            }
        });
        let key = SessionKey { harness: Name::fixed("codex"), id: "ours".to_owned() };
        let session = SessionInfo { key, pid: None, project: None, folder: Some(home.path().to_owned()) };
        probe_thread(&session, &Probe { push_key: None, prompt_id: None, was_known: true }).status
    }

    #[test]
    fn a_thread_that_cannot_be_read_is_gone_only_if_it_is_not_loaded() {
        assert!(status_when_refused(&["ours"]) == Status::Unknown);
        assert!(status_when_refused(&["another"]) == Status::Gone);
    }
}
