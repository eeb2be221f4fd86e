//! Uploading history. A reading of a transcript is kept on disk until the server has all of it, so an upload that is
//! cut off resumes.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use super::enrolment::Enrolment;
use super::generation::{self, Reading};
use super::transcript_dir::TranscriptDir;
use super::{Device, newest_work};
use crate::api::{Capture, DeviceWork, HistoryEntry, Result, Upload};
use crate::control::SessionKey;
use crate::home::files;
use crate::model::chain::sha256;
use crate::model::session::SessionState;

const RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// With one more entry and the provenance, a part of this size is still a request that the server takes.
const PART_BYTES: usize = 200 << 10;
const PART_ENTRIES: usize = 500;

pub fn run(device: &Device, work: &Receiver<DeviceWork>) {
    let spool_folder = device.home.device_state(&device.server).join("captures");
    let spool_file = |capture: &Capture| spool_folder.join(sha256(&capture.unique_id));
    let mut due: Vec<Capture> = Vec::new();
    loop {
        let timeout = if due.is_empty() { Duration::MAX } else { RETRY_INTERVAL };
        match newest_work(work, timeout) {
            Ok(work) => due = work.captures,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => return,
        }
        for capture in std::mem::take(&mut due) {
            if let Err(error) = upload(device, &capture, &spool_file(&capture)) {
                tracing::warn!("an upload of history is put off: {error}");
                due.push(capture);
            }
        }
        let still_needed: Vec<PathBuf> = due.iter().map(spool_file).collect();
        remove_all_but(&spool_folder, &still_needed);
    }
}

fn remove_all_but(folder: &Path, kept: &[PathBuf]) {
    let Ok(entries) = folder.read_dir() else { return };
    for entry in entries.flatten() {
        if !kept.contains(&entry.path()) {
            let _ = files::remove(&entry.path());
        }
    }
}

/// Succeeds once the server has the whole capture, or has been told why it cannot.
fn upload(device: &Device, capture: &Capture, spool_file: &Path) -> Result<()> {
    let send = |upload: Upload| device.client.upload_history(capture, &upload);
    let refuse = |reason: String| -> Result<()> {
        send(Upload { refusal: Some(reason), ..Upload::default() })?;
        Ok(())
    };
    let enrolment = device.enrolment()?;
    let history_is_off =
        format!("History is off on {}. Its owner can run there: aboard device history on", enrolment.name);
    if !enrolment.history {
        return refuse(history_is_off);
    }
    let reading = match files::read_json(spool_file) {
        Ok(Some(spooled)) => spooled,
        _ => match read_transcript(device, &enrolment, capture) {
            Ok(reading) => reading,
            Err(reason) => return refuse(reason),
        },
    };
    if !spool_file.exists() {
        files::write_json(spool_file, &reading)?;
    }

    // An upload with no entries asks how many the server has already.
    let mut stored = send(Upload { reading: reading.name.clone(), ..Upload::default() })?;
    while stored.pending {
        if !device.enrolment()?.history {
            return refuse(history_is_off);
        }
        let rest = reading.entries.get(stored.entries as usize..).unwrap_or_default();
        let part = first_part(rest);
        let is_last = part.len() == rest.len();
        stored = send(Upload {
            reading: reading.name.clone(),
            after: stored.entries,
            entries: part,
            provenance: is_last.then(|| reading.provenance.clone()),
            refusal: None,
        })?;
    }
    Ok(())
}

/// As many entries as go into one request.
fn first_part(entries: &[HistoryEntry]) -> Vec<HistoryEntry> {
    let mut part = Vec::new();
    let mut bytes = 0;
    for entry in entries.iter().take(PART_ENTRIES) {
        if bytes >= PART_BYTES {
            break;
        }
        bytes += serde_json::to_vec(entry).map_or(0, |json| json.len());
        part.push(entry.clone());
    }
    part
}

/// The error is the reason that the server is given for the refusal.
fn read_transcript(device: &Device, enrolment: &Enrolment, capture: &Capture) -> Result<Reading, String> {
    let missing = || format!("Its transcript is not under the roots of {}.", enrolment.name);
    let found = TranscriptDir::holding(enrolment, &capture.harness, &capture.native_id).next();
    let (dir, transcript) = found.ok_or_else(missing)?;
    let key = SessionKey { harness: capture.harness.clone(), id: capture.native_id.clone() };
    let is_busy = device.live_sessions(enrolment).get(&key).is_some_and(|live| live.state != SessionState::Idle);
    generation::read(enrolment, dir, &transcript.path, is_busy)
        .map_err(|cause| format!("Its transcript is unreadable: {cause}."))
}
