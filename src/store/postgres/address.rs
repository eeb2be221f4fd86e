//! Where a PostgreSQL database is. The URL may hold a password, so no part of it goes into an error.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use tokio_postgres::Config;
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::errors;
use super::session::Session;
use super::tls::{self, Encryption, TlsOptions};
use crate::api::{Code, Error, Result};
use crate::tls::CertificateCheck;

/// How long a connection that has gone silent is taken to be alive.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Address {
    config: Config,
    encryption: Encryption,
    tls: MakeRustlsConnect,
}

/// What stands in for the parts that a URL leaves out.
#[derive(Default)]
pub struct Defaults<'a> {
    pub password: Option<&'a str>,
    pub sslmode: Option<&'a str>,
    pub sslrootcert: Option<&'a str>,
    /// A file that is trusted in place of the system's authorities.
    pub system_roots: Option<&'a Path>,
}

impl Address {
    pub fn parse(url: &str, defaults: &Defaults) -> Result<Address> {
        let url = url.trim();
        let has_scheme = url.starts_with("postgres://") || url.starts_with("postgresql://");
        // A second @ is a password's, and the rest of that password would be taken for the host.
        if !has_scheme || url.matches('@').count() > 1 {
            return Err(malformed());
        }
        let (url, tls_options) = TlsOptions::take_from(url, defaults);
        let (mut encryption, mut check) = tls_options.encryption_and_check()?;
        let mut config: Config = url.parse().map_err(|_| malformed())?;
        if config.get_hosts().is_empty() {
            return Err(malformed());
        }
        // PostgreSQL offers no TLS on a Unix socket, so libpq ignores `sslmode` there.
        if config.get_hostaddrs().is_empty() && config.get_hosts().iter().all(|host| matches!(host, Host::Unix(_))) {
            encryption = Encryption::Never;
            check = CertificateCheck::Nothing;
        }
        fill_in_defaults(&mut config, defaults.password);
        let tls = tls::connector(check, tls_options.roots_file().or(defaults.system_roots))?;
        Ok(Address { config, encryption, tls })
    }

    /// Where both ways are tried and fail, the error is that of the encrypted one.
    pub(super) fn connect(&self) -> Result<Session> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::internal)?;
        let attempt = |mode| runtime.block_on(self.config.clone().ssl_mode(mode).connect(self.tls.clone()));
        let connected = match self.encryption {
            Encryption::Never => attempt(SslMode::Disable),
            Encryption::Always => attempt(SslMode::Require),
            Encryption::IfNeeded => match attempt(SslMode::Disable) {
                Err(cause) if errors::may_depend_on_encryption(&cause) => attempt(SslMode::Prefer),
                first => first,
            },
            Encryption::IfPossible => match attempt(SslMode::Prefer) {
                Err(cause) if errors::may_depend_on_encryption(&cause) => attempt(SslMode::Disable).map_err(|_| cause),
                first => first,
            },
        };
        let (client, socket) = connected.map_err(|cause| errors::unreachable(&cause))?;
        Ok(Session::new(runtime, client, socket))
    }
}

fn fill_in_defaults(config: &mut Config, password: Option<&str>) {
    // One idle spell and two unanswered probes add up to the whole timeout.
    let third = SILENCE_TIMEOUT / 3;
    config.keepalives_idle(third).keepalives_interval(third).keepalives_retries(2);
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(third);
    }
    if config.get_tcp_user_timeout().is_none() {
        config.tcp_user_timeout(SILENCE_TIMEOUT);
    }
    if config.get_application_name().is_none() {
        config.application_name("aboard");
    }
    if config.get_password().is_none()
        && let Some(password) = password
    {
        config.password(password);
    }
}

fn malformed() -> Error {
    let hint = "Write it as postgres://USER:PASSWORD@HOST:5432/DATABASE?sslmode=verify-full, with %40 for any other @.";
    Error::new(Code::DatabaseUrlInvalid, "The database's URL is malformed, or has an unknown option.", hint)
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.config.get_dbname().or(self.config.get_user()).unwrap_or_default();
        match &self.config.get_hosts()[0] {
            Host::Tcp(host) => write!(f, "the PostgreSQL database {name} on {host}"),
            Host::Unix(folder) => write!(f, "the PostgreSQL database {name} at {}", folder.display()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_password_is_read_whole_and_never_shown() {
        let defaults = Defaults { password: Some("other"), sslmode: Some("disable"), ..Defaults::default() };
        let address = Address::parse("postgres://u:hun?t%40er@db/team?sslmode=require&port=1", &defaults).unwrap();
        assert_eq!(address.config.get_password(), Some(&b"hun?t@er"[..]));
        assert_eq!(address.encryption, Encryption::Always);
        assert_eq!(address.to_string(), "the PostgreSQL database team on db");
        for url in [
            "mysql://u:hunter@db/team",
            "host=db password=hunter",
            "postgres://u:x@hunter@db/team",
            "postgres://u:hunter/team",
            "postgres://u:hunter@/team",
            "postgres://db/team?password=a&hunter=b",
            "postgres://db/team?sslmode=hunter",
        ] {
            let error = Address::parse(url, &Defaults::default()).err().expect(url);
            assert_eq!(error.code, Code::DatabaseUrlInvalid, "{url}");
            assert!(!format!("{error:?}").contains("hunter"), "{error:?}");
        }
    }
}
