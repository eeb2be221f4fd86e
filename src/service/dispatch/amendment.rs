//! One change to one dispatch, and all that follows from it.

use crate::api::{DispatchEvent, EventPayload, Result, TaskAction};
use crate::model::Seq;
use crate::model::dispatch::{DispatchRef, DispatchState};
use crate::model::task::MAX_LISTED;
use crate::service::access::BoardAccess;
use crate::service::task::revision::Revision;
use crate::service::{Call, agent, inbox, record, task};
use crate::store::agent::Member;
use crate::store::board::{self, Lock};
use crate::store::device::{self, Device};
use crate::store::dispatch::{self, Dispatch, Which};
use crate::store::{self, Tx, person};

pub(super) struct Amendment<'a> {
    call: &'a Call,
    access: BoardAccess,
    pub device: Device,
    pub dispatch: Dispatch,
    before: Dispatch,
}

impl<'a> Amendment<'a> {
    /// Whoever calls has checked that the dispatch is the caller's. It goes on even if they have left its board.
    pub fn begin(tx: &mut Tx, call: &'a Call, id: DispatchRef) -> Result<Amendment<'a>> {
        let unlocked = super::find(tx, call, id)?;
        let board = board::by_id(tx, unlocked.board, Lock::Take)?;
        let device = device::by_id(tx, unlocked.device, Lock::Take)?;
        let me = match call.caller.agent {
            Some(agent) => Some(store::agent::by_id(tx, agent)?),
            None => store::agent::person_on(tx, board.id, device.person)?,
        };
        let me = me.map_or_else(|| person::by_id(tx, device.person).map(|it| Member::visitor(board.id, &it)), Ok)?;
        let dispatch = dispatch::find(tx, Which::One(id))?.unwrap_or(unlocked);
        Ok(Amendment::of(call, BoardAccess { board, me }, device, dispatch))
    }

    pub fn of(call: &'a Call, access: BoardAccess, device: Device, dispatch: Dispatch) -> Amendment<'a> {
        Amendment { call, access, device, before: dispatch.clone(), dispatch }
    }

    pub fn end(&mut self, state: DispatchState, why: &str) {
        self.dispatch.status.progress.end(state, Some(why.to_owned()));
    }

    /// True if it has expired.
    pub fn expire_if_lapsed(&mut self) -> bool {
        let has_lapsed = super::has_lapsed(&self.dispatch, self.call.now);
        if has_lapsed {
            self.end(DispatchState::Expired, &format!("{} did not claim it in time.", self.device.name));
        }
        has_lapsed
    }

    pub fn record(&mut self, tx: &mut Tx, what: &str) -> Result<Seq> {
        let Dispatch { id, task, session, request, .. } = &self.dispatch;
        let event = DispatchEvent {
            dispatch: *id,
            what: what.to_owned(),
            device: self.device.name.clone(),
            harness: request.harness.clone(),
            agent: request.agent.clone().map(|(_, name)| name),
            task: *task,
            session: *session,
        };
        record::append(tx, self.call, &mut self.access, &EventPayload::Dispatch(event))
    }

    pub fn commit(mut self, tx: &mut Tx) -> Result<Dispatch> {
        let status = &mut self.dispatch.status;
        if status.progress.state != self.before.state() {
            status.state_at = self.call.now;
        }
        let asked = status.progress.permission.as_ref().map(|prompt| prompt.number);
        status.answer.take_if(|answer| Some(answer.number) != asked);
        for (what, is_outcome) in self.news() {
            let seq = self.record(tx, what)?;
            if is_outcome {
                self.tell_asker(tx, what, seq)?;
            }
        }
        dispatch::save(tx, &self.dispatch, self.call.now)?;
        tx.announce(self.device.change());
        let (dispatch, before) = (self.dispatch.clone(), &self.before);
        let has_ended = before.status.progress.is_open() && !dispatch.status.progress.is_open();
        match dispatch.session {
            Some(_) if before.session.is_none() => self.assign_session(tx)?,
            None if has_ended => self.release(tx)?,
            _ => {}
        }
        Ok(dispatch)
    }

    /// What the record is to be told, in order, and whether each is an outcome.
    fn news(&self) -> Vec<(&'static str, bool)> {
        let (now, before) = (&self.dispatch.status, &self.before.status);
        let (state, has_moved) = (now.progress.state, now.progress.state != before.progress.state);
        let is_bad = state != DispatchState::Replied && (state.is_settled() || state == DispatchState::Uncertain);
        let answered = now.progress.answered.filter(|it| Some(*it) != before.progress.answered);
        let news = [
            ("claimed", false, before.progress.step == 0 && now.progress.step > 0 && state != DispatchState::Refused),
            ("created", false, now.receipts.created != before.receipts.created),
            ("approved", false, answered.is_some_and(|it| it.allow)),
            ("denied", false, answered.is_some_and(|it| !it.allow)),
            (
                "waiting",
                false,
                now.progress.permission.is_some() && now.progress.permission != before.progress.permission,
            ),
            ("replied", true, now.receipts.replied != before.receipts.replied),
            (state.as_str(), true, has_moved && is_bad),
            ("opened", false, now.receipts.opened != before.receipts.opened),
        ];
        news.into_iter().filter(|(.., is_so)| *is_so).map(|(what, is_outcome, _)| (what, is_outcome)).collect()
    }

    fn tell_asker(&self, tx: &mut Tx, what: &str, seq: Seq) -> Result<()> {
        let (asker, id) = (store::agent::by_id(tx, self.dispatch.asker)?, self.dispatch.id);
        if asker.is_agent() && !asker.removed && asker.id != self.access.me.id {
            inbox::notify(tx, &asker, seq, &format!("Your dispatch {id} is {what}. See: aboard dispatch show {id}"))?;
        }
        Ok(())
    }

    fn assign_session(self, tx: &mut Tx) -> Result<()> {
        let (Some(number), Some(session)) = (self.dispatch.task, self.dispatch.session) else { return Ok(()) };
        let task = task::find(tx, &self.access, number)?;
        if task.sessions.contains(&session) || task.sessions.len() >= MAX_LISTED {
            return Ok(());
        }
        let mut it = Revision::of(self.call, self.access, task).automatic();
        it.task.sessions.push(session);
        it.commit(tx, TaskAction::Attach { session }).map(drop)
    }

    /// With no session, the agent that was made for it would hold its task for ever.
    fn release(mut self, tx: &mut Tx) -> Result<()> {
        let Some((id, _)) = self.dispatch.request.agent else { return Ok(()) };
        let member = store::agent::by_id(tx, id)?;
        if !member.removed {
            agent::dismiss(tx, self.call, &mut self.access, member.clone())?;
        }
        let task = self.dispatch.task.map(|number| task::find(tx, &self.access, number)).transpose()?;
        let Some(task) = task.filter(|task| task.assignees.contains(&id)) else { return Ok(()) };
        let was_for_it = crate::service::handoff::named_successor(tx, &self.access, &task)? == Some(member.name);
        let mut it = Revision::of(self.call, self.access, task).automatic();
        it.task.assignees.retain(|assignee| *assignee != id);
        it.task.offered &= !was_for_it;
        it.commit(tx, TaskAction::Recall { dispatch: self.dispatch.id }).map(drop)
    }
}
