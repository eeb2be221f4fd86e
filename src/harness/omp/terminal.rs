//! omp's command line.

use super::Omp;
use crate::harness::LaunchOptions;
use crate::harness::terminal::Terminal;

/// The arguments of every start, in a terminal or headless.
pub fn common_arguments(options: &LaunchOptions) -> Vec<String> {
    let mut arguments = Vec::new();
    if let Some(id) = &options.resume {
        // After `/clear`, our extension's id is omp's own, a dot, and more.
        let native_id = id.split('.').next().unwrap_or(id);
        arguments.push(format!("--resume={native_id}"));
    }
    // omp does not find a project's extension if git ignores it, as it does the copy in a worktree.
    let extension = options.dir.join(".omp/extensions/aboard.ts");
    if extension.is_file() {
        arguments.push(format!("--extension={}", extension.display()));
    }
    arguments.extend(options.model_and_args());
    arguments
}

impl Terminal for Omp {
    fn arguments(&self, options: &LaunchOptions, prompt: &str) -> Vec<String> {
        let mut arguments = common_arguments(options);
        arguments.extend(["--".to_owned(), prompt.to_owned()]);
        arguments
    }
}
