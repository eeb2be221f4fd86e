// The plugin that OpenCode loads, once for each project folder. It sees all of that folder's sessions and subagents.

import type { Hooks, PluginInput } from "@opencode-ai/plugin";
import type { Event, PermissionRequest, UserMessage } from "@opencode-ai/sdk/v2";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { ABOARD, type Ending, identity, isFirstCopy, Connection, type ConnectionOptions } from "../bridge/connection.ts";

type Client = PluginInput["client"];
type Prompt = Parameters<NonNullable<Hooks["chat.message"]>>[1];

/** What OpenCode was started to do. */
interface Launch {
  isOneShot: boolean;
  isFork: boolean;
  continues: boolean;
  session: string | undefined;
}

/** How long a session may look idle in mid-turn before the turn counts as over. */
const SETTLE_MS = 3_000;

/** Kilo keeps a message that is added during a turn out of that turn's requests. */
const TAKES_ASIDES = ABOARD.harness !== "kilo";

/** A top-level session. */
class Conversation {
  readonly #client: Client;
  #settling: NodeJS.Timeout | undefined;
  #ending: Ending = "interrupt";
  #error = "";
  #isBusy = false;
  #isAnswering = false;
  /** The id of the model's newest message. */
  #answer: string | undefined;
  readonly connection: Connection;
  /** The prompt in force. A message that did not repeat its settings would, for one, take OpenCode out of plan mode. */
  settings: UserMessage | undefined;

  constructor(client: Client, options: ConnectionOptions, canWake: boolean) {
    this.#client = client;
    const wake = canWake ? (text: string): Promise<void> => this.#send(text, "wake") : undefined;
    this.connection = new Connection({ ...options, wake });
  }

  async prompt({ message, parts }: Prompt): Promise<void> {
    const texts = parts.filter((part) => part.type === "text");
    // Our own messages come back through here, like anything typed.
    const origin = texts[0]?.metadata?.aboard;
    if (origin === "aside") return;
    const text = texts.map((part) => part.text).join("\n");
    this.settings = message;
    clearTimeout(this.#settling);
    const context = await this.connection.prompt(text, origin === "wake" ? origin : "typed");
    // A message may be stored with no turn to follow.
    if (!this.#isBusy) this.#finishSoon();
    if (!context) return;
    // Parts are ordered by id.
    const id = `${parts.at(-1)?.id ?? "prt_"}${randomBytes(4).toString("hex")}`;
    const { sessionID, id: messageID } = message;
    parts.push({ id, sessionID, messageID, type: "text", text: context, synthetic: true });
  }

  /** Submits the note with which `aboard swarm up` has resumed this session, if it has. */
  async submitResumeNote(): Promise<void> {
    const resumed = process.env.ABOARD_RESUMED;
    const prefix = `${this.connection.id} `;
    // The plugin is loaded anew when OpenCode's settings change, and must not submit the note twice.
    delete process.env.ABOARD_RESUMED;
    if (resumed?.startsWith(prefix)) await this.#send(resumed.slice(prefix.length), "note");
  }

  async boundary(output: { output: string }): Promise<void> {
    const context = await this.connection.boundary();
    if (!context) return;
    try {
      if (TAKES_ASIDES) {
        await this.#send(context, "aside");
        return;
      }
    } catch {
      // The tool's own output is the only other way into the next request.
    }
    output.output += `\n\n${context}`;
  }

  /** OpenCode shows its own dialog meanwhile, and refuses a second answer to one request. */
  async relay({ id, sessionID, permission, patterns, metadata }: PermissionRequest): Promise<void> {
    this.connection.permission();
    // The patterns leave out a command's redirections and the parts of it that need no permission.
    const command = permission === "bash" && typeof metadata.command === "string" ? metadata.command : undefined;
    const action = command ?? `${permission} ${JSON.stringify({ patterns, ...metadata })}`;
    const answer = await this.connection.offer(id, permission, action);
    if (answer === undefined) return;
    const body = { response: answer === "allow" ? ("once" as const) : ("reject" as const) };
    await this.#client.postSessionIdPermissionsPermissionId({ path: { id: sessionID, permissionID: id }, body });
  }

  observe({ type, properties }: Event): void {
    if (type === "session.status") {
      this.#noteStatus(properties.status.type !== "idle");
    } else if (type === "message.updated" && properties.info.role === "assistant") {
      const { error, time } = properties.info;
      this.#answer = properties.info.id;
      this.#isAnswering = time.completed === undefined;
      if (!error) this.#ending = "turn-end";
      else this.#ending = error.name === "MessageAbortedError" ? "interrupt" : "failure";
      this.#error = error?.name === "APIError" ? error.data.message : "";
    } else if (type === "message.part.updated" && properties.part.type === "step-finish") {
      this.connection.answered();
    } else if (type === "message.part.updated" && properties.part.type === "text") {
      if (properties.part.messageID === this.#answer) this.connection.lastWords = properties.part.text;
    } else if (type === "session.error" && !this.connection.isInTurn) {
      this.connection.refused();
    } else if (type === "session.compacted") {
      this.connection.start("compact");
    }
  }

  #noteStatus(isBusy: boolean): void {
    this.#isBusy = isBusy;
    clearTimeout(this.#settling);
    if (isBusy) this.connection.working();
    // After Esc or an error it reports idle twice, and a message sent between the two starts no turn.
    else if (this.#isAnswering) this.#finishSoon();
    else this.#finish();
  }

  #finishSoon(): void {
    this.#settling = setTimeout(() => this.#finish(), SETTLE_MS).unref();
  }

  #finish(): void {
    this.connection.finish(this.#ending, this.#error);
    this.#ending = "interrupt";
  }

  async #send(text: string, origin: "wake" | "aside" | "note"): Promise<void> {
    const { session } = this.#client;
    const path = { id: this.connection.id };
    if (!this.settings) {
      const { data } = await session.messages({ path, throwOnError: true });
      this.settings ??= data.map(({ info }) => info).findLast((info) => info.role === "user");
    }
    const { agent, model, system, format } = this.settings ?? {};
    const parts = [{ type: "text" as const, text, metadata: { aboard: origin } }];
    const body = { agent, model, variant: model?.variant, system, format, parts, noReply: origin === "aside" };
    if (origin === "aside") await session.prompt({ path, body, throwOnError: true });
    else await session.promptAsync({ path, body, throwOnError: true });
    if (origin === "wake" && !isMainThread) this.#announceWake().catch(() => undefined);
  }

  /** The terminal may have left this session, and no event says so. Its person must still see that it is at work. */
  async #announceWake(): Promise<void> {
    const { data } = await this.#client.session.get({ path: { id: this.connection.id }, throwOnError: true });
    await this.#client.tui.showToast({ body: { title: "aboard woke a session", message: data.title, variant: "info" } });
  }
}

/** Finds the conversation that a session id belongs to. */
class Conversations {
  readonly #input: PluginInput;
  readonly #launch: Launch;
  readonly #open = new Map<string, Conversation>();
  readonly #parents = new Map<string, string | undefined>();
  readonly #new = new Set<string>();

  constructor(input: PluginInput, launch: Launch) {
    this.#input = input;
    this.#launch = launch;
  }

  /** Undefined for a subagent. */
  get(id: string): Conversation | undefined {
    return this.#open.get(id);
  }

  /** The conversation that a session is, or works for. */
  owning(id: string): Conversation | undefined {
    const parent = this.#parents.get(id);
    return parent === undefined ? this.get(id) : this.owning(parent);
  }

  async rootOf(id: string): Promise<string> {
    if (!this.#parents.has(id)) {
      const { data } = await this.#input.client.session.get({ path: { id }, throwOnError: true });
      this.#parents.set(id, data.parentID);
    }
    const parent = this.#parents.get(id);
    return parent === undefined ? id : this.rootOf(parent);
  }

  noteCreated(id: string, parent: string | undefined): void {
    this.#parents.set(id, parent);
    if (parent === undefined) this.#new.add(id);
  }

  open(id: string): Conversation {
    const known = this.get(id);
    if (known) return known;
    // A terminal shows one session, and no event says that it has left one. Only the terminal runs us in a worker.
    const left = isMainThread ? [] : [...this.#open.values()].filter(({ connection }) => !connection.isInTurn);
    const after = Promise.all(left.map(({ connection }) => this.close(connection.id)));
    const { isFork, isOneShot } = this.#launch;
    const isNew = this.#new.delete(id);
    let source: ConnectionOptions["source"] = isFork ? "fork" : "startup";
    if (!isNew) source = "resume";
    else if (left.length > 0) source = "clear";
    const { client, directory: cwd } = this.#input;
    const conversation = new Conversation(client, { id, cwd, source, after }, !isOneShot);
    this.#open.set(id, conversation);
    return conversation;
  }

  async close(id: string): Promise<void> {
    const conversation = this.get(id);
    this.#open.delete(id);
    await conversation?.connection.close();
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#open.keys()].map((id) => this.close(id)));
  }
}

/** The arguments that OpenCode was started with. A worker's `process.argv` does not have them. */
function commandLine(): string[] {
  if (isMainThread) return process.argv.slice(2);
  try {
    if (process.platform === "linux") return readFileSync("/proc/self/cmdline", "utf8").split("\0").slice(1);
    return execFileSync("ps", ["-ww", "-o", "args=", "-p", String(process.pid)], { encoding: "utf8" }).split(/\s+/);
  } catch {
    return [];
  }
}

function readLaunch(): Launch {
  const words = commandLine().flatMap((word) => (word.startsWith("--") ? word.split("=") : [word]));
  const flag = words.findIndex((word) => word === "--session" || word === "-s");
  return {
    isOneShot: isMainThread && (words.includes("run") || words.includes("acp")),
    isFork: words.includes("--fork"),
    continues: words.includes("--continue") || words.includes("-c"),
    session: flag < 0 ? undefined : words[flag + 1],
  };
}

/** The session that the command line resumes. No hook or event names it before its first prompt. */
async function resumedSession(client: Client, launch: Launch): Promise<string | undefined> {
  if (launch.isOneShot || launch.isFork) return undefined;
  if (launch.session !== undefined || !launch.continues) return launch.session;
  const { data } = await client.session.list({ throwOnError: true });
  return data.filter(({ parentID }) => !parentID).sort((a, b) => b.time.updated - a.time.updated)[0]?.id;
}

function route(conversations: Conversations, event: Event): void {
  switch (event.type) {
    case "session.created":
      conversations.noteCreated(event.properties.info.id, event.properties.info.parentID);
      break;
    case "session.deleted":
      void conversations.close(event.properties.info.id);
      break;
    // A subagent's question stops the whole conversation.
    case "permission.asked":
      conversations
        .owning(event.properties.sessionID)
        ?.relay(event.properties)
        .catch(() => undefined);
      break;
    case "question.asked": {
      const words = event.properties.questions.map(({ question }) => question).join("\n");
      conversations.owning(event.properties.sessionID)?.connection.question(words);
      break;
    }
    case "permission.replied": {
      const connection = conversations.owning(event.properties.sessionID)?.connection;
      connection?.withdraw(event.properties.requestID);
      connection?.toolStart();
      break;
    }
    case "question.replied":
    case "question.rejected":
      conversations.owning(event.properties.sessionID)?.connection.toolStart();
      break;
    case "session.error":
    case "session.status":
    case "session.compacted":
    case "message.updated":
    case "message.part.updated":
      conversations.get(event.properties.sessionID ?? "")?.observe(event);
      break;
  }
}

export function aboard(input: PluginInput): Promise<Hooks> {
  if (!isFirstCopy(input.directory)) return Promise.resolve({});
  const launch = readLaunch();
  const conversations = new Conversations(input, launch);

  // Not awaited: OpenCode answers no request until its plugins have loaded.
  resumedSession(input.client, launch)
    .then(async (id) => id !== undefined && conversations.open(await conversations.rootOf(id)).submitResumeNote())
    .catch(() => undefined);

  return Promise.resolve({
    dispose: () => conversations.closeAll(),
    event: ({ event }) => {
      // The hook is declared with the events of an older API than the one that OpenCode sends.
      route(conversations, event as Event);
      return Promise.resolve();
    },
    "chat.message": async ({ sessionID }, prompt) => {
      if ((await conversations.rootOf(sessionID)) === sessionID) await conversations.open(sessionID).prompt(prompt);
    },
    "chat.params": ({ sessionID, agent, message }) => {
      const conversation = conversations.get(sessionID);
      // Titles and summaries are asked for under agents of their own.
      if (conversation && agent === message.agent) {
        conversation.settings = message;
        conversation.connection.requesting();
      }
      return Promise.resolve();
    },
    "tool.execute.before": async ({ sessionID, tool }, { args }) => {
      // A step's own end is reported only after its tools have run.
      conversations.get(sessionID)?.connection.answered();
      conversations.get(sessionID)?.connection.toolStart();
      if (!tool.startsWith("aboard_")) return;
      // One MCP server serves every session, and OpenCode does not tell it which one calls.
      const root = await conversations.rootOf(sessionID);
      const subagent = root === sessionID ? {} : { aboard_subagent: sessionID };
      Object.assign(args as object, { aboard_session: identity(root).ABOARD_SESSION, ...subagent });
    },
    "tool.execute.after": async ({ sessionID }, output) => conversations.get(sessionID)?.boundary(output),
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID === undefined) return;
      const root = await conversations.rootOf(sessionID);
      Object.assign(env, identity(root, root === sessionID ? "" : sessionID));
    },
  });
}
