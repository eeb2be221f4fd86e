//! What the wider rules must still refuse. The commands' tests have the certificates that `openssl` makes.

use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, GeneralSubtree, IsCa,
    KeyPair, KeyUsagePurpose, NameConstraints, SanType, date_time_ymd,
};
use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::{ServerName, UnixTime};

use super::verifier::Verifier;
use super::{Authorities, CertificateCheck, provider, system_certificates};

type Issued = CertifiedIssuer<'static, KeyPair>;

const HOST: &str = "board.corp.test";

/// An authority's certificate with only a Common Name, which rustls alone takes from no server.
fn issue(name: &str, issuer: Option<&Issued>, change: fn(&mut CertificateParams)) -> Issued {
    let mut params = CertificateParams::default();
    params.distinguished_name.push(DnType::CommonName, name);
    params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    change(&mut params);
    let key = KeyPair::generate().unwrap();
    match issuer {
        Some(issuer) => CertifiedIssuer::signed_by(params, key, issuer).unwrap(),
        None => CertifiedIssuer::self_signed(params, key).unwrap(),
    }
}

fn unchanged(_: &mut CertificateParams) {}

fn expire(params: &mut CertificateParams) {
    params.not_after = date_time_ymd(2001, 1, 1);
}

fn verdict(chain: &[&Issued], trusted: &Issued) -> String {
    let authorities = Authorities { named: vec![trusted.der().clone()], includes_system: false };
    let verifier =
        Verifier::new(CertificateCheck::IssuerAndName, authorities, provider().signature_verification_algorithms);
    let chain: Vec<_> = chain.iter().map(|issued| issued.der().clone()).collect();
    let host = ServerName::try_from(HOST).unwrap();
    match verifier.verify_server_cert(&chain[0], &chain[1..], &host, &[], UnixTime::now()) {
        Ok(_) => "accepted".to_owned(),
        Err(rustls::Error::InvalidCertificate(why)) => format!("{why:?}").split("Context").next().unwrap().to_owned(),
        Err(other) => panic!("{other}"),
    }
}

#[test]
fn a_self_signed_certificate_is_trusted_only_as_itself_for_its_host_and_time() {
    let own = issue(HOST, None, unchanged);
    assert_eq!(verdict(&[&own], &own), "accepted");
    assert_eq!(verdict(&[&issue(HOST, None, unchanged), &own], &own), "UnknownIssuer");
    let name_another = |params: &mut CertificateParams| {
        params.subject_alt_names = vec![SanType::DnsName("other.test".try_into().unwrap())];
    };
    for (certificate, expected) in [
        (issue("*.CORP.test", None, unchanged), "accepted"),
        (issue("*.test", None, unchanged), "NotValidForName"),
        (issue("corp.test", None, unchanged), "NotValidForName"),
        (issue(HOST, None, name_another), "NotValidForName"),
        (
            issue(HOST, None, |it| it.subject_alt_names = vec![SanType::IpAddress([10, 1, 1, 1].into())]),
            "NotValidForName",
        ),
        (issue(HOST, None, expire), "Expired"),
        (issue(HOST, None, |it| it.not_before = date_time_ymd(3001, 1, 1)), "NotValidYet"),
        (issue(HOST, None, |it| it.extended_key_usages = vec![ExtendedKeyUsagePurpose::ClientAuth]), "InvalidPurpose"),
    ] {
        assert_eq!(verdict(&[&certificate], &certificate), expected);
    }
}

#[test]
fn every_issuer_of_a_home_made_certificate_must_be_an_authority_that_may_issue_it() {
    let limit_names = |params: &mut CertificateParams| {
        let permitted_subtrees = vec![GeneralSubtree::DnsName("other.test".into())];
        params.name_constraints = Some(NameConstraints { permitted_subtrees, excluded_subtrees: Vec::new() });
    };
    type Change = fn(&mut CertificateParams);
    let cases: [(Change, Change, &str); 9] = [
        (unchanged, unchanged, "accepted"),
        (unchanged, |it| it.is_ca = IsCa::NoCa, "UnknownIssuer"),
        (unchanged, |it| it.is_ca = IsCa::ExplicitNoCa, "UnknownIssuer"),
        (unchanged, |it| it.key_usages = vec![KeyUsagePurpose::DigitalSignature], "UnknownIssuer"),
        (unchanged, expire, "Expired"),
        (unchanged, limit_names, "UnhandledCriticalExtension"),
        (limit_names, unchanged, "UnhandledCriticalExtension"),
        (|it| it.is_ca = IsCa::Ca(BasicConstraints::Constrained(0)), unchanged, "UnknownIssuer"),
        (|it| it.is_ca = IsCa::ExplicitNoCa, unchanged, "UnknownIssuer"),
    ];
    for (number, (change_root, change_intermediate, expected)) in cases.into_iter().enumerate() {
        let root = issue("root", None, change_root);
        let intermediate = issue("intermediate", Some(&root), change_intermediate);
        let server = issue(HOST, Some(&intermediate), unchanged);
        assert_eq!(verdict(&[&server, &intermediate], &root), expected, "case {number}");
        assert_eq!(verdict(&[&server, &intermediate, &root], &issue("root", None, unchanged)), "UnknownIssuer");
    }
}

#[test]
fn a_named_certificate_vouches_for_an_ordinary_one_only_as_an_authority_that_is_in_date() {
    let ordinary = |params: &mut CertificateParams| {
        params.is_ca = IsCa::ExplicitNoCa;
        params.subject_alt_names = vec![SanType::DnsName(HOST.try_into().unwrap())];
    };
    type Change = fn(&mut CertificateParams);
    let cases: [(Change, &str); 4] = [
        (unchanged, "accepted"),
        (|it| it.is_ca = IsCa::ExplicitNoCa, "UnknownIssuer"),
        (|it| it.is_ca = IsCa::NoCa, "UnknownIssuer"),
        (expire, "Expired"),
    ];
    for (change, expected) in cases {
        let named = issue("other.test", None, change);
        assert_eq!(verdict(&[&issue(HOST, Some(&named), ordinary)], &named), expected);
    }
    let own = issue(HOST, None, ordinary);
    assert_eq!(verdict(&[&own], &own), "accepted");
}

/// The library reads the variable from the process, so the test runs itself again with that set.
#[test]
fn the_systems_authorities_are_found_whatever_ssl_cert_file_names() {
    const NAME: &str = "tls::verifier_test::the_systems_authorities_are_found_whatever_ssl_cert_file_names";
    if std::env::var_os("SSL_CERT_FILE").is_some_and(|file| file == "/dev/null") {
        return assert!(system_certificates().len() > 10);
    }
    let mut again = std::process::Command::new(std::env::current_exe().unwrap());
    let output = again.args(["--exact", NAME]).env_clear().env("SSL_CERT_FILE", "/dev/null").output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
}
