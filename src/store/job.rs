//! A write on its way to the thread that runs it.

use super::sql::Tx;
use crate::api::{Error, Result};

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
