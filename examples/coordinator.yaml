# yaml-language-server: $schema=../docs/aboard.schema.json
# A coordinator in a terminal, and two workers with no terminal, each in a git worktree of its own.
board: release
title: The next release
template: coordinator
policy: recommended
charter: |
  Commit to your own branch, and run the tests before you report a task.
launcher: headless
agents:
  - name: lead
    harness: claude-code
    role: coordinator
    launcher: tmux
    prompt: Read TODO.md, make a task of each item, and assign them to api and docs.
  - name: api
    harness: codex
    role: worker
    worktree: true
  - name: docs
    harness: claude-code
    role: worker
    model: sonnet
    args: [--permission-mode, acceptEdits]
    worktree: true
