//! What an operator sees of a running server, and how it stops.

use std::io::{Read, Write};
use std::net::TcpStream;

use rustix::process::Signal;
use serde_json::{Value, json};

use super::server::TeamServer;
use crate::board::http::{Api, MESSAGES};
use crate::machine::{Machine, TIMEOUT, until};

fn with_board(server: &TeamServer) -> Api {
    let admin = server.admin();
    admin.ok("POST", "/v1/boards", json!({"name": "general"}));
    admin
}

fn connect(server: &TeamServer, first_bytes: &str) -> TcpStream {
    let mut socket = TcpStream::connect(server.address).unwrap();
    socket.set_read_timeout(Some(TIMEOUT)).unwrap();
    socket.write_all(first_bytes.as_bytes()).unwrap();
    socket
}

#[test]
fn stopping_ends_the_streams_and_finishes_the_write_under_way() {
    let machine = Machine::new();
    let mut server = TeamServer::start(&machine);
    let admin = with_board(&server);
    let stream = admin.stream();
    let body = r#"{"body":"last words"}"#;
    let key = server.admin_key();
    let head = format!(
        "POST {MESSAGES} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {key}\r\nExpect: 100-continue\r\n\
         Content-Length: {}\r\n\r\n",
        body.len()
    );
    let mut writer = connect(&server, &head);
    writer.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

    server.signal(Signal::TERM);
    stream.rest();
    writer.write_all(body.as_bytes()).unwrap();
    let answer = std::io::read_to_string(writer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
    assert!(server.wait().success());
    server.restart();
    assert_eq!(admin.get(MESSAGES)["messages"][0]["body"], "last words");
}

#[test]
fn a_peer_that_never_finishes_its_handshake_or_headers_is_dropped_and_a_quiet_stream_is_not() {
    let machine = Machine::new();
    let plain = TeamServer::start(&machine);
    let secure = TeamServer::start_tls(&machine);
    let admin = with_board(&secure);
    let stream = admin.stream();
    for mut slow in [connect(&plain, ""), connect(&plain, "GET /healthz HTTP/1.1\r\nHo"), connect(&secure, "\x16\x03")]
    {
        assert_eq!(slow.read(&mut [0; 64]).unwrap(), 0);
    }
    admin.post(json!({"body": "still here"}));
    stream.find("still here");
}

#[test]
fn oversized_headers_are_turned_away() {
    let machine = Machine::new();
    let server = TeamServer::start(&machine);
    let status =
        |bytes: usize| server.api().with("X-Padding", &"a".repeat(bytes)).open("GET", "/healthz", b"").status();
    assert_eq!([60_000, 66_000].map(status), [200, 431]);
}

#[test]
fn the_log_and_the_metrics_name_routes_and_nothing_that_was_said_or_secret() {
    let machine = Machine::new();
    let mut server = TeamServer::start(&machine);
    let admin = with_board(&server);
    let text = |answer: Value, pointer| answer.pointer(pointer).unwrap().as_str().unwrap().to_owned();
    let token = text(admin.ok("POST", "/v1/boards/general/agents", json!({"name": "scribe"})), "/token");
    let code = text(admin.ok("POST", "/v1/boards/general/invites", json!({})), "/join/code");
    let link = text(admin.ok("POST", "/v1/links", json!({})), "/link");
    let invite = link.rsplit('/').next().unwrap();
    let agent = admin.bearing(&token);
    let _stream = admin.stream();
    agent.post(json!({"body": "marmalade"}));
    agent.get("/v1/boards/general/search?q=marmalade");
    admin.get(&format!("/v1/invites/{code}"));
    assert_eq!(server.api().open("GET", &format!("/invite/{invite}"), b"").status(), 200);
    assert_eq!(agent.refused("POST", MESSAGES, r#"{"marmalade":1}"#), "400 invalid_request");
    assert_eq!(agent.refused("GET", "/marmalade", ""), "404 route_not_found");
    assert_eq!(agent.refused("GET", "/metrics", ""), "403 forbidden");

    let scraper = admin.with("Host", "replica-2.internal");
    let metrics = scraper.open("GET", "/metrics", b"").into_body().read_to_string().unwrap();
    for line in [
        r#"aboard_requests_total{method="POST",route="/v1/boards/{board}/messages",status="200"} 1"#,
        r#"aboard_request_duration_seconds_count{method="POST",route="/v1/boards/{board}/messages"} 2"#,
        r#"aboard_errors_total{code="route_not_found"} 1"#,
        "aboard_streams 1",
    ] {
        assert!(metrics.lines().any(|found| found == line), "{line} is not in {metrics}");
    }
    server.signal(Signal::INT);
    until("the log's last line", || server.log().contains("stopped"));
    assert!(server.wait().success());
    let log = server.log();
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let refusal = lines.iter().find(|line| line["error"] == "forbidden").unwrap();
    assert_eq!(json!([refusal["route"], refusal["status"], refusal["client"]]), json!(["/metrics", 403, "127.0.0.1"]));
    for private in [&server.admin_key(), &token, &code, invite, "marmalade", "general", "scribe"] {
        assert!(!log.contains(private) && !metrics.contains(private), "{private} is in {log}{metrics}");
    }
}
