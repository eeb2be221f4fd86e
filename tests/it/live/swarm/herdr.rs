//! A stand-in for herdr, which cannot be installed for the tests. It follows herdr's socket API for one workspace.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::thread;

use serde_json::{Value, json};

use crate::live::terminal::Terminal;
use crate::machine::{Machine, TIMEOUT, poll, until};

/// Serves from `herdr --session NAME server` until `server.stop`, and returns the methods that were called.
pub fn standing_in(machine: &Machine, scene: impl FnOnce()) -> Vec<String> {
    let asked = machine.root.join("herdr-session");
    machine.install_script("herdr", &format!(r#"[ "$1 $3" != "--session server" ] || printf %s "$2" > {asked:?}"#));
    thread::scope(|scope| {
        let server = scope.spawn(|| {
            let session =
                until("herdr's server to be started", || fs::read_to_string(&asked).ok().filter(|it| !it.is_empty()));
            let folder = machine.home.join(".config/herdr/sessions").join(session);
            fs::create_dir_all(&folder).unwrap();
            serve(machine, &UnixListener::bind(folder.join("herdr.sock")).unwrap())
        });
        scene();
        server.join().unwrap()
    })
}

fn serve(machine: &Machine, listener: &UnixListener) -> Vec<String> {
    listener.set_nonblocking(true).unwrap();
    let mut session = Session { machine, label: None, pane: None };
    let mut methods = Vec::<String>::new();
    while methods.last().is_none_or(|method| method != "server.stop") {
        let Some((mut stream, _)) = poll(2 * TIMEOUT, || listener.accept().ok()) else { break };
        let line = BufReader::new(&stream).lines().next().unwrap().unwrap();
        let request: Value = serde_json::from_str(&line).unwrap();
        let method = request["method"].as_str().unwrap();
        let reply = match session.answer(method, &request["params"]) {
            Some(result) => json!({"id": request["id"], "result": result}),
            None => json!({"id": request["id"], "error": {"code": "not_found", "message": format!("Refused: {line}")}}),
        };
        writeln!(stream, "{reply}").unwrap();
        methods.push(method.to_owned());
    }
    methods
}

struct Session<'m> {
    machine: &'m Machine,
    label: Option<Value>,
    pane: Option<Terminal<'m>>,
}

impl Session<'_> {
    fn answer(&mut self, method: &str, params: &Value) -> Option<Value> {
        let workspace = self.label.as_ref().map(|label| json!({"workspace_id": "w1", "label": label}));
        Some(match method {
            "ping" => json!({"type": "pong"}),
            "workspace.create" => {
                self.label = Some(params["label"].clone());
                json!({"workspace": {"workspace_id": "w1"}, "tab": {"tab_id": "w1:t1"}, "root_pane": {"pane_id": "w1:p1"}})
            }
            "layout.apply" if params["tab_id"] == "w1:t1" && params["workspace_id"].is_null() => {
                let command: Vec<&str> =
                    params["root"]["command"].as_array()?.iter().filter_map(Value::as_str).collect();
                self.pane = Some(Terminal::open(self.machine, &command));
                json!({"layout": {"tab_id": "w1:t2", "root": {"type": "pane", "pane_id": "w1:p2"}}})
            }
            "pane.read" if params["pane_id"] == "w1:p2" && params["source"] == "visible" => {
                json!({"read": {"text": self.pane.as_ref().filter(|pane| pane.pid().is_some())?.screen()}})
            }
            "workspace.get" if params["workspace_id"] == "w1" => json!({"workspace": workspace?}),
            "workspace.list" => json!({"workspaces": Vec::from_iter(workspace)}),
            "workspace.close" if params["workspace_id"] == "w1" => {
                self.label = None;
                self.pane = None;
                json!({"type": "ok"})
            }
            "server.stop" => json!({"type": "ok"}),
            _ => return None,
        })
    }
}
