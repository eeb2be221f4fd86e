//! What must hold of the source tree itself.

use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;

use crate::machine::Machine;

/// Each folder of `src`, and those that it may use. It may also use whatever they may.
const LAYERS: &[(&str, &[&str])] = &[
    ("model", &[]),
    ("api", &["model"]),
    ("tls", &[]),
    ("store", &["api", "tls"]),
    ("service", &["store"]),
    ("server", &["service", "home"]),
    ("home", &["api"]),
    ("client", &["home", "tls"]),
    ("envelope", &["api"]),
    ("control", &["home"]),
    ("harness", &["control", "envelope"]),
    ("git", &["home"]),
    ("worktree", &["git"]),
    ("notify", &["client"]),
    ("install", &["harness", "notify", "worktree"]),
    ("code", &["worktree"]),
    ("forge", &["client"]),
    ("mcp", &["harness"]),
    ("device", &["harness", "client", "worktree"]),
    ("daemon", &["device", "forge", "notify"]),
    ("swarm", &["install"]),
    ("release", &["harness", "client"]),
    ("bin", &[]),
    ("cli", &["swarm", "daemon", "mcp", "release", "code"]),
];

/// The commands that are the server, and so do not go through its API.
const WAYS_IN: &[&str] = &["cli/serve.rs", "cli/storage.rs"];

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn sources(folder: &Path) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| match path.extension().and_then(|extension| extension.to_str()) {
            _ if path.is_dir() => sources(&path),
            Some("rs") => vec![(path.clone(), fs::read_to_string(path).unwrap())],
            _ => Vec::new(),
        })
        .collect()
}

fn may_use(layer: &str, other: &str) -> bool {
    let (_, below) = LAYERS.iter().find(|(name, _)| *name == layer).unwrap_or_else(|| panic!("{layer} is no layer"));
    layer == other || below.iter().any(|next| may_use(next, other))
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let reference = Regex::new(r"\bcrate::(\w*)").unwrap();
    let test_module = Regex::new(r"#\[cfg\(test\)\]\s*mod (\w+);").unwrap();
    for folder in fs::read_dir(root().join("src")).unwrap().map(|entry| entry.unwrap().path()).filter(|it| it.is_dir())
    {
        let layer = folder.file_name().unwrap().to_str().unwrap();
        // A layer's own tests may set it among the others.
        let declared = fs::read_to_string(folder.join("mod.rs")).unwrap_or_default();
        let tests: Vec<PathBuf> = test_module.captures_iter(&declared).map(|module| folder.join(&module[1])).collect();
        let is_test = |path: &Path| tests.iter().any(|test| path.with_extension("").starts_with(test));
        for (path, text) in sources(&folder).into_iter().filter(|(path, _)| !is_test(path)) {
            for used in reference.captures_iter(&text) {
                let runs_the_server = &used[1] == "server" && WAYS_IN.iter().any(|file| path.ends_with(file));
                assert!(runs_the_server || may_use(layer, &used[1]), "{} uses {}", path.display(), &used[0]);
            }
            let depth =
                path.strip_prefix(&folder).unwrap().components().count() - usize::from(path.ends_with("mod.rs"));
            let way_out = format!("use {}", "super::".repeat(depth + 1));
            assert!(!text.lines().any(|line| line.starts_with(&way_out)), "{} leaves its layer", path.display());
        }
    }
}

#[test]
fn no_use_case_can_be_reached_without_passing_the_gate() {
    let ungated = Regex::new(r"(?m)^pub fn \w+\([^)]*: &Call\b").unwrap();
    for (path, text) in sources(&root().join("src/service")) {
        assert_eq!(ungated.find(&text).map(|found| found.as_str()), None, "{}", path.display());
    }
}

#[test]
fn the_rules_do_no_io_and_the_server_starts_and_calls_nothing() {
    let pure = r"std::(fs|net|env|process|thread)|SystemTime|(Instant|Timestamp|Zoned)::now|getrandom";
    let inward = r"process::Command|TcpStream|ureq";
    let bans = [
        ("model", pure),
        ("envelope", pure),
        ("service", pure),
        ("daemon/machine", pure),
        ("store", inward),
        ("server", inward),
    ];
    for (layer, banned) in bans {
        let banned = Regex::new(banned).unwrap();
        for (path, text) in sources(&root().join("src").join(layer)) {
            assert_eq!(banned.find(&text).map(|found| found.as_str()), None, "{}", path.display());
        }
    }
}

fn document(machine: &Machine, path: &[&str], page: &mut String) {
    let help = machine.run(&[path, &["--help"]].concat()).stdout;
    let shared = Regex::new(r"(?m)^For every command:\n(?: .*\n|\n)*").unwrap();
    let own = if path.is_empty() { help.as_str().into() } else { shared.replace(&help, "") };
    let own: Vec<&str> = own.trim_end().lines().map(str::trim_end).collect();
    *page += &format!("\n## {}\n\n```text\n{}\n```\n", [&["aboard"], path].concat().join(" "), own.join("\n"));
    // The first page lists its commands under several headings, and any other under one.
    let is_listing = |block: &&str| match path {
        [] => !["For every command:", "Examples:", " "].iter().any(|start| block.starts_with(start)),
        _ => block.starts_with("Commands:"),
    };
    let listed = help.split("\n\n").filter(is_listing).flat_map(str::lines);
    for name in listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()) {
        if !["", "help"].contains(&name) {
            document(machine, &[path, &[name]].concat(), page);
        }
    }
}

#[test]
fn the_command_reference_is_current() {
    const RENEW: &str = "UPDATE_DOCS=1 cargo test the_command_reference";
    let mut page = format!("# Commands\n\nThis page is aboard's own help. `{RENEW}` writes it.\n");
    let machine = Machine::new();
    machine.set("COLUMNS", "110");
    document(&machine, &[], &mut page);
    let folder = machine.tmp.join("man");
    machine.ok(&["man", folder.to_str().unwrap()]);
    assert_eq!(page.matches("\n## aboard").count(), fs::read_dir(folder).unwrap().count(), "a command is left out");
    let path = root().join("docs/cli.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).is_ok_and(|kept| kept == page), "docs/cli.md is out of date. Run: {RENEW}");
}
