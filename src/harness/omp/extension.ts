// The extension that omp loads. It runs once for the main session, and once more for each subagent.

import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@oh-my-pi/pi-coding-agent";
import { identity, isFirstCopy, type Source } from "../bridge/connection.ts";
import { Conversation, type Host, IS_HEADLESS, isOurs, TURN_COMMAND, turnCommand, WATCH_MS } from "../pi_family/conversation.ts";

type Message = Extract<SessionEntry, { type: "message" }>["message"];

const SEND_OPTIONS = { wake: { triggerTurn: true }, boundary: { deliverAs: "aside" }, later: { deliverAs: "nextTurn" } } as const;

/** The main session. Its conversation changes with `/new`, `/resume`, `/fork` and `/clear`. */
class MainSession {
  readonly #pi: ExtensionAPI;
  readonly #context: ExtensionContext;
  readonly #watch: NodeJS.Timeout;
  #leaf: string | null = null;
  conversation: Conversation;

  constructor(pi: ExtensionAPI, context: ExtensionContext) {
    this.#pi = pi;
    this.#context = context;
    const hasHistory = context.sessionManager.getEntries().some((entry) => entry.type === "message");
    const unlessFork = hasHistory ? "resume" : "startup";
    this.conversation = this.#connect(process.argv.includes("--fork") ? "fork" : unlessFork);
    this.#watch = setInterval(() => {
      try {
        this.#catchUp();
      } catch (error) {
        // Thrown from a timer, it would end omp.
        pi.logger.warn("aboard could not read the session's state", { error });
      }
    }, WATCH_MS).unref();
  }

  /** Moves to the conversation that omp now has open, if that is another one, and gives it. */
  follow(source: Source): Conversation {
    const { connection } = this.conversation;
    if (this.#conversationId() !== connection.id) this.conversation = this.#connect(source, connection.close());
    return this.conversation;
  }

  /** Gives the messages of a request, with ours as the user's: omp may send a custom message as `system`. */
  request(messages: Message[]): Message[] {
    this.conversation.noteRequest(messages);
    return messages.map((message): Message => {
      if (message.role !== "custom" || !isOurs(message)) return message;
      return { role: "user", content: message.content, attribution: "agent", timestamp: message.timestamp };
    });
  }

  close(): Promise<void> {
    clearInterval(this.#watch);
    return this.conversation.connection.close();
  }

  /** `/clear` keeps omp's session id, though what follows it is another conversation. aboard drives it by omp's own. */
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

  #connect(source: Source, after?: Promise<void>): Conversation {
    const { mode, cwd } = this.#context;
    // Under ACP, only the editor starts turns.
    const canWake = (mode === "tui" || mode === "rpc") && process.argv[2] !== "acp";
    const id = this.#conversationId();
    const host: Host = { isIdle: () => this.#isIdle(), isCurrent: () => this.follow("clear") === conversation, send: sender(this.#pi) };
    const conversation: Conversation = new Conversation(host, { id, cwd, source, after }, canWake);
    Object.assign(process.env, identity(id));
    try {
      // The terminal interface runs commands with a copy of the environment, made before any session starts.
      Object.assign(this.#pi.pi.settings.getShellConfig().env, identity(id));
    } catch (error) {
      this.#pi.logger.warn("aboard could not set the shell's environment", { error });
    }
    return conversation;
  }

  /** No event reports `/clear` or `/compact`. */
  #catchUp(): void {
    const leaf = this.#context.sessionManager.getLeafId();
    if (this.#isCompacting()) this.conversation.connection.working();
    if (this.#isIdle() && leaf !== this.#leaf) {
      this.#leaf = leaf;
      if (this.#context.sessionManager.getLeafEntry()?.type === "reset_boundary") this.follow("clear");
    }
    this.conversation.catchUp();
  }
}

function sender(pi: ExtensionAPI): Host["send"] {
  return (message, occasion) => pi.sendMessage(message, SEND_OPTIONS[occasion]);
}

/** Only a subagent has a `session_init` entry. Having a parent does not tell, since a fork has one too. */
function isSubagent(context: ExtensionContext): boolean {
  return context.sessionManager.getEntries().some((entry) => entry.type === "session_init");
}

export default function aboard(pi: ExtensionAPI): void {
  // `PI_CODING_AGENT_DIR` gives omp and pi one folder of extensions. Only omp's API has `pi`.
  if (!Reflect.has(pi, "pi") || !isFirstCopy("omp")) return;
  // Stays unset in a subagent, so none of its events reach the daemon.
  let main: MainSession | undefined;

  if (IS_HEADLESS) pi.registerCommand(TURN_COMMAND, turnCommand(sender(pi)));

  pi.on("session_start", (_, context) => {
    if (!isSubagent(context)) main ??= new MainSession(pi, context);
  });
  pi.on("session_switch", ({ reason }) => void main?.follow(reason === "new" ? "clear" : reason));
  pi.on("session_branch", () => void main?.follow("fork"));
  pi.on("session_compact", () => main?.conversation.connection.start("compact"));
  pi.on("session_shutdown", () => main?.close());

  pi.on("before_agent_start", async ({ prompt }) => ({ message: await main?.follow("clear").prompt(prompt) }));
  pi.on("agent_start", () => main?.conversation.connection.working());
  pi.on("context", ({ messages }) => ({ messages: main?.request(messages) }));
  pi.on("message_end", ({ message }) => main?.conversation.noteMessage(message));
  pi.on("agent_end", ({ willContinue }) => {
    if (!willContinue) main?.conversation.endTurn();
  });

  pi.on("tool_call", ({ toolName, input }, context) => {
    const connection = main?.conversation.connection;
    connection?.answered();
    if (toolName === "ask") connection?.question();
    else connection?.toolStart();
    if (main || toolName !== "bash" || typeof input.command !== "string" || !isSubagent(context)) return undefined;
    // A subagent shares the main session's environment, so the variable that tells them apart goes in the command.
    const prefix = "export ABOARD_SUBAGENT=1; ";
    return input.command.startsWith(prefix) ? undefined : { input: { ...input, command: prefix + input.command } };
  });
  pi.on("tool_approval_requested", () => main?.conversation.connection.permission());
  pi.on("tool_approval_resolved", () => main?.conversation.connection.toolStart());
  pi.on("tool_result", () => main?.conversation.boundary());
}
