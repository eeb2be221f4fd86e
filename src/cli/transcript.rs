//! Messages as `read`, `search` and `watch` show them.

use super::Context;
use super::output::{BOLD, DIM, WARN};
use crate::api::Message;

/// Every line of somebody's text is indented, so that none can pass for a heading.
pub fn indented(context: &Context, text: &str) -> String {
    indent(&context.sanitize(text))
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
    format!("{BOLD}#{}  @{}{BOLD:#} → {to}{labels}\n    {DIM}{who}{DIM:#}\n", message.seq, from.name)
}

pub fn render(context: &Context, messages: &[Message]) -> String {
    let body =
        |message: &Message| if message.retracted { String::new() } else { indented(context, &message.post.text()) };
    messages.iter().map(|message| heading(message) + &body(message)).collect()
}
