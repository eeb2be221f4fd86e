//! Writes new JSON the way that the text round it is written.

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::tree::Node;

pub struct Layout {
    /// What goes before each item: a line break and the indent or, on one line, nothing.
    pub lead: String,
    /// One level of indent.
    unit: String,
}

impl Layout {
    /// For the items of a container.
    pub fn within(text: &str, root: &Node, container: &Node) -> Layout {
        let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let unit = root.children.first().map_or(Some("  "), |first| own_indent(text, first));
        let indent = match container.children.last() {
            Some(last) => own_indent(text, last).map(str::to_owned),
            None => unit.map(|unit| line_indent(text, container.start).to_owned() + unit),
        };
        Layout {
            lead: indent.map(|indent| format!("{newline}{indent}")).unwrap_or_default(),
            unit: unit.unwrap_or("  ").to_owned(),
        }
    }

    /// What goes before the container's closing bracket.
    pub fn tail(&self) -> &str {
        self.lead.strip_suffix(&self.unit).unwrap_or(&self.lead)
    }

    pub fn item(&self, name: Option<&str>, value: &impl Serialize) -> String {
        let mut bytes = Vec::new();
        let (written, colon) = if self.lead.is_empty() {
            (serde_json::to_writer(&mut bytes, value), ":")
        } else {
            let formatter = PrettyFormatter::with_indent(self.unit.as_bytes());
            (value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter)), ": ")
        };
        written.expect("our own values are JSON");
        let name = name.map(|name| format!("\"{name}\"{colon}")).unwrap_or_default();
        name + &String::from_utf8_lossy(&bytes).replace('\n', &self.lead)
    }
}

/// None unless the node starts its line.
fn own_indent<'t>(text: &'t str, node: &Node) -> Option<&'t str> {
    let (_, before) = text[..node.start].rsplit_once('\n')?;
    before.trim_ascii().is_empty().then_some(before)
}

fn line_indent(text: &str, at: usize) -> &str {
    let line = text[..at].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}
