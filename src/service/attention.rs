//! All that waits for one person, over all their boards.

use std::collections::BTreeSet;

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyPerson};
use super::task::Viewer;
use super::{Call, agent, brake, dispatch, message, rule};
use crate::api::{Agent, Attention, AttentionItem, AttentionReason, Brake, Result};
use crate::model::task::TaskState;
use crate::model::wake::Presence;
use crate::model::{Name, Time};
use crate::store::agent::Member;
use crate::store::board::{self, Lock};
use crate::store::task::{self, Range, Task, Which};
use crate::store::{self, Tx};

/// The most items of one kind from one board.
const OF_A_KIND: u32 = 200;
/// How many tasks of a state are looked through for the person's own.
const LOOKED_AT: u32 = 2000;

type Needs = Vec<(Option<Time>, AttentionReason)>;

pub fn list(tx: &mut Tx, call: &Admitted<AnyPerson>) -> Result<Attention> {
    let mut items = Vec::new();
    for board in board::of_person(tx, call.caller.person.id)?.into_iter().filter(|board| !board.archived) {
        let access = access::enter(tx, call, &board.name, Lock::None)?;
        let mut needs = questions(tx, call, &access)?;
        needs.extend(tasks(tx, call, &access)?);
        needs.extend(agents(tx, call, &access)?);
        for (since, need) in needs {
            items.push(AttentionItem { board: board.name.clone(), since, need });
        }
    }
    for flagged in store::dispatch::page(tx, store::dispatch::Which::Flagged(call.caller.person.id), None, OF_A_KIND)? {
        let dispatch = Box::new(dispatch::view(tx, call.now, flagged)?);
        // Its agent shows as waiting too, and this item is the one that can be answered.
        let is_same = |agent: &Agent| agent.board == dispatch.board && Some(&agent.name) == dispatch.agent.as_ref();
        items.retain(|item| !matches!(&item.need, AttentionReason::Permission { agent } if is_same(agent)));
        let board = dispatch.board.clone();
        let since = Some(dispatch.state_at);
        items.push(AttentionItem { board, since, need: AttentionReason::Dispatch { dispatch } });
    }
    for device in store::device::of_person(tx, call.caller.person.id)? {
        for rule in store::device::rules(tx, device.id)? {
            if let Some(refusal) = rule.refusal.filter(rule::needs_its_person) {
                let since = Some(refusal.since);
                let need = AttentionReason::Rule { device: device.name.clone(), refusal };
                items.push(AttentionItem { board: rule.board, since, need });
            }
        }
    }
    items.sort_by_key(|item| item.since.unwrap_or(call.now));
    Ok(Attention { items })
}

fn questions(tx: &mut Tx, _: &Call, access: &BoardAccess) -> Result<Needs> {
    let mut needs = Vec::new();
    for seq in store::inbox::unanswered(tx, access.me.id, OF_A_KIND)? {
        let stored = message::find(tx, access, seq)?;
        let asker_left = store::agent::by_id(tx, stored.sender)?.removed;
        let about = stored.post.task.map(|number| super::task::summary(tx, access, number)).transpose()?;
        let message = message::view(tx, access, stored)?;
        needs.push((Some(message.at), AttentionReason::Decision { message, about, asker_left }));
    }
    Ok(needs)
}

fn tasks(tx: &mut Tx, call: &Call, access: &BoardAccess) -> Result<Needs> {
    let mut viewer = Viewer::new(access, call.now);
    let mut needs = Vec::new();
    for which in [Which::In(TaskState::Reported), Which::In(TaskState::Active), Which::ReadyAndAssigned] {
        let full = needs.len() + OF_A_KIND as usize;
        for task in task::page(tx, access.board.id, &Range::oldest(which, LOOKED_AT))? {
            if needs.len() == full || !concerns(tx, &mut viewer, access, &task)? {
                continue;
            }
            if task.state == TaskState::Reported {
                needs.push((Some(task.heard_at), AttentionReason::Review { task: viewer.view(tx, task)? }));
            } else if let Some(stale) = viewer.stale(tx, &task)? {
                needs.push((Some(stale.since), AttentionReason::Stale { task: viewer.view(tx, task)? }));
            }
        }
    }
    Ok(needs)
}

/// An owner of the board answers for every task, and anybody else for those that they or their agents are part of.
fn concerns(tx: &mut Tx, viewer: &mut Viewer, access: &BoardAccess, task: &Task) -> Result<bool> {
    let mut is_theirs = access.me.owns_board;
    for id in task.owner_and_assignees().into_iter().chain(task.assigner).chain([task.creator]) {
        is_theirs = is_theirs || viewer.member(tx, id)?.person == access.me.person;
    }
    Ok(is_theirs)
}

fn agents(tx: &mut Tx, call: &Call, BoardAccess { board, me }: &BoardAccess) -> Result<Needs> {
    let members = store::agent::on_board(tx, board.id)?;
    let now = call.now;
    let own: Vec<&Member> = members.iter().filter(|member| member.is_agent() && member.person == me.person).collect();
    let waiting = own.iter().filter(|member| member.presence(now) == Presence::Waiting);
    let mut needs: Needs = waiting
        .map(|agent| (Some(agent.presence_at), AttentionReason::Permission { agent: agent::view(board, agent, now) }))
        .collect();
    let brakes = brake::engaged(tx, board, &members, now)?.into_iter();
    let brakes = brakes.filter(|brake| own.iter().any(|member| brake.is_about(&member.name)));
    needs.extend(loops(brakes.collect()).into_iter().take(OF_A_KIND as usize).map(|need| (None, need)));
    let grants = store::grant::on_board(tx, board, now)?.into_iter();
    let grants = grants.filter(|(agent, grant)| !grant.confirmed && own.iter().any(|member| member.id == *agent));
    needs.extend(grants.take(OF_A_KIND as usize).map(|(_, grant)| (None, AttentionReason::Grant { grant })));
    Ok(needs)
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
