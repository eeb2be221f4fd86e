use super::access::{self, Place, person_only};
use super::board::apply;
use super::key::{Minted, TOKEN_PREFIX, secret};
use super::{Call, board, brake, grant, invite, record, seat};
use crate::api::{Agent, AgentChange, Agents, Code, Error, Happening, Joined, MemberId, NewAgent, OneAgent, Result};
use crate::model::chain::sha256;
use crate::model::{Name, Time};
use crate::store::agent::{self, Member, NewMember};
use crate::store::board::{Board, Lock};
use crate::store::{Change, Tx, device, key, person};

/// A post to all writes a row for each.
const MAX_MEMBERS: usize = 1000;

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
    }
}

pub fn list(tx: &mut Tx, call: &Call, board: &Name) -> Result<Agents> {
    let Place { board, me } = access::enter(tx, call, board, Lock::None)?;
    let (agents, people): (Vec<_>, Vec<_>) = agent::on_board(tx, board.id)?.into_iter().partition(Member::is_agent);
    let mut brakes = brake::engaged(tx, &board, &agents, call.now)?;
    // A brake tells who has been writing to whom.
    brakes.retain(|brake| access::sight(&board, &me).only_for.is_none() || brake.is_about(&me.name));
    Ok(Agents {
        brakes,
        agents: agents.iter().map(|agent| view(&board, agent, call.now)).collect(),
        people: people.into_iter().map(|person| person.name).collect(),
    })
}

pub fn create(tx: &mut Tx, call: &Call, bearer: &str, board: &Name, new: NewAgent) -> Result<Minted<Joined>> {
    person_only(call, "seat an agent")?;
    let mut place = access::enter(tx, call, board, Lock::Take)?.open()?;
    let role = match &new.code {
        Some(code) => match invite::show(tx, call, code)?.join {
            invite if invite.board == *board => invite.role,
            invite => {
                return Err(Error::new(
                    Code::JoinCodeInvalid,
                    format!("That code is for {}.", invite.board),
                    "aboard invite",
                ));
            }
        },
        None => {
            let is_first = !agent::on_board(tx, place.board.id)?.iter().any(Member::is_agent);
            invite::choose_role(tx, &place.board, new.role, !new.for_agent || is_first)?
        }
    };
    let name = free_name(tx, &place.board, new.name, new.name_stem)?;
    let member = add(tx, call, &mut place, name, role, new.harness)?;
    grant::for_role(tx, call, &mut place, &member, new.code.is_some() || !new.for_agent)?;
    with_token(tx, call, bearer, place.board, &member)
}

fn add(tx: &mut Tx, call: &Call, place: &mut Place, name: Name, role: Name, harness: Option<Name>) -> Result<Member> {
    let (board, person) = (place.board.id, place.me.person);
    let seat = NewMember { board, person, name: &name, role: Some(&role), harness: harness.as_ref() };
    let member = agent::insert(tx, &seat, call.now)?;
    let owner = member.owner.clone();
    record::append(tx, call, place, &Happening::AgentJoined { name, role, harness, owner }).map(|_| member)
}

/// It gets the board's ordinary role and no token: its device's owner makes that.
pub(super) fn seat_for_dispatch(
    tx: &mut Tx,
    call: &Call,
    place: &mut Place,
    harness: &Name,
    device: &Name,
) -> Result<(MemberId, Name)> {
    let role = invite::choose_role(tx, &place.board, None, false)?;
    let name = free_name(tx, &place.board, None, Name::slug(&format!("{harness}-{device}")))?;
    add(tx, call, place, name, role, Some(harness.clone())).map(|member| (member.id, member.name))
}

pub(super) fn check_room(board: &Board, members: &[Member]) -> Result<()> {
    if members.len() >= MAX_MEMBERS {
        let message = format!("A board holds at most {MAX_MEMBERS} members.");
        return Err(Error::new(Code::BoardFull, message, format!("aboard agents prune --board {}", board.name)));
    }
    Ok(())
}

/// No agent gets a person's handle, whether or not that person is on this board.
fn free_name(tx: &mut Tx, board: &Board, asked: Option<Name>, stem: Option<Name>) -> Result<Name> {
    let (members, people) = (agent::on_board(tx, board.id)?, person::all(tx)?);
    check_room(board, &members)?;
    let board = &board.name;
    let is_handle = |name: &Name| people.iter().any(|person| person.handle == *name);
    let holder = |name: &Name| members.iter().find(|member| member.name == *name);
    let is_free = |name: &Name| holder(name).is_none() && !is_handle(name) && &**name != "all";
    match asked {
        Some(name) if is_free(&name) => Ok(name),
        Some(name) => {
            let hint = match holder(&name).filter(|member| member.is_agent()) {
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
pub fn create_token(tx: &mut Tx, call: &Call, bearer: &str, board: &Name, name: &Name) -> Result<Minted<Joined>> {
    let place = access::enter(tx, call, board, Lock::Take)?;
    let member = place.own_agent(tx, name)?;
    with_token(tx, call, bearer, place.board, &member)
}

fn with_token(tx: &mut Tx, call: &Call, bearer: &str, board: Board, member: &Member) -> Result<Minted<Joined>> {
    access::key_only(call, "make an agent's token")?;
    if !key::hold(tx, call.caller.id)? {
        return Err(access::unauthorized());
    }
    let nonce = call.random("token");
    key::insert_token(tx, &call.caller, member.id, &sha256(secret(TOKEN_PREFIX, bearer, &nonce)), call.now)?;
    let agent = view(&board, member, call.now);
    Ok(Minted { reply: Joined { board: board::view(tx, call, board)?, agent, token: String::new() }, nonce })
}

pub fn change(tx: &mut Tx, call: &Call, board: &Name, name: &Name, change: AgentChange) -> Result<OneAgent> {
    let mut place = access::enter(tx, call, board, Lock::Take)?.open()?;
    let mut member = place.own_agent(tx, name)?;
    let midturn = if change.inherit_midturn { Some(None) } else { change.midturn.map(Some) };
    let midturn = apply(&mut member.midturn, midturn);
    let mode = apply(&mut member.mode, change.mode);
    let change = AgentChange { mode, midturn: midturn.flatten(), inherit_midturn: midturn == Some(None) };
    if change != AgentChange::default() {
        agent::update_settings(tx, &member)?;
        tx.announce(Change::Seat { board: member.board, member: member.id });
        record::append(tx, call, &mut place, &Happening::AgentChanged { name: name.clone(), change })?;
    }
    Ok(OneAgent { agent: view(&place.board, &member, call.now) })
}

/// Its person may, and so may an owner of the board.
pub fn remove(tx: &mut Tx, call: &Call, board: &Name, name: &Name) -> Result<OneAgent> {
    let mut place = access::enter(tx, call, board, Lock::Take)?.open()?;
    let member = match place.member(tx, name)? {
        member if member.is_agent() && place.is_owner(call) => member,
        _ => place.own_agent(tx, name)?,
    };
    let member = dismiss(tx, call, &mut place, member)?;
    Ok(OneAgent { agent: view(&place.board, &member, call.now) })
}

pub(super) fn dismiss(tx: &mut Tx, call: &Call, place: &mut Place, mut member: Member) -> Result<Member> {
    seat::vacate(tx, &mut member, call.now)?;
    member.removed = true;
    agent::update_settings(tx, &member)?;
    key::revoke_tokens(tx, member.id)?;
    device::nudge(tx, member.board)?;
    record::append(tx, call, place, &Happening::AgentRemoved { name: member.name.clone() })?;
    Ok(member)
}
