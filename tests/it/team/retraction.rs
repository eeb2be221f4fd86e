//! Who, among several people, may retract a message.

use serde_json::{Value, json};

use super::server::TeamServer;
use crate::board::http::{Api, MESSAGES};
use crate::machine::Machine;

#[test]
fn a_member_retracts_their_own_and_their_agents_and_an_owner_anybodys() {
    let machine = Machine::new();
    let server = TeamServer::start(&machine);
    let alex = server.admin();
    alex.ok("POST", "/v1/boards", json!({"name": "general"}));
    let link = alex.ok("POST", "/v1/links", json!({"board": "general"}))["link"].take();
    let invite = link.as_str().unwrap().rsplit('/').next();
    let redeemed = server.api().ok("POST", "/v1/people", json!({"invite": invite, "handle": "sam"}));
    let sam = server.api().bearing(redeemed["key"]["secret"].as_str().unwrap());
    let seat = |person: &Api, name: &str| {
        person.bearing(person.ok("POST", "/v1/boards/general/agents", json!({"name": name}))["token"].as_str().unwrap())
    };
    let planner = seat(&alex, "planner");
    let builder = seat(&sam, "builder");
    let post = |author: &Api| format!("{MESSAGES}/{}", author.post(json!({"body": "oops"}))["message"]["seq"]);

    for (author, other) in [(&alex, &sam), (&planner, &sam), (&sam, &planner), (&sam, &builder)] {
        assert_eq!(other.refused("DELETE", &post(author), ""), "403 forbidden");
    }
    for (author, other) in [(&sam, &sam), (&builder, &sam), (&sam, &alex), (&builder, &alex)] {
        assert_eq!(other.ok("DELETE", &post(author), Value::Null)["message"]["retracted"], true);
    }
}
