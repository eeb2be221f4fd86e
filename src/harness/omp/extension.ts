// The extension that omp loads. It runs once for the main session, and once more for each subagent.

import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@oh-my-pi/pi-coding-agent";
import { setTimeout as pause } from "node:timers/promises";
import { type Ending, identity, isFirstCopy, Connection, paragraphs, type Source } from "../bridge/connection.ts";

type Message = Extract<SessionEntry, { type: "message" }>["message"];

const CUSTOM_TYPE = "aboard";
const WATCH_MS = 500;
/** How many looks in a row must find omp idle in mid-turn before the turn counts as over. */
const IDLE_TICKS_TO_END = 3;
/** aboard drives this session over RPC, and knows it by omp's own id. */
const IS_HEADLESS = process.env.ABOARD_HEADLESS === "1";

/** The main session. Its conversation changes with `/new`, `/resume`, `/fork` and `/clear`. */
class MainSession {
  readonly #pi: ExtensionAPI;
  readonly #context: ExtensionContext;
  readonly #watch: NodeJS.Timeout;
  /** Text given to omp that has not yet shown up in the conversation. `sendMessage` gives no receipt. */
  readonly #unshown = new Set<string>();
  #leaf: string | null = null;
  #idleTicks = 0;
  #ending: Ending = "interrupt";
  #error = "";
  connection: Connection;

  constructor(pi: ExtensionAPI, context: ExtensionContext) {
    this.#pi = pi;
    this.#context = context;
    const hasHistory = context.sessionManager.getEntries().some((entry) => entry.type === "message");
    const unlessFork = hasHistory ? "resume" : "startup";
    this.connection = this.#connect(process.argv.includes("--fork") ? "fork" : unlessFork);
    this.#watch = setInterval(() => {
      try {
        this.#catchUp();
      } catch (error) {
        // Thrown from a timer, it would end omp.
        pi.logger.warn("aboard could not read the session's state", { error });
      }
    }, WATCH_MS).unref();
  }

  /** Moves to the conversation that omp now has open, if that is another one. */
  follow(source: Source): void {
    if (this.#conversationId() === this.connection.id) return;
    this.#unshown.clear();
    this.connection = this.#connect(source, this.connection.close());
  }

  async prompt(text: string): Promise<ReturnType<typeof customMessage> | undefined> {
    this.follow("clear");
    const context = await this.connection.prompt(text, "typed");
    if (!context) return undefined;
    this.#unshown.add(context);
    return customMessage(context);
  }

  async boundary(): Promise<void> {
    const context = await this.connection.boundary();
    if (context) this.#send(context, { deliverAs: "aside" });
  }

  /** Gives the messages of a request, with ours as the user's: omp may send a custom message as `system`. */
  request(messages: Message[]): Message[] {
    const sent = messages.map((message): Message => {
      if (!isOurs(message)) return message;
      this.noteMessage(message);
      return { role: "user", content: message.content, attribution: "agent", timestamp: message.timestamp };
    });
    if (this.#unshown.size === 0) this.connection.requesting();
    return sent;
  }

  noteMessage(message: Message): void {
    if (isOurs(message) && typeof message.content === "string") this.#unshown.delete(message.content);
    if (message.role !== "assistant") return;
    this.#ending = endingOf(message.stopReason);
    this.#error = message.errorMessage ?? "";
    this.connection.lastWords = message.content.map((part) => (part.type === "text" ? part.text : "")).join("");
    if (this.#ending === "turn-end") this.connection.answered();
  }

  /** With text still unshown, the turn is left for `#catchUp` to end. */
  endTurn(): void {
    if (this.#unshown.size > 0) return;
    this.connection.finish(this.#ending, this.#error);
    this.#ending = "interrupt";
  }

  close(): Promise<void> {
    clearInterval(this.#watch);
    return this.connection.close();
  }

  /** `/clear` keeps omp's session id, though what follows it is another conversation. */
  #conversationId(): string {
    const { sessionManager } = this.#context;
    const reset = sessionManager.getBranch().findLast((entry) => entry.type === "reset_boundary");
    return sessionManager.getSessionId() + (reset && !IS_HEADLESS ? `.${reset.id}` : "");
  }

  #isIdle(): boolean {
    return this.#context.isIdle() && !this.#isCompacting();
  }

  /** omp calls itself idle during `/compact`, but would not record a turn that began then. */
  #isCompacting(): boolean {
    const { AgentRegistry, MAIN_AGENT_ID } = this.#pi.pi;
    return AgentRegistry.global().get(MAIN_AGENT_ID)?.session?.isCompacting ?? false;
  }

  #connect(source: Source, after?: Promise<void>): Connection {
    const { mode, cwd } = this.#context;
    // Under ACP, only the editor starts turns.
    const canWake = (mode === "tui" || mode === "rpc") && process.argv[2] !== "acp";
    const wake = canWake ? (text: string): Promise<void> => this.#wake(connection, text) : undefined;
    const connection: Connection = new Connection({ harness: "omp", id: this.#conversationId(), cwd, source, after, wake });
    Object.assign(process.env, identity("omp", connection.id));
    try {
      // The terminal interface runs commands with a copy of the environment, made before any session starts.
      Object.assign(this.#pi.pi.settings.getShellConfig().env, identity("omp", connection.id));
    } catch (error) {
      this.#pi.logger.warn("aboard could not set the shell's environment", { error });
    }
    return connection;
  }

  async #wake(connection: Connection, text: string): Promise<void> {
    // omp stays busy for a moment after a turn, and would take the wake as a reason to background running commands.
    while (!this.#isIdle()) await pause(10);
    this.follow("clear");
    if (connection !== this.connection) return;
    const whole = paragraphs(text, await connection.prompt(text, "wake"));
    if (connection === this.connection) this.#send(whole, this.#isIdle() ? { triggerTurn: true } : { deliverAs: "aside" });
  }

  #send(text: string, options: Parameters<ExtensionAPI["sendMessage"]>[1]): void {
    this.#unshown.add(text);
    this.#idleTicks = 0;
    this.#pi.sendMessage(customMessage(text), options);
  }

  /** Notices what no event reports: `/clear`, `/compact`, a turn that never began, and Esc before a retry. */
  #catchUp(): void {
    const leaf = this.#context.sessionManager.getLeafId();
    const isIdle = this.#isIdle();
    if (this.#isCompacting()) this.connection.working();
    if (isIdle && leaf !== this.#leaf) {
      this.#leaf = leaf;
      if (this.#context.sessionManager.getLeafEntry()?.type === "reset_boundary") this.follow("clear");
    }
    const seemsStuck = isIdle && this.connection.isInTurn && !this.connection.isCalling;
    this.#idleTicks = seemsStuck ? this.#idleTicks + 1 : 0;
    if (this.#idleTicks < IDLE_TICKS_TO_END) return;
    // The daemon counts this text as in the conversation, and will not send it again.
    for (const text of this.#unshown) this.#pi.sendMessage(customMessage(text), { deliverAs: "nextTurn" });
    this.#unshown.clear();
    this.endTurn();
  }
}

function customMessage(content: string): { customType: string; content: string; display: boolean } {
  return { customType: CUSTOM_TYPE, content, display: true };
}

function endingOf(stopReason: string): Ending {
  if (stopReason === "error") return "failure";
  return stopReason === "aborted" ? "interrupt" : "turn-end";
}

function isOurs(message: Message): message is Extract<Message, { role: "custom" }> {
  return message.role === "custom" && message.customType === CUSTOM_TYPE;
}

/** Only a subagent has a `session_init` entry. Having a parent does not tell, since a fork has one too. */
function isSubagent(context: ExtensionContext): boolean {
  return context.sessionManager.getEntries().some((entry) => entry.type === "session_init");
}

export default function aboard(pi: ExtensionAPI): void {
  if (!isFirstCopy("omp")) return;
  // Stays unset in a subagent, so none of its events reach the daemon.
  let main: MainSession | undefined;

  if (IS_HEADLESS) {
    pi.registerCommand("aboard-turn", {
      description: "Start a turn with a JSON string, in which no @file is read",
      handler: (json) => {
        pi.sendMessage(customMessage(JSON.parse(json) as string), { triggerTurn: true });
        return Promise.resolve();
      },
    });
  }

  pi.on("session_start", (_, context) => {
    if (!isSubagent(context)) main ??= new MainSession(pi, context);
  });
  pi.on("session_switch", ({ reason }) => main?.follow(reason === "new" ? "clear" : reason));
  pi.on("session_branch", () => main?.follow("fork"));
  pi.on("session_compact", () => main?.connection.start("compact"));
  pi.on("session_shutdown", () => main?.close());

  pi.on("before_agent_start", async ({ prompt }) => ({ message: await main?.prompt(prompt) }));
  pi.on("agent_start", () => main?.connection.working());
  pi.on("context", ({ messages }) => ({ messages: main?.request(messages) }));
  pi.on("message_end", ({ message }) => main?.noteMessage(message));
  pi.on("agent_end", ({ willContinue }) => {
    if (!willContinue) main?.endTurn();
  });

  pi.on("tool_call", ({ toolName, input }, context) => {
    main?.connection.answered();
    if (toolName === "ask") main?.connection.question();
    else main?.connection.toolStart();
    if (main || toolName !== "bash" || typeof input.command !== "string" || !isSubagent(context)) return undefined;
    // A subagent shares the main session's environment, so the variable that tells them apart goes in the command.
    const prefix = "export ABOARD_SUBAGENT=1; ";
    return input.command.startsWith(prefix) ? undefined : { input: { ...input, command: prefix + input.command } };
  });
  pi.on("tool_approval_requested", () => main?.connection.permission());
  pi.on("tool_approval_resolved", () => main?.connection.toolStart());
  pi.on("tool_result", () => main?.boundary());
}
