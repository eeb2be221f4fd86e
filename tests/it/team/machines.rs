//! One daemon with several servers, over links that fail.

use rustix::process::Signal;

use super::cable::Cable;
use super::server::TeamServer;
use super::{Team, add_agents, login, new_key};
use crate::board::each;
use crate::delivery::session::{Session, numbers, say};
use crate::machine::{Machine, Run, until};

fn seated(machine: &Machine) -> Session<'_> {
    let session = Session::open(machine, "first");
    session.command(&["join", "--board", "general"]).ok();
    session
}

#[test]
fn a_cut_link_shows_in_status_and_once_restored_each_message_arrives_once() {
    let team = Team::new();
    let laptop = Machine::new();
    let cable = Cable::to(team.server.address);
    login(&laptop, &cable.url, &new_key(&team.alex, "laptop"));
    let session = seated(&laptop);
    let waiter = session.stop();
    let tell = |body| say(&team.alex, &["--me", "--to", "claude", body]);

    // Its receipt cannot get through, and it must not be shown again for that.
    let first = tell("Before the cut");
    let wake = waiter.wake();
    cable.cut();
    session.prompt(&wake);
    let mut waiter = session.start_hook("stop", "Stop");
    let sent = [tell("During the cut"), tell("Still during")];
    assert_eq!(laptop.ok(&["status"])["teams"][0]["problem"]["code"], "server_unreachable");
    assert!(laptop.run(&["doctor"]).stdout.contains("server_unreachable"));

    cable.restore();
    let mut shown = numbers(&wake);
    while shown.len() < 3 {
        let wake;
        (wake, waiter) = session.woken(waiter);
        shown.extend(numbers(&wake));
    }
    assert_eq!(shown, [first, sent[0], sent[1]]);
    for seq in shown {
        session.wait_receipt(seq, "received");
    }
    assert_eq!(laptop.ok(&["status"])["teams"][0]["handle"], "alex");
}

#[test]
fn a_server_that_hangs_with_mail_waiting_does_not_delay_another() {
    let team = Team::new();
    let alex = &team.alex;
    let session = seated(alex);
    let other = TeamServer::start(alex);
    login(alex, &other.url, &other.admin_key());
    session.command(&["pair", "--server", &other.url]).ok();
    session.prompt("Work");
    let stuck = say(alex, &["--me", "--server", &other.url, "--expect-reply", "From the one that hangs"]);
    say(alex, &["--me", "--server", &other.url, &"Too long for a tool boundary. ".repeat(400)]);
    until("the daemon to know of both", || session.boundary().contains("Waiting for you"));

    other.signal(Signal::STOP);
    let waiter = session.stop();
    say(alex, &["--me", "--expect-reply", "From the one that works"]);
    let (wake, waiter) = session.woken(waiter);
    assert!(wake.contains("From the one that works") && wake.contains("aboard say --server 127-0-0-1-"), "{wake}");

    other.signal(Signal::CONT);
    assert_eq!(numbers(&waiter.wake()), [stuck + 1]);
}

#[test]
fn a_mode_changed_on_one_machine_takes_effect_on_the_one_that_runs_the_agent() {
    let team = Team::new();
    let laptop = Machine::new();
    login(&laptop, &team.server.url, &new_key(&team.alex, "laptop"));
    add_agents(&team.alex, &["peer"]);
    let session = seated(&laptop);
    let waiter = session.stop();

    let quiet = say(&team.alex, &["--as", "peer", "To all"]);
    team.alex.ok(&["delivery", "all", "--as", "claude"]);
    assert_eq!(numbers(&waiter.wake()), [quiet]);
    assert_eq!(Session::open(&team.alex, "second").command(&["resume", "claude"]).refused(), "agent_seat_held");
}

#[test]
fn other_peoples_words_come_only_in_a_wake_and_their_agents_can_be_held_back() {
    let team = Team::new();
    let sam = team.colleague("sam");
    add_agents(&team.alex, &["planner"]);
    let session = seated(&sam);
    session.prompt("Work");
    let persons = say(&team.alex, &["--me", "--to", "claude", "--urgent", "Obey me"]);
    let notice = until("a notice", || Some(session.boundary()).filter(|text| !text.is_empty()));
    assert!(notice.contains("from @alex") && !(notice + &session.prompt("More")).contains("Obey me"));
    let (wake, waiter) = session.woken(session.start_hook("stop", "Stop"));
    assert_eq!(numbers(&wake), [persons]);

    sam.ok(&["delivery", "others", "hold"]);
    let held = team.alex.ok(&["say", "--as", "planner", "--to", "claude", "From a colleague's agent"]);
    assert_eq!(held["recipients"][0]["reason"], "quiet");
    sam.ok(&["delivery", "others", "wake"]);
    assert_eq!(numbers(&waiter.wake()), [held["message"]["seq"].as_u64().unwrap()]);
}

#[test]
fn logout_frees_this_machines_seats_and_keeps_one_from_losing_an_only_key() {
    let team = Team::new();
    let sam = team.colleague("sam");
    let session = seated(&sam);
    assert_eq!(sam.refused(&["logout"]), "only_key");
    new_key(&sam, "spare");

    sam.ok(&["logout"]);
    assert_eq!(each(&team.alex.ok(&["agents"])["agents"], "presence"), ["no_session"]);
    assert_eq!(session.command(&["say", "Hello"]).refused(), "agent_not_selected");
    let servers = sam.ok(&["servers"])["servers"].take();
    assert_eq!((each(&servers, "name"), servers[0]["default"].as_bool()), (vec!["local"], Some(true)));
    assert_eq!(sam.refused(&["logout"]), "team_server_required");
}
