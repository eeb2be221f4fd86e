//! The capability of being opened in a terminal by aboard, for a swarm or for `dispatch open`.

use super::LaunchOptions;
use crate::api::Result;
use crate::control::SessionInfo;
use crate::home::{Env, Home};

pub trait Terminal: Sync {
    /// The arguments that open the harness and submit this prompt.
    fn arguments(&self, options: &LaunchOptions, prompt: &str) -> Vec<String>;

    /// The arguments that open its sandbox to [`LaunchOptions::writable`].
    fn sandbox_arguments(&self, _options: &LaunchOptions, _env: &Env) -> Vec<String> {
        Vec::new()
    }

    /// Makes whatever it needs in order to be woken, and gives the arguments that tell it of that.
    fn waking_arguments(&self, _home: &Home) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// The names and values of the variables that say what no argument can.
    fn variables(&self, _options: &LaunchOptions, _prompt: &str, _env: &Env) -> Vec<(&'static str, String)> {
        Vec::new()
    }

    /// The arguments that resume a session with no prompt.
    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec![format!("--resume={id}")]
    }

    /// The URL that asks the harness's desktop app to show a session.
    fn desktop_url(&self, _id: &str) -> Option<String> {
        None
    }

    fn dialogs(&self) -> &'static [Dialog] {
        &[]
    }

    /// Whether a session runs on after its terminal has closed.
    fn session_outlives_terminal(&self) -> bool {
        false
    }

    /// Ends the work of a session that has outlived its terminal.
    fn interrupt(&self, _session: &SessionInfo) {}
}

/// A question that a harness may ask before it takes its first prompt.
pub struct Dialog {
    /// Words by which the question is recognised on the screen.
    pub on_screen: &'static str,
    /// Completes the sentence "@NAME is asking …".
    pub asks: &'static str,
}
