//! `make bench`. Each section starts its own servers on loopback, and prints rows for `docs/performance.md`.

#![expect(dead_code, unused_imports, reason = "the tests' machines and harnesses have more than is needed here")]

mod bare;
mod bounds;
mod caller;
mod commands;
mod figures;
mod fleet;
mod hcom;
mod history;
mod idle;
mod load;
mod pretend;
mod wakes;

#[path = "../../tests/it/machine.rs"]
mod machine;
#[path = "../../tests/it/postgres.rs"]
mod postgres;
#[path = "../../tests/it/board"]
mod board {
    pub mod http;
    mod lines;
    pub use lines::Lines;
}
#[path = "../../tests/it/delivery"]
mod delivery {
    pub mod session;
}
#[path = "../../tests/it/live"]
mod live {
    pub mod agent;
    pub mod harness;
    pub mod long_command;
    pub mod model;
    pub mod process;
    pub mod terminal;
    pub mod tools;
}
#[path = "../../tests/it/team"]
mod team {
    pub mod server;
}

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

const SECTIONS: [(&str, fn()); 10] = [
    ("commands", commands::run),
    ("wakes", wakes::run),
    ("idle", idle::run),
    ("history", history::run),
    ("posts", load::posts),
    ("scale", load::scale),
    ("crowd", load::crowd),
    ("bounds", bounds::run),
    ("churn", load::churn),
    ("postgres", load::on_postgres),
];

fn main() {
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();
    for wanted in std::env::args().skip(1).filter(|argument| !argument.starts_with('-')) {
        let section = SECTIONS.iter().find(|(name, _)| *name == wanted);
        let (name, run) = section.unwrap_or_else(|| panic!("the sections are {:?}", SECTIONS.map(|(name, _)| name)));
        println!("# {name}");
        run();
    }
}
