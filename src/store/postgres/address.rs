//! Where a PostgreSQL database is. The URL may hold a password, so no part of it goes into an error.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use postgres::config::{Host, SslMode};
use postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::errors;
use super::tls::{self, CertificateCheck};
use crate::api::{Code, Error, Result};

/// How long a connection that has gone silent is taken to be alive.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Address {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Address {
    /// `password` and `default_roots`, a file of trusted certificates, stand in for what the URL leaves out.
    pub fn parse(url: &str, password: Option<&str>, default_roots: Option<&Path>) -> Result<Address> {
        let url = url.trim();
        let has_scheme = url.starts_with("postgres://") || url.starts_with("postgresql://");
        // A second @ is a password's, and the rest of that password would be taken for the host.
        if !has_scheme || url.matches('@').count() > 1 {
            return Err(malformed());
        }
        let (url, tls_options) = TlsOptions::take_from(url);
        let (mode, check) = tls_options.mode_and_check()?;
        let mut config: Config = url.parse().map_err(|_| malformed())?;
        if config.get_hosts().is_empty() {
            return Err(malformed());
        }
        config.ssl_mode(mode);
        fill_in_defaults(&mut config, password);
        let tls = tls::connector(check, tls_options.roots_file().or(default_roots))?;
        Ok(Address { config, tls })
    }

    pub(super) fn connect(&self) -> Result<Client> {
        self.config.connect(self.tls.clone()).map_err(|cause| errors::unreachable(&cause))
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

/// The options that we read ourselves, since the library knows neither the modes that verify nor `sslrootcert`.
#[derive(Default)]
struct TlsOptions<'a> {
    sslmode: Option<&'a str>,
    sslrootcert: Option<PathBuf>,
}

impl<'a> TlsOptions<'a> {
    /// Gives the URL without these options, and the options.
    fn take_from(url: &'a str) -> (String, TlsOptions<'a>) {
        // A question mark before the @ is part of the password.
        let (credentials, rest) = url.split_at(url.find('@').unwrap_or(0));
        let (host_and_path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut options = TlsOptions::default();
        let mut other_options = Vec::new();
        for option in query.split('&').filter(|option| !option.is_empty()) {
            match option.split_once('=') {
                Some(("sslmode", mode)) => options.sslmode = Some(mode),
                Some(("sslrootcert", path)) => {
                    let path = percent_decode_str(path).decode_utf8_lossy();
                    options.sslrootcert = Some(PathBuf::from(&*path));
                }
                _ => other_options.push(option),
            }
        }
        (format!("{credentials}{host_and_path}?{}", other_options.join("&")), options)
    }

    fn asks_for_system_roots(&self) -> bool {
        self.sslrootcert.as_deref() == Some(Path::new("system"))
    }

    fn roots_file(&self) -> Option<&Path> {
        if self.asks_for_system_roots() { None } else { self.sslrootcert.as_deref() }
    }

    fn mode_and_check(&self) -> Result<(SslMode, CertificateCheck)> {
        let check_if_roots_given =
            if self.sslrootcert.is_some() { CertificateCheck::Issuer } else { CertificateCheck::Nothing };
        let asked = match self.sslmode.unwrap_or("prefer") {
            "disable" => (SslMode::Disable, CertificateCheck::Nothing),
            "allow" | "prefer" => (SslMode::Prefer, check_if_roots_given),
            "require" => (SslMode::Require, check_if_roots_given),
            "verify-ca" => (SslMode::Require, CertificateCheck::Issuer),
            "verify-full" => (SslMode::Require, CertificateCheck::IssuerAndName),
            _ => {
                let hint = "Use disable, prefer, require, verify-ca or verify-full.";
                return Err(Error::new(Code::DatabaseUrlInvalid, "The database's URL has an unknown sslmode.", hint));
            }
        };
        // Anyone can get a certificate from a public authority, so only the name makes those worth checking.
        if self.asks_for_system_roots() {
            return Ok((SslMode::Require, CertificateCheck::IssuerAndName));
        }
        Ok(asked)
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
