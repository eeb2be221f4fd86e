//! `aboard device`: what a person says, on a machine, that a server may see and start there.
//!
//! Each change is saved in this machine's enrolment first, and only then told to the server, which cannot widen it.

mod allow;
mod enroll;
mod profiles;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use self::profiles::{describe_new_profiles, follow_profiles};
use super::output::{self, BOLD, count};
use super::{Command, Context, Outcome, devices};
use crate::api::{Code, DeviceReport, DeviceSettings, Error, Result};
use crate::device::enrolment::Enrolment;
use crate::home::running::BackgroundProcess;
use crate::install::Service;
use crate::model::Name;

/// Let a server see this machine's sessions, and start work here
///
/// All of it is off until you turn it on, on this machine. Nothing that a server says can widen it.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard device enroll --name laptop --root ~/code
  aboard device allow --project ~/code/pay --harness codex
  aboard device show")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Switch {
    On,
    Off,
}

#[derive(clap::Subcommand)]
enum Action {
    Enroll(enroll::Enroll),
    Revoke(enroll::Revoke),
    Allow(allow::Allow),
    Disallow(allow::Disallow),
    /// Say whether transcripts may be uploaded, each time that you or a granted agent asks for one
    #[command(after_help = "Examples:\n  aboard device history on")]
    History {
        #[arg(ignore_case = true)]
        switch: Switch,
    },
    /// Say whether the daemon starts when you log in, as a systemd or launchd user service
    #[command(after_help = "Examples:\n  aboard device service on")]
    Service {
        #[arg(ignore_case = true)]
        switch: Switch,
    },
    /// Show what this machine lets be seen and started
    #[command(after_help = "Examples:\n  aboard device show")]
    Show,
}

/// This machine's own settings, without its credential and the owner's variables.
#[derive(Serialize)]
struct Settings {
    name: Name,
    server: Name,
    roots: Vec<PathBuf>,
    #[serde(flatten)]
    offer: DeviceSettings,
    service: bool,
}

#[derive(Serialize)]
struct Shown {
    device: Settings,
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let Context { home, env, .. } = context;
        let server = &context.server_name()?;
        match &self.action {
            Action::Enroll(args) => args.run(context, server),
            Action::Revoke(args) => args.run(context, server),
            Action::Allow(args) => change(context, server, |enrolment| args.apply(context, enrolment)),
            Action::Disallow(args) => change(context, server, |enrolment| args.apply(context, enrolment)),
            Action::History { switch } => change(context, server, |enrolment| {
                enrolment.history = *switch == Switch::On;
                Ok(match switch {
                    Switch::On => "A transcript is uploaded only when asked for: aboard history capture ID",
                    Switch::Off => "What has been uploaded stays until: aboard history delete ID",
                })
            }),
            Action::Service { switch: Switch::Off } => {
                Service::of(env, home)?.remove()?;
                context.print(&serde_json::json!({"service": false}), || "The daemon no longer starts at login.".into())
            }
            Action::Service { switch: Switch::On } => {
                let service = Service::of(env, home)?;
                service.add(env, home)?;
                let text = format!("From your next login on, this starts the daemon: {}", service.file.display());
                context.print(&serde_json::json!({"service": true}), || text)
            }
            Action::Show => show(context, server, &Enrolment::require(home, server)?, ""),
        }
    }
}

/// Edits this machine's enrolment, and shows it with the note that `edit` gives. The change holds at once, whether or
/// not the server can be told.
fn change(
    context: &Context,
    server: &Name,
    edit: impl FnOnce(&mut Enrolment) -> Result<&'static str>,
) -> Result<Outcome> {
    let lock = Enrolment::lock(&context.home)?;
    let mut enrolment = Enrolment::require(&context.home, server)?;
    let note = edit(&mut enrolment)?;
    enrolment.save(&context.home, server)?;
    drop(lock);
    context.start(BackgroundProcess::Daemon)?;
    if let Err(error) = tell_server(context, server, &enrolment) {
        output::warn(&format!("That holds here, but the server has not heard of it. {}", error.message));
    }
    show(context, server, &enrolment, note)
}

fn tell_server(context: &Context, server: &Name, enrolment: &Enrolment) -> Result<()> {
    let report = DeviceReport { offer: Some(enrolment.offer()), ..DeviceReport::default() };
    context.server(server)?.with_credential(enrolment.secret.clone()).report_sessions(&report).map(drop)
}

fn show(context: &Context, server: &Name, enrolment: &Enrolment, note: &str) -> Result<Outcome> {
    let name = enrolment.name.clone();
    let roots = enrolment.roots.clone();
    let offer = enrolment.offer();
    let service = Service::of(&context.env, &context.home).is_ok_and(|service| service.file.exists());
    let shown = Shown { device: Settings { name, server: server.clone(), roots, offer, service } };
    context.print(&shown, || {
        let Settings { name, roots, offer, .. } = &shown.device;
        let mut roots: String =
            roots.iter().map(|root| format!("  lists the sessions under {}\n", root.display())).collect();
        for (harness, folder) in enrolment.transcript_folders().into_iter().filter(|(_, folder)| folder.exists()) {
            roots += &format!("  finds {harness}'s in {}\n", folder.display());
        }
        let history = if offer.history { "uploads a transcript when asked" } else { "uploads no transcript" };
        let reboot = if service { "" } else { "To have it report again after a reboot: aboard device service on" };
        format!(
            "{BOLD}{name}{BOLD:#}, a device of the server {server}\n{}  {history}\n{}  at most {} in 24 hours\n{}",
            context.sanitize(&roots),
            devices::permits(context, offer),
            count(offer.max_starts as usize, "start"),
            [note, reboot].join("\n").trim_start()
        )
    })
}

/// An existing folder, with its symlinks resolved.
fn folder(context: &Context, path: &Path) -> Result<PathBuf> {
    let missing = || {
        let message = format!("There is no folder {}.", path.display());
        Error::new(Code::FileError, message, "Check the path.")
    };
    context
        .env
        .cwd
        .join(path)
        .canonicalize()
        .ok()
        .filter(|real| real.is_dir() && real.to_str().is_some())
        .ok_or_else(missing)
}
