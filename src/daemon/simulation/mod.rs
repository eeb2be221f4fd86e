//! Throws any order of posts, hooks, crashes and reconnects at the machine.

mod scenes;
mod server;
mod session;
mod world;

use std::time::Duration;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use server::Server;
use session::{Kind, Move};
use world::World;

use crate::api::{Error, NewMessage};
use crate::model::{Seq, Time};
use crate::store::Store;

const WORDS: &str = "words of a message ";

#[derive(Clone, Copy, Debug)]
enum Event {
    Post { from_owner: bool, is_direct: bool, urgent: bool, repeats: usize },
    Session(Move),
    ReadInbox,
    Server { is_lost: bool },
    Stream,
    Harness,
    Settle,
    Lag(u64),
    Wait(u64),
    CutLink,
    KillDaemon,
    KillDaemonBeforeItsReply,
    KillHarness { resumes: bool },
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let (often, rarely) = (|| prop::bool::weighted(0.7), || prop::bool::weighted(0.15));
    let repeats = prop_oneof![8 => Just(1), 1 => Just(300), 1 => Just(2_000)];
    let post = (rarely(), often(), rarely(), repeats)
        .prop_map(|(from_owner, is_direct, urgent, repeats)| Event::Post { from_owner, is_direct, urgent, repeats });
    let moves = prop_oneof![
        2 => rarely().prop_map(|is_blocked| Move::Type { is_blocked }),
        5 => rarely().prop_map(|is_blocked| Move::TakeWake { is_blocked }),
        3 => Just(Move::UseTool),
        3 => Just(Move::Finish),
        1 => Just(Move::Esc),
        1 => Just(Move::Fail),
    ];
    let event = prop_oneof![
        10 => post,
        30 => moves.prop_map(Event::Session),
        1 => Just(Event::ReadInbox),
        12 => rarely().prop_map(|is_lost| Event::Server { is_lost }),
        8 => Just(Event::Stream),
        8 => Just(Event::Harness),
        12 => Just(Event::Settle),
        4 => (1..300u64).prop_map(Event::Lag),
        3 => prop_oneof![4 => 1..6u64, 1 => 60..90u64].prop_map(Event::Wait),
        1 => Just(Event::CutLink),
        1 => Just(Event::KillDaemon),
        1 => Just(Event::KillDaemonBeforeItsReply),
        1 => any::<bool>().prop_map(|resumes| Event::KillHarness { resumes }),
    ];
    prop::collection::vec(event, 1..150)
}

struct Run<'a, 'tx> {
    world: World<'a, 'tx>,
    unreceived: Vec<Seq>,
    /// What a killed process had in its conversation. Nothing proves it there, so it may come again, marked.
    in_doubt: Vec<Seq>,
}

impl Run<'_, '_> {
    fn apply(&mut self, event: Event) {
        let world = &mut self.world;
        match event {
            Event::Post { from_owner, is_direct, urgent, repeats } => {
                let to = is_direct.then(|| vec![world.server.seat.agent.to_string()]);
                let draft = NewMessage { body: WORDS.repeat(repeats), to, urgent, ..NewMessage::default() };
                self.unreceived.push(world.server.post(from_owner, draft));
            }
            Event::Session(next) => world.session.play(next),
            Event::ReadInbox if !world.session.is_idle() && world.session.is_ready() => {
                // A command is a tool call, which the model has asked for.
                world.session.play(Move::UseTool);
                world.settle();
                let read = world.server.read_inbox();
                world.session.shown.extend(read.iter().map(|message| (message.seq, message.redelivered)));
                world.session.answered.extend(read.iter().map(|message| message.seq));
            }
            Event::ReadInbox => {}
            Event::Server { is_lost } => drop(world.work_on_server(is_lost)),
            Event::Stream => drop(world.work_on_stream()),
            Event::Harness => drop(world.work_on_harness()),
            Event::Settle => world.settle(),
            Event::Lag(millis) => world.lag(Duration::from_millis(millis)),
            Event::Wait(seconds) => world.wait(Duration::from_secs(seconds)),
            Event::CutLink => world.cut_link(),
            Event::KillDaemon => world.restart_daemon(),
            Event::KillDaemonBeforeItsReply => world.is_doomed = true,
            Event::KillHarness { resumes } => {
                self.in_doubt.extend(world.session.shown.iter().map(|(seq, _)| seq));
                world.kill_harness(resumes);
            }
        }
        world.run_hooks();
    }

    fn check(&mut self) -> Result<(), String> {
        let World { server, session, past, journal, .. } = &mut self.world;
        for (index, (seq, is_marked)) in session.shown.iter().enumerate() {
            let is_repeat = session.shown[..index].iter().any(|(earlier, _)| earlier == seq);
            if is_repeat && !(*is_marked && self.in_doubt.contains(seq)) {
                return Err(format!("#{seq} reached one conversation twice"));
            }
        }
        for seq in self.unreceived.extract_if(.., |seq| server.is_received(*seq)) {
            if !past.iter().chain([&*session]).any(|conversation| conversation.answered.contains(&seq)) {
                return Err(format!("#{seq} counts as received, and no model has answered it"));
            }
        }
        match journal.values().find(|line| line.contains(WORDS)) {
            Some(line) => Err(format!("the journal holds a body: {line}")),
            None => Ok(()),
        }
    }
}

fn in_world(kind: Kind, play: impl FnOnce(World) -> Result<(), String> + Clone + Send + 'static) -> Result<(), Error> {
    let folder = tempfile::tempdir().map_err(Error::internal)?;
    let store = Store::open(&crate::store::Location::Sqlite(folder.path().join("aboard.db")), |_| {})?;
    store.write_and_wait(move |tx| {
        play(World::new(Server::new(tx, Time(1_800_000_000_000)), kind)).map_err(Error::internal)
    })
}

fn simulate(world: World, events: Vec<Event>) -> Result<(), String> {
    let mut run = Run { world, unreceived: Vec::new(), in_doubt: Vec::new() };
    for event in events {
        run.apply(event);
        run.check()?;
    }
    // From here on nothing goes wrong and nobody types. Quiet messages ride with the owner's.
    for round in 0..100 {
        if round % 10 == 5 {
            run.apply(Event::Post { from_owner: true, is_direct: true, urgent: false, repeats: 1 });
        }
        [Event::Wait(2), Event::Session(Move::Finish), Event::Settle].into_iter().for_each(|event| run.apply(event));
        run.check()?;
        if run.unreceived.is_empty() {
            return Ok(());
        }
    }
    Err(format!("{:?} never arrived", run.unreceived))
}

proptest! {
    // `make soak` runs many more, through PROPTEST_CASES.
    #![proptest_config(ProptestConfig {
        cases: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_is_lost_and_nothing_reaches_a_conversation_twice(
        kind in prop::sample::select(&[Kind::Claude, Kind::Codex, Kind::Omp]),
        events in events(),
    ) {
        prop_assert_eq!(in_world(kind, move |world| simulate(world, events)), Ok(()));
    }
}
