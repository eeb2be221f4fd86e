//! A team server with a certificate that `openssl` made.

use super::{login_error, openssl};
use crate::machine::{Machine, Run};
use crate::team::server::{Certificates, TeamServer};

#[test]
#[ignore = "needs OpenSSL"]
fn a_home_made_certificate_is_trusted_once_it_is_named_and_each_refusal_has_its_own_hint() {
    for make in [openssl::self_signed, openssl::signed_by_root] {
        let machine = Machine::on_sqlite();
        let certificates = make(&machine);
        let server = TeamServer::start_as(&machine, "localhost", Some(&certificates), &[]);
        let refusal = |server: &TeamServer, words: &str| {
            let error = login_error(&machine, server);
            assert_eq!(error["code"], "certificate_refused", "{error}");
            assert!(error["hint"].as_str().unwrap().contains(words), "{error}");
        };
        refusal(&server, "name that PEM file in SSL_CERT_FILE");
        machine.set("SSL_CERT_FILE", "misspelt.pem");
        refusal(&server, "No PEM certificate can be read from");
        machine.set("SSL_CERT_FILE", machine.write("other.pem", Certificates::generate().authority));
        refusal(&server, "other.pem holds neither it nor its authority");

        let saved_on_windows = format!("\u{feff}{}", certificates.authority.replace('\n', "\r\n"));
        machine.write(machine.project.join("team.pem"), saved_on_windows);
        machine.set("SSL_CERT_FILE", "team.pem");
        refusal(&TeamServer::start_as(&machine, "127.0.0.1", Some(&certificates), &[]), "the name that is in");
        assert!(login_error(&machine, &server).is_null());
        machine.command(&["board", "new", "general"]).env_remove("SSL_CERT_FILE").current_dir(&machine.home).ok();
    }
}
