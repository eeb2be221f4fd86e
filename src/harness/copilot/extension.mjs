// The extension that Copilot CLI runs for each session. It starts a turn when mail comes, and tells aboard of what no
// hook does: Esc, and the answer to a dialog.

import { joinSession } from "@github/copilot-sdk/extension";
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { setTimeout as pause } from "node:timers/promises";

const ABOARD = /** @type {{ harness: string, program: string, home: string | null }} */ ({ harness: "", program: "", home: null });

const HOOK_TIMEOUT_MS = 25_000;
const REPARK_MS = 3_000;
/** Copilot says that it is idle within this of the hook at a turn's end, unless it has more to do. */
const IDLE_FOLLOWS_MS = 500;

const session = await joinSession({});
const stopping = new AbortController();
/** Reports go one at a time and in order. */
let reports = Promise.resolve();
let isListening = false;
let isInTurn = false;
let isCompacting = false;
let wasRewound = false;
/** The model's latest reply. The transcript may not have it yet when the hook at a turn's end looks there. */
let lastWords = "";

/**
 * Gives what the hook printed, or undefined if it failed.
 * @param {string} event
 * @param {number} [timeout]
 * @returns {Promise<string | undefined>}
 */
function runHook(event, timeout) {
  return new Promise((resolve) => {
    // A program that has moved since `aboard init` is looked for on PATH.
    const child = spawn(existsSync(ABOARD.program) ? ABOARD.program : "aboard", ["hook", ABOARD.harness, event], {
      env: ABOARD.home === null ? process.env : { ...process.env, ABOARD_HOME: ABOARD.home },
      cwd: "/",
      signal: stopping.signal,
      timeout,
    });
    let output = "";
    let hasComplained = false;
    child.stdout.setEncoding("utf8").on("data", (chunk) => (output += String(chunk)));
    child.stderr.on("data", () => (hasComplained = true));
    child.stdin.on("error", () => (hasComplained = true));
    child.on("error", () => resolve(undefined));
    child.on("close", (code) => resolve(code === 0 && (output || !hasComplained) ? output : undefined));
    child.stdin.end(JSON.stringify({ session_id: session.sessionId, message: lastWords || undefined }));
  });
}

/** @param {"working" | "idle" | "interrupt" | "rewind"} event */
function report(event) {
  reports = reports.then(async () => {
    await runHook(event, HOOK_TIMEOUT_MS);
  });
}

/**
 * Keeps one hook waiting for a wake, until the daemon lets it go with none.
 * @param {"open" | "wait"} event
 */
async function listen(event) {
  if (isListening) return;
  isListening = true;
  let text = await runHook(event);
  while (text !== "" && !stopping.signal.aborted) {
    if (text === undefined) await pause(REPARK_MS);
    // If Copilot refuses it, no hook tells of its prompt, and the daemon sends it again.
    else wake(text).catch(() => undefined);
    text = await runHook(text === undefined ? event : "wait");
  }
  isListening = false;
}

/** @param {string} text */
async function wake(text) {
  const began = Date.now();
  let hasReportedWork = false;
  while (isBusy()) {
    await pause(10);
    // The daemon takes the session for idle, and would give the wake up. Copilot may be retrying a failed call.
    if (hasReportedWork || Date.now() - began < IDLE_FOLLOWS_MS || !isBusy()) continue;
    hasReportedWork = true;
    report("working");
  }
  // A report that came after the wake's own prompt would end its turn.
  await reports;
  await session.send({ prompt: text });
}

function isBusy() {
  return isInTurn || isCompacting;
}

session.on((event) => {
  if (event.type === "permission.completed" && isInTurn) report("working");
  if (event.agentId !== undefined) return;
  if (event.type === "user.message" || event.type === "assistant.turn_start") {
    isInTurn = true;
    wasRewound = false;
    lastWords = "";
  } else if (event.type === "assistant.message") {
    lastWords = event.data.content;
  } else if (event.type === "session.snapshot_rewind") {
    wasRewound = true;
  } else if (event.type === "assistant.idle") {
    isInTurn = false;
    const interruption = wasRewound ? "rewind" : "interrupt";
    report(event.data.aborted ? interruption : "idle");
    void listen("wait");
  } else if (event.type === "session.compaction_start" || event.type === "session.compaction_complete") {
    isCompacting = event.type === "session.compaction_start";
    if (!isInTurn) report(isCompacting ? "working" : "idle");
  }
});

process.on("SIGTERM", () => {
  stopping.abort();
  process.exit(0);
});

void listen("open");
