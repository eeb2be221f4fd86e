// The extension that pi loads. pi ends it and starts it anew for `/new`, `/resume`, `/fork` and `/reload`.

import type { ExtensionAPI, ExtensionContext, SessionStartEvent } from "@earendil-works/pi-coding-agent";
import { identity, isFirstCopy, type Source } from "../bridge/connection.ts";
import { Conversation, type Host, IS_HEADLESS, TURN_COMMAND, turnCommand, WATCH_MS } from "../pi_family/conversation.ts";

/** `steer` waits for the running tools, and a message that starts no turn goes straight into an idle conversation. */
const SEND_OPTIONS = { wake: { triggerTurn: true }, boundary: { deliverAs: "steer" }, later: { triggerTurn: false } } as const;

/** Another extension may run further sessions in this process, as subagents. Only the first one is the person's. */
const thisProcess = globalThis as { aboardHasMainSession?: boolean };

function sourceOf({ reason }: SessionStartEvent, context: ExtensionContext): Source {
  if (reason === "new") return "clear";
  if (reason === "fork" || (reason === "startup" && process.argv.includes("--fork"))) return "fork";
  return context.sessionManager.getEntries().some((entry) => entry.type === "message") ? "resume" : "startup";
}

export default function aboard(pi: ExtensionAPI): void {
  // `PI_CODING_AGENT_DIR` gives omp and pi one folder of extensions. Only omp's API has `pi`.
  if (Reflect.has(pi, "pi") || !isFirstCopy("pi")) return;
  const send: Host["send"] = (message, occasion) => pi.sendMessage(message, SEND_OPTIONS[occasion]);
  let main: Conversation | undefined;
  let watch: NodeJS.Timeout | undefined;

  if (IS_HEADLESS) pi.registerCommand(TURN_COMMAND, turnCommand(send));

  pi.on("session_start", (event, context) => {
    if (thisProcess.aboardHasMainSession) return;
    thisProcess.aboardHasMainSession = true;
    const id = context.sessionManager.getSessionId();
    // A context throws once its session has ended.
    const host: Host = { isIdle: () => main === undefined || context.isIdle(), isCurrent: () => main !== undefined, send };
    const canWake = context.mode === "tui" || context.mode === "rpc";
    main = new Conversation(host, { id, cwd: context.cwd, source: sourceOf(event, context) }, canWake);
    Object.assign(process.env, identity(id));
    watch = setInterval(() => main?.catchUp(), WATCH_MS).unref();
  });
  pi.on("session_shutdown", async () => {
    if (!main) return;
    const { connection } = main;
    main = undefined;
    thisProcess.aboardHasMainSession = false;
    clearInterval(watch);
    await connection.close();
  });
  pi.on("session_before_compact", () => main?.connection.working());
  pi.on("session_compact", () => main?.connection.start("compact"));

  pi.on("before_agent_start", async (event) => {
    // A wake has been reported already.
    return event.messageType === "user" ? { message: await main?.prompt(event.prompt) } : undefined;
  });
  pi.on("agent_start", () => main?.connection.working());
  pi.on("context", ({ messages }) => main?.noteRequest(messages));
  pi.on("message_end", ({ message }) => main?.noteMessage(message));
  pi.on("agent_settled", ({ aborted }) => {
    if (aborted) main?.noteInterruption();
    main?.endTurn();
  });

  pi.on("tool_call", () => main?.connection.toolStart());
  pi.on("tool_result", () => main?.boundary());
  // pi asks for no permission itself, but another extension may. Outside a tool, a dialog would pass for an answer.
  const runningTools = new Set<string>();
  pi.on("tool_execution_start", ({ toolCallId }) => void runningTools.add(toolCallId));
  pi.on("tool_execution_end", ({ toolCallId }) => void runningTools.delete(toolCallId));
  pi.on("ui_prompt_start", ({ title }) => {
    if (runningTools.size > 0) main?.connection.question(title);
  });
  pi.on("ui_prompt_end", () => {
    if (runningTools.size > 0) main?.connection.toolStart();
  });
}
