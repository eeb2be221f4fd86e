//! Opens a dispatched session where a person can see it. That is no proof that it opened, so this records nothing.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use serde::Serialize;

use super::{local_journal_entry, print};
use crate::api::{Code, Dispatch, DispatchStep, Error, Result};
use crate::cli::{Context, Outcome, open};
use crate::device::enrolment::Enrolment;
use crate::device::journal::{Entry, Journal, Stop};
use crate::harness;
use crate::home::System;
use crate::home::process::wait_until;
use crate::model::dispatch::DispatchRef;

const RUNNER_EXIT_TIMEOUT: Duration = Duration::from_secs(10);

/// On its device, resume its session in this terminal
///
/// Its runner leaves first, and the session keeps its seat. The receipt `opened` is recorded when the harness reports
/// the session open, or when you confirm it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard dispatch open D-1
  aboard dispatch open D-1 --desktop
  aboard dispatch open D-1 --confirm")]
pub struct Open {
    id: DispatchRef,
    /// Follow the desktop app's link instead
    #[arg(long)]
    desktop: bool,
    /// Open nothing, and record that you have seen it open. From any machine
    #[arg(long, conflicts_with = "desktop")]
    confirm: bool,
}

#[derive(Serialize)]
struct Report {
    dispatch: Dispatch,
    /// With `--json` it is not run.
    command: Vec<String>,
    link: Option<String>,
}

impl Open {
    pub fn run(&self, context: &Context) -> Result<Outcome> {
        let client = context.person()?;
        let id = self.id;
        if self.confirm {
            return print(context, &client.step_dispatch(id, &DispatchStep::Opened {})?);
        }
        let dispatch = client.dispatch(id)?.dispatch;
        let wrong_state = |why: &str, hint| Error::new(Code::DispatchWrongState, format!("{id} {why}."), hint);
        let native_id = dispatch.native_id.clone().filter(|_| dispatch.receipts.created.is_some());
        let native_id =
            native_id.ok_or_else(|| wrong_state("has no session to open", format!("aboard dispatch show {id}")))?;
        let here = local_journal_entry(context, id)?
            .filter(|(_, entry)| entry.progress.native_id.as_ref() == Some(&native_id));
        let elsewhere = format!("The session of {id} is on {}.", dispatch.device);
        let (_, entry) = here.ok_or_else(|| Error::new(Code::NotOnDevice, elsewhere, "Run this there."))?;
        let harness = harness::find(&entry.harness, &context.home)?;
        let terminal = harness.terminal().ok_or_else(|| {
            Error::new(
                Code::Usage,
                format!("{} cannot be opened in a terminal.", harness.title()),
                format!("aboard dispatch show {id}"),
            )
        })?;
        let link = terminal.desktop_url(&native_id);
        if self.desktop && link.is_none() {
            return Err(Error::new(
                Code::Usage,
                format!("{} has no desktop link.", harness.title()),
                "Leave out --desktop.",
            ));
        }
        if !retire_runners(context, &entry)? {
            return Err(wrong_state(
                "is in the middle of a turn",
                format!("Wait for its end, or: aboard dispatch cancel {id}"),
            ));
        }
        let enrolment = Enrolment::load(&context.home, &context.server_name()?)?;
        let allowed =
            enrolment.as_ref().and_then(|it| it.allowed(&entry.harness, &entry.project.to_string_lossy()).ok());
        let program = allowed.map_or(harness.program().into(), |it| it.program.to_string_lossy().into_owned());
        let report =
            Report { dispatch, command: [vec![program], terminal.resume_arguments(&native_id)].concat(), link };
        if let Some(link) = report.link.as_ref().filter(|_| self.desktop) {
            let lead = if open::launch(System::CURRENT.opener(), link) {
                "Asked the system to open"
            } else {
                "Nothing here opens"
            };
            let text = format!("{lead} {link}\nIf you see the session: aboard dispatch open {id} --confirm");
            return context.print(&report, || text);
        }
        if context.globals.json {
            return context.print(&report, String::new);
        }
        let mut command = Command::new(&report.command[0]);
        command.args(&report.command[1..]).current_dir(entry.dir()).env("PWD", entry.dir());
        Err(Error::file(report.command[0].as_ref())(command.exec()))
    }
}

/// Has every runner of this session end. False if one is in the middle of a turn, or does not end in time.
///
/// Two runs of one session would write two histories into its transcript.
fn retire_runners(context: &Context, entry: &Entry) -> Result<bool> {
    let journal = Journal::of(&context.home, &context.server_name()?);
    let id = entry.progress.native_id.as_deref();
    let holders = journal.holders(id.unwrap_or_default())?;
    if holders
        .iter()
        .any(|holder| holder.process.is_some_and(|process| process.is_alive()) && holder.progress.replied.is_none())
    {
        return Ok(false);
    }
    for holder in &holders {
        journal.files(&holder.unique_id).ask_to(Stop::Retire)?;
    }
    Ok(wait_until(RUNNER_EXIT_TIMEOUT, || holders.iter().all(|holder| journal.is_running(holder).is_ok_and(|it| !it))))
}
