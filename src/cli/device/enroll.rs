//! `aboard device enroll` and `revoke`: making this machine a device, and ending that.

use std::path::PathBuf;

use super::{folder, follow_profiles, show, tell_server};
use crate::api::{Code, Error, NewDevice, Result};
use crate::cli::{Context, Outcome, parse};
use crate::device::enrolment::{self, Enrolment};
use crate::harness;
use crate::home::running::BackgroundProcess;
use crate::model::Name;

fn about() -> String {
    format!("Report this machine's {} sessions under some folders", harness::titles_with_transcripts())
}

const DETAILS: &str = "What is reported is each session's harness, id, folder, git remote, branch, times and state: no \
    prompt and no title. Nothing can be started here until `aboard device allow`. Run it again to change the folders.";

#[derive(clap::Args)]
#[command(about = about(), long_about = format!("{}\n\n{DETAILS}", about()))]
#[command(after_help = "Examples:\n  aboard device enroll --name laptop --root ~/code --root ~/notes")]
pub struct Enroll {
    /// What to call it [default: the host's name]
    #[arg(long)]
    name: Option<String>,
    /// A folder whose sessions are listed, with those of all below it. May be repeated
    #[arg(long = "root", value_name = "DIR", required = true, num_args = 1..)]
    roots: Vec<PathBuf>,
}

/// End a device's credential, its rules and what it runs. Captured history stays
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard device revoke\n  aboard device revoke old-laptop")]
pub struct Revoke {
    /// Another device of yours [default: this machine]
    name: Option<String>,
}

impl Enroll {
    pub fn run(&self, context: &Context, server: &Name) -> Result<Outcome> {
        let Context { home, env, .. } = context;
        let name = parse::name(&self.name)?;
        let roots = self.roots.iter().map(|root| folder(context, root)).collect::<Result<_>>()?;
        let lock = Enrolment::lock(home)?;
        let mut enrolment = match still_enrolled(context, server)? {
            Some(known) if name.as_ref().is_some_and(|name| *name != known.name) => {
                let message = format!("This machine is enrolled already, as {}.", known.name);
                return Err(Error::new(Code::NameTaken, message, "Leave out --name, or first: aboard device revoke"));
            }
            Some(known) => known,
            None => {
                let name = name.or(Name::slug(&enrolment::host())).unwrap_or(Name::fixed("device"));
                Enrolment::new(name.clone(), context.person()?.enrol_device(&NewDevice { name })?.secret)
            }
        };
        enrolment.roots = roots;
        enrolment.allowed = enrolment.allowed.iter().filter(|it| enrolment.covers(&it.project)).cloned().collect();
        for harness in harness::ALL.iter() {
            enrolment.note_folder(*harness, env);
        }
        enrolment.save(home, server)?;
        drop(lock);
        follow_profiles(home)?;
        let enrolment = Enrolment::require(home, server)?;
        tell_server(context, server, &enrolment)?;
        BackgroundProcess::Daemon.replace(home, env)?;
        context.start(BackgroundProcess::Daemon)?;
        show(context, server, &enrolment, "See its sessions with: aboard sessions")
    }
}

/// A device that was revoked starts again with nothing allowed.
fn still_enrolled(context: &Context, server: &Name) -> Result<Option<Enrolment>> {
    let Some(known) = Enrolment::load(&context.home, server)? else { return Ok(None) };
    match tell_server(context, server, &known) {
        Err(error) if error.code == Code::Unauthorized => Ok(None),
        outcome => outcome.map(|()| Some(known)),
    }
}

impl Revoke {
    pub fn run(&self, context: &Context, server: &Name) -> Result<Outcome> {
        let Context { home, env, .. } = context;
        let name = match parse::name(&self.name)? {
            Some(name) => name,
            None => Enrolment::require(home, server)?.name,
        };
        let is_this_machine = Enrolment::load(home, server)?.is_some_and(|it| it.name == name);
        // This machine forgets its enrolment first, so that it stops even if the server cannot be reached.
        if is_this_machine {
            Enrolment::forget(home, server)?;
            BackgroundProcess::Daemon.replace(home, env)?;
        }
        let text = || format!("{name} is revoked. It reports nothing and starts nothing.");
        match context.person().and_then(|person| person.revoke_device(&name)) {
            Ok(revoked) => context.print(&revoked, text),
            Err(error) if is_this_machine && error.code == Code::DeviceNotFound => {
                context.print(&serde_json::json!({"device": {"name": name}}), text)
            }
            Err(error) if is_this_machine => {
                let message =
                    format!("This machine has stopped, but its credential has not been ended. {}", error.message);
                Err(Error::new(error.code, message, format!("aboard device revoke {name}")))
            }
            Err(error) => Err(error),
        }
    }
}
