# yaml-language-server: $schema=../docs/aboard.schema.json
# Claude Code writes and Codex reviews, in the same checkout. Copy this to your project as aboard.yaml.
board: review
template: writer-reviewer
agents:
  - name: writer
    harness: claude-code
    role: writer
    prompt: Find one function that has no test, write its test, and ask the reviewer to look.
  - name: reviewer
    harness: codex
    role: reviewer
