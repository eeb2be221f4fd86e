//! The use cases. Each is one function that authorises its caller, makes its change and appends the event.
//!
//! A use case runs inside one transaction, and may be run again if that is undone. So it changes nothing but the
//! database. It knows no HTTP, and reads no clock, file or environment: its [`Call`] brings the time and randomness.
//!
//! - `gate` says which kinds of caller each use case admits, and `ending` is the one path by which anything ends.
//! - `access` turns a `Call` into a `BoardAccess`: a board, and the caller as a member of it. It decides which boards
//!   and messages a caller may read. `record` decides that for events, and `session`, `device` and `dispatch` each for
//!   their own. `grant` decides what more an agent may do.
//! - `record` appends to a board's hash chain, and `stream` turns commits into updates for those who listen.
//! - `page` is an answer that is read in parts.
//! - `replay` makes a repeated write take effect once, and `input` has the checks that several use cases share.
//! - Every other file is one feature, under the name that it has in `api` and `store`. Its `view` turns a stored row
//!   into what the API shows. Features call each other where one causes another, as a dispatch seats an agent.

pub mod access;
pub mod agent;
pub mod attention;
pub mod board;
pub mod bookmark;
mod brake;
pub mod browser;
mod decision;
mod detail;
pub mod device;
pub mod discovery;
pub mod dispatch;
pub mod ending;
pub mod evidence;
pub mod gate;
pub mod grant;
pub mod handoff;
pub mod history;
pub mod inbox;
mod input;
pub mod join_line;
pub mod key;
pub mod lock;
pub mod lock_queue;
pub mod log;
pub mod membership;
pub mod message;
pub mod notification;
pub mod page;
pub mod permission;
pub mod person;
pub mod person_invite;
pub mod post;
pub mod question;
mod rate;
pub mod record;
pub mod rename;
pub mod replay;
pub mod retirement;
pub mod retraction;
pub mod rule;
pub mod seat;
mod secret;
pub mod session;
pub mod space;
pub mod stall;
pub mod stream;
pub mod task;
mod unread;

use std::sync::Arc;

use crate::api::{MemberId, Result};
use crate::model::Time;
use crate::model::chain::sha256;
use crate::model::policy::PersonRole;
use crate::store::key::{Credential, Principal};
use crate::store::{PersonId, Tx};

/// How one server is set up.
pub struct Settings {
    /// How join lines name this server.
    pub host: String,
    /// Where other machines reach it. None for the local server.
    pub url: Option<String>,
    /// For each sender; 0 for no limit.
    pub posts_per_minute: u32,
}

/// Who asks, and when.
#[derive(Clone)]
pub struct Call {
    pub caller: Credential,
    pub now: Time,
    pub settings: Arc<Settings>,
    /// Fresh random text, from which this call derives whatever must be unguessable.
    pub entropy: String,
    /// Set when a session speaks as an agent whose seat it does not hold: the hash of that session's name.
    pub borrower: Option<String>,
}

/// One round of what the server does by itself, when nobody has made a request.
#[derive(Clone)]
pub struct Sweep {
    pub now: Time,
    pub settings: Arc<Settings>,
    pub entropy: String,
}

impl Sweep {
    fn on_behalf_of(&self, tx: &mut Tx, person: PersonId) -> Result<Call> {
        let caller = Credential::on_behalf_of(crate::store::person::by_id(tx, person)?);
        let Sweep { now, settings, entropy } = self.clone();
        Ok(Call { caller, now, settings, entropy, borrower: None })
    }
}

impl Call {
    /// The agent that calls, if one does.
    fn agent(&self) -> Option<MemberId> {
        if let Principal::Agent(id) = self.caller.principal { Some(id) } else { None }
    }

    /// An admin's agents and devices are not admins.
    fn is_admin(&self) -> bool {
        let is_person = matches!(self.caller.principal, Principal::Key(_) | Principal::Browser);
        is_person && self.caller.person.role == PersonRole::Admin
    }

    fn is_borrowed(&self) -> bool {
        self.borrower.is_some()
    }

    /// Unguessable hexadecimal text. It is the same for the same purpose, so a write that is run again makes the same.
    fn random(&self, purpose: impl std::fmt::Display) -> String {
        sha256(format!("{}:{purpose}", self.entropy))
    }
}
