//! Carries out the merges that the person asks for in the board view, by running `aboard task accept --merge`.
//!
//! It asks only servers on which aboard has made a worktree, and merges only the work of those worktrees.

use std::collections::{BTreeSet, HashMap};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::api::{Code, DueMerge, Error, Failure, MergeProgress, MergesWanted, Result};
use crate::client::{Client, Server};
use crate::home::credentials::SeatRef;
use crate::home::{Env, Home, program};
use crate::model::Name;
use crate::worktree::Made;

const WAIT_SECONDS: u32 = 50;
/// Nobody is at a terminal to end a check that hangs.
const MERGE_TIMEOUT: Duration = Duration::from_hours(1);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(10);

pub struct Merges {
    home: Home,
    env: Env,
    /// For each server, the thread that waits for its next requests and carries them out.
    workers: HashMap<Name, JoinHandle<()>>,
}

impl Merges {
    pub fn new(home: &Home, env: &Env) -> Merges {
        Merges { home: home.clone(), env: env.clone(), workers: HashMap::new() }
    }

    pub fn round(&mut self) {
        self.workers.retain(|_, worker| !worker.is_finished());
        let servers: BTreeSet<Name> = Made::all(&self.home).into_iter().map(|made| made.seat.server).collect();
        for server in servers {
            let (home, env) = (self.home.clone(), self.env.clone());
            self.workers.entry(server.clone()).or_insert_with(|| {
                thread::spawn(move || {
                    if let Err(error) = serve(&home, &env, &server) {
                        tracing::debug!("{server} was not asked for merges: {error}");
                        thread::sleep(PAUSE_AFTER_FAILURE);
                    }
                })
            });
        }
    }
}

fn serve(home: &Home, env: &Env, server: &Name) -> Result<()> {
    let person = Server::open(server, home, env, false)?.person()?;
    for due in person.due_merges(&MergesWanted { wait: Some(WAIT_SECONDS) })?.merges {
        let seat = SeatRef { server: server.clone(), board: due.board.clone(), agent: due.agent.clone() };
        // Without one, the request is for another machine of this person's.
        if let Some(made) = Made::for_task(home, &seat, due.task) {
            carry_out(home, env, &person, &due, &made)?;
        }
    }
    Ok(())
}

fn carry_out(home: &Home, env: &Env, person: &Client, due: &DueMerge, made: &Made) -> Result<()> {
    person.note_merge_progress(&due.board, due.task, &MergeProgress { problem: None })?;
    let Err(problem) = run_merge(home, env, due, made) else { return Ok(()) };
    tracing::warn!("{} on {} was not merged: {}", due.task, due.board, problem.code);
    match person.note_merge_progress(&due.board, due.task, &MergeProgress { problem: Some(problem) }) {
        // The task went back to its owner with the reason, which ended the request.
        Err(error) if error.code == Code::TaskChanged => Ok(()),
        noted => noted.map(drop),
    }
}

fn run_merge(home: &Home, env: &Env, due: &DueMerge, made: &Made) -> Result<()> {
    let mut command = Command::new(env.program());
    command.args(["task", "accept", &due.task.to_string(), "--merge", "--requested", "--me", "--json"]);
    command.args(["--board", &due.board, "--server", &made.seat.server]).args(due.squash.then_some("--squash"));
    command.envs(home.root.iter().map(|root| ("ABOARD_HOME", root))).process_group(0);
    let finished = program::run_to_end(&mut command, "", MERGE_TIMEOUT).map_err(Error::file(&env.exe))?;
    if finished.status.is_some_and(|status| status.success()) {
        return Ok(());
    }
    Err(serde_json::from_str::<Failure>(&finished.stdout).map(|failure| failure.error).unwrap_or_else(|_| {
        let hint = format!("In a terminal: aboard task accept {} --merge --board {}", due.task, due.board);
        Error::new(Code::WorktreeFailed, "The merge was killed, or did not end within an hour.", hint)
    }))
}
