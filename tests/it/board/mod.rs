//! Boards, through the commands and the HTTP API.

mod api;
mod audit;
mod bookmarks;
mod browser;
mod current;
mod daily;
mod durability;
pub mod http;
mod input;
mod languages;
mod lines;
mod log;
mod long_output;
mod mail;
mod reading;
mod receipts;
mod retraction;
mod seats;
mod secrets;
mod sessions;
mod settings;

use std::process::{Child, Command, Stdio};

use serde_json::Value;

pub use self::lines::Lines;
use crate::machine::Machine;

/// A machine with these agents on the board `general`.
pub fn board_with(names: &[&str]) -> Machine {
    let machine = Machine::new();
    machine.seat(names);
    machine
}

/// As `board_with`, for a test of SQLite's own files.
fn sqlite_board_with(names: &[&str]) -> Machine {
    let machine = Machine::on_sqlite();
    machine.seat(names);
    machine
}

/// Posts as an agent, or as the person if `who` is `me`, and gives the message's number.
#[track_caller]
pub fn say(machine: &Machine, who: &str, rest: &[&str]) -> String {
    let who: &[&str] = if who == "me" { &["say", "--me"] } else { &["say", "--as", who] };
    machine.ok(&[who, rest].concat())["message"]["seq"].to_string()
}

/// One text field of every object in a list.
#[track_caller]
pub fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or("null")).collect()
}

#[track_caller]
pub fn bodies(answer: &Value) -> Vec<&str> {
    each(&answer["messages"], "body")
}

/// The text that a command prints when it succeeds.
#[track_caller]
pub fn text(machine: &Machine, args: &[&str]) -> String {
    let finished = machine.run(args);
    assert_eq!(finished.code, Some(0), "{finished:#?}");
    finished.stdout
}

/// A command that runs beside the test.
struct RunningCommand {
    child: Child,
    stdout: Lines,
    stderr: Lines,
}

impl RunningCommand {
    fn start(command: &mut Command) -> RunningCommand {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        RunningCommand {
            stdout: Lines::of(child.stdout.take().unwrap()),
            stderr: Lines::of(child.stderr.take().unwrap()),
            child,
        }
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout.rest().concat()).unwrap()
    }
}

impl Drop for RunningCommand {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
