//! Claude Code's command line.

use super::ClaudeCode;
use crate::harness::LaunchOptions;
use crate::harness::terminal::{Dialog, Terminal};

impl Terminal for ClaudeCode {
    fn arguments(&self, options: &LaunchOptions, prompt: &str) -> Vec<String> {
        let mut arguments = Vec::new();
        if let Some(id) = &options.resume {
            arguments.push(format!("--resume={id}"));
        }
        arguments.extend(options.model_and_args());
        // Without `--`, a flag that takes a list would take the prompt too.
        arguments.extend(["--".to_owned(), prompt.to_owned()]);
        arguments
    }

    /// The app imports a copy of a session that it has no record of.
    fn desktop_url(&self, id: &str) -> Option<String> {
        Some(format!("claude://resume?session={id}"))
    }

    fn dialogs(&self) -> &'static [Dialog] {
        &[
            Dialog { on_screen: "Yes, I trust this folder", asks: "whether you trust this folder" },
            Dialog { on_screen: "Do you trust the files in this folder", asks: "whether you trust this folder" },
            Dialog { on_screen: "Choose the text style", asks: "its first-run questions" },
            Dialog { on_screen: "Select login method", asks: "you to log in" },
            Dialog { on_screen: "Detected a custom API key", asks: "whether to use your API key" },
            Dialog { on_screen: "New MCP server found", asks: "whether to use this project's MCP server" },
            Dialog { on_screen: "Settings Warning", asks: "about a fault in its settings" },
        ]
    }
}
