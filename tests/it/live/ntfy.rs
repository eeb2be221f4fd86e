//! The real ntfy server. The test is the phone: it reads the topic, and makes the request that a button describes.

use std::net::TcpListener;
use std::process::Stdio;

use serde_json::{Value, json};

use super::process::Background;
use super::tools;
use crate::board::http::Api;
use crate::board::{board_with, bodies, each};
use crate::delivery::session::Session;
use crate::machine::{Machine, until};

const TOKEN: &str = "tk_abcdefghijklmnopqrstuvwxyz012";
/// Of a password that nobody uses: the tests log in with the token.
const PASSWORD_HASH: &str = "$2a$10$YLiO8U21sX1uhZamTLJXHuxgVC0Z/GKISibrKCLohPgtG7yIxSk4C";

/// A server on which only the user `alex` may do anything, but for the one thing that the manual says to allow.
struct Ntfy {
    address: String,
    _process: Background,
}

impl Ntfy {
    fn start(machine: &Machine) -> Ntfy {
        tools::link(machine, "ntfy", "ntfy");
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let config = json!({
            "listen-http": address,
            "auth-file": machine.tmp.join("users.db"),
            "auth-default-access": "deny-all",
            "auth-users": [format!("alex:{PASSWORD_HASH}:user")],
            "auth-tokens": [format!("alex:{TOKEN}")],
            "auth-access": ["alex:work:read-write", "alex:work-answers:read-only", "*:work-answers:write-only"],
            "visitor-request-limit-exempt-hosts": "127.0.0.1",
        });
        let mut serve = machine.program(machine.bin.join("ntfy"));
        serve.args(["serve", "--config"]).arg(machine.write("ntfy.yml", config.to_string())).stdout(Stdio::null());
        let ntfy = Ntfy { address, _process: Background::start(&mut serve) };
        until("ntfy to start", || ntfy.api().try_send("GET", "/v1/health", b""));
        ntfy
    }

    fn api(&self) -> Api {
        Api::at(&format!("http://{}", self.address))
    }

    fn add_to(&self, machine: &Machine, flags: &[&str]) {
        let url = format!("http://:{TOKEN}@{}/work/", self.address);
        machine.ok(&[&["notify", "add", &url, "--kind", "ntfy", "--after", "0s"], flags].concat());
    }

    #[track_caller]
    fn notification(&self, needle: &str) -> Value {
        until(&format!("a notification with {needle:?}"), || {
            let mut answer = self.api().bearing(TOKEN).open("GET", "/work/json?poll=1", b"");
            let lines = answer.body_mut().read_to_string().unwrap();
            lines.lines().find(|line| line.contains(needle)).map(|line| serde_json::from_str(line).unwrap())
        })
    }

    #[track_caller]
    fn press(&self, button: &Value) {
        assert_eq!(button["action"], "http");
        let path = button["url"].as_str().unwrap().strip_prefix(&format!("http://{}", self.address)).unwrap();
        assert_eq!(self.api().send("POST", path, button["body"].as_str().unwrap().as_bytes()).0, 200);
    }
}

fn ask(machine: &Machine, words: &[&str]) -> String {
    format!("#{}", machine.ok(&[&["ask", "--as", "ann"], words].concat())["message"]["seq"])
}

#[test]
#[ignore = "needs ntfy: run make test"]
fn a_button_gives_one_answer_to_one_question_even_if_pressed_while_the_daemon_is_stopped() {
    let machine = board_with(&["ann"]);
    let ntfy = Ntfy::start(&machine);
    ntfy.add_to(&machine, &["--details"]);
    let first = ask(&machine, &["Drop the café’s table?", "Now; really, \"now\"", "Später", "Never", "Ask Sam"]);
    let second = ask(&machine, &["Which index?", "By date", "By customer"]);
    let third = ask(&machine, &["Tabs?", "Yes", "No"]);
    let [first, second, settled] = [&first, &second, &third].map(|number| ntfy.notification(number));
    assert!(first["message"].as_str().unwrap().starts_with("Drop the café’s table?\n1. Now"), "{first}");
    assert_eq!(each(&first["actions"], "label"), ["Now; really, \"now\"", "Später", "Never"]);
    assert!(!first.to_string().contains(TOKEN), "{first}");

    let answers = || machine.ok(&["read", "--from", "alex"]);
    machine.ok(&["answer", &third, "2"]);
    ntfy.press(&settled["actions"][0]);
    ntfy.press(&json!({"action": "http", "url": first["actions"][0]["url"], "body": "1"}));
    for button in [1, 1, 0] {
        ntfy.press(&first["actions"][button]);
    }
    until("the first answer", || bodies(&answers()).len() > 1);

    machine.ok(&["down"]);
    ntfy.press(&first["actions"][2]);
    ntfy.press(&second["actions"][0]);
    until("the second answer", || bodies(&answers()).len() > 2);
    assert_eq!(bodies(&answers()), ["No", "Später", "By date"]);
    assert_eq!(machine.ok(&["attention"])["items"], json!([]));
}

#[test]
#[ignore = "needs ntfy: run make test"]
fn without_details_buttons_are_numbered_and_a_permission_never_has_one() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    machine.ok(&["join", "--board", "general", "--name", "ann"]);
    let ntfy = Ntfy::start(&machine);
    ntfy.add_to(&machine, &[]);
    machine.ok(&["notify", "test"]);
    session.prompt("Work");
    let _prompt = session.start_hook("permission", "PermissionRequest");
    let question = ntfy.notification(&ask(&machine, &["Feed the zebra?", "Zebra first", "No"]));
    assert_eq!(each(&question["actions"], "label"), ["Option 1", "Option 2"]);
    assert!(!question.to_string().to_lowercase().contains("zebra"), "{question}");
    assert_eq!(ntfy.notification("permission")["actions"], Value::Null);
}
