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

export class Feed {
  readonly stretch = signal<Stretch>();
  readonly problem = signal<Refusal>();
  /** The reader is at the newest message, so the oldest may make room. */
  isFollowing: boolean;
  private queue: Promise<unknown> = Promise.resolve();
  private isStarted = false;
  /** Messages whose reactions, replies or text have changed. */
  private changed = new Set<number>();
  private isAllInDoubt = false;

  constructor(
    readonly board: string,
    private readonly filter: History,
    private target?: number,
  ) {
    this.isFollowing = target === undefined;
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

  newest(): Promise<void> {
    this.target = undefined;
    this.isFollowing = true;
    return this.inTurn(() => this.open());
  }

  private hear(update: Update): void {
    if (update.event === "hello") this.isAllInDoubt = true;
    else if (boardOf(update) !== this.board) return;
    else if (update.event === "message") this.noteAncestors(update.data);
    else if (update.event === "event" && /^re(action|traction)$/.test(update.data.kind)) {
      this.changed.add((update.data.payload as unknown as { message: number }).message);
    } else return;
    this.catchUp();
  }

  private noteAncestors({ reply_to }: Message): void {
    const parent = this.stretch.peek()?.messages.find(({ seq }) => seq === reply_to);
    if (!parent) return;
    this.changed.add(parent.seq);
    this.noteAncestors(parent);
  }

  private readonly catchUp = coalesced(() =>
    this.inTurn(async () => {
      const known = this.stretch.peek();
      if (!known) return this.open();
      await this.renew(known);
      const mayGrow = (): boolean => this.isFollowing || (this.stretch.peek()?.messages.length ?? 0) + PAGE <= MOST;
      if (known.hasNewer) return;
      if (!mayGrow()) this.stretch.value = { ...(this.stretch.peek() ?? known), hasNewer: true };
      else await this.extend();
      // After a long absence the end is nearer from the other side.
      if (this.stretch.peek()?.hasNewer && this.isFollowing) await this.open();
    }),
  );

  private async open(): Promise<void> {
    const around = this.target;
    this.target = this.isFollowing ? undefined : around;
    const messages = await this.fetch({ around: this.target });
    const before = messages.filter(({ seq }) => seq < (this.target ?? Infinity)).length;
    const isFull = messages.length === PAGE;
    this.stretch.value = this.target ? { messages, hasOlder: before === PAGE / 2, hasNewer: isFull } : { messages, hasOlder: isFull, hasNewer: false };
  }

  private async extend(): Promise<void> {
    const { messages = [], hasOlder = false } = this.stretch.peek() ?? {};
    const page = await this.fetch({ after: messages.at(-1)?.seq ?? 0 });
    const all = [...messages, ...page];
    this.stretch.value = { messages: all.slice(-MOST), hasOlder: hasOlder || all.length > MOST, hasNewer: page.length === PAGE };
  }

  private async renew(known: Stretch): Promise<void> {
    const [changed, isAll] = [this.changed, this.isAllInDoubt];
    [this.changed, this.isAllInDoubt] = [new Set(), false];
    // Under this filter an old message comes in with its first reply.
    const doubted = known.messages.filter(({ seq }) => isAll || this.filter.threads || changed.has(seq));
    const [first, last] = [doubted[0]?.seq, doubted.at(-1)?.seq];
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
