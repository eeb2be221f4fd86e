//! Qwen Code's command line.

use super::Qwen;
use super::input_file::{FLAG, InputFile};
use crate::api::Result;
use crate::harness::LaunchOptions;
use crate::harness::terminal::Terminal;
use crate::home::Home;

impl Terminal for Qwen {
    fn arguments(&self, options: &LaunchOptions, prompt: &str) -> Vec<String> {
        let mut arguments = vec![format!("--prompt-interactive={prompt}")];
        arguments.extend(options.resume.iter().map(|id| format!("--resume={id}")));
        arguments.extend(options.model_and_args());
        arguments
    }

    fn waking_arguments(&self, home: &Home) -> Result<Vec<String>> {
        Ok(vec![format!("{FLAG}={}", InputFile::new_path(home)?.display())])
    }
}
