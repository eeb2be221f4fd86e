//! Argument values, read as people type them.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use jiff::{Span, SpanRelativeTo};

use super::Context;
use crate::api::Result;
use crate::harness;
use crate::model::{Name, Seq};

/// The flags whose value is free text.
const TEXT_FLAGS: [&str; 5] = ["--prompt", "--goal", "--accept", "--also-accept", "--title"];

/// `9` or `#9`.
pub fn seq(text: &str) -> Result<Seq, String> {
    let number = text.trim().trim_start_matches('#').parse().ok().filter(|seq| *seq >= 0);
    number.ok_or_else(|| "expected a message's number, such as 9".to_owned())
}

/// `90s`, `30m`, `2h` or `7d`. A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let text = text.trim().to_ascii_lowercase();
    let span = || text.parse::<Span>().ok()?.to_duration(SpanRelativeTo::days_are_24_hours()).ok()?.try_into().ok();
    let duration = text.parse().ok().map(Duration::from_secs).or_else(span);
    duration
        .filter(|duration: &Duration| u32::try_from(duration.as_secs()).is_ok())
        .ok_or_else(|| "expected a time such as 90s, 30m, 2h or 7d".to_owned())
}

/// Whole seconds, as the API takes them. [`duration`] has made sure that they fit.
pub fn seconds(duration: Duration) -> u32 {
    duration.as_secs() as u32
}

/// The items of lists that are separated by commas or spaces.
pub fn words(lists: &[String]) -> impl Iterator<Item = &str> {
    lists.iter().flat_map(|list| list.split([',', ' '])).map(str::trim).filter(|word| !word.is_empty())
}

/// Keeps clap from taking text that starts with a dash, as a Markdown list does, for a flag.
///
/// Such text is told by its space, which no flag's name has. It is joined to its flag with `=`, or moved behind `--`.
pub fn with_text_last(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let is_text = |argument: &OsString| {
        let name = argument.to_str().and_then(|text| text.split('=').next()).unwrap_or_default();
        name.starts_with('-') && name.contains(char::is_whitespace)
    };
    if arguments.iter().any(|argument| argument == "--") {
        return arguments;
    }
    while let Some(at @ 1..) = arguments.iter().position(is_text) {
        let text = arguments.remove(at);
        let previous = &mut arguments[at - 1];
        if !TEXT_FLAGS.iter().any(|flag| previous.as_os_str() == *flag) {
            arguments.extend(["--".into(), text]);
            break;
        }
        previous.push("=");
        previous.push(text);
    }
    arguments
}

/// Not one of clap's parsers, so that a bad name has the same code on the command line as anywhere else.
pub fn name(text: &Option<String>) -> Result<Option<Name>> {
    Ok(text.as_deref().map(Name::parse).transpose()?)
}

/// A name that is not built in may be one that another machine has configured.
pub fn harness_name(text: &str) -> Result<Name> {
    Ok(Name::parse(harness::typed(text).map_or(text, |harness| harness.name()))?)
}

/// A project is a device's to resolve, unless it is named from the current folder.
pub fn project(context: &Context, text: &str) -> String {
    let path = Path::new(text.trim());
    match path.components().next() {
        Some(Component::CurDir | Component::ParentDir) => {
            let whole = context.env.cwd.join(path);
            whole.canonicalize().unwrap_or(whole).to_string_lossy().into_owned()
        }
        _ => path.components().collect::<PathBuf>().to_string_lossy().into_owned(),
    }
}
