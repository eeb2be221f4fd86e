//! The server of one person's machine: on loopback, started on demand.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex};

use super::App;
use super::peer::Proxies;
use super::upkeep::Upkeep;
use crate::api::{Code, Error, Result};
use crate::home::credentials::local;
use crate::home::instance_lock::{InstanceLock, LockLost};
use crate::home::running::{BackgroundProcess, report_start};
use crate::home::{self, Env, Home};
use crate::model::Name;
use crate::service::key::KEY_PREFIX;
use crate::service::{self, Settings};

const DEFAULT_POSTS_PER_MINUTE: u32 = 600;

pub fn run(home: &Home, env: &Env) -> Result<()> {
    // The port comes first: clients send credentials to it as soon as the lock file says that it is ours.
    let listener = listen(home, env)?;
    let address = listener.local_addr().map_err(Error::internal)?;
    let Some(lock) = BackgroundProcess::Server.take_lock(home)? else {
        report_start(Ok(()));
        return Ok(());
    };
    let settings = Settings { host: "localhost".into(), url: None, posts_per_minute: posts_per_minute(env)? };
    let hosts = ["127.0.0.1", "localhost", "[::1]"].map(String::from).into();
    let app = App::open(&super::storage::locate(&home.data, None, env)?, settings, hosts, Proxies::default())?;
    let key = ensure_key(&app, home, env)?;
    let kept_address = home.local_address_file().exists().then_some(address);
    let upkeep = Arc::new(Mutex::new(LocalUpkeep { home: home.clone(), env: env.clone(), lock, key, kept_address }));
    app.serve(listener, None, &upkeep, |upkeep| {
        upkeep.lock.announce(env, address.to_string())?;
        tracing::info!("aboard {} listens on {address}", home::VERSION);
        report_start(Ok(()));
        Ok(())
    })
}

struct LocalUpkeep {
    home: Home,
    env: Env,
    lock: InstanceLock,
    /// The person's key, as it was when it was last found to be valid.
    key: String,
    /// The address, if a file keeps it for the next start.
    kept_address: Option<SocketAddr>,
}

impl Upkeep for LocalUpkeep {
    fn lock(&mut self) -> &mut InstanceLock {
        &mut self.lock
    }

    fn confirm_lock(&mut self) -> Result<()> {
        let is_wanted = |lock: &InstanceLock| !lock.is_folder_deleted() || self.home.has_credentials();
        self.lock.confirm(is_wanted).map_err(|lost| match lost {
            LockLost::TakenOver => Error::new(Code::DataInUse, "Another server has taken over.", "aboard status"),
            LockLost::Unwanted => Error::new(Code::DatabaseMissing, "This server's home was deleted.", "aboard up"),
        })
    }

    fn put_own_files_back(&mut self, app: &App, is_database_new: bool) -> Result<()> {
        match self.home.key(&local())? {
            None => self.home.save_key(&local(), &self.key)?,
            Some(key) if key != self.key => self.key = ensure_key(app, &self.home, &self.env)?,
            Some(_) => {}
        }
        if is_database_new {
            self.key = ensure_key(app, &self.home, &self.env)?;
        }
        match self.kept_address {
            Some(address) if !self.home.local_address_file().exists() => self.home.save_local_address(address),
            _ => Ok(()),
        }
    }
}

pub(super) fn posts_per_minute(env: &Env) -> Result<u32> {
    env.var("ABOARD_POSTS_PER_MINUTE").map_or(Ok(DEFAULT_POSTS_PER_MINUTE), |text| {
        let message = format!("ABOARD_POSTS_PER_MINUTE is {text:?}, which is not a whole number.");
        text.trim()
            .parse()
            .map_err(|_| Error::new(Code::InvalidRequest, message, "Set it to a number, or to 0 for no limit."))
    })
}

fn listen(home: &Home, env: &Env) -> Result<TcpListener> {
    let settled = home.local_address(env)?;
    let address = settled.unwrap_or(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)));
    let listener = TcpListener::bind(address).map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => Error::port_in_use(address),
        _ => Error::new(
            Code::ServerUnreachable,
            format!("Cannot listen on {address}: {cause}."),
            "Check ABOARD_LOCAL_ADDR.",
        ),
    })?;
    if settled.is_none() {
        home.save_local_address(listener.local_addr().map_err(Error::internal)?)?;
    }
    Ok(listener)
}

/// Whoever can read this machine's files owns its server, so a key that is missing or stale is replaced.
fn ensure_key(app: &App, home: &Home, env: &Env) -> Result<String> {
    let is_valid = |key: &String| app.store.read(|tx| service::access::authenticate(tx, key, home::now())).is_ok();
    if let Some(key) = home.key(&local())?.filter(is_valid) {
        return Ok(key);
    }
    let login = env.var("USER").or(env.var("LOGNAME")).and_then(Name::slug).filter(|name| &**name != "all");
    let key = format!("{KEY_PREFIX}{}", hex::encode(home::random::<24>()));
    home.save_key(&local(), &key)?;
    let secret = key.clone();
    app.store.write_and_wait(move |tx| {
        service::key::give_founder_key(tx, &login.unwrap_or(Name::fixed("me")), &local(), &secret, home::now())
    })?;
    Ok(key)
}
