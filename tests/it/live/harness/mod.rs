//! Drives a real harness as a person at its terminal would.

mod claude;
mod codex;
mod codex_server;
mod copilot;
mod gemini;
mod omp;
mod opencode;
mod pi;
mod qwen;

use std::fs;
use std::rc::Rc;
use std::time::Duration;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::model::{Gate, Model, Step};
use super::terminal::Terminal;
use crate::machine::{Machine, TIMEOUT, poll, until};

/// How Claude Code's and Codex's permission prompts both start their choices.
const PERMIT_CHOICE: &str = "1. Yes";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Claude,
    /// The oldest Claude Code that aboard supports. A machine has this one or the other.
    OldestClaude,
    /// Signed in with a subscription, which has usage limits, and not with an API key.
    SubscribedClaude,
    Codex,
    /// With no shared app-server.
    LoneCodex,
    Omp,
    OpenCode,
    Pi,
    Copilot,
    /// Without `--experimental`, so that it loads no extension.
    PlainCopilot,
    Qwen,
    /// With no input file.
    PlainQwen,
    Kilo,
    Gemini,
}

impl Kind {
    pub const IN_TERMINALS: [Kind; 8] =
        [Self::Claude, Self::Codex, Self::Omp, Self::OpenCode, Self::Pi, Self::Copilot, Self::Qwen, Self::Kilo];

    pub fn named(name: &str) -> Self {
        match name {
            "claude" => Self::Claude,
            "oldest_claude" => Self::OldestClaude,
            "subscribed_claude" => Self::SubscribedClaude,
            "codex" => Self::Codex,
            "omp" => Self::Omp,
            "opencode" => Self::OpenCode,
            "pi" => Self::Pi,
            "copilot" => Self::Copilot,
            "plain_copilot" => Self::PlainCopilot,
            "qwen" => Self::Qwen,
            "plain_qwen" => Self::PlainQwen,
            "kilo" => Self::Kilo,
            "gemini" => Self::Gemini,
            _ => panic!("no harness is called {name}"),
        }
    }

    /// An HTTP status from the model on which this harness gives up the turn without retrying.
    pub fn fatal_status(self) -> u16 {
        match self {
            Self::Claude | Self::OldestClaude | Self::SubscribedClaude | Self::Codex | Self::LoneCodex => 529,
            _ => 400,
        }
    }
}

/// Changes a settings file under the home folder, which holds JSON.
pub fn edit_settings(machine: &Machine, path: &str, edit: impl FnOnce(&mut Value)) {
    let mut settings: Value = serde_json::from_slice(&fs::read(machine.home.join(path)).unwrap()).unwrap();
    edit(&mut settings);
    machine.write(path, settings.to_string());
}

/// What differs between harnesses.
trait Driver {
    /// Its command, which is also the default name of its seat.
    fn program(&self) -> &'static str;

    /// Does what a person has done once before, after `aboard init`.
    fn prepare(&self, _machine: &Machine) {}

    /// Opens a terminal on it, and waits until it takes input.
    fn open<'m>(&self, machine: &'m Machine, args: &[&str]) -> Terminal<'m>;

    /// The first line of the box in which the person types.
    fn input_line<'s>(&self, screen: &'s str) -> Option<&'s str>;

    fn resume_argument(&self) -> &'static str {
        "--resume"
    }

    fn exit_command(&self) -> &'static str {
        "/exit"
    }

    /// Has it ask before a command, if it does not by default.
    fn ask_before_commands(&self, _machine: &Machine) {}

    /// The file under the home folder that holds the person's own hooks.
    fn hooks_file(&self) -> Option<&'static str> {
        None
    }

    /// Whether it can miss a press of Enter, which must then be repeated.
    fn loses_enter(&self) -> bool {
        false
    }

    fn interrupt(&self, terminal: &Terminal) {
        terminal.press("Escape");
    }

    /// Ends the process that keeps its conversations going when no terminal is open, if it has one.
    fn stop_server(&self) {}

    /// Whether a start takes it so much processor time that a busy machine stretches it past the usual wait.
    fn starts_slowly(&self) -> bool {
        false
    }

    /// What the screen shows once `/compact` is done.
    fn compacted(&self) -> &'static str {
        "ompacted"
    }
}

/// A harness installed on a machine, with its own model and at most one terminal.
pub struct Harness<'m> {
    /// The name of its seat on the board.
    pub name: String,
    pub machine: &'m Machine,
    terminal: Option<Terminal<'m>>,
    driver: Rc<dyn Driver>,
    pub model: Rc<Model>,
}

impl<'m> Harness<'m> {
    /// Puts the harness on `PATH` and points it at a model. Do this before `aboard init`, and start it after.
    pub fn install(machine: &'m Machine, kind: Kind) -> Self {
        let model = Model::start();
        let driver: Rc<dyn Driver> = match kind {
            Kind::Claude => Rc::new(claude::install(machine, &model.url)),
            Kind::OldestClaude => Rc::new(claude::install_oldest(machine, &model.url)),
            Kind::SubscribedClaude => Rc::new(claude::install_subscribed(machine, &model.url)),
            Kind::Codex => Rc::new(codex::install(machine, &model.url)),
            Kind::LoneCodex => Rc::new(codex::install(machine, &model.url).without_server()),
            Kind::Omp => Rc::new(omp::install(machine, &model.url)),
            Kind::OpenCode => Rc::new(opencode::install(machine, &model.url, "opencode")),
            Kind::Kilo => Rc::new(opencode::install(machine, &model.url, "kilo")),
            Kind::Pi => Rc::new(pi::install(machine, &model)),
            Kind::Copilot => Rc::new(copilot::install(machine, &model)),
            Kind::PlainCopilot => Rc::new(copilot::install(machine, &model).without_extensions()),
            Kind::Qwen => Rc::new(qwen::install(machine, &model)),
            Kind::PlainQwen => Rc::new(qwen::install(machine, &model).without_input_file()),
            Kind::Gemini => Rc::new(gemini::install(machine, &model)),
        };
        Self { name: driver.program().to_owned(), machine, terminal: None, driver, model: Rc::new(model) }
    }

    /// Claude Code with a real model. The scripted one is never called.
    pub fn logged_in(machine: &'m Machine, token: &str) -> Self {
        let driver = Rc::new(claude::install_logged_in(machine, token));
        Self { name: driver.program().to_owned(), machine, terminal: None, driver, model: Rc::new(Model::start()) }
    }

    /// The same installation and model, for a second terminal.
    pub fn another(&self, name: &str) -> Self {
        let driver = self.driver.clone();
        let model = self.model.clone();
        Self { name: name.to_owned(), machine: self.machine, terminal: None, driver, model }
    }

    /// Adds a hook of the person's own. Do this before starting the harness.
    pub fn add_hook(&self, event: &str, command: &str) {
        self.add_hook_entry(event, json!({"command": command}));
    }

    pub fn add_hook_entry(&self, event: &str, mut entry: Value) {
        entry["type"] = "command".into();
        let path = self.machine.home.join(self.driver.hooks_file().expect("this harness has hooks"));
        let mut file: Value = fs::read(&path).map_or(json!({}), |bytes| serde_json::from_slice(&bytes).unwrap());
        let mut groups = file["hooks"][event].as_array().cloned().unwrap_or_default();
        groups.push(json!({"hooks": [entry]}));
        file["hooks"][event] = groups.into();
        self.machine.write(path, format!("{file:#}\n"));
    }

    /// Does the one-time set-up, for a test in which something else starts the harness.
    pub fn prepare(&self) {
        self.driver.prepare(self.machine);
    }

    /// For what may take a start of the harness, as each turn of a headless one does.
    #[track_caller]
    pub fn wait_until(&self, what: &str, is_so: impl FnMut() -> bool) {
        let limit = if self.driver.starts_slowly() { 4 * TIMEOUT } else { TIMEOUT };
        assert!(poll(limit, is_so).is_some(), "waited {limit:?} for {what}");
    }

    pub fn ask_before_commands(&self) {
        self.driver.ask_before_commands(self.machine);
    }

    pub fn start(&mut self) {
        self.start_with(&[]);
    }

    pub fn start_with(&mut self, args: &[&str]) {
        self.terminal = None;
        self.terminal = Some(self.driver.open(self.machine, args));
    }

    /// Opens the session that last called the model.
    pub fn resume(&mut self) {
        self.start_with(&[self.driver.resume_argument(), &self.model.latest().speaker.session]);
    }

    #[track_caller]
    pub fn terminal(&self) -> &Terminal<'m> {
        self.terminal.as_ref().expect("the harness has been started")
    }

    /// Whether the input box holds this text, judged by its start since the rest may wrap.
    pub fn has_draft(&self, text: &str) -> bool {
        let start: String = text.chars().take(40).collect();
        self.driver.input_line(&self.terminal().screen()).is_some_and(|line| line.contains(start.trim()))
    }

    /// Types one line without submitting it.
    #[track_caller]
    pub fn draft(&self, text: &str) {
        self.terminal().paste(text);
        // omp may first draw its whole conversation again, which in the soak is a thousand turns.
        let is_shown = poll(4 * TIMEOUT, || self.has_draft(text)).is_some();
        assert!(is_shown, "{} never showed the draft {text:?}", self.name);
    }

    /// Empties the input box, where Claude Code puts back a prompt that was blocked or interrupted early.
    #[track_caller]
    pub fn discard_draft(&self, text: &str) {
        until(&format!("{} to show the draft {text:?}", self.name), || self.has_draft(text));
        self.terminal().press("C-u");
        until(&format!("{} to discard its draft", self.name), || !self.has_draft(text));
    }

    /// Types a prompt or a slash command, and submits it.
    #[track_caller]
    pub fn prompt(&self, text: &str) {
        self.draft(text);
        self.submit(text);
    }

    /// Submits the draft, which holds this text.
    #[track_caller]
    pub fn submit(&self, text: &str) {
        until(&format!("{} to take {text:?}", self.name), || {
            self.terminal().press("Enter");
            // Text that is still there may have been put back, so Enter is repeated only where it can get lost.
            poll(Duration::from_secs(1), || !self.has_draft(text)).is_some() || !self.driver.loses_enter()
        });
    }

    /// Has the model run a shell command in a turn of its own, and returns what the model was told it printed.
    #[track_caller]
    pub fn run(&self, command: &str) -> String {
        self.take_step(Step::shell(command))
    }

    #[track_caller]
    pub fn take_step(&self, step: Step) -> String {
        let prompt = format!("Do job {}.", self.model.request_count());
        self.model.when(&prompt, [step]);
        self.prompt(&prompt);
        let with_output = self.model.wait_after(&self.model.wait_for(&prompt));
        with_output.last_output().expect("the command has an output").to_owned()
    }

    #[track_caller]
    pub fn wait_permission_prompt(&self) {
        self.terminal().wait_for(PERMIT_CHOICE);
    }

    /// Answers a permission prompt with yes.
    #[track_caller]
    pub fn permit(&self) {
        self.wait_permission_prompt();
        // A prompt ignores keys for a moment after it opens.
        until(&format!("{} to take the permission", self.name), || {
            self.terminal().press("Enter");
            poll(Duration::from_secs(1), || !self.terminal().screen().contains(PERMIT_CHOICE))
        });
    }

    #[track_caller]
    pub fn compact(&self) {
        self.prompt("/compact");
        self.terminal().wait_for(self.driver.compacted());
    }

    /// Interrupts with Esc the turn whose request this gate holds.
    #[track_caller]
    pub fn interrupt(&self, gate: &Gate) {
        gate.wait_reached();
        // A terminal that is behind its harness ignores Esc, and a person would press it again.
        until(&format!("{} to abandon its request", self.name), || {
            self.driver.interrupt(self.terminal());
            poll(Duration::from_secs(5), || gate.is_abandoned())
        });
    }

    #[track_caller]
    pub fn quit(&mut self) {
        self.prompt(self.driver.exit_command());
        self.wait_until(&format!("{} to exit", self.name), || self.terminal().pid().is_none());
        self.terminal = None;
    }

    /// Spares a test the minute for which Codex keeps a thread whose terminal has closed.
    pub fn stop_server(&self) {
        self.driver.stop_server();
    }

    /// Sends SIGKILL to the harness alone: its hooks, and Codex's app-server, live on.
    #[track_caller]
    pub fn kill(&self) {
        assert!(self.terminal().end(Signal::KILL), "{} outlived SIGKILL", self.name);
    }
}
