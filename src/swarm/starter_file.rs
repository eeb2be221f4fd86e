//! The `aboard.yaml` that `swarm init` writes.

use std::path::Path;

use crate::harness::Harness;
use crate::model::Name;

/// A file that marks a kind of project, with the `setup` and `check` that such a project usually has.
const PROJECT_KINDS: [(&str, Option<&str>, &str); 7] = [
    ("pnpm-lock.yaml", Some("pnpm install --frozen-lockfile"), "pnpm test"),
    ("yarn.lock", Some("yarn install"), "yarn test"),
    ("package-lock.json", Some("npm ci"), "npm test"),
    ("uv.lock", Some("uv sync"), "uv run pytest"),
    ("Cargo.toml", None, "cargo test"),
    ("go.mod", None, "go test ./..."),
    ("Makefile", None, "make test"),
];

/// The board and its agents. It runs as it stands.
pub fn swarm(board: &Name, harnesses: &[&dyn Harness], launcher: &str, is_repository: bool) -> String {
    let mut text = format!(
        "# `aboard swarm up` starts these agents, and `aboard swarm down` stops them.\n\
         # `aboard swarm --help` lists every key.\n\
         board: \"{board}\"\n\
         # charter: Run the tests before you report a task.  # standing instructions for every agent\n\
         launcher: {launcher}  # tmux gives each agent a window, and headless none\n\
         \n\
         agents:\n"
    );
    let worktree = if is_repository { "worktree: true" } else { "# worktree: true" };
    for (index, harness) in harnesses.iter().enumerate() {
        text += &format!("  - name: {}\n    harness: {}\n", harness.seat_name(), harness.name());
        if index > 0 {
            text += &format!("    {worktree}\n");
            continue;
        }
        text += &format!("    {worktree}  # a git checkout and a branch of its own\n");
        text += "    # model: NAME\n";
        text += "    # args: []  # more arguments for the harness\n";
        text += "    # prompt: Read TODO.md, and make a task of each item.\n";
    }
    text
}

/// The section `worktrees`. Its commands are only guesses, so they are commented out.
pub fn worktrees(folder: &Path, is_repository: bool) -> String {
    let kind = PROJECT_KINDS.iter().find(|(marker, ..)| folder.join(marker).exists());
    let setup = kind.and_then(|(_, setup, _)| *setup).unwrap_or("./scripts/setup");
    let check = kind.map_or("make test", |(.., check)| check);
    let copy = if folder.join(".env").is_file() && is_repository { "copy" } else { "# copy" };
    format!(
        "\n# For every worktree, also those of `aboard start`. You confirm each new or changed command.\n\
         worktrees:\n  \
         {copy}: [.env]  # ignored files that a checkout needs\n  \
         # setup: {setup}  # run once in each new worktree\n  \
         # check: {check}  # run before a merge lands. It runs an agent's code, outside any sandbox\n"
    )
}
