//! Why an item needs the person, and the commands that settle it.

use serde::Serialize;

use crate::api::{
    Agent, AttentionItem, AttentionReason, Brake, Dispatch, PermissionRequest, StallCause, Standstill, Task,
};
use crate::cli::output::{count, left};
use crate::cli::task::view;
use crate::cli::{Context, dispatch, grant};
use crate::home;
use crate::home::credentials::SeatRef;
use crate::model::task::{TaskRef, listed};
use crate::model::wake::Presence;
use crate::model::{Name, Time};
use crate::swarm;
use crate::worktree::{Made, some_of};

#[derive(Serialize)]
pub struct Advice {
    /// It may hold what an agent wrote.
    pub reason: String,
    /// Any one of them settles the item. `'…'` and words in capitals are for the person to fill in.
    pub commands: Vec<String>,
}

/// Writes the advice on one item.
struct Adviser<'a> {
    context: &'a Context,
    server: &'a Name,
    /// What a command needs in order to mean the item's server. `flags` has its board too.
    server_flag: String,
    flags: String,
    lines: Vec<String>,
    commands: Vec<String>,
}

impl Advice {
    pub fn on(context: &Context, item: &AttentionItem, server: &Name, is_default_server: bool) -> Advice {
        let server_flag = if is_default_server { String::new() } else { format!(" --server {server}") };
        let flags = format!(" --board {}{server_flag}", item.board);
        let mut adviser = Adviser { context, server, server_flag, flags, lines: Vec::new(), commands: Vec::new() };
        adviser.advise(&item.need);
        Advice { reason: adviser.lines.join("\n"), commands: adviser.commands }
    }
}

impl Adviser<'_> {
    fn say(&mut self, line: impl Into<String>) {
        self.lines.push(line.into());
    }

    /// Offers `aboard COMMAND --board … ARGUMENTS`.
    fn offer(&mut self, command: &str, arguments: impl std::fmt::Display) {
        self.commands.push(format!("aboard {command}{} {arguments}", self.flags).trim_end().to_owned());
    }

    /// Sets an agent's words apart, so that they cannot pass for ours.
    fn quote(&mut self, heading: &str, words: &str) {
        self.say(heading);
        self.lines.extend(words.split('\n').map(|line| format!("│ {line}")));
    }

    fn advise(&mut self, need: &AttentionReason) {
        if let Some(standstill) = need.standstill() {
            self.describe(standstill);
        }
        match need {
            AttentionReason::Decision { message, asker_left, .. } => {
                self.say(message.post.text());
                let answer = if message.post.options.is_empty() { "'…'" } else { "NUMBER" };
                match asker_left {
                    true => self.offer("dismiss", message.seq),
                    false => self.offer("answer", format_args!("{} {answer}", message.seq)),
                }
            }
            AttentionReason::Review { task } => {
                self.say(format!("{}\n{}", task.title, task.report.as_deref().unwrap_or_default()));
                self.review(task);
            }
            AttentionReason::Stale { task, .. } => {
                let who = task.owner.as_ref().map_or("Its assignees".to_owned(), |owner| format!("@{owner}"));
                self.say(format!("{}\n{who}: {}", task.title, task.stale.map(view::staleness).unwrap_or_default()));
                self.offer_to_reassign(Some(task));
            }
            AttentionReason::Permission { request: Some(request), .. } => self.request(request),
            AttentionReason::Permission { agent, withheld, .. } => self.unrelayed_prompt(agent, *withheld),
            AttentionReason::Brake { brake: Brake { from, to, until }, agents } => {
                self.say(format!(
                    "It holds @{from}'s messages to @{to} for {} more. A word from you lifts it.",
                    left(*until)
                ));
                let others = agents.iter().filter(|name| ![from, to].contains(name));
                let others: String = others.map(|name| format!(",@{name}")).collect();
                self.offer("say --me", format_args!("--to @{from},@{to}{others} '…'"));
            }
            AttentionReason::Grant { grant } => {
                self.say(grant::describe(grant));
                self.offer("grant confirm", grant.id);
            }
            AttentionReason::Rule { refusal, .. } => {
                self.say(format!("{}\n{}", refusal.error.message, refusal.error.hint))
            }
            AttentionReason::Dispatch { dispatch, .. } => self.dispatch(dispatch),
            AttentionReason::Stalled { standstill, cause, cancelled } => self.stalled(standstill, *cause, cancelled),
            AttentionReason::Limited { standstill, why, next_try } => {
                self.limited(standstill, why.as_deref(), *next_try)
            }
            AttentionReason::Exited { standstill } => {
                self.offer_to_restart(standstill.agent.as_ref());
                self.offer_to_reassign(standstill.task.as_ref());
            }
            AttentionReason::Unclaimed { standstill, more } => self.unclaimed(standstill, *more),
        }
    }

    fn review(&mut self, task: &Task) {
        if let Some(code) = task.code.as_ref().filter(|code| code.file_count > 0 || code.uncommitted > 0) {
            let size = view::code_in_words(self.context, code);
            self.say(format!("{size}. To read it: aboard task diff{} {}", self.flags, task.task));
            if let Some(paths) = code.conflicts.as_ref().filter(|paths| !paths.is_empty()) {
                self.say(format!("It conflicted in: {}. If it still does, merging sends it back.", some_of(paths)));
            }
        }
        let how = if view::has_code_to_merge(task) { " --merge" } else { "" };
        self.offer("task accept", format_args!("{}{how}", task.task));
    }

    fn request(&mut self, request: &PermissionRequest) {
        self.quote(&format!("{}:", request.tool.replace('\n', " ")), &request.summary);
        if !request.exact {
            self.say("Part of it is masked or cut. Approve it on the agent's machine, which shows it whole first.");
        }
        self.offer_answers(&request.id);
    }

    fn offer_answers(&mut self, id: &str) {
        for verb in ["approve", "deny"] {
            self.commands.push(format!("aboard {verb}{} {id}", self.server_flag));
        }
    }

    fn unrelayed_prompt(&mut self, agent: &Agent, withheld: bool) {
        self.say("aboard is not offered this prompt, so answer it in that session.");
        if withheld {
            self.say(format!(
                "Its machine keeps prompts from {0}. There, `aboard servers relay {0}` changes that.",
                self.server
            ));
        }
        self.offer_to_attach(Some(agent));
    }

    fn dispatch(&mut self, dispatch: &Dispatch) {
        let Some(prompt) = &dispatch.permission else {
            self.say(dispatch.problem.as_ref().unwrap_or(&dispatch.prompt));
            return self.commands.push(format!("aboard {}", dispatch::view::next_step(dispatch, &self.flags)));
        };
        self.quote("It asks to run this:", &prompt.action);
        if !prompt.remote {
            self.say(format!(
                "Run one of these on {}, since it takes no answer from another machine.",
                dispatch.device
            ));
        }
        self.offer_answers(&format!("{}.{}", dispatch.id, prompt.number));
    }

    fn describe(&mut self, standstill: &Standstill) {
        if let Some(task) = &standstill.task {
            self.say(&task.title);
        }
        for action in &standstill.refused {
            self.quote("It was refused:", action);
        }
        if let Some(words) = &standstill.last_words {
            self.quote("It last said:", words);
        }
        if standstill.withheld {
            self.say(format!(
                "Its words stay on its machine. There, `aboard servers relay {}` changes that.",
                self.server
            ));
        }
        if let Some(coordinator) = &standstill.coordinator {
            self.say(format!("@{coordinator} was told first, and has not settled it."));
        }
    }

    fn stalled(&mut self, Standstill { agent, task, .. }: &Standstill, cause: StallCause, cancelled: &[TaskRef]) {
        let agent = agent.as_ref();
        match cause {
            StallCause::Idle | StallCause::NotClaimed => self.offer_to_message(agent, task.as_ref()),
            StallCause::NoSession => {
                // A harness that has been started may be stuck at a question of its own, such as whether to log in.
                self.offer_to_attach(agent);
                self.offer_to_restart(agent);
            }
            StallCause::NotWoken => {
                self.say("On its machine, `aboard doctor` says why. A prompt typed in its terminal brings the mail.");
                self.offer_to_attach(agent);
            }
            StallCause::Delivery => {
                if let Some(agent) = agent {
                    self.say(format!("Its delivery mode is {}.", agent.mode));
                    self.offer("delivery", format_args!("focused --as {}", agent.name));
                }
            }
            StallCause::Paused => return self.offer("board resume", ""),
            StallCause::Question | StallCause::Menu => {
                self.say("Only its terminal can settle that, and no message reaches it until then.");
                return self.offer_to_attach(agent);
            }
            StallCause::Blocked => return task.iter().for_each(|task| self.blocked(task, cancelled)),
        }
        self.offer_to_reassign(task.as_ref());
    }

    fn blocked(&mut self, task: &Task, cancelled: &[TaskRef]) {
        self.say(format!("It will wait for ever for {}.", listed(cancelled)));
        let kept: Vec<String> =
            task.needs.iter().filter(|it| !cancelled.contains(it)).map(TaskRef::to_string).collect();
        self.offer("task edit", format_args!("{} --needs '{}'", task.task, kept.join(",")));
        self.offer("task cancel", task.task);
    }

    fn limited(&mut self, Standstill { agent, task, .. }: &Standstill, why: Option<&str>, next_try: Option<Time>) {
        if let Some(why) = why {
            self.quote("Its harness says:", why);
        }
        let is_trying = agent.as_ref().is_some_and(|agent| agent.presence == Presence::Working);
        self.say(match next_try {
            _ if is_trying => "It is trying again now.".to_owned(),
            Some(at) if at > home::now() => format!("The next try is in {}. A message makes it try now.", left(at)),
            Some(_) => "The next try is due now.".to_owned(),
            None => "No further try is known. A message makes it try again.".to_owned(),
        });
        self.offer_to_message(agent.as_ref(), task.as_ref());
        self.offer_to_reassign(task.as_ref());
    }

    fn unclaimed(&mut self, Standstill { agent, task, .. }: &Standstill, more: usize) {
        let Some(task) = task else { return };
        if more > 0 {
            self.say(format!("And {} besides.", count(more, "unclaimed task")));
        }
        match agent {
            Some(agent) => self.offer("task assign", format_args!("{} @{}", task.task, agent.name)),
            None => self.offer("start", task.task),
        }
    }

    fn offer_to_message(&mut self, agent: Option<&Agent>, task: Option<&Task>) {
        let about = task.map(|task| format!(" --task {}", task.task)).unwrap_or_default();
        if let Some(agent) = agent {
            self.offer("say --me", format_args!("--to @{}{about} '…'", agent.name));
        }
    }

    fn offer_to_reassign(&mut self, task: Option<&Task>) {
        let Some(Task { task, board, .. }) = task else { return };
        if let Some(made) = Made::made_for(&self.context.home, self.server, board, *task) {
            self.say(format!(
                "To give its worktree to another harness: aboard stop{0} {1}, then aboard start{0} {task} --harness NAME",
                self.flags, made.seat.agent
            ));
        }
        self.offer("task assign", format_args!("{task} @NAME"));
    }

    fn offer_to_attach(&mut self, agent: Option<&Agent>) {
        if let Some(started) = agent.and_then(|agent| self.started_here(agent)).filter(|started| started.is_up) {
            self.offer("attach", started.seat.agent);
        }
    }

    fn offer_to_restart(&mut self, agent: Option<&Agent>) {
        let Some(agent) = agent else { return };
        let name = &agent.name;
        match self.started_here(agent).map(|started| started.task) {
            Some(Some(task)) => self.offer("start", format_args!("{task} --name {name}")),
            Some(None) => {
                self.say("Run `swarm up` where its aboard.yaml is. If it has none, `start` it as you did before.");
                self.commands.push("aboard swarm up".to_owned());
            }
            None => self.say(format!("Resume its session, or tell a new one to run: aboard resume {name}")),
        }
    }

    fn started_here(&self, agent: &Agent) -> Option<swarm::Known> {
        let seat = SeatRef { server: self.server.clone(), board: agent.board.clone(), agent: agent.name.clone() };
        swarm::known(&self.context.home).into_iter().find(|known| known.seat == seat)
    }
}
