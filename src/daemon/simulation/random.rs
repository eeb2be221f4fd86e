//! Any order of posts, task notices, hooks, faults and crashes, over several sessions and seats.
//!
//! The seed is fixed unless `SIMULATION_SEED` gives another, as `make soak` does. `PROPTEST_CASES` sets the count.

use std::time::Duration;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::conversation::{Kind, Move};
use super::in_world;
use super::promises::{WORDS, check_nothing_is_doubled, check_progress};
use super::server::Author;
use super::world::{Outcome, World};
use crate::api::NewMessage;
use crate::home::credentials::SeatRef;
use crate::model::policy::Others;
use crate::model::wake::Mode;
use crate::model::{Name, Seq};

const KINDS: [Kind; 7] =
    [Kind::Claude, Kind::EarlierClaude, Kind::OldestClaude, Kind::Codex, Kind::CodexAlone, Kind::Omp, Kind::Headless];

#[derive(Clone, Copy, Debug)]
enum Event {
    /// On one of the sessions' seats.
    Board(Index, BoardEvent),
    /// In one of the sessions.
    Session(Index, SessionEvent),
    Daemon(DaemonEvent),
}

#[derive(Clone, Copy, Debug)]
enum BoardEvent {
    Post { author: Author, is_direct: bool, urgent: bool, repeats: usize, count: usize },
    AssignTask { is_claimed: bool, notes: usize },
    Retract(Index),
    Pause(bool),
    SetMode(Mode),
    SetOthers(Others),
}

#[derive(Clone, Copy, Debug)]
enum SessionEvent {
    Move(Move),
    ReadInbox,
    /// A permission prompt opens, and is offered to the person.
    Offer {
        is_exact: bool,
    },
    /// The person answers, from elsewhere, one of the prompts that there have ever been.
    Answer {
        which: Index,
        allow: bool,
    },
    LoseNextPush,
    LoseNextEnding,
    /// Its failures say that a limit ends in so many seconds, or from now on say nothing.
    NameLimit(Option<u64>),
    Kill {
        resumes: bool,
    },
}

#[derive(Clone, Copy, Debug)]
enum DaemonEvent {
    Server(Outcome),
    Stream,
    Harness,
    Settle,
    LagMillis(u64),
    WaitSeconds(u64),
    CutStream,
    LoseNextProbe,
    Kill,
    KillBeforeNextReply,
}

fn rarely() -> impl Strategy<Value = bool> {
    prop::bool::weighted(0.15)
}

fn board_events() -> impl Strategy<Value = BoardEvent> {
    let author = prop_oneof![
        2 => Just(Author::Owner),
        5 => Just(Author::OwnersAgent),
        1 => Just(Author::Colleague),
        3 => Just(Author::ColleaguesAgent),
    ];
    // Long bodies, and heaps that are past what a digest and a listing hold.
    let sizes = prop_oneof![48 => Just((1, 1)), 6 => Just((300, 1)), 6 => Just((2_000, 1)), 3 => Just((1, 15)), 1 => Just((1, 210))];
    let post = (author, prop::bool::weighted(0.6), rarely(), sizes).prop_map(
        |(author, is_direct, urgent, (repeats, count))| BoardEvent::Post { author, is_direct, urgent, repeats, count },
    );
    let notes = prop_oneof![4 => 0..3usize, 1 => Just(70)];
    prop_oneof![
        30 => post,
        4 => (any::<bool>(), notes).prop_map(|(is_claimed, notes)| BoardEvent::AssignTask { is_claimed, notes }),
        3 => any::<Index>().prop_map(BoardEvent::Retract),
        2 => prop::bool::weighted(0.3).prop_map(BoardEvent::Pause),
        2 => select(&[Mode::Focused, Mode::Focused, Mode::All, Mode::Humans, Mode::Off]).prop_map(BoardEvent::SetMode),
        2 => select(&[Others::Hold, Others::Wake]).prop_map(BoardEvent::SetOthers),
    ]
}

fn session_events() -> impl Strategy<Value = SessionEvent> {
    let moves = prop_oneof![
        2 => rarely().prop_map(|is_blocked| Move::Type { is_blocked }),
        5 => rarely().prop_map(|is_blocked| Move::TakeWake { is_blocked }),
        1 => Just(Move::TakeWakeWithReport),
        3 => Just(Move::UseTool),
        3 => Just(Move::Finish),
        1 => Just(Move::Esc),
        2 => Just(Move::Fail),
        1 => prop_oneof![Just(Move::AskPermission), Just(Move::FinishAmidWork), any::<bool>().prop_map(Move::OpenDialog)],
    ];
    prop_oneof![
        45 => moves.prop_map(SessionEvent::Move),
        1 => Just(SessionEvent::ReadInbox),
        1 => prop::bool::weighted(0.8).prop_map(|is_exact| SessionEvent::Offer { is_exact }),
        2 => (any::<Index>(), any::<bool>()).prop_map(|(which, allow)| SessionEvent::Answer { which, allow }),
        2 => Just(SessionEvent::LoseNextPush),
        1 => Just(SessionEvent::LoseNextEnding),
        1 => prop::option::of(1..300u64).prop_map(SessionEvent::NameLimit),
        1 => any::<bool>().prop_map(|resumes| SessionEvent::Kill { resumes }),
    ]
}

fn daemon_events() -> impl Strategy<Value = DaemonEvent> {
    let outcome =
        prop_oneof![16 => Just(Outcome::Answered), 3 => Just(Outcome::Failed), 1 => Just(Outcome::Unanswered)];
    prop_oneof![
        12 => outcome.prop_map(DaemonEvent::Server),
        8 => Just(DaemonEvent::Stream),
        8 => Just(DaemonEvent::Harness),
        14 => Just(DaemonEvent::Settle),
        4 => (1..300u64).prop_map(DaemonEvent::LagMillis),
        3 => prop_oneof![4 => 1..6u64, 1 => 60..90u64].prop_map(DaemonEvent::WaitSeconds),
        1 => Just(DaemonEvent::CutStream),
        1 => Just(DaemonEvent::LoseNextProbe),
        1 => Just(DaemonEvent::Kill),
        1 => Just(DaemonEvent::KillBeforeNextReply),
    ]
}

fn events() -> impl Strategy<Value = Vec<Event>> {
    let event = prop_oneof![
        14 => (any::<Index>(), board_events()).prop_map(|(seat, event)| Event::Board(seat, event)),
        38 => (any::<Index>(), session_events()).prop_map(|(session, event)| Event::Session(session, event)),
        48 => daemon_events().prop_map(Event::Daemon),
    ];
    prop::collection::vec(event, 1..200)
}

fn play_on_board(world: &mut World, seat: &SeatRef, event: BoardEvent, posted: &mut Vec<(Name, Seq)>) {
    let server = &mut world.server;
    match event {
        BoardEvent::Post { author, is_direct, urgent, repeats, count } => {
            let to = is_direct.then(|| vec![seat.agent.to_string()]);
            let draft = NewMessage { body: WORDS.repeat(repeats), to, urgent, ..NewMessage::default() };
            posted.extend((0..count).map(|_| (seat.board.clone(), server.post(author, &seat.board, draft.clone()))));
        }
        BoardEvent::AssignTask { is_claimed, notes } => {
            let task = server.assign_task(seat);
            if is_claimed {
                server.claim_task(seat, task);
            }
            (0..notes).for_each(|_| server.note_task(&seat.board, task));
        }
        BoardEvent::Retract(_) if posted.is_empty() => {}
        BoardEvent::Retract(which) => {
            let (board, seq) = which.get(&posted[posted.len().saturating_sub(3)..]);
            server.retract(board, *seq);
        }
        BoardEvent::Pause(paused) => server.set_paused(&seat.board, paused),
        BoardEvent::SetMode(mode) => server.set_mode(seat, mode),
        BoardEvent::SetOthers(others) => server.set_others(others),
    }
}

fn play_in_session(world: &mut World, index: usize, event: SessionEvent) {
    let session = &mut world.sessions[index];
    match event {
        SessionEvent::Move(next) => session.play(next),
        SessionEvent::ReadInbox if session.is_idle() || !session.is_ready() => {}
        SessionEvent::ReadInbox => {
            // A command is a tool call, which the model has asked for.
            session.play(Move::UseTool);
            let seat = session.seats[0].clone();
            world.settle();
            let inbox = world.server.read_inbox(&seat);
            let messages = inbox.messages.iter().map(|message| (message.seq, message.redelivered));
            for (seq, is_marked) in messages.chain(inbox.notices.iter().map(|notice| (notice.seq, true))) {
                world.sessions[index].shown.push(((seat.board.clone(), seq), is_marked));
                world.sessions[index].answered.insert((seat.board.clone(), seq));
            }
        }
        SessionEvent::Offer { .. } if session.is_idle() || !session.is_ready() || session.kind != Kind::Claude => {}
        SessionEvent::Offer { is_exact } => _ = world.offer(index, is_exact, true),
        SessionEvent::Answer { .. } if world.prompts.ids.is_empty() => {}
        SessionEvent::Answer { which, allow } => _ = world.answer(&which.get(&world.prompts.ids).clone(), allow),
        SessionEvent::LoseNextPush => session.loses_next_push = true,
        SessionEvent::LoseNextEnding => session.loses_next_ending = true,
        SessionEvent::NameLimit(seconds) => {
            session.resets_at = seconds.map(|seconds| world.server.now + Duration::from_secs(seconds));
        }
        SessionEvent::Kill { resumes } => {
            world.kill_harness(index);
            if resumes { world.resume(index) } else { world.replace(index) }
        }
    }
}

fn play_in_daemon(world: &mut World, event: DaemonEvent) {
    match event {
        DaemonEvent::Server(outcome) => _ = world.work_on_server(outcome),
        DaemonEvent::Stream => _ = world.work_on_stream(),
        DaemonEvent::Harness => _ = world.work_on_harness(),
        DaemonEvent::Settle => world.settle(),
        DaemonEvent::LagMillis(millis) => world.lag(Duration::from_millis(millis)),
        DaemonEvent::WaitSeconds(seconds) => world.wait(Duration::from_secs(seconds), &[]),
        DaemonEvent::CutStream => world.cut_stream(),
        DaemonEvent::LoseNextProbe => world.loses_next_probe = true,
        DaemonEvent::Kill => world.restart_daemon(),
        DaemonEvent::KillBeforeNextReply => world.dies_before_next_reply = true,
    }
}

fn simulate(world: &mut World, events: Vec<Event>) -> Result<(), String> {
    let seats: Vec<SeatRef> = world.sessions.iter().flat_map(|session| session.seats.clone()).collect();
    let mut posted = Vec::new();
    for event in events {
        match event {
            Event::Board(seat, event) => play_on_board(world, seat.get(&seats), event, &mut posted),
            Event::Session(index, event) => play_in_session(world, index.index(world.sessions.len()), event),
            Event::Daemon(event) => play_in_daemon(world, event),
        }
        // Hooks reach the daemon as they are run.
        while world.run_hook() {}
    }
    world.sessions.iter().try_for_each(check_nothing_is_doubled)?;
    check_progress(world)
}

fn settings() -> ProptestConfig {
    let number = |name: &str| std::env::var(name).ok().map(|text| text.parse::<u32>().expect("a whole number"));
    ProptestConfig {
        cases: number("PROPTEST_CASES").unwrap_or(150),
        rng_seed: RngSeed::Fixed(number("SIMULATION_SEED").unwrap_or(1).into()),
        // In milliseconds. Each try at a smaller case that still stalls plays out the whole time allowed for progress.
        max_shrink_time: 30_000,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(settings())]

    #[test]
    fn what_should_wake_does_and_nothing_is_lost_or_doubled(
        kinds in prop::collection::vec(select(&KINDS), 1..=3),
        events in events(),
    ) {
        prop_assert_eq!(in_world(kinds, move |world| simulate(world, events)), Ok(()));
    }
}
