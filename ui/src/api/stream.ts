// The server's event stream. Over HTTP/1.1 a browser makes six connections to a server, so all tabs share one stream.
import { signal } from "@preact/signals";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { api, dataOf, isSignedOut } from "./client";
import type { Update } from "./types";

/** Two missed heartbeats. */
const SILENCE_MS = 35_000;
const LONGEST_PAUSE_MS = 4000;

/** What tabs send each other. A new tab is `asking`, and the tab that holds the stream answers that it is `live`. */
type TabMessage = Update | { event: "lost" } | { event: "asking" } | { event: "live"; data: { epoch: string } };

export const connection = signal<"opening" | "live" | "lost">("opening");

const listeners = new Set<(update: Update) => void>();
const tabs = new BroadcastChannel("stream");
let epoch: string | undefined;
let isLeader = false;

/** A `hello` starts each connection, and updates may have been missed before it. Gives the function that stops listening. */
export function listen(listener: (update: Update) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function boardOf(update: Update): string | undefined {
  return "board" in update.data ? update.data.board : undefined;
}

export function followStream(): void {
  tabs.onmessage = ({ data }: MessageEvent<TabMessage>) => receive(data);
  tabs.postMessage({ event: "asking" });
  void navigator.locks.request("stream", holdStream);
  // A proxy may hold a stream back, and the boards can be read without it.
  setTimeout(() => {
    if (connection.value === "opening") connection.value = "lost";
  }, 3000);
}

function receive(message: TabMessage): void {
  if (message.event === "asking") {
    if (isLeader && connection.value === "live") tabs.postMessage({ event: "live", data: { epoch } });
  } else if (message.event === "live") {
    if (connection.value !== "live") receive({ ...message, event: "hello" });
  } else if (message.event === "lost") {
    connection.value = "lost";
  } else {
    if (message.event === "hello") {
      // After a restore, every number that this page holds may mean something else.
      epoch ??= message.data.epoch;
      if (epoch !== message.data.epoch) location.reload();
      connection.value = "live";
    }
    for (const listener of [...listeners]) listener(message);
  }
}

function broadcast(message: TabMessage): void {
  tabs.postMessage(message);
  receive(message);
}

/** Runs in the one tab that holds the lock: reads the stream, passes it on to the other tabs, and reconnects. */
async function holdStream(): Promise<void> {
  isLeader = true;
  for (let pause = 250; !isSignedOut.value; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    await readStream().catch(() => undefined);
    if (connection.value === "live") pause = 250;
    broadcast({ event: "lost" });
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

async function readStream(): Promise<void> {
  const stop = new AbortController();
  let watchdog = 0;
  const resetWatchdog = (): void => {
    clearTimeout(watchdog);
    watchdog = window.setTimeout(() => stop.abort(), SILENCE_MS);
  };
  resetWatchdog();
  try {
    const body = await dataOf(api.GET("/v1/stream", { parseAs: "stream", signal: stop.signal }));
    const parser = new EventSourceParserStream({ onComment: resetWatchdog });
    const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(parser).getReader();
    for (let next = await events?.read(); next?.value; next = await events?.read()) {
      resetWatchdog();
      broadcast({ event: next.value.event, data: JSON.parse(next.value.data) as unknown } as Update);
    }
  } finally {
    clearTimeout(watchdog);
    stop.abort();
  }
}
