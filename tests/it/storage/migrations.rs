//! From format 1 to the current one, starting from what the first release wrote.
//!
//! `promises::formats` checks that a server answers as it did before. These tests check how it gets there.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use rusqlite::Connection;
use serde_json::{Value, json};

use super::{host, replica};
use crate::board::bodies;
use crate::machine::{Machine, until};
use crate::postgres::Database;
use crate::promises::formats::changed_answers;
use crate::repository::root;
use crate::team::server::TeamServer;

/// The kind of each credential in format 1's sample, in the order of their ids.
const KINDS: &str = "key agent agent agent device device key agent key key key browser";
const SELECT_KINDS: &str = "SELECT string_agg(kind, ' ' ORDER BY id) FROM credentials";

/// Every column, index and constraint of a PostgreSQL database.
const SELECT_POSTGRES_SCHEMA: &str = "
    SELECT string_agg(line, chr(10) ORDER BY line) FROM (
        SELECT concat_ws(' ', table_name, column_name, data_type, collation_name, is_nullable, column_default) AS line
        FROM information_schema.columns WHERE table_schema = 'public'
        UNION ALL SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
        UNION ALL SELECT concat_ws(' ', conname, pg_get_constraintdef(oid)) FROM pg_constraint
        WHERE connamespace = 'public'::regnamespace) lines";
const SELECT_SQLITE_SCHEMA: &str = "SELECT string_agg(sql, char(10) ORDER BY name) FROM sqlite_schema";

fn sample(path: &str) -> PathBuf {
    root().join("tests/formats").join(path)
}

/// Checks that the server holds all that the sample did, and that its keys can still make keys and posts.
#[track_caller]
fn assert_serves_the_sample(server: &TeamServer) {
    let written: Value = serde_json::from_slice(&fs::read(sample("1/answers.json")).unwrap()).unwrap();
    assert_eq!(changed_answers(server, &written), Vec::<String>::new());
    let alex = server.api().bearing(written["key"].as_str().unwrap());
    // Format 1's index has only the word as it was written.
    assert_eq!(bodies(&alex.get("/v1/boards/general/search?q=customers")), ["By customer"]);
    alex.ok("POST", "/v1/keys", json!({"name": "afterwards"}));
    alex.post(json!({"body": "Afterwards."}));
}

/// A server that is not waited for, and is killed when this is dropped.
struct StartingServer(Child);

impl StartingServer {
    fn spawn(machine: &Machine, data: &Path, more_arguments: &[&str]) -> StartingServer {
        let mut command = machine.command(&["serve", "--team", "--admin", "alex", "--listen", "127.0.0.1:0"]);
        command.args(["--public-url", "http://localhost", "--data"]).arg(data).args(more_arguments);
        StartingServer(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }
}

impl Drop for StartingServer {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

fn from_sqlite(file: &Path, sql: &str) -> String {
    let sql = format!("SELECT CAST(({sql}) AS TEXT)");
    Connection::open(file).unwrap().query_row(&sql, [], |row| row.get(0)).unwrap()
}

fn sqlite_format(file: &Path) -> String {
    from_sqlite(file, "SELECT user_version FROM pragma_user_version")
}

/// A team server that is not running, with format 1's sample for its database. Also gives the schema of a new database.
fn stopped_sqlite_server(machine: &Machine) -> (TeamServer, String) {
    let mut server = TeamServer::start(machine);
    server.stop();
    let file = server.data.join("aboard.db");
    // Under `scripts/with-postgres` the server has been given a database there.
    if fs::remove_file(server.data.join("database-url")).is_ok() {
        fs::remove_file(server.data.join("admin-key")).unwrap();
        server.restart();
        server.stop();
    }
    let new_schema = from_sqlite(&file, SELECT_SQLITE_SCHEMA);
    fs::write(file, fs::read(sample("1/team.db")).unwrap()).unwrap();
    (server, new_schema)
}

#[test]
fn sqlite_is_copied_privately_and_then_migrated_to_the_schema_of_a_new_database() {
    let machine = host();
    let (mut server, new_schema) = stopped_sqlite_server(&machine);
    let file = server.data.join("aboard.db");
    let copy = server.data.join("aboard.format-1.db");
    let draft = server.data.join("aboard.format-1.part");
    fs::write(&draft, "what a killed server had copied so far").unwrap();

    server.restart();
    assert_eq!(from_sqlite(&file, SELECT_KINDS), KINDS);
    assert_eq!(from_sqlite(&file, SELECT_SQLITE_SCHEMA), new_schema);
    assert_serves_the_sample(&server);
    assert_eq!(copy.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(sqlite_format(&copy), "1");
    assert!(!draft.exists());

    // The copy is a backup like any other, and undoes what was added above.
    let data = server.data.to_str().unwrap();
    machine.ok(&["storage", "restore", copy.to_str().unwrap(), "--replace", "--data", data]);
    assert_eq!(from_sqlite(&file, SELECT_KINDS), KINDS);
    assert_serves_the_sample(&server);
    assert_eq!(sqlite_format(&copy), "1");
}

#[test]
fn sqlite_that_is_killed_midway_keeps_format_1_and_migrates_at_the_next_start() {
    let machine = host();
    let (mut server, _) = stopped_sqlite_server(&machine);
    let file = server.data.join("aboard.db");
    let old_schema = from_sqlite(&file, SELECT_SQLITE_SCHEMA);
    // At the first credential, the migration writes more than SQLite keeps in memory, and then counts for hours.
    let stall = "CREATE TRIGGER stall AFTER UPDATE ON credentials BEGIN
                     INSERT INTO settings VALUES ('ballast', hex(zeroblob(4000000)));
                     SELECT count(*) FROM events a, events b, events c, events d, events e, events f;
                 END";
    Connection::open(&file).unwrap().execute_batch(stall).unwrap();

    let starting = StartingServer::spawn(&machine, &server.data, &[]);
    let log = server.data.join("aboard.db-wal");
    until("the migration to have written to the disk", || log.metadata().is_ok_and(|log| log.len() > 1_000_000));
    drop(starting);

    Connection::open(&file).unwrap().execute_batch("DROP TRIGGER stall").unwrap();
    assert_eq!(sqlite_format(&file), "1");
    assert_eq!(from_sqlite(&file, SELECT_SQLITE_SCHEMA), old_schema);
    assert_eq!(from_sqlite(&file, "SELECT count(*) FROM settings WHERE name = 'ballast'"), "0");
    server.restart();
    assert_eq!(from_sqlite(&file, SELECT_KINDS), KINDS);
    assert_serves_the_sample(&server);
}

#[test]
fn a_restore_that_is_refused_leaves_an_old_database_in_its_format() {
    let machine = host();
    let old = fs::read(sample("1/team.db")).unwrap();
    let file = machine.write("data/aboard.db", &old);
    let data = file.parent().unwrap().to_str().unwrap();
    let backup = machine.write("backup.db", &old);
    let restore = ["storage", "restore", backup.to_str().unwrap(), "--data", data];
    assert_eq!(machine.refused(&restore), "database_not_empty");
    assert_eq!(sqlite_format(&file), "1");
    assert_eq!(machine.refused(&["storage", "backup", "new.db", "--data", data]), "database_older");

    machine.ok(&[&restore[..], &["--replace"]].concat());
    assert_eq!(from_sqlite(&file, SELECT_KINDS), KINDS);
}

#[test]
fn uninstall_deletes_the_copy_from_before_a_migration_and_no_file_that_only_looks_like_one() {
    let machine = Machine::on_sqlite();
    let data = machine.aboard_home.join("data");
    machine.write(data.join("aboard.db"), fs::read(sample("1/home/data/aboard.db")).unwrap());
    machine.ok(&["up"]);
    assert!(data.join("aboard.format-1.db").exists());
    machine.write(data.join("aboard.format-7.part"), "a draft");
    machine.write(data.join("aboard.format-notes.db"), "somebody's own");

    machine.ok(&["uninstall", "--data", "--yes"]);
    let left: Vec<_> = fs::read_dir(&data).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    assert_eq!(left, ["aboard.format-notes.db"]);
}

fn from_postgres(database: &Database, sql: &str) -> String {
    database.client().query_one(&format!("SELECT ({sql})::text"), &[]).unwrap().get(0)
}

fn postgres_in_format_1() -> Database {
    let database = Database::create();
    database.client().batch_execute(&fs::read_to_string(sample("postgres/1.sql")).unwrap()).unwrap();
    database
}

#[test]
#[ignore = "needs PostgreSQL"]
fn replicas_that_start_together_migrate_postgresql_to_the_schema_of_a_new_database() {
    let machine = host();
    let database = postgres_in_format_1();
    let servers = super::at_once(3, |_| replica(&machine, &database.url));
    assert_eq!(from_postgres(&database, SELECT_KINDS), KINDS);
    assert_serves_the_sample(&servers[2]);

    let new_database = Database::create();
    let _new_server = replica(&machine, &new_database.url);
    assert_eq!(from_postgres(&database, SELECT_POSTGRES_SCHEMA), from_postgres(&new_database, SELECT_POSTGRES_SCHEMA));
    let undeferrable = "SELECT count(*) FROM pg_constraint WHERE contype = 'f' AND NOT condeferrable";
    assert_eq!(from_postgres(&database, undeferrable), "0", "a restore needs every foreign key to be DEFERRABLE");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgresql_whose_replica_is_killed_midway_keeps_format_1_and_migrates_at_the_next_start() {
    let machine = host();
    let database = postgres_in_format_1();
    let old_schema = from_postgres(&database, SELECT_POSTGRES_SCHEMA);
    // The migration takes all its steps, and then waits to store the new format's number.
    let mut blocker = database.client();
    blocker.batch_execute("BEGIN; LOCK TABLE aboard_format IN SHARE MODE").unwrap();

    let starting = StartingServer::spawn(&machine, &machine.project.join("data"), &["--database", &database.url]);
    let waiting = "SELECT count(*) FROM pg_stat_activity
                   WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE 'UPDATE aboard_format%'";
    until("the migration to reach its last statement", || from_postgres(&database, waiting) == "1");
    drop(starting);
    blocker.batch_execute("ROLLBACK").unwrap();

    let connected = "SELECT count(*) FROM pg_stat_activity
                     WHERE datname = current_database() AND application_name = 'aboard'";
    until("PostgreSQL to notice", || from_postgres(&database, connected) == "0");
    assert_eq!(from_postgres(&database, "SELECT format FROM aboard_format"), "1");
    assert_eq!(from_postgres(&database, SELECT_POSTGRES_SCHEMA), old_schema);
    let server = replica(&machine, &database.url);
    assert_eq!(from_postgres(&database, SELECT_KINDS), KINDS);
    assert_serves_the_sample(&server);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_backup_of_format_1_replaces_a_postgresql_database_of_format_1() {
    let machine = host();
    let database = postgres_in_format_1();
    database.client().batch_execute("UPDATE boards SET title = 'Changed since'").unwrap();
    let backup = machine.write("backup.db", fs::read(sample("1/team.db")).unwrap());
    let restore = ["storage", "restore", backup.to_str().unwrap(), "--database", &database.url];
    assert_eq!(machine.refused(&restore), "database_not_empty");
    assert_eq!(from_postgres(&database, "SELECT format FROM aboard_format"), "1");

    machine.ok(&[&restore[..], &["--replace"]].concat());
    assert_eq!(from_postgres(&database, SELECT_KINDS), KINDS);
    assert_serves_the_sample(&replica(&machine, &database.url));
}
