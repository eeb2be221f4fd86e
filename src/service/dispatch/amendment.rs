//! One change to one dispatch, and all that follows from it.

use crate::api::{DispatchEvent, Error, EventPayload, Result, TaskAction};
use crate::model::Seq;
use crate::model::dispatch::{DispatchRef, DispatchState};
use crate::model::task::MAX_LISTED;
use crate::service::access::BoardAccess;
use crate::service::task::revision::Revision;
use crate::service::{Call, ending, inbox, record, task};
use crate::store::agent::Member;
use crate::store::board::{self, Lock};
use crate::store::device::{self, Device};
use crate::store::dispatch::{self, Dispatch, Which};
use crate::store::{self, Tx};

/// Holds the `what` of an event. The agent that asked for the dispatch is told only of an outcome.
#[derive(Clone, Copy)]
enum ChangeEvent {
    Progress(&'static str),
    Outcome(&'static str),
}

/// A change to a dispatch that is under way: begin it, change `dispatch`, and then `commit`.
pub(super) struct Amendment<'a> {
    call: &'a Call,
    access: BoardAccess,
    pub device: Device,
    pub dispatch: Dispatch,
    before: Dispatch,
}

impl<'a> Amendment<'a> {
    /// The dispatch must be the caller's, who need no longer be on its board.
    pub fn begin(tx: &mut Tx, call: &'a Call, id: DispatchRef) -> Result<Amendment<'a>> {
        let unlocked = super::find(tx, call, id)?;
        Amendment::lock(tx, call, unlocked)
    }

    /// For a change that follows from the end of something else, and so may be to anybody's dispatch.
    pub fn begin_as_consequence(tx: &mut Tx, call: &'a Call, id: DispatchRef) -> Result<Amendment<'a>> {
        let unlocked = dispatch::find(tx, Which::One(id))?.ok_or_else(|| Error::internal("a dispatch has gone"))?;
        Amendment::lock(tx, call, unlocked)
    }

    /// Locks the board and then the device.
    fn lock(tx: &mut Tx, call: &'a Call, unlocked: Dispatch) -> Result<Amendment<'a>> {
        let board = board::by_id(tx, unlocked.board, Lock::Take)?;
        let device = device::by_id(tx, unlocked.device, Lock::Take)?;
        let me = match call.agent() {
            Some(agent) => Some(store::agent::by_id(tx, agent)?),
            None => store::agent::person_on(tx, board.id, call.caller.person.id)?,
        };
        let me = me.unwrap_or_else(|| Member::visitor(board.id, &call.caller.person));
        let dispatch = dispatch::find(tx, Which::One(unlocked.id))?.unwrap_or(unlocked);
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
        if status.cancel || status.answer.is_some_and(|answer| Some(answer.number) != asked) {
            // The prompt that it answers is no longer open.
            status.answer = None;
        }
        for event in self.events() {
            let (ChangeEvent::Progress(what) | ChangeEvent::Outcome(what)) = event;
            let seq = self.record(tx, what)?;
            if matches!(event, ChangeEvent::Outcome(_)) {
                self.tell_asker(tx, what, seq)?;
            }
        }
        dispatch::save(tx, &self.dispatch, self.call.now)?;
        tx.announce(self.device.change());
        let dispatch = self.dispatch.clone();
        if self.before.session.is_none() {
            self.assign_session(tx)?;
        }
        if dispatch.has_left_its_agent() && !self.before.has_left_its_agent() {
            self.remove_agent(tx)?;
        }
        Ok(dispatch)
    }

    /// The events that this change adds to the record, in order.
    fn events(&self) -> Vec<ChangeEvent> {
        let after = &self.dispatch.status;
        let before = &self.before.status;
        let state = after.progress.state;
        let mut events = Vec::new();
        if before.progress.step == 0 && after.progress.step > 0 && state != DispatchState::Refused {
            events.push(ChangeEvent::Progress("claimed"));
        }
        if after.receipts.created != before.receipts.created {
            events.push(ChangeEvent::Progress("created"));
        }
        if let Some(answer) = after.progress.answered
            && Some(answer) != before.progress.answered
        {
            events.push(ChangeEvent::Progress(if answer.allow { "approved" } else { "denied" }));
        }
        if after.progress.permission.is_some() && after.progress.permission != before.progress.permission {
            events.push(ChangeEvent::Progress("waiting"));
        }
        if after.receipts.replied != before.receipts.replied {
            events.push(ChangeEvent::Outcome("replied"));
        }
        let went_wrong = state != DispatchState::Replied && (state.is_settled() || state == DispatchState::Uncertain);
        if went_wrong && state != before.progress.state {
            events.push(ChangeEvent::Outcome(state.as_str()));
        }
        if after.receipts.opened != before.receipts.opened {
            events.push(ChangeEvent::Progress("opened"));
        }
        events
    }

    fn tell_asker(&self, tx: &mut Tx, what: &str, seq: Seq) -> Result<()> {
        let asker = store::agent::by_id(tx, self.dispatch.asker)?;
        let id = self.dispatch.id;
        if asker.is_agent() && !asker.removed && asker.id != self.access.me.id {
            inbox::notify(tx, &asker, seq, &format!("Your dispatch {id} is {what}. See: aboard dispatch show {id}"))?;
        }
        Ok(())
    }

    fn assign_session(&mut self, tx: &mut Tx) -> Result<()> {
        let Some(number) = self.dispatch.task else { return Ok(()) };
        let Some(session) = self.dispatch.session else { return Ok(()) };
        let task = task::find(tx, &self.access, number)?;
        if task.sessions.contains(&session) || task.sessions.len() >= MAX_LISTED {
            return Ok(());
        }
        let mut revision = Revision::of(self.call, self.access.clone(), task).automatic();
        revision.task.sessions.push(session);
        revision.commit(tx, TaskAction::Attach { session })?;
        self.access.read_board_again(tx)
    }

    /// With no session behind it, the agent would hold its task for ever. It stays if a later dispatch has its seat.
    fn remove_agent(&mut self, tx: &mut Tx) -> Result<()> {
        let Some(agent) = self.dispatch.agent() else { return Ok(()) };
        let open = dispatch::all(tx, Which::OpenOnBoard(self.dispatch.board))?;
        if !open.iter().any(|other| other.agent() == Some(agent) && !other.status.cancel) {
            ending::agent(tx, self.call, &mut self.access, agent)?;
        }
        Ok(())
    }
}
