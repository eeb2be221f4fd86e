//! Where each value of a JSON text is.

use std::ops::Range;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Object,
    Array,
    Scalar,
}

pub struct Node {
    /// Its name in an object, or its index in an array.
    pub key: String,
    /// Where it starts, its name included.
    pub start: usize,
    pub value: Range<usize>,
    pub kind: Kind,
    pub children: Vec<Node>,
}

pub struct Fault {
    pub line: usize,
    pub reason: String,
}

/// The same text with a space for each byte of each comment, so that every value stays where it is.
pub fn without_comments(text: &str) -> String {
    let json = text.strip_prefix('\u{feff}').unwrap_or(text);
    let offset = text.len() - json.len();
    let options = CollectOptions { comments: CommentCollectionStrategy::Separate, tokens: false };
    let comments = parse_to_ast(json, &options, &ParseOptions::default()).ok().and_then(|parsed| parsed.comments);
    let mut bare = text.to_owned();
    for comment in comments.iter().flat_map(|by_place| by_place.values()).flat_map(|list| list.iter()) {
        let range = comment.start() + offset..comment.end() + offset;
        let blank: String = text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect();
        bare.replace_range(range, &blank);
    }
    bare
}

/// None if the text is blank.
pub fn parse(text: &str) -> Result<Option<Node>, Fault> {
    let json = text.strip_prefix('\u{feff}').unwrap_or(text);
    if json.trim_ascii().is_empty() {
        return Ok(None);
    }
    // The parser that gives positions forgives more than the harnesses do.
    serde_json::from_str::<serde::de::IgnoredAny>(json).map_err(|cause| Fault {
        line: cause.line(),
        reason: cause.to_string().split(" at line ").next().unwrap_or_default().to_owned(),
    })?;
    let parsed = parse_to_ast(json, &CollectOptions::default(), &ParseOptions::default())
        .map_err(|cause| Fault { line: cause.line_display(), reason: cause.kind().to_string() })?;
    Ok(parsed.value.map(|root| node(String::new(), root.start(), &root, text.len() - json.len())))
}

fn node(key: String, start: usize, value: &Value, offset: usize) -> Node {
    let (kind, children) = match value {
        Value::Object(object) => {
            let members = object.properties.iter();
            (Kind::Object, members.map(|m| node(m.name.as_str().to_owned(), m.start(), &m.value, offset)).collect())
        }
        Value::Array(array) => {
            let items = array.elements.iter().enumerate();
            (Kind::Array, items.map(|(index, item)| node(index.to_string(), item.start(), item, offset)).collect())
        }
        _ => (Kind::Scalar, Vec::new()),
    };
    Node { key, start: start + offset, value: value.start() + offset..value.end() + offset, kind, children }
}
