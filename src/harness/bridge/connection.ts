// Connects a session to aboard's delivery daemon, by running `aboard hook HARNESS EVENT` for what happens in it.

import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";

declare const ABOARD: { harness: string; program: string; home: string | null };

type Source = "startup" | "resume" | "compact" | "clear" | "fork";
type Ending = "turn-end" | "interrupt" | "failure";
type Progress = "prompt" | "working" | "answered" | "pre-tool" | "permission" | "question" | "tool";
type HookEvent = "session-start" | "wait" | "relay" | Progress | Ending | "end";

interface ConnectionOptions {
  id: string;
  cwd: string;
  source: Source;
  /** The end of the conversation that this one replaces, which the daemon must hear of first. */
  after?: Promise<unknown>;
  /** Starts a turn, whose text must reach `Connection.prompt`. Absent in a one-shot run, which must be free to exit. */
  wake?: (text: string) => Promise<void>;
}

/** Longer than a hook waits for the daemon, and shorter than omp waits for an extension. */
const HOOK_TIMEOUT_MS = 25_000;
const REPARK_MS = 3_000;
/** Starting a process holds the harness up for milliseconds, so a wake's request leaves before its waiter is replaced. */
const PARK_AFTER_WAKE_MS = 500;

/** One conversation's hooks, run one at a time and in order. No method throws or rejects. */
class Connection {
  readonly #options: ConnectionOptions;
  readonly #waiters = new Set<ChildProcess>();
  /** What withdraws each permission prompt that is on offer, by the harness's id for it. */
  readonly #offers = new Map<string, AbortController>();
  #queue: Promise<unknown>;
  #calls = 0;
  #turn: string | undefined;
  /** How far the model has got with the newest text that the daemon knows of. */
  #progress: "unsent" | "requested" | "answered" = "unsent";
  /** What the daemon said at the session's start, when there was no request to add it to. */
  #greeting = "";
  /** Wakes that crossed with the start of a turn, and wait for its end. */
  #heldWakes: string[] = [];
  /** How the last turn ended. A waiter repeats it, so that one failed hook cannot leave the turn running for ever. */
  #lastEnd: { turn?: string; ending: Ending; error: string; words: string } | undefined;
  #isClosed = false;
  /** The model's newest text in this turn, which tells the person why the session stopped. */
  lastWords = "";

  constructor(options: ConnectionOptions) {
    this.#options = options;
    this.#queue = options.after ?? Promise.resolve();
    this.start(options.source);
    this.#park();
  }

  get id(): string {
    return this.#options.id;
  }

  get isInTurn(): boolean {
    return this.#turn !== undefined;
  }

  get isCalling(): boolean {
    return this.#calls > 0;
  }

  start(source: Source): void {
    void this.#call("session-start", { source }).then((text) => {
      this.#greeting = paragraphs(this.#greeting, text);
    });
  }

  /** A prompt or a wake was taken up. Gives the text that must go to the model with it. */
  async prompt(prompt: string, origin: "typed" | "wake"): Promise<string> {
    // One typed during a turn joins it. A new id would make the daemon doubt that the turn's wake had arrived.
    this.#turn ??= randomUUID();
    this.#progress = "unsent";
    const reply = this.#call("prompt", { prompt });
    if (origin === "wake") setTimeout(() => this.#parkInTurn(), PARK_AFTER_WAKE_MS).unref();
    const context = this.#withGreeting(await reply);
    this.#progress = "unsent";
    return context;
  }

  /** The harness is at work, perhaps with no prompt: on a compaction, or on a background job's result. */
  working(): void {
    if (this.isInTurn) return;
    this.#turn = randomUUID();
    void this.#call("working");
  }

  /** A request is leaving for the model, with all the text given so far. */
  requesting(): void {
    this.#progress = "requested";
  }

  /** The model answered. That proves nothing about text that came after its request had left. */
  answered(): void {
    if (this.#progress !== "requested") return;
    this.#progress = "answered";
    void this.#call("answered");
  }

  /** A tool is about to run, or to go on now that the person has answered. */
  toolStart(): void {
    if (this.isInTurn) void this.#call("pre-tool");
  }

  permission(): void {
    if (this.isInTurn) void this.#call("permission");
  }

  question(words = ""): void {
    if (this.isInTurn) void this.#call("question", { words });
  }

  /** Offers an open permission prompt to the person, wherever they are. Gives their answer, if one comes. */
  async offer(id: string, tool: string, action: string): Promise<"allow" | "deny" | undefined> {
    const offer = new AbortController();
    this.#offers.set(id, offer);
    await this.#queue;
    const answer = offer.signal.aborted ? undefined : await this.#run("relay", { tool, action }, offer.signal);
    this.#offers.delete(id);
    return answer === "allow" || answer === "deny" ? answer : undefined;
  }

  /** The prompt was answered in the terminal. */
  withdraw(id: string): void {
    this.#offers.get(id)?.abort();
  }

  /** A tool has ended. Gives the text that must go into the next request. */
  async boundary(): Promise<string> {
    if (!this.isInTurn) return "";
    const context = this.#withGreeting(await this.#call("tool"));
    if (context) this.#progress = "unsent";
    return context;
  }

  /** `error` is the harness's reason for a failure, which may say when a usage limit ends. */
  finish(ending: Ending, error = ""): void {
    if (!this.isInTurn) return;
    // The daemon takes a clean end as proof that the model has read everything.
    const reported = ending === "turn-end" && this.#progress !== "answered" ? "interrupt" : ending;
    const words = this.lastWords;
    this.lastWords = "";
    for (const offer of this.#offers.values()) offer.abort();
    void this.#call(reported, { error, words });
    this.#lastEnd = { turn: this.#turn, ending: reported, error, words };
    this.#turn = undefined;
    this.#progress = "unsent";
    const held = paragraphs(...this.#heldWakes.splice(0));
    if (held) this.#wake(held);
    else this.#park();
  }

  /** The harness would not start a turn, perhaps for a wake, which has used up its waiter. */
  refused(): void {
    this.working();
    this.finish("failure");
  }

  async close(): Promise<void> {
    const ended = this.#call("end");
    this.#isClosed = true;
    await ended;
    for (const waiter of this.#waiters) waiter.kill();
  }

  #withGreeting(text: string): string {
    const whole = paragraphs(this.#greeting, text);
    this.#greeting = "";
    return whole;
  }

  #wake(text: string): void {
    if (this.#isClosed) return;
    if (this.isInTurn) {
      this.#heldWakes.push(text);
      return;
    }
    this.#options.wake?.(text).catch(() => this.refused());
  }

  /** The end of a turn parks by itself. */
  #parkInTurn(): void {
    if (this.isInTurn && this.#waiters.size === 0) this.#park();
  }

  /** The daemon keeps a session's newest waiter. One that it retires prints nothing, and is not replaced. */
  #park(): void {
    if (!this.#options.wake) return;
    const lastEnd = this.isInTurn ? undefined : this.#lastEnd;
    void this.#queue.then(async () => {
      if (this.#isClosed) return;
      const text = await this.#run("wait", lastEnd ?? {});
      if (text) this.#wake(text);
      else if (text === undefined && this.#waiters.size === 0) setTimeout(() => this.#park(), REPARK_MS).unref();
    });
  }

  #call(event: HookEvent, fields: object = {}): Promise<string> {
    if (this.#isClosed) return Promise.resolve("");
    const input = { turn: this.#turn, ...fields };
    const reply = this.#queue.then(async () => (await this.#run(event, input)) ?? "");
    this.#calls++;
    this.#queue = reply.then(() => this.#calls--);
    return reply;
  }

  /** Gives what the hook printed, or undefined if it failed. */
  #run(event: HookEvent, fields: object, signal?: AbortSignal): Promise<string | undefined> {
    const { id, cwd } = this.#options;
    return new Promise<string | undefined>((resolve) => {
      // A program that has moved since `aboard init` is looked for on PATH.
      const program = existsSync(ABOARD.program) ? ABOARD.program : "aboard";
      const child = spawn(program, ["hook", ABOARD.harness, event], {
        // The session's own folder may have been deleted.
        cwd: "/",
        env: ABOARD.home === null ? process.env : { ...process.env, ABOARD_HOME: ABOARD.home },
        timeout: event === "wait" || event === "relay" ? undefined : HOOK_TIMEOUT_MS,
        signal,
      });
      if (event === "wait") this.#waiters.add(child);
      let output = "";
      let hasComplained = false;
      const settle = (code: number | null): void => {
        this.#waiters.delete(child);
        // A hook exits 0 whatever goes wrong, and says what did on stderr.
        resolve(code === 0 && (output || !hasComplained) ? output : undefined);
      };
      child.on("error", () => settle(null)).on("close", settle);
      child.stdout.setEncoding("utf8").on("data", (chunk: string) => (output += chunk));
      child.stderr.on("data", () => (hasComplained = true));
      // Unhandled, a broken pipe would end the whole harness.
      child.stdin.on("error", () => (hasComplained = true));
      child.stdin.end(JSON.stringify({ session_id: id, pid: process.pid, cwd, ...fields }));
    }).catch(() => undefined);
  }
}

/** The variables by which `aboard` knows who runs it. An empty one hides what an outer harness set. */
function identity(id: string, subagent = ""): Record<string, string> {
  return { ABOARD_SESSION: `${ABOARD.harness}:${process.pid}:${id}`, ABOARD_SUBAGENT: subagent };
}

function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}

/** A harness loads both a global and a project copy of this file. Only the first may act in each `scope`. */
function isFirstCopy(scope: string): boolean {
  const shared = globalThis as { aboardScripts?: Map<string, string> };
  const files = (shared.aboardScripts ??= new Map<string, string>());
  // A reload imports the same file under a new query.
  const file = import.meta.url.replace(/\?.*/, "");
  if (!files.has(scope)) files.set(scope, file);
  return files.get(scope) === file;
}

export { ABOARD, type Ending, identity, isFirstCopy, Connection, type ConnectionOptions, paragraphs, type Source };
