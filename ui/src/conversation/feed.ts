// A bounded, unbroken range of a board's messages.
//
// The stream only says when to look: what is shown is always fetched from its neighbour onwards, one request at a time.
// So no lost connection can leave a gap or a repeat.
import { signal } from "@preact/signals";
import { Refusal, api, dataOf } from "../api/client";
import { boardOf, listen } from "../api/stream";
import type { Message, MessageQuery, Update } from "../api/types";
import { coalesced, isTemporary, retryLater } from "../state/live";

const PAGE_SIZE = 50;
const MAX_MESSAGES = 200;

export interface MessageRange {
  messages: Message[];
  hasOlder: boolean;
  hasNewer: boolean;
}

/** A place to read from: the first message with this number or a higher one. */
export interface Anchor {
  seq: number;
  /** Its distance in pixels from the top of what is visible. By default it is a third of the way down. */
  offset?: number;
}

export class Feed {
  readonly range = signal<MessageRange>();
  readonly problem = signal<Refusal>();
  /** The person chose to skip to the newest message. `Viewport` takes note of that, and resets it. */
  hasSkippedToEnd = false;
  private queue: Promise<unknown> = Promise.resolve();
  private isStarted = false;
  /** Messages whose reactions, replies or text have changed. */
  private changed = new Set<number>();
  private mayAllHaveChanged = false;

  constructor(
    readonly board: string,
    readonly filter: MessageQuery,
    /** Where the reader is. With none they are at the newest message, and follow what comes. */
    public anchor?: Anchor,
  ) {}

  get isFollowing(): boolean {
    return this.anchor === undefined;
  }

  /** Fetches the messages, and follows the stream until the returned function is called. */
  start(): () => void {
    this.isStarted = true;
    this.catchUp();
    const stop = listen((update) => this.onUpdate(update));
    return () => {
      this.isStarted = false;
      stop();
    };
  }

  older(): Promise<void> {
    return this.enqueue(async () => {
      const { messages = [], hasOlder, hasNewer = false } = this.range.peek() ?? {};
      if (!hasOlder) return;
      const page = await this.fetch({ before: messages[0]?.seq });
      const all = [...page, ...messages];
      this.range.value = {
        messages: all.slice(0, MAX_MESSAGES),
        hasOlder: page.length === PAGE_SIZE,
        hasNewer: hasNewer || all.length > MAX_MESSAGES,
      };
    });
  }

  newer(): Promise<void> {
    return this.enqueue(() => this.extend());
  }

  /** Fetches the messages round `anchor`, or with none the newest. */
  jumpTo(anchor?: Anchor): Promise<void> {
    return this.enqueue(() => this.open(anchor));
  }

  private onUpdate(update: Update): void {
    if (update.event === "hello") this.mayAllHaveChanged = true;
    else if (boardOf(update) !== this.board) return;
    else if (update.event === "message") this.noteAncestors(update.data);
    else if (update.event === "event" && /^re(action|traction)$/.test(update.data.kind)) {
      const { message } = update.data.payload as unknown as { message: number };
      this.changed.add(message);
      // A retracted reply no longer picks an option of its question.
      if (update.data.kind === "retraction") this.mayAllHaveChanged = true;
    } else return;
    this.catchUp();
  }

  /** A reply changes the count on its thread's first message, and may pick an option of the message that it answers. */
  private noteAncestors({ reply_to }: Message): void {
    if (!reply_to) return;
    const parent = this.range.peek()?.messages.find(({ seq }) => seq === reply_to);
    if (parent) {
      this.changed.add(parent.seq);
      this.noteAncestors(parent);
    } else {
      // The parent is filtered out, or not fetched yet. The thread's first message may still be here.
      this.mayAllHaveChanged = true;
    }
  }

  private readonly catchUp = coalesced(() =>
    this.enqueue(async () => {
      const known = this.range.peek();
      if (!known) return this.open(this.anchor);
      await this.refetchChanged(known);
      if (known.hasNewer) return;
      // Only a reader who is at the end can spare the oldest messages.
      const mayGrow = this.isFollowing || known.messages.length + PAGE_SIZE <= MAX_MESSAGES;
      if (mayGrow) await this.extend();
      else this.range.value = { ...(this.range.peek() ?? known), hasNewer: true };
    }),
  );

  private async open(anchor: Anchor | undefined): Promise<void> {
    const messages = await this.fetch({ around: anchor?.seq });
    const isFull = messages.length === PAGE_SIZE;
    this.anchor = anchor;
    this.hasSkippedToEnd = anchor === undefined;
    if (anchor) {
      const before = messages.filter(({ seq }) => seq < anchor.seq).length;
      this.range.value = { messages, hasOlder: before >= PAGE_SIZE / 2, hasNewer: isFull };
    } else {
      this.range.value = { messages, hasOlder: isFull, hasNewer: false };
    }
  }

  private async extend(): Promise<void> {
    const { messages = [], hasOlder = false } = this.range.peek() ?? {};
    const page = await this.fetch({ after: messages.at(-1)?.seq ?? 0 });
    const all = [...messages, ...page];
    this.range.value = {
      messages: all.slice(-MAX_MESSAGES),
      hasOlder: hasOlder || all.length > MAX_MESSAGES,
      hasNewer: page.length === PAGE_SIZE,
    };
  }

  /** Fetches again those of the known messages that may have changed. */
  private async refetchChanged(known: MessageRange): Promise<void> {
    // Under the filter for threads, an old message comes in with its first reply.
    const isAll = this.mayAllHaveChanged || this.filter.threads;
    const outdated = known.messages.filter(({ seq }) => isAll || this.changed.has(seq));
    this.changed = new Set();
    this.mayAllHaveChanged = false;
    const first = outdated[0]?.seq;
    const last = outdated.at(-1)?.seq;
    if (first === undefined || last === undefined) return;
    const fresh = await this.fetch({ after: first - 1, before: last + 1, limit: 2 * MAX_MESSAGES }).catch((cause: unknown) => {
      this.mayAllHaveChanged = true;
      throw cause;
    });
    const kept = known.messages.filter(({ seq }) => seq < first || seq > last);
    this.range.value = { ...known, messages: [...kept, ...fresh].sort((a, b) => a.seq - b.seq) };
  }

  private async fetch(bounds: MessageQuery): Promise<Message[]> {
    const params = { path: { board: this.board }, query: { limit: PAGE_SIZE, ...this.filter, ...bounds } };
    return (await dataOf(api.GET("/v1/boards/{board}/messages", { params }))).messages;
  }

  /** Runs `work` after all that was queued before it, and keeps its failure in `problem`. */
  private enqueue(work: () => Promise<void>): Promise<void> {
    const queued = this.queue.then(async () => {
      try {
        if (this.isStarted) await work();
        this.problem.value = undefined;
      } catch (cause) {
        this.problem.value = Refusal.from(cause);
        if (isTemporary(this.problem.value)) retryLater(this.catchUp);
      }
    });
    this.queue = queued;
    return queued;
  }
}
