//! A snapshot that can only grow: one fact of the interface on each line.

use std::collections::BTreeSet;
use std::fs;

use crate::repository::root;

pub type Facts = BTreeSet<String>;

/// `UPDATE_DOCS` adds what is new. Nothing takes a line away but an edit by hand.
#[track_caller]
pub fn assert_kept(name: &str, facts: &Facts) {
    let path = root().join("tests/interface").join(name).with_extension("txt");
    let kept: Facts = fs::read_to_string(&path).unwrap_or_default().lines().map(String::from).collect();
    let (gone, new): (Vec<_>, Vec<_>) = (kept.difference(facts).collect(), facts.difference(&kept).collect());
    assert!(gone.is_empty(), "This breaks programs that rely on {}: {gone:#?}", path.display());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(path, facts.iter().map(|fact| format!("{fact}\n")).collect::<String>()).unwrap();
    } else {
        assert!(new.is_empty(), "To promise these too, run `UPDATE_DOCS=1 cargo test promises::`: {new:#?}");
    }
}
