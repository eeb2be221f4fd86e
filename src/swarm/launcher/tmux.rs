//! A window for each agent, on a tmux server that the swarm has to itself. The server ends with its last window.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::{Launcher, Started, Status, TIMEOUT, failed};
use crate::api::Result;
use crate::home::process::{Process, wait_until};
use crate::home::program;
use crate::model::Name;
use crate::swarm::order;

const SESSION: &str = "swarm";
/// A pane's id alone is used again by the next server.
const HANDLE: &str = "#{pane_id} #{pane_pid}";
/// These override the person's own. The last screen of a harness that ended is the only clue to why.
const SETTINGS: &str = "start-server ; set-option -g remain-on-exit on ; set-option -g destroy-unattached off ; \
                        set-option -s exit-unattached off ; set-option -s exit-empty on ;";

pub struct Tmux {
    pub program: PathBuf,
    pub server: String,
}

impl Tmux {
    fn run<S: AsRef<OsStr>>(&self, arguments: impl IntoIterator<Item = S>) -> Result<String> {
        let mut command = order::without_identity(&self.program);
        command.args(["-u", "-L", &self.server]).args(arguments).env_remove("TMUX").current_dir("/");
        program::run(&mut command, "", TIMEOUT).map_err(|why| failed(&self.program, &why))
    }

    /// The pane's id and whether its program runs, unless it has been closed.
    fn find<'h>(&self, handle: &'h str) -> Option<(&'h str, bool)> {
        let panes = self.run(["list-panes", "-a", "-F", &format!("{HANDLE}:#{{pane_dead}}")]).ok()?;
        let dead = panes.lines().find_map(|line| line.strip_prefix(handle)?.strip_prefix(':'))?;
        Some((handle.split_once(' ')?.0, dead != "1"))
    }
}

impl Launcher for Tmux {
    /// Given several words, tmux runs them with no shell. The folder is left to the command: tmux would expand `#(…)`.
    fn start(&self, agent: &Name, command: &[OsString], _dir: &Path) -> Result<Started> {
        let place = match self.run(["has-session", "-t", &format!("={SESSION}")]) {
            Ok(_) => format!("new-window -t ={SESSION}:"),
            Err(_) => format!("{SETTINGS} new-session -s {SESSION} -x 160 -y 50"),
        };
        let words = place.split_whitespace().chain(["-d", "-n", agent, "-P", "-F", HANDLE, "--"]);
        let handle = self.run(words.map(OsString::from).chain(command.iter().cloned()))?.trim().to_owned();
        Ok(Started { handle, attach: Some(format!("tmux -L {} attach -t {SESSION}:{agent}", self.server)) })
    }

    fn status(&self, _agent: &Name, handle: &str) -> Result<Status> {
        let Some((pane, running)) = self.find(handle) else { return Ok(Status::default()) };
        // The line that says that the pane is dead may push its last words off the screen.
        let from = if running { "0" } else { "-20" };
        Ok(Status { running, screen: self.run(["capture-pane", "-p", "-J", "-S", from, "-t", pane]).ok() })
    }

    /// tmux refuses to attach from inside another tmux unless it cannot tell.
    fn attach(&self, started: &Started) -> Option<Command> {
        let (pane, _) = self.find(&started.handle)?;
        let mut command = Command::new(&self.program);
        command.args(["-L", &self.server, "attach-session", "-t", pane]).env_remove("TMUX");
        Some(command)
    }

    fn stop(&self, _agent: &Name, handle: &str) -> Result<()> {
        let Some((pane, _)) = self.find(handle) else { return Ok(()) };
        let server = self.run(["display-message", "-p", "#{pid}"])?.trim().parse().ok().and_then(Process::find);
        self.run(["kill-pane", "-t", pane])?;
        // A server that is on its way out refuses the next window.
        if self.run(["has-session"]).is_err() {
            wait_until(Duration::from_secs(5), || !server.is_some_and(Process::is_alive));
        }
        Ok(())
    }
}
