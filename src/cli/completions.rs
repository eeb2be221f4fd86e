use clap::CommandFactory;
use clap_complete::Shell;

use super::{Access, Cli, Command, Context, Outcome};
use crate::api::Result;

/// Print a script that completes aboard's commands in your shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard completions bash > ~/.local/share/bash-completion/completions/aboard
  aboard completions fish > ~/.config/fish/completions/aboard.fish")]
pub struct Args {
    /// Your shell
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Anyone
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let mut bytes = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "aboard", &mut bytes);
        let script = String::from_utf8_lossy(&bytes);
        context.print(&serde_json::json!({ "script": script }), || script.to_string())
    }
}
