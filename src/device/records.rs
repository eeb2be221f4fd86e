//! Reading a transcript's records, which are lines of JSON, within limits and without following a symlink.

use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Take};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::Path;

use rustix::fs::OFlags;
use sha2::{Digest, Sha256};

use crate::model::bounded_json::BoundedJson;
use crate::model::lenient_json;

pub const LONGEST_RECORD: u64 = 16 << 20;

pub enum Record {
    Parsed(BoundedJson),
    /// Cut off, or not JSON.
    Broken,
    TooLong,
}

pub struct Records {
    reader: BufReader<Take<File>>,
    pub bytes_read: u64,
    hash: Option<Sha256>,
    pub failure: Option<io::Error>,
}

pub fn is_own_plain_file(meta: &std::fs::Metadata) -> bool {
    meta.is_file() && meta.uid() == rustix::process::getuid().as_raw()
}

impl Records {
    /// At most `limit` bytes are read, and none that is written after this call.
    pub fn open(path: &Path, from: u64, limit: u64) -> io::Result<Records> {
        let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32;
        let mut file = OpenOptions::new().read(true).custom_flags(flags).open(path)?;
        let meta = file.metadata()?;
        if !is_own_plain_file(&meta) {
            return Err(io::Error::other("it is not a plain file of this user's"));
        }
        file.seek(SeekFrom::Start(from))?;
        let reader = BufReader::new(file.take(limit.min(meta.len().saturating_sub(from))));
        Ok(Records { reader, bytes_read: 0, hash: None, failure: None })
    }

    pub fn hashed(self) -> Records {
        Records { hash: Some(Sha256::new()), ..self }
    }

    /// The SHA-256 of the bytes read so far, if [`Records::hashed`] was called.
    pub fn digest(&self) -> String {
        hex::encode(self.hash.clone().unwrap_or_default().finalize())
    }

    /// The next line, or as much of it as a record may hold.
    fn read_chunk(&mut self) -> Vec<u8> {
        let mut chunk = Vec::new();
        if let Err(cause) = self.reader.by_ref().take(LONGEST_RECORD).read_until(b'\n', &mut chunk) {
            self.failure = Some(cause);
        }
        self.bytes_read += chunk.len() as u64;
        if let Some(hash) = &mut self.hash {
            hash.update(&chunk);
        }
        chunk
    }
}

impl Iterator for Records {
    type Item = Record;

    fn next(&mut self) -> Option<Record> {
        let is_cut = |chunk: &[u8]| chunk.len() as u64 == LONGEST_RECORD && !chunk.ends_with(b"\n");
        while self.failure.is_none() {
            let line = self.read_chunk();
            if is_cut(&line) {
                // Skip the rest of the line.
                while is_cut(&self.read_chunk()) {}
                return Some(Record::TooLong);
            }
            let is_end_of_file = line.is_empty();
            if is_end_of_file {
                break;
            }
            let json = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii();
            if !json.is_empty() {
                return Some(lenient_json::from_slice(json).map_or(Record::Broken, Record::Parsed));
            }
        }
        None
    }
}
