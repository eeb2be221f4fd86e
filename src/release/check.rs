//! The daily check for a newer release. A command only starts it, and a later command says what it found.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Source, is_newer};
use crate::api::Result;
use crate::harness::executable::Version;
use crate::home::{self, Env, Home, files};
use crate::model::Time;

const CHECK_INTERVAL: Duration = Duration::from_hours(24);

#[derive(Serialize, Deserialize)]
struct LastCheck {
    at: Time,
}

fn is_enabled(env: &Env) -> bool {
    Source::repository().is_some() && !env.is_on("ABOARD_NO_UPDATE_CHECK")
}

fn is_due(home: &Home) -> bool {
    let last = files::read_json::<LastCheck>(&home.update_check("json")).ok().flatten();
    // A time in the future counts too, so that a clock which was once set too late does not end the checks.
    last.is_none_or(|last| home::now().since(last.at).max(last.at.since(home::now())) >= CHECK_INTERVAL)
}

/// For a person's command that has just ended in a terminal. Gives a newer version once for each check that found it.
pub fn after_command(home: &Home, env: &Env) -> Option<Version> {
    if !is_enabled(env) {
        return None;
    }
    if is_due(home) {
        // In a group of its own, which the next Ctrl-C in this terminal does not reach.
        let mut check = Command::new(env.program());
        check.args(["background", "update-check"]).process_group(0);
        let _ = check.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    }
    let news = home.update_check("found");
    let found = files::read(&news).ok()??;
    files::remove(&news).ok()?;
    Version::parse(&found).filter(|version| is_newer(*version))
}

/// The time is noted first, so that a check which fails, or cannot be noted, is not repeated by every command.
pub fn run(home: &Home, env: &Env) -> Result<()> {
    if !is_enabled(env) {
        return Ok(());
    }
    // Of several commands that start a check at once, only the first finds it due.
    let lock = files::lock(&home.update_check("turn"))?;
    if !is_due(home) {
        return Ok(());
    }
    files::write_json(&home.update_check("json"), &LastCheck { at: home::now() })?;
    drop(lock);
    match Source::open(env)?.latest()?.filter(|release| is_newer(release.version)) {
        Some(release) => files::write(&home.update_check("found"), release.version.to_string().as_bytes()),
        None => Ok(()),
    }
}
