//! Reading messages, and reacting to them.

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember};
use super::input::page_size;
use super::page::Page;
use super::{inbox, record, task};
use crate::api::*;
use crate::model::message::{Sender, check_text, emoji};
use crate::model::{Name, Seq, search};
use crate::store::agent::{self, Member};
use crate::store::board::{Board, Lock};
use crate::store::inbox::InboxRow;
use crate::store::message::{self, Range, StoredMessage};
use crate::store::{self, Slot, Tx};

pub(super) fn sender_to(reader: &Member, stored: &StoredMessage) -> Sender {
    Sender::of(stored.post.from.kind, stored.sender == reader.id, stored.senders_person == reader.person)
}

/// A message as one member is shown it, without its reactions.
pub(super) fn view_without_reactions(board: &Board, reader: &Member, stored: StoredMessage) -> Message {
    let sender = sender_to(reader, &stored);
    let retracted = stored.is_retracted();
    let StoredMessage { seq, at, post, replies, .. } = stored;
    Message {
        seq,
        board: board.name.clone(),
        at,
        post,
        sender,
        replies,
        reactions: Vec::new(),
        chosen: None,
        retracted,
        redelivered: false,
    }
}

pub(super) fn view(tx: &mut Tx, access: &BoardAccess, stored: StoredMessage) -> Result<Message> {
    let mut message = view_without_reactions(&access.board, &access.me, stored);
    if message.replies > 0 && access.visibility().only_for.is_some() {
        message.replies = message::count_replies(tx, access.visibility(), message.seq)?;
    }
    if !message.post.options.is_empty() {
        message.chosen = message::choice(tx, access.visibility(), message.seq)?;
    }
    for (emoji, name) in message::reactions(tx, access.board.id, message.seq)? {
        match message.reactions.iter_mut().find(|reaction| reaction.emoji == emoji) {
            Some(reaction) => {
                reaction.count += 1;
                reaction.by.push(name);
            }
            None => message.reactions.push(Reaction { emoji, count: 1, by: vec![name] }),
        }
    }
    Ok(message)
}

fn views(tx: &mut Tx, access: &BoardAccess, found: Vec<Slot<StoredMessage>>) -> Result<Page<Messages>> {
    let slots = Slot::map_all(found, |stored| view(tx, access, stored))?;
    Ok(Page { frame: Messages { messages: Vec::new() }, slots })
}

pub(super) fn find(tx: &mut Tx, access: &BoardAccess, seq: Seq) -> Result<StoredMessage> {
    let board = &access.board.name;
    let missing = || {
        Error::new(
            Code::MessageNotFound,
            format!("There is no message #{seq} on {board}."),
            format!("aboard read --board {board}"),
        )
    };
    message::find(tx, access.visibility(), seq)?.ok_or_else(missing)
}

pub fn show(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, seq: Seq) -> Result<OneMessage> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let stored = find(tx, &access, seq)?;
    Ok(OneMessage { message: view(tx, &access, stored)? })
}

/// A message and where it stands for each recipient.
pub fn posted(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, seq: Seq) -> Result<Posted> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let stored = find(tx, &access, seq)?;
    let mut recipients = Vec::new();
    // That somebody has answered tells of a message that the reader may not be allowed to see.
    let only = access.visibility().only_for.filter(|reader| *reader != stored.sender);
    let is_shown = |row: &&InboxRow| row.notice.is_none() && only.is_none_or(|reader| reader == row.member);
    for row in store::inbox::of_event(tx, access.board.id, seq)?.iter().filter(is_shown) {
        let member = agent::by_id(tx, row.member)?;
        recipients.push(inbox::receipt(tx, &access.board, &member, row, stored.at, call.now)?);
    }
    Ok(Posted { message: view(tx, &access, stored)?, recipients })
}

fn author(tx: &mut Tx, access: &BoardAccess, name: Option<&Name>) -> Result<Option<MemberId>> {
    let Some(name) = name else { return Ok(None) };
    let member = match agent::last_named(tx, access.board.id, name)? {
        Some(member) => member,
        None => access.member(tx, name)?,
    };
    Ok(Some(member.id))
}

pub fn history(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, asked: MessageFilter) -> Result<Page<Messages>> {
    let access = access::enter(tx, call, board, Lock::None)?;
    let limit = page_size(asked.limit, DEFAULT_PAGE)?;
    let in_thread = match asked.thread {
        Some(seq) => Some(find(tx, &access, seq)?.thread.unwrap_or(seq)),
        None => None,
    };
    let range = Range {
        after: asked.after.unwrap_or(0),
        before: asked.before.unwrap_or(Seq::MAX),
        oldest_first: asked.after.is_some(),
        limit,
        from: author(tx, &access, asked.from.as_ref())?,
        addressed_to: asked.to_me.unwrap_or_default().then_some(access.me.id),
        in_thread,
        of_task: asked.task.map(|number| task::find(tx, &access, number)).transpose()?.map(|task| task.number),
        with_replies: asked.threads.unwrap_or_default(),
    };
    let mut found = match asked.around {
        Some(seq) => {
            let mut found = message::page(
                tx,
                access.visibility(),
                &Range { before: seq, oldest_first: false, limit: limit / 2, ..range },
            )?;
            let rest =
                Range { after: seq.saturating_sub(1), oldest_first: true, limit: limit - found.len() as u32, ..range };
            found.extend(message::page(tx, access.visibility(), &rest)?);
            found
        }
        None => message::page(tx, access.visibility(), &range)?,
    };
    // The message that starts a thread is not stored as being in it, so it is fetched apart.
    if let Some(start) = in_thread.filter(|start| range.after < *start && *start < range.before) {
        let only_it = Range { after: start - 1, before: start + 1, in_thread: None, ..range };
        found.splice(..0, message::page(tx, access.visibility(), &only_it)?);
        if found.len() > limit as usize {
            found.remove(if range.oldest_first { limit as usize } else { 0 });
        }
    }
    views(tx, &access, found)
}

pub fn search(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, asked: Search) -> Result<Page<Messages>> {
    let access = access::enter(tx, call, board, Lock::None)?;
    check_text("search", &asked.q, search::MAX_SEARCH)?;
    let query = search::Query::parse(&asked.q);
    if query.terms().is_empty() {
        return Err(Error::new(Code::InvalidText, "A search needs a word or a number.", "aboard search retry"));
    }
    let from = author(tx, &access, asked.from.as_ref())?;
    let found = message::search(tx, access.visibility(), &query, from, asked.before, page_size(asked.limit, 20)?)?;
    views(tx, &access, found)
}

pub fn react(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name, seq: Seq, reaction: NewReaction) -> Result<()> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    find(tx, &access, seq)?;
    let emoji = emoji(&reaction.emoji)?;
    let removed = reaction.remove;
    let added_at = (!removed).then_some(call.now);
    let has_changed = message::set_reaction(tx, access.board.id, seq, emoji, access.me.id, added_at)?;
    if has_changed {
        record::append(
            tx,
            call,
            &mut access,
            &EventPayload::Reaction { message: seq, emoji: emoji.to_owned(), removed },
        )?;
    }
    Ok(())
}
