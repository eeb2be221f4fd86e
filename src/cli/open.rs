use std::os::unix::process::CommandExt;
use std::process::Stdio;

use serde::Serialize;

use super::output::BOLD;
use super::{Access, Command, Context, Outcome};
use crate::api::Result;
use crate::home::System;

/// Open the board view in your browser
///
/// It signs the browser in with a link that works once, for five minutes. The browser is $BROWSER, or else the
/// system's. Inside an agent's session the link is not shown.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard open\n  aboard open --board general")]
pub struct Args {}

#[derive(Serialize)]
struct Opened {
    url: String,
    /// Whether a browser was started. It may yet fail to show the page.
    opened: bool,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let server = context.server(&context.server_name()?)?;
        let person = server.person()?;
        let board = context.named_board()?.map(|board| person.board(&board)).transpose()?;
        let screen = board.map(|one| format!("boards/{}", one.board.name)).unwrap_or_default();
        let address = format!("{}/#/{screen}", server.url()?);
        // The sign-in code goes after the `#`, so that it reaches no log of a server or a proxy.
        let sign_in_url = format!("{address}?code={}", person.create_sign_in_code()?.code);
        let opened = launch(context.env.var("BROWSER").unwrap_or(System::CURRENT.opener()), &sign_in_url);
        let text = match (context.session.is_some(), opened) {
            (true, true) => "Opened the board view in your user's browser.".to_owned(),
            (true, false) => "No browser could be started. Ask your user to run: aboard open".to_owned(),
            (false, _) => {
                let lead = if opened { "Opening the board view. If nothing appears," } else { "Found no browser, so" };
                format!("{lead} open this link. It works once, for five minutes.\n\n{BOLD}{sign_in_url}{BOLD:#}")
            }
        };
        context.print(&Opened { url: if context.session.is_some() { address } else { sign_in_url }, opened }, || text)
    }
}

/// Opens a URL with the first of these commands that starts. As in `$BROWSER`, colons separate them.
pub fn launch(openers: &str, url: &str) -> bool {
    for opener in openers.split(':') {
        if start_opener(opener, url) {
            return true;
        }
    }
    false
}

/// `%s` in the command stands for the URL, which otherwise goes last.
fn start_opener(command: &str, url: &str) -> bool {
    let is_path = std::path::Path::new(command).is_file();
    let mut words = if is_path { vec![command.to_owned()] } else { shlex::split(command).unwrap_or_default() };
    if words.is_empty() {
        return false;
    }
    if !words.iter().any(|word| word.contains("%s")) {
        words.push("%s".into());
    }
    // A browser may run for days, and may print the URL with its sign-in code.
    let mut browser = std::process::Command::new(&words[0]);
    browser.args(words[1..].iter().map(|word| word.replace("%s", url))).process_group(0);
    browser.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().is_ok()
}
