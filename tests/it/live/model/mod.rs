//! A scripted model on loopback. It answers as the test told it to, says "ok" otherwise, and logs what it was shown.

mod anthropic;
mod gemini;
mod log;
mod openai;
mod request;
mod script;
mod server;
mod step;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use tokio::runtime::Runtime;

use self::log::Log;
pub use self::request::{Delivered, Entry, Request, Role, Speaker};
use self::script::Script;
pub use self::server::Call;
pub use self::step::{Gate, Step};
use crate::machine::until;

/// Stops when dropped, and prints the end of its last request if the test is failing.
pub struct Model {
    pub url: String,
    state: Shared,
    _server: Runtime,
}

/// How one harness departs from what its format's reader expects. Its driver says.
#[derive(Clone, Copy, Default)]
pub struct Dialect {
    pub speaker: Option<fn(&Call) -> Speaker>,
    /// The input of the tool that starts a subagent with this prompt.
    pub subagent_input: Option<fn(&str) -> serde_json::Value>,
    /// What a model would understand by one block of text.
    pub read: Option<fn(String) -> String>,
}

#[derive(Default)]
struct State {
    dialect: Dialect,
    log: Log,
    script: Script,
}

#[derive(Clone, Default)]
struct Shared(Arc<Mutex<State>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Model {
    pub fn start() -> Self {
        let state = Shared::default();
        let (address, server) = server::start(state.clone());
        Self { url: format!("http://{address}"), state, _server: server }
    }

    pub fn speak(&self, dialect: Dialect) {
        self.state.lock().dialect = dialect;
    }

    /// The next session or subagent that is newly shown `cue` takes these steps, one for each request.
    pub fn when(&self, cue: &str, steps: impl IntoIterator<Item = Step>) {
        self.state.lock().script.when(cue, steps.into_iter().collect());
    }

    /// Each session takes the steps that `react` returns for each board message that is new to it.
    pub fn on_message(&self, react: impl FnMut(&Delivered) -> Vec<Step> + Send + 'static) {
        self.state.lock().script.on_message(Box::new(react));
    }

    /// Waits for the first request that shows the model this text.
    #[track_caller]
    pub fn wait_for(&self, text: &str) -> Request {
        let mut searched = 0;
        until(&format!("{text:?} to reach the model"), || self.state.lock().log.first_showing(text, &mut searched))
    }

    /// Waits for the next request from the same session or subagent.
    #[track_caller]
    pub fn wait_after(&self, earlier: &Request) -> Request {
        until("the model's next request", || self.state.lock().log.after(earlier))
    }

    /// Whether any request so far showed the model this text.
    pub fn was_shown(&self, text: &str) -> bool {
        self.state.lock().log.first_showing(text, &mut 0).is_some()
    }

    /// The newest request that is not a subagent's.
    #[track_caller]
    pub fn latest(&self) -> Request {
        self.state.lock().log.latest().expect("the model has been called")
    }

    pub fn request_count(&self) -> usize {
        self.state.lock().log.count()
    }

    /// The requests from number `first` on. Requests for titles and the like are not logged.
    pub fn requests_from(&self, first: usize) -> Vec<Request> {
        let state = self.state.lock();
        (first..state.log.count()).map(|number| state.log.request(number)).collect()
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        if thread::panicking()
            && let Some(request) = self.state.lock().log.latest()
        {
            eprintln!("--- The model's last request\n{request:?}---");
        }
    }
}
