//! Claude Code's side of waking: whether a session is idle, and getting it to park a new hook.

use std::io::Write;
use std::path::PathBuf;

use super::ClaudeCode;
use super::session_registry::{self, RegistryEntry};
use crate::api::Dialog;
use crate::control::SessionInfo;
use crate::harness::transcripts::recent_records;
use crate::harness::{Probe, ProbeAnswer, Status, WakeMethod, Waking};
use crate::home::{Home, files};
use crate::model::chain::sha256;

/// How much of a transcript's end is searched for a prompt of the last few seconds.
const RECENT_TRANSCRIPT_BYTES: u64 = 4 << 20;

pub fn rewake_folder(home: &Home) -> PathBuf {
    home.state.join("bells")
}

/// A file that the session watches. Writing to it runs our FileChanged hook, which parks.
pub fn rewake_file(home: &Home, session_id: &str) -> PathBuf {
    rewake_folder(home).join(&sha256(session_id)[..24])
}

impl Waking for ClaudeCode {
    fn method(&self) -> WakeMethod {
        WakeMethod::RewakeHook
    }

    /// Hooks alone cannot tell: no hook follows a blocked prompt, and a queued prompt starts its turn with none.
    fn probe(&self, session: &SessionInfo, probe: &Probe) -> ProbeAnswer {
        let Some(entry) = registered(session) else { return ProbeAnswer::default() };
        let status = match &*entry.status {
            "idle" => Status::Idle,
            "busy" => Status::Busy,
            "waiting" => Status::Waiting,
            _ => Status::Unknown,
        };
        let dialog = match entry.waiting_for.as_deref() {
            Some("dialog open") => Some(Dialog::Menu),
            Some("input needed") => Some(Dialog::Question),
            _ => None,
        };
        let has_prompt = probe.prompt_id.as_ref().is_some_and(|id| has_notification(session, id).unwrap_or(false));
        ProbeAnswer { status, dialog, has_prompt, ..ProbeAnswer::default() }
    }

    fn request_hook(&self, session: &SessionInfo, home: &Home) {
        if let Ok(mut file) = files::open_private(&rewake_file(home, &session.key.id)) {
            let _ = file.write_all(b".");
        }
    }
}

/// Whether a wake, or the report of a background task, is in the conversation under this id.
///
/// Claude Code takes all of them that are queued into one turn, and its later hooks name only the last. To the hooks the
/// others look blocked. A typed prompt is not looked for, since Esc takes it out of the conversation and not the file.
fn has_notification(session: &SessionInfo, prompt_id: &str) -> Option<bool> {
    let projects = session.folder.as_ref()?.join("projects").read_dir().ok()?;
    let name = format!("{}.jsonl", session.key.id);
    let transcript = projects.flatten().map(|project| project.path().join(&name)).find(|path| path.exists())?;
    let mut records = recent_records(&transcript, RECENT_TRANSCRIPT_BYTES, prompt_id);
    Some(records.any(|record| record["promptId"] == prompt_id && record["origin"]["kind"] == "task-notification"))
}

fn registered(session: &SessionInfo) -> Option<RegistryEntry> {
    let entry = session_registry::entry(session.folder.as_ref()?, session.pid?)?;
    (entry.session_id == session.key.id).then_some(entry)
}
