//! Two people, each with a home and a harness of their own, whose agents talk through a team server over HTTPS.

use super::agent;
use super::harness::{Harness, Kind};
use super::model::{Role, Step};
use crate::team::Team;
use crate::team::server::TeamServer;

#[test]
#[ignore = "needs the real harnesses: run make test"]
fn a_colleague_joins_by_the_invites_prompt_and_the_two_agents_talk_over_https() {
    let team = Team::on(TeamServer::start_tls);
    let mut codex = Harness::install(&team.alex, Kind::Codex);
    agent::init(&team.alex);
    codex.start();
    codex.run("aboard join --board general");

    // With no allow rule yet, the colleague is asked before the command runs.
    let sam = team.machine_of("sam");
    let mut claude = Harness::install(&sam, Kind::Claude);
    claude.start();
    claude.model.when("Join my team", [Step::shell(format!("aboard setup '{}' --handle sam", team.link()))]);
    claude.prompt("Join my team");
    claude.permit();
    claude.model.wait_for("You are @claude on general");
    claude.quit();
    claude.resume();
    claude.wait_idle();

    claude.model.on_message(|message| vec![Step::shell(format!("aboard say --reply {} 'Port 7400.'", message.seq))]);
    codex.run("aboard say --to @claude --expect-reply 'Which port is it?'");
    for (agent, body, owner) in [(&claude, "Which port is it?", "@alex"), (&codex, "Port 7400.", "@sam")] {
        let request = agent.model.wait_for(body);
        let message = request.messages().find(|message| message.body == body).unwrap();
        assert_eq!((&*message.attributes["sender"], &*message.attributes["owner"]), ("other_agent", owner));
        assert_eq!(message.role, Role::User);
        agent.wait_received(message.seq);
        agent.assert_delivered_once(body);
    }
    assert_eq!(sam.ok(&["audit", "verify"])["ok"], true);
}
