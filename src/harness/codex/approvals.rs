//! The requests in which Codex's app-server asks for an approval, and the relaying of a terminal's.
//!
//! A terminal shows its dialog only once our hook has ended, so the hook cannot wait for an answer. It starts a relay
//! instead, which subscribes to the thread for as long as the prompt is open. The app-server puts each request to the
//! terminal and the relay alike, and takes the first answer.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::app_server::{AppServer, Fault};
use super::{NAME, threads};
use crate::api::{Error, Result};
use crate::control::{DaemonClient, Reply, Request, SessionInfo};
use crate::harness::headless::{Permission, string_or_empty};
use crate::harness::hook::HookRun;
use crate::harness::relay::{self, Outcome};
use crate::model::chain::sha256;

pub const RELAY_EVENT: &str = "relay";
const COMMAND_REQUEST: &str = "item/commandExecution/requestApproval";
const EDIT_REQUEST: &str = "item/fileChange/requestApproval";
/// The request follows the last of the person's hooks. If one of those answers it, it never comes.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const READ_INTERVAL: Duration = Duration::from_millis(20);

/// None for a request of another kind. `changes` are those of an edit, which its request does not repeat.
pub fn permission(request: &Value, changes: Option<Value>) -> Option<Permission> {
    let params = &request["params"];
    let (tool, action) = match request["method"].as_str()? {
        COMMAND_REQUEST => match params["command"].as_str() {
            Some(command) => {
                let further = params.get("additionalPermissions").filter(|further| !further.is_null());
                let further = further.map(|further| format!("\nWith further permissions: {further}"));
                (shell_tool(params), Permission::action_of_command(command.to_owned()) + &further.unwrap_or_default())
            }
            None => ("Shell".to_owned(), format!("Shell {params}")),
        },
        EDIT_REQUEST => ("Edit".to_owned(), format!("Edit {}", changes.unwrap_or_default())),
        _ => return None,
    };
    let reply = |decision: &str| json!({"id": request["id"], "result": {"decision": decision}});
    Some(Permission { tool, action, deny: reply("decline"), allow: reply("accept"), reason_at: None })
}

/// Names whatever else than the command an approval would allow.
fn shell_tool(params: &Value) -> String {
    let mut tool = "Shell".to_owned();
    if let Some(host) = params["networkApprovalContext"]["host"].as_str() {
        tool += &format!(", reaching {host}");
    }
    if !params["additionalPermissions"].is_null() {
        tool += ", with further permissions";
    }
    if let Some(folder) = params["cwd"].as_str() {
        tool += &format!(", in {folder}");
    }
    tool
}

/// Runs this program again as the relay, with the hook's own input, and does not wait for it.
pub fn start_relay(run: &HookRun) -> Result<()> {
    // A request of that size could not be shown whole, and so is left to the terminal.
    let Some(input) = run.whole_input() else { return Ok(()) };
    let mut command = Command::new(run.env.program());
    command.args(["hook", NAME, RELAY_EVENT]).current_dir("/").process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut child = command.spawn().map_err(Error::file(&run.env.exe))?;
    child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input)).map_err(Error::internal)
}

/// `thread` is the session's own, or one of its subagents'.
pub fn relay(run: &HookRun, session: &SessionInfo, thread: &str) -> Result<()> {
    let daemon = DaemonClient { home: run.home, env: run.env, may_start: false };
    let seats = daemon.call(&Request::Seats(session.clone()))?;
    if !matches!(seats, Some(Reply::Seats(seated)) if !seated.seats.is_empty()) {
        return Ok(());
    }
    // A terminal with a runtime of its own has no app-server to ask, and keeps its prompts to itself.
    let Ok(subscription) = Subscription::open(session, thread) else { return Ok(()) };
    let subscription = RefCell::new(subscription);
    subscription.borrow_mut().wait_for_request();
    loop {
        let Some(request) = subscription.borrow().open_requests.front().cloned() else { return Ok(()) };
        relay_one(run, session, &subscription, &request)?;
        subscription.borrow_mut().open_requests.retain(|open| *open != request);
    }
}

fn relay_one(
    run: &HookRun,
    session: &SessionInfo,
    subscription: &RefCell<Subscription>,
    request: &Value,
) -> Result<()> {
    let changes = subscription.borrow().edits.get(&string_or_empty(&request["params"]["itemId"])).cloned();
    // Nobody may approve an edit that they cannot see.
    if request["method"] == EDIT_REQUEST && changes.is_none() {
        return Ok(());
    }
    let Some(permission) = permission(request, changes) else { return Ok(()) };
    let mut prompt = relay::prompt(&session.key, &permission.tool, permission.action.clone(), run.env);
    // Two prompts at once start two relays, and each sees both. The daemon keeps one offer for each id.
    prompt.request.id = relay::id_from(&sha256(format!("{request} {}", permission.action)));

    let is_still_open = || {
        let mut subscription = subscription.borrow_mut();
        subscription.read_news();
        subscription.open_requests.contains(request)
    };
    let daemon = DaemonClient { home: run.home, env: run.env, may_start: true };
    if let Outcome::Answered(verdict) = relay::offer(daemon, &prompt, &is_still_open)? {
        // If the terminal's answer came first, the app-server ignores this one.
        let sent = subscription.borrow_mut().server.send(&permission.answer(&verdict));
        sent.map_err(|fault| Error::internal(format!("cannot give Codex the answer: {fault:?}")))?;
    }
    Ok(())
}

/// A connection on which the app-server tells all that happens in one thread.
struct Subscription {
    server: AppServer,
    thread: String,
    /// Oldest first.
    open_requests: VecDeque<Value>,
    /// The changes of each edit in the running turn, by item id.
    edits: HashMap<String, Value>,
    is_over: bool,
}

impl Subscription {
    fn open(session: &SessionInfo, thread: &str) -> Result<Subscription, Fault> {
        let mut server = threads::connect(session)?;
        // Resuming a thread that is not loaded would load it.
        threads::status(&mut server, thread)?.ok_or(Fault::Absent)?;
        // Only this answer has the items that are under way. `thread/turns/list` leaves them out.
        let running_turn = json!({"limit": 1, "sortDirection": "desc", "itemsView": "full"});
        let params = json!({"threadId": thread, "excludeTurns": true, "initialTurnsPage": running_turn});
        server.send(&json!({"id": "subscribe", "method": "thread/resume", "params": params}))?;
        Ok(Subscription {
            server,
            thread: thread.to_owned(),
            open_requests: VecDeque::new(),
            edits: HashMap::new(),
            is_over: false,
        })
    }

    fn wait_for_request(&mut self) {
        let deadline = Instant::now() + REQUEST_TIMEOUT;
        while self.open_requests.is_empty() && !self.is_over && Instant::now() < deadline {
            self.read_news();
        }
    }

    fn read_news(&mut self) {
        while !self.is_over {
            match self.server.receive_within(READ_INTERVAL) {
                Ok(Some(message)) => self.note(message),
                Ok(None) => return,
                Err(_) => self.is_over = true,
            }
        }
        self.open_requests.clear();
    }

    fn note_item(&mut self, item: &Value) {
        if item["type"] == "fileChange" {
            self.edits.insert(string_or_empty(&item["id"]), item["changes"].clone());
        }
    }

    fn note(&mut self, message: Value) {
        let is_of_thread = string_or_empty(&message["params"]["threadId"]) == self.thread;
        match message["method"].as_str() {
            None if message["error"].is_object() => self.is_over = true,
            None => {
                let items = message["result"]["initialTurnsPage"]["data"][0]["items"].as_array();
                items.into_iter().flatten().for_each(|item| self.note_item(item));
            }
            Some(_) if !is_of_thread => {}
            Some("item/started") => self.note_item(&message["params"]["item"]),
            Some(COMMAND_REQUEST | EDIT_REQUEST) if !self.open_requests.contains(&message) => {
                self.open_requests.push_back(message);
            }
            Some("serverRequest/resolved") => {
                self.open_requests.retain(|open| open["id"] != message["params"]["requestId"]);
            }
            Some("turn/completed" | "thread/closed") => self.is_over = true,
            Some(_) => {}
        }
    }
}
