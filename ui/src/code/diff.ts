// Reads what `git diff` prints. The reporter stored that text and it may be cut or masked, so nothing in it is trusted
// to be well formed: a line that is not understood is kept as a note.

export interface Line {
  kind: "context" | "added" | "removed" | "hunk" | "note";
  /** Without the first column. */
  text: string;
  /** Its number before the change, and after it. */
  before?: number;
  after?: number;
  endsInCarriageReturn?: boolean;
}

export interface ChangedFile {
  path: string;
  /** The path that it was renamed or copied from. */
  from?: string;
  /** What befell the file as a whole, such as "New" or "Binary". */
  facts: string[];
  lines: Line[];
  insertions: number;
  deletions: number;
}

const FILE_START = "diff --git ";
const HUNK_START = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;
const MODES: Partial<Record<string, string>> = { "100755": "Executable", "120000": "Symbolic link", "160000": "Submodule" };
const ESCAPES: Partial<Record<string, string>> = { a: "\x07", b: "\b", t: "\t", n: "\n", v: "\v", f: "\f", r: "\r" };

/** git puts a path with unusual bytes in quotes, with the escapes of C. */
function unquoted(path: string): string {
  if (!/^".*"$/s.test(path)) return path;
  return path.slice(1, -1).replace(/((?:\\[0-7]{3})+)|\\(.)/gs, (_, octal: string | undefined, letter: string) => {
    if (octal === undefined) return ESCAPES[letter] ?? letter;
    const bytes = octal.split("\\").slice(1);
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => parseInt(byte, 8)));
  });
}

/** From `a/PATH b/PATH`. A path may hold ` b/`, but both are equally long unless a later line names them. */
function pathIn(bothPaths: string): string {
  return unquoted(bothPaths.slice((bothPaths.length + 1) / 2)).replace(/^b\//, "");
}

/** Notes what one of the lines before a file's first hunk says. Gives false if git writes no such line. */
function readHeader(file: ChangedFile, text: string): boolean {
  const known =
    /^((?:new|deleted) file mode|(?:old|new) mode|(?:rename|copy) (?:from|to)|(?:dis)?similarity index|index|Binary files|---|\+\+\+) (.*)$/s;
  const [, name, value = ""] = known.exec(text) ?? [];
  if (name === "new file mode") file.facts.push("New");
  if (name === "deleted file mode") file.facts.push("Deleted");
  if (name === "Binary files") file.facts.push("Binary");
  if (name === "new mode") file.facts.push(MODES[value] ?? "No longer executable");
  if (name === "rename from") file.facts.push("Renamed");
  if (name === "rename from" || name === "copy from") file.from = unquoted(value);
  if (name === "rename to" || name === "copy to") file.path = unquoted(value);
  const mode = name?.endsWith("file mode") ? MODES[value] : undefined;
  if (mode) file.facts.push(mode);
  return name !== undefined;
}

/** `texts` are the lines below the hunk's heading. */
function readHunk(file: ChangedFile, heading: string, texts: string[]): void {
  const [, firstBefore, , firstAfter, lengthAfter = "1"] = HUNK_START.exec(heading) ?? [];
  let before = Number(firstBefore);
  let after = Number(firstAfter);
  file.lines.push({ kind: "hunk", text: heading });
  for (const whole of texts) {
    const endsInCarriageReturn = whole.endsWith("\r");
    const line = { text: whole.slice(1, endsInCarriageReturn ? -1 : undefined), endsInCarriageReturn };
    if (whole.startsWith("+")) file.lines.push({ ...line, kind: "added", after: after++ });
    else if (whole.startsWith("-")) file.lines.push({ ...line, kind: "removed", before: before++ });
    else if (whole.startsWith(" ")) file.lines.push({ ...line, kind: "context", before: before++, after: after++ });
    else file.lines.push({ kind: "note", text: whole.replace(/^\\ /, "") });
  }
  const missing = Number(firstAfter) + Number(lengthAfter) - after;
  if (missing > 0) file.lines.push({ kind: "note", text: `Lines missing from this part, which was cut or masked: ${missing}` });
}

/** Divides `texts` before each one that `isStart`. Only the first group may begin with another. */
function divided(texts: string[], isStart: (text: string) => boolean): string[][] {
  const groups: string[][] = [];
  for (const text of texts) {
    if (groups.length === 0 || isStart(text)) groups.push([]);
    groups.at(-1)?.push(text);
  }
  return groups;
}

function readFile([first = "", ...rest]: string[]): ChangedFile {
  const isNamed = first.startsWith(FILE_START);
  const path = isNamed ? pathIn(first.slice(FILE_START.length)) : "(no file)";
  const file: ChangedFile = { path, facts: [], lines: [], insertions: 0, deletions: 0 };
  for (const group of divided(isNamed ? rest : [first, ...rest], (text) => HUNK_START.test(text))) {
    const [heading = "", ...texts] = group;
    if (HUNK_START.test(heading)) readHunk(file, heading, texts);
    else for (const text of group) if (!readHeader(file, text)) file.lines.push({ kind: "note", text });
  }
  file.insertions = file.lines.filter(({ kind }) => kind === "added").length;
  file.deletions = file.lines.filter(({ kind }) => kind === "removed").length;
  return file;
}

export function readDiff(diff: string): ChangedFile[] {
  const texts = diff.split("\n");
  if (texts.at(-1) === "") texts.pop();
  return divided(texts, (text) => text.startsWith(FILE_START)).map(readFile);
}
