use std::path::PathBuf;

use clap::CommandFactory;

use super::{Cli, Command, Context, Outcome};
use crate::api::{Error, Result};

/// Write a man page for each command into a folder
///
/// `make install` and install.sh do this for you.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard man ~/.local/share/man/man1")]
pub struct Args {
    /// It is made if need be
    folder: PathBuf,
}

impl Command for Args {
    fn starts_nothing(&self) -> bool {
        true
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let folder = context.env.cwd.join(&self.folder);
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .map_err(Error::file(&folder))?;
        let text = format!("Wrote the man pages to {}.", folder.display());
        context.print(&serde_json::json!({ "folder": folder.to_string_lossy() }), || text)
    }
}
