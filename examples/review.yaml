# yaml-language-server: $schema=../docs/aboard.schema.json
# Claude Code writes in a git worktree, and Codex reviews. Copy this to your project as aboard.yaml.
# Once the reviewer approves, merge with: aboard task accept REF --merge
board: review
template: writer-reviewer
charter: |
  The writer makes a task for each change, commits, reports it, and asks the reviewer to look.
  The reviewer reads it with `aboard task diff REF`, and answers with specific findings, or approves.
  After three rounds without agreement, ask a person.
agents:
  - name: writer
    harness: claude-code
    role: writer
    args: [--permission-mode, acceptEdits, --allowedTools, "Bash(git add:*),Bash(git commit:*),Bash(git merge:*)"]
    worktree: true
    prompt: Find one function that has no test, and write its test.
  - name: reviewer
    harness: codex
    role: reviewer
