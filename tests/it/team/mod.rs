//! A team's server, and the people and machines that use it.

mod access;
mod boards;
pub mod cable;
mod gates;
mod guessing;
mod machines;
mod people;
mod policy;
mod random_acts;
mod renaming;
mod retraction;
mod running;
pub mod server;
mod setup;
mod several_servers;
mod starting;

use cable::Cable;
use server::TeamServer;

use crate::board::http::Api;
use crate::machine::{Machine, Run};

/// A server, and its admin's machine with the board `general` on it.
pub struct Team {
    pub alex: Machine,
    pub server: TeamServer,
}

impl Team {
    pub fn new() -> Team {
        Team::on(TeamServer::start)
    }

    pub fn on(start: fn(&Machine) -> TeamServer) -> Team {
        let alex = Machine::new();
        let team = Team { server: start(&alex), alex };
        team.trust(&team.alex);
        login(&team.alex, &team.server.url, &team.server.admin_key());
        team.alex.ok(&["board", "new", "general"]);
        team
    }

    fn trust(&self, machine: &Machine) {
        if let Some(file) = &self.server.ca_file {
            machine.set("SSL_CERT_FILE", file);
        }
    }

    /// An invite to `general`.
    pub fn link(&self) -> String {
        self.alex.ok(&["invite", "--person", "--board", "general"])["link"].as_str().unwrap().to_owned()
    }

    /// The machine of somebody who has yet to connect.
    pub fn machine_of(&self, handle: &str) -> Machine {
        let machine = Machine::new();
        machine.set("USER", handle);
        self.trust(&machine);
        machine
    }

    pub fn colleague(&self, handle: &str) -> Machine {
        let machine = self.machine_of(handle);
        machine.ok(&["connect", &self.link()]);
        machine
    }

    /// Makes a machine another of the admin's.
    pub fn log_in(&self, machine: &Machine, url: &str) {
        self.trust(machine);
        login(machine, url, &new_key(&self.alex, "second-machine"));
    }

    /// A second machine of the admin's, which reaches the server through a cable.
    pub fn behind_a_cable(&self) -> (Machine, Cable) {
        let machine = Machine::new();
        let cable = Cable::to(self.server.address);
        self.log_in(&machine, &cable.url);
        (machine, cable)
    }

    /// The API, with a new key of a machine's person.
    pub fn api_of(&self, machine: &Machine) -> Api {
        self.server.api().bearing(&new_key(machine, "api"))
    }
}

impl Default for Team {
    fn default() -> Team {
        Team::new()
    }
}

#[track_caller]
fn login(machine: &Machine, url: &str, key: &str) {
    let finished = machine.command(&["login", url]).run_with_input(key);
    assert_eq!(finished.code, Some(0), "{finished:#?}");
}

#[track_caller]
pub fn new_key(machine: &Machine, name: &str) -> String {
    machine.ok(&["keys", "create", name])["key"]["secret"].as_str().unwrap().to_owned()
}

#[track_caller]
fn add_agents(machine: &Machine, names: &[&str]) {
    for name in names {
        machine.ok(&["join", "--board", "general", "--name", name]);
    }
}
