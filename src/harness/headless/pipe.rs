//! A harness's process, with lines of JSON going in and coming out.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use super::VARIABLE;
use crate::api::{Code, Error, Result};
use crate::harness::LaunchOptions;
use crate::home::{Env, process};
use crate::model::lenient_json;

const ANSWERS_WITHIN: Duration = Duration::from_mins(2);
const ENDS_WITHIN: Duration = Duration::from_secs(5);
const COMPLAINT_BYTES: u64 = 600;

pub struct JsonProcess {
    program: String,
    child: Child,
    lines: Receiver<Value>,
    stderr: File,
}

impl JsonProcess {
    /// The harness stays in the caller's process group, so that ending the group ends it too.
    pub fn open(start: &LaunchOptions, arguments: &[String], env: &Env) -> Result<JsonProcess> {
        let mut command = Command::new(&start.program);
        command.args(arguments).current_dir(&start.dir).env_clear().envs(env.variables());
        command.env("PWD", &start.dir).env(VARIABLE, "1");
        JsonProcess::spawn(&mut command)
    }

    pub fn spawn(command: &mut Command) -> Result<JsonProcess> {
        let path = PathBuf::from(command.get_program());
        let failed = || Error::file(&path);
        let stderr = tempfile::tempfile().map_err(failed())?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(stderr.try_clone().map_err(failed())?);
        let mut child = command.spawn().map_err(failed())?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        let (sender, lines) = mpsc::sync_channel(64);
        std::thread::spawn(move || {
            let values = output.split(b'\n').map_while(Result::ok).filter_map(|it| lenient_json::from_slice(&it).ok());
            values.into_iter().try_for_each(|value| sender.send(value))
        });
        let program = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(JsonProcess { program, child, lines, stderr })
    }

    pub fn terminate(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            let _ = kill_process(Pid::from_child(&self.child), Signal::TERM);
        }
    }

    pub fn process(&self) -> Option<process::Process> {
        process::Process::find(self.child.id())
    }

    pub fn send(&mut self, line: &Value) -> Result<()> {
        let written = self.child.stdin.as_mut().map(|input| input.write_all(format!("{line}\n").as_bytes()));
        written.and_then(Result::ok).ok_or_else(|| self.ended())
    }

    /// None once the deadline has passed.
    pub fn receive(&mut self, deadline: Instant) -> Result<Option<Value>> {
        match self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(line) => Ok(Some(line)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(self.ended()),
        }
    }

    /// Sends a request, and passes over every line but its reply.
    pub fn ask(&mut self, request: &Value, is_reply: impl Fn(&Value) -> bool) -> Result<Value> {
        self.send(request)?;
        let deadline = Instant::now() + ANSWERS_WITHIN;
        loop {
            match self.receive(deadline)? {
                Some(line) if is_reply(&line) => return Ok(line),
                Some(_) => {}
                None => return Err(self.failure("does not answer")),
            }
        }
    }

    pub fn failure(&self, what: &str) -> Error {
        let hint = format!("See that {} works in that folder, with those arguments.", self.program);
        Error::new(Code::HarnessFailed, format!("{} {what}", self.program), hint)
    }

    fn ended(&mut self) -> Error {
        self.has_ended();
        let length = self.stderr.metadata().map_or(0, |meta| meta.len());
        let mut end = vec![0; length.min(COMPLAINT_BYTES) as usize];
        let _ = self.stderr.read_exact_at(&mut end, length.saturating_sub(COMPLAINT_BYTES));
        match String::from_utf8_lossy(&end).trim() {
            "" => self.failure("ended without a word."),
            complaint => self.failure(&format!("ended, saying: {complaint}")),
        }
    }

    fn has_ended(&mut self) -> bool {
        process::wait_until(ENDS_WITHIN, || {
            // It cannot end while it waits to be read.
            self.lines.try_iter().for_each(drop);
            !matches!(self.child.try_wait(), Ok(None))
        })
    }
}

impl Drop for JsonProcess {
    fn drop(&mut self) {
        // With its input closed, an idle harness saves its session and ends by itself.
        self.child.stdin.take();
        for signal in [Signal::TERM, Signal::KILL] {
            if !self.has_ended() {
                let _ = kill_process(Pid::from_child(&self.child), signal);
            }
        }
        let _ = self.child.wait();
    }
}
