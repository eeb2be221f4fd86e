//! Codex's app-server, which runs the threads of all its terminals.

use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;

use serde_json::{Map, Value, json};

use crate::live::process::Background;
use crate::machine::{Machine, until};

/// Left to a terminal, starting the server would copy 400 MB and leave an updater running.
pub fn start(machine: &Machine) -> Background {
    let mut command = machine.program("codex");
    let server = Background::start(command.args(["app-server", "--listen", "unix://"]).stdout(Stdio::null()));
    let socket = machine.home.join(".codex/app-server-control/app-server-control.sock");
    until("Codex's app-server to listen", || socket.exists());
    server
}

/// Records what a person's consent in Codex's hook review would.
pub fn trust_hooks(machine: &Machine) {
    // A file can be polled to a deadline, where a pipe would block.
    let replies = machine.root.join("codex-replies.jsonl");
    let mut command = machine.program("codex");
    command.arg("app-server").stdin(Stdio::piped()).stdout(File::create(&replies).unwrap());
    let mut server = Background::start(&mut command);
    let mut input = server.child().stdin.take().unwrap();
    let mut call = |method: &str, params: Value| {
        writeln!(input, "{}", json!({"id": method, "method": method, "params": params})).unwrap();
        let reply = until(&format!("Codex to answer {method}"), || {
            let lines = fs::read_to_string(&replies).ok()?;
            lines.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok()).find(|line| line["id"] == method)
        });
        reply.get("result").unwrap_or_else(|| panic!("Codex refused {method}: {reply}")).clone()
    };

    call("initialize", json!({"clientInfo": {"name": "aboard-tests", "version": "0"}}));
    let listed = call("hooks/list", json!({"cwds": [machine.project]}));
    let trusted: Map<_, _> = (listed["data"][0]["hooks"].as_array().unwrap().iter())
        .map(|hook| (hook["key"].as_str().unwrap().to_owned(), json!({"trusted_hash": hook["currentHash"]})))
        .collect();
    let edit = json!({"keyPath": "hooks.state", "mergeStrategy": "upsert", "value": trusted});
    call("config/batchWrite", json!({"edits": [edit]}));
}
