// The server's event stream. Over HTTP/1.1 a browser makes six connections to a server, so all tabs share one stream.
import { signal } from "@preact/signals";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { answer, api, isSignedOut } from "./client";
import type { Update } from "./types";

/** Two missed heartbeats. */
const SILENCE_MS = 35_000;
const LONGEST_PAUSE_MS = 4000;

type News = Update | { event: "lost" } | { event: "asking" } | { event: "live"; data: { epoch: string } };

export const connection = signal<"opening" | "live" | "lost">("opening");

const listeners = new Set<(update: Update) => void>();
const tabs = new BroadcastChannel("stream");
let epoch: string | undefined;
let isLeader = false;

/** After a `hello`, anything may have changed unheard. */
export function listen(listener: (update: Update) => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function boardOf(update: Update): string | undefined {
  return "board" in update.data ? update.data.board : undefined;
}

export function follow(): void {
  tabs.onmessage = ({ data }: MessageEvent<News>) => hear(data);
  tabs.postMessage({ event: "asking" });
  void navigator.locks.request("stream", lead);
  // A proxy may hold a stream back, and the boards can be read without it.
  setTimeout(() => {
    if (connection.value === "opening") connection.value = "lost";
  }, 3000);
}

function hear(news: News): void {
  if (news.event === "asking") {
    if (isLeader && connection.value === "live") tabs.postMessage({ event: "live", data: { epoch } });
  } else if (news.event === "live") {
    if (connection.value !== "live") hear({ ...news, event: "hello" });
  } else if (news.event === "lost") {
    connection.value = "lost";
  } else {
    if (news.event === "hello") {
      // After a restore, every number that this page holds may mean something else.
      if ((epoch ??= news.data.epoch) !== news.data.epoch) location.reload();
      connection.value = "live";
    }
    for (const listener of [...listeners]) listener(news);
  }
}

function tell(news: News): void {
  tabs.postMessage(news);
  hear(news);
}

async function lead(): Promise<void> {
  isLeader = true;
  for (let pause = 250; !isSignedOut.value; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    await read().catch(() => undefined);
    if (connection.value === "live") pause = 250;
    tell({ event: "lost" });
    await new Promise((resume) => setTimeout(resume, pause));
  }
}

async function read(): Promise<void> {
  const stop = new AbortController();
  let watchdog = 0;
  const stayAlive = (): void => {
    clearTimeout(watchdog);
    watchdog = window.setTimeout(() => stop.abort(), SILENCE_MS);
  };
  stayAlive();
  try {
    const body = await answer(api.GET("/v1/stream", { parseAs: "stream", signal: stop.signal }));
    const parser = new EventSourceParserStream({ onComment: stayAlive });
    const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(parser).getReader();
    for (let next = await events?.read(); next?.value; next = await events?.read()) {
      stayAlive();
      tell({ event: next.value.event, data: JSON.parse(next.value.data) as unknown } as Update);
    }
  } finally {
    clearTimeout(watchdog);
    stop.abort();
  }
}
