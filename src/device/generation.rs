//! Reading a transcript, with those of its subagents, into one generation of history, and saying what that lacks.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::enrolment::Enrolment;
use super::mask::Mask;
use super::records::{LONGEST_RECORD, Record, Records};
use super::transcript_dir::TranscriptDir;
use crate::api::{Gap, GapKind, HistoryEntry, MAX_ENTRY, MAX_HISTORY, Provenance, Speaker};
use crate::harness::transcripts::{self, Item};
use crate::home;
use crate::model::Time;

/// No more of one file is read.
const LONGEST_TRANSCRIPT: u64 = 1 << 30;
/// Beyond this many different gaps, one is listed only if it is the first of its kind.
const GAPS_NAMED: usize = 40;

/// One pass over a transcript, ready to upload.
#[derive(Serialize, Deserialize)]
pub struct Reading {
    /// A random id. Two readings of one transcript may differ, so their parts must never be mixed.
    pub name: String,
    pub entries: Vec<HistoryEntry>,
    pub provenance: Provenance,
}

struct Reader<'a> {
    dir: TranscriptDir<'a>,
    mask: Mask,
    entries: Vec<HistoryEntry>,
    /// The size of the entries, including one that did not fit.
    size: usize,
    gaps: Vec<CountedGap>,
    seen_subagents: BTreeSet<String>,
    unread_subagents: VecDeque<Subagent>,
}

struct CountedGap {
    gap: Gap,
    times: u32,
}

impl CountedGap {
    fn into_gap(self) -> Gap {
        match self.times {
            1 => self.gap,
            times => Gap { why: format!("{} ({times} times)", self.gap.why), ..self.gap },
        }
    }
}

struct Subagent {
    id: String,
    /// None if it cannot be found inside the harness's folder.
    transcript: Option<PathBuf>,
}

/// `is_busy` is whether the harness says that a turn is under way.
pub fn read(enrolment: &Enrolment, dir: TranscriptDir, path: &Path, is_busy: bool) -> std::io::Result<Reading> {
    let mut reader = Reader {
        dir,
        mask: Mask::of(enrolment),
        entries: Vec::new(),
        size: 0,
        gaps: Vec::new(),
        seen_subagents: BTreeSet::new(),
        unread_subagents: VecDeque::new(),
    };
    let main = reader.read_file(path, None)?;
    if is_busy {
        reader.add_gap(GapKind::Growing, "The session was in the middle of a turn.".to_owned());
    }
    while !reader.is_full()
        && let Some(Subagent { id, transcript }) = reader.unread_subagents.pop_front()
    {
        let was_read = match transcript {
            Some(transcript) => reader.read_file(&transcript, Some(&id)).is_ok(),
            None => false,
        };
        if !was_read {
            reader.add_gap(GapKind::MissingSubagent, format!("The transcript of the subagent {id} is missing."));
        }
    }
    let provenance = Provenance {
        source: path.to_string_lossy().into_owned(),
        source_bytes: main.bytes_read,
        source_digest: main.digest(),
        digest: reader.entries.iter().fold(String::new(), |digest, entry| entry.extend(&digest)),
        masked: reader.mask.count,
        gaps: reader.gaps.into_iter().map(CountedGap::into_gap).collect(),
    };
    Ok(Reading { name: home::nonce(), entries: reader.entries, provenance })
}

/// A name from a transcript, less whatever is not safe in a message or a path.
fn sanitized(text: &str) -> String {
    text.chars().filter(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c)).take(64).collect()
}

impl Reader<'_> {
    fn is_full(&self) -> bool {
        self.size > MAX_HISTORY
    }

    fn add_gap(&mut self, kind: GapKind, why: String) {
        let gap = Gap { kind, why };
        if let Some(known) = self.gaps.iter_mut().find(|known| known.gap == gap) {
            known.times += 1;
            return;
        }
        let is_new_kind = self.gaps.iter().all(|known| known.gap.kind != kind);
        if self.gaps.len() < GAPS_NAMED || is_new_kind {
            self.gaps.push(CountedGap { gap, times: 1 });
        }
    }

    /// Adds the entries of the main transcript, or of a subagent's. Returns the reader, for its length and digest.
    fn read_file(&mut self, path: &Path, subagent: Option<&str>) -> std::io::Result<Records> {
        let what = subagent.map_or("the transcript".to_owned(), |id| format!("the subagent {id}"));
        let mut records = Records::open(path, 0, LONGEST_TRANSCRIPT)?.hashed();
        let mut is_mid_turn = false;
        for record in records.by_ref() {
            if self.is_full() {
                break;
            }
            let record = match record {
                Record::Parsed(record) => {
                    if record.is_cut {
                        self.add_gap(GapKind::TooLarge, "A record had too many parts, and was cut.".to_owned());
                    }
                    record.value
                }
                Record::Broken => {
                    self.add_gap(GapKind::Truncated, format!("A record of {what} is cut off or unreadable."));
                    continue;
                }
                Record::TooLong => {
                    let why = format!("A record of over {} MiB was left out.", LONGEST_RECORD >> 20);
                    self.add_gap(GapKind::TooLarge, why);
                    continue;
                }
            };
            for item in self.dir.transcripts.read(&record) {
                match item {
                    Item::Text(speaker, text) => {
                        is_mid_turn |= matches!(speaker, Speaker::User | Speaker::ToolCall);
                        self.add_entry(speaker, &text, transcripts::time(&record["timestamp"]), subagent);
                    }
                    Item::TurnCompleted | Item::TurnCutOff => is_mid_turn = false,
                    Item::PromptHeld => {}
                    Item::Subagent(id) => self.queue_subagent(sanitized(&id), path),
                    Item::Unknown(kind) => {
                        let why = format!("Content of the kind {:?} was left out.", sanitized(&kind));
                        self.add_gap(GapKind::Unknown, why);
                    }
                }
            }
        }

        let size = path.symlink_metadata()?.len();
        let bytes_read = records.bytes_read;
        if let Some(cause) = &records.failure {
            self.add_gap(GapKind::Truncated, format!("Reading {what} failed: {cause}."));
        } else if self.is_full() || bytes_read == LONGEST_TRANSCRIPT {
            self.add_gap(GapKind::TooLarge, format!("Only the first {bytes_read} of {size} bytes of {what} fit."));
        } else if size != bytes_read {
            self.add_gap(GapKind::Growing, format!("The size of {what} changed while it was read."));
        } else if is_mid_turn {
            self.add_gap(GapKind::Growing, format!("The last turn of {what} has not ended."));
        }
        Ok(records)
    }

    fn add_entry(&mut self, role: Speaker, text: &str, at: Option<Time>, subagent: Option<&str>) {
        let masked = self.mask.apply_and_cut(text, MAX_ENTRY);
        if masked.is_cut {
            self.add_gap(GapKind::TooLarge, format!("An entry was cut to {} KiB.", MAX_ENTRY / 1024));
        }
        let entry = HistoryEntry { at, role, subagent: subagent.map(String::from), text: masked.text };
        self.size += entry.size();
        if !self.is_full() {
            self.entries.push(entry);
        }
    }

    fn queue_subagent(&mut self, id: String, parent_transcript: &Path) {
        let is_new = self.seen_subagents.insert(id.clone());
        if !is_new {
            return;
        }
        // No symlink on the way may lead out of the harness's folder.
        let harness_folder = self.dir.folder.canonicalize().unwrap_or_default();
        let is_inside = |file: &PathBuf| {
            let real_parent = file.parent().and_then(|parent| parent.canonicalize().ok());
            real_parent.is_some_and(|real| real.starts_with(&harness_folder))
        };
        let transcript = self.dir.transcripts.subagent_transcript(self.dir.folder, parent_transcript, &id);
        self.unread_subagents.push_back(Subagent { id, transcript: transcript.filter(is_inside) });
    }
}
