//! Starting a team's server, and being told why it cannot start.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::server::{Certificates, TeamServer};
use crate::machine::Machine;

#[test]
fn the_first_start_makes_the_admin_and_later_ones_leave_them_be() {
    let machine = Machine::new();
    let mut server = TeamServer::start(&machine);
    let admin = server.admin();
    let key_file = server.data.join("admin-key");
    assert_eq!(fs::metadata(&key_file).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(admin.get("/v1/me")["handle"], "alex");
    assert_eq!(admin.get("/v1/boards")["boards"], json!([]));

    fs::remove_file(&key_file).unwrap();
    server.restart();
    assert!(!key_file.exists());
    assert_eq!(admin.get("/v1/keys")["keys"].as_array().unwrap().len(), 1);
}

#[test]
fn whoever_runs_the_server_can_give_its_admin_a_new_key() {
    let machine = Machine::new();
    let mut server = TeamServer::start_with(&machine, false, &["--new-admin-key"]);
    let lost = server.admin_key();
    server.restart();
    assert_ne!(server.admin_key(), lost);
    assert_eq!(server.admin().ok("DELETE", "/v1/keys/admin", json!({}))["key"]["name"], "admin");
    assert_eq!(server.api().bearing(&lost).refused("GET", "/v1/me", ""), "401 unauthorized");
}

#[test]
fn it_serves_https_with_its_own_certificate() {
    let machine = Machine::new();
    let server = TeamServer::start_tls(&machine);
    let admin = server.admin();
    admin.ok("POST", "/v1/boards", json!({"name": "general"}));
    let stream = admin.stream();
    admin.post(json!({"body": "over TLS"}));
    stream.find("over TLS");
}

#[test]
fn it_answers_to_its_public_name_only_but_for_health_probes() {
    let machine = Machine::new();
    let server = TeamServer::start(&machine);
    let by_another_name = server.admin().with("Host", "replica-2.internal:7410");
    assert_eq!(by_another_name.refused("GET", "/v1/me", ""), "403 host_not_allowed");
    assert_eq!(by_another_name.get("/healthz")["ok"], true);
}

#[test]
fn what_keeps_it_from_starting_is_named() {
    let machine = Machine::new();
    let running = TeamServer::start(&machine);
    let ours = Certificates::generate();
    let other = Certificates::generate();
    for (name, text) in [("cert", ours.certificate), ("key", ours.key), ("other-key", other.key), ("empty", "".into())]
    {
        fs::write(machine.project.join(name), text).unwrap();
    }
    let address = running.address.to_string();
    let data = running.data.to_str().unwrap();
    let usual = [("--listen", "127.0.0.1:0"), ("--public-url", "https://localhost"), ("--data", "data")];
    for (given, code, words) in [
        (&["--public-url", "http://aboard.example.com"][..], "public_url_invalid", "plain HTTP"),
        (&["--public-url", "aboard.example.com"], "public_url_invalid", "https://"),
        (
            &["--public-url", "http://localhost", "--tls-cert", "cert", "--tls-key", "key"],
            "public_url_invalid",
            "plain",
        ),
        (&["--tls-cert", "cert"], "usage", "--tls-key"),
        (&["--tls-cert", "missing", "--tls-key", "key"], "file_error", "missing"),
        (&["--tls-cert", "key", "--tls-key", "cert"], "tls_invalid", "key holds no certificate"),
        (&["--tls-cert", "cert", "--tls-key", "empty"], "tls_invalid", "empty holds no private key"),
        (&["--tls-cert", "cert", "--tls-key", "other-key"], "tls_invalid", "other-key is not the key"),
        (&["--listen", &address], "port_in_use", &address),
        (&["--data", data], "data_in_use", data),
        (&["--data", "cert"], "file_error", "cert"),
        (&["--trusted-proxy", "nginx"], "usage", "10.0.0.0/8"),
        (&["--admin", "Alex Doe"], "invalid_name", "Alex Doe"),
        (&[], "usage", "no admin yet"),
    ] {
        let rest = usual.iter().filter(|(flag, _)| !given.contains(flag)).flat_map(|(flag, value)| [*flag, *value]);
        let arguments: Vec<&str> = ["serve", "--team", "--json"].into_iter().chain(rest).collect();
        let error = machine.run(&[&arguments, given].concat()).json()["error"].take();
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(words), "{given:?}: {error}");
    }
}
