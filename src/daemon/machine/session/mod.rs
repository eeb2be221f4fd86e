//! One conversation: its opening and closing, and the passing of news between its parts.
//!
//! Only this file and `permission` change a [`Session`]. `journal` saves and loads one, and `view` describes one to others.

mod journal;
mod permission;
mod view;

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::activity::{Activity, TurnEvent};
use super::io::{CallId, HookCall, RequestId, ServerAnswer};
use super::outbox::{Circumstances, Evidence, HOOK_TIMEOUT, Occasion, Outbox, Recipient, State};
use super::prompts::Prompts;
use super::recovery::Recovery;
use super::remarks::Remarks;
use super::seats::{Seat, Seats};
use super::step::Step;
use super::waker::AnyWaker;
use crate::api::{Error, SeatState};
use crate::control::{Hook, Park, Reply, RestartPlan, SessionInfo, Signal};
use crate::envelope::notice;
use crate::harness::{ProbeAnswer, PushStatus, Status};
use crate::home::credentials::SeatRef;
use crate::home::process::Process;
use crate::model::backoff::Backoff;
use crate::model::{Name, Time};

/// A session with no seat and no parked hook is forgotten after this. Its next hook brings it back.
const SEATLESS_KEPT_FOR: Duration = Duration::from_hours(24);
/// A closed session keeps its seats for this long, in case it is resumed. Claude Code keeps its transcripts as long.
const CLOSED_KEPT_FOR: Duration = Duration::from_hours(30 * 24);
/// A harness may list a session for a moment after saying that it has ended.
const LISTED_AFTER_END: Duration = Duration::from_secs(2);
/// How long a session that is resumed with a prompt is given to submit it, from when it opens.
const EXPECTED_PROMPT_TIMEOUT: Duration = Duration::from_secs(30);
/// For new mail while model calls fail. Each such wake adds to a conversation that nobody reads.
const FAILING_MODEL_BACKOFF: Backoff = Backoff { first: Duration::from_millis(250), longest: Duration::from_mins(1) };

/// Saved to the journal as one JSON line. Fields marked `skip` are lost when the daemon restarts.
#[derive(Serialize, Deserialize)]
pub struct Session {
    info: SessionInfo,
    process: Option<Process>,
    closed_at: Option<Time>,
    /// Whether any of its hooks has ever reached the daemon.
    #[serde(rename = "hooked")]
    has_hooks: bool,
    /// Whether its model has ever answered.
    #[serde(default)]
    has_answered: bool,
    /// Until this time, wakes wait for the prompt that it is being resumed with.
    #[serde(default)]
    expects_prompt_until: Option<Time>,

    seats: Seats,
    #[serde(flatten)]
    activity: Activity,
    #[serde(rename = "parcels")]
    outbox: Outbox,
    #[serde(default = "journal::waker_to_be_chosen")]
    waker: AnyWaker,
    #[serde(default)]
    recovery: Recovery,
    #[serde(default, skip_serializing_if = "Prompts::is_empty")]
    prompts: Prompts,
    #[serde(skip)]
    remarks: Remarks,

    /// The hook of its start, which waits to be told who the agent is.
    #[serde(skip)]
    greeting: Option<Greeting>,
    /// Since when it has been idle with mail that should wake it.
    #[serde(skip)]
    unwoken_since: Option<Time>,
}

struct Greeting {
    call: CallId,
    deadline: Time,
}

impl Session {
    pub fn new(info: SessionInfo, now: Time) -> Session {
        Session {
            waker: AnyWaker::for_harness(&info.key.harness),
            info,
            process: None,
            closed_at: None,
            has_hooks: false,
            has_answered: false,
            expects_prompt_until: None,
            seats: Seats::default(),
            activity: Activity::beginning_at(now),
            outbox: Outbox::default(),
            recovery: Recovery::default(),
            prompts: Prompts::default(),
            remarks: Remarks::default(),
            greeting: None,
            unwoken_since: None,
        }
    }

    // Opening and closing.

    pub fn reopen(&mut self, step: &mut Step) {
        if self.closed_at.take().is_some() {
            step.log("session reopened", None, &[]);
            self.seats.iter_mut().for_each(Seat::start_over);
            if self.expects_prompt_until.is_some() {
                self.expect_prompt(step);
            }
        }
    }

    pub fn expect_prompt(&mut self, step: &mut Step) {
        self.expects_prompt_until = Some(step.now + EXPECTED_PROMPT_TIMEOUT);
    }

    /// The harness lists this closed session as open, so it has been resumed with no hook to say so.
    pub fn note_listed(&mut self, step: &mut Step) {
        if self.closed_at.is_some_and(|at| step.now >= at + LISTED_AFTER_END) {
            self.process = None;
            self.info.pid = None;
            self.reopen(step);
        }
    }

    pub fn close(&mut self, step: &mut Step) {
        if !self.is_open() {
            return;
        }
        if !self.seats.is_empty() {
            step.log("session closed", None, &[]);
        }
        self.closed_at = Some(step.now);
        self.dismiss_hooks(step);
        self.prompts.withdraw_all(step);
        self.remarks = Remarks::default();
        self.weigh(&Evidence::SessionClosed, step);
        self.seats.iter_mut().for_each(|seat| seat.mailbox.forget_history());
        // `recovery` stays, so that a turn that had failed is restarted when the session is resumed.
        self.activity = Activity::default();
        self.waker = AnyWaker::for_harness(&self.info.key.harness);
    }

    pub fn dismiss_hooks(&mut self, step: &mut Step) {
        self.waker.dismiss_hooks(step);
        self.outbox.abandon_claim(step);
        if let Some(greeting) = self.greeting.take() {
            step.reply(greeting.call, Reply::Done);
        }
    }

    pub fn can_be_forgotten(&mut self, step: &mut Step) -> bool {
        match self.closed_at {
            Some(closed_at) => self.seats.is_empty() || step.is_due(closed_at + CLOSED_KEPT_FOR),
            None if !self.seats.is_empty() || self.waker.has_parked_hook() => false,
            None => step.is_due(self.activity.last_hook_at() + SEATLESS_KEPT_FOR),
        }
    }

    fn is_new_process(&self, process: Option<Process>) -> bool {
        process.is_some() && process != self.process
    }

    /// Whether a caller is this same conversation, open a second time in another process.
    fn is_second_copy(&self, process: Option<Process>) -> bool {
        self.is_open() && !self.seats.is_empty() && self.process.is_some() && self.is_new_process(process)
    }

    fn learn(&mut self, info: &SessionInfo, process: Option<Process>) {
        self.process = process.or(self.process);
        self.info.pid = self.process.map(|process| process.pid);
        self.info.folder = info.folder.clone().or(self.info.folder.take());
    }

    // Seats.

    pub fn seats_mut(&mut self) -> impl Iterator<Item = &mut Seat> {
        self.seats.iter_mut()
    }

    pub fn take_seat(&mut self, at: &SeatRef, state: &SeatState, step: &mut Step) {
        if let Some(held) = self.seats.get_mut(at).filter(|held| held.matches(state)) {
            return held.start_over();
        }
        self.give_up_seat(at, step);
        self.seats.add(Seat::new(at.clone(), state));
        step.log("seat taken", Some(&at.board), &[]);
    }

    pub fn give_up_seat(&mut self, at: &SeatRef, step: &mut Step) {
        if self.holds(at) {
            step.log("seat given up", Some(&at.board), &[]);
            self.outbox.forget_seat(at, step);
            self.seats.remove(at);
        }
    }

    pub fn note_retake_failed(&mut self, at: &SeatRef, error: Error, step: &mut Step) {
        match self.seats.get_mut(at) {
            Some(seat) if error.code.may_retry() => seat.note_retake_failed(error, step.now),
            _ => self.give_up_seat(at, step),
        }
    }

    pub fn note_server_answer(&mut self, at: &SeatRef, answer: ServerAnswer, step: &mut Step) {
        let Some(seat) = self.seats.get_mut(at) else { return };
        match answer {
            _ if seat.is_lost_by(&answer) => self.give_up_seat(at, step),
            ServerAnswer::Fetched(id, state) => {
                if seat.note_fetched(id, state, step.now) {
                    self.outbox.release_stray_leases(seat, step);
                }
            }
            ServerAnswer::Claimed(id, inbox) => {
                seat.note_claim_answered();
                let inbox = seat.unless_failed(inbox, step.now).unwrap_or_default();
                self.outbox.note_claimed(seat, id, inbox, step);
            }
            ServerAnswer::Acked(seqs) => seat.note_acked(seqs, step.now),
            ServerAnswer::Released(outcome) => seat.unless_failed(outcome, step.now).unwrap_or_default(),
            ServerAnswer::Reported(outcome) => seat.note_reported(outcome, step.now),
            // The machine deals with it, since it concerns other sessions too.
            ServerAnswer::Taken(..) => {}
        }
    }

    // News from the harness.

    pub fn note_command(&mut self, info: &SessionInfo, process: Option<Process>, step: &mut Step) -> Result<(), Error> {
        if let Some(seat) = self.seats.iter().next().filter(|_| self.is_second_copy(process)) {
            return Err(Error::seat_held(&seat.at.agent, &seat.at.board));
        }
        if self.is_new_process(process) {
            self.reopen(step);
        }
        self.learn(info, process);
        Ok(())
    }

    /// Replies now or later. `if_seatless` is what the session is told if it holds no seat.
    pub fn answer_hook(
        &mut self,
        call: CallId,
        hook: Hook,
        process: Option<Process>,
        if_seatless: Vec<String>,
        step: &mut Step,
    ) {
        let is_start = matches!(hook.signal, Some(Signal::Start(_)));
        if self.is_second_copy(process) {
            return step.reply(call, Reply::context(is_start.then(notice::open_elsewhere)));
        }
        let is_prompt = matches!(hook.signal, Some(Signal::Prompt { .. }));
        if hook.signal == Some(Signal::End) {
            self.close(step);
        } else if is_start || is_prompt || hook.park == Some(Park::Opening) || self.is_new_process(process) {
            self.reopen(step);
        }
        if !self.is_open() {
            return step.reply(call, Reply::Done);
        }
        self.learn(&hook.session, process);
        // The folder that it was opened in, wherever it has gone since.
        self.info.project = self.info.project.take().or(hook.session.project.clone());
        self.has_hooks = true;
        self.waker.adapt_to(&hook, step);
        self.weigh(&Evidence::HookRepeated { run_id: &hook.run_id }, step);
        self.remarks.note_hook(&hook);
        let occasion = self.note_signal(&hook, step);

        let waiting = HookCall { call, run_id: hook.run_id };
        if let Some(park) = hook.park {
            self.waker.park(waiting, park, step);
        } else if self.seats.is_empty() {
            step.reply(call, Reply::context(if_seatless));
        } else if is_start && self.greeting.is_none() {
            self.seats.iter_mut().for_each(Seat::refetch);
            self.greeting = Some(Greeting { call, deadline: step.now + HOOK_TIMEOUT });
        } else if let Some(occasion) = occasion.filter(|_| !self.outbox.is_claiming()) {
            let (outbox, mut recipient) = self.outbox_and_recipient();
            outbox.begin_claim(occasion, Some(waiting), &mut recipient, step);
        } else {
            step.reply(call, Reply::Done);
        }
    }

    /// Returns the occasion, if this is one, to add text to the turn.
    fn note_signal(&mut self, hook: &Hook, step: &mut Step) -> Option<Occasion> {
        let signal = hook.signal.as_ref().filter(|_| !self.activity.is_old_news(hook))?;
        self.outbox.abandon_claim_for_wake(step);
        let is_wake = matches!(signal, Signal::Prompt { tags } if self.outbox.deliveries.is_wake(tags));
        let had_wake_in_turn = self.outbox.deliveries.has_wake_from_hook_in(State::InTurn);
        let meaning = self.activity.note_signal(signal, hook, is_wake, step.now);
        self.note_turn_events(meaning.events, step);
        if meaning.occasion == Some(Occasion::TypedPrompt) {
            self.waker.note_real_work();
            // The person may have mended whatever turned wakes down, and is told that a prompt brings the mail.
            self.seats.iter_mut().for_each(|seat| seat.mailbox.cut_backoffs_short());
            // This may be a subagent's report that has joined the wake's turn. Esc takes a typed prompt back, but not
            // such a report, so nothing would tell whether text that was added to it is still in the conversation.
            let may_share_wakes_turn = had_wake_in_turn
                && self.outbox.deliveries.has_wake_from_hook_in(State::Unconfirmed)
                && self.activity.may_trace_deliveries();
            if may_share_wakes_turn {
                return None;
            }
        }
        meaning.occasion
    }

    fn note_turn_events(&mut self, events: Vec<TurnEvent>, step: &mut Step) {
        for event in events {
            self.note_whose_work_it_is(&event);
            self.weigh(&Evidence::Turn(&event), step);
            match event {
                TurnEvent::Prompted { .. } => self.expects_prompt_until = None,
                TurnEvent::UnnamedTurnBegins => {}
                TurnEvent::ModelActed { is_running, is_answer, .. } => {
                    self.has_answered |= is_running;
                    if !is_answer {
                        self.waker.note_real_work();
                    }
                }
                TurnEvent::Ended(end) => {
                    self.has_answered |= end.ending.is_clean();
                    self.recovery.note_turn_end(&end, step.now);
                    if end.was_running {
                        self.outbox.abandon_claim(step);
                    }
                }
            }
        }
    }

    /// Looks before the event is weighed, while the deliveries that it may settle are still there.
    fn note_whose_work_it_is(&mut self, event: &TurnEvent) {
        if let TurnEvent::Prompted { tags, .. } = event {
            if tags.iter().any(|tag| notice::is_launch(tag)) {
                self.recovery.note_launch_prompt();
            } else if !tags.is_empty() && !self.outbox.deliveries.is_wake(tags) {
                self.recovery.note_late_wake(&self.seats);
            }
        }
        for state in [State::InTurn, State::Unconfirmed] {
            self.recovery.note_work_for(self.outbox.deliveries.in_state(state).flat_map(|it| it.sent_for.clone()));
        }
    }

    pub fn note_probe(&mut self, id: RequestId, answer: ProbeAnswer, step: &mut Step) {
        let probed = self.activity.note_probe(id, answer, step.now);
        if probed.is_gone {
            return self.close(step);
        }
        if probed.is_current && answer.status == Status::Waiting {
            self.prompts.note_dialog_confirmed();
        }
        self.note_turn_events(probed.events, step);
        if let Some(id) = &probed.found_prompt {
            self.weigh(&Evidence::PromptFound { id }, step);
        }
        if let Some((key, status)) = &probed.push {
            if *status == PushStatus::InConversation && probed.is_idle {
                self.note_wake_cut_off(key, step.now);
            }
            self.weigh(&Evidence::Push { key, status: *status, is_idle: probed.is_idle }, step);
        }
    }

    /// A pushed wake is in an idle conversation with no answer, and no hook told of Esc. Its harness was killed, say.
    fn note_wake_cut_off(&mut self, key: &str, now: Time) {
        if let Some(wake) = self.outbox.deliveries.untraced_push().filter(|wake| wake.handover.id == key) {
            self.recovery.note_work_for(wake.sent_for.clone());
            self.recovery.note_failure(None, now);
        }
    }

    pub fn note_push_refused(&mut self, key: &str, step: &mut Step) {
        self.weigh(&Evidence::PushRefused { key }, step);
    }

    pub fn note_hangup(&mut self, call: CallId, step: &mut Step) {
        self.waker.note_hangup(call);
        self.prompts.note_hangup(call);
        self.greeting.take_if(|greeting| greeting.call == call);
        self.outbox.note_hangup(call, &mut self.seats, step);
    }

    /// Gives our script a prompt that is no mail, and so has no receipt here. The script holds it while a turn runs.
    pub fn pass_prompt_on(&mut self, prompt: &str, step: &mut Step) -> bool {
        self.waker.is_our_script() && self.waker.send(prompt.to_owned(), step).is_some()
    }

    fn weigh(&mut self, evidence: &Evidence, step: &mut Step) {
        self.outbox.deliveries.weigh(evidence, &mut self.seats, step);
    }

    fn outbox_and_recipient(&mut self) -> (&mut Outbox, Recipient<'_>) {
        let recipient = Recipient { seats: &mut self.seats, activity: &mut self.activity, waker: &mut *self.waker };
        (&mut self.outbox, recipient)
    }

    // What is due.

    /// Does whatever the session's state calls for now. Nothing here relies on having seen the event that led there.
    /// `epoch_of` gives the epoch of a server whose stream is up.
    pub fn advance<'a>(&mut self, epoch_of: impl Fn(&Name) -> Option<&'a str>, step: &mut Step) {
        let is_open = self.is_open();
        for seat in self.seats.iter_mut() {
            if epoch_of(&seat.at.server).is_some_and(|epoch| seat.retake_if_epoch_changed(epoch, is_open, step)) {
                self.outbox.forget_seat(&seat.at, step);
            }
        }
        self.settle_prompts(step);
        if is_open && !self.seats.is_empty() {
            // One action can make another due, and only a pass that finds nothing to do has set every alarm.
            while self.take_next_action(step) {}
            let has_mail_in_turn = self.outbox.deliveries.in_state(State::InTurn).next().is_some();
            self.activity.probe_if_due(self.waker.profile(), has_mail_in_turn, self.outbox.deliveries.untraced(), step);
            let is_unwoken = self.activity.idle_since().is_some() && !self.mail_that_should_wake().is_empty();
            self.unwoken_since = is_unwoken.then(|| self.unwoken_since.unwrap_or(step.now));
        } else {
            self.outbox.abandon_claim(step);
        }
        self.waker.settle(self.outbox.is_claiming(), step);

        let presence = Some(self.presence()).filter(|_| !self.prompts.is_catching_up());
        let detail = self.detail();
        for seat in self.seats.iter_mut() {
            let has_stream = epoch_of(&seat.at.server).is_some();
            seat.sync(presence, detail.as_ref(), &self.outbox.deliveries.seqs_of(&seat.at), has_stream, step);
        }
        self.greet_if_ready(step);
    }

    /// False if nothing is due.
    fn take_next_action(&mut self, step: &mut Step) -> bool {
        let events = self.activity.refresh(self.waker.profile(), step);
        self.note_turn_events(events, step);
        let circumstances = Circumstances {
            idle_since: self.activity.idle_since(),
            is_in_turn: self.activity.is_in_turn(),
            start_timeout: self.waker.start_timeout(self.activity.does_harness_say_idle()),
            may_trace_deliveries: self.activity.may_trace_deliveries(),
            has_hooks: self.has_hooks,
        };
        let (outbox, mut recipient) = self.outbox_and_recipient();
        outbox.finish_claim(&mut recipient, step)
            || outbox.deliveries.enforce_deadlines(circumstances, recipient.seats, step)
            || outbox.nudge_sent_wake(&mut recipient, step)
            || self.wake_if_due(step)
    }

    /// True if a wake was begun, for mail or to restart a failed turn.
    fn wake_if_due(&mut self, step: &mut Step) -> bool {
        self.expects_prompt_until.take_if(|until| step.is_due(*until));
        let may_wake = self.activity.idle_since().is_some()
            && self.expects_prompt_until.is_none()
            && !self.outbox.is_busy()
            && step.is_due(self.activity.next_wake_at());
        if !may_wake {
            return false;
        }
        let is_mail_due =
            self.outbox.next_wake_at(&self.seats).is_some_and(|at| step.is_due(at.max(self.model_rests_until())));
        let is_restart_due = matches!(self.restart_plan(), Some(RestartPlan::At(at)) if step.is_due(at));
        if !is_mail_due && !is_restart_due {
            return false;
        }
        if !self.waker.is_ready(step.now) {
            self.waker.get_ready(step);
            return false;
        }
        if !self.activity.confirm_idle(self.waker.profile(), step.now) {
            return false;
        }
        if is_mail_due {
            let (outbox, mut recipient) = self.outbox_and_recipient();
            outbox.begin_claim(Occasion::Wake, None, &mut recipient, step);
        } else {
            self.restart_turn(step);
        }
        true
    }

    fn model_rests_until(&self) -> Time {
        self.activity.failed_turns().map_or(Time::default(), |(at, count)| at + FAILING_MODEL_BACKOFF.after(count))
    }

    fn restart_turn(&mut self, step: &mut Step) {
        let unanswered = self.outbox.waking_mail_in(State::Unanswered, &self.seats);
        let seqs: Vec<_> = unanswered.into_iter().map(|(_, seq)| seq).collect();
        let text = notice::restart(self.recovery.note_restart(step.now), &seqs);
        step.log("turn restarted", None, &seqs);
        let (outbox, mut recipient) = self.outbox_and_recipient();
        outbox.send_notice(text, &mut recipient, step);
    }

    fn greet_if_ready(&mut self, step: &mut Step) {
        let knows_its_seats = self.seats.iter().all(Seat::is_current);
        if let Some(greeting) = self.greeting.take_if(|greeting| knows_its_seats || step.is_due(greeting.deadline)) {
            step.reply(greeting.call, Reply::context(self.seats.iter().map(|seat| self.reminder(seat))));
        }
    }
}
