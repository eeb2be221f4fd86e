//! A launcher for `aboard swarm`: a workspace for each agent, in a herdr session that the swarm has to itself.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

const TIMEOUT: Duration = Duration::from_secs(15);

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(Deserialize)]
struct Request {
    swarm: String,
    #[serde(flatten)]
    op: Op,
}

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
enum Op {
    Info,
    Start { agent: String, command: Vec<String>, dir: String },
    Status { agent: String, handle: String },
    Stop { agent: String, handle: String },
}

fn main() {
    if std::env::args_os().len() > 1 {
        return println!("aboard runs this for `launcher: herdr`. It reads one JSON request on standard input.");
    }
    let reply = answer().unwrap_or_else(|cause| {
        json!({"error": {"message": cause.to_string(), "hint": "See that a current herdr is on PATH, and starts."}})
    });
    println!("{reply}");
}

fn answer() -> Result<Value> {
    let Request { swarm, op } = serde_json::from_reader(std::io::stdin())?;
    let herdr = Herdr::session(swarm)?;
    match op {
        Op::Info => {
            herdr.command().arg("--version").status().map_err(|cause| format!("cannot run herdr: {cause}"))?;
            Ok(json!({"protocol": 1}))
        }
        Op::Start { agent, command, dir } => herdr.start(&agent, &command, &dir),
        Op::Status { agent, handle } => {
            let read = |(_, pane)| herdr.call("pane.read", json!({"pane_id": pane, "source": "visible"})).ok();
            let shown = herdr.find(&agent, &handle).and_then(read);
            Ok(json!({"running": shown.is_some(), "screen": shown.map(|shown| shown["read"]["text"].clone())}))
        }
        Op::Stop { agent, handle } => {
            if let Some((workspace, _)) = herdr.find(&agent, &handle) {
                herdr.call("workspace.close", json!({"workspace_id": workspace}))?;
            }
            herdr.stop_if_empty();
            Ok(json!({}))
        }
    }
}

struct Herdr {
    session: String,
    socket: PathBuf,
}

impl Herdr {
    fn session(session: String) -> Result<Herdr> {
        let chosen = std::env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
        let config = chosen.or_else(|| Some(std::env::home_dir()?.join(".config"))).ok_or("HOME is not set")?;
        Ok(Herdr { socket: config.join("herdr/sessions").join(&session).join("herdr.sock"), session })
    }

    fn command(&self) -> Command {
        let mut command = Command::new("herdr");
        // Run from one of herdr's own panes, it would otherwise refuse to nest, or talk to that pane's session.
        command.env_remove("HERDR_ENV").env_remove("HERDR_SOCKET_PATH");
        command.args(["--session", &self.session]).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    fn call(&self, method: &str, params: Value) -> Result<Value> {
        let mut stream = UnixStream::connect(&self.socket)?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        stream.write_all(format!("{}\n", json!({"id": "aboard", "method": method, "params": params})).as_bytes())?;
        let mut line = String::new();
        BufReader::new(stream).read_line(&mut line)?;
        let mut reply: Value = serde_json::from_str(&line)?;
        match reply["error"]["message"].as_str() {
            Some(message) => Err(format!("herdr refused {method}: {message}").into()),
            None => Ok(reply["result"].take()),
        }
    }

    fn is_up(&self) -> bool {
        self.call("ping", json!({})).is_ok()
    }

    fn start(&self, agent: &str, command: &[String], dir: &str) -> Result<Value> {
        if !self.is_up() {
            self.command().arg("server").process_group(0).spawn()?;
            if !wait_until(|| self.is_up()) {
                return Err("herdr's server did not start".into());
            }
        }
        let made = self.call("workspace.create", json!({"cwd": dir, "label": agent, "focus": false}))?;
        let workspace = made["workspace"]["workspace_id"].as_str().ok_or("herdr named no workspace")?;
        // A layout's pane runs its words as they are. `pane.run` would type them into a shell.
        let root = json!({"type": "pane", "label": agent, "cwd": dir, "command": command});
        let layout = json!({"tab_id": made["tab"]["tab_id"], "tab_label": agent, "root": root});
        let applied = self.call("layout.apply", layout);
        if applied.is_err() {
            let _ = self.call("workspace.close", json!({"workspace_id": workspace}));
        }
        let applied = applied?;
        let pane = applied["layout"]["root"]["pane_id"].as_str().ok_or("herdr named no pane")?;
        Ok(json!({"handle": format!("{workspace} {pane}"), "attach": format!("herdr session attach {}", self.session)}))
    }

    /// The workspace and the pane. After a restart of herdr, the same ids may be another agent's.
    fn find<'h>(&self, agent: &str, handle: &'h str) -> Option<(&'h str, &'h str)> {
        let (workspace, pane) = handle.split_once(' ')?;
        let found = self.call("workspace.get", json!({"workspace_id": workspace})).ok()?;
        (found["workspace"]["label"] == agent).then_some((workspace, pane))
    }

    fn stop_if_empty(&self) {
        if self.call("workspace.list", json!({})).is_ok_and(|listed| listed["workspaces"] == json!([])) {
            // It may end before it answers.
            let _ = self.call("server.stop", json!({}));
            wait_until(|| !self.is_up());
        }
    }
}

fn wait_until(is_done: impl Fn() -> bool) -> bool {
    let deadline = Instant::now() + TIMEOUT;
    while !is_done() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(20));
    }
    is_done()
}
