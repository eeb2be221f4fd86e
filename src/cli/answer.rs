use super::actor::Actor;
use super::{Command, Context, Outcome, parse, say, transcript};
use crate::api::{AttentionItem, AttentionReason, Code, Error, Message, NewMessage, Result};
use crate::model::{Name, Seq};

/// Answer a question that was put to you
///
/// It finds the board on which that question waits, so --board is rarely needed.
#[derive(clap::Args)]
#[command(override_usage = "aboard answer [OPTIONS] <N> [OPTION] [TEXT]")]
#[command(after_help = "Examples:
  aboard answer 20 2
  aboard answer 20 2 'But keep a backup.'
  aboard answer 21 'Use the staging database.'")]
pub struct Args {
    /// The question's number
    #[arg(value_name = "N", value_parser = parse::seq)]
    seq: Seq,
    /// An option's number or its words, your own words, or a number and then words
    #[arg(value_name = "WORDS", allow_negative_numbers = true)]
    words: Vec<String>,
}

impl Command for Args {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let person = self.person_on_board(context)?;
        let question = person.client.message(&person.board, self.seq)?.message;
        // A slip of the finger must not send a bare number to somebody who asked nothing.
        if !question.post.expects_reply {
            let message = format!("#{} on {} is not a question.", self.seq, person.board);
            let hint = format!("aboard say --me --board {} --reply {} '…'", person.board, self.seq);
            return Err(Error::new(Code::InvalidRequest, message, hint));
        }
        let (option, body) = self.read_words(&question);
        if option.is_none() && body.trim().is_empty() {
            let how = if question.post.options.is_empty() { "'…'" } else { "NUMBER" };
            let message =
                format!("Give your answer to @{}'s question:\n{}", question.post.from.name, question.post.text());
            return Err(Error::new(Code::Usage, message, format!("aboard answer{} {} {how}", person.flags, self.seq)));
        }
        context.revive_daemon();
        let answer = NewMessage { body, option, reply_to: Some(self.seq), ..NewMessage::default() };
        let posted = person.client.post(&person.board, &answer)?;
        context.print(&posted, || {
            let words = transcript::excerpt(context, &posted.message.post.body);
            let asker = &question.post.from.name;
            format!("Your answer to @{asker}'s question #{}:\n{words}{}", self.seq, say::render(&posted, &person.flags))
        })
    }
}

impl Args {
    /// Numbers are counted on each board, so the board on which this one is an open question comes before the current.
    fn person_on_board(&self, context: &Context) -> Result<Actor> {
        if context.globals.board.is_some() {
            return context.person_on_board();
        }
        let items = context.person()?.attention()?.items;
        let is_it = |item: &AttentionItem| match &item.need {
            AttentionReason::Decision { message, .. } => message.seq == self.seq,
            _ => false,
        };
        let boards: Vec<Name> = items.into_iter().filter(is_it).map(|item| item.board).collect();
        match &boards[..] {
            [] if context.person()?.boards()?.boards.len() > 1 => {
                let message = format!("No question #{} waits for you. It may have been answered.", self.seq);
                Err(Error::new(Code::BoardNotSelected, message, "To answer one all the same, add --board NAME."))
            }
            [] => context.person_on_board(),
            [board] => context.person_on(context.server_name()?, board.clone()),
            several => {
                let boards = several.iter().map(|name| &**name).collect::<Vec<_>>().join(", ");
                let message = format!("A question #{} waits for you on several boards: {boards}.", self.seq);
                Err(Error::new(Code::BoardNotSelected, message, "Name one with --board NAME."))
            }
        }
    }

    /// The option that is chosen, and the text that goes with it. Where there are no options, a number is text.
    fn read_words(&self, question: &Message) -> (Option<u32>, String) {
        let options = &question.post.options;
        let all = self.words.join(" ");
        let number = self.words.first().and_then(|first| first.trim().trim_end_matches('.').parse::<u32>().ok());
        let by_words = (1..).zip(options).find(|(_, option)| option.to_lowercase() == all.trim().to_lowercase());
        match (number, by_words) {
            (Some(number), _) if (1..=options.len()).contains(&(number as usize)) => {
                (Some(number), self.words[1..].join(" "))
            }
            (_, Some((number, _))) => (Some(number), String::new()),
            // The server refuses it, and says which options there are.
            (Some(number), None) if !options.is_empty() => (Some(number), String::new()),
            _ => (None, all),
        }
    }
}
