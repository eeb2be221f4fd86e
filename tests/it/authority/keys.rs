//! What a credential can leave behind it.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::board::http::Api;
use crate::board::{each, text};
use crate::machine::{Machine, Run, TIMEOUT};
use crate::team::{Team, new_key};

/// Gives the status.
fn redeem(api: &Api, link: &Value, handle: &str) -> u16 {
    let invite = link["link"].as_str().unwrap().rsplit('/').next().unwrap();
    api.send("POST", "/v1/people", json!({"invite": invite, "handle": handle}).to_string().as_bytes()).0
}

#[test]
fn a_browser_cannot_make_anything_that_outlasts_it_with_more_than_a_members_power() {
    let team = Team::new();
    let browser = team.server.admin().in_a_browser();
    assert_eq!(redeem(&team.server.api(), &browser.ok("POST", "/v1/links", json!({})), "puppet"), 200);
    assert_eq!(browser.refused("PATCH", "/v1/people/puppet", r#"{"role":"admin"}"#), "403 forbidden");
    assert_eq!(browser.refused("PUT", "/v1/boards/general/people/puppet", r#"{"owner":true}"#), "403 forbidden");
    assert_eq!(each(&team.alex.ok(&["people"])["people"], "role"), ["admin", "member"]);
}

#[test]
fn revoking_a_key_shows_what_it_made_and_can_revoke_that_too() {
    let team = Team::new();
    let stolen = team.server.api().bearing(&new_key(&team.alex, "stolen"));
    let key_from = |api: &Api, name| {
        api.bearing(api.ok("POST", "/v1/keys", json!({"name": name}))["key"]["secret"].as_str().unwrap())
    };
    let grandchild = key_from(&key_from(&stolen, "child"), "grandchild");
    let unused = grandchild.in_a_browser().ok("POST", "/v1/links", json!({}));
    assert_eq!(redeem(&team.server.api(), &stolen.ok("POST", "/v1/links", json!({})), "guest"), 200);
    new_key(&team.alex, "unrelated");

    let said = text(&team.alex, &["keys", "revoke", "stolen"]);
    for part in ["the key child", "the key grandchild", "the invite ", "@guest", "aboard keys revoke stolen --all"] {
        assert!(said.contains(part) && !said.contains("unrelated"), "{part}: {said}");
    }
    grandchild.get("/v1/me");

    team.alex.ok(&["keys", "revoke", "stolen", "--all"]);
    assert_eq!(grandchild.refused("GET", "/v1/me", ""), "401 unauthorized");
    assert_eq!(redeem(&team.server.api(), &unused, "late"), 404);
    assert_eq!(team.alex.ok(&["keys"])["keys"].as_array().unwrap().len(), 2);
}

#[test]
fn a_wrong_key_is_refused_before_its_body_is_read() {
    let team = Team::new();
    let address = team.server.url.trim_start_matches("http://");
    let mut connection = TcpStream::connect(address).unwrap();
    connection.set_read_timeout(Some(TIMEOUT)).unwrap();
    let head = format!(
        "POST /v1/boards HTTP/1.1\r\nHost: {address}\r\nAuthorization: Bearer wrong\r\nContent-Length: 99\r\n\r\n"
    );
    connection.write_all(head.as_bytes()).unwrap();
    let mut status = [0; 12];
    connection.read_exact(&mut status).unwrap();
    assert_eq!(&status, b"HTTP/1.1 401");
}

#[test]
fn login_does_not_replace_a_key_with_one_that_ends_sooner_unasked() {
    let team = Team::new();
    let brief = team.alex.ok(&["keys", "create", "brief", "--ttl", "2h"])["key"]["secret"].take();
    let login = |machine: &Machine, rest: &[&str]| {
        machine
            .command(&[&["login", &team.server.url, "--json"], rest].concat())
            .run_with_input(brief.as_str().unwrap())
    };
    assert_eq!(login(&team.alex, &[]).json()["error"]["code"], "key_ends_sooner");
    assert_eq!(login(&Machine::new(), &[]).code, Some(0));
    assert_eq!(login(&team.alex, &["--yes"]).code, Some(0));
}
