//! PostgreSQL for the tests. Under `scripts/with-postgres`, every server gets a database there instead of SQLite.

use std::fs::{self, File};
use std::net::TcpListener;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

use postgres::{Client, NoTls};
use rustix::process::{Pid, Signal, getuid, kill_process};
use tempfile::TempDir;

use crate::live::tools;
use crate::machine::{Run, until};
use crate::team::server::Certificates;

const NOBODY: u32 = 65534;

/// One of the programs of the PostgreSQL that is being tested.
pub fn program(name: &str) -> PathBuf {
    let initdb =
        std::env::var_os("ABOARD_TEST_INITDB").map_or_else(|| tools::folder().join("bin/initdb"), PathBuf::from);
    initdb.canonicalize().expect("run scripts/install-test-tools").with_file_name(name)
}

/// PostgreSQL and PgBouncer refuse to run as root.
pub fn unprivileged(program: &Path, folder: &Path) -> Command {
    let mut command = Command::new(program);
    command.env_clear().env("LANG", "C.UTF-8").current_dir(folder);
    if getuid().is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

/// An empty database, which is dropped with this.
pub struct Database {
    pub url: String,
    pub name: String,
    sockets: String,
}

impl Database {
    pub fn create() -> Database {
        Database::if_there_is_postgres().expect("this test runs under scripts/with-postgres")
    }

    pub fn if_there_is_postgres() -> Option<Database> {
        let sockets = std::env::var("ABOARD_TEST_POSTGRES").ok()?;
        let name = format!("test_{}", fastrand::u64(..));
        let database = Database { url: format!("postgres://aboard@/{name}?host={sockets}"), name, sockets };
        database.run_as_admin(&format!("CREATE DATABASE {}", database.name)).unwrap();
        Some(database)
    }

    fn run_as_admin(&self, sql: &str) -> Result<(), postgres::Error> {
        Client::connect(&format!("postgres://aboard@/postgres?host={}", self.sockets), NoTls)?.batch_execute(sql)
    }

    pub fn client(&self) -> Client {
        Client::connect(&self.url, NoTls).unwrap()
    }

    pub fn socket(&self) -> PathBuf {
        Path::new(&self.sockets).join(".s.PGSQL.5432")
    }

    /// Makes it the database of whichever server uses this folder.
    pub fn assign_to(&self, data: &Path) {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(data).unwrap();
        fs::write(data.join("database-url"), &self.url).unwrap();
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        let _ = self.run_as_admin(&format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}

/// A PostgreSQL that one test has to itself: on loopback, with a password, and with TLS or not at all.
pub struct Cluster {
    pub port: u16,
    pub ca_file: PathBuf,
    settings: &'static [&'static str],
    process: Option<Child>,
    folder: TempDir,
}

impl Cluster {
    pub const PASSWORD: &str = "correct-horse";

    pub fn start() -> Cluster {
        Cluster::start_with(Certificates::generate(), &[])
    }

    /// `settings` are flags of `postgres`. The database `template1` takes plain connections only, and `postgres` TLS.
    pub fn start_with(certificates: Certificates, settings: &'static [&'static str]) -> Cluster {
        let folder = TempDir::with_prefix_in("aboard-postgres-", "/tmp").unwrap();
        let Certificates { authority, certificate, key } = certificates;
        let rules = "hostssl postgres all 127.0.0.0/8 scram-sha-256\nhostnossl template1 all 127.0.0.0/8 scram-sha-256";
        let rules = format!("{rules}\nhostssl replication all 127.0.0.0/8 scram-sha-256");
        let owner = getuid().is_root().then_some(NOBODY);
        chown(&folder, owner, None).unwrap();
        let password = Cluster::PASSWORD.to_owned();
        for (name, text) in [("ca", authority), ("cert", certificate), ("key", key), ("hba", rules), ("pw", password)] {
            let path = folder.path().join(name);
            fs::write(&path, text).unwrap();
            fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
            chown(path, owner, None).unwrap();
        }
        let mut cluster = Cluster { port: 0, ca_file: folder.path().join("ca"), settings, process: None, folder };
        let made = cluster.program("initdb").args(["-D", "data", "-U", "aboard", "--pwfile=pw", "--no-sync"]).run();
        assert_eq!(made.code, Some(0), "{made:#?}");
        until("a port that stays free", || {
            cluster.port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            cluster.try_start()
        });
        cluster
    }

    /// A standby that must have each of this cluster's commits before it is acknowledged.
    pub fn synchronous_standby(&self) -> Cluster {
        let mut standby = Cluster::start();
        standby.crash();
        fs::remove_dir_all(standby.folder.path().join("data")).unwrap();
        let options = ["-D", "data", "--write-recovery-conf", "--no-sync", "--checkpoint=fast", "-d", &self.url()];
        let copied = standby.program("pg_basebackup").args(options).run();
        assert_eq!(copied.code, Some(0), "{copied:#?}");
        standby.start_again();
        self.psql("ALTER SYSTEM SET synchronous_standby_names = '*'");
        self.psql("SELECT pg_reload_conf()");
        until("the standby to be synchronous", || self.psql("SELECT sync_state FROM pg_stat_replication") == "sync");
        standby
    }

    pub fn psql(&self, sql: &str) -> String {
        let answered = self.program("psql").args(["-At", "-d", &self.url(), "-c", sql]).run();
        assert_eq!(answered.code, Some(0), "{answered:#?}");
        answered.stdout.trim().to_owned()
    }

    /// The URL has no `sslmode`, so that a test can add its own.
    pub fn url(&self) -> String {
        format!("postgres://aboard:{}@127.0.0.1:{}/postgres", Cluster::PASSWORD, self.port)
    }

    fn program(&self, name: &str) -> Command {
        unprivileged(&program(name), self.folder.path())
    }

    /// False if the process ended, as when its port was taken.
    fn try_start(&mut self) -> bool {
        let log = self.folder.path().join("log");
        let rules = self.folder.path().join("hba");
        let mut command = self.program("postgres");
        command.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-p", &self.port.to_string(), "-l"]);
        command.args(["--ssl_cert_file=../cert", "--ssl_key_file=../key", &format!("--hba_file={}", rules.display())]);
        // The tests kill the process and not the computer, so nothing is lost without fsync.
        command.arg("--fsync=off").args(self.settings).stderr(File::create(&log).unwrap());
        let process = self.process.insert(command.spawn().unwrap());
        until("PostgreSQL to start", || match process.try_wait().unwrap() {
            Some(_) => Some(false),
            None => fs::read_to_string(&log).unwrap().contains("is ready to accept").then_some(true),
        })
    }

    /// Every process ends where it is, and the next start recovers from the log.
    pub fn crash(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = kill_process(Pid::from_child(&process), Signal::QUIT);
            let _ = process.wait();
        }
    }

    pub fn start_again(&mut self) {
        until("PostgreSQL's port to be free again", || self.try_start());
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.crash();
    }
}
