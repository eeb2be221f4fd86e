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

use super::driver::{Daemon, write_reply};
use super::machine::CallId;
use super::session_watch::close_dead_sessions;
use crate::api::{Code, Error, Result};
use crate::control::{PING, Reply, Request, SessionInfo};
use crate::envelope::WAKE_BYTES;
use crate::home::build::Build;
use crate::home::process::{Lookup, Process};
use crate::home::{System, descriptors, files};
use crate::model::Name;
use crate::model::chain::sha256;

/// A thread that has finished a call ends if this many already wait for the next.
const MAX_IDLE_THREADS: usize = 3;
const MAX_CALL_BYTES: u64 = 1 << 20;
const READ_TIMEOUT: Duration = Duration::from_secs(10);
/// Short, because a reply is written under the machine's lock.
const WRITE_TIMEOUT: Duration = Duration::from_secs(1);
/// Holds the longest wake with each of its bytes escaped, so a hook that is suspended cannot hold the daemon up. On
/// macOS a socket starts with only 8 KiB.
const SEND_BUFFER_BYTES: usize = 7 * WAKE_BYTES;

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
    Arc::new(Acceptor { daemon: daemon.clone(), listener, build, idle_threads: AtomicUsize::new(0) }).add_thread();
}

/// A pool of threads that take calls, of which at least one is always free.
struct Acceptor {
    daemon: Arc<Daemon>,
    listener: UnixListener,
    build: Build,
    /// The threads that wait for a call.
    idle_threads: AtomicUsize,
}

impl Acceptor {
    fn add_thread(self: &Arc<Self>) {
        self.idle_threads.fetch_add(1, SeqCst);
        let acceptor = self.clone();
        std::thread::spawn(move || acceptor.accept_calls());
    }

    /// The thread that takes a call answers it, so that the usual hook waits for none to start.
    fn accept_calls(self: &Arc<Self>) {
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
            // This call may be a hook that parks for days, so another thread must be there for the next.
            let was_last_idle = self.idle_threads.fetch_sub(1, SeqCst) == 1;
            if was_last_idle {
                self.add_thread();
            }
            let _ = serve_call(&self.daemon, caller, &stream, &self.build);
            let add_one_if_needed = |idle_threads| (idle_threads < MAX_IDLE_THREADS).then_some(idle_threads + 1);
            let is_needed = self.idle_threads.fetch_update(SeqCst, SeqCst, add_one_if_needed).is_ok();
            if !is_needed {
                return;
            }
        }
    }
}

/// Reads one request, and returns once it has been answered or its caller has gone.
fn serve_call(daemon: &Arc<Daemon>, caller: CallId, stream: &Arc<UnixStream>, build: &Build) -> std::io::Result<()> {
    System::CURRENT.socket_option(prepare(stream))?;
    let mut lines = BufReader::new(stream.as_ref().take(MAX_CALL_BYTES));
    if lines.fill_buf()? == PING {
        // A daemon whose state is locked for good must not answer.
        daemon.wait_for_current_step();
        return write_reply(stream, &Reply::Done);
    }
    let request = match read_line::<Build>(&mut lines) {
        Ok(callers_build) if callers_build > *build => return write_reply(stream, &Reply::Outdated),
        callers_build => callers_build.and_then(|_| read_line::<Request>(&mut lines)),
    };
    let mut request = match request {
        Ok(request) => request,
        Err(error) => return write_reply(stream, &Reply::Refused(error)),
    };
    let process = match &mut request {
        Request::Hook(hook) => process_of(daemon, &mut hook.session),
        Request::Seats(session) => process_of(daemon, session),
        Request::Bind { session, .. } => {
            // The seat may be that of a session that was killed a moment ago.
            close_dead_sessions(daemon);
            process_of(daemon, session)
        }
        Request::Holder(_) => {
            close_dead_sessions(daemon);
            None
        }
        Request::Answer { server, key_hash, .. } | Request::Prompts { server, key_hash }
            if !is_persons_key(daemon, server, key_hash) =>
        {
            let message = "Only a person may see or answer a permission prompt.";
            return write_reply(stream, &Reply::Refused(Error::new(Code::Forbidden, message, "aboard status")));
        }
        Request::StartTurn { server, key_hash, .. } if !is_persons_key(daemon, server, key_hash) => {
            let message = "A prompt for an open session needs its person's key for that server, on this machine.";
            return write_reply(stream, &Reply::Refused(Error::new(Code::WakeRefused, message, "aboard status")));
        }
        Request::Answer { .. } | Request::Offer(_) | Request::Prompts { .. } | Request::StartTurn { .. } => None,
        Request::Unbind(_) | Request::ExpectPrompt(_) | Request::Report => None,
    };
    System::CURRENT.socket_option(stream.set_read_timeout(None))?;
    let parks = request.is_parked();
    daemon.call(caller, stream.clone(), request, process);
    if parks && is_short_of_descriptors(stream) {
        // The machine has had the hook's signal. Only its parking is refused.
        daemon.hang_up(caller);
        let message = "The daemon has too many files open to keep this session's hook, so the session cannot be woken.";
        tracing::error!("{message}");
        return write_reply(stream, &Reply::Refused(Error::new(Code::TooManyOpenFiles, message, "aboard doctor")));
    }
    // Returns when the reply has been written, or the caller has gone.
    let _ = std::io::copy(&mut lines, &mut std::io::sink());
    daemon.hang_up(caller);
    Ok(())
}

fn prepare(stream: &UnixStream) -> std::io::Result<()> {
    stream.set_read_timeout(Some(READ_TIMEOUT))?;
    stream.set_write_timeout(Some(WRITE_TIMEOUT))?;
    socket2::SockRef::from(stream).set_send_buffer_size(SEND_BUFFER_BYTES)
}

/// A sandbox may let an agent reach this socket while it keeps the person's key from it.
fn is_persons_key(daemon: &Daemon, server: &Name, key_hash: &str) -> bool {
    daemon.home.key(server).is_ok_and(|key| key.is_some_and(|key| sha256(key) == key_hash))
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
/// To the machine, a pid with no process means that the harness has died. So if the process cannot be looked up just
/// now, the pid is taken out of the request.
fn process_of(daemon: &Arc<Daemon>, session: &mut SessionInfo) -> Option<Process> {
    let pid = session.pid?;
    match daemon.inspect(|machine| machine.process_of(&session.key)) {
        Some(known) if known.pid == pid => return Some(known),
        Some(_) => close_dead_sessions(daemon),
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

#[test]
fn the_longest_wake_is_written_to_a_hook_that_does_not_read_even_where_buffers_start_small() {
    let (stream, _suspended_hook) = UnixStream::pair().unwrap();
    socket2::SockRef::from(&stream).set_send_buffer_size(8 * 1024).unwrap();
    prepare(&stream).unwrap();
    write_reply(&stream, &Reply::Wake("\u{1}".repeat(WAKE_BYTES))).unwrap();
}
