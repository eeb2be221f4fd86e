//! Which proxy a host is reached through, as curl would choose it, and what is said when that proxy fails.
//!
//! hyper-util matches `NO_PROXY`, and ureq reads a proxy's URL and speaks to it. Neither reads the variables: both put
//! them in another order than curl, and both go direct when one is malformed.

use std::io::ErrorKind;

use hyper_util::client::proxy::matcher::Matcher;
use ureq::http::Uri;
use ureq::unversioned::transport::{ConnectProxyConnector, ConnectionDetails, Connector, SocksConnector, Transport};
use ureq::{Proxy, ProxyProtocol};

use super::Obstacle;
use crate::api::{Code, Error, Result};
use crate::home::network::{NO_PROXY_VARIABLES, PROXY_VARIABLES};
use crate::home::servers::Origin;

/// curl's, for every kind of proxy but one that is itself reached over TLS.
const DEFAULT_PORT: u16 = 1080;

/// None if the host is reached directly. `variable` gives the value of an environment variable.
pub fn choose<'a>(host: &Origin, variable: impl Fn(&str) -> Option<&'a str>) -> Result<Option<Proxy>> {
    let Some((name, url)) = PROXY_VARIABLES.iter().find_map(|name| Some((name, variable(name)?))) else {
        return Ok(None);
    };
    if host.is_loopback() || NO_PROXY_VARIABLES.into_iter().find_map(&variable).is_some_and(|list| lists(list, host)) {
        return Ok(None);
    }
    // The value is not shown, since it may hold a password.
    parse(url.trim()).map(Some).map_err(|_| {
        let hint = "Write it as http://HOST:PORT or socks5h://HOST:PORT, with any USER:PASSWORD@ percent-encoded.";
        Error::new(Code::ProxyInvalid, format!("{name} is not the URL of a proxy."), hint)
    })
}

fn lists(no_proxy: &str, host: &Origin) -> bool {
    let entries = no_proxy.split(',').flat_map(str::split_whitespace);
    // The matcher knows neither `*.example.com` nor a final dot, and its `*` leaves addresses out.
    let entries: Vec<&str> = entries.map(|entry| entry.trim_start_matches("*.").trim_end_matches('.')).collect();
    if entries.contains(&"*") {
        return true;
    }
    let matcher = Matcher::builder().all("any-proxy").no(entries.join(",")).build();
    host.to_string().parse::<Uri>().is_ok_and(|uri| matcher.intercept(&uri).is_none())
}

fn parse(url: &str) -> Result<Proxy, ureq::Error> {
    let url = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
    // With one of these in a password, its start would be taken for the host, and be shown in errors.
    let credentials = url.split_once("://").and_then(|(_, rest)| rest.rsplit_once('@'));
    if credentials.is_some_and(|(credentials, _)| credentials.contains(['/', '?', '#'])) {
        return Err(ureq::Error::InvalidProxyUrl);
    }
    let proxy = Proxy::new(&url)?;
    let host_and_port = proxy.uri().authority().and_then(|authority| authority.as_str().rsplit('@').next());
    let names_port = host_and_port != Some(proxy.host());
    if proxy.host().is_empty() || (names_port && proxy.uri().port().is_none()) {
        return Err(ureq::Error::InvalidProxyUrl);
    }
    if names_port || proxy.protocol() == ProxyProtocol::Https {
        return Ok(proxy);
    }
    let mut with_port = Proxy::builder(proxy.protocol()).host(proxy.host()).port(DEFAULT_PORT);
    if let Some(username) = proxy.username() {
        with_port = with_port.username(username).password(proxy.password().unwrap_or_default());
    }
    with_port.build()
}

/// The first step of a connection, which opens a tunnel if there is a proxy.
#[derive(Debug)]
pub struct Tunnelling;

impl Connector for Tunnelling {
    type Out = Box<dyn Transport>;

    fn connect(&self, details: &ConnectionDetails, _: Option<()>) -> Result<Option<Self::Out>, ureq::Error> {
        let Some(proxy) = details.config.proxy() else { return Ok(None) };
        let either_kind = ().chain(SocksConnector::default()).chain(ConnectProxyConnector::default());
        match either_kind.connect(details, None) {
            Ok(tunnel) => Ok(tunnel.map(Transport::boxed)),
            Err(cause) => Err(blame(proxy, cause)),
        }
    }
}

/// Says that it was the proxy that failed, and not the host behind it.
fn blame(proxy: &Proxy, cause: ureq::Error) -> ureq::Error {
    let (why, is_refusal) = match &cause {
        // A timeout has its own rule for trying again, and the system's own denial is a sandbox's.
        ureq::Error::Timeout(_) => return cause,
        ureq::Error::Io(io) if io.kind() == ErrorKind::PermissionDenied && io.raw_os_error().is_some() => return cause,
        ureq::Error::Io(io) => (io.to_string(), is_socks_refusal(io)),
        ureq::Error::ConnectProxyFailed(reason) => match status_in(reason) {
            Some(status) => (format!("it answered {status}"), status < 500),
            None => (reason.clone(), false),
        },
        _ => match Obstacle::behind(&cause) {
            Some(Obstacle { error, is_lasting }) => {
                let message =
                    format!("The proxy at {}:{} is not trusted. {}", proxy.host(), proxy.port(), error.message);
                return Obstacle { error: Error { message, ..error }, is_lasting }.into();
            }
            None => (cause.to_string(), false),
        },
    };
    let address = format!("{}:{}", proxy.host(), proxy.port());
    let error = if is_refusal {
        let hint =
            "Check the USER:PASSWORD@ in HTTPS_PROXY or ALL_PROXY, have the host allowed, or add it to NO_PROXY.";
        Error::new(Code::ProxyRefused, format!("The proxy at {address} refuses: {why}."), hint)
    } else {
        let hint = "Check HTTPS_PROXY, ALL_PROXY and NO_PROXY. See: aboard doctor";
        Error::new(Code::ServerUnreachable, format!("The proxy at {address} made no connection: {why}."), hint)
    };
    Obstacle { error, is_lasting: is_refusal }.into()
}

/// ureq gives the status of an answer to CONNECT only in words: "proxy server responded 407/407".
fn status_in(reason: &str) -> Option<u16> {
    reason.rsplit('/').next()?.parse().ok()
}

fn is_socks_refusal(cause: &std::io::Error) -> bool {
    let words = cause.to_string();
    cause.kind() == ErrorKind::PermissionDenied || words.contains("auth method") || words.contains("not allowed")
}
