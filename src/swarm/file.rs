//! `aboard.yaml`. All that is wrong with it is found here, with its line, before anything starts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_saphyr::Spanned;

use super::launcher::{HEADLESS, TMUX};
use crate::api::{Code, Error, Result};
use crate::harness::{self, Harness};
use crate::home::yaml::{self, invalid, quoting};
use crate::home::{Env, Home};
use crate::model::Name;
use crate::model::message::{MAX_BODY, MAX_CHARTER, MAX_TITLE, check_text};
use crate::model::policy::Policy;
use crate::model::task::TaskRef;
use crate::model::template::Template;
use crate::worktree::{Section, Settings};

const MAX_AGENTS: usize = 100;

/// A string with its place in the file.
type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawFile {
    board: Text,
    title: Option<Text>,
    template: Option<Text>,
    charter: Option<Text>,
    policy: Option<Text>,
    launcher: Option<Text>,
    agents: Spanned<Vec<RawAgent>>,
    worktrees: Option<Section>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RawAgent {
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

/// The file's contents, checked.
pub struct SwarmFile {
    path: PathBuf,
    pub board: Name,
    pub title: Option<String>,
    pub template: Option<Template>,
    pub charter: Option<String>,
    pub policy: Option<Policy>,
    pub agents: Vec<AgentSpec>,
    /// None leaves them to the file at the top of each checkout.
    pub worktrees: Option<Settings>,
}

pub struct AgentSpec {
    pub name: Name,
    /// The line of the file on which the agent's entry starts. None for the agent of `aboard start`.
    pub line: Option<u64>,
    pub harness: &'static dyn Harness,
    pub role: Option<Name>,
    pub launcher: Name,
    pub model: Option<String>,
    pub args: Vec<String>,
    pub dir: PathBuf,
    pub prompt: Option<String>,
    pub worktree: bool,
    /// Only `aboard start` sets these two.
    pub task: Option<TaskRef>,
    pub base: Option<String>,
}

impl SwarmFile {
    /// `launcher` stands in for every launcher in the file.
    pub fn read(path: &Path, text: &str, launcher: Option<&Name>, env: &Env) -> Result<SwarmFile> {
        let reader = Reader { path, env };
        if text.trim().is_empty() {
            return Err(invalid(path, 1, "it is empty, and a swarm needs `board` and `agents`"));
        }
        if SwarmFile::describes_no_swarm(text) {
            return Err(invalid(path, 1, "it has only `worktrees`, and a swarm needs `board` and `agents`"));
        }
        let raw: RawFile = yaml::parse(path, text)?;
        if !(1..=MAX_AGENTS).contains(&raw.agents.value.len()) {
            return Err(invalid(path, raw.agents.referenced.line(), &format!("a swarm has 1 to {MAX_AGENTS} agents")));
        }
        let default_launcher = reader.optional(&raw.launcher, name)?.unwrap_or(Name::fixed(TMUX));
        let mut agents: Vec<AgentSpec> = Vec::new();
        for agent in &raw.agents.value {
            let member = reader.member(agent, launcher, &default_launcher)?;
            if let Some(first) = agents.iter().find(|other| other.name == member.name) {
                let problem = format!("the agent on line {} is already called {}", first.line.unwrap_or(1), first.name);
                return Err(invalid(path, agent.name.referenced.line(), &problem));
            }
            agents.push(member);
        }
        Ok(SwarmFile {
            path: path.to_owned(),
            board: reader.required(&raw.board, name)?,
            title: reader.optional(&raw.title, |text| checked_text("title", text, MAX_TITLE))?,
            template: reader.optional(&raw.template, Template::from_str)?,
            charter: reader.optional(&raw.charter, |text| checked_text("charter", text, MAX_CHARTER))?,
            policy: reader.optional(&raw.policy, Policy::from_str)?,
            agents,
            worktrees: raw.worktrees.map(|section| section.checked(path)).transpose()?,
        })
    }

    /// What `aboard start` asks for, held to the limits of a file.
    pub(super) fn of_one(board: Name, agent: AgentSpec) -> Result<SwarmFile> {
        check_text("model", agent.model.as_deref().unwrap_or_default(), MAX_TITLE)?;
        check_text("prompt", agent.prompt.as_deref().unwrap_or_default(), MAX_BODY)?;
        if let Some(problem) = launcher_problem(agent.harness, &agent.launcher) {
            return Err(Error::new(Code::Usage, format!("{problem}."), "aboard start --help"));
        }
        let path = PathBuf::new();
        let agents = vec![agent];
        Ok(SwarmFile { path, board, title: None, template: None, charter: None, policy: None, agents, worktrees: None })
    }

    /// Whether a file has nothing but the `worktrees` section, as it may for `aboard start`.
    pub fn describes_no_swarm(text: &str) -> bool {
        let keys = serde_saphyr::from_str::<BTreeMap<String, IgnoredAny>>(text);
        keys.is_ok_and(|keys| keys.keys().eq(["worktrees"]))
    }

    /// An error at an agent's line, for what is found wrong later, against the board or the machine.
    pub fn error_at(&self, member: &AgentSpec, code: Code, problem: &str, hint: impl Into<String>) -> Error {
        let message = match member.line {
            Some(line) => invalid(&self.path, line, problem).message,
            None => format!("@{} cannot be started: {problem}.", member.name),
        };
        Error::new(code, message, hint)
    }
}

/// For an agent that names no launcher of its own.
pub(super) fn usual_launcher(harness: &dyn Harness, default: &Name) -> Name {
    if harness.terminal().is_some() { default.clone() } else { Name::fixed(HEADLESS) }
}

fn launcher_problem(harness: &dyn Harness, launcher: &Name) -> Option<String> {
    let title = harness.title();
    if &**launcher == HEADLESS {
        harness.headless().is_none().then(|| format!("{title} cannot run headless; use tmux"))
    } else {
        harness.terminal().is_none().then(|| format!("aboard cannot wake {title} in a terminal; use headless"))
    }
}

struct Reader<'a> {
    path: &'a Path,
    env: &'a Env,
}

impl Reader<'_> {
    fn member(&self, agent: &RawAgent, forced_launcher: Option<&Name>, default_launcher: &Name) -> Result<AgentSpec> {
        let harness = self.harness(&agent.harness)?;
        let line = agent.name.referenced.line();
        let own_launcher = self.optional(&agent.launcher, name)?;
        let launcher =
            forced_launcher.cloned().or(own_launcher).unwrap_or_else(|| usual_launcher(harness, default_launcher));
        if let Some(problem) = launcher_problem(harness, &launcher) {
            return Err(invalid(self.path, line, &problem));
        }
        // An argument keeps the spaces at its ends.
        let argument = |text: &str| checked_text("argument", text, MAX_BODY).map(|_| text.to_owned());
        let dir = self.optional(&agent.dir, |text| checked_text("dir", text, MAX_BODY))?.unwrap_or_default();
        Ok(AgentSpec {
            name: self.required(&agent.name, name)?,
            line: Some(line),
            harness,
            role: self.optional(&agent.role, name)?,
            launcher,
            model: self
                .optional(&agent.model, |text| checked_text("model", text, MAX_TITLE))?
                .filter(|it| !it.is_empty()),
            args: agent.args.iter().flatten().map(|text| self.required(text, argument)).collect::<Result<_>>()?,
            dir: match Path::new(&dir).strip_prefix("~") {
                Ok(rest) => self.env.user_home()?.join(rest),
                Err(_) => self.env.cwd.join(self.path).with_file_name("").join(dir),
            },
            prompt: self
                .optional(&agent.prompt, |text| checked_text("prompt", text, MAX_BODY))?
                .filter(|it| !it.is_empty()),
            worktree: agent.worktree.unwrap_or(false),
            task: None,
            base: None,
        })
    }

    fn harness(&self, text: &Text) -> Result<&'static dyn Harness> {
        let home = Home::locate(self.env)?;
        match harness::find(&text.value, &home) {
            Err(unknown) if unknown.code == Code::Usage => {
                let names: Vec<&str> = harness::with_configured(&home)?.iter().map(|harness| harness.name()).collect();
                self.required(text, |_| Err(format!("expected one of: {}", names.join(", "))))
            }
            found => found,
        }
    }

    fn required<T>(&self, text: &Text, read: impl Fn(&str) -> Result<T, String>) -> Result<T> {
        let refusal = |problem: String| invalid(self.path, text.referenced.line(), &quoting(&text.value, &problem));
        read(&text.value).map_err(refusal)
    }

    fn optional<T>(&self, text: &Option<Text>, read: impl Fn(&str) -> Result<T, String>) -> Result<Option<T>> {
        text.as_ref().map(|text| self.required(text, read)).transpose()
    }
}

fn name(text: &str) -> Result<Name, String> {
    Name::try_from(text.to_owned())
}

fn checked_text(what: &'static str, text: &str, limit: usize) -> Result<String, String> {
    check_text(what, text, limit).map_err(|invalid| Error::from(invalid).message.trim_end_matches('.').to_owned())?;
    Ok(text.trim().to_owned())
}
