import { signal } from "@preact/signals";
import createClient from "openapi-fetch";
import type { paths } from "./schema";
import type { Code, Failure } from "./types";

/** Where the session's secret is kept. Unlike a cookie, this storage belongs to one port. */
export const SECRET_STORAGE_KEY = "session";

export const isSignedOut = signal(false);

/** Why a request or an action failed, in words for the person. */
export class Refusal extends Error {
  constructor(
    readonly code: Code,
    message: string,
    readonly hint: string,
  ) {
    super(message);
  }

  static from(cause: unknown): Refusal {
    if (cause instanceof Refusal) return cause;
    console.error(cause);
    return new Refusal("internal", "Something went wrong in this page.", "Reload it, and try again.");
  }
}

/** A request with no answer by then has failed, so that no form stays busy for ever. */
const ANSWER_TIMEOUT_MS = 15_000;

function send(request: Request): Promise<Response> {
  // The stream has a watchdog of its own.
  if (new URL(request.url).pathname === "/v1/stream") return fetch(request);
  // A hidden page may be about to close, and its last writes must outlive it.
  const keepalive = document.hidden && request.method !== "GET";
  return fetch(request, { signal: AbortSignal.timeout(ANSWER_TIMEOUT_MS), keepalive });
}

export const api = createClient<paths>({ fetch: send });

api.use({
  onRequest({ request }) {
    request.headers.set("Aboard-Browser", localStorage.getItem(SECRET_STORAGE_KEY) ?? "");
  },
});

/** The answer to a request, or else a thrown `Refusal`. */
export async function dataOf<T>(request: Promise<{ data?: T; error?: Partial<Failure> }>): Promise<T> {
  const { data, error } = await request.catch(() => ({ data: undefined, error: undefined }));
  if (data !== undefined) return data;
  // A proxy in front of a stopped server answers in a shape of its own.
  if (!error?.error) throw new Refusal("server_unreachable", "The server did not answer.", "Try again once it is back.");
  const { code, message, hint } = error.error;
  if (code === "unauthorized") isSignedOut.value = true;
  throw new Refusal(code, message, hint);
}

/** The header with which a write takes effect once, however often the same attempt sends it. */
export function idempotencyHeader(attempt: string, request: unknown): { "Idempotency-Key": string } {
  // A request that was edited after a failure is a new one.
  let hash = 0;
  for (const character of JSON.stringify(request)) hash = (Math.imul(hash, 31) + (character.codePointAt(0) ?? 0)) | 0;
  return { "Idempotency-Key": `${attempt}:${hash}` };
}
