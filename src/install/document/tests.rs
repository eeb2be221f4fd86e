use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::{Value, json};

use super::*;

const LISTS: [[&str; 2]; 3] = [["hooks", "Stop"], ["hooks", "SessionEnd"], ["permissions", "allow"]];

fn space() -> impl Strategy<Value = &'static str> {
    select(&["", " ", "\n", "\r\n", "\n  ", "\n\t", " \r\n\r\n    "][..])
}

fn spaced(text: impl Strategy<Value = String>) -> impl Strategy<Value = String> {
    (space(), text, space()).prop_map(|(before, text, after)| format!("{before}{text}{after}"))
}

fn bracketed(open: char, items: impl Strategy<Value = Vec<String>>, close: char) -> impl Strategy<Value = String> {
    (items, space()).prop_map(move |(items, space)| format!("{open}{}{space}{close}", items.join(",")))
}

fn list() -> impl Strategy<Value = String> {
    let item = select(&["1.0", "\"é]\\\"\"", "{ }", "[null]"][..]).prop_map(str::to_owned);
    bracketed('[', prop::collection::vec(spaced(item), 0..3), ']')
}

/// Some of these members, in any order.
fn object(members: Vec<(&'static str, BoxedStrategy<String>)>) -> BoxedStrategy<String> {
    let member = |(name, value)| spaced(spaced(value).prop_map(move |value| format!("\"{name}\":{value}")));
    let all: Vec<_> = members.into_iter().map(member).collect();
    bracketed('{', all.prop_flat_map(|all| subsequence(all.clone(), 0..=all.len())).prop_shuffle(), '}').boxed()
}

fn settings() -> impl Strategy<Value = String> {
    let lists = |names: &[&'static str]| object(names.iter().map(|name| (*name, list().boxed())).collect());
    let hooks = lists(&["Stop", "SessionEnd", "Other"]);
    spaced(object(vec![("hooks", hooks), ("permissions", lists(&["allow", "deny"])), ("env", lists(&["a"]))]))
}

proptest! {
    #[test]
    fn removing_what_was_added_in_any_order_gives_back_every_byte(
        original in settings(),
        order in subsequence(LISTS.to_vec(), 1..=3).prop_shuffle(),
    ) {
        let mut document = Document::parse("settings.json".as_ref(), original.clone(), Blanks::default())?;
        let mut expected: Value = serde_json::from_str(&original)?;
        let ours = json!({"ours": ["x"]});
        for keys in LISTS.iter().filter(|keys| order.contains(keys)) {
            document.push(keys, &ours)?;
            let list = &mut expected[keys[0]][keys[1]];
            *list = list.as_array().into_iter().flatten().chain([&ours]).cloned().collect();
        }
        prop_assert_eq!(serde_json::from_str::<Value>(&document.text)?, expected);

        for keys in order {
            let last = document.indices(&keys)?.pop().unwrap();
            document.remove(&[keys[0], keys[1], &last])?;
        }
        prop_assert_eq!(document.text, original);
    }
}
