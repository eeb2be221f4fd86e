//! Discovering the harnesses' sessions under the roots. Each transcript is opened once, for its header.

use std::collections::HashMap;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::enrolment::Enrolment;
use super::last_reported::{LastReported, Sessions};
use super::transcript_dir::{HEADER_BYTES, TranscriptDir};
use super::{Device, records};
use crate::api::SessionFacts;
use crate::control::SessionKey;
use crate::harness::transcripts::{Header, LiveSession};
use crate::home::program;
use crate::model::Time;
use crate::model::session::{HEARTBEAT, MAX_FACT, SessionState, plain_remote};

const SCAN_INTERVAL: Duration = Duration::from_secs(3);
/// After a slow scan, the pause is this many times as long as the scan took.
const PAUSE_FACTOR: u32 = 100;
const GIT_TIMEOUT: Duration = Duration::from_secs(5);

/// What a transcript's header showed it to be.
#[derive(Clone)]
enum TranscriptKind {
    Session(Header),
    /// Outside the roots, or a subagent's.
    Ignored,
    /// It named no session when it had this many bytes. It is read again if that changes.
    Unnamed(u64),
}

#[derive(Default)]
struct Collector {
    /// The roots against which `kinds` were judged.
    roots: Vec<PathBuf>,
    kinds: HashMap<PathBuf, TranscriptKind>,
    /// The git remote of each session's folder.
    remotes: HashMap<PathBuf, Option<String>>,
    reported: LastReported,
}

/// Scans and reports until `rescan_requests` closes. A request cuts the pause short.
pub fn run(device: &Device, rescan_requests: &Receiver<()>) {
    let mut collector = Collector::default();
    let mut last_error = None;
    loop {
        let began = Instant::now();
        let scanned = device.enrolment().map(|enrolment| (collector.scan(device, &enrolment), enrolment.offer()));
        let pause = (began.elapsed() * PAUSE_FACTOR).clamp(SCAN_INTERVAL, HEARTBEAT / 3);
        let reported = scanned.and_then(|(sessions, settings)| {
            collector.reported.report_changes(&device.client, &sessions, &settings, HEARTBEAT - SCAN_INTERVAL)
        });
        if let Err(error) = &reported
            && last_error != Some(error.code)
        {
            tracing::warn!("no report: {error}");
        }
        last_error = reported.err().map(|error| error.code);

        if rescan_requests.recv_timeout(pause) == Err(RecvTimeoutError::Disconnected) {
            return;
        }
        // One scan answers all the requests that have queued up.
        while rescan_requests.try_recv().is_ok() {}
    }
}

impl Collector {
    fn scan(&mut self, device: &Device, enrolment: &Enrolment) -> Sessions {
        let mut earlier_kinds = std::mem::take(&mut self.kinds);
        if self.roots != enrolment.roots {
            self.roots.clone_from(&enrolment.roots);
            earlier_kinds.clear();
        }
        let live_sessions = device.live_sessions(enrolment);
        let mut sessions = Sessions::new();
        for dir in TranscriptDir::all(enrolment) {
            let complete_source = dir.transcripts.complete_source(dir.folder);
            for file in dir.list() {
                let Some(meta) = file.metadata().ok().filter(records::is_own_plain_file) else { continue };
                let path = file.path();
                let size = meta.len().min(HEADER_BYTES);
                let kind = match earlier_kinds.remove(&path) {
                    Some(TranscriptKind::Unnamed(earlier)) if earlier != size => classify(enrolment, &dir, &path, size),
                    Some(kind) => kind,
                    None => classify(enrolment, &dir, &path, size),
                };
                if let TranscriptKind::Session(header) = &kind {
                    let key = SessionKey { harness: dir.harness.clone(), id: header.id.clone() };
                    let live = live_sessions.get(&key);
                    let mut facts = self.facts(&key, header, &meta, live);
                    // A session is known to be closed if a source that lists every open one leaves it out, or if the
                    // source that once listed it no longer does.
                    if live.is_none()
                        && let Some(source) = complete_source.or(self.reported.state_source(&key))
                    {
                        facts.state = SessionState::Closed;
                        facts.state_source = Some(source);
                    }
                    sessions.insert(key, facts);
                }
                self.kinds.insert(path, kind);
            }
        }
        sessions
    }

    fn facts(
        &mut self,
        key: &SessionKey,
        header: &Header,
        meta: &Metadata,
        live: Option<&LiveSession>,
    ) -> SessionFacts {
        let remote =
            self.remotes.entry(header.folder.clone()).or_insert_with(|| git_remote(&header.folder, &self.roots));
        SessionFacts {
            harness: key.harness.clone(),
            native_id: key.id.clone(),
            folder: header.folder.to_string_lossy().into_owned(),
            remote: remote.clone(),
            branch: header.branch.clone().filter(|branch| is_reportable(branch)),
            started_at: header.started_at,
            active_at: modified_at(meta),
            state: live.map_or(SessionState::Unknown, |live| live.state),
            state_source: live.map(|live| live.source),
            attended: live.is_some_and(|live| live.attended),
            gone: false,
        }
    }
}

/// A file's time can be set to anything, so it is kept within what a timestamp can hold.
fn modified_at(meta: &Metadata) -> Time {
    let latest = jiff::Timestamp::MAX.as_millisecond() - 1000;
    Time(meta.mtime().saturating_mul(1000).clamp(0, latest))
}

/// Whether a text is short enough for a hundred sessions to fit in one request, even with every character escaped.
fn is_reportable(fact: &str) -> bool {
    fact.len() <= MAX_FACT / 2 && !fact.contains(char::is_control)
}

fn classify(enrolment: &Enrolment, dir: &TranscriptDir, path: &Path, size: u64) -> TranscriptKind {
    let Some(header) = dir.header(path) else { return TranscriptKind::Unnamed(size) };
    if header.is_subagent || !is_reportable(&header.folder.to_string_lossy()) || !enrolment.covers(&header.folder) {
        return TranscriptKind::Ignored;
    }
    TranscriptKind::Session(header)
}

/// git is told to look for the repository no higher than the roots.
fn git_remote(folder: &Path, roots: &[PathBuf]) -> Option<String> {
    let is_nested = |root: &PathBuf| roots.iter().any(|other| other != root && root.starts_with(other));
    let outermost = roots.iter().filter(|root| !is_nested(root));
    let ceilings = std::env::join_paths(outermost.filter_map(|root| root.parent())).ok()?;
    let mut git = Command::new("git");
    git.args(["config", "--local", "--get", "remote.origin.url"]).current_dir(folder);
    git.env("GIT_CEILING_DIRECTORIES", ceilings);
    let url = program::run(&mut git, "", GIT_TIMEOUT).ok()?;
    plain_remote(&url).filter(|remote| is_reportable(remote))
}
