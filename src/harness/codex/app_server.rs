//! JSON-RPC to Codex's shared app-server, over a WebSocket on its Unix socket.
//!
//! Nothing here subscribes to a thread, since that would keep it running after its terminal has closed.

use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tungstenite::{Message, WebSocket};

use crate::home::VERSION;

const PATIENCE: Duration = Duration::from_secs(5);

pub struct AppServer {
    socket: WebSocket<UnixStream>,
    calls: u64,
}

#[derive(Debug)]
pub enum Fault {
    /// No app-server listens.
    Absent,
    /// It answered with this error.
    Refused(String),
    /// It may or may not have acted.
    Broken(String),
}

fn broken(cause: impl ToString) -> Fault {
    Fault::Broken(cause.to_string())
}

impl AppServer {
    pub fn connect(codex_home: &Path) -> Result<AppServer, Fault> {
        // The link is resolved here because its own path may be too long for a socket's.
        let link = codex_home.join("app-server-control/app-server-control.sock");
        let stream = link.canonicalize().and_then(UnixStream::connect).map_err(|_| Fault::Absent)?;
        stream
            .set_read_timeout(Some(PATIENCE))
            .and_then(|()| stream.set_write_timeout(Some(PATIENCE)))
            .map_err(broken)?;
        let (socket, _) = tungstenite::client("ws://localhost/", stream).map_err(broken)?;
        let mut server = AppServer { socket, calls: 0 };
        let hello =
            json!({"clientInfo": {"name": "aboard", "version": VERSION}, "capabilities": {"experimentalApi": true}});
        server.call::<IgnoredAny>("initialize", hello)?;
        server.send(json!({"method": "initialized"}))?;
        Ok(server)
    }

    pub fn call<T: DeserializeOwned>(&mut self, method: &str, params: Value) -> Result<T, Fault> {
        self.calls += 1;
        self.send(json!({"id": self.calls, "method": method, "params": params}))?;
        loop {
            let Message::Text(text) = self.socket.read().map_err(broken)? else { continue };
            let mut reply: Value = serde_json::from_str(&text).map_err(broken)?;
            if reply["id"] != self.calls || reply.get("method").is_some() {
                continue;
            }
            return match reply["error"]["message"].as_str() {
                Some(message) => Err(Fault::Refused(message.to_owned())),
                None => serde_json::from_value(reply["result"].take()).map_err(broken),
            };
        }
    }

    fn send(&mut self, message: Value) -> Result<(), Fault> {
        self.socket.send(Message::text(message.to_string())).map_err(broken)
    }
}
