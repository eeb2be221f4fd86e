//! The server's own certificate.

use std::path::Path;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio_rustls::TlsAcceptor;

use crate::api::{Code, Error, Result};
use crate::tls;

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

    let provider = tls::provider();
    let key = provider.key_provider.load_private_key(key);
    let key = key.map_err(|_| bad(key_file, "holds a key of a kind or size that is not supported", KEY_HINT))?;
    // rustls would compare the two itself, but cannot read the version 1 certificates that `openssl x509` makes.
    let certified = tls::public_key(&chain[0]);
    let certified = certified.map_err(|_| bad(certificate_file, "holds a damaged certificate", CERTIFICATE_HINT))?;
    if key.public_key().is_some_and(|own| own != certified) {
        let fault = format!("is not the key of the first certificate in {}", certificate_file.display());
        return Err(bad(key_file, &fault, KEY_HINT));
    }

    let builder = ServerConfig::builder_with_provider(provider);
    let builder = builder.with_safe_default_protocol_versions().map_err(Error::internal)?.with_no_client_auth();
    let mut config = builder.with_cert_resolver(Arc::new(SingleCertAndKey::from(CertifiedKey::new(chain, key))));
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(TlsAcceptor::from(Arc::new(config)))
}
