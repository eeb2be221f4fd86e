//! The server's half of the handshake: it names its features, and gives an older client only what that can read.

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use serde_json::Value;

use crate::api::{Error, FEATURES_HEADER, NEWER_VALUES, NewerValue, OUR_FEATURES};

pub async fn exchange_features(request: Request, next: Next) -> Response {
    let unreadable = unreadable_values(request.headers(), NEWER_VALUES);
    let mut response = next.run(request).await;
    if !unreadable.is_empty() {
        response = hide_values(response, unreadable).await;
    }
    response.headers_mut().insert(FEATURES_HEADER, HeaderValue::from_static(OUR_FEATURES));
    response
}

fn header_text(headers: &HeaderMap, name: impl header::AsHeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// The values that a request's sender is too old to read. Programs other than aboard are told to expect new values.
fn unreadable_values(headers: &HeaderMap, newer: &'static [NewerValue]) -> Vec<&'static NewerValue> {
    if !header_text(headers, header::USER_AGENT).starts_with("aboard/") {
        return Vec::new();
    }
    let features = header_text(headers, FEATURES_HEADER);
    newer.iter().filter(|value| !value.feature.is_listed_in(features)).collect()
}

async fn hide_values(response: Response, values: Vec<&'static NewerValue>) -> Response {
    let (mut parts, body) = response.into_parts();
    let body = match header_text(&parts.headers, header::CONTENT_TYPE) {
        // A page that is sent in parts must not be gathered here. A test below shows that it holds no newer value.
        "application/json" if body.size_hint().exact().is_none() => body,
        "application/json" => match axum::body::to_bytes(body, usize::MAX).await {
            Ok(json) => Body::from(hide_in_json(&String::from_utf8_lossy(&json), &values)),
            Err(cause) => return Error::internal(cause).into_response(),
        },
        // The stream's route writes one whole event in each chunk.
        "text/event-stream" => {
            Body::from_stream(body.into_data_stream().map_ok(move |event| hide_in_event(event, &values)))
        }
        _ => body,
    };
    parts.headers.remove(header::CONTENT_LENGTH);
    Response::from_parts(parts, body)
}

fn hide_in_json(text: &str, values: &[&NewerValue]) -> String {
    let Ok(mut json) = serde_json::from_str::<Value>(text) else { return text.to_owned() };
    for value in values {
        value.hide_in(&mut json);
    }
    json.to_string()
}

fn hide_in_event(event: Bytes, values: &[&NewerValue]) -> Bytes {
    let text = String::from_utf8_lossy(&event).into_owned();
    match text.split_once("\ndata: ") {
        Some((name_line, data)) => format!("{name_line}\ndata: {}\n\n", hide_in_json(data, values)).into(),
        None => event,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::json;

    use super::*;
    use crate::api::Feature;

    const IMAGINED: &[NewerValue] = &[
        NewerValue { feature: Feature::InboxSkip, field: "presence", value: "asleep", stand_in: Some("idle") },
        NewerValue { feature: Feature::InboxSkip, field: "kind", value: "budget", stand_in: None },
    ];

    fn as_sent_to(user_agent: &'static str, features: &'static str, content_type: &'static str, body: &str) -> String {
        let mut headers = HeaderMap::new();
        headers.insert(header::USER_AGENT, HeaderValue::from_static(user_agent));
        headers.insert(FEATURES_HEADER, HeaderValue::from_static(features));
        let response = ([(header::CONTENT_TYPE, content_type)], body.to_owned()).into_response();
        tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(async {
            let response = hide_values(response, unreadable_values(&headers, IMAGINED)).await;
            String::from_utf8(axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap().into()).unwrap()
        })
    }

    #[test]
    fn only_an_older_aboard_is_spared_newer_values_and_no_hashed_payload_is_changed() {
        let asleep = json!({"presence": "asleep"});
        let items = json!([{"kind": "budget"}, {"body": "asleep", "agent": asleep, "payload": asleep}]).to_string();
        let older = json!([{"body": "asleep", "agent": {"presence": "idle"}, "payload": asleep}]).to_string();
        assert_eq!(as_sent_to("aboard/0.1.0", "", "application/json", &items), older);
        assert_eq!(as_sent_to("aboard/0.2.0", OUR_FEATURES, "application/json", &items), items);
        assert_eq!(as_sent_to("curl/8", "", "application/json", &items), items);
        assert_eq!(
            as_sent_to("aboard/0.1.0", "", "text/event-stream", &format!("event: presence\ndata: {asleep}\n\n")),
            "event: presence\ndata: {\"presence\":\"idle\"}\n\n"
        );
    }

    /// Collects `Schema value` for each value of an enum, and `Schema .field` for each field of a closed object.
    fn collect_closed_sets(document: &Value, schema: &str, node: &Value, facts: &mut BTreeSet<String>) {
        if let Some(name) = node["$ref"].as_str().and_then(|path| path.rsplit('/').next()) {
            // The first release reads any error code.
            if name != "Code" {
                collect_closed_sets(document, name, &document["components"]["schemas"][name], facts);
            }
        }
        for value in node["enum"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            facts.insert(format!("{schema} {value}"));
        }
        if node["additionalProperties"] == false {
            let fields = node["properties"].as_object().into_iter().flat_map(|fields| fields.keys());
            facts.extend(fields.map(|field| format!("{schema} .{field}")));
        }
        let children =
            node.as_array().into_iter().flatten().chain(node.as_object().into_iter().flat_map(|it| it.values()));
        for child in children {
            collect_closed_sets(document, schema, child, facts);
        }
    }

    /// `released_answers.txt` was taken from the first release's OpenAPI document, and must never change.
    #[test]
    fn answers_hold_nothing_that_the_first_release_cannot_read() {
        let document = serde_json::to_value(crate::server::routes::document()).unwrap();
        let mut facts = BTreeSet::new();
        for path in document["paths"].as_object().unwrap().values() {
            for operation in path.as_object().unwrap().values() {
                collect_closed_sets(&document, "", &operation["responses"], &mut facts);
            }
        }
        assert!(facts.contains("Presence idle") && facts.contains("Observation .title"));
        let released: BTreeSet<&str> = include_str!("released_answers.txt").lines().collect();
        for fact in facts.iter().filter(|fact| !released.contains(fact.as_str())) {
            // The first release passes over a kind of update that it does not know.
            // And a stall's cause is only in items that are kept from it.
            let is_harmless = fact.starts_with("Update ") || fact.starts_with("StallCause ");
            let is_hidden = NEWER_VALUES.iter().any(|newer| fact.ends_with(&format!(" {}", newer.value)));
            assert!(is_harmless || is_hidden, "{fact}: list a value in NEWER_VALUES, or put a field in another object");
        }
        let mut of_pages = BTreeSet::new();
        for page in ["Messages", "Events", "Tasks", "Dispatches", "HistoryPage"] {
            collect_closed_sets(&document, page, &document["components"]["schemas"][page], &mut of_pages);
        }
        assert!(of_pages.len() > 10 && of_pages.iter().all(|fact| released.contains(fact.as_str())), "{of_pages:#?}");
    }
}
