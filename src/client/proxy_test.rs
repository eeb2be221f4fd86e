//! The choice of a proxy, held against the real curl's where that is installed.

use std::net::TcpListener;
use std::process::{Command, Stdio};

use super::proxy::choose;
use crate::api::Code;
use crate::home::servers::Origin;

const HOST: &str = "board.corp.test";

/// The variables, with `{a}` and `{b}` for two proxies' addresses; the host; and which of them is connected to.
const CASES: &[(&str, &str, &str)] = &[
    ("", HOST, "direct"),
    ("HTTPS_PROXY=http://{a}", HOST, "a"),
    ("HTTPS_PROXY={a}", HOST, "a"),
    ("HTTPS_PROXY=HTTP://ann:p%40ss@{a}/", HOST, "a"),
    ("HTTP_PROXY=http://{a};http_proxy=http://{b}", HOST, "direct"),
    ("ALL_PROXY=socks5://{a}", HOST, "a"),
    ("ALL_PROXY=socks5://{a};HTTPS_PROXY=http://{b}", HOST, "b"),
    ("all_proxy=socks5h://{a};ALL_PROXY=http://{b}", HOST, "a"),
    ("https_proxy=http://{a};HTTPS_PROXY=http://{b}", HOST, "a"),
    ("https_proxy=;HTTPS_PROXY=http://{b}", HOST, "b"),
    ("HTTPS_PROXY={a};NO_PROXY=corp.test", HOST, "direct"),
    ("HTTPS_PROXY={a};NO_PROXY=.corp.test", HOST, "direct"),
    ("HTTPS_PROXY={a};NO_PROXY=.corp.test", "corp.test", "direct"),
    ("HTTPS_PROXY={a};NO_PROXY=CORP.Test.", HOST, "direct"),
    ("HTTPS_PROXY={a};NO_PROXY=other.test, corp.test ,", HOST, "direct"),
    ("HTTPS_PROXY={a};NO_PROXY=orp.test,board,,", HOST, "a"),
    ("HTTPS_PROXY={a};NO_PROXY=corp.test:443", HOST, "a"),
    ("HTTPS_PROXY={a};NO_PROXY=corp.test;no_proxy=other.test", HOST, "a"),
    ("ALL_PROXY=socks5://{a};no_proxy=*", HOST, "direct"),
    ("HTTPS_PROXY={a};NO_PROXY=*", "192.0.2.7", "direct"),
    ("HTTPS_PROXY={a};NO_PROXY=192.0.2.0/24", "192.0.2.7", "direct"),
    ("HTTPS_PROXY={a};NO_PROXY=192.0.2.70,2.7,192.0.3.0/24", "192.0.2.7", "a"),
    ("HTTPS_PROXY={a};NO_PROXY=2001:db8::7", "[2001:db8::7]", "direct"),
    ("HTTPS_PROXY=gopher://{a};ALL_PROXY={b}", HOST, "error"),
    ("HTTPS_PROXY=http://{a}x", HOST, "error"),
    ("HTTPS_PROXY=gopher://{a};NO_PROXY=corp.test", HOST, "direct"),
];

fn variables(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.split(';').filter_map(|variable| variable.split_once('='))
}

fn chosen(text: &str, host: &str) -> Result<Option<ureq::Proxy>, crate::api::Error> {
    let variable = |name: &str| variables(text).find(|it| it.0 == name && !it.1.is_empty()).map(|(_, value)| value);
    choose(&Origin::parse(host).unwrap(), variable)
}

/// Listeners on loopback, which stand for two proxies and for the host itself.
struct Listeners([(&'static str, TcpListener); 3]);

impl Listeners {
    fn port(&self, name: &str) -> u16 {
        self.0.iter().find(|it| it.0 == name).unwrap().1.local_addr().unwrap().port()
    }

    /// None if there is no curl.
    fn reached_by_curl(&self, text: &str, host: &str) -> Option<&'static str> {
        let mut curl = Command::new("/usr/bin/curl");
        curl.env_clear().envs(variables(text)).stderr(Stdio::null());
        curl.args(["--disable", "--globoff", "--max-time", "30", &format!("https://{host}/")]);
        let mut curl = curl.args(["--connect-to", &format!(":443:127.0.0.1:{}", self.port("direct"))]).spawn().ok()?;
        let mut reached = "error";
        while curl.try_wait().unwrap().is_none() {
            if let Some((name, _)) = self.0.iter().find(|(_, listener)| listener.accept().is_ok()) {
                reached = name;
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
        Some(reached)
    }
}

#[test]
fn the_proxy_is_the_one_that_curl_takes() {
    let listeners = Listeners(["a", "b", "direct"].map(|name| (name, TcpListener::bind("127.0.0.1:0").unwrap())));
    listeners.0.iter().for_each(|(_, listener)| listener.set_nonblocking(true).unwrap());
    for &(case, host, expected) in CASES {
        let address = |name| format!("127.0.0.1:{}", listeners.port(name));
        let text = case.replace("{a}", &address("a")).replace("{b}", &address("b"));
        let ours = match chosen(&text, host) {
            Ok(Some(proxy)) => ["a", "b"].into_iter().find(|name| listeners.port(name) == proxy.port()).unwrap(),
            Ok(None) => "direct",
            Err(_) => "error",
        };
        assert_eq!(ours, expected, "{case} for {host}");
        if let Some(curls) = listeners.reached_by_curl(&text, host) {
            assert_eq!(curls, expected, "curl, with {case} for {host}");
        }
    }
}

#[test]
fn unlike_curl_loopback_is_never_proxied_and_untidy_values_are_understood() {
    for host in ["http://localhost:7400", "https://127.0.0.2", "http://[::1]:7400"] {
        assert!(chosen("ALL_PROXY=proxy.test", host).unwrap().is_none(), "{host}");
    }
    for list in ["*.corp.test", "other.test corp.test", "other.test,*", "corp.test\r\n"] {
        assert!(chosen(&format!("ALL_PROXY=proxy.test;NO_PROXY={list}"), HOST).unwrap().is_none(), "{list}");
    }
    assert_eq!(chosen("HTTPS_PROXY= proxy.test:3128\r", HOST).unwrap().unwrap().port(), 3128);
}

#[test]
fn a_proxy_has_curls_default_port_and_its_password_is_never_shown() {
    let proxy = chosen("HTTPS_PROXY=ann:p%40ss@proxy.test", HOST).unwrap().unwrap();
    assert_eq!((proxy.host(), proxy.port(), proxy.password()), ("proxy.test", 1080, Some("p@ss")));
    assert_eq!(chosen("HTTPS_PROXY=https://proxy.test", HOST).unwrap().unwrap().port(), 443);
    for url in ["ftp://ann:hunter@proxy.test", "http://ann:hunter/2@proxy.test", "http://ann:hunter@", "ann:hunter"] {
        let error = chosen(&format!("ALL_PROXY={url}"), HOST).expect_err(url);
        assert_eq!((error.code, &*error.message), (Code::ProxyInvalid, "ALL_PROXY is not the URL of a proxy."));
    }
}
