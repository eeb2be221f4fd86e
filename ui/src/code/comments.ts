// Comments on the lines of a diff. They are a draft until they all go back as one rejection.
import type { Task } from "../api/types";
import { draftAt } from "../state/draft";
import type { Line } from "./diff";

/** The server's limit on a rejection. */
export const MAX_REJECTION_BYTES = 16 * 1024;
const LONGEST_QUOTE = 200;

export interface Comment {
  commit: string;
  path: string;
  /** For a removed line, its number before the change. */
  number: number;
  isRemoved: boolean;
  /** The start of the line. */
  quote: string;
  text: string;
}

export function blankComment(commit: string, path: string, line: Line): Comment {
  const whole = line.text.trim();
  // The cut may halve a character, which JSON cannot carry.
  const quote = whole.length > LONGEST_QUOTE ? `${whole.slice(0, LONGEST_QUOTE).toWellFormed()}…` : whole;
  return { commit, path, number: line.after ?? line.before ?? 0, isRemoved: line.kind === "removed", quote, text: "" };
}

/** Such as `src/a.rs:12`. */
export function placeOf({ path, number, isRemoved }: Comment): string {
  // A line break in a path must not start a line of the rejection.
  return `${/\p{Cc}/u.test(path) ? JSON.stringify(path) : path}:${number}${isRemoved ? " (removed)" : ""}`;
}

function isSameLine(a: Comment, b: Comment): boolean {
  return a.commit === b.commit && a.path === b.path && a.number === b.number && a.isRemoved === b.isRemoved;
}

/** One task's comments, on whichever of its commits. */
export class Comments {
  private readonly draft;

  constructor({ board, ref }: Pick<Task, "board" | "ref">) {
    this.draft = draftAt(`comments:${board}:${ref}`, { all: [] as Comment[] });
  }

  get all(): Comment[] {
    return this.draft.value.all;
  }

  /** Those that have any text, in the order of their files and lines. */
  get written(): Comment[] {
    return this.all.filter(({ text }) => text.trim()).sort((a, b) => a.path.localeCompare(b.path) || a.number - b.number);
  }

  onLineOf(comment: Comment): Comment | undefined {
    return this.all.find((other) => isSameLine(other, comment));
  }

  save(comment: Comment): void {
    this.draft.change({ all: [...this.all.filter((other) => !isSameLine(other, comment)), comment] });
  }

  /** A comment that has been edited since is kept. */
  remove(comments: Comment[]): void {
    const all = this.all.filter((kept) => !comments.some((gone) => isSameLine(kept, gone) && kept.text === gone.text));
    if (all.length > 0) this.draft.change({ all });
    else this.draft.clear();
  }
}

/** What the agent is sent. Each line is in a fence that is longer than any run of backticks in it. */
export function rejectionText(reason: string, comments: Comment[]): string {
  const parts = comments.map((comment) => {
    const fence = "`".repeat(Math.max(2, ...(comment.quote.match(/`+/g) ?? []).map((run) => run.length)) + 1);
    const quoted = comment.quote ? [fence, comment.quote, fence] : [];
    return [placeOf(comment), ...quoted, comment.text.trim()].join("\n");
  });
  return [reason.trim(), ...parts].filter(Boolean).join("\n\n");
}
