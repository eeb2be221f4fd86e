//! What the server makes of a device's reports, however late, repeated or odd.

use serde_json::{Value, json};

use super::played::{Played, facts, new, progress, replied, scene};
use crate::board::each;
use crate::board::http::Api;
use crate::machine::Machine;

fn shown(machine: &Machine) -> Value {
    machine.ok(&["dispatch", "show", "D-1"])["dispatch"].take()
}

fn proved(dispatch: &Value) -> Vec<&str> {
    ["accepted", "created", "replied", "opened"].into_iter().filter(|it| !dispatch["receipts"][it].is_null()).collect()
}

fn waiting(step: u32, number: u32, remote: bool) -> Value {
    let permission = json!({"number": number, "action": "rm -r build", "remote": remote});
    progress(step, "waiting", json!({"native_id": "native-D-1", "created": "seen", "permission": permission}))
}

#[test]
fn each_receipt_has_its_own_evidence_and_no_replay_undoes_or_doubles_one() {
    let (machine, device) = scene();
    machine.ok(&["grant", "add", "lead", "dispatch"]);
    machine.ok(&new(&["--as", "lead", "The plan is secret."]));
    let order = device.newest();
    assert_eq!(proved(&shown(&machine)), ["accepted"]);
    assert_eq!(device.report(&order, progress(1, "claimed", Value::Null))["claim"], "ours");
    let rival = device.report(&order, progress(5, "failed", json!({"claim": "theirs"})));
    assert_eq!([&rival["claim"], &rival["state"]], ["ours", "claimed"]);
    let unproved = progress(2, "replied", json!({"reply": "Trust me."})).to_string();
    assert_eq!(device.0.refused("PUT", &Played::route(&order), unproved), "400 invalid_request");

    let running = progress(2, "running", json!({"native_id": "native-D-1", "created": "seen"}));
    device.report(&order, running.clone());
    assert_eq!(proved(&shown(&machine)), ["accepted", "created"]);
    for report in [replied(&order, 3), running, replied(&order, 3), progress(9, "failed", Value::Null)] {
        assert_eq!(device.report(&order, report)["state"], "replied");
    }
    let mut open = facts("native-D-1");
    open["state"] = "idle".into();
    open["state_source"] = "runner".into();
    device.list(&[open.clone()]);
    assert_eq!(proved(&shown(&machine)), ["accepted", "created", "replied"]);
    open["attended"] = true.into();
    open["state_source"] = "app_server".into();
    device.list(&[open]);
    assert_eq!(proved(&shown(&machine)).len(), 4);

    let events = Api::anonymous(&machine).bearing(&key(&machine)).get("/v1/boards/general/events")["events"].take();
    let own = events.as_array().unwrap().iter().filter(|it| it["kind"] == "dispatch");
    assert_eq!(
        own.map(|it| &it["payload"]["what"]).collect::<Vec<_>>(),
        ["accepted", "claimed", "created", "replied", "opened"]
    );
    assert!(!events.to_string().contains("secret") && !events.to_string().contains("/work"));
    let notices = machine.ok(&["inbox", "--as", "lead"])["notices"].take();
    assert_eq!(each(&notices, "text"), ["Your dispatch D-1 is replied. See: aboard dispatch show D-1"]);
    assert_eq!(machine.ok(&["sessions"])["sessions"].as_array().unwrap().len(), 1);
}

fn key(machine: &Machine) -> String {
    crate::team::new_key(machine, "reader")
}

#[test]
fn only_the_owner_answers_a_prompt_and_only_the_one_that_they_saw() {
    let (machine, device) = scene();
    machine.ok(&["grant", "add", "lead", "dispatch", "accept", "assign"]);
    machine.ok(&new(&["--as", "lead", "Clean up."]));
    let order = device.newest();
    let person = Api::anonymous(&machine).bearing(&key(&machine));
    let answer = |number: u32, allow: bool| json!({"action": "answer", "number": number, "allow": allow});
    let refused = |who: &Api, step: Value| who.refused("POST", "/v1/dispatches/D-1/steps", step.to_string());
    device.report(&order, waiting(1, 1, false));
    assert_eq!(machine.ok(&["attention"])["items"][0]["dispatch"]["permission"]["action"], "rm -r build");
    assert_eq!(machine.refused(&["dispatch", "approve", "D-1"]), "not_on_device");

    device.report(&order, waiting(2, 2, true));
    assert_eq!(refused(&person.agent("lead"), answer(2, true)), "403 forbidden");
    assert_eq!(refused(&person.agent("lead"), json!({"action": "opened"})), "403 forbidden");
    assert_eq!(machine.refused(&["dispatch", "approve", "D-1", "--prompt", "1"]), "dispatch_wrong_state");
    assert_eq!(
        (refused(&person, answer(1, true)), device.newest()["answer"].take()),
        ("409 dispatch_wrong_state".into(), Value::Null)
    );
    person.ok("POST", "/v1/dispatches/D-1/steps", answer(2, false));
    assert_eq!(refused(&person, answer(2, true)), "409 dispatch_wrong_state");
    assert_eq!(
        (device.newest()["answer"]["allow"].take(), machine.ok(&["attention"])["items"].take()),
        (json!(false), json!([]))
    );
    assert_eq!(device.report(&order, waiting(3, 3, true))["answer"], Value::Null);
    assert_eq!(
        machine.ok(&["dispatch", "open", "D-1", "--confirm"])["dispatch"]["receipts"]["opened"]["evidence"],
        "@alex confirmed it"
    );
}

#[test]
fn a_revoked_device_is_refused_and_what_it_ran_is_uncertain() {
    let (machine, device) = scene();
    machine.ok(&new(&["Go"]));
    let order = device.newest();
    device.report(&order, progress(1, "claimed", Value::Null));
    let neighbour = Played::enrol(&Api::anonymous(&machine).bearing(&key(&machine)), "neighbour");
    assert_eq!(
        neighbour.0.refused("PUT", &Played::route(&order), replied(&order, 2).to_string()),
        "404 dispatch_not_found"
    );
    for path in ["/v1/me", "/v1/devices", "/v1/sessions", "/v1/dispatches/D-1", "/v1/stream"] {
        assert_eq!(device.0.refused("GET", path, ""), "401 unauthorized");
    }

    machine.ok(&["device", "revoke", "BOX"]);
    assert_eq!(device.0.refused("PUT", &Played::route(&order), replied(&order, 2).to_string()), "401 unauthorized");
    assert_eq!(machine.refused(&new(&["Go"])), "device_not_found");
    assert_eq!((&shown(&machine)["state"], &shown(&machine)["fresh"]), (&json!("uncertain"), &json!(false)));
    assert_eq!(machine.ok(&["dispatch", "cancel", "D-1"])["dispatch"]["state"], "cancelled");
    machine.ok(&["keys", "revoke", "reader"]);
    assert_eq!(neighbour.0.refused("POST", "/v1/device/report", ""), "401 unauthorized");
    assert_eq!(machine.ok(&["devices"])["devices"], json!([]));
}

#[test]
fn freshness_is_the_servers_word_and_no_state() {
    let machine = Machine::on_sqlite();
    machine.seat(&["ann"]);
    let device = Played::enrol(&Api::person(&machine), "box");
    let mut working = facts("one");
    working["state"] = "working".into();
    working["state_source"] = "app_server".into();
    working["active_at"] = "2999-01-01T00:00:00Z".into();
    device.list(&[working]);
    let session = || machine.ok(&["sessions"])["sessions"][0].take();
    assert!(session()["fresh"] == true && session()["active_at"] == session()["last_report_at"]);

    machine.ok(&["down"]);
    let database = rusqlite::Connection::open(machine.aboard_home.join("data/aboard.db")).unwrap();
    database.execute("UPDATE devices SET reported_at = reported_at - 120000", []).unwrap();
    drop(database);
    assert_eq!((session()["fresh"].take(), session()["state"].take()), (json!(false), json!("working")));
    assert!(machine.run(&["sessions"]).stdout.contains("stale: working as of 2m ago"));
    let since = session()["state_at"].take();
    device.list(&[]);
    assert_eq!((session()["fresh"].take(), session()["state_at"].take()), (json!(true), since));
}
