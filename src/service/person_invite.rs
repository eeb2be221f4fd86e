//! Invites that bring a person to a team server.

use std::sync::Arc;
use std::time::Duration;

use super::access::{self, BoardAccess};
use super::gate::{Admitted, AnyAdmin, AnyPerson};
use super::key::{KEY_PREFIX, SecretReply, derive_secret};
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

pub(super) fn view(invite: StoredInvite) -> PersonInvite {
    let StoredInvite { hash, board, makers_handle, expires_at, .. } = invite;
    PersonInvite { id: hash[..INVITE_ID_LENGTH].to_owned(), board, maker: makers_handle, expires_at }
}

pub fn create(
    tx: &mut Tx,
    call: &Admitted<AnyAdmin>,
    bearer: &str,
    new: NewPersonInvite,
) -> Result<SecretReply<PersonInvite>> {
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
    if let Some(access) = &access {
        access.owner_only(call, "add people")?;
    }
    // Otherwise a revocation of all that this key has made could miss the invite.
    if !key::hold(tx, call.caller.key)? {
        return Err(access::unauthorized());
    }
    let nonce = call.random("link");
    let maker = &call.caller.person;
    let invite = StoredInvite {
        hash: sha256(derive_secret(INVITE_PREFIX, bearer, &nonce)),
        maker: maker.id,
        makers_handle: maker.handle.clone(),
        made_with: Some(call.caller.key),
        board: new.board,
        expires_at: call.now + ttl,
        used_by: None,
    };
    person_invite::insert(tx, &invite, access.map(|access| access.board.id))?;
    Ok(SecretReply { reply: view(invite), nonce })
}

/// Every admin sees every open invite, but not the name of a board that they may not see.
pub(super) fn open(tx: &mut Tx, call: &Call) -> Result<Vec<PersonInvite>> {
    let invites = if call.is_admin() { person_invite::open(tx, call.now)? } else { Vec::new() };
    let boards = access::boards(tx, call)?;
    let is_visible = |name: &Name| boards.iter().any(|board| board.name == *name);
    Ok(invites
        .into_iter()
        .map(|invite| view(StoredInvite { board: invite.board.filter(is_visible), ..invite }))
        .collect())
}

pub fn revoke(tx: &mut Tx, call: &Admitted<AnyAdmin>, id: &str) -> Result<OnePersonInvite> {
    person::lock_all(tx)?;
    let Some(invite) = open(tx, call)?.into_iter().find(|invite| invite.id.eq_ignore_ascii_case(id)) else {
        return Err(Error::new(Code::InviteInvalid, "No open invite has that id.", "aboard invite list"));
    };
    for stored in person_invite::open(tx, call.now)?.iter().filter(|stored| stored.hash.starts_with(&invite.id)) {
        person_invite::delete(tx, &stored.hash)?;
    }
    Ok(OnePersonInvite { invite, link: None })
}

fn invalid(why: &str) -> Error {
    Error::new(Code::InviteInvalid, format!("That invite {why}."), "Ask for a new one, from: aboard invite --person")
}

fn find(tx: &mut Tx, secret: &str) -> Result<StoredInvite> {
    person_invite::by_hash(tx, &sha256(secret))?.ok_or_else(|| invalid("is not one of this server's, or was revoked"))
}

fn check_unused(invite: &StoredInvite, now: Time) -> Result<()> {
    match invite.used_by {
        Some(_) => Err(invalid("has been used")),
        None if invite.expires_at <= now => Err(invalid("has expired")),
        None => Ok(()),
    }
}

/// Refuses a request that cannot work, and only reads. For a retry it gives what the first request got, so a lost
/// reply does not waste the invite.
pub fn redeemed_before(tx: &mut Tx, now: Time, asked: &RedeemInvite) -> Result<Option<Redeemed>> {
    if asked.nonce.as_ref().is_some_and(|nonce| !(32..=200).contains(&nonce.len())) {
        return Err(Error::invalid("A nonce is 32 to 200 characters of random text."));
    }
    let invite = find(tx, &asked.invite)?;
    if let Some(nonce) = &asked.nonce
        && let secret = derive_secret(KEY_PREFIX, &asked.invite, nonce)
        && let Ok(earlier) = access::authenticate(tx, &secret, now)
    {
        let made = key::keys(tx, earlier.person.id)?.into_iter().find(|(id, _)| *id == earlier.id);
        let key = made.map(|(_, key)| Key { secret: Some(secret), ..key });
        return Ok(Some(Redeemed { person: super::person::view(&earlier.person), board: invite.board, key }));
    }
    check_unused(&invite, now).map(|()| None)
}

/// Makes a new person.
pub fn redeem(
    tx: &mut Tx,
    settings: Arc<Settings>,
    now: Time,
    entropy: String,
    asked: RedeemInvite,
) -> Result<Redeemed> {
    person::lock_all(tx)?;
    if let Some(earlier) = redeemed_before(tx, now, &asked)? {
        return Ok(earlier);
    }
    let RedeemInvite { invite: invite_secret, handle, key_name, nonce } = asked;
    let invite = find(tx, &invite_secret)?;
    let secret = derive_secret(KEY_PREFIX, &invite_secret, nonce.as_ref().unwrap_or(&entropy));
    let key = Key {
        name: key_name.unwrap_or(Name::fixed("first")),
        created_at: now,
        expires_at: None,
        made_with: None,
        secret: None,
    };
    let made = if &*handle == "all" { None } else { person::insert(tx, &handle, PersonRole::Member, now)? };
    let taken = format!("The handle @{handle} is taken on this server. The invite still works.");
    let person = made.ok_or_else(|| Error::new(Code::NameTaken, taken, "Choose another --handle."))?;
    key::insert_key(tx, person.id, &key, &sha256(&secret), invite.made_with)?;
    let call = Call { caller: access::authenticate(tx, &secret, now)?, now, settings, entropy, borrower: None };
    use_up(tx, &call, &invite, &person)?;
    Ok(Redeemed {
        person: super::person::view(&person),
        board: invite.board,
        key: Some(Key { secret: Some(secret), ..key }),
    })
}

/// For somebody who is on the server already: puts them on the invite's board.
pub fn accept(
    tx: &mut Tx,
    call: &Admitted<AnyPerson>,
    AcceptInvite { invite: invite_secret }: AcceptInvite,
) -> Result<Redeemed> {
    let person = &call.caller.person;
    let is_to_be_spent = |tx: &mut Tx| -> Result<bool> {
        let invite = find(tx, &invite_secret)?;
        if is_in_effect(tx, &invite, person)? {
            return Ok(false);
        }
        check_unused(&invite, call.now)?;
        // Whoever tries an invite that they mean to pass on should not spend it.
        Ok(invite.maker != person.id)
    };
    let invite = find(tx, &invite_secret)?;
    // The lock holds up every other write, so it is taken only for an invite that will do something.
    if is_to_be_spent(tx)? {
        person::lock_all(tx)?;
        if is_to_be_spent(tx)? {
            use_up(tx, call, &invite, person)?;
        }
    }
    Ok(Redeemed { person: super::person::view(person), board: invite.board, key: None })
}

/// Whether this person used the invite, and has not been taken off its board since.
fn is_in_effect(tx: &mut Tx, invite: &StoredInvite, person: &Person) -> Result<bool> {
    let boards = board::of_person(tx, person.id)?;
    let is_on_board = invite.board.as_ref().is_none_or(|name| boards.iter().any(|board| board.name == *name));
    Ok(invite.used_by == Some(person.id) && is_on_board)
}

fn use_up(tx: &mut Tx, call: &Call, invite: &StoredInvite, person: &Person) -> Result<()> {
    person_invite::mark_used(tx, &invite.hash, person.id)?;
    let Some(name) = &invite.board else { return Ok(()) };
    let Some(board) = board::by_name(tx, name, Lock::Take)? else { return Ok(()) };
    let maker = agent::person_on(tx, board.id, invite.maker)?;
    if board.private && !maker.is_some_and(|maker| maker.owns_board) {
        return Err(invalid("was made by somebody who no longer owns its board"));
    }
    if agent::person_on(tx, board.id, person.id)?.is_none() {
        let mut access = BoardAccess { me: Member::visitor(board.id, person), board }.unarchived()?;
        membership::admit(tx, call, &mut access, person, false)?;
    }
    Ok(())
}
