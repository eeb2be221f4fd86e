//! That nothing is sent twice is shown by a later notification, which arrives with no copy before it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::receiver::{Receiver, SECRET};
use super::{ann_at_work, task};
use crate::board::http::Api;
use crate::board::{board_with, each, text};
use crate::delivery::session::Session;
use crate::machine::{Machine, Run, until};
use crate::team::Team;

fn add(machine: &Machine, receiver: &Receiver, flags: &[&str]) {
    machine.ok(&[&["notify", "add", &receiver.url, "--after", "0s"], flags].concat());
}

/// Has `ann` ask her person, and gives the question's number as a title has it.
fn ask(machine: &Machine, words: &[&str]) -> String {
    format!("#{}", machine.ok(&[&["ask", "--as", "ann"], words].concat())["message"]["seq"])
}

fn files_holding(folder: &Path, needle: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let holds = |path: &Path| fs::read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(needle));
    paths
        .flat_map(|path| {
            if path.is_dir() { files_holding(&path, needle) } else { Vec::from_iter(holds(&path).then_some(path)) }
        })
        .collect()
}

fn doctors_check(machine: &Machine) -> String {
    let report = machine.run(&["doctor"]).stdout;
    report.lines().skip_while(|line| !line.contains("receiver")).take(3).collect()
}

#[test]
fn an_item_is_sent_once_across_restarts_and_with_no_word_of_an_agents() {
    let machine = board_with(&["ann"]);
    let receiver = Receiver::start();
    add(&machine, &receiver, &[]);
    let first = ask(&machine, &["Drop the zebra table?", "Yes, zebra", "No"]);
    task(&machine, "ann", &["new", "Feed the zebra"]);
    task(&machine, "ann", &["claim", "T-1"]);
    task(&machine, "ann", &["done", "T-1", "The zebra is fed."]);
    receiver.taken_up_to(&first);
    receiver.taken_up_to("T-1");

    machine.ok(&["down"]);
    assert!(doctors_check(&machine).contains("daemon is stopped"), "{}", doctors_check(&machine));
    // A command that has nothing to do with sessions brings the daemon back.
    machine.ok(&["task", "list"]);
    assert_eq!(machine.ok(&["status"])["daemon"]["running"], true);
    let taken = json!(receiver.taken_up_to(&ask(&machine, &["And the zebra index?"])));
    assert_eq!(each(&taken, "kind"), ["decision", "review", "decision"]);
    assert_eq!(each(&taken, "board"), ["general"; 3]);
    assert!(!taken.to_string().contains("zebra"), "{taken:#}");

    // A second report of one task is a new item.
    task(&machine, "me", &["reject", "T-1", "It is still hungry."]);
    receiver.taken_up_to(&ask(&machine, &["With what?"]));
    task(&machine, "ann", &["done", "T-1", "The zebra is fed."]);
    until("the second report", || each(&json!(receiver.taken_up_to("T-1")), "kind").ends_with(&["decision", "review"]));
}

#[test]
fn a_password_in_the_address_is_sent_without_its_escapes() {
    let machine = board_with(&["ann"]);
    let receiver = Receiver::start();
    machine.ok(&["notify", "add", &receiver.url.replace("://", "://ann:p%2Fw%40x@")]);
    machine.ok(&["notify", "test"]);
    // That is `ann:p/w@x`.
    assert_eq!(receiver.login().unwrap(), "Basic YW5uOnAvd0B4");
}

#[test]
fn a_burst_is_one_summary_and_what_is_settled_in_time_is_never_sent() {
    let machine = board_with(&["ann"]);
    let receiver = Receiver::start();
    machine.ok(&["notify", "add", &receiver.url, "--after", "1h"]);
    let ann = Api::person(&machine).agent("ann");
    for number in 0..12 {
        ann.post(json!({"body": format!("Question {number}?"), "to": ["@alex"], "expects_reply": true}));
    }
    machine.ok(&["answer", &ask(&machine, &["Settled at once?"]), "Yes."]);
    add(&machine, &receiver, &[]);
    assert_eq!(each(&machine.ok(&["notify", "list"])["receivers"], "name"), ["webhook"]);
    receiver.taken_up_to("summary");

    let taken = json!(receiver.taken_up_to(&ask(&machine, &["One more?"])));
    assert_eq!(each(&taken, "kind"), ["summary", "decision"]);
    assert_eq!((&taken[0]["title"], each(&taken[0]["items"], "kind").len()), (&json!("12 things need you"), 12));
}

#[test]
fn a_receiver_that_is_down_is_retried_and_shown_and_its_address_is_in_one_private_file() {
    let machine = ann_at_work();
    let receiver = Receiver::start();
    receiver.set_down(true);
    let pasted = format!("\u{feff} {}\r\n", receiver.url);
    let added = machine.command(&["notify", "add", "-", "--after", "0s"]).run_with_input(pasted);
    let question = ask(&machine, &["Which?"]);
    until("a second try", || receiver.refusals() >= 2);
    assert!(doctors_check(&machine).contains("503"), "{}", doctors_check(&machine));
    assert_eq!(machine.run(&["notify", "test"]).code, Some(3));

    let mut printed = format!("{added:?}");
    let plain_http = format!("http://receiver.invalid/{SECRET}");
    let spaced = format!("{} x", receiver.url);
    let other = format!("{}0", receiver.url);
    for args in [
        &["notify", "list"][..],
        &["notify", "test"],
        &["doctor"],
        &["notify", "add", &plain_http],
        &["notify", "add", &spaced],
        &["notify", "add", "--kind", &receiver.url],
        &["notify", "add", "desktop", "--name", &receiver.url],
        &["notify", &receiver.url],
        &["notify", "remove", &other],
    ] {
        printed += &format!("{:?} {:?}", machine.run(args), machine.run(&[args, &["--json"]].concat()));
    }
    assert!(!printed.contains(SECRET), "{printed}");
    let file = machine.aboard_home.join("config/receivers.json");
    assert_eq!(files_holding(&machine.root.join("aboard"), SECRET), [&*file]);
    assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o600);

    receiver.set_down(false);
    assert_eq!(receiver.taken_up_to(&question).len(), 1);
    until("the trouble to be over", || machine.ok(&["notify", "list"])["receivers"][0]["trouble"].is_null());
    machine.ok(&["notify", "remove", &receiver.url]);
    assert!(files_holding(&machine.root.join("aboard"), SECRET).is_empty());
}

#[test]
fn two_machines_of_one_person_send_each_item_once_and_either_can() {
    let team = Team::new();
    let second = Machine::new();
    team.log_in(&second, &team.server.url);
    team.alex.ok(&["join", "--board", "general", "--name", "ann"]);
    let receiver = Receiver::start();
    add(&team.alex, &receiver, &[]);
    add(&second, &receiver, &[]);
    receiver.taken_up_to(&ask(&team.alex, &["First?"]));
    receiver.taken_up_to(&ask(&team.alex, &["Second?"]));
    for (sender, other) in [(&team.alex, &second), (&second, &team.alex)] {
        // A receiver that is added anew remembers nothing, so only the server can know what has been sent.
        other.ok(&["notify", "remove", "webhook"]);
        receiver.taken_up_to(&ask(sender, &["And from here?"]));
        add(other, &receiver, &[]);
    }
    assert_eq!(each(&json!(receiver.taken_up_to(&ask(&second, &["Last?"]))), "kind"), ["decision"; 5]);
}

#[test]
fn a_claim_keeps_other_holders_out_until_it_is_given_back() {
    let machine = board_with(&["ann"]);
    let api = Api::person(&machine);
    let step = |step: &str, receiver: &str, holder: &str| -> Value {
        let claim = json!({"step": step, "receiver": receiver, "holder": holder, "items": ["one"]});
        api.ok("POST", "/v1/me/notifications", claim)
    };
    let granted = json!({"claimed": ["one"], "sent": []});
    assert_eq!(step("claim", "slack", "a"), granted);
    step("release", "slack", "b");
    assert_eq!(step("claim", "slack", "b"), json!({"claimed": [], "sent": []}));
    assert_eq!(step("claim", "ntfy", "b"), granted);
    step("release", "slack", "a");
    assert_eq!(step("claim", "slack", "b"), granted);
    step("sent", "slack", "b");
    assert_eq!(step("claim", "slack", "b"), json!({"claimed": [], "sent": ["one"]}));
    step("forget", "slack", "a");
    assert_eq!(step("claim", "slack", "a"), granted);
}

#[test]
fn with_details_an_agents_words_reach_slack_and_the_desktop_as_text() {
    let machine = board_with(&["ann"]);
    let slack = Receiver::start();
    add(&machine, &slack, &["--kind", "Slack", "--details"]);
    let program = if cfg!(target_os = "macos") { "osascript" } else { "notify-send" };
    machine.install_script(program, r#"printf '[%s]' "$@" > "$HOME/shown.part"; mv "$HOME/shown.part" "$HOME/shown""#);
    machine.ok(&["notify", "add", " Desktop ", "--details", "--after", "0s"]);
    ask(&machine, &["Tell <!channel> & run $(id)?", "Yes", "No"]);

    let words = "Tell &lt;!channel&gt; &amp; run $(id)?\n1. Yes\n2. No";
    let sent = slack.taken_up_to("channel").remove(0);
    assert!(sent["text"].as_str().unwrap().contains(words) && sent["mrkdwn"] == false, "{sent}");
    let shown = until("the desktop's notification", || fs::read_to_string(machine.home.join("shown")).ok());
    assert!(shown.contains("[--][") && shown.contains("run $(id)?\n1. Yes"), "{shown}");
}

#[test]
fn a_bad_receiver_is_refused_and_an_agent_may_not_touch_any() {
    let machine = Machine::new();
    for (args, code) in [
        (&["add", "desktp"][..], "invalid_request"),
        (&["add", ""], "invalid_request"),
        (&["add", "ftp://127.0.0.1/a"], "invalid_request"),
        (&["add", "http://receiver.invalid/a"], "insecure_url"),
        (&["add", "http://127.0.0.1:1/", "--kind", "ntfy"], "invalid_request"),
        (&["add", "desktop", "--kind", "slack"], "usage"),
        (&["remove", "slack"], "receiver_not_found"),
        (&["test"], "receiver_not_found"),
    ] {
        assert_eq!(machine.refused(&[&["notify"], args].concat()), code, "{args:?}");
    }
    assert!(text(&machine, &["notify", "list"]).starts_with("There is no receiver."));
    let session = Session::seated(&machine);
    for args in [&["notify", "list"][..], &["notify", "add", "desktop"], &["answer", "1", "Yes"]] {
        assert_eq!(session.command(args).refused(), "human_command_in_session");
    }
}
