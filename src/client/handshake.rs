//! The client's half of the handshake: working with a server that may be older than this program.

use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde_json::Value;
use ureq::http::HeaderMap;

use crate::api::{Code, Error, FEATURES_HEADER, Feature, Result};
use crate::model::Name;

/// How servers begin their refusal of a body or a query that they cannot parse. The first two are the first release's.
const PARSE_FAILURES: [&str; 3] = [
    "The request's JSON is not as this route needs it",
    "Failed to deserialize query",
    "Part of the request cannot be used",
];

/// The features that a server listed in its latest answer. Clones share them.
#[derive(Clone, Default)]
pub struct ServerFeatures(Arc<Mutex<String>>);

impl ServerFeatures {
    pub fn note(&self, answer: &HeaderMap) {
        let listed = answer.get(FEATURES_HEADER).and_then(|value| value.to_str().ok()).unwrap_or_default();
        listed.clone_into(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner));
    }

    pub fn has(&self, feature: Feature) -> bool {
        feature.is_listed_in(&self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

/// A request's body without its null fields. An older server refuses a field that it does not know, even a null one.
pub fn json_without_nulls(body: &impl Serialize) -> Result<Vec<u8>> {
    let mut json = serde_json::to_value(body).map_err(Error::internal)?;
    remove_nulls(&mut json);
    serde_json::to_vec(&json).map_err(Error::internal)
}

fn remove_nulls(json: &mut Value) {
    match json {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(remove_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_nulls),
        _ => {}
    }
}

/// `ability` completes the sentence "The server is too old to …".
pub fn too_old(server: &Name, ability: &str) -> Error {
    Error::new(
        Code::ServerOutdated,
        format!("The {server} server is too old to {ability}, and needs upgrading. Nothing was changed."),
        "Ask whoever runs it to install the newer aboard and restart it.",
    )
}

/// This client sends only routes, fields and values that its own version has. So a server that does not know one is
/// older, whether or not a [`Feature`] names the difference. Any other refusal is returned as it is.
pub fn explain_refusal(server: &Name, refusal: Error) -> Error {
    match refusal.code {
        Code::RouteNotFound | Code::MethodNotAllowed => too_old(server, "do that"),
        Code::InvalidRequest => match unknown_name(&refusal.message) {
            Some(name) => too_old(server, &format!("know `{name}`")),
            None => refusal,
        },
        _ => refusal,
    }
}

/// The field or the enum value that a server's parser did not know.
fn unknown_name(message: &str) -> Option<&str> {
    if !PARSE_FAILURES.iter().any(|start| message.starts_with(start)) {
        return None;
    }
    let (_, rest) = message.split_once("unknown field `").or_else(|| message.split_once("unknown variant `"))?;
    rest.split('`').next()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::NewMessage;

    #[test]
    fn a_refusal_of_something_unknown_says_to_upgrade_and_no_other_does() {
        let explain = |code, message| explain_refusal(&Name::fixed("team"), Error::new(code, message, ""));
        for (message, name) in [
            ("The request's JSON is not as this route needs it: unknown field `pin`, expected `body`.", "`pin`"),
            ("The request's JSON is not as this route needs it: unknown variant `nap`, expected `off`.", "`nap`"),
            ("Part of the request cannot be used: unknown field `pin`, expected `body`.", "`pin`"),
            ("Failed to deserialize query string: before: unknown field `before`, expected one of `q`", "`before`"),
        ] {
            let error = explain(Code::InvalidRequest, message);
            assert!(error.code == Code::ServerOutdated && error.message.contains(name), "{error}");
        }
        assert_eq!(explain(Code::RouteNotFound, "There is no such route.").code, Code::ServerOutdated);
        assert_eq!(explain(Code::InvalidRequest, "A limit is from 1 to 1000.").code, Code::InvalidRequest);
    }

    #[test]
    fn an_optional_field_is_sent_only_when_it_is_used() {
        let sent = json_without_nulls(&NewMessage { reply_to: Some(1), ..NewMessage::default() }).unwrap();
        let sent: Value = serde_json::from_slice(&sent).unwrap();
        assert_eq!((sent.get("reply_to"), sent.get("task")), (Some(&Value::from(1)), None));
    }
}
