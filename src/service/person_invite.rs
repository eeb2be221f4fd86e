//! Invites that bring a person to a team server.

use std::sync::Arc;
use std::time::Duration;

use super::access::{self, BoardAccess, admin_only, is_admin, person_only};
use super::key::{KEY_PREFIX, SecretReply, secret};
use super::{Call, Settings, membership};
use crate::api::{
    AcceptInvite, Code, Error, Key, NewPersonInvite, OnePersonInvite, PersonInvite, RedeemInvite, Redeemed, Result,
};
use crate::model::chain::sha256;
use crate::model::join::{INVITE_ID_LENGTH, INVITE_PREFIX, LONGEST_TTL};
use crate::model::policy::PersonRole;
use crate::model::{Name, Time};
use crate::store::agent::{self, Member};
use crate::store::board::{self, Lock};
use crate::store::person::{self, Person};
use crate::store::person_invite::{self, StoredInvite};
use crate::store::{Tx, key};

const DEFAULT_TTL: Duration = Duration::from_hours(7 * 24);

fn view(link: StoredInvite) -> PersonInvite {
    let StoredInvite { hash, board, makers_handle, expires_at, .. } = link;
    PersonInvite { id: hash[..INVITE_ID_LENGTH].to_owned(), board, maker: makers_handle, expires_at }
}

pub fn create(tx: &mut Tx, call: &Call, bearer: &str, new: NewPersonInvite) -> Result<SecretReply<PersonInvite>> {
    admin_only(call, "invite a person")?;
    if call.settings.url.is_none() {
        let message = "The local server answers only on this machine, so nobody else can join it.";
        return Err(Error::new(Code::TeamServerRequired, message, "aboard serve --help"));
    }
    let ttl = new.ttl_seconds.map_or(DEFAULT_TTL, |seconds| Duration::from_secs(seconds.into()));
    if ttl.is_zero() || ttl > LONGEST_TTL {
        let hint = "aboard invite --person --ttl 2d";
        return Err(Error::new(Code::InvalidRequest, "An invite lasts from 1 second to 30 days.", hint));
    }
    let access = new.board.as_ref().map(|name| access::enter(tx, call, name, Lock::Take)?.unarchived()).transpose()?;
    access.iter().try_for_each(|access| access.owner_only(call, "add people"))?;
    let (nonce, maker) = (call.random("link"), &call.caller.person);
    let link = StoredInvite {
        hash: sha256(secret(INVITE_PREFIX, bearer, &nonce)),
        maker: maker.id,
        makers_handle: maker.handle.clone(),
        board: new.board,
        expires_at: call.now + ttl,
        used_by: None,
    };
    person_invite::insert(tx, &link, access.map(|access| access.board.id))?;
    Ok(SecretReply { reply: view(link), nonce })
}

/// Every admin sees every open invite, but not the name of a board that they may not see.
pub(super) fn open(tx: &mut Tx, call: &Call) -> Result<Vec<PersonInvite>> {
    let (links, boards) =
        (if is_admin(call) { person_invite::open(tx, call.now)? } else { Vec::new() }, access::boards(tx, call)?);
    let is_visible = |name: &Name| boards.iter().any(|board| board.name == *name);
    Ok(links.into_iter().map(|link| view(StoredInvite { board: link.board.filter(is_visible), ..link })).collect())
}

pub fn revoke(tx: &mut Tx, call: &Call, id: &str) -> Result<OnePersonInvite> {
    admin_only(call, "revoke an invite for a person")?;
    person::lock_all(tx)?;
    let Some(invite) = open(tx, call)?.into_iter().find(|invite| invite.id.eq_ignore_ascii_case(id)) else {
        return Err(Error::new(Code::InviteInvalid, "No open invite has that id.", "aboard invite list"));
    };
    for link in person_invite::open(tx, call.now)?.iter().filter(|link| link.hash.starts_with(&invite.id)) {
        person_invite::delete(tx, &link.hash)?;
    }
    Ok(OnePersonInvite { invite, link: None })
}

fn invalid(why: &str) -> Error {
    Error::new(Code::InviteInvalid, format!("That invite {why}."), "Ask for a new one, from: aboard invite --person")
}

fn find(tx: &mut Tx, invite: &str) -> Result<StoredInvite> {
    person::lock_all(tx)?;
    person_invite::by_hash(tx, &sha256(invite))?.ok_or_else(|| invalid("is not one of this server's, or was revoked"))
}

fn check_unused(link: &StoredInvite, now: Time) -> Result<()> {
    match link.used_by {
        Some(_) => Err(invalid("has been used")),
        None if link.expires_at <= now => Err(invalid("has expired")),
        None => Ok(()),
    }
}

/// Makes a new person. The same request gives the same key again, so a lost reply does not waste the invite.
pub fn redeem(
    tx: &mut Tx,
    settings: Arc<Settings>,
    now: Time,
    entropy: String,
    asked: RedeemInvite,
) -> Result<Redeemed> {
    let RedeemInvite { invite, handle, key_name, nonce } = asked;
    if nonce.as_ref().is_some_and(|nonce| !(32..=200).contains(&nonce.len())) {
        return Err(Error::invalid("A nonce is 32 to 200 characters of random text."));
    }
    let (link, secret) = (find(tx, &invite)?, secret(KEY_PREFIX, &invite, nonce.as_ref().unwrap_or(&entropy)));
    let mut key =
        Key { name: key_name.unwrap_or(Name::fixed("first")), created_at: now, expires_at: None, secret: None };
    let person = match access::authenticate(tx, &secret, now) {
        Ok(earlier) => {
            let made = key::keys(tx, earlier.person.id)?.into_iter().find(|(id, _)| *id == earlier.id);
            key = made.map_or(key, |(_, made)| made);
            earlier.person
        }
        Err(_) => {
            check_unused(&link, now)?;
            let made = (&*handle != "all").then(|| person::insert(tx, &handle, PersonRole::Member, now)).transpose()?;
            let taken = format!("The handle @{handle} is taken on this server. The invite still works.");
            let person =
                made.flatten().ok_or_else(|| Error::new(Code::NameTaken, taken, "Choose another --handle."))?;
            key::insert_key(tx, person.id, &key, &sha256(&secret))?;
            let call =
                Call { caller: access::authenticate(tx, &secret, now)?, now, settings, entropy, is_borrowed: false };
            use_up(tx, &call, &link, &person)?;
            person
        }
    };
    Ok(Redeemed {
        person: super::person::view(&person),
        board: link.board,
        key: Some(Key { secret: Some(secret), ..key }),
    })
}

/// For somebody who is on the server already: puts them on the invite's board.
pub fn accept(tx: &mut Tx, call: &Call, AcceptInvite { invite }: AcceptInvite) -> Result<Redeemed> {
    person_only(call, "accept an invite")?;
    let (link, person) = (find(tx, &invite)?, &call.caller.person);
    if !is_in_effect(tx, &link, person)? {
        check_unused(&link, call.now)?;
        // Whoever tries a link that they mean to pass on should not spend it.
        if link.maker != person.id {
            use_up(tx, call, &link, person)?;
        }
    }
    Ok(Redeemed { person: super::person::view(person), board: link.board, key: None })
}

/// Whether this person used the invite, and has not been taken off its board since.
fn is_in_effect(tx: &mut Tx, link: &StoredInvite, person: &Person) -> Result<bool> {
    let boards = board::of_person(tx, person.id)?;
    let is_on_board = link.board.as_ref().is_none_or(|name| boards.iter().any(|board| board.name == *name));
    Ok(link.used_by == Some(person.id) && is_on_board)
}

fn use_up(tx: &mut Tx, call: &Call, link: &StoredInvite, person: &Person) -> Result<()> {
    person_invite::mark_used(tx, &link.hash, person.id)?;
    let Some(board) = link.board.as_ref().map(|name| board::by_name(tx, name, Lock::Take)).transpose()?.flatten()
    else {
        return Ok(());
    };
    let maker = agent::person_on(tx, board.id, link.maker)?;
    if board.private && !maker.is_some_and(|maker| maker.owns_board) {
        return Err(invalid("was made by somebody who no longer owns its board"));
    }
    if agent::person_on(tx, board.id, person.id)?.is_none() {
        let mut access = BoardAccess { me: Member::visitor(board.id, person), board }.unarchived()?;
        membership::admit(tx, call, &mut access, person, false)?;
    }
    Ok(())
}
