//! Checks every part, and repairs what can be repaired with no decision to make.
//!
//! A [`Doctor`] gives one [`Section`] of checks for aboard itself (`services`, `delivery`, `resources`, `receivers`),
//! and one for each harness that it finds (`installed`). Examining starts neither the server nor the daemon.

mod delivery;
mod installed;
mod privacy;
mod receivers;
mod resources;
mod services;
mod worktrees;

use std::path::Path;

use super::add::{add_item, lacks_rule};
use super::command_line::{is_this_program, quote};
use super::manifest::Manifest;
use super::{Change, InstallRequest, Plan, Service, harnesses, is_found, locate, start_and_confirm};
use crate::api::{Code, Result};
use crate::harness::Harness;
use crate::harness::executable::{Version, on_path};
use crate::harness::identity::InSession;
use crate::harness::setup::{AboardCommand, Check, Level, Setup, Site};
use crate::home::npm::NpmInstall;
use crate::home::running::BackgroundProcess;
use crate::home::{Env, Home, System, VERSION};
use installed::Installed;

const PARTS: [BackgroundProcess; 2] = [BackgroundProcess::Server, BackgroundProcess::Daemon];

pub struct Doctor<'a> {
    env: &'a Env,
    home: &'a Home,
    aboard: AboardCommand,
    harnesses: Vec<(&'static dyn Setup, Option<Version>)>,
    /// An agent chooses the `PATH` and variables of its commands, and ours run outside its sandbox. So for an agent,
    /// no harness's program is run.
    for_agent: bool,
    is_sandboxed: bool,
}

/// The checks of aboard itself, or of one harness.
pub struct Section {
    pub harness: Option<&'static dyn Setup>,
    pub checks: Vec<Check>,
}

/// Whether a harness that is started in this folder runs our hooks. True of one that needs nothing installed.
pub fn is_set_up(harness: &'static dyn Harness, folder: &Path, env: &Env, home: &Home) -> Result<bool> {
    is_set_up_within(Path::new("/"), harness, folder, env, home)
}

/// The same, where the harness looks for a project's settings no further up than `top`.
pub fn is_set_up_within(
    top: &Path,
    harness: &'static dyn Harness,
    folder: &Path,
    env: &Env,
    home: &Home,
) -> Result<bool> {
    let Some(harness) = harness.setup().filter(|_| harness.hooks().is_some()) else { return Ok(true) };
    let aboard = locate(env, home)?;
    let manifest = Manifest::load(home)?;
    let projects = [None].into_iter().chain(folder.ancestors().take_while(|it| it.starts_with(top)).map(Some));
    let mut sites = projects.map(|project| Site { env, project, aboard: &aboard, version: None });
    Ok(sites.any(|site| Installed::at(harness, site, &manifest).is_some_and(|installed| installed.has_hooks())))
}

impl<'a> Doctor<'a> {
    pub fn new(env: &'a Env, home: &'a Home, session: Option<&InSession>) -> Result<Doctor<'a>> {
        let for_agent = session.is_some();
        let is_sandboxed = session.is_some_and(|session| session.harness.is_sandboxed(env));
        let found = harnesses().into_iter().filter(|harness| is_found(*harness, env));
        let harnesses =
            found.map(|harness| (harness, if for_agent { None } else { Version::of(harness, env) })).collect();
        Ok(Doctor { env, home, aboard: locate(env, home)?, harnesses, for_agent, is_sandboxed })
    }

    pub fn examine(&self) -> Vec<Section> {
        let mut own = vec![self.program()];
        own.extend(PARTS.into_iter().flat_map(|part| services::check(part, self.home, self.env, self.is_sandboxed)));
        let starts_at_login = Service::of(self.env, self.home).is_ok_and(|service| service.file.exists());
        let cannot_reach_a_server = own.iter().any(|check| check.code == Some(Code::ServerUnreachable));
        own.extend(privacy::check(System::CURRENT, starts_at_login, cannot_reach_a_server));
        own.extend(resources::check(self.home));
        own.extend(receivers::check(self.home));
        let manifest = Manifest::load(self.home).unwrap_or_else(|error| {
            own.push(Check::failed("manifest", error));
            Manifest::default()
        });
        if self.harnesses.is_empty() {
            let fix = "Install one, then run: aboard init";
            own.push(Check::new("harnesses", Level::Warning, Code::HarnessNotFound, "No harness was found.", fix));
        }
        let installed: Vec<_> =
            self.harnesses.iter().map(|(harness, version)| self.installed(*harness, *version, &manifest)).collect();
        // To leave one harness out is a choice, but with all left out no message arrives.
        let if_left_out = if installed.iter().all(Vec::is_empty) { Level::Error } else { Level::Warning };
        let sections = self.harnesses.iter().zip(&installed).map(|(&(harness, version), installed)| {
            let mut checks = self.harness(harness, version, installed, if_left_out);
            checks.extend(self.other_worktrees(harness, &manifest));
            Section { harness: Some(harness), checks }
        });
        [Section { harness: None, checks: own }].into_iter().chain(sections).collect()
    }

    /// Starts what is stopped or stuck, and renews items where the person has installed them. It returns what it
    /// changed, and what it could not.
    pub fn repair(&self) -> (Vec<Change>, Vec<Check>) {
        let start = |part: BackgroundProcess| {
            start_and_confirm(part, self.home, self.env).err().map(|error| Check::failed(part.name(), error))
        };
        let mut failures: Vec<Check> = PARTS.into_iter().filter_map(start).collect();
        let mut changes = Vec::new();
        for &(harness, version) in &self.harnesses {
            match self.renew(harness, version) {
                Ok(made) => changes.extend(made),
                Err(error) => failures.push(Check::failed(&format!("{} repair", harness.name()), error)),
            }
        }
        (changes, failures)
    }

    fn renew(&self, harness: &'static dyn Setup, version: Option<Version>) -> Result<Vec<Change>> {
        let mut plan = Plan::new(self.home)?;
        let manifest = plan.manifest.clone();
        for installed in self.installed(harness, version, &manifest) {
            let request = InstallRequest { harness, site: installed.site(), allow_commands: false, mcp: false };
            for item in installed.repairable() {
                add_item(&mut plan, request, item)?;
            }
        }
        plan.apply(self.home)?;
        Ok(plan.changes())
    }

    fn site(&self, version: Option<Version>) -> Site<'_> {
        Site { env: self.env, project: None, aboard: &self.aboard, version }
    }

    /// Globally, and in the current folder.
    fn installed<'s>(
        &'s self,
        harness: &'static dyn Setup,
        version: Option<Version>,
        manifest: &'s Manifest,
    ) -> Vec<Installed<'s>> {
        let global = self.site(version);
        let is_home =
            self.env.user_home().and_then(|home| super::disk::resolve(&home)).is_ok_and(|home| home == self.env.cwd);
        let project = Site { project: Some(&self.env.cwd), ..global };
        let sites = [global].into_iter().chain((!is_home).then_some(project));
        sites.filter_map(|site| Installed::at(harness, site, manifest)).collect()
    }

    fn program(&self) -> Check {
        let folder = std::path::Path::new(&self.aboard.program).parent().unwrap_or(&self.env.cwd);
        let fix = format!("Add to your shell's profile: export PATH={}:\"$PATH\"", quote(&folder.to_string_lossy()));
        let is_launcher = |path: &std::path::Path| NpmInstall::of(self.env).is_some_and(|npm| npm.is_launcher(path));
        let first = on_path(self.env, "aboard").next();
        let message = match &first {
            Some(first) if is_this_program(first, self.env) || is_launcher(first) => {
                return Check::ok("program", format!("{VERSION}, at {}", first.display()));
            }
            Some(first) => format!("Agents get {}, which is not this aboard.", first.display()),
            None => "aboard is not on PATH, so agents cannot run it.".to_owned(),
        };
        Check::new("program", Level::Warning, Code::NotOnPath, message, fix)
    }

    fn harness(
        &self,
        harness: &dyn Setup,
        version: Option<Version>,
        installed: &[Installed],
        if_left_out: Level,
    ) -> Vec<Check> {
        let mut checks = if self.for_agent {
            let message = format!(
                "Not checked inside a session: what only {} itself can tell, such as its version.",
                harness.title()
            );
            vec![Check::new("version", Level::Info, Code::CheckSkipped, message, "Ask your user to run: aboard doctor")]
        } else {
            harness.limits(version)
        };
        if !checks.iter().any(|check| check.name == "version") {
            let fix = format!("See that this works: {} --version", harness.program());
            let unknown = Check::new("version", Level::Info, Code::HarnessVersionUnknown, "It gave no version.", fix);
            checks.insert(0, version.map_or(unknown, |version| Check::ok("version", version.to_string())));
        }
        let Some(last) = installed.last() else {
            let fix = format!("aboard init --harness {}", harness.name());
            checks.push(Check::new("hooks", if_left_out, Code::HarnessNotSetUp, "aboard is not set up in it.", fix));
            return checks;
        };
        checks.extend(installed.iter().flat_map(Installed::checks));
        if installed.iter().any(Installed::has_hooks) {
            checks.extend(harness.obstacles(self.env, version));
            if !self.for_agent {
                checks.extend(harness.inspect(self.env));
            }
        }
        // Another rule wins over ours, and has been reported.
        if checks.iter().any(|check| matches!(check.code, Some(Code::CommandsDenied | Code::AllowRuleMissing))) {
            return checks;
        }
        match lacks_rule(harness, &Site { project: Some(&self.env.cwd), ..last.site() }) {
            Some(true) => {
                let message = "There is none, so an agent needs your approval for each aboard command.";
                let fix = format!("{} --allow-commands", installed[0].init_command());
                checks.push(Check::new("allow rule", Level::Warning, Code::AllowRuleMissing, message, fix));
            }
            Some(false) => checks.push(Check::ok("allow rule", "agents may run aboard")),
            None => {}
        }
        checks
    }
}
