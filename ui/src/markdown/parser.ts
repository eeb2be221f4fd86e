// Markdown, read conservatively. Agents get a message's exact text, and much of what they write is not Markdown at all:
// globs, Python names, Windows paths, YAML, diffs. So a symbol is taken as formatting only where it can hardly be anything
// else, and otherwise it stays in the text.
import markdownIt, { type StateBlock, type StateCore, type Token } from "markdown-it";

export const parser = markdownIt({ html: false, linkify: true });

// Each of these drops characters that are more often meant literally: `\.`, `&amp;`, `[1]: …`, `~~~^^`, `---`, `<…>`, and
// the spaces at the start of a line.
parser.disable(["escape", "entity", "reference", "strikethrough", "hr", "lheading", "autolink", "newline"]);
// Or `main.rs` and `setup.py` would be links to Serbia and Paraguay.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = isWebUrl;
parser.normalizeLinkText = (url) => url;
parser.block.ruler.before("table", "pasted", pastedBlock);
parser.core.ruler.after("block", "whole_cells", keepCellsWhole);
parser.core.ruler.after("block", "too_deep", keepDeepTextWhole);
parser.core.ruler.after("inline", "literal_emphasis", keepDoubtfulEmphasis);

export function isWebUrl(url: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(url);
}

const LIST_ITEM = /^([-*+]|\d+[.)])\s/;
const FENCE = /^ {0,3}(```|~~~+\w*\s*$)/;
/** A diff's header, or one whose `>` is no quotation: a prompt such as `>>>`, or `>=`. */
const PROGRAM_OUTPUT = /^(\+\+\+ |@@ |diff --git |\s*(([-*]|\d+[.)]) )?>[^\s])/;
/** A separator such as `- - - -`, which is no list, or a banner such as `### Setup ###`, whose end a heading would drop. */
const DECORATION = /^(([-*+] ){2}[-*+]( |$)|#+ (.* )?#+ *$)/;
/** Ten lists inside one another. */
const MAX_BLOCK_DEPTH = 20;

/** Lines that are indented under no list item, or that a program printed, are shown as they are. */
function isPasted(lines: string[]): boolean {
  const firstIndented = lines.findIndex((line) => /^( {2}|\t)/.test(line));
  const isIndented = firstIndented >= 0 && !lines.slice(0, firstIndented).some((line) => LIST_ITEM.test(line));
  const isDiff = ["-", "+"].every((sign) => lines.some((line) => line.startsWith(sign)));
  return isIndented || isDiff || lines.some((line) => PROGRAM_OUTPUT.test(line) || DECORATION.test(line));
}

/** Looks at the lines up to the next blank line or fence. Inside a list or a quotation, indentation is Markdown's own. */
function pastedBlock(state: StateBlock, start: number, end: number): boolean {
  if (state.level > 0) return false;
  const lines: string[] = [];
  for (let number = start; number < end && !state.isEmpty(number); number++) {
    const line = state.getLines(number, number + 1, 0, false);
    if (FENCE.test(line)) break;
    lines.push(line);
  }
  if (!isPasted(lines)) return false;
  state.push("pasted", "pre", 0).content = lines.join("\n");
  state.line = start + lines.length;
  return true;
}

/** Blocks that nest very deeply leave no room for their text, and at its own limit the parser drops the rest of the message. */
function keepDeepTextWhole(state: StateCore): void {
  if (state.tokens.every(({ level }) => level <= MAX_BLOCK_DEPTH)) return;
  const whole = new state.Token("pasted", "pre", 0);
  whole.content = state.src;
  state.tokens = [whole];
}

/** Splits at each `|` that is not escaped, in backticks or part of ` || `. What is left over stays in the last cell. */
function cellsOf(row: string, columns: number): string[] {
  const inner = row.replace(/^[\s>]*\|?/, "").replace(/(?<!\\)\|\s*$/, "");
  const cells: string[] = [];
  let start = 0;
  for (const { 0: found, index } of inner.matchAll(/`[^`]*`|\\\||(?<=\s)\|\|(?=\s)|\|/g)) {
    if (found !== "|" || cells.length === columns - 1) continue;
    cells.push(inner.slice(start, index));
    start = index + 1;
  }
  cells.push(inner.slice(start));
  return cells.map((cell) => cell.trim().replaceAll("\\|", "|"));
}

/** The parser splits a table's row at every `|`, and throws away the cells for which the header has no column. */
function keepCellsWhole({ src, tokens }: StateCore): void {
  const lines = src.split("\n");
  let row = "";
  let cells: Token[] = [];
  for (const [index, token] of tokens.entries()) {
    if (token.type === "tr_open") {
      row = lines[token.map?.[0] ?? -1] ?? "";
      cells = [];
    } else if (tokens[index - 1]?.type === "td_open") {
      cells.push(token);
    } else if (token.type === "tr_close") {
      const texts = cellsOf(row, cells.length);
      for (const [column, cell] of cells.entries()) cell.content = texts[column] ?? "";
    }
  }
}

/** `**Done**` is bold. `2**3**4`, `src/**` and `__init__` are not, and nor is anything between single `*` or `_`. */
function isPlainlyBold(tokens: Token[], open: number, close: number): boolean {
  const textAt = (index: number): string => (tokens[index]?.type === "text" ? tokens[index].content : "");
  const startsWord = !/[\w/\\.*=^]$/.test(textAt(open - 1)) && !/^[/\\.*]/.test(textAt(open + 1));
  const endsWord = !/^[\w/\\*]/.test(textAt(close + 1));
  return tokens[open]?.markup === "**" && startsWord && endsWord;
}

function keepDoubtfulEmphasis(state: StateCore): void {
  for (const block of state.tokens) {
    const tokens = block.children ?? [];
    const opened: number[] = [];
    for (const [index, token] of tokens.entries()) {
      if (token.tag !== "em" && token.tag !== "strong") continue;
      if (token.nesting === 1) {
        opened.push(index);
        continue;
      }
      const open = opened.pop() ?? index;
      if (isPlainlyBold(tokens, open, index)) continue;
      for (const position of [open, index]) {
        const literal = new state.Token("text", "", 0);
        literal.content = tokens[position]?.markup ?? "";
        tokens[position] = literal;
      }
    }
  }
}

/** The start of a text without its formatting, on one line. */
export function plainText(text: string): string {
  const blocks = parser.parse(text.slice(0, 600), {});
  const words = blocks.map((block) => block.children?.map((token) => token.content).join("") ?? block.content);
  return words.join(" ").replace(/\s+/g, " ").trim();
}
