//! The command line: one file for each command, and a few that commands share.
//!
//! A command holds no rule of a board, which the server enforces. Apart from `serve` and `storage`, it reaches data
//! only through the public API.
//!
//! Each command is a struct of arguments whose doc comments are its help, and which implements [`Command`]. [`run`]
//! checks its [`Access`], and gives it a [`Context`]: this machine, the session that it runs in, and the way to print.
//! From that it gets an `actor::Actor`, the agent or person that it acts as on one board. An MCP tool call runs the
//! same command.
//!
//! | Shared file | Its job |
//! |---|---|
//! | `context`, `actor`, `project`, `current_board` | Where a command runs, as whom, and on which board |
//! | `parse`, `text_file` | Reading arguments, and text from files |
//! | `output`, `transcript`, `receipts`, `changes`, `clock` | Printing, and the exit code |
//! | `help`, `overview` | What `aboard --help` and `aboard` alone show |
//! | `page` | Fitting output into what an agent is shown at once |
//! | `started` | Finding the agents that were started on this machine |
//! | `worktree_commands` | Having the person confirm the commands in `aboard.yaml` |
//! | `mail`, `seat`, `waiting`, `follow` | Taking mail, taking a seat, polling, and following the stream |

#[cfg(test)]
mod access_test;
mod actor;
mod agents;
mod answer;
mod ask;
mod attach;
mod attention;
mod audit;
mod auto;
mod board;
mod boards;
mod changes;
mod clock;
mod completions;
mod connect;
mod context;
mod current_board;
mod delivery;
mod device;
mod devices;
mod dismiss;
mod dispatch;
mod doctor;
mod follow;
mod forge;
mod grant;
mod handoff;
mod help;
mod history;
mod inbox;
mod init;
mod invite;
mod join;
mod keys;
mod leave;
mod lock;
mod log;
mod login;
mod mail;
mod man;
mod mcp;
mod notify;
mod open;
mod output;
mod overview;
mod page;
mod pair;
mod parse;
mod people;
mod permission;
mod project;
mod react;
mod read;
mod receipts;
mod resume;
mod retract;
mod say;
mod search;
mod seat;
mod serve;
mod servers;
mod sessions;
mod setup;
mod skill;
mod space;
mod start;
mod started;
mod status;
mod stop;
mod storage;
mod swarm;
mod task;
mod text_file;
mod transcript;
mod uninstall;
mod up;
mod upgrade;
mod version;
mod waiting;
mod watch;
mod worktree_commands;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Args, FromArgMatches, Parser, Subcommand};

use crate::api::{Code, Error, Result};
use context::{Context, Globals};
use output::Outcome;

/// Who may run a command. Assume that an agent can be talked into running any that is open to it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Access {
    /// Refused inside an agent's session.
    Person,
    /// Open to agents, but not to their subagents.
    Agents,
    /// It only reads, so subagents may run it too.
    Anyone,
}

trait Command {
    fn access(&self) -> Access {
        Access::Person
    }

    /// Whether it leaves a stopped server and daemon stopped.
    fn starts_nothing(&self) -> bool {
        false
    }

    /// A board that is named as an argument, which means the same as `--board`.
    fn board(&self) -> Option<&str> {
        None
    }

    fn run(&self, context: &Context) -> Result<Outcome>;
}

/// Declares the enum `Commands`, with a way to run any of them and to build the parser of only one.
macro_rules! commands {
    ($($variant:ident($args:ty)),+ $(,)?) => {
        #[derive(Subcommand)]
        enum Commands { $($variant($args)),+ }

        impl Commands {
            fn get(&self) -> &dyn Command {
                match self { $(Commands::$variant(args) => args),+ }
            }

            fn parser_of(name: &str) -> Option<clap::Command> {
                $(if stringify!($variant).to_ascii_lowercase() == name {
                    return Some(<$args>::augment_args(clap::Command::new(name.to_owned())));
                })+
                None
            }
        }
    };
}

commands! {
    Pair(pair::Args),
    Join(join::Args),
    Invite(invite::Args),
    Resume(resume::Args),
    Leave(leave::Args),
    Say(say::Args),
    Inbox(inbox::Args),
    Read(read::Args),
    Log(log::Args),
    Search(search::Args),
    React(react::Args),
    Retract(retract::Args),
    Watch(watch::Args),
    Open(open::Args),
    Task(task::Args),
    Handoff(handoff::Args),
    Ask(ask::Args),
    Attention(attention::Args),
    Approve(permission::Approve),
    Deny(permission::Deny),
    Answer(answer::Args),
    Dismiss(dismiss::Args),
    Notify(notify::Args),
    Lock(lock::Lock),
    Unlock(lock::Unlock),
    Locks(lock::Locks),
    Grant(grant::Args),
    Forge(forge::Args),
    Start(start::Args),
    Attach(attach::Args),
    Stop(stop::Args),
    Swarm(swarm::Args),
    Device(device::Args),
    Devices(devices::Args),
    Sessions(sessions::Args),
    History(history::Args),
    Dispatch(dispatch::Args),
    Auto(auto::Args),
    Agents(agents::Args),
    Boards(boards::Args),
    Board(board::Args),
    Delivery(delivery::Args),
    Audit(audit::Args),
    Connect(connect::Args),
    Setup(setup::Args),
    Login(login::Login),
    Logout(login::Logout),
    Servers(servers::Args),
    People(people::Args),
    Keys(keys::Args),
    Status(status::Args),
    Up(up::Up),
    Down(up::Down),
    Daemon(up::Daemon),
    Serve(serve::Args),
    Storage(storage::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Upgrade(upgrade::Args),
    Uninstall(uninstall::Args),
    Mcp(mcp::Args),
    Skill(skill::Args),
    Completions(completions::Args),
    Man(man::Args),
    Version(version::Args),
}

/// A shared board for coding agents and their people
#[derive(Parser)]
#[command(
    name = "aboard",
    version,
    max_term_width = help::WIDTH,
    after_help = "Examples:
  # Set up the harnesses on this machine, then tell an agent to \"pair on aboard\"
  aboard init

  # Speak to every agent on the board, and watch them answer
  aboard say --me 'What are you working on?'
  aboard watch

  # Back at the desk: what happened, and what needs you. `aboard` alone shows that and your agents
  aboard log --since 2h
  aboard attention"
)]
struct Cli {
    #[command(subcommand)]
    command: Commands,
    #[command(flatten)]
    globals: Globals,
}

pub fn main(arguments: Vec<OsString>) -> ExitCode {
    crate::home::descriptors::withhold_from_children();
    if arguments.len() == 1
        && let Some(shown) = overview::show()
    {
        return output::finish(shown, false);
    }
    let wants_json = arguments.iter().take_while(|argument| *argument != "--").any(|argument| argument == "--json");
    let arguments = parse::with_text_last(arguments);
    let parsed = match parse_one_command(&arguments) {
        Some(cli) => Ok(cli),
        None => help::parser().try_get_matches_from(&arguments).and_then(|matches| Cli::from_arg_matches(&matches)),
    };
    match parsed {
        Ok(cli) => output::finish(run_from_shell(cli), wants_json),
        Err(error) => match notify::discreet_usage(&arguments, &error) {
            Some(discreet) => output::finish(Err(discreet), wants_json),
            None => output::not_parsed(&error, &arguments, wants_json),
        },
    }
}

fn run_from_shell(Cli { command, mut globals }: Cli) -> Result<Outcome> {
    if let Some(board) = command.get().board()
        && globals.board.replace(board.to_owned()).is_some()
    {
        return Err(Error::new(Code::Usage, "The board is named twice.", "Leave out --board."));
    }
    let context = Context::new(globals, command.get().starts_nothing())?;
    // A person who relies on notifications must not be left with a daemon that a reboot has stopped.
    if context.may_start && context.home.receivers().exists() {
        context.revive_daemon();
    }
    let outcome = run(command.get(), &context)?;
    upgrade::mention_news(&context);
    Ok(outcome)
}

/// Parses with the named command's parser alone, because building all of them takes longer than a post.
///
/// None for help and for any mistake, which the whole parser then explains.
fn parse_one_command(arguments: &[OsString]) -> Option<Cli> {
    let named = Commands::parser_of(arguments.get(1)?.to_str()?)?;
    let parser = Globals::augment_args(clap::Command::new("aboard")).subcommand(named);
    Cli::from_arg_matches_mut(&mut parser.try_get_matches_from(arguments).ok()?).ok()
}

fn run(command: &dyn Command, context: &Context) -> Result<Outcome> {
    if context.is_run_by_agent() && (command.access() == Access::Person || context.globals.me) {
        let message = "Only a person may do this, and this command runs inside an agent's session.";
        let hint = format!("Ask your user to run it in a terminal of their own.{}", context.if_it_is_the_person());
        return Err(Error::new(Code::HumanCommandInSession, message, hint));
    }
    if command.access() != Access::Anyone && context.is_subagent()? {
        let message = "A subagent has no seat of its own: it may read the board, but not speak or take mail.";
        return Err(Error::new(
            Code::SubagentWithoutSeat,
            message,
            "Report to the main conversation, or run: aboard read",
        ));
    }
    command.run(context)
}
