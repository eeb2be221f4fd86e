//! Following a board's stream for as long as a command runs, through restarts of the server.

use std::time::Duration;

use super::actor::Actor;
use super::output;
use crate::api::{Code, Error, Result, StreamFilter, Update};

const RECONNECT_EVERY: Duration = Duration::from_millis(250);

pub trait Follower {
    fn show(&mut self, update: &Update) -> Result<()>;

    /// Called on each connection, for what the stream cannot have carried. If a backup `was_restored` meanwhile, the
    /// numbers seen so far no longer hold.
    fn catch_up(&mut self, was_restored: bool) -> Result<()>;
}

/// Returns only with an error. Give it an actor that starts nothing, or an open command would undo `aboard down`.
pub fn follow(actor: &Actor, follower: &mut impl Follower) -> Error {
    let mut connection = Connection { epoch: None, is_cut_off: false };
    loop {
        match connection.follow(actor, follower) {
            Err(error) if error.code != Code::ServerUnreachable => return error,
            Err(_) if !connection.is_cut_off => {
                connection.is_cut_off = true;
                output::warn("The server has stopped. Waiting for it to come back.");
            }
            _ => std::thread::sleep(RECONNECT_EVERY),
        }
    }
}

struct Connection {
    epoch: Option<String>,
    is_cut_off: bool,
}

impl Connection {
    fn follow(&mut self, actor: &Actor, follower: &mut impl Follower) -> Result<()> {
        for update in actor.client.follow(&StreamFilter { board: Some(actor.board.clone()), mail_only: None })? {
            follower.show(&update)?;
            if let Update::Hello { epoch } = update {
                self.is_cut_off = false;
                let was_restored = self.epoch.as_ref().is_some_and(|earlier| *earlier != epoch);
                self.epoch = Some(epoch);
                follower.catch_up(was_restored)?;
            }
        }
        Ok(())
    }
}
