//! A terminal with one program in it, on a tmux server of its own.

use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tempfile::TempDir;

use super::process::Background;
use super::tools;
use crate::machine::{Machine, Run, poll, until};

/// Closes when dropped, and prints its screen if the test is failing.
pub struct Terminal<'m> {
    machine: &'m Machine,
    title: String,
    socket: PathBuf,
    _server: Background,
    _folder: TempDir,
}

impl<'m> Terminal<'m> {
    pub fn open(machine: &'m Machine, command: &[&str]) -> Self {
        tools::link(machine, "tmux", "tmux");
        let folder = TempDir::with_prefix_in("tmux-", &machine.root).unwrap();
        let socket = folder.path().join("socket");
        // In the foreground, so that interrupting the test run ends it too.
        let mut server = machine.program("tmux");
        server.args(["-D", "-u", "-f", "/dev/null", "-S"]).arg(&socket).stdout(Stdio::null());
        let server = Background::start(&mut server);
        until("tmux to listen", || UnixStream::connect(&socket).is_ok());
        let terminal = Self { machine, title: command.join(" "), socket, _server: server, _folder: folder };

        // The last screen of a program that crashed is the only clue to why.
        terminal.tmux(&["set-option", "-g", "remain-on-exit", "on"]);
        // `env -i` hides tmux's own variables, which change how harnesses draw and read keys.
        let variables: Vec<_> =
            machine.variables().iter().map(|(name, value)| format!("{name}={}", value.display())).collect();
        let mut args = vec!["new-session", "-d", "-x", "160", "-y", "50", "env", "-i"];
        args.extend(variables.iter().map(String::as_str).chain(command.iter().copied()));
        terminal.tmux(&args);
        terminal
    }

    /// The visible lines that are not blank.
    pub fn screen(&self) -> String {
        let screen = self.ask(&["capture-pane", "-p"]).unwrap_or_default();
        screen.lines().filter(|line| !line.trim().is_empty()).collect::<Vec<_>>().join("\n")
    }

    #[track_caller]
    pub fn wait_for(&self, text: &str) {
        until(&format!("`{}` to show {text:?}", self.title), || self.screen().contains(text));
    }

    /// For a start that takes many seconds of processor time, which a busy machine stretches past the usual wait.
    #[track_caller]
    pub fn wait_long_for(&self, text: &str) {
        let is_shown = poll(4 * crate::machine::TIMEOUT, || self.screen().contains(text)).is_some();
        assert!(is_shown, "`{}` never showed {text:?}", self.title);
    }

    /// Presses a key by its tmux name, such as `Enter` or `C-u`.
    pub fn press(&self, key: &str) {
        self.tmux(&["send-keys", key]);
    }

    /// Sends text as a bracketed paste. Sent as quick keystrokes, it makes Codex take the next Enter for a newline.
    pub fn paste(&self, text: &str) {
        let pasted = self.client(&["load-buffer", "-", ";", "paste-buffer", "-p", "-d"]).run_with_input(text);
        assert_eq!(pasted.code, Some(0), "{pasted:?}");
    }

    /// The program's process, unless it has ended.
    pub fn pid(&self) -> Option<Pid> {
        let pid = self.ask(&["display-message", "-p", "#{?pane_dead,,#{pane_pid}}"])?;
        Pid::from_raw(pid.trim().parse().ok()?)
    }

    /// Signals the program, and says whether it then ended.
    pub fn end(&self, signal: Signal) -> bool {
        if let Some(pid) = self.pid() {
            let _ = kill_process(pid, signal);
        }
        poll(Duration::from_secs(3), || self.pid().is_none()).is_some()
    }

    fn tmux(&self, args: &[&str]) {
        let finished = self.client(args).run();
        assert_eq!(finished.code, Some(0), "tmux {args:?}: {finished:?}");
    }

    /// Never panics, since it also runs while a test is failing.
    fn ask(&self, args: &[&str]) -> Option<String> {
        let output = self.client(args).output().ok()?;
        Some(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn client(&self, args: &[&str]) -> Command {
        let mut command = self.machine.program("tmux");
        command.args(["-u", "-N", "-S"]).arg(&self.socket).args(args);
        command
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            eprintln!("--- The screen of `{}`\n{}\n---", self.title, self.screen());
        }
        if !self.end(Signal::TERM) {
            self.end(Signal::KILL);
        }
    }
}
