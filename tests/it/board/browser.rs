//! The server's side of the board view. `ui/tests` drives the page itself.

use std::fs;
use std::io::Read;

use serde_json::{Value, json};

use super::http::{Api, MESSAGES};
use super::{board_with, say};
use crate::machine::{Machine, Run, until};
use crate::team::server::TeamServer;

const SESSION: &str = "/v1/browser/session";

struct Session {
    set_cookie: String,
    secret: String,
}

impl Session {
    fn start(api: &Api, body: Value) -> Session {
        let response = api.open("POST", SESSION, body.to_string().as_bytes());
        assert_eq!(response.status(), 200);
        let set_cookie = response.headers()["set-cookie"].to_str().unwrap().to_owned();
        let answer: Value = serde_json::from_reader(response.into_body().into_reader()).unwrap();
        Session { set_cookie, secret: answer["secret"].as_str().unwrap().to_owned() }
    }

    fn cookie(&self) -> &str {
        self.set_cookie.split(';').next().unwrap()
    }

    fn browser(&self, anonymous: &Api, origin: &str) -> Api {
        let cookies = format!("theirs=1; {}", self.cookie());
        anonymous.with("Cookie", &cookies).with("Aboard-Browser", &self.secret).with("Origin", origin)
    }
}

fn url(machine: &Machine) -> String {
    machine.ok(&["status"])["server"]["url"].as_str().unwrap().to_owned()
}

fn link(person: &Api) -> Value {
    json!({"code": person.ok("POST", "/v1/browser/links", Value::Null)["code"]})
}

#[test]
fn a_session_needs_its_cookie_its_secret_and_its_own_origin() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    let nobody = Api::anonymous(&machine);
    let url = url(&machine);
    let session = Session::start(&person, json!({}));
    let other = Session::start(&person, json!({}));
    let browser = session.browser(&nobody, &url);
    assert_eq!(browser.post(json!({"body": "Hello"}))["message"]["from"]["name"], "alex");
    let port = url.rsplit(':').next().unwrap();
    assert!(session.set_cookie.starts_with(&format!("aboard-{port}=")), "{}", session.set_cookie);
    assert!(session.set_cookie.contains("HttpOnly; SameSite=Strict"), "{}", session.set_cookie);

    let with_cookie = nobody.with("Cookie", session.cookie());
    let value = session.cookie().split('=').nth(1).unwrap();
    for half in [
        with_cookie.clone(),
        nobody.with("Aboard-Browser", &session.secret),
        browser.with("Aboard-Browser", &other.secret),
        nobody.bearing(value),
        nobody.bearing(&session.secret),
    ] {
        assert_eq!(half.refused("GET", "/v1/me", ""), "401 unauthorized");
    }
    for origin in ["http://127.0.0.1:1", "http://127.0.0.1", "null", &url.replace("http", "https")] {
        assert_eq!(browser.with("Origin", origin).refused("GET", "/v1/me", ""), "403 origin_not_allowed");
        assert_eq!(person.with("Origin", origin).refused("POST", SESSION, ""), "403 origin_not_allowed");
    }
    let with_no_origin = with_cookie.with("Aboard-Browser", &session.secret);
    assert_eq!(with_no_origin.get("/v1/me")["handle"], "alex");
    assert_eq!(with_no_origin.refused("POST", MESSAGES, r#"{"body":"Hello"}"#), "403 origin_not_allowed");
}

#[test]
fn a_link_signs_in_one_of_those_who_race_and_is_no_key() {
    let machine = board_with(&["ann"]);
    let link = link(&Api::person(&machine));
    let nobody = Api::anonymous(&machine);
    assert_eq!(nobody.bearing(link["code"].as_str().unwrap()).refused("GET", "/v1/me", ""), "401 unauthorized");
    let mut statuses = std::thread::scope(|scope| {
        let racers = [(); 6].map(|()| scope.spawn(|| nobody.send("POST", SESSION, link.to_string().as_bytes()).0));
        racers.map(|racer| racer.join().unwrap())
    });
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 404, 404, 404, 404, 404]);
}

#[test]
fn signing_out_or_revoking_its_key_ends_a_session_and_its_stream() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    let nobody = Api::anonymous(&machine);
    let url = url(&machine);
    let [first, by_key, by_link] = [(&person, json!({})), (&person, json!({})), (&nobody, link(&person))]
        .map(|(api, body)| Session::start(api, body).browser(&nobody, &url));
    let unused = link(&person);
    let streams = [&first, &by_key, &by_link].map(Api::stream);

    first.ok("DELETE", SESSION, Value::Null);
    assert_eq!(first.refused("GET", "/v1/me", ""), "401 unauthorized");
    assert_eq!(by_link.get("/v1/me")["handle"], "alex");

    machine.ok(&["keys", "revoke", "test"]);
    for browser in [by_key, by_link] {
        assert_eq!(browser.refused("GET", "/v1/me", ""), "401 unauthorized");
    }
    for stream in &streams {
        stream.rest();
    }
    assert_eq!(nobody.refused("POST", SESSION, unused.to_string()), "404 browser_link_invalid");
}

#[test]
fn a_session_lasts_no_longer_than_its_key_and_makes_no_credential() {
    let machine = board_with(&["ann"]);
    let nobody = Api::anonymous(&machine);
    let key = machine.ok(&["keys", "create", "brief", "--ttl", "1h"])["key"].take();
    let person = nobody.bearing(key["secret"].as_str().unwrap());
    assert_eq!(person.ok("POST", SESSION, json!({}))["expires_at"], key["expires_at"]);
    assert_eq!(nobody.ok("POST", SESSION, link(&person))["expires_at"], key["expires_at"]);

    let browser = Session::start(&person, json!({})).browser(&nobody, &url(&machine));
    for (method, path, body) in [
        ("POST", "/v1/keys", r#"{"name":"more"}"#),
        ("DELETE", "/v1/keys/brief", ""),
        ("POST", "/v1/browser/links", ""),
        ("POST", SESSION, ""),
        ("POST", "/v1/boards/general/agents", ""),
        ("POST", "/v1/boards/general/agents/ann/tokens", ""),
    ] {
        assert_eq!(browser.refused(method, path, body), "403 forbidden", "{path}");
    }
}

#[test]
fn over_https_the_cookie_is_for_that_host_alone() {
    let machine = Machine::new();
    let server = TeamServer::start_tls(&machine);
    let session = Session::start(&server.admin(), json!({}));
    assert!(session.set_cookie.starts_with("__Host-aboard") && session.set_cookie.contains("Secure"));
    session.browser(&server.api(), &server.url).ok("POST", "/v1/boards", json!({"name": "general"}));
}

#[test]
fn the_script_is_small_compressed_and_fetched_once() {
    let machine = board_with(&["ann"]);
    let nobody = Api::anonymous(&machine);
    let policy = nobody.open("GET", "/", b"").headers()["content-security-policy"].to_str().unwrap().to_owned();
    assert!(policy.starts_with("default-src 'none'; script-src 'self';") && !policy.contains("unsafe"), "{policy}");

    let fetch = |coding| {
        let response = nobody.with("Accept-Encoding", coding).open("GET", "/assets/app.js", b"");
        (response.headers().clone(), response.into_body().read_to_vec().unwrap())
    };
    let (headers, gzipped) = fetch("br, gzip");
    let (_, plain) = fetch("gzip;q=0");
    let mut unpacked = Vec::new();
    assert_eq!(headers["content-encoding"], "gzip");
    assert!(gzipped.len() < 150_000, "{} bytes", gzipped.len());
    flate2::read::GzDecoder::new(&*gzipped).read_to_end(&mut unpacked).unwrap();
    assert!(unpacked == plain);
    let again = nobody.with("If-None-Match", headers["etag"].to_str().unwrap());
    assert_eq!(again.open("GET", "/assets/app.js", b"").status(), 304);
}

#[test]
fn open_starts_the_server_and_gives_the_browser_a_link_that_no_session_is_shown() {
    let machine = Machine::new();
    machine.install_script("a browser", r#"echo "$1"; echo "$1" >"$HOME/link.new"; mv "$HOME/link.new" "$HOME/link""#);
    machine.set("BROWSER", format!("missing:{}", machine.bin.join("a browser").display()));
    let file = machine.home.join("link");
    let given = || {
        let link = until("the browser", || fs::read_to_string(&file).ok());
        fs::remove_file(&file).map(|()| link.trim().to_owned()).unwrap()
    };
    assert_eq!(machine.ok(&["open"]), json!({"url": given(), "opened": true}));
    assert_eq!(machine.refused(&["open", "--board", "general"]), "board_not_found");

    machine.seat(&["ann"]);
    let inside = machine.command(&["open", "--board", "general", "--json"]).env("CODEX_THREAD_ID", "one").run();
    let link = given();
    let (address, code) = link.split_once("?code=").unwrap();
    assert_eq!(address, format!("{}/#/boards/general", url(&machine)));
    assert!(inside.json()["url"] == address && !format!("{inside:?}").contains(code), "{inside:?}");
    Session::start(&Api::anonymous(&machine), json!({"code": code}));

    machine.set("BROWSER", "missing");
    assert_eq!(machine.ok(&["open"])["opened"], false);
}

#[test]
fn the_stream_says_when_receipts_change_but_not_to_an_agent_that_may_not_read_everything() {
    let machine = board_with(&["ann", "bob"]);
    machine.ok(&["board", "policy", "recommended"]);
    let person = Api::person(&machine);
    let persons = person.stream();
    let bobs = person.agent("bob").stream();
    say(&machine, "me", &["--to", "@ann", "For ann"]);
    machine.ok(&["inbox", "--as", "ann"]);
    persons.find("event: receipts");
    assert_eq!(persons.find("data:"), r#"data: {"board":"general","name":"ann"}"#);
    say(&machine, "me", &["--to", "@bob", "For bob"]);
    assert_eq!(bobs.find("event:"), "event: mail");
}
