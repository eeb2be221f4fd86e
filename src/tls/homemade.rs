//! Certificates as `openssl` makes them by default, and as PostgreSQL's manual says to.
//!
//! rustls refuses three things in them: version 1, a server's certificate that is marked as an authority's, and a host
//! that is named only in the Common Name. Here those are allowed, and all else is checked as usual. A chain with a
//! restriction that is not checked here, such as a name constraint, is never accepted here.

use std::net::IpAddr;

use rustls::CertificateError;
use rustls::pki_types::{
    CertificateDer, ServerName, SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer, UnixTime,
};
use x509_cert::der::oid::db::{rfc4519, rfc5280};
use x509_cert::der::oid::{AssociatedOid, ObjectIdentifier};
use x509_cert::der::{Decode, Encode, EncodeValue};
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage, NameConstraints, SubjectAltName};
use x509_cert::spki::AlgorithmIdentifierOwned;
use x509_cert::{Certificate, Version};

type Algorithms<'a> = &'a [&'a dyn SignatureVerificationAlgorithm];
type Result<T, E = CertificateError> = std::result::Result<T, E>;

const MAX_INTERMEDIATES: usize = 6;
const CHECKED_EXTENSIONS: [ObjectIdentifier; 4] =
    [BasicConstraints::OID, KeyUsage::OID, ExtendedKeyUsage::OID, SubjectAltName::OID];

/// What a server has presented, and when.
pub struct Chain<'a> {
    pub certificate: &'a CertificateDer<'a>,
    pub intermediates: &'a [CertificateDer<'a>],
    pub now: UnixTime,
}

impl Chain<'_> {
    /// `UnknownIssuer` unless the certificate is one of `trusted`, or leads to one.
    pub fn verify(&self, name: Option<&ServerName>, trusted: &[CertificateDer], algorithms: Algorithms) -> Result<()> {
        let path = self.path_to(trusted, algorithms).ok_or(CertificateError::UnknownIssuer)?;
        for certificate in &path {
            check_dates(certificate, self.now)?;
            check_restrictions(certificate)?;
        }
        for (authorities_below, issuer) in path[1..].iter().enumerate() {
            let is_root = authorities_below + 2 == path.len();
            check_authority(issuer, authorities_below, is_root)?;
        }
        name.map_or(Ok(()), |name| check_host(&path[0], name))
    }

    /// The server's certificate, and after each the one that signed it, up to a trusted one.
    fn path_to(&self, trusted: &[CertificateDer], algorithms: Algorithms) -> Option<Vec<Certificate>> {
        let trusted: Vec<Certificate> = trusted.iter().flat_map(parse).collect();
        let offered: Vec<Certificate> = self.intermediates.iter().take(MAX_INTERMEDIATES).flat_map(parse).collect();
        let mut path = vec![parse(self.certificate).ok()?];
        loop {
            let last = path.last()?;
            if trusted.contains(last) {
                return Some(path);
            }
            let mut unused = trusted.iter().chain(&offered).filter(|candidate| !path.contains(candidate));
            let issuer = unused.find(|candidate| has_signed(candidate, last, algorithms))?;
            path.push(issuer.clone());
        }
    }
}

fn parse(certificate: &CertificateDer) -> Result<Certificate> {
    Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)
}

fn extension<'a, T: Decode<'a> + AssociatedOid>(certificate: &'a Certificate) -> Result<Option<T>> {
    let found = certificate.tbs_certificate.get().map_err(|_| CertificateError::BadEncoding)?;
    Ok(found.map(|(_is_critical, value)| value))
}

/// Whether a certificate is out of date, or no authority's. One that cannot be read here is left to rustls.
pub fn is_unfit_as_root(certificate: &CertificateDer, now: UnixTime) -> bool {
    parse(certificate).is_ok_and(|root| check_dates(&root, now).and(check_authority(&root, 0, true)).is_err())
}

/// Reads a certificate of any version.
pub fn public_key(certificate: &CertificateDer) -> Result<SubjectPublicKeyInfoDer<'static>> {
    let key = parse(certificate)?.tbs_certificate.subject_public_key_info;
    key.to_der().map(SubjectPublicKeyInfoDer::from).map_err(|_| CertificateError::BadEncoding)
}

/// Checks that the holder of a certificate has signed `message`, with one of `algorithms`.
pub fn verify_signature(
    holder: &CertificateDer,
    algorithms: Algorithms,
    message: &[u8],
    signature: &[u8],
) -> Result<()> {
    let holder = parse(holder)?;
    let is_valid = algorithms.iter().any(|algorithm| is_signature_of(&holder, *algorithm, message, signature));
    if is_valid { Ok(()) } else { Err(CertificateError::BadSignature) }
}

fn is_signature_of(
    holder: &Certificate,
    algorithm: &dyn SignatureVerificationAlgorithm,
    message: &[u8],
    signature: &[u8],
) -> bool {
    let key = &holder.tbs_certificate.subject_public_key_info;
    is_same_algorithm(&key.algorithm, &algorithm.public_key_alg_id())
        && algorithm.verify_signature(key.subject_public_key.raw_bytes(), message, signature).is_ok()
}

/// rustls gives an algorithm's identifier as DER with no tag or length.
fn is_same_algorithm(identifier: &AlgorithmIdentifierOwned, encoded: &[u8]) -> bool {
    let mut bytes = Vec::new();
    identifier.encode_value(&mut bytes).is_ok() && bytes == encoded
}

fn has_signed(issuer: &Certificate, certificate: &Certificate, algorithms: Algorithms) -> bool {
    if issuer.tbs_certificate.subject != certificate.tbs_certificate.issuer {
        return false;
    }
    let Ok(signed) = certificate.tbs_certificate.to_der() else { return false };
    algorithms
        .iter()
        .filter(|algorithm| is_same_algorithm(&certificate.tbs_certificate.signature, &algorithm.signature_alg_id()))
        .any(|algorithm| is_signature_of(issuer, *algorithm, &signed, certificate.signature.raw_bytes()))
}

fn check_dates(certificate: &Certificate, now: UnixTime) -> Result<()> {
    let validity = &certificate.tbs_certificate.validity;
    if now.as_secs() < validity.not_before.to_unix_duration().as_secs() {
        return Err(CertificateError::NotValidYet);
    }
    if now.as_secs() > validity.not_after.to_unix_duration().as_secs() {
        return Err(CertificateError::Expired);
    }
    Ok(())
}

fn check_restrictions(certificate: &Certificate) -> Result<()> {
    for extension in certificate.tbs_certificate.extensions.iter().flatten() {
        let must_be_obeyed = extension.critical || extension.extn_id == NameConstraints::OID;
        if must_be_obeyed && !CHECKED_EXTENSIONS.contains(&extension.extn_id) {
            return Err(CertificateError::UnhandledCriticalExtension);
        }
    }
    match extension(certificate)? {
        Some(ExtendedKeyUsage(purposes)) if !purposes.contains(&rfc5280::ID_KP_SERVER_AUTH) => {
            Err(CertificateError::InvalidPurpose)
        }
        _ => Ok(()),
    }
}

/// Without this, whoever holds one server's certificate could issue any other's.
fn check_authority(issuer: &Certificate, authorities_below: usize, is_root: bool) -> Result<()> {
    let signed = &issuer.tbs_certificate;
    let is_authority = match extension(issuer)? {
        Some(BasicConstraints { ca, path_len_constraint }) => {
            ca && path_len_constraint.is_none_or(|most| authorities_below <= most.into())
        }
        // Version 1 cannot say what it is for. Like OpenSSL, we take a trusted, self-signed one for an authority's.
        None => is_root && signed.version == Version::V1 && signed.subject == signed.issuer,
    };
    let may_sign = extension::<KeyUsage>(issuer)?.is_none_or(|usage| usage.key_cert_sign());
    if is_authority && may_sign { Ok(()) } else { Err(CertificateError::UnknownIssuer) }
}

fn check_host(certificate: &Certificate, host: &ServerName) -> Result<()> {
    let text = host.to_str();
    let address = text.parse::<IpAddr>().ok();
    let presented = hosts_named(certificate)?;
    let is_host =
        |name: &String| if address.is_some() { name.parse().ok() == address } else { matches_name(name, &text) };
    if presented.iter().any(is_host) {
        return Ok(());
    }
    Err(CertificateError::NotValidForNameContext { expected: host.to_owned(), presented })
}

/// The Common Name counts only if no alternative name is a host's or an address, as in curl.
fn hosts_named(certificate: &Certificate) -> Result<Vec<String>> {
    let as_text = |name: &GeneralName| match name {
        GeneralName::DnsName(name) => Some(name.to_string()),
        GeneralName::IpAddress(bytes) => {
            let v4 = <[u8; 4]>::try_from(bytes.as_bytes()).map(IpAddr::from);
            let v6 = <[u8; 16]>::try_from(bytes.as_bytes()).map(IpAddr::from);
            v4.or(v6).ok().map(|address| address.to_string())
        }
        _ => None,
    };
    let alternatives = extension(certificate)?.map_or_else(Vec::new, |SubjectAltName(names)| names);
    let alternatives: Vec<String> = alternatives.iter().filter_map(as_text).collect();
    if !alternatives.is_empty() {
        return Ok(alternatives);
    }
    let mut attributes = certificate.tbs_certificate.subject.0.iter().flat_map(|set| set.0.iter());
    let common_name = attributes.find(|attribute| attribute.oid == rfc4519::COMMON_NAME);
    Ok(common_name.iter().map(|name| String::from_utf8_lossy(name.value.value()).into_owned()).collect())
}

/// A leading `*` stands for one label.
fn matches_name(pattern: &str, host: &str) -> bool {
    match (pattern.strip_prefix("*."), host.split_once('.')) {
        (Some(domain), Some((_, hosts_domain))) => domain.contains('.') && domain.eq_ignore_ascii_case(hosts_domain),
        _ => pattern.eq_ignore_ascii_case(host),
    }
}
