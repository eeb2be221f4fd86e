//! The npm packages, installed by the real npm from a registry on loopback.

use std::os::unix::fs::symlink;
use std::path::Path;
use std::{env, fs};

use serde_json::{Value, json};

use super::github::GitHub;
use super::{VERSION, archive_name, assert_pairs_delivers_and_serves_the_view, built, dist, succeed, use_installed};
use crate::machine::{Machine, Run};
use crate::repository::root;

const PLATFORMS: [&str; 4] = ["linux-x86_64", "linux-aarch64", "macos-x86_64", "macos-aarch64"];

/// The other platforms' archives hold a program that fails.
fn add_other_platforms(machine: &Machine, release: &Path) {
    machine.write(machine.tmp.join("other/aboard/bin/aboard"), "#!/bin/sh\nexit 9\n");
    let names = PLATFORMS.map(|platform| format!("aboard-{platform}.tar.gz"));
    for name in names.iter().filter(|name| **name != archive_name()) {
        let mut tar = machine.program("tar");
        succeed(tar.arg("-czf").arg(release.join(name)).arg("aboard").current_dir(machine.tmp.join("other")));
    }
}

/// A registry is no more than a document and a file for each package, which the stand-in for GitHub can serve.
fn registry_of(machine: &Machine, packages: &Path) -> GitHub {
    let registry = GitHub::start();
    for path in fs::read_dir(packages).unwrap().map(|entry| entry.unwrap().path()) {
        let read = machine.program("tar").arg("-xzOf").arg(&path).arg("package/package.json").run();
        let mut manifest: Value = serde_json::from_str(&read.stdout).unwrap();
        assert_eq!(manifest["scripts"], Value::Null, "installing runs nothing");
        let name = manifest["name"].as_str().unwrap().to_owned();
        manifest["dist"] = json!({"tarball": format!("{}/{name}.tgz", registry.origin)});
        let document = json!({"name": name, "dist-tags": {"latest": VERSION}, "versions": {VERSION: manifest}});
        let replies = &mut registry.state().replies;
        replies.insert(format!("/{name}"), (200, document.to_string().into()));
        replies.insert(format!("/{name}.tgz"), (200, fs::read(path).unwrap()));
    }
    registry
}

#[test]
#[ignore = "needs npm: run make test"]
fn npm_installs_this_platforms_program_which_runs_without_node_and_leaves_its_files_to_npm() {
    let machine = Machine::named("aboard it's ");
    let release = dist(&machine, &built());
    add_other_platforms(&machine, &release);
    succeed(machine.program(root().join("scripts/dist-npm")).arg(&release));
    let registry = registry_of(&machine, &release.join("npm"));
    let with_npm = |line: &str| {
        let mut shell = machine.program("sh");
        shell.args(["-c", line]).env("PATH", env::var_os("PATH").unwrap()).env("npm_config_registry", &registry.origin);
        succeed(shell.env("npm_config_audit", "false").env("npm_config_update_notifier", "false"));
    };
    with_npm(r#"npm install --global --prefix "$HOME/.local" aboard"#);
    let downloads = registry.state().asked.iter().filter(|path| path.ends_with(".tgz")).count();
    assert_eq!(downloads, 2, "the launcher and one platform");

    use_installed(&machine);
    machine.install_script("node", "exit 9");
    machine.install_script("claude", "echo '2.1.358 (Claude Code)'");
    assert_pairs_delivers_and_serves_the_view(&machine);

    machine.ok(&["init", "--yes"]);
    let settings: Value =
        serde_json::from_slice(&fs::read(machine.home.join(".claude/settings.json")).unwrap()).unwrap();
    let hook = settings["hooks"]["Stop"][0]["hooks"][0]["command"].as_str().unwrap();
    assert!(hook.contains("/node_modules/aboard/node_modules/aboard-"), "a hook runs the program itself: {hook}");
    let doctor = machine.run(&["doctor", "--json"]).json();
    let program = doctor["checks"].as_array().unwrap().iter().find(|check| check["name"] == "program").unwrap();
    assert_eq!(program["level"], "ok", "{program}");

    let refusal = machine.run(&["upgrade", "--json"]).json()["error"].take();
    assert_eq!(refusal["code"], "installed_by_npm");
    with_npm(refusal["hint"].as_str().unwrap());
    assert_eq!(machine.ok(&["inbox", "--as", "peer"])["messages"], json!([]));

    with_npm(machine.ok(&["uninstall", "--yes"])["remove_program"].as_str().unwrap());
    let left = machine.program("find").arg(machine.home.join(".local")).args(["!", "-type", "d"]).run();
    assert_eq!(left.stdout, "");
}

#[test]
fn the_launcher_finds_a_program_beside_its_package_and_says_when_there_is_none() {
    let machine = Machine::named("aboard it's ");
    let modules = machine.project.join("node_modules");
    for folder in [".bin", "aboard/bin"] {
        fs::create_dir_all(modules.join(folder)).unwrap();
    }
    succeed(machine.program("cp").arg(root().join("packaging/npm/launcher")).arg(modules.join("aboard/bin/aboard")));
    symlink("../aboard/bin/aboard", modules.join(".bin/aboard")).unwrap();
    let launch = || machine.program(modules.join(".bin/aboard")).args(["upgrade", "--json"]).run();
    let missing = launch();
    assert!(missing.code == Some(1) && missing.stderr.contains("--include=optional"), "{missing:#?}");

    let os = if cfg!(target_os = "macos") { "darwin" } else { "linux" };
    let cpu = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let bin = modules.join(format!("aboard-{os}-{cpu}/bin"));
    fs::create_dir_all(&bin).unwrap();
    succeed(machine.program("cp").arg(built().join("aboard")).arg(bin));
    let hint = shlex::split(launch().json()["error"]["hint"].as_str().unwrap()).unwrap();
    assert_eq!(hint, ["npm", "install", "--prefix", machine.project.to_str().unwrap(), "aboard@latest"]);
}
