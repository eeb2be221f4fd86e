use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{history, host, next_message};
use crate::board::Lines;
use crate::team::server::TeamServer;

/// In HTTP/1.0, so that its events are not cut into chunks.
fn open_stream(server: &TeamServer) -> TcpStream {
    let mut stream = TcpStream::connect(server.address).unwrap();
    let key = server.admin_key();
    write!(stream, "GET /v1/stream HTTP/1.0\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {key}\r\n\r\n").unwrap();
    stream.read_exact(&mut [0]).unwrap();
    stream
}

fn seq(message: &Value) -> i64 {
    message["seq"].as_i64().unwrap()
}

#[test]
fn a_reader_that_stalls_is_dropped_delays_nobody_and_resumes() {
    let server = TeamServer::start(&host());
    let admin = server.admin();
    admin.ok("POST", "/v1/boards", json!({"name": "general"}));
    let stalled = open_stream(&server);
    let brisk = Lines::of(open_stream(&server));
    // More than the sockets between them can hold, and then more than the backlog.
    let sizes = std::iter::repeat_n(65_000, 140);
    let post = |size| {
        let posted = seq(&admin.post(json!({"body": "-".repeat(size)}))["message"]);
        assert_eq!(seq(&next_message(&brisk)), posted);
        posted
    };
    let posted: Vec<i64> = sizes.map(post).collect();

    let mut lines = BufReader::new(stalled).lines().map(Result::unwrap);
    let mut seen = Vec::new();
    while lines.any(|line| line == "event: message") {
        seen.push(seq(&serde_json::from_str(&lines.next().unwrap()["data:".len()..]).unwrap()));
        assert!(seen.len() < posted.len(), "the stalled reader was not dropped");
    }
    seen.extend(history(&admin, seen.last().copied().unwrap_or(0)).iter().map(seq));
    assert_eq!(seen, posted);
}
