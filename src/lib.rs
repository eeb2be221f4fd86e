//! aboard is a program, not a library: this is all that its binary needs. `ARCHITECTURE.md` has the map.

mod api;
mod background;
mod cli;
mod client;
mod code;
mod control;
mod daemon;
mod device;
mod envelope;
mod forge;
mod git;
mod harness;
mod home;
mod install;
mod mcp;
mod model;
mod notify;
mod release;
mod server;
mod service;
mod store;
mod swarm;
mod tls;
mod worktree;

use std::ffi::OsString;
use std::process::ExitCode;

/// Runs the `aboard` command with this process's arguments.
pub fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().collect();
    match arguments.get(1).and_then(|first| first.to_str()) {
        // A hook bypasses clap, which exits 2 for a bad argument. A harness reads that code as "block".
        Some("hook") => harness::hook::main(&arguments[2..]),
        Some("background") => background::main(&arguments[2..]),
        _ => cli::main(arguments),
    }
}
