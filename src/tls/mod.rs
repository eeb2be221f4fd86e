//! Checking the certificate of whatever we connect to: a team's server, a forge, a receiver, a proxy or PostgreSQL.
//!
//! People test their set-up with curl and psql, so what those accept should be accepted here. rustls decides first. It
//! holds certificates to the rules of the public web, which those that `openssl` makes by default do not meet. So for
//! authorities that the person has named, and no others, `homemade` then applies OpenSSL's wider rules.

mod homemade;
mod verifier;
#[cfg(test)]
mod verifier_test;

use std::path::Path;
use std::sync::Arc;

use rustls::ClientConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

pub use self::homemade::public_key;
use self::verifier::Verifier;

/// Where macOS and the BSDs keep the system's authorities as one file.
const SYSTEM_BUNDLE: &str = "/etc/ssl/cert.pem";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CertificateCheck {
    Nothing,
    /// The certificate must come from a trusted authority.
    Issuer,
    /// It must also name the host.
    IssuerAndName,
}

/// Who is trusted to issue certificates.
#[derive(Debug)]
pub struct Authorities {
    /// From files that the person named. A self-signed certificate is its own authority.
    pub named: Vec<CertificateDer<'static>>,
    pub includes_system: bool,
}

pub fn provider() -> Arc<CryptoProvider> {
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds with a C compiler alone")]
    Arc::new(rustls::crypto::ring::default_provider())
}

pub fn client_config(check: CertificateCheck, authorities: Authorities) -> Result<ClientConfig, rustls::Error> {
    let provider = provider();
    let verifier = Verifier::new(check, authorities, provider.signature_verification_algorithms);
    let builder = ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions()?;
    Ok(builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth())
}

/// Those of a PEM file, or of a folder of such files. What cannot be read is left out.
pub fn read_certificates(path: &Path) -> Vec<CertificateDer<'static>> {
    if path.is_dir() {
        return rustls_native_certs::load_certs_from_paths(None, Some(path)).certs;
    }
    let bytes = std::fs::read(path).unwrap_or_default();
    let pem = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    CertificateDer::pem_slice_iter(pem).flatten().collect()
}

fn system_certificates() -> Vec<CertificateDer<'static>> {
    let is_redirected = ["SSL_CERT_FILE", "SSL_CERT_DIR"].iter().any(|name| std::env::var_os(name).is_some());
    if !is_redirected {
        return rustls_native_certs::load_native_certs().certs;
    }
    // With either variable set, the library reads only what that names.
    openssl_probe::candidate_cert_dirs().chain([Path::new(SYSTEM_BUNDLE)]).flat_map(read_certificates).collect()
}

/// Why a certificate was refused, if that is what ended a connection.
pub fn refusal(cause: &std::io::Error) -> Option<&rustls::CertificateError> {
    match cause.get_ref()?.downcast_ref()? {
        rustls::Error::InvalidCertificate(why) => Some(why),
        _ => None,
    }
}
