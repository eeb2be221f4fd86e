//! Compares what is installed at one site with what `init` would write there now.

use std::path::Path;

use crate::api::{Code, Result};
use crate::harness::executable::{Version, is_executable};
use crate::harness::setup::{AboardCommand, Check, Content, Hook, InstallItem, Level, Setup, Site};
use crate::install::add::{noun, unread_bom};
use crate::install::command_line::is_this_program;
use crate::install::document::Document;
use crate::install::hooks::{self, Entry};
use crate::install::manifest::Manifest;
use crate::install::{disk, seal};

/// What aboard has installed for one harness at one site.
pub struct Installed<'a> {
    harness: &'static dyn Setup,
    site: Site<'a>,
    /// This program, by the path that is installed if that leads to it.
    aboard: AboardCommand,
    items: Vec<InstallItem>,
    manifest: &'a Manifest,
}

enum Verdict {
    Sound(String),
    /// Writing the item again cures it, and takes nothing from the person.
    Repairable(Level, Code, String),
    /// `aboard init` would cure it, but may undo a choice of the person's, so `--fix` leaves it.
    NeedsInit(Level, Code, String),
    Edited,
}

impl<'a> Installed<'a> {
    /// None if nothing of ours is there, or is meant to be.
    pub fn at(harness: &'static dyn Setup, site: Site<'a>, manifest: &'a Manifest) -> Option<Installed<'a>> {
        let items = harness.items(&site).ok()?;
        let mut installed = Installed { harness, site, aboard: site.aboard.clone(), items, manifest };
        let entries = installed.entries();
        let is_there = |item: &InstallItem| {
            let is_recorded = manifest.files.get(&item.path).is_some_and(|record| record.harness == harness.name());
            is_recorded || (matches!(item.content, Content::Script(_)) && item.path.exists())
        };
        if entries.is_empty() && !installed.items.iter().any(is_there) {
            return None;
        }
        let mut known = entries.into_iter().map(|entry| entry.runs).chain(manifest.aboard.clone());
        if let Some(same) = known.find(|known| installed.is_this_aboard(known)) {
            installed.aboard = same;
            installed.items = harness.items(&installed.site()).ok()?;
        }
        Some(installed)
    }

    pub fn site(&self) -> Site<'_> {
        Site { aboard: &self.aboard, ..self.site }
    }

    pub fn init_command(&self) -> String {
        let scope = if self.site.project.is_some() { " --scope project" } else { "" };
        format!("aboard init --harness {}{scope}", self.harness.name())
    }

    pub fn has_hooks(&self) -> bool {
        let is_script = |item: &InstallItem| matches!(item.content, Content::Script(_)) && item.path.exists();
        !self.entries().is_empty() || self.items.iter().any(is_script)
    }

    pub fn checks(&self) -> impl Iterator<Item = Check> {
        self.items.iter().filter_map(|item| {
            let scope = if self.site.project.is_some() { "project " } else { "" };
            let name = format!("{scope}{}", noun(&item.content));
            let path = item.path.display();
            if matches!(item.content, Content::Hooks(_))
                && let Some(ignored) = unread_bom(self.harness, &self.site, &item.path)
            {
                return Some(Check { name, ..ignored });
            }
            Some(match self.judge(item).transpose()? {
                Err(error) => Check::failed(&name, error),
                Ok(Verdict::Sound(message)) => Check::ok(&name, message),
                Ok(Verdict::Repairable(level, code, why)) => Check::new(&name, level, code, why, "aboard doctor --fix"),
                Ok(Verdict::NeedsInit(level, code, why)) => Check::new(&name, level, code, why, self.init_command()),
                Ok(Verdict::Edited) => {
                    let message = format!("{path} has been edited, so aboard does not update it.");
                    let fix = format!("To go back to aboard's, delete it and run: {}", self.init_command());
                    Check::new(&name, Level::Info, Code::FileEdited, message, fix)
                }
            })
        })
    }

    /// The items that `--fix` writes again. An allow rule in the same file is among them, and is only ever respelt.
    pub fn repairable(&self) -> impl Iterator<Item = &InstallItem> {
        let is_repairable = |item: &&InstallItem| matches!(self.judge(item), Ok(Some(Verdict::Repairable(..))));
        let paths: Vec<_> = self.items.iter().filter(is_repairable).map(|item| &item.path).collect();
        self.items.iter().filter(move |item| paths.contains(&&item.path))
    }

    fn is_this_aboard(&self, other: &AboardCommand) -> bool {
        other.home == self.aboard.home && is_this_program(other.program.as_ref(), self.site.env)
    }

    fn entries(&self) -> Vec<Entry> {
        let files = self.items.iter().filter(|item| matches!(item.content, Content::Hooks(_)));
        let entries =
            files.map(|item| hooks::entries(&open(self.harness, &item.path)?, self.harness.name(), &self.aboard));
        entries.flat_map(Result::unwrap_or_default).collect()
    }

    /// None for an allow rule or a sandbox exception, which is judged across sites.
    fn judge(&self, item: &InstallItem) -> Result<Option<Verdict>> {
        Ok(Some(match &item.content {
            Content::Hooks(wanted) => self.judge_hooks(&item.path, wanted)?,
            Content::Skill => self.judge_own(item, (Level::Warning, Code::SkillMissing), Code::SkillOutdated)?,
            Content::Script(_) => self.judge_own(item, (Level::Error, Code::HooksMissing), Code::HooksOutdated)?,
            Content::Rule { .. } | Content::RuleFile(_) | Content::SandboxException(_) => return Ok(None),
        }))
    }

    fn judge_own(&self, item: &InstallItem, (level, missing): (Level, Code), outdated: Code) -> Result<Verdict> {
        let path = item.path.display();
        let Some(text) = disk::read(&item.path)? else {
            return Ok(Verdict::Repairable(level, missing, format!("{path} is missing.")));
        };
        let is_script = matches!(item.content, Content::Script(_));
        let recorded = self.manifest.aboard.as_ref().filter(|_| self.manifest.files.contains_key(&item.path));
        Ok(if !seal::is_intact(&text) {
            Verdict::Edited
        } else if seal::is_current(&text, &item.content) {
            Verdict::Sound(path.to_string())
        } else if is_script && let Some(gone) = recorded.filter(|aboard| is_gone(aboard)) {
            Verdict::Repairable(level, Code::HookProgramMissing, format!("It runs {}, which is gone.", gone.program))
        } else if is_script && !recorded.is_some_and(|aboard| self.is_this_aboard(aboard)) {
            Verdict::NeedsInit(Level::Warning, outdated, format!("{path} was written by another aboard."))
        } else {
            Verdict::Repairable(Level::Warning, outdated, format!("{path} is from another version of aboard."))
        })
    }

    fn judge_hooks(&self, path: &Path, wanted: &[Hook]) -> Result<Verdict> {
        let mut document = open(self.harness, path)?;
        let shown = path.display();
        let entries = hooks::entries(&document, self.harness.name(), &self.aboard)?;
        // With the version unknown, writing the hooks again would trade them for those of the oldest.
        let version_is_unknown = self.harness.depends_on_version() && self.site.version.is_none();
        let fault = if version_is_unknown { Verdict::NeedsInit } else { Verdict::Repairable };
        let runs = || entries.iter().map(|entry| &entry.runs);
        if entries.is_empty() && !wanted.is_empty() {
            return Ok(fault(Level::Error, Code::HooksMissing, format!("{shown} has none of aboard's hooks.")));
        }
        if let Some(other) = runs().find(|runs| runs.home != self.aboard.home) {
            let home = other.home.as_ref().map_or("no ABOARD_HOME".to_owned(), |home| format!("ABOARD_HOME={home}"));
            let message = format!("They run with {home}, unlike this command, and so serve other boards.");
            return Ok(Verdict::NeedsInit(Level::Error, Code::HooksOutdated, message));
        }
        if let Some(gone) = runs().find(|runs| is_gone(runs)) {
            return Ok(fault(
                Level::Error,
                Code::HookProgramMissing,
                format!("They run {}, which is gone.", gone.program),
            ));
        }
        if let Some(other) = runs().find(|runs| !self.is_this_aboard(runs)) {
            let message = format!("They run {}, which is not this aboard.", other.program);
            return Ok(Verdict::NeedsInit(Level::Warning, Code::HooksOutdated, message));
        }

        let edits = hooks::reconcile(&mut document, self.harness.name(), &self.aboard, wanted)?;
        let newest = self.newest_events()?;
        let is_wanted = |event: &str| wanted.iter().any(|hook| hook.event == event);
        let is_installed = |event: &str| entries.iter().any(|entry| entry.event == event);

        let too_new: Vec<&str> =
            newest.iter().copied().filter(|event| is_installed(event) && !is_wanted(event)).collect();
        if !too_new.is_empty()
            && self.harness.depends_on_version()
            && let Some(version) = self.site.version
        {
            let events = too_new.join(", ");
            let message = format!("Too new for {version}, which may ignore all of {shown} over them: {events}.");
            return Ok(fault(Level::Error, Code::HooksTooNew, message));
        }
        // Without a vital hook, delivery breaks. The lack of another may be a matter of age.
        let is_done = |actions: &[&str]| entries.iter().any(|entry| actions.contains(&&*entry.action));
        let undone = self.harness.vital_hooks().iter().filter(|actions| !is_done(actions));
        let missing: Vec<&str> = undone.map(|actions| actions[0]).collect();
        if !missing.is_empty() && !wanted.is_empty() {
            let message = format!("{shown} lacks these hooks of aboard's: {}.", missing.join(", "));
            return Ok(fault(Level::Error, Code::HooksMissing, message));
        }
        if !version_is_unknown && !edits.is_empty() {
            return Ok(fault(Level::Warning, Code::HooksOutdated, format!("Those in {shown} are out of date.")));
        }
        Ok(Verdict::Sound(format!("{} in {shown}", entries.len())))
    }

    /// The events that get a hook in the newest version.
    fn newest_events(&self) -> Result<Vec<&'static str>> {
        let items = self.harness.items(&Site { version: Some(Version::NEWEST), ..self.site() })?.into_iter();
        let hooks = items.flat_map(|item| if let Content::Hooks(hooks) = item.content { hooks } else { Vec::new() });
        let mut events: Vec<_> = hooks.map(|hook| hook.event).collect();
        events.dedup();
        Ok(events)
    }
}

fn open<'p>(harness: &dyn Setup, path: &'p Path) -> Result<Document<'p>> {
    Document::of(harness, path, disk::read(path)?.unwrap_or_default(), Default::default())
}

fn is_gone(aboard: &AboardCommand) -> bool {
    aboard.program.starts_with('/') && !is_executable(aboard.program.as_ref())
}
