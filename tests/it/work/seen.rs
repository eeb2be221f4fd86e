//! A step that names the version of the task that its caller read.

use serde_json::json;

use super::{ann_at_work, task};
use crate::board::http::Api;

const STEPS: &str = "/v1/boards/general/tasks/T-1/steps";

#[test]
fn a_report_that_was_not_seen_is_not_accepted() {
    let machine = ann_at_work();
    let person = Api::person(&machine);
    let first = task(&machine, "ann", &["done", "T-1", "First"])["seq"].take();
    task(&machine, "me", &["reject", "T-1", "No index"]);
    let second = task(&machine, "ann", &["done", "T-1", "Second"])["seq"].take();
    task(&machine, "ann", &["note", "T-1", "A note changes nothing that is judged"]);

    let accept = json!({"action": "accept"});
    assert_eq!(person.refused("POST", &format!("{STEPS}?seen={first}"), accept.to_string()), "409 task_changed");
    assert_eq!(task(&machine, "me", &["show", "T-1"])["state"], "reported");
    assert_eq!(person.ok("POST", &format!("{STEPS}?seen={second}"), accept)["task"]["state"], "accepted");
}

#[test]
fn a_wrong_value_is_refused_without_a_position_in_json_that_nobody_saw() {
    let machine = ann_at_work();
    let body = json!({"action": "assign", "assignees": ["Ann Lee"]}).to_string();
    let (status, refusal) = Api::person(&machine).send("POST", STEPS, body.as_bytes());
    assert_eq!(status, 400);
    let expected = "Part of the request cannot be used: a name is up to 40 letters, digits, - and _.";
    assert_eq!(refusal["error"]["message"], expected);
}
