//! Codex, with its sandbox on, so that only an allow rule lets a command reach the board.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;

use serde_json::json;

use super::{Driver, codex_server};
use crate::live::process::Background;
use crate::live::terminal::Terminal;
use crate::live::tools;
use crate::machine::{Machine, until};

pub struct Codex {
    server: RefCell<Option<Background>>,
    uses_server: bool,
}

impl Codex {
    pub fn without_server(self) -> Codex {
        Codex { uses_server: false, ..self }
    }
}

pub fn install(machine: &Machine, model_url: &str) -> Codex {
    tools::link(machine, "codex", "codex");
    // Commands run in a login shell, and /etc/profile may reset PATH.
    let bin = shlex::try_quote(machine.bin.to_str().unwrap()).unwrap();
    machine.write(".bash_profile", format!("export PATH={bin}:/usr/bin:/bin\n"));

    let project = json!(machine.project);
    let config = format!(
        r#"model = "mock-model"
model_provider = "scripted"
approval_policy = "on-request"
sandbox_mode = "workspace-write"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "{model_url}/v1"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0

# The scratch home is under /tmp, and must be as far out of the sandbox's reach as a real one.
[sandbox_workspace_write]
exclude_slash_tmp = true

[projects.{project}]
trust_level = "trusted"

[analytics]
enabled = false

[features]
apps = false
daemon_updates = false
plugins = false
"#
    );
    machine.write(".codex/config.toml", config);
    Codex { server: RefCell::default(), uses_server: true }
}

impl Driver for Codex {
    fn program(&self) -> &'static str {
        "codex"
    }

    fn prepare(&self, machine: &Machine) {
        if !self.uses_server {
            return codex_server::trust_hooks(machine);
        }
        self.server.borrow_mut().get_or_insert_with(|| {
            codex_server::trust_hooks(machine);
            codex_server::start(machine)
        });
    }

    fn open<'m>(&self, machine: &'m Machine, args: &[&str]) -> Terminal<'m> {
        self.prepare(machine);
        let earlier = thread_locks(machine);
        let program = if self.uses_server { &["codex"][..] } else { &["codex", "--no-daemon"] };
        let terminal = Terminal::open(machine, &[program, args].concat());
        terminal.wait_for("mock-model");
        // The prompt is drawn before a new thread exists.
        if !args.contains(&self.resume_argument()) {
            until("Codex to open a thread", || !thread_locks(machine).is_subset(&earlier));
        }
        terminal
    }

    fn input_line<'s>(&self, screen: &'s str) -> Option<&'s str> {
        screen.lines().rfind(|line| line.starts_with('›'))
    }

    fn stop_server(&self) {
        self.server.take();
    }

    fn resume_argument(&self) -> &'static str {
        "resume"
    }

    fn hooks_file(&self) -> Option<&'static str> {
        Some(".codex/hooks.json")
    }
}

fn thread_locks(machine: &Machine) -> BTreeSet<OsString> {
    let files = fs::read_dir(machine.home.join(".codex/thread-writer-locks")).into_iter().flatten().flatten();
    // A thread's lock is named after its UUID; the folder's own lock is not.
    files.map(|file| file.file_name()).filter(|name| name.to_string_lossy().contains('-')).collect()
}
