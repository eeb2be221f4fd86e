use std::path::PathBuf;
use std::time::Duration;

use serde::Serialize;

use super::actor::Actor;
use super::output::{self, BOLD};
use super::{Access, Command, Context, Outcome, mail, parse, receipts, text_file};
use crate::api::{Error, Message, NewMessage, Notice, Posted, Result};
use crate::model::message::{MemberKind, check_body};
use crate::model::task::TaskRef;
use crate::model::time::brief;
use crate::model::wake::ReceiptState;
use crate::model::{Invalid, Seq};

const RECIPIENTS_SHOWN: usize = 12;

/// Post a message, and see when each recipient will get it
///
/// It goes to all unless you say otherwise. A reply goes to the author and to those who have already replied.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  aboard say --to @codex --expect-reply 'Does the key survive a retry?'
  aboard say --reply 9 'It does not: see client.rs:40.'
  aboard say --to role:reviewer --body-file notes.md

  # As yourself, waiting two minutes for the answer
  aboard say --me --to @claude --wait-reply 120 'Is main green?'

  # A key that is meant to be shared
  aboard say --me --allow-secret --body-file sandbox.env")]
pub struct Args {
    /// The message. Single quotes keep the shell out of it
    text: Option<String>,
    /// all, @NAME or role:NAME. Repeat it, or separate them with commas
    #[arg(long, value_name = "WHOM")]
    to: Vec<String>,
    /// Reply to this message
    #[arg(long, value_name = "N", value_parser = parse::seq)]
    reply: Option<Seq>,
    /// Choose this option of the question that you reply to
    #[arg(long, value_name = "K", requires = "reply")]
    option: Option<u32>,
    /// The task that it is about. A reply has that of its message
    #[arg(long, value_name = "REF")]
    task: Option<TaskRef>,
    /// Ask for an answer. You are told if the agent stops without giving one
    #[arg(long)]
    expect_reply: bool,
    /// Wake those it is sent to, and reach a named agent of the same owner in the middle of its turn
    #[arg(long)]
    urgent: bool,
    /// Ask for an answer, and wait this long for it
    #[arg(long, value_name = "SECS", value_parser = parse::duration)]
    wait_reply: Option<Duration>,
    /// Read the message from a file, or with - from standard input
    #[arg(long, value_name = "PATH", conflicts_with = "text")]
    body_file: Option<PathBuf>,
    /// Post it even if it holds what looks like a credential. Only a person may
    #[arg(long)]
    allow_secret: bool,
}

#[derive(Serialize)]
struct WaitReport<'a> {
    #[serde(flatten)]
    posted: &'a Posted,
    reply: Option<Message>,
    notices: Vec<Notice>,
    /// Why the wait ended early. The message was posted all the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    wait_error: Option<Error>,
}

impl Command for Args {
    fn access(&self) -> Access {
        if self.allow_secret { Access::Person } else { Access::Agents }
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let draft = NewMessage {
            body: self.body(context)?,
            to: self.targets()?,
            reply_to: self.reply,
            urgent: self.urgent,
            expects_reply: self.expect_reply || self.wait_reply.is_some(),
            allow_secret: self.allow_secret,
            task: self.task,
            options: Vec::new(),
            option: self.option,
        };
        post(context, &context.explicit_actor()?, &draft, self.wait_reply)
    }
}

pub fn post(context: &Context, actor: &Actor, draft: &NewMessage, wait_reply: Option<Duration>) -> Result<Outcome> {
    context.revive_daemon();
    let posted = actor.client.post(&actor.board, draft)?;
    match wait_reply {
        Some(timeout) => wait_for_reply(context, actor, posted, timeout),
        None => context.print(&posted, || render(&posted, &actor.flags) + &tip(actor, draft, &posted)),
    }
}

/// What the sender may have meant, or should do next.
fn tip(actor: &Actor, draft: &NewMessage, posted: &Posted) -> String {
    let first_word = draft.body.split([' ', ',', ':']).next().unwrap_or_default();
    let is_to_all = draft.to.is_none() && draft.reply_to.is_none() && posted.recipients.len() > 1;
    let is_named_first = posted.recipients.iter().any(|it| first_word.eq_ignore_ascii_case(&format!("@{}", it.name)));
    let asks_a_person = draft.expects_reply && posted.recipients.iter().any(|it| it.kind == MemberKind::Person);
    if is_to_all && is_named_first && posted.recipients.len() <= RECIPIENTS_SHOWN {
        format!("It went to all. To reach only one, add: --to {first_word}")
    } else if asks_a_person && actor.seat.is_some() {
        "If you cannot go on without the answer, end your turn. The answer wakes you.".to_owned()
    } else {
        String::new()
    }
}

impl Args {
    fn body(&self, context: &Context) -> Result<String> {
        let body = text_file::given(context, &self.text, &self.body_file)?.unwrap_or_default();
        if self.option.is_none() {
            check_body(&body)?;
        }
        Ok(body)
    }

    fn targets(&self) -> Result<Option<Vec<String>>> {
        let mut targets = Vec::new();
        for list in &self.to {
            let before = targets.len();
            targets.extend(list.split([',', ' ']).filter(|word| !word.trim().is_empty()).map(String::from));
            // An unset shell variable must not turn a message to one into a message to all.
            if targets.len() == before {
                return Err(Invalid::Name(list.clone()).into());
            }
        }
        Ok(Some(targets).filter(|targets| !targets.is_empty()))
    }
}

pub fn render(posted: &Posted, flags: &str) -> String {
    let Posted { message, recipients } = posted;
    let seq = message.seq;
    let board = &message.board;
    let from = &message.post.from.name;
    let text = format!("Posted {BOLD}#{seq}{BOLD:#} on {board} as @{from}.\n{}", first_receipts(posted));
    match recipients.len() {
        0 => text + "It is in nobody's inbox: it reaches no other agent, and names no person.",
        all if all > RECIPIENTS_SHOWN => {
            text + &format!("  and {} more: aboard read{flags} --receipts {seq}", all - RECIPIENTS_SHOWN)
        }
        _ => text,
    }
}

fn wait_for_reply(context: &Context, actor: &Actor, mut posted: Posted, timeout: Duration) -> Result<Outcome> {
    let seq = posted.message.seq;
    if !context.globals.json {
        // The post is reported before the wait, so that a sender whose command is cut short still knows not to post
        // again.
        context.print(&(), || render(&posted, &actor.flags))?;
    }
    let claimed = mail::claim(actor, Some(seq), 1, timeout);
    if let Ok(now) = actor.client.receipts(&actor.board, seq) {
        posted.recipients = now.recipients;
    }
    let report = WaitReport { posted: &posted, reply: None, notices: Vec::new(), wait_error: None };
    let later = "A later reply goes to your inbox, so do not ask again.";
    match claimed {
        Ok(claimed) => claimed.show(context, |mut inbox, text| {
            let is_answered = posted.recipients.iter().any(|receipt| receipt.state == ReceiptState::Answered);
            let text = match inbox.is_empty() {
                true if is_answered => format!(
                    "There is a reply, but it is held back or was delivered another way: aboard read{} --thread {seq}",
                    actor.flags
                ),
                true => format!("No reply in {}. {later}\n{}", brief(timeout), first_receipts(&posted)),
                false => text,
            };
            context.print(&WaitReport { reply: inbox.messages.pop(), notices: inbox.notices, ..report }, || text)
        }),
        Err(error) => {
            output::warn(&error.message);
            context
                .print(&WaitReport { wait_error: Some(error), ..report }, || format!("The wait ended early. {later}"))
        }
    }
}

fn first_receipts(posted: &Posted) -> String {
    receipts::render(&posted.recipients[..posted.recipients.len().min(RECIPIENTS_SHOWN)])
}
