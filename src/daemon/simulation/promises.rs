//! What must hold of the machine. Safety holds at every step. Progress holds once nothing more goes wrong.

use std::collections::BTreeSet;
use std::time::Duration;

use super::conversation::{Conversation, Kind, Move};
use super::world::World;
use crate::control::{Reply, RestartPlan, Trouble};
use crate::daemon::machine::{Effect, HarnessRequest, ServerRequest};
use crate::envelope::{CONTEXT_BYTES, WAKE_BYTES};

/// What every body in a random run is made of.
pub const WORDS: &str = "words of a message ";

/// Longer than the longest deadline, that of a turn which nothing confirms, and the back-offs that a run can reach.
const PROGRESS_WITHIN: Duration = Duration::from_mins(25);
/// A seat may have to be fetched, to renew and release leases, and to restart a turn, whatever mail it has.
const REQUESTS_FOR_EACH_SEAT: usize = 12;
/// A claim, a release of what did not fit, an acknowledgement and a fetch.
const REQUESTS_FOR_EACH_WAKE: usize = 4;

fn require(holds: bool, otherwise: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise()) }
}

/// `everyone` is every conversation so far.
pub fn check_effect<'a>(effect: &Effect, mut everyone: impl Iterator<Item = &'a Conversation>) -> Result<(), String> {
    match effect {
        Effect::Save { line: Some(line), .. } => require(!line.contains(WORDS), || format!("a body is saved: {line}")),
        Effect::Reply { reply: Reply::Refused(error), .. } => Err(format!("a call is refused: {error}")),
        Effect::Reply { reply: Reply::Context(text), .. } => {
            let has_others_words = text.contains("sender=\"other_") || text.contains(" (other_");
            require(!has_others_words, || format!("other people's words get the system's role: {text:.300}"))?;
            require(text.len() <= CONTEXT_BYTES, || format!("a hook's context has {} bytes", text.len()))
        }
        Effect::Reply { reply: Reply::Wake(text), .. }
        | Effect::AskHarness { request: HarnessRequest::Push { text, .. }, .. } => {
            require(text.len() <= WAKE_BYTES, || format!("a wake has {} bytes", text.len()))
        }
        Effect::AskServer { session, seat, request: ServerRequest::Ack(seqs) } => {
            let conversation = everyone.find(|it| it.id == session.id).expect("the session is one of ours");
            let unseen = seqs.iter().find(|seq| !conversation.answered.contains(&(seat.board.clone(), **seq)));
            require(unseen.is_none(), || format!("{unseen:?} counts as received, and no model has answered it"))
        }
        _ => Ok(()),
    }
}

/// A second copy is allowed only where nothing told the daemon of the first, and then it must be marked.
pub fn check_nothing_is_doubled(conversation: &Conversation) -> Result<(), String> {
    let mut seen = BTreeSet::new();
    for (item, is_marked) in &conversation.shown {
        let is_allowed = seen.insert(item) || (*is_marked && conversation.in_doubt.contains(item));
        require(is_allowed, || format!("{item:?} reached {:?} twice", conversation.kind))?;
    }
    Ok(())
}

/// From here on nothing goes wrong, and nobody types or posts: no event comes to a stalled session's rescue.
pub fn check_progress(world: &mut World) -> Result<(), String> {
    world.dies_before_next_reply = false;
    world.loses_next_probe = false;
    for session in &mut world.sessions {
        session.loses_next_push = false;
        session.loses_next_ending = false;
        session.has_dialog_open = false;
    }
    world.settle();
    let requests_before = world.requests;
    let wakes_before = count_wakes(world);
    let seats: usize = world.sessions.iter().map(|session| session.seats.len()).sum();
    let waking_mail =
        world.sessions.iter().flat_map(|it| &it.seats).map(|it| world.server.waking_mail(it).len()).sum::<usize>();

    let deadline = world.server.now + PROGRESS_WITHIN;
    loop {
        world.wait(Duration::from_secs(15), &[Move::Finish]);
        match first_stall(world) {
            None => break,
            Some(stall) if world.server.now > deadline => return Err(stall),
            Some(_) => {}
        }
    }
    // Whatever would go on after the work is done is a loop.
    world.wait(Duration::from_mins(3), &[Move::Finish]);
    world.sessions.iter().try_for_each(check_nothing_is_doubled)?;

    // Each session may also have a restart due, and a wake under way with mail that was since retracted or paused.
    let wakes = count_wakes(world) - wakes_before;
    require(wakes <= waking_mail + 2 * world.sessions.len(), || format!("{wakes} wakes for {waking_mail} messages"))?;
    // A paused queue is offered its wake again and again, each time after a longer wait.
    let futile_wakes = 12 * world.sessions.iter().filter(|session| session.is_queue_paused).count();
    let requests = world.requests - requests_before;
    let allowed = seats * (REQUESTS_FOR_EACH_SEAT + REQUESTS_FOR_EACH_WAKE * (wakes + futile_wakes));
    require(requests <= allowed, || format!("{requests} requests for {wakes} wakes"))
}

fn count_wakes(world: &World) -> usize {
    world.sessions.iter().map(|session| session.wakes_taken.len()).sum()
}

fn first_stall(world: &mut World) -> Option<String> {
    let report = world.report();
    let World { sessions, server, .. } = world;
    for session in sessions.iter() {
        let kind = session.kind;
        let reported = report.sessions.iter().find(|it| it.key.id == session.id);
        let is_reported = |which: fn(&Trouble) -> bool| reported.is_some_and(|it| it.troubles.iter().any(which));
        // Only the person can start a turn in these, so what must hold is that `doctor` tells them to.
        let needs_person = kind == Kind::OldestClaude || session.is_queue_paused;
        let is_person_told = (needs_person
            && is_reported(|it| matches!(it, Trouble::NotWoken(_) | Trouble::ModelFails { .. })))
            || (kind == Kind::CodexAlone && is_reported(|it| matches!(it, Trouble::Dialog { .. })))
            || is_reported(|it| {
                matches!(it, Trouble::ModelFails { restart: RestartPlan::NotOurs | RestartPlan::Held, .. })
            });

        for seat in &session.seats {
            for seq in server.waking_mail(seat) {
                let item = (seat.board.clone(), seq);
                let is_shown = session.shown.iter().any(|(shown, _)| *shown == item);
                let is_settled = session.answered.contains(&item) || (is_shown && session.interrupted.contains(&item));
                if !is_settled && !(is_person_told && (is_shown || needs_person || kind == Kind::CodexAlone)) {
                    return Some(format!("no model answered #{seq} on {} in {kind:?}: {reported:?}", seat.board));
                }
            }
        }
        let may_restart = !needs_person && session.seats.iter().all(|seat| server.allows_wakes(seat));
        if session.awaits_restart && may_restart {
            return Some(format!("the failed turn of {kind:?} was never restarted: {reported:?}"));
        }
    }
    None
}
