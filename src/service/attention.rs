//! All that waits for one person, over all their boards.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyPerson};
use super::stall::coordinator::{self, Turn};
use super::task::Viewer;
use super::{Call, agent, brake, dispatch, message, permission, rule, stall};
use crate::api::{
    Agent, Attention, AttentionItem, AttentionReason, Brake, Dialog, Dispatch, PermissionRequest, Result, Standstill,
};
use crate::model::task::TaskState;
use crate::model::wake::Presence;
use crate::model::{Name, Time};
use crate::store::agent::Member;
use crate::store::board::{self, Lock};
use crate::store::task::{self, Range, Task, Which};
use crate::store::{self, Tx};

/// The most items of one kind from one board.
const OF_A_KIND: u32 = 200;
/// No more items of one kind are taken from a board once they hold this much text, or once the whole answer holds that.
const BYTES_OF_A_KIND: usize = 1 << 20;
const BYTES_IN_ALL: usize = 8 << 20;
/// How many tasks of a state are looked through for the person's own.
const LOOKED_AT: u32 = 2000;

pub fn list(tx: &mut Tx, call: &Admitted<AnyPerson>) -> Result<Attention> {
    let mut items = Vec::new();
    let room = &mut Room::default();
    for board in board::of_person(tx, call.caller.person.id)?.into_iter().filter(|board| !board.archived) {
        let access = access::enter(tx, call, &board.name, Lock::None)?;
        let stalls = stalls(tx, call, &access, room)?;
        items.extend(questions(tx, &access, room)?);
        items.extend(tasks(tx, call, &access, &stalls, room)?);
        items.extend(stalls);
        items.extend(agents(tx, call, &access)?);
    }
    let mut items = without_repeats(tx, items)?;
    for flagged in store::dispatch::page(tx, store::dispatch::Which::Flagged(call.caller.person.id), None, OF_A_KIND)? {
        let dispatch = Box::new(dispatch::view(tx, call.now, flagged)?);
        // Its agent shows as waiting too, and this item is the one that can be answered.
        let is_same = |agent: &Agent| agent.board == dispatch.board && Some(&agent.name) == dispatch.agent.as_ref();
        items.retain(
            |item| !matches!(&item.need, AttentionReason::Permission { agent, request: None, .. } if is_same(agent)),
        );
        let board = dispatch.board.clone();
        let since = Some(dispatch.state_at);
        let request = request_of(&dispatch);
        items.push(AttentionItem::new(board, since, AttentionReason::Dispatch { dispatch, request }));
    }
    for device in store::device::of_person(tx, call.caller.person.id)? {
        for rule in store::device::rules(tx, device.id)? {
            if let Some(refusal) = rule.refusal.filter(rule::needs_its_person) {
                let since = Some(refusal.since);
                let need = AttentionReason::Rule { device: device.name.clone(), refusal };
                items.push(AttentionItem::new(rule.board, since, need));
            }
        }
    }
    items.sort_by_key(|item| item.since.unwrap_or(call.now));
    Ok(Attention { items, more: room.has_left_out })
}

/// A session that has seats on several boards reports its prompt, or its failing model, on each. One item is kept, and
/// one more for each further task that stands still.
fn without_repeats(tx: &mut Tx, mut items: Vec<AttentionItem>) -> Result<Vec<AttentionItem>> {
    items.sort_by_key(|item| item.need.standstill().is_some_and(|standstill| standstill.task.is_none()));
    let mut requests = BTreeSet::new();
    let mut sessions = BTreeSet::new();
    let mut kept = Vec::new();
    for item in items {
        let is_new = match (&item.need, item.need.standstill()) {
            (AttentionReason::Permission { request: Some(request), .. }, _) => requests.insert(request.id.clone()),
            (AttentionReason::Permission { agent, .. }, _) => {
                store::agent::by_id(tx, agent.id)?.session.is_none_or(|session| requests.insert(session))
            }
            (_, Some(Standstill { agent: Some(agent), task, .. })) => {
                let session = store::agent::by_id(tx, agent.id)?.session;
                session.is_none_or(|session| sessions.insert(session)) || task.is_some()
            }
            _ => true,
        };
        kept.extend(is_new.then_some(item));
    }
    Ok(kept)
}

fn item(access: &BoardAccess, since: Option<Time>, need: AttentionReason) -> AttentionItem {
    AttentionItem::new(access.board.name.clone(), since, need)
}

/// For what can need the person again, and has no time that would tell one occasion from the next.
fn on_occasion(occasion: impl Display, item: AttentionItem) -> AttentionItem {
    AttentionItem { id: format!("{}:{occasion}", item.id), ..item }
}

fn request_of(dispatch: &Dispatch) -> Option<PermissionRequest> {
    let prompt = dispatch.permission.as_ref()?;
    Some(PermissionRequest {
        id: format!("{}.{}", dispatch.id, prompt.number),
        tool: dispatch.harness.to_string(),
        summary: prompt.action.clone(),
        exact: prompt.remote,
        takes_reason: false,
    })
}

/// What the answer holds so far of the items that can be long.
#[derive(Default)]
struct Room {
    bytes: usize,
    has_left_out: bool,
}

/// The items of one kind from one board.
struct OfAKind<'a> {
    items: Vec<AttentionItem>,
    bytes: usize,
    room: &'a mut Room,
}

impl OfAKind<'_> {
    fn new(room: &mut Room) -> OfAKind<'_> {
        OfAKind { items: Vec::new(), bytes: 0, room }
    }

    /// `make` is called only if there is room.
    fn add(&mut self, make: impl FnOnce() -> Result<AttentionItem>) -> Result<()> {
        if self.items.len() >= OF_A_KIND as usize || self.bytes >= BYTES_OF_A_KIND || self.room.bytes >= BYTES_IN_ALL {
            self.room.has_left_out = true;
            return Ok(());
        }
        let item = make()?;
        let bytes = serde_json::to_string(&item).map_or(0, |json| json.len());
        self.bytes += bytes;
        self.room.bytes += bytes;
        self.items.push(item);
        Ok(())
    }
}

fn questions(tx: &mut Tx, access: &BoardAccess, room: &mut Room) -> Result<Vec<AttentionItem>> {
    let mut needs = OfAKind::new(room);
    for seq in store::inbox::unanswered(tx, access.me.id, OF_A_KIND + 1)? {
        needs.add(|| {
            let stored = message::find(tx, access, seq)?;
            let asker_left = store::agent::by_id(tx, stored.sender)?.removed;
            let about = stored.post.task.map(|number| super::task::summary(tx, access, number)).transpose()?;
            let message = message::view(tx, access, stored)?;
            Ok(item(access, Some(message.at), AttentionReason::Decision { message, about, asker_left }))
        })?;
    }
    Ok(needs.items)
}

fn stalls(tx: &mut Tx, call: &Call, access: &BoardAccess, room: &mut Room) -> Result<Vec<AttentionItem>> {
    let mut viewer = Viewer::new(access, call.now);
    let mut needs = OfAKind::new(room);
    let mut has_pause = false;
    for found in stall::find(tx, &access.board, call.now)? {
        let mut is_theirs = found.agent.as_ref().is_some_and(|agent| agent.member.person == access.me.person);
        if let Some(task) = &found.task {
            is_theirs = is_theirs || concerns(tx, &mut viewer, access, task)?;
        }
        // One command ends a pause for every agent.
        if !is_theirs || (has_pause && found.is_from_pause()) {
            continue;
        }
        has_pause |= found.is_from_pause();
        if let Turn::Persons(coordinator) = coordinator::whose_turn(tx, &access.board, &found, call.now)? {
            needs.add(|| {
                Ok(item(access, Some(found.since), stall::reason(tx, access, found, coordinator, call.now)?))
            })?;
        }
    }
    Ok(needs.items)
}

fn tasks(
    tx: &mut Tx,
    call: &Call,
    access: &BoardAccess,
    stalls: &[AttentionItem],
    room: &mut Room,
) -> Result<Vec<AttentionItem>> {
    let mut viewer = Viewer::new(access, call.now);
    let mut all = Vec::new();
    for which in [Which::In(TaskState::Reported), Which::In(TaskState::Active), Which::ReadyAndAssigned] {
        let mut needs = OfAKind::new(room);
        for task in task::page_without_texts(tx, access.board.id, &Range::oldest(which, LOOKED_AT))? {
            if !concerns(tx, &mut viewer, access, &task)? {
                continue;
            }
            if task.state == TaskState::Reported {
                needs.add(|| {
                    let review = AttentionReason::Review { task: viewer.view_by_number(tx, task.number)? };
                    Ok(on_occasion(task.reports, item(access, Some(task.heard_at), review)))
                })?;
            } else if let Some(stale) = viewer.stale(tx, &task)? {
                let is_about_it = |it: &Standstill| it.task.as_ref().is_some_and(|stalled| stalled.task == task.number);
                let stall = stalls.iter().find(|stall| stall.need.standstill().is_some_and(is_about_it));
                let explained_by = stall.map(|stall| stall.id.clone());
                needs.add(|| {
                    let task = viewer.view_by_number(tx, task.number)?;
                    Ok(item(access, Some(stale.since), AttentionReason::Stale { task, explained_by }))
                })?;
            }
        }
        all.extend(needs.items);
    }
    Ok(all)
}

/// An owner of the board answers for every task, and anybody else for those that they or their agents are part of.
fn concerns(tx: &mut Tx, viewer: &mut Viewer, access: &BoardAccess, task: &Task) -> Result<bool> {
    let mut is_theirs = access.me.owns_board;
    for id in task.owner_and_assignees().into_iter().chain(task.assigner).chain([task.creator]) {
        is_theirs = is_theirs || viewer.member(tx, id)?.person == access.me.person;
    }
    Ok(is_theirs)
}

fn agents(tx: &mut Tx, call: &Call, access: &BoardAccess) -> Result<Vec<AttentionItem>> {
    let BoardAccess { board, me } = access;
    let members = store::retirement::unretired(tx, board.id)?;
    let now = call.now;
    let own: Vec<&Member> = members.iter().filter(|member| member.is_agent() && member.person == me.person).collect();
    let mut needs = Vec::new();
    for waiting in own.iter().filter(|member| member.presence(now) == Presence::Waiting) {
        needs.extend(prompts(tx, access, waiting, now)?);
    }
    let brakes = brake::engaged(tx, board, &members, now)?.into_iter();
    let brakes = brakes.filter(|brake| own.iter().any(|member| brake.is_about(&member.name)));
    needs.extend(loops(brakes.collect()).into_iter().take(OF_A_KIND as usize).map(|need| item(access, None, need)));
    let grants = store::grant::on_board(tx, board, now)?.into_iter().filter(|(_, grant)| !grant.confirmed);
    let own_grants = grants.filter_map(|(agent, grant)| Some((own.iter().find(|member| member.id == agent)?, grant)));
    for (agent, grant) in own_grants.take(OF_A_KIND as usize) {
        needs.push(on_occasion(agent.generation, item(access, None, AttentionReason::Grant { grant })));
    }
    Ok(needs)
}

/// An item for each request of a waiting agent's, or one with no request if its prompt is not relayed.
fn prompts(tx: &mut Tx, access: &BoardAccess, waiting: &Member, now: Time) -> Result<Vec<AttentionItem>> {
    let stored = store::detail::find(tx, waiting.id)?.unwrap_or_default();
    let requests = match stored.detail.dialog {
        Some(Dialog::Question | Dialog::Menu) => Vec::new(),
        _ if stored.detail.requests.is_empty() => vec![None],
        _ => permission::unanswered(&stored, now).cloned().map(Some).collect(),
    };
    let with_request = |request| {
        let agent = agent::view(&access.board, waiting, now);
        item(
            access,
            Some(waiting.presence_at),
            AttentionReason::Permission { agent, request, withheld: stored.detail.withheld },
        )
    };
    Ok(requests.into_iter().map(with_request).collect())
}

/// Brakes that share an agent hold one loop, and become one item.
fn loops(mut brakes: Vec<Brake>) -> Vec<AttentionReason> {
    let mut loops = Vec::new();
    while !brakes.is_empty() {
        let brake = brakes.remove(0);
        let mut agents: BTreeSet<Name> = [brake.from.clone(), brake.to.clone()].into();
        while let Some(at) = brakes.iter().position(|other| agents.contains(&other.from) || agents.contains(&other.to))
        {
            let joined = brakes.remove(at);
            agents.extend([joined.from, joined.to]);
        }
        loops.push(AttentionReason::Brake { brake, agents: agents.into_iter().collect() });
    }
    loops
}
