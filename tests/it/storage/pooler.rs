//! The real PgBouncer between a server and its database.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::process::Child;

use postgres::{Client, NoTls, SimpleQueryMessage};
use serde_json::json;
use tempfile::TempDir;

use super::opening::{connect, refusal};
use super::{host, next_message, replicas};
use crate::live::tools;
use crate::machine::{Run, until};
use crate::postgres::{Database, unprivileged};

struct Pooler {
    url: String,
    process: Child,
    _folder: TempDir,
}

impl Pooler {
    fn before(database: &Database, settings: &str) -> Pooler {
        let folder = TempDir::with_prefix_in("aboard-pooler-", "/tmp").unwrap();
        let path = folder.path();
        fs::set_permissions(path, fs::Permissions::from_mode(0o1777)).unwrap();
        let socket = database.socket();
        let config = format!(
            "[databases]\n* = host={} user=aboard\n[pgbouncer]\nunix_socket_dir = {}\nlisten_port = 5432\nauth_type = any\n{settings}\n",
            socket.parent().unwrap().display(),
            path.display()
        );
        fs::write(path.join("pgbouncer.ini"), config).unwrap();
        let program = tools::folder().join("bin/pgbouncer").canonicalize().expect("run scripts/install-test-tools");
        let log = File::create(path.join("log")).unwrap();
        let process = unprivileged(&program, path).arg("pgbouncer.ini").stderr(log).spawn().unwrap();
        let url = format!("postgres://aboard@/{}?host={}", database.name, path.display());
        let pooler = Pooler { url, process, _folder: folder };
        until("PgBouncer to listen", || Client::connect(&pooler.url, NoTls).is_ok());
        pooler
    }

    /// What each of `count` sessions has been left with: settings, prepared statements and channels.
    fn leftovers(&self, count: usize) -> Vec<String> {
        const SELECT: &str =
            "BEGIN; SELECT name FROM pg_settings WHERE source = 'session' AND name <> 'application_name'
            UNION ALL SELECT statement FROM pg_prepared_statements UNION ALL SELECT pg_listening_channels()";
        let mut clients: Vec<Client> = (0..count).map(|_| Client::connect(&self.url, NoTls).unwrap()).collect();
        let messages: Vec<_> = clients.iter_mut().flat_map(|client| client.simple_query(SELECT).unwrap()).collect();
        clients.iter_mut().for_each(|client| client.batch_execute("COMMIT").unwrap());
        let text = |message: &SimpleQueryMessage| match message {
            SimpleQueryMessage::Row(row) => row.get(0).map(String::from),
            _ => None,
        };
        messages.iter().filter_map(text).collect()
    }
}

impl Drop for Pooler {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_pooler_that_shares_sessions_is_refused_before_anything_is_changed() {
    let machine = host();
    let database = Database::create();
    for (settings, sessions) in [
        ("pool_mode = transaction", 3),
        ("pool_mode = transaction\ndefault_pool_size = 1", 1),
        ("pool_mode = transaction\nserver_round_robin = 1", 2),
        ("pool_mode = transaction\nserver_round_robin = 1", 3),
    ] {
        let pooler = Pooler::before(&database, settings);
        assert_eq!(pooler.leftovers(sessions), [""; 0]);
        assert_eq!(refusal(&machine, &pooler.url), "database_pooler_unsupported", "{settings}");
        assert_eq!(connect(&mut machine.command(&[]), &pooler.url)["code"], "database_pooler_unsupported");
        assert_eq!(pooler.leftovers(sessions), [""; 0], "{settings}");
    }
    assert_eq!(
        refusal(&machine, &Pooler::before(&database, "pool_mode = statement").url),
        "database_pooler_unsupported"
    );
    assert!(database.client().query("SELECT FROM pg_tables WHERE schemaname = 'public'", &[]).unwrap().is_empty());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn replicas_work_behind_a_pooler_in_session_mode_and_leave_nothing_in_its_sessions() {
    let machine = host();
    let database = Database::create();
    let pooler = Pooler::before(&database, "pool_mode = session\ndefault_pool_size = 30");
    let (servers, [here, there]) = replicas(&machine, [&pooler.url, &pooler.url]);
    let stream = there.stream();
    for number in 0..20 {
        here.post(json!({"body": format!("Post {number}")}));
        assert!(next_message(&stream).to_string().contains(&format!("Post {number}")));
    }
    machine.command(&["storage", "backup", "pooled.db", "--database", &pooler.url]).ok();
    drop(servers);
    assert_eq!(pooler.leftovers(8), [""; 0]);
}
