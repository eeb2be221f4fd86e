// One file of a diff, with the comments on its lines.
import { useComputed, useSignal } from "@preact/signals";
import { ChevronDown, ChevronRight, Trash2 } from "lucide-preact";
import type { ComponentChildren, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { revealHiddenCharacters } from "../markdown/ExactText";
import { counted } from "../parts/wording";
import { LazyScript } from "../state/lazy";
import { type Comment, type Comments, blankComment, placeOf } from "./comments";
import type { ChangedFile, Line } from "./diff";
import styles from "./FileDiff.module.css";
import type { Token } from "./highlight";

export const LINES_AT_A_TIME = 400;
const CHARACTERS_AT_FIRST = 500;
const SIGNS = { added: "+", removed: "−", context: "", hunk: "", note: "" };

const highlighter = new LazyScript(() => import("./highlight"));

/** Where the comments on a commit's lines are kept. */
export interface Review {
  commit: string;
  comments: Comments;
}

export function Counts({ insertions, deletions }: { insertions: number; deletions: number }): VNode {
  return (
    <span class={styles.counts}>
      <span class="good">+{insertions.toLocaleString()}</span> <span class="bad">−{deletions.toLocaleString()}</span>
    </span>
  );
}

function LongText({ text }: { text: string }): VNode {
  const isWhole = useSignal(false);
  if (isWhole.value) return <>{revealHiddenCharacters(text)}</>;
  return (
    <>
      {revealHiddenCharacters(text.slice(0, CHARACTERS_AT_FIRST))}{" "}
      <button type="button" class="link underlined" onClick={() => (isWhole.value = true)}>
        Show all {counted(text.length, "character")}
      </button>
    </>
  );
}

function lineText({ text }: Line, tokens: Token[] | undefined): ComponentChildren {
  if (text.length > CHARACTERS_AT_FIRST) return <LongText text={text} />;
  return (tokens ?? [{ text }]).map((token) => {
    const shown = revealHiddenCharacters(token.text);
    return token.tone ? <span class={styles[token.tone]}>{shown}</span> : shown;
  });
}

function CommentBox({ comments, blank }: { comments: Comments; blank: Comment }): VNode {
  const comment = comments.onLineOf(blank) ?? blank;
  const remove = ({ currentTarget }: { currentTarget: HTMLElement }): void => {
    currentTarget.parentElement?.previousElementSibling?.querySelector("button")?.focus();
    comments.remove([comment]);
  };
  return (
    <div class={`row ${styles.commentBox}`}>
      <textarea
        class="field"
        rows={1}
        aria-label={`Your comment on ${placeOf(comment)}`}
        placeholder="What should change here?"
        value={comment.text}
        onInput={({ currentTarget }) => comments.save({ ...comment, text: currentTarget.value })}
      />
      <button type="button" class="button quiet icon" aria-label="Delete the comment" title="Delete the comment" onClick={remove}>
        <Trash2 />
      </button>
    </div>
  );
}

interface RowProps {
  line: Line;
  tokens: Token[] | undefined;
  /** Tab stops only at a file's first line, and the arrow keys go on from there. */
  isTabStop: boolean;
  onComment?: (line: Line, row: Element) => void;
}

function Row({ line, tokens, isTabStop, onComment }: RowProps): VNode {
  const { kind, before, after } = line;
  if (kind === "hunk" || kind === "note") return <div class={styles[kind]}>{lineText(line, undefined)}</div>;
  const numbers = [<span class="wide-only">{before}</span>, <span>{after ?? <span class="narrow-only">{before}</span>}</span>];
  return (
    <div class={styles.line} data-kind={kind}>
      {onComment ? (
        <button
          type="button"
          class={styles.numbers}
          aria-label={`Comment on ${kind === "removed" ? "removed " : ""}line ${after ?? before ?? ""}`}
          tabIndex={isTabStop ? 0 : -1}
          onClick={({ currentTarget }) => onComment(line, currentTarget.parentElement ?? currentTarget)}
        >
          {numbers}
        </button>
      ) : (
        <span class={styles.numbers}>{numbers}</span>
      )}
      <span class={styles.sign}>{SIGNS[kind]}</span>
      <code class={styles.text}>
        {lineText(line, tokens)}
        {line.endsInCarriageReturn && (
          <span class={styles.lineEnd} title="This line ends in a carriage return">
            \r
          </span>
        )}
      </code>
    </div>
  );
}

function moveBetweenLines(event: KeyboardEvent): void {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step) return;
  const buttons = [...(event.currentTarget as HTMLElement).querySelectorAll<HTMLElement>(`button.${styles.numbers}`)];
  const at = buttons.indexOf(event.target as HTMLElement);
  if (at < 0) return;
  event.preventDefault();
  buttons[at + step]?.focus();
}

/** Tells a line from the others of its file. */
function lineKey({ number, isRemoved }: Comment): string {
  return `${isRemoved ? "-" : "+"}${number}`;
}

interface PartProps {
  file: ChangedFile;
  /** The index of the part's first line. */
  start: number;
  review: Review | undefined;
  /** The `lineKey` of each line that has a comment, with spaces between. */
  commented: string;
}

function Part({ file, start, review, commented }: PartProps): VNode {
  const highlight = highlighter.use()?.highlight;
  const lines = useMemo(() => file.lines.slice(start, start + LINES_AT_A_TIME), [file, start]);
  const tokens = useMemo(() => highlight?.(file.path, lines), [highlight, lines]);
  const keys = new Set(commented.split(" "));
  const tabStop = start === 0 ? lines.find(({ before, after }) => before ?? after) : undefined;
  const onComment = (line: Line, row: Element): void => {
    if (!review) return;
    const blank = blankComment(review.commit, file.path, line);
    if (!review.comments.onLineOf(blank)) review.comments.save(blank);
    // The box is there once the page has been drawn again.
    setTimeout(() => row.nextElementSibling?.querySelector("textarea")?.focus());
  };
  return (
    <>
      {lines.map((line) => {
        const blank = review && commented ? blankComment(review.commit, file.path, line) : undefined;
        return [
          <Row line={line} tokens={tokens?.get(line)} isTabStop={line === tabStop} onComment={review && onComment} />,
          review && blank && keys.has(lineKey(blank)) && <CommentBox comments={review.comments} blank={blank} />,
        ];
      })}
    </>
  );
}

interface Props {
  file: ChangedFile;
  startsOpen: boolean;
  /** Without this, the lines take no comments. */
  review: Review | undefined;
}

export function FileDiff({ file, startsOpen, review }: Props): VNode {
  const { path, from, facts, lines } = file;
  // Typing in a comment leaves this as it is, so the file's lines are not drawn again.
  const commented = useComputed(() => {
    const here = review?.comments.all.filter((comment) => comment.commit === review.commit && comment.path === path);
    return here?.map(lineKey).sort().join(" ") ?? "";
  }).value;
  const isOpen = useSignal(startsOpen || commented !== "");
  const partCount = useSignal(1);
  const hiddenLines = lines.length - partCount.value * LINES_AT_A_TIME;
  const name = revealHiddenCharacters(path).replaceAll("\n", "\\n");
  return (
    <li class={styles.file} aria-label={name}>
      <h3 class={styles.heading}>
        <button type="button" class="row wrap" aria-expanded={isOpen.value} onClick={() => (isOpen.value = !isOpen.value)}>
          {isOpen.value ? <ChevronDown class="muted" /> : <ChevronRight class="muted" />}
          <code class={`grow ${styles.path}`}>
            {from !== undefined && <span class="muted">{revealHiddenCharacters(from)} → </span>}
            {name}
          </code>
          {commented && <span class="tag accent">{counted(commented.split(" ").length, "comment")}</span>}
          {facts.map((fact) => (
            <span class="tag">{fact}</span>
          ))}
          {lines.length > 0 && <Counts {...file} />}
        </button>
      </h3>
      {isOpen.value && (
        <div class={styles.lines} dir="ltr" onKeyDown={moveBetweenLines}>
          {lines.length === 0 && (
            <p class={styles.note}>{facts.includes("Binary") ? "Its content is not shown." : "No line has changed."}</p>
          )}
          {Array.from({ length: partCount.value }, (_, index) => (
            <Part key={index} file={file} start={index * LINES_AT_A_TIME} review={review} commented={commented} />
          ))}
          {hiddenLines > 0 && (
            <button type="button" class={`button ${styles.more}`} data-repeats onClick={() => (partCount.value += 1)}>
              Show more: {counted(hiddenLines, "line")} left
            </button>
          )}
        </div>
      )}
    </li>
  );
}
