// Divides code into tokens. This is a script of its own, fetched with the first diff, and it never touches the page.
import Prism from "prismjs";
import "prismjs/components/prism-bash";
import "prismjs/components/prism-c";
import "prismjs/components/prism-cpp";
import "prismjs/components/prism-csharp";
import "prismjs/components/prism-go";
import "prismjs/components/prism-java";
import "prismjs/components/prism-json";
import "prismjs/components/prism-jsx";
import "prismjs/components/prism-kotlin";
import "prismjs/components/prism-python";
import "prismjs/components/prism-ruby";
import "prismjs/components/prism-rust";
import "prismjs/components/prism-sql";
import "prismjs/components/prism-swift";
import "prismjs/components/prism-toml";
import "prismjs/components/prism-typescript";
import "prismjs/components/prism-tsx";
import "prismjs/components/prism-yaml";
import type { Line } from "./diff";

// Otherwise Prism looks through the page for code to rewrite.
Prism.manual = true;

export type Tone = "comment" | "keyword" | "string" | "number" | "name";

export interface Token {
  text: string;
  tone?: Tone;
}

/** The endings that are not themselves one of Prism's names for their language. */
const LANGUAGES = new Map(
  Object.entries({ rs: "rust", h: "c", cc: "cpp", cxx: "cpp", hpp: "cpp", mjs: "js", cjs: "js", mts: "ts", zsh: "sh", scss: "css" }),
);
const TOKEN_TYPES: Record<Tone, string[]> = {
  comment: ["comment", "doctype", "prolog", "shebang"],
  keyword: ["keyword", "tag", "atrule", "selector", "important", "directive", "table"],
  string: ["string", "char", "regex", "attr-value", "string-literal", "template-string", "triple-quoted-string"],
  number: ["number", "boolean", "constant", "property", "attr-name", "key", "variable"],
  name: ["function", "function-definition", "function-variable", "class-name", "type-definition", "macro", "builtin", "decorator"],
};
const TONES = new Map(Object.entries(TOKEN_TYPES).flatMap(([tone, types]) => types.map((type) => [type, tone as Tone] as const)));
/** Some of Prism's patterns take quadratic time, so it is given only a little at once. */
const LONGEST_LINE = 500;
const LONGEST_PASSAGE = 8000;

function flattened(stream: Prism.TokenStream, tone?: Tone): Token[] {
  if (typeof stream === "string") return [{ text: stream, tone }];
  if (Array.isArray(stream)) return stream.flatMap((part) => flattened(part, tone));
  return flattened(stream.content, TONES.get(stream.type) ?? tone);
}

/** The lines are read as one text, so that a comment or a string may span several. */
function tokensOfEach(passage: Line[], grammar: Prism.Grammar): Token[][] {
  const lines: Token[][] = [[]];
  for (const { text, tone } of flattened(Prism.tokenize(passage.map((line) => line.text).join("\n"), grammar))) {
    for (const [index, part] of text.split("\n").entries()) {
      if (index > 0) lines.push([]);
      const last = lines.at(-1)?.at(-1);
      if (last && last.tone === tone) last.text += part;
      else lines.at(-1)?.push({ text: part, tone });
    }
  }
  return lines;
}

/** The runs of lines that stand together in the file as it was `before` the change, or `after` it. */
function passages(lines: Line[], side: "before" | "after"): Line[][] {
  const found: Line[][] = [[]];
  let length = 0;
  for (const line of lines) {
    if (line.kind === "hunk" || length > LONGEST_PASSAGE) {
      found.push([]);
      length = 0;
    }
    if (line[side] === undefined || line.text.length > LONGEST_LINE) continue;
    found.at(-1)?.push(line);
    length += line.text.length;
  }
  return found;
}

/** Leaves out the lines that are very long, and all of a file whose language is not known. */
export function highlight(path: string, lines: Line[]): Map<Line, Token[]> {
  const ending = /\.(\w+)$/.exec(path)?.[1]?.toLowerCase() ?? "";
  const language = LANGUAGES.get(ending) ?? ending;
  const grammar = Object.hasOwn(Prism.languages, language) ? Prism.languages[language] : undefined;
  const tokens = new Map<Line, Token[]>();
  // Prism keeps functions among its languages.
  if (typeof grammar !== "object") return tokens;
  const changedBefore = passages(lines, "before").filter((passage) => passage.some(({ kind }) => kind === "removed"));
  for (const passage of [...changedBefore, ...passages(lines, "after")]) {
    const found = tokensOfEach(passage, grammar);
    for (const [index, line] of passage.entries()) tokens.set(line, found[index] ?? []);
  }
  return tokens;
}
