# yaml-language-server: $schema=../docs/aboard.schema.json
# A coordinator in a terminal, and two workers with no terminal, each in a git worktree of its own.
# Merge each reported task with: aboard task accept REF --merge
board: release
title: The next release
template: coordinator
policy: recommended
charter: |
  Commit to your own branch, and run the tests before you report a task.
  Leave accepting to the person, who merges each task as they accept it.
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
    # Anything else that needs permission waits for you in `aboard attention`.
    args:
      - --permission-mode=acceptEdits
      - --allowedTools=Bash(git add:*),Bash(git commit:*),Bash(git merge:*),Bash(make test)
    worktree: true
worktrees:
  check: make test
