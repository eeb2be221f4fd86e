//! The HTTP server: it turns a request into a call of `service`, and commits into stream events.
//!
//! It decides no rule of a board, and writes no SQL. It starts no process, and contacts nothing but its database.
//!
//! - `local` and `team` are the two ways to start it. Each makes an [`App`], the state that all requests share.
//! - `listen` accepts connections. A request then passes `observe` (metrics and the log), `handshake` (versions), the
//!   check of its `Host`, and `guessing` (the limit on wrong keys), before it reaches its handler in `routes`.
//! - A handler takes a `Caller` or a `Write` from `request`. These authenticate the caller, and pass it through
//!   the use case's gate, in the same transaction as the handler's work.
//! - `quota` bounds what one person has under way, and `page` sends a large page in parts.
//! - `hub` holds the open streams, each with its `backlog`.
//! - `housekeeping` does what time alone calls for, and `upkeep` puts back files that are deleted under a running server.

mod assets;
mod backlog;
mod browser;
mod guessing;
mod handshake;
mod housekeeping;
mod hub;
mod listen;
pub mod local;
mod observe;
mod page;
mod peer;
mod public_url;
mod quota;
mod request;
mod routes;
pub mod storage;
pub mod team;
mod tls;
mod upkeep;

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use hyper_util::server::graceful::GracefulShutdown;
use tokio::runtime::Builder;
use tokio::signal::unix::{SignalKind, signal};
use tokio_rustls::TlsAcceptor;

use crate::api::{Error, Result};
use crate::home::descriptors;
use crate::home::instance_lock::CHECK_FILES_EVERY;
use crate::service::Settings;
use crate::store::{self, Lane, Location, Store, Tx};
use guessing::Guesses;
use hub::Hub;
use observe::Metrics;
use peer::Proxies;
use quota::Quotas;
use upkeep::Upkeep;

/// How long requests in flight may take once the server is told to stop.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(3);
/// Reads run on these threads, so this is also the most read connections that the database has.
const MAX_BLOCKING_THREADS: usize = 4;

/// What all requests share.
pub struct App {
    store: Store,
    hub: Hub,
    settings: Arc<Settings>,
    /// The `Host` names that it answers to.
    hosts: Vec<String>,
    proxies: Proxies,
    guesses: Guesses,
    quotas: Quotas,
    metrics: Metrics,
}

impl App {
    fn open(database: &Location, settings: Settings, hosts: Vec<String>, proxies: Proxies) -> Result<Arc<App>> {
        let (hub, changes) = Hub::new();
        let feed = hub.clone();
        let store = Store::open(database, move |news| feed.publish(news))?;
        let settings = Arc::new(settings);
        let guesses = Guesses::new();
        let metrics = Metrics::new();
        // On a team's server, half the readers are always left for other people.
        let quotas = Quotas::new(if settings.url.is_some() { MAX_BLOCKING_THREADS / 2 } else { MAX_BLOCKING_THREADS });
        let app = Arc::new(App { store, hub, settings, hosts, proxies, guesses, quotas, metrics });
        let weak = Arc::downgrade(&app);
        std::thread::spawn(move || hub::feed_streams(&weak, &changes));
        Ok(app)
    }

    fn is_team(&self) -> bool {
        self.settings.url.is_some()
    }

    async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&mut Tx) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let app = self.clone();
        tokio::task::spawn_blocking(move || app.store.read(work)).await.map_err(Error::internal)?
    }

    async fn write<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce(&mut Tx) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        self.store.write(lane, work, move |result| {
            // The receiver is gone if the client has hung up.
            let _ = sender.send(result);
        });
        receiver.await.map_err(Error::internal)?
    }

    async fn epoch(self: &Arc<Self>) -> Result<String> {
        self.read(store::epoch).await
    }

    /// Serves until SIGTERM, SIGINT or SIGUSR1, or until its folder is no longer its own.
    ///
    /// `ready` is called once those signals are handled.
    fn serve<U: Upkeep>(
        self: Arc<Self>,
        listener: std::net::TcpListener,
        tls: Option<TlsAcceptor>,
        upkeep: &Arc<Mutex<U>>,
        ready: impl FnOnce(&mut U) -> Result<()>,
    ) -> Result<()> {
        // Each stream is a descriptor.
        descriptors::raise_limit(u64::MAX);
        let locked_upkeep = || upkeep.lock().unwrap_or_else(PoisonError::into_inner);
        // Half the cores are left to the database. With one thread, a request is spared the hops between them.
        let workers = (std::thread::available_parallelism().map_or(1, usize::from) / 2).clamp(1, 4);
        let mut runtime =
            if self.is_team() && workers > 1 { Builder::new_multi_thread() } else { Builder::new_current_thread() };
        let runtime = runtime.worker_threads(workers).max_blocking_threads(MAX_BLOCKING_THREADS).enable_all().build();
        runtime.map_err(Error::internal)?.block_on(async {
            let listen = |kind| signal(kind).map_err(Error::internal);
            let mut terminated = listen(SignalKind::terminate())?;
            let mut interrupted = listen(SignalKind::interrupt())?;
            let mut replaced = listen(SignalKind::user_defined1())?;
            listener.set_nonblocking(true).map_err(Error::internal)?;
            let listener = tokio::net::TcpListener::from_std(listener).map_err(Error::internal)?;
            let connections = GracefulShutdown::new();
            ready(&mut locked_upkeep())?;
            tokio::select! {
                _ = terminated.recv() => {}
                _ = interrupted.recv() => {}
                _ = replaced.recv() => {}
                () = self.sweep() => {}
                () = self.free_space() => {}
                error = self.keep_files_in_place(upkeep) => return Err(error),
                () = listen::accept(listener, tls, routes::router(&self), &connections) => {}
            }
            let _ = locked_upkeep().lock().announce_ending();
            self.hub.close();
            let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, connections.shutdown()).await;
            // The last chance to save a database that was deleted a moment ago.
            upkeep::put_files_back(&self, &mut *locked_upkeep())
        })
    }

    /// Returns only when the server must stop.
    async fn keep_files_in_place(self: &Arc<Self>, upkeep: &Arc<Mutex<impl Upkeep>>) -> Error {
        loop {
            tokio::time::sleep(CHECK_FILES_EVERY).await;
            let app = self.clone();
            let upkeep = upkeep.clone();
            let round =
                move || upkeep::put_files_back(&app, &mut *upkeep.lock().unwrap_or_else(PoisonError::into_inner));
            if let Err(error) = tokio::task::spawn_blocking(round).await.map_err(Error::internal).flatten() {
                return error;
            }
        }
    }
}
