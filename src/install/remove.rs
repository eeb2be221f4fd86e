//! Plans `uninstall`.

use std::path::Path;

use super::add::{ALLOW, describe, find_rule, note_moved_hooks, noun};
use super::document::Document;
use super::manifest::{Role, Share};
use super::{Plan, disk, harnesses, hooks, mcp, sandbox, seal};
use crate::api::{Code, Error, Result};
use crate::harness;
use crate::harness::setup::{AboardCommand, Content, Mcp, Setup, Site};
use crate::home::Env;

/// Takes out what the manifest lists and, since that may be lost, what is found globally and in the current folder.
pub fn remove(plan: &mut Plan, env: &Env, aboard: &AboardCommand) -> Result<()> {
    let recorded = std::mem::take(&mut plan.manifest.files);
    for harness in harnesses() {
        for (path, record) in recorded.iter().filter(|(_, record)| record.harness == harness.name()) {
            match &record.role {
                Role::Own(noun) => remove_own(plan, harness, path, noun)?,
                Role::Shared(share) => remove_shared(plan, harness, aboard, path, Some(share))?,
                Role::McpTable { lead, made } => mcp::remove_table(plan, harness, path, lead, *made)?,
            }
        }
        let sites = [None, Some(&*env.cwd)].map(|project| Site { env, project, aboard, version: None });
        for registration in sites.iter().filter_map(|site| harness.mcp(site).ok()) {
            match registration {
                Mcp::Toml(path) if !recorded.contains_key(&path) => mcp::mention_kept_table(plan, &path),
                Mcp::Script(item) if item.path.exists() => remove_own(plan, harness, &item.path, mcp::SCRIPT)?,
                _ => {}
            }
        }
        for item in sites.iter().flat_map(|site| harness.items(site).unwrap_or_default()) {
            let removed = match item.content {
                Content::Rule { spellings, .. } => {
                    mention_kept_rule(plan, harness, &item.path, spellings);
                    continue;
                }
                Content::SandboxException(_) => continue,
                _ if recorded.contains_key(&item.path) || !item.path.exists() => continue,
                Content::Hooks(_) => remove_shared(plan, harness, aboard, &item.path, None),
                _ => remove_own(plan, harness, &item.path, noun(&item.content)),
            };
            // A file that `init` is not known to have touched must not hold up the rest.
            if let Err(error) = removed {
                plan.keep(&item.path, format!("Take out by hand anything of aboard's in it. {}", error.message));
            }
        }
    }
    for (path, _) in recorded.iter().filter(|(_, record)| harness::named(&record.harness).is_none()) {
        plan.keep(path, "A later aboard set this up, for a harness that this one does not know.");
    }
    Ok(())
}

fn remove_own(plan: &mut Plan, harness: &dyn Setup, path: &Path, noun: &str) -> Result<()> {
    let Some(text) = plan.read(harness, path)? else { return Ok(()) };
    if !seal::is_intact(&text) {
        plan.keep(path, format!("This {noun} has been edited. Delete it yourself if you no longer want it."));
        return Ok(());
    }
    plan.manifest.folders.extend(path.parent().filter(|folder| folder.ends_with("aboard")).map(Path::to_owned));
    plan.write(harness, path, None, vec![format!("the {noun}")])
}

fn remove_shared(
    plan: &mut Plan,
    harness: &dyn Setup,
    aboard: &AboardCommand,
    path: &Path,
    share: Option<&Share>,
) -> Result<()> {
    // A file with nothing of ours in it is no obstacle, however broken.
    let mentions_us = |text: &String| text.contains("aboard") || text.contains(&format!(" hook {} ", harness.name()));
    let Some(text) = plan.read(harness, path)?.filter(mentions_us) else { return Ok(()) };
    let mut document = Document::of(harness, path, text, share.map(|share| share.blanks.clone()).unwrap_or_default())?;
    let edits = hooks::reconcile(&mut document, harness.name(), aboard, &[])?;
    let mut details = describe(&edits);
    if let Some(rule) = share.and_then(|share| share.rule.as_deref())
        && let Some(index) = find_rule(&document, &[rule])?
    {
        document.remove(&[ALLOW[0], ALLOW[1], &index])?;
        details.push(format!("remove the allow rule {rule}"));
    }
    details.extend(sandbox::remove(&mut document, &mut share.cloned().unwrap_or_default())?);
    note_moved_hooks(plan, harness, &edits);
    let target = disk::resolve(path)?;
    let is_ours = share.map_or(!path.is_symlink(), |share| share.made.as_ref() == Some(&target));
    let deletes_file = is_ours && document.is_hollow() && !details.is_empty();
    let hint = format!(
        "Make it writable. Or, where a tool such as Nix generates it, take out each hook that runs `aboard hook {}`, \
         and any rule or sandbox exception for aboard. Then run this command again.",
        harness.name()
    );
    let explain = |error: Error| if error.code == Code::SettingsReadOnly { Error { hint, ..error } } else { error };
    plan.write(harness, path, (!deletes_file).then_some(document.text), details).map_err(explain)
}

/// Tells the person of an allow rule that is left in place.
fn mention_kept_rule(plan: &mut Plan, harness: &dyn Setup, path: &Path, spellings: &[&str]) {
    let text = plan.read(harness, path).ok().flatten().unwrap_or_default();
    let left = Document::of(harness, path, text, Default::default());
    if let Ok(Some(_)) = left.and_then(|left| find_rule(&left, spellings)) {
        plan.keep(path, "Its rule that allows aboard stays, since there is no record that `aboard init` added it.");
    }
}
