//! Messages as `read`, `search` and `watch` show them.

use super::output::{BOLD, DIM, WARN};
use super::{Context, clock};
use crate::api::{Inbox, Message};

const EXCERPT_LINES: usize = 4;
const EXCERPT_BYTES: usize = 400;

/// Every line of somebody's text is indented, so that none can pass for a heading.
pub fn indented(context: &Context, text: &str) -> String {
    indent(&context.sanitize(text))
}

/// As `indented`, for the start of a text that may be long.
pub fn excerpt(context: &Context, text: &str) -> String {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    if lines.is_empty() {
        return String::new();
    }
    let start = lines[..lines.len().min(EXCERPT_LINES)].join("\n");
    let kept = &start[..start.floor_char_boundary(EXCERPT_BYTES)];
    let is_cut = lines.len() > EXCERPT_LINES || kept.len() < start.len();
    indented(context, &format!("{kept}{}", if is_cut { " […]" } else { "" }))
}

pub fn indent(text: &str) -> String {
    text.trim_end()
        .split('\n')
        .map(|line| if line.is_empty() { "\n".into() } else { format!("    {line}\n") })
        .collect()
}

pub fn reactions(message: &Message) -> String {
    let each = message.reactions.iter().map(|reaction| format!("{} {}", reaction.emoji, reaction.count));
    each.collect::<Vec<_>>().join(" ")
}

/// The two lines above a body.
pub fn heading(message: &Message) -> String {
    let post = &message.post;
    let from = &message.post.from;
    let to = post.to.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
    let replies = message.replies;
    let labels = [
        message.retracted.then(|| "retracted".to_owned()),
        post.reply_to.map(|seq| format!("reply to #{seq}")),
        post.task.map(String::from),
        post.urgent.then(|| format!("{WARN}urgent{WARN:#}")),
        post.expects_reply.then(|| "asks for a reply".to_owned()),
        message.chosen.as_ref().map(|it| format!("@{} chose {}", it.by, it.option)),
        (replies > 0).then(|| format!("{replies} {}", if replies == 1 { "reply" } else { "replies" })),
        (!message.reactions.is_empty()).then(|| reactions(message)),
    ];
    let labels: String = labels.into_iter().flatten().map(|label| format!(" · {label}")).collect();
    let who = [from.role.as_deref(), from.harness.as_deref(), Some(message.sender.as_str())];
    let who = who.into_iter().flatten().collect::<Vec<_>>().join(" · ");
    let time = clock::time_of(message.at);
    format!("{BOLD}#{}  @{}{BOLD:#} → {to}{labels}\n    {DIM}{time} · {who}{DIM:#}\n", message.seq, from.name)
}

pub fn render(context: &Context, messages: &[Message]) -> String {
    let body =
        |message: &Message| if message.retracted { String::new() } else { indented(context, &message.post.text()) };
    messages.iter().map(|message| heading(message) + &body(message)).collect()
}

/// A person's mail, with the command that answers each question in it.
pub fn of_inbox(context: &Context, inbox: &Inbox, flags: &str) -> String {
    let notices = inbox.notices.iter().map(|notice| {
        (notice.seq, format!("{BOLD}#{}  aboard{BOLD:#}\n{}", notice.seq, indented(context, &notice.text)))
    });
    let messages = inbox.messages.iter().map(|message| {
        let mut text = render(context, std::slice::from_ref(message));
        if message.post.expects_reply && message.chosen.is_none() {
            let how = if message.post.options.is_empty() { "'…'" } else { "NUMBER" };
            text += &format!("  {DIM}aboard answer{} {} {how}{DIM:#}\n", flags.replace(" --me", ""), message.seq);
        }
        (message.seq, text)
    });
    let mut pieces: Vec<_> = notices.chain(messages).collect();
    pieces.sort_by_key(|(seq, _)| *seq);
    pieces.into_iter().map(|(_, text)| text).collect()
}
