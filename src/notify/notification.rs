//! What a receiver is sent. An agent's words get into it in two places only: `words_of`, and the labels of buttons.

use serde::Serialize;

use crate::api::{AttentionItem, AttentionReason, Message, Standstill};
use crate::home::{self, credentials};
use crate::model::chain::sha256;
use crate::model::{Name, secret};

/// ntfy takes 4,096 bytes, and a phone shows far less.
const MAX_DETAILS_BYTES: usize = 1500;
const MAX_LABEL_BYTES: usize = 60;
/// How many of a summary's items its text names.
const ITEMS_NAMED: usize = 8;

/// As JSON, it is the body that a webhook gets.
#[derive(Default, Serialize)]
pub struct Notification {
    /// The same if it has to be sent again.
    id: String,
    kind: String,
    server: Option<Name>,
    /// None for a test, and for a summary of several boards.
    board: Option<Name>,
    title: String,
    /// What to run next.
    command: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    items: Vec<Notification>,
    #[serde(skip)]
    pub(super) buttons: Vec<Button>,
}

pub(super) struct Button {
    pub label: String,
    pub code: String,
}

impl Notification {
    pub fn test() -> Notification {
        Notification {
            id: home::nonce(),
            kind: "test".to_owned(),
            title: "Notifications from aboard arrive here".to_owned(),
            command: "aboard attention".to_owned(),
            ..Notification::default()
        }
    }

    pub(super) fn of_item(server: &Name, item: &AttentionItem, with_details: bool) -> Notification {
        let command = match &item.need {
            AttentionReason::Decision { message, asker_left: false, .. } => {
                let on_server =
                    if *server == credentials::local() { String::new() } else { format!(" --server {server}") };
                format!("aboard answer {} --board {}{on_server}", message.seq, item.board)
            }
            _ => "aboard attention".to_owned(),
        };
        let need = serde_json::to_value(&item.need).unwrap_or_default();
        let words = if with_details { words_of(&item.need) } else { Vec::new() };
        Notification {
            id: item.id.clone(),
            kind: need["kind"].as_str().unwrap_or_default().to_owned(),
            server: Some(server.clone()),
            board: Some(item.board.clone()),
            title: item.title.clone(),
            command,
            details: (!words.is_empty()).then(|| masked_start(&words.join("\n"), MAX_DETAILS_BYTES)),
            ..Notification::default()
        }
    }

    pub(super) fn summary(server: &Name, items: &[&AttentionItem]) -> Notification {
        let first_board = items.first().map(|item| &item.board);
        Notification {
            id: sha256(items.iter().map(|item| &*item.id).collect::<Vec<_>>().join(" "))[..32].to_owned(),
            kind: "summary".to_owned(),
            server: Some(server.clone()),
            board: first_board.filter(|board| items.iter().all(|item| item.board == **board)).cloned(),
            title: format!("{} things need you", items.len()),
            command: "aboard attention".to_owned(),
            items: items.iter().map(|item| Notification::of_item(server, item, false)).collect(),
            ..Notification::default()
        }
    }

    /// One button for each code. It has its option's words only if the notification has the question's.
    pub(super) fn add_buttons(&mut self, question: &Message, codes: Vec<String>) {
        for ((number, option), code) in (1..).zip(&question.post.options).zip(codes) {
            let label = match self.details {
                Some(_) => masked_start(option, MAX_LABEL_BYTES),
                None => format!("Option {number}"),
            };
            self.buttons.push(Button { label, code });
        }
    }

    /// The title, with its board.
    pub(super) fn heading(&self) -> String {
        match &self.board {
            Some(board) => format!("{board}: {}", self.title),
            None => self.title.clone(),
        }
    }

    /// All that goes below the heading, for a receiver that shows text.
    pub(super) fn body(&self) -> String {
        let mut lines: Vec<String> = self.details.iter().cloned().collect();
        lines.extend(self.items.iter().take(ITEMS_NAMED).map(Notification::heading));
        if self.items.len() > ITEMS_NAMED {
            lines.push(format!("and {} more", self.items.len() - ITEMS_NAMED));
        }
        lines.push(format!("Run: {}", self.command));
        lines.join("\n")
    }
}

/// What agents wrote that explains an item.
fn words_of(need: &AttentionReason) -> Vec<String> {
    match need {
        AttentionReason::Decision { message, .. } => vec![message.post.text()],
        AttentionReason::Review { task } => [task.title.clone()].into_iter().chain(task.report.clone()).collect(),
        AttentionReason::Stale { task, .. } => vec![task.title.clone()],
        AttentionReason::Permission { request, .. } => {
            request.iter().map(|request| format!("{}: {}", request.tool, request.summary)).collect()
        }
        AttentionReason::Dispatch { dispatch, .. } => match &dispatch.permission {
            Some(prompt) => vec![prompt.action.clone()],
            None => dispatch.problem.iter().cloned().collect(),
        },
        AttentionReason::Limited { standstill, why, .. } => {
            why.iter().cloned().chain(words_of_stall(standstill)).collect()
        }
        _ => need.standstill().map(words_of_stall).unwrap_or_default(),
    }
}

fn words_of_stall(Standstill { task, refused, last_words, .. }: &Standstill) -> Vec<String> {
    let title = task.iter().map(|task| task.title.clone());
    let refused = refused.iter().map(|what| format!("It was refused: {what}"));
    title.chain(refused).chain(last_words.iter().map(|words| format!("Its last words: {words}"))).collect()
}

/// It is masked before it is cut, since half a credential would not be recognised.
fn masked_start(text: &str, max_bytes: usize) -> String {
    let text = secret::mask(text).replace(|c: char| c.is_control() && c != '\n', " ");
    let kept = &text[..text.floor_char_boundary(max_bytes)];
    if kept.len() < text.len() { format!("{kept}…") } else { text }
}

/// For Slack and the desktop, which both read `<…>` as a link, a mention or a style.
pub(super) fn escape_markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
