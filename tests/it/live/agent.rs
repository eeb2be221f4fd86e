//! A harness as the board sees it: a seat, a presence and receipts.

use serde_json::Value;

use super::harness::{Harness, Kind};
use crate::machine::Machine;

/// Sets up every harness installed so far, as a new user would.
#[track_caller]
pub fn init(machine: &Machine) {
    machine.ok(&["init", "--yes", "--allow-commands"]);
}

impl<'m> Harness<'m> {
    /// A session that is set up, open and idle on a board. A program holds a second seat there, `peer`.
    #[track_caller]
    pub fn seated(machine: &'m Machine, kind: Kind) -> Self {
        Self::install(machine, kind).take_seat()
    }

    #[track_caller]
    pub fn take_seat(mut self) -> Self {
        init(self.machine);
        self.start();
        self.join(&self.machine.seat(&["peer"]));
        self
    }

    /// Posts as `peer`, and returns the message's number.
    #[track_caller]
    pub fn hear(&self, arguments: &[&str]) -> u64 {
        let posted = self.machine.ok(&[&["say", "--as", "peer"], arguments].concat());
        posted["message"]["seq"].as_u64().expect("a message has a number")
    }

    /// Why a message waits for this agent.
    #[track_caller]
    pub fn reason(&self, seq: u64) -> Option<String> {
        self.own_field(&self.machine.ok(&["read", "--receipts", &seq.to_string()])["recipients"], "reason")
    }

    /// Shows that the session is not deaf.
    #[track_caller]
    pub fn assert_wakes_for(&self, body: &str) {
        self.wait_received(self.tell(body));
        self.assert_delivered_once(body);
    }

    /// Has the model take a seat, and waits for that turn to end.
    #[track_caller]
    pub fn join(&self, line: &str) {
        let output = self.run(&format!("aboard join '{line}'"));
        assert!(self.presence().is_some(), "{} got no seat: {output}", self.name);
        self.wait_idle();
    }

    /// Posts to this agent as its owner, and returns the message's number.
    #[track_caller]
    pub fn tell(&self, text: &str) -> u64 {
        let posted = self.machine.ok(&["say", "--me", "--to", &format!("@{}", self.name), text]);
        posted["message"]["seq"].as_u64().expect("a message has a number")
    }

    #[track_caller]
    pub fn presence(&self) -> Option<String> {
        self.own_field(&self.machine.ok(&["agents"])["agents"], "presence")
    }

    #[track_caller]
    pub fn wait_presence(&self, presence: &str) {
        self.wait_until(&format!("{} to show as {presence}", self.name), || {
            self.presence().as_deref() == Some(presence)
        });
    }

    #[track_caller]
    pub fn wait_idle(&self) {
        self.wait_presence("idle");
    }

    /// Where a message stands for this agent.
    #[track_caller]
    pub fn receipt(&self, seq: u64) -> Option<String> {
        self.own_field(&self.machine.ok(&["read", "--receipts", &seq.to_string()])["recipients"], "state")
    }

    #[track_caller]
    pub fn wait_received(&self, seq: u64) {
        let what = format!("{}'s receipt for #{seq}", self.name);
        self.wait_until(&what, || matches!(self.receipt(seq).as_deref(), Some("received" | "answered")));
    }

    /// Asserts that the latest conversation holds exactly one board message with this body.
    #[track_caller]
    pub fn assert_delivered_once(&self, body: &str) {
        let times = self.model.latest().messages().filter(|message| message.body == body).count();
        assert_eq!(times, 1, "{}'s model was given {body:?} {times} times", self.name);
    }

    fn own_field(&self, agents: &Value, field: &str) -> Option<String> {
        let own = agents.as_array()?.iter().find(|agent| agent["name"] == self.name)?;
        own[field].as_str().map(str::to_owned)
    }
}
