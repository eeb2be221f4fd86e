//! Notifications on this machine's own screen, through the system's program for that.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Notification;
use super::notification::escape_markup;
use crate::home::{Env, program};

const IS_MACOS: bool = cfg!(target_os = "macos");
const BUS_VARIABLE: &str = "DBUS_SESSION_BUS_ADDRESS";
const TIMEOUT: Duration = Duration::from_secs(10);
/// The texts are arguments, so that nothing in them is read as AppleScript.
const APPLESCRIPT: &str = "on run texts\ndisplay notification (item 2 of texts) with title (item 1 of texts)\nend run";

/// Both fields are taken from the person's own terminal. The daemon's environment is that of whoever started it, which
/// may have been an agent.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Desktop {
    program: PathBuf,
    bus: Option<String>,
}

impl Desktop {
    pub const PROGRAM: &str = if IS_MACOS { "osascript" } else { "notify-send" };

    /// `program` is where [`Desktop::PROGRAM`] was found.
    pub fn new(program: PathBuf, env: &Env) -> Desktop {
        Desktop { program, bus: env.var(BUS_VARIABLE).map(String::from) }
    }

    pub(super) fn show(&self, notification: &Notification) -> Result<(), String> {
        let mut command = Command::new(&self.program);
        command.envs(self.bus.iter().map(|bus| (BUS_VARIABLE, bus)));
        if IS_MACOS {
            command.args(["-e", APPLESCRIPT, "--", &notification.heading(), &notification.body()]);
        } else {
            // notify-send reads backslash escapes in the body, and the desktop reads markup in it.
            let body = escape_markup(&notification.body()).replace('\\', "\\\\");
            command.args(["--app-name=aboard", "--", &notification.heading(), &body]);
        }
        program::run(&mut command, "", TIMEOUT).map(drop).map_err(|why| format!("{} fails: {why}", Desktop::PROGRAM))
    }
}
