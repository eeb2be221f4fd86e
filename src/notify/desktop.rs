//! Notifications on this machine's own screen, through the system's program for that.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Notification;
use super::notification::escape_markup;
use crate::home::{Env, System, program};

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
    pub const PROGRAM: &str = System::CURRENT.notifier();

    /// `program` is where [`Desktop::PROGRAM`] was found.
    pub fn new(program: PathBuf, env: &Env) -> Desktop {
        Desktop { program, bus: env.var(BUS_VARIABLE).map(String::from) }
    }

    pub(super) fn show(&self, notification: &Notification) -> Result<(), String> {
        let mut command = Command::new(&self.program);
        command.envs(self.bus.iter().map(|bus| (BUS_VARIABLE, bus)));
        command.args(arguments(System::CURRENT, notification.heading(), notification.body()));
        program::run(&mut command, "", TIMEOUT).map(drop).map_err(|why| format!("{} fails: {why}", Desktop::PROGRAM))
    }
}

fn arguments(system: System, heading: String, body: String) -> Vec<String> {
    match system {
        System::MacOs => vec!["-e".into(), APPLESCRIPT.into(), "--".into(), heading, body],
        // notify-send reads backslash escapes in the body, and the desktop reads markup in it.
        System::Linux => {
            vec!["--app-name=aboard".into(), "--".into(), heading, escape_markup(&body).replace('\\', "\\\\")]
        }
    }
}

#[test]
fn the_words_stay_text_on_both_systems() {
    let last_three =
        |system| arguments(system, "-h".into(), "<b>\\\"".into()).into_iter().rev().take(3).collect::<Vec<_>>();
    assert_eq!(last_three(System::MacOs), ["<b>\\\"", "-h", "--"]);
    assert_eq!(last_three(System::Linux), ["&lt;b&gt;\\\\\"", "-h", "--"]);
}
