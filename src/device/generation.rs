//! Reading a transcript, with those of its subagents, into one generation of history, and saying what that lacks.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::enrolment::{Enrolment, TranscriptDir};
use super::mask::Mask;
use super::transcript::{LONGEST_RECORD, Record, Records};
use crate::api::{Gap, GapKind, HistoryEntry, MAX_ENTRY, MAX_HISTORY, Provenance, Speaker};
use crate::harness::transcripts::{self, Item};
use crate::home;

/// No more of one file is read.
const LONGEST_TRANSCRIPT: u64 = 1 << 30;
const GAPS_NAMED: usize = 40;

#[derive(Serialize, Deserialize)]
pub struct Reading {
    /// Random. Two readings of one transcript may differ, so their parts must never be mixed.
    pub name: String,
    pub entries: Vec<HistoryEntry>,
    pub provenance: Provenance,
}

struct Reader<'a> {
    shelf: TranscriptDir<'a>,
    mask: Mask,
    entries: Vec<HistoryEntry>,
    size: usize,
    is_full: bool,
    /// Each with how often it was met.
    gaps: Vec<(Gap, u32)>,
    subagents: BTreeSet<String>,
    unread: VecDeque<(String, Option<PathBuf>)>,
}

/// `is_busy` is the harness's word that a turn is under way.
pub fn read(enrolment: &Enrolment, shelf: TranscriptDir, path: &Path, is_busy: bool) -> std::io::Result<Reading> {
    let (entries, gaps, subagents, unread) = Default::default();
    let mut reader =
        Reader { shelf, mask: Mask::of(enrolment), entries, size: 0, is_full: false, gaps, subagents, unread };
    let main = reader.file(path, None)?;
    if is_busy {
        reader.lacks(GapKind::Growing, "The session was in the middle of a turn.".to_owned());
    }
    while let Some((id, file)) = reader.unread.pop_front().filter(|_| !reader.is_full) {
        if file.is_none_or(|file| reader.file(&file, Some(&id)).is_err()) {
            reader.lacks(GapKind::MissingSubagent, format!("The transcript of the subagent {id} is missing."));
        }
    }
    let counted = |(gap, times): (Gap, u32)| match times {
        1 => gap,
        _ => Gap { why: format!("{} ({times} times)", gap.why), ..gap },
    };
    let provenance = Provenance {
        source: path.to_string_lossy().into_owned(),
        source_bytes: main.bytes,
        source_digest: main.digest(),
        digest: reader.entries.iter().fold(String::new(), |digest, entry| entry.extend(&digest)),
        masked: reader.mask.count,
        gaps: reader.gaps.into_iter().map(counted).collect(),
    };
    Ok(Reading { name: home::nonce(), entries: reader.entries, provenance })
}

/// A name from a transcript, as far as it is safe to repeat.
fn label(text: &str) -> String {
    text.chars().filter(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c)).take(64).collect()
}

impl Reader<'_> {
    fn lacks(&mut self, kind: GapKind, why: String) {
        let (gap, has_room) = (Gap { kind, why }, self.gaps.len() < GAPS_NAMED);
        let is_new_kind = self.gaps.iter().all(|(known, _)| known.kind != kind);
        match self.gaps.iter_mut().find(|(known, _)| *known == gap) {
            Some((_, times)) => *times += 1,
            None if has_room || is_new_kind => self.gaps.push((gap, 1)),
            None => {}
        }
    }

    fn file(&mut self, path: &Path, subagent: Option<&str>) -> std::io::Result<Records> {
        let whose = subagent.map_or("the transcript".to_owned(), |id| format!("the subagent {id}"));
        let (mut records, mut is_mid_turn) = (Records::open(path, 0, LONGEST_TRANSCRIPT)?.hashed(), false);
        while let Some(record) = records.next().filter(|_| !self.is_full) {
            match record {
                Record::Broken => {
                    self.lacks(GapKind::Truncated, format!("A record of {whose} is cut off or unreadable."))
                }
                Record::TooLong => {
                    self.lacks(
                        GapKind::TooLarge,
                        format!("A record of over {} MiB was left out.", LONGEST_RECORD >> 20),
                    );
                }
                Record::Whole(record) => {
                    for item in self.shelf.archive.read(&record) {
                        is_mid_turn = match &item {
                            Item::Said(Speaker::User | Speaker::ToolCall, _) => true,
                            Item::Ended(_) => false,
                            _ => is_mid_turn,
                        };
                        let at = transcripts::time(&record["timestamp"]);
                        self.take(item, path, |role, text| HistoryEntry {
                            at,
                            role,
                            subagent: subagent.map(String::from),
                            text,
                        });
                    }
                }
            }
        }
        let size = path.symlink_metadata()?.len();
        if let Some(cause) = &records.failure {
            self.lacks(GapKind::Truncated, format!("Reading {whose} failed: {cause}."));
        } else if self.is_full || records.bytes == LONGEST_TRANSCRIPT {
            self.lacks(GapKind::TooLarge, format!("Only the first {} of {size} bytes of {whose} fit.", records.bytes));
        } else if size != records.bytes {
            self.lacks(GapKind::Growing, format!("The size of {whose} changed while it was read."));
        } else if is_mid_turn {
            self.lacks(GapKind::Growing, format!("The last turn of {whose} has not ended."));
        }
        Ok(records)
    }

    fn take(&mut self, item: Item, path: &Path, entry: impl Fn(Speaker, String) -> HistoryEntry) {
        match item {
            Item::Said(role, text) => {
                let (text, is_cut) = self.mask.within(&text, MAX_ENTRY);
                if is_cut {
                    self.lacks(GapKind::TooLarge, format!("An entry was cut to {} KiB.", MAX_ENTRY / 1024));
                }
                let entry = entry(role, text);
                self.size += entry.size();
                self.is_full |= self.size > MAX_HISTORY;
                self.entries.extend((!self.is_full).then_some(entry));
            }
            Item::Subagent(id) if self.subagents.insert(label(&id)) => {
                // No link on the way may lead out of the harness's folder.
                let home = self.shelf.folder.canonicalize().unwrap_or_default();
                let is_inside = |file: &PathBuf| {
                    let real = file.parent().and_then(|parent| parent.canonicalize().ok());
                    real.is_some_and(|real| real.starts_with(&home))
                };
                let file = self.shelf.archive.subagent(self.shelf.folder, path, &label(&id)).filter(is_inside);
                self.unread.push_back((label(&id), file));
            }
            Item::Unknown(kind) => {
                self.lacks(GapKind::Unknown, format!("Content of the kind {:?} was left out.", label(&kind)));
            }
            Item::Subagent(_) | Item::Ended(_) => {}
        }
    }
}
