//! Telling members what a change to a task means for them.

use std::collections::BTreeMap;

use crate::api::{MemberId, Result};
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
}

/// What members are told of one event. Each gets one notice, which holds names and numbers and nobody's words.
#[derive(Default)]
pub struct Notices(BTreeMap<MemberId, Vec<Line>>);

impl Notices {
    pub fn wake(&mut self, member: MemberId, task: TaskRef, text: String) {
        self.add(member, Line { task, text, wakes: true, for_agents_only: false });
    }

    /// As `wake`, except that a person is told nothing.
    pub fn wake_agent(&mut self, member: MemberId, task: TaskRef, text: String) {
        self.add(member, Line { task, text, wakes: true, for_agents_only: true });
    }

    /// Tells an agent with its next turn, and does not wake it.
    pub fn mention(&mut self, member: MemberId, task: TaskRef, text: String) {
        self.add(member, Line { task, text, wakes: false, for_agents_only: true });
    }

    fn add(&mut self, member: MemberId, line: Line) {
        let lines = self.0.entry(member).or_default();
        if lines.iter().all(|known| known.text != line.text) {
            lines.push(line);
        }
    }

    /// Sends each member one notice. After a deliberate change, the member who made it is left out.
    pub fn send(self, tx: &mut Tx, call: &Call, access: &mut BoardAccess, is_deliberate: bool, seq: Seq) -> Result<()> {
        let me = access.me.clone();
        let actor = is_deliberate.then_some(&me);
        for (id, mut lines) in self.0.into_iter().filter(|(id, _)| actor.is_none_or(|actor| actor.id != *id)) {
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
            let notice = NewNotice { text: &text, task: Some(first.task), is_quiet };
            inbox::tell(tx, &member, seq, weight, held_until, notice)?;
        }
        Ok(())
    }
}
