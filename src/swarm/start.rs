//! `swarm up`, as far as every agent's being started.

use std::path::PathBuf;

use super::file::{AgentSpec, SwarmFile};
use super::launcher::{self, HEADLESS, Launcher};
use super::order::{self, LaunchOrder, Opening};
use super::record::Record;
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

/// All that an entry needs of this machine.
struct Ready<'p> {
    member: &'p AgentSpec,
    launcher: Box<dyn Launcher>,
    program: PathBuf,
    dir: PathBuf,
    worktree: Option<Worktree>,
}

impl Swarm<'_> {
    /// Starts what is not running, and tells of each agent in a line.
    pub fn start(&self, plan: &SwarmFile, is_fresh: bool, tell: &dyn Fn(String)) -> Result<()> {
        let ready: Vec<Ready> = plan.agents.iter().map(|member| self.prepare(plan, member)).collect::<Result<_>>()?;
        let _turn = self.lock()?;
        let (board, agents) = self.furnish(plan)?;
        for (ready, agent) in ready.iter().zip(&agents) {
            let (name, harness, launcher) = (&agent.name, ready.member.harness.title(), &ready.member.launcher);
            tell(match self.look(name, Some(agent))?.state {
                AgentState::Running => format!("@{name} is already running."),
                AgentState::Elsewhere => format!("@{name} is held by a session that this swarm did not start."),
                AgentState::Stopped | AgentState::Exited => match self.launch(ready, &board, agent, is_fresh)? {
                    true => format!("Resuming @{name} ({harness}, {launcher})."),
                    false => format!("Starting @{name} ({harness}, {launcher})."),
                },
            });
        }
        Ok(())
    }

    fn prepare<'p>(&self, plan: &SwarmFile, member: &'p AgentSpec) -> Result<Ready<'p>> {
        let (harness, title) = (member.harness, member.harness.title());
        let dir = member.dir.canonicalize().ok().filter(|dir| dir.is_dir()).ok_or_else(|| {
            let problem = format!("there is no folder {}", member.dir.display());
            plan.blame(member, Code::SwarmFileInvalid, &problem, "A `dir` starts at the folder that holds the file.")
        })?;
        let program = on_path(self.env, harness.program()).next().ok_or_else(|| {
            let problem = format!("{} is not on PATH", harness.program());
            plan.blame(member, Code::HarnessNotFound, &problem, format!("Install {title}."))
        })?;
        if !install::is_set_up(harness, &dir, self.env, self.home)? {
            let (problem, hint) = (format!("aboard is not set up in {title}"), "aboard init --allow-commands");
            return Err(plan.blame(member, Code::HarnessNotSetUp, &problem, hint));
        }
        let launcher = launcher::named(&member.launcher, self)?;
        launcher.check()?;
        let (worktree, inside) =
            member.worktree.then(|| Worktree::plan(&dir, &self.board, &member.name)).transpose()?.unzip();
        Ok(Ready { member, launcher, program, dir: inside.unwrap_or(dir), worktree })
    }

    /// True if its conversation is resumed.
    fn launch(&self, ready: &Ready, board: &Board, agent: &Agent, is_fresh: bool) -> Result<bool> {
        let (AgentSpec { name, harness, .. }, dir) = (ready.member, &ready.dir);
        // A harness looks for a conversation under the folder in which it was held.
        let earlier = self.halt(name)?.filter(|it| !is_fresh && &*it.harness == harness.name() && it.dir == *dir);
        let conversation = earlier.and_then(|record| record.conversation);
        let conversation = conversation.filter(|it| {
            it.has_answered && harness.transcripts().is_none_or(|transcripts| transcripts.can_resume(&it.id, self.env))
        });
        self.server.ensure_token(&self.seat(name))?;
        if let Some(worktree) = &ready.worktree {
            worktree.make()?;
            files::create_folder(dir)?;
        }

        let is_headless = &*ready.member.launcher == HEADLESS;
        let ticket = (!is_headless).then(|| ticket::issue(self.home, &self.seat(name), harness.name())).transpose()?;
        let order = LaunchOrder {
            seat: self.seat(name),
            harness: Name::fixed(harness.name()),
            start: LaunchOptions {
                program: ready.program.clone(),
                dir: dir.clone(),
                model: ready.member.model.clone(),
                args: ready.member.args.clone(),
                resume: conversation.as_ref().map(|it| it.id.clone()),
            },
            variables: self.variables().collect(),
            opening: Opening {
                introduction: notice::launched(ticket.as_deref(), board, agent, ready.member.prompt.is_some()),
                prompt: ready.member.prompt.clone(),
                note: notice::restarted(ticket.as_deref(), &board.name, name),
            },
            is_headless,
        };
        let mut record = Record {
            harness: order.harness.clone(),
            launcher: ready.member.launcher.clone(),
            dir: dir.clone(),
            worktree: ready.worktree.clone(),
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
        record.started = Some(ready.launcher.start(name, &order::command(self.env, &path), dir)?);
        self.save(name, &record)?;
        Ok(order.start.resume.is_some())
    }

    /// What an agent needs in order to find this aboard, where the launcher's environment is another.
    fn variables(&self) -> impl Iterator<Item = (String, String)> {
        let path = self.env.var("PATH").map(|path| ("PATH".to_owned(), path.to_owned()));
        self.home.root.iter().map(|root| ("ABOARD_HOME".to_owned(), root.to_string_lossy().into_owned())).chain(path)
    }
}
