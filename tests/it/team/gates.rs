//! The kinds of caller that each route says it admits, and the page that is generated from that.

use std::fs;

use serde_json::Value;

use super::server::TeamServer;
use crate::machine::Machine;
use crate::repository::root;

const KINDS: [&str; 4] = ["key", "browser", "agent", "device"];

const PAGE_OPENING: &str = "# Who may call what

Which kinds of credential each route of the [HTTP API](api.md) admits. Any other kind is refused, whatever it asks for.
This page is generated from the routes, and `GET /v1/openapi.json` has the same as `x-callers` and `x-admins-only`.

Being admitted is only the first check. A caller must also be on the board, own the device or hold the grant:
[safety.md](safety.md) has those rules.

| Route | A person's key | A browser | An agent | A device |
|---|---|---|---|---|
";

/// The server's OpenAPI document.
pub struct Gates(Value);

impl Gates {
    pub fn of(server: &TeamServer) -> Gates {
        Gates(server.api().get("/v1/openapi.json"))
    }

    /// Each as `GET /v1/me`, in order of path.
    pub fn routes(&self) -> Vec<String> {
        let paths = self.0["paths"].as_object().unwrap().iter();
        let mut routes: Vec<(&String, &String)> =
            paths.flat_map(|(path, item)| item.as_object().unwrap().keys().map(move |verb| (path, verb))).collect();
        routes.sort();
        routes.into_iter().map(|(path, verb)| format!("{} {path}", verb.to_uppercase())).collect()
    }

    fn operation(&self, route: &str) -> &Value {
        let (verb, path) = route.split('?').next().unwrap().split_once(' ').unwrap();
        &self.0["paths"][path][verb.to_lowercase()]
    }

    fn lists(&self, route: &str, kind: &str) -> bool {
        let callers = self.operation(route)["x-callers"].as_array();
        callers.unwrap_or_else(|| panic!("{route} names no callers")).contains(&kind.into())
    }

    pub fn admits(&self, route: &str, kind: &str, is_admin: bool) -> bool {
        let has_the_role = is_admin || self.operation(route)["x-admins-only"] != true;
        self.lists(route, "anybody") || (self.lists(route, kind) && has_the_role)
    }
}

#[test]
fn the_access_page_is_what_the_routes_declare() {
    let gates = Gates::of(&TeamServer::start(&Machine::new()));
    let cell = |route: &str, kind| match (gates.admits(route, kind, false), gates.admits(route, kind, true)) {
        _ if gates.lists(route, "anybody") => "needs none",
        (true, _) => "yes",
        (false, true) => "an admin's",
        (false, false) => "no",
    };
    let row = |route: &String| format!("| `{route}` | {} |\n", KINDS.map(|kind| cell(route, kind)).join(" | "));
    let page = PAGE_OPENING.to_owned() + &gates.routes().iter().map(row).collect::<String>();
    let path = root().join("docs/access.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(fs::read_to_string(path).is_ok_and(|kept| kept == page), "Run: UPDATE_DOCS=1 cargo test team::gates");
}
