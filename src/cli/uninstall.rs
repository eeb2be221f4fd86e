use std::path::{Path, PathBuf};

use serde::Serialize;

use super::{Command, Context, Outcome, changes, up};
use crate::api::Result;
use crate::home::running::BackgroundProcess;
use crate::install::{self, Change, Data, Kept, Plan, Service};
use crate::release::Installed;

/// Take aboard out of every harness, and stop it
///
/// Your settings go back to what they were, with any edits that you have made since. Your boards and messages stay
/// unless you add --data.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  # See what would change, then do it
  aboard uninstall --dry-run
  aboard uninstall

  # Also delete the boards, messages and keys on this machine
  aboard uninstall --data --yes")]
pub struct Args {
    /// Show the changes and make none
    #[arg(long)]
    dry_run: bool,
    /// Also delete your boards, messages, keys and logs. It asks first
    #[arg(long)]
    data: bool,
    /// Delete the data without asking
    #[arg(long, short)]
    yes: bool,
}

#[derive(Serialize)]
struct Report {
    applied: bool,
    changes: Vec<Change>,
    kept: Vec<Kept>,
    notes: Vec<String>,
    /// What was running: stopped, if the changes were applied.
    running: Vec<&'static str>,
    /// The command that deletes the program itself.
    remove_program: String,
}

/// The daemon is stopped first, or it would start the server again.
const STOP_ORDER: [BackgroundProcess; 2] = [BackgroundProcess::Daemon, BackgroundProcess::Server];

impl Command for Args {
    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let Context { env, home, .. } = context;
        let aboard = install::locate(env, home)?;
        let mut plan = Plan::new(home)?;
        install::remove(&mut plan, env, &aboard)?;
        let mut report = self.report(context, &plan, aboard.program.into());

        let shown = changes::render(&report.changes, &report.kept, env);
        let needs_consent = self.data && !self.yes;
        let question = "Your boards and messages will be gone for good. Go on?";
        let answer = if needs_consent && !self.dry_run { changes::confirm(context, &shown, question) } else { None };
        report.applied = !self.dry_run && (!needs_consent || answer == Some(true));
        if report.applied {
            if !self.data {
                up::check_database_is_on_disk(context)?;
            }
            // The hooks go first, since each would start the daemon again.
            plan.apply(home)?;
            if let Ok(service) = Service::of(env, home) {
                service.remove()?;
            }
            for process in STOP_ORDER {
                process.stop(home)?;
            }
            if self.data {
                Data::find(home).delete()?;
            }
        }
        context.print(&report, || if answer.is_some() { String::new() } else { shown } + &self.ending(&report, answer))
    }
}

impl Args {
    fn report(&self, Context { env, home, .. }: &Context, plan: &Plan, program: PathBuf) -> Report {
        let data = self.data.then(|| Data::find(home));
        let service = Service::of(env, home).map(|service| service.removals()).unwrap_or_default();
        Report {
            applied: false,
            changes: plan.changes().into_iter().chain(service).chain(data.iter().flat_map(Data::changes)).collect(),
            kept: plan.kept.iter().cloned().chain(data.iter().flat_map(Data::kept)).collect(),
            notes: plan.notes.clone(),
            running: STOP_ORDER
                .into_iter()
                .filter(|process| process.running(home).is_some())
                .map(BackgroundProcess::name)
                .collect(),
            remove_program: removal(program, &Installed::of(env)),
        }
    }

    fn ending(&self, report: &Report, answer: Option<bool>) -> String {
        let running = report.running.join(" and the ");
        let stops = |verb: &str| if running.is_empty() { String::new() } else { format!("{verb} the {running}.\n") };
        let notes = changes::bullets("Note", &report.notes);
        if self.dry_run {
            return format!("{}Nothing was changed: this was a dry run.\n{notes}", stops("It would stop"));
        }
        if !report.applied {
            let how = if answer.is_none() { " To delete all this: aboard uninstall --data --yes" } else { "" };
            return format!("Nothing was changed.{how}");
        }
        let was_set_up = report.changes.iter().any(|change| change.harness.is_some());
        let harnesses = if was_set_up {
            "aboard is out of your harnesses. Restart any open session."
        } else {
            "No harness had anything to take out."
        };
        let data = if self.data {
            "Your boards and messages are deleted."
        } else {
            "Your boards and messages stay. To delete them: aboard uninstall --data"
        };
        format!(
            "{}{harnesses}\n{data}\n{notes}\nTo delete the program itself:\n  {}",
            stops("Stopped"),
            report.remove_program
        )
    }
}

/// The command that deletes the installed files. `as_run` may be a symlink to the program.
fn removal(as_run: PathBuf, installed: &Installed) -> String {
    let quote = |path: &Path| install::quote(&path.to_string_lossy());
    let mut files = [vec![as_run, installed.program.clone()], installed.companions()].concat();
    files.dedup();
    let pages = installed.man_pages().map(|folder| format!("{0}/aboard.1 {0}/aboard-*.1", quote(&folder)));
    format!("rm {}", files.iter().map(|file| quote(file)).chain(pages).collect::<Vec<_>>().join(" "))
}
