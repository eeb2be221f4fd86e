//! The real services on a real database, all in one transaction so that nothing waits for the disk.

use std::cell::RefCell;
use std::sync::Arc;

use crate::api::*;
use crate::control::SessionKey;
use crate::daemon::machine::{Job, Outcome};
use crate::home::credentials::{SeatRef, local};
use crate::model::wake::ReceiptState;
use crate::model::{Name, Seq, Time};
use crate::service::stream::{Listener, Listeners};
use crate::service::{self, Call, Settings};
use crate::store::Tx;

const KEY: &str = "a key";

pub struct Server<'a, 'tx> {
    tx: &'a mut Tx<'tx>,
    pub now: Time,
    pub seat: SeatRef,
    token: String,
    peer: String,
}

#[derive(Default)]
struct Heard(RefCell<Vec<Update>>);

impl Listeners for Heard {
    fn follows_all(&self, _: Listener) -> bool {
        false
    }

    fn anybody_follows_all(&self) -> bool {
        false
    }

    fn tell(&self, listener: Listener, _: Option<&Name>, update: &Update) {
        if matches!(listener, Listener::Person(_)) {
            self.0.borrow_mut().push(update.clone());
        }
    }
}

impl<'a, 'tx> Server<'a, 'tx> {
    pub fn new(tx: &'a mut Tx<'tx>, now: Time) -> Self {
        service::key::found(tx, &Name::fixed("alex"), &local(), KEY, now).unwrap();
        let seat = SeatRef { server: local(), board: Name::fixed("general"), agent: Name::fixed("worker") };
        let mut server = Server { tx, now, seat, token: String::new(), peer: String::new() };
        let (call, name) = (server.call(KEY), server.seat.board.clone());
        service::board::create(server.tx, &call, NewBoard::called(name)).unwrap();
        (server.token, server.peer) = (server.add_agent("worker"), server.add_agent("peer"));
        server
    }

    fn add_agent(&mut self, name: &'static str) -> String {
        let call = Call { entropy: name.into(), ..self.call(KEY) };
        let new = NewAgent { name: Some(Name::fixed(name)), ..NewAgent::default() };
        let minted = service::agent::create(self.tx, &call, KEY, &self.seat.board, new).unwrap();
        service::key::secret(service::key::TOKEN_PREFIX, KEY, &minted.nonce)
    }

    fn call(&mut self, bearer: &str) -> Call {
        let settings = Arc::new(Settings { host: "localhost".into(), url: None, posts_per_minute: 0 });
        let caller = service::access::authenticate(self.tx, bearer, self.now).unwrap();
        Call { caller, now: self.now, settings, entropy: String::new(), is_borrowed: false }
    }

    pub fn post(&mut self, from_owner: bool, draft: NewMessage) -> Seq {
        let call = self.call(&if from_owner { KEY.to_owned() } else { self.peer.clone() });
        service::post::post(self.tx, &call, &self.seat.board, draft).unwrap()
    }

    pub fn set_paused(&mut self, paused: bool) {
        let (call, change) = (self.call(KEY), BoardChange { paused: Some(paused), ..BoardChange::default() });
        service::board::change(self.tx, &call, &self.seat.board, change).unwrap();
    }

    pub fn sweep(&mut self) {
        service::seat::sweep(self.tx, self.now).unwrap();
    }

    /// As `aboard inbox` does.
    pub fn read_inbox(&mut self) -> Vec<Message> {
        let call = self.call(&self.token.clone());
        let inbox = service::inbox::claim(self.tx, &call, &Claim::default(), "a command").unwrap();
        service::inbox::ack(self.tx, &call, Ack { board: None, seqs: inbox.seqs() }).unwrap();
        inbox.messages
    }

    pub fn is_received(&mut self, seq: Seq) -> bool {
        self.is(seq, ReceiptState::Received)
    }

    pub fn is(&mut self, seq: Seq, state: ReceiptState) -> bool {
        let call = self.call(KEY);
        let receipts = service::message::posted(self.tx, &call, &self.seat.board, seq).unwrap();
        receipts.recipients.iter().any(|it| it.name == self.seat.agent && it.state == state)
    }

    /// What the stream has to say since it was last asked.
    pub fn updates(&mut self) -> Vec<Update> {
        let (heard, changes) = (Heard::default(), std::mem::take(&mut self.tx.changes));
        service::stream::fan_out(self.tx, &changes, &heard, self.now).unwrap();
        heard.0.into_inner()
    }

    /// With `is_lost`, the job is done and its answer never arrives.
    pub fn perform(&mut self, session: &SessionKey, job: Job, is_lost: bool) -> Outcome {
        fn unless<T>(is_lost: bool, result: Result<T>) -> Result<T> {
            if is_lost { Err(Error::new(Code::ServerUnreachable, "The link is cut.", "")) } else { result }
        }
        let (agent, person) = (self.call(&self.token.clone()), self.call(KEY));
        let (tx, session) = (&mut *self.tx, session.to_string());
        match job {
            Job::Take(caller) => Outcome::Taken(caller, service::seat::take(tx, &agent, TakeSeat { session })),
            Job::Fetch => Outcome::Fetched(unless(is_lost, service::seat::state(tx, &agent))),
            Job::Claim(ticket, claim) => {
                Outcome::Claimed(ticket, unless(is_lost, service::inbox::claim(tx, &agent, &claim, &session)))
            }
            Job::Ack(seqs) => {
                let marked = service::inbox::ack(tx, &agent, Ack { board: None, seqs: seqs.clone() });
                Outcome::Acked(unless(is_lost, marked.map(|_| seqs)))
            }
            Job::Release(release) => {
                Outcome::Released(unless(is_lost, service::inbox::release(tx, &agent, release).map(drop)))
            }
            Job::Report(presence) => {
                let noted = service::seat::report(tx, &person, PresenceReport { seats: vec![presence] });
                Outcome::Reported(unless(is_lost, noted.map(|noted| !noted.lost.is_empty())))
            }
        }
    }
}
