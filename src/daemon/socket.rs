//! The daemon's side of its socket: a thread for each open call.

use std::io::{BufRead, BufReader, Read};
use std::os::fd::AsRawFd;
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
use crate::control::{PING, Reply, Request, SessionInfo};
use crate::home::process::{Lookup, Process};
use crate::home::running::Build;
use crate::home::{descriptors, files};

const MOST_SPARE: usize = 3;
const LONGEST_CALL: u64 = 1 << 20;
const READ_WITHIN: Duration = Duration::from_secs(10);
/// Replies are written while the machine stands still, and a socket's buffer holds the longest.
const WRITE_WITHIN: Duration = Duration::from_secs(1);

/// Numbers the calls of every socket that this process has had.
static NEXT_CALLER: AtomicU64 = AtomicU64::new(0);

/// The caller has the instance lock, so whatever is at the path is left from a daemon that died.
pub fn listen(path: &Path) -> Result<UnixListener> {
    files::remove(path)?;
    let listener = UnixListener::bind(path).map_err(Error::file(path))?;
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o600)).map_err(Error::file(path))?;
    Ok(listener)
}

pub fn serve(daemon: &Arc<Daemon>, listener: UnixListener, build: Build) {
    Arc::new(Desk { daemon: daemon.clone(), listener, build, spare: AtomicUsize::new(0) }).add_thread();
}

struct Desk {
    daemon: Arc<Daemon>,
    listener: UnixListener,
    build: Build,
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
                Ok((stream, _)) => Arc::new(stream),
                Err(cause) => {
                    tracing::warn!("cannot take a call: {cause}");
                    std::thread::sleep(Duration::from_millis(100));
                    continue;
                }
            };
            let caller = CallId(NEXT_CALLER.fetch_add(1, SeqCst));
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

fn converse(daemon: &Arc<Daemon>, caller: CallId, stream: &Arc<UnixStream>, build: &Build) -> std::io::Result<()> {
    stream.set_read_timeout(Some(READ_WITHIN))?;
    stream.set_write_timeout(Some(WRITE_WITHIN))?;
    let mut lines = BufReader::new(stream.as_ref().take(LONGEST_CALL));
    if lines.fill_buf()? == PING {
        // A daemon whose state is locked for good must not answer.
        daemon.look(|_| ());
        return answer(stream, &Reply::Done);
    }
    let request = match read_line::<Build>(&mut lines) {
        Ok(theirs) if theirs > *build => return answer(stream, &Reply::Outdated),
        theirs => theirs.and_then(|_| read_line::<Request>(&mut lines)),
    };
    let mut request = match request {
        Ok(request) => request,
        Err(error) => return answer(stream, &Reply::Refused(error)),
    };
    let process = match &mut request {
        Request::Hook(hook) => process_of(daemon, &mut hook.session),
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
    let parks = matches!(&request, Request::Hook(hook) if hook.waits_in_background());
    daemon.call(caller, stream.clone(), request, process);
    if parks && is_short_of_descriptors(stream) {
        // What the hook came to tell has been heard. It only may not stay.
        daemon.hang_up(caller);
        let message = "The daemon has too many files open to keep this session's hook, so the session cannot be woken.";
        tracing::error!("{message}");
        return answer(stream, &Reply::Refused(Error::new(Code::TooManyOpenFiles, message, "aboard doctor")));
    }
    // Returns when the reply has been written, or the caller has gone.
    let _ = std::io::copy(&mut lines, &mut std::io::sink());
    daemon.hang_up(caller);
    Ok(())
}

/// A new descriptor gets the lowest free number, so all below it are in use.
fn is_short_of_descriptors(newest: &UnixStream) -> bool {
    newest.as_raw_fd() as u64 + descriptors::RESERVE >= descriptors::limit()
}

fn read_line<T: DeserializeOwned>(lines: &mut impl BufRead) -> Result<T> {
    let mut line = String::new();
    lines.read_line(&mut line).map_err(Error::internal)?;
    let unreadable =
        |cause| Error::new(Code::InvalidRequest, format!("Not a call to the daemon: {cause}."), "aboard doctor");
    serde_json::from_str(&line).map_err(unreadable)
}

/// Looks a process up only when it is new to the session, so that the usual hook is answered from memory.
///
/// A request with a pid and no process comes from a harness that has died. So if that cannot be told, the pid goes.
fn process_of(daemon: &Arc<Daemon>, session: &mut SessionInfo) -> Option<Process> {
    let pid = session.pid?;
    match daemon.look(|machine| machine.process_of(&session.key)) {
        Some(known) if known.pid == pid => return Some(known),
        Some(_) => errands::bury_the_dead(daemon),
        None => {}
    }
    match Process::find(pid).map_or_else(|| Process::look_up(pid), Lookup::Alive) {
        Lookup::Alive(process) => Some(process),
        Lookup::Gone => None,
        Lookup::Unknown => {
            session.pid = None;
            None
        }
    }
}
