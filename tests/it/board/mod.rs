//! Boards, through the commands and the HTTP API.

mod api;
mod audit;
mod bookmarks;
mod browser;
mod durability;
pub mod http;
mod input;
mod mail;
mod reading;
mod receipts;
mod retraction;
mod seats;
mod secrets;
mod sessions;
mod settings;

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};

use serde_json::Value;

use crate::machine::{Machine, PATIENCE};

/// A machine with these agents on the board `general`.
pub fn board_with(names: &[&str]) -> Machine {
    let machine = Machine::new();
    machine.seat(names);
    machine
}

/// The same, for a test of SQLite's own files.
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

/// Lines of output, as they come.
pub struct Lines(Receiver<String>);

impl Lines {
    pub fn of(source: impl Read + Send + 'static) -> Lines {
        let (sender, receiver) = mpsc::channel();
        let mut lines = BufReader::new(source).lines().map_while(Result::ok);
        std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        Lines(receiver)
    }

    /// The next line that holds `needle`.
    #[track_caller]
    pub fn find(&self, needle: &str) -> String {
        loop {
            match self.0.recv_timeout(PATIENCE) {
                Ok(line) if line.contains(needle) => return line,
                Ok(_) => {}
                Err(cause) => panic!("no line with {needle:?}: {cause}"),
            }
        }
    }

    /// The same, or None if the output ends first.
    pub fn try_find(&self, needle: &str) -> Option<String> {
        std::iter::from_fn(|| self.0.recv_timeout(PATIENCE).ok()).find(|line| line.contains(needle))
    }

    /// All that is left, once the output has ended.
    #[track_caller]
    pub fn rest(&self) -> Vec<String> {
        let next = || match self.0.recv_timeout(PATIENCE) {
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("the output did not end"),
            line => line.ok(),
        };
        std::iter::from_fn(next).collect()
    }
}

/// A command that runs beside the test.
struct Beside {
    child: Child,
    stdout: Lines,
    stderr: Lines,
}

impl Beside {
    fn start(command: &mut Command) -> Beside {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Beside {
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

impl Drop for Beside {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
