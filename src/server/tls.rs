//! The server's own certificate.

use std::path::Path;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{InconsistentKeys, ServerConfig};
use tokio_rustls::TlsAcceptor;

use crate::api::{Code, Error, Result};

const CERTIFICATE_HINT: &str = "Give --tls-cert a PEM file with the server's certificate first, then its issuers'.";
const KEY_HINT: &str =
    "Give --tls-key the certificate's key, as PEM with no passphrase: RSA of 2048 bits or more, ECDSA or Ed25519.";

pub fn acceptor(certificate_file: &Path, key_file: &Path) -> Result<TlsAcceptor> {
    let read = |path| std::fs::read(path).map_err(Error::file(path));
    // The parser's own complaint is left out, since it can quote a line of the key.
    let bad =
        |path: &Path, fault: &str, hint| Error::new(Code::TlsInvalid, format!("{} {fault}.", path.display()), hint);
    let chain = CertificateDer::pem_slice_iter(&read(certificate_file)?).collect::<Result<Vec<_>, _>>();
    let chain = chain.ok().filter(|chain| !chain.is_empty());
    let chain = chain.ok_or_else(|| bad(certificate_file, "holds no certificate", CERTIFICATE_HINT))?;
    let key = PrivateKeyDer::from_pem_slice(&read(key_file)?)
        .map_err(|_| bad(key_file, "holds no private key that can be read", KEY_HINT))?;

    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it builds with a C compiler alone")]
    let builder = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let builder = builder.with_safe_default_protocol_versions().map_err(Error::internal)?.with_no_client_auth();
    let mut config = builder.with_single_cert(chain, key).map_err(|cause| match cause {
        rustls::Error::InconsistentKeys(InconsistentKeys::KeyMismatch) => bad(
            key_file,
            &format!("is not the key of the first certificate in {}", certificate_file.display()),
            KEY_HINT,
        ),
        rustls::Error::InvalidCertificate(_) => bad(certificate_file, "holds a damaged certificate", CERTIFICATE_HINT),
        _ => bad(key_file, "holds a key of a kind or size that is not supported", KEY_HINT),
    })?;
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(TlsAcceptor::from(Arc::new(config)))
}
