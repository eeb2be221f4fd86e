use super::OpenCode;
use crate::harness::launch::{Launch, Start};

impl Launch for OpenCode {
    fn terminal_arguments(&self, start: &Start, prompt: &str) -> Vec<String> {
        let opening =
            start.resume.as_ref().map_or_else(|| format!("--prompt={prompt}"), |id| format!("--session={id}"));
        [vec![opening], start.options()].concat()
    }

    /// Beside `--session` it ignores `--prompt`, so our plugin submits it. The id keeps it from any other session.
    fn terminal_variable(&self, start: &Start, prompt: &str) -> Option<(&'static str, String)> {
        Some(("ABOARD_RESUMED", format!("{} {prompt}", start.resume.as_ref()?)))
    }
}
