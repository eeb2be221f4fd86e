//! A JSON file of the user's, edited by splicing so that every other byte stays.
//!
//! Removing an item undoes appending it exactly. What the text alone cannot tell, whether a container was there before
//! and how it was written while empty, is kept in [`Blanks`].

mod layout;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::api::{Code, Error, Result};
use crate::harness::setup::Setup;
use layout::Layout;
use tree::{Kind, Node};

/// What was there, and empty, when we first put something in it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Blanks {
    /// The whole text of a file that held no JSON.
    file: Option<String>,
    /// The space between the brackets of each container, by its keys.
    containers: BTreeMap<String, String>,
}

pub struct Document<'a> {
    path: &'a Path,
    pub text: String,
    /// `text` with its comments blanked out.
    bare: String,
    root: Option<Node>,
    pub blanks: Blanks,
}

impl<'a> Document<'a> {
    pub fn parse(path: &'a Path, text: String, blanks: Blanks) -> Result<Document<'a>> {
        Document::with_bare_text(path, text.clone(), text, blanks)
    }

    /// A settings file of this harness, which may have comments if the harness takes them.
    pub fn of(harness: &dyn Setup, path: &'a Path, text: String, blanks: Blanks) -> Result<Document<'a>> {
        let bare = if harness.reads_comments() { tree::without_comments(&text) } else { text.clone() };
        Document::with_bare_text(path, text, bare, blanks)
    }

    fn with_bare_text(path: &'a Path, text: String, bare: String, blanks: Blanks) -> Result<Document<'a>> {
        let root = tree::parse(&bare).map_err(|fault| {
            refusal(Code::SettingsInvalid, path, fault.line, &format!("this is not valid JSON ({})", fault.reason))
        })?;
        Ok(Document { path, text, bare, root, blanks })
    }

    /// Whether nothing is left but what we made to hold our entries.
    pub fn is_hollow(&self) -> bool {
        let is_empty = |root: &Node| root.children.is_empty() && !self.blanks.containers.contains_key("");
        self.text == self.bare && self.root.as_ref().is_none_or(is_empty)
    }

    /// The names in an object. None are there if it is not.
    pub fn names(&self, keys: &[&str]) -> Result<Vec<String>> {
        let children = self.container(keys, Kind::Object)?.map_or(&[][..], |node| &node.children);
        Ok(children.iter().map(|child| child.key.clone()).collect())
    }

    /// The indices of an array, as keys.
    pub fn indices(&self, keys: &[&str]) -> Result<Vec<String>> {
        let length = self.container(keys, Kind::Array)?.map_or(0, |node| node.children.len());
        Ok((0..length).map(|index| index.to_string()).collect())
    }

    /// The index of a list's last entry that is one of these texts.
    pub fn index_of_last(&self, keys: &[&str], texts: &[&str]) -> Result<Option<String>> {
        let is_wanted = |index: &String| {
            let entry = self.get::<String>(&[keys, &[index]].concat());
            entry.is_ok_and(|entry| entry.is_some_and(|entry| texts.contains(&&*entry)))
        };
        Ok(self.indices(keys)?.into_iter().rfind(is_wanted))
    }

    /// None if there is no such value, or it has another shape.
    pub fn get<T: DeserializeOwned>(&self, keys: &[&str]) -> Result<Option<T>> {
        Ok(self.find(keys)?.and_then(|node| serde_json::from_str(&self.bare[node.value.clone()]).ok()))
    }

    /// Appends to an array, making it and the objects above it if need be.
    pub fn push(&mut self, keys: &[&str], value: &impl Serialize) -> Result<()> {
        if self.root.is_none() {
            self.blanks.file = Some(self.text.clone());
            self.splice(self.text.len()..self.text.len(), if self.text.contains("\r\n") { "{}\r\n" } else { "{}\n" })?;
        } else {
            self.note_blank(keys)?;
        }
        for depth in 0..keys.len() {
            self.container(&keys[..depth], Kind::Object)?;
            if self.find(&keys[..=depth])?.is_none() {
                let empty = if depth + 1 == keys.len() { serde_json::json!([]) } else { serde_json::json!({}) };
                self.blanks.containers.remove(&keys[..=depth].join("/"));
                self.append(&keys[..depth], Some(keys[depth]), &empty)?;
            }
        }
        self.container(keys, Kind::Array)?;
        self.append(keys, None, value)
    }

    pub fn replace(&mut self, keys: &[&str], value: &impl Serialize) -> Result<()> {
        let text = self.layout(&keys[..keys.len() - 1])?.item(None, value);
        self.splice(self.existing(keys)?.value.clone(), &text)
    }

    /// Removes an item, and with it each container above that we made and that it leaves empty.
    pub fn remove(&mut self, keys: &[&str]) -> Result<()> {
        let above = &keys[..keys.len() - 1];
        let parent = self.existing(above)?;
        let item = self.existing(keys)?;
        let before = parent.children.iter().rfind(|sibling| sibling.start < item.start);
        let after = parent.children.iter().find(|sibling| sibling.start > item.start);
        let inside = parent.value.start + 1..parent.value.end - 1;
        match (before, after, self.blanks.containers.get(&above.join("/")).cloned()) {
            (Some(before), ..) => self.splice(before.value.end..item.value.end, ""),
            (None, Some(after), _) => self.splice(item.start..after.start, ""),
            (None, None, Some(blank)) => self.splice(inside, &blank),
            (None, None, None) if !above.is_empty() => self.remove(above),
            (None, None, None) => match self.blanks.file.clone() {
                Some(blank) => self.splice(0..self.text.len(), &blank),
                None => self.splice(inside, ""),
            },
        }
    }

    /// Notes the innermost container on the way to `keys`, if it is empty.
    fn note_blank(&mut self, keys: &[&str]) -> Result<()> {
        for depth in 0..=keys.len() {
            let Some(node) = self.find(&keys[..depth])? else { break };
            if node.kind != Kind::Scalar && node.children.is_empty() {
                let inside = self.text[node.value.start + 1..node.value.end - 1].to_owned();
                self.blanks.containers.insert(keys[..depth].join("/"), inside);
            }
        }
        Ok(())
    }

    fn append(&mut self, keys: &[&str], name: Option<&str>, value: &impl Serialize) -> Result<()> {
        let layout = self.layout(keys)?;
        let container = self.existing(keys)?;
        let item = layout.lead.clone() + &layout.item(name, value);
        match container.children.last() {
            Some(last) => self.splice(last.value.end..last.value.end, &format!(",{item}")),
            None => self.splice(container.value.start + 1..container.value.end - 1, &(item + layout.tail())),
        }
    }

    /// The result is parsed again, so that a faulty edit can never reach the disk.
    fn splice(&mut self, range: Range<usize>, with: &str) -> Result<()> {
        if self.text[range.clone()] != self.bare[range.clone()] {
            let line = self.text[..range.start].matches('\n').count() + 1;
            let reason = "aboard must edit what follows, and would lose a comment there. Move that comment";
            return Err(refusal(Code::SettingsAmbiguous, self.path, line, reason));
        }
        self.text.replace_range(range.clone(), with);
        self.bare.replace_range(range, with);
        self.root = tree::parse(&self.bare).map_err(|fault| Error::internal(fault.reason))?;
        if tree::without_comments(&self.text) != self.bare {
            return Err(Error::internal(format!("an edit of {} fell inside a comment", self.path.display())));
        }
        Ok(())
    }

    fn layout(&self, keys: &[&str]) -> Result<Layout> {
        Ok(Layout::within(&self.text, self.existing(&[])?, self.existing(keys)?))
    }

    fn existing(&self, keys: &[&str]) -> Result<&Node> {
        self.find(keys)?.ok_or_else(|| Error::internal(format!("{} has no {keys:?}", self.path.display())))
    }

    fn container(&self, keys: &[&str], kind: Kind) -> Result<Option<&Node>> {
        match self.find(keys)? {
            Some(node) if node.kind != kind => {
                let what = keys.last().map_or("the file".to_owned(), |key| format!("{key:?}"));
                let shape = if kind == Kind::Object { "an object, in { }" } else { "a list, in [ ]" };
                Err(self.refuse(Code::SettingsInvalid, node, &format!("{what} should hold {shape}")))
            }
            found => Ok(found),
        }
    }

    /// Only a key on the way is refused for being there twice: people repeat others, such as "//", on purpose.
    fn find(&self, keys: &[&str]) -> Result<Option<&Node>> {
        let mut node = self.root.as_ref();
        for key in keys {
            let mut named = node.into_iter().flat_map(|node| &node.children).filter(|child| child.key == *key);
            node = named.next();
            if let Some((first, second)) = node.zip(named.next()) {
                let reason = format!("{key:?} is also on line {}, so which one counts is ambiguous", self.line(first));
                return Err(self.refuse(Code::SettingsAmbiguous, second, &reason));
            }
        }
        Ok(node)
    }

    fn line(&self, node: &Node) -> usize {
        self.text[..node.start].matches('\n').count() + 1
    }

    fn refuse(&self, code: Code, node: &Node, reason: &str) -> Error {
        refusal(code, self.path, self.line(node), reason)
    }
}

fn refusal(code: Code, path: &Path, line: usize, reason: &str) -> Error {
    let message = format!("{}, line {line}: {reason}.", path.display());
    Error::new(code, message, "Correct that line and try again. aboard has left the file as it was.")
}
