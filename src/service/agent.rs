//! Making, changing and removing agents.

use std::collections::HashSet;

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyMember, AnyPerson, KeyOnly};
use super::input::set_if_changed;
use super::key::{SecretReply, TOKEN_PREFIX, derive_secret};
use super::{Call, board, brake, ending, grant, join_line, record, retirement};
use crate::api::{Agent, AgentChange, Agents, Code, Error, EventPayload, Joined, MemberId, NewAgent, OneAgent, Result};
use crate::model::chain::sha256;
use crate::model::{Name, Time};
use crate::store::agent::{self, Member, NewMember};
use crate::store::board::{Board, Lock};
use crate::store::retirement::{retired, unretired};
use crate::store::{Change, Tx, key, person};

/// The most agents that one person has on a board, and so the most retired ones that are listed.
const MAX_AGENTS: u32 = 10_000;

pub(super) fn view(board: &Board, member: &Member, now: Time) -> Agent {
    let presence = member.presence(now);
    Agent {
        id: member.id,
        board: board.name.clone(),
        name: member.name.clone(),
        role: member.role.clone().unwrap_or_else(|| Name::fixed("member")),
        harness: member.harness.clone(),
        owner: member.owner.clone(),
        presence,
        presence_at: if presence == member.reported { member.presence_at } else { member.alive_until },
        mode: member.mode,
        midturn: member.midturn.unwrap_or(member.owners_midturn),
        midturn_inherited: member.midturn.is_none(),
        retired: retirement::is_retired(member, now),
    }
}

pub fn list(tx: &mut Tx, call: &Admitted<AnyMember>, board: &Name) -> Result<Agents> {
    let BoardAccess { board, me } = access::enter(tx, call, board, Lock::None)?;
    let (mut agents, people): (Vec<_>, Vec<_>) = unretired(tx, board.id)?.into_iter().partition(Member::is_agent);
    agents.extend(retired(tx, board.id, None, MAX_AGENTS)?);
    agents.sort_by_key(|agent| agent.id);
    let mut brakes = brake::engaged(tx, &board, &agents, call.now)?;
    // A brake tells who has been writing to whom.
    brakes.retain(|brake| access::visibility(&board, &me).only_for.is_none() || brake.is_about(&me.name));
    Ok(Agents {
        brakes,
        agents: agents.iter().map(|agent| view(&board, agent, call.now)).collect(),
        people: people.into_iter().map(|person| person.name).collect(),
    })
}

pub fn create(
    tx: &mut Tx,
    call: &Admitted<KeyOnly>,
    bearer: &str,
    board: &Name,
    new: NewAgent,
) -> Result<SecretReply<Joined>> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let role = match &new.code {
        Some(code) => {
            let line = join_line::find(tx, call, code)?;
            if line.board != *board {
                let message = format!("That code is for {}.", line.board);
                return Err(Error::new(Code::JoinCodeInvalid, message, "aboard invite"));
            }
            line.role
        }
        None => {
            let board = access.board.id;
            let is_first =
                !unretired(tx, board)?.iter().any(Member::is_agent) && retired(tx, board, None, 1)?.is_empty();
            join_line::choose_role(tx, &access.board, new.role, !new.for_agent || is_first)?
        }
    };
    let name = free_name(tx, &access, new.name, new.name_stem)?;
    let member = add(tx, call, &mut access, name, role, new.harness)?;
    grant::for_role(tx, call, &mut access, &member, new.code.is_some() || !new.for_agent)?;
    with_token(tx, call, bearer, access.board, &member)
}

fn add(
    tx: &mut Tx,
    call: &Call,
    access: &mut BoardAccess,
    name: Name,
    role: Name,
    harness: Option<Name>,
) -> Result<Member> {
    let board = access.board.id;
    let person = access.me.person;
    retirement::make_room(tx, board, person, call.now)?;
    let seat = NewMember { board, person, name: &name, role: Some(&role), harness: harness.as_ref() };
    let member = agent::insert(tx, &seat, call.now)?;
    let owner = member.owner.clone();
    record::append(tx, call, access, &EventPayload::AgentJoined { name, role, harness, owner })?;
    Ok(member)
}

/// Makes the agent that a dispatch starts. It gets the board's ordinary role. Its token is made later, on the device.
pub(super) fn seat_for_dispatch(
    tx: &mut Tx,
    call: &Call,
    access: &mut BoardAccess,
    harness: &Name,
    device: &Name,
) -> Result<(MemberId, Name)> {
    let role = join_line::choose_role(tx, &access.board, None, false)?;
    let name = free_name(tx, access, None, Name::slug(&format!("{harness}-{device}")))?;
    add(tx, call, access, name, role, Some(harness.clone())).map(|member| (member.id, member.name))
}

/// No agent gets a person's handle, whether or not that person is on this board.
fn free_name(tx: &mut Tx, access: &BoardAccess, asked: Option<Name>, stem: Option<Name>) -> Result<Name> {
    let board = &access.board.name;
    let members = agent::names_on(tx, access.board.id)?;
    // One of these is the person.
    if members.iter().filter(|(_, person)| *person == access.me.person).count() > MAX_AGENTS as usize {
        let message = format!("One person has at most {MAX_AGENTS} agents on a board, retired ones included.");
        return Err(Error::new(Code::BoardFull, message, format!("aboard agents prune --board {board}")));
    }
    let handles = person::all(tx)?.into_iter().map(|person| person.handle);
    let taken: HashSet<Name> = members.into_iter().map(|(name, _)| name).chain(handles).collect();
    let is_free = |name: &Name| !taken.contains(name) && &**name != "all";
    match asked {
        Some(name) if is_free(&name) => Ok(name),
        Some(name) => {
            let hint = match agent::by_name(tx, access.board.id, &name)?.filter(Member::is_agent) {
                Some(_) => {
                    format!("Choose another --name, or carry on as that agent: aboard resume {name} --board {board}")
                }
                None => "Choose another --name.".to_owned(),
            };
            Err(Error::new(Code::NameTaken, format!("The name @{name} is taken on {board}."), hint))
        }
        None => stem
            .unwrap_or(Name::fixed("member"))
            .numbered()
            .find(is_free)
            .ok_or_else(|| Error::internal("no free name")),
    }
}

/// Another token for an agent that exists, for a machine that has none.
pub fn create_token(
    tx: &mut Tx,
    call: &Admitted<KeyOnly>,
    bearer: &str,
    board: &Name,
    name: &Name,
) -> Result<SecretReply<Joined>> {
    let access = access::enter(tx, call, board, Lock::Take)?;
    let member = access.own_agent(tx, name)?;
    with_token(tx, call, bearer, access.board, &member)
}

fn with_token(
    tx: &mut Tx,
    call: &Admitted<KeyOnly>,
    bearer: &str,
    board: Board,
    member: &Member,
) -> Result<SecretReply<Joined>> {
    if !key::hold(tx, call.caller.id)? {
        return Err(access::unauthorized());
    }
    let nonce = call.random("token");
    key::insert_token(tx, &call.caller, member.id, &sha256(derive_secret(TOKEN_PREFIX, bearer, &nonce)), call.now)?;
    let agent = view(&board, member, call.now);
    Ok(SecretReply { reply: Joined { board: board::view(tx, call, board)?, agent, token: String::new() }, nonce })
}

pub fn change(
    tx: &mut Tx,
    call: &Admitted<AnyPerson>,
    board: &Name,
    name: &Name,
    change: AgentChange,
) -> Result<OneAgent> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let mut member = access.own_agent(tx, name)?;
    // The outer Option says whether to change the setting. An inner None inherits the owner's default.
    let midturn = if change.inherit_midturn { Some(None) } else { change.midturn.map(Some) };
    let midturn = set_if_changed(&mut member.midturn, midturn);
    let mode = set_if_changed(&mut member.mode, change.mode);
    let change = AgentChange { mode, midturn: midturn.flatten(), inherit_midturn: midturn == Some(None) };
    if change != AgentChange::default() {
        agent::update_settings(tx, &member)?;
        tx.announce(Change::Seat { board: member.board, member: member.id });
        record::append(
            tx,
            call,
            &mut access,
            &EventPayload::AgentChanged { name: name.clone(), change: change.into() },
        )?;
    }
    Ok(OneAgent { agent: view(&access.board, &member, call.now) })
}

/// An agent's owner may remove it, and so may an owner of the board.
pub fn remove(tx: &mut Tx, call: &Admitted<AnyPerson>, board: &Name, name: &Name) -> Result<OneAgent> {
    let mut access = access::enter(tx, call, board, Lock::Take)?.unarchived()?;
    let member = match access.member(tx, name)? {
        member if member.is_agent() && access.is_owner(call) => member,
        _ => access.own_agent(tx, name)?,
    };
    let member = ending::agent(tx, call, &mut access, member.id)?;
    Ok(OneAgent { agent: view(&access.board, &member, call.now) })
}
