//! The HTTP server: routes, authentication and streams.

mod assets;
mod browser;
mod guessing;
mod hub;
mod listen;
pub mod local;
mod observe;
mod peer;
mod public_url;
mod request;
mod routes;
pub mod storage;
pub mod team;
mod tls;

use std::sync::Arc;
use std::time::Duration;

use hyper_util::server::graceful::GracefulShutdown;
use tokio::runtime::Builder;
use tokio::signal::unix::{SignalKind, signal};
use tokio_rustls::TlsAcceptor;

use crate::api::{Error, Result};
use crate::home;
use crate::service::{self, Settings};
use crate::store::{self, Location, Store, Tx};
use guessing::Guesses;
use hub::Hub;
use observe::Metrics;
use peer::Proxies;

const SWEEP_EVERY: Duration = Duration::from_secs(15);
/// How long requests in flight may take once the server is told to stop.
const GRACE: Duration = Duration::from_secs(3);
/// Also the most read connections that the database has.
const READERS: usize = 4;

pub struct App {
    store: Store,
    hub: Hub,
    settings: Arc<Settings>,
    /// The `Host` names that it answers to.
    hosts: Vec<String>,
    proxies: Proxies,
    guesses: Guesses,
    metrics: Metrics,
}

impl App {
    fn open(database: &Location, settings: Settings, hosts: Vec<String>, proxies: Proxies) -> Result<Arc<App>> {
        let (hub, changes) = Hub::new();
        let feed = hub.clone();
        let store = Store::open(database, move |news| feed.publish(news))?;
        let (settings, guesses, metrics) = (Arc::new(settings), Guesses::new(), Metrics::new());
        let app = Arc::new(App { store, hub, settings, hosts, proxies, guesses, metrics });
        let weak = Arc::downgrade(&app);
        std::thread::spawn(move || hub::pump(&weak, &changes));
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
        work: impl FnOnce(&mut Tx) -> Result<T> + Clone + Send + 'static,
    ) -> Result<T> {
        let (sender, receiver) = tokio::sync::oneshot::channel();
        self.store.write(work, move |result| drop(sender.send(result)));
        receiver.await.map_err(Error::internal)?
    }

    async fn epoch(self: &Arc<Self>) -> Result<String> {
        self.read(store::epoch).await
    }

    /// Serves until SIGTERM, SIGINT or SIGUSR1. `ready` is called once those are handled.
    fn serve(
        self: Arc<Self>,
        listener: std::net::TcpListener,
        tls: Option<TlsAcceptor>,
        ready: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        raise_open_files_limit();
        // Half the cores are left to the database. With one thread, a request is spared the hops between them.
        let workers = (std::thread::available_parallelism().map_or(1, usize::from) / 2).clamp(1, 4);
        let mut runtime =
            if self.is_team() && workers > 1 { Builder::new_multi_thread() } else { Builder::new_current_thread() };
        let runtime = runtime.worker_threads(workers).max_blocking_threads(READERS).enable_all().build();
        runtime.map_err(Error::internal)?.block_on(async {
            let listen = |kind| signal(kind).map_err(Error::internal);
            let (mut term, mut int) = (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
            let mut replaced = listen(SignalKind::user_defined1())?;
            listener.set_nonblocking(true).map_err(Error::internal)?;
            let listener = tokio::net::TcpListener::from_std(listener).map_err(Error::internal)?;
            let connections = GracefulShutdown::new();
            ready()?;
            tokio::select! {
                _ = term.recv() => {}
                _ = int.recv() => {}
                _ = replaced.recv() => {}
                () = self.sweep() => {}
                () = listen::accept(listener, tls, routes::router(&self), &connections) => {}
            }
            self.hub.close();
            let _ = tokio::time::timeout(GRACE, connections.shutdown()).await;
            Ok(())
        })
    }

    async fn sweep(&self) {
        loop {
            tokio::time::sleep(SWEEP_EVERY).await;
            let (settings, entropy) = (self.settings.clone(), home::nonce());
            let expired =
                self.write(move |tx| service::dispatch::step::sweep(tx, &settings, &entropy, home::now())).await;
            if let Err(error) = expired.and(self.write(|tx| service::seat::sweep(tx, home::now())).await) {
                tracing::warn!("the sweep failed: {error}");
            }
        }
    }
}

/// Each stream is a file, and many systems allow only 256 or 1,024 by default.
fn raise_open_files_limit() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let limit = getrlimit(Resource::Nofile);
    let _ = setrlimit(Resource::Nofile, Rlimit { current: limit.maximum.or(Some(10_240)), ..limit });
}
