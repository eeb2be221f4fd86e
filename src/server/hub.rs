//! The open streams, and the thread that feeds them from what was committed.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use axum::body::Bytes;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::App;
use super::backlog::Backlog;
use super::quota::{Counted, Quota};
use crate::api::{MemberId, Result, StreamFilter, Update};
use crate::home;
use crate::model::Name;
use crate::service::access;
use crate::service::stream::{self, Listener, Listeners};
use crate::store::{BoardId, Change, FeedEvent, PersonId, Tx};

const COMMITS_QUEUED: usize = 8192;
/// How many more waiting commits are handled in the same read of the database.
const COMMITS_AT_ONCE: usize = 64;

struct Subscriber {
    id: u64,
    bearer: String,
    only_board: Option<Name>,
    quota: Arc<Quota>,
    backlog: Arc<Backlog>,
}

impl Drop for Subscriber {
    fn drop(&mut self) {
        self.backlog.end();
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Follows {
    All,
    OnlyMail,
}

/// In this order, those who follow all of one board are found without looking at the others.
type Table = BTreeMap<(Follows, Listener), Vec<Subscriber>>;

#[derive(Clone)]
pub struct Hub {
    table: Arc<Mutex<Table>>,
    commits: SyncSender<Vec<Change>>,
    next_id: Arc<AtomicU64>,
    is_closed: Arc<AtomicBool>,
}

/// Server-sent events, ready to write. They end when the subscriber is dropped from the hub.
pub struct Subscription {
    pub frames: Arc<Backlog>,
    hub: Hub,
    place: (Follows, Listener),
    id: u64,
    _counted: Counted,
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let mut table = self.hub.table();
        if let Some(subscribers) = table.get_mut(&self.place) {
            subscribers.retain(|subscriber| subscriber.id != self.id);
            if subscribers.is_empty() {
                table.remove(&self.place);
            }
        }
    }
}

impl Hub {
    pub fn new() -> (Hub, Receiver<Vec<Change>>) {
        let (commits, receiver) = mpsc::sync_channel(COMMITS_QUEUED);
        (Hub { table: Arc::default(), commits, next_id: Arc::default(), is_closed: Arc::default() }, receiver)
    }

    fn table(&self) -> MutexGuard<'_, Table> {
        self.table.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Never makes the writer wait. A stream that would have a gap is ended instead.
    pub fn publish(&self, event: FeedEvent) {
        let FeedEvent::Committed(changes) = event else { return self.end_all_streams() };
        let has_revoked = changes.iter().any(|change| matches!(change, Change::Revoked { .. }));
        let is_wanted = has_revoked || (!changes.is_empty() && !self.table().is_empty());
        if is_wanted && self.commits.try_send(changes).is_err() {
            self.end_all_streams();
        }
    }

    pub fn subscribe(
        &self,
        listener: Listener,
        bearer: String,
        quota: Arc<Quota>,
        filter: StreamFilter,
    ) -> Result<Subscription> {
        let _counted = quota.open_stream()?;
        let frames = Arc::new(Backlog::default());
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let place = (if filter.mail_only == Some(true) { Follows::OnlyMail } else { Follows::All }, listener);
        let subscriber = Subscriber { id, bearer, only_board: filter.board, quota, backlog: frames.clone() };
        let mut table = self.table();
        if !self.is_closed.load(Ordering::SeqCst) {
            table.entry(place).or_default().push(subscriber);
        }
        Ok(Subscription { frames, hub: self.clone(), place, id, _counted })
    }

    /// A stream ends when its subscriber is dropped. Its client then connects again, and fetches what it missed.
    fn end_all_streams(&self) {
        self.table().clear();
    }

    fn end_unauthorized_streams(&self, tx: &mut Tx, of_people: &HashSet<PersonId>) {
        // Copied, so that the table is not locked while the database is read.
        let mut bearers: HashMap<u64, String> = (self.table().values().flatten())
            .filter(|subscriber| of_people.contains(&subscriber.quota.person))
            .map(|subscriber| (subscriber.id, subscriber.bearer.clone()))
            .collect();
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
    fn followers(&self, board: BoardId) -> Vec<Listener> {
        let table = self.table();
        let between = |first, last| table.range((Follows::All, first)..=(Follows::All, last));
        let people = between(Listener::Person(PersonId(0)), Listener::Person(PersonId(i64::MAX)));
        let agents = between(Listener::Agent(board, MemberId(0)), Listener::Agent(board, MemberId(i64::MAX)));
        people.chain(agents).map(|((_, listener), _)| *listener).collect()
    }

    fn tell(&self, listeners: &[Listener], board: Option<&Name>, update: &Update) {
        let is_mail = matches!(update, Update::Mail { .. } | Update::Seat { .. });
        let kinds: &[Follows] = if is_mail { &[Follows::All, Follows::OnlyMail] } else { &[Follows::All] };
        // Made once, and only if somebody wants it.
        let frame = LazyCell::new(|| frame(update));
        let mut table = self.table();
        for listener in listeners {
            for follows in kinds {
                let Some(subscribers) = table.get_mut(&(*follows, *listener)) else { continue };
                subscribers.retain(|subscriber| {
                    let is_wanted = subscriber.only_board.as_ref().is_none_or(|only| Some(only) == board);
                    !is_wanted || subscriber.backlog.push(&frame, &subscriber.quota)
                });
            }
        }
    }
}

/// An update as one server-sent event.
pub fn frame(update: &Update) -> Bytes {
    #[derive(Default, Deserialize)]
    struct Parts<'a> {
        event: &'a str,
        data: Option<&'a RawValue>,
    }
    let json = serde_json::to_string(update).unwrap_or_default();
    let Parts { event, data } = serde_json::from_str(&json).unwrap_or_default();
    ["event: ", event, "\ndata: ", data.map_or("null", RawValue::get), "\n\n"].concat().into()
}

/// Turns commits into updates on the open streams, until the server is gone.
pub fn feed_streams(app: &Weak<App>, commits: &Receiver<Vec<Change>>) {
    while let Ok(mut changes) = commits.recv() {
        let Some(app) = app.upgrade() else { return };
        changes.extend(commits.try_iter().take(COMMITS_AT_ONCE).flatten());
        let fed = app.store.read(|tx| {
            let revoked_of =
                |change: &Change| if let Change::Revoked { person } = change { Some(*person) } else { None };
            let people: HashSet<PersonId> = changes.iter().filter_map(revoked_of).collect();
            if !people.is_empty() {
                app.guesses.forget_working_keys(&people);
                app.hub.end_unauthorized_streams(tx, &people);
            }
            stream::fan_out(tx, &changes, &app.hub, home::now())
        });
        if let Err(error) = fed {
            tracing::error!("the streams were ended, since they could not be fed: {error}");
            app.hub.end_all_streams();
        }
    }
}
