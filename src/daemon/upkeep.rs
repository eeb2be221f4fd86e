//! Putting the daemon's own files back when they are deleted or replaced under it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::sync::Arc;

use super::driver::Daemon;
use super::socket;
use crate::api::Result;
use crate::home::build::Build;
use crate::home::{Home, files};

/// The socket's file, as it was when the daemon bound it.
pub struct SocketFile {
    path: PathBuf,
    inode: Option<u64>,
}

impl SocketFile {
    pub fn at(path: PathBuf) -> SocketFile {
        let inode = fs::metadata(&path).ok().map(|metadata| metadata.ino());
        SocketFile { path, inode }
    }

    fn is_in_place(&self) -> bool {
        fs::metadata(&self.path).is_ok_and(|metadata| Some(metadata.ino()) == self.inode)
    }
}

/// Checks each file once. It ends the process if another daemon has taken over, or if the home is gone.
pub fn put_files_back(daemon: &Arc<Daemon>, socket_file: &mut SocketFile, build: &Build) {
    daemon.mend_lock_and_journal();
    note_that_it_had_sessions(&daemon.home);
    if !socket_file.is_in_place() {
        match listen_again(daemon, build) {
            Ok(bound) => *socket_file = bound,
            Err(error) => tracing::error!("the socket cannot be put back: {error}"),
        }
    }
}

fn note_that_it_had_sessions(home: &Home) {
    let has_sessions = || fs::metadata(home.journal()).is_ok_and(|journal| journal.len() > 0);
    if !home.had_sessions_file().exists() && has_sessions() {
        let _ = files::open_for_appending(&home.had_sessions_file());
    }
}

/// The old socket stays open, so calls that came through it, parked hooks among them, carry on.
fn listen_again(daemon: &Arc<Daemon>, build: &Build) -> Result<SocketFile> {
    let path = daemon.home.socket()?;
    socket::serve(daemon, socket::listen(&path)?, build.clone());
    tracing::warn!("{} was deleted or replaced, and has been put back", path.display());
    Ok(SocketFile::at(path))
}
