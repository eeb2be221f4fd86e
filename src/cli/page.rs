//! Fitting a page of messages into what an agent is shown at once. A harness cuts long output, and does not say so.

use super::actor::Actor;
use super::{Context, transcript};
use crate::api::Message;
use crate::envelope::{OUTPUT_BYTES, escape};

/// Kept free for a heading, and for the command that gives the rest of one message.
const HEADING_AND_HINT_BYTES: usize = 500;

/// The messages that are shown, in the order given.
pub struct Page<'a> {
    pub messages: &'a [Message],
    pub text: String,
}

/// The most messages around `messages[anchor]` that fit, with `footer_bytes` to spare. A person is shown all of them.
pub fn fit<'a>(
    context: &Context,
    actor: &Actor,
    messages: &'a [Message],
    anchor: usize,
    footer_bytes: usize,
) -> Page<'a> {
    if !context.is_run_by_agent() || messages.is_empty() {
        return Page { messages, text: transcript::render(context, messages) };
    }
    let room = OUTPUT_BYTES.saturating_sub(HEADING_AND_HINT_BYTES + footer_bytes);
    let size = |index: usize| transcript::render(context, &messages[index..=index]).len();
    let mut used = size(anchor);
    if used > room {
        return Page { messages: &messages[anchor..=anchor], text: part(&messages[anchor], 0, room, &actor.flags) };
    }
    let mut shown = anchor..anchor + 1;
    loop {
        let before = shown.len();
        if shown.end < messages.len() && used + size(shown.end) <= room {
            used += size(shown.end);
            shown.end += 1;
        }
        if shown.start > 0 && used + size(shown.start - 1) <= room {
            shown.start -= 1;
            used += size(shown.start);
        }
        if shown.len() == before {
            let messages = &messages[shown];
            return Page { messages, text: transcript::render(context, messages) };
        }
    }
}

/// One message from `offset` in its escaped body, as far as `room` allows, and then the command for the rest of it.
pub fn part(message: &Message, offset: usize, room: usize, flags: &str) -> String {
    let heading = transcript::heading(message);
    let body = escape(&message.post.text());
    let start = body.floor_char_boundary(offset);
    let mut room = room.saturating_sub(heading.len());
    let overflow = body[start..].char_indices().find(|(_, c)| {
        // Indenting adds four bytes to a line.
        room = room.saturating_sub(if *c == '\n' { 5 } else { c.len_utf8() });
        room == 0
    });
    let end = overflow.map(|(at, _)| start + at);
    let rest =
        end.map(|end| format!("Read the rest with: aboard read{flags} --message {} --offset {end}\n", message.seq));
    heading + &transcript::indent(&body[start..end.unwrap_or(body.len())]) + &rest.unwrap_or_default()
}

/// A list's text, cut at a line's end if it is too long for an agent.
pub fn cut_list(text: String) -> String {
    if text.len() <= OUTPUT_BYTES {
        return text;
    }
    let fitting = &text[..text.floor_char_boundary(OUTPUT_BYTES - HEADING_AND_HINT_BYTES)];
    let kept = fitting.rsplit_once('\n').map_or(fitting, |(lines, _)| lines);
    let left_out = text.lines().count() - kept.lines().count();
    format!("{kept}\n[{left_out} more lines. Ask for less, or run it again with --json, which is never cut.]")
}
