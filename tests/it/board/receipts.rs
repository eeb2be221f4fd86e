//! Where a message stands, and what holds it back. The test plays the daemon, through the API.

use serde_json::{Value, json};

use super::http::Api;
use super::{RunningCommand, board_with, bodies, each, say, text};
use crate::machine::Machine;

struct Seat {
    person: Api,
    agent: Api,
    taken: Value,
}

impl Seat {
    fn take(person: &Api, name: &str) -> Seat {
        let agent = person.agent(name);
        Seat { person: person.clone(), taken: agent.ok("PUT", "/v1/me/seat", json!({ "session": name })), agent }
    }

    fn report(&self, presence: &str) {
        let agent = &self.taken["agent"]["id"];
        let generation = &self.taken["generation"];
        let seat = json!({ "agent": agent, "generation": generation, "presence": presence });
        assert_eq!(self.person.ok("POST", "/v1/presence", json!({ "seats": [seat] }))["lost"], json!([]));
    }
}

/// For the one recipient, as `waiting busy` or `received null`.
#[track_caller]
fn standing(machine: &Machine, seq: &str) -> String {
    let recipients = &machine.ok(&["read", "--receipts", seq])["recipients"];
    [each(recipients, "state"), each(recipients, "reason")].concat().join(" ")
}

#[test]
fn a_receipt_follows_its_message_and_says_why_it_waits() {
    let machine = board_with(&["ann", "bob"]);
    let direct = say(&machine, "ann", &["for you", "--to", "bob"]);
    let ambient = say(&machine, "ann", &["for all"]);
    assert_eq!(standing(&machine, &direct), "waiting no_session");
    let bob = Seat::take(&Api::person(&machine), "bob");
    for (presence, reason) in [("working", "busy"), ("waiting", "permission"), ("limited", "limited"), ("idle", "null")]
    {
        bob.report(presence);
        assert_eq!(standing(&machine, &direct), format!("waiting {reason}"));
        assert_eq!(each(&machine.ok(&["agents"])["agents"], "presence"), ["no_session", presence]);
    }
    assert_eq!(standing(&machine, &ambient), "waiting quiet");
    machine.ok(&["delivery", "humans", "--as", "bob"]);
    assert_eq!(
        text(&machine, &["say", "more", "--as", "ann", "--to", "bob"]),
        "Posted #7 on general as @ann.\n  @bob  waiting (mode): its delivery mode does not wake it for this\n"
    );
    machine.ok(&["read", "--as", "bob"]);
    machine.ok(&["inbox", "--as", "bob", "--peek"]);
    assert_eq!(standing(&machine, &direct), "waiting mode");
    bob.agent.ok("POST", "/v1/me/inbox/claim", json!({ "holder": "bob" }));
    assert_eq!(standing(&machine, &direct), "handed null");
    bob.agent.ok("POST", "/v1/me/inbox/ack", json!({ "seqs": [4] }));
    assert_eq!(
        (standing(&machine, &direct), standing(&machine, &ambient)),
        ("received null".into(), "handed null".into())
    );
    say(&machine, "bob", &["done", "--reply", &direct]);
    assert_eq!(standing(&machine, &direct), "answered null");
}

#[test]
fn an_asker_is_told_once_when_the_agent_stops_without_answering() {
    let machine = board_with(&["ann", "bob"]);
    let bob = Seat::take(&Api::person(&machine), "bob");
    let notices = || each(&machine.ok(&["inbox", "--as", "ann"])["notices"], "text").concat();
    let ask = || say(&machine, "ann", &["Ready?", "--to", "bob", "--expect-reply"]);

    let answered = ask();
    let ignored = ask();
    bob.report("idle");
    assert_eq!(notices(), "", "it has not seen them yet");
    machine.ok(&["inbox", "--as", "bob"]);
    say(&machine, "bob", &["Yes", "--reply", &answered]);
    bob.report("idle");
    assert_eq!(notices(), format!("@bob went idle without answering #{ignored}. An answer may still come."));
    bob.report("idle");
    assert_eq!(notices(), "");

    let waiting = ["say", "And now?", "--as", "ann", "--to", "bob", "--wait-reply", "600"];
    let asker = RunningCommand::start(&mut machine.command(&waiting));
    asker.stdout.find("being woken now");
    bob.report("no_session");
    assert!(asker.stdout.rest().concat().contains("@bob went away without answering"));
    assert_eq!(notices(), "");
}

/// Passes a message round a ring of agents until the brake holds one. Gives how many went through.
fn until_braked(person: &Api, ring: &[&str]) -> usize {
    let agents: Vec<Api> = ring.iter().map(|name| person.agent(name)).collect();
    let is_braked = |turn: &usize| {
        let thanks = json!({ "body": format!("thanks {turn}"), "to": [ring[(turn + 1) % ring.len()]] });
        agents[turn % ring.len()].post(thanks)["recipients"][0]["reason"] == "braked"
    };
    (0..200).find(is_braked).expect("the brake comes on")
}

#[test]
fn two_agents_that_always_answer_are_braked_until_their_owner_writes() {
    let machine = board_with(&["ann", "bob"]);
    assert_eq!(until_braked(&Api::person(&machine), &["ann", "bob"]), 25);
    let again = text(&machine, &["say", "hello?", "--as", "bob", "--to", "ann"]);
    assert!(again.contains("waiting (braked): the loop brake holds this for "), "{again}");
    assert!(text(&machine, &["agents"]).contains("The loop brake holds @bob's messages to @ann"));
    let inbox = machine.ok(&["inbox", "--as", "ann"]);
    assert_eq!((bodies(&inbox).len(), &inbox["held"]), (12, &2.into()));
    assert_eq!(each(&machine.ok(&["inbox", "--me"])["notices"], "text").len(), 1);
    say(&machine, "me", &["Carry on", "--to", "bob"]);
    assert_eq!(bodies(&machine.ok(&["inbox", "--as", "ann"])), ["thanks 25", "hello?"]);
}

#[test]
fn a_ring_is_braked_at_the_boards_limit_and_a_one_way_burst_is_not() {
    let machine = board_with(&["ann", "bob", "cy", "dee"]);
    assert_eq!(machine.ok(&["board", "brake", "--burst", "2"])["board"]["brake"], json!({ "burst": 2, "total": 60 }));
    assert_eq!(machine.refused(&["board", "brake", "--total", "0"]), "invalid_request");
    let person = Api::person(&machine);
    assert_eq!(until_braked(&person, &["ann", "bob", "cy"]), 7);
    let ann = person.agent("ann");
    for _ in 0..20 {
        assert_eq!(ann.post(json!({ "body": "more", "to": ["dee"] }))["recipients"][0]["reason"], "no_session");
    }
}

#[test]
fn a_paused_board_holds_mail_until_it_is_resumed() {
    let machine = board_with(&["ann"]);
    machine.ok(&["board", "pause"]);
    assert_eq!(standing(&machine, &say(&machine, "me", &["later"])), "waiting paused");
    let held = "No new messages.\nThe loop brake or a pause holds back 1 message.\n";
    assert_eq!(text(&machine, &["inbox", "--as", "ann"]), held);
    let waiter = RunningCommand::start(&mut machine.command(&["inbox", "--as", "ann", "--wait", "60", "--json"]));
    machine.ok(&["board", "resume"]);
    assert_eq!(bodies(&waiter.json()), ["later"]);
}

#[test]
fn the_rate_limit_is_for_each_sender() {
    let machine = Machine::new();
    machine.set("ABOARD_POSTS_PER_MINUTE", "2");
    machine.seat(&["ann", "bob"]);
    assert_eq!(machine.refused(&["say", "x", "--as", "ann", "--to", "nobody"]), "member_not_found");
    say(&machine, "ann", &["1"]);
    say(&machine, "ann", &["2"]);
    assert_eq!(machine.refused(&["say", "3", "--as", "ann"]), "rate_limited");
    say(&machine, "bob", &["4"]);
    assert_eq!(bodies(&machine.ok(&["read"])), ["1", "2", "4"]);
}
