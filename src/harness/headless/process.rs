//! A harness's long-lived process, with lines of JSON going in and coming out.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};

use rustix::process::Signal;
use serde_json::Value;

use super::VARIABLE;
use crate::api::{Code, Error, Result};
use crate::harness::LaunchOptions;
use crate::home::process::{Process, wait_until};
use crate::home::{Env, program};
use crate::model::lenient_json;

/// How long a headless harness has to answer a request. Its first answer waits for all of its start-up.
pub const ANSWER_TIMEOUT: Duration = Duration::from_mins(2);
const EXIT_TIMEOUT: Duration = Duration::from_secs(5);
/// How much of the end of its stderr is quoted when a harness exits.
const STDERR_TAIL_BYTES: u64 = 600;

/// Dropping this ends the process.
pub struct JsonProcess {
    program: String,
    child: Child,
    lines: Receiver<Value>,
    stderr: File,
}

impl JsonProcess {
    /// Starts a headless harness. It stays in the caller's process group, so that ending the group ends it too.
    pub fn open(options: &LaunchOptions, arguments: &[String], env: &Env) -> Result<JsonProcess> {
        JsonProcess::spawn(&mut JsonProcess::command(options, arguments, env))
    }

    pub fn command(options: &LaunchOptions, arguments: &[String], env: &Env) -> Command {
        let mut command = Command::new(&options.program);
        command.args(arguments).current_dir(&options.dir).env_clear().envs(env.variables());
        command.env("PWD", &options.dir).env(VARIABLE, "1");
        command
    }

    pub fn spawn(command: &mut Command) -> Result<JsonProcess> {
        let path = PathBuf::from(command.get_program());
        let failed = Error::file(&path);
        let stderr = tempfile::tempfile().map_err(&failed)?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone().map_err(&failed)?);
        let mut child = command.spawn().map_err(&failed)?;
        let stdout = child.stdout.take().expect("it is piped");
        let (sender, lines) = mpsc::sync_channel(64);
        std::thread::spawn(move || forward_json_lines(stdout, &sender));
        let program = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(JsonProcess { program, child, lines, stderr })
    }

    pub fn terminate(&mut self) {
        if !program::has_exited(&mut self.child) {
            program::signal(&self.child, Signal::TERM);
        }
    }

    pub fn process(&self) -> Option<Process> {
        Process::find(self.child.id())
    }

    pub fn send(&mut self, line: &Value) -> Result<()> {
        if let Some(stdin) = &mut self.child.stdin
            && stdin.write_all(format!("{line}\n").as_bytes()).is_ok()
        {
            return Ok(());
        }
        Err(self.exit_error())
    }

    /// The next line, or None once the deadline has passed.
    pub fn receive(&mut self, deadline: Instant) -> Result<Option<Value>> {
        match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => Ok(Some(line)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(self.exit_error()),
        }
    }

    /// Sends a request, and skips every line but its reply.
    pub fn ask(&mut self, request: &Value, is_reply: impl Fn(&Value) -> bool) -> Result<Value> {
        self.send(request)?;
        let deadline = Instant::now() + ANSWER_TIMEOUT;
        while let Some(line) = self.receive(deadline)? {
            if is_reply(&line) {
                return Ok(line);
            }
        }
        Err(self.timeout_error())
    }

    /// An error whose message is the program's name followed by `what`.
    pub fn error(&self, what: &str) -> Error {
        let hint = format!("See that {} works in that folder, with those arguments.", self.program);
        Error::new(Code::HarnessFailed, format!("{} {what}", self.program), hint)
    }

    pub fn timeout_error(&self) -> Error {
        self.error("does not answer")
    }

    fn exit_error(&mut self) -> Error {
        self.wait_for_exit();
        let length = self.stderr.metadata().map_or(0, |meta| meta.len());
        let mut tail = vec![0; length.min(STDERR_TAIL_BYTES) as usize];
        let _ = self.stderr.read_exact_at(&mut tail, length.saturating_sub(STDERR_TAIL_BYTES));
        match String::from_utf8_lossy(&tail).trim() {
            "" => self.error("ended without a word."),
            reason => self.error(&format!("ended, saying: {reason}")),
        }
    }

    /// True if the process exited in time.
    fn wait_for_exit(&mut self) -> bool {
        wait_until(EXIT_TIMEOUT, || {
            // A process cannot exit while it waits for its output to be read.
            while self.lines.try_recv().is_ok() {}
            program::has_exited(&mut self.child)
        })
    }
}

/// Lines that are not JSON, such as a wrapper's banner, are skipped.
fn forward_json_lines(stdout: ChildStdout, sender: &SyncSender<Value>) {
    for line in BufReader::new(stdout).split(b'\n').map_while(Result::ok) {
        let Ok(value) = lenient_json::from_slice(&line) else { continue };
        if sender.send(value).is_err() {
            return;
        }
    }
}

impl Drop for JsonProcess {
    fn drop(&mut self) {
        // With its input closed, an idle harness saves its session and exits by itself.
        self.child.stdin = None;
        for signal in [Signal::TERM, Signal::KILL] {
            if !self.wait_for_exit() {
                program::signal(&self.child, signal);
            }
        }
        let _ = self.child.wait();
    }
}
