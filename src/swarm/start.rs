//! `swarm up`, as far as every agent's being started.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::file::{AgentSpec, SwarmFile};
use super::launcher::{self, HEADLESS, Launcher};
use super::order::{self, LaunchOrder, Opening};
use super::record::{Conversation, Record};
use super::worktree::Worktree;
use super::{AgentState, Swarm};
use crate::api::{Agent, Board, Code, Result};
use crate::control::Request;
use crate::envelope::notice;
use crate::harness::LaunchOptions;
use crate::harness::executable::on_path;
use crate::harness::ticket;
use crate::home::files;
use crate::install;
use crate::model::Name;

/// An agent's entry, with all that it needs of this machine found.
struct Prepared<'p> {
    spec: &'p AgentSpec,
    launcher: Box<dyn Launcher>,
    program: PathBuf,
    dir: PathBuf,
    worktree: Option<Worktree>,
}

impl Swarm<'_> {
    /// Starts what is not running, and tells of each agent in a line.
    pub fn start(&self, file: &SwarmFile, is_fresh: bool, tell: &dyn Fn(String)) -> Result<()> {
        let prepared: Vec<Prepared> = file.agents.iter().map(|spec| self.prepare(file, spec)).collect::<Result<_>>()?;
        let _lock = self.lock()?;
        let (board, agents) = self.set_up_board(file)?;
        for (prepared, agent) in prepared.iter().zip(&agents) {
            let name = &agent.name;
            let line = match self.agent_status(name, Some(agent))?.state {
                AgentState::Running => format!("@{name} is already running."),
                AgentState::Elsewhere => format!("@{name} is held by a session that this swarm did not start."),
                AgentState::Stopped | AgentState::Exited => {
                    let is_resumed = self.launch(prepared, &board, agent, is_fresh)?;
                    let verb = if is_resumed { "Resuming" } else { "Starting" };
                    format!("{verb} @{name} ({}, {}).", prepared.spec.harness.title(), prepared.spec.launcher)
                }
            };
            tell(line);
        }
        Ok(())
    }

    fn prepare<'p>(&self, file: &SwarmFile, spec: &'p AgentSpec) -> Result<Prepared<'p>> {
        let harness = spec.harness;
        let title = harness.title();
        let dir = spec.dir.canonicalize().ok().filter(|dir| dir.is_dir()).ok_or_else(|| {
            let problem = format!("there is no folder {}", spec.dir.display());
            file.error_at(spec, Code::SwarmFileInvalid, &problem, "A `dir` starts at the folder that holds the file.")
        })?;
        let program = on_path(self.env, harness.program()).next().ok_or_else(|| {
            let problem = format!("{} is not on PATH", harness.program());
            file.error_at(spec, Code::HarnessNotFound, &problem, format!("Install {title}."))
        })?;
        if !install::is_set_up(harness, &dir, self.env, self.home)? {
            let problem = format!("aboard is not set up in {title}");
            return Err(file.error_at(spec, Code::HarnessNotSetUp, &problem, "aboard init --allow-commands"));
        }
        let launcher = launcher::named(&spec.launcher, self)?;
        launcher.check()?;
        if !spec.worktree {
            return Ok(Prepared { spec, launcher, program, dir, worktree: None });
        }
        let (worktree, dir) = Worktree::locate(&dir, &self.board, &spec.name)?;
        Ok(Prepared { spec, launcher, program, dir, worktree: Some(worktree) })
    }

    /// True if its conversation is resumed.
    fn launch(&self, prepared: &Prepared, board: &Board, agent: &Agent, is_fresh: bool) -> Result<bool> {
        let AgentSpec { name, harness, .. } = prepared.spec;
        let dir = &prepared.dir;
        let earlier = self.halt(name)?;
        let conversation = if is_fresh { None } else { self.resumable_conversation(prepared, earlier) };
        self.server.ensure_token(&self.seat(name))?;
        if let Some(worktree) = &prepared.worktree {
            worktree.make()?;
            files::create_folder(dir)?;
        }

        let is_headless = &*prepared.spec.launcher == HEADLESS;
        let ticket = (!is_headless).then(|| ticket::issue(self.home, &self.seat(name), harness.name())).transpose()?;
        let order = LaunchOrder {
            seat: self.seat(name),
            harness: Name::fixed(harness.name()),
            start: LaunchOptions {
                program: prepared.program.clone(),
                dir: dir.clone(),
                model: prepared.spec.model.clone(),
                args: prepared.spec.args.clone(),
                resume: conversation.as_ref().map(|conversation| conversation.id.clone()),
            },
            variables: self.variables(),
            opening: Opening {
                introduction: notice::launched(ticket.as_deref(), board, agent, prepared.spec.prompt.is_some()),
                prompt: prepared.spec.prompt.clone(),
                note: notice::restarted(ticket.as_deref(), &board.name, name),
            },
            is_headless,
        };
        let mut record = Record {
            harness: order.harness.clone(),
            launcher: prepared.spec.launcher.clone(),
            dir: dir.clone(),
            worktree: prepared.worktree.clone(),
            is_up: true,
            started: None,
            ticket,
            conversation,
        };
        // Before the start, so that `down` finds the agent even if this command is killed.
        self.save(name, &record)?;
        if order.start.resume.is_some() && !is_headless {
            self.ask_daemon(&Request::ExpectPrompt(self.seat(name)))?;
        }
        let path = self.file(name, "order");
        files::write_json(&path, &order)?;
        record.started = Some(prepared.launcher.start(name, &order::command(self.env, &path), dir)?);
        self.save(name, &record)?;
        Ok(order.start.resume.is_some())
    }

    fn resumable_conversation(&self, prepared: &Prepared, earlier: Option<Record>) -> Option<Conversation> {
        let harness = prepared.spec.harness;
        // A harness looks for a conversation under the folder in which it was held.
        let record = earlier.filter(|record| &*record.harness == harness.name() && record.dir == prepared.dir)?;
        let conversation = record.conversation.filter(|conversation| conversation.has_answered)?;
        let is_kept =
            harness.transcripts().is_none_or(|transcripts| transcripts.can_resume(&conversation.id, self.env));
        is_kept.then_some(conversation)
    }

    /// What an agent needs in order to find this aboard, where the launcher's environment is another.
    fn variables(&self) -> BTreeMap<String, String> {
        let mut variables = BTreeMap::new();
        if let Some(root) = &self.home.root {
            variables.insert("ABOARD_HOME".to_owned(), root.to_string_lossy().into_owned());
        }
        if let Some(path) = self.env.var("PATH") {
            variables.insert("PATH".to_owned(), path.to_owned());
        }
        variables
    }
}
