//! `docs/tutorial.md`, run as it is written, with the real Claude Code and Codex.
//!
//! In a `console` block of that page, a line that starts with `$ ` is a command, and the lines below it are its output.
//! With `UPDATE_DOCS=1` the test writes each command's output into the page, instead of comparing the two.

use std::collections::BTreeMap;
use std::{env, fs};

use regex_lite::Regex;

use super::harness::{Harness, Kind};
use super::model::{Gate, Step};
use super::tools;
use crate::machine::{Machine, Run, until};
use crate::repository::root;

const PAGE: &str = "docs/tutorial.md";

/// What differs from run to run, and what stands for it when outputs are compared.
const VARYING: &[(&str, &str)] = &[
    (r"\b[0-9a-f]{7,40}\b", "COMMIT"),
    (r"\b\d\d:\d\d\b", "TIME"),
    (r"\b\d+[sm]\b", "AGE"),
    // The width of a column and the end of a line move with the length of an age or a path.
    (r"\s+", " "),
];

/// A command of the page, and the output that the page shows for it.
struct Example {
    command: String,
    output: String,
}

/// Splits the page into its examples, each with the text that comes before it, and the text after the last.
fn parse(page: &str) -> (Vec<(String, Example)>, String) {
    let mut examples: Vec<(String, Example)> = Vec::new();
    let mut text = String::new();
    let mut is_in_console = false;
    for line in page.split_inclusive('\n') {
        if line.starts_with("```") {
            is_in_console = line == "```console\n";
            text += line;
        } else if !is_in_console {
            text += line;
        } else if let Some(command) = line.strip_prefix("$ ") {
            let example = Example { command: command.trim_end().to_owned(), output: String::new() };
            examples.push((std::mem::take(&mut text), example));
        } else {
            examples.last_mut().expect("a console block starts with a command").1.output += line;
        }
    }
    (examples, text)
}

/// Runs a command in the folder where the last one ended, and returns all that it printed.
#[track_caller]
fn type_in(machine: &Machine, command: &str) -> String {
    let script = format!("exec 2>&1; cd \"$(cat \"$0\")\" && {command} && pwd >\"$0\"");
    let finished = machine.program("sh").args(["-c", &script]).arg(machine.root.join("folder")).run();
    assert_eq!(finished.code, Some(0), "{command}\n{}", finished.stdout);
    // The scratch paths, as a reader would have them.
    let output = finished
        .stdout
        .replace(&format!("ABOARD_HOME={} ", machine.aboard_home.display()), "")
        .replace(machine.bin.to_str().unwrap(), "~/.local/bin")
        .replace(machine.home.to_str().unwrap(), "~");
    // Only the scratch paths made this line long enough to wrap.
    let output = Regex::new(r"aboard hook\n +").unwrap().replace_all(&output, "aboard hook ");
    output.lines().map(|line| format!("{}\n", line.trim_end())).collect()
}

fn without_what_varies(output: &str) -> String {
    let mut output = output.to_owned();
    for (pattern, name) in VARYING {
        output = Regex::new(pattern).unwrap().replace_all(&output, *name).into_owned();
    }
    output
}

/// Scripts a turn that `cue` starts. The gate is reached once its commands have run.
fn turn(agent: &Harness, cue: &str, commands: &[&str], last_words: &str) -> Gate {
    let end = Gate::default();
    end.open();
    let commands = commands.iter().map(|command| Step::shell(*command));
    agent.model.when(cue, commands.chain([Step::say(last_words).behind(&end)]));
    end
}

/// Scripts both models. Returns the start of each command that sets them working, with the end of that work.
fn script(claude: &Harness, codex: &Harness) -> BTreeMap<&'static str, Gate> {
    let asking_the_person = [
        "aboard task claim T-1",
        "aboard ask --task T-1 'What should it do with no name?' 'Greet the world' 'Fail with an error'",
    ];
    let asked = turn(codex, "Your task is T-1.", &asking_the_person, "I am waiting for an answer.");

    let asking_codex =
        ["aboard task claim T-2", "aboard say --to @codex-t1 --expect-reply 'How will greet.sh take the name?'"];
    turn(claude, "Your task is T-2.", &asking_codex, "I have asked codex-t1.");
    codex.model.on_message(|message| {
        let reply = format!("aboard say --reply {} 'As its first argument.'", message.seq);
        if message.body.starts_with("How will") { vec![Step::shell(reply)] } else { Vec::new() }
    });
    let describing = [
        "echo 'Run: sh greet.sh NAME' > README.md",
        "git add README.md",
        "git commit -m 'Describe greet.sh'",
        "aboard task done T-2 'README.md shows how to run it.'",
    ];
    let described = turn(claude, "As its first argument.", &describing, "I have reported T-2.");

    let greeting = [
        r#"echo 'echo "Hello, ${1:-world}"' > greet.sh"#,
        "git commit -am 'Greet by name'",
        "aboard task done T-1 'It greets its first argument, or the world.'",
    ];
    let greeted = turn(codex, "Keep it friendly.", &greeting, "I have reported T-1.");

    let correcting = [
        "echo 'With no NAME, it greets the world.' >> README.md",
        "git commit -am 'Describe the default'",
        "aboard task done T-2 'It now gives the default too.'",
    ];
    let corrected = turn(claude, "Say what happens with no name.", &correcting, "I have reported T-2 again.");

    BTreeMap::from([
        ("aboard start T-1", asked),
        ("aboard start T-2", described),
        ("aboard answer", greeted),
        ("aboard task reject", corrected),
    ])
}

#[track_caller]
fn wait_for_idle_agents(machine: &Machine) {
    until("every agent to be idle", || {
        let listed = machine.ok(&["agents"]);
        listed["agents"].as_array().unwrap().iter().all(|agent| agent["presence"] == "idle")
    });
}

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn the_tutorials_commands_print_what_it_shows() {
    let mut machine = Machine::on_sqlite();
    machine.project = machine.home.join("greeter");
    let machine = &machine;
    fs::create_dir(&machine.project).unwrap();
    machine.write(machine.root.join("folder"), machine.home.to_str().unwrap());
    machine.write(".gitconfig", "[user]\nname = Alex\nemail = a@example.org\n");
    tools::link(machine, "tmux", "tmux");
    machine.set("TMUX_TMPDIR", &machine.tmp);
    let [claude, codex] = &[Kind::Claude, Kind::Codex].map(|kind| Harness::install(machine, kind));
    let mut work = script(claude, codex);

    let (examples, ending) = parse(&fs::read_to_string(root().join(PAGE)).unwrap());
    let is_updating = env::var_os("UPDATE_DOCS").is_some();
    let mut renewed = String::new();
    for (text, Example { command, output: shown }) in examples {
        let printed = type_in(machine, &command);
        assert!(
            is_updating || without_what_varies(&printed) == without_what_varies(&shown),
            "{PAGE} is out of date, and UPDATE_DOCS=1 renews it. `{command}` printed:\n{printed}and not:\n{shown}"
        );
        renewed += &format!("{text}$ {command}\n{printed}");

        // Here the page has its reader trust Codex's hooks.
        if command.starts_with("aboard init") {
            codex.prepare();
        }
        for (_, end) in work.extract_if(.., |start, _| command.starts_with(start)) {
            end.wait_reached();
            wait_for_idle_agents(machine);
        }
    }
    assert!(work.is_empty(), "the page never runs {:?}", work.keys());
    if is_updating {
        fs::write(root().join(PAGE), renewed + &ending).unwrap();
    }
}
