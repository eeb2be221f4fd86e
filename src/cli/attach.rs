use std::fs::File;
use std::io::{IsTerminal, Read, Seek, SeekFrom};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::time::Duration;

use super::started::progress;
use super::{Command, Context, Outcome, output};
use crate::api::{Error, Result};
use crate::envelope::printable;
use crate::home::files;
use crate::home::process::Process;
use crate::swarm::View;

const POLL_INTERVAL: Duration = Duration::from_millis(100);
/// How much of what a headless agent has already logged is shown.
const EARLIER_BYTES: u64 = 16 * 1024;

/// Show the terminal of an agent that `start` or `swarm up` started, from any folder
///
/// In tmux, Ctrl+B and then D leaves it running. A headless agent's output is shown as it comes, until Ctrl+C, which
/// leaves it running too. With no terminal to take over, the agent's screen is printed once.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard attach codex-t1\n  aboard attach T-1")]
pub struct Args {
    /// Its name, or the task that it was started for
    name: String,
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let seat = context.started_agent(&self.name)?;
        let swarm = context.swarm(&seat.server, &seat.board)?;
        if context.globals.json {
            let agent = swarm.survey(&[seat.agent])?.remove(0);
            return context.print(&serde_json::json!({"agent": agent}), String::new);
        }
        let has_terminal = std::io::stdin().is_terminal() && std::io::stdout().is_terminal();
        match swarm.view(&seat.agent)? {
            View::Terminal { screen: Some(screen), .. } if !has_terminal => output::write_text(&printable(&screen)),
            View::Terminal { mut command, .. } => {
                let cause = command.exec();
                Err(Error::file(command.get_program().as_ref())(cause))
            }
            View::Log { path, runner } => {
                follow(&path, runner)?;
                progress(format!("@{} is not running.", seat.agent));
                Ok(Outcome::Done)
            }
        }
    }
}

/// Prints a log's last lines, and then each new one until its writer has ended.
fn follow(path: &Path, writer: Option<Process>) -> Result<()> {
    let Ok(mut file) = File::open(path) else { return Ok(()) };
    let start = file.metadata().map_err(Error::file(path))?.len().saturating_sub(EARLIER_BYTES);
    file.seek(SeekFrom::Start(start)).map_err(Error::file(path))?;
    let mut unprinted = Vec::new();
    loop {
        // Both are asked before the read, so that the last lines of a file are never missed.
        let has_ended = writer.is_none_or(Process::has_ended);
        let is_rotated = files::is_displaced(&file, path);
        file.read_to_end(&mut unprinted).map_err(Error::file(path))?;
        if let Some(last_line_end) = unprinted.iter().rposition(|byte| *byte == b'\n') {
            let lines: Vec<u8> = unprinted.drain(..=last_line_end).collect();
            output::write_text(&printable(&String::from_utf8_lossy(&lines)))?;
        }
        if has_ended {
            return Ok(());
        }
        if is_rotated && let Ok(next) = File::open(path) {
            file = next;
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}
