//! The machine against the real services and simulated harnesses, with no socket or clock in between.
//!
//! `world` joins the parts, `server` and `conversation` play the two sides, `random` throws any order of events at
//! them, and `scenes` plays particular orders. `promises` has what must hold throughout, and in the end.

mod conversation;
mod promises;
mod prompts;
mod random;
mod scenes;
mod server;
mod world;

use conversation::Kind;
use server::Server;
use world::World;

use crate::api::Error;
use crate::model::Time;
use crate::store::{Location, Store};

/// Plays in a new world, which has a session of each of these kinds. The first holds two seats, and any other one.
fn in_world(
    kinds: Vec<Kind>,
    play: impl FnOnce(&mut World) -> Result<(), String> + Clone + Send + 'static,
) -> Result<(), Error> {
    let folder = tempfile::tempdir().map_err(Error::internal)?;
    let store = Store::open(&Location::Sqlite(folder.path().join("aboard.db")), |_| {})?;
    store.write_and_wait(move |tx| {
        let mut world = World::new(Server::new(tx, Time(1_800_000_000_000)), &kinds);
        let outcome = play(&mut world);
        // A promise that was broken on the way is the likelier cause of whatever failed after it.
        world.broken_promises.into_iter().next().map_or(outcome, Err).map_err(Error::internal)
    })
}
