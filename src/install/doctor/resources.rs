//! Checks what the server and the daemon need from the machine: disk space, descriptors, and their database file.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::api::Code;
use crate::harness::setup::{Check, Level};
use crate::home::running::BackgroundProcess;
use crate::home::{Home, descriptors};

/// Room for a few of the longest posts.
const TRIAL_BYTES: usize = 256 * 1024;

/// Only what is wrong.
pub fn check(home: &Home) -> Vec<Check> {
    let mut checks = Vec::from_iter([&home.data, &home.state, &home.config].into_iter().find_map(|it| full_disk(it)));
    checks.extend(
        [BackgroundProcess::Server, BackgroundProcess::Daemon].into_iter().filter_map(|part| open_files(part, home)),
    );
    checks.extend(set_aside_databases(home));
    checks
}

/// It tries a write, since the free space that a disk reports leaves out quotas. The file has no name, so none is left.
fn full_disk(folder: &Path) -> Option<Check> {
    let try_writing = || -> io::Result<()> { tempfile::tempfile_in(folder)?.write_all(&vec![1; TRIAL_BYTES]) };
    let cause = try_writing().err()?;
    let is_full = matches!(cause.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge);
    let message = format!("There is no room in {}, so posts or deliveries cannot be recorded.", folder.display());
    is_full.then(|| Check::new("disk", Level::Error, Code::DiskFull, message, "Free some space on that disk."))
}

fn open_files(part: BackgroundProcess, home: &Home) -> Option<Check> {
    let running = part.running(home)?;
    let limit = running.open_files_limit?;
    let open = running.process.open_files()?;
    let level = match limit.saturating_sub(open) {
        free if free <= 2 * descriptors::RESERVE => Level::Error,
        free if free <= limit / 5 => Level::Warning,
        _ => return None,
    };
    let message = format!(
        "The {} has {open} files open, and may have {limit}. Near that, further sessions cannot be woken.",
        part.name()
    );
    let fix = "Raise the hard limit (ulimit -Hn), then run: aboard down && aboard up";
    Some(Check::new("open files", level, Code::TooManyOpenFiles, message, fix))
}

fn set_aside_databases(home: &Home) -> Vec<Check> {
    let warn = |file: &Path| {
        let message = format!("The database was replaced while the server ran. What it held is in {}.", file.display());
        let fix = "Delete that file, or go back to it with: aboard storage restore FILE --replace";
        Check::new("database", Level::Warning, Code::DatabaseSetAside, message, fix)
    };
    home.set_aside_databases().iter().map(|file| warn(file)).collect()
}
