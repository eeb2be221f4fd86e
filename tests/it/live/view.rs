//! A real session behind the board view. This side runs the harness and scripts its model, and the person's side is
//! `ui/tests/harness.spec.ts`.

use std::process::Command;
use std::time::Duration;

use super::harness::{Harness, Kind};
use super::model::{Gate, Step};
use crate::machine::{Machine, poll};
use crate::repository::root;

/// The browser must start first. It gives up by itself, sooner than this.
const BROWSER_TIMEOUT: Duration = Duration::from_mins(3);

played_by!(the_view_follows_a_session_and_its_answer_wakes_it: claude);
fn the_view_follows_a_session_and_its_answer_wakes_it(machine: &Machine, kind: Kind) {
    let agent = Harness::seated(machine, kind);
    let first_reply = Gate::default();
    let ask = Step::shell("aboard ask 'Where to?' 'To staging' 'To production'").behind(&first_reply);
    agent.model.when("Deploy the branch", [ask, Step::say("I have asked")]);
    agent.model.when("After lunch", [Step::shell("aboard say 'It is deployed.'"), Step::say("Done")]);

    machine.ok(&["device", "enroll", "--name", "laptop", "--root", "."]);
    machine.ok(&["device", "history", "on"]);
    machine.set("BROWSER", "true");
    let link = machine.ok(&["open"])["url"].take();
    let mut browser = Command::new("npx");
    browser.args(["--no", "playwright", "test", "--grep", "@harness", "--output", "test-results/harness"]);
    browser.current_dir(root().join("ui")).env("SIGN_IN_LINK", link.as_str().unwrap());

    std::thread::scope(|scope| {
        let person = scope.spawn(|| browser.output().expect("npx is installed"));
        // The person reacts to their own message once they have seen the session at work on it.
        let has_reacted = || machine.ok(&["read", "--me"])["messages"].to_string().contains("👀");
        poll(BROWSER_TIMEOUT, || person.is_finished() || has_reacted());
        first_reply.open();
        let output = person.join().unwrap();
        let printed = [output.stdout, output.stderr].concat();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&printed));
    });
    agent.assert_delivered_once("To staging\n\nAfter lunch");
    // The view offers this command for a device that allows nothing.
    machine.ok(&["device", "allow", "--project", ".", "--harness", "claude-code"]);
}
