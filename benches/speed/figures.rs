//! Taking the figures of several sides alternately, so that every side meets the same noise.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use sysinfo::{Pid, ProcessesToUpdate, System};

/// The median of each side's measure. Each round begins with another side.
pub fn medians<const N: usize>(rounds: usize, sides: [&mut dyn FnMut() -> f64; N]) -> [f64; N] {
    let mut samples = [(); N].map(|()| Vec::new());
    for round in 0..rounds {
        for side in (0..N).map(|place| (place + round) % N) {
            samples[side].push(sides[side]());
        }
    }
    samples.map(|side| quantile(side, 0.5))
}

pub fn quantile(mut samples: Vec<f64>, share: f64) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[((samples.len() - 1) as f64 * share).round() as usize]
}

pub fn compare(what: &str, unit: &str, [ours, theirs]: [f64; 2]) {
    println!("{what}: {ours:.2} against {theirs:.2} {unit}, {:.2} times", ours / theirs);
}

pub fn ms_since(began: Instant) -> f64 {
    began.elapsed().as_secs_f64() * 1000.0
}

/// Starts a process on pipes, and gives it all its input.
pub fn start(command: &mut Command, input: &str) -> Child {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A process that reads nothing may have ended.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child
}

/// Milliseconds from the start of a process, which must succeed, to its end.
pub fn timed(command: &mut Command, input: &str) -> f64 {
    let began = Instant::now();
    let output = start(command, input).wait_with_output().unwrap();
    let took = ms_since(began);
    assert!(output.status.success(), "{command:?}: {output:?}");
    took
}

/// The largest that the resident set has been. Only Linux says.
pub fn peak_mib(pid: u32) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM:")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
}

/// The resident set, with the program's own pages.
pub fn resident_mib(pid: u32) -> f64 {
    let mut system = System::new().unwrap();
    let pid = Pid::from_u32(pid);
    system.refresh_processes(ProcessesToUpdate::Some(&[pid]), true);
    system.process(pid).unwrap().memory() as f64 / f64::from(1 << 20)
}
