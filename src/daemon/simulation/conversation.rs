//! A conversation that behaves as the harnesses were seen to, and remembers what its model was shown.

use std::collections::{BTreeSet, VecDeque};

use crate::api::Dialog;
use crate::control::{Hook, Opening, Park, Reply, SessionInfo, SessionKey, Signal};
use crate::envelope::opening_tags;
use crate::harness::{Probe, ProbeAnswer, PushStatus, Status};
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::model::{Name, Seq, Time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Claude,
    /// From 2.1.83 to 2.1.357: it parks a hook with each prompt, and no hook tells of Esc.
    EarlierClaude,
    /// 2.0.22: nothing wakes it, it cannot be asked, its turns have no ids, and no hook tells of Esc or a failure.
    OldestClaude,
    Codex,
    /// With no shared app-server: it cannot be asked, and Esc pauses its queue until the person types.
    CodexAlone,
    /// OpenCode is the same.
    Omp,
    Headless,
}

/// What a session, its model or its person does next, if it can.
#[derive(Clone, Copy, Debug)]
pub enum Move {
    Type {
        is_blocked: bool,
    },
    TakeWake {
        is_blocked: bool,
    },
    /// In Claude Code: a background task reports just as a wake is taken, and one turn holds them both.
    TakeWakeWithReport,
    UseTool,
    AskPermission,
    Finish,
    /// In Claude Code: it finishes, and leaves work running in the background.
    FinishAmidWork,
    Esc,
    Fail,
    /// In Claude Code: a menu such as `/model`, behind which wakes queue.
    OpenDialog(bool),
}

/// A message or a notice, by its board and number.
pub type Item = (Name, Seq);

pub struct Conversation {
    pub kind: Kind,
    pub id: String,
    pub process: Process,
    pub seats: Vec<SeatRef>,
    /// Hooks to run. One that holds the session up keeps the rest waiting until it has its reply.
    pub hooks: VecDeque<Hook>,
    pub is_held_up: bool,

    /// The person's own hook blocks every wake that holds this.
    pub forbidden: Option<&'static str>,
    pub loses_next_push: bool,
    /// The hook that tells of the turn's end will fail.
    pub loses_next_ending: bool,
    /// What it says of the usage limit when a model call fails.
    pub resets_at: Option<Time>,
    pub is_queue_paused: bool,
    pub has_dialog_open: bool,
    pub has_background_work: bool,
    /// It cannot be asked, though its kind usually can.
    pub is_unlisted: bool,

    /// Each item in the conversation, and whether it came marked as a second delivery.
    pub shown: Vec<(Item, bool)>,
    pub answered: BTreeSet<Item>,
    /// What was in the conversation when something happened that hid its fate from the daemon.
    pub in_doubt: BTreeSet<Item>,
    /// What was in the conversation when its turn ended in Esc, or looked so to the daemon. It may stay unanswered.
    pub interrupted: BTreeSet<Item>,
    /// Every wake that started a turn.
    pub wakes_taken: Vec<String>,
    /// A wake's turn has failed, and the daemon was told.
    pub awaits_restart: bool,

    queue: VecDeque<QueuedWake>,
    /// The keys of the pushes in the conversation, and whether the model has answered each.
    pushes: Vec<(String, bool)>,
    /// The ids of the prompts under which wakes are in the conversation.
    wake_prompts: Vec<String>,
    turn: Option<Turn>,
    has_last_turn_failed: bool,
    counter: u32,
}

struct QueuedWake {
    text: String,
    push_key: Option<String>,
}

struct Turn {
    id: String,
    is_wake: bool,
    is_blocked: bool,
    /// Until the model answers a typed prompt, Esc in Claude Code cuts the conversation back to this length.
    rewinds_to: Option<usize>,
}

impl Kind {
    fn is_claude(self) -> bool {
        matches!(self, Kind::Claude | Kind::EarlierClaude | Kind::OldestClaude)
    }

    fn is_codex(self) -> bool {
        matches!(self, Kind::Codex | Kind::CodexAlone)
    }

    pub fn watches_a_file(self) -> bool {
        matches!(self, Kind::Claude | Kind::EarlierClaude)
    }
}

impl Conversation {
    pub fn new(kind: Kind, number: u32, seats: Vec<SeatRef>) -> Self {
        let mut new = Conversation {
            kind,
            id: format!("conversation-{number}"),
            process: Process { pid: 0, started: 0 },
            seats,
            hooks: VecDeque::new(),
            is_held_up: false,
            forbidden: None,
            loses_next_push: false,
            loses_next_ending: false,
            resets_at: None,
            is_queue_paused: false,
            has_dialog_open: false,
            has_background_work: false,
            is_unlisted: false,
            shown: Vec::new(),
            answered: BTreeSet::new(),
            in_doubt: BTreeSet::new(),
            interrupted: BTreeSet::new(),
            wakes_taken: Vec::new(),
            awaits_restart: false,
            queue: VecDeque::new(),
            pushes: Vec::new(),
            wake_prompts: Vec::new(),
            turn: None,
            has_last_turn_failed: false,
            counter: 0,
        };
        new.open(number, Opening::Fresh);
        new
    }

    pub fn open(&mut self, pid: u32, opening: Opening) {
        self.process.pid = pid;
        // A restart that was under way, and whose model had answered, is not made again.
        self.awaits_restart &= self.turn.is_none();
        self.turn = None;
        self.is_held_up = false;
        self.has_dialog_open = false;
        self.has_background_work = false;
        self.hooks.clear();
        self.doubt_all();
        // Only Codex keeps its queue on disk.
        self.queue.retain(|wake| wake.push_key.is_some());
        self.run_hook(Some(Signal::Start(if self.kind == Kind::Headless { Opening::Headless } else { opening })), None);
        match self.kind {
            Kind::Claude | Kind::EarlierClaude => self.park(Park::Opening),
            Kind::Omp | Kind::Headless => self.park(Park::Plain),
            Kind::OldestClaude | Kind::Codex | Kind::CodexAlone => {}
        }
    }

    pub fn info(&self) -> SessionInfo {
        let harness = match self.kind {
            Kind::Codex | Kind::CodexAlone | Kind::Headless => "codex",
            Kind::Omp => "omp",
            Kind::Claude | Kind::EarlierClaude | Kind::OldestClaude => "claude-code",
        };
        let key = SessionKey { harness: Name::fixed(harness), id: self.id.clone() };
        SessionInfo { key, pid: Some(self.process.pid), project: None, folder: Some("/harness".into()) }
    }

    pub fn is_idle(&self) -> bool {
        self.turn.is_none()
    }

    pub fn is_ready(&self) -> bool {
        self.hooks.is_empty() && !self.is_held_up
    }

    pub fn has_wake_to_take(&self) -> bool {
        self.is_idle() && !self.queue.is_empty() && !self.is_queue_paused && !self.has_dialog_open
    }

    fn doubt_all(&mut self) {
        self.in_doubt.extend(self.shown.iter().map(|(item, _)| item.clone()));
    }

    pub fn run_hook(&mut self, signal: Option<Signal>, park: Option<Park>) {
        self.counter += 1;
        self.hooks.push_back(Hook {
            session: self.info(),
            run_id: format!("{}-{}", self.id, self.counter),
            turn: self.turn.as_ref().filter(|_| self.kind != Kind::OldestClaude).map(|turn| turn.id.clone()),
            resets_at: self.resets_at.filter(|_| signal == Some(Signal::Failed)),
            words: signal.as_ref().map(|_| super::promises::WORDS.to_owned()),
            refused: Vec::new(),
            signal,
            park,
        });
    }

    pub fn park(&mut self, park: Park) {
        self.run_hook(None, Some(park));
    }

    pub fn play(&mut self, next: Move) {
        let has_terminal = self.kind != Kind::Headless;
        match (next, self.is_idle()) {
            _ if !self.is_ready() => {}
            (Move::OpenDialog(is_open), true) if self.kind == Kind::Claude => self.has_dialog_open = is_open,
            _ if self.has_dialog_open => {}
            (Move::Type { is_blocked }, true) if has_terminal => self.submit("", is_blocked),
            (Move::Type { .. }, false) if self.kind == Kind::Claude => self.tell_of_prompt(""),
            (Move::TakeWake { is_blocked }, true) if !self.is_queue_paused => self.take_wake(is_blocked),
            (Move::TakeWakeWithReport, true) if self.kind == Kind::Claude && !self.is_unlisted => {
                self.take_wake(false);
                if self.turn.as_ref().is_some_and(|turn| !turn.is_blocked) {
                    self.begin("", true, false);
                }
            }
            (Move::UseTool, false) => self.use_tool(),
            (Move::AskPermission, false) if self.kind != Kind::OldestClaude => {
                self.answer();
                self.run_hook(Some(Signal::Permission), None);
            }
            (Move::Finish | Move::FinishAmidWork, false) => {
                self.answer();
                self.awaits_restart = false;
                self.has_background_work |= self.kind == Kind::Claude && matches!(next, Move::FinishAmidWork);
                self.end(if self.has_background_work { Signal::StopAmidWork } else { Signal::Stop });
            }
            (Move::Esc, false) if has_terminal => self.interrupt(),
            (Move::Fail, false) => {
                let is_wake = self.turn.as_ref().is_some_and(|turn| turn.is_wake);
                self.awaits_restart |= is_wake;
                self.has_last_turn_failed = true;
                self.end(Signal::Failed);
            }
            _ => {}
        }
    }

    /// A prompt that is not a wake.
    pub fn submit(&mut self, text: &str, is_blocked: bool) {
        self.is_queue_paused = false;
        self.begin(text, false, is_blocked);
    }

    fn take_wake(&mut self, is_blocked: bool) {
        let Some(QueuedWake { text, push_key }) = self.queue.pop_front() else { return };
        self.begin(&text, true, is_blocked || self.forbidden.is_some_and(|word| text.contains(word)));
        if let Some(turn) = self.turn.as_ref().filter(|turn| !turn.is_blocked) {
            self.wake_prompts.push(turn.id.clone());
            self.show(&text);
            self.pushes.extend(push_key.map(|key| (key, false)));
            self.wakes_taken.push(text);
        }
    }

    fn begin(&mut self, text: &str, is_wake: bool, is_blocked: bool) {
        self.has_last_turn_failed = false;
        self.turn = Some(Turn {
            id: format!("turn-{}", self.counter),
            is_wake,
            is_blocked: is_blocked && (self.kind.is_claude() || self.kind.is_codex()),
            rewinds_to: (self.kind.is_claude() && !is_wake).then_some(self.shown.len()),
        });
        self.tell_of_prompt(text);
        if self.kind == Kind::EarlierClaude || (self.kind == Kind::Omp && is_wake) {
            self.park(Park::Plain);
        }
    }

    fn tell_of_prompt(&mut self, text: &str) {
        self.run_hook(Some(Signal::Prompt { tags: opening_tags(text) }), None);
    }

    fn use_tool(&mut self) {
        self.answer();
        let answers_needed = match self.kind {
            Kind::Headless => return,
            Kind::Claude | Kind::EarlierClaude => 0,
            Kind::OldestClaude | Kind::Omp => 1,
            Kind::Codex | Kind::CodexAlone => 2,
        };
        self.run_hook(Some(Signal::Boundary { answers_needed }), None);
    }

    fn answer(&mut self) {
        self.answered.extend(self.shown.iter().map(|(item, _)| item.clone()));
        self.pushes.iter_mut().for_each(|(_, is_answered)| *is_answered = true);
        self.turn.iter_mut().for_each(|turn| turn.rewinds_to = None);
        if !self.kind.is_claude() {
            self.run_hook(Some(Signal::Answered), None);
        }
    }

    fn interrupt(&mut self) {
        if let Some(length) = self.turn.as_ref().and_then(|turn| turn.rewinds_to) {
            self.shown.truncate(length);
        }
        self.note_interruption();
        self.is_queue_paused = self.kind == Kind::CodexAlone;
        self.end(Signal::Interrupted { rewinds: self.kind.is_claude() });
    }

    fn end(&mut self, signal: Signal) {
        let is_esc = matches!(signal, Signal::Interrupted { .. });
        let is_lost = !self.kind.is_claude() && std::mem::take(&mut self.loses_next_ending);
        match self.kind {
            Kind::OldestClaude if signal == Signal::Stop => self.run_hook(Some(signal), Some(Park::TurnEnd)),
            Kind::OldestClaude => self.end_untold(),
            Kind::EarlierClaude if is_esc => self.end_untold(),
            Kind::Claude if is_esc => self.run_hook(Some(signal), None),
            Kind::Claude | Kind::EarlierClaude => {
                if self.kind == Kind::Claude && signal != Signal::Failed {
                    self.park(Park::Spare);
                }
                self.run_hook(Some(signal), Some(Park::Plain));
            }
            Kind::Codex | Kind::CodexAlone if is_lost => self.end_untold(),
            Kind::Codex | Kind::CodexAlone => self.run_hook(Some(signal), None),
            Kind::Omp | Kind::Headless => {
                if !is_lost {
                    self.run_hook(Some(signal.clone()), None);
                }
                self.run_hook(Some(signal), Some(Park::Plain));
            }
        }
        self.turn = None;
    }

    /// Even a Codex that can be asked says how a turn ended only until the next one begins.
    fn end_untold(&mut self) {
        self.note_interruption();
        self.doubt_all();
    }

    fn note_interruption(&mut self) {
        self.awaits_restart = false;
        self.interrupted.extend(self.shown.iter().map(|(item, _)| item.clone()));
    }

    /// Adds a delivery's items to the conversation.
    pub fn show(&mut self, text: &str) {
        let attribute =
            |line: &str, name: &str| Some(line.split_once(&format!(" {name}=\""))?.1.split('"').next()?.to_owned());
        let mut board = None;
        for line in text.lines() {
            let is_tag = line.starts_with("<aboard-");
            if is_tag {
                board = attribute(line, "board").map(|name| Name::parse(&name).unwrap()).or(board);
            }
            let digested = line.strip_prefix('#').and_then(|rest| rest.split(' ').next()).map(str::to_owned);
            // Only a whole message has a place for the mark.
            let is_marked = !line.starts_with("<aboard-message ") || line.contains("redelivered");
            let seq = if is_tag { attribute(line, "seq") } else { digested };
            if let (Some(board), Some(seq)) = (&board, seq) {
                self.shown.push(((board.clone(), seq.parse().unwrap()), is_marked));
            }
        }
    }

    pub fn note_reply(&mut self, hook: &Hook, reply: Reply) {
        if !hook.waits_in_background() {
            self.is_held_up = false;
        }
        let is_prompt = matches!(hook.signal, Some(Signal::Prompt { .. }));
        match reply {
            _ if is_prompt && self.turn.take_if(|turn| turn.is_blocked).is_some() => {}
            Reply::Context(text) => self.show(&text),
            Reply::Wake(text) if hook.park == Some(Park::TurnEnd) => {
                self.turn = Some(Turn { id: String::new(), is_wake: true, is_blocked: false, rewinds_to: None });
                self.show(&text);
                self.wakes_taken.push(text);
            }
            Reply::Wake(text) => self.queue.push_back(QueuedWake { text, push_key: None }),
            _ => {}
        }
    }

    pub fn note_push(&mut self, key: String, text: String) {
        if !std::mem::take(&mut self.loses_next_push) {
            self.queue.push_back(QueuedWake { text, push_key: Some(key) });
        }
    }

    /// As when a hook is killed between the daemon's reply and its own exit.
    pub fn lose_queued_wakes(&mut self) -> Vec<String> {
        self.queue.drain(..).map(|wake| wake.text).collect()
    }

    pub fn probe(&self, probe: &Probe) -> ProbeAnswer {
        let status = match self.kind {
            Kind::OldestClaude | Kind::CodexAlone | Kind::Omp | Kind::Headless => return ProbeAnswer::default(),
            _ if self.is_unlisted => return ProbeAnswer::default(),
            _ if self.has_dialog_open => Status::Waiting,
            _ if !self.is_idle() || self.is_held_up || self.has_background_work => Status::Busy,
            Kind::Codex if self.has_last_turn_failed => Status::Failed,
            _ => Status::Idle,
        };
        let key = &probe.push_key;
        let push = match self.pushes.iter().find(|(known, _)| Some(known) == key.as_ref()) {
            _ if key.is_none() => PushStatus::Unknown,
            Some((_, true)) => PushStatus::Answered,
            Some((_, false)) => PushStatus::InConversation,
            None if self.queue.iter().any(|wake| wake.push_key == *key) => PushStatus::Queued,
            None if status != Status::Busy => PushStatus::Absent,
            None => PushStatus::Unknown,
        };
        let has_prompt = probe.prompt_id.as_ref().is_some_and(|id| self.wake_prompts.contains(id));
        ProbeAnswer { status, dialog: self.has_dialog_open.then_some(Dialog::Menu), push, has_prompt }
    }
}
