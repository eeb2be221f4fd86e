//! Telling members what a change to a task means for them.

use std::collections::BTreeMap;

use crate::api::{MemberId, Quote, Result};
use crate::model::message::Sender;
use crate::model::task::TaskRef;
use crate::model::wake::Weight;
use crate::model::{Seq, Time};
use crate::service::access::BoardAccess;
use crate::service::inbox::{self, NewNotice};
use crate::service::{Call, brake};
use crate::store::{Tx, agent};

/// How many lines one notice holds. It only counts the rest.
const MAX_LINES: usize = 6;

struct Line {
    task: TaskRef,
    text: String,
    wakes: bool,
    /// People are not sent this line, since `aboard attention` tells them.
    for_agents_only: bool,
    /// It is withdrawn if the task moves on before it is delivered.
    lapses: bool,
}

/// What members are told of one event. Each gets one notice, whose own text holds names and numbers and nobody's words.
#[derive(Default)]
pub struct Notices {
    lines: BTreeMap<MemberId, Vec<Line>>,
    /// The actor's words, and the task whose waking notices carry them.
    reason: Option<(TaskRef, String)>,
}

impl Notices {
    /// Wakes a member with something that stays true, whatever becomes of the task.
    pub fn wake(&mut self, member: MemberId, task: TaskRef, text: String) {
        self.add(member, Line { task, text, wakes: true, for_agents_only: false, lapses: false });
    }

    /// Wakes a member to act on the task as it now stands.
    pub fn summon(&mut self, member: MemberId, task: TaskRef, text: String) {
        self.add(member, Line { task, text, wakes: true, for_agents_only: false, lapses: true });
    }

    /// As `summon`, except that a person is told nothing.
    pub fn summon_agent(&mut self, member: MemberId, task: TaskRef, text: String) {
        self.add(member, Line { task, text, wakes: true, for_agents_only: true, lapses: true });
    }

    /// Tells an agent with its next turn, and does not wake it.
    pub fn mention(&mut self, member: MemberId, task: TaskRef, text: String) {
        self.add(member, Line { task, text, wakes: false, for_agents_only: true, lapses: false });
    }

    /// Has the notices that wake for this task quote why, which saves their agents a call.
    pub fn give_reason(&mut self, task: TaskRef, words: &str) {
        self.reason = Some((task, words.to_owned()));
    }

    /// For a member who never heard that the task was theirs again, and so has no work to stop.
    pub fn quieten(&mut self, member: MemberId, task: TaskRef) {
        let lines = self.lines.get_mut(&member).into_iter().flatten();
        for line in lines.filter(|line| line.task == task && !line.lapses) {
            line.wakes = false;
        }
    }

    fn add(&mut self, member: MemberId, line: Line) {
        let lines = self.lines.entry(member).or_default();
        if lines.iter().all(|known| known.text != line.text) {
            lines.push(line);
        }
    }

    /// Sends each member one notice. After a deliberate change, the member who made it is left out.
    pub fn send(self, tx: &mut Tx, call: &Call, access: &mut BoardAccess, is_deliberate: bool, seq: Seq) -> Result<()> {
        let me = access.me.clone();
        let actor = is_deliberate.then_some(&me);
        for (id, mut lines) in self.lines.into_iter().filter(|(id, _)| actor.is_none_or(|actor| actor.id != *id)) {
            let member = agent::by_id(tx, id)?;
            lines.retain(|line| !member.removed && (member.is_agent() || !line.for_agents_only));
            let Some(first) = lines.iter().find(|line| line.wakes).or(lines.first()) else { continue };
            let weight = match actor {
                _ if !first.wakes => Weight::Ambient,
                Some(actor) if !actor.is_agent() => Weight::Person,
                _ => Weight::Concerns,
            };
            let mut text = lines.iter().take(MAX_LINES).map(|line| &*line.text).collect::<Vec<_>>().join(" ");
            if lines.len() > MAX_LINES {
                text += &format!(" And {} more tasks like these.", lines.len() - MAX_LINES);
            }
            let is_quiet = actor.is_some_and(|actor| member.holds_back(actor.kind, actor.person));
            // Agents can wake each other through tasks as well as through messages.
            let is_counted = me.is_agent() && member.is_agent() && member.id != me.id;
            let wakes = first.wakes && member.mode.wakes_for(weight) && !is_quiet;
            let held_until = if is_counted && wakes { brake::note_wake(tx, call, access, &member)? } else { Time(0) };
            let lapses = lines.iter().all(|line| line.lapses && line.task == first.task);
            let reason = self.reason.as_ref().filter(|(task, _)| first.wakes && *task == first.task);
            let quote = reason.map(|(_, words)| Quote {
                from: me.name.clone(),
                sender: Sender::of(me.kind, false, me.person == member.person),
                text: words.clone(),
            });
            let notice = NewNotice { text: &text, task: Some(first.task), is_quiet, lapses, quote: quote.as_ref() };
            inbox::tell(tx, &member, seq, weight, held_until, notice)?;
        }
        Ok(())
    }
}
