//! The quickest wake that each harness allows, with no aboard on the machine.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::Path;

use serde_json::{Value, json};

use crate::live::harness::{Harness, Kind};
use crate::machine::{Machine, Run};

type Wake = Box<dyn FnMut(&str)>;

const OMP: &str = r#"
import { createServer } from "node:net";
export default function (pi) {
  const wake = (text) => pi.sendMessage({ customType: "bare", content: `${text}`, display: true }, { triggerTurn: true });
  pi.on("session_start", () => { createServer((peer) => peer.on("data", wake)).listen(`${process.env.HOME}/wake`); });
}"#;

const OPENCODE: &str = r#"
import { createServer } from "node:net";
export const Bare = async ({ client }) => {
  let id;
  const wake = (text) => client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: `${text}` }] } });
  createServer((peer) => peer.on("data", wake)).listen(`${process.env.HOME}/wake`);
  return { "chat.message": async (input) => { id ??= input.sessionID; } };
};"#;

const COPILOT: &str = r#"
import { joinSession } from "@github/copilot-sdk/extension";
import { createServer } from "node:net";
const session = await joinSession({});
createServer((peer) => peer.on("data", (text) => session.send({ prompt: `${text}` }))).listen(`${process.env.HOME}/wake`);"#;

pub fn start(machine: &Machine, kind: Kind) -> (Harness<'_>, Wake) {
    // The plain driver leaves the choice of the input file to us.
    let mut harness = Harness::install(machine, if kind == Kind::Qwen { Kind::PlainQwen } else { kind });
    let path = machine.home.join("wake");
    match kind {
        Kind::Claude => park_on_a_pipe(machine),
        Kind::Omp => drop(machine.write(".omp/agent/extensions/bare.ts", OMP)),
        Kind::Pi => drop(machine.write(".pi/agent/extensions/bare.ts", OMP)),
        Kind::OpenCode => drop(machine.write(".config/opencode/plugins/bare.ts", OPENCODE)),
        Kind::Kilo => drop(machine.write(".config/kilo/plugins/bare.ts", OPENCODE)),
        Kind::Copilot => drop(machine.write(".copilot/extensions/bare/extension.mjs", COPILOT)),
        _ => {}
    }
    if kind == Kind::Qwen {
        harness.start_with(&["--input-file", machine.write(&path, "").to_str().unwrap()]);
    } else {
        harness.start();
    }
    harness.run("echo ready");
    let writing = |mut to: Box<dyn Write>| -> Wake {
        Box::new(move |text| to.write_all(format!("{text}\n").as_bytes()).unwrap())
    };
    let wake = match kind {
        Kind::Codex => queue(machine, harness.model.latest().speaker.session),
        Kind::Claude => writing(Box::new(File::options().read(true).write(true).open(path).unwrap())),
        Kind::Qwen => input_file(&path),
        _ => writing(Box::new(UnixStream::connect(path).unwrap())),
    };
    (harness, wake)
}

fn input_file(path: &Path) -> Wake {
    let mut file = File::options().append(true).open(path).unwrap();
    Box::new(move |text| file.write_all(format!("{}\n", json!({"type": "submit", "text": text})).as_bytes()).unwrap())
}

fn park_on_a_pipe(machine: &Machine) {
    assert_eq!(machine.program("mkfifo").arg(machine.home.join("wake")).run().code, Some(0));
    let path = machine.home.join(".claude/settings.json");
    let mut settings: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let command = r#"read -r line < "$HOME/wake"; echo "$line" >&2; exit 2"#;
    settings["hooks"] = json!({"Stop": [{"hooks": [{"type": "command", "command": command, "asyncRewake": true}]}]});
    machine.write(path, settings.to_string());
}

/// Wakes Codex straight through its app-server, over a connection that is already open.
fn queue(machine: &Machine, thread: String) -> Wake {
    let path = machine.home.join(".codex/app-server-control/app-server-control.sock").canonicalize().unwrap();
    let (mut socket, _) = tungstenite::client("ws://localhost/", UnixStream::connect(path).unwrap()).unwrap();
    let mut call = move |method: &str, params: Value| {
        let id = fastrand::u32(..);
        socket.send(json!({"id": id, "method": method, "params": params}).to_string().into()).unwrap();
        let replies = std::iter::repeat_with(|| serde_json::from_slice::<Value>(&socket.read().unwrap().into_data()));
        replies.flatten().find(|reply| reply["id"] == id).unwrap()["result"].take()
    };
    let client = json!({"name": "bare", "version": "0"});
    call("initialize", json!({"clientInfo": client, "capabilities": {"experimentalApi": true}}));
    Box::new(move |text| {
        let input = json!([{"type": "text", "text": text}]);
        let added = call("thread/queue/add", json!({"threadId": thread, "clientUserMessageId": text, "input": input}));
        call("thread/queue/start", json!({"threadId": thread, "queuedSubmissionId": added["queuedSubmission"]["id"]}));
    })
}
