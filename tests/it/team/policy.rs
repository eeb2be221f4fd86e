//! Sender labels, and what each policy lets an agent read and send.

use serde_json::{Value, json};

use super::{Team, add_agents};
use crate::board::http::MESSAGES;
use crate::board::{bodies, each, say, text};

#[test]
fn each_reader_is_told_who_a_sender_is_to_it() {
    let team = Team::new();
    let sam = team.colleague("sam");
    add_agents(&team.alex, &["planner"]);
    add_agents(&sam, &["builder", "tester"]);
    for (machine, who) in
        [(&sam, "me"), (&sam, "tester"), (&team.alex, "me"), (&team.alex, "planner"), (&sam, "builder")]
    {
        say(machine, who, &["Hello"]);
    }
    let labels = ["owner", "owner_agent", "other_person", "other_agent", "self"];
    assert_eq!(each(&sam.ok(&["read", "--as", "builder"])["messages"], "sender"), labels);
    let inbox = text(&sam, &["inbox", "--as", "builder"]);
    assert!(inbox.contains(r#"from="@planner" owner="@alex" role="member" sender="other_agent""#), "{inbox}");
}

#[test]
fn under_recommended_no_way_of_reading_shows_an_agent_what_was_not_sent_to_it() {
    let team = Team::new();
    let alex = &team.alex;
    let sam = team.colleague("sam");
    add_agents(alex, &["planner"]);
    add_agents(&sam, &["builder", "tester"]);
    alex.ok(&["board", "policy", "recommended"]);
    let tester = team.api_of(&sam).agent("tester");
    let stream = tester.stream();

    let topic = say(alex, "me", &["Topic for all"]);
    let hidden = say(&sam, "builder", &["--reply", &topic, "--to", "planner", "Hidden marmalade"]);
    alex.ok(&["react", &hidden, "tada", "--as", "planner"]);
    assert_eq!(bodies(&tester.get(&format!("{MESSAGES}?threads=true"))), [""; 0]);
    let own = sam.ok(&["say", "--as", "tester", "--reply", &topic, "Own marmalade"]);
    assert_eq!(own["message"]["to"], json!(["@alex"]), "a reply does not go to those whom it cannot see replying");
    say(alex, "planner", &["--to", "tester", "Direct word"]);

    let visible = ["Topic for all", "Own marmalade", "Direct word"];
    let read = |query: &str| tester.get(&format!("{MESSAGES}?{query}"));
    assert_eq!(bodies(&read("")), visible);
    assert_eq!(bodies(&read("limit=2")), visible[1..]);
    assert_eq!(bodies(&read("after=0&limit=2")), visible[..2]);
    assert_eq!(bodies(&read(&format!("around={hidden}&limit=2"))), visible[..2]);
    assert_eq!(bodies(&read(&format!("thread={topic}"))), visible[..2]);
    assert_eq!(bodies(&read("from=builder")), [""; 0]);
    assert_eq!(read("threads=true")["messages"][0]["replies"], 1);
    assert_eq!(bodies(&tester.get("/v1/boards/general/search?q=marmalade")), ["Own marmalade"]);
    assert_eq!(each(&tester.get(&format!("{MESSAGES}/{topic}/receipts"))["recipients"], "name"), ["tester"]);

    let reply = json!({"body": "Re", "reply_to": hidden.parse::<u64>().unwrap()}).to_string();
    for (method, path, body) in [
        ("GET", format!("/{hidden}"), ""),
        ("GET", format!("/{hidden}/receipts"), ""),
        ("GET", format!("?thread={hidden}"), ""),
        ("POST", format!("/{hidden}/reactions"), r#"{"emoji": "eyes"}"#),
        ("POST", String::new(), &reply),
    ] {
        assert_eq!(tester.refused(method, &format!("{MESSAGES}{path}"), body), "404 message_not_found", "{path}");
    }

    let events = tester.get("/v1/boards/general/events")["events"].take();
    let withheld: Vec<&Value> = events.as_array().unwrap().iter().filter(|event| event["withheld"] == true).collect();
    assert_eq!(withheld.iter().map(|event| &event["kind"]).collect::<Vec<_>>(), ["message", "reaction"]);
    assert!(withheld.iter().all(|event| event["salt"].is_null()) && !events.to_string().contains("Hidden"));
    assert_eq!(sam.ok(&["audit", "verify", "--as", "tester"])["ok"], true);

    sam.ok(&["agents", "remove", "tester"]);
    let streamed = stream.rest().concat();
    assert!(streamed.contains("Direct word") && !streamed.contains("Hidden") && !streamed.contains("🎉"), "{streamed}");
    assert_eq!(bodies(&sam.ok(&["search", "hidden"])), ["Hidden marmalade"], "people read everything");
}

#[test]
fn under_recommended_writing_to_all_and_urgency_need_a_role_that_may() {
    let team = Team::new();
    let alex = &team.alex;
    add_agents(alex, &["planner", "helper"]);
    alex.ok(&["board", "policy", "recommended"]);
    let to_all = ["say", "--as", "planner", "All"];
    let urgent = ["say", "--as", "planner", "--to", "helper", "--urgent", "Now"];
    assert_eq!([alex.refused(&to_all), alex.refused(&urgent)], ["policy_denied"; 2]);
    say(alex, "me", &["--urgent", "A person may"]);

    assert_eq!(alex.refused(&["board", "policy", "--broadcast", "membr"]), "role_not_found");
    alex.ok(&["board", "policy", "--broadcast", " Member,"]);
    alex.ok(&to_all);
    assert_eq!(alex.refused(&urgent), "policy_denied");
    alex.ok(&["board", "policy", "--broadcast", "", "--urgent", "member"]);
    alex.ok(&urgent);
    assert_eq!(alex.refused(&to_all), "policy_denied");
}
