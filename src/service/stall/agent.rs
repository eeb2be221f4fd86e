//! Whether one agent will move by itself, and if not, why.

use super::{Kind, Survey};
use crate::api::{Dialog, MemberId, Result, StallCause};
use crate::model::Time;
use crate::model::task::TaskState;
use crate::model::wake::{Mode, Presence, Standing, Weight};
use crate::service::access::BoardAccess;
use crate::service::{handoff, inbox, unread};
use crate::store::agent::Member;
use crate::store::detail::{self, StoredDetail};
use crate::store::inbox::{InboxRow, UnreadOrder};
use crate::store::task::{EvidenceLink, Task};
use crate::store::{self, Tx, record, stall};

/// How many of an agent's newest messages may be the one whose answer it waits for.
const MESSAGES_LOOKED_AT: u32 = 10;
const UNREAD_LOOKED_AT: u32 = 20;

/// An agent, with what its daemon last said of it.
#[derive(Clone)]
pub(in crate::service) struct Agent {
    pub member: Member,
    /// None if it has had no session, or if its daemon is too old to say.
    pub stored: Option<StoredDetail>,
}

impl Agent {
    pub(super) fn read(tx: &mut Tx, member: Member) -> Result<Agent> {
        let stored = if member.session.is_some() { detail::find(tx, member.id)? } else { None };
        Ok(Agent { member, stored })
    }

    pub(super) fn is_in_turn(&self, now: Time) -> bool {
        matches!(self.member.presence(now), Presence::Working | Presence::Waiting) && !self.is_in_menu(now)
    }

    pub(super) fn is_in_menu(&self, now: Time) -> bool {
        self.member.presence(now) == Presence::Waiting && self.dialog() == Some(Dialog::Menu)
    }

    /// It has a session that could start a turn, and nothing runs in that.
    pub(super) fn is_resting(&self, now: Time) -> bool {
        let has_background_work = self.stored.as_ref().is_some_and(|stored| stored.detail.background_work);
        let is_between_turns = matches!(self.member.presence(now), Presence::Idle | Presence::Limited);
        is_between_turns && !has_background_work && self.failing_since(now).is_none()
    }

    /// When its last turn, or its session, ended.
    pub(super) fn rest_since(&self, now: Time) -> Time {
        let stored = self.stored.as_ref().filter(|_| self.member.presence(now) != Presence::NoSession);
        stored.and_then(|stored| stored.rest_since).unwrap_or(self.member.presence_at)
    }

    /// It lasts through the turns that try the model again.
    pub(super) fn failing_since(&self, now: Time) -> Option<Time> {
        match (self.member.presence(now), &self.stored) {
            (Presence::NoSession, _) => None,
            (_, Some(stored)) => stored.failing_since,
            (presence, None) => (presence == Presence::Limited).then_some(self.member.presence_at),
        }
    }

    fn dialog(&self) -> Option<Dialog> {
        self.stored.as_ref()?.detail.dialog
    }
}

impl Survey<'_> {
    /// Why the agent stands still, and since when. `task` is the first of its `work` that nobody else will take.
    pub(super) fn standstill(
        &self,
        tx: &mut Tx,
        agent: &Agent,
        task: Option<&Task>,
        work: &[&Task],
    ) -> Result<Option<(Kind, Time)>> {
        let member = &agent.member;
        let presence = member.presence(self.now);
        // These two need the person whether or not there is a task.
        if let Some(since) = agent.failing_since(self.now) {
            return Ok(Some((Kind::Limited, since)));
        }
        if presence == Presence::Waiting && agent.dialog() == Some(Dialog::Question) {
            return Ok(Some((Kind::Stalled(StallCause::Question), member.presence_at)));
        }
        let Some(task) = task else { return Ok(None) };
        let since = member.presence_at.max(task.heard_at);
        Ok(match presence {
            // A script never has a session, so of a task in its hands only its silence tells.
            Presence::NoSession if member.generation == 0 => {
                task.is_ready().then_some((Kind::Stalled(StallCause::NoSession), since))
            }
            // Its daemon has gone quiet, and the sweep has yet to say since when.
            Presence::NoSession if member.reported != Presence::NoSession => None,
            Presence::NoSession => Some((Kind::Exited, since)),
            _ if agent.is_in_menu(self.now) => Some((Kind::Stalled(StallCause::Menu), since)),
            _ if !agent.is_resting(self.now) || self.is_waiting_for_others(tx, agent, work)? => None,
            _ => self.why_it_rests(tx, agent, task)?.map(|(cause, since)| (Kind::Stalled(cause), since)),
        })
    }

    /// None if its mail will wake it.
    fn why_it_rests(&self, tx: &mut Tx, agent: &Agent, task: &Task) -> Result<Option<(StallCause, Time)>> {
        let member = &agent.member;
        let since = agent.rest_since(self.now).max(task.heard_at);
        if self.board.paused {
            return Ok(Some((StallCause::Paused, since)));
        }
        let access = BoardAccess { board: self.board.clone(), me: member.clone() };
        let mut unread = unread::list(tx, &access, UNREAD_LOOKED_AT, UnreadOrder::Oldest, self.now)?.rows;
        // What it was handed before it came to rest is in its conversation already, as after Esc.
        let rest_since = agent.rest_since(self.now);
        unread.retain(|row| row.lease_until <= self.now || row.handed_at.is_some_and(|at| at >= rest_since));
        let oldest_with =
            |standing| unread.iter().find(|row| inbox::standing(self.board, member, row, self.now) == standing);

        if let Some(waking) = oldest_with(Standing::Wakes) {
            let event = record::after(tx, self.board, waking.seq - 1, 1)?.pop();
            return Ok(Some((StallCause::NotWoken, event.map_or(since, |event| since.max(event.entry.at)))));
        }
        // The brake lets go by itself, and has an item of its own meanwhile.
        if oldest_with(Standing::Braked).is_some() {
            return Ok(None);
        }
        let is_held_by_mode = |row: &InboxRow| row.weight != Weight::Ambient && !member.mode.wakes_for(row.weight);
        let cause = if member.mode == Mode::Off || unread.iter().any(is_held_by_mode) {
            StallCause::Delivery
        } else if task.is_ready() {
            StallCause::NotClaimed
        } else {
            StallCause::Idle
        };
        Ok(Some((cause, since)))
    }

    /// Whether something is under way whose end it is waiting for. If that stalls, it has an item of its own.
    fn is_waiting_for_others(&self, tx: &mut Tx, agent: &Agent, work: &[&Task]) -> Result<bool> {
        let id = agent.member.id;
        Ok(work.iter().any(|task| has_running_pipeline(task))
            || self.oversees_work(id, &mut vec![id])
            || store::lock_waiter::on_board(tx, self.board.id)?.iter().any(|waiter| waiter.member == id)
            || self.awaits_successor(tx, agent, work)?
            || self.awaits_reply(tx, id)?)
    }

    /// Whether it has handed a task off to an agent that is still busy with something else.
    fn awaits_successor(&self, tx: &mut Tx, agent: &Agent, work: &[&Task]) -> Result<bool> {
        let access = BoardAccess { board: self.board.clone(), me: agent.member.clone() };
        for task in work.iter().filter(|task| task.offered) {
            let successor = handoff::named_successor(tx, &access, task)?;
            if self.agents.iter().any(|it| successor.as_ref() == Some(&it.member.name) && it.is_in_turn(self.now)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a task that it made or assigned is with another agent. Agents that only wait for each other do not count.
    fn oversees_work(&self, overseer: MemberId, waiting: &mut Vec<MemberId>) -> bool {
        for task in self.overseen_by(overseer) {
            if task.state == TaskState::Reported {
                return true;
            }
            for worker in task.owner.map_or_else(|| task.assignees.clone(), |owner| vec![owner]) {
                // Nothing would tell that a person or a script had stopped.
                let has_sessions = self.agent(worker).is_some_and(|worker| worker.member.generation > 0);
                if !has_sessions || waiting.contains(&worker) {
                    continue;
                }
                waiting.push(worker);
                let is_resting = self.agent(worker).is_some_and(|worker| worker.is_resting(self.now));
                if !is_resting || self.overseen_by(worker).next().is_none() || self.oversees_work(worker, waiting) {
                    return true;
                }
            }
        }
        false
    }

    fn overseen_by(&self, member: MemberId) -> impl Iterator<Item = &Task> {
        let is_from_it = move |task: &&Task| task.creator == member || task.assigner == Some(member);
        self.tasks.iter().filter(is_from_it).filter(move |task| {
            let members_on_task = task.owner_and_assignees();
            !members_on_task.is_empty() && !members_on_task.contains(&member) && task.blocked_by.is_empty()
        })
    }

    /// Whether a person owes it an answer, or an agent is in the turn that deals with a message of its.
    fn awaits_reply(&self, tx: &mut Tx, sender: MemberId) -> Result<bool> {
        for seq in stall::last_sent(tx, sender, MESSAGES_LOOKED_AT)? {
            for row in store::inbox::of_event(tx, self.board.id, seq)? {
                let is_pending = row.notice.is_none() && row.answered_at.is_none() && row.weight != Weight::Ambient;
                if is_pending && self.may_yet_reply(&row) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn may_yet_reply(&self, row: &InboxRow) -> bool {
        let Some(recipient) = self.agent(row.member) else {
            return row.is_open_question && self.people.contains(&row.member);
        };
        let is_in_this_turn = row.received_at.is_none_or(|at| at > recipient.rest_since(self.now));
        recipient.is_in_turn(self.now) && (row.is_open_question || is_in_this_turn)
    }
}

/// Its end wakes the task owner.
fn has_running_pipeline(task: &Task) -> bool {
    task.links.iter().any(EvidenceLink::is_running)
}
