//! `aboard.yaml`. All that is wrong with it is found here, with its line, before anything starts.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Deserialize;
use serde_saphyr::Spanned;

use super::launcher::{HEADLESS, TMUX};
use crate::api::{Code, Error, Result};
use crate::harness::{self, Harness};
use crate::home::Env;
use crate::model::Name;
use crate::model::message::{MAX_BODY, MAX_CHARTER, MAX_TITLE, check_text};
use crate::model::policy::Policy;
use crate::model::template::Template;

const MAX_AGENTS: usize = 100;
const HINT: &str = "`aboard swarm --help` lists the keys.";

type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    board: Text,
    title: Option<Text>,
    template: Option<Text>,
    charter: Option<Text>,
    policy: Option<Text>,
    launcher: Option<Text>,
    agents: Spanned<Vec<WrittenAgent>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenAgent {
    name: Text,
    harness: Text,
    role: Option<Text>,
    launcher: Option<Text>,
    model: Option<Text>,
    args: Option<Vec<Text>>,
    dir: Option<Text>,
    prompt: Option<Text>,
    worktree: Option<bool>,
}

pub struct SwarmFile {
    path: PathBuf,
    pub board: Name,
    pub title: Option<String>,
    pub template: Option<Template>,
    pub charter: Option<String>,
    pub policy: Option<Policy>,
    pub agents: Vec<AgentSpec>,
}

pub struct AgentSpec {
    pub name: Name,
    /// Where its entry is in the file.
    pub line: u64,
    pub harness: &'static dyn Harness,
    pub role: Option<Name>,
    pub launcher: Name,
    pub model: Option<String>,
    pub args: Vec<String>,
    pub dir: PathBuf,
    pub prompt: Option<String>,
    pub worktree: bool,
}

impl SwarmFile {
    /// `launcher` stands in for every launcher in the file.
    pub fn read(path: &Path, text: &str, launcher: Option<&Name>, env: &Env) -> Result<SwarmFile> {
        let reader = Reader { path, env };
        if text.trim().is_empty() {
            return Err(fault(path, 1, "it is empty, and a swarm needs `board` and `agents`"));
        }
        let written: Written = serde_saphyr::from_str(text).map_err(|error| reader.unreadable(&error, text))?;
        if !(1..=MAX_AGENTS).contains(&written.agents.value.len()) {
            return Err(fault(
                path,
                written.agents.referenced.line(),
                &format!("a swarm has 1 to {MAX_AGENTS} agents"),
            ));
        }
        let usual = reader.maybe(&written.launcher, name)?.unwrap_or(Name::fixed(TMUX));
        let mut agents: Vec<AgentSpec> = Vec::new();
        for agent in &written.agents.value {
            let member = reader.member(agent, launcher, &usual)?;
            if let Some(first) = agents.iter().find(|other| other.name == member.name) {
                let problem = format!("the agent on line {} is already called {}", first.line, first.name);
                return Err(fault(path, member.line, &problem));
            }
            agents.push(member);
        }
        Ok(SwarmFile {
            path: path.to_owned(),
            board: reader.one(&written.board, name)?,
            title: reader.maybe(&written.title, |text| prose("title", text, MAX_TITLE))?,
            template: reader.maybe(&written.template, Template::from_str)?,
            charter: reader.maybe(&written.charter, |text| prose("charter", text, MAX_CHARTER))?,
            policy: reader.maybe(&written.policy, Policy::from_str)?,
            agents,
        })
    }

    /// For what is found wrong with an entry only beside the board or the machine.
    pub fn blame(&self, member: &AgentSpec, code: Code, problem: &str, hint: impl Into<String>) -> Error {
        Error { code, hint: hint.into(), ..fault(&self.path, member.line, problem) }
    }
}

struct Reader<'a> {
    path: &'a Path,
    env: &'a Env,
}

impl Reader<'_> {
    fn member(&self, agent: &WrittenAgent, forced: Option<&Name>, usual: &Name) -> Result<AgentSpec> {
        let (harness, line) = (self.one(&agent.harness, harness)?, agent.name.referenced.line());
        let launcher = forced.or(self.maybe(&agent.launcher, name)?.as_ref()).unwrap_or(usual).clone();
        if &*launcher == HEADLESS && harness.headless().is_none() {
            return Err(fault(self.path, line, &format!("{} cannot run headless; use tmux", harness.title())));
        }
        let argument = |text: &str| prose("argument", text, MAX_BODY).map(|_| text.to_owned());
        let dir = self.maybe(&agent.dir, |text| prose("dir", text, MAX_BODY))?.unwrap_or_default();
        Ok(AgentSpec {
            name: self.one(&agent.name, name)?,
            line,
            harness,
            role: self.maybe(&agent.role, name)?,
            launcher,
            model: self.maybe(&agent.model, |text| prose("model", text, MAX_TITLE))?.filter(|it| !it.is_empty()),
            args: agent.args.iter().flatten().map(|text| self.one(text, argument)).collect::<Result<_>>()?,
            dir: match Path::new(&dir).strip_prefix("~") {
                Ok(rest) => self.env.user_home()?.join(rest),
                Err(_) => self.env.cwd.join(self.path).with_file_name("").join(dir),
            },
            prompt: self.maybe(&agent.prompt, |text| prose("prompt", text, MAX_BODY))?.filter(|it| !it.is_empty()),
            worktree: agent.worktree.unwrap_or(false),
        })
    }

    fn one<T>(&self, text: &Text, read: impl Fn(&str) -> Result<T, String>) -> Result<T> {
        let refusal = |problem: String| fault(self.path, text.referenced.line(), &about(&text.value, &problem));
        read(&text.value).map_err(refusal)
    }

    fn maybe<T>(&self, text: &Option<Text>, read: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>> {
        text.as_ref().map(|text| self.one(text, read)).transpose()
    }

    fn unreadable(&self, error: &serde_saphyr::Error, text: &str) -> Error {
        let said = error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
        let problem = said.rsplit_once(" at line ").map_or(&*said, |(problem, _)| problem);
        let problem = problem.replace("sequence start", "a list, as in [a, b]").replace("mapping start", "keys");
        let line = error.location().map_or(1, |at| at.line().max(1));
        // The parser blames the line before the one that is indented with a tab.
        let mut from_there = (1..).zip(text.lines()).skip(line as usize - 1);
        let tabbed = from_there.find(|(_, text)| text.trim_start_matches(' ').starts_with('\t'));
        if let Some((line, _)) = tabbed.filter(|_| problem.contains("tab")) {
            return fault(self.path, line, "it is indented with a tab, and YAML takes only spaces");
        }
        fault(self.path, line, &about(text.lines().nth(line as usize - 1).unwrap_or_default(), &problem))
    }
}

fn fault(path: &Path, line: u64, problem: &str) -> Error {
    Error::new(Code::SwarmFileInvalid, format!("{}, line {line}: {problem}.", path.display()), HINT)
}

fn about(written: &str, problem: &str) -> String {
    format!("in {:?}, {problem}", written.trim().chars().take(60).collect::<String>())
}

fn name(text: &str) -> Result<Name, String> {
    Name::try_from(text.to_owned())
}

fn prose(what: &'static str, text: &str, limit: usize) -> Result<String, String> {
    check_text(what, text, limit).map_err(|invalid| Error::from(invalid).message.trim_end_matches('.').to_owned())?;
    Ok(text.trim().to_owned())
}

fn harness(text: &str) -> Result<&'static dyn Harness, String> {
    harness::typed(text).ok_or_else(|| {
        format!("expected one of: {}", harness::sorted().iter().map(|it| it.name()).collect::<Vec<_>>().join(", "))
    })
}
