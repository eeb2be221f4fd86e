//! One connection to the daemon's socket, on which no step can block for longer than its caller allows.

use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use socket2::{Domain, SockAddr, Socket, Type};

/// How often a caller that is kept waiting is asked whether to go on.
pub const ASK_EVERY: Duration = Duration::from_millis(100);

/// Each method fails with `TimedOut` once `keep_waiting` says no. A prompt daemon never causes it to be asked.
pub struct Connection<'a> {
    stream: UnixStream,
    keep_waiting: &'a dyn Fn() -> bool,
}

impl<'a> Connection<'a> {
    /// With `waits_for_wake`, the reply may take days, and `keep_waiting` is not asked about that.
    pub fn open(path: &Path, waits_for_wake: bool, keep_waiting: &'a dyn Fn() -> bool) -> io::Result<Connection<'a>> {
        let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
        // On Linux this also bounds `connect`, which blocks while the queue of a stuck daemon is full.
        socket.set_write_timeout(Some(ASK_EVERY))?;
        if !waits_for_wake {
            socket.set_read_timeout(Some(ASK_EVERY))?;
        }
        let address = SockAddr::unix(path)?;
        repeat_while_blocked(keep_waiting, || socket.connect(&address))?;
        Ok(Connection { stream: OwnedFd::from(socket).into(), keep_waiting })
    }

    /// Sends the bytes, and gives the line that answers them.
    pub fn exchange(mut self, mut unsent: &[u8]) -> io::Result<Vec<u8>> {
        while !unsent.is_empty() {
            let sent = repeat_while_blocked(self.keep_waiting, || self.stream.write(unsent))?;
            unsent = &unsent[sent..];
        }
        let mut reader = BufReader::new(self.stream);
        let mut line = Vec::new();
        repeat_while_blocked(self.keep_waiting, || reader.read_until(b'\n', &mut line))?;
        if line.is_empty() { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(line) }
    }
}

fn repeat_while_blocked<T>(keep_waiting: &dyn Fn() -> bool, mut step: impl FnMut() -> io::Result<T>) -> io::Result<T> {
    loop {
        match step() {
            Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                if !keep_waiting() {
                    return Err(ErrorKind::TimedOut.into());
                }
            }
            outcome => return outcome,
        }
    }
}
