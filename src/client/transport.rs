//! How a server is reached: timeouts, proxies and TLS.

use std::sync::Arc;
use std::time::Duration;

use ureq::Proxy;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Connector, TcpConnector};

use super::overdue::Watching;
use crate::home::servers::TeamServer;

/// For forges and releases. A request to one of our own servers sets its own, from its `Deadline`.
const DEFAULT_SILENCE: Duration = Duration::from_secs(20);
/// Every page of a buffer is zeroed before the first request, however small that is.
const BUFFER_BYTES: usize = 16 * 1024;

/// It follows no redirect, so a credential goes to one server only.
pub fn connection(team: Option<&TeamServer>) -> ureq::Agent {
    let mut config = ureq::Agent::config_builder()
        .http_status_as_error(false)
        .proxy(team.filter(|team| !team.url.is_loopback()).and_then(|_| Proxy::try_from_env()))
        .max_redirects(0)
        .input_buffer_size(BUFFER_BYTES)
        .output_buffer_size(BUFFER_BYTES)
        .user_agent(concat!("aboard/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(Duration::from_secs(5)))
        .timeout_per_write(Some(DEFAULT_SILENCE))
        .timeout_per_read(Some(DEFAULT_SILENCE));
    // Reading the roots takes longer than a whole local command.
    if let Some(team) = team.filter(|team| team.url.is_https()) {
        config = config.tls_config(tls(team));
    }
    match team {
        Some(_) => config.build().into(),
        None => ureq::Agent::with_parts(
            config.build(),
            ().chain(TcpConnector::default()).chain(Watching),
            DefaultResolver::default(),
        ),
    }
}

fn tls(team: &TeamServer) -> TlsConfig {
    let found = match &team.ca_file {
        Some(file) if file.exists() => rustls_native_certs::load_certs_from_paths(Some(file), None),
        _ => rustls_native_certs::load_native_certs(),
    };
    let roots = found.certs.iter().map(|root| Certificate::from_der(root).to_owned()).collect();
    #[expect(deprecated, reason = "it lacks post-quantum key exchange, but needs only a C compiler to build")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder()
        .root_certs(RootCerts::Specific(Arc::new(roots)))
        .unversioned_rustls_crypto_provider(provider)
        .build()
}
