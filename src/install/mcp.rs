//! Registering `aboard mcp` with a harness, and taking it out again.
//!
//! A TOML file gets one table at its end, and loses exactly those bytes again, so that the rest stays as it was.

use std::ops::Range;
use std::path::Path;

use toml_edit::{Document, Item, Table, Value};

use super::add::{InstallRequest, add_own};
use super::manifest::{Record, Role};
use super::{Plan, disk};
use crate::api::{Code, Error, Result};
use crate::harness::setup::{AboardCommand, Mcp, Setup};
use crate::home::network;

pub(super) const SCRIPT: &str = "MCP plugin";
const APPROVAL: &str = "default_tools_approval_mode";

/// Unless it is asked for, only a registration that `init` made earlier is brought up to date.
pub(super) fn add(plan: &mut Plan, request: InstallRequest) -> Result<()> {
    let is_wanted = |plan: &Plan, path: &Path| request.mcp || plan.manifest.files.contains_key(path);
    match request.harness.mcp(&request.site)? {
        Mcp::Toml(path) if is_wanted(plan, &path) => add_table(plan, request, &path),
        Mcp::Script(item) if is_wanted(plan, &item.path) => add_own(plan, request, &item, SCRIPT),
        Mcp::ByHand(note) if request.mcp => {
            plan.note(&note);
            Ok(())
        }
        _ => Ok(()),
    }
}

fn parse<'a>(path: &Path, text: &'a str) -> Result<Document<&'a str>> {
    Document::parse(text).map_err(|fault| {
        let line = text[..fault.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
        let message = format!("{}, line {line}: this is not valid TOML ({}).", path.display(), fault.message().trim());
        Error::new(
            Code::SettingsInvalid,
            message,
            "Correct that line and try again. aboard has left the file as it was.",
        )
    })
}

fn entry<'a>(document: &'a Document<&str>) -> Option<&'a Item> {
    document.get("mcp_servers")?.get("aboard")
}

fn runs(entry: &Item) -> Option<AboardCommand> {
    let home = entry.get("env").and_then(|env| env.get("ABOARD_HOME")?.as_str()).map(String::from);
    Some(AboardCommand { program: entry.get("command")?.as_str()?.to_owned(), home })
}

pub(super) fn table(aboard: &AboardCommand, approves: bool) -> String {
    // Codex starts a server with few of its own variables.
    let passed_on = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"].into_iter().chain(network::variable_names());
    let mut place = format!("env_vars = {}", Value::from_iter(passed_on));
    if let Some(home) = &aboard.home {
        place += &format!("\nenv = {{ ABOARD_HOME = {} }}", Value::from(home));
    }
    let approval = if approves { format!("{APPROVAL} = \"approve\"\n") } else { String::new() };
    format!("[mcp_servers.aboard]\ncommand = {}\nargs = [\"mcp\"]\n{place}\n{approval}", Value::from(&aboard.program))
}

fn add_table(
    plan: &mut Plan,
    InstallRequest { harness, site, allow_commands, .. }: InstallRequest,
    path: &Path,
) -> Result<()> {
    let before = plan.read(harness, path)?;
    let mut text = before.clone().unwrap_or_default();
    let found = entry(&parse(path, &text)?).map(|entry| (runs(entry), entry.get(APPROVAL).is_some()));
    let mut made = before.is_none();
    let approves = allow_commands || found.as_ref().is_some_and(|(_, approves)| *approves);
    match (found, plan.manifest.files.get(path).map(|record| record.role.clone())) {
        (None, _) => {}
        (Some((runs, had)), _) if runs.as_ref() == Some(site.aboard) && had == approves => return Ok(()),
        (Some(_), Some(Role::McpTable { lead, made: was_made })) => {
            text = without_our_table(path, &text, &lead)?;
            made = was_made;
        }
        (Some(_), _) => {
            plan.keep(path, "It already has an MCP server called aboard, which `aboard init` did not add.");
            return Ok(());
        }
    }
    let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let is_blank = text.trim_start_matches('\u{feff}').is_empty();
    // An empty line goes between the person's text and our table.
    let line_ends = if is_blank {
        0
    } else if text.ends_with('\n') {
        1
    } else {
        2
    };
    let lead = end.repeat(line_ends);
    text += &(lead.clone() + &table(site.aboard, approves).replace('\n', end));
    if parse(path, &text).is_err() {
        let message = format!("{} writes mcp_servers in a form that no table can be added to.", path.display());
        return Err(Error::new(
            Code::SettingsInvalid,
            message,
            "Give each server a table of its own: [mcp_servers.NAME]",
        ));
    }
    plan.manifest
        .files
        .insert(path.to_owned(), Record { harness: harness.name().to_owned(), role: Role::McpTable { lead, made } });
    plan.write(harness, path, Some(text), vec!["add the MCP server aboard".to_owned()])
}

pub(super) fn remove_table(plan: &mut Plan, harness: &dyn Setup, path: &Path, lead: &str, made: bool) -> Result<()> {
    let Some(text) = plan.read(harness, path)?.filter(|text| text.contains("aboard")) else { return Ok(()) };
    let left = without_our_table(path, &text, lead)?;
    if entry(&parse(path, &left)?).is_some() {
        plan.keep(path, "Its MCP server aboard has been rewritten. Take it out yourself if you no longer want it.");
        return Ok(());
    }
    let deletes_file = made && left.trim().is_empty();
    plan.write(harness, path, (!deletes_file).then_some(left), vec!["remove the MCP server aboard".to_owned()])
}

/// Tells the person of a table that is left in place, since the manifest has no record of it.
pub(super) fn mention_kept_table(plan: &mut Plan, path: &Path) {
    let text = disk::read(path).ok().flatten().unwrap_or_default();
    if parse(path, &text).is_ok_and(|document| entry(&document).is_some()) {
        plan.keep(path, "Its MCP server aboard stays, since there is no record that `aboard init` added it.");
    }
}

/// The harness may have added tables of its own below ours, such as for one tool's approval.
fn collect_spans(table: &Table, found: &mut Vec<Range<usize>>) {
    let ends = table.get_values().into_iter().filter_map(|(_, value)| value.span()).map(|span| span.end);
    let header = table.span().filter(|_| !table.is_implicit() && !table.is_dotted());
    found.extend(header.map(|header| header.start..ends.max().unwrap_or(0).max(header.end)));
    for inner in table.iter().filter_map(|(_, item)| item.as_table()) {
        collect_spans(inner, found);
    }
}

/// The text with our table cut out, and the line ends (`lead`) that we put before it.
fn without_our_table(path: &Path, text: &str, lead: &str) -> Result<String> {
    let mut found = Vec::new();
    if let Some(table) = entry(&parse(path, text)?).and_then(Item::as_table) {
        collect_spans(table, &mut found);
    }
    found.sort_by_key(|span| std::cmp::Reverse(span.start));
    let mut left = text.to_owned();
    for span in found {
        let end = left[span.end..].find('\n').map_or(left.len(), |at| span.end + at + 1);
        let before = &left[..span.start];
        let after = &left[end..];
        // What follows must still start on a line of its own.
        let is_apart = |rest: &&str| rest.ends_with('\n') || after.is_empty() || after.starts_with(['\r', '\n']);
        left = before.strip_suffix(lead).filter(is_apart).unwrap_or(before).to_owned() + after;
    }
    Ok(left)
}
