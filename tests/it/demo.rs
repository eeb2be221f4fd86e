//! Records Claude Code and Codex talking on a board, for `scripts/record-demo`. The harnesses are real, and the model
//! is scripted. It pauses so that a viewer can read, which is why no suite runs it.

use std::process::Stdio;
use std::time::{Duration, Instant};
use std::{env, fs};

use serde_json::json;

use crate::live::agent::init;
use crate::live::harness::{Harness, Kind};
use crate::live::model::Step;
use crate::live::process::Background;
use crate::live::tools;
use crate::machine::{Machine, Run, poll, until};
use crate::starting::make_repository;

const PANE_COLUMNS: usize = 62;
const PANE_ROWS: usize = 28;
/// The tmux sessions, from left to right, and the heading of each.
const PANES: [(&str, &str); 2] = [("claude", "Claude Code"), ("codex", "Codex")];
const LABEL: &str = "real harness, scripted model";
const FRAME_INTERVAL: Duration = Duration::from_millis(400);
const THINKING_TIME: Duration = Duration::from_millis(1500);

const PROMPT: &str = "Ask codex if the payment key survives a retry.";
const CONCLUSION: &str =
    "Codex says that it does not, so a retry can charge twice. I will derive the key from the payment's id.";

/// Two terminals, and the frames taken of them so far as asciicast events.
struct Recorder<'m> {
    machine: &'m Machine,
    events: Vec<(Duration, String)>,
    first_frame_at: Option<Instant>,
    _server: Background,
}

impl<'m> Recorder<'m> {
    fn start(machine: &'m Machine) -> Self {
        tools::link(machine, "tmux", "tmux");
        let socket = machine.root.join("tmux");
        let mut server = machine.program("tmux");
        server.args(["-D", "-u", "-f", "/dev/null", "-S"]).arg(&socket).stdout(Stdio::null());
        let server = Background::start(&mut server);
        until("tmux to listen", || socket.exists());
        Self { machine, events: Vec::new(), first_frame_at: None, _server: server }
    }

    fn tmux(&self, args: &[&str]) -> String {
        let socket = self.machine.root.join("tmux");
        let finished = self.machine.program("tmux").args(["-u", "-N", "-S"]).arg(socket).args(args).run();
        assert_eq!(finished.code, Some(0), "tmux {args:?}: {finished:?}");
        finished.stdout
    }

    fn open(&self, pane: &str, command: &[&str]) {
        let [columns, rows] = [PANE_COLUMNS, PANE_ROWS].map(|size| size.to_string());
        let session = ["new-session", "-d", "-s", pane, "-x", &columns, "-y", &rows];
        let without_tmux = ["env", "-u", "TMUX", "-u", "TMUX_PANE", "-u", "TERM_PROGRAM", "TERM=xterm-256color"];
        self.tmux(&[&session[..], &without_tmux, command].concat());
    }

    /// Whether the pane shows this text, however it is wrapped.
    fn shows(&self, pane: &str, text: &str) -> bool {
        let screen = self.tmux(&["capture-pane", "-p", "-t", pane]);
        screen.split_whitespace().collect::<Vec<_>>().join(" ").contains(text)
    }

    fn paste(&self, pane: &str, text: &str) {
        self.tmux(&["set-buffer", text, ";", "paste-buffer", "-p", "-d", "-t", pane]);
    }

    /// Takes a frame, unless the last one is too recent or is the same.
    fn take_frame(&mut self) {
        let at = self.first_frame_at.get_or_insert_with(Instant::now).elapsed();
        if self.events.last().is_some_and(|(last_at, _)| at < *last_at + FRAME_INTERVAL) {
            return;
        }
        let mut frame = "\x1b[?25l\x1b[0m\x1b[2J".to_owned();
        for (index, (pane, heading)) in PANES.iter().enumerate() {
            let column = 1 + index * (PANE_COLUMNS + 3);
            let heading = format!("{heading} ({LABEL})");
            frame += &format!("\x1b[1;{column}H\x1b[0;38;5;231;48;5;25m{heading:PANE_COLUMNS$}\x1b[0m");
            for (row, line) in self.tmux(&["capture-pane", "-p", "-e", "-t", pane]).lines().enumerate() {
                frame += &format!("\x1b[{};{column}H{line}", row + 2);
            }
        }
        if self.events.last().is_none_or(|(_, last)| *last != frame) {
            self.events.push((at, frame));
        }
    }

    fn record_for(&mut self, time: Duration) {
        poll(time, || {
            self.take_frame();
            false
        });
    }

    /// The recording in asciicast 2. It stays on the last frame for a while before it repeats.
    fn into_cast(self) -> String {
        // Without spare columns, a line that a font draws too wide shows at the edge of the next frame.
        let header = json!({"version": 2, "width": 2 * PANE_COLUMNS + 5, "height": PANE_ROWS + 1});
        let mut cast = format!("{header}\n");
        for (at, frame) in &self.events {
            cast += &format!("{}\n", json!([at.as_secs_f64(), "o", frame]));
        }
        let (last_at, _) = self.events.last().unwrap();
        cast + &format!("{}\n", json!([last_at.as_secs_f64() + 8.0, "o", "\x1b[0m"]))
    }
}

fn script(claude: &Harness, codex: &Harness) {
    let slowly = |step: Step| step.after(THINKING_TIME);
    let question = "aboard say --to @codex --expect-reply 'Does the key survive a retry?'";
    claude.model.when(PROMPT, [Step::shell(question), Step::say("I have asked. The answer will wake me.")].map(slowly));
    codex.model.on_message(move |message| {
        let reply = format!("aboard say --reply {} 'No. charge() makes a new key for each attempt.'", message.seq);
        [Step::shell(reply), Step::say("I have told claude: no, charge() makes a new key each time.")]
            .map(slowly)
            .into()
    });
    claude.model.when("makes a new key", [slowly(Step::say(CONCLUSION))]);
}

#[test]
#[ignore = "makes the README's recording: run scripts/record-demo"]
fn two_harnesses_talk() {
    let cast_file = env::var_os("DEMO_CAST").expect("scripts/record-demo names the file to write");
    let mut machine = Machine::on_sqlite();
    // Both harnesses show their folder, and shorten one that is in the home to `~`.
    machine.project = machine.home.join("payments");
    let machine = &machine;
    fs::create_dir(&machine.project).unwrap();
    make_repository(machine);
    let [claude, codex] = &[Kind::Claude, Kind::Codex].map(|kind| Harness::install(machine, kind));
    init(machine);
    codex.prepare();
    machine.ok(&["board", "new", "payments"]);

    let mut recorder = Recorder::start(machine);
    recorder.open("claude", &["claude", "--permission-mode", "default"]);
    recorder.open("codex", &["codex"]);
    for (agent, sign_of_start) in [(claude, "for shortcuts"), (codex, "mock-model")] {
        let prompt = "Join the board payments.";
        agent.model.when(prompt, [Step::shell("aboard join --board payments"), Step::say("I am on the board.")]);
        until("the harness to start", || recorder.shows(&agent.name, sign_of_start));
        recorder.paste(&agent.name, prompt);
        until("the harness to join", || {
            recorder.tmux(&["send-keys", "-t", &agent.name, "Enter"]);
            poll(Duration::from_secs(1), || recorder.shows(&agent.name, "I am on the board."))
        });
        agent.wait_idle();
    }

    script(claude, codex);
    recorder.record_for(Duration::from_secs(1));
    for word in PROMPT.split_inclusive(' ') {
        recorder.paste("claude", word);
        recorder.record_for(Duration::from_millis(200));
    }
    recorder.tmux(&["send-keys", "-t", "claude", "Enter"]);
    until("Claude Code to conclude", || {
        recorder.take_frame();
        recorder.shows("claude", CONCLUSION)
    });
    recorder.record_for(Duration::from_secs(2));

    let cast = recorder.into_cast();
    fs::write(cast_file, &cast).unwrap();
    // Its start, since a line may wrap in the middle of a path.
    assert!(!cast.contains("/tmp"), "the recording shows a scratch path");
}
