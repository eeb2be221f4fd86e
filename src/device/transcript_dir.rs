//! Finding a session's transcript in its harness's folder.

use std::fs::DirEntry;
use std::path::{Path, PathBuf};

use super::enrolment::Enrolment;
use super::records::{Record, Records};
use crate::harness;
use crate::harness::transcripts::{Header, Transcripts};
use crate::model::Name;
use crate::model::bounded_json::BoundedJson;
use crate::model::session::is_native_id;

/// A session is named within this much of its transcript, or is not listed.
pub const HEADER_BYTES: u64 = 1 << 20;

/// The transcripts of one profile of a harness, as far as an enrolment lets them be seen.
#[derive(Clone, Copy)]
pub struct TranscriptDir<'a> {
    enrolment: &'a Enrolment,
    pub harness: &'a Name,
    pub transcripts: &'static dyn Transcripts,
    /// The harness's own folder.
    pub folder: &'a Path,
}

pub struct Transcript {
    pub path: PathBuf,
    pub header: Header,
}

impl<'a> TranscriptDir<'a> {
    pub fn all(enrolment: &'a Enrolment) -> impl Iterator<Item = TranscriptDir<'a>> {
        enrolment.transcript_folders().into_iter().filter_map(move |(name, folder)| {
            let transcripts = harness::named(name)?.transcripts()?;
            Some(TranscriptDir { enrolment, harness: name, transcripts, folder })
        })
    }

    /// A session's transcript in each profile that has it. Profiles can share transcripts through a symlink.
    pub fn holding(
        enrolment: &'a Enrolment,
        harness: &Name,
        id: &str,
    ) -> impl Iterator<Item = (TranscriptDir<'a>, Transcript)> {
        let dirs = TranscriptDir::all(enrolment).filter(move |dir| dir.harness == harness);
        dirs.filter_map(move |dir| Some((dir, dir.find(id)?)))
    }

    /// The files that may be transcripts of sessions under the enrolment's roots.
    pub fn list(&self) -> Vec<DirEntry> {
        self.transcripts.list(self.folder, &self.enrolment.roots)
    }

    /// A copy or a fork may begin with another session's records, so the id must be the one in the file's name.
    pub fn header(&self, path: &Path) -> Option<Header> {
        let stem = path.file_stem()?.to_str()?;
        Records::open(path, 0, HEADER_BYTES).ok()?.find_map(|record| {
            let Record::Parsed(BoundedJson { value: record, .. }) = record else { return None };
            self.transcripts.header(&record).filter(|header| is_native_id(&header.id) && stem.ends_with(&header.id))
        })
    }

    /// The transcript of a session that is under the roots, and is no subagent.
    fn find(&self, id: &str) -> Option<Transcript> {
        let suffix = format!("{id}.jsonl");
        for file in self.list() {
            if !file.file_name().to_string_lossy().ends_with(&suffix) {
                continue;
            }
            let Some(header) = self.header(&file.path()) else { continue };
            if header.id == id && !header.is_subagent && self.enrolment.covers(&header.folder) {
                return Some(Transcript { path: file.path(), header });
            }
        }
        None
    }
}
