//! A team's server: in the foreground, under one public URL, with its own TLS or behind a proxy.

use std::io::ErrorKind;
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use ipnet::IpNet;

use super::peer::Proxies;
use super::public_url::PublicUrl;
use super::upkeep::Upkeep;
use super::{App, local, storage, tls};
use crate::api::{Code, Error, Result};
use crate::home::instance_lock::InstanceLock;
use crate::home::{self, Env, files};
use crate::model::Name;
use crate::service::key::KEY_PREFIX;
use crate::service::{self, Settings};
use crate::store;

pub struct Options {
    pub listen: SocketAddr,
    pub public_url: String,
    pub data: PathBuf,
    /// The URL of a PostgreSQL database.
    pub database: Option<String>,
    /// Needed only for the first start.
    pub admin: Option<Name>,
    /// Give the admin a key, although this is not the first start.
    pub new_admin_key: bool,
    /// The files of the certificate chain and of its key.
    pub tls: Option<(PathBuf, PathBuf)>,
    pub trusted_proxies: Vec<IpNet>,
}

/// Returns once it has been told to stop and has finished what it was doing.
pub fn run(options: Options, env: &Env) -> Result<()> {
    let url = PublicUrl::parse(&options.public_url)?;
    if options.tls.is_some() && !url.is_https() {
        let message = "The server is given a certificate, but its public URL is plain HTTP.";
        return Err(Error::new(Code::PublicUrlInvalid, message, "Start the URL with https://"));
    }
    let tls = options.tls.map(|(certificate, key)| tls::acceptor(&certificate, &key)).transpose()?;
    let posts_per_minute = local::posts_per_minute(env)?;
    let database = storage::locate(&options.data, options.database.as_deref(), env)?;
    let listener = listen(options.listen)?;
    let address = listener.local_addr().map_err(Error::internal)?;
    let upkeep = Arc::new(Mutex::new(TeamUpkeep::take_folder(&options.data)?));

    start_log();
    let settings = Settings { host: url.authority().to_owned(), url: Some(url.to_string()), posts_per_minute };
    let app = App::open(&database, settings, vec![url.host().to_owned()], Proxies(options.trusted_proxies))?;
    make_admin(&app, options.admin, options.new_admin_key, options.data.join("admin-key"))?;
    let has_tls = tls.is_some();
    if !has_tls && !address.ip().is_loopback() {
        tracing::warn!(%address, "this port has no TLS: let nothing but the proxy reach it");
    }
    app.serve(listener, tls, &upkeep, |_| {
        tracing::info!(version = home::VERSION, %address, %url, %database, tls = has_tls, "listening");
        Ok(())
    })?;
    tracing::info!("stopped");
    Ok(())
}

fn listen(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).map_err(|cause| {
        let cannot = |hint| Error::new(Code::CannotListen, format!("Cannot listen on {address}: {cause}."), hint);
        match cause.kind() {
            ErrorKind::AddrInUse => Error {
                hint: "Stop that program, or give --listen another port.".into(),
                ..Error::port_in_use(address)
            },
            ErrorKind::PermissionDenied => cannot("Use a port above 1023, or grant CAP_NET_BIND_SERVICE."),
            _ => cannot("Give --listen an address of this machine, or 0.0.0.0:PORT for all of them."),
        }
    })
}

struct TeamUpkeep {
    data: PathBuf,
    lock: InstanceLock,
}

impl TeamUpkeep {
    /// The local server locks the same file, so neither opens the other's database while it runs.
    fn take_folder(data: &Path) -> Result<TeamUpkeep> {
        let lock = InstanceLock::take(&data.join("server.lock"))?.ok_or_else(|| in_use(data))?;
        Ok(TeamUpkeep { data: data.to_owned(), lock })
    }
}

impl Upkeep for TeamUpkeep {
    fn lock(&mut self) -> &mut InstanceLock {
        &mut self.lock
    }

    /// A team's boards are wanted for as long as their server is left running, even if the whole folder is deleted.
    fn confirm_lock(&mut self) -> Result<()> {
        self.lock.confirm(|_| true).map_err(|_| in_use(&self.data))
    }
}

fn in_use(data: &Path) -> Error {
    let message = format!("Another aboard server is using {}.", data.display());
    Error::new(Code::DataInUse, message, "Stop that server, or give this one a --data folder of its own.")
}

fn start_log() {
    let lines = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
    // A full disk or a closed pipe loses a line of the log, and must not stop the server.
    lines.log_internal_errors(false).with_writer(std::io::stderr).init();
    // Half a server is worse than none: its supervisor starts another from what is on disk.
    std::panic::set_hook(Box::new(|panic| {
        tracing::error!("{panic}");
        std::process::abort();
    }));
}

fn make_admin(app: &App, handle: Option<Name>, is_key_asked_for: bool, key_file: PathBuf) -> Result<()> {
    app.store.write_and_wait(move |tx| {
        let is_first_start = store::founding::claim(tx)?;
        if !is_first_start && !is_key_asked_for {
            return Ok(());
        }
        let message = "This is the server's first start, and it has no admin yet.";
        let handle = store::person::founder(tx)?.map(|admin| admin.handle).or(handle);
        let handle = handle.ok_or_else(|| Error::new(Code::Usage, message, "Add --admin YOUR_HANDLE"))?;
        let key = format!("{KEY_PREFIX}{}", hex::encode(home::random::<24>()));
        service::key::give_founder_key(tx, &handle, &Name::fixed("admin"), &key, home::now())?;
        // Before the commit, so that no crash leaves an admin whose key nobody has.
        files::write(&key_file, format!("{key}\n").as_bytes())?;
        tracing::info!(file = %key_file.display(), admin = %handle, "wrote an admin's key");
        Ok(())
    })
}
