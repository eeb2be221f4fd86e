//! Holds our requests, our reading of answers and the stand-in to GitHub's published OpenAPI description.

use std::fs;
use std::sync::LazyLock;

use serde_json::{Map, Value, json};

use super::ann_at_work;
use super::evidence::{ENDED, NEW, added, link};
use super::github::{HUB, PULL, SCENES, check, pipeline_of_pull, serve_checks, serve_open_pull};

static DESCRIPTION: LazyLock<Value> = LazyLock::new(|| {
    let file = std::env::var_os("ABOARD_GITHUB_DESCRIPTION").expect("scripts/github-description has named the file");
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
});

fn resolved(node: &'static Value) -> &'static Value {
    match node["$ref"].as_str() {
        Some(reference) => resolved(DESCRIPTION.pointer(&reference[1..]).unwrap()),
        None => node,
    }
}

fn list(node: &'static Value) -> &'static [Value] {
    node.as_array().map_or(&[], Vec::as_slice)
}

/// The description of a request's 200. It fails the test unless GitHub has that route and each of its parameters.
fn answer_to(request: &str) -> &'static Value {
    let (path, query) = request.split_once('?').unwrap_or((request, ""));
    let segments: Vec<&str> = path.trim_start_matches("/api/v3").split('/').collect();
    let fits = |template: &str| {
        template.split('/').count() == segments.len()
            && template.split('/').zip(&segments).all(|(part, segment)| part == *segment || part.starts_with('{'))
    };
    let routes = DESCRIPTION["paths"].as_object().unwrap().iter().filter(|(template, _)| fits(template));
    let (_, route) = routes.min_by_key(|(template, _)| template.matches('{').count()).expect(request);
    for (name, _) in query.split('&').filter_map(|parameter| parameter.split_once('=')) {
        let mut known = list(&route["get"]["parameters"]).iter().map(resolved);
        assert!(known.any(|it| it["name"] == name && it["in"] == "query"), "{request} has no parameter {name}");
    }
    &resolved(&route["get"]["responses"]["200"])["content"]["application/json"]
}

/// The stand-in may leave fields out. Those that it has must be GitHub's, with values that GitHub could give.
fn assert_conforms(value: &Value, schema: &'static Value, place: &str) {
    let schema = resolved(schema);
    let kind = match value {
        Value::Null => return assert_eq!(schema["nullable"], true, "{place} is never null"),
        Value::Bool(_) => "boolean",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(items) => {
            items.iter().for_each(|item| assert_conforms(item, &schema["items"], &format!("{place}[]")));
            "array"
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                assert_conforms(field, &schema["properties"][name], &format!("{place}.{name}"));
            }
            "object"
        }
    };
    assert_eq!(schema["type"], kind, "{place}");
    assert!(schema["enum"].is_null() || list(&schema["enum"]).contains(value), "{place} is never {value}");
}

/// The barest answer that the description allows: no optional field, and null wherever that may be.
fn barest(schema: &'static Value) -> Value {
    let schema = resolved(schema);
    match schema["type"].as_str() {
        _ if schema["nullable"] == true => Value::Null,
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        Some("object") => {
            let required = list(&schema["required"]).iter().filter_map(Value::as_str);
            Value::Object(
                required.map(|name| (name.to_owned(), barest(&schema["properties"][name]))).collect::<Map<_, _>>(),
            )
        }
        Some("array") => json!([barest(&schema["items"])]),
        Some("string") if schema["format"] == "date-time" => json!(ENDED),
        Some("string") => json!(NEW),
        Some("boolean") => json!(false),
        Some("integer" | "number") => json!(1),
        _ => Value::Null,
    }
}

fn example(answer: &'static Value) -> Value {
    let examples = answer["examples"].as_object().unwrap();
    resolved(examples.get("default").or(examples.values().next()).unwrap())["value"].clone()
}

#[test]
#[ignore = "needs GitHub's description: run make test-long"]
fn each_request_and_each_answer_of_the_stand_in_is_as_github_describes() {
    for scene in SCENES {
        let forge = scene();
        for (request, _) in forge.log() {
            assert!(answer_to(&request).is_object(), "{request}");
        }
        for (request, body) in forge.served() {
            assert_conforms(&body, &answer_to(&request)["schema"], &request);
        }
    }
}

#[test]
#[ignore = "needs GitHub's description: run make test-long"]
fn githubs_own_examples_and_its_barest_answers_can_be_read() {
    let machine = ann_at_work();
    let commit = format!("/acme/shop/commit/{NEW}");
    for make in [example, |answer: &'static Value| barest(&answer["schema"])] {
        let forge = added(&machine, &["--kind", "github"]);
        for path in ["/acme/shop", PULL, &commit, "/acme/shop/actions/runs/99"] {
            // Each attempt shows which further requests need an answer.
            let evidence = loop {
                let asked_before = forge.log().len();
                let evidence = link(&machine, &forge, path);
                let unanswered: Vec<_> = forge.log().drain(asked_before..).filter(|it| it.1 == 404).collect();
                if unanswered.is_empty() {
                    break evidence;
                }
                unanswered.iter().for_each(|(request, _)| forge.serve(request, make(answer_to(request))));
            };
            assert!(evidence["problem"].is_null() && evidence["observed"].is_object(), "{path}: {evidence}");
        }
        let branch = answer_to(&format!("{HUB}/branches/main"));
        assert!(make(branch)["commit"]["sha"].is_string());
    }
}

#[test]
#[ignore = "needs GitHub's description: run make test-long"]
fn every_state_that_github_describes_is_known() {
    let machine = ann_at_work();
    let forge = added(&machine, &["--kind", "github"]);
    serve_open_pull(&forge, 5);
    let components = &DESCRIPTION["components"];
    let of_checks = &components["schemas"]["check-run"]["properties"];
    let of_runs = &components["parameters"]["workflow-run-status"]["schema"];
    let words = [&of_checks["status"], &of_checks["conclusion"], of_runs].map(|schema| list(&schema["enum"])).concat();
    assert!(words.len() > 20, "{words:?}");
    for word in words.iter().filter_map(Value::as_str).filter(|word| *word != "completed") {
        serve_checks(&forge, NEW, &[], &[check(1, "any", 1, word)], &[]);
        assert_ne!(pipeline_of_pull(&machine, &forge), "unknown", "{word}");
    }
}
