//! `cargo install`, from the packaged crate and from a git URL, with no Node to be found.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::{env, fs};

use tempfile::TempDir;

use super::github::{GitHub, State};
use super::{VERSION, assert_pairs_delivers_and_serves_the_view, succeed, use_installed};
use crate::machine::Machine;
use crate::repository::root;

/// The packaged crate's programs, built to look for releases at a stand-in.
pub struct Packaged {
    pub github: GitHub,
    pub programs: PathBuf,
}

/// It is built once, and its stand-in serves one test at a time.
pub fn packaged() -> MutexGuard<'static, Packaged> {
    static PACKAGED: LazyLock<Mutex<Packaged>> = LazyLock::new(|| Mutex::new(build()));
    let packaged = PACKAGED.lock().unwrap_or_else(PoisonError::into_inner);
    *packaged.github.state() = State::default();
    packaged
}

fn build() -> Packaged {
    let github = GitHub::start();
    let outside = TempDir::with_prefix("aboard-crate-").unwrap();
    let mut package = Command::new(env!("CARGO"));
    package.args(["package", "--locked", "--offline", "--no-verify", "--allow-dirty", "--target-dir"]);
    succeed(package.arg(outside.path()).current_dir(root()));
    let name = format!("aboard-{VERSION}");
    succeed(Command::new("tar").arg("-xmzf").arg(format!("package/{name}.crate")).current_dir(&outside));

    let prefix = Path::new(env!("CARGO_TARGET_TMPDIR")).join("packaged");
    let mut install = cargo_install(outside.path(), &prefix);
    succeed(install.args(["--offline", "--path", &name]).env("ABOARD_RELEASES_URL", github.repository()));
    Packaged { github, programs: prefix.join("bin") }
}

/// A debug build that shares only its dependencies with this checkout's, which keeps it to a minute.
fn cargo_install(outside: &Path, prefix: &Path) -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.args(["install", "--locked", "--debug", "--force", "--root"]).arg(prefix).current_dir(outside);
    command.env("PATH", path_without_node(outside)).env("CARGO_TARGET_DIR", outside.join("target"));
    command.env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap());
    command.env("CARGO_INCREMENTAL", "0");
    command
}

fn path_without_node(scratch: &Path) -> PathBuf {
    let folder = tempfile::tempdir_in(scratch).unwrap().keep();
    let path = env::var_os("PATH").unwrap();
    for program in env::split_paths(&path).flat_map(fs::read_dir).flatten().flatten() {
        if !["node", "nodejs", "npm", "npx", "bun", "aboard"].iter().any(|name| program.file_name() == *name) {
            // Of two with one name the first stays, as on PATH.
            let _ = symlink(program.path(), folder.join(program.file_name()));
        }
    }
    folder
}

/// An empty home with nothing but these programs in it.
pub fn machine_with(programs: &Path) -> Machine {
    let machine = Machine::on_sqlite();
    fs::create_dir_all(machine.home.join(".local")).unwrap();
    succeed(Command::new("cp").arg("-R").arg(programs).arg(machine.home.join(".local/bin")));
    use_installed(&machine);
    machine.set("PATH", env::join_paths([machine.bin.clone(), path_without_node(&machine.tmp)]).unwrap());
    machine
}

#[test]
#[ignore = "builds the crate again: run make test"]
fn the_packaged_crate_pairs_delivers_and_serves_the_board_view() {
    assert_pairs_delivers_and_serves_the_view(&machine_with(&packaged().programs));
}

#[test]
#[ignore = "builds the last commit again: run make test-git"]
fn a_git_url_pairs_delivers_and_serves_the_board_view() {
    let outside = TempDir::with_prefix("aboard-git-").unwrap();
    let prefix = outside.path().join("prefix");
    let url = format!("file://{}", root().display());
    succeed(cargo_install(outside.path(), &prefix).args(["--git", &url]));
    assert_pairs_delivers_and_serves_the_view(&machine_with(&prefix.join("bin")));
}
