//! The places that this machine sends notifications to.

use std::fs::File;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::notification::escape_markup;
use super::{Address, Desktop, Direction, Notification, ntfy};
use crate::api::Result;
use crate::home::{Env, Home, files};
use crate::model::{Name, words};

words! {
    Kind { Ntfy = "ntfy", Slack = "slack", Webhook = "webhook", Desktop = "desktop" }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Destination {
    Desktop(Desktop),
    Ntfy(Address),
    Slack(Address),
    Webhook(Address),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Receiver {
    /// Random. It names the receiver's files, and this machine as the holder of a claim.
    pub id: String,
    pub name: Name,
    pub destination: Destination,
    /// Whether text that agents wrote may be sent.
    pub details: bool,
    /// How long an item must have waited.
    pub after_seconds: u32,
}

/// A message for Slack's incoming webhooks.
#[derive(Serialize)]
struct SlackMessage {
    text: String,
    mrkdwn: bool,
    unfurl_links: bool,
    unfurl_media: bool,
}

impl Destination {
    /// With no `kind`, it goes by the host's name.
    pub fn at(address: Address, kind: Option<Kind>) -> Result<Destination> {
        let by_host = match address.host() {
            "hooks.slack.com" => Kind::Slack,
            host if host.starts_with("ntfy.") => Kind::Ntfy,
            _ => Kind::Webhook,
        };
        Ok(match kind.unwrap_or(by_host) {
            Kind::Ntfy => Destination::Ntfy(ntfy::with_topic(address)?),
            Kind::Slack => Destination::Slack(address),
            Kind::Webhook | Kind::Desktop => Destination::Webhook(address),
        })
    }

    pub fn kind(&self) -> Kind {
        match self {
            Destination::Desktop(_) => Kind::Desktop,
            Destination::Ntfy(_) => Kind::Ntfy,
            Destination::Slack(_) => Kind::Slack,
            Destination::Webhook(_) => Kind::Webhook,
        }
    }

    /// None for the desktop.
    pub fn address(&self) -> Option<&Address> {
        match self {
            Destination::Desktop(_) => None,
            Destination::Ntfy(address) | Destination::Slack(address) | Destination::Webhook(address) => Some(address),
        }
    }
}

impl Receiver {
    pub fn all(home: &Home) -> Result<Vec<Receiver>> {
        // The parser's complaint about a damaged file may quote an address.
        files::read_json(&home.receivers()).map(Option::unwrap_or_default).map_err(|mut error| {
            error.message = format!("{} is damaged, or cannot be read.", home.receivers().display());
            error
        })
    }

    /// The receiver as it is now. None once it has been removed.
    pub(super) fn find(home: &Home, id: &str) -> Option<Receiver> {
        Receiver::all(home).ok()?.into_iter().find(|receiver| receiver.id == id)
    }

    /// Keeps other commands from changing the list until the result is dropped.
    pub fn lock_list(home: &Home) -> Result<File> {
        files::lock(&home.notifications().join("receivers.lock"))
    }

    pub fn save_all(home: &Home, receivers: &[Receiver]) -> Result<()> {
        if receivers.is_empty() {
            files::remove(&home.receivers())
        } else {
            files::write_json(&home.receivers(), &receivers)
        }
    }

    /// Holds what has been sent to it, its buttons and its trouble. None of that has the address or an agent's words.
    pub(super) fn folder(&self, home: &Home) -> PathBuf {
        home.notifications().join(&self.id)
    }

    /// Deletes what is remembered of it, which ends its buttons.
    pub fn forget(&self, home: &Home) {
        let _ = std::fs::remove_dir_all(self.folder(home));
    }

    pub(super) fn after(&self) -> Duration {
        Duration::from_secs(self.after_seconds.into())
    }

    /// What a server knows it by. A person's machines share receivers of one name, but each has its own desktop.
    pub(super) fn name_on_server(&self) -> String {
        match self.destination {
            Destination::Desktop(_) => format!("desktop {}", self.id),
            _ => self.name.to_string(),
        }
    }

    /// Sends once, and notes how that went. The error is a sentence that holds nothing of the address.
    pub fn send(&self, home: &Home, env: &Env, notification: &Notification) -> Result<(), String> {
        let sent = match &self.destination {
            Destination::Desktop(desktop) => desktop.show(notification),
            Destination::Ntfy(address) => ntfy::publish(address, env, notification),
            Destination::Slack(address) => {
                let text = escape_markup(&format!("{}\n{}", notification.heading(), notification.body()));
                let message = SlackMessage { text, mrkdwn: false, unfurl_links: false, unfurl_media: false };
                address.post(env, &address.path, &message)
            }
            Destination::Webhook(address) => address.post(env, &address.path, notification),
        };
        self.note_outcome(home, Direction::Sending, &sent);
        sent
    }
}
