//! Invites, keys, roles and removal.

use serde_json::json;

use super::server::TeamServer;
use super::{Team, add_agents, login, new_key};
use crate::board::http::MESSAGES;
use crate::board::{bodies, each, say};
use crate::machine::{Machine, Run, until};

#[test]
fn an_invite_works_once_and_opening_it_spends_nothing() {
    let team = Team::new();
    let link = team.link();
    let page = team.server.api().open("GET", link.strip_prefix(&team.server.url).unwrap(), b"");
    assert!(page.into_body().read_to_string().unwrap().contains("aboard connect"));

    let sam = team.machine_of("sam");
    assert_eq!(sam.refused(&["connect", &link, "--handle", "Alex"]), "name_taken");
    let (start, end) = link.split_at(link.len() - 20);
    let connected = sam.ok(&["connect", &format!("\u{feff}Here you go: <{start}\r\n> {}>.", end.to_uppercase())]);
    assert_eq!(
        (&connected["person"], &connected["board"]),
        (&json!({"handle": "sam", "role": "member"}), &json!("general"))
    );
    assert_eq!(sam.ok(&["agents"])["people"], json!(["alex", "sam"]));
    assert_eq!(team.machine_of("kim").refused(&["connect", &link]), "invite_invalid");
    assert_eq!(sam.refused(&["connect", start]), "invite_invalid");
}

#[test]
fn of_several_who_race_for_an_invite_one_gets_in_and_a_retry_gets_the_same_key() {
    let team = Team::new();
    let link = team.link();
    let api = team.server.api();
    let request = |number: usize| json!({"invite": link.rsplit('/').next(), "handle": format!("racer-{number}"), "nonce": format!("{number:032}")});
    let redeem = |number: usize| api.send("POST", "/v1/people", request(number).to_string().as_bytes());
    let answers: Vec<_> = std::thread::scope(|threads| {
        let racers: Vec<_> = (0..6).map(|number| threads.spawn(move || redeem(number))).collect();
        racers.into_iter().map(|racer| racer.join().unwrap()).collect()
    });
    let winners: Vec<usize> = (0..6).filter(|number| answers[*number].0 == 200).collect();
    assert_eq!(winners.len(), 1, "{answers:?}");
    assert_eq!(redeem(winners[0]), answers[winners[0]]);
    assert_eq!(each(&team.alex.ok(&["people"])["people"], "role"), ["admin", "member"]);
}

#[test]
fn an_invite_ends_when_it_expires_is_revoked_or_its_maker_steps_down() {
    let team = Team::new();
    let sam = team.colleague("sam");
    let kim = team.machine_of("kim");
    assert_eq!(sam.refused(&["invite", "--person"]), "forbidden");
    team.alex.ok(&["people", "role", "sam", "admin"]);
    let links = [sam.ok(&["invite", "--person"]), team.alex.ok(&["invite", "--person", "--ttl", "1s"])];
    let revoked = team.link();

    team.alex.ok(&["invite", "revoke", &revoked]);
    team.alex.ok(&["people", "role", "sam", "member"]);
    until("no invite to be open", || team.alex.ok(&["invite", "list"])["links"] == json!([]));
    for link in links.iter().map(|made| made["link"].as_str().unwrap()).chain([&*revoked]) {
        assert_eq!(kim.refused(&["connect", link]), "invite_invalid");
    }
    assert_eq!(each(&kim.ok(&["servers"])["servers"], "name"), ["local"]);
    assert_eq!(Machine::new().refused(&["invite", "--person"]), "team_server_required");
}

#[test]
fn somebody_who_is_on_the_server_takes_an_invite_for_its_board() {
    let team = Team::new();
    let sam = team.colleague("sam");
    team.alex.ok(&["board", "new", "docs"]);
    let link = team.alex.ok(&["invite", "--person", "--board", "docs"])["link"].take();
    for machine in [&team.alex, &sam, &sam] {
        machine.ok(&["connect", link.as_str().unwrap()]);
    }
    assert_eq!(each(&sam.ok(&["boards"])["boards"], "name"), ["docs", "general"]);
    assert_eq!(each(&sam.ok(&["people"])["people"], "handle"), ["alex", "sam"]);
}

#[test]
fn an_invite_waits_while_its_board_is_archived_and_does_not_undo_a_removal() {
    let team = Team::new();
    let sam = team.machine_of("sam");
    let link = team.link();
    team.alex.ok(&["board", "archive"]);
    assert_eq!(sam.refused(&["connect", &link]), "board_archived");
    team.alex.ok(&["board", "restore"]);
    sam.ok(&["connect", &link]);

    team.alex.ok(&["board", "remove", "sam"]);
    assert_eq!(sam.refused(&["connect", &link]), "invite_invalid");
}

#[test]
fn login_does_not_overwrite_a_working_key_with_somebody_elses() {
    let team = Team::new();
    let sam = team.colleague("sam");
    let refusal = sam.command(&["login", &team.server.url, "--json"]).run_with_input(team.server.admin_key()).json();
    assert!(refusal["error"]["hint"].as_str().unwrap().starts_with("aboard logout"), "{refusal}");
    login(&sam, &team.server.url, &new_key(&sam, "second"));
    assert_eq!(sam.ok(&["status"])["teams"][0]["handle"], "sam");

    team.alex.ok(&["people", "remove", "sam"]);
    login(&sam, &team.server.url, &team.server.admin_key());
}

#[test]
fn a_server_keeps_one_admin() {
    let team = Team::new();
    let sam = team.colleague("sam");
    assert_eq!(team.alex.refused(&["people", "role", "alex", "member"]), "last_admin");
    assert_eq!(team.alex.refused(&["people", "remove", "alex"]), "last_admin");
    assert_eq!(team.alex.refused(&["people", "remove", "sma"]), "person_not_found");
    team.alex.ok(&["people", "role", "@Sam", "Admin"]);

    // The board is not left without an owner either.
    sam.ok(&["people", "remove", "alex"]);
    assert_eq!(sam.ok(&["boards"])["boards"][0]["owners"], json!(["sam"]));
    assert_eq!(sam.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn removing_a_person_ends_their_keys_agents_and_streams_at_once() {
    let team = Team::new();
    let sam = team.colleague("sam");
    add_agents(&sam, &["builder"]);
    say(&sam, "builder", &["Said before"]);
    let person = team.api_of(&sam);
    let agent = person.agent("builder");
    let streams = [person.stream(), agent.stream()];

    team.alex.ok(&["people", "remove", "sam"]);
    say(&team.alex, "me", &["Said after"]);
    assert!(streams.iter().all(|stream| !stream.rest().concat().contains("Said after")));
    assert_eq!([&person, &agent].map(|api| api.refused("GET", MESSAGES, "")), ["401 unauthorized"; 2]);
    assert_eq!(team.alex.ok(&["agents"]), json!({"agents": [], "people": ["alex"], "brakes": []}));
    assert_eq!(bodies(&team.alex.ok(&["read"])), ["Said before", "Said after"]);

    sam.ok(&["connect", &team.link()]);
    assert_eq!(sam.ok(&["read"])["messages"][0]["sender"], "other_agent", "the same handle is not the same person");
}

#[test]
fn revoking_a_key_ends_its_agents_and_streams_and_spares_the_other_machine() {
    let team = Team::new();
    let laptop = Machine::new();
    let key = new_key(&team.alex, "laptop");
    login(&laptop, &format!(" {}/ ", team.server.url.to_uppercase()), &format!("\u{feff}\r\n{key} \r\n"));
    add_agents(&team.alex, &["desk"]);
    add_agents(&laptop, &["travel"]);
    let person = team.server.api().bearing(&key);
    person.agent("travel").ok("PUT", "/v1/me/seat", json!({"session": "one"}));
    let stream = person.stream();

    team.alex.ok(&["keys", "revoke", "laptop"]);
    stream.rest();
    assert_eq!(laptop.refused(&["read"]), "unauthorized");
    assert_eq!(laptop.refused(&["say", "--as", "travel", "Hello"]), "unauthorized");
    assert_eq!(each(&team.alex.ok(&["agents"])["agents"], "presence"), ["no_session"; 2]);
    say(&team.alex, "desk", &["Still here"]);
}

#[test]
fn a_key_expires_with_all_that_was_made_with_it() {
    let team = Team::new();
    add_agents(&team.alex, &["worker"]);
    let lasting = |ttl| team.alex.ok(&["keys", "create", &format!("for-{ttl}"), "--ttl", ttl])["key"].take();
    let hour = lasting("1h");
    let brief = lasting("5s");
    let made =
        team.server.api().bearing(hour["secret"].as_str().unwrap()).ok("POST", "/v1/keys", json!({"name": "child"}));
    assert_eq!(made["key"]["expires_at"], hour["expires_at"]);

    let person = team.server.api().bearing(brief["secret"].as_str().unwrap());
    let agent = person.agent("worker");
    let stream = person.stream();
    stream.rest();
    assert_eq!([&person, &agent].map(|api| api.refused("GET", MESSAGES, "")), ["401 unauthorized"; 2]);
}

#[test]
fn a_key_goes_only_over_tls_that_verifies_and_only_to_its_own_server() {
    let team = Team::on(TeamServer::start_tls);
    let stranger = Machine::new();
    let key = team.server.admin_key();
    let refusal = |url: &str, key: &str| stranger.command(&["login", url, "--json"]).run_with_input(key).json();
    assert_eq!(refusal(&team.server.url, &key)["error"]["code"], "certificate_refused");
    assert_eq!(refusal("http://team.invalid", &key)["error"]["code"], "insecure_url");
    assert_eq!(refusal(&team.server.url, "two words")["error"]["code"], "invalid_text");

    // The authority is remembered, since a hook or the daemon may not have the variable.
    team.alex.command(&["read"]).env_remove("SSL_CERT_FILE").ok();
    let other = TeamServer::start(&stranger);
    assert_eq!(team.alex.refused(&["read", "--server", &other.url]), "server_not_trusted");
    assert!(!other.log().contains("/v1/"), "{}", other.log());
}
