//! Which PostgreSQL databases a server takes on, and how it gets to them.

use std::process::Command;

use serde_json::Value;

use super::{host, replica};
use crate::machine::{Machine, Run};
use crate::postgres::{Cluster, Database};
use crate::team::server::Certificates;

pub fn refusal(machine: &Machine, url: &str) -> String {
    let serve = ["serve", "--team", "--listen", "127.0.0.1:0", "--public-url", "http://localhost", "--data", "data"];
    machine.refused(&[&serve[..], &["--admin", "alex", "--database", url]].concat())
}

fn count(database: &Database, sql: &str) -> i64 {
    database.client().query_one(&format!("SELECT count(*) FROM {sql}"), &[]).unwrap().get(0)
}

#[test]
#[ignore = "needs PostgreSQL"]
fn replicas_that_start_together_make_one_schema_and_one_admin() {
    let machine = host();
    let database = Database::create();
    let servers = std::thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(|| replica(&machine, &database.url))).map(|starting| starting.join().unwrap())
    });
    let founders: Vec<_> = servers.iter().filter(|server| server.data.join("admin-key").exists()).collect();
    assert_eq!((founders.len(), count(&database, "people")), (1, 1));
    for server in &servers {
        assert_eq!(server.api().bearing(&founders[0].admin_key()).get("/v1/me")["handle"], "alex");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_database_that_is_not_ours_or_is_newer_is_left_as_it_is() {
    let machine = host();
    let foreign = Database::create();
    let newer = Database::create();
    foreign.client().batch_execute("CREATE TABLE invoices (total INT)").unwrap();
    assert_eq!(refusal(&machine, &foreign.url), "database_foreign");
    assert_eq!(count(&foreign, "pg_tables WHERE schemaname = 'public'"), 1);

    let running = replica(&machine, &newer.url);
    newer.client().batch_execute("UPDATE aboard_format SET format = 999").unwrap();
    assert_eq!(refusal(&machine, &newer.url), "database_newer");
    assert_eq!(running.admin().refused("POST", "/v1/boards", r#"{"name":"late"}"#), "500 database_newer");
    assert_eq!(running.api().refused("GET", "/healthz", ""), "500 database_newer");
    assert_eq!((count(&newer, "aboard_format WHERE format = 999"), count(&newer, "boards")), (1, 0));
}

/// The error of a command that only connects and finds nothing there, which is `database_missing`.
#[track_caller]
pub fn connect(command: &mut Command, url: &str) -> Value {
    let finished = command.args(["storage", "backup", "none.db", "--json", "--database", url]).run();
    assert!(!format!("{finished:?}").contains("horse"), "{finished:#?}");
    finished.json()["error"].take()
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_certificate_is_checked_as_sslmode_says_and_the_password_is_never_shown() {
    let machine = host();
    let cluster = Cluster::start();
    let ours = &cluster.ca_file;
    let others = &machine.write("other-ca", Certificates::generate().authority);
    let url = cluster.url();
    let rooted = |mode: &str, ca: &std::path::Path| format!("?sslmode={mode}&sslrootcert={}", ca.display());
    let misnamed = |mode: &str| format!("{}?hostaddr=127.0.0.1&sslmode={mode}", url.replace("127.0.0.1", "db.invalid"));
    for (url, roots, words) in [
        (url.clone(), others, "There is nothing"),
        (format!("{url}?sslmode=require"), others, "There is nothing"),
        (format!("{url}?sslmode=disable"), ours, "no encryption"),
        (format!("{url}?sslmode=verify-full"), ours, "There is nothing"),
        (format!("{url}?sslmode=verify-full"), others, "invalid peer certificate"),
        (url.clone() + &rooted("verify-full", ours), others, "There is nothing"),
        (url.clone() + &rooted("require", others), ours, "invalid peer certificate"),
        (misnamed("verify-ca"), ours, "There is nothing"),
        (misnamed("verify-full"), ours, "not valid for name"),
        (url.replace("correct", "wrong"), ours, "password authentication failed"),
        (format!("{url}?sslmode=verify-full"), &machine.home.join("missing"), "No certificate"),
    ] {
        let error = connect(machine.command(&[]).env("SSL_CERT_FILE", roots), &url);
        assert!(error["message"].as_str().unwrap().contains(words), "{url}: {error}");
    }
    let without_password = url.replace(&format!(":{}", Cluster::PASSWORD), "");
    let error = connect(machine.command(&[]).env("PGPASSWORD", Cluster::PASSWORD), &without_password);
    assert_eq!(error["code"], "database_missing");
}
