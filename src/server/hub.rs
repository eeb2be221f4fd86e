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
use crate::store::{Change, FeedEvent};

/// A reader that falls this many updates behind is dropped, and fetches what it missed when it comes back.
const BACKLOG: usize = 2048;
const COMMITS_QUEUED: usize = 8192;

struct Subscriber {
    id: u64,
    bearer: String,
    follow: StreamFilter,
    frames: tokio::sync::mpsc::Sender<Bytes>,
}

impl Subscriber {
    fn follows_all(&self) -> bool {
        self.follow.mail_only != Some(true)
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
    pub fn publish(&self, news: FeedEvent) {
        let FeedEvent::Committed(changes) = news else { return self.table().clear() };
        let is_wanted = !changes.is_empty() && !self.table().is_empty();
        if is_wanted && self.commits.try_send(changes).is_err() {
            self.table().clear();
        }
    }

    pub fn subscribe(&self, listener: Listener, bearer: String, follow: StreamFilter) -> Subscription {
        let (sender, frames) = tokio::sync::mpsc::channel(BACKLOG);
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let mut table = self.table();
        if !self.is_closed.load(Ordering::SeqCst) {
            table.entry(listener).or_default().push(Subscriber { id, bearer, follow, frames: sender });
        }
        Subscription { frames, hub: self.clone(), listener, id }
    }

    pub fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
        self.table().clear();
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
        subscribers.retain(|one| {
            let is_wanted =
                (is_mail || one.follows_all()) && one.follow.board.as_ref().is_none_or(|only| Some(only) == board);
            !is_wanted || one.frames.try_send(frame.clone()).is_ok()
        });
    }
}

pub fn frame(update: &Update) -> Bytes {
    let update = serde_json::to_value(update).unwrap_or_default();
    format!("event: {}\ndata: {}\n\n", update["event"].as_str().unwrap_or_default(), update["data"]).into()
}

/// Runs until the server is gone.
pub fn pump(app: &Weak<App>, commits: &Receiver<Vec<Change>>) {
    while let Ok(mut changes) = commits.recv() {
        let Some(app) = app.upgrade() else { return };
        changes.extend(commits.try_iter().take(64).flatten());
        let fed = app.store.read(|tx| {
            if changes.contains(&Change::Revoked) {
                let bearers: Vec<_> =
                    app.hub.table().values().flatten().map(|one| (one.id, one.bearer.clone())).collect();
                let ended: Vec<_> = bearers
                    .iter()
                    .filter(|(_, bearer)| access::authenticate(tx, bearer, home::now()).is_err())
                    .collect();
                app.hub
                    .table()
                    .values_mut()
                    .for_each(|all| all.retain(|one| ended.iter().all(|(id, _)| *id != one.id)));
            }
            stream::fan_out(tx, &changes, &app.hub, home::now())
        });
        if let Err(error) = fed {
            tracing::error!("the streams were ended, since they could not be fed: {error}");
            app.hub.table().clear();
        }
    }
}
