//! Whether a connection is encrypted, and how far PostgreSQL's certificate is checked: as libpq does for each `sslmode`.

use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::address::Defaults;
use crate::api::{Code, Error, Result};
use crate::tls::{self, Authorities, CertificateCheck};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encryption {
    Never,
    /// Only if a plain connection is turned away.
    IfNeeded,
    /// Unless an encrypted connection is not offered, or is turned away.
    IfPossible,
    Always,
}

/// The options that we read ourselves, since the library knows neither the modes that verify nor `sslrootcert`.
pub struct TlsOptions<'a> {
    sslmode: Option<&'a str>,
    sslrootcert: Option<PathBuf>,
}

impl<'a> TlsOptions<'a> {
    /// Gives the URL without these options, and the options.
    pub fn take_from(url: &'a str, defaults: &Defaults<'a>) -> (String, TlsOptions<'a>) {
        // A question mark before the @ is part of the password.
        let (credentials, rest) = url.split_at(url.find('@').unwrap_or(0));
        let (host_and_path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut options =
            TlsOptions { sslmode: defaults.sslmode, sslrootcert: defaults.sslrootcert.map(PathBuf::from) };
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

    pub fn roots_file(&self) -> Option<&Path> {
        if self.asks_for_system_roots() { None } else { self.sslrootcert.as_deref() }
    }

    pub fn encryption_and_check(&self) -> Result<(Encryption, CertificateCheck)> {
        let check_if_roots_given =
            if self.sslrootcert.is_some() { CertificateCheck::Issuer } else { CertificateCheck::Nothing };
        let asked = match &*self.sslmode.unwrap_or("prefer").trim().to_ascii_lowercase() {
            "disable" => (Encryption::Never, CertificateCheck::Nothing),
            "allow" => (Encryption::IfNeeded, check_if_roots_given),
            "prefer" => (Encryption::IfPossible, check_if_roots_given),
            "require" => (Encryption::Always, check_if_roots_given),
            "verify-ca" => (Encryption::Always, CertificateCheck::Issuer),
            "verify-full" => (Encryption::Always, CertificateCheck::IssuerAndName),
            _ => {
                let message = "The database's URL, or PGSSLMODE, has an unknown sslmode.";
                let hint = "Use disable, allow, prefer, require, verify-ca or verify-full.";
                return Err(Error::new(Code::DatabaseUrlInvalid, message, hint));
            }
        };
        if self.asks_for_system_roots() {
            return Ok((Encryption::Always, CertificateCheck::IssuerAndName));
        }
        Ok(asked)
    }
}

/// Without a file of roots, the system's are trusted.
pub fn connector(check: CertificateCheck, roots_file: Option<&Path>) -> Result<MakeRustlsConnect> {
    // Anyone can get a certificate from a public authority, so only the name makes those worth checking.
    let is_public = check == CertificateCheck::Issuer && roots_file.is_none();
    let check = if is_public { CertificateCheck::IssuerAndName } else { check };
    let mut authorities = Authorities { named: Vec::new(), includes_system: roots_file.is_none() };
    if let Some(file) = roots_file.filter(|_| check != CertificateCheck::Nothing) {
        authorities.named = tls::read_certificates(file);
        if authorities.named.is_empty() {
            let message =
                format!("No certificate to check the database's against can be read from {}.", file.display());
            return Err(Error::new(Code::FileError, message, "Name a PEM file with sslrootcert or SSL_CERT_FILE."));
        }
    }
    let mut config = tls::client_config(check, authorities).map_err(Error::internal)?;
    config.alpn_protocols = vec![b"postgresql".to_vec()];
    Ok(MakeRustlsConnect::new(config))
}
