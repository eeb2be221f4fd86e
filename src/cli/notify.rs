use std::ffi::OsString;
use std::io::{IsTerminal, Read};
use std::time::Duration;

use serde::Serialize;

use super::output::{self, GOOD, WARN, heading_row, table};
use super::{Command, Context, Outcome, parse};
use crate::api::{Code, Error, Result};
use crate::harness::executable::on_path;
use crate::home::running::BackgroundProcess;
use crate::home::{self, Home};
use crate::model::Name;
use crate::model::time::brief;
use crate::notify::{Address, Desktop, Destination, Kind, Notification, Receiver, Trouble};

const DEFAULT_AFTER_SECONDS: u32 = 30;
const MAX_INPUT_BYTES: u64 = 8192;

/// Be told on your phone, in Slack or on the desktop when something needs you
///
/// This machine's daemon sends one notification for each new item of `aboard attention`. A receiver's address is a
/// secret: it stays in a private file here, and no command shows it again.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  aboard notify add desktop\n  aboard notify test")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add a receiver. Adding one again gives it the new settings
    ///
    /// With ntfy, a question's first three options are buttons. Whoever knows the topic can press them, so choose one
    /// that nobody can guess.
    #[command(after_help = "Examples:
  aboard notify add desktop
  aboard notify add https://ntfy.sh/a-long-random-topic --details

  # From a file, which keeps the address out of your shell's history
  aboard notify add - --kind slack --after 5m < webhook.txt")]
    Add(Add),
    /// List the receivers, and say which of them fail
    #[command(after_help = "Examples:\n  aboard notify list")]
    List,
    /// Send a test notification now
    #[command(after_help = "Examples:\n  aboard notify test\n  aboard notify test slack")]
    Test {
        /// Only to this receiver
        name: Option<String>,
    },
    /// Forget a receiver and its address
    #[command(after_help = "Examples:\n  aboard notify remove slack")]
    Remove {
        /// Its name, as `list` gives it, or its address
        name: String,
    },
}

#[derive(clap::Args)]
struct Add {
    /// A URL, or desktop, or - to read the URL from standard input
    #[arg(value_name = "URL|desktop")]
    address: String,
    /// ntfy, slack or webhook. By default webhook, unless the host's name says otherwise
    #[arg(long)]
    kind: Option<Kind>,
    /// Also send what agents wrote, such as a question, a report or a command
    #[arg(long)]
    details: bool,
    /// Tell only of what is still there after this long [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = parse::duration)]
    after: Option<Duration>,
    /// What to call it, by default its kind. If several of your machines have one of this name, only one sends
    #[arg(long)]
    name: Option<String>,
}

/// All that is ever shown of a receiver.
#[derive(Serialize)]
struct Entry {
    name: Name,
    kind: Kind,
    details: bool,
    after_seconds: u32,
    /// Null if its latest use went well.
    trouble: Option<Trouble>,
}

#[derive(Serialize)]
struct OneReceiver {
    receiver: Entry,
}

#[derive(Serialize)]
struct Receivers {
    receivers: Vec<Entry>,
}

impl Entry {
    fn of(receiver: &Receiver, home: &Home) -> Entry {
        Entry {
            name: receiver.name.clone(),
            kind: receiver.destination.kind(),
            details: receiver.details,
            after_seconds: receiver.after_seconds,
            trouble: receiver.trouble(home),
        }
    }

    fn after(&self) -> String {
        brief(Duration::from_secs(self.after_seconds.into()))
    }
}

impl Command for Args {
    fn starts_nothing(&self) -> bool {
        !matches!(self.action, Action::Add(_))
    }

    fn run(&self, context: &Context) -> Result<Outcome> {
        match &self.action {
            Action::Add(add) => add.run(context),
            Action::List => list(context),
            Action::Test { name } => test(context, name.as_deref()),
            Action::Remove { name } => remove(context, name),
        }
    }
}

/// What to say in place of a complaint of clap's that quotes an address. None for any other.
pub fn discreet_usage(arguments: &[OsString], error: &clap::Error) -> Option<Error> {
    let quotes_address = arguments.iter().any(|argument| argument == "notify")
        && error.context().any(|(_, value)| value.to_string().contains('/'));
    let message = "An address is in the wrong place. It goes after `aboard notify add`, and only one at a time.";
    quotes_address.then(|| Error::new(Code::Usage, message, "aboard notify add --help"))
}

impl Add {
    fn run(&self, context: &Context) -> Result<Outcome> {
        let home = &context.home;
        let invalid_name =
            |_| Error::new(Code::InvalidName, "A name has up to 40 letters, digits, - and _.", "--name phone");
        let name = parse::name(&self.name).map_err(invalid_name)?;
        let destination = self.destination(context)?;
        let lock = Receiver::lock_list(home)?;
        let mut receivers = Receiver::all(home)?;
        let same = receivers.iter().position(|known| known.destination.address() == destination.address());
        let earlier = same.map(|index| receivers.remove(index));
        let is_free = |name: &Name| receivers.iter().all(|known| known.name != *name);
        let name = match name.or(earlier.as_ref().map(|earlier| earlier.name.clone())) {
            Some(name) if is_free(&name) => name,
            Some(name) => {
                let message = format!("Another receiver is called {name}.");
                return Err(Error::new(Code::NameTaken, message, format!("aboard notify remove {name}")));
            }
            None => {
                let stem = Name::fixed(destination.kind().as_str());
                stem.numbered().find(is_free).ok_or_else(|| Error::internal("no free name"))?
            }
        };
        let receiver = Receiver {
            id: earlier.map_or_else(home::nonce, |earlier| earlier.id),
            name,
            destination,
            details: self.details,
            after_seconds: self.after.map_or(DEFAULT_AFTER_SECONDS, parse::seconds),
        };
        let added = OneReceiver { receiver: Entry::of(&receiver, home) };
        receivers.insert(same.unwrap_or(receivers.len()), receiver);
        Receiver::save_all(home, &receivers)?;
        drop(lock);
        context.start(BackgroundProcess::Daemon)?;
        context.print(&added, || {
            let entry = &added.receiver;
            let name = &entry.name;
            let verb = if same.is_some() { "Changed" } else { "Added" };
            let words = match entry.details {
                true => "It is sent what agents wrote.",
                false => "It is sent nothing that an agent wrote, such as a question's text. --details changes that.",
            };
            format!(
                "{verb} the receiver {name}. It is told of whatever has needed you for {}.\n{words}\n\
                 To try it: aboard notify test {name}",
                entry.after()
            )
        })
    }

    fn destination(&self, context: &Context) -> Result<Destination> {
        let typed = if self.address.trim() == "-" { read_address()? } else { self.address.clone() };
        let is_desktop = typed.trim().eq_ignore_ascii_case("desktop");
        if self.kind.is_some_and(|kind| (kind == Kind::Desktop) != is_desktop) {
            let message = "The desktop needs no --kind, and a URL's is ntfy, slack or webhook.";
            return Err(Error::new(Code::Usage, message, "aboard notify add --help"));
        }
        if !is_desktop {
            return Destination::at(Address::parse(&typed, &context.env)?, self.kind);
        }
        let program = on_path(&context.env, Desktop::PROGRAM).next().ok_or_else(|| {
            let message = format!("Desktop notifications need {}, which is not on PATH.", Desktop::PROGRAM);
            Error::new(Code::ReceiverFailing, message, "Install it. Its package is libnotify-bin or libnotify.")
        })?;
        Ok(Destination::Desktop(Desktop::new(program, &context.env)))
    }
}

fn read_address() -> Result<String> {
    if std::io::stdin().is_terminal() {
        output::warn("Paste the address, and press Enter and Ctrl-D.");
    }
    std::io::read_to_string(std::io::stdin().take(MAX_INPUT_BYTES)).map_err(|_| {
        let message = "Standard input should hold only the address, in UTF-8.";
        Error::new(Code::InvalidText, message, "aboard notify add - < FILE")
    })
}

/// The error does not repeat what was typed, which may be an address.
fn position_of(context: &Context, receivers: &[Receiver], typed: &str) -> Result<usize> {
    let name = Name::parse(typed).ok();
    let address = Address::parse(typed, &context.env).ok();
    let is_meant = |receiver: &Receiver| {
        Some(&receiver.name) == name.as_ref()
            || (address.is_some() && receiver.destination.address() == address.as_ref())
    };
    let missing = || Error::new(Code::ReceiverNotFound, "There is no such receiver.", "aboard notify list");
    receivers.iter().position(is_meant).ok_or_else(missing)
}

fn list(context: &Context) -> Result<Outcome> {
    let receivers = Receiver::all(&context.home)?;
    let report = Receivers { receivers: receivers.iter().map(|it| Entry::of(it, &context.home)).collect() };
    context.print(&report, || {
        if receivers.is_empty() {
            return "There is no receiver. To add one: aboard notify add desktop".to_owned();
        }
        let mut rows = vec![heading_row(&["NAME", "KIND", "AFTER", "DETAILS", "STATE"])];
        rows.extend(report.receivers.iter().map(|entry| {
            let details = if entry.details { "yes" } else { "no" };
            let state = entry.trouble.as_ref().map_or("ok".to_owned(), |it| context.sanitize_line(&it.describe()));
            vec![entry.name.to_string(), entry.kind.to_string(), entry.after(), details.to_owned(), state]
        }));
        table(&rows) + &stopped_daemon_warning(context)
    })
}

fn stopped_daemon_warning(context: &Context) -> String {
    match BackgroundProcess::Daemon.running(&context.home) {
        Some(_) => String::new(),
        None => format!("{WARN}The daemon is stopped, so you are told of nothing.{WARN:#} To start it: aboard up\n"),
    }
}

fn test(context: &Context, name: Option<&str>) -> Result<Outcome> {
    let mut receivers = Receiver::all(&context.home)?;
    if let Some(name) = name {
        receivers = vec![receivers.remove(position_of(context, &receivers, name)?)];
    }
    if receivers.is_empty() {
        return Err(Error::new(Code::ReceiverNotFound, "There is no receiver.", "aboard notify add desktop"));
    }
    let outcomes: Vec<_> =
        receivers.iter().map(|it| it.send(&context.home, &context.env, &Notification::test())).collect();
    let report = Receivers { receivers: receivers.iter().map(|it| Entry::of(it, &context.home)).collect() };
    context.print(&report, || {
        let lines = receivers.iter().zip(&outcomes).map(|(Receiver { name, .. }, outcome)| match outcome {
            Ok(()) => format!("{name}: {GOOD}sent{GOOD:#}\n"),
            Err(why) => format!("{name}: {WARN}not sent.{WARN:#} {}\n", context.sanitize_line(why)),
        });
        lines.collect::<String>() + &stopped_daemon_warning(context)
    })?;
    Ok(if outcomes.iter().all(Result::is_ok) { Outcome::Done } else { Outcome::CheckFailed })
}

fn remove(context: &Context, name: &str) -> Result<Outcome> {
    let home = &context.home;
    let _lock = Receiver::lock_list(home)?;
    let mut receivers = Receiver::all(home)?;
    let receiver = receivers.remove(position_of(context, &receivers, name)?);
    let removed = OneReceiver { receiver: Entry::of(&receiver, home) };
    Receiver::save_all(home, &receivers)?;
    receiver.forget(home);
    context.print(&removed, || format!("Removed the receiver {}.", receiver.name))
}
