//! Why a receiver fails. The daemon writes it to a file, so that a command can tell without asking the daemon.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Receiver;
use crate::home::{self, Home, files};
use crate::model::time::brief;
use crate::model::{Time, words};

words! {
    Direction {
        Sending = "sending",
        /// Listening for the presses of ntfy's buttons.
        Listening = "listening",
    }
}

#[derive(Serialize, Deserialize)]
pub struct Trouble {
    pub direction: Direction,
    /// When it began to fail.
    pub since: Time,
    pub why: String,
}

impl Trouble {
    pub fn describe(&self) -> String {
        let what = if self.direction == Direction::Sending { "Sending" } else { "Listening for answers" };
        format!("{what} has failed for {}. {}", brief(home::now().since(self.since)), self.why)
    }
}

impl Receiver {
    fn trouble_file(&self, home: &Home, direction: Direction) -> PathBuf {
        self.folder(home).join(format!("trouble-{direction}.json"))
    }

    fn trouble_with(&self, home: &Home, direction: Direction) -> Option<Trouble> {
        files::read_json(&self.trouble_file(home, direction)).ok()?
    }

    /// None if its latest use went well.
    pub fn trouble(&self, home: &Home) -> Option<Trouble> {
        self.trouble_with(home, Direction::Sending).or_else(|| self.trouble_with(home, Direction::Listening))
    }

    pub(super) fn note_outcome(&self, home: &Home, direction: Direction, outcome: &Result<(), String>) {
        let file = self.trouble_file(home, direction);
        let noted = match (outcome, self.trouble_with(home, direction)) {
            (Ok(()), _) => files::remove(&file),
            (Err(why), Some(known)) if known.why == *why => Ok(()),
            (Err(why), known) => {
                tracing::warn!("the receiver {} fails at {direction}: {why}", self.name);
                let since = known.map_or_else(home::now, |known| known.since);
                files::write_json(&file, &Trouble { direction, since, why: why.clone() })
            }
        };
        if let Err(error) = noted {
            tracing::warn!("how the receiver {} does was not noted: {error}", self.name);
        }
    }
}
