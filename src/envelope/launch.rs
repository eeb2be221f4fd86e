//! The notice that opens a started session's first prompt.
//!
//! It has no `@`, no charter and no task's title, since a harness reads a prompt's `@path` as a file to attach.

use super::escape;
use super::notice::{launch, listed};
use crate::api::{Agent, Board};
use crate::model::Name;
use crate::model::task::TaskRef;

/// The git worktree that the session works in.
pub struct Worktree<'a> {
    pub branch: &'a str,
    pub base: Option<&'a str>,
    pub is_behind: bool,
}

/// The tasks that concern an agent as it starts.
#[derive(Default)]
pub struct Agenda {
    /// It has claimed these.
    pub in_hand: Vec<TaskRef>,
    /// These are assigned to it, and can be claimed.
    pub ready: Vec<TaskRef>,
    /// These are assigned to it, and wait for others.
    pub blocked: Vec<TaskRef>,
    /// Some task is ready for anybody.
    pub has_unassigned: bool,
}

/// For a new conversation. `has_prompt` says that the person's own prompt follows.
pub fn introduction(
    ticket: Option<&str>,
    board: &Board,
    agent: &Agent,
    worktree: Option<&Worktree>,
    agenda: &Agenda,
    has_prompt: bool,
) -> String {
    let Agent { name, role, .. } = agent;
    let mut text = format!("You are the agent {name} on the aboard board {}, as {role}.", board.name);
    let duty = board.roles.iter().find(|known| known.name == *role && !known.duty.is_empty());
    if let Some(role) = duty {
        text += &format!(" Your part: {}", escape(&role.duty));
    }
    text += " You have your seat, so do not join or pair. Messages arrive by themselves. Commands: aboard skill.";
    if !board.charter.trim().is_empty() {
        text += " Before any work, read the standing instructions: aboard board charter.";
    }
    if let Some(worktree) = worktree {
        text += &worktree.describe();
    }
    text += &agenda.describe(has_prompt);
    if !has_prompt && !agenda.has_work() {
        text += " If no message has come, end your turn.";
    }
    launch(ticket, &text)
}

/// Takes the place of that when the session is resumed.
pub fn restarted(
    ticket: Option<&str>,
    board: &Name,
    agent: &Name,
    worktree: Option<&Worktree>,
    agenda: &Agenda,
    has_prompt: bool,
) -> String {
    let mut text = format!("This session was restarted. You are still the agent {agent} on the aboard board {board}.");
    if let Some(worktree) = worktree {
        text += &worktree.how_to_catch_up();
    }
    text += &agenda.describe(has_prompt);
    if !has_prompt && !agenda.has_work() {
        text += " Carry on with anything unfinished; otherwise end your turn.";
    }
    launch(ticket, &text)
}

impl Worktree<'_> {
    pub(super) fn describe(&self) -> String {
        let cut_from = self.nameable_base().map(|base| format!(", cut from {base}")).unwrap_or_default();
        format!(
            " Your folder is a git worktree of your own, on the branch {}{cut_from}. Stay in it and on that branch, \
             where you need no locks. Commit your work before you report a task: only the commit is reviewed and \
             merged. Do not push. A commit that complains of packed-refs.lock has still worked.{}",
            self.branch,
            self.how_to_catch_up()
        )
    }

    fn how_to_catch_up(&self) -> String {
        match self.nameable_base() {
            _ if !self.is_behind => String::new(),
            Some(base) => format!(
                " Your branch is behind {base}. Before you edit, commit what you have and run `git merge {base}`."
            ),
            None => " Your branch is behind the one that it was cut from.".to_owned(),
        }
    }

    /// A branch's name may hold what a prompt or a shell would read as something else.
    fn nameable_base(&self) -> Option<&str> {
        let is_plain = |c: char| c.is_alphanumeric() || "-_./+".contains(c);
        self.base.filter(|base| base.chars().all(is_plain) && !base.starts_with('-'))
    }
}

impl Agenda {
    pub fn has_own_work(&self) -> bool {
        !self.in_hand.is_empty() || !self.ready.is_empty()
    }

    fn has_work(&self) -> bool {
        self.has_own_work() || self.has_unassigned
    }

    fn describe(&self, has_prompt: bool) -> String {
        let names = |tasks: &[TaskRef]| listed(tasks.iter().map(TaskRef::to_string));
        let mut text = String::new();
        if let Some(first) = self.in_hand.first() {
            text += &format!(" You have claimed {}. Carry on: aboard task show {first}.", names(&self.in_hand));
        }
        match &self.ready[..] {
            [] => {}
            [only] if self.in_hand.is_empty() => {
                text += &format!(" Your task is {only}. First run this, which shows it: aboard task claim {only}.");
            }
            ready => {
                text += &format!(" Ready and assigned to you: {}. Take each with: aboard task next.", names(ready))
            }
        }
        if !self.blocked.is_empty() {
            text += &format!(" Assigned to you, and waiting for other tasks: {}.", names(&self.blocked));
            text += " You are woken when one is ready, so do not start it or ask.";
        }
        if self.has_unassigned && !self.has_own_work() && !has_prompt {
            text += " Tasks are ready for anybody. Unless a message gives you other work, run: aboard task next.";
        }
        if self.has_work() || !self.blocked.is_empty() {
            text += " Report a task with: aboard task done REF 'what you did'. If you need a decision: aboard ask 'QUESTION'.";
        }
        text
    }
}
