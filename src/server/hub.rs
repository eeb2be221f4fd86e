//! The open streams, and the thread that feeds them from what was committed.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use axum::body::Bytes;

use super::App;
use crate::api::{StreamFilter, Update};
use crate::home;
use crate::model::Name;
use crate::service::access;
use crate::service::stream::{self, Listener, Listeners};
use crate::store::{Change, FeedEvent, Tx};

/// A reader that falls this many updates behind is dropped, and fetches what it missed when it comes back.
const BACKLOG: usize = 2048;
const COMMITS_QUEUED: usize = 8192;
/// How many more waiting commits are handled in the same read of the database.
const COMMITS_AT_ONCE: usize = 64;

struct Subscriber {
    id: u64,
    bearer: String,
    filter: StreamFilter,
    frames: tokio::sync::mpsc::Sender<Bytes>,
}

impl Subscriber {
    fn follows_all(&self) -> bool {
        self.filter.mail_only != Some(true)
    }
}

type Table = Mutex<HashMap<Listener, Vec<Subscriber>>>;

#[derive(Clone)]
pub struct Hub {
    table: Arc<Table>,
    commits: SyncSender<Vec<Change>>,
    next_id: Arc<AtomicU64>,
    is_closed: Arc<AtomicBool>,
}

/// Server-sent events, ready to write. They end when the subscriber is dropped from the hub.
pub struct Subscription {
    pub frames: tokio::sync::mpsc::Receiver<Bytes>,
    hub: Hub,
    listener: Listener,
    id: u64,
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut table = self.hub.table();
        if let Some(subscribers) = table.get_mut(&self.listener) {
            subscribers.retain(|subscriber| subscriber.id != self.id);
            if subscribers.is_empty() {
                table.remove(&self.listener);
            }
        }
    }
}

impl Hub {
    pub fn new() -> (Hub, Receiver<Vec<Change>>) {
        let (commits, receiver) = mpsc::sync_channel(COMMITS_QUEUED);
        (Hub { table: Arc::default(), commits, next_id: Arc::default(), is_closed: Arc::default() }, receiver)
    }

    fn table(&self) -> MutexGuard<'_, HashMap<Listener, Vec<Subscriber>>> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Never makes the writer wait. A stream that would have a gap is ended instead.
    pub fn publish(&self, event: FeedEvent) {
        let FeedEvent::Committed(changes) = event else { return self.end_all_streams() };
        let is_wanted = !changes.is_empty() && !self.table().is_empty();
        if is_wanted && self.commits.try_send(changes).is_err() {
            self.end_all_streams();
        }
    }

    pub fn subscribe(&self, listener: Listener, bearer: String, filter: StreamFilter) -> Subscription {
        let (sender, frames) = tokio::sync::mpsc::channel(BACKLOG);
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let mut table = self.table();
        if !self.is_closed.load(Ordering::SeqCst) {
            table.entry(listener).or_default().push(Subscriber { id, bearer, filter, frames: sender });
        }
        Subscription { frames, hub: self.clone(), listener, id }
    }

    /// A stream ends when its subscriber is dropped. Its client then connects again, and fetches what it missed.
    fn end_all_streams(&self) {
        self.table().clear();
    }

    fn end_unauthorized_streams(&self, tx: &mut Tx) {
        // Copied, so that the table is not locked while the database is read.
        let mut bearers: HashMap<u64, String> =
            self.table().values().flatten().map(|subscriber| (subscriber.id, subscriber.bearer.clone())).collect();
        bearers.retain(|_, bearer| access::authenticate(tx, bearer, home::now()).is_err());
        for subscribers in self.table().values_mut() {
            subscribers.retain(|subscriber| !bearers.contains_key(&subscriber.id));
        }
    }

    /// Ends every stream, and takes no new one.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
        self.end_all_streams();
    }
}

impl Listeners for Hub {
    fn follows_all(&self, listener: Listener) -> bool {
        self.table().get(&listener).is_some_and(|all| all.iter().any(Subscriber::follows_all))
    }

    fn anybody_follows_all(&self) -> bool {
        self.table().values().flatten().any(Subscriber::follows_all)
    }

    fn tell(&self, listener: Listener, board: Option<&Name>, update: &Update) {
        let mut table = self.table();
        let Some(subscribers) = table.get_mut(&listener) else { return };
        let is_mail = matches!(update, Update::Mail { .. } | Update::Seat { .. });
        let frame = frame(update);
        // A subscriber whose queue is full is dropped.
        subscribers.retain(|subscriber| {
            let is_wanted = (is_mail || subscriber.follows_all())
                && subscriber.filter.board.as_ref().is_none_or(|only| Some(only) == board);
            !is_wanted || subscriber.frames.try_send(frame.clone()).is_ok()
        });
    }
}

/// An update as one server-sent event.
pub fn frame(update: &Update) -> Bytes {
    let update = serde_json::to_value(update).unwrap_or_default();
    format!("event: {}\ndata: {}\n\n", update["event"].as_str().unwrap_or_default(), update["data"]).into()
}

/// Turns commits into updates on the open streams, until the server is gone.
pub fn feed_streams(app: &Weak<App>, commits: &Receiver<Vec<Change>>) {
    while let Ok(mut changes) = commits.recv() {
        let Some(app) = app.upgrade() else { return };
        changes.extend(commits.try_iter().take(COMMITS_AT_ONCE).flatten());
        let fed = app.store.read(|tx| {
            if changes.contains(&Change::Revoked) {
                app.hub.end_unauthorized_streams(tx);
            }
            stream::fan_out(tx, &changes, &app.hub, home::now())
        });
        if let Err(error) = fed {
            tracing::error!("the streams were ended, since they could not be fed: {error}");
            app.hub.end_all_streams();
        }
    }
}
