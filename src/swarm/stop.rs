//! `swarm down`.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group, test_kill_process_group};

use super::record::Record;
use super::{Swarm, launcher};
use crate::api::Result;
use crate::control::Request;
use crate::harness::{self, ticket};
use crate::home::files;
use crate::home::process::wait_until;
use crate::model::Name;
use crate::model::wake::Presence;

const ENDS_WITHIN: Duration = Duration::from_secs(5);

impl Swarm<'_> {
    /// Their seats, messages and conversations stay.
    pub fn stop(&self, agents: &[Name], tell: &dyn Fn(String)) -> Result<()> {
        let _turn = self.lock()?;
        // One that fails does not keep the rest running.
        let outcomes: Vec<Result<()>> = agents.iter().map(|agent| self.stop_one(agent, tell)).collect();
        outcomes.into_iter().collect()
    }

    fn stop_one(&self, agent: &Name, tell: &dyn Fn(String)) -> Result<()> {
        let worktree = self.halt(agent)?.and_then(|record| record.worktree);
        let is_in_use = self.holder(agent)?.is_some_and(|holder| holder.presence != Presence::NoSession);
        if let Some(kept) = worktree.filter(|worktree| !is_in_use && !worktree.remove_if_unchanged()) {
            tell(format!("Kept @{agent}'s worktree, which holds changes: {}", kept.path.display()));
        }
        Ok(())
    }

    /// Ends whatever is left of an agent, and returns its record.
    pub(super) fn halt(&self, agent: &Name) -> Result<Option<Record>> {
        let Some(mut record) = self.record(agent)? else { return Ok(None) };
        files::remove(&self.file(agent, "order"))?;
        record.ticket.take().map(|ticket| ticket::revoke(self.home, &ticket)).transpose()?;
        self.end_process(agent, &*record.launcher == launcher::HEADLESS)?;
        // With its launcher uninstalled, there is nothing more to be done for it.
        let place = record.started.take().zip(launcher::named(&record.launcher, self).ok());
        let cleared = place.map_or(Ok(()), |(started, launcher)| launcher.stop(agent, &started.handle));
        if let Some(holder) = self.holder(agent)? {
            let harness = harness::named(&record.harness)
                .and_then(|harness| harness.terminal())
                .filter(|terminal| terminal.session_outlives_terminal());
            let is_open = holder.presence != Presence::NoSession;
            let lingering = harness.filter(|_| is_open && record.is_behind(&holder));
            if lingering.is_some() || (record.is_up && !is_open) {
                record.note(&holder);
                self.save(agent, &record)?;
            }
            // It would go on working, and being woken, with no terminal to show it.
            if let Some(harness) = lingering {
                self.ask_daemon(&Request::Unbind(self.seat(agent)))?;
                harness.interrupt(&holder.session);
                // If the server cannot be told, the seat lapses within a minute.
                let _ = self.server.agent(&self.seat(agent)).and_then(|client| client.leave_seat());
            }
        }
        record.is_up = false;
        self.save(agent, &record)?;
        cleared.map(|()| Some(record))
    }

    fn end_process(&self, agent: &Name, is_headless: bool) -> Result<()> {
        if let Some(process) = self.process(agent)?
            && let Some(pid) = Pid::from_raw(process.pid as i32)
        {
            // A runner's harness is in its group, and holds the conversation until it has ended too.
            let has_ended = || !process.is_alive() && (!is_headless || test_kill_process_group(pid).is_err());
            for signal in [Signal::TERM, Signal::KILL] {
                if kill_process_group(pid, signal).is_err() && process.is_alive() {
                    let _ = kill_process(pid, signal);
                }
                if wait_until(ENDS_WITHIN, has_ended) {
                    break;
                }
            }
        }
        // After a reboot, its numbers could be another process's.
        files::remove(&self.file(agent, "process"))
    }
}
