//! JSON-RPC to a Codex app-server: the shared one, over a WebSocket on its Unix socket, or a short-lived one of ours.
//!
//! Nothing here subscribes to a thread, since that would keep it running after its terminal has closed.

use std::io::ErrorKind;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::harness::headless::JsonProcess;
use crate::home::VERSION;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(5);

pub struct AppServer {
    transport: Transport,
    calls: u64,
}

enum Transport {
    Shared(Box<WebSocket<UnixStream>>),
    Private(JsonProcess),
}

#[derive(Debug)]
pub enum Fault {
    /// No app-server listens.
    Absent,
    /// It answered with this error.
    Refused(String),
    /// Nothing is known: it may be there, and it may have acted.
    Broken(String),
}

fn broken(cause: impl ToString) -> Fault {
    Fault::Broken(cause.to_string())
}

impl AppServer {
    /// The one that all terminals share.
    pub fn connect(codex_home: &Path) -> Result<AppServer, Fault> {
        // The link is resolved here because its own path may be too long for a socket's.
        let link = codex_home.join("app-server-control/app-server-control.sock");
        let stream = link.canonicalize().and_then(UnixStream::connect).map_err(|cause| match cause.kind() {
            ErrorKind::NotFound | ErrorKind::ConnectionRefused => Fault::Absent,
            // Having too many files open, say, tells nothing about the app-server.
            _ => broken(cause),
        })?;
        stream.set_read_timeout(Some(ANSWER_TIMEOUT)).map_err(broken)?;
        stream.set_write_timeout(Some(ANSWER_TIMEOUT)).map_err(broken)?;
        let (socket, _) = tungstenite::client("ws://localhost/", stream).map_err(broken)?;
        AppServer::initialize(Transport::Shared(Box::new(socket)))
    }

    /// One that loads no thread, and so runs none. It ends when it is dropped.
    pub fn start_private(codex_home: &Path) -> Result<AppServer, Fault> {
        let pipe = JsonProcess::spawn(Command::new("codex").arg("app-server").env("CODEX_HOME", codex_home));
        AppServer::initialize(Transport::Private(pipe.map_err(broken)?))
    }

    fn initialize(transport: Transport) -> Result<AppServer, Fault> {
        let mut server = AppServer { transport, calls: 0 };
        let hello =
            json!({"clientInfo": {"name": "aboard", "version": VERSION}, "capabilities": {"experimentalApi": true}});
        server.call::<IgnoredAny>("initialize", hello)?;
        server.transport.send(&json!({"method": "initialized"}))?;
        Ok(server)
    }

    pub fn call<T: DeserializeOwned>(&mut self, method: &str, params: Value) -> Result<T, Fault> {
        self.calls += 1;
        self.transport.send(&json!({"id": self.calls, "method": method, "params": params}))?;
        // One deadline for the call, since notifications may keep coming while its answer does not.
        let deadline = Instant::now() + ANSWER_TIMEOUT;
        while Instant::now() < deadline {
            let Some(mut reply) = self.transport.receive(deadline)? else { continue };
            if reply["id"] != self.calls || reply.get("method").is_some() {
                continue;
            }
            return match reply["error"]["message"].as_str() {
                Some(message) => Err(Fault::Refused(message.to_owned())),
                None => serde_json::from_value(reply["result"].take()).map_err(broken),
            };
        }
        Err(broken(format!("no answer to {method}")))
    }
}

impl Transport {
    fn send(&mut self, message: &Value) -> Result<(), Fault> {
        match self {
            Transport::Shared(socket) => socket.send(Message::text(message.to_string())).map_err(broken),
            Transport::Private(pipe) => pipe.send(message).map_err(broken),
        }
    }

    /// None if what came was no JSON-RPC message, or if nothing came in time.
    fn receive(&mut self, deadline: Instant) -> Result<Option<Value>, Fault> {
        match self {
            Transport::Shared(socket) => match socket.read().map_err(broken)? {
                Message::Text(text) => serde_json::from_str(&text).map(Some).map_err(broken),
                _ => Ok(None),
            },
            Transport::Private(pipe) => pipe.receive(deadline).map_err(broken),
        }
    }
}
