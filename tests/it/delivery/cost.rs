//! What a session pays for being on a board, in counts and never in time.

use std::fs;

use super::session::{Session, say};
use crate::live::tools;
use crate::machine::{Machine, Run};

#[test]
fn a_message_costs_under_350_bytes_of_context_and_a_turn_without_one_none() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.prompt("Carry on.");
    let mut waiter = session.stop();
    let mut question = 0;
    for flags in [&["--me"][..], &["--as", "peer"], &["--as", "peer", "--expect-reply"]] {
        question = say(&machine, &[flags, &["--to", "@claude", "?"]].concat());
        let text;
        (text, waiter) = session.woken(waiter);
        println!("{flags:?}: {} bytes", text.len() - 1);
        assert!(text.len() - 1 < 350, "{text}");
    }
    session.wait_presence("idle");
    say(&machine, &["--as", "claude", "--to", "@peer", "--reply", &question.to_string(), "Yes."]);
    let added = [session.prompt("Go on."), session.hook("pre-tool", "PreToolUse", ""), session.boundary()];
    assert_eq!(added, ["", "", ""]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_hook_does_not_hold_a_tools_output() {
    use std::io::Write;
    use std::process::Stdio;

    let machine = Machine::new();
    let session = Session::seated(&machine);
    session.prompt("Carry on.");
    say(&machine, &["--me", "--to", "@claude", "Mind the gap"]);
    let mut hook = session.command(&["hook", "claude-code", "tool"]);
    let mut hook = hook.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = hook.stdin.take().unwrap();
    let resident_kib = || {
        let status = fs::read_to_string(format!("/proc/{}/status", hook.id())).unwrap();
        let line = status.lines().find(|line| line.starts_with("RssAnon:")).unwrap();
        line.split_whitespace().nth(1).unwrap().parse::<u32>().unwrap()
    };
    // The output ends in half a character, as JavaScript cuts one.
    write!(input, r#"{{"tool_response": "{}\ud83d", "#, "x".repeat(16 << 20)).unwrap();
    assert!(resident_kib() < 10 << 10, "{} KiB", resident_kib());
    input.write_all(&session.payload("PostToolBatch", "").as_bytes()[1..]).unwrap();
    drop(input);
    assert!(String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap().contains("Mind the gap"));
}

#[test]
#[ignore = "needs strace: run make test"]
fn an_idle_hook_makes_one_call_to_the_daemon_and_opens_no_file() {
    let machine = Machine::new();
    tools::link(&machine, "strace", "strace");
    let session = Session::seated(&machine);
    session.prompt("Carry on.");
    let hook = session.command(&["hook", "claude-code", "tool"]);
    let log = machine.tmp.join("calls");
    let mut traced = machine.program("strace");
    traced.args(["-f", "-qq", "-o"]).arg(&log).arg(hook.get_program()).args(hook.get_args());
    traced.envs(hook.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let finished = traced.run_with_input(session.payload("PostToolBatch", ""));
    assert_eq!((finished.code, &*finished.stdout, &*finished.stderr), (Some(0), "", ""));

    // What comes before it reads its input is the loader's and the runtime's.
    let log = fs::read_to_string(log).unwrap();
    let own = log.lines().skip_while(|line| !line.contains("read(0,"));
    let calls: Vec<&str> = own.filter_map(|line| line.split_once('(')?.0.split_whitespace().last()).collect();
    let count = |start: &str| calls.iter().filter(|call| call.starts_with(start)).count();
    assert_eq!([count("connect"), count("open"), count("clone"), count("fsync")], [1, 0, 0, 0], "{calls:?}");
    assert!(calls.len() <= 25, "{calls:?}");
    println!("{} calls", calls.len());
}
