//! Opens what each released format stored. `tests/formats/N` was written by the release of format N, and never changes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use rusqlite::{Connection, OpenFlags};
use serde_json::{Value, json};

use super::tour::Tour;
use crate::board::http::Api;
use crate::board::{bodies, each};
use crate::devices::text;
use crate::machine::Machine;
use crate::repository::root;
use crate::team::server::TeamServer;
use crate::work::forge::Forge;

const ROUTES: &str = "me me/bookmarks people keys boards boards/general/agents boards/general/messages?limit=1000 \
    boards/general/events?limit=1000 boards/docs/events boards/general/search?q=index boards/general/tasks?all=true \
    boards/general/tasks/T-1 boards/general/tasks/T-2 boards/general/tasks/T-1/handoff \
    me/inbox?board=general devices sessions?all=true sessions/S-1/history dispatches dispatches/D-1";
/// What the passing of time changes.
const PASSING: [&str; 4] = ["presence", "presence_at", "fresh", "stale"];

fn formats() -> Vec<PathBuf> {
    (1..).map(|number| root().join(format!("tests/formats/{number}"))).take_while(|it| it.exists()).collect()
}

fn files(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    fs::copy(from, to).unwrap();
}

fn column(database: &Path, sql: &str) -> BTreeSet<String> {
    // Opened like this, SQLite makes no file beside it.
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(format!("file:{}?immutable=1", database.display()), flags).unwrap();
    let mut statement = connection.prepare(sql).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// The addresses that differ from run to run.
fn places(machine: &Machine, server: &TeamServer, forge: &Forge) -> Value {
    json!([machine.root, server.url, forge.url])
}

/// A later answer may have more fields.
fn differences(path: &str, then: &Value, now: &Value) -> Vec<String> {
    match (then, now) {
        (Value::Object(fields), _) => (fields.iter().filter(|(key, _)| !PASSING.contains(&key.as_str())))
            .flat_map(|(key, value)| differences(&format!("{path}.{key}"), value, &now[key]))
            .collect(),
        (Value::Array(old), Value::Array(new)) if old.len() == new.len() => {
            old.iter().zip(new).flat_map(|(old, new)| differences(&format!("{path}[]"), old, new)).collect()
        }
        _ if then == now => Vec::new(),
        _ => vec![format!("{path} was {then} and is {now}")],
    }
}

/// Asks a server what `written`, a format's `answers.json`, has the answers to. Describes each that has changed.
pub fn changed_answers(server: &TeamServer, written: &Value) -> Vec<String> {
    let alex = server.api().bearing(text(&written["key"]));
    let answers = written["answers"].as_object().unwrap().iter();
    answers.flat_map(|(route, then)| differences(route, then, &alex.get(route))).collect()
}

/// A machine and a team's server, as that format's release left them.
fn revive(format: &Path, written: &Value, forge: &Forge) -> (Machine, TeamServer) {
    let machine = Machine::on_sqlite();
    let mut server = TeamServer::start(&machine);
    let team = format.join("team.db");
    let home = format.join("home");
    if server.data.join("database-url").exists() {
        copy(&team, &machine.project.join("team.db"));
        machine.ok(&["storage", "restore", "team.db", "--replace", "--data", server.data.to_str().unwrap()]);
    } else {
        server.stop();
        for name in ["aboard.db-wal", "aboard.db-shm"] {
            let _ = fs::remove_file(server.data.join(name));
        }
        copy(&team, &server.data.join("aboard.db"));
        server.restart();
    }
    let here = places(&machine, &server, forge);
    let moves = || written["places"].as_array().unwrap().iter().zip(here.as_array().unwrap());
    for path in files(&home) {
        let to = machine.aboard_home.join(path.strip_prefix(&home).unwrap());
        copy(&path, &to);
        if let Ok(old) = fs::read_to_string(&to) {
            fs::write(to, moves().fold(old, |all, (there, here)| all.replace(text(there), text(here)))).unwrap();
        }
    }
    (machine, server)
}

#[test]
fn what_each_format_stored_opens_whole_and_its_chains_verify() {
    assert!(!formats().is_empty());
    for format in formats() {
        let written: Value = serde_json::from_slice(&fs::read(format.join("answers.json")).unwrap()).unwrap();
        let forge = Forge::start();
        let (machine, server) = revive(&format, &written, &forge);
        let changed = changed_answers(&server, &written);
        assert!(changed.is_empty(), "{}: {changed:#?}", format.display());

        // From here on, by the keys, tokens and settings in the config folder.
        for place in [["--board", "general"], ["--board", "docs"], ["--server", "local"]] {
            assert_eq!(machine.ok(&[&["audit", "verify"], &place[..]].concat())["ok"], true, "{place:?}");
        }
        assert_eq!(bodies(&machine.ok(&["search", "café", "--server", "local"])), ["A café’s worth of text 👀"]);
        assert!(bodies(&machine.ok(&["inbox", "--as", "ann"])).contains(&"Hello."));
        assert_eq!(machine.ok(&["task", "new", "Afterwards", "--as", "bob"])["task"]["ref"], "T-5");
        assert_eq!(machine.ok(&["audit", "verify"])["ok"], true);
        assert_eq!(each(&machine.ok(&["forge", "list"])["forges"], "url"), [&*forge.url]);
        machine.ok(&["daemon", "start"]);
        assert_eq!(machine.ok(&["uninstall", "--dry-run"])["running"], json!(["daemon", "server"]));
        let device = machine.ok(&["device", "show"]).to_string();
        assert!(
            ["laptop", "codex", machine.project.to_str().unwrap()].iter().all(|it| device.contains(it)),
            "{device}"
        );
    }
}

#[test]
fn the_newest_format_is_this_programs_and_holds_every_kind_of_record() {
    let machine = Machine::on_sqlite();
    let newest = formats().pop().unwrap().join("team.db");
    machine.ok(&["up"]);
    machine.ok(&["down"]);
    let schema = "SELECT sql FROM sqlite_schema WHERE sql NOT NULL";
    let new = machine.aboard_home.join("data/aboard.db");
    assert_eq!(
        column(&new, schema),
        column(&newest, schema),
        "a new format needs a migration, and a folder of its own"
    );

    let mut empty =
        column(&newest, "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'");
    empty.retain(|table| column(&newest, &format!("SELECT 'row' FROM {table} LIMIT 1")).is_empty());
    // That one has rows only for the moments that erasing takes.
    assert_eq!(empty, BTreeSet::from(["discarded_history".to_owned()]));
    let source = fs::read_to_string(root().join("src/api/payload.rs")).unwrap();
    let variants = source.split_once("pub enum EventPayload {").unwrap().1.split_once("\n}").unwrap().0;
    let kinds = Regex::new(r"(?m)^    (\w+)").unwrap().captures_iter(variants).map(|it| it[1].to_lowercase()).collect();
    assert_eq!(column(&newest, "SELECT replace(kind, '_', '') FROM events"), kinds);
}

#[test]
#[ignore = "writes into the checkout: see docs/contributing.md"]
fn write_the_next_format() {
    let Tour { mut team, forge, .. } = Tour::of_every_record();
    let folder = root().join(format!("tests/formats/{}", formats().len() + 1));
    team.alex.ok(&["down"]);
    let api: Api = team.server.admin();
    // An agent waits for a lock only while it has a session, so this comes last.
    let waiter = api.agent("bob");
    waiter.ok("PUT", "/v1/me/seat", json!({"session": "one"}));
    waiter.ok("POST", "/v1/boards/general/locks/wait", json!({"name": "src/api"}));
    let routes = ROUTES.split_whitespace().map(|route| format!("/v1/{route}"));
    let answers: BTreeMap<String, Value> = routes.map(|route| (route.clone(), api.get(&route))).collect();
    let places = places(&team.alex, &team.server, &forge);
    let written = json!({"places": places, "key": team.server.admin_key(), "answers": answers});
    team.server.stop();

    copy(&team.server.data.join("aboard.db"), &folder.join("team.db"));
    fs::write(folder.join("answers.json"), format!("{written:#}\n")).unwrap();
    let home = &team.alex.aboard_home;
    // The local server's port may be another program's by the time that this is opened.
    let is_lasting = |path: &PathBuf| {
        !path.ends_with("local-address.json")
            && path.extension().is_none_or(|it| !["lock", "turn", "log", "sock"].iter().any(|end| it == *end))
    };
    for path in files(home).into_iter().filter(is_lasting) {
        copy(&path, &folder.join("home").join(path.strip_prefix(home).unwrap()));
    }
    assert!(folder.join("home/data/aboard.db").exists());
}
