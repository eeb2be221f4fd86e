//! Reading one change from a real GitHub and a real GitLab. Only `make live` runs these, and they write nothing there.

use std::env;

use crate::machine::{Machine, Run};

const NETWORK_VARIABLES: [&str; 8] =
    ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "no_proxy", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR"];

/// `url` is that of a pull request or a merge request that has a pipeline for its newest commit.
pub fn read(url: &str, kind: &str, token: &str, more_arguments: &[&str]) {
    let machine = Machine::new();
    for (name, value) in NETWORK_VARIABLES.iter().filter_map(|name| Some((name, env::var_os(name)?))) {
        machine.set(name, value);
    }
    machine.seat(&["ann"]);
    let host = url.split('/').take(3).collect::<Vec<_>>().join("/");
    let add = [&["forge", "add", &host, "--kind", kind, "--every", "1h"], more_arguments].concat();
    let added = machine.command(&add).run_with_input(token);
    assert_eq!(added.code, Some(0), "{added:#?}");
    machine.ok(&["task", "new", "Read a link", "--me"]);
    let evidence = machine.ok(&["task", "link", "T-1", url, "--me"])["task"]["evidence"][0].take();
    let observed = &evidence["observed"];
    assert!(evidence["problem"].is_null(), "{evidence:#}");
    assert!(observed["kind"] == "change" && observed["title"].is_string(), "{evidence:#}");
    assert!(observed["pipeline"].is_object() && observed["pipeline"]["state"] != "unknown", "{evidence:#}");
    assert_eq!(evidence["outdated"], false, "{evidence:#}");
    println!("{evidence:#}");
}

#[test]
#[ignore = "needs GitHub: run make live"]
fn github() {
    let url = env::var("LIVE_GITHUB_URL").expect("LIVE_GITHUB_URL is set");
    read(&url, "github", &env::var("LIVE_GITHUB_TOKEN").unwrap_or_default(), &[]);
}

#[test]
#[ignore = "needs GitLab: run make live"]
fn gitlab() {
    let url = env::var("LIVE_GITLAB_URL").expect("LIVE_GITLAB_URL is set");
    let under = env::var("LIVE_GITLAB_UNDER").unwrap_or("/".into());
    read(&url, "gitlab", &env::var("LIVE_GITLAB_TOKEN").unwrap_or_default(), &["--under", &under]);
}
