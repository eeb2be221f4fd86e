use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use serde::Serialize;

use super::output::DIM;
use super::{Command, Context, Outcome};
use crate::api::{Code, Error, Result};
use crate::home::npm::NpmInstall;
use crate::home::{Env, VERSION};
use crate::release::{self, Installed, Source};

/// Replace this program with the latest release
///
/// The archive must match its checksum, and its aboard must run here, or nothing is changed. A running server and
/// daemon make way for the new ones by themselves, and no message is lost. A copy that npm installed is left to npm.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard upgrade\n  aboard upgrade --check")]
pub struct Args {
    /// Only say whether there is a newer release
    #[arg(long)]
    check: bool,
}

#[derive(Serialize)]
struct Report {
    current: &'static str,
    latest: Option<String>,
    newer: bool,
    upgraded: bool,
    path: PathBuf,
}

impl Command for Args {
    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        if let Some(npm) = NpmInstall::of(&context.env).filter(|_| !self.check) {
            let message = "npm installed this aboard, so upgrade it with npm, or the package manager that you used.";
            return Err(Error::new(Code::InstalledByNpm, message, npm.upgrade_command()));
        }
        let source = Source::open(&context.env)?;
        let installed = Installed::of(&context.env);
        let latest = source.latest()?;
        let newer = latest.as_ref().filter(|release| release::is_newer(release.version));
        let text = match newer {
            None if latest.is_none() => format!("No release has been published. This is aboard {VERSION}."),
            None => format!("aboard {VERSION} is up to date."),
            Some(release) if self.check => news(release.version, &context.env),
            Some(release) => {
                installed.replace(&source.download(release)?, release.version)?;
                let next = "To bring the skill and the hooks up to date: aboard doctor --fix";
                format!("Upgraded {} from {VERSION} to {}.\n{next}", installed.program.display(), release.version)
            }
        };
        let report = Report {
            current: VERSION,
            latest: latest.as_ref().map(|release| release.version.to_string()),
            newer: newer.is_some(),
            upgraded: newer.is_some() && !self.check,
            path: installed.program,
        };
        context.print(&report, || text)
    }
}

fn news(version: impl std::fmt::Display, env: &Env) -> String {
    let command = NpmInstall::of(env).map_or("aboard upgrade".to_owned(), |npm| npm.upgrade_command());
    format!("aboard {version} is out, and this is {VERSION}. To install it: {command}")
}

/// After a command's own output, and only where a person reads that.
pub fn mention_news(context: &Context) {
    let is_person = !context.is_run_by_agent() && !context.globals.json && context.may_start;
    if is_person
        && std::io::stdout().is_terminal()
        && std::io::stderr().is_terminal()
        && let Some(version) = release::check::after_command(&context.home, &context.env)
    {
        let _ = writeln!(anstream::stderr(), "{DIM}{}{DIM:#}", news(version, &context.env));
    }
}
