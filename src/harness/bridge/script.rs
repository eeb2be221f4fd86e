//! Makes the one file that a harness loads, out of its own script and the sources that the scripts share.

use serde_json::json;

use crate::harness::Harness;
use crate::harness::setup::{AboardCommand, Content};

const CONNECTION: &str = include_str!("connection.ts");

/// Puts `sources` after the `Connection`. It drops the exports and imports that join them, each of which is one line:
/// OpenCode would run anything exported as a plugin.
pub fn script(sources: &[&str], harness: &dyn Harness, aboard: &AboardCommand) -> Content {
    let joins_sources =
        |line: &str| line.starts_with("export {") || line.starts_with("import ") && line.ends_with(".ts\";");
    let lines = [CONNECTION].iter().chain(sources).flat_map(|source| source.lines());
    defining_aboard(&lines.filter(|line| !joins_sources(line)).collect::<Vec<_>>().join("\n"), harness, aboard)
}

/// Fills in the line that says how a script is to run this program, in TypeScript or JavaScript.
pub fn defining_aboard(source: &str, harness: &dyn Harness, aboard: &AboardCommand) -> Content {
    let values = json!({"harness": harness.name(), "program": aboard.program, "home": aboard.home});
    let definition = format!("const ABOARD = {values};");
    let is_declaration = |line: &str| line.trim_start_matches("declare ").starts_with("const ABOARD");
    let lines = source.lines().map(|line| if is_declaration(line) { &definition } else { line });
    Content::Script(lines.collect::<Vec<_>>().join("\n"))
}

#[test]
fn a_script_stands_alone_and_holds_any_path_as_text() {
    use crate::harness::setup::Site;

    let aboard = AboardCommand { program: "/my \"bin\"/`$x`/aboard".into(), home: Some("/a\\b\nc".into()) };
    let env = crate::home::Env::capture();
    let site = Site { env: &env, project: Some("/project".as_ref()), aboard: &aboard, version: None };
    let items = crate::harness::ALL.iter().flat_map(|harness| harness.setup()).flat_map(|it| it.items(&site).unwrap());
    let scripts: Vec<String> =
        items.filter_map(|item| if let Content::Script(text) = item.content { Some(text) } else { None }).collect();
    assert!(!scripts.is_empty());
    for text in scripts {
        assert!(text.contains(r#""program":"/my \"bin\"/`$x`/aboard""#) && text.contains(r#""home":"/a\\b\nc""#));
        assert!(!text.contains(".ts\"") && !text.contains("declare "));
        assert!(text.lines().filter(|line| line.starts_with("export ")).count() <= 1);
    }
}
