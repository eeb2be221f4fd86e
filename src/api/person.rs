//! A team server's people, and the invites that bring them there.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Key, tolerant};
use crate::model::policy::PersonRole;
use crate::model::{Name, Time};

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Person {
    pub handle: Name,
    #[serde(deserialize_with = "tolerant::or_fallback")]
    pub role: PersonRole,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct OnePerson {
    pub person: Person,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct People {
    pub people: Vec<Person>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PersonChange {
    pub role: PersonRole,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewHandle {
    pub handle: Name,
}

/// A person's place on a board.
#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Membership {
    /// Whether they own it. Left out, it stays as it is, and is false for a newcomer.
    pub owner: Option<bool>,
}

/// An invite that brings one person to a team server.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[schema(as = InviteLink)]
pub struct PersonInvite {
    /// Names it, for revoking. It is no secret.
    pub id: String,
    /// The board that they are put on.
    pub board: Option<Name>,
    pub maker: Name,
    pub expires_at: Time,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = NewLink)]
pub struct NewPersonInvite {
    pub board: Option<Name>,
    /// Seven days by default; at most 30.
    pub ttl_seconds: Option<u32>,
}

#[derive(Serialize, Deserialize, ToSchema)]
#[schema(as = OneLink)]
pub struct OnePersonInvite {
    pub invite: PersonInvite,
    /// Given only when it is made. The server keeps a hash.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub link: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Redeem)]
pub struct RedeemInvite {
    /// The invite's secret, which is the last part of its URL.
    pub invite: String,
    pub handle: Name,
    /// What to call the new key. `first` by default.
    pub key_name: Option<Name>,
    /// Random text of 32 to 200 characters, from which the key is derived. Sending it again gives the same key.
    pub nonce: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = Accept)]
pub struct AcceptInvite {
    /// The invite's secret, which is the last part of its URL.
    pub invite: String,
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct Redeemed {
    pub person: Person,
    pub board: Option<Name>,
    /// For a person who is new.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<Key>,
}
