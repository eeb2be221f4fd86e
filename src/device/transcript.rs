//! Finding a harness's transcript and reading its records, within limits and without following a link.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::enrolment::{Enrolment, TranscriptDir};
use crate::harness::transcripts::Header;
use crate::model::lenient_json;
use crate::model::session::is_native_id;

/// A session is named within this much of its transcript, or is not listed.
pub const HEAD_BYTES: u64 = 1 << 20;
pub const LONGEST_RECORD: u64 = 16 << 20;

pub enum Record {
    Whole(Value),
    /// Cut off, or not JSON.
    Broken,
    TooLong,
}

pub struct Records {
    reader: BufReader<Take<File>>,
    pub bytes: u64,
    hash: Option<Sha256>,
    pub failure: Option<io::Error>,
}

pub fn is_own(meta: &std::fs::Metadata) -> bool {
    meta.is_file() && meta.uid() == rustix::process::getuid().as_raw()
}

impl Records {
    /// At most `limit` bytes, and none that is written from now on.
    pub fn open(path: &Path, from: u64, limit: u64) -> io::Result<Records> {
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32;
        let mut file = OpenOptions::new().read(true).custom_flags(flags).open(path)?;
        let meta = file.metadata()?;
        if !is_own(&meta) {
            return Err(io::Error::other("it is not a plain file of this user's"));
        }
        file.seek(SeekFrom::Start(from))?;
        let reader = BufReader::new(file.take(limit.min(meta.len().saturating_sub(from))));
        Ok(Records { reader, bytes: 0, hash: None, failure: None })
    }

    pub fn hashed(self) -> Records {
        Records { hash: Some(Sha256::new()), ..self }
    }

    /// Of the bytes that have been read.
    pub fn digest(&self) -> String {
        hex::encode(self.hash.clone().unwrap_or_default().finalize())
    }

    fn piece(&mut self) -> Vec<u8> {
        let mut piece = Vec::new();
        if let Err(cause) = self.reader.by_ref().take(LONGEST_RECORD).read_until(b'\n', &mut piece) {
            self.failure = Some(cause);
        }
        self.bytes += piece.len() as u64;
        self.hash.iter_mut().for_each(|hash| hash.update(&piece));
        piece
    }
}

impl Iterator for Records {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        let is_cut = |piece: &[u8]| piece.len() as u64 == LONGEST_RECORD && !piece.ends_with(b"\n");
        while self.failure.is_none() {
            let line = self.piece();
            if is_cut(&line) {
                while is_cut(&self.piece()) {}
                return Some(Record::TooLong);
            }
            match line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii() {
                _ if line.is_empty() => break,
                [] => {}
                json => return Some(lenient_json::from_slice(json).map_or(Record::Broken, Record::Whole)),
            }
        }
        None
    }
}

impl TranscriptDir<'_> {
    /// A copy or a fork may begin with another session's records, so the id must be the one in the file's name.
    pub fn header(&self, path: &Path) -> Option<Header> {
        let stem = path.file_stem()?.to_str()?;
        Records::open(path, 0, HEAD_BYTES).ok()?.find_map(|record| {
            let Record::Whole(record) = record else { return None };
            self.archive.header(&record).filter(|it| is_native_id(&it.id) && stem.ends_with(&it.id))
        })
    }

    /// The transcript of a session that is under the roots.
    pub fn find(&self, enrolment: &Enrolment, id: &str) -> Option<(PathBuf, Header)> {
        let (end, listed) = (format!("{id}.jsonl"), self.archive.list(self.folder, &enrolment.roots));
        let named = listed.into_iter().filter(|entry| entry.file_name().to_string_lossy().ends_with(&end));
        let mut found = named.filter_map(|entry| Some((entry.path(), self.header(&entry.path())?)));
        found.find(|(_, header)| header.id == id && !header.is_subagent && enrolment.covers(&header.folder))
    }
}
