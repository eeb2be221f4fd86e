//! One message goes round every harness that can be woken, with nobody typing.

use super::agent::init;
use super::harness::{Harness, Kind};
use super::model::Step;
use crate::machine::Machine;

#[test]
#[ignore = "needs the real harnesses: run make test-long"]
fn a_message_goes_round_every_harness() {
    let machine = Machine::new();
    let mut ring: Vec<Harness> = Kind::IN_TERMINALS.iter().map(|kind| Harness::install(&machine, *kind)).collect();
    let gemini = Harness::install(&machine, Kind::Gemini);
    init(&machine);
    let line = machine.seat(&["peer"]);
    for agent in &mut ring {
        agent.start();
        agent.join(&line);
    }
    machine.ok(&["start", "--harness", "gemini", "--here"]);
    ring.push(gemini);

    let passed_by = |name: &str| format!("The baton, from {name}.");
    for (place, agent) in ring.iter().enumerate() {
        let earlier = if place == 0 { "its owner" } else { &ring[place - 1].name };
        let next = &ring[(place + 1) % ring.len()].name;
        let pass = format!("aboard say --to @{next} '{}'", passed_by(&agent.name));
        agent.model.when(&passed_by(earlier), [Step::shell(pass)]);
    }
    ring[0].tell(&passed_by("its owner"));

    for (place, sender) in ring.iter().enumerate() {
        let recipient = &ring[(place + 1) % ring.len()];
        let body = passed_by(&sender.name);
        let request = recipient.model.wait_for(&body);
        let message = request.messages().find(|message| message.body == body).unwrap();
        assert_eq!(message.attributes["from"], format!("@{}", sender.name));
        recipient.wait_received(message.seq);
        recipient.wait_idle();
        recipient.assert_delivered_once(&body);
    }
}
