//! Printing, and the one place that picks the exit code.

use std::ffi::{OsStr, OsString};
use std::io::{ErrorKind, Write};
use std::process::ExitCode;
use std::sync::Once;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use clap::error::ContextKind;
use serde::Serialize;

use crate::api::{Code, Error, Failure, Result};
use crate::envelope::{OUTPUT_BYTES, escape};
use crate::home;
use crate::model::Time;
use crate::model::time::brief;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const GOOD: Style = AnsiColor::Green.on_default();
pub const WARN: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default().bold();

/// Kept free for the line that says how much of a list was cut.
const CUT_NOTICE_BYTES: usize = 500;

/// How a command that ran to its end came out.
#[derive(Clone, Copy, PartialEq)]
pub enum Outcome {
    Done,
    /// It worked, and found something wrong. The exit code is 3.
    CheckFailed,
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our answers hold nothing that JSON cannot")
}

/// For what goes wrong beside a command's result, and so must stay out of its JSON.
pub fn warn(text: &str) {
    let _ = writeln!(anstream::stderr(), "{WARN}Warning:{WARN:#} {}", escape(text));
}

/// Says, once in a process, what it is waiting for. On stderr, so it is in no JSON and no tool's result.
pub fn mention_delay(awaited: &str) {
    static MENTIONED: Once = Once::new();
    MENTIONED.call_once(|| {
        let _ = writeln!(anstream::stderr(), "{DIM}Waiting for {awaited} to answer…{DIM:#}");
    });
}

/// Prints a command's result. Styles are dropped off a terminal.
pub fn write_text(text: &str) -> Result<Outcome> {
    write(anstream::stdout().lock(), text)
}

pub fn write_json(json: &str) -> Result<Outcome> {
    write(std::io::stdout().lock(), json)
}

fn write(mut stdout: impl Write, text: &str) -> Result<Outcome> {
    let written = stdout.write_all(format!("{}\n", text.trim_end()).as_bytes()).and_then(|()| stdout.flush());
    written.map(|()| Outcome::Done).map_err(|cause| match cause.kind() {
        ErrorKind::BrokenPipe => Error::new(Code::OutputClosed, "", ""),
        _ => Error::file("standard output".as_ref())(cause),
    })
}

/// Prints a command's error, if it has one, and gives its exit code.
///
/// An error can quote somebody's text, so it is escaped as for an agent, whoever reads it.
pub fn finish(result: Result<Outcome>, json: bool) -> ExitCode {
    let error = match result {
        Ok(Outcome::Done) => return ExitCode::SUCCESS,
        Ok(Outcome::CheckFailed) => return ExitCode::from(3),
        Err(error) if error.code == Code::OutputClosed => return ExitCode::SUCCESS,
        Err(error) => error,
    };
    let code = if error.code == Code::Usage { 2 } else { 1 };
    if json {
        let _ = write_json(&self::json(&Failure { error }).replace('<', "\\u003c"));
    } else {
        let message = escape(&error.message);
        let hint = escape(&error.hint);
        let _ =
            writeln!(anstream::stderr(), "{BAD}Error{BAD:#} ({}): {message}\n{BOLD}Hint:{BOLD:#} {hint}", error.code);
    }
    ExitCode::from(code)
}

/// clap's help as it is, and its complaints in our own shape.
pub fn not_parsed(error: &clap::Error, arguments: &[OsString], json: bool) -> ExitCode {
    let only_help = error.kind() == clap::error::ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand;
    if !error.use_stderr() || (only_help && !json) {
        let _ = error.print();
        return ExitCode::from(error.exit_code() as u8);
    }
    finish(Err(usage(error, arguments)), json)
}

/// clap's complaint as one line, with the help of the command that was meant as its hint.
pub fn usage(error: &clap::Error, arguments: &[impl AsRef<OsStr>]) -> Error {
    let rendered = error.render().to_string();
    let complaint =
        rendered.split("\nUsage:").next().unwrap_or_default().split("\nFor more").next().unwrap_or_default();
    let message = complaint.trim_start_matches("error: ").split_whitespace().collect::<Vec<_>>().join(" ");
    let message = message.replace(" tip: ", ". Tip: ");
    let parser = super::help::parser();
    let mut meant = &parser;
    let mut hint = "aboard".to_owned();
    for argument in arguments {
        if let Some(subcommand) = meant.find_subcommand(argument) {
            hint += &format!(" {}", subcommand.get_name());
            meant = subcommand;
        }
    }
    let is_of_task = |word: &str| parser.find_subcommand("task").is_some_and(|it| it.find_subcommand(word).is_some());
    let offending = |kind| error.get(kind).map(ToString::to_string);
    let hint = match (offending(ContextKind::InvalidSubcommand), offending(ContextKind::InvalidArg)) {
        (Some(word), _) if word == "merge" => "aboard task accept REF --merge".to_owned(),
        (Some(word), _) if hint == "aboard" && is_of_task(&word) => format!("aboard task {word} --help"),
        (_, Some(word)) if error.kind() == clap::error::ErrorKind::UnknownArgument && !word.starts_with('-') => {
            format!("Put a text of several words in single quotes. See: {hint} --help")
        }
        _ => hint + " --help",
    };
    Error::new(Code::Usage, message, hint)
}

/// `3m ago`
pub fn ago(at: Time) -> String {
    format!("{} ago", brief(home::now().since(at)))
}

/// The time until then, rounded up a little so that a lock just taken for `30m` does not read as `29m`.
pub fn left(until: Time) -> String {
    let span = until.since(home::now());
    brief(span + (span / 50).min(Duration::from_secs(30)))
}

pub fn dollars(micros: i64) -> String {
    format!("${:.2}", micros as f64 / 1e6)
}

/// `1 message`, `2 messages`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first row of a [`table`].
pub fn heading_row(titles: &[&str]) -> Vec<String> {
    titles.iter().map(|title| title.to_string()).collect()
}

/// Rows of cells as aligned columns, the first row a dim heading.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        cells.trim_end().to_owned()
    };
    let mut lines = rows.iter().map(line);
    let heading = lines.next().unwrap_or_default();
    let body: String = lines.map(|line| line + "\n").collect();
    format!("{DIM}{heading}{DIM:#}\n{body}")
}

/// A list's text, cut at a line's end if it is too long for an agent.
pub fn cut_list(text: String) -> String {
    if text.len() <= OUTPUT_BYTES {
        return text;
    }
    let fitting = &text[..text.floor_char_boundary(OUTPUT_BYTES - CUT_NOTICE_BYTES)];
    let kept = fitting.rsplit_once('\n').map_or(fitting, |(lines, _)| lines);
    let left_out = text.lines().count() - kept.lines().count();
    format!("{kept}\n[{left_out} more lines. Ask for less, or run it again with --json, which is never cut.]")
}
