//! The order in which a certificate is put to the named authorities, the system's, and the wider rules.

use std::sync::OnceLock;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

use super::homemade::{self, Chain};
use super::{Authorities, CertificateCheck, system_certificates};

#[derive(Debug)]
pub struct Verifier {
    check: CertificateCheck,
    authorities: Authorities,
    named_roots: RootCertStore,
    /// Read only when the named ones do not suffice, since that takes longer than most commands.
    system_roots: OnceLock<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

fn root_store(certificates: Vec<CertificateDer<'static>>) -> RootCertStore {
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    roots
}

impl Verifier {
    pub fn new(check: CertificateCheck, authorities: Authorities, algorithms: WebPkiSupportedAlgorithms) -> Verifier {
        // rustls takes any root for an authority, and ignores its dates. But people also name a server's own certificate.
        let issuers = authorities.named.iter().filter(|named| !homemade::is_unfit_as_root(named, UnixTime::now()));
        let named_roots = root_store(issuers.cloned().collect());
        Verifier { check, authorities, named_roots, system_roots: OnceLock::new(), algorithms }
    }

    fn verify_by_web_rules(
        &self,
        chain: &Chain,
        name: Option<&ServerName>,
        roots: &RootCertStore,
    ) -> Result<(), Error> {
        let parsed = ParsedCertificate::try_from(chain.certificate)?;
        verify_server_cert_signed_by_trust_anchor(&parsed, roots, chain.intermediates, chain.now, self.algorithms.all)?;
        name.map_or(Ok(()), |name| verify_server_name(&parsed, name))
    }

    fn verify(&self, chain: &Chain, name: Option<&ServerName>) -> Result<(), Error> {
        let Err(by_named) = self.verify_by_web_rules(chain, name, &self.named_roots) else { return Ok(()) };
        let Err(as_homemade) = chain.verify(name, &self.authorities.named, self.algorithms.all) else { return Ok(()) };
        let mut refusals = vec![as_homemade.into(), by_named];
        if self.authorities.includes_system {
            let roots = self.system_roots.get_or_init(|| root_store(system_certificates()));
            let Err(by_system) = self.verify_by_web_rules(chain, name, roots) else { return Ok(()) };
            refusals.push(by_system);
        }
        let telling = refusals.into_iter().find(|refusal| !is_of_unknown_issuer(refusal));
        Err(telling.unwrap_or(CertificateError::UnknownIssuer.into()))
    }
}

/// rustls refuses a home-made certificate for its form, as `Other`, before it looks for the issuer. And an authority
/// that only has the issuer's name gives a bad signature.
fn is_of_unknown_issuer(refusal: &Error) -> bool {
    use CertificateError::{BadSignature, Other, UnknownIssuer};
    matches!(refusal, Error::InvalidCertificate(UnknownIssuer | BadSignature | Other(_)))
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let chain = Chain { certificate, intermediates, now };
        match self.check {
            CertificateCheck::Nothing => {}
            CertificateCheck::Issuer => self.verify(&chain, None)?,
            CertificateCheck::IssuerAndName => self.verify(&chain, Some(name))?,
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if ParsedCertificate::try_from(certificate).is_ok() {
            return crypto::verify_tls12_signature(message, certificate, signed, &self.algorithms);
        }
        let of_scheme = self.algorithms.mapping.iter().find(|(scheme, _)| *scheme == signed.scheme);
        let (_, algorithms) = of_scheme.ok_or(CertificateError::BadSignature)?;
        homemade::verify_signature(certificate, algorithms, message, signed.signature())?;
        Ok(HandshakeSignatureValid::assertion())
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if ParsedCertificate::try_from(certificate).is_ok() {
            return crypto::verify_tls13_signature(message, certificate, signed, &self.algorithms);
        }
        let key = homemade::public_key(certificate)?;
        crypto::verify_tls13_signature_with_raw_key(message, &key, signed, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
