//! Getting aboard onto a machine, and the next release after it.

mod archive;
mod github;
mod npm;
mod offline;
mod packaged;
mod path;
mod upgrade;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::board::http::Api;
use crate::delivery::session::{Session, say};
use crate::machine::{Machine, Run};
use crate::repository::root;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The folder of the programs to install. `make test-dist` names a release's.
fn built() -> PathBuf {
    let debug = Path::new(env!("CARGO_BIN_EXE_aboard")).parent().unwrap();
    std::env::var_os("ABOARD_RELEASE_PROGRAMS").map_or(debug.to_owned(), PathBuf::from)
}

fn archive_name() -> String {
    format!("aboard-{}-{}.tar.gz", std::env::consts::OS, std::env::consts::ARCH)
}

/// With no limit of time, since it may be a build.
#[track_caller]
fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{:?}: {}", command.get_program(), String::from_utf8_lossy(&output.stderr));
}

/// Does what `make dist` does after its build, and gives the folder.
fn dist(machine: &Machine, programs: &Path) -> PathBuf {
    let folder = tempfile::tempdir_in(&machine.tmp).unwrap().keep();
    succeed(machine.program(root().join("scripts/dist")).arg(programs).arg(&folder));
    folder
}

/// Has the machine's `aboard` be the one in its `~/.local/bin`.
fn use_installed(machine: &Machine) -> PathBuf {
    let program = machine.home.join(".local/bin/aboard");
    fs::remove_file(machine.bin.join("aboard")).unwrap();
    symlink(&program, machine.bin.join("aboard")).unwrap();
    program
}

fn programs(machine: &Machine) -> Vec<String> {
    let listed = fs::read_dir(machine.home.join(".local/bin")).unwrap();
    let mut names: Vec<String> = listed.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

fn assert_pairs_delivers_and_serves_the_view(machine: &Machine) {
    assert_eq!(programs(machine), ["aboard", "aboard-launcher-herdr"]);
    let session = Session::open(machine, "first");
    let line = session.command(&["pair"]).ok()["join"]["line"].take();
    machine.ok(&["join", line.as_str().unwrap(), "--name", "peer"]);
    session.prompt("Wait for a word.");
    let waiter = session.stop();
    let seq = say(machine, &["--as", "peer", "--to", "@claude", "It is installed."]);
    let (wake, _next) = session.woken(waiter);
    assert!(wake.contains("It is installed."), "{wake}");
    session.wait_receipt(seq, "received");

    for (path, file) in [("/", "index.html"), ("/assets/app.js", "app.js"), ("/assets/app.css", "app.css")] {
        let served = Api::anonymous(machine).open("GET", path, b"").into_body().read_to_vec().unwrap();
        assert!(served == fs::read(root().join("ui/dist").join(file)).unwrap(), "{path}");
    }
}
