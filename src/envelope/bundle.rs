//! One board's messages, packed to a size.

use std::fmt::Write;
use std::time::Duration;

use super::{cut, escape, notice};
use crate::api::{Inbox, Message};
use crate::model::time::brief;
use crate::model::{Seq, Time};

const GIST_BYTES: usize = 100;
/// Room for the outer tags and the digest's.
const WRAPPING_BYTES: usize = 400;

/// What the hints in a bundle depend on.
#[derive(Clone, Default)]
pub struct Reader {
    /// What a command needs in order to mean this seat, such as ` --board docs`.
    pub flags: String,
}

pub struct Bundle<'a> {
    pub inbox: &'a Inbox,
    pub reader: &'a Reader,
    /// These go first when not all fit.
    pub pressing: &'a [Seq],
    /// These get one line each.
    pub digested: &'a [Seq],
    /// Whether a message that could never fit comes as its start. If not, it is left out.
    pub may_cut: bool,
    pub now: Time,
}

#[derive(Default)]
pub struct Packed {
    pub text: String,
    pub shown: Vec<Seq>,
}

impl Bundle<'_> {
    pub fn pack(&self, bytes: usize) -> Packed {
        let mut room = bytes.saturating_sub(WRAPPING_BYTES);
        let mut packed = Packed::default();
        let mut notices = String::new();
        // A heap of notices must leave room for the message that a wake is for.
        let notice_room = if self.inbox.messages.is_empty() { room } else { room / 4 };
        for note in &self.inbox.notices {
            let text = notice::about(note, &self.reader.flags) + "\n";
            if notices.len() + text.len() <= notice_room {
                room -= text.len();
                notices += &text;
                packed.shown.push(note.seq);
            }
        }

        let mut queue: Vec<&Message> = self.inbox.messages.iter().collect();
        queue.sort_by_key(|message| (!self.pressing.contains(&message.seq), message.seq));
        let mut pieces: Vec<(Seq, bool, String)> = Vec::new();
        for message in queue {
            let digested = self.digested.contains(&message.seq);
            let mut piece = if digested { gist(message) } else { self.whole(message, &escape(&message.post.text())) };
            if piece.len() > room {
                // Stopping at the first that does not fit keeps the rest in order.
                if !(self.may_cut && pieces.is_empty() && room > bytes / 2) {
                    break;
                }
                piece = self.start_of(message, room);
            }
            room -= piece.len();
            pieces.push((message.seq, digested, piece));
        }
        pieces.sort();
        packed.shown.extend(pieces.iter().map(|(seq, ..)| seq));
        packed.text = self.wrap(&pieces) + &notices;
        packed.text.truncate(packed.text.trim_end().len());
        packed
    }

    fn wrap(&self, pieces: &[(Seq, bool, String)]) -> String {
        let Some(Message { board, .. }) = self.inbox.messages.first().filter(|_| !pieces.is_empty()) else {
            return String::new();
        };
        let (lines, wholes): (Vec<_>, Vec<_>) = pieces.iter().partition(|(_, digested, _)| *digested);
        let mut text = format!("<aboard-messages board=\"{board}\" count=\"{}\">\n", pieces.len());
        if let Some((first, ..)) = lines.first() {
            let _ = writeln!(text, "<aboard-digest count=\"{}\">", lines.len());
            text.extend(lines.iter().map(|(.., line)| line.as_str()));
            let flags = &self.reader.flags;
            let _ = writeln!(text, "</aboard-digest>\nRead these whole with: aboard read{flags} --after {}", first - 1);
        }
        text.extend(wholes.iter().map(|(.., whole)| whole.as_str()));
        text + "</aboard-messages>\n"
    }

    fn whole(&self, message: &Message, body: &str) -> String {
        let mut text = format!("{}\n{body}\n</aboard-message>\n", self.tag(message));
        if message.post.expects_reply {
            let (flags, seq) = (&self.reader.flags, message.seq);
            let answer = if message.post.options.is_empty() { "'…'" } else { "--option NUMBER" };
            let _ = writeln!(text, "Reply requested. Reply with: aboard say{flags} --reply {seq} {answer}");
        }
        text
    }

    fn start_of(&self, message: &Message, room: usize) -> String {
        let body = escape(&message.post.text());
        let rest = |shown: usize| {
            let (flags, seq) = (&self.reader.flags, message.seq);
            format!("That is its start. Read the rest with: aboard read{flags} --message {seq} --offset {shown}\n")
        };
        let start = cut(&body, room.saturating_sub(self.whole(message, "").len() + rest(body.len()).len()));
        self.whole(message, start) + &rest(start.len())
    }

    fn tag(&self, message: &Message) -> String {
        let (post, from) = (&message.post, &message.post.from);
        let age = self.now.since(message.at);
        let set = |on: bool| on.then(|| "true".to_owned());
        let attributes = [
            ("board", Some(message.board.to_string())),
            ("from", Some(format!("@{}", from.name))),
            ("owner", (self.inbox.several_owners && from.role.is_some()).then(|| format!("@{}", from.owner))),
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

fn gist(message: &Message) -> String {
    let flat = message.post.body.split_whitespace().take(GIST_BYTES).collect::<Vec<_>>().join(" ");
    let more = if flat.len() > GIST_BYTES { "…" } else { "" };
    let (from, sender) = (&message.post.from.name, message.sender);
    format!("#{} @{from} ({sender}): {}{more}\n", message.seq, escape(cut(&flat, GIST_BYTES)))
}
