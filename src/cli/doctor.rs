use serde::Serialize;

use super::output::{BAD, BOLD, DIM, GOOD, WARN, count};
use super::{Access, Command, Context, Outcome, changes};
use crate::api::Result;
use crate::harness::setup::{Check, Level};
use crate::home::Env;
use crate::install::{Change, Doctor, Section};

/// Check every part, and print the fix for anything wrong
///
/// It looks at the server, the daemon, the disk, stuck messages, and each harness's version, hooks, skill and allow
/// rule. The exit code is 3 if it finds an error.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  # Find out why a message did not arrive
  aboard doctor

  # After moving aboard or updating a harness, bring the hooks up to date
  aboard doctor --fix")]
pub struct Args {
    /// Start the server and the daemon, and renew hooks and skills that you installed. It never adds an allow rule
    #[arg(long)]
    fix: bool,
}

#[derive(Serialize)]
struct Report {
    checks: Vec<Check>,
    fixed: Vec<Change>,
}

impl Command for Args {
    fn access(&self) -> Access {
        if self.fix { Access::Person } else { Access::Anyone }
    }

    fn starts_nothing(&self) -> bool {
        !self.fix
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let doctor = Doctor::new(&context.env, &context.home, context.session.as_ref())?;
        let (fixed, failures) = if self.fix { doctor.repair() } else { Default::default() };
        let mut sections = doctor.examine();
        for failure in failures {
            // The reason why a process did not start replaces the check that only says that it is stopped.
            match sections[0].checks.iter_mut().find(|check| check.name == failure.name) {
                Some(check) => *check = failure,
                None => sections[0].checks.push(failure),
            }
        }
        let report = Report { checks: sections.iter().flat_map(checks_with_harness_prefix).collect(), fixed };
        let at = |level| report.checks.iter().filter(|check| check.level == level).count();
        let errors = at(Level::Error);
        let warnings = at(Level::Warning);
        context.print(&report, || {
            let fixed = changes::render(&report.fixed, &[], &context.env);
            let fixed = if fixed.is_empty() {
                fixed
            } else {
                format!("{fixed}Made the changes above. Restart any open session.\n\n")
            };
            let summary = match (errors, warnings) {
                (0, 0) => format!("{GOOD}All is well.{GOOD:#}"),
                _ => format!("{}, {}.", count(errors, "error"), count(warnings, "warning")),
            };
            fixed + &render(&sections, &context.env) + &summary
        })?;
        Ok(if errors > 0 { Outcome::CheckFailed } else { Outcome::Done })
    }
}

fn checks_with_harness_prefix(section: &Section) -> impl Iterator<Item = Check> {
    let prefix = section.harness.map(|harness| format!("{} ", harness.name())).unwrap_or_default();
    section.checks.iter().map(move |check| Check { name: format!("{prefix}{}", check.name), ..check.clone() })
}

fn render(sections: &[Section], env: &Env) -> String {
    let width = sections.iter().flat_map(|section| &section.checks).map(|check| check.name.len()).max().unwrap_or(0);
    let column = width + 13;
    let mut text = String::new();
    for section in sections {
        text += &format!("{BOLD}{}{BOLD:#}\n", section.harness.map_or("aboard", |harness| harness.title()));
        for Check { name, level, code, message, fix } in &section.checks {
            let (style, word) = match level {
                Level::Ok => (GOOD, "ok"),
                Level::Info => (DIM, "note"),
                Level::Warning => (WARN, "warning"),
                Level::Error => (BAD, "error"),
            };
            let code = code.filter(|_| *level >= Level::Warning).map(|code| format!(" ({code})")).unwrap_or_default();
            let message = changes::wrap(&changes::shorten(&format!("{message}{code}"), env), column);
            text += &format!("  {style}{word:7}{style:#}  {name:width$}  {message}\n");
            // Never wrapped, so that a command in it can be copied.
            if let Some(fix) = fix {
                text += &format!("{:column$}{BOLD}Fix:{BOLD:#} {}\n", "", changes::shorten(fix, env));
            }
        }
        text.push('\n');
    }
    text
}
