//! Whole processes, against hcom's.

use std::thread;
use std::time::{Duration, Instant};

use crate::figures::{compare, medians, ms_since, start, timed};
use crate::hcom::Hcom;
use crate::pretend::{self, Aboard, Tool};

const AGENTS: [&str; 10] = ["alice", "bob", "s0", "s1", "s2", "s3", "s4", "s5", "s6", "s7"];
const POSTS_EACH: usize = 25;
/// How long a hook is given to park, since neither tool says when it has.
const TIME_TO_PARK: Duration = Duration::from_millis(150);

pub fn run() {
    let machine = pretend::machine();
    let ours = Aboard::seat(&machine, &AGENTS);
    let theirs = Hcom::seat(&AGENTS);
    let both =
        |rounds, measure: fn(&dyn Tool) -> f64| medians(rounds, [&mut || measure(&ours), &mut || measure(&theirs)]);
    compare("tool hook", "ms", both(201, hook));
    let nothing = &mut || timed(&mut machine.program("/usr/bin/true"), "");
    compare("tool hook, against /bin/true", "ms", medians(201, [&mut || hook(&ours), nothing]));
    compare("say", "ms", both(201, say));
    compare("send to a parked hook's exit", "ms", both(41, wake));
    compare("8 senders", "posts a second", both(5, rate));
}

pub fn hook(tool: &dyn Tool) -> f64 {
    let (mut command, input) = tool.tool_hook();
    timed(&mut command, &input)
}

pub fn say(tool: &dyn Tool) -> f64 {
    timed(tool.send("alice", "bob").arg("x".repeat(200)), "")
}

fn wake(tool: &dyn Tool) -> f64 {
    let (mut command, input) = tool.stop_hook();
    let word = format!("wake-{}", fastrand::u64(..));
    let waiter = start(&mut command, &input);
    thread::sleep(TIME_TO_PARK);
    let began = Instant::now();
    let sender = start(tool.send("alice", "carol").arg(&word), "");
    let output = waiter.wait_with_output().unwrap();
    let took = ms_since(began);
    assert!(sender.wait_with_output().unwrap().status.success());
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(text.contains(&word), "the hook ended without the message: {text}");
    tool.take_turn(&text);
    took
}

/// Posts a second from eight senders at once. A post that fails does not count.
fn rate(tool: &dyn Tool) -> f64 {
    let batches: Vec<Vec<_>> =
        AGENTS[2..].iter().map(|name| (0..POSTS_EACH).map(|_| tool.send(name, "bob")).collect()).collect();
    let began = Instant::now();
    let send = |mut command: std::process::Command| {
        usize::from(command.arg(format!("post-{}", fastrand::u64(..))).output().unwrap().status.success())
    };
    let senders: Vec<_> =
        batches.into_iter().map(|batch| thread::spawn(move || batch.into_iter().map(send).sum::<usize>())).collect();
    senders.into_iter().map(|sender| sender.join().unwrap()).sum::<usize>() as f64 / began.elapsed().as_secs_f64()
}
