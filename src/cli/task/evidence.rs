//! Fetching a task's links from a command.

use crate::api::{OneTask, Result};
use crate::cli::actor::Actor;
use crate::cli::{Context, output};
use crate::forge::{Fetcher, Forge};
use crate::home::running::BackgroundProcess;
use crate::model::url::WebUrl;

/// Fetches those of a task's links, or the one, that are on a forge which this machine's person has added.
pub fn refresh(context: &Context, actor: &Actor, mut found: OneTask, only: Option<&str>) -> Result<OneTask> {
    let forges = Forge::all(&context.home)?;
    let mut fetcher = Fetcher::new(&context.home, &context.env);
    let task = found.task.task;
    let only = only.and_then(WebUrl::parse).map(|url| url.to_string());
    let urls: Vec<String> = found.task.evidence.iter().map(|link| link.url.clone()).collect();
    for url in urls.iter().filter(|url| only.as_ref().is_none_or(|only| only == *url)) {
        let Some((forge, subject)) = forges.iter().find_map(|forge| Some((forge, forge.subject(url)?))) else {
            continue;
        };
        let report = fetcher.fetch(forge, &subject).into_report(url);
        found = actor.client.report_evidence(&actor.board, task, &report)?;
        if let Err(error) = context.start(BackgroundProcess::Daemon) {
            output::warn(&format!("The link will not be kept fresh. {}", error.message));
        }
    }
    Ok(found)
}
