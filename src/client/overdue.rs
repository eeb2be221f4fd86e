//! Telling whoever waits for a request that it is taking long.
//!
//! A thread would cost a tenth of a whole local command. So a connection to the local server watches the time itself,
//! while it waits for the answer. Reaching a team server can hang in other places too, and there a thread watches.

use std::cell::RefCell;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, NextTimeout, Transport};

/// How much longer than expected a wait must be for a person to wonder.
pub const MENTION_DELAY_AFTER: Duration = Duration::from_secs(2);

struct Reminder {
    due_at: Instant,
    mention: Box<dyn FnOnce()>,
}

thread_local! {
    /// For the request that this thread is making.
    static REMINDER: RefCell<Option<Reminder>> = const { RefCell::new(None) };
}

/// Dropping it says that the wait is over.
pub struct Watch {
    /// None if the connection watches.
    cancel_thread: Option<Sender<()>>,
}

impl Watch {
    pub fn by_thread(expected: Duration, mention: impl FnOnce() + Send + 'static) -> Watch {
        let (cancel, cancelled) = mpsc::channel();
        // With no thread to be had, the request goes on unmentioned.
        let _ = std::thread::Builder::new().spawn(move || {
            if cancelled.recv_timeout(expected + MENTION_DELAY_AFTER) == Err(RecvTimeoutError::Timeout) {
                mention();
            }
        });
        Watch { cancel_thread: Some(cancel) }
    }

    /// For a connection that [`Watching`] has made.
    pub fn by_connection(expected: Duration, mention: impl FnOnce() + 'static) -> Watch {
        let due_at = Instant::now() + expected + MENTION_DELAY_AFTER;
        REMINDER.set(Some(Reminder { due_at, mention: Box::new(mention) }));
        Watch { cancel_thread: None }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if self.cancel_thread.is_none() {
            REMINDER.set(None);
        }
    }
}

/// Makes each new connection a [`Watched`] one.
#[derive(Debug)]
pub struct Watching;

#[derive(Debug)]
pub struct Watched<T>(T);

impl<T: Transport> Connector<T> for Watching {
    type Out = Watched<T>;

    fn connect(&self, _: &ConnectionDetails, connected: Option<T>) -> Result<Option<Watched<T>>, ureq::Error> {
        Ok(connected.map(Watched))
    }
}

impl<T: Transport> Transport for Watched<T> {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.0.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.0.transmit_output(amount, timeout)
    }

    /// Waits until the reminder is due, gives it, and waits for the rest of the time.
    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        let until_due =
            REMINDER.with_borrow(|it| it.as_ref().map(|it| it.due_at.saturating_duration_since(Instant::now())));
        let Some((first, whole)) = until_due.zip(timeout.per_read).filter(|(first, whole)| *first < **whole) else {
            return self.0.await_input(timeout);
        };
        let within = |time: Duration| NextTimeout { per_read: Some(time.into()), ..timeout };
        match self.0.await_input(within(first)) {
            Err(ureq::Error::Timeout(_)) => {}
            answered => return answered,
        }
        if let Some(reminder) = REMINDER.take() {
            (reminder.mention)();
        }
        self.0.await_input(within(*whole - first))
    }

    fn is_open(&mut self) -> bool {
        self.0.is_open()
    }
}
