use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::started::progress;
use super::{Command, Context, Outcome, changes, output, up};
use crate::api::Result;
use crate::device::enrolment::Enrolment;
use crate::device::journal::{EntryFiles, Journal, Stop};
use crate::home::credentials::SeatRef;
use crate::home::npm::NpmInstall;
use crate::home::process::wait_until;
use crate::home::running::BackgroundProcess;
use crate::home::{Home, uninstalled};
use crate::install::{self, Change, Data, Kept, Plan, Service};
use crate::model::dispatch::DispatchRef;
use crate::release::Installed;
use crate::swarm;
use crate::worktree::{Made, Removal};

/// Take aboard out of every harness, and stop it
///
/// Your settings go back to what they were, with any edits that you have made since. Your boards and messages stay
/// unless you add --data. The agents that aboard started are stopped, and a worktree that holds work is kept.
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
    /// The agents and dispatches that aboard had started: stopped too.
    agents: Vec<SeatRef>,
    dispatches: Vec<DispatchRef>,
    /// The command that deletes the program itself.
    remove_program: String,
}

/// How long the runners of dispatches are given to end.
const RUNNER_TIMEOUT: Duration = Duration::from_secs(10);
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

        let shown = changes::render(&report.changes, &report.kept, env) + &describe_worktrees(context);
        let needs_consent = self.data && !self.yes;
        let question = "Your boards and messages will be gone for good. Go on?";
        let answer = if needs_consent && !self.dry_run { changes::confirm(context, &shown, question) } else { None };
        report.applied = !self.dry_run && (!needs_consent || answer == Some(true));
        if report.applied {
            if !self.data {
                up::check_database_is_on_disk(context)?;
            }
            // Agents end while the daemon can still say what they have left running.
            stop_agents(context)?;
            // The hooks go next, since each would start the daemon again.
            plan.apply(home)?;
            if home.state.exists() {
                uninstalled::mark(home)?;
            }
            if let Ok(service) = Service::of(env, home) {
                service.remove()?;
            }
            for process in STOP_ORDER {
                process.stop(home)?;
            }
            if self.data && !uninstalled::is_any_harness_open(home) {
                Data::find(home).delete()?;
            } else if self.data {
                let marker = uninstalled::file(home);
                Data::find(home).without(&marker).delete()?;
                let marker = marker.display();
                report
                    .notes
                    .push(format!("{marker} keeps open sessions from starting aboard. Delete it once they close."));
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
            agents: swarm::known(home).into_iter().filter(|known| known.is_up).map(|known| known.seat).collect(),
            dispatches: running_dispatches(home).into_iter().map(|(id, _)| id).collect(),
            remove_program: match NpmInstall::of(env) {
                Some(npm) => npm.removal_command(),
                None => removal(program, &Installed::of(env)),
            },
        }
    }

    fn ending(&self, report: &Report, answer: Option<bool>) -> String {
        let agents = report.agents.iter().map(|seat| format!("@{} on {}", seat.agent, seat.board));
        let started = agents.chain(report.dispatches.iter().map(ToString::to_string)).collect::<Vec<_>>().join(", ");
        let running = report.running.join(" and the ");
        let stops = |verb: &str| {
            let lines = [(&started, format!("{verb} {started}.\n")), (&running, format!("{verb} the {running}.\n"))];
            lines.into_iter().filter(|(what, _)| !what.is_empty()).map(|(_, line)| line).collect::<String>()
        };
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
            "{}{harnesses}\n{data}\n{notes}\nOnce no session is open, delete the program itself:\n  {}",
            stops("Stopped"),
            report.remove_program
        )
    }
}

fn describe_worktrees(context: &Context) -> String {
    let describe = |made: &Made| format!("  {}, on the branch {}\n", made.path.display(), made.branch);
    let listed: String = Made::all(&context.home).iter().map(describe).collect();
    if listed.is_empty() {
        return listed;
    }
    changes::shorten(&format!("Worktrees, each removed with its branch unless it holds work\n{listed}\n"), &context.env)
}

fn running_dispatches(home: &Home) -> Vec<(DispatchRef, EntryFiles)> {
    let mut running = Vec::new();
    for server in Enrolment::servers(home) {
        let journal = Journal::of(home, &server);
        let entries = journal.entries().into_iter().filter(|entry| journal.is_running(entry).unwrap_or(false));
        running.extend(entries.map(|entry| (entry.id, journal.files(&entry.unique_id))));
    }
    running
}

fn stop_agents(context: &Context) -> Result<()> {
    let home = &context.home;
    for (_, files) in running_dispatches(home) {
        files.ask_to(Stop::Cancel)?;
    }
    wait_until(RUNNER_TIMEOUT, || running_dispatches(home).is_empty());
    for SeatRef { server, board, agent } in swarm::known(home).into_iter().map(|known| known.seat) {
        let swarm = context.swarm(&server, &board);
        if let Err(error) =
            swarm.and_then(|swarm| swarm.stop(std::slice::from_ref(&agent), Removal::default(), &progress))
        {
            output::warn(&format!("@{agent} on {board} may still be running. {}", error.message));
        }
    }
    for made in &mut Made::all(home) {
        made.release_branch_folder();
        made.take_back_lent(home)?;
    }
    Ok(())
}

/// The command that deletes the installed files. `as_run` may be a symlink to the program.
fn removal(as_run: PathBuf, installed: &Installed) -> String {
    let quote = |path: &Path| install::quote(&path.to_string_lossy());
    let mut files = [vec![as_run, installed.program.clone()], installed.companions()].concat();
    files.dedup();
    let pages = installed.man_pages().map(|folder| format!("{0}/aboard.1 {0}/aboard-*.1", quote(&folder)));
    format!("rm {}", files.iter().map(|file| quote(file)).chain(pages).collect::<Vec<_>>().join(" "))
}
