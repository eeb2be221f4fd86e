//! One run of every command, by a team that leaves every kind of record behind.

use std::cell::RefCell;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::interface::commands;
use super::kept::Facts;
use crate::board::Lines;
use crate::board::http::Api;
use crate::delivery::session::Session;
use crate::devices::played::{Played, facts, progress, replied};
use crate::devices::{session, text, transcripts};
use crate::live::process::Background;
use crate::machine::{Machine, Run, until};
use crate::team::{Team, new_key};
use crate::work::forge::{Forge, TOKEN};
use crate::work::receiver::Receiver;

const CLAUDE: &str = "echo '2.1.358 (Claude Code)'";
const THERE: &str = "--device box --harness codex --project /work";

pub struct Tour {
    pub team: Team,
    pub forge: Forge,
    /// Such as `task new: .task.ref string`.
    pub shapes: RefCell<Facts>,
    names: Vec<String>,
    /// The error code with which an older client or server may refuse a command that is newer than it.
    too_new_code: Option<&'static str>,
    /// The commands that were refused so.
    pub too_new: RefCell<Vec<String>>,
}

fn note(path: &str, value: &Value, shapes: &mut Facts) {
    let kind = match value {
        Value::Object(fields) => return fields.iter().for_each(|(key, it)| note(&format!("{path}.{key}"), it, shapes)),
        Value::Array(items) => {
            items.iter().for_each(|item| note(&format!("{path}[]"), item, shapes));
            " list"
        }
        Value::Null => "",
        Value::Bool(_) => " boolean",
        Value::Number(_) => " number",
        Value::String(_) => " string",
    };
    shapes.insert(format!("{path}{kind}"));
}

impl Tour {
    fn note(&self, line: &str, answer: &Value) {
        let is_it = |name: &&String| format!("{line} ").starts_with(&format!("{name} "));
        let name = self.names.iter().filter(is_it).max_by_key(|name| name.len()).unwrap();
        note(&format!("{name}: "), answer, &mut self.shapes.borrow_mut());
    }

    #[track_caller]
    fn fed(&self, mut aboard: Command, line: &str, input: &str) -> Value {
        let finished = aboard.args(shlex::split(line).unwrap()).arg("--json").run_with_input(input);
        if self.too_new_code.is_some_and(|code| finished.json()["error"]["code"] == code) {
            self.too_new.borrow_mut().push(line.to_owned());
            return Value::Null;
        }
        assert!(matches!(finished.code, Some(0 | 3)), "{line}: {finished:#?}");
        self.note(line, &finished.json());
        finished.json()
    }

    /// Runs each line on a machine, and gives the last answer.
    #[track_caller]
    fn on(&self, machine: &Machine, lines: &str) -> Value {
        lines.lines().fold(Value::Null, |_, line| self.fed(machine.command(&[]), line.trim(), ""))
    }

    #[track_caller]
    fn run(&self, lines: &str) -> Value {
        self.on(&self.team.alex, lines)
    }

    /// Runs a command that waits for a device to act.
    fn answered(&self, line: &str, device: &Played, progress: Value) {
        let is_asked = |order: &Value| order["reconcile"] == true || order["answer"].is_object();
        std::thread::scope(|scope| {
            scope.spawn(|| device.report(&until(line, || device.orders().into_iter().find(is_asked)), progress));
            self.run(line);
        });
    }

    pub fn of_every_record() -> Tour {
        Tour::by(Team::new(), None)
    }

    pub fn by(team: Team, too_new_code: Option<&'static str>) -> Tour {
        let names = commands().into_iter().map(|(name, _)| name).collect();
        let tour = Tour {
            team,
            forge: Forge::start(),
            shapes: RefCell::default(),
            names,
            too_new_code,
            too_new: RefCell::default(),
        };
        tour.talk();
        tour.work();
        tour.delegate();
        tour.admit();
        let thanks = "say --as ann --to bob 'Thanks.'\n say --as bob --to ann --wait-reply 0 'No, thank you.'";
        tour.run(&[thanks; 4].join("\n"));
        tour.run(&format!("agents\n say --me --to ann 'Enough.'\n {thanks}"));
        tour.run(
            "audit verify
             pair writer-reviewer --server local --name writer --title 'At home'
             say --server local --as writer --to alex 'A café’s worth of text 👀'
             audit verify --server local",
        );
        // Nothing of this is in the first release, on either side.
        if too_new_code.is_none() {
            tour.land_code();
            tour.stand_still();
        }
        Session::open(&tour.team.alex, "last").command(&["resume", "writer", "--server", "local"]).ok();
        tour
    }

    fn land_code(&self) {
        let alex = &self.team.alex;
        let repository = alex.root.join("shop");
        let there = |line: &str| {
            let mut command = alex.command(&[]);
            command.current_dir(&repository);
            self.fed(command, line, "")
        };
        let git = |line: &str| {
            let finished = alex.program("git").args(line.split(' ')).current_dir(&repository).run();
            assert_eq!(finished.code, Some(0), "{finished:#?}");
        };
        alex.write(".gitconfig", "[user]\nname = Alex\nemail = alex@example.invalid\n");
        alex.write(repository.join("menu.txt"), "soup\n");
        ["init -b main", "commit --allow-empty -m Begin", "switch -c work", "add .", "commit -m Soup"]
            .into_iter()
            .for_each(git);
        self.run(&format!(
            "servers diffs {}
             board new shop
             join --board shop --name cook
             task new 'Serve soup' --priority high --me --board shop
             task claim T-1 --as cook",
            self.team.server.url
        ));
        there("task done T-1 'It is on the menu.' --as cook");
        git("switch main");
        for line in ["task diff T-1", "task show T-1", "task accept T-1 --merge", "task reopen T-1 'Too salty.'"] {
            there(&format!("{line} --board shop"));
        }
        self.run("board archive --board shop");
    }

    fn stand_still(&self) {
        let alex = &self.team.alex;
        self.run(&format!("servers relay {}", self.team.server.url));
        self.run(
            "board new crew --template coordinator
             board tasks --idle-after 1s --board crew
             join --board crew --name lead --role coordinator
             task new 'Nobody takes this' --me --board crew",
        );
        let session = Session::open(alex, "lead");
        session.command(&["resume", "lead"]).ok();
        session.prompt("Work");
        let attention = || alex.ok(&["attention", "--board", "crew"])["items"].take();
        let is_asked = |item: &&Value| item["request"].is_object();
        for verb in ["deny", "approve"] {
            let hook = session.ask_permission("Bash", json!({"command": "git push"}));
            let id =
                until("a request", || Some(attention().as_array()?.iter().find(is_asked)?["request"]["id"].clone()));
            self.run(&format!("attention\n {verb} {}", text(&id)));
            hook.end();
        }
        let _waiter = session.start_hook("stop", "Stop");
        until("the coordinator's time to pass", || attention().to_string().contains(r#""coordinator":"lead""#));
        self.run("attention\n board archive --board crew");
    }

    fn talk(&self) {
        let line = self.run("invite")["join"]["line"].take();
        self.run(&format!("join '{}' --name ann --harness codex", text(&line)));
        self.run(&format!("invite revoke {}", text(&self.run("invite --ttl 2h")["join"]["code"])));
        self.run(
            "join --board general --name bob
             join --board general --name gone
             board title 'Payment retries'
             board charter 'Run the tests first.'
             board brake --burst 2
             board tasks --stale-after 2h
             board policy starter
             board pause
             board resume
             delivery all --as bob
             delivery midturn owner-only
             delivery midturn my-agents --as bob
             delivery others hold
             agents remove gone",
        );
        let said = |line: &str| self.run(line)["message"]["seq"].to_string();
        let question = said("ask @bob 'Which index?' 'By date' 'By customer' --as ann");
        let needless = said("ask 'Tabs or spaces?' --as ann");
        let plain = said("ask 'Which branch?' main next --as ann");
        let regretted = said("say --me --urgent 'Said in haste.'");
        self.run(&format!(
            "inbox --as bob
             say --as bob --reply {question} --option 2
             react {question} eyes --as bob
             retract {regretted}
             dismiss {needless}
             answer {plain} 1
             board use general
             board use --clear
             ask 'Ship it?' Yes No --as bob
             read
             read --receipts {question}
             search index --before 1000"
        ));
    }

    fn work(&self) {
        let api = self.team.server.admin();
        let alex = &self.team.alex;
        api.ok("PUT", "/v1/me/bookmarks/general", json!({"seq": 3}));
        let sent = json!({"step": "sent", "receiver": "slack", "holder": "laptop", "items": ["general:decision:1"]});
        // The first release has no such route.
        api.send("POST", "/v1/me/notifications", sent.to_string().as_bytes());
        let sha = "a".repeat(40);
        let project = "/api/v4/projects/shop%2Fpay";
        let pipeline =
            json!({"id": 7, "sha": sha, "ref": "fix", "status": "success", "finished_at": "2026-01-05T10:00:00Z"});
        let change = json!({"iid": 12, "title": "Retry", "state": "opened", "sha": sha, "head_pipeline": pipeline});
        self.forge.serve(&format!("{project}/merge_requests/12"), change);
        self.fed(alex.command(&[]), &format!("forge add {} shop --kind gitlab --every 1h", self.forge.url), TOKEN);
        self.run(&format!("forge add --under / {}", self.forge.url));
        self.run(&format!(
            "forge list
             task new 'Write the schema' --goal 'Payments are stored' --accept 'It migrates'
             task new 'Write the queries' --needs T-1 --assign ann
             task new 'A mistake'
             task edit T-2 --title 'Write both queries' --accept 'Tests pass'
             task cancel T-3
             grant add ann dispatch --task T-1
             grant add bob dispatch --task T-1
             task next --as bob
             task drop T-1 'It is beyond me.' --as bob
             task claim T-1 --as ann
             task note T-1 'Half way.' --as ann
             task link T-1 https://example.com/plan
             task link T-1 {}/shop/pay/-/merge_requests/12
             task unlink T-1 https://example.com/plan
             task refresh T-1
             handoff write T-1 'The index is next.' --to bob --as ann
             handoff take T-1 --as bob
             handoff show T-1
             task done T-1 'It is in.' --as bob
             task reject T-1 'It fails when empty.'
             task done T-1 'Mended.' --as bob
             attention
             task accept T-1
             task assign T-2 ann bob
             task approve T-2
             task new 'Ship it' --needs T-2
             task show T-1
             read --task T-1
             search schema
             log --limit 20
             task list --all
             inbox --as ann --peek
             inbox --as ann --skip-quiet
             lock src/api --as ann
             lock staging --as bob
             unlock staging --as bob
             locks",
            self.forge.url
        ));
        self.run(&format!("grant revoke {}", self.run("grant add bob accept --task T-2 --for 8h")["grant"]["id"]));

        let first = Session::open(alex, "first");
        self.fed(first.command(&[]), "resume ann", "");
        let grant = self.run("grant add ann assign sessions")["grant"]["id"].take();
        let second = first.clear("second");
        self.fed(second.command(&[]), "resume ann", "");
        self.fed(second.command(&[]), "status", "");
        self.run(&format!("grant confirm {grant}\n grant list"));
        self.fed(second.command(&[]), "leave", "");
    }

    fn delegate(&self) {
        let alex = &self.team.alex;
        transcripts::claude(alex, &alex.project, "one", "Count the files.");
        alex.install_script("codex", "echo codex-cli 0.177.3");
        alex.install_script("claude", CLAUDE);
        self.run(
            "init --yes --harness claude-code --harness codex
             device enroll --name laptop --root .
             device history on
             device allow --project . --harness codex --harness claude-code
             device disallow --project . --harness claude-code
             device show",
        );
        session(alex, "one");
        let device = Played::enrol(&self.team.server.admin(), "box");
        device.list(&[facts("there")]);
        self.run(&format!(
            "sessions add --harness omp --project pay --host build-box by-hand
             sessions project S-1 payments
             sessions
             history capture S-1
             history delete S-1
             history capture S-1
             history show S-1
             task assign T-2 --session S-1
             auto limit --device box --allowance 20/day --cost 15 --children 2
             dispatch new {THERE} --task T-2 --key first 'Start with the index.'"
        ));
        let order = device.newest();
        let waiting = |number: u32| {
            let permission = json!({"number": number, "action": "make test", "remote": true});
            progress(number, "waiting", json!({"native_id": "native-D-1", "created": "seen", "permission": permission}))
        };
        device.report(&order, waiting(1));
        self.run("attention");
        self.answered("dispatch approve D-1", &device, waiting(2));
        self.answered("dispatch deny D-1", &device, replied(&order, 3));
        self.run("dispatch open D-1 --confirm\n dispatch message S-2 'And the tests?'");
        device.report(&device.newest(), progress(1, "uncertain", json!({"problem": "It fell silent."})));
        let looked = progress(2, "uncertain", json!({"looks": 1, "problem": "No trace."}));
        self.answered("dispatch reconcile D-2", &device, looked);
        self.run(&format!(
            "dispatch cancel D-2
             dispatch show D-1
             dispatch list
             auto on {THERE}
             auto off
             auto on {THERE} --allowance 5/day
             devices"
        ));
    }

    fn admit(&self) {
        let sam = self.team.machine_of("sam");
        let kim = self.team.machine_of("kim");
        let link = || self.run("invite --person --board general")["link"].take();
        self.on(&sam, &format!("connect {}\n join --board general --name sams\n say --as sams Hello.", text(&link())));
        kim.install_script("claude", CLAUDE);
        kim.set("PATH", &kim.bin);
        self.on(&kim, &format!("setup {}", text(&link())));
        link();
        self.run(
            "invite list
             board new docs --template coordinator
             board private --board docs
             board open --board docs
             board add kim --board docs
             board add kim --owner --board docs
             board remove kim --board docs
             board policy recommended --board docs
             board archive --board docs
             board restore --board docs
             board archive --board docs
             boards
             people role sam admin
             people rename kim kimberly
             people rename kimberly kim
             people remove kim
             storage expire --histories 36500d --diffs 36500d
             storage usage
             people
             keys create dashboard
             keys create brief --ttl 2h
             keys revoke brief
             keys
             open
             servers",
        );
    }

    /// Those that leave no record, or undo one.
    pub fn of_the_other_commands(&mut self) {
        let alex = &self.team.alex;
        let url = &self.team.server.url;
        let mut watch = Background::start(alex.command(&["watch", "--json"]).stdout(Stdio::piped()));
        let lines = Lines::of(watch.child().stdout.take().unwrap());
        self.note("watch", &serde_json::from_str(&lines.find("hello")).unwrap());
        Api::post(&self.team.server.admin(), json!({"body": "Watched."}));
        self.note("watch", &serde_json::from_str(&lines.find("Watched.")).unwrap());
        self.run(&format!("forge remove {}\n device revoke box\n agents prune --older-than 0s", self.forge.url));

        let receiver = Receiver::start();
        self.run(&format!(
            "notify add {} --after 1h\n notify test\n notify list\n notify remove webhook",
            receiver.url
        ));

        let other = Machine::on_sqlite();
        self.fed(other.command(&[]), &format!("login {url}"), &new_key(alex, "other"));
        self.on(&other, "servers use local");
        self.on(&other, &format!("logout --server {url}"));
        self.fed(other.command(&[]), &format!("login {url}"), &new_key(alex, "again"));
        other.install_script("claude", CLAUDE);
        let replies = r#"{"protocol": 1, "handle": "one", "attach": "look", "running": true}"#;
        other.install_script("aboard-launcher-idle", &format!("echo '{replies}'"));
        let swarm = "{board: crew, launcher: idle, agents: [{name: solo, harness: claude-code}]}";
        other.write(other.project.join("aboard.yaml"), swarm);
        other.set("PATH", &other.bin);
        self.on(
            &other,
            &format!(
                "servers remove {url}
                 init --yes --allow-commands
                 up
                 daemon start
                 doctor
                 swarm up --wait 0
                 swarm ps
                 swarm down
                 swarm init --file more.yaml
                 start --name solo --board crew --launcher idle --wait 0
                 attach solo
                 stop solo
                 device enroll --name other --root .
                 device service on
                 storage backup monday.db
                 storage restore monday.db --replace
                 down
                 skill
                 completions bash
                 man pages
                 version
                 uninstall --data --yes"
            ),
        );
        self.note("read", &other.run(&["read", "--json", "--limit", "many"]).json());
    }
}
