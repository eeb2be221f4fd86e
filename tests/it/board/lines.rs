//! Output that is read while it is still being written.

use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::{self, Receiver};

use crate::machine::TIMEOUT;

pub struct Lines(Receiver<String>);

impl Lines {
    pub fn of(source: impl Read + Send + 'static) -> Lines {
        let (sender, receiver) = mpsc::channel();
        let mut lines = BufReader::new(source).lines().map_while(Result::ok);
        std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
        Lines(receiver)
    }

    /// The next line that holds `needle`.
    #[track_caller]
    pub fn find(&self, needle: &str) -> String {
        loop {
            match self.0.recv_timeout(TIMEOUT) {
                Ok(line) if line.contains(needle) => return line,
                Ok(_) => {}
                Err(cause) => panic!("no line with {needle:?}: {cause}"),
            }
        }
    }

    /// As `find`, but None if the output ends first.
    pub fn try_find(&self, needle: &str) -> Option<String> {
        std::iter::from_fn(|| self.0.recv_timeout(TIMEOUT).ok()).find(|line| line.contains(needle))
    }

    /// All that is left, once the output has ended.
    #[track_caller]
    pub fn rest(&self) -> Vec<String> {
        let next = || match self.0.recv_timeout(TIMEOUT) {
            Err(mpsc::RecvTimeoutError::Timeout) => panic!("the output did not end"),
            line => line.ok(),
        };
        std::iter::from_fn(next).collect()
    }
}
