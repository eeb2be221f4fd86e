//! The real services on a real database, all in one transaction so that nothing waits for the disk.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api::*;
use crate::control::SessionKey;
use crate::daemon::machine::{ServerAnswer, ServerRequest};
use crate::home::credentials::{SeatRef, local};
use crate::model::chain::sha256;
use crate::model::policy::{Others, PersonRole};
use crate::model::task::TaskRef;
use crate::model::wake::{Mode, ReceiptState, Weight};
use crate::model::{Name, Seq, Time};
use crate::service::gate::{Admits, Admitted, AgentOnly, AnyMember};
use crate::service::stream::{Listener, Listeners};
use crate::service::{self, Call, Settings};
use crate::store::board::Lock;
use crate::store::inbox::UnreadOrder;
use crate::store::{self, Tx};

const OWNERS_KEY: &str = "the owner's key";
const COLLEAGUES_KEY: &str = "a colleague's key";
const BOARDS: [&str; 2] = ["general", "docs"];
/// More than any run leaves unread.
const EVERYTHING: u32 = 100_000;

/// Who posts, as the simulated sessions' agents see them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Author {
    Owner,
    OwnersAgent,
    Colleague,
    ColleaguesAgent,
}

pub struct Server<'a, 'tx> {
    tx: &'a mut Tx<'tx>,
    pub now: Time,
    tokens: BTreeMap<SeatRef, String>,
    /// Stands in for each call's random text.
    calls: u64,
}

#[derive(Default)]
struct Heard(RefCell<Vec<Update>>);

impl Listeners for Heard {
    fn followers(&self, _: crate::store::BoardId) -> Vec<Listener> {
        Vec::new()
    }

    fn tell(&self, listeners: &[Listener], _: Option<&Name>, update: &Update) {
        if listeners.iter().any(|listener| matches!(listener, Listener::Person(_))) {
            self.0.borrow_mut().push(update.clone());
        }
    }
}

pub fn seat(board: &str, agent: &str) -> SeatRef {
    SeatRef { server: local(), board: Name::parse(board).unwrap(), agent: Name::parse(agent).unwrap() }
}

fn of<T: DeserializeOwned>(request: Value) -> T {
    serde_json::from_value(request).unwrap()
}

impl<'a, 'tx> Server<'a, 'tx> {
    /// Two boards. Each has the owner with an agent `peer`, and a colleague with an agent `guest`.
    pub fn new(tx: &'a mut Tx<'tx>, now: Time) -> Self {
        service::key::give_founder_key(tx, &Name::fixed("alex"), &local(), OWNERS_KEY, now).unwrap();
        let colleague = store::person::insert(tx, &Name::fixed("sam"), PersonRole::Member, now).unwrap().unwrap();
        let key = Key { name: local(), created_at: now, expires_at: None, made_with: None, secret: None };
        store::key::insert_key(tx, colleague.id, &key, &sha256(COLLEAGUES_KEY), None).unwrap();

        let mut server = Server { tx, now, tokens: BTreeMap::new(), calls: 0 };
        for board in BOARDS {
            let owner = server.call(OWNERS_KEY);
            service::board::create(server.tx, &owner, NewBoard::called(Name::fixed(board))).unwrap();
            service::membership::set(server.tx, &owner, &Name::fixed(board), &colleague.handle, of(json!({}))).unwrap();
            server.add_agent(&seat(board, "peer"));
            server.add_agent_of(COLLEAGUES_KEY, &seat(board, "guest"));
        }
        server
    }

    pub fn add_agent(&mut self, seat: &SeatRef) {
        self.add_agent_of(OWNERS_KEY, seat);
    }

    fn add_agent_of(&mut self, key: &str, seat: &SeatRef) {
        let call = self.call(key);
        let new = NewAgent { name: Some(seat.agent.clone()), ..NewAgent::default() };
        let minted = service::agent::create(self.tx, &call, key, &seat.board, new).unwrap();
        self.tokens.insert(seat.clone(), service::key::derive_secret(service::key::TOKEN_PREFIX, key, &minted.nonce));
    }

    fn call<A: Admits>(&mut self, bearer: &str) -> Admitted<A> {
        let settings = Arc::new(Settings { host: "localhost".into(), url: None, posts_per_minute: 0 });
        let caller = service::access::authenticate(self.tx, bearer, self.now).unwrap();
        self.calls += 1;
        Call { caller, now: self.now, settings, entropy: self.calls.to_string(), borrower: None }.admit().unwrap()
    }

    fn call_as<A: Admits>(&mut self, seat: &SeatRef) -> Admitted<A> {
        self.call(&self.tokens[seat].clone())
    }

    fn call_by(&mut self, author: Author, board: &Name) -> Admitted<AnyMember> {
        match author {
            Author::Owner => self.call(OWNERS_KEY),
            Author::Colleague => self.call(COLLEAGUES_KEY),
            Author::OwnersAgent => self.call_as(&seat(board, "peer")),
            Author::ColleaguesAgent => self.call_as(&seat(board, "guest")),
        }
    }

    // What people and other agents do.

    pub fn post(&mut self, author: Author, board: &Name, draft: NewMessage) -> Seq {
        let call = self.call_by(author, board);
        service::post::post(self.tx, &call, None, board, draft).unwrap().message.seq
    }

    pub fn retract(&mut self, board: &Name, seq: Seq) {
        let call = self.call(OWNERS_KEY);
        service::retraction::retract(self.tx, &call, board, seq).unwrap();
    }

    /// The owner's list.
    pub fn attention(&mut self) -> Vec<AttentionItem> {
        let call = self.call(OWNERS_KEY);
        service::attention::list(self.tx, &call).unwrap().items
    }

    /// False if the server refuses it.
    pub fn answer_request(&mut self, id: &str, allow: bool) -> bool {
        let call = self.call(OWNERS_KEY);
        service::permission::answer(self.tx, &call, id, NewVerdict { allow, reason: None, on_its_machine: false })
            .is_ok()
    }

    pub fn assign_task(&mut self, seat: &SeatRef) -> TaskRef {
        let call = self.call(OWNERS_KEY);
        let new = of(json!({"title": "Some work", "assignees": [seat.agent]}));
        service::task::draft::create(self.tx, &call, &seat.board, new).unwrap().task.task
    }

    pub fn claim_task(&mut self, seat: &SeatRef, task: TaskRef) {
        let call = self.call_as(seat);
        service::task::step::take(self.tx, &call, &seat.board, task, TaskStep::Claim {}, StepCondition::default())
            .unwrap();
    }

    pub fn note_task(&mut self, board: &Name, task: TaskRef) {
        let call = self.call(OWNERS_KEY);
        service::task::step::take(
            self.tx,
            &call,
            board,
            task,
            TaskStep::Note { text: "A note".into() },
            StepCondition::default(),
        )
        .unwrap();
    }

    pub fn set_paused(&mut self, board: &Name, paused: bool) {
        let call = self.call(OWNERS_KEY);
        service::board::change(self.tx, &call, board, of(json!({"paused": paused}))).unwrap();
    }

    pub fn set_mode(&mut self, seat: &SeatRef, mode: Mode) {
        let call = self.call(OWNERS_KEY);
        service::agent::change(self.tx, &call, &seat.board, &seat.agent, of(json!({"mode": mode}))).unwrap();
    }

    pub fn set_others(&mut self, others: Others) {
        let call = self.call(OWNERS_KEY);
        service::key::change_me(self.tx, &call, of(json!({"others": others}))).unwrap();
    }

    pub fn sweep(&mut self) {
        service::seat::sweep(self.tx, self.now).unwrap();
    }

    /// As `aboard inbox` does.
    pub fn read_inbox(&mut self, seat: &SeatRef) -> Inbox {
        let call = self.call_as(seat);
        let inbox = service::inbox::claim(self.tx, &call, &Claim::default(), "a command").unwrap();
        service::inbox::ack(self.tx, &call, Ack { board: None, seqs: inbox.seqs() }).unwrap();
        inbox
    }

    // What is so.

    pub fn receipt(&mut self, seat: &SeatRef, seq: Seq) -> Option<ReceiptState> {
        let call = self.call(OWNERS_KEY);
        let posted = service::message::posted(self.tx, &call, &seat.board, seq).unwrap();
        posted.recipients.iter().find(|it| it.name == seat.agent).map(|it| it.state)
    }

    pub fn allows_wakes(&mut self, seat: &SeatRef) -> bool {
        let place = self.place(seat);
        !place.board.paused && place.me.mode != Mode::Off
    }

    /// The unread mail that should wake this seat. It is worked out afresh, and not by the listing that a daemon gets.
    pub fn waking_mail(&mut self, seat: &SeatRef) -> Vec<Seq> {
        let service::access::BoardAccess { board, me } = self.place(seat);
        let mut unread = store::inbox::leased(self.tx, me.id, EVERYTHING, self.now).unwrap();
        for weight in [Weight::Person, Weight::Concerns, Weight::Ambient] {
            if me.mode.wakes_for(weight) {
                unread.extend(
                    store::inbox::unread(self.tx, &me, weight, UnreadOrder::Oldest, EVERYTHING, self.now).unwrap(),
                );
            }
        }
        unread.retain(|delivery| {
            let is_held_back = delivery.origin.as_ref().is_some_and(|from| me.holds_back(from.kind, from.person));
            !board.paused && me.mode.wakes_for(delivery.weight) && !delivery.is_quiet && !is_held_back
        });
        unread.iter().map(|delivery| delivery.seq).collect()
    }

    fn place(&mut self, seat: &SeatRef) -> service::access::BoardAccess {
        let board = store::board::by_name(self.tx, &seat.board, Lock::None).unwrap().unwrap();
        let me = store::agent::by_name(self.tx, board.id, &seat.agent).unwrap().unwrap();
        service::access::BoardAccess { board, me }
    }

    // What the daemon sees.

    /// What the stream has to say since it was last asked.
    pub fn updates(&mut self) -> Vec<Update> {
        let heard = Heard::default();
        let changes = std::mem::take(&mut self.tx.changes);
        service::stream::fan_out(self.tx, &changes, &heard, self.now).unwrap();
        heard.0.into_inner()
    }

    /// With `fails`, the request takes effect and the daemon gets an error in place of its answer.
    pub fn perform(
        &mut self,
        session: &SessionKey,
        seat: &SeatRef,
        request: ServerRequest,
        fails: bool,
    ) -> ServerAnswer {
        fn unless<T>(fails: bool, result: Result<T>) -> Result<T> {
            if fails { Err(Error::new(Code::ServerUnreachable, "The link is cut.", "")) } else { result }
        }
        let agent: Admitted<AgentOnly> = self.call_as(seat);
        let member = agent.clone().admit().unwrap();
        let session = session.to_string();
        match request {
            ServerRequest::Take(call) => {
                ServerAnswer::Taken(call, service::seat::take(self.tx, &agent, TakeSeat { session }))
            }
            ServerRequest::Fetch(id) => ServerAnswer::Fetched(id, unless(fails, service::seat::state(self.tx, &agent))),
            ServerRequest::Claim(id, claim) => {
                ServerAnswer::Claimed(id, unless(fails, service::inbox::claim(self.tx, &member, &claim, &session)))
            }
            ServerRequest::Ack(seqs) => {
                let marked = service::inbox::ack(self.tx, &member, Ack { board: None, seqs: seqs.clone() });
                ServerAnswer::Acked(unless(fails, marked.map(|_| seqs)))
            }
            ServerRequest::Release(release) => {
                ServerAnswer::Released(unless(fails, service::inbox::release(self.tx, &member, release).map(drop)))
            }
            ServerRequest::Report(presence) => {
                let person = self.call(OWNERS_KEY);
                let noted = service::seat::report(self.tx, &person, PresenceReport { seats: vec![presence] });
                ServerAnswer::Reported(unless(fails, noted.map(|noted| !noted.lost.is_empty())))
            }
        }
    }
}
