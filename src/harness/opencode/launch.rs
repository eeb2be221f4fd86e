use super::OpenCode;
use crate::harness::launch::{Launch, Start};

impl Launch for OpenCode {
    fn terminal_arguments(&self, start: &Start, prompt: &str) -> Vec<String> {
        let resume = start.resume.iter().map(|id| format!("--session={id}"));
        resume.chain([format!("--prompt={prompt}")]).chain(start.options()).collect()
    }
}
