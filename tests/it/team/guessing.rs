//! The limit on wrong keys and codes.

use serde_json::json;

use super::server::TeamServer;
use crate::board::http::Api;
use crate::machine::{Machine, until};

/// How many attempts failed with `usual` before one met the limit.
#[track_caller]
fn allowed(usual: &str, attempt: impl Fn(usize) -> String) -> usize {
    let (count, first_other) = (0..200).map(attempt).enumerate().find(|(_, refusal)| refusal != usual).unwrap();
    assert_eq!(first_other, "429 rate_limited");
    count
}

fn wrong_key(api: &Api, number: usize) -> String {
    api.bearing(&format!("wrong-{number}")).refused("GET", "/v1/me", "")
}

#[test]
fn wrong_keys_are_limited_and_valid_ones_at_the_same_address_are_not() {
    let machine = Machine::new();
    let server = TeamServer::start(&machine);
    // The header is anybody's to send, until the operator names a proxy.
    let from_anywhere = |number: usize| server.api().with("X-Forwarded-For", &format!("192.0.2.{number}"));
    assert!(allowed("401 unauthorized", |number| wrong_key(&from_anywhere(number), number)) >= 20);

    let mut guesses =
        (1000..).map(|number| server.api().bearing(&format!("wrong-{number}")).open("GET", "/v1/me", b""));
    let limited = until("a refusal", || guesses.next().filter(|response| response.status() == 429));
    assert!((1..=3).contains(&limited.headers()["retry-after"].to_str().unwrap().parse::<u32>().unwrap()));
    server.admin().ok("POST", "/v1/boards", json!({"name": "general"}));
    until("the limit to ease", || wrong_key(&server.api(), 500) == "401 unauthorized");
}

#[test]
fn a_stale_key_is_limited_too_and_uses_up_nobody_elses_allowance() {
    let machine = Machine::new();
    let server = TeamServer::start(&machine);
    assert!(allowed("401 unauthorized", |_| wrong_key(&server.api(), 0)) >= 20);
    assert!(allowed("401 unauthorized", |number| wrong_key(&server.api(), number + 1)) >= 19);
    until("it to be told again that it is stale", || wrong_key(&server.api(), 0) == "401 unauthorized");
}

#[test]
fn behind_a_proxy_each_client_has_its_own_allowance_of_invites() {
    let machine = Machine::new();
    let server = TeamServer::start_with(&machine, false, &["--trusted-proxy", "127.0.0.1"]);
    let link = server.admin().ok("POST", "/v1/links", json!({}))["link"].take();
    let invite = link.as_str().unwrap().rsplit('/').next().unwrap();
    let from = |hops: &str| server.api().with("X-Forwarded-For", hops);
    let guess = |number: usize| {
        let guesser = from(&format!("192.0.2.{number}, 2001:db8::{number}")).bearing(&format!("unused-{number}"));
        guesser.refused("POST", "/v1/people", json!({"invite": format!("guess-{number}"), "handle": "eve"}).to_string())
    };
    assert!(allowed("404 invite_invalid", guess) >= 20);
    let redeemed = from("2001:db8:1::1").ok("POST", "/v1/people", json!({"invite": invite, "handle": "sam"}));
    assert_eq!(redeemed["person"]["handle"], "sam");
}

#[test]
fn wrong_join_codes_stop_their_sender_and_nobody_else() {
    let machine = Machine::new();
    let server = TeamServer::start(&machine);
    let admin = server.admin();
    admin.ok("POST", "/v1/boards", json!({"name": "general"}));
    let code = admin.ok("POST", "/v1/boards/general/invites", json!({}))["join"]["code"].take();
    let spare = admin.ok("POST", "/v1/keys", json!({"name": "spare"}));
    let guesser = admin.bearing(spare["key"]["secret"].as_str().unwrap());
    assert!(allowed("404 join_code_invalid", |_| guesser.refused("GET", "/v1/invites/222-222", "")) >= 20);
    guesser.get("/v1/boards");
    assert_eq!(admin.get(&format!("/v1/invites/{}", code.as_str().unwrap()))["join"]["code"], code);
}
