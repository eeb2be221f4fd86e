//! What the server has been told of this device's sessions, so that a report holds only what has changed.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::api::{DeviceReport, DeviceSettings, Result, SESSIONS_IN_A_REPORT, SessionFacts};
use crate::client::Client;
use crate::control::SessionKey;
use crate::home;
use crate::model::session::{SessionState, StateSource};

pub type Sessions = BTreeMap<SessionKey, SessionFacts>;

#[derive(Default)]
pub struct LastReported {
    /// The server's epoch. A new one means that it was restored, and must be told everything again.
    epoch: Option<String>,
    /// A random id that ties together the reports of one full listing.
    listing_id: Option<String>,
    /// Whether the server has had a full listing, and so knows that any other session is gone.
    is_listing_complete: bool,
    settings: Option<DeviceSettings>,
    sessions: Sessions,
    at: Option<Instant>,
}

impl LastReported {
    pub fn state_source(&self, key: &SessionKey) -> Option<StateSource> {
        self.sessions.get(key)?.state_source
    }

    /// Reports what differs. If nothing does, an empty report is still sent once in each `heartbeat`.
    pub fn report_changes(
        &mut self,
        client: &Client,
        sessions: &Sessions,
        settings: &DeviceSettings,
        heartbeat: Duration,
    ) -> Result<()> {
        let mut changes = self.changes(sessions);
        loop {
            let settings_changed = self.settings.as_ref() != Some(settings);
            let heartbeat_is_due = self.at.is_none_or(|at| at.elapsed() >= heartbeat);
            if changes.is_empty() && self.is_listing_complete && !settings_changed && !heartbeat_is_due {
                return Ok(());
            }
            // The most recently active are at the end, and go first.
            let batch = changes.split_off(changes.len().saturating_sub(SESSIONS_IN_A_REPORT));
            let completes_listing = !self.is_listing_complete && changes.is_empty();
            let listing_id = self.listing_id.get_or_insert_with(home::nonce);
            let report = DeviceReport {
                offer: settings_changed.then(|| settings.clone()),
                listing: (completes_listing || !batch.is_empty()).then(|| listing_id.clone()),
                sessions: batch,
                whole: completes_listing,
            };
            let epoch = client.report_sessions(&report)?.epoch;
            if self.epoch.as_ref().is_some_and(|known| *known != epoch) {
                *self = LastReported::default();
                return Ok(());
            }
            self.epoch = Some(epoch);
            self.remember(report);
        }
    }

    /// The sessions that are new, changed or gone, the least recently active first.
    fn changes(&self, sessions: &Sessions) -> Vec<SessionFacts> {
        let mut changes = Vec::new();
        for (key, facts) in sessions {
            if self.sessions.get(key) != Some(facts) {
                changes.push(facts.clone());
            }
        }
        for (key, facts) in &self.sessions {
            if !sessions.contains_key(key) {
                changes.push(SessionFacts {
                    state: SessionState::Unknown,
                    state_source: None,
                    attended: false,
                    gone: true,
                    ..facts.clone()
                });
            }
        }
        changes.sort_by_key(|facts| facts.active_at);
        changes
    }

    fn remember(&mut self, report: DeviceReport) {
        if report.offer.is_some() {
            self.settings = report.offer;
        }
        self.is_listing_complete |= report.whole;
        self.at = Some(Instant::now());
        for facts in report.sessions {
            let key = SessionKey { harness: facts.harness.clone(), id: facts.native_id.clone() };
            if facts.gone {
                self.sessions.remove(&key);
            } else {
                self.sessions.insert(key, facts);
            }
        }
    }
}
