//! ntfy: publishing to the person's topic, and listening on a second topic for the buttons that they press.
//!
//! A button makes the phone post its code to that second topic. The daemon reads it over a connection of its own, so
//! this machine opens no port.

use std::io::{BufRead, BufReader, Read};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::buttons::Buttons;
use super::{Address, Destination, Direction, Notification, Receiver};
use crate::api::{Code, Error, Result};
use crate::home::{Env, Home};
use crate::model::backoff::Backoff;

/// ntfy refuses a message with more.
pub const MAX_BUTTONS: usize = 3;
const MAX_TOPIC: usize = 64;
const ANSWERS_SUFFIX: &str = "-answers";
/// ntfy sends a line every 45 seconds by default.
const SILENCE_TIMEOUT: Duration = Duration::from_mins(2);
const RECONNECT: Backoff = Backoff { first: Duration::from_secs(1), longest: Duration::from_mins(1) };
const MAX_LINE_BYTES: u64 = 64 * 1024;

#[derive(Serialize)]
struct Publication<'a> {
    topic: &'a str,
    title: String,
    message: String,
    actions: Vec<Action<'a>>,
}

#[derive(Serialize)]
struct Action<'a> {
    action: &'static str,
    label: &'a str,
    url: String,
    body: &'a str,
    /// The phone takes the notification away once the press has been sent.
    clear: bool,
}

/// One line of a subscription. Those that only keep it alive have no message.
#[derive(Deserialize)]
struct Line {
    message: String,
}

/// The path of the server, with its last slash, and the topic.
fn split(address: &Address) -> (&str, &str) {
    address.path.split_at(address.path.rfind('/').map_or(0, |slash| slash + 1))
}

/// Refuses an address that does not end in a topic.
pub fn with_topic(mut address: Address) -> Result<Address> {
    address.path.truncate(address.path.trim_end_matches('/').len());
    let (_, topic) = split(&address);
    let is_plain = topic.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if !is_plain || !(1..=MAX_TOPIC).contains(&topic.len()) {
        let message = format!("An ntfy address ends in a topic of up to {MAX_TOPIC} letters, digits, - and _.");
        return Err(Error::new(Code::InvalidRequest, message, "aboard notify add https://ntfy.sh/TOPIC"));
    }
    Ok(address)
}

fn answers_path(address: &Address) -> String {
    let (server, topic) = split(address);
    format!("{server}{topic:.*}{ANSWERS_SUFFIX}", MAX_TOPIC - ANSWERS_SUFFIX.len())
}

/// As JSON and not in headers, so that any text stays text.
pub fn publish(address: &Address, env: &Env, notification: &Notification) -> Result<(), String> {
    let (server, topic) = split(address);
    // Whoever reads the topic sees this URL, so it is given no credential.
    let url = address.public_url_of(&answers_path(address));
    let actions = notification.buttons.iter().map(|button| Action {
        action: "http",
        label: &button.label,
        url: url.clone(),
        body: &button.code,
        clear: true,
    });
    let title = notification.heading();
    address.post(env, server, &Publication { topic, title, message: notification.body(), actions: actions.collect() })
}

/// Notes each press, and returns once no button of this receiver is left to be pressed.
pub fn listen(home: &Home, env: &Env, receiver_id: &str) {
    let mut failures = 0;
    while let Some(receiver) = Receiver::find(home, receiver_id) {
        let Destination::Ntfy(address) = &receiver.destination else { return };
        let buttons = Buttons::of(home, &receiver);
        if !buttons.are_out() {
            return receiver.note_outcome(home, Direction::Listening, &Ok(()));
        }
        let began = Instant::now();
        // ntfy repeats what it has kept, so a press is not lost while this machine sleeps. An old code does nothing.
        let opened = address.stream(env, &format!("{}/json", answers_path(address)), ("since", "all"), SILENCE_TIMEOUT);
        receiver.note_outcome(home, Direction::Listening, &opened.as_ref().map(drop).map_err(String::clone));
        if let Ok(body) = opened {
            note_presses(BufReader::new(body.into_reader()), &buttons);
        }
        failures = if began.elapsed() > RECONNECT.longest { 0 } else { failures + 1 };
        thread::sleep(RECONNECT.after(failures));
    }
}

fn note_presses(mut stream: impl BufRead, buttons: &Buttons) {
    while buttons.are_out() {
        let mut line = Vec::new();
        if !matches!(stream.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line), Ok(1..)) {
            return;
        }
        if let Ok(Line { message }) = serde_json::from_slice(&line)
            && let Err(error) = buttons.press(message.trim())
        {
            tracing::warn!("the press of a button was not noted: {error}");
            return;
        }
    }
}
