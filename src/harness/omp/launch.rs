use super::{Omp, headless};
use crate::harness::headless::Open;
use crate::harness::launch::{Launch, Start};

/// What every start has. After `/clear`, our extension's id is omp's own, a dot, and more.
pub fn options(start: &Start) -> Vec<String> {
    let resume = start.resume.iter().filter_map(|id| id.split('.').next()).map(|id| format!("--resume={id}"));
    resume.chain(start.options()).collect()
}

impl Launch for Omp {
    fn terminal_arguments(&self, start: &Start, prompt: &str) -> Vec<String> {
        [options(start), vec!["--".into(), prompt.into()]].concat()
    }

    fn headless(&self) -> Option<Open> {
        Some(headless::open)
    }
}
