//! Credentials are kept off the board.

use serde_json::json;

use super::http::{Api, MESSAGES};
use super::{board_with, bodies, say};

#[test]
fn a_post_with_a_credential_is_refused_without_repeating_it_unless_a_person_insists() {
    let machine = board_with(&["ann"]);
    let key = machine.ok(&["keys", "create", "spare"])["key"]["secret"].as_str().unwrap().to_owned();
    let private_key = rcgen::KeyPair::generate().unwrap().serialize_pem();
    for (secret, kind) in [(&key, "an aboard key"), (&private_key, "a private key")] {
        for who in [&["--as", "ann"][..], &["--me"]] {
            let refused = machine.run(&[&["say", "--json", &format!("Use this:\n{secret}")], who].concat());
            let error = refused.json()["error"].take();
            assert_eq!(error["code"], "message_has_secret");
            assert_eq!(
                error["message"],
                format!("Line 2 of the message holds what looks like {kind}. Nothing was stored.")
            );
            assert!(!(refused.stdout + &refused.stderr).contains(&secret[30..50]));
        }
    }
    assert_eq!(machine.refused(&["say", "--as", "ann", "--allow-secret", &key]), "forbidden");
    say(&machine, "me", &["--allow-secret", &key]);
    assert_eq!(bodies(&machine.ok(&["read"])), [&key]);
}

#[test]
fn nor_does_one_get_into_a_title_or_a_charter() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    let token = person.ok("POST", "/v1/boards/general/agents/ann/tokens", json!({}))["token"].take();
    for (method, path, body) in [
        ("POST", MESSAGES, json!({"body": token})),
        ("POST", "/v1/boards", json!({"name": "other", "title": token})),
        ("PATCH", "/v1/boards/general", json!({"title": token})),
        ("PATCH", "/v1/boards/general", json!({"charter": token})),
    ] {
        assert_eq!(person.refused(method, path, body.to_string()), "422 message_has_secret", "{method} {path}");
    }
}
