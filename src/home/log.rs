//! The log of a background process.
//!
//! Nothing that happens to the files may stop the process: a line that cannot be written is dropped, and a log that
//! was deleted is begun again. The `file-rotate` crate is not used, because it panics if an old log is missing.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::files;
use crate::api::Result;

const LOG_BYTES: u64 = 4 << 20;

/// Sends this process's log to a file, and makes a panic in any thread end the whole process.
pub fn start(path: &Path) -> Result<()> {
    let log = RotatingLog { path: path.to_owned(), file: files::open_private(path)? };
    tracing_subscriber::fmt().with_writer(Mutex::new(log)).with_target(false).log_internal_errors(false).init();
    let path = path.to_owned();
    // Half a process is worse than none: the next one starts from what is on disk.
    std::panic::set_hook(Box::new(move |panic| {
        // Not through `tracing`, whose lock the panicking thread may hold.
        append_error(&path, &panic.to_string());
        std::process::abort();
    }));
    Ok(())
}

/// Adds a line to a log without taking any lock. It may be another process's log.
pub fn append_error(path: &Path, text: &str) {
    if let Ok(mut file) = files::open_for_appending(path) {
        let _ = file.write_all(format!("{} ERROR {text}\n", jiff::Timestamp::now()).as_bytes());
    }
}

/// A log with two older parts beside it, `NAME.1` and `NAME.2`.
struct RotatingLog {
    path: PathBuf,
    file: File,
}

impl RotatingLog {
    fn rotate_if_full(&self) {
        if fs::metadata(&self.path).is_ok_and(|metadata| metadata.len() > LOG_BYTES) {
            let previous = self.path.with_added_extension("1");
            let _ = fs::rename(&previous, self.path.with_added_extension("2"));
            let _ = fs::rename(&self.path, previous);
        }
    }
}

impl Write for RotatingLog {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        self.rotate_if_full();
        if files::is_displaced(&self.file, &self.path) {
            self.file = files::open_for_appending(&self.path)?;
        }
        self.file.write(line)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
