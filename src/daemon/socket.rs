//! The daemon's side of its socket: a thread for each open call.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::driver::{Daemon, answer};
use super::errands;
use super::machine::CallId;
use crate::api::{Code, Error, Result};
use crate::control::{Reply, Request, SessionInfo};
use crate::home::files;
use crate::home::process::Process;
use crate::home::running::Build;

const MOST_SPARE: usize = 3;
const LONGEST_CALL: u64 = 1 << 20;
const READ_WITHIN: Duration = Duration::from_secs(10);
/// Replies are written while the machine stands still, and a socket's buffer holds the longest.
const WRITE_WITHIN: Duration = Duration::from_secs(1);

/// The caller has the tenure, so whatever is at the path is left from a daemon that died.
pub fn listen(path: &Path) -> Result<UnixListener> {
    files::remove(path)?;
    let listener = UnixListener::bind(path).map_err(Error::file(path))?;
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o600)).map_err(Error::file(path))?;
    Ok(listener)
}

pub fn serve(daemon: &Arc<Daemon>, listener: UnixListener, build: Build) {
    let (callers, spare) = (AtomicU64::new(0), AtomicUsize::new(0));
    Arc::new(Desk { daemon: daemon.clone(), listener, build, callers, spare }).add_thread();
}

struct Desk {
    daemon: Arc<Daemon>,
    listener: UnixListener,
    build: Build,
    callers: AtomicU64,
    /// The threads that wait for a call.
    spare: AtomicUsize,
}

impl Desk {
    fn add_thread(self: &Arc<Self>) {
        self.spare.fetch_add(1, SeqCst);
        let desk = self.clone();
        std::thread::spawn(move || desk.attend());
    }

    /// The thread that takes a call answers it, so that the usual hook waits for none to start.
    fn attend(self: &Arc<Self>) {
        loop {
            let stream = match self.listener.accept() {
                Ok((stream, _)) => stream,
                Err(cause) => {
                    tracing::warn!("cannot take a call: {cause}");
                    std::thread::sleep(Duration::from_millis(100));
                    continue;
                }
            };
            let caller = CallId(self.callers.fetch_add(1, SeqCst));
            // This call may be a hook that parks for days.
            if self.spare.fetch_sub(1, SeqCst) == 1 {
                self.add_thread();
            }
            let _ = converse(&self.daemon, caller, &stream, &self.build);
            if self.spare.fetch_update(SeqCst, SeqCst, |spare| (spare < MOST_SPARE).then_some(spare + 1)).is_err() {
                return;
            }
        }
    }
}

fn converse(daemon: &Arc<Daemon>, caller: CallId, stream: &UnixStream, build: &Build) -> std::io::Result<()> {
    stream.set_read_timeout(Some(READ_WITHIN))?;
    stream.set_write_timeout(Some(WRITE_WITHIN))?;
    let mut lines = BufReader::new(stream.take(LONGEST_CALL));
    let request = match read_line::<Build>(&mut lines) {
        Ok(theirs) if theirs > *build => return answer(stream, &Reply::Outdated),
        theirs => theirs.and_then(|_| read_line::<Request>(&mut lines)),
    };
    let request = match request {
        Ok(request) => request,
        Err(error) => return answer(stream, &Reply::Refused(error)),
    };
    let process = match &request {
        Request::Hook(hook) => process_of(daemon, &hook.session),
        Request::Seats(session) => process_of(daemon, session),
        Request::Bind { session, .. } => {
            // The seat may be that of a session that was killed a moment ago.
            errands::bury_the_dead(daemon);
            process_of(daemon, session)
        }
        Request::Holder(_) => {
            errands::bury_the_dead(daemon);
            None
        }
        Request::Unbind(_) | Request::ExpectPrompt(_) | Request::Report => None,
    };
    stream.set_read_timeout(None)?;
    daemon.call(caller, stream.try_clone()?, request, process);
    // Returns when the reply has been written, or the caller has gone.
    let _ = std::io::copy(&mut lines, &mut std::io::sink());
    daemon.hang_up(caller);
    Ok(())
}

fn read_line<T: DeserializeOwned>(lines: &mut impl BufRead) -> Result<T> {
    let mut line = String::new();
    lines.read_line(&mut line).map_err(Error::internal)?;
    let unreadable =
        |cause| Error::new(Code::InvalidRequest, format!("Not a call to the daemon: {cause}."), "aboard doctor");
    serde_json::from_str(&line).map_err(unreadable)
}

/// Looks a process up only when it is new to the session, so that the usual hook is answered from memory.
fn process_of(daemon: &Arc<Daemon>, session: &SessionInfo) -> Option<Process> {
    let pid = session.pid?;
    match daemon.look(|machine| machine.process_of(&session.key)) {
        Some(known) if known.pid == pid => return Some(known),
        Some(_) => errands::bury_the_dead(daemon),
        None => {}
    }
    Process::find(pid)
}
