//! Searching, filtering and ordering tasks, and naming those next to one.

use super::{ann_at_work, task};
use crate::board::each;
use crate::board::http::Api;

fn listed(person: &Api, query: &str) -> String {
    each(&person.get(&format!("/v1/boards/general/tasks?{query}"))["tasks"], "ref").join(" ")
}

#[test]
fn accepted_tasks_are_paged_by_when_they_were_accepted() {
    let machine = ann_at_work();
    let person = Api::person(&machine);
    for number in ["T-2", "T-3"] {
        task(&machine, "me", &["new", "A part"]);
        task(&machine, "ann", &["claim", number]);
    }
    for number in ["T-1", "T-2", "T-3"] {
        task(&machine, "ann", &["done", number, "Done"]);
    }
    for number in ["T-2", "T-3", "T-1"] {
        task(&machine, "me", &["accept", number]);
    }
    task(&machine, "ann", &["note", "T-2", "A later word does not move it"]);
    machine.ok(&["say", "--as", "ann", "--task", "T-2", "Nor does this"]);

    assert_eq!(listed(&person, "state=accepted&last_finished=true&limit=2"), "T-1 T-3");
    assert_eq!(listed(&person, "state=accepted&last_finished=true&after=T-3"), "T-2");
    assert_eq!(listed(&person, "state=accepted&last_finished=true&member=ann&q=part"), "T-3 T-2");
    assert_eq!(person.refused("GET", "/v1/boards/general/tasks?last_finished=true", ""), "400 invalid_request");
}

#[test]
fn tasks_are_found_by_their_words_and_by_who_has_them() {
    let machine = ann_at_work();
    let person = Api::person(&machine);
    task(&machine, "me", &["new", "Überweisung", "--goal", "Covers 100% of the schema", "--assign", "bob"]);
    assert_eq!(listed(&person, "q=SCHEMA"), "T-1 T-2");
    assert_eq!(listed(&person, "q=%C3%BCberw+100%25"), "T-2");
    assert_eq!(listed(&person, "q=t-1"), "T-1");
    assert_eq!(listed(&person, "q=_"), "");
    assert_eq!(listed(&person, "member=bob"), "T-2");
    assert_eq!(person.refused("GET", "/v1/boards/general/tasks?member=bbo", ""), "404 member_not_found");
}

#[test]
fn a_task_names_its_dependencies_in_both_directions() {
    let machine = ann_at_work();
    task(&machine, "me", &["new", "Write the queries", "--needs", "T-1"]);
    task(&machine, "me", &["new", "Ship it", "--needs", "T-2"]);
    let page = Api::person(&machine).get("/v1/boards/general/tasks/T-2");
    assert_eq!(each(&page["dependencies"], "title"), ["Write the schema"]);
    assert_eq!(each(&page["dependencies"], "state"), ["active"]);
    assert_eq!(each(&page["dependants"], "title"), ["Ship it"]);
}
