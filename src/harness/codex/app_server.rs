//! The JSON-RPC client for Codex's app-server. It talks either to the one that all terminals share, over a WebSocket
//! on its Unix socket, or to one that we started, over standard input and output.
//!
//! A subscription to a thread of the shared one keeps it running after its terminal has closed. So only `approvals`
//! subscribes, and only while the thread waits at a prompt.

use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::{Duration, Instant};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::api::Error;
use crate::harness::headless::JsonProcess;
use crate::home::{System, VERSION};

/// For the daemon's calls, which every Codex session's wakes wait behind.
pub const SHORT_TIMEOUT: Duration = Duration::from_secs(5);

pub struct AppServer<T = WebSocket<UnixStream>> {
    transport: T,
    answer_timeout: Duration,
    last_id: u64,
}

#[derive(Debug)]
pub enum Fault {
    /// No app-server listens.
    Absent,
    /// The app-server answered with this error.
    Refused(String),
    /// Nothing is known: the app-server may be there, and it may have acted.
    Broken(Error),
}

fn broken(cause: impl ToString) -> Fault {
    Fault::Broken(Error::internal(cause.to_string()))
}

impl AppServer {
    /// Connects to the app-server that all terminals share.
    pub fn connect(codex_home: &Path) -> Result<AppServer, Fault> {
        // This is a symlink. It is resolved here because its own path may be too long for a socket's.
        let path = codex_home.join("app-server-control/app-server-control.sock");
        let stream = path.canonicalize().and_then(UnixStream::connect).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused => Fault::Absent,
            // Having too many files open, say, tells nothing about the app-server.
            _ => broken(cause),
        })?;
        stream.set_read_timeout(Some(SHORT_TIMEOUT)).map_err(broken)?;
        stream.set_write_timeout(Some(SHORT_TIMEOUT)).map_err(broken)?;
        let (socket, _) = tungstenite::client("ws://localhost/", stream).map_err(broken)?;
        AppServer::initialize(socket, SHORT_TIMEOUT)
    }

    /// For a subscriber, which reads whatever follows with [`AppServer::receive_within`].
    pub fn send(&mut self, message: &Value) -> Result<(), Fault> {
        Transport::send(&mut self.transport, message)
    }

    /// None if nothing came in that time.
    pub fn receive_within(&mut self, timeout: Duration) -> Result<Option<Value>, Fault> {
        System::CURRENT.socket_option(self.transport.get_ref().set_read_timeout(Some(timeout))).map_err(broken)?;
        match self.transport.read() {
            Ok(Message::Text(text)) => serde_json::from_str(&text).map(Some).map_err(broken),
            Ok(_) => Ok(None),
            Err(tungstenite::Error::Io(cause))
                if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) =>
            {
                Ok(None)
            }
            Err(cause) => Err(broken(cause)),
        }
    }
}

impl<T: Transport> AppServer<T> {
    /// Makes the handshake that an app-server needs before any other call.
    pub fn initialize(transport: T, answer_timeout: Duration) -> Result<AppServer<T>, Fault> {
        let mut server = AppServer { transport, answer_timeout, last_id: 0 };
        let hello =
            json!({"clientInfo": {"name": "aboard", "version": VERSION}, "capabilities": {"experimentalApi": true}});
        server.call::<IgnoredAny>("initialize", hello)?;
        server.transport.send(&json!({"method": "initialized"}))?;
        Ok(server)
    }

    /// Sends a request and waits for its result. Whatever else arrives meanwhile is dropped.
    pub fn call<R: DeserializeOwned>(&mut self, method: &str, params: Value) -> Result<R, Fault> {
        self.last_id += 1;
        self.transport.send(&json!({"id": self.last_id, "method": method, "params": params}))?;
        // One deadline for the call, since notifications may keep coming while its answer does not.
        let deadline = Instant::now() + self.answer_timeout;
        while Instant::now() < deadline {
            let Some(mut message) = self.transport.receive(deadline)? else { continue };
            // The app-server's own requests have a method, and ids that may equal ours.
            let is_our_reply = message["id"] == self.last_id && message.get("method").is_none();
            if !is_our_reply {
                continue;
            }
            return match message["error"]["message"].as_str() {
                Some(reason) => Err(Fault::Refused(reason.to_owned())),
                None => serde_json::from_value(message["result"].take()).map_err(broken),
            };
        }
        Err(self.transport.timed_out(method))
    }
}

pub trait Transport {
    fn send(&mut self, message: &Value) -> Result<(), Fault>;

    /// None if what came was no JSON-RPC message, or if nothing came in time.
    fn receive(&mut self, deadline: Instant) -> Result<Option<Value>, Fault>;

    fn timed_out(&self, method: &str) -> Fault;
}

impl Transport for WebSocket<UnixStream> {
    fn send(&mut self, message: &Value) -> Result<(), Fault> {
        WebSocket::send(self, Message::text(message.to_string())).map_err(broken)
    }

    /// The socket has a read timeout of its own.
    fn receive(&mut self, _deadline: Instant) -> Result<Option<Value>, Fault> {
        match self.read().map_err(broken)? {
            Message::Text(text) => serde_json::from_str(&text).map(Some).map_err(broken),
            _ => Ok(None),
        }
    }

    fn timed_out(&self, method: &str) -> Fault {
        broken(format!("no answer to {method}"))
    }
}

impl Transport for &mut JsonProcess {
    fn send(&mut self, message: &Value) -> Result<(), Fault> {
        JsonProcess::send(self, message).map_err(Fault::Broken)
    }

    fn receive(&mut self, deadline: Instant) -> Result<Option<Value>, Fault> {
        JsonProcess::receive(self, deadline).map_err(Fault::Broken)
    }

    fn timed_out(&self, _method: &str) -> Fault {
        Fault::Broken(self.timeout_error())
    }
}
