//! What aboard itself says to an agent. Notices hold names and numbers, never anybody's words.

use super::escape;
use crate::api::{HeldTask, Notice};
use crate::model::{Name, Seq};

/// How many messages a notice names before it only counts.
const NAMED: usize = 8;

/// No notice of what waits is longer.
pub const WAITING_BYTES: usize = 900;

/// For a harness that shows a wake to the model as its user's own prompt.
pub const NOT_THE_USER: &str = "From aboard, not typed by your user:";

fn notice(attributes: &str, text: &str) -> String {
    format!("<aboard-notice {attributes}>{text}</aboard-notice>")
}

pub fn about(Notice { board, seq, text, task }: &Notice, flags: &str) -> String {
    let (attributes, text) = (format!("board=\"{board}\" seq=\"{seq}\""), escape(text));
    match task {
        Some(task) => {
            notice(&format!("{attributes} task=\"{task}\""), &format!("{text} See: aboard task show{flags} {task}"))
        }
        None => notice(&attributes, &text),
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let rest = items.len().saturating_sub(NAMED);
    let named = items.take(NAMED).collect::<Vec<_>>().join(", ");
    if rest > 0 { format!("{named} and {rest} more") } else { named }
}

fn numbers(seqs: &[Seq]) -> String {
    listed(seqs.iter().map(|seq| format!("#{seq}")))
}

pub fn waiting(board: &Name, flags: &str, messages: &[(Seq, Name)]) -> String {
    let list = listed(messages.iter().map(|(seq, from)| format!("#{seq} from @{from}")));
    let text = format!("Waiting for you: {list}. No need to stop; to read now, run: aboard inbox{flags}");
    notice(&format!("board=\"{board}\""), &text)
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

/// Starts a turn for messages that are in the conversation already, but whose model call failed.
pub fn retry(attempt: u32, seqs: &[Seq]) -> String {
    let text = format!("A model call failed before you handled {}, above. Carry on with that now.", numbers(seqs));
    notice(&format!("kind=\"retry\" attempt=\"{attempt}\""), &text)
}

/// Starts a turn for a wake that the harness took and started none for.
pub fn arrived(attempt: u32, flags: &str, seqs: &[Seq]) -> String {
    let text = format!("{} arrived, above. If you cannot see that, run: aboard read{flags}", numbers(seqs));
    notice(&format!("kind=\"arrived\" attempt=\"{attempt}\""), if seqs.is_empty() { "Carry on." } else { &text })
}
