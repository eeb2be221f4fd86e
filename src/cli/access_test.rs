//! Who may run what, taken from the examples in the help. Opening a command to agents means editing this list.

use std::collections::BTreeSet;

use clap::{CommandFactory, FromArgMatches};

use super::{Access, Cli};

/// A command is on two lists when it depends on the arguments. All that is on neither is the person's alone.
const ANYONE: &str = "agents, audit verify, board brake, board charter, board policy, board tasks, board title, \
                      boards, completions, delivery, delivery midturn, delivery others, devices, dispatch list, \
                      dispatch show, doctor, handoff show, history show, inbox, locks, log, mcp, read, search, \
                      sessions, skill, status, swarm ps, task diff, task list, task show, version, watch";
const AGENTS: &str = "ask, board new, board title, daemon start, dispatch cancel, dispatch message, dispatch new, \
                      dispatch reconcile, handoff take, handoff write, history capture, inbox, invite, invite list, \
                      invite revoke, join, leave, lock, open, pair, react, resume, retract, say, setup, task accept, \
                      task approve, task assign, task cancel, task claim, task done, task drop, task edit, task link, \
                      task new, task next, task note, task refresh, task reject, task unlink, unlock, up";
const PERSON: &str = "agents prune, agents remove, answer, approve, attach, attention, audit verify, auto limit, \
                      auto off, auto on, board add, board archive, board brake, board charter, board open, \
                      board pause, board policy, board private, board remove, board restore, board resume, \
                      board tasks, board use, connect, delivery, delivery midturn, delivery others, deny, \
                      device allow, device disallow, device enroll, device history, device revoke, device service, \
                      device show, dismiss, dispatch approve, dispatch deny, dispatch open, doctor, down, forge add, \
                      forge list, forge remove, grant add, grant confirm, grant list, grant revoke, history delete, \
                      init, invite, keys, keys create, keys revoke, login, logout, man, notify add, notify list, \
                      notify remove, notify test, people, people remove, people rename, people role, say, serve, \
                      servers, servers diffs, servers relay, servers remove, servers use, sessions add, \
                      sessions project, start, stop, storage backup, storage copy, storage expire, storage restore, \
                      storage usage, swarm down, swarm init, swarm up, task accept, task reopen, uninstall, upgrade";

fn visit(command: &clap::Command, path: &str, seen: &mut Vec<(String, Access)>) {
    let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
    for example in help.lines().map(str::trim).filter(|line| line.starts_with("aboard ")) {
        let words = shlex::split(example).unwrap().into_iter().take_while(|word| !word.starts_with(['<', '>', '|']));
        let matches = Cli::command().try_get_matches_from(words).unwrap_or_else(|error| panic!("{example}: {error}"));
        let levels = std::iter::successors(matches.subcommand(), |(_, inner)| inner.subcommand());
        let name = levels.map(|(name, _)| name).collect::<Vec<_>>().join(" ");
        seen.push((name, Cli::from_arg_matches(&matches).unwrap().command.get().access()));
    }
    let has_example = seen.iter().any(|(name, _)| name == path);
    assert!(has_example || command.is_subcommand_required_set(), "the help of `aboard {path}` has no example");
    for inner in command.get_subcommands() {
        visit(inner, format!("{path} {}", inner.get_name()).trim(), seen);
    }
}

#[test]
fn every_command_has_an_example_that_parses_and_the_access_listed_here() {
    let mut seen = Vec::new();
    visit(&Cli::command(), "", &mut seen);
    for (access, listed) in [(Access::Anyone, ANYONE), (Access::Agents, AGENTS), (Access::Person, PERSON)] {
        let found: BTreeSet<&str> = seen.iter().filter(|(_, it)| *it == access).map(|(name, _)| &**name).collect();
        assert_eq!(found, listed.split(", ").collect(), "{access:?}");
    }
}
