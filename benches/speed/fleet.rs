//! A team server with boards, seats and open streams, and the check that each stream heard every post once, in order.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::caller::Caller;
use crate::figures::ms_since;
use crate::machine::{Machine, until};
use crate::postgres::Database;
use crate::pretend;
use crate::team::server::TeamServer;

const SEATS_ON_A_BOARD: usize = 25;
const BOARDS_OF_A_PERSON: usize = 40;
/// One machine's seats share a heartbeat and a stream.
const SEATS_ON_A_MACHINE: usize = 10;
const HEARTBEAT: Duration = Duration::from_secs(20);
/// A run at a set rate has this many requests under way at most.
const PACERS: usize = 32;
/// The threads that send heartbeats during such a run.
const REPORTERS: usize = 4;

pub struct Fleet {
    pub servers: Vec<TeamServer>,
    pub boards: Vec<Board>,
    /// The people's keys. The first is the admin's.
    pub keys: Vec<String>,
    began: Instant,
    next_heartbeat: AtomicUsize,
    /// Whether seats are changing hands, so that a heartbeat may lose some.
    pub is_churning: AtomicBool,
    pub storage: (Machine, Option<Database>),
}

pub struct Board {
    number: usize,
    pub path: String,
    /// The last seat posts to the first. The first few seats each have a stream open.
    pub seats: Vec<Seat>,
    posted: Mutex<Vec<u64>>,
    /// What each stream has heard.
    heard: Vec<Arc<Mutex<Vec<Arrival>>>>,
}

/// A post's number, and how many milliseconds it took.
type Arrival = (u64, f64);

pub struct Seat {
    pub token: String,
    heartbeat: Value,
}

#[derive(Deserialize)]
struct Heard {
    seq: u64,
    body: String,
}

impl Fleet {
    pub fn on_sqlite(seats: usize) -> Fleet {
        let machine = pretend::machine();
        Fleet::of(vec![TeamServer::start(&machine)], (machine, None), seats)
    }

    pub fn on_postgres(seats: usize, replicas: usize) -> Fleet {
        let machine = pretend::machine();
        let database = Database::create();
        let start = |_| TeamServer::start_with(&machine, false, &["--database", &database.url]);
        Fleet::of((0..replicas).map(start).collect(), (machine, Some(database)), seats)
    }

    fn of(servers: Vec<TeamServer>, storage: (Machine, Option<Database>), seats: usize) -> Fleet {
        let people = seats.div_ceil(SEATS_ON_A_BOARD * BOARDS_OF_A_PERSON);
        let mut keys = vec![servers[0].admin_key()];
        keys.extend((1..people).map(|number| servers[0].add_person(&format!("p{number}"))));
        let began = Instant::now();
        let next_heartbeat = AtomicUsize::new(0);
        let mut fleet =
            Fleet { servers, boards: Vec::new(), keys, began, next_heartbeat, is_churning: false.into(), storage };
        let boards = Mutex::new(Vec::new());
        fleet.in_parallel(16, |worker, caller| {
            for number in (worker..seats / SEATS_ON_A_BOARD).step_by(16) {
                let board = fleet.create_board(caller, number);
                boards.lock().unwrap().push(board);
            }
        });
        fleet.boards = boards.into_inner().unwrap();
        fleet.boards.sort_by_key(|board| board.number);
        for number in 0..seats / SEATS_ON_A_MACHINE {
            fleet.listen(number);
        }
        fleet
    }

    fn create_board(&self, caller: &Caller, number: usize) -> Board {
        let owner = &self.keys[number / BOARDS_OF_A_PERSON];
        caller.call(owner, "POST", "/v1/boards", json!({"name": format!("b{number}")}));
        let path = format!("/v1/boards/b{number}");
        let seat = |place| {
            let made = caller.call(owner, "POST", &format!("{path}/agents"), json!({"name": format!("a{place}")}));
            let token = made["token"].as_str().unwrap().to_owned();
            let state = caller.call(&token, "PUT", "/v1/me/seat", json!({"session": format!("{number}-{place}")}));
            let heartbeat =
                json!({"agent": state["agent"]["id"], "generation": state["generation"], "presence": "working"});
            Seat { token, heartbeat }
        };
        Board {
            number,
            seats: (0..SEATS_ON_A_BOARD).map(seat).collect(),
            path,
            posted: Mutex::default(),
            heard: Vec::new(),
        }
    }

    /// Opens one more stream, and records what it hears on a thread that ends with the server.
    fn listen(&mut self, number: usize) {
        let count = self.boards.len();
        let began = self.began;
        let heard = Arc::<Mutex<Vec<_>>>::default();
        let caller = self.caller(number / count);
        let board = &mut self.boards[number % count];
        let mut lines = caller.stream(&board.seats[board.heard.len()].token);
        board.heard.push(heard.clone());
        thread::spawn(move || {
            while let Some(line) = lines.by_ref().skip_while(|line| line != "event: message").nth(1) {
                let Heard { seq, body } = serde_json::from_str(&line["data: ".len()..]).unwrap();
                let due: f64 = body.split(' ').next().unwrap().parse().unwrap();
                heard.lock().unwrap().push((seq, ms_since(began) - due));
            }
        });
    }

    pub fn caller(&self, number: usize) -> Caller {
        Caller::new(&self.servers[number % self.servers.len()].url)
    }

    pub fn any_board(&self) -> &Board {
        &self.boards[fastrand::usize(..self.boards.len())]
    }

    fn in_parallel(&self, workers: usize, work: impl Fn(usize, &Caller) + Sync) {
        thread::scope(|threads| {
            for worker in 0..workers {
                let work = &work;
                threads.spawn(move || work(worker, &self.caller(worker)));
            }
        });
    }

    /// A post is timed from when it was due, so that a server that stalls is charged for those that wait.
    fn post(&self, caller: &Caller, due: Instant) {
        let board = self.any_board();
        let due = (due - self.began).as_secs_f64() * 1000.0;
        let message =
            json!({"body": format!("{due:.3} {}", "the build is green on main again ".repeat(6)), "to": ["@a0"]});
        let sender = &board.seats[SEATS_ON_A_BOARD - 1].token;
        let posted = caller.call(sender, "POST", &format!("{}/messages", board.path), message);
        board.posted.lock().unwrap().push(posted["message"]["seq"].as_u64().unwrap());
    }

    /// Posts a second, counted until the last has reached its streams.
    pub fn flood(&self, writers: usize, span: Duration) -> f64 {
        let began = Instant::now();
        self.in_parallel(writers, |_, caller| {
            while began.elapsed() < span {
                self.post(caller, Instant::now());
            }
        });
        let posts: usize = self.boards.iter().map(|board| board.posted.lock().unwrap().len()).sum();
        self.wait_for_streams();
        posts as f64 / began.elapsed().as_secs_f64()
    }

    /// Posts at a set rate while the seats report. Gives the milliseconds from each post to each of its streams.
    pub fn pace(&self, per_second: u32, span: Duration) -> Vec<f64> {
        let began = Instant::now();
        let seats: Vec<&Value> =
            self.boards.iter().flat_map(|board| &board.seats).map(|seat| &seat.heartbeat).collect();
        let machines: Vec<_> = seats.chunks(SEATS_ON_A_MACHINE).collect();
        // Calls `act` at every `stride`th multiple of `gap`. A worker that falls a whole `span` behind gives up.
        let on_schedule = |gap: Duration, first: usize, stride: usize, act: &dyn Fn(Instant)| {
            for number in (first as u32..).step_by(stride) {
                let due = began + gap * number;
                if due >= began + span || Instant::now() >= began + span * 2 {
                    break;
                }
                thread::sleep(due.saturating_duration_since(Instant::now()));
                act(due);
            }
        };
        self.in_parallel(PACERS + REPORTERS, |worker, caller| match worker.checked_sub(PACERS) {
            None => on_schedule(Duration::from_secs(1) / per_second, worker, PACERS, &|due| self.post(caller, due)),
            Some(reporter) => on_schedule(HEARTBEAT / machines.len() as u32, reporter, REPORTERS, &|_| {
                let machine = self.next_heartbeat.fetch_add(1, Ordering::Relaxed) % machines.len();
                let owner = &self.keys[machine * SEATS_ON_A_MACHINE / SEATS_ON_A_BOARD / BOARDS_OF_A_PERSON];
                let noted = caller.call(owner, "POST", "/v1/presence", json!({"seats": machines[machine]}));
                assert!(self.is_churning.load(Ordering::Relaxed) || noted["lost"] == json!([]), "{noted}");
            }),
        });
        self.wait_for_streams()
    }

    /// Checks that each stream has heard every post so far, and gives the milliseconds that each took.
    fn wait_for_streams(&self) -> Vec<f64> {
        let mut delays = Vec::new();
        for board in &self.boards {
            let mut posted = std::mem::take(&mut *board.posted.lock().unwrap());
            posted.sort_unstable();
            for heard in &board.heard {
                until("a stream to hear every post", || heard.lock().unwrap().len() >= posted.len());
                let (numbers, took): (Vec<u64>, Vec<f64>) = heard.lock().unwrap().drain(..).unzip();
                assert!(numbers == posted, "a stream of {} lost, doubled or reordered a post", board.path);
                delays.extend(took);
            }
        }
        delays
    }
}
