//! Stands between a replica and PostgreSQL, to fail at an exact moment.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::{Arc, Mutex};

use tempfile::TempDir;

use crate::postgres::Database;

#[derive(Clone, Copy, PartialEq)]
pub enum Fault {
    /// The next COMMIT reaches the database, and its answer does not come back.
    LoseCommitsAnswer,
    /// From now on, no NOTIFY reaches the database.
    HoldNotifications,
}

pub struct Proxy {
    pub url: String,
    fault: Arc<Mutex<Option<Fault>>>,
    _folder: TempDir,
}

impl Proxy {
    pub fn before(database: &Database) -> Proxy {
        let folder = TempDir::with_prefix_in("aboard-proxy-", "/tmp").unwrap();
        let listener = UnixListener::bind(folder.path().join(".s.PGSQL.5432")).unwrap();
        let fault = Arc::<Mutex<Option<Fault>>>::default();
        let socket = database.socket();
        let url = format!("postgres://aboard@/{}?host={}", database.name, folder.path().display());
        let shared = fault.clone();
        std::thread::spawn(move || {
            for replica in listener.incoming().map_while(Result::ok) {
                let fault = shared.clone();
                let database = UnixStream::connect(&socket).unwrap();
                std::thread::spawn(move || relay(replica, database, &fault));
            }
        });
        Proxy { url, fault, _folder: folder }
    }

    pub fn cause(&self, fault: Fault) {
        *self.fault.lock().unwrap() = Some(fault);
    }

    pub fn is_spent(&self) -> bool {
        self.fault.lock().unwrap().is_none()
    }
}

fn relay(mut replica: UnixStream, mut database: UnixStream, fault: &Mutex<Option<Fault>>) -> io::Result<()> {
    let mut answers = database.try_clone()?;
    let mut back = replica.try_clone()?;
    std::thread::spawn(move || io::copy(&mut answers, &mut back));
    let mut buffer = vec![0; 1 << 16];
    let mut has_posted = false;
    while let count @ 1.. = replica.read(&mut buffer)? {
        let text = String::from_utf8_lossy(&buffer[..count]);
        let mut fault = fault.lock().unwrap();
        // The sweep commits too.
        has_posted |= text.contains("INSERT INTO messages");
        match *fault {
            Some(Fault::HoldNotifications) if text.contains("NOTIFY") => continue,
            Some(Fault::LoseCommitsAnswer) if has_posted && text.ends_with("COMMIT\0") => {
                *fault = None;
                replica.shutdown(Shutdown::Both)?;
            }
            _ => {}
        }
        drop(fault);
        database.write_all(&buffer[..count])?;
    }
    database.shutdown(Shutdown::Write)
}
