//! Waking a Codex thread through its queue, and finding out what became of a wake. Codex drops no duplicate, so a
//! wake is withdrawn from the queue before it is sent again.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process_group};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::app_server::{AppServer, Fault};
use crate::api::{Code, Error, Result};
use crate::control::SessionInfo;
use crate::envelope::notice::NOT_THE_USER;
use crate::harness::{Probe, ProbeAnswer, PushStatus, Pusher, Status, WakeMethod, Waking};

/// Kinds of item that only a model's answer makes.
pub const MODEL_MADE: [&str; 7] =
    ["agentMessage", "reasoning", "plan", "fileChange", "mcpToolCall", "dynamicToolCall", "commandExecution"];
/// How many pages of a thread, newest first, are searched for a wake.
const PAGES: usize = 10;
const COMMAND_PATIENCE: Duration = Duration::from_secs(30);
/// A thread's lock file is made a moment before the app-server lists the thread.
const JUST_OPENED: Duration = Duration::from_secs(6);

pub struct Queue;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<T> {
    data: Vec<T>,
    next_cursor: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Submission {
    id: String,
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
    /// Judged by its text, since `codex queue` takes no key.
    fn is_wake(&self) -> bool {
        self.input.first().is_some_and(|input| input.text.starts_with(NOT_THE_USER))
    }
}

fn connect(session: &SessionInfo) -> Result<AppServer, Fault> {
    AppServer::connect(session.folder.as_deref().ok_or(Fault::Absent)?)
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
        delete_queued_wakes(session).map_err(|fault| Error::internal(format!("cannot clear its queue: {fault:?}")))
    }

    fn open_sessions(&self, folder: &Path) -> Vec<String> {
        AppServer::connect(folder).map(|mut server| loaded(&mut server)).unwrap_or_default()
    }

    fn has_just_opened_a_session(&self, folder: &Path) -> bool {
        let changed_at = folder.join("thread-writer-locks").metadata().and_then(|locks| locks.modified());
        changed_at.is_ok_and(|at| at.elapsed().is_ok_and(|age| age < JUST_OPENED))
    }
}

/// The queue is on disk, so with no shared app-server one of our own can change it.
fn delete_queued_wakes(session: &SessionInfo) -> Result<(), Fault> {
    let thread = &session.key.id;
    let mut server = match connect(session) {
        Err(Fault::Absent) => AppServer::start_private(session.folder.as_deref().ok_or(Fault::Absent)?)?,
        shared => shared?,
    };
    let queue: Page<Submission> = server.call("thread/queue/list", json!({"threadId": thread}))?;
    for wake in queue.data.iter().filter(|queued| queued.is_wake()) {
        server.call::<IgnoredAny>("thread/queue/delete", json!({"threadId": thread, "queuedSubmissionId": wake.id}))?;
    }
    Ok(())
}

pub fn add(session: &SessionInfo, key: &str, text: &str) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Added {
        queued_submission: Submission,
    }
    let thread = &session.key.id;
    let pushed = connect(session).and_then(|mut server| {
        let item = json!({"threadId": thread, "clientUserMessageId": key, "input": [{"type": "text", "text": text}]});
        let added: Added = server.call("thread/queue/add", item)?;
        start(&mut server, thread, &added.queued_submission);
        Ok(())
    });
    match pushed {
        Ok(()) => Ok(()),
        Err(Fault::Absent) => push_by_command(session, text),
        Err(Fault::Refused(why)) => Err(refused(why)),
        Err(Fault::Broken(why)) => Err(Error::internal(why)),
    }
}

/// Of every thread that the app-server has loaded.
pub fn statuses(folder: &Path) -> Vec<(String, Status)> {
    let Ok(mut server) = AppServer::connect(folder) else { return Vec::new() };
    let threads = loaded(&mut server).into_iter();
    threads.filter_map(|id| status(&mut server, &id).ok().flatten().map(|status| (id, status))).collect()
}

fn loaded(server: &mut AppServer) -> Vec<String> {
    server.call("thread/loaded/list", json!({})).map(|page: Page<String>| page.data).unwrap_or_default()
}

fn refused(why: String) -> Error {
    Error::new(Code::WakeRefused, why, "aboard doctor")
}

/// After Esc the queue is paused, though the thread says idle. At other times this is refused, harmlessly.
fn start(server: &mut AppServer, thread: &str, submission: &Submission) {
    let _ = server
        .call::<IgnoredAny>("thread/queue/start", json!({"threadId": thread, "queuedSubmissionId": submission.id}));
}

/// For a terminal with a runtime of its own, which looks at the queue about every ten seconds.
fn push_by_command(session: &SessionInfo, text: &str) -> Result<()> {
    let mut command = Command::new("codex");
    command.args(["queue", "--thread", &session.key.id, "--message", text]);
    command.envs(session.folder.iter().map(|folder| ("CODEX_HOME", folder)));
    match run_within(&mut command, COMMAND_PATIENCE) {
        Ok(Some(status)) if status.success() => Ok(()),
        Ok(Some(status)) => Err(refused(format!("codex queue ended with {status}"))),
        // With no app-server nobody can be asked, so leaving it open would hold up all later mail.
        Ok(None) => Err(refused("codex queue did not end".into())),
        Err(cause) => Err(refused(format!("cannot run codex queue: {cause}"))),
    }
}

/// None if it had to be killed. Every Codex session's wakes wait meanwhile.
fn run_within(command: &mut Command, patience: Duration) -> std::io::Result<Option<ExitStatus>> {
    // A group of its own, because the program may be a wrapper round the real one.
    let mut child =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn()?;
    let (group, (sender, ended)) = (Pid::from_child(&child), mpsc::channel());
    std::thread::spawn(move || sender.send(child.wait()));
    let status = ended.recv_timeout(patience).ok();
    if status.is_none() {
        kill_process_group(group, Signal::KILL)?;
    }
    status.transpose()
}

fn probe_thread(session: &SessionInfo, probe: &Probe) -> ProbeAnswer {
    let thread = &session.key.id;
    // A terminal with a runtime of its own is unknown to the app-server, and lives as long as its process.
    let may_have_own_runtime = session.pid.is_some() && !probe.was_known;
    let not_loaded = if may_have_own_runtime { Status::Unknown } else { Status::Gone };
    let probed = connect(session).and_then(|mut server| {
        let Some(status) = status(&mut server, thread)? else { return Ok(None) };
        let push = probe.push_key.as_ref().and_then(|key| push_status(&mut server, thread, key, status).ok());
        Ok(Some(ProbeAnswer { status, push: push.unwrap_or_default() }))
    });
    match probed {
        Ok(Some(answer)) => answer,
        Ok(None) | Err(Fault::Absent | Fault::Refused(_)) => {
            ProbeAnswer { status: not_loaded, ..ProbeAnswer::default() }
        }
        Err(Fault::Broken(_)) => ProbeAnswer::default(),
    }
}

/// None if the thread is not loaded.
fn status(server: &mut AppServer, thread: &str) -> Result<Option<Status>, Fault> {
    #[derive(Deserialize)]
    struct Read {
        thread: Thread,
    }
    #[derive(Deserialize)]
    struct Thread {
        status: ThreadStatus,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct ThreadStatus {
        r#type: String,
        #[serde(default)]
        active_flags: Vec<String>,
    }
    let status = server.call::<Read>("thread/read", json!({"threadId": thread}))?.thread.status;
    Ok(match &*status.r#type {
        "notLoaded" => None,
        "idle" => Some(Status::Idle),
        // A failed turn leaves this until the next one starts.
        "systemError" => Some(Status::Failed),
        "active" if status.active_flags.is_empty() => Some(Status::Busy),
        "active" => Some(Status::Waiting),
        _ => Some(Status::Unknown),
    })
}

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
    let is_idle = matches!(status, Status::Idle | Status::Failed);
    let queue: Page<Submission> = server.call("thread/queue/list", json!({"threadId": thread}))?;
    if let Some(ours) = queue.data.iter().find(|queued| queued.client_user_message_id.as_deref() == Some(key)) {
        if is_idle {
            start(server, thread, ours);
        }
        return Ok(PushStatus::Queued);
    }
    let (mut answered, mut cursor) = (false, None);
    for _ in 0..PAGES {
        let asked = json!({"threadId": thread, "limit": 20, "sortDirection": "desc", "cursor": cursor});
        let page: Page<Entry> = server.call("thread/items/list", asked)?;
        for Entry { item } in page.data {
            if item.client_id.as_deref() == Some(key) {
                return Ok(if answered { PushStatus::Answered } else { PushStatus::InConversation });
            }
            answered |= MODEL_MADE.contains(&&*item.r#type);
        }
        cursor = page.next_cursor;
        if cursor.is_none() {
            break;
        }
    }
    // In a running turn it may be between the queue and the conversation.
    Ok(if is_idle { PushStatus::Absent } else { PushStatus::Unknown })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_hangs_is_given_up_on() {
        let run = |script, patience| run_within(Command::new("sh").args(["-c", script]), patience).unwrap();
        assert_eq!(run("exit 3", COMMAND_PATIENCE).and_then(|status| status.code()), Some(3));
        assert_eq!(run("tail -f /dev/null", Duration::from_millis(50)), None);
    }
}
