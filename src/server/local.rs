//! The server of one person's machine: on loopback, started on demand.

use std::io::ErrorKind;
use std::net::{Ipv4Addr, SocketAddr, TcpListener};

use super::App;
use super::peer::Proxies;
use crate::api::{Code, Error, Result};
use crate::home::credentials::local;
use crate::home::running::{Part, report_start};
use crate::home::{self, Env, Home};
use crate::model::Name;
use crate::service::key::KEY_PREFIX;
use crate::service::{self, Settings};

const DEFAULT_POSTS_PER_MINUTE: u32 = 600;

pub fn run(home: &Home, env: &Env) -> Result<()> {
    // The port comes first: clients send credentials to it as soon as the tenure says that it is ours.
    let listener = listen(home, env)?;
    let address = listener.local_addr().map_err(Error::internal)?;
    let Some(mut tenure) = Part::Server.take_tenure(home)? else {
        report_start(Ok(()));
        return Ok(());
    };
    let settings = Settings { host: "localhost".into(), url: None, posts_per_minute: posts_per_minute(env)? };
    let hosts = ["127.0.0.1", "localhost", "[::1]"].map(String::from).into();
    let app = App::open(&super::storage::locate(&home.data, None, env)?, settings, hosts, Proxies::default())?;
    ensure_key(&app, home, env)?;
    app.serve(listener, None, || {
        tenure.announce(env, address.to_string())?;
        tracing::info!("aboard {} listens on {address}", home::VERSION);
        report_start(Ok(()));
        Ok(())
    })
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
        home.keep_local_address(listener.local_addr().map_err(Error::internal)?)?;
    }
    Ok(listener)
}

/// Whoever can read this machine's files owns its server, so a key that is missing or stale is replaced.
fn ensure_key(app: &App, home: &Home, env: &Env) -> Result<()> {
    let is_valid = |key: String| app.store.read(|tx| service::access::authenticate(tx, &key, home::now())).is_ok();
    if home.key(&local())?.is_some_and(is_valid) {
        return Ok(());
    }
    let login = env.var("USER").or(env.var("LOGNAME")).and_then(Name::slug).filter(|name| &**name != "all");
    let key = format!("{KEY_PREFIX}{}", hex::encode(home::random::<24>()));
    home.save_key(&local(), &key)?;
    app.store.write_and_wait(move |tx| {
        service::key::found(tx, &login.unwrap_or(Name::fixed("me")), &local(), &key, home::now())
    })
}
