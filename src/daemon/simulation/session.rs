//! A conversation that behaves as the harnesses were seen to, and remembers what its model was shown.

use std::collections::{BTreeSet, VecDeque};

use crate::control::{Hook, Opening, Park, Reply, SessionInfo, SessionKey, Signal};
use crate::envelope::opening_tags;
use crate::harness::{Fate, Probe, Status};
use crate::home::process::Process;
use crate::model::{Name, Seq};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Claude,
    Codex,
    Omp,
}

/// What a session, its model or its person does next, if it can.
#[derive(Clone, Copy, Debug)]
pub enum Move {
    Type { is_blocked: bool },
    TakeWake { is_blocked: bool },
    UseTool,
    Finish,
    Esc,
    Fail,
}

pub struct Conversation {
    pub kind: Kind,
    pub id: String,
    pub process: Process,
    /// Hooks to run. Each but a parked one holds up the rest, and the session, until it has its reply.
    pub hooks: VecDeque<Hook>,
    pub is_held_up: bool,
    /// The person's own hook blocks every wake that holds this.
    pub forbidden: Option<&'static str>,
    /// As an old version, or a terminal with a runtime of its own.
    pub can_be_asked: bool,
    pub names_turns: bool,
    /// Each message in the conversation, and whether it came marked as a second delivery.
    pub shown: Vec<(Seq, bool)>,
    pub answered: BTreeSet<Seq>,
    /// What came with a prompt that the model has not answered yet.
    fresh: usize,
    /// Each with the key that it was pushed under.
    wakes: VecDeque<(String, Option<String>)>,
    keys: Vec<(String, bool)>,
    turn: Option<Turn>,
    counter: u32,
}

struct Turn {
    id: String,
    is_blocked: bool,
    may_rewind: bool,
}

impl Conversation {
    pub fn new(kind: Kind, number: u32) -> Self {
        let mut new = Conversation {
            kind,
            id: format!("conversation-{number}"),
            process: Process { pid: 0, started: 0 },
            hooks: VecDeque::new(),
            is_held_up: false,
            forbidden: None,
            can_be_asked: true,
            names_turns: true,
            shown: Vec::new(),
            answered: BTreeSet::new(),
            fresh: 0,
            wakes: VecDeque::new(),
            keys: Vec::new(),
            turn: None,
            counter: 0,
        };
        new.open(number, Opening::Fresh);
        new
    }

    pub fn open(&mut self, pid: u32, opening: Opening) {
        (self.process.pid, self.turn, self.is_held_up) = (pid, None, false);
        self.hooks.clear();
        // Only Codex keeps its queue on disk.
        self.wakes.retain(|(_, key)| key.is_some());
        self.hook(Some(Signal::Start(opening)), None);
        self.park(Park::Opening);
    }

    pub fn info(&self) -> SessionInfo {
        let harness = Name::fixed(["claude-code", "codex", "omp"][self.kind as usize]);
        let key = SessionKey { harness, id: self.id.clone() };
        SessionInfo { key, pid: Some(self.process.pid), project: None, folder: None }
    }

    fn hook(&mut self, signal: Option<Signal>, park: Option<Park>) {
        self.counter += 1;
        let carrier = format!("{}-{}", self.id, self.counter);
        let turn = self.turn.as_ref().filter(|_| self.names_turns).map(|turn| turn.id.clone());
        self.hooks.push_back(Hook { session: self.info(), carrier, signal, turn, park });
    }

    pub fn park(&mut self, park: Park) {
        if self.kind != Kind::Codex {
            self.hook(None, Some(park));
        }
    }

    pub fn is_idle(&self) -> bool {
        self.turn.is_none()
    }

    pub fn is_ready(&self) -> bool {
        self.hooks.is_empty() && !self.is_held_up
    }

    pub fn play(&mut self, next: Move) {
        if !self.is_ready() {
            return;
        }
        match (next, self.is_idle()) {
            (Move::Type { is_blocked }, true) => self.begin("", is_blocked, true),
            (Move::Type { .. }, false) if self.kind == Kind::Claude => self.prompt(""),
            (Move::TakeWake { is_blocked }, true) => {
                let Some((text, key)) = self.wakes.pop_front() else { return };
                self.begin(&text, is_blocked || self.forbidden.is_some_and(|word| text.contains(word)), false);
                if !self.turn.as_ref().is_some_and(|turn| turn.is_blocked) {
                    self.show(&text);
                    self.keys.extend(key.map(|key| (key, false)));
                }
            }
            (Move::UseTool, false) => {
                self.answer();
                self.hook(Some(Signal::Boundary { answers_needed: [0, 2, 1][self.kind as usize] }), None);
            }
            (Move::Finish, false) => {
                self.answer();
                self.end(Signal::Stop);
            }
            (Move::Esc, false) => {
                let rewinds = self.kind == Kind::Claude;
                if rewinds && self.turn.as_ref().is_some_and(|turn| turn.may_rewind) {
                    self.shown.truncate(self.fresh);
                }
                self.end(Signal::Interrupted { rewinds });
            }
            (Move::Fail, false) => self.end(Signal::Failed),
            _ => {}
        }
    }

    fn begin(&mut self, text: &str, is_blocked: bool, is_typed: bool) {
        let (id, is_blocked) = (format!("turn-{}", self.counter), is_blocked && self.kind != Kind::Omp);
        (self.turn, self.fresh) = (Some(Turn { id, is_blocked, may_rewind: is_typed }), self.shown.len());
        self.prompt(text);
    }

    fn prompt(&mut self, text: &str) {
        self.hook(Some(Signal::Prompt { tags: opening_tags(text) }), None);
        if self.kind != Kind::Claude {
            self.park(Park::Plain);
        }
    }

    fn answer(&mut self) {
        self.answered.extend(self.shown.iter().map(|(seq, _)| seq));
        self.keys.iter_mut().for_each(|(_, is_answered)| *is_answered = true);
        self.turn.iter_mut().for_each(|turn| turn.may_rewind = false);
        if self.kind != Kind::Claude {
            self.hook(Some(Signal::Answered), None);
        }
    }

    fn end(&mut self, signal: Signal) {
        let parks = self.kind == Kind::Claude && !matches!(signal, Signal::Interrupted { .. });
        if parks && signal == Signal::Stop {
            self.park(Park::Spare);
        }
        self.hook(Some(signal), parks.then_some(Park::Plain));
        self.turn = None;
        if self.kind == Kind::Omp {
            self.park(Park::Plain);
        }
    }

    pub fn show(&mut self, text: &str) {
        let number = |text: &str| text.split(|it: char| !it.is_ascii_digit()).next()?.parse::<Seq>().ok();
        for line in text.lines() {
            let whole = line.strip_prefix("<aboard-message ").and_then(|tag| number(tag.split_once("seq=\"")?.1));
            let digested = line.strip_prefix('#').and_then(number);
            // A digest has no place for the mark.
            self.shown.extend(whole.or(digested).map(|seq| (seq, digested.is_some() || line.contains("redelivered"))));
        }
    }

    pub fn replied(&mut self, hook: &Hook, reply: Reply) {
        self.is_held_up &= hook.park.is_some();
        let is_prompt = matches!(hook.signal, Some(Signal::Prompt { .. }));
        match reply {
            _ if is_prompt && self.turn.take_if(|turn| turn.is_blocked).is_some() => {}
            Reply::Context(text) => self.show(&text),
            Reply::Wake(text) => self.wakes.push_back((text, None)),
            _ => {}
        }
    }

    pub fn pushed(&mut self, key: String, text: String) {
        self.wakes.push_back((text, Some(key)));
    }

    pub fn probe(&self, key: Option<String>) -> Probe {
        if !self.can_be_asked {
            return Probe::default();
        }
        let status = match self.kind {
            Kind::Omp => Status::Unknown,
            _ if self.is_idle() && !self.is_held_up => Status::Idle,
            _ => Status::Busy,
        };
        let fate = match self.keys.iter().find(|(known, _)| Some(known) == key.as_ref()) {
            _ if key.is_none() => Fate::Unknown,
            Some((_, true)) => Fate::Answered,
            Some((_, false)) => Fate::InConversation,
            None if self.wakes.iter().any(|(_, queued)| *queued == key) => Fate::Queued,
            None if status == Status::Idle => Fate::Absent,
            None => Fate::Unknown,
        };
        Probe { status, fate }
    }
}
