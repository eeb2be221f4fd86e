//! `swarm down` and `stop`.

use std::time::Duration;

use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group, test_kill_process_group};

use super::record::Record;
use super::{Swarm, launcher};
use crate::api::Result;
use crate::control::Request;
use crate::harness::{self, ticket};
use crate::home::files;
use crate::home::process::{Process, wait_until};
use crate::model::Name;
use crate::model::wake::Presence;
use crate::worktree::Removal;

const EXIT_TIMEOUT: Duration = Duration::from_secs(5);

impl Swarm<'_> {
    /// Stops these agents. Their seats, messages and conversations stay.
    pub fn stop(&self, agents: &[Name], removal: Removal, tell: &dyn Fn(String)) -> Result<()> {
        let _lock = self.lock()?;
        // An agent that fails to stop does not keep the rest running. The first error is returned.
        let mut result = Ok(());
        for agent in agents {
            let stopped = self.halt(agent).and_then(|_| self.remove_worktrees(agent, removal, tell));
            result = result.and(stopped);
        }
        result
    }

    /// Ends whatever is left of an agent, and returns its record.
    pub(super) fn halt(&self, agent: &Name) -> Result<Option<Record>> {
        let Some(mut record) = self.record(agent)? else { return Ok(None) };
        files::remove(&self.file(agent, "order"))?;
        if let Some(ticket) = record.ticket.take() {
            ticket::revoke(self.home, &ticket)?;
        }
        self.end_process(agent, &*record.launcher == launcher::HEADLESS)?;
        // A launcher that has been uninstalled cannot be asked. One that fails does not hold up the rest.
        let mut launcher_result = Ok(());
        if let Some(started) = record.started.take()
            && let Ok(launcher) = launcher::named(&record.launcher, self)
        {
            launcher_result = launcher.stop(agent, &started.handle);
        }
        self.end_session(agent, &mut record)?;
        record.is_up = false;
        self.save(agent, &record)?;
        launcher_result?;
        Ok(Some(record))
    }

    /// Notes the conversation to resume, and ends a session that has outlived its terminal. That one would go on
    /// working, and being woken, with nothing to show it.
    fn end_session(&self, agent: &Name, record: &mut Record) -> Result<()> {
        let Some(holder) = self.holder(agent)? else { return Ok(()) };
        let is_open = holder.presence != Presence::NoSession;
        let terminal = harness::named(&record.harness).and_then(|harness| harness.terminal());
        let outlived =
            terminal.filter(|terminal| terminal.session_outlives_terminal() && is_open && record.has_started(&holder));
        if outlived.is_some() || (record.is_up && !is_open) {
            record.note_conversation(&holder);
            self.save(agent, record)?;
        }
        if let Some(terminal) = outlived {
            self.ask_daemon(&Request::Unbind(self.seat(agent)))?;
            terminal.interrupt(&holder.session);
            // If the server cannot be told, the seat lapses within a minute.
            let _ = self.server.agent(&self.seat(agent)).and_then(|client| client.leave_seat());
        }
        Ok(())
    }

    /// Some harnesses run as a chain of processes, whose first ends before the one that has the session.
    fn session_process_in_group(&self, agent: &Name, group: Pid) -> Option<Process> {
        let pid = self.holder(agent).ok()??.session.pid?;
        Process::find(pid).filter(|_| getpgid(Pid::from_raw(pid as i32)) == Ok(group))
    }

    fn end_process(&self, agent: &Name, is_headless: bool) -> Result<()> {
        if let Some(process) = self.process(agent)?
            && let Some(pid) = Pid::from_raw(process.pid as i32)
        {
            let inner = self.session_process_in_group(agent, pid);
            // A runner's harness is in its group, and holds the conversation until it has ended too.
            let has_ended = || {
                !process.is_alive()
                    && inner.is_none_or(|inner| !inner.is_alive())
                    && (!is_headless || test_kill_process_group(pid).is_err())
            };
            for signal in [Signal::TERM, Signal::KILL] {
                if kill_process_group(pid, signal).is_err() && process.is_alive() {
                    let _ = kill_process(pid, signal);
                }
                // A process that is suspended acts on no SIGTERM.
                let _ = kill_process_group(pid, Signal::CONT);
                if wait_until(EXIT_TIMEOUT, has_ended) {
                    break;
                }
            }
        }
        // After a reboot, the recorded process id could be another process's.
        files::remove(&self.file(agent, "process"))
    }
}
