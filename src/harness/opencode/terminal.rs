//! OpenCode's command line.

use super::OpenCode;
use crate::harness::LaunchOptions;
use crate::harness::terminal::Terminal;

impl Terminal for OpenCode {
    fn arguments(&self, options: &LaunchOptions, prompt: &str) -> Vec<String> {
        let mut arguments = match &options.resume {
            Some(id) => vec![format!("--session={id}")],
            None => vec![format!("--prompt={prompt}")],
        };
        arguments.extend(options.model_and_args());
        arguments
    }

    /// OpenCode ignores `--prompt` beside `--session`, so our plugin submits it, to the session with this id only.
    fn prompt_variable(&self, options: &LaunchOptions, prompt: &str) -> Option<(&'static str, String)> {
        let id = options.resume.as_ref()?;
        Some(("ABOARD_RESUMED", format!("{id} {prompt}")))
    }
}
