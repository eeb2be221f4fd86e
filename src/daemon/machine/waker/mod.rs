//! The ways to start a turn in a session, behind one interface, [`Waker`].
//!
//! A waker is given a text and gets it to the harness. It knows nothing of seats, mail or receipts.

mod parked_hook;
mod push;
mod rewake_hook;
mod turn_end;

use std::ops::{Deref, DerefMut};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use self::parked_hook::ParkedHook;
use self::push::Push;
use self::rewake_hook::RewakeHook;
use self::turn_end::TurnEndAnswer;
use super::io::{CallId, HookCall};
use super::outbox::{Handover, Route};
use super::step::Step;
use crate::control::{Hook, Opening, Park, Reply, Signal};
use crate::harness::{self, WakeMethod};
use crate::model::{Name, Time};

pub trait Waker {
    fn profile(&self) -> Profile;

    /// A wake that has started no turn after the session has been idle for this long is taken to be lost.
    /// `harness_says_idle` is false if only its hooks do.
    fn start_timeout(&self, harness_says_idle: bool) -> Duration;

    /// Whether [`Waker::send`] would succeed now.
    fn is_ready(&self, now: Time) -> bool;

    /// Does what it can to become ready, for a wake that is waiting.
    fn get_ready(&mut self, _step: &mut Step) {}

    /// None if it is not ready.
    fn send(&mut self, text: String, step: &mut Step) -> Option<Handover>;

    /// Gives the harness another reason to start a turn for a wake that it holds. True if that was done now.
    fn nudge(&mut self, _nudge: Nudge, _step: &mut Step) -> bool {
        false
    }

    /// Keeps a hook that waits for a wake, or lets it go.
    fn park(&mut self, hook: HookCall, _park: Park, step: &mut Step) {
        step.reply(hook.call, Reply::Done);
    }

    /// The places in which it keeps hooks.
    fn slots(&mut self) -> Vec<&mut Slot> {
        Vec::new()
    }

    /// A tool has run, or the person has typed a prompt.
    fn note_real_work(&mut self) {}

    /// Called once nothing more is due. `is_claiming` says that mail for a wake is on its way from the server.
    fn settle(&mut self, _is_claiming: bool, _step: &mut Step) {}
}

/// What the rest of the session must know about a waker.
#[derive(Clone, Copy)]
pub struct Profile {
    /// The most bytes that a wake may have.
    pub room: usize,
    /// The harness must say that the session is idle before a wake is sent.
    pub needs_idle_status: bool,
    /// A turn can end with no hook to say so.
    pub may_miss_turn_end: bool,
}

/// A notice that only points to a wake that was sent before it.
pub struct Nudge {
    pub text: String,
    /// How many have been sent for that wake already.
    pub earlier: u32,
    /// Since when the session has been idle with nothing new sent to it.
    pub waiting_since: Time,
}

/// A session's waker. Saved to the journal, without its hooks: each calls the next daemon by itself.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AnyWaker {
    ParkedHook(ParkedHook),
    /// A process of ours drives the harness with no terminal. It waits for a wake as a script's hook does.
    Driven(ParkedHook),
    RewakeHook(RewakeHook),
    Push(Push),
    TurnEndAnswer(TurnEndAnswer),
}

impl AnyWaker {
    /// The one for a terminal of this harness.
    pub fn for_harness(name: &Name) -> AnyWaker {
        match harness::named(name).and_then(|harness| harness.waking()).map(|waking| waking.method()) {
            Some(WakeMethod::RewakeHook) => AnyWaker::RewakeHook(RewakeHook::default()),
            Some(WakeMethod::Push) => AnyWaker::Push(Push),
            Some(WakeMethod::ParkedHook) | None => AnyWaker::ParkedHook(ParkedHook::default()),
        }
    }

    /// The first release's journal has these two facts in place of a waker.
    pub fn from_first_release(harness: &Name, is_headless: bool, quick_wakes: u32) -> AnyWaker {
        match AnyWaker::for_harness(harness) {
            _ if is_headless => AnyWaker::Driven(ParkedHook::default()),
            AnyWaker::RewakeHook(_) => AnyWaker::RewakeHook(RewakeHook::after_quick_wakes(quick_wakes)),
            other => other,
        }
    }

    pub fn is_driven(&self) -> bool {
        matches!(self, AnyWaker::Driven(_))
    }

    /// Whether it is a script of ours inside a harness's terminal.
    pub fn is_our_script(&self) -> bool {
        matches!(self, AnyWaker::ParkedHook(_))
    }

    pub fn needs_no_hook(&self) -> bool {
        matches!(self, AnyWaker::Push(_))
    }

    /// Such a session cannot be woken once it is idle.
    pub fn answers_at_turn_end(&self) -> bool {
        matches!(self, AnyWaker::TurnEndAnswer(_))
    }

    pub fn has_parked_hook(&mut self) -> bool {
        self.slots().iter().any(|slot| slot.is_filled())
    }

    pub fn note_hangup(&mut self, call: CallId) {
        for slot in self.slots() {
            slot.0.take_if(|parked| parked.hook.call == call);
        }
    }

    pub fn dismiss_hooks(&mut self, step: &mut Step) {
        for slot in self.slots() {
            slot.dismiss(step);
        }
    }

    /// Only its hooks show how a session was started, and which version of its harness it runs.
    pub fn adapt_to(&mut self, hook: &Hook, step: &mut Step) {
        let for_terminal = || AnyWaker::for_harness(&hook.session.key.harness);
        let answers_at_turn_end = self.answers_at_turn_end();
        let fitting = match (&hook.signal, hook.park) {
            (Some(Signal::Start(Opening::Headless)), _) => AnyWaker::Driven(ParkedHook::default()),
            (Some(Signal::Start(_)), _) if self.is_driven() => for_terminal(),
            (_, Some(park)) if park.holds_up_turn() && !self.has_parked_hook() => {
                AnyWaker::TurnEndAnswer(TurnEndAnswer::for_hook(park))
            }
            (_, Some(park)) if answers_at_turn_end && !park.holds_up_turn() => for_terminal(),
            _ => return,
        };
        self.dismiss_hooks(step);
        *self = fitting;
    }
}

impl Deref for AnyWaker {
    type Target = dyn Waker;

    fn deref(&self) -> &Self::Target {
        match self {
            AnyWaker::ParkedHook(waker) | AnyWaker::Driven(waker) => waker,
            AnyWaker::RewakeHook(waker) => waker,
            AnyWaker::Push(waker) => waker,
            AnyWaker::TurnEndAnswer(waker) => waker,
        }
    }
}

impl DerefMut for AnyWaker {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            AnyWaker::ParkedHook(waker) | AnyWaker::Driven(waker) => waker,
            AnyWaker::RewakeHook(waker) => waker,
            AnyWaker::Push(waker) => waker,
            AnyWaker::TurnEndAnswer(waker) => waker,
        }
    }
}

/// The place for one hook that waits for a wake.
#[derive(Default)]
pub struct Slot(Option<Parked>);

struct Parked {
    hook: HookCall,
    since: Time,
}

impl Slot {
    fn is_filled(&self) -> bool {
        self.0.is_some()
    }

    fn parked_since(&self) -> Option<Time> {
        self.0.as_ref().map(|parked| parked.since)
    }

    /// Keeps the newer hook, and lets the one before it go.
    fn fill(&mut self, hook: HookCall, since: Time, step: &mut Step) {
        self.dismiss(step);
        self.0 = Some(Parked { hook, since });
    }

    fn dismiss(&mut self, step: &mut Step) {
        if let Some(parked) = self.0.take() {
            step.reply(parked.hook.call, Reply::Done);
        }
    }

    /// Answers the hook with a wake, which uses the hook up.
    fn wake(&mut self, text: String, route: Route, step: &mut Step) -> Option<Handover> {
        let Parked { hook, .. } = self.0.take()?;
        step.reply(hook.call, Reply::Wake(text));
        Some(Handover::through_hook(route, hook))
    }
}
