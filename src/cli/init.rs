use clap::builder::PossibleValuesParser;
use serde::Serialize;

use super::output::count;
use super::{Command, Context, Outcome, changes, device};
use crate::api::{Code, Error, Result};
use crate::harness::executable::Version;
use crate::harness::setup::{Level, Setup, Site};
use crate::home::Env;
use crate::install::{self, Action, Change, InstallRequest, Kept, Manifest, Plan};

/// Add aboard's skill and hooks to the harnesses on this machine
///
/// It shows the changes and asks first. Your own settings stay as they are, byte for byte, and running it again
/// changes only what is out of date.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  # Set up every harness that is installed, and let agents run aboard without asking you each time
  aboard init --allow-commands

  # Only Codex, only in this project, and with no question
  aboard init --harness codex --scope project --yes")]
pub struct Args {
    /// Make the changes without asking
    #[arg(long, short)]
    yes: bool,
    /// Where to install
    #[arg(long, value_enum, default_value = "global")]
    scope: Scope,
    /// Only this harness, found or not. May be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',', ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(install::harnesses().iter().map(|harness| harness.name())))]
    harness: Vec<String>,
    /// Let agents run aboard unasked, and outside the sandboxes of Claude Code and Codex
    #[arg(long)]
    allow_commands: bool,
    /// Also offer the board as MCP tools
    #[arg(long)]
    mcp: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Scope {
    /// For all your projects
    Global,
    /// In the current folder
    Project,
}

#[derive(Serialize)]
struct Report<'a> {
    applied: bool,
    changes: &'a [Change],
    kept: &'a [Kept],
    notes: &'a [String],
}

impl Command for Args {
    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let harnesses = self.harnesses(context)?;
        let versioned = with_versions(&harnesses, &context.env);
        let mut plan = self.plan(context, &versioned)?;
        let changes = plan.changes();
        if !changes.is_empty() && Manifest::path(&context.home).exists() {
            let note = "Open sessions carry on. One that you restart keeps its seat if you resume its conversation, or \
                        tell it to run: aboard resume NAME";
            plan.notes.push(note.to_owned());
        } else if !changes.is_empty() {
            plan.notes.push("Tell an agent to \"pair on aboard\". `aboard doctor` checks the set-up.".to_owned());
            plan.notes.push(
                "Or write a task with `aboard task new`, and hand it to a new agent with `aboard start`.".to_owned(),
            );
        }
        let new_profiles = device::describe_new_profiles(&context.home, &plan.manifest)?;
        let mut shown = changes::render(&changes, &plan.kept, &context.env);
        shown.extend(new_profiles.iter().map(|line| changes::shorten(line, &context.env) + "\n\n"));
        let is_all_done = changes.is_empty() && new_profiles.is_empty();
        let asks = !self.yes && !is_all_done;
        let answer = if asks { changes::confirm(context, &shown, "Make these changes?") } else { None };
        let applied = self.yes || answer == Some(true);
        if applied {
            plan.apply(&context.home)?;
            device::follow_profiles(&context.home)?;
            plan.notes.splice(..0, obstacles(context, &versioned));
        }
        context.print(&Report { applied, changes: &changes, kept: &plan.kept, notes: &plan.notes }, || {
            let shown = if answer.is_some() { "" } else { &shown };
            let next = changes::bullets("Next", &plan.notes);
            let titles: Vec<_> = harnesses.iter().map(|harness| harness.title()).collect();
            match answer {
                _ if is_all_done => format!("{shown}Nothing to change in {}.\n{next}", titles.join(", ")),
                _ if applied => format!("{shown}Changed {}.\n{next}", count(changes.len(), "file")),
                Some(_) => "Nothing was changed.".to_owned(),
                None => format!("{shown}Nothing was changed. To make these changes, run this again with --yes."),
            }
        })
    }
}

/// The settings that keep what is installed from working, each with its fix.
fn obstacles(context: &Context, harnesses: &[Versioned]) -> Vec<String> {
    let checks = harnesses.iter().flat_map(|(harness, version)| harness.obstacles(&context.env, *version));
    let errors = checks.filter(|check| check.level == Level::Error);
    errors.map(|error| format!("{} {}", error.message, error.fix.unwrap_or_default())).collect()
}

/// A skill that is only brought up to date is read anew when it is used.
fn changes_that_need_a_restart(plan: &Plan) -> usize {
    let is_renewed_skill = |change: &&Change| change.action == Action::Update && change.path.ends_with("SKILL.md");
    plan.changes().iter().filter(|change| !is_renewed_skill(change)).count()
}

/// A harness, and its version if what is installed depends on that.
type Versioned = (&'static dyn Setup, Option<Version>);

fn with_versions(harnesses: &[&'static dyn Setup], env: &Env) -> Vec<Versioned> {
    let version = |harness: &dyn Setup| harness.depends_on_version().then(|| Version::of(harness, env)).flatten();
    harnesses.iter().map(|&harness| (harness, version(harness))).collect()
}

/// What `init --allow-commands` would do, for the harnesses that are found and the one that runs this command.
pub fn plan_for_an_invite(context: &Context) -> Result<Plan> {
    let is_ours = |harness: &dyn Setup| context.session.as_ref().is_some_and(|it| it.harness.name() == harness.name());
    let mut harnesses = install::harnesses();
    harnesses.retain(|harness| is_ours(*harness) || install::is_found(*harness, &context.env));
    Args { yes: true, scope: Scope::Global, harness: Vec::new(), allow_commands: true, mcp: false }
        .plan(context, &with_versions(&harnesses, &context.env))
}

impl Args {
    fn harnesses(&self, context: &Context) -> Result<Vec<&'static dyn Setup>> {
        let mut chosen = install::harnesses();
        let programs: Vec<_> = chosen.iter().map(|harness| harness.program()).collect();
        chosen.retain(|harness| match &self.harness[..] {
            [] => install::is_found(*harness, &context.env),
            names => names.iter().any(|name| name.eq_ignore_ascii_case(harness.name())),
        });
        if chosen.is_empty() {
            let message = format!("No harness was found: none of {} is on PATH.", programs.join(", "));
            return Err(Error::new(
                Code::HarnessNotFound,
                message,
                "Install one, or name it: aboard init --harness NAME",
            ));
        }
        Ok(chosen)
    }

    fn plan(&self, context: &Context, harnesses: &[Versioned]) -> Result<Plan> {
        let env = &context.env;
        let aboard = install::locate(env, &context.home)?;
        let project = (self.scope == Scope::Project).then_some(&*env.cwd);
        let mut plan = Plan::new(&context.home)?;
        let mut lacks_rule = Vec::new();
        let request_for = |&(harness, version): &Versioned| {
            let site = Site { env, project, aboard: &aboard, version };
            InstallRequest { harness, site, allow_commands: self.allow_commands, mcp: self.mcp }
        };
        let requests: Vec<InstallRequest> = harnesses.iter().map(request_for).collect();
        for &request in &requests {
            let InstallRequest { harness, site, .. } = request;
            let earlier = changes_that_need_a_restart(&plan);
            match install::add(&mut plan, request) {
                Err(error) if error.code == Code::SettingsReadOnly => {
                    return Err(install::explain_by_hand(error, &requests)?);
                }
                added => added?,
            }
            if changes_that_need_a_restart(&plan) > earlier {
                plan.notes.push(harness.after_init());
            }
            let limits = harness.limits(site.version).into_iter().filter(|limit| limit.level >= Level::Warning);
            let limits = limits.filter(|_| harness.depends_on_version());
            plan.notes.extend(limits.map(|limit| format!("{} {}", limit.message, limit.fix.unwrap_or_default())));
            if !self.allow_commands && install::lacks_rule(harness, &site) == Some(true) {
                lacks_rule.push(harness.title());
            }
        }
        if !lacks_rule.is_empty() {
            let harnesses = lacks_rule.join(" and ");
            plan.notes.push(format!(
                "Agents in {harnesses} need your approval for each aboard command. To give it once: aboard init{} \
                 --allow-commands",
                if project.is_some() { " --scope project" } else { "" }
            ));
        }
        Ok(plan)
    }
}
