//! The daemon and the server run short of descriptors, stick, die and are stopped, and nothing goes unseen.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::session::{Session, Waiter, numbers, say};
use crate::board::http::Api;
use crate::machine::{Machine, Run, until};

/// The promise is one second. This leaves a busy machine room, and is still less than any wait that it rules out.
const UNSEATED_HOOK_LIMIT: Duration = Duration::from_secs(4);

pub fn pid_of(machine: &Machine, part: &str) -> Pid {
    let pid = until(&format!("the {part} to run"), || machine.ok(&["status"])[part]["pid"].as_i64());
    Pid::from_raw(pid as i32).unwrap()
}

pub fn tell(machine: &Machine, body: &str) -> u64 {
    say(machine, &["--as", "peer", "--to", "claude", body])
}

/// A session shows as idle before its first turn too, so only the end of a turn proves that its hook has arrived.
pub fn park(session: &Session) -> Waiter {
    session.begin_turn();
    session.stop()
}

/// The codes of the warnings and errors in what `doctor --json` printed.
pub fn faults(diagnosis: &Value) -> Vec<String> {
    let checks = diagnosis["checks"].as_array().unwrap().iter();
    let faults = checks.filter(|check| check["level"] == "error" || check["level"] == "warning");
    faults.map(|check| check["code"].as_str().unwrap().to_owned()).collect()
}

pub fn doctor_finds(machine: &Machine, code: &str) -> bool {
    faults(&machine.run(&["doctor", "--json"]).json()).iter().any(|found| found == code)
}

#[track_caller]
fn shell(machine: &Machine, script: &str) -> String {
    let finished = machine.program("sh").args(["-c", script]).run();
    assert_eq!(finished.code, Some(0), "{finished:#?}");
    finished.stdout
}

#[test]
fn every_session_wakes_under_a_soft_limit_lower_than_their_number() {
    let machine = Machine::new();
    shell(&machine, "ulimit -Sn 32 && aboard daemon start");
    let line = machine.seat(&["peer"]);
    let sessions: Vec<Session> = (0..34).map(|number| Session::open(&machine, &format!("session-{number}"))).collect();
    for session in &sessions {
        session.command(&["join", &line]).ok();
    }
    let waiters: Vec<_> = sessions.iter().map(|session| session.start_hook("stop", "Stop")).collect();
    until("all to be idle", || {
        let agents = machine.ok(&["agents"])["agents"].take();
        agents.as_array().unwrap().iter().filter(|agent| agent["presence"] == "idle").count() == sessions.len()
    });

    let seq = say(&machine, &["--me", "Everybody up"]);
    for waiter in waiters {
        assert_eq!(numbers(&waiter.wake()), [seq]);
    }
}

#[test]
fn at_its_hard_limit_the_daemon_turns_hooks_away_and_takes_nobody_for_dead() {
    let machine = Machine::new();
    shell(&machine, "ulimit -n 64 && aboard daemon start");
    let daemon = pid_of(&machine, "daemon");
    let session = Session::seated(&machine);
    let waiter = park(&session);
    let late = Session::open(&machine, "late");
    let connect = |_| UnixStream::connect(machine.aboard_home.join("state/daemon.sock")).unwrap();

    let some: Vec<_> = (0..30).map(connect).collect();
    let (code, complaint) = late.start_hook("stop", "Stop").end();
    assert!(code == Some(0) && complaint.contains("too_many_open_files"), "{complaint}");
    assert!(doctor_finds(&machine, "too_many_open_files"));

    // The daemon looks its sessions' processes up every two seconds, and fails to take a call ten times a second.
    let all_the_rest: Vec<_> = (0..40).map(connect).collect();
    until("a look for dead sessions with no descriptor free", || {
        let log = fs::read_to_string(machine.aboard_home.join("state/daemon.log")).unwrap();
        log.matches("cannot take a call").count() > 25
    });
    drop((some, all_the_rest));
    let seq = tell(&machine, "Still alive?");
    assert_eq!(numbers(&waiter.wake()), [seq]);
    assert_eq!(pid_of(&machine, "daemon"), daemon);
}

#[test]
fn a_stuck_daemon_delays_no_unseated_session_and_is_replaced_with_no_hook_asking() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let waiter = park(&session);
    let bystander = Session::open(&machine, "bystander");
    let stuck = pid_of(&machine, "daemon");
    kill_process(stuck, Signal::STOP).unwrap();

    let began = Instant::now();
    assert_eq!(bystander.boundary(), "");
    assert!(began.elapsed() < UNSEATED_HOOK_LIMIT, "{:?}", began.elapsed());

    let seq = tell(&machine, "Anybody there?");
    assert_eq!(numbers(&waiter.wake()), [seq]);
    assert_ne!(pid_of(&machine, "daemon"), stuck);
}

#[test]
fn a_daemon_that_cannot_be_started_delays_no_unseated_session() {
    let machine = Machine::new();
    let turn = File::open(machine.write(machine.aboard_home.join("state/daemon.turn"), "")).unwrap();
    turn.lock().unwrap();

    let began = Instant::now();
    let session = Session::open(&machine, "bystander");
    assert!(began.elapsed() < UNSEATED_HOOK_LIMIT, "{:?}", began.elapsed());
    let began = Instant::now();
    session.clear("next");
    assert!(began.elapsed() < 2 * UNSEATED_HOOK_LIMIT, "{:?}", began.elapsed());
}

#[test]
fn a_stuck_local_server_is_replaced_by_the_command_that_waits_for_it() {
    let machine = Machine::new();
    machine.seat(&["peer"]);
    let stuck = pid_of(&machine, "server");
    kill_process(stuck, Signal::STOP).unwrap();

    let posted = machine.run(&["say", "--as", "peer", "Once", "--json"]);

    assert!(posted.code == Some(0) && posted.stderr.contains("Waiting for the local server"), "{posted:#?}");
    assert_ne!(pid_of(&machine, "server"), stuck);
    assert_eq!(machine.ok(&["read"])["messages"].as_array().unwrap().len(), 1);
}

#[test]
fn down_ends_a_daemon_that_is_being_restarted() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    for _ in 0..8 {
        let waiter = park(&session);
        kill_process(pid_of(&machine, "daemon"), Signal::KILL).unwrap();
        assert_eq!(machine.ok(&["down"])["daemon"]["running"], false);
        assert_eq!(waiter.end(), (Some(0), String::new()));
        until("only the harness to be left", || machine.processes().len() == 1);
    }
}

/// A hook as pi's script runs it. This test's process stands in for pi.
fn scripts_hook(machine: &Machine, event: &str, session: &str) -> (std::process::Command, String) {
    let input = json!({"session_id": session, "pid": std::process::id()});
    (machine.command(&["hook", "pi", event]), input.to_string())
}

fn run_scripts_hook(machine: &Machine, event: &str, session: &str) {
    let (mut hook, input) = scripts_hook(machine, event, session);
    assert_eq!(hook.run_with_input(input).stderr, "");
}

fn in_scripts_session(machine: &Machine, session: &str, args: &[&str]) -> Value {
    machine.command(args).env("ABOARD_SESSION", format!("pi:{}:{session}", std::process::id())).ok()
}

fn with_a_scripts_session() -> Machine {
    let machine = crate::board::board_with(&["peer"]);
    machine.ok(&["init", "--yes", "--harness", "pi"]);
    run_scripts_hook(&machine, "session-start", "first");
    in_scripts_session(&machine, "first", &["join", "--board", "general"]);
    machine
}

#[test]
#[cfg(target_os = "linux")]
fn a_scripts_waiting_hook_outlasts_down_without_undoing_it_and_ends_with_uninstall() {
    let machine = with_a_scripts_session();
    let wait = || {
        let (mut hook, input) = scripts_hook(&machine, "wait", "first");
        let mut waiter = hook.stdin(std::process::Stdio::piped()).stdout(std::process::Stdio::piped()).spawn().unwrap();
        waiter.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        // It has no socket until it calls the daemon.
        until("the hook to call", || has_socket(waiter.id()));
        waiter
    };
    let waiter = wait();
    machine.ok(&["down"]);
    until("the hook to hang up", || !has_socket(waiter.id()));
    assert_eq!(machine.ok(&["status"])["daemon"]["running"], false);
    let seq = say(&machine, &["--me", "--to", "pi", "Still there?"]);
    assert_eq!(numbers(&String::from_utf8(waiter.wait_with_output().unwrap().stdout).unwrap()), [seq]);

    let waiter = wait();
    machine.ok(&["uninstall", "--data", "--yes"]);
    assert_eq!(waiter.wait_with_output().unwrap().stdout, b"");
    assert_eq!(machine.ok(&["status"])["daemon"]["running"], false);
}

#[cfg(target_os = "linux")]
fn has_socket(pid: u32) -> bool {
    let files = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    files.filter_map(|file| file.path().read_link().ok()).any(|it| it.to_string_lossy().starts_with("socket:"))
}

#[test]
fn a_session_that_ends_while_no_daemon_runs_gives_up_its_seat_though_its_process_lives_on() {
    let machine = with_a_scripts_session();
    machine.ok(&["down"]);
    run_scripts_hook(&machine, "end", "first");
    assert_eq!(machine.ok(&["status"])["daemon"]["running"], false);
    run_scripts_hook(&machine, "session-start", "second");
    in_scripts_session(&machine, "second", &["resume", "pi"]);
}

#[test]
fn up_waits_for_a_server_that_is_ending_and_starts_another() {
    let machine = Machine::new();
    let key = machine.ok(&["keys", "create", "test"])["key"]["secret"].take();
    let ending = machine.ok(&["status"])["server"].take();
    let address = ending["url"].as_str().unwrap().trim_start_matches("http://");
    // A request that never finishes keeps the server for as long as it allows one.
    let mut unfinished = TcpStream::connect(address).unwrap();
    let headers =
        format!("Authorization: Bearer {}\r\nExpect: 100-continue\r\nContent-Length: 9", key.as_str().unwrap());
    write!(unfinished, "POST /v1/boards HTTP/1.1\r\nHost: localhost\r\n{headers}\r\n\r\n").unwrap();
    unfinished.read_exact(&mut [0; "HTTP/1.1 100".len()]).unwrap();
    kill_process(pid_of(&machine, "server"), Signal::TERM).unwrap();
    until("its port to close", || TcpStream::connect(address).is_err());

    let started = machine.ok(&["up"])["server"].take();

    assert!(started["running"] == true && started["pid"] != ending["pid"], "{started}");
    assert_eq!(Api::anonymous(&machine).get("/healthz")["ok"], true);
}

#[test]
fn up_replaces_a_daemon_that_does_not_answer() {
    let machine = Machine::new();
    let stuck = machine.ok(&["up"])["daemon"]["pid"].take();
    kill_process(pid_of(&machine, "daemon"), Signal::STOP).unwrap();
    let started = machine.ok(&["up"])["daemon"].take();
    assert!(started["running"] == true && started["pid"] != stuck, "{started}");
}

#[test]
fn background_processes_keep_none_of_their_starters_descriptors() {
    let payload = json!({"session_id": "one", "hook_event_name": "SessionStart"});
    let hook = format!("echo '{payload}' | CLAUDE_CODE_SESSION_ID=one aboard hook claude-code session-start");
    for starter in ["aboard up", &hook] {
        let machine = Machine::new();
        let lock = File::open(machine.write("script.lock", "")).unwrap();
        lock.lock().unwrap();

        // The substitution ends only once nothing holds its pipe, which is descriptor 3. Descriptor 9 is the lock.
        let script = format!("exec 9<&0; x=$({{ {starter}; }} 3>&1 </dev/null >/dev/null)");
        let mut shell = machine.program("sh").args(["-c", &script]).stdin(lock).spawn().unwrap();
        assert!(until("the script to end", || shell.try_wait().unwrap()).success());

        pid_of(&machine, "daemon");
        until("the script's lock to be free", || {
            File::open(machine.home.join("script.lock")).unwrap().try_lock().is_ok()
        });
    }
}

#[test]
fn doctor_sees_a_disk_that_takes_no_more() {
    let machine = Machine::new();
    machine.ok(&["up"]);
    assert!(!doctor_finds(&machine, "disk_full"));
    // A limit on the size of files needs no privilege, as a small disk would.
    let diagnosis = shell(&machine, "trap '' XFSZ; ulimit -f 1; aboard doctor --json || true");
    assert!(faults(&serde_json::from_str(&diagnosis).unwrap()).contains(&"disk_full".to_owned()), "{diagnosis}");
}

#[test]
fn half_an_emoji_in_a_hooks_input_loses_no_delivery() {
    let machine = Machine::new();
    let session = Session::seated(&machine);
    let seq = say(&machine, &["--as", "peer", "For your next turn"]);
    let payload = session.payload("UserPromptSubmit", "HALF").replace("HALF", r"cut \ud83d");
    let mut tries = 0;
    until("the prompt to bring the message", || {
        // The daemon may not have heard of the message yet, and only a turn's first prompt is given mail.
        tries += 1;
        let payload = payload.replace("turn-", &format!("try-{tries}-"));
        let finished = session.command(&["hook", "claude-code", "prompt"]).run_with_input(&payload);
        assert_eq!(finished.stderr, "");
        finished.stdout.contains(&format!(r#"seq=\"{seq}\""#))
    });
}

/// With no memory left for a thread's stack, the daemon panics as it takes more calls than it has threads for.
#[test]
#[cfg(target_os = "linux")]
fn a_daemon_that_panics_in_one_thread_ends_and_is_replaced() {
    use rustix::process::{Resource, Rlimit, prlimit};

    let machine = Machine::new();
    let session = Session::seated(&machine);
    let waiter = park(&session);
    let daemon = pid_of(&machine, "daemon");
    let status = fs::read_to_string(format!("/proc/{}/status", daemon.as_raw_nonzero())).unwrap();
    let size = status.lines().find_map(|line| line.strip_prefix("VmSize:")).unwrap();
    let kib_in_use: u64 = size.trim_end_matches("kB").trim().parse().unwrap();
    let limit = Some((kib_in_use + 1024) * 1024);
    prlimit(Some(daemon), Resource::As, Rlimit { current: limit, maximum: limit }).unwrap();

    let mut open_calls = Vec::new();
    until("the daemon to end", || {
        open_calls.extend(UnixStream::connect(machine.aboard_home.join("state/daemon.sock")));
        !machine.processes().contains(&daemon)
    });
    drop(open_calls);

    let log = fs::read_to_string(machine.aboard_home.join("state/daemon.log")).unwrap();
    assert!(log.contains("panicked at"), "{log}");
    let seq = tell(&machine, "After the panic");
    assert_eq!(numbers(&waiter.wake()), [seq]);
}
