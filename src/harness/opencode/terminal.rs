//! OpenCode's command line.

use super::OpenCode;
use crate::harness::LaunchOptions;
use crate::harness::terminal::Terminal;
use crate::home::Env;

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
    fn variables(&self, options: &LaunchOptions, prompt: &str, _env: &Env) -> Vec<(&'static str, String)> {
        options.resume.iter().map(|id| ("ABOARD_RESUMED", format!("{id} {prompt}"))).collect()
    }

    fn resume_arguments(&self, id: &str) -> Vec<String> {
        vec![format!("--session={id}")]
    }
}
