//! Finds the programs that `scripts/install-test-tools` installed.

use std::env;
use std::os::unix::fs::symlink;
use std::path::{self, PathBuf};

use crate::machine::Machine;

/// Puts an installed tool on the machine's `PATH` under `name`.
pub fn link(machine: &Machine, tool: &str, name: &str) {
    let target = folder().join("bin").join(tool);
    assert!(target.exists(), "{} is missing: run scripts/install-test-tools", target.display());
    let link = machine.bin.join(name);
    if !link.read_link().is_ok_and(|linked| linked == target) {
        symlink(target, link).unwrap_or_else(|error| panic!("cannot install {tool} as {name}: {error}"));
    }
}

pub fn folder() -> PathBuf {
    match env::var_os("ABOARD_TEST_TOOLS").filter(|folder| !folder.is_empty()) {
        Some(folder) => path::absolute(folder).unwrap(),
        None => env::home_dir().expect("HOME is set").join(".cache/aboard-test-tools"),
    }
}
