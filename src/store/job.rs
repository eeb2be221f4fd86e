//! A write on its way to the thread that runs it.

use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};

use super::sql::Tx;
use crate::api::{Code, Error, Result};

const MAX_QUEUED: usize = 4096;

/// Work for a transaction, and whom to tell how it went.
pub trait Job: Send {
    /// Runs the work, which may have been run and undone before. False if it failed, and its changes must be undone.
    fn run(&mut self, tx: &mut Tx) -> bool;
    /// Hands over the work's result, or the commit's error if that failed.
    fn finish(self: Box<Self>, commit: Result<()>);
}

pub fn new<T: Send + 'static>(
    work: impl FnOnce(&mut Tx) -> Result<T> + Clone + Send + 'static,
    done: impl FnOnce(Result<T>) + Send + 'static,
) -> Box<dyn Job> {
    let result = Err(Error::internal("The server failed on this request; its log says why."));
    Box::new(ClosureJob { work, result, done })
}

struct ClosureJob<T, Work, Done> {
    work: Work,
    /// What `work` gave when it last ran.
    result: Result<T>,
    done: Done,
}

impl<T, Work, Done> Job for ClosureJob<T, Work, Done>
where
    T: Send,
    Work: FnOnce(&mut Tx) -> Result<T> + Clone + Send,
    Done: FnOnce(Result<T>) + Send,
{
    fn run(&mut self, tx: &mut Tx) -> bool {
        let work = self.work.clone();
        self.result = work(tx);
        self.result.is_ok()
    }

    fn finish(self: Box<Self>, commit: Result<()>) {
        (self.done)(commit.and(self.result));
    }
}

pub type JobReceiver = Receiver<Box<dyn Job>>;

/// The sending end of a bounded queue. The threads that take from it end when this is dropped.
pub struct JobQueue(SyncSender<Box<dyn Job>>);

impl JobQueue {
    pub fn open() -> (JobQueue, JobReceiver) {
        let (sender, receiver) = mpsc::sync_channel(MAX_QUEUED);
        (JobQueue(sender), receiver)
    }

    /// Never waits: a job that does not fit fails at once.
    pub fn push(&self, job: Box<dyn Job>) {
        if let Err(TrySendError::Full(job) | TrySendError::Disconnected(job)) = self.0.try_send(job) {
            let error = Error::new(Code::Overloaded, "The server has too many writes queued.", "Try again shortly.");
            job.finish(Err(error));
        }
    }
}
