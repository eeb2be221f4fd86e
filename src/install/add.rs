//! Plans `init`.

use std::path::Path;

use super::document::Document;
use super::hooks::{self, Edits};
use super::manifest::{Record, Role, Share};
use super::{Plan, command_line, disk, mcp, sandbox, seal};
use crate::api::{Code, Result};
use crate::harness::Harness;
use crate::harness::setup::{Check, Content, Hook, InstallItem, Level, Setup, Site};

pub(super) const ALLOW: [&str; 2] = ["permissions", "allow"];

/// What to install, and where.
#[derive(Clone, Copy)]
pub struct InstallRequest<'a> {
    pub harness: &'static dyn Setup,
    pub site: Site<'a>,
    /// Whether to add the allow rule. If not, one that is there stays.
    pub allow_commands: bool,
    /// Whether to add the MCP server. If not, one that is there stays.
    pub mcp: bool,
}

pub fn add(plan: &mut Plan, request: InstallRequest) -> Result<()> {
    for item in request.harness.items(&request.site)? {
        add_item(plan, request, &item)?;
    }
    mcp::add(plan, request)
}

pub(super) fn add_item(plan: &mut Plan, request: InstallRequest, item: &InstallItem) -> Result<()> {
    let InstallRequest { harness, site, .. } = request;
    plan.manifest.aboard = Some(site.aboard.clone());
    if let Some(folder) = harness.transcript_folder(site.env).filter(|_| harness.transcripts().is_some()) {
        plan.manifest.profiles.entry(harness.name().to_owned()).or_default().insert(folder);
    }
    match &item.content {
        Content::Hooks(wanted) => add_hooks(plan, request, &item.path, wanted),
        Content::Rule { rule, spellings } => add_rule(plan, request, &item.path, rule, spellings),
        Content::SandboxException(pattern) => add_sandbox_exception(plan, request, &item.path, *pattern),
        content => add_own(plan, request, item, noun(content)),
    }
}

/// What a person would call an item.
pub(super) fn noun(content: &Content) -> &'static str {
    match content {
        Content::Skill => "skill",
        Content::Script(_) => "delivery script",
        Content::Hooks(_) => "hooks",
        Content::Rule { .. } | Content::RuleFile(_) => "allow rule",
        Content::SandboxException(_) => "sandbox exception",
    }
}

pub(super) fn add_own(
    plan: &mut Plan,
    request: InstallRequest,
    InstallItem { path, content }: &InstallItem,
    noun: &str,
) -> Result<()> {
    let sealed = seal::sealed(content);
    match plan.read(request.harness, path)? {
        None if matches!(content, Content::RuleFile(_)) && !request.allow_commands => return Ok(()),
        Some(text) if !seal::is_intact(&text) => {
            plan.keep(path, format!("This {noun} has been edited. To get aboard's, delete it and run `aboard init`."));
        }
        Some(text) if seal::is_current(&text, content) => {}
        _ => plan.write(request.harness, path, sealed, vec![format!("the {noun}")])?,
    }
    record(plan, request, path, Role::Own(noun.to_owned()));
    Ok(())
}

fn add_hooks(plan: &mut Plan, request: InstallRequest, path: &Path, wanted: &[Hook]) -> Result<()> {
    let name = request.harness.name();
    let aboard = request.site.aboard;
    let edits = edit_shared(plan, request, path, |document, _| {
        let edits = hooks::reconcile(document, name, aboard, wanted)?;
        let mut details = describe(&edits);
        if !edits.added.is_empty() || !edits.updated.is_empty() {
            details.push(format!("each runs: {}", command_line::summary(aboard, name)));
        }
        Ok((details, edits))
    })?;
    if let Some(check) = unread_bom(request.harness, &request.site, path) {
        plan.note(&format!("{} {}", check.message, check.fix.unwrap_or_default()));
    }
    note_moved_hooks(plan, request.harness, &edits);
    Ok(())
}

pub(super) fn note_moved_hooks(plan: &mut Plan, harness: &dyn Setup, edits: &Edits) {
    if edits.moved_others
        && let Some(note) = harness.after_hooks_moved()
    {
        plan.note(note);
    }
}

/// An error if the harness ignores this file for its byte-order mark. aboard does not remove the mark itself:
/// that would also switch on whatever else the file holds.
pub(super) fn unread_bom(harness: &dyn Setup, site: &Site, path: &Path) -> Option<Check> {
    let text = disk::read(path).ok()??;
    if !text.starts_with('\u{feff}') || harness.reads_bom(site.version) {
        return None;
    }
    let message = format!("{} ignores {}, since it starts with a byte-order mark.", harness.title(), path.display());
    Some(Check::new("hooks", Level::Error, Code::SettingsIgnored, message, "Save it as UTF-8 without a BOM."))
}

fn add_rule(plan: &mut Plan, request: InstallRequest, path: &Path, rule: &str, spellings: &[&str]) -> Result<()> {
    if !request.allow_commands && plan.manifest.share(path).is_none_or(|share| share.rule.is_none()) {
        return Ok(());
    }
    edit_shared(plan, request, path, |document, share| {
        let ours = find_rule(document, share.rule.as_deref().as_slice())?;
        match &ours {
            // The harness has changed version, and may not take the other spelling.
            Some(index) if share.rule.as_deref() != Some(rule) => {
                document.replace(&[ALLOW[0], ALLOW[1], index], &rule)?
            }
            None if request.allow_commands && find_rule(document, spellings)?.is_none() => {
                document.push(&ALLOW, &rule)?
            }
            _ => {
                if ours.is_none() {
                    share.rule = None;
                }
                return Ok((Vec::new(), ()));
            }
        }
        share.rule = Some(rule.to_owned());
        Ok((vec![format!("allow {rule}")], ()))
    })
}

fn add_sandbox_exception(plan: &mut Plan, request: InstallRequest, path: &Path, pattern: Option<&str>) -> Result<()> {
    let share = plan.manifest.share(path);
    let has_ours = share.is_some_and(|share| share.sandbox_exception.is_some());
    let is_wanted = request.allow_commands || share.is_some_and(|share| share.is_sandbox_exception_suspended);
    match pattern {
        Some(pattern) if is_wanted => {
            edit_shared(plan, request, path, |document, share| Ok((sandbox::add(document, share, pattern)?, ())))
        }
        None if has_ours => {
            edit_shared(plan, request, path, |document, share| Ok((sandbox::remove(document, share)?, ())))
        }
        _ => Ok(()),
    }
}

/// The index of the last of these rules.
pub(super) fn find_rule(document: &Document, spellings: &[&str]) -> Result<Option<String>> {
    document.index_of_last(&ALLOW, spellings)
}

/// Edits a settings file of the person's. `edit` returns a line for each change that it made, and its own result.
fn edit_shared<T>(
    plan: &mut Plan,
    request: InstallRequest,
    path: &Path,
    edit: impl FnOnce(&mut Document, &mut Share) -> Result<(Vec<String>, T)>,
) -> Result<T> {
    let text = plan.read(request.harness, path)?;
    let mut document = Document::of(request.harness, path, text.clone().unwrap_or_default(), Default::default())?;
    let has_hooks = !hooks::entries(&document, request.harness.name(), request.site.aboard)?.is_empty();
    // A record outlives its file when the person replaces that with another.
    let is_current = |share: &Share| {
        has_hooks || share.rule.as_ref().is_some_and(|rule| matches!(find_rule(&document, &[rule]), Ok(Some(_))))
    };
    let share = plan.manifest.share(path).cloned().filter(is_current);
    let made = text.is_none().then(|| disk::resolve(path)).transpose()?;
    let mut share = share.unwrap_or(Share { made, ..Share::default() });
    document.blanks = std::mem::take(&mut share.blanks);
    let (details, outcome) = edit(&mut document, &mut share)?;
    if !details.is_empty() {
        plan.write(request.harness, path, Some(document.text), details)?;
    }
    record(plan, request, path, Role::Shared(Share { blanks: document.blanks, ..share }));
    Ok(outcome)
}

fn record(plan: &mut Plan, request: InstallRequest, path: &Path, role: Role) {
    plan.manifest.files.insert(path.to_owned(), Record { harness: request.harness.name().to_owned(), role });
}

/// A line for each kind of edit, naming its events.
pub(super) fn describe(edits: &Edits) -> Vec<String> {
    let mut lines = Vec::new();
    for (verb, events) in [("add", &edits.added), ("update", &edits.updated), ("remove", &edits.removed)] {
        let mut events = events.clone();
        events.dedup();
        if !events.is_empty() {
            lines.push(format!("{verb} hooks: {}", events.join(", ")));
        }
    }
    lines
}

/// None if the item is not an allow rule.
fn has_rule(harness: &dyn Setup, item: &InstallItem) -> Result<Option<bool>> {
    Ok(match item.content {
        Content::RuleFile(_) => Some(item.path.exists()),
        Content::Rule { spellings, .. } => {
            let text = disk::read(&item.path)?.unwrap_or_default();
            Some(find_rule(&Document::of(harness, &item.path, text, Default::default())?, spellings)?.is_some())
        }
        _ => None,
    })
}

/// Whether no allow rule holds at this site. None if the harness takes none, or a file that may hold it is broken.
pub fn lacks_rule(harness: &dyn Harness, site: &Site) -> Option<bool> {
    let harness = harness.setup()?;
    let mut is_lacking = None;
    for site in [*site, Site { project: None, ..*site }] {
        for item in harness.items(&site).unwrap_or_default() {
            if let Some(has_rule) = has_rule(harness, &item).ok()? {
                is_lacking = Some(is_lacking.unwrap_or(true) && !has_rule);
            }
        }
    }
    is_lacking
}
