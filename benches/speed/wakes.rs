//! From the start of `say` to the model's request, against the same harness woken with nothing in between.

use std::thread;
use std::time::{Duration, Instant};

use crate::bare;
use crate::figures::{compare, medians};
use crate::live::harness::{Harness, Kind};
use crate::live::model::Step;
use crate::machine::Machine;

/// For the turn before to be drawn and written down.
const SETTLE: Duration = Duration::from_millis(400);

pub fn run() {
    for kind in Kind::IN_TERMINALS {
        let machines = [Machine::on_sqlite(), Machine::on_sqlite()];
        let seated = Harness::seated(&machines[0], kind);
        let (plain, mut wake_plain) = bare::start(&machines[1], kind);
        let mut tell = |text: &str| {
            seated.tell(text);
        };
        let mut both =
            |rounds| medians(rounds, [&mut || time(&seated, &mut tell), &mut || time(&plain, &mut wake_plain)]);
        // The first wakes only warm the harnesses up.
        both(2);
        compare(&format!("{kind:?}"), "ms", both(21));
    }
}

/// The turn uses a tool, so that Claude Code does not count it as a quick wake.
fn time(harness: &Harness, wake: &mut dyn FnMut(&str)) -> f64 {
    let text = format!("Wake {}.", fastrand::u64(..));
    harness.model.when(&text, [Step::shell("echo done")]);
    thread::sleep(SETTLE);
    let began = Instant::now();
    wake(&text);
    let request = harness.model.wait_for(&text);
    harness.model.wait_after(&request);
    (request.at - began).as_secs_f64() * 1000.0
}
