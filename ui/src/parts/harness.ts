// Copied from src/harness/registry.rs by `UPDATE_DOCS=1 cargo test harness::registry`.
const TITLES: Partial<Record<string, string>> = { "claude-code": "Claude Code", "codex": "Codex", "copilot": "Copilot CLI", "gemini": "Gemini CLI", "kilo": "Kilo", "omp": "omp", "opencode": "OpenCode", "pi": "pi", "qwen": "Qwen Code" };

export function harnessTitle(name: string): string {
  return TITLES[name] ?? name;
}

/** Every harness's title, as a sentence lists them. */
export const ANY_HARNESS: string = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
  Object.keys(TITLES).map(harnessTitle),
);
