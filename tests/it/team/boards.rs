//! Private and open boards, and their owners.

use serde_json::json;

use super::{Team, add_agents};
use crate::board::{bodies, each, say};

#[test]
fn a_private_board_does_not_exist_even_for_an_admin() {
    let team = Team::new();
    let sam = team.colleague("sam");
    let stream = team.server.admin().stream();
    sam.ok(&["board", "new", "salaries"]);
    say(&sam, "me", &["--board", "salaries", "Not for alex"]);
    say(&sam, "me", &["--board", "general", "For alex"]);

    assert!(!stream.find("event: message").is_empty() && stream.find("\"body\"").contains("For alex"));
    assert_eq!(each(&team.alex.ok(&["boards"])["boards"], "name"), ["general"]);
    let refusal = |name| team.alex.run(&["read", "--board", name]).stderr.replace(name, "NAME");
    assert_eq!(refusal("salaries"), refusal("salariez"));

    // Only its name shows, by being taken, and `pair` goes round that.
    let kim = team.machine_of("kim");
    kim.ok(&["connect", team.alex.ok(&["invite", "--person"])["link"].as_str().unwrap()]);
    assert_eq!(kim.ok(&["pair"])["board"]["name"], "project");
}

#[test]
fn a_first_join_line_goes_round_somebody_elses_private_general() {
    let team = Team::new();
    let kim = team.machine_of("kim");
    kim.ok(&["connect", team.alex.ok(&["invite", "--person"])["link"].as_str().unwrap()]);
    assert_eq!(kim.ok(&["invite"])["join"]["board"], "general-2");
}

#[test]
fn a_board_with_no_owner_is_not_made_private() {
    let team = Team::new();
    team.colleague("sam").ok(&["board", "new", "lounge", "--open"]);
    team.alex.ok(&["people", "remove", "sam"]);
    assert_eq!(team.alex.refused(&["board", "private", "--board", "lounge"]), "last_owner");
    team.alex.ok(&["board", "add", "alex", "--owner", "--board", "lounge"]);
    assert_eq!(team.alex.ok(&["board", "private", "--board", "lounge"])["board"]["private"], true);
}

#[test]
fn anybody_reads_an_open_board_and_is_on_it_once_they_write() {
    let team = Team::new();
    let sam = team.colleague("sam");
    team.alex.ok(&["board", "new", "lounge", "--open"]);
    let stream = team.api_of(&sam).stream();
    say(&team.alex, "me", &["--board", "lounge", "Welcome"]);

    stream.find("Welcome");
    assert_eq!(bodies(&sam.ok(&["read", "--board", "lounge"])), ["Welcome"]);
    assert_eq!(sam.ok(&["agents", "--board", "lounge"])["people"], json!(["alex"]));
    assert_eq!(sam.ok(&["status"])["board"], "general");
    assert_eq!(sam.refused(&["board", "private", "--board", "lounge"]), "forbidden");
    team.alex.ok(&["board", "private", "--board", "lounge"]);
    assert_eq!(sam.refused(&["read", "--board", "lounge"]), "board_not_found");

    team.alex.ok(&["board", "open", "--board", "lounge"]);
    sam.ok(&["join", "--board", "lounge"]);
    assert_eq!(sam.ok(&["agents", "--board", "lounge"])["people"], json!(["alex", "sam"]));
}

#[test]
fn a_person_who_is_taken_off_a_board_takes_their_agents_along() {
    let team = Team::new();
    let sam = team.colleague("sam");
    add_agents(&sam, &["builder"]);
    assert_eq!(sam.refused(&["board", "remove", "alex"]), "forbidden");
    assert_eq!(team.alex.refused(&["board", "remove", "alex"]), "last_owner");

    team.alex.ok(&["board", "remove", "sam"]);
    assert_eq!(sam.refused(&["read", "--board", "general"]), "board_not_found");
    assert_eq!(sam.refused(&["read", "--as", "builder"]), "unauthorized");

    team.alex.ok(&["board", "add", "sam", "--owner"]);
    sam.ok(&["board", "add", "alex", "--member"]);
    assert_eq!(team.alex.refused(&["board", "charter", "Mine"]), "forbidden");
    assert_eq!(sam.ok(&["audit", "verify"])["ok"], true);
}

#[test]
fn no_agent_can_pass_for_a_person_and_a_join_line_seats_nobody_else() {
    let team = Team::new();
    let sam = team.colleague("sam");
    sam.ok(&["board", "new", "own"]);
    assert_eq!(sam.refused(&["join", "--board", "own", "--name", "alex"]), "name_taken");

    let line = team.alex.ok(&["invite"])["join"]["line"].take();
    assert_eq!(sam.refused(&["join", line.as_str().unwrap()]), "join_code_invalid");
    team.alex.ok(&["servers", "use", "local"]);
    assert_eq!(team.alex.ok(&["join", line.as_str().unwrap()])["agent"]["owner"], "alex");
    assert_eq!(bodies(&team.alex.ok(&["read", "--as", "member"])), [""; 0], "an agent's name finds its server");
}

#[test]
fn a_person_hears_of_their_own_removal_from_a_private_board() {
    let team = Team::new();
    let key = team.colleague("sam").ok(&["keys", "create", "view"])["key"]["secret"].take();
    let stream = team.server.api().bearing(key.as_str().unwrap()).stream();
    team.alex.ok(&["board", "remove", "sam"]);
    assert!(stream.find("person_removed").contains(r#""handle":"sam""#));
}

#[test]
fn an_invite_is_a_page_for_a_browser_and_names_no_handle_to_copy() {
    let team = Team::new();
    let printed = team.alex.run(&["invite", "--person"]).stdout;
    let command = printed.lines().find(|line| line.starts_with("aboard connect")).unwrap();
    assert!(command.ends_with('\''), "{command}");

    let link = team.link();
    let path = link.strip_prefix(&team.server.url).unwrap();
    for (accepted, kind) in [("text/html,*/*;q=0.8", "text/html"), ("*/*", "text/plain")] {
        let mut response = team.server.api().with("accept", accepted).open("GET", path, b"");
        assert!(response.headers()["content-type"].to_str().unwrap().starts_with(kind));
        assert_eq!(response.headers()["cache-control"], "no-store");
        assert_eq!(response.headers()["referrer-policy"], "no-referrer");
        assert!(!response.body_mut().read_to_string().unwrap().contains("--handle"));
    }
}
