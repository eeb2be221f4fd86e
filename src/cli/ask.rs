use std::time::Duration;

use super::{Access, Command, Context, Outcome, parse, say};
use crate::api::{Code, Error, NewMessage, Result};
use crate::model::Name;
use crate::model::task::TaskRef;

/// Ask for a decision, with up to nine options
///
/// With no name it goes to your own user. A person sees it in `aboard attention` until they answer, and the answer
/// wakes you.
#[derive(clap::Args)]
#[command(override_usage = "aboard ask [OPTIONS] [@NAME] <QUESTION> [OPTION]...")]
#[command(after_help = "Examples:
  aboard ask 'Drop the old table now?' 'Yes' 'After the release'
  aboard ask @codex 'Which index?' 'By date' 'By customer' --task T-4")]
pub struct Args {
    /// Whom to ask, the question, and its options
    #[arg(required = true, value_name = "WORDS")]
    words: Vec<String>,
    /// Whom to ask, if not named first
    #[arg(long, value_name = "NAME")]
    to: Option<String>,
    /// The task that it is about
    #[arg(long, value_name = "REF")]
    task: Option<TaskRef>,
    /// Wait this long for the answer
    #[arg(long, value_name = "SECS", value_parser = parse::duration)]
    wait_reply: Option<Duration>,
}

impl Command for Args {
    fn access(&self) -> Access {
        Access::Agents
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        let is_name = |word: &&String| self.to.is_none() && word.trim().starts_with('@') && Name::parse(word).is_ok();
        let named = self.words.first().filter(is_name);
        let mut words = self.words.iter().skip(usize::from(named.is_some())).cloned();
        let actor = context.explicit_actor()?;
        let to = match (named.or(self.to.as_ref()), &actor.seat) {
            (Some(name), _) => name.clone(),
            (None, Some(_)) => format!("@{}", actor.client.me()?.handle),
            (None, None) => return Err(Error::new(Code::Usage, "Say whom you ask.", "aboard ask --me @NAME 'Which?'")),
        };
        let draft = NewMessage {
            body: words.next().unwrap_or_default(),
            options: words.collect(),
            to: Some(vec![to]),
            expects_reply: true,
            task: self.task,
            ..NewMessage::default()
        };
        say::post(context, &actor, &draft, self.wait_reply)
    }
}
