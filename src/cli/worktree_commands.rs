//! Has the person confirm the commands of `aboard.yaml`'s `worktrees` section, which an agent may have written.

use std::path::Path;

use super::output::{BOLD, WARN};
use super::{Context, changes};
use crate::api::{Code, Error, Result};
use crate::envelope::printable;
use crate::worktree::Settings;

/// A checkout's settings, once both `setup` and `check` are confirmed.
pub fn confirmed(context: &Context, checkout: &Path, yes: bool) -> Result<Settings> {
    let settings = Settings::read(checkout)?;
    confirm(context, &settings, checkout, yes)?;
    match settings.dropped_check(&context.home, checkout) {
        Some(_) if yes => Settings::confirm_no_check(&context.home, checkout)?,
        Some(check) => {
            let message = format!("aboard.yaml no longer has the check that you confirmed: {check}");
            return Err(Error::new(Code::CommandsUnconfirmed, message, "Put it back, or add --yes to do without it."));
        }
        None => {}
    }
    Ok(settings)
}

/// Asks only if a command is new for this checkout, or has changed.
pub fn confirm(context: &Context, settings: &Settings, checkout: &Path, yes: bool) -> Result<()> {
    if settings.is_confirmed(&context.home, checkout) {
        return Ok(());
    }
    let commands = describe(settings);
    let place = printable(&checkout.to_string_lossy());
    if yes {
        anstream::eprintln!("{WARN}Confirmed by --yes{WARN:#} for {place}:\n{commands}");
        return settings.confirm(&context.home, checkout);
    }
    let shown = format!("{BOLD}aboard.yaml has commands for {place} that are new or changed.{BOLD:#}\n{commands}\n");
    match changes::confirm(context, &shown, "Run them, now and until they change?") {
        Some(true) => settings.confirm(&context.home, checkout),
        Some(false) => {
            Err(Error::new(Code::CommandsUnconfirmed, "Nothing was run or changed.", "Edit them in aboard.yaml."))
        }
        None => Err(Error::new(
            Code::CommandsUnconfirmed,
            format!("aboard.yaml has commands for {place} that you have not confirmed.\n{commands}"),
            "Read them, and run this again in a terminal, or with --yes.",
        )),
    }
}

fn describe(settings: &Settings) -> String {
    let commands = [
        ("setup", &settings.setup, "It runs as you in each new worktree, outside any sandbox."),
        ("check", &settings.check, "It runs an agent's code as you before a merge, outside its harness's sandbox."),
    ];
    let paragraphs = commands.into_iter().filter_map(|(key, command, warning)| {
        let lines = printable(command.as_ref()?).replace('\n', "\n         ");
        Some(format!("  {key}: {lines}\n    {warning}"))
    });
    paragraphs.collect::<Vec<_>>().join("\n")
}
