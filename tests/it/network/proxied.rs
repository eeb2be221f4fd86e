//! Hosts that only a proxy can reach, since their names resolve nowhere else.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::login_error;
use super::proxy::Proxy;
use crate::delivery::session::{Session, numbers, say};
use crate::machine::{Machine, Run, until};
use crate::team::server::{Certificates, TeamServer};
use crate::work::forge::{Forge, TOKEN};

const BOARD: &str = "board.corp.test";
const FORGE: &str = "forge.corp.test";
const RECEIVER: &str = "hooks.corp.test";

/// Its certificate serves for the forge's and the receiver's names too.
fn trusted_server(machine: &Machine) -> TeamServer {
    let certificates = Certificates::for_hosts(&[BOARD, FORGE, RECEIVER]);
    let server = TeamServer::start_as(machine, BOARD, Some(&certificates), &[]);
    machine.set("SSL_CERT_FILE", server.ca_file.as_ref().unwrap());
    server
}

#[test]
fn commands_the_stream_forges_and_receivers_all_go_through_the_proxy() {
    for (variable, scheme) in [("HTTPS_PROXY", "http"), ("all_proxy", "socks5h")] {
        let machine = Machine::new();
        let server = trusted_server(&machine);
        let proxy = Proxy::start();
        let outranked = Proxy::start();
        machine.set(variable, proxy.url(scheme));
        machine.set("ALL_PROXY", outranked.url("socks5h"));
        machine.set("HTTP_PROXY", outranked.url("http"));
        machine.set("NO_PROXY", "localhost, other.test");
        assert_eq!(login_error(&machine, &server), json!(null));
        machine.ok(&["board", "new", "general"]);

        let session = Session::open(&machine, "first");
        session.command(&["join", "--board", "general"]).ok();
        let waiter = session.stop();
        let sent = say(&machine, &["--me", "--to", "claude", "Through the tunnel"]);
        assert_eq!(numbers(&session.woken(waiter).0), [sent]);

        // The team server plays both, and so refuses the name by which it is called. That answer has come over TLS.
        let forge = server.url.replace(BOARD, FORGE);
        machine.ok(&["forge", "add", &forge]);
        machine.ok(&["task", "new", "Retry payments", "--me"]);
        let linked = machine.ok(&["task", "link", "T-1", &format!("{forge}/shop/pay"), "--me"]);
        assert_eq!(linked["task"]["evidence"][0]["problem"], "The token may not read this.");
        machine.ok(&["notify", "add", &format!("{}/hook", server.url.replace(BOARD, RECEIVER))]);
        let tested = machine.run(&["notify", "test"]);
        assert!(format!("{tested:?}").contains("It answers 403"), "{tested:?}");
        assert!([BOARD, FORGE, RECEIVER].iter().all(|host| proxy.hosts().contains(&host.to_string())));
        assert_eq!(outranked.hosts(), [""; 0]);
    }
}

#[test]
fn loopback_is_never_reached_through_a_proxy() {
    let machine = Machine::new();
    let proxy = Proxy::start();
    for variable in ["http_proxy", "https_proxy", "all_proxy"] {
        machine.set(variable, proxy.url("http"));
    }
    machine.seat(&["ann"]);
    let server = TeamServer::start_tls(&machine);
    machine.set("SSL_CERT_FILE", server.ca_file.as_ref().unwrap());
    assert_eq!(login_error(&machine, &server), json!(null));
    assert_eq!(proxy.hosts(), [""; 0]);
}

#[test]
fn a_proxy_that_refuses_or_is_misspelt_or_down_is_named_as_the_cause() {
    let machine = Machine::new();
    let server = trusted_server(&machine);
    let proxy = Proxy::start();
    let refuses = format!("The proxy at {} refuses", proxy.address);
    for (url, code, words) in [
        (proxy.url("http").replace("open", "shut"), "proxy_refused", format!("{refuses}: it answered 407")),
        (proxy.url("socks5h").replace("open", "shut"), "proxy_refused", refuses),
        (proxy.url("htp"), "proxy_invalid", "HTTPS_PROXY is not".to_owned()),
    ] {
        machine.set("HTTPS_PROXY", &url);
        let error = login_error(&machine, &server);
        assert!(error["code"] == code && error["message"].as_str().unwrap().starts_with(&words), "{url}: {error}");
    }

    machine.set("HTTPS_PROXY", proxy.url("http"));
    assert_eq!(login_error(&machine, &server), json!(null));
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let doctor = machine.command(&["doctor"]).env("HTTPS_PROXY", closed.to_string()).run().stdout;
    assert!(doctor.contains(&format!("The proxy at {closed} made no connection")), "{doctor}");
}

#[test]
fn the_login_service_keeps_the_proxy_and_the_authorities_in_a_private_file() {
    let machine = Machine::new();
    machine.set("https_proxy", "http://ann:sesame@proxy.test:3128");
    machine.set("NO_PROXY", "corp.test");
    machine.set("SSL_CERT_FILE", "team.pem");
    machine.set("SSL_CERT_DIR", "/etc/team:roots");
    machine.ok(&["device", "service", "on"]);
    let folder = if cfg!(target_os = "macos") { "Library/LaunchAgents" } else { ".config/systemd/user" };
    let mut entries = machine.home.join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let file = entries.find(|path| path.is_file()).unwrap();
    let service = fs::read_to_string(&file).unwrap().replace("</key><string>", "=");
    let project = machine.project.display();
    for kept in [
        "https_proxy=http://ann:sesame@proxy.test:3128",
        "NO_PROXY=corp.test",
        &format!("SSL_CERT_FILE={project}/team.pem"),
        &format!("SSL_CERT_DIR=/etc/team:{project}/roots"),
    ] {
        assert!(service.contains(kept), "{kept}: {service}");
    }
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_gateway_that_got_no_answer_is_asked_again() {
    let machine = Machine::new();
    let gateway = Forge::start();
    let fail_with = |status| gateway.reply("/v1/me", status, &[], json!("<html>Web server is down</html>"));
    fail_with(502);
    let finished = std::thread::scope(|scope| {
        let login = scope.spawn(|| machine.command(&["login", &gateway.url]).run_with_input(TOKEN));
        for status in [520, 521, 522, 523, 524, 530, 526] {
            fail_with(status);
            until(&format!("a request that gets {status}"), || gateway.log().iter().any(|(_, got)| *got == status));
        }
        login.join().unwrap()
    });
    assert!(finished.stderr.contains("The server answered 526"), "{finished:?}");
    assert_eq!(gateway.log().iter().filter(|(_, status)| *status == 526).count(), 1);
}
