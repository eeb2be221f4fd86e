//! No request's cost grows with history that it does not return. Cost is what the database itself counts, not time.

use std::sync::Arc;

use rusqlite::StatementStatus;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::sql::{Dialect, Driver, EachRow, Statement};
use super::{Address, Tx, postgres, search, sqlite};
use crate::api::Result;
use crate::model::task::TaskRef;
use crate::model::{Name, Seq, Time};
use crate::service::gate::{Admits, Admitted, AnyMember};
use crate::service::task::{self, draft, step};
use crate::service::{self, Call, Settings, access, inbox, message, post, record, seat};

const KEY: &str = "key";
/// What a plan may scan: the full-text index, and rows that the statement itself has made.
const NO_TABLES: [&str; 4] = ["VIRTUAL TABLE", "CONSTANT ROW", "SCAN oldest", "SCAN later"];

/// A database that counts the work it does.
trait Metered: Driver {
    fn begin(&mut self);
    /// The work done since `begin`, which is then undone.
    fn undo(&mut self) -> i64;
    /// What the database does by itself, given time.
    fn rest(&mut self);
}

/// Counts the steps of SQLite's virtual machine, and lists the statements that took them.
struct MeteredSqlite {
    connection: rusqlite::Connection,
    steps: i64,
    statements: Vec<String>,
}

impl MeteredSqlite {
    fn open(folder: &tempfile::TempDir) -> MeteredSqlite {
        let connection = sqlite::open_current(&folder.path().join("aboard.db")).unwrap();
        connection.execute_batch("PRAGMA synchronous = OFF").unwrap();
        MeteredSqlite { connection, steps: 0, statements: Vec::new() }
    }
}

impl Driver for MeteredSqlite {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn run(&mut self, statement: &Statement, each_row: EachRow) -> Result<u64> {
        let changed = self.connection.run(statement, each_row)?;
        let prepared = self.connection.prepare_cached(statement.sql)?;
        self.steps += i64::from(prepared.reset_status(StatementStatus::VmStep));
        self.statements.push(statement.sql.to_owned());
        Ok(changed)
    }

    fn run_script(&mut self, sql: &str) -> Result<()> {
        self.connection.run_script(sql)
    }

    fn waive_locks(&mut self) {}
}

impl Metered for MeteredSqlite {
    fn begin(&mut self) {
        self.run_script("BEGIN").unwrap();
        self.steps = 0;
    }

    fn undo(&mut self) -> i64 {
        self.run_script("ROLLBACK").unwrap();
        self.steps
    }

    fn rest(&mut self) {}
}

/// The rows and index entries that scans have read, as PostgreSQL has counted them so far.
const ROWS_READ: &str = "SELECT sum(pg_stat_get_xact_tuples_returned(oid)) FROM pg_class WHERE oid >= 16384";

impl Metered for postgres::Connection {
    fn begin(&mut self) {
        self.script(&format!("BEGIN; SELECT set_config('test.before', ({ROWS_READ})::text, true)")).unwrap();
    }

    fn undo(&mut self) -> i64 {
        let sql = format!("SELECT ({ROWS_READ}) - current_setting('test.before')::bigint; ROLLBACK");
        self.script(&sql).unwrap().unwrap().parse().unwrap()
    }

    fn rest(&mut self) {
        self.script("VACUUM ANALYZE").unwrap();
    }
}

fn from_json<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn general() -> Name {
    Name::fixed("general")
}

fn admitted<A: Admits>(call: &Call) -> Admitted<A> {
    call.clone().admit().unwrap()
}

fn call<A: Admits>(tx: &mut Tx, bearer: &str) -> Admitted<A> {
    let now = Time(1);
    let settings = Arc::new(Settings { host: "localhost".into(), url: None, posts_per_minute: 0 });
    Call {
        caller: access::authenticate(tx, bearer, now).unwrap(),
        now,
        settings,
        entropy: crate::home::nonce(),
        borrower: None,
    }
    .admit()
    .unwrap()
}

/// Makes a board, and gives the tokens of its agents `ann`, `bob` and `cat`.
fn found(tx: &mut Tx) -> [String; 3] {
    service::key::give_founder_key(tx, &Name::fixed("alex"), &Name::fixed("key"), KEY, Time(1)).unwrap();
    let person = call(tx, KEY);
    service::board::create(tx, &person, from_json(json!({"name": "general"}))).unwrap();
    ["ann", "bob", "cat"].map(|name| {
        let person = call(tx, KEY);
        let minted = service::agent::create(tx, &person, KEY, &general(), from_json(json!({"name": name}))).unwrap();
        service::key::derive_secret(service::key::TOKEN_PREFIX, KEY, &minted.nonce)
    })
}

fn say(database: &mut dyn Metered, bearer: &str, draft: Value) -> Seq {
    let mut tx = Tx::new(database);
    let sender = call(&mut tx, bearer);
    let key = service::replay::IdempotencyKey::new(crate::home::nonce(), "post", b"");
    let seq = post::post(&mut tx, &sender, Some(&key), &general(), from_json(draft)).unwrap().message.seq;
    search::apply_pending(&mut tx).unwrap();
    seq
}

/// Questions to `bob`, which he takes and answers.
fn chatter(database: &mut dyn Metered, bob: &str, rounds: usize) {
    for _ in 0..rounds {
        let seq =
            say(database, KEY, json!({"body": "common question 社内の会議", "to": ["@bob"], "expects_reply": true}));
        say(database, bob, json!({"body": "common answer", "reply_to": seq}));
        // Each round also leaves a reaction, an event that the log shows, and two changes of presence.
        let tx = &mut Tx::new(database);
        let seated: Admitted<AnyMember> = call(tx, bob);
        message::react(tx, &seated, &general(), seq, from_json(json!({"emoji": "eyes"}))).unwrap();
        seat::take(tx, &admitted(&seated), from_json(json!({"session": "one"}))).unwrap();
        seat::leave(tx, &admitted(&seated)).unwrap();
        let person: Admitted<AnyMember> = call(tx, KEY);
        let title = from_json(json!({"title": seq.to_string()}));
        service::board::change(tx, &admitted(&person), &general(), title).unwrap();
    }
    database.rest();
}

/// What is measured: a name for it, its caller's key or token, and its work.
type Request = (String, String, Work);
type Work = Box<dyn Fn(&mut Tx, &Admitted<AnyMember>) -> Result<()>>;

fn requests([ann, bob, cat]: &[String; 3], old: Seq) -> Vec<Request> {
    let mut all: Vec<Request> = Vec::new();
    macro_rules! add {
        ($bearer:expr, |$tx:ident, $call:ident| $($request:expr),+) => {$(
            all.push((stringify!($request).into(), $bearer.to_string(), Box::new(move |$tx, $call| $request.map(drop))));
        )+};
    }
    for bearer in [KEY, ann, bob, cat] {
        let pages = json!([{}, {"after": 0}, {"before": old + 1}, {"around": old}, {"from": "cat"}, {"to_me": true},
                           {"thread": old}, {"threads": true}]);
        for mut page in from_json::<Vec<Value>>(pages) {
            page["limit"] = 4.into();
            let name = format!("history {page}");
            let read = move |tx: &mut Tx, call: &Admitted<AnyMember>| {
                message::history(tx, call, &general(), from_json(page.clone())).map(drop)
            };
            all.push((name, bearer.to_owned(), Box::new(read)));
        }
        let pages = json!([{}, {"after": "0"}, {"before": old.to_string()}, {"member": "cat"}, {"member": "bob"},
                           {"since": "2100-01-01T00:00:00Z"}]);
        for mut page in from_json::<Vec<Value>>(pages) {
            page["limit"] = 4.into();
            let name = format!("log {page}");
            let read = move |tx: &mut Tx, call: &Admitted<AnyMember>| {
                service::log::page(tx, call, &general(), from_json(page.clone())).map(drop)
            };
            all.push((name, bearer.to_owned(), Box::new(read)));
        }
    }
    add!(
        KEY,
        |tx, call| service::board::list(tx, call),
        service::agent::list(tx, call, &general()),
        service::bookmark::list(tx, &admitted(call)),
        message::posted(tx, call, &general(), old),
        message::search(tx, call, &general(), from_json(json!({"q": "common", "limit": 4}))),
        message::search(tx, call, &general(), from_json(json!({"q": "common rare"}))),
        message::search(tx, call, &general(), from_json(json!({"q": "questions 社内の", "limit": 4}))),
        message::search(tx, call, &general(), from_json(json!({"q": "会社"}))),
        message::react(tx, call, &general(), old, from_json(json!({"emoji": "tada"}))),
        record::events(tx, call, &general(), from_json(json!({"after": old, "limit": 4}))),
        post::post(tx, call, None, &general(), from_json(json!({"body": "new"}))),
        service::agent::remove(tx, &admitted(call), &general(), &Name::fixed("bob")),
        service::replay::forget_old(tx, call.now),
        seat::sweep(tx, call.now)
    );
    add!(
        bob,
        |tx, call| seat::state(tx, &admitted(call)),
        seat::take(tx, &admitted(call), from_json(json!({"session": "one"}))),
        seat::leave(tx, &admitted(call)),
        inbox::look(tx, call, &from_json(json!({}))),
        inbox::look(tx, call, &from_json(json!({"about": old}))),
        inbox::claim(tx, call, &from_json(json!({})), "holder"),
        inbox::ack(tx, call, from_json(json!({"seqs": [old]}))),
        post::post(tx, call, None, &general(), from_json(json!({"body": "new", "reply_to": old})))
    );
    all
}

fn assert_costs_stay_level(database: &mut dyn Metered) {
    let tokens = found(&mut Tx::new(database));
    let old = say(database, &tokens[2], json!({"body": "common rare"}));
    let requests = requests(&tokens, old);
    let [short, long] = [60, 240].map(|rounds| {
        chatter(database, &tokens[1], rounds);
        costs(database, &requests)
    });
    assert_level(&requests, [short, long]);
    assert_task_costs_stay_level(database, &tokens);
}

fn costs(database: &mut dyn Metered, requests: &[Request]) -> Vec<i64> {
    let cost = |(name, bearer, request): &Request| {
        database.begin();
        let mut tx = Tx::new(database);
        let call = call(&mut tx, bearer);
        request(&mut tx, &call).unwrap_or_else(|error| panic!("{name}: {error}"));
        database.undo()
    };
    requests.iter().map(cost).collect()
}

fn assert_level(requests: &[Request], [short, long]: [Vec<i64>; 2]) {
    assert!(short.iter().all(|cost| *cost > 0), "nothing is counted: {short:?}");
    // Any scan of the 480 messages that were added, or of one side of them, is far more than this.
    let grown = requests.iter().zip(short.iter().zip(&long)).filter(|(_, (short, long))| **long > **short + 100);
    let grown: Vec<_> = grown.map(|((name, ..), costs)| format!("{name}: {costs:?}")).collect();
    assert!(grown.is_empty(), "{grown:#?}");
}

/// Finished, blocked and claimed tasks and those of `bob`, all before the few that are ready for `cat` or anybody.
fn backlog(database: &mut dyn Metered, bob: &str, count: usize) {
    database.begin();
    let tx = &mut Tx::new(database);
    let person = call(tx, KEY);
    let bob = call(tx, bob);
    let new = |tx: &mut Tx, task: Value| draft::create(tx, &person, &general(), from_json(task)).unwrap().task.task;
    let take = |tx: &mut Tx, who: &Admitted<AnyMember>, task, step: Value| {
        drop(step::take(tx, who, &general(), task, from_json(step), Default::default()).unwrap())
    };
    for ready in task::list(tx, &person, &general(), from_json(json!({"ready": true}))).unwrap().slots {
        take(tx, &person, TaskRef(ready.number as u32), json!({"action": "cancel"}));
    }
    // Only the first backlog has a claimed task, since each task in an agent's hands is rightly looked at.
    if task::list(tx, &person, &general(), from_json(json!({"all": true, "limit": 1}))).unwrap().slots.is_empty() {
        let claimed = new(tx, json!({"title": "Claimed"}));
        take(tx, &bob, claimed, json!({"action": "claim"}));
        new(tx, json!({"title": "Blocker", "needs": [claimed]}));
    }
    let blocker = TaskRef(2);
    let newest = from_json(json!({"all": true, "newest": true, "limit": 1}));
    let last_before = task::list(tx, &person, &general(), newest).unwrap().slots[0].number;
    for _ in 0..50 {
        new(tx, json!({"title": "Blocked", "needs": [blocker]}));
        let finished = new(tx, json!({"title": "Finished", "assignees": ["cat"]}));
        take(tx, &person, finished, json!({"action": "cancel"}));
    }
    // The rest are copies of those hundred, which is far quicker.
    for table in ["tasks", "task_needs", "task_hands"] {
        let first = format!("CREATE TEMP TABLE hundred AS SELECT * FROM {table} WHERE number > {last_before}");
        let again = ["UPDATE hundred SET number = number + 100", &format!("INSERT INTO {table} SELECT * FROM hundred")];
        let steps = [&[&*first], &again.repeat(count / 100 - 1)[..], &["DROP TABLE hundred"]].concat();
        for sql in steps {
            tx.execute(sql, &[]).unwrap();
        }
    }
    for assignees in [json!([]), json!([]), json!(["cat"])] {
        new(tx, json!({"title": "Ready", "assignees": assignees}));
    }
    tx.execute("COMMIT", &[]).unwrap();
    database.rest();
}

fn assert_task_costs_stay_level(database: &mut dyn Metered, [ann, bob, cat]: &[String; 3]) {
    let list = |filter: Value| {
        move |tx: &mut Tx, call: &Admitted<AnyMember>| {
            task::list(tx, call, &general(), from_json(filter.clone())).map(drop)
        }
    };
    let request = |name: &str, bearer: &str, run: Work| (name.to_owned(), bearer.to_owned(), run);
    let requests = [
        request(
            "a task's log",
            ann,
            Box::new(|tx, call| service::log::page(tx, call, &general(), from_json(json!({"task": "T-1"}))).map(drop)),
        ),
        request("ready", ann, Box::new(list(json!({"ready": true})))),
        request("mine", cat, Box::new(list(json!({"mine": true})))),
        request("a page", KEY, Box::new(list(json!({"limit": 4})))),
        request("next", ann, Box::new(|tx, call| step::next(tx, call, &general()).map(drop))),
        request(
            "new",
            KEY,
            Box::new(|tx, call| draft::create(tx, call, &general(), from_json(json!({"title": "x"}))).map(drop)),
        ),
        request(
            "show",
            KEY,
            Box::new(|tx, call| task::show(tx, call, &general(), TaskRef(1), from_json(json!({}))).map(drop)),
        ),
        request("seat", bob, Box::new(|tx, call| seat::state(tx, &admitted(call)).map(drop))),
        request("attention", KEY, Box::new(|tx, call| service::attention::list(tx, &admitted(call)).map(drop))),
    ];
    let costs = [200, 10_000].map(|count| {
        backlog(database, bob, count);
        costs(database, &requests)
    });
    assert_level(&requests, costs);
}

#[test]
fn costs_stay_level_on_sqlite() {
    let folder = tempfile::tempdir().unwrap();
    assert_costs_stay_level(&mut MeteredSqlite::open(&folder));
}

#[test]
fn a_post_takes_a_fixed_number_of_statements_and_no_more_work_on_a_large_board() {
    let folder = tempfile::tempdir().unwrap();
    let database = &mut MeteredSqlite::open(&folder);
    let [ann, ..] = found(&mut Tx::new(database));
    let cost = |database: &mut MeteredSqlite| {
        database.steps = 0;
        database.statements.clear();
        say(database, &ann, json!({"body": "new", "to": ["@bob"]}));
        (database.statements.len(), database.steps)
    };
    cost(database);
    let small = cost(database);
    assert_eq!(small.0, 12, "{:#?}", database.statements);
    for _ in 0..100 {
        let tx = &mut Tx::new(database);
        let person = call(tx, KEY);
        service::agent::create(tx, &person, KEY, &general(), from_json(json!({}))).unwrap();
    }
    assert_eq!(cost(database), small);
}

#[test]
fn no_everyday_statement_scans_a_table() {
    let folder = tempfile::tempdir().unwrap();
    let database = &mut MeteredSqlite::open(&folder);
    let tokens = found(&mut Tx::new(database));
    let old = say(database, &tokens[2], json!({"body": "common rare"}));
    database.statements.clear();
    chatter(database, &tokens[1], 1);
    costs(database, &requests(&tokens, old));
    let mut steps = 0;
    let mut scans = Vec::new();
    for sql in database.statements.iter().collect::<std::collections::BTreeSet<_>>() {
        let mut plan = database.connection.prepare(&format!("EXPLAIN QUERY PLAN {sql}")).unwrap();
        for step in plan.raw_query().mapped(|row| row.get::<_, String>("detail")).map(Result::unwrap) {
            steps += 1;
            if step.starts_with("SCAN") && !NO_TABLES.iter().any(|it| step.contains(it)) {
                scans.push(format!("{step}: {sql}"));
            }
        }
    }
    assert!(steps > 50 && scans.is_empty(), "of {steps} steps: {scans:#?}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn costs_stay_level_on_postgresql() {
    let sockets = std::env::var("ABOARD_TEST_POSTGRES").expect("this test runs under scripts/with-postgres");
    let address =
        |name| Address::parse(&format!("postgres://aboard@/{name}?host={sockets}"), &Default::default()).unwrap();
    postgres::Connection::open(&address("postgres")).unwrap().script("CREATE DATABASE costs").unwrap();
    let mut connection = postgres::Connection::open(&address("costs")).unwrap();
    postgres::bring_up_to_date(&mut connection).unwrap();
    assert_costs_stay_level(&mut connection);
}
