// What users wrote, drawn from the parser's tokens. No text is ever handed to the browser as HTML.
import { Image } from "lucide-preact";
import type { Token } from "markdown-it";
import { type ComponentChild, type ComponentChildren, type VNode, h } from "preact";
import { useMemo } from "preact/hooks";
import { handle } from "../state/account";
import { messageHref, taskHref } from "../state/route";
import { CodeBlock } from "./CodeBlock";
import styles from "./Markdown.module.css";
import { ExternalLink } from "./ExternalLink";
import { MENTION, usualForm } from "./mention";
import { parser } from "./parser";

const PLAIN_TAGS = new Set(["p", "ul", "ol", "blockquote", "strong", "thead", "tbody", "tr"]);
/** A mention, a message or a task. `PR #4` is the forge's. */
const REFERENCE = new RegExp(
  String.raw`(${MENTION}|(?<![\w/&#]|\b(?:[PpMm][Rr]|[Ii]ssue|ISSUE) )#[1-9]\d{0,8}\b|(?<![\w/-])[Tt]-[1-9]\d{0,8}\b)`,
  "u",
);
/** The parser bounds the depth of blocks, but not that of emphasis. */
const MAX_DEPTH = 40;

function drawReferences(text: string, board: string): ComponentChild[] {
  return text.split(REFERENCE).map((part, index) => {
    if (index % 2 === 0) return part;
    if (/^[@＠]/.test(part)) return <span class={usualForm(part) === `@${handle()}` ? styles.ownMention : styles.mention}>{part}</span>;
    const to = part.startsWith("#") ? messageHref(board, Number(part.slice(1))) : taskHref(board, part.toUpperCase());
    return <a href={to}>{part}</a>;
  });
}

function drawLeaf(token: Token, board: string, isInLink: boolean): ComponentChildren {
  switch (token.type) {
    case "inline":
      return draw(token.children ?? [], board);
    case "code_inline":
      return <code>{token.content}</code>;
    case "fence":
    case "code_block":
    case "pasted":
      return <CodeBlock code={token.content.replace(/\n$/, "")} language={token.info.trim()} wraps={token.type !== "fence"} />;
    case "image": {
      // Fetching it would tell its host who reads the board, and when.
      const label = [<Image />, token.content || "image"];
      return isInLink ? label : <ExternalLink url={String(token.attrGet("src"))}>{label}</ExternalLink>;
    }
    default:
      return isInLink ? token.content : drawReferences(token.content, board);
  }
}

function drawContainer(token: Token, children: ComponentChildren[]): ComponentChildren {
  const { tag, markup, info } = token;
  if (tag === "a") return <ExternalLink url={String(token.attrGet("href"))}>{children}</ExternalLink>;
  // An item keeps the bullet or the number that was typed, since the list may be YAML, or its numbers may be referred to.
  if (tag === "li") {
    return (
      <li>
        <span class={styles.prefix}>{`${info}${markup} `}</span>
        <div>{children}</div>
      </li>
    );
  }
  // A heading may be a comment of a script, so it keeps its `#`. It is no part of the page's outline.
  if (/^h\d$/.test(tag)) {
    return (
      <p class={styles.heading}>
        <span class={styles.prefix}>{markup} </span>
        {children}
      </p>
    );
  }
  if (tag === "th" || tag === "td") {
    const align = /right|center/.exec(String(token.attrGet("style")))?.[0];
    return h(tag, { "data-align": align }, <div class={styles.cell}>{children}</div>);
  }
  if (tag === "table") return <table tabIndex={0}>{children}</table>;
  return PLAIN_TAGS.has(tag) ? h(tag, null, children) : children;
}

function draw(tokens: Token[], board: string): ComponentChildren[] {
  const open: { token: Token; siblings: ComponentChildren[] }[] = [];
  let drawn: ComponentChildren[] = [];
  let levelsTooDeep = 0;
  for (const token of tokens) {
    if (token.nesting === 0) {
      const isInLink = open.some((outer) => outer.token.tag === "a");
      drawn.push(drawLeaf(token, board, isInLink));
    } else if (levelsTooDeep > 0 || (token.nesting === 1 && open.length === MAX_DEPTH)) {
      levelsTooDeep += token.nesting;
    } else if (token.nesting === 1) {
      open.push({ token, siblings: drawn });
      drawn = [];
    } else {
      const outer = open.pop();
      outer?.siblings.push(drawContainer(outer.token, drawn));
      drawn = outer?.siblings ?? drawn;
    }
  }
  return drawn;
}

export function Markdown({ text, board }: { text: string; board: string }): VNode {
  return useMemo(
    () => (
      <div class={styles.markdown} dir="auto">
        {draw(parser.parse(text, {}), board)}
      </div>
    ),
    [text, board],
  );
}
