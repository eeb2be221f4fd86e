//! PostgreSQL with the certificates of its own manual. We connect where psql does, except after a refused certificate.

use super::host;
use super::opening::connect;
use crate::machine::{Machine, Run};
use crate::network::openssl;
use crate::postgres::{self, Cluster, Database};
use crate::team::server::Certificates;

#[track_caller]
fn expect_as_psql(machine: &Machine, url: &str, should_connect: bool) {
    let psql = machine.program(postgres::program("psql")).args([url, "--no-psqlrc", "--command", "SELECT 1"]).run();
    assert_eq!(psql.code == Some(0), should_connect, "psql, for {url}: {psql:?}");
    let error = connect(&mut machine.command(&[]), url);
    let expected = if should_connect { "database_missing" } else { "database_unreachable" };
    assert_eq!(error["code"], expected, "{url}: {error}");
}

fn try_each_sslmode(make: fn(&Machine) -> Certificates, settings: &'static [&'static str]) {
    let machine = host();
    let cluster = Cluster::start_with(make(&machine), settings);
    let ours = format!("&sslrootcert={}", cluster.ca_file.display());
    let others = format!("&sslrootcert={}", machine.write("other-ca", make(&machine).authority).display());
    for (host, mode, roots, should_connect) in [
        ("localhost", "disable", "", false),
        ("localhost", "allow", "", true),
        ("localhost", "prefer", "", true),
        ("localhost", "require", "", true),
        ("localhost", "require", &*others, false),
        ("db.invalid", "verify-ca", &ours, true),
        ("localhost", "verify-ca", &others, false),
        ("localhost", "verify-full", &ours, true),
        ("db.invalid", "verify-full", &ours, false),
        ("localhost", "verify-full", "", false),
    ] {
        let url = format!("{}?hostaddr=127.0.0.1&sslmode={mode}{roots}", cluster.url().replace("127.0.0.1", host));
        expect_as_psql(&machine, &url, should_connect);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_self_signed_certificate_is_judged_as_psql_does() {
    try_each_sslmode(openssl::self_signed, &[]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_certificate_signed_by_a_root_is_judged_as_psql_does_over_tls_1_2() {
    try_each_sslmode(openssl::signed_by_root, &["--ssl_max_protocol_version=TLSv1.2"]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_certificate_signed_by_an_intermediate_is_judged_as_psql_does() {
    try_each_sslmode(openssl::signed_by_intermediate, &[]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn only_prefer_falls_back_to_plain_and_a_socket_needs_no_tls() {
    let machine = host();
    let cluster = Cluster::start();
    let plain_only = format!("{}template1", cluster.url().strip_suffix("postgres").unwrap());
    expect_as_psql(&machine, &plain_only, true);
    machine.set("PGSSLMODE", "require");
    expect_as_psql(&machine, &plain_only, false);
    expect_as_psql(&machine, &format!("{plain_only}?sslmode=allow"), true);
    expect_as_psql(&machine, &Database::create().url, true);

    machine.set("PGSSLROOTCERT", machine.write("other-ca", Certificates::generate().authority));
    expect_as_psql(&machine, &cluster.url(), false);
    // psql would go on in plain text.
    let refused = connect(&mut machine.command(&[]), &format!("{plain_only}?sslmode=prefer"));
    assert_eq!(refused["code"], "database_unreachable", "{refused}");
}
