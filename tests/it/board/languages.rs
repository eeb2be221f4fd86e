//! Mentions and search, in languages that put no space between words and in those that inflect them.

use serde_json::json;

use super::http::Api;
use super::{board_with, bodies, each, say};

const TEXTS: [&str; 20] = [
    "Two refunds were retried",
    "StripePaymentGateway calls parseHTTPResponse for PRs",
    "Rename payment_gateway in commit 3fa9ed",
    "バスで行きます",
    "パスを直した",
    "ﾃﾞｰﾀﾍﾞｰｽのﾊﾞｸﾞ",
    "社内の会議",
    "会社員の佐々木さん",
    "東京と京都",
    "東京都の第 3 章",
    "第1章有3个API错误",
    "결제를 API가 거부했습니다",
    "제 결정",
    "กินข้าวกับ\u{200b}ปู่",
    "ข่าวปูม้า",
    "काम पूरा",
    "कम समय",
    "Die Straße nach Łódź, ΟΔΟΣ",
    "قرأت الكِتاب",
    "הקובץ בשרת",
];

/// Each search, and the places in `TEXTS` of all that it finds.
const SEARCHES: &[(&str, &[usize])] = &[
    ("refund", &[0]),
    ("Retries REFUNDED", &[0]),
    ("Gateway", &[1, 2]),
    ("PaymentGateway", &[1, 2]),
    ("paymentgateways", &[1, 2]),
    ("PAYMENT_GATEWAY", &[1, 2]),
    ("stripepaymentgateway http pr", &[1]),
    ("3FA9ED", &[2]),
    ("バス", &[3]),
    ("ハ\u{3099}ス", &[3]),
    ("ﾊﾟｽ", &[4]),
    ("ハス", &[]),
    ("データベース バグ", &[5]),
    ("会社", &[7]),
    ("会", &[6, 7]),
    ("会　社", &[6, 7]),
    ("佐々木", &[7]),
    ("京都", &[8, 9]),
    ("東京都", &[9]),
    ("第3章", &[9]),
    ("ａｐｉ错误", &[10]),
    ("api", &[10, 11]),
    ("결제", &[11]),
    ("\u{1100}\u{1167}\u{11af}\u{110c}\u{1166}를 거부", &[11]),
    ("ข้าว", &[13]),
    ("กับปู่", &[13]),
    ("ปู", &[14]),
    ("काम", &[15]),
    ("strasse lodz οδός", &[17]),
    ("كتاب", &[18]),
    ("קובץ שרת", &[19]),
];

#[test]
fn a_search_finds_the_same_in_messages_and_in_tasks() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    for text in TEXTS {
        person.post(json!({"body": text}));
        person.ok("POST", "/v1/boards/general/tasks", json!({"title": text}));
    }
    for (words, places) in SEARCHES {
        let expected: Vec<&str> = places.iter().rev().map(|place| TEXTS[*place]).collect();
        let found = machine.ok(&["search", words]);
        assert_eq!(bodies(&found), expected, "messages for {words}");
        assert_eq!(each(&found["tasks"], "title"), expected, "tasks for {words}");
    }
}

#[test]
fn a_phrase_is_found_behind_newer_messages_that_only_have_its_pieces() {
    let machine = board_with(&["ann"]);
    let person = Api::person(&machine);
    for body in ["東京都へ", "東京都で", "東京都に"] {
        person.post(json!({"body": body}));
        for _ in 0..5 {
            person.post(json!({"body": "東京と京都"}));
        }
    }
    assert_eq!(bodies(&machine.ok(&["search", "東京都", "--limit", "2"])), ["東京都に", "東京都で"]);
    assert_eq!(bodies(&machine.ok(&["search", "東京都", "--limit", "4"])).len(), 3);
}

#[test]
fn a_mention_needs_no_space_round_it_and_a_package_is_none() {
    let machine = board_with(&["ann", "bob", "cook"]);
    let mentioning = ["麻烦@cook检查烤箱", "＠cookさん、お願いします"];
    let others = ["npm i @cook/tools", "写信给张三@cook.com", "```python\n@cook\ndef dinner(): ...\n```"];
    for body in mentioning.iter().chain(&others) {
        say(&machine, "ann", &["--to", "@bob", body]);
    }
    assert_eq!(bodies(&machine.ok(&["inbox", "--as", "cook"])), mentioning);
}
