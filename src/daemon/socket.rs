//! The daemon's side of its socket: a thread for each call.

use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::de::DeserializeOwned;

use super::driver::{Daemon, answer};
use super::errands;
use super::machine::Caller;
use crate::api::{Code, Error, Result};
use crate::control::{Reply, Request, SessionInfo};
use crate::home::files;
use crate::home::process::Process;
use crate::home::running::Build;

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

pub fn serve(daemon: &Arc<Daemon>, listener: &UnixListener, build: &Build) {
    std::thread::scope(|threads| {
        for (caller, stream) in (0..).zip(listener.incoming()) {
            match stream {
                Ok(stream) => drop(threads.spawn(move || converse(daemon, caller, &stream, build))),
                Err(cause) => {
                    tracing::warn!("cannot take a call: {cause}");
                    std::thread::sleep(Duration::from_millis(100));
                }
            }
        }
    });
}

fn converse(daemon: &Arc<Daemon>, caller: Caller, stream: &UnixStream, build: &Build) -> std::io::Result<()> {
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
        Request::Unbind(_) | Request::Report => None,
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
