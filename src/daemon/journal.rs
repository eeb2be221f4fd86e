//! What the next daemon needs: one JSON line whenever a seated session changes. Each session's last line counts.
//! The journal holds names and numbers, never a message's text.
//!
//! Lines are not synced to disk. Only a crash of the whole computer loses them, and that ends the sessions too.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use serde::Deserialize;

use crate::api::{Error, Result};
use crate::control::{SessionInfo, SessionKey};
use crate::home::files;

const COMPACT_AFTER_BYTES: usize = 1 << 20;

pub struct Journal {
    path: PathBuf,
    /// None when the file is not known to be whole, and must be written anew.
    file: Option<File>,
    /// The latest line of each session.
    lines: BTreeMap<SessionKey, String>,
    appended_bytes: usize,
}

impl Journal {
    pub fn open(path: PathBuf) -> Result<Journal> {
        #[derive(Deserialize)]
        struct Line {
            info: SessionInfo,
        }
        files::open_private(&path)?;
        let bytes = std::fs::read(&path).map_err(Error::file(&path))?;
        let text = String::from_utf8_lossy(&bytes);
        // A line that a crash cut short is passed over, and the one before it counts.
        let keyed = |line: &str| Some((serde_json::from_str::<Line>(line).ok()?.info.key, line.to_owned()));
        Ok(Journal { lines: text.lines().filter_map(keyed).collect(), path, file: None, appended_bytes: 0 })
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        self.lines.values().map(String::as_str)
    }

    /// With no line, the session is forgotten.
    pub fn save(&mut self, session: SessionKey, line: Option<String>) -> Result<()> {
        let Some(line) = line else {
            self.lines.remove(&session);
            return self.rewrite();
        };
        let entry = format!("{line}\n");
        self.lines.insert(session, line);
        self.appended_bytes += entry.len();
        // The file is put back only after a whole write, so a failed one has the journal written anew.
        match self.file.take() {
            Some(mut file) if self.appended_bytes < COMPACT_AFTER_BYTES => {
                file.write_all(entry.as_bytes()).map_err(Error::file(&self.path))?;
                self.file = Some(file);
                Ok(())
            }
            _ => self.rewrite(),
        }
    }

    /// Writes the file anew if it has been deleted or replaced, or if the last write failed.
    pub fn mend(&mut self) -> Result<()> {
        let is_whole = self.file.as_ref().is_some_and(|file| !files::is_displaced(file, &self.path));
        if is_whole { Ok(()) } else { self.rewrite() }
    }

    fn rewrite(&mut self) -> Result<()> {
        self.file = None;
        self.appended_bytes = 0;
        let text: String = self.lines().flat_map(|line| [line, "\n"]).collect();
        files::write(&self.path, text.as_bytes())?;
        self.file = Some(files::open_private(&self.path)?);
        Ok(())
    }
}
