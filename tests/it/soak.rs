//! Each real harness through many seeded rounds of posts, Esc, model errors and typing: never deaf, nothing twice.
//!
//! `SOAK_ROUNDS` and `SOAK_SEED` change the run.

use std::time::{Duration, Instant};

use fastrand::Rng;

use crate::live::harness::{Harness, Kind};
use crate::live::long_command::LongCommand;
use crate::live::model::{Gate, Step};
use crate::live::played_by;
use crate::machine::Machine;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().expect("a whole number"))
}

played_by!(random_rounds: claude, codex, omp, opencode);
fn random_rounds(machine: &Machine, kind: Kind) {
    machine.set("ABOARD_POSTS_PER_MINUTE", "0");
    let rounds = setting("SOAK_ROUNDS", 1_000);
    let seed = setting("SOAK_SEED", 1);
    let began = Instant::now();
    let mut soak = Soak { agent: Harness::seated(machine, kind), kind, random: Rng::with_seed(seed), sent: Vec::new() };
    for round in 1..=rounds {
        let first = soak.sent.len();
        soak.play(round);
        for seq in &soak.sent[first..] {
            soak.agent.wait_received(*seq);
        }
        soak.assert_each_once(round);
        // Half the time the next round starts while this turn is still ending.
        if soak.random.bool() {
            soak.agent.wait_idle();
        }
    }
    let messages = soak.sent.len();
    let took = began.elapsed();
    println!("{kind:?}: {rounds} rounds with seed {seed}, {messages} messages, each once, in {took:.0?}");
}

struct Soak<'m> {
    agent: Harness<'m>,
    kind: Kind,
    random: Rng,
    sent: Vec<u64>,
}

impl Soak<'_> {
    fn post(&mut self, body: &str) {
        let agent = &self.agent;
        self.sent.push(if self.random.bool() { agent.tell(body) } else { agent.hear(&["--to", &agent.name, body]) });
    }

    /// Starts a turn with a message, and returns while the model holds its answer.
    fn wake_and_hold(&mut self, cue: &str, answer: Step) -> Gate {
        let gate = Gate::default();
        self.agent.model.when(cue, [answer.behind(&gate)]);
        self.post(cue);
        gate.wait_reached();
        gate
    }

    fn play(&mut self, round: u64) {
        let [first, second, typed] = ["First", "Second", "Typed"].map(|word| format!("{word} of round {round}."));
        match self.random.u8(..20) {
            0..5 => self.post(&first),
            // The second lands at a random moment round the turn's end.
            5..11 => {
                let answer = Step::say("ok").after(Duration::from_millis(self.random.u64(..120)));
                self.wake_and_hold(&first, answer).open();
                self.post(&second);
            }
            11..13 => {
                let gate = self.wake_and_hold(&first, Step::say("Too late"));
                let posts_before = self.random.bool();
                posts_before.then(|| self.post(&second));
                self.agent.interrupt(&gate);
                (!posts_before).then(|| self.post(&second));
            }
            13..15 => {
                self.wake_and_hold(&first, Step::fail(self.kind.fatal_status())).open();
                self.post(&second);
            }
            15..17 => {
                let gate = self.wake_and_hold(&first, Step::say("ok"));
                self.agent.prompt(&typed);
                self.post(&second);
                gate.open();
                self.agent.model.wait_for(&typed);
            }
            // The prompt and the wake race for one idle session.
            17 => {
                self.agent.draft(&typed);
                self.post(&first);
                self.agent.submit(&typed);
                self.agent.model.wait_for(&typed);
            }
            18 => {
                self.sent.push(self.agent.hear(&[&first]));
                self.post(&second);
            }
            _ => {
                let command = LongCommand::new(self.agent.machine);
                self.wake_and_hold(&first, command.step()).open();
                command.wait_running();
                self.post(&second);
                command.finish();
            }
        }
    }

    fn assert_each_once(&self, round: u64) {
        let mut shown: Vec<u64> = self.agent.model.latest().messages().map(|message| message.seq).collect();
        shown.sort_unstable();
        let odd: Vec<_> = shown.iter().zip(&self.sent).filter(|(shown, sent)| shown != sent).take(3).collect();
        if shown != self.sent {
            // A failure takes an hour to reach, and the scratch home goes with the test.
            let log = std::fs::read_to_string(self.agent.machine.aboard_home.join("state/daemon.log")).unwrap();
            let lines: Vec<&str> = log.lines().collect();
            let log_end = lines[lines.len().saturating_sub(60)..].join("\n");
            let counts = format!("{} shown of {} sent", shown.len(), self.sent.len());
            panic!("round {round}: {counts}; {odd:?}\n{:?}\n{log_end}", self.agent.model.latest());
        }
    }
}
