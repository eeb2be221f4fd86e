//! One board's messages and notices as an agent reads them. Whoever packs them decides which go in.

use std::fmt::Write;
use std::time::Duration;

use super::{cut, escape, notice};
use crate::api::{Message, Notice};
use crate::model::time::brief;
use crate::model::{Name, Seq, Time};

/// How much of a body a digest's line shows.
pub const GIST_BYTES: usize = 100;
/// The most that [`Bundle::wrap`] adds round its pieces, not counting `flags`.
const WRAPPING_BYTES: usize = 560;
/// How many commands [`Bundle::wrap`] may add, each of which repeats `flags`.
const WRAPPING_HINTS: usize = 3;

/// Writes the text for one seat.
pub struct Bundle<'a> {
    pub board: &'a Name,
    /// What a command needs in order to mean this seat, such as ` --board docs`.
    pub flags: &'a str,
    /// Whether the board has agents of several people, so that a tag must say whose agent wrote.
    pub several_owners: bool,
    pub now: Time,
}

/// The text of one message or notice.
pub struct Piece {
    pub seq: Seq,
    kind: PieceKind,
    text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum PieceKind {
    Message,
    DigestLine,
    Notice,
}

impl Piece {
    pub fn bytes(&self) -> usize {
        self.text.len()
    }
}

impl Bundle<'_> {
    /// The room to leave for what [`Bundle::wrap`] adds.
    pub fn wrapping_bytes(&self) -> usize {
        WRAPPING_BYTES + WRAPPING_HINTS * self.flags.len()
    }

    pub fn whole(&self, message: &Message) -> Piece {
        let text = self.tagged(message, &escape(&message.post.text()));
        Piece { seq: message.seq, kind: PieceKind::Message, text }
    }

    /// As much of the message as fits, with the command that reads the rest.
    pub fn start_of(&self, message: &Message, room: usize) -> Piece {
        Piece { seq: message.seq, kind: PieceKind::Message, text: self.tagged_start(message, room) }
    }

    pub fn digest_line(&self, message: &Message) -> Piece {
        Piece { seq: message.seq, kind: PieceKind::DigestLine, text: digest_text(message) }
    }

    pub fn notice(&self, notice: &Notice) -> Piece {
        Piece { seq: notice.seq, kind: PieceKind::Notice, text: notice::about(notice, self.flags) + "\n" }
    }

    /// Puts the pieces in order, inside their tags. `passed_over` counts the quiet messages that a digest leaves out.
    pub fn wrap(&self, pieces: &[Piece], passed_over: usize) -> String {
        let of_kind = |kind: PieceKind| {
            let mut found: Vec<&Piece> = pieces.iter().filter(|piece| piece.kind == kind).collect();
            found.sort_by_key(|piece| piece.seq);
            found
        };
        let joined = |pieces: &[&Piece]| pieces.iter().map(|piece| piece.text.as_str()).collect::<String>();
        let Bundle { board, flags, .. } = self;
        let lines = of_kind(PieceKind::DigestLine);
        let messages = of_kind(PieceKind::Message);

        let mut text = String::new();
        if !lines.is_empty() || !messages.is_empty() {
            let _ = writeln!(text, "<aboard-messages board=\"{board}\" count=\"{}\">", lines.len() + messages.len());
            if let Some(first) = lines.first() {
                let _ = writeln!(text, "<aboard-digest count=\"{}\">\n{}</aboard-digest>", lines.len(), joined(&lines));
                let _ = writeln!(text, "Read these whole with: aboard read{flags} --after {}", first.seq - 1);
            }
            let _ = writeln!(text, "{}</aboard-messages>", joined(&messages));
        }
        text += &joined(&of_kind(PieceKind::Notice));
        if passed_over > 0 {
            text += &notice::passed_over(board, flags, passed_over);
        }
        text.trim_end().to_owned()
    }

    fn tagged(&self, message: &Message, body: &str) -> String {
        let mut text = format!("{}\n{body}\n</aboard-message>\n", self.tag(message));
        if message.post.expects_reply {
            let flags = self.flags;
            let seq = message.seq;
            let answer = if message.post.options.is_empty() { "'…'" } else { "--option NUMBER" };
            let _ = writeln!(text, "Reply requested. Reply with: aboard say{flags} --reply {seq} {answer}");
        }
        text
    }

    fn tagged_start(&self, message: &Message, room: usize) -> String {
        let body = escape(&message.post.text());
        let rest = |shown: usize| {
            let flags = self.flags;
            let seq = message.seq;
            format!("That is its start. Read the rest with: aboard read{flags} --message {seq} --offset {shown}\n")
        };
        let start = cut(&body, room.saturating_sub(self.tagged(message, "").len() + rest(body.len()).len()));
        self.tagged(message, start) + &rest(start.len())
    }

    fn tag(&self, message: &Message) -> String {
        let post = &message.post;
        let from = &message.post.from;
        let age = self.now.since(message.at);
        let set = |on: bool| on.then(|| "true".to_owned());
        let attributes = [
            ("board", Some(message.board.to_string())),
            ("from", Some(format!("@{}", from.name))),
            ("owner", (self.several_owners && from.role.is_some()).then(|| format!("@{}", from.owner))),
            ("role", from.role.as_ref().map(ToString::to_string)),
            ("harness", from.harness.as_ref().map(ToString::to_string)),
            ("sender", Some(message.sender.to_string())),
            ("seq", Some(message.seq.to_string())),
            ("urgent", set(post.urgent)),
            ("expects-reply", set(post.expects_reply)),
            ("reply-to", post.reply_to.map(|seq| seq.to_string())),
            ("task", post.task.map(String::from)),
            ("redelivered", set(message.redelivered)),
            ("age", (age >= Duration::from_mins(1)).then(|| brief(age))),
        ];
        let shown = attributes.iter().filter_map(|(name, value)| Some(format!(" {name}=\"{}\"", value.as_ref()?)));
        format!("<aboard-message{}>", shown.collect::<String>())
    }
}

fn digest_text(message: &Message) -> String {
    let flat = message.post.body.split_whitespace().take(GIST_BYTES).collect::<Vec<_>>().join(" ");
    let more = if flat.len() > GIST_BYTES { "…" } else { "" };
    let from = &message.post.from.name;
    let sender = message.sender;
    format!("#{} @{from} ({sender}): {}{more}\n", message.seq, escape(cut(&flat, GIST_BYTES)))
}
