//! Fitting output into what an agent is shown at once. A harness cuts long output, and does not say so.

use std::ops::Range;

use serde::Serialize;

use super::actor::Actor;
use super::{Context, transcript};
use crate::api::Message;
use crate::envelope::{OUTPUT_BYTES, escape};

/// Kept free for a heading, and for the command that gives the rest of one message.
const HEADING_AND_HINT_BYTES: usize = 500;

/// The messages that are shown, in the order given.
pub struct Page<'a> {
    pub messages: &'a [Message],
    /// Empty with `--json`.
    pub text: String,
}

/// What `read --json` and `search --json` print.
#[derive(Serialize)]
pub struct JsonPage<'a> {
    messages: &'a [Message],
    /// The commands that print what did not fit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    next: Vec<String>,
}

impl<'a> Page<'a> {
    pub fn as_json<'c>(&self, commands_for_rest: impl IntoIterator<Item = &'c String>) -> JsonPage<'a> {
        let next = commands_for_rest.into_iter().map(|command| format!("{command} --json")).collect();
        JsonPage { messages: self.messages, next }
    }
}

/// The most messages around `messages[anchor]` that fit, with `footer_bytes` to spare. A person is shown all of them.
pub fn fit<'a>(
    context: &Context,
    actor: &Actor,
    messages: &'a [Message],
    anchor: usize,
    footer_bytes: usize,
) -> Page<'a> {
    let is_capped = context.is_run_by_agent() && !messages.is_empty();
    let room = OUTPUT_BYTES.saturating_sub(HEADING_AND_HINT_BYTES + footer_bytes);
    let that_fit = |size: &dyn Fn(&Message) -> usize| {
        if is_capped { &messages[range_that_fits(messages, anchor, room, size)] } else { messages }
    };
    if context.globals.json && !context.is_tool() {
        // A program is never given part of a message, so the anchor comes whole whatever its size.
        return Page { messages: that_fit(&|message| context.json(message).len() + 1), text: String::new() };
    }
    let messages = that_fit(&|message| transcript::render(context, std::slice::from_ref(message)).len());
    let mut text = transcript::render(context, messages);
    if is_capped && text.len() > room {
        text = part(&messages[0], 0, room, &actor.flags);
    }
    Page { messages, text }
}

/// Grows from the anchor to both sides. The anchor is in it even if it alone is too large.
fn range_that_fits(messages: &[Message], anchor: usize, room: usize, size: &dyn Fn(&Message) -> usize) -> Range<usize> {
    let mut shown = anchor..anchor + 1;
    let mut used = size(&messages[anchor]);
    loop {
        let count_before = shown.len();
        if let Some(next) = messages.get(shown.end)
            && used + size(next) <= room
        {
            used += size(next);
            shown.end += 1;
        }
        if let Some(previous) = messages[..shown.start].last()
            && used + size(previous) <= room
        {
            used += size(previous);
            shown.start -= 1;
        }
        if shown.len() == count_before {
            return shown;
        }
    }
}

/// One message from `offset` in its escaped body, as far as `room` allows, and then the command for the rest of it.
pub fn part(message: &Message, offset: usize, room: usize, flags: &str) -> String {
    let heading = transcript::heading(message);
    let body = escape(&message.post.text());
    let start = body.floor_char_boundary(offset);
    let end = start + length_that_fits_indented(&body[start..], room.saturating_sub(heading.len()));
    let mut text = heading + &transcript::indent(&body[start..end]);
    if end < body.len() {
        text += &format!("Read the rest with: aboard read{flags} --message {} --offset {end}\n", message.seq);
    }
    text
}

fn length_that_fits_indented(text: &str, room: usize) -> usize {
    let mut used = 0;
    for (at, character) in text.char_indices() {
        // Indenting adds four bytes to a line.
        used += if character == '\n' { 5 } else { character.len_utf8() };
        if used >= room {
            return at;
        }
    }
    text.len()
}

/// For an agent, a text cut down to `room`, whose last line then names the `command` that gives all of it as JSON.
pub fn cut_text(context: &Context, text: String, room: usize, command: &str) -> String {
    if !context.is_run_by_agent() || text.len() <= room {
        return text;
    }
    let notice = format!("\n[Cut short. All of it is in: {command} --json]\n");
    let fitting = &text[..text.floor_char_boundary(room.saturating_sub(notice.len()))];
    // Somebody's text is indented, and may be one very long line. A line of ours has styles, which must not be split.
    let kept = match fitting.rsplit_once('\n') {
        Some((_, last_line)) if last_line.starts_with("    ") => fitting,
        Some((whole_lines, _)) => whole_lines,
        None => "",
    };
    format!("{kept}{notice}")
}
