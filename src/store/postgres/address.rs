//! Where a PostgreSQL database is. The URL may hold a password, so no part of it goes into an error.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use postgres::config::{Host, SslMode};
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls::{self, Check};
use crate::api::{Code, Error, Result};

/// How long a link that has gone silent is taken to be alive.
const SILENCE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Address {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Address {
    /// `password` and `roots` stand in for what the URL leaves out.
    pub fn parse(url: &str, password: Option<&str>, roots: Option<&Path>) -> Result<Address> {
        let url = url.trim();
        // A second @ is a password's, and the rest of that password would be taken for the host.
        if !["postgres://", "postgresql://"].iter().any(|scheme| url.starts_with(scheme))
            || url.matches('@').count() > 1
        {
            return Err(malformed());
        }
        // The library knows neither the modes that verify nor `sslrootcert`.
        let (start, end) = url.split_at(url.find('@').unwrap_or(0));
        let (place, query) = end.split_once('?').unwrap_or((end, ""));
        let mut options: Vec<&str> = query.split('&').filter(|option| !option.is_empty()).collect();
        let mut take = |name: &str| options.extract_if(.., |option| option.starts_with(name)).last()?.get(name.len()..);
        let (mode, own_roots) = (take("sslmode="), take("sslrootcert="));
        let own_roots =
            own_roots.map(|path| PathBuf::from(&*percent_encoding::percent_decode_str(path).decode_utf8_lossy()));
        let unless_rooted = if own_roots.is_some() { Check::Issuer } else { Check::Nothing };
        let (mode, check) = match mode.unwrap_or("prefer") {
            "disable" => (SslMode::Disable, Check::Nothing),
            "allow" | "prefer" => (SslMode::Prefer, unless_rooted),
            "require" => (SslMode::Require, unless_rooted),
            "verify-ca" => (SslMode::Require, Check::Issuer),
            "verify-full" => (SslMode::Require, Check::IssuerAndName),
            _ => {
                let hint = "Use disable, prefer, require, verify-ca or verify-full.";
                return Err(Error::new(Code::DatabaseUrlInvalid, "The database's URL has an unknown sslmode.", hint));
            }
        };
        let mut config: Config = format!("{start}{place}?{}", options.join("&")).parse().map_err(|_| malformed())?;
        if config.get_hosts().is_empty() {
            return Err(malformed());
        }
        config.keepalives_idle(SILENCE / 3).keepalives_interval(SILENCE / 3).keepalives_retries(2);
        config.connect_timeout(config.get_connect_timeout().copied().unwrap_or(SILENCE / 3));
        config.tcp_user_timeout(config.get_tcp_user_timeout().copied().unwrap_or(SILENCE));
        if config.get_application_name().is_none() {
            config.application_name("aboard");
        }
        if let Some(password) = password.filter(|_| config.get_password().is_none()) {
            config.password(password);
        }
        // Anyone can get a certificate from a public authority, so only the name makes those worth checking.
        let is_system = own_roots.as_deref() == Some(Path::new("system"));
        let (mode, check) = if is_system { (SslMode::Require, Check::IssuerAndName) } else { (mode, check) };
        config.ssl_mode(mode);
        let tls = tls::connector(check, own_roots.as_deref().filter(|_| !is_system).or(roots))?;
        Ok(Address { config, tls })
    }

    pub(super) fn connect(&self) -> Result<Client> {
        self.config.connect(self.tls.clone()).map_err(|cause| super::connection::unreachable(&cause))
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
        let address =
            Address::parse("postgres://u:hun?t%40er@db/team?sslmode=require&port=1", Some("other"), None).unwrap();
        assert_eq!(address.config.get_password(), Some(&b"hun?t@er"[..]));
        assert_eq!(address.config.get_ssl_mode(), SslMode::Require);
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
            let error = Address::parse(url, None, None).err().expect(url);
            assert_eq!(error.code, Code::DatabaseUrlInvalid, "{url}");
            assert!(!format!("{error:?}").contains("hunter"), "{error:?}");
        }
    }
}
