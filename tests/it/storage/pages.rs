//! Pages that are too large to hold at once.

use serde_json::{Value, json};

use super::{agent, seqs, team};
use crate::board::each;
use crate::board::http::MESSAGES;

fn long_text(number: usize) -> String {
    format!("needle {number} \"{}", "-".repeat(60_000))
}

#[test]
fn a_large_page_has_all_that_was_asked_for_or_says_that_there_is_more() {
    let (_server, admin) = team();
    let ann = agent(&admin, "ann");
    let posted: Vec<Value> = (0..24).map(|it| admin.post(json!({"body": long_text(it)}))["message"].take()).collect();
    let all = seqs(&posted.clone().into());
    let page = |query: &str| admin.get(&format!("{MESSAGES}?{query}"))["messages"].take();
    assert!(page("limit=20").as_array().unwrap()[..] == posted[4..]);
    assert_eq!(seqs(&page("after=0&limit=20")), all[..20]);
    assert_eq!(seqs(&page(&format!("around={}&limit=20", all[12]))), all[2..22]);
    let mut found = admin.get("/v1/boards/general/search?q=needle&limit=24")["messages"].take();
    found.as_array_mut().unwrap().reverse();
    assert!(found.as_array().unwrap()[..] == posted);
    let events = admin.get(&format!("/v1/boards/general/events?after={}", all[0] - 1))["events"].take();
    assert_eq!((seqs(&events), &events[23]["payload"]["body"]), (all.clone(), &posted[23]["body"]));

    let log = admin.get("/v1/boards/general/log?limit=24");
    let earlier = admin.get(&format!("/v1/boards/general/log?before={}", log["next"].as_str().unwrap()));
    let positions = [each(&earlier["events"], "position"), each(&log["events"], "position")].concat();
    assert_eq!(positions, (1..=all[23]).map(|seq| seq.to_string()).collect::<Vec<_>>());

    let claim = |holder: &str| ann.ok("POST", "/v1/me/inbox/claim", json!({"holder": holder, "limit": 1000}));
    let [first, second] = ["one", "two"].map(claim);
    assert_eq!([seqs(&first["messages"]), seqs(&second["messages"])].concat(), all);
    assert_eq!((&first["remaining"], &second["remaining"]), (&json!(6), &json!(0)));
}

#[test]
fn a_large_page_keeps_from_its_reader_what_a_small_one_does() {
    let (_server, admin) = team();
    let ann = agent(&admin, "ann");
    agent(&admin, "bob");
    admin.ok("PATCH", "/v1/boards/general", json!({"policy": "recommended"}));
    for number in 0..12 {
        admin.post(json!({"body": long_text(number), "to": ["@ann"]}));
    }
    admin.post(json!({"body": "for bob alone", "to": ["@bob"]}));
    let events = ann.get("/v1/boards/general/events")["events"].take();
    let last = events.as_array().unwrap().last().unwrap();
    assert_eq!((&last["withheld"], &last["payload"]), (&json!(true), &Value::Null));
    assert_eq!(seqs(&ann.get(MESSAGES)["messages"]).len(), 12);
}

#[test]
fn attention_says_when_long_questions_did_not_fit() {
    let (_server, admin) = team();
    let ann = agent(&admin, "ann");
    let ask = |number| ann.post(json!({"body": long_text(number), "to": ["@alex"], "expects_reply": true}));
    let listed = || {
        let attention = admin.get("/v1/me/attention");
        (attention["items"].as_array().unwrap().len(), attention["more"] == true)
    };
    for number in 0..18 {
        ask(number);
    }
    assert_eq!(listed(), (18, false));
    ask(18);
    assert_eq!(listed(), (18, true));
}

#[test]
fn a_large_page_of_tasks_is_whole() {
    let (_server, admin) = team();
    let task = json!({"title": "Long", "goal": "-".repeat(16_000), "acceptance": vec!["-".repeat(1000); 40]});
    let made: Vec<Value> =
        (0..14).map(|_| admin.ok("POST", "/v1/boards/general/tasks", task.clone())["task"].take()).collect();
    for query in ["limit=13", "limit=13&q=long"] {
        let page = admin.get(&format!("/v1/boards/general/tasks?{query}"));
        assert!(page["tasks"].as_array().unwrap()[..] == made[..13] && page["more"] == true, "{query}");
    }
}
