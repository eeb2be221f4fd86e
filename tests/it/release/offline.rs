//! In local mode nothing leaves the machine.

use std::fs;

use regex_lite::Regex;

use crate::live::terminal::Terminal;
use crate::live::tools;
use crate::machine::Machine;

const A_DAY: &str = r#"set -e
aboard init --yes --allow-commands --harness claude-code --harness codex --harness omp --harness opencode
aboard pair --name ann
session() { CLAUDE_CODE_SESSION_ID=one CLAUDE_PID=$$ "$@"; }
hook() { echo "{\"session_id\":\"one\",\"hook_event_name\":\"$2\"}" | session aboard hook claude-code "$1"; }
hook session-start SessionStart
session aboard join --board general
aboard say --me --to @claude 'See https://example.com/plan'
hook prompt UserPromptSubmit
hook tool PostToolBatch
aboard task new 'Read it'
aboard task link T-1 https://github.com/acme/shop/pull/1
aboard device enroll --name laptop --root .
aboard sessions
aboard audit verify
aboard doctor || test $? = 3
aboard upgrade 2>&1 | grep no_release_source
BROWSER=true aboard open
aboard uninstall
"#;

#[test]
#[ignore = "needs strace and tmux: run make test"]
fn no_command_hook_server_or_daemon_reaches_past_loopback() {
    let machine = Machine::on_sqlite();
    tools::link(&machine, "strace", "strace");
    machine.set("ABOARD_NO_UPDATE_CHECK", "");
    // Any use of it would show as a connection to this port.
    machine.set("ALL_PROXY", "http://127.0.0.1:9");
    machine.install_script("a-day", A_DAY);
    // strace follows the server and the daemon too, and ends only after them.
    let traced =
        "strace -f -qq -o calls -e trace=bind,connect,sendto,sendmsg,sendmmsg a-day; echo \"Ended with $?\"; cat";
    Terminal::open(&machine, &["sh", "-c", traced]).wait_for("Ended with 0");

    let calls = fs::read_to_string(machine.project.join("calls")).unwrap();
    let address = Regex::new(r#"sa_family=AF_INET6?, sin6?_port=htons\((\d+)\)[^"]*"([^"]*)""#).unwrap();
    let mut places: Vec<String> = address.captures_iter(&calls).map(|it| format!("{}:{}", &it[2], &it[1])).collect();
    assert!(places.len() > 10, "{calls}");
    places.retain(|place| place != "127.0.0.1:0");
    places.dedup();
    let server = machine.ok(&["up"])["server"]["url"].as_str().unwrap().replace("http://", "");
    assert_eq!(places, [server]);
}
