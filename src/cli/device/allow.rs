//! `aboard device allow` and `disallow`: which harnesses may be started in which folders.

use std::path::{Path, PathBuf};

use super::folder;
use crate::api::{Code, Error, Result};
use crate::cli::{Context, output, worktree_commands};
use crate::device::enrolment::{Allowed, Enrolment};
use crate::git::Checkout;
use crate::harness::executable::on_path;
use crate::harness::{self, Harness, dispatchable_names, headless};
use crate::install;
use crate::model::Name;
use crate::model::session::{MAX_FACT, MAX_PERMITS};
use crate::worktree::Settings;

/// Variables that are not saved for a dispatched session, because they describe this terminal or an agent.
const UNSAVED_VARIABLES: [&str; 9] =
    ["ABOARD_AGENT", "ABOARD_SUBAGENT", headless::VARIABLE, "PWD", "OLDPWD", "SHLVL", "TMUX", "TMUX_PANE", "_"];

/// Let a harness be started in a folder, by you from any machine or by an agent that you grant `dispatch`
///
/// It runs with its own login and permission rules, and with the environment of this command, which is kept in a
/// private file here. Run it again to change the options or to renew that.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard device allow --project ~/code/pay --harness claude-code --harness codex
  aboard device allow --project ~/code/pay --harness codex --worktrees --remote-approvals --max 5")]
pub struct Allow {
    /// The very folder, which must be under a root. Those below it are not included
    #[arg(long, value_name = "DIR", required_unless_present = "max", requires = "harnesses")]
    project: Option<PathBuf>,
    #[arg(help = format!("{}. May be repeated", dispatchable_names()))]
    #[arg(long = "harness", value_name = "NAME", value_delimiter = ',', requires = "project")]
    harnesses: Vec<String>,
    /// Take your answers to its permission prompts from other machines and the board view too
    #[arg(long, requires = "project")]
    remote_approvals: bool,
    /// Let sessions there be messaged that no dispatch started
    #[arg(long, requires = "project")]
    any_session: bool,
    /// Let a dispatch ask for a git worktree of the folder. The `setup` of its aboard.yaml is then run in each
    #[arg(long, requires = "project")]
    worktrees: bool,
    /// Confirm that `setup` without being asked
    #[arg(long, short, requires = "worktrees")]
    yes: bool,
    /// How many starts and messages this machine takes in 24 hours, for all projects together [at first: 20]
    #[arg(long, value_name = "N")]
    max: Option<u32>,
}

/// Take back what was allowed, and stop what dispatches run there. With no option, all of it
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  aboard device disallow --project ~/code/pay --harness codex\n  aboard device disallow"
)]
pub struct Disallow {
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
}

impl Allow {
    pub fn apply(&self, context: &Context, enrolment: &mut Enrolment) -> Result<&'static str> {
        enrolment.max_starts = self.max.unwrap_or(enrolment.max_starts);
        let Some(project) = self.project.as_ref().map(|project| folder(context, project)).transpose()? else {
            return Ok("");
        };
        if !enrolment.covers(&project) {
            let message = format!("{} is under none of this device's roots.", project.display());
            return Err(Error::new(Code::ProjectNotAllowed, message, "aboard device enroll --root DIR"));
        }
        if self.worktrees {
            self.confirm_setup(context, &project)?;
        }
        for name in &self.harnesses {
            let harness = harness::find(name, &context.home)?;
            let allowed = self.entry(context, harness, project.clone())?;
            enrolment.note_folder(harness, &context.env);
            enrolment.allowed.retain(|it| (&it.project, &it.harness) != (&allowed.project, &allowed.harness));
            enrolment.allowed.push(allowed);
        }
        if enrolment.allowed.len() > MAX_PERMITS || project.as_os_str().len() > MAX_FACT / 2 {
            let message = format!(
                "A device allows at most {MAX_PERMITS} things, each with a path of up to {} bytes.",
                MAX_FACT / 2
            );
            return Err(Error::new(Code::InvalidRequest, message, "aboard device disallow --help"));
        }
        Ok("It will run with this terminal's environment. To start it: aboard dispatch new --help")
    }

    /// Nobody is at this machine to ask when a dispatch comes.
    fn confirm_setup(&self, context: &Context, project: &Path) -> Result<()> {
        let checkout = Checkout::containing(project)?.ok_or_else(|| {
            let message = format!("{} is in no git repository, so no worktree can be made.", project.display());
            Error::new(Code::WorktreeFailed, message, "Leave out --worktrees.")
        })?;
        worktree_commands::confirm(context, &Settings::read(&checkout.top)?.without_check(), &checkout.top, self.yes)
    }

    fn entry(
        &self,
        Context { env, home, .. }: &Context,
        harness: &'static dyn Harness,
        project: PathBuf,
    ) -> Result<Allowed> {
        let title = harness.title();
        if harness.headless().is_none() {
            let message = format!("{title} cannot be dispatched to.");
            return Err(Error::new(Code::InvalidRequest, message, format!("Choose {}.", dispatchable_names())));
        }
        let missing = || {
            Error::new(
                Code::HarnessNotFound,
                format!("{} is not on PATH.", harness.program()),
                format!("Install {title}."),
            )
        };
        let program = on_path(env, harness.program()).next().ok_or_else(missing)?;
        if !install::is_set_up(harness, &project, env, home)? {
            output::warn(&format!(
                "aboard is not set up in {title}, which a dispatch needs: aboard init --allow-commands"
            ));
        }
        let texts =
            env.variables().filter_map(|(name, value)| Some((name.to_str()?.to_owned(), value.to_str()?.to_owned())));
        Ok(Allowed {
            project,
            harness: Name::fixed(harness.name()),
            remote_approvals: self.remote_approvals,
            any_session: self.any_session,
            worktrees: self.worktrees,
            program,
            profile: harness.transcript_folder(env),
            variables: texts.filter(|(name, _)| !UNSAVED_VARIABLES.contains(&&**name)).collect(),
        })
    }
}

impl Disallow {
    pub fn apply(&self, context: &Context, enrolment: &mut Enrolment) -> Result<&'static str> {
        // One that is allowed may since have been taken out of the person's configuration.
        let read = |text: &str| match enrolment.allowed.iter().find(|it| it.harness.eq_ignore_ascii_case(text.trim())) {
            Some(allowed) => Ok(allowed.harness.clone()),
            None => harness::find(text, &context.home).map(|harness| Name::fixed(harness.name())),
        };
        let harness = self.harness.as_deref().map(read).transpose()?;
        // The folder may have been deleted, or replaced by a symlink, since it was allowed.
        let typed = self.project.as_ref().map(|path| context.env.cwd.join(path));
        let is_meant = |it: &Allowed| {
            let is_there =
                |path: &PathBuf| *path == it.project || path.canonicalize().is_ok_and(|real| real == it.project);
            harness.as_ref().is_none_or(|harness| *harness == it.harness) && typed.as_ref().is_none_or(is_there)
        };
        if (typed.is_some() || harness.is_some()) && !enrolment.allowed.iter().any(is_meant) {
            return Err(Error::new(
                Code::ProjectNotAllowed,
                "That is not on this device's list.",
                "aboard device show",
            ));
        }
        enrolment.allowed.retain(|it| !is_meant(it));
        Ok("")
    }
}
