//! One function for each use case: authorise, change, append the event.

pub mod access;
pub mod agent;
pub mod attention;
pub mod board;
pub mod bookmark;
mod brake;
pub mod browser;
mod decision;
pub mod device;
pub mod discovery;
pub mod dispatch;
pub mod evidence;
pub mod grant;
pub mod handoff;
pub mod history;
pub mod inbox;
pub mod join_line;
pub mod key;
pub mod lock;
pub mod membership;
pub mod message;
pub mod person;
pub mod person_invite;
pub mod post;
pub mod question;
pub mod record;
pub mod rename;
pub mod replay;
pub mod retraction;
pub mod rule;
pub mod seat;
mod secret;
pub mod session;
pub mod stream;
pub mod task;
mod unread;

use std::sync::Arc;

use crate::api::{Code, Error, MAX_PAGE, Result};
use crate::model::Time;
use crate::model::chain::sha256;
use crate::store::key::Credential;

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
pub struct Call {
    pub caller: Credential,
    pub now: Time,
    pub settings: Arc<Settings>,
    /// Fresh random text, from which this call derives whatever must be unguessable.
    pub entropy: String,
    /// A session speaks as an agent whose seat it does not hold.
    pub is_borrowed: bool,
}

impl Call {
    fn random(&self, purpose: impl std::fmt::Display) -> String {
        sha256(format!("{}:{purpose}", self.entropy))
    }
}

fn page_size(asked: Option<u32>, default: u32) -> Result<u32> {
    match asked.unwrap_or(default) {
        size @ 1..=MAX_PAGE => Ok(size),
        _ => Err(Error::new(
            Code::InvalidRequest,
            format!("A limit is from 1 to {MAX_PAGE}."),
            "Ask for one page at a time.",
        )),
    }
}
