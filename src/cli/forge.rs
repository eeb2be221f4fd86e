use std::io::{IsTerminal, Read};
use std::time::Duration;

use serde::Serialize;

use super::output::{self, heading_row, table};
use super::{Command, Context, Outcome, parse};
use crate::api::{Code, Error, Result};
use crate::forge::{Forge, Kind};
use crate::home::servers::{Origin, TeamServer};

const LONGEST_TOKEN: u64 = 4096;

/// Say which GitLab and GitHub hosts this machine may fetch evidence from
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard forge add gitlab.example.com shop/payments < token")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a host, or more of its projects, with a read-only token on standard input
    ///
    /// Whoever can link on one of your boards learns the title and state of what they link in these projects. With
    /// nothing on standard input the token stays as it was, and with none only what is public can be fetched.
    #[command(after_help = "Examples:
  aboard forge add github.com acme/shop < token
  aboard forge add git.example.com platform --kind gitlab < token
  aboard forge add example.com shop/payments --under /gitlab < token")]
    Add {
        host: String,
        /// A project's or a group's path. If the host has none, all of its projects are fetched
        #[arg(value_name = "PROJECT")]
        projects: Vec<String>,
        /// gitlab or github. By default github if the host's name says so
        #[arg(long)]
        kind: Option<Kind>,
        /// The path that a GitLab is served under, if it does not have the host to itself
        #[arg(long, value_name = "PATH")]
        under: Option<String>,
        /// How often a running pipeline is looked at; the rest take ten times as long [default: 30s]
        #[arg(long, value_name = "TIME", value_parser = parse::duration)]
        every: Option<Duration>,
    },
    /// List the hosts
    #[command(after_help = "Examples:\n  aboard forge list")]
    List,
    /// Forget a host and its token
    #[command(after_help = "Examples:\n  aboard forge remove github.com")]
    Remove { host: String },
}

#[derive(Serialize)]
struct Entry<'a> {
    url: &'a Origin,
    #[serde(skip_serializing_if = "str::is_empty")]
    under: &'a str,
    kind: Kind,
    projects: &'a [String],
    has_token: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    forges: Vec<Entry<'a>>,
}

impl Command for Args {
    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let mut forges = Forge::all(&context.home)?;
        match &self.action {
            Action::Add { host, projects, kind, under, every } => {
                let at = TeamServer::at(Origin::parse(host)?, &context.env);
                let mut forge = match forges.iter().position(|forge| forge.at.url == at.url) {
                    Some(index) => forges.remove(index),
                    None => Forge::new(at.clone()),
                };
                forge.kind = kind.unwrap_or(forge.kind);
                if let Some(path) = under {
                    forge.serve_under(path)?;
                }
                if forge.kind == Kind::GitHub && !forge.under.is_empty() {
                    let hint = "Add --kind gitlab, or give --under /";
                    return Err(Error::new(Code::InvalidRequest, "Only GitLab can be served under a path.", hint));
                }
                // The address of a project, pasted as the host, must not open all the others.
                if let Some((_, path)) = host.trim().rsplit("://").next().and_then(|rest| rest.split_once('/')) {
                    forge.allow_address(&format!("{}/{path}", at.url))?;
                }
                for path in parse::words(projects) {
                    forge.allow(path)?;
                }
                forge.at.ca_file = at.ca_file.or(forge.at.ca_file);
                forge.every_seconds = every.map_or(forge.every_seconds, parse::seconds).max(1);
                forge.token = read_token()?.or(forge.token);
                if forge.kind == Kind::GitHub && forge.token.is_none() {
                    output::warn("With no token GitHub allows 60 requests an hour, so links will be slow to refresh.");
                }
                if forge.token.as_ref().is_some_and(|token| token.starts_with("github_pat_")) {
                    output::warn(
                        "A fine-grained token cannot read other apps' checks, so a pipeline shows only Actions and statuses.",
                    );
                }
                forges.push(forge);
                Forge::save_all(&context.home, &forges)?;
            }
            Action::Remove { host } => {
                let url = Origin::parse(host)?;
                let before = forges.len();
                forges.retain(|forge| forge.at.url != url);
                if forges.len() == before {
                    return Err(Error::new(
                        Code::ForgeNotFound,
                        format!("{url} has not been added."),
                        "aboard forge list",
                    ));
                }
                Forge::save_all(&context.home, &forges)?;
            }
            Action::List => {}
        }
        let entries = forges.iter().map(|Forge { at, under, kind, projects, token, .. }| Entry {
            url: &at.url,
            under,
            kind: *kind,
            projects,
            has_token: token.is_some(),
        });
        let report = Report { forges: entries.collect() };
        context.print(&report, || render(&report.forges))
    }
}

fn read_token() -> Result<Option<String>> {
    if std::io::stdin().is_terminal() {
        output::warn("Paste a read-only token, and press Enter and Ctrl-D. For none, press Ctrl-D.");
    }
    let text = std::io::read_to_string(std::io::stdin().take(LONGEST_TOKEN + 1)).ok();
    let token = text.as_deref().filter(|text| text.len() as u64 <= LONGEST_TOKEN);
    match token.map(|text| text.trim_start_matches('\u{feff}').trim()) {
        Some(token) if token.bytes().all(|byte| byte.is_ascii_graphic()) => {
            Ok(Some(token.to_owned()).filter(|it| !it.is_empty()))
        }
        _ => {
            let message = "Standard input should hold only the token: one word, in UTF-8.";
            Err(Error::new(Code::InvalidText, message, "aboard forge add HOST < FILE"))
        }
    }
}

fn render(forges: &[Entry]) -> String {
    let mut rows = vec![heading_row(&["HOST", "KIND", "TOKEN", "PROJECTS"])];
    rows.extend(forges.iter().map(|Entry { url, under, kind, projects, has_token }| {
        let projects = if projects.is_empty() { "all".to_owned() } else { projects.join(", ") };
        vec![
            url.authority().to_owned() + under,
            kind.to_string(),
            if *has_token { "yes" } else { "no" }.to_owned(),
            projects,
        ]
    }));
    if forges.is_empty() { "No forge is added, so links are kept and not fetched.".to_owned() } else { table(&rows) }
}
