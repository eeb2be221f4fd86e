// A bounded, unbroken stretch of a board's messages.
//
// The stream only says when to look: what is shown is always fetched from its neighbour onwards, one request at a time.
// So no lost connection can leave a gap or a repeat.
import { signal } from "@preact/signals";
import { Refusal, answer, api } from "../api/client";
import { boardOf, listen } from "../api/stream";
import type { History, Message, Update } from "../api/types";
import { coalesced, isPassing, retryLater } from "../state/live";

const PAGE = 50;
const MOST = 200;

export interface Stretch {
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
  readonly stretch = signal<Stretch>();
  readonly problem = signal<Refusal>();
  /** The person chose to skip to the newest message. `Viewport` takes note of that, and resets it. */
  hasSkippedToEnd = false;
  private queue: Promise<unknown> = Promise.resolve();
  private isStarted = false;
  /** Messages whose reactions, replies or text have changed. */
  private changed = new Set<number>();
  private isAllInDoubt = false;

  constructor(
    readonly board: string,
    private readonly filter: History,
    /** Where the reader is. With none they are at the newest message, and follow what comes. */
    public anchor?: Anchor,
  ) {}

  get isFollowing(): boolean {
    return this.anchor === undefined;
  }

  /** Gives the function that stops it. */
  start(): () => void {
    this.isStarted = true;
    this.catchUp();
    const stop = listen((update) => this.hear(update));
    return () => {
      this.isStarted = false;
      stop();
    };
  }

  older(): Promise<void> {
    return this.inTurn(async () => {
      const { messages = [], hasOlder, hasNewer = false } = this.stretch.peek() ?? {};
      if (!hasOlder) return;
      const page = await this.fetch({ before: messages[0]?.seq });
      const all = [...page, ...messages];
      this.stretch.value = { messages: all.slice(0, MOST), hasOlder: page.length === PAGE, hasNewer: hasNewer || all.length > MOST };
    });
  }

  newer(): Promise<void> {
    return this.inTurn(() => this.extend());
  }

  /** With no anchor, to the newest message. */
  jumpTo(anchor?: Anchor): Promise<void> {
    return this.inTurn(() => this.open(anchor));
  }

  private hear(update: Update): void {
    if (update.event === "hello") this.isAllInDoubt = true;
    else if (boardOf(update) !== this.board) return;
    else if (update.event === "message") this.noteAncestors(update.data);
    else if (update.event === "event" && /^re(action|traction)$/.test(update.data.kind)) {
      const { message } = update.data.payload as unknown as { message: number };
      this.changed.add(message);
      // A retracted reply no longer picks an option of its question.
      if (update.data.kind === "retraction") this.isAllInDoubt = true;
    } else return;
    this.catchUp();
  }

  /** A reply changes the count on its thread's first message, and may pick an option of the message that it answers. */
  private noteAncestors({ reply_to }: Message): void {
    if (!reply_to) return;
    const parent = this.stretch.peek()?.messages.find(({ seq }) => seq === reply_to);
    if (parent) {
      this.changed.add(parent.seq);
      this.noteAncestors(parent);
    } else {
      // The parent is filtered out, or not fetched yet. The thread's first message may still be here.
      this.isAllInDoubt = true;
    }
  }

  private readonly catchUp = coalesced(() =>
    this.inTurn(async () => {
      const known = this.stretch.peek();
      if (!known) return this.open(this.anchor);
      await this.renew(known);
      if (known.hasNewer) return;
      // Only a reader who is at the end can spare the oldest messages.
      const mayGrow = this.isFollowing || known.messages.length + PAGE <= MOST;
      if (mayGrow) await this.extend();
      else this.stretch.value = { ...(this.stretch.peek() ?? known), hasNewer: true };
    }),
  );

  private async open(anchor: Anchor | undefined): Promise<void> {
    const messages = await this.fetch({ around: anchor?.seq });
    const isFull = messages.length === PAGE;
    this.anchor = anchor;
    this.hasSkippedToEnd = anchor === undefined;
    if (anchor) {
      const before = messages.filter(({ seq }) => seq < anchor.seq).length;
      this.stretch.value = { messages, hasOlder: before >= PAGE / 2, hasNewer: isFull };
    } else {
      this.stretch.value = { messages, hasOlder: isFull, hasNewer: false };
    }
  }

  private async extend(): Promise<void> {
    const { messages = [], hasOlder = false } = this.stretch.peek() ?? {};
    const page = await this.fetch({ after: messages.at(-1)?.seq ?? 0 });
    const all = [...messages, ...page];
    this.stretch.value = { messages: all.slice(-MOST), hasOlder: hasOlder || all.length > MOST, hasNewer: page.length === PAGE };
  }

  private async renew(known: Stretch): Promise<void> {
    // Under the filter for threads, an old message comes in with its first reply.
    const isAll = this.isAllInDoubt || this.filter.threads;
    const doubted = known.messages.filter(({ seq }) => isAll || this.changed.has(seq));
    this.changed = new Set();
    this.isAllInDoubt = false;
    const first = doubted[0]?.seq;
    const last = doubted.at(-1)?.seq;
    if (first === undefined || last === undefined) return;
    const fresh = await this.fetch({ after: first - 1, before: last + 1, limit: 2 * MOST }).catch((cause: unknown) => {
      this.isAllInDoubt = true;
      throw cause;
    });
    const kept = known.messages.filter(({ seq }) => seq < first || seq > last);
    this.stretch.value = { ...known, messages: [...kept, ...fresh].sort((a, b) => a.seq - b.seq) };
  }

  private async fetch(range: History): Promise<Message[]> {
    const params = { path: { board: this.board }, query: { limit: PAGE, ...this.filter, ...range } };
    return (await answer(api.GET("/v1/boards/{board}/messages", { params }))).messages;
  }

  private inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.queue.then(async () => {
      try {
        if (this.isStarted) await work();
        this.problem.value = undefined;
      } catch (cause) {
        this.problem.value = Refusal.from(cause);
        if (isPassing(this.problem.value)) retryLater(this.catchUp);
      }
    });
    this.queue = turn;
    return turn;
  }
}
