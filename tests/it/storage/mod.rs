//! Databases under faults, with real processes. The ignored tests need `scripts/with-postgres`.

mod backups;
mod certificates;
mod fairness;
mod histories;
mod load;
mod migrations;
mod opening;
mod outages;
mod pages;
mod pooler;
mod proxy;
mod quotas;
mod replicas;
mod retirement;
mod streams;

use std::sync::Barrier;

use serde_json::{Value, json};

use crate::board::Lines;
use crate::board::http::{Api, MESSAGES};
use crate::machine::Machine;
use crate::team::server::TeamServer;

/// A team server, and its admin, who has made the board `general`.
fn team() -> (TeamServer, Api) {
    let server = TeamServer::start(&host());
    let admin = server.admin();
    admin.ok("POST", "/v1/boards", json!({"name": "general"}));
    (server, admin)
}

/// A new agent on `general`, as a caller.
fn agent(person: &Api, name: &str) -> Api {
    person.bearing(new_agent(person, "general", name)["token"].as_str().unwrap())
}

fn seqs(list: &Value) -> Vec<i64> {
    list.as_array().unwrap().iter().map(|item| item["seq"].as_i64().unwrap()).collect()
}

/// Runs `act` on this many threads, which all begin at the same moment.
pub fn at_once<T: Send>(count: usize, act: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let start = &Barrier::new(count);
    let act = &act;
    std::thread::scope(|scope| {
        let racers: Vec<_> = (0..count)
            .map(|index| {
                scope.spawn(move || {
                    start.wait();
                    act(index)
                })
            })
            .collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    })
}

/// A machine whose servers take posts as fast as they come.
pub fn host() -> Machine {
    let machine = Machine::on_sqlite();
    machine.set("ABOARD_POSTS_PER_MINUTE", "0");
    machine
}

fn replica(machine: &Machine, url: &str) -> TeamServer {
    TeamServer::start_with(machine, false, &["--database", url])
}

/// Two replicas, and the admin as a caller of each. There is a board `general`.
pub fn replicas(machine: &Machine, urls: [&str; 2]) -> ([TeamServer; 2], [Api; 2]) {
    let servers = urls.map(|url| replica(machine, url));
    let admins = [0, 1].map(|index| servers[index].api().bearing(&servers[0].admin_key()));
    admins[0].ok("POST", "/v1/boards", json!({"name": "general"}));
    (servers, admins)
}

pub fn new_agent(person: &Api, board: &str, name: &str) -> Value {
    person.ok("POST", &format!("/v1/boards/{board}/agents"), json!({"name": name}))
}

/// Every message of `general` that comes after a number.
fn history(api: &Api, after: i64) -> Vec<Value> {
    let mut all: Vec<Value> = Vec::new();
    loop {
        let after = all.last().map_or(after, |last| last["seq"].as_i64().unwrap());
        let page = api.get(&format!("{MESSAGES}?after={after}&limit=1000"))["messages"].take();
        match page.as_array().unwrap() {
            page if page.is_empty() => return all,
            page => all.extend(page.iter().cloned()),
        }
    }
}

#[track_caller]
fn next_message(stream: &Lines) -> Value {
    stream.find("event: message");
    serde_json::from_str(stream.find("data:").strip_prefix("data:").unwrap()).unwrap()
}

fn bodies(messages: &[Value]) -> Vec<&str> {
    messages.iter().map(|message| message["body"].as_str().unwrap()).collect()
}
