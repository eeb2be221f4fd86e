//! Makes the one file that a harness loads, out of its own script and the `Connection` that the scripts share.

use crate::harness::setup::{AboardCommand, Content};

const CONNECTION: &str = include_str!("connection.ts");

/// Drops the export and the import that join the two sources, each of which is one line. OpenCode would run anything
/// exported as a plugin.
pub fn script(own: &str, aboard: &AboardCommand) -> Content {
    let connection = CONNECTION.lines().filter(|line| !line.starts_with("export {"));
    let own = own.lines().filter(|line| !line.ends_with("/bridge/connection.ts\";"));
    defining_aboard(&connection.chain(own).collect::<Vec<_>>().join("\n"), aboard)
}

/// Fills in how a script is to run this program.
pub fn defining_aboard(source: &str, aboard: &AboardCommand) -> Content {
    let aboard = serde_json::to_string(aboard).expect("two strings can be written as JSON");
    let definition = format!("const ABOARD: {{ program: string; home: string | null }} = {aboard};");
    let is_declaration = |line: &str| line.starts_with("declare const ABOARD");
    let lines = source.lines().map(|line| if is_declaration(line) { &definition } else { line });
    Content::Script(lines.collect::<Vec<_>>().join("\n"))
}

#[test]
fn a_script_stands_alone_and_holds_any_path_as_text() {
    let aboard = AboardCommand { program: "/my \"bin\"/`$x`/aboard".into(), home: Some("/a\\b\nc".into()) };
    for own in [include_str!("../omp/extension.ts"), include_str!("../opencode/plugin.ts")] {
        let Content::Script(text) = script(own, &aboard) else { panic!("it is not a script") };
        assert!(text.contains(r#"= {"program":"/my \"bin\"/`$x`/aboard","home":"/a\\b\nc"};"#));
        assert!(!text.contains("connection.ts") && !text.contains("declare "));
        assert_eq!(text.lines().filter(|line| line.starts_with("export ")).count(), 1);
    }
}
