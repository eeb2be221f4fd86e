//! Posting a message, and working out whom it reaches.

use std::collections::{BTreeMap, HashSet};

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember};
use super::replay::{self, IdempotencyKey, PostedAt};
use super::{Call, brake, decision, inbox, message, record, retirement, secret, task};
use crate::api::{Author, Code, Error, EventPayload, MemberId, NewMessage, Post, Posted, Result};
use crate::model::mention::mentions;
use crate::model::message::{MAX_TARGETS, MemberKind, Target, check_body};
use crate::model::policy::Policy;
use crate::model::wake::Weight;
use crate::model::{Name, Time};
use crate::store::agent::{self, Member};
use crate::store::board::{self, Lock};
use crate::store::inbox::{Addressed, InboxRow, NewInboxRow, Origin};
use crate::store::message::StoredMessage;
use crate::store::{self, Tx};

/// Up to this many named recipients are looked up one by one.
const FEW_NAMES: usize = 4;

/// Posts a message once, however often its key is sent. Only its number is stored for a retry.
pub fn post(
    tx: &mut Tx,
    call: &Admitted<AnyMember>,
    idempotency: Option<&IdempotencyKey>,
    board: &Name,
    draft: NewMessage,
) -> Result<Posted> {
    let mut just_posted = None;
    let PostedAt(board, seq) = replay::once(tx, call, idempotency, |tx| {
        let posted = just_posted.insert(add(tx, call, board, draft)?);
        Ok(PostedAt(board.clone(), posted.message.seq))
    })?;
    just_posted.map_or_else(|| message::posted(tx, call, &board, seq), Ok)
}

/// For a use case that posts on its caller's behalf.
pub(super) fn add(tx: &mut Tx, call: &Call, board: &Name, mut draft: NewMessage) -> Result<Posted> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let parent = draft.reply_to.map(|seq| message::find(tx, &access, seq)).transpose()?;
    decision::apply_options(tx, &access, &mut draft, parent.as_ref())?;
    check_body(&draft.body)?;
    secret::check_post(call, &draft)?;
    let task = draft.task.or(parent.as_ref().and_then(|parent| parent.post.task));
    if let Some(number) = task {
        task::find(tx, &access, number)?;
        store::task::note_heard_from(tx, access.board.id, number, access.me.id, call.now)?;
    }
    let to = Target::parse_all(&draft.to.unwrap_or_default())?;
    let named = if parent.is_none() { only_named(tx, &access, &to, &draft.body)? } else { None };
    let members = match named {
        Some(found) => found,
        None => retirement::reachable(tx, &access, &to, &draft.body, parent.as_ref(), call.now)?,
    };
    let to = if !to.is_empty() {
        existing_targets(tx, &access, &members, to)?
    } else if let Some(parent) = &parent {
        reply_targets(tx, &access, &members, parent)?
    } else {
        vec![Target::All]
    };
    check_policy(tx, &access, &to, draft.urgent)?;

    let Member { name, kind, role, harness, owner, .. } = access.me.clone();
    let NewMessage { body, reply_to, urgent, expects_reply, options, option, .. } = draft;
    let from = Author { name, kind, role, harness, owner };
    let post = Post { from, to, body, reply_to, urgent, expects_reply, task, options, option };
    let seq = record::append(tx, call, &mut access, &EventPayload::Message(post.clone()))?;
    let thread = parent.as_ref().map(|parent| parent.thread.unwrap_or(parent.seq));
    let at = access.board.active_at;
    let sender = access.me.id;
    let senders_person = access.me.person;
    let stored = StoredMessage { seq, at, sender, senders_person, post, thread, replies: 0 };
    store::message::insert(tx, access.board.id, &stored)?;

    let audience = audience(&members, &stored, parent.as_ref().map(|parent| parent.sender));
    let deliveries = deliver(tx, call, &mut access, &stored, &audience)?;
    if let Some(parent) = parent {
        inbox::note_answer(tx, &access.me, parent.seq, call.now)?;
    }
    let mut recipients = Vec::new();
    for ((member, _), delivery) in audience.iter().zip(&deliveries) {
        recipients.push(inbox::receipt(tx, &access.board, member, delivery, at, call.now)?);
    }
    Ok(Posted { message: message::view_without_reactions(&access.board, &access.me, stored), recipients })
}

/// The members that a message names, if they are all that it can reach. That spares reading a large board's list.
fn only_named(tx: &mut Tx, access: &BoardAccess, to: &[Target], body: &str) -> Result<Option<Vec<Member>>> {
    if !(1..=FEW_NAMES).contains(&to.len()) || !mentions(body).is_empty() {
        return Ok(None);
    }
    let mut named = BTreeMap::new();
    for target in to {
        let Target::Member(name) = target else { return Ok(None) };
        let Some(member) = agent::by_name(tx, access.board.id, name)? else { return Ok(None) };
        named.insert(member.id, member);
    }
    Ok(Some(named.into_values().collect()))
}

/// Refuses a name or a role that nobody on the board has.
fn existing_targets(tx: &mut Tx, access: &BoardAccess, members: &[Member], to: Vec<Target>) -> Result<Vec<Target>> {
    for target in &to {
        match target {
            Target::Member(name) if !members.iter().any(|member| member.name == *name) => {
                return Err(access.no_member(name, members));
            }
            Target::Role(role) if !members.iter().any(|member| member.role.as_ref() == Some(role)) => {
                let roles = board::roles(tx, access.board.id)?;
                let nearest = role.nearest(roles.iter().map(|known| &known.name)).filter(|known| *known != role);
                let board = &access.board.name;
                let nearest = nearest.map(|known| format!("role:{known}"));
                let message = format!("Nobody on {board} has the role {role}.");
                return Err(Error::missing(
                    Code::RoleNotFound,
                    message,
                    nearest,
                    format!("aboard agents --board {board}"),
                ));
            }
            _ => {}
        }
    }
    Ok(to)
}

/// The author and those who already replied. A reply to oneself that nobody has joined goes where the first one did.
fn reply_targets(tx: &mut Tx, access: &BoardAccess, members: &[Member], parent: &StoredMessage) -> Result<Vec<Target>> {
    let mut to = Vec::new();
    for id in std::iter::once(parent.sender).chain(store::message::repliers(tx, access.visibility(), parent.seq)?) {
        let Some(member) = members.iter().find(|member| member.id == id) else { continue };
        let target = Target::Member(member.name.clone());
        if id != access.me.id && !to.contains(&target) {
            to.push(target);
        }
    }
    to.truncate(MAX_TARGETS);
    if !to.is_empty() {
        return Ok(to);
    }
    if parent.sender == access.me.id {
        return Ok(parent.post.to.clone());
    }
    let message = format!("@{}, who wrote #{}, is no longer on the board.", parent.post.from.name, parent.seq);
    Err(Error::new(Code::MemberNotFound, message, "Say whom the reply is for, with --to."))
}

fn check_policy(tx: &mut Tx, access: &BoardAccess, to: &[Target], urgent: bool) -> Result<()> {
    if access.board.policy != Policy::Recommended {
        return Ok(());
    }
    // A person has no role, and no policy limits them.
    let Some(role) = &access.me.role else { return Ok(()) };
    let rights = board::roles(tx, access.board.id)?.into_iter().find(|known| known.name == *role);
    let may_broadcast = rights.as_ref().is_some_and(|rights| rights.broadcast);
    let may_be_urgent = rights.as_ref().is_some_and(|rights| rights.urgent);
    let (what, hint) = if to.contains(&Target::All) && !may_broadcast {
        ("write to all", "Name whom it is for, with --to @NAME.")
    } else if urgent && !may_be_urgent {
        ("send urgent messages", "Send it without --urgent.")
    } else {
        return Ok(());
    };
    Err(Error::new(Code::PolicyDenied, format!("On {}, the role {role} may not {what}.", access.board.name), hint))
}

/// A message to all enters every agent's inbox, but a person's only if it singles them out.
fn audience<'a>(
    members: &'a [Member],
    message: &StoredMessage,
    answers: Option<MemberId>,
) -> Vec<(&'a Member, Addressed)> {
    let mentioned: HashSet<Name> = mentions(&message.post.body).into_iter().collect();
    let addressed = |member: &Member| {
        let by_target = message.post.to.iter().filter_map(|target| match target {
            Target::Member(name) => (*name == member.name).then_some(Addressed::ByName),
            Target::Role(role) => (member.role.as_ref() == Some(role)).then_some(Addressed::Indirectly),
            Target::All => (member.is_agent() && member.retired_after.is_none()).then_some(Addressed::ToAll),
        });
        let otherwise =
            (answers == Some(member.id) || mentioned.contains(&member.name)).then_some(Addressed::Indirectly);
        by_target.chain(otherwise).max()
    };
    let others = members.iter().filter(|member| member.id != message.sender);
    others.filter_map(|member| Some((member, addressed(member)?))).collect()
}

/// Puts the message in each recipient's inbox, with its weight and any hold of the loop brake.
fn deliver(
    tx: &mut Tx,
    call: &Call,
    access: &mut BoardAccess,
    message: &StoredMessage,
    audience: &[(&Member, Addressed)],
) -> Result<Vec<InboxRow>> {
    let post = &message.post;
    // A person's message to their own agents lifts the loop brake on them.
    if !access.me.is_agent() {
        let own: Vec<MemberId> =
            audience.iter().filter(|(to, _)| to.person == access.me.person).map(|(to, _)| to.id).collect();
        brake::reset(tx, &access.board, &own, call.now)?;
    }
    let Member { name, kind, person, .. } = access.me.clone();
    let origin = Origin { name, kind, person, urgent: post.urgent, bytes: post.text().len() as u32 };
    let mut deliveries = Vec::new();
    for &(member, addressed) in audience {
        let weight = weight(kind, addressed > Addressed::ToAll || post.urgent || post.expects_reply);
        let is_between_agents = access.me.is_agent() && member.is_agent();
        let wakes = member.mode.wakes_for(weight) && !member.holds_back(access.me.kind, access.me.person);
        let held_until =
            if is_between_agents && wakes { brake::note_wake(tx, call, access, member)? } else { Time::default() };
        let is_question = post.expects_reply;
        let new = NewInboxRow { seq: message.seq, member, weight, addressed, is_question, held_until, notice: None };
        store::inbox::insert(tx, &new)?;
        deliveries.push(InboxRow::of_new_message(&new, origin.clone()));
    }
    Ok(deliveries)
}

/// A message asks for attention if it singles its recipient out, is urgent or is a question.
pub(super) fn weight(sender: MemberKind, asks_for_attention: bool) -> Weight {
    match sender {
        MemberKind::Person => Weight::Person,
        MemberKind::Agent if asks_for_attention => Weight::Concerns,
        MemberKind::Agent => Weight::Ambient,
    }
}
