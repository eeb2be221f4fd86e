//! Copilot's command line.

use super::{ALLOW_ABOARD, Copilot};
use crate::harness::LaunchOptions;
use crate::harness::terminal::{Dialog, Terminal};
use crate::home::Env;

pub const FEATURES_VARIABLE: &str = "COPILOT_CLI_ENABLED_FEATURE_FLAGS";
pub const EXTENSIONS_FEATURE: &str = "EXTENSIONS";

impl Terminal for Copilot {
    fn arguments(&self, options: &LaunchOptions, prompt: &str) -> Vec<String> {
        let mut arguments = vec![ALLOW_ABOARD.to_owned(), format!("--interactive={prompt}")];
        arguments.extend(options.resume.iter().map(|id| format!("--resume={id}")));
        arguments.extend(options.model_and_args());
        arguments
    }

    /// This loads our extension for one run. `--experimental` would too, but Copilot saves that in the person's settings.
    fn variables(&self, _options: &LaunchOptions, _prompt: &str, env: &Env) -> Vec<(&'static str, String)> {
        let features: Vec<&str> = env.var(FEATURES_VARIABLE).into_iter().chain([EXTENSIONS_FEATURE]).collect();
        vec![(FEATURES_VARIABLE, features.join(","))]
    }

    fn dialogs(&self) -> &'static [Dialog] {
        &[Dialog { on_screen: "Do you trust the files in this folder", asks: "whether you trust this folder" }]
    }
}
