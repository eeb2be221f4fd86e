//! Discovery. It opens a transcript once, for its header, and reports only what has changed.

use std::collections::{BTreeMap, HashMap};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::enrolment::{Enrolment, TranscriptDir};
use super::live_sessions::LiveSessions;
use super::{Device, transcript};
use crate::api::{DeviceReport, DeviceSettings, Result, SESSIONS_IN_A_REPORT, SessionFacts};
use crate::control::SessionKey;
use crate::harness::transcripts::Header;
use crate::home::{self, program};
use crate::model::Time;
use crate::model::session::{HEARTBEAT, MAX_FACT, SessionState, StateSource, plain_remote};

const LOOK_EVERY: Duration = Duration::from_secs(3);
/// A look at very many sessions takes at most this share of the time.
const DUTY: u32 = 100;

/// What a transcript was found to be.
#[derive(Clone)]
enum Verdict {
    Session(Header),
    /// Outside the roots, or a subagent's.
    Other,
    /// It named no session when it had this many bytes.
    Unnamed(u64),
}

#[derive(Default)]
struct Collector {
    roots: Vec<PathBuf>,
    verdicts: HashMap<PathBuf, Verdict>,
    remotes: HashMap<PathBuf, Option<String>>,
    told: Told,
}

/// What the server has taken.
#[derive(Default)]
struct Told {
    epoch: Option<String>,
    listing: Option<String>,
    is_whole: bool,
    offer: Option<DeviceSettings>,
    sessions: BTreeMap<SessionKey, SessionFacts>,
    at: Option<Instant>,
}

pub fn run(device: &Device, nudges: &Receiver<()>) {
    let (mut collector, mut last_error) = (Collector::default(), None);
    loop {
        let began = Instant::now();
        let looked = device.enrolment().map(|enrolment| (collector.look(device, &enrolment), enrolment.offer()));
        let rest = (began.elapsed() * DUTY).clamp(LOOK_EVERY, HEARTBEAT / 3);
        match looked.and_then(|(sessions, offer)| collector.told.amend(device, sessions, offer)) {
            Err(error) if last_error.replace(error.code) != Some(error.code) => tracing::warn!("no report: {error}"),
            Err(_) => {}
            Ok(()) => last_error = None,
        }
        if nudges.recv_timeout(rest) == Err(RecvTimeoutError::Disconnected) {
            return;
        }
        nudges.try_iter().for_each(drop);
    }
}

impl Collector {
    fn look(&mut self, device: &Device, enrolment: &Enrolment) -> BTreeMap<SessionKey, SessionFacts> {
        let mut earlier = std::mem::take(&mut self.verdicts);
        if self.roots != enrolment.roots {
            self.roots.clone_from(&enrolment.roots);
            earlier.clear();
        }
        let (live_sessions, mut found) = (device.live_sessions(enrolment), BTreeMap::new());
        for shelf in enrolment.shelves() {
            let closed_by = shelf.archive.knows_all(shelf.folder);
            for entry in shelf.archive.list(shelf.folder, &enrolment.roots) {
                let Some(meta) = entry.metadata().ok().filter(transcript::is_own) else { continue };
                let (path, size) = (entry.path(), meta.len().min(transcript::HEAD_BYTES));
                let known = earlier.remove(&path).filter(|it| !matches!(it, Verdict::Unnamed(then) if *then != size));
                let verdict = known.unwrap_or_else(|| judge(enrolment, &shelf, &path, size));
                if let Verdict::Session(header) = &verdict {
                    let key = SessionKey { harness: shelf.harness.clone(), id: header.id.clone() };
                    let facts =
                        self.facts(&key, header, Time(meta.mtime().max(0).saturating_mul(1000)), &live_sessions);
                    let source = facts.state_source.or(closed_by).or(self.told.source_of(&key));
                    let is_closed = facts.state_source.is_none() && source.is_some();
                    let state = if is_closed { SessionState::Closed } else { facts.state };
                    found.insert(key, SessionFacts { state, state_source: source, ..facts });
                }
                self.verdicts.insert(path, verdict);
            }
        }
        found
    }

    fn facts(
        &mut self,
        key: &SessionKey,
        header: &Header,
        active_at: Time,
        live_sessions: &LiveSessions,
    ) -> SessionFacts {
        let (sighted, roots) = (live_sessions.get(key), &self.roots);
        let remote = self.remotes.entry(header.folder.clone()).or_insert_with(|| remote(&header.folder, roots));
        SessionFacts {
            harness: key.harness.clone(),
            native_id: key.id.clone(),
            folder: header.folder.to_string_lossy().into_owned(),
            remote: remote.clone(),
            branch: header.branch.clone().filter(|branch| fits(branch)),
            started_at: header.started_at,
            active_at: active_at.min(Time(jiff::Timestamp::MAX.as_millisecond() - 1000)),
            state: sighted.map_or(SessionState::Unknown, |it| it.state),
            state_source: sighted.map(|it| it.source),
            attended: sighted.is_some_and(|it| it.attended),
            gone: false,
        }
    }
}

/// Short enough for a hundred sessions to fit in one request, even with every character escaped.
fn fits(fact: &str) -> bool {
    fact.len() <= MAX_FACT / 2 && !fact.contains(char::is_control)
}

fn judge(enrolment: &Enrolment, shelf: &TranscriptDir, path: &Path, size: u64) -> Verdict {
    match shelf.header(path) {
        None => Verdict::Unnamed(size),
        Some(it) if it.is_subagent || !fits(&it.folder.to_string_lossy()) || !enrolment.covers(&it.folder) => {
            Verdict::Other
        }
        Some(header) => Verdict::Session(header),
    }
}

/// git looks for the repository no higher than the roots.
fn remote(folder: &Path, roots: &[PathBuf]) -> Option<String> {
    let outermost = roots.iter().filter(|root| !roots.iter().any(|other| other != *root && root.starts_with(other)));
    let ceilings = std::env::join_paths(outermost.filter_map(|root| root.parent())).ok()?;
    let mut git = Command::new("git");
    git.args(["config", "--local", "--get", "remote.origin.url"]).current_dir(folder);
    let url = program::run(git.env("GIT_CEILING_DIRECTORIES", ceilings), "", Duration::from_secs(5)).ok()?;
    plain_remote(&url).filter(|remote| fits(remote))
}

impl Told {
    /// A channel that said that a session was open, and no longer does, is why it counts as closed.
    fn source_of(&self, key: &SessionKey) -> Option<StateSource> {
        self.sessions.get(key)?.state_source
    }

    fn amend(
        &mut self,
        device: &Device,
        found: BTreeMap<SessionKey, SessionFacts>,
        offer: DeviceSettings,
    ) -> Result<()> {
        let gone = self.sessions.iter().filter(|(key, _)| !found.contains_key(key)).map(|(_, facts)| SessionFacts {
            state: SessionState::Unknown,
            state_source: None,
            attended: false,
            gone: true,
            ..facts.clone()
        });
        let changed = found.iter().filter(|(key, facts)| self.sessions.get(key) != Some(facts));
        let mut news: Vec<SessionFacts> = changed.map(|(_, facts)| facts.clone()).chain(gone).collect();
        // The newest go first, from the end.
        news.sort_by_key(|facts| facts.active_at);
        let is_due = |told: &Told| told.at.is_none_or(|at| at.elapsed() >= HEARTBEAT - LOOK_EVERY);
        while !news.is_empty() || !self.is_whole || self.offer.as_ref() != Some(&offer) || is_due(self) {
            let sessions = news.split_off(news.len().saturating_sub(SESSIONS_IN_A_REPORT));
            let (whole, listing) = (!self.is_whole && news.is_empty(), self.listing.get_or_insert_with(home::nonce));
            let listing = (whole || !sessions.is_empty()).then(|| listing.clone());
            let offer = (self.offer.as_ref() != Some(&offer)).then(|| offer.clone());
            let report = DeviceReport { offer, sessions, listing, whole };
            let epoch = device.client.report_sessions(&report)?.epoch;
            if *self.epoch.get_or_insert_with(|| epoch.clone()) != epoch {
                *self = Told::default();
                break;
            }
            self.note(report);
        }
        Ok(())
    }

    fn note(&mut self, DeviceReport { offer, sessions, whole, .. }: DeviceReport) {
        (self.offer, self.is_whole, self.at) =
            (offer.or(self.offer.take()), self.is_whole || whole, Some(Instant::now()));
        for facts in sessions {
            let key = SessionKey { harness: facts.harness.clone(), id: facts.native_id.clone() };
            if facts.gone {
                self.sessions.remove(&key)
            } else {
                self.sessions.insert(key, facts)
            };
        }
    }
}
