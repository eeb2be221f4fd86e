//! How far a person has read.

use serde_json::{Value, json};

use super::http::Api;
use super::{board_with, say};

#[test]
fn a_bookmark_moves_only_forwards_stops_at_the_head_and_counts_what_follows() {
    let machine = board_with(&["ann"]);
    let seqs = ["one", "two", "three"].map(|body| say(&machine, "ann", &[body]).parse::<i64>().unwrap());
    let person = Api::person(&machine);
    let at = |seq: i64, unread: i64| json!({"board": "general", "seq": seq, "unread": unread});
    let put =
        |seq: i64| -> Value { person.ok("PUT", "/v1/me/bookmarks/general", json!({"seq": seq}))["bookmark"].take() };
    assert_eq!(person.get("/v1/me/bookmarks")["bookmarks"], json!([at(0, 3)]));
    assert_eq!(put(seqs[1]), at(seqs[1], 1));
    assert_eq!(put(seqs[0]), at(seqs[1], 1));
    assert_eq!(put(-5), at(seqs[1], 1));
    assert_eq!(put(1_000_000), at(seqs[2], 0));
    say(&machine, "ann", &["four"]);
    assert_eq!(person.get("/v1/me/bookmarks")["bookmarks"], json!([at(seqs[2], 1)]));
}
