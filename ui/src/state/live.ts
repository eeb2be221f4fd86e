// Data that is fetched, and fetched again whenever the stream says that it may have changed.
import { batch, signal } from "@preact/signals";
import { useEffect, useMemo, useRef } from "preact/hooks";
import { Refusal } from "../api/client";
import { connection, listen } from "../api/stream";
import type { Update } from "../api/types";
import { now } from "./clock";

const REST_MS = 200;
const RETRY_MS = 3000;

/** However often it is called, `work` runs one at a time, with a rest between, and once more after the last call. */
export function coalesced(work: () => Promise<unknown>): () => void {
  let calls = 0;
  const run = async (): Promise<void> => {
    for (let served = 0; served < calls;) {
      served = calls;
      await work().catch(() => undefined);
      await new Promise((resume) => setTimeout(resume, REST_MS));
    }
    calls = 0;
  };
  return () => {
    calls += 1;
    if (calls === 1) void run();
  };
}

/** Whether asking again could help. */
export function isTemporary({ code }: Refusal): boolean {
  return ["server_unreachable", "database_unreachable", "database_busy", "overloaded", "too_many_streams"].includes(code);
}

/** Calls `again` after a pause. While the stream is lost there is no need, since its next `hello` refreshes everything. */
export function retryLater(again: () => void): void {
  if (connection.value === "live") setTimeout(again, RETRY_MS);
}

export class Live<T> {
  readonly data = signal<T>();
  readonly problem = signal<Refusal>();
  private isStarted = false;

  constructor(
    private readonly load: () => Promise<T>,
    private readonly isAffected: (update: Update, data: T | undefined) => boolean,
  ) {}

  readonly refresh = coalesced(async () => {
    if (!this.isStarted) return;
    try {
      const data = await this.load();
      batch(() => {
        this.data.value = data;
        this.problem.value = undefined;
      });
    } catch (cause) {
      this.problem.value = Refusal.from(cause);
      if (isTemporary(this.problem.value)) retryLater(this.refresh);
      else this.data.value = undefined;
    }
  });

  /** Fetches the data, and keeps it fresh until the returned function is called. */
  start(): () => void {
    this.isStarted = true;
    this.refresh();
    const stop = listen((update) => {
      if (update.event === "hello" || this.isAffected(update, this.data.peek())) this.refresh();
    });
    return () => {
      this.isStarted = false;
      stop();
    };
  }
}

/** A `Live` that runs while its component is shown, and is made anew when `inputs` change. */
export function useLive<T>(make: () => Live<T>, inputs: unknown[]): Live<T> {
  const live = useMemo(make, inputs);
  useEffect(() => live.start(), [live]);
  return live;
}

/** For data that the mere passing of time changes, of which the stream says nothing. */
export function useClockRefresh<T>(live: Live<T>): void {
  useEffect(() => {
    const started = now.peek();
    return now.subscribe((time) => {
      if (time !== started) live.refresh();
    });
  }, [live]);
}

/** The data of `live` or, until that has come, the data of the `Live` that it replaces. So a list keeps its place while more is fetched. */
export function useLatest<T>(live: Live<T>): T | undefined {
  const latest = useRef<T>(undefined);
  const problem = live.problem.value;
  const isRefused = problem !== undefined && !isTemporary(problem);
  latest.current = isRefused ? undefined : (live.data.value ?? latest.current);
  return latest.current;
}
