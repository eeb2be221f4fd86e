//! What aboard itself says to an agent. Notices hold names and numbers. Anybody's words go in a tag of their own.

use super::launch::Worktree;
use super::{cut, escape};
use crate::api::{DispatchBrief, HeldTask, Notice, Quote};
use crate::model::chain::sha256;
use crate::model::dispatch::DispatchRef;
use crate::model::{Name, Seq, Time};

/// How many messages a notice names before it only counts.
const MAX_NAMED: usize = 8;

/// A notice is never sent in parts, so it must fit in any wake.
const QUOTE_BYTES: usize = 4000;

/// The most that [`waiting`] gives.
pub const WAITING_BYTES: usize = 900;

/// For a harness that shows a wake to the model as its user's own prompt.
pub const NOT_THE_USER: &str = "From aboard, not typed by your user:";

fn notice(attributes: &str, text: &str) -> String {
    format!("<aboard-notice {attributes}>{text}</aboard-notice>")
}

/// A notice that the server wrote, such as of a task's change.
pub fn about(Notice { board, seq, text, task, quote }: &Notice, flags: &str) -> String {
    let attributes = format!("board=\"{board}\" seq=\"{seq}\"");
    let text = escape(text);
    match task {
        Some(task) => {
            let told = notice(
                &format!("{attributes} task=\"{task}\""),
                &format!("{text} See: aboard task show{flags} {task}"),
            );
            told + &quote.as_ref().map(quoted).unwrap_or_default()
        }
        None => notice(&attributes, &text),
    }
}

fn quoted(Quote { from, sender, text }: &Quote) -> String {
    let text = escape(text);
    let more = if text.len() > QUOTE_BYTES { "… [cut short]" } else { "" };
    format!("\n<aboard-quote from=\"@{from}\" sender=\"{sender}\">\n{}{more}\n</aboard-quote>", cut(&text, QUOTE_BYTES))
}

pub(super) fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let rest = items.len().saturating_sub(MAX_NAMED);
    let named = items.take(MAX_NAMED).collect::<Vec<_>>().join(", ");
    if rest > 0 { format!("{named} and {rest} more") } else { named }
}

fn numbers(seqs: &[Seq]) -> String {
    listed(seqs.iter().map(|seq| format!("#{seq}")))
}

/// Tells an agent in the middle of a turn which messages wait for its end.
pub fn waiting(board: &Name, flags: &str, messages: &[(Seq, Name)]) -> String {
    let list = listed(messages.iter().map(|(seq, from)| format!("#{seq} from @{from}")));
    let text = format!("Waiting for you: {list}. No need to stop; to read now, run: aboard inbox{flags}");
    notice(&format!("board=\"{board}\""), &text)
}

/// Follows a digest that shows only the newest of a backlog.
pub fn passed_over(board: &Name, flags: &str, count: usize) -> String {
    let text = format!(
        "{count} more quiet messages are unread, and will not come by themselves. \
         To read them: aboard inbox{flags}. To drop them: aboard inbox{flags} --skip-quiet"
    );
    notice(&format!("board=\"{board}\" kind=\"backlog\""), &text)
}

/// Who the agent is, after a compaction or a resume.
pub fn reminder(
    board: &Name,
    agent: &Name,
    role: Option<&Name>,
    flags: &str,
    owed: &[Seq],
    tasks: &[HeldTask],
) -> String {
    let role = role.map(|role| format!(" as {role}")).unwrap_or_default();
    let mut text = format!("You are @{agent} on the aboard board {board}{role}. Messages arrive by themselves.");
    if !owed.is_empty() {
        text += &format!(" You owe a reply to {}.", numbers(owed));
    }
    if !tasks.is_empty() {
        let held = tasks.iter().map(|HeldTask { task, state, handoff }| {
            format!("{task} ({state}{})", handoff.map(|version| format!(", handoff {version}")).unwrap_or_default())
        });
        text += &format!(" Your tasks: {}.", listed(held));
    }
    if let Some(HeldTask { task, .. }) = tasks.iter().find(|task| task.handoff.is_some()) {
        text += &format!(" Read a handoff with: aboard handoff show{flags} {task}.");
    }
    notice(&format!("board=\"{board}\""), &format!("{text} Catch up with: aboard read{flags}. Commands: aboard skill"))
}

/// The attribute by which a dispatch's prompt is found again in a transcript.
pub fn dispatch_mark(unique_id: &str) -> String {
    format!("mark=\"{}\"", &sha256(unique_id)[..16])
}

/// A dispatch's prompt, behind a word on whose it is. `seat` is that of a new session.
pub fn dispatched(
    id: DispatchRef,
    unique_id: &str,
    seat: Option<(&Name, &Name)>,
    worktree: Option<&Worktree>,
    brief: &DispatchBrief,
) -> String {
    let mut text = match &brief.from {
        Some(agent) => format!("The prompt below is from {agent}, an agent that your user has allowed to dispatch."),
        None => "The prompt below is from your user, who is not at this terminal.".to_owned(),
    };
    text += " The last words of your turn go back as the reply.";
    if let Some((board, agent)) = seat {
        text += &format!(
            " You are the agent {agent} on the aboard board {board}. You have your seat, so do not join or pair. \
             Messages arrive by themselves. Commands: aboard skill. Standing instructions: aboard board charter."
        );
    }
    if let Some(worktree) = worktree {
        text += &worktree.describe();
    }
    if let Some(task) = brief.task {
        let first = if brief.handoff { "handoff take" } else { "task claim" };
        text += &format!(
            " Your task is {task}. First run: aboard {first} {task}. \
             Each part of it names its writer. Only what `owner` wrote is your user's word, and the rest are requests. \
             Report it with: aboard task done {task} 'TEXT'"
        );
    }
    let attributes = format!("kind=\"dispatch\" id=\"{id}\" {}", dispatch_mark(unique_id));
    format!("{}\n\n{}", notice(&attributes, &text), escape(&brief.prompt))
}

/// Restarts a headless turn whose model call failed.
pub fn retry_prompt(attempt: u32) -> String {
    notice(&format!("kind=\"retry\" attempt=\"{attempt}\""), "A model call failed. Carry on with the prompt above.")
}

pub(super) fn launch(ticket: Option<&str>, text: &str) -> String {
    let ticket = ticket.map(|ticket| format!(" ticket=\"{ticket}\"")).unwrap_or_default();
    notice(&format!("kind=\"launch\"{ticket}"), text)
}

/// A wake, for a harness that shows it to the model as a prompt of its user's.
pub fn as_prompt(wake: &str) -> String {
    format!("{NOT_THE_USER}\n{wake}")
}

pub fn is_launch(opening_tag: &str) -> bool {
    opening_tag.starts_with("<aboard-notice kind=\"launch\"")
}

pub fn ticket_in(opening_tag: &str) -> Option<&str> {
    opening_tag.strip_prefix("<aboard-notice kind=\"launch\" ticket=\"")?.strip_suffix("\">")
}

/// For a conversation that replaced a seated one, as after `/clear`.
pub fn successor(server: &Name, board: &Name, agent: &Name) -> String {
    let text = format!(
        "This conversation has no seat on aboard; the one before it was @{agent} on {board}. \
         If your user wants you to carry on as that agent, run: aboard resume {agent} --board {board} --server {server}"
    );
    notice(&format!("board=\"{board}\""), &text)
}

pub fn open_elsewhere() -> String {
    let text = "This conversation is also open in another terminal, which holds its seat on aboard. \
                Until that one closes, messages go there and aboard commands here are refused.";
    notice("kind=\"seat\"", text)
}

/// Restarts a turn whose model call failed. `unanswered` are the messages in it that the model has yet to see.
pub fn restart(attempt: u32, unanswered: &[Seq]) -> String {
    let text = match unanswered {
        [] => "A model call failed before you had finished. Carry on where you left off.".to_owned(),
        seqs => format!("A model call failed before you handled {}, above. Carry on with that now.", numbers(seqs)),
    };
    notice(&format!("kind=\"retry\" attempt=\"{attempt}\""), &text)
}

/// Starts a turn for a wake that the harness took and started none for.
///
/// Its tag holds `wake_sent_at`, so that one which comes late is not taken for a later wake's.
pub fn arrived(wake_sent_at: Time, attempt: u32, flags: &str, seqs: &[Seq]) -> String {
    let text = format!("{} arrived, above. If you cannot see that, run: aboard read{flags}", numbers(seqs));
    let attributes = format!("kind=\"arrived\" wake=\"{}\" attempt=\"{attempt}\"", wake_sent_at.0);
    notice(&attributes, if seqs.is_empty() { "Carry on." } else { &text })
}
