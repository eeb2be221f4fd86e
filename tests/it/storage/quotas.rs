//! What one person may have of a server at once, and that running out costs nobody else anything.

use std::io::Read;
use std::net::TcpStream;

use serde_json::json;

use super::{agent, team};
use crate::machine::until;

#[test]
fn one_person_and_their_agents_share_a_limit_on_streams() {
    let (server, admin) = team();
    let ann = agent(&admin, "ann");
    let files = rustix::process::getrlimit(rustix::process::Resource::Nofile);
    let more_files = rustix::process::Rlimit { current: files.current.max(Some(4096)), ..files };
    rustix::process::setrlimit(rustix::process::Resource::Nofile, more_files).unwrap();
    let key = server.admin_key();
    let mut open: Vec<TcpStream> = Vec::new();
    for _ in 0..500 {
        let mut stream = server.send_head(&key, "GET /v1/stream", "");
        let mut status = [0; 12];
        stream.read_exact(&mut status).unwrap();
        assert_eq!(&status, b"HTTP/1.1 200");
        open.push(stream);
    }
    assert_eq!(admin.refused("GET", "/v1/stream", ""), "429 too_many_streams");
    assert_eq!(ann.refused("GET", "/v1/me/inbox?wait=1", ""), "429 too_many_streams");
    admin.post(json!({"body": "Posts still work"}));
    server.api().bearing(&server.add_person("sam")).stream();

    open.pop();
    until("room for one more", || ann.send("GET", "/v1/me/inbox?wait=1", b"").0 == 200);
}

#[test]
fn bodies_that_one_person_never_finishes_hold_up_only_that_person() {
    let (server, admin) = team();
    let key = server.add_person("sam");
    let sam = server.api().bearing(&key);
    let unfinished: Vec<TcpStream> = (0..10)
        .map(|_| server.send_head(&key, "PUT /v1/boards/general/tasks/T-1/diff", "Content-Length: 7000000\r\n"))
        .collect();
    until("the quota to run out", || sam.send("GET", "/v1/me", b"").0 == 503);
    assert_eq!(sam.refused("POST", "/v1/boards", r#"{"name": "more"}"#), "503 overloaded");
    admin.post(json!({"body": "Others go on"}));

    drop(unfinished);
    until("the quota to be free", || sam.send("GET", "/v1/me", b"").0 == 200);

    let stolen = sam.ok("POST", "/v1/keys", json!({"name": "stolen"}))["key"]["secret"].take();
    let stolen = stolen.as_str().unwrap();
    sam.bearing(stolen).get("/v1/me");
    sam.ok("DELETE", "/v1/keys/stolen", json!({}));
    until("the revoked key to be refused before its body", || {
        let mut request = server.send_head(stolen, "POST /v1/boards", "Content-Length: 500000\r\n");
        request.set_read_timeout(Some(std::time::Duration::from_secs(1))).unwrap();
        let mut status = [0; 12];
        request.read_exact(&mut status).is_ok() && &status == b"HTTP/1.1 401"
    });
}

#[test]
fn a_report_that_names_one_seat_many_times_is_one_change() {
    let (_server, admin) = team();
    let seat = agent(&admin, "ann").ok("PUT", "/v1/me/seat", json!({"session": "one"}));
    let logged = || admin.get("/v1/boards/general/log?limit=200")["events"].as_array().unwrap().len();
    let before = logged();
    let said = |presence| json!({"agent": seat["agent"]["id"], "generation": seat["generation"], "presence": presence});
    let seats: Vec<_> = ["waiting", "idle"].iter().cycle().take(100).map(said).collect();
    admin.ok("POST", "/v1/presence", json!({"seats": seats}));
    assert_eq!(logged(), before);
    admin.ok("POST", "/v1/presence", json!({"seats": [said(&"waiting")]}));
    assert_eq!(logged(), before + 1);
}
