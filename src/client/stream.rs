//! Reading the server's event stream.

use std::io::{BufRead, BufReader};
use std::time::Duration;

use ureq::http::Method;

use super::answer::{read_whole, refusal, unanswered};
use super::{Client, handshake, with_query};
use crate::api::{Error, HEARTBEAT_SECONDS, Result, StreamFilter, Update};

/// A stream whose heartbeat is this late is dead.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(HEARTBEAT_SECONDS + 5);
const OPEN_TIMEOUT: Duration = Duration::from_secs(8);

impl Client {
    /// The updates from now on, starting with `Hello`. They end when the connection does.
    pub fn follow(&self, follow: &StreamFilter) -> Result<impl Iterator<Item = Update> + use<>> {
        let request = self.request(&Method::GET, &with_query("/v1/stream", follow)?, "")?;
        let request = self.server.http.configure_request(request.body(()).map_err(Error::internal)?);
        let lost = |cause| unanswered(cause).unwrap_or_else(|error| error);
        // On a new connection, since the last stream may have ended because all the old ones went silent.
        let request = request.max_idle_age(Duration::ZERO).timeout_per_read(Some(SILENCE_TIMEOUT));
        let response = self.server.http.run(request.timeout_recv_response(Some(OPEN_TIMEOUT)).build());
        if matches!(response, Err(ureq::Error::Timeout(_))) {
            self.server.kill_if_stuck();
        }
        let response = response.map_err(lost)?;
        if !response.status().is_success() {
            let (status, body) = read_whole(response).map_err(lost)?;
            return Err(handshake::explain_refusal(&self.server.name, refusal(status, &body)));
        }
        let mut lines = BufReader::new(response.into_body().into_reader()).lines().map_while(Result::ok);
        Ok(std::iter::from_fn(move || next_update(&mut lines)))
    }
}

/// Reads server-sent events up to the next one that this program knows. None at the end of the stream.
fn next_update(lines: &mut impl Iterator<Item = String>) -> Option<Update> {
    let mut event = String::new();
    for line in lines {
        match line.split_once(':') {
            Some(("event", name)) => event = name.trim().to_owned(),
            Some(("data", data)) => {
                if let Ok(update) = serde_json::from_str(&format!(r#"{{"event":{event:?},"data":{data}}}"#)) {
                    return Some(update);
                }
            }
            _ => {}
        }
    }
    None
}
