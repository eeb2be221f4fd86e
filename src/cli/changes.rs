//! Shows what `init` or `uninstall` would change, and asks.

use std::io::{IsTerminal, Write};
use std::path::Path;

use super::Context;
use super::output::{BOLD, DIM, GOOD, WARN};
use crate::envelope::printable;
use crate::harness;
use crate::home::Env;
use crate::install::{Action, Change, Kept};

const WIDTH: usize = 100;

/// Writes `~` for the home folder, in each path that starts a word.
pub fn shorten(text: &str, env: &Env) -> String {
    let text = printable(text);
    let Some(home) = env.user_home().ok().filter(|home| home.parent().is_some()) else { return text };
    // The space in front lets a path at the very start match too.
    let shortened = format!(" {text}").replace(&format!(" {}", home.join("").display()), " ~/");
    shortened[1..].to_owned()
}

/// Breaks lines between words, and starts all but the first at a column.
pub fn wrap(text: &str, column: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split_inclusive(' ') {
            if !line.trim().is_empty() && column + line.chars().count() + word.chars().count() > WIDTH {
                lines.push(std::mem::take(&mut line).trim_end().to_owned());
            }
            line.push_str(word);
        }
        lines.push(line);
    }
    lines.join(&format!("\n{:column$}", ""))
}

pub fn render(changes: &[Change], kept: &[Kept], env: &Env) -> String {
    let show = |path: &Path| shorten(&path.to_string_lossy(), env);
    let mut text = String::new();
    for changes in changes.chunk_by(|one, next| one.harness == next.harness) {
        let title = changes[0].harness.and_then(harness::named).map_or("Your data", |harness| harness.title());
        text += &format!("{BOLD}{title}{BOLD:#}\n");
        for change in changes {
            let (style, verb) = match change.action {
                Action::Create => (GOOD, "create"),
                Action::Update => (GOOD, "update"),
                Action::Delete => (WARN, "delete"),
            };
            let symlink = change.target.as_ref().map(|target| format!(" -> {}", show(target))).unwrap_or_default();
            text += &format!("  {style}{verb}{style:#}  {}{symlink}\n", show(&change.path));
            for detail in &change.details {
                text += &format!("          {DIM}{}{DIM:#}\n", wrap(&printable(detail), 12));
            }
        }
        text.push('\n');
    }
    for Kept { path, reason } in kept {
        text += &format!("{WARN}Kept{WARN:#} {}\n     {}\n\n", show(path), wrap(reason, 5));
    }
    text
}

pub fn bullets(heading: &str, items: &[String]) -> String {
    let list: String = items.iter().map(|item| format!("  - {}\n", wrap(item, 4))).collect();
    if list.is_empty() { list } else { format!("\n{BOLD}{heading}{BOLD:#}\n{list}") }
}

/// Shows the changes and asks. None, with nothing shown, when nobody is there to answer.
pub fn confirm(context: &Context, shown: &str, question: &str) -> Option<bool> {
    if context.globals.json || !std::io::stdin().is_terminal() || !std::io::stdout().is_terminal() {
        return None;
    }
    let mut screen = anstream::stdout();
    let mut answer = String::new();
    let asked = write!(screen, "{shown}{BOLD}{question}{BOLD:#} [y/N] ").and_then(|()| screen.flush());
    let answered = asked.and_then(|()| std::io::stdin().read_line(&mut answer));
    Some(answered.is_ok() && matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}
