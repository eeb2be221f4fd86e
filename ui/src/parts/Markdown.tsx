// What users wrote, drawn from the parser's tokens. No text is ever handed to the browser as HTML.
import "./markdown.css";
import { Copy, Image } from "lucide-preact";
import markdownIt, { type Token } from "markdown-it";
import { type ComponentChild, type ComponentChildren, type VNode, h } from "preact";
import { useMemo } from "preact/hooks";
import { handle } from "../state/account";
import { messageHref, taskHref } from "../state/route";
import { copy } from "./Copyable";

const parser = markdownIt({ html: false, linkify: true, breaks: true });
// Or `main.rs` and `setup.py` would be links to Serbia and Paraguay.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = isWebLink;

const PLAIN_TAGS = new Set(["p", "ul", "li", "blockquote", "strong", "em", "s", "thead", "tbody", "tr"]);
/** A mention, a message or a task. `PR #4` is the forge's. */
const REFERENCE = /((?<![\p{L}\p{N}/])@[a-z0-9](?:[\w-]*[a-z0-9])?|(?<![\w/&#]|\b(?:PR|MR|issue) )#[1-9]\d{0,8}\b|(?<![\w/-])T-[1-9]\d{0,8}\b)/iu;

export function isWebLink(url: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(url);
}

export function Outward({ url, children }: { url: string; children: ComponentChildren }): VNode {
  if (!isWebLink(url)) return <span>{children}</span>;
  return (
    <a href={url} title={url} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** Without its marks, on one line. */
export function plain(text: string): string {
  const words = parser.parse(text.slice(0, 600), {}).map((block) => {
    return block.children?.map((token) => (token.type.endsWith("break") ? " " : token.content)).join("") ?? block.content;
  });
  return words.join(" ").replace(/\s+/g, " ").trim();
}

function references(text: string, board: string): ComponentChild[] {
  return text.split(REFERENCE).map((part, index) => {
    if (index % 2 === 0) return part;
    if (part.startsWith("@")) return <span class={part.toLowerCase() === `@${handle()}` ? "mention mine" : "mention"}>{part}</span>;
    const to = part.startsWith("#") ? messageHref(board, Number(part.slice(1))) : taskHref(board, part.toUpperCase());
    return <a href={to}>{part}</a>;
  });
}

function CodeBlock({ code, language }: { code: string; language: string }): VNode {
  const tone = (line: string): string | undefined => ({ "+": "added", "-": "removed", "@": "muted" })[line.charAt(0)];
  const lines = (): VNode[] => code.split("\n").map((line) => <span class={tone(line)}>{line + "\n"}</span>);
  return (
    <div class="code-block">
      <pre tabIndex={0}>
        <code class={language === "diff" ? "diff" : undefined}>{language === "diff" ? lines() : code}</code>
      </pre>
      <button type="button" class="button icon" aria-label="Copy the code" onClick={() => copy(code, "code")}>
        <Copy />
      </button>
    </div>
  );
}

function leaf(token: Token, board: string, isInLink: boolean): ComponentChildren {
  switch (token.type) {
    case "inline":
      return draw(token.children ?? [], board);
    case "code_inline":
      return <code>{token.content}</code>;
    case "fence":
    case "code_block":
      return <CodeBlock code={token.content.replace(/\n$/, "")} language={token.info.trim()} />;
    case "softbreak":
    case "hardbreak":
      return <br />;
    case "hr":
      return <hr />;
    case "image": {
      // Fetching it would tell its host who reads the board, and when.
      const label = [<Image />, token.content || "image"];
      return isInLink ? label : <Outward url={String(token.attrGet("src"))}>{label}</Outward>;
    }
    default:
      return isInLink ? token.content : references(token.content, board);
  }
}

function branch(token: Token, children: ComponentChildren[]): ComponentChildren {
  const { tag } = token;
  if (token.hidden) return children;
  if (tag === "a") return <Outward url={String(token.attrGet("href"))}>{children}</Outward>;
  if (tag === "ol") return <ol start={Number(token.attrGet("start") ?? 1)}>{children}</ol>;
  // A message's headings are no part of the page's outline.
  if (/^h\d$/.test(tag)) return <p class="heading">{children}</p>;
  if (tag === "th" || tag === "td") return h(tag, { "data-align": /right|center/.exec(String(token.attrGet("style")))?.[0] }, children);
  if (tag === "table") return <table tabIndex={0}>{children}</table>;
  return PLAIN_TAGS.has(tag) ? h(tag, null, children) : children;
}

/** The parser bounds the depth of blocks, but not that of emphasis. */
const DEEPEST = 40;

function draw(tokens: Token[], board: string): ComponentChildren[] {
  const open: { token: Token; siblings: ComponentChildren[] }[] = [];
  let [drawn, tooDeep]: [ComponentChildren[], number] = [[], 0];
  for (const token of tokens) {
    if (token.nesting === 0) {
      drawn.push(leaf(token, board, open.some((outer) => outer.token.tag === "a")));
    } else if (tooDeep > 0 || (token.nesting === 1 && open.length === DEEPEST)) {
      tooDeep += token.nesting;
    } else if (token.nesting === 1) {
      open.push({ token, siblings: drawn });
      drawn = [];
    } else {
      const outer = open.pop();
      outer?.siblings.push(branch(outer.token, drawn));
      drawn = outer?.siblings ?? drawn;
    }
  }
  return drawn;
}

export function Markdown({ text, board }: { text: string; board: string }): VNode {
  return useMemo(
    () => (
      <div class="markdown" dir="auto">
        {draw(parser.parse(text, {}), board)}
      </div>
    ),
    [text, board],
  );
}
