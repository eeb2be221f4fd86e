//! Keeps one receiver told of what needs the person on one server, and posts the answers that come back from it.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use super::buttons::Buttons;
use super::schedule::{Progress, Schedule};
use super::{Kind, Notification, Receiver, ntfy};
use crate::api::{
    AttentionItem, AttentionReason, Code, MAX_PAGE, Message, NewMessage, NotificationClaim, NotificationStep,
    NotificationsClaimed, Result,
};
use crate::client::{Client, Server};
use crate::home::{self, Env, Home, files};
use crate::model::Name;
use crate::model::backoff::Backoff;

/// Items come with the mere passing of time, so the list is polled and not followed.
const SHORTEST_LOOK_INTERVAL: Duration = Duration::from_secs(2);
const LONGEST_LOOK_INTERVAL: Duration = Duration::from_secs(10);
/// More items than this at one time are a burst, and are sent as one summary.
const MOST_SENT_SINGLY: usize = 3;
const RETRY: Backoff = Backoff { first: Duration::from_secs(2), longest: Duration::from_mins(2) };

pub struct Notifier {
    home: Home,
    env: Env,
    server: Server,
    receiver: Receiver,
    schedule: Schedule,
    /// The schedule as its file has it.
    saved: Schedule,
    /// How many sendings in a row have failed.
    failures: u32,
    next_try_at: Instant,
}

impl Notifier {
    /// Returns once the receiver has been removed or the server forgotten.
    pub fn run(home: &Home, env: &Env, receiver: Receiver, server: &Name) {
        let Ok(server) = Server::open_in_background(server, home, env) else { return };
        let mut notifier = Notifier {
            home: home.clone(),
            env: env.clone(),
            server,
            receiver,
            schedule: Schedule::default(),
            saved: Schedule::default(),
            failures: 0,
            next_try_at: Instant::now(),
        };
        notifier.saved = files::read_json(&notifier.schedule_file()).ok().flatten().unwrap_or_default();
        notifier.schedule = notifier.saved.clone();
        let mut is_failing = false;
        while let Some(receiver) = Receiver::find(home, &notifier.receiver.id)
            && super::watch::servers(home).contains(&notifier.server.name)
        {
            notifier.receiver = receiver;
            let looked = notifier.look();
            if let Some(error) = looked.as_ref().err().filter(|_| !is_failing) {
                tracing::warn!("{} is told nothing of {}: {error}", notifier.receiver.name, notifier.server.name);
            }
            is_failing = looked.is_err();
            notifier.rest();
        }
        // A look that was under way as the receiver was removed may have written its files again.
        if Receiver::all(home).is_ok_and(|all| all.iter().all(|receiver| receiver.id != notifier.receiver.id)) {
            notifier.receiver.forget(home);
        }
    }

    fn schedule_file(&self) -> PathBuf {
        self.receiver.folder(&self.home).join(format!("items-{}.json", self.server.name))
    }

    fn buttons(&self) -> Buttons {
        Buttons::of(&self.home, &self.receiver)
    }

    fn look_interval(&self) -> Duration {
        (self.receiver.after() / 3).clamp(SHORTEST_LOOK_INTERVAL, LONGEST_LOOK_INTERVAL)
    }

    /// Waits for the next look, which the press of a button brings forward.
    fn rest(&self) {
        let began = Instant::now();
        let is_pressed = || self.buttons().questions_on(&self.server.name).iter().any(|it| it.chosen.is_some());
        loop {
            thread::sleep(SHORTEST_LOOK_INTERVAL);
            if began.elapsed() >= self.look_interval() || is_pressed() {
                return;
            }
        }
    }

    fn look(&mut self) -> Result<()> {
        let person = self.server.person()?;
        let mut items = person.attention()?.items;
        items.retain(|item| !item.is_redundant());
        self.post_answers(&person, &items)?;
        self.schedule.observe(&items.iter().map(|item| &*item.id).collect::<Vec<_>>(), home::now());
        if Instant::now() >= self.next_try_at {
            self.send_due(&person, &items)?;
        }
        let unconfirmed = self.schedule.those_at(Progress::Sent);
        self.step(&person, NotificationStep::Sent, &unconfirmed)?;
        self.schedule.set(&unconfirmed, Progress::Settled);
        let mut over = self.schedule.those_at(Progress::Over);
        over.truncate(MAX_PAGE as usize);
        self.step(&person, NotificationStep::Forget, &over)?;
        self.schedule.forget(&over);
        self.save();
        Ok(())
    }

    /// A full disk must not keep the person from being told, so a failure here is only logged.
    fn save(&mut self) {
        if self.schedule != self.saved {
            if let Err(error) = files::write_json(&self.schedule_file(), &self.schedule) {
                tracing::warn!("what {} has been sent was not saved: {error}", self.receiver.name);
            }
            self.saved = self.schedule.clone();
        }
    }

    fn send_due(&mut self, person: &Client, items: &[AttentionItem]) -> Result<()> {
        let mut due = self.schedule.due(self.receiver.after(), self.look_interval(), home::now());
        due.truncate(MAX_PAGE as usize);
        let NotificationsClaimed { claimed, sent } = self.step(person, NotificationStep::Claim, &due)?;
        self.schedule.set(&sent, Progress::Settled);
        let ours: Vec<&AttentionItem> = items.iter().filter(|item| claimed.contains(&item.id)).collect();
        let in_each = if ours.len() > MOST_SENT_SINGLY { ours.len() } else { 1 };
        let mut unsent = Vec::new();
        for group in ours.chunks(in_each) {
            let ids: Vec<String> = group.iter().map(|item| item.id.clone()).collect();
            // One that the receiver will never take must not hold up the others.
            if self.receiver.send(&self.home, &self.env, &self.notification_of(group)?).is_err() {
                unsent.extend(ids);
                continue;
            }
            self.failures = 0;
            self.schedule.set(&ids, Progress::Sent);
            self.save();
        }
        if !unsent.is_empty() {
            self.failures += 1;
            self.next_try_at = Instant::now() + RETRY.after(self.failures);
        }
        // Another of the person's machines may be able to reach the receiver.
        self.step(person, NotificationStep::Release, &unsent).map(drop)
    }

    fn notification_of(&self, items: &[&AttentionItem]) -> Result<Notification> {
        let server = &self.server.name;
        let [item] = items else { return Ok(Notification::summary(server, items)) };
        let mut notification = Notification::of_item(server, item, self.receiver.details);
        if let Some(question) = answerable(item).filter(|it| !it.post.options.is_empty())
            && self.receiver.destination.kind() == Kind::Ntfy
        {
            let count = question.post.options.len().min(ntfy::MAX_BUTTONS);
            notification.add_buttons(question, self.buttons().codes_for(server, question, count)?);
        }
        Ok(notification)
    }

    fn step(&self, person: &Client, step: NotificationStep, items: &[String]) -> Result<NotificationsClaimed> {
        if items.is_empty() {
            return Ok(NotificationsClaimed::default());
        }
        let receiver = self.receiver.name_on_server();
        let claim = NotificationClaim { step, receiver, holder: self.receiver.id.clone(), items: items.to_vec() };
        match person.claim_notifications(&claim) {
            // An older server cannot share the work out, so this machine goes by its own schedule alone.
            Err(error) if error.code == Code::ServerOutdated => {
                Ok(NotificationsClaimed { claimed: claim.items, sent: Vec::new() })
            }
            answer => answer,
        }
    }

    /// Posts each choice that was pressed, and ends the buttons of every question that no longer waits.
    fn post_answers(&self, person: &Client, items: &[AttentionItem]) -> Result<()> {
        let buttons = self.buttons();
        for question in buttons.questions_on(&self.server.name) {
            let is_open = items.iter().filter_map(answerable).any(|message| question.is(message));
            if is_open && question.chosen.is_none() {
                continue;
            }
            if is_open {
                let reply =
                    NewMessage { reply_to: Some(question.seq), option: question.chosen, ..NewMessage::default() };
                match person.post(&question.board, &reply) {
                    Err(error) if error.code.may_retry() || error.code == Code::RateLimited => return Err(error),
                    Err(error) => tracing::warn!("#{} on {} was not answered: {error}", question.seq, question.board),
                    Ok(_) => tracing::info!("#{} on {} was answered by a button", question.seq, question.board),
                }
            }
            buttons.forget(&question)?;
        }
        Ok(())
    }
}

/// The item's question, if it is one and its asker is still there.
fn answerable(item: &AttentionItem) -> Option<&Message> {
    match &item.need {
        AttentionReason::Decision { message, asker_left: false, .. } => Some(message),
        _ => None,
    }
}
