//! `swarm up` and `start`, as far as every agent's being started.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::file::{AgentSpec, SwarmFile};
use super::launcher::{self, HEADLESS, Launcher};
use super::order::{self, LaunchOrder};
use super::record::{Conversation, Record};
use super::{AgentState, Swarm};
use crate::api::{Agent, Board, Code, Error, Result};
use crate::control::Request;
use crate::harness::executable::on_path;
use crate::harness::{LaunchOptions, setup, ticket};
use crate::home::files;
use crate::install;
use crate::model::Name;
use crate::worktree::{Made, Settings, Wanted};

/// The person who is starting agents.
pub struct Starter<'a> {
    /// Whether each agent that is started gets a new conversation.
    pub is_fresh: bool,
    /// Gets a line for each thing that happens.
    pub tell: &'a dyn Fn(String),
    /// Fails unless the person confirms these commands for this checkout.
    pub confirm: &'a dyn Fn(&Settings, &Path) -> Result<()>,
}

/// An agent's entry, with all that it needs of this machine found.
pub(super) struct Prepared<'p> {
    pub spec: &'p AgentSpec,
    launcher: Box<dyn Launcher>,
    program: PathBuf,
    dir: PathBuf,
    /// The harness's settings that belong to the project, and that a worktree lacks.
    project_files: Vec<PathBuf>,
    pub worktree: Option<(Made, Settings)>,
}

impl Swarm<'_> {
    /// Starts what is not running, and tells of each agent in a line.
    pub fn start(&self, file: &SwarmFile, starter: &Starter) -> Result<()> {
        let _lock = self.lock()?;
        let prepared = file.agents.iter().map(|spec| self.prepare(file, spec, starter));
        let mut prepared: Vec<Prepared> = prepared.collect::<Result<_>>()?;
        let (board, agents) = self.set_up_board(file)?;
        for (prepared, agent) in prepared.iter_mut().zip(&agents) {
            let name = &agent.name;
            match self.agent_status(name, Some(agent))?.state {
                AgentState::Running => (starter.tell)(format!("@{name} is already running.")),
                AgentState::Elsewhere => {
                    (starter.tell)(format!("@{name} is held by a session that this swarm did not start."));
                }
                AgentState::Stopped | AgentState::Exited => {
                    let earlier = self.halt(name)?;
                    self.make_worktree(prepared, starter)?;
                    self.launch(prepared, &board, agent, earlier, starter)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn prepare<'p>(&self, file: &SwarmFile, spec: &'p AgentSpec, starter: &Starter) -> Result<Prepared<'p>> {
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
            return Ok(Prepared { spec, launcher, program, dir, project_files: Vec::new(), worktree: None });
        }

        let wanted = Wanted { dir: &dir, seat: self.seat(&spec.name), task: spec.task, base: spec.base.as_deref() };
        let (made, inside) = wanted.plan(self.home)?;
        let settings = match &file.worktrees {
            Some(settings) => settings.clone(),
            None => Settings::read(&made.repository)?,
        };
        let settings = settings.without_check();
        if made.needs_preparing() {
            (starter.confirm)(&settings, &made.repository)?;
        }
        let project_files = setup::project_files(harness, &made.repository, &dir, self.env);
        Ok(Prepared { spec, launcher, program, dir: inside, project_files, worktree: Some((made, settings)) })
    }

    pub(super) fn make_worktree(&self, prepared: &mut Prepared, starter: &Starter) -> Result<()> {
        let Some((made, settings)) = &mut prepared.worktree else {
            return Made::set_aside_all(self.home, &self.seat(&prepared.spec.name));
        };
        // It may have been deleted since it was planned, and `setup` then runs after all.
        if made.needs_preparing() {
            (starter.confirm)(settings, &made.repository)?;
        }
        made.make(self.home, settings, starter.tell)?;
        made.lend(self.home, &prepared.project_files)?;
        let harness = prepared.spec.harness;
        if !install::is_set_up_within(&made.path, harness, &prepared.dir, self.env, self.home)? {
            let message = format!(
                "{} would not run aboard's hooks in the worktree. They are set up only in this project, in a file \
                 that git tracks or that cannot be hidden from it.",
                harness.title()
            );
            let hint = "Set them up for all your projects: aboard init --allow-commands";
            return Err(Error::new(Code::HarnessNotSetUp, message, hint));
        }
        files::create_folder(&prepared.dir)
    }

    pub(super) fn launch(
        &self,
        prepared: &Prepared,
        board: &Board,
        agent: &Agent,
        earlier: Option<Record>,
        starter: &Starter,
    ) -> Result<()> {
        let AgentSpec { name, harness, .. } = prepared.spec;
        let dir = &prepared.dir;
        let made = prepared.worktree.as_ref().map(|(made, _)| made);
        let conversation = if starter.is_fresh { None } else { self.resumable_conversation(prepared, earlier) };
        let is_resumed = conversation.is_some();
        self.server.ensure_token(&self.seat(name))?;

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
                writable: made.map(Made::commit_folders).transpose()?.unwrap_or_default(),
            },
            variables: self.variables(),
            opening: self.opening(prepared, board, agent, ticket.as_deref())?,
            is_headless,
        };
        let mut record = Record {
            harness: order.harness.clone(),
            launcher: prepared.spec.launcher.clone(),
            dir: dir.clone(),
            worktree: made.map(Into::into),
            task: prepared.spec.task,
            model: prepared.spec.model.clone(),
            args: prepared.spec.args.clone(),
            is_up: true,
            started: None,
            ticket,
            conversation,
        };
        // Before the start, so that `down` finds the agent even if this command is killed.
        self.save(name, &record)?;
        if is_resumed && !is_headless {
            self.ask_daemon(&Request::ExpectPrompt(self.seat(name)))?;
        }
        let path = self.file(name, "order");
        files::write_json(&path, &order)?;
        record.started = Some(prepared.launcher.start(name, &order::command(self.env, &path), dir)?);
        self.save(name, &record)?;
        let verb = if is_resumed { "Resuming" } else { "Starting" };
        (starter.tell)(format!("{verb} @{name} ({}, {}).", harness.title(), prepared.spec.launcher));
        Ok(())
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
