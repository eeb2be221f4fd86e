// Reads what a harness asks permission for. That is a command, or a tool's name and then its input as JSON:
//
//   Write {"file_path": …, "content": …}                       from Claude Code
//   Edit {"file_path": …, "old_string": …, "new_string": …}    from Claude Code
//   Edit [{"path": …, "kind": …, "diff": …}]                   from Codex
//
// A device puts `Bash ` before a shell command that could pass for one of those. Such a command is shown as it came, with
// that word, since a command may also start with it.
//
// Every field of the input ends up in a section, so that nothing is approved unseen.

export interface Section {
  /** The file that the section is about. */
  path?: string;
  /** The short fields, as their names and values. */
  facts: [string, string][];
  /** The long fields. */
  texts: { name?: string; text: string; isDiff: boolean }[];
}

export interface Request {
  /** The words after "asks to", such as "write a file". */
  summary: string;
  /** None for a command. */
  sections?: Section[];
}

type Fields = Record<string, unknown>;

const LONGEST_FACT = 120;

function isFields(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Parses JSON only if writing it out again gives the same text. A key that came twice would otherwise hide its first value. */
function parseExactly(json: string): unknown {
  try {
    const parsed: unknown = JSON.parse(json);
    return JSON.stringify(parsed) === json ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** The lines that both texts start and end with are context. All between them is removed and added. */
function diffOf(before: string, after: string): string {
  const removed = before.split("\n");
  const added = after.split("\n");
  const leading: string[] = [];
  const trailing: string[] = [];
  while (removed.length > 0 && removed[0] === added[0]) {
    leading.push(` ${removed.shift() ?? ""}`);
    added.shift();
  }
  while (removed.length > 0 && removed.at(-1) === added.at(-1)) {
    trailing.unshift(` ${removed.pop() ?? ""}`);
    added.pop();
  }
  return [...leading, ...removed.map((line) => `-${line}`), ...added.map((line) => `+${line}`), ...trailing].join("\n");
}

function sectionOf(input: Fields): Section {
  const section: Section = { facts: [], texts: [] };
  const rest = new Map(Object.entries(input));
  const take = (name: string): string | undefined => {
    const value = rest.get(name);
    if (typeof value !== "string") return undefined;
    rest.delete(name);
    return value;
  };
  section.path = take("file_path") ?? take("notebook_path") ?? take("path");
  if (typeof input.old_string === "string" && typeof input.new_string === "string") {
    section.texts.push({ text: diffOf(take("old_string") ?? "", take("new_string") ?? ""), isDiff: true });
  }
  for (const [name, value] of rest) {
    const text = typeof value === "string" ? value : JSON.stringify(value);
    // Codex gives a new file's whole content as its `diff`.
    if (name === "content" || name === "diff") section.texts.push({ text, isDiff: name === "diff" && /^@@ /m.test(text) });
    else if (text.length > LONGEST_FACT || text.includes("\n")) section.texts.push({ name, text, isDiff: false });
    else section.facts.push([name, text]);
  }
  return section;
}

export function readRequest(action: string): Request {
  const [, tool = "", json = ""] = /^([\w-]+) ([{[].*)$/s.exec(action) ?? [];
  const input = parseExactly(json);
  const inputs: unknown[] = Array.isArray(input) ? input : [input];
  if (tool === "Bash" || inputs.length === 0 || !inputs.every(isFields)) return { summary: "run this" };
  const files = inputs.length === 1 ? "a file" : `${inputs.length} files`;
  const summary = tool === "Write" ? `write ${files}` : tool === "Edit" ? `change ${files}` : `use ${tool}`;
  return { summary, sections: inputs.map(sectionOf) };
}
