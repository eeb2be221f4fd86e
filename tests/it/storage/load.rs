//! Writers that go from replica to replica with the same key until one answers, as behind a load balancer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::JoinHandle;

use serde_json::{Value, json};

use crate::board::http::{Api, MESSAGES};
use crate::machine::until;

const WRITERS: usize = 4;
const MOST_EACH: usize = 2000;

#[derive(Default)]
struct Progress {
    acknowledged: AtomicUsize,
    retried: AtomicUsize,
    is_over: AtomicBool,
}

pub struct Load {
    progress: Arc<Progress>,
    writers: Vec<JoinHandle<Vec<Value>>>,
}

impl Load {
    pub fn start(replicas: &[Api]) -> Load {
        let progress = Arc::new(Progress::default());
        let start = |writer: usize| {
            let progress = progress.clone();
            let replicas = replicas.to_vec();
            std::thread::spawn(move || {
                let numbers = (0..MOST_EACH).take_while(|_| !progress.is_over.load(SeqCst));
                numbers.map(|number| post(&replicas, writer, &format!("{writer}-{number}"), &progress)).collect()
            })
        };
        Load { writers: (0..WRITERS).map(start).collect(), progress }
    }

    #[track_caller]
    pub fn let_write(&self, more: usize) {
        let goal = self.progress.acknowledged.load(SeqCst) + more;
        until("posts to be acknowledged", || self.progress.acknowledged.load(SeqCst) >= goal);
    }

    #[track_caller]
    pub fn wait_for_a_retry(&self) {
        until("a post to be retried", || self.progress.retried.load(SeqCst) > 0);
    }

    /// The messages that were acknowledged, by number.
    pub fn stop(mut self) -> Vec<Value> {
        self.progress.is_over.store(true, SeqCst);
        let mut all: Vec<Value> = self.writers.drain(..).flat_map(|writer| writer.join().unwrap()).collect();
        all.sort_by_key(|message| message["seq"].as_i64());
        all
    }
}

impl Drop for Load {
    fn drop(&mut self) {
        self.progress.is_over.store(true, SeqCst);
    }
}

fn post(replicas: &[Api], first: usize, body: &str, progress: &Progress) -> Value {
    let mut turns = replicas.iter().cycle().skip(first);
    until("a replica to take a post", || {
        let keyed = turns.next()?.with("Idempotency-Key", body);
        match keyed.try_send("POST", MESSAGES, json!({"body": body}).to_string().as_bytes()) {
            Some((200, mut answer)) => {
                progress.acknowledged.fetch_add(1, SeqCst);
                return Some(answer["message"].take());
            }
            None | Some((503, _)) => progress.retried.fetch_add(1, SeqCst),
            Some(other) => panic!("{other:?}"),
        };
        None
    })
}
