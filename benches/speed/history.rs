//! Everyday commands on a board with a long history, against a fresh one.

use std::thread;

use serde_json::json;

use crate::caller::Caller;
use crate::commands;
use crate::figures::{compare, medians, timed};
use crate::machine::Machine;
use crate::pretend::{self, Aboard};

const LONG: usize = 1_000_000;
/// Enough for `read` to give a full page.
const FRESH: usize = 64;
const WRITERS: usize = 64;

pub fn run() {
    let machines = [pretend::machine(), pretend::machine()];
    let long = filled(&machines[0], LONG);
    let fresh = filled(&machines[1], FRESH);
    let both = |measure: &dyn Fn(&Aboard) -> f64| medians(201, [&mut || measure(&long), &mut || measure(&fresh)]);
    compare("hook", "ms", both(&|board| commands::hook(board)));
    for args in [&["inbox"][..], &["read"], &["search", "quince"]] {
        compare(args[0], "ms", both(&|board| timed(board.0.machine.command(args).args(["--as", "bystander"]), "")));
    }
    compare("say", "ms", both(&|board| commands::say(board)));
    let bytes = machines[0].aboard_home.join("data/aboard.db").metadata().unwrap().len();
    println!("database: {} bytes a message", bytes / LONG as u64);
}

/// Those who are timed take their seats first, and the rare word is in the oldest message.
fn filled(machine: &Machine, messages: usize) -> Aboard<'_> {
    let board = Aboard::seat(machine, &["alice", "bob", "bystander", "listener"]);
    let text = |value: serde_json::Value| value.as_str().unwrap().to_owned();
    let key = text(machine.ok(&["keys", "create", "bench"])["key"]["secret"].take());
    let url = text(machine.ok(&["status"])["server"]["url"].take());
    let talker = Caller::new(&url).call(&key, "POST", "/v1/boards/general/agents", json!({"name": "talker"}));
    let post = |caller: &Caller, body: String| {
        let message = json!({"body": body, "to": ["@listener"]});
        caller.call(talker["token"].as_str().unwrap(), "POST", "/v1/boards/general/messages", message);
    };
    post(&Caller::new(&url), "The quince is ripe.".into());
    thread::scope(|threads| {
        for writer in 0..WRITERS {
            let caller = Caller::new(&url);
            let post = &post;
            let note = |number| format!("Note {number}: {}", "the build is green on main again ".repeat(6));
            threads.spawn(move || {
                for number in (writer..messages).step_by(WRITERS) {
                    post(&caller, note(number));
                }
            });
        }
    });
    board
}
