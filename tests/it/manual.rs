//! The manual says what is so.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use regex_lite::Regex;

use crate::board::http::Api;
use crate::board::{Lines, board_with};
use crate::delivery::session::Session;
use crate::live::process::Background;
use crate::live::terminal::Terminal;
use crate::live::tools;
use crate::machine::{Machine, Run};
use crate::repository::root;
use crate::starting::{commit, make_repository};
use crate::team::new_key;

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

fn pages() -> Vec<PathBuf> {
    let listed =
        ["", "docs", "docs/harnesses"].into_iter().flat_map(|folder| fs::read_dir(root().join(folder)).unwrap());
    listed.map(|entry| entry.unwrap().path()).filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

fn found(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// As GitHub makes them from headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &String| heading.to_lowercase().replace(' ', "-");
    let is_dropped = |c: char| !c.is_alphanumeric() && !"-_".contains(c);
    found(r"(?m)^#+ (.*)", &read(page)).iter().map(|heading| anchor(heading).replace(is_dropped, "")).collect()
}

#[test]
fn every_link_leads_somewhere_and_every_page_is_linked() {
    let mut broken = Vec::new();
    let mut linked = BTreeSet::from([root().join("README.md").canonicalize().unwrap()]);
    for page in pages() {
        for link in found(r"\]\(([^)]+)\)", &read(&page)).iter().filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor)) {
                broken.push(format!("{}: {link}", page.display()));
            }
            linked.extend(target.canonicalize());
        }
    }
    let unlinked = pages().into_iter().filter(|page| !linked.contains(&page.canonicalize().unwrap()));
    broken.extend(unlinked.map(|page| format!("nothing leads to {}", page.display())));
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn every_path_and_make_target_that_is_named_exists() {
    let makefile = read("Makefile");
    let mut missing = Vec::new();
    for text in pages().into_iter().filter(|page| !page.ends_with("cli.md")).map(read) {
        let paths =
            found(r"(?m)(?:^|[` ])((?:src|tests|docs|scripts|ui|benches|examples|packaging|\.ci)/[\w./-]*\w)", &text);
        // One is built, and the other stands for a user's own code.
        let is_missing =
            |path: &String| !["ui/pictures", "src/api.rs"].contains(&&**path) && !root().join(path).exists();
        missing.extend(paths.into_iter().filter(is_missing));
        let targets = found(r"(?m)(?:^|`)make ([a-z-]+)(?:`|$| +#| [A-Z])", &text);
        missing.extend(targets.into_iter().filter(|target| !makefile.contains(&format!("\n{target}:"))));
    }
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn troubleshooting_has_every_code_and_no_other() {
    let machine = board_with(&["ann"]);
    let codes = Api::anonymous(&machine).get("/v1/openapi.json")["components"]["schemas"]["Code"]["enum"].take();
    let cells = found(r"(?m)^\| (`[^|]+)\|", &read("docs/troubleshooting.md")).concat();
    let [mut listed, mut codes] = [found(r"`(\w+)`", &cells), serde_json::from_value(codes).unwrap()];
    listed.sort();
    codes.sort();
    assert_eq!(listed, codes);
}

#[test]
#[ignore = "needs Node: run make test"]
fn the_example_client_answers_once_and_outlasts_the_server() {
    let machine = board_with(&["ann"]);
    tools::link(&machine, "node", "node");
    let url = machine.ok(&["up"])["server"]["url"].take();
    let key = machine.write("key", new_key(&machine, "example"));
    let mut node = machine.program("node");
    node.arg(root().join("examples/client.js")).args([url.as_str().unwrap(), "general"]);
    let mut client = Background::start(node.stdin(fs::File::open(key).unwrap()).stdout(Stdio::piped()));
    Lines::of(client.child().stdout.take().unwrap()).find("Seated as @counter.");
    for (question, answer) in [("How many words?", "That is 3 words."), ("And now?", "That is 2 words.")] {
        let asked = machine.ok(&["say", "--me", "--to", "@counter", "--wait-reply", "30", question]);
        assert_eq!(asked["reply"]["body"], answer);
        machine.ok(&["down"]);
    }
    assert_eq!(machine.ok(&["read", "--from", "counter"])["messages"].as_array().unwrap().len(), 2);
}

/// `release::packaged` runs the real `cargo install`. Here it would be a release build.
const CARGO: &str = r#"for prefix; do :; done; mkdir -p "$prefix/bin"; ln -s "$BUILT" "$prefix/bin/aboard""#;

#[test]
#[ignore = "needs tmux: run make test"]
fn the_readmes_commands_run_as_written_in_an_empty_home() {
    let machine = Machine::on_sqlite();
    machine.install_script("cargo", CARGO);
    machine.install_script("claude", "echo '2.1.358 (Claude Code)'");
    machine.install_script("codex", "echo codex-cli 0.177.3");
    machine.install_script("notify-send", "true");
    machine.install_script("aboard-launcher-idle", r#"echo '{"protocol": 1, "handle": "one", "running": true}'"#);
    make_repository(&machine);
    machine.set("BUILT", env!("CARGO_BIN_EXE_aboard"));
    machine.set("BROWSER", "true");
    let blocks = found(r"(?s)```sh\n(.*?)```", &read("README.md")).concat();
    let mut lines = blocks.lines().filter(|line| !line.starts_with("make test"));

    let first = format!("cd \"$0\"; {}\necho \"Ended with $?\"; cat", lines.next().unwrap());
    let terminal = Terminal::open(&machine, &["sh", "-c", &first, root().to_str().unwrap()]);
    terminal.wait_for("Make these changes?");
    terminal.press("y");
    terminal.press("Enter");
    terminal.wait_for("Ended with 0");
    let join = found(r"(Join Aboard board .* code \S+)", &terminal.screen()).remove(0);
    assert!(read(machine.home.join(".claude/settings.json")).contains("Bash(aboard *)"));

    let claude = Session::open(&machine, "first");
    claude.command(&["join", &join]).ok();
    machine.ok(&["join", &join, "--harness", "codex"]);
    claude.prompt("Talk to Codex.");
    for line in lines {
        let words = shlex::split(line).unwrap();
        let args: Vec<&str> = words.iter().map(String::as_str).skip(1).collect();
        let mut command = if line.contains("# an agent") { claude.command(&args) } else { machine.command(&args) };
        // No harness runs here, so the test does the started agent's work.
        let is_start = args[0] == "start";
        let finished = command.args(["--launcher", "idle", "--wait", "0"].iter().filter(|_| is_start)).run();
        assert_eq!((&*words[0], finished.code), ("aboard", Some(0)), "{line}: {finished:#?}");
        if is_start {
            commit(&machine, &machine.project.join(".aboard-worktrees/general/T-1"), "retry.rs", "retry\n");
            machine.ok(&["task", "claim", "T-1", "--as", "codex-t1"]);
            machine.ok(&["task", "done", "T-1", "Done.", "--as", "codex-t1"]);
        }
    }
    assert!(machine.project.join("retry.rs").exists());
    assert!(claude.boundary().contains("Leave the users table alone."));
    assert!(machine.run(&["inbox", "--as", "codex"]).stdout.contains("Does the key survive a retry?"));
}
