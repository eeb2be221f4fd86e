const TITLES: Partial<Record<string, string>> = { "claude-code": "Claude Code", codex: "Codex", opencode: "OpenCode" };

export function harnessTitle(name: string): string {
  return TITLES[name] ?? name;
}
