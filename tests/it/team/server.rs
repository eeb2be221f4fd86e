//! `aboard serve --team` on loopback, with `alex` as its admin.

use std::fs::{self, File};
use std::io::Write;
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;
use tempfile::TempDir;

use crate::board::http::Api;
use crate::machine::{Machine, until};
use crate::postgres::Database;

pub struct TeamServer {
    /// The public URL, which is also where it listens.
    pub url: String,
    pub address: SocketAddr,
    pub data: PathBuf,
    /// With TLS, the authority that signed its certificate: what a client names in `SSL_CERT_FILE`.
    pub ca_file: Option<PathBuf>,
    command: Command,
    process: Child,
    pub database: Option<Database>,
    folder: TempDir,
}

/// A scratch authority, and a certificate of its signing for loopback. All are PEM.
pub struct Certificates {
    pub authority: String,
    pub certificate: String,
    pub key: String,
}

impl Certificates {
    pub fn generate() -> Certificates {
        Certificates::for_hosts(&["127.0.0.1", "localhost"])
    }

    pub fn for_hosts(hosts: &[&str]) -> Certificates {
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        params.distinguished_name.push(DnType::CommonName, "Scratch authority");
        let authority = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let params = CertificateParams::new(hosts.iter().map(|host| host.to_string()).collect::<Vec<_>>()).unwrap();
        let certificate = params.signed_by(&key, &authority).unwrap();
        Certificates { authority: authority.pem(), certificate: certificate.pem(), key: key.serialize_pem() }
    }
}

impl TeamServer {
    /// It has the machine's variables, and a folder of its own.
    pub fn start(machine: &Machine) -> TeamServer {
        TeamServer::start_with(machine, false, &[])
    }

    pub fn start_tls(machine: &Machine) -> TeamServer {
        TeamServer::start_with(machine, true, &[])
    }

    pub fn start_with(machine: &Machine, has_tls: bool, more_arguments: &[&str]) -> TeamServer {
        TeamServer::start_as(machine, "127.0.0.1", has_tls.then(Certificates::generate).as_ref(), more_arguments)
    }

    /// Its public URL names `host`, though it listens on loopback.
    pub fn start_as(machine: &Machine, host: &str, tls: Option<&Certificates>, more_arguments: &[&str]) -> TeamServer {
        // Another test may take the port between our finding it free and the server's binding it.
        until("a port that stays free", || {
            let mut server = TeamServer::spawn(machine, host, tls, more_arguments);
            server.wait_until_listening().then_some(server)
        })
    }

    fn spawn(machine: &Machine, host: &str, tls: Option<&Certificates>, more_arguments: &[&str]) -> TeamServer {
        let folder = TempDir::with_prefix("aboard-team-").unwrap();
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
        let url = format!("{}://{host}:{}", if tls.is_some() { "https" } else { "http" }, address.port());
        let data = folder.path().join("data");
        let database = (!more_arguments.contains(&"--database")).then(Database::if_there_is_postgres).flatten();
        if let Some(database) = &database {
            database.assign_to(&data);
        }
        let mut command = machine.command(&["serve", "--team", "--admin", "alex", "--public-url", &url]);
        command.arg("--listen").arg(address.to_string()).arg("--data").arg(&data).args(more_arguments);
        // With another home, it is not among the machine's processes, and outlives the machine if need be.
        command.env("HOME", folder.path()).env_remove("ABOARD_HOME").current_dir(folder.path()).stdout(Stdio::null());
        let ca_file = tls.map(|Certificates { authority, certificate, key }| {
            for (name, pem) in [("ca.pem", authority), ("cert.pem", certificate), ("key.pem", key)] {
                fs::write(folder.path().join(name), pem).unwrap();
            }
            command.args(["--tls-cert", "cert.pem", "--tls-key", "key.pem"]);
            folder.path().join("ca.pem")
        });
        let process = command.stderr(File::create(folder.path().join("log")).unwrap()).spawn().unwrap();
        TeamServer { url, address, data, ca_file, command, process, database, folder }
    }

    /// False if the port was taken.
    fn wait_until_listening(&mut self) -> bool {
        until("the team server to listen", || {
            let is_running = self.is_running();
            let log = self.log();
            assert!(is_running || log.contains("port_in_use"), "the team server ended: {log}");
            (!is_running || log.contains(r#""message":"listening""#)).then_some(is_running)
        })
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    pub fn is_running(&mut self) -> bool {
        self.process.try_wait().unwrap().is_none()
    }

    pub fn admin_key(&self) -> String {
        fs::read_to_string(self.data.join("admin-key")).unwrap().trim().to_owned()
    }

    /// A caller with no credential.
    pub fn api(&self) -> Api {
        let api = Api::at(&self.url);
        match &self.ca_file {
            Some(file) => api.trusting(&fs::read(file).unwrap()),
            None => api,
        }
    }

    pub fn admin(&self) -> Api {
        self.api().bearing(&self.admin_key())
    }

    /// A new person's key. They are on no board.
    pub fn add_person(&self, handle: &str) -> String {
        let link = self.admin().ok("POST", "/v1/links", json!({}))["link"].take();
        let invite = link.as_str().unwrap().rsplit('/').next();
        let redeemed = self.api().ok("POST", "/v1/people", json!({"invite": invite, "handle": handle}));
        redeemed["key"]["secret"].as_str().unwrap().to_owned()
    }

    fn sqlite(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.data.join("aboard.db")).unwrap()
    }

    /// Changes its database behind its back, as days of use would.
    pub fn run_sql(&self, sql: &str) {
        match &self.database {
            Some(database) => database.client().batch_execute(sql).unwrap(),
            None => self.sqlite().execute_batch(sql).unwrap(),
        }
    }

    pub fn count_rows(&self, table: &str) -> i64 {
        let sql = format!("SELECT COUNT(*) FROM {table}");
        match &self.database {
            Some(database) => database.client().query_one(&sql, &[]).unwrap().get(0),
            None => self.sqlite().query_row(&sql, [], |row| row.get(0)).unwrap(),
        }
    }

    /// Holds its whole database as a restore does, until what this gives is dropped.
    pub fn hold_database(&self) -> Box<dyn Send> {
        let Some(database) = &self.database else {
            let connection = self.sqlite();
            connection.execute_batch("BEGIN IMMEDIATE").unwrap();
            return Box::new(connection);
        };
        let mut client = database.client();
        client.batch_execute("BEGIN; SELECT pg_advisory_xact_lock(1633841764)").unwrap();
        Box::new(client)
    }

    /// A connection on which this much of a request has been sent, and nothing read.
    pub fn send_head(&self, key: &str, request: &str, more_headers: &str) -> TcpStream {
        let mut socket = TcpStream::connect(self.address).unwrap();
        let head =
            format!("{request} HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer {key}\r\n{more_headers}\r\n");
        socket.write_all(head.as_bytes()).unwrap();
        socket
    }

    /// All that it has logged since it last started.
    pub fn log(&self) -> String {
        fs::read_to_string(self.folder.path().join("log")).unwrap()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.process), signal).unwrap();
    }

    pub fn wait(&mut self) -> ExitStatus {
        until("the team server to end", || self.process.try_wait().unwrap())
    }

    /// Stops it with SIGTERM, as a supervisor would.
    pub fn stop(&mut self) -> ExitStatus {
        self.signal(Signal::TERM);
        self.wait()
    }

    /// Ends it at once, as a crash would.
    pub fn kill(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }

    /// Kills it if it is running, and starts it with the same port, data and certificate.
    pub fn restart(&mut self) {
        self.kill();
        until("the team server's port to be free again", || {
            self.process = self.command.stderr(File::create(self.folder.path().join("log")).unwrap()).spawn().unwrap();
            self.wait_until_listening()
        });
    }
}

impl Drop for TeamServer {
    fn drop(&mut self) {
        self.kill();
    }
}
