//! How a host is reached: the timeouts, and the steps of a connection.

use std::fmt;
use std::time::Duration;

use ureq::config::ConfigBuilder;
use ureq::http::Request;
use ureq::middleware::MiddlewareNext;
use ureq::typestate::AgentScope;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{Connector, TcpConnector};
use ureq::{Agent, SendBody};

use super::overdue::Watching;
use super::proxy::{self, Tunnelling};
use super::secure::Securing;
use crate::api::Error;
use crate::home::servers::TeamServer;
use crate::home::{Env, network};

/// For forges and releases. A request to one of our own servers sets its own, from its `Deadline`.
const DEFAULT_SILENCE: Duration = Duration::from_secs(20);
/// Every page of a buffer is zeroed before the first request, however small that is.
const BUFFER_BYTES: usize = 16 * 1024;

/// What kept a request from being sent, where we can say more than the library: a proxy, or a certificate.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub error: Error,
    /// Sending the request again at once will not help.
    pub is_lasting: bool,
}

impl Obstacle {
    pub fn behind(cause: &ureq::Error) -> Option<Obstacle> {
        match cause {
            ureq::Error::Other(inner) => inner.downcast_ref().cloned(),
            _ => None,
        }
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.error.message)
    }
}

impl std::error::Error for Obstacle {}

impl From<Obstacle> for ureq::Error {
    fn from(obstacle: Obstacle) -> ureq::Error {
        ureq::Error::Other(Box::new(obstacle))
    }
}

/// It follows no redirect, so a credential goes to one server only.
fn direct_config() -> ConfigBuilder<AgentScope> {
    Agent::config_builder()
        .http_status_as_error(false)
        .proxy(None)
        .max_redirects(0)
        .input_buffer_size(BUFFER_BYTES)
        .output_buffer_size(BUFFER_BYTES)
        .user_agent(concat!("aboard/", env!("CARGO_PKG_VERSION")))
        .timeout_connect(Some(Duration::from_secs(5)))
        .timeout_per_write(Some(DEFAULT_SILENCE))
        .timeout_per_read(Some(DEFAULT_SILENCE))
}

pub fn local_connection() -> Agent {
    let steps = ().chain(TcpConnector::default()).chain(Watching);
    Agent::with_parts(direct_config().build(), steps, DefaultResolver::default())
}

/// For requests to one host, through the proxy that the environment has for it.
pub fn connection(host: &TeamServer, env: &Env) -> Agent {
    let config = match proxy::choose(&host.url, |name| env.var(name)) {
        Ok(proxy) => direct_config().proxy(proxy),
        // Going round a proxy that was asked for would be worse than failing.
        Err(error) => direct_config().middleware(move |_: Request<SendBody>, _: MiddlewareNext| {
            Err(Obstacle { error: error.clone(), is_lasting: true }.into())
        }),
    };
    let mut authorities = network::certificate_folders(env);
    authorities.extend(host.ca_file.clone());
    authorities.extend(network::certificate_file(env));
    authorities.dedup();
    let steps = ().chain(Tunnelling).chain(TcpConnector::default()).chain(Securing::trusting(authorities));
    Agent::with_parts(config.build(), steps, DefaultResolver::default())
}
