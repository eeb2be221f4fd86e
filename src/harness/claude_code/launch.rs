use super::{ClaudeCode, config_folder, headless};
use crate::harness::headless::Open;
use crate::harness::launch::{Launch, Start};
use crate::home::Env;

impl Launch for ClaudeCode {
    fn terminal_arguments(&self, start: &Start, prompt: &str) -> Vec<String> {
        let resume = start.resume.iter().map(|id| format!("--resume={id}"));
        // Without `--`, a flag that takes a list would take the prompt too.
        resume.chain(start.options()).chain(["--".into(), prompt.into()]).collect()
    }

    /// The app imports a copy of a session that it has no record of.
    fn desktop_link(&self, id: &str) -> Option<String> {
        Some(format!("claude://resume?session={id}"))
    }

    fn dialogs(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("Yes, I trust this folder", "whether you trust this folder"),
            ("Do you trust the files in this folder", "whether you trust this folder"),
            ("Choose the text style", "its first-run questions"),
            ("Select login method", "you to log in"),
            ("Detected a custom API key", "whether to use your API key"),
            ("New MCP server found", "whether to use this project's MCP server"),
            ("Settings Warning", "about a fault in its settings"),
        ]
    }

    /// It deletes old transcripts by itself.
    fn can_resume(&self, id: &str, env: &Env) -> bool {
        let projects = config_folder(env).and_then(|folder| folder.join("projects").read_dir().ok());
        projects.into_iter().flatten().flatten().any(|project| project.path().join(format!("{id}.jsonl")).exists())
    }

    fn headless(&self) -> Option<Open> {
        Some(headless::open)
    }
}
