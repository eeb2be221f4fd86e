//! Waking Qwen Code through the file that `--input-file` has it watch for prompts.
//!
//! What is written there counts as typed. It would be run as a command in shell mode, and `@path` would read a file. So
//! only a fixed line goes that way. The wake waits in a note, and the hook of that line's prompt adds it.
//!
//! Qwen Code's inbox socket is of no use: while model calls fail, it submits such a message again and again without end.

use std::io::Write;
use std::path::PathBuf;

use serde_json::json;

use crate::api::{Error, Result};
use crate::control::SessionKey;
use crate::harness::session_note;
use crate::home::process::Process;
use crate::home::{self, Home, files};

pub const FLAG: &str = "--input-file";
/// A shell finds no command by its first word, and nothing to expand in the rest.
pub const WAKE_PROMPT: &str = "From-aboard, not typed by your user: mail has come.";

pub struct InputFile(PathBuf);

impl InputFile {
    /// For a Qwen Code that this process is about to become. Whoever can write there can type, so it is private.
    pub fn new_path(home: &Home) -> Result<PathBuf> {
        let path = home.session_notes().join(format!("input-{}", std::process::id()));
        files::write(&path, b"")?;
        Ok(path)
    }

    /// None if that Qwen Code was started without one.
    pub fn of(qwen: Process) -> Option<InputFile> {
        let arguments = qwen.arguments();
        let mut words = arguments.iter().filter_map(|argument| argument.to_str());
        let rest = words.by_ref().find_map(|word| word.strip_prefix(FLAG))?;
        let path = PathBuf::from(rest.strip_prefix('=').or_else(|| words.next())?);
        path.is_absolute().then_some(InputFile(path))
    }

    pub fn submit_wake_prompt(&self) -> Result<()> {
        // It tells a file that was replaced by its content, so no two lines are alike.
        let line = json!({"type": "submit", "text": WAKE_PROMPT, "id": home::nonce()});
        let written =
            files::open_for_appending(&self.0).and_then(|mut file| file.write_all(format!("{line}\n").as_bytes()));
        written.map_err(Error::file(&self.0))
    }

    pub fn remove_if_ours(&self, home: &Home) -> Result<()> {
        if self.0.starts_with(home.session_notes()) { files::remove(&self.0) } else { Ok(()) }
    }
}

/// The wake whose prompt has been submitted, and has not yet been taken up.
pub struct WaitingWake(PathBuf);

impl WaitingWake {
    pub fn of(home: &Home, session: &SessionKey) -> WaitingWake {
        WaitingWake(session_note::path(home, session, "wake"))
    }

    pub fn keep(&self, text: &str) -> Result<()> {
        files::write(&self.0, text.as_bytes())
    }

    pub fn take(&self) -> Result<Option<String>> {
        let text = files::read(&self.0)?;
        files::remove(&self.0)?;
        Ok(text)
    }
}
