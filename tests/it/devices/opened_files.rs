//! Which files the collector opens. Only Linux can tell a test that, with inotify.

use std::fs;
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::os::unix::fs::symlink;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
use serde_json::{Value, json};

use super::discovery::native_ids;
use super::transcripts::{claude, codex, omp};
use super::{enrol, sessions};
use crate::board::each;
use crate::machine::{Run, TIMEOUT, poll, until};
use crate::team::Team;

/// Notes which files of some folders are opened.
struct Opens(OwnedFd);

impl Opens {
    fn beside(files: &[&Path]) -> Opens {
        let watch = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
        for file in files {
            inotify::add_watch(&watch, file.parent().unwrap(), WatchFlags::OPEN).unwrap();
        }
        Opens(watch)
    }

    /// A folder that is listed has no name here.
    fn take(&self) -> Vec<String> {
        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut reader = inotify::Reader::new(&self.0, &mut buffer);
        let name = |event: inotify::Event| event.file_name().unwrap_or_default().to_string_lossy().into_owned();
        std::iter::from_fn(|| reader.next().ok().map(name)).collect()
    }
}

#[test]
fn nothing_is_read_before_enrolment_or_outside_the_roots_and_no_words_are_sent() {
    let team = Team::new();
    let (machine, cable) = team.behind_a_cable();
    let project = &machine.project;
    let beside = machine.root.join("private");
    let alike = machine.root.join("project-two");
    let way_out = project.join("way-out");
    for folder in [&beside, &alike] {
        fs::create_dir(folder).unwrap();
    }
    symlink(&beside, &way_out).unwrap();
    let ours = [claude, codex, omp].map(|write| write(&machine, project, "ours", "The merger is secret"));
    let private = claude(&machine, &beside, "private", "Nobody's business");
    for write in [claude, codex, omp] {
        for (folder, id) in [(&alike, "alike"), (&way_out, "linked"), (&project.join("../private"), "dotted")] {
            write(&machine, folder, id, "Nobody's business");
        }
    }
    let elsewhere = machine.write("elsewhere.jsonl", fs::read_to_string(&ours[0]).unwrap().replace("ours", "link"));
    symlink(elsewhere, ours[0].with_file_name("link.jsonl")).unwrap();
    let keys = [".claude/.credentials.json", ".claude/sessions/1.abc.key", ".codex/auth.json"];
    let keys = keys.map(|path| machine.write(path, "a-harness-credential"));
    let remote = "git init -q && git remote add origin https://ann:hunter2@example.com/shop/pay.git";
    assert_eq!(machine.program("sh").args(["-c", remote]).run().code, Some(0));

    let inside = Opens::beside(&[&ours[0], &ours[1], &ours[2]]);
    let outside = Opens::beside(&[&private]);
    let beside_keys = Opens::beside(&[&keys[0], &keys[1], &keys[2]]);
    machine.ok(&["daemon", "start"]);
    assert_eq!((machine.ok(&["devices"])["devices"].take(), sessions(&machine)), (json!([]), vec![]));
    assert_eq!(inside.take(), [""; 0]);

    enrol(&machine);
    until("three sessions", || sessions(&machine).len() >= 3);
    assert_eq!(native_ids(&machine), ["ours"; 3]);
    let listed = sessions(&machine);
    let field = |harness: &str, name: &str| listed.iter().find(|it| it["harness"] == harness).unwrap()[name].clone();
    assert_eq!(["claude-code", "codex", "omp"].map(|it| field(it, "project")), ["example.com/shop/pay"; 3]);
    assert_eq!(["claude-code", "codex"].map(|it| field(it, "branch")), ["trunk", "next"]);
    assert_eq!(["person", "device", "state"].map(|it| field("codex", it)), ["alex", "laptop", "unknown"]);
    assert_eq!(["state", "state_source"].map(|it| field("claude-code", it)), ["closed", "registry"]);
    assert_eq!((field("omp", "fresh"), field("omp", "state_source")), (json!(true), Value::Null));

    assert_eq!(outside.take(), [""; 0]);
    assert!(beside_keys.take().iter().all(|name| keys.iter().all(|key| !key.ends_with(name) || name.is_empty())));
    let sent = cable.take_sent();
    for word in ["merger", "business", "hunter2", "a-harness-credential", "private", "project-two"] {
        assert!(!sent.contains(word), "{word} reached the server");
    }
}

#[test]
fn with_5000_sessions_a_poll_that_finds_no_change_opens_no_transcript_and_sends_a_heartbeat() {
    let team = Team::new();
    let (machine, cable) = team.behind_a_cable();
    let write = |number: usize| [claude, codex, omp][number % 3](&machine, &machine.project, &format!("n{number}"), "");
    let files: Vec<_> = (0..5000).map(write).collect();
    enrol(&machine);
    let mut sent = String::new();
    let first = poll(4 * TIMEOUT, || {
        sent += &cable.take_sent();
        sent.contains(r#""whole":true"#)
    });
    assert_eq!((first, sent.matches("native_id").count()), (Some(()), 5000));

    let opens = Opens::beside(&[&files[0], &files[1], &files[2]]);
    let mut sent = String::new();
    let heartbeat = poll(2 * TIMEOUT, || {
        sent += &cable.take_sent();
        sent.split_once("POST /v1/device/report").is_some_and(|(_, rest)| rest.contains("\r\n\r\n{}"))
    });
    let opened = opens.take();
    assert!(heartbeat.is_some() && !sent.contains("native_id"), "{sent}");
    assert!(opened.len() >= 6 && opened.iter().all(String::is_empty), "{opened:?}");

    fs::File::options().write(true).open(&files[7]).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    opens.take();
    let report = until("the change", || Some(cable.take_sent()).filter(|sent| sent.contains("native_id")));
    assert_eq!(report.matches("native_id").count(), 1);
    assert!(opens.take().iter().all(String::is_empty));

    let mut seen = 0;
    let mut after = None::<String>;
    while seen == 0 || after.is_some() {
        let from = after.iter().map(|id| format!("--after={id}"));
        let page = machine.command(&["sessions", "--limit", "1000"]).args(from).ok();
        let ids = each(&page["sessions"], "id");
        seen += ids.len();
        after = (page["more"] == true).then(|| ids[999].to_owned());
    }
    assert_eq!(seen, 5000);
}
