//! What the server does by itself as time passes. Large work goes in slices, so that other writes get in between.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::App;
use crate::api::Result;
use crate::home;
use crate::service::stall::coordinator;
use crate::service::{Sweep, ending, history, log, replay, seat, space};
use crate::store::{Lane, Tx};

const SWEEP_EVERY: Duration = Duration::from_secs(15);
const EXPIRE_EVERY: Duration = Duration::from_hours(1);
/// A request that deletes something waits this long for it to be erased. The erasing then goes on without it.
const WAIT_FOR_ERASING: Duration = Duration::from_secs(3);

fn log_failure(what: &str, result: Result<()>) {
    if let Err(error) = result {
        tracing::warn!("{what} failed: {error}");
    }
}

impl App {
    /// Applies what time alone changes, such as the expiry of dispatches and of presence. Never returns.
    pub(super) async fn sweep(self: &Arc<Self>) {
        loop {
            sleep(SWEEP_EVERY).await;
            let ended = self.write_as_sweep(Lane::Server, ending::sweep).await;
            let lapsed = self.write(Lane::Server, |tx| seat::sweep(tx, home::now())).await;
            log_failure("the sweep", ended.and(lapsed).and(self.tell_coordinators().await));
        }
    }

    async fn tell_coordinators(self: &Arc<Self>) -> Result<()> {
        for board in self.read(|tx| coordinator::boards_to_tell(tx, home::now())).await? {
            let id = board.id;
            self.write_as_sweep(Lane::Board(board.name), move |tx, sweep| coordinator::tell_on(tx, sweep, id)).await?;
        }
        Ok(())
    }

    async fn write_as_sweep(
        &self,
        lane: Lane,
        work: impl FnOnce(&mut Tx, &Sweep) -> Result<()> + Clone + Send + 'static,
    ) -> Result<()> {
        let settings = self.settings.clone();
        let entropy = home::nonce();
        self.write(lane, move |tx| work(tx, &Sweep { now: home::now(), settings, entropy })).await
    }

    /// Deletes what is no longer needed. It may take long, so it runs beside the sweep. Never returns.
    pub(super) async fn free_space(self: &Arc<Self>) {
        let mut next_expiry = Instant::now();
        loop {
            sleep(SWEEP_EVERY).await;
            if Instant::now() >= next_expiry {
                next_expiry = Instant::now() + EXPIRE_EVERY;
                log_failure("expiring", self.expire().await);
                let forgotten = self.in_slices(|tx| log::forget_old_presence(tx, home::now())).await;
                log_failure("forgetting old presence", forgotten);
            }
            log_failure("erasing", self.erase_discarded().await);
            log_failure("forgetting old replies", self.in_slices(|tx| replay::forget_old(tx, home::now())).await);
        }
    }

    async fn expire(self: &Arc<Self>) -> Result<()> {
        for expired in self.read(|tx| space::expired(tx, home::now())).await? {
            self.write(Lane::Server, move |tx| space::delete(tx, &expired)).await?;
        }
        Ok(())
    }

    async fn erase_discarded(&self) -> Result<()> {
        self.in_slices(history::erase_discarded).await
    }

    /// Repeats a write until it says that nothing is left.
    async fn in_slices(&self, slice: fn(&mut Tx) -> Result<bool>) -> Result<()> {
        while self.write(Lane::Server, slice).await? {}
        Ok(())
    }

    /// For a request that has deleted a history.
    pub(super) async fn erase_now(self: Arc<Self>) {
        wait_a_while(async move { self.erase_discarded().await }).await;
    }

    /// For a request that has changed the retention.
    pub(super) async fn expire_now(self: Arc<Self>) {
        wait_a_while(async move { self.expire().await.and(self.erase_discarded().await) }).await;
    }
}

async fn wait_a_while(erasing: impl Future<Output = Result<()>> + Send + 'static) {
    let task = tokio::spawn(async { log_failure("erasing", erasing.await) });
    let _ = tokio::time::timeout(WAIT_FOR_ERASING, task).await;
}
