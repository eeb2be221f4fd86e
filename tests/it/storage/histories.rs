//! Erasing histories in slices, and expiring them and diffs.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{host, team};
use crate::board::http::Api;
use crate::board::{each, text};
use crate::devices::played::{Played, facts};
use crate::machine::until;
use crate::team::Team;
use crate::team::server::TeamServer;

const HISTORY: &str = "/v1/sessions/S-1/history";

/// The device of the session S-1.
fn device(person: &Api) -> Played {
    let device = Played::enrol(person, "box");
    device.list(&[facts("one")]);
    device
}

/// Asks for a generation, and gives the route that it is uploaded to.
fn capture(person: &Api, device: &Played) -> String {
    person.ok("POST", HISTORY, json!({}));
    let work = device.0.ok("POST", "/v1/device/work", json!({}));
    format!("/v1/device/captures/{}", work["captures"][0]["mark"].as_str().unwrap())
}

fn upload(device: &Played, route: &str, reading: &str, texts: &[String], is_whole: bool) {
    let entries: Vec<Value> =
        texts.iter().map(|text| json!({"at": null, "role": "user", "subagent": null, "text": text})).collect();
    for (part, entries) in entries.chunks(15).enumerate() {
        device.0.ok("PUT", route, json!({"reading": reading, "after": part * 15, "entries": entries}));
    }
    if is_whole {
        let digest =
            entries.iter().fold(String::new(), |digest, it| hex::encode(Sha256::digest(format!("{digest}{it}"))));
        let provenance =
            json!({"source": "/x", "source_bytes": 1, "source_digest": "", "digest": digest, "masked": 0, "gaps": []});
        device.0.ok("PUT", route, json!({"reading": reading, "after": texts.len(), "provenance": provenance}));
    }
}

fn texts(count: usize, word: &str) -> Vec<String> {
    (0..count).map(|number| format!("{word} {number} {}", "-".repeat(32_000))).collect()
}

#[test]
fn a_large_history_is_read_whole_and_erased_to_its_last_entry() {
    let (server, admin) = team();
    let device = device(&admin);
    let route = capture(&admin, &device);
    upload(&device, &route, "abandoned", &texts(45, "old"), false);
    upload(&device, &route, "final", &texts(40, "new"), true);
    assert!(each(&admin.get(&format!("{HISTORY}?limit=1000"))["entries"], "text") == texts(40, "new"));

    admin.ok("DELETE", HISTORY, Value::Null);
    assert_eq!(admin.get(HISTORY)["generations"], json!([]));
    until("all its entries to be erased", || server.count_rows("discarded_history") == 0);
    assert_eq!(server.count_rows("history"), 0);
}

#[test]
fn erasing_that_a_crash_cut_short_goes_on_by_itself() {
    let machine = host();
    let mut server = TeamServer::start(&machine);
    let admin = server.admin();
    let device = device(&admin);
    upload(&device, &capture(&admin, &device), "one", &texts(2, "kept"), true);
    upload(&device, &capture(&admin, &device), "one", &texts(3, "deleted"), true);
    server.kill();
    // As the first write of a deletion leaves it.
    server.run_sql(
        "DELETE FROM generations WHERE number = 2; INSERT INTO discarded_history VALUES (1, 2, 0)
                    ON CONFLICT (session_id, generation) DO UPDATE SET first_position = 0",
    );
    server.restart();
    until("the sweep to erase it", || server.count_rows("discarded_history") == 0);
    assert!(server.count_rows("history") == 2 && each(&admin.get(HISTORY)["entries"], "text") == texts(2, "kept"));
}

#[test]
fn an_admin_sees_what_takes_the_space_and_expires_only_what_is_old_and_finished() {
    let team = Team::new();
    let (alex, server) = (&team.alex, &team.server);
    let admin = server.admin();
    let device = device(&admin);
    upload(&device, &capture(&admin, &device), "one", &texts(2, "old"), true);
    server.run_sql(r#"UPDATE generations SET about = replace(about, '"stored_at":"20', '"stored_at":"19')"#);
    upload(&device, &capture(&admin, &device), "one", &texts(1, "new"), true);
    for task in ["T-1", "T-2", "T-3"] {
        alex.ok(&["task", "new", "--me", "Change it"]);
        alex.ok(&["task", "claim", "--me", task]);
        let diff = json!({"commit": "a".repeat(40), "diff": "+".repeat(5000), "cut": false});
        admin.ok("PUT", &format!("/v1/boards/general/tasks/{task}/diff"), diff);
    }
    alex.ok(&["task", "cancel", "--me", "T-1"]);
    server.run_sql("UPDATE tasks SET heard_at = 1");
    alex.ok(&["task", "cancel", "--me", "T-2"]);
    let sam = team.colleague("sam");
    server.api().bearing(&server.add_person("kim")).ok("POST", "/v1/boards", json!({"name": "hush", "private": true}));

    let usage = alex.ok(&["storage", "usage"]);
    assert_eq!([&usage["boards"][0]["board"], &usage["boards"][1]["board"]], [&json!("general"), &Value::Null]);
    assert_eq!((&usage["boards"][0]["diff_bytes"], &usage["histories"][0]["generations"]), (&json!(15_000), &json!(2)));
    assert!(usage["database_bytes"].as_i64() > Some(96_000) && usage["boards"][0]["record_bytes"].as_i64() > Some(500));
    assert!(!text(alex, &["storage", "usage"]).contains("hush"));
    assert_eq!(sam.refused(&["storage", "usage"]), "forbidden");
    assert_eq!(alex.refused(&["storage", "expire", "--histories", "90"]), "usage");

    let expire = ["storage", "expire", "--histories", " 90D ", "--diffs", "30d"];
    let left = || ["history", "task_diffs"].map(|table| server.count_rows(table));
    let preview = alex.ok(&[&expire[..], &["--dry-run"]].concat());
    assert_eq!((&preview["generations"], &preview["diffs"], left()), (&json!(1), &json!(1), [3, 3]));
    assert_eq!(alex.ok(&expire)["bytes"], preview["bytes"]);
    until("the old ones to go", || left() == [1, 2]);
    assert_eq!(server.count_rows("task_diffs WHERE number = 1"), 0);
    let retention = alex.ok(&["storage", "expire", "--diffs", "Never"])["retention"].take();
    assert_eq!(retention, json!({"histories_seconds": 90 * 86_400, "diffs_seconds": null}));
    assert_eq!(alex.ok(&["audit", "verify"])["ok"], true);
}
