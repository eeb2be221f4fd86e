// Follows one conversation of omp or pi, and knows which of our texts its model has been sent.

import { setTimeout as pause } from "node:timers/promises";
import { type Ending, Connection, type ConnectionOptions, paragraphs } from "../bridge/connection.ts";

interface CustomMessage {
  customType: string;
  content: string;
  display: boolean;
}

/** As much of a message as is read here. */
interface AnyMessage {
  role: string;
  customType?: string;
  content?: string | { type: string; text?: string }[];
  stopReason?: string;
  errorMessage?: string;
}

/** How a text is given to the harness: to start a turn, between the steps of one, or for whenever the next begins. */
type Occasion = "wake" | "boundary" | "later";

/** What the two harnesses do differently. */
interface Host {
  isIdle(): boolean;
  /** False once the harness has moved on to another conversation. */
  isCurrent(): boolean;
  send(message: CustomMessage, occasion: Occasion): void;
}

const CUSTOM_TYPE = "aboard";
const WATCH_MS = 500;
/** How many looks in a row must find the harness idle in mid-turn before the turn counts as over. */
const IDLE_TICKS_TO_END = 3;
/** aboard drives this session over RPC. */
const IS_HEADLESS = process.env.ABOARD_HEADLESS === "1";
/** The command with which aboard then starts a turn. */
const TURN_COMMAND = "aboard-turn";

class Conversation {
  readonly connection: Connection;
  readonly #host: Host;
  /** Text given to the harness that has not yet shown up in the conversation. `sendMessage` gives no receipt. */
  readonly #unshown = new Set<string>();
  #idleTicks = 0;
  #ending: Ending = "interrupt";
  #error = "";

  constructor(host: Host, options: Omit<ConnectionOptions, "wake">, canWake: boolean) {
    this.#host = host;
    const wake = canWake ? (text: string): Promise<void> => this.#wake(text) : undefined;
    this.connection = new Connection({ ...options, wake });
  }

  /** Gives the message that must go to the model with a typed prompt. */
  async prompt(text: string): Promise<CustomMessage | undefined> {
    const context = await this.connection.prompt(text, "typed");
    if (!context) return undefined;
    this.#unshown.add(context);
    return customMessage(context);
  }

  async boundary(): Promise<void> {
    const context = await this.connection.boundary();
    if (context) this.#send(context, "boundary");
  }

  /** A request is leaving for the model, with these messages. */
  noteRequest(messages: AnyMessage[]): void {
    for (const message of messages.filter(isOurs)) this.noteMessage(message);
    if (this.#unshown.size === 0) this.connection.requesting();
  }

  noteMessage(message: AnyMessage): void {
    const { role, content, stopReason, errorMessage } = message;
    if (isOurs(message) && typeof content === "string") this.#unshown.delete(content);
    if (role !== "assistant" || !Array.isArray(content)) return;
    this.#ending = endingOf(stopReason);
    this.#error = errorMessage ?? "";
    this.connection.lastWords = content.map((part) => (part.type === "text" ? part.text : "")).join("");
    if (this.#ending === "turn-end") this.connection.answered();
  }

  /** The person cut the turn short, whatever its last answer says. */
  noteInterruption(): void {
    this.#ending = "interrupt";
  }

  /** With text still unshown, the turn is left for `catchUp` to end. */
  endTurn(): void {
    if (this.#unshown.size > 0) return;
    this.connection.finish(this.#ending, this.#error);
    this.#ending = "interrupt";
  }

  /** Called every `WATCH_MS`, for what no event reports: a turn that never began, and Esc before a retry. */
  catchUp(): void {
    const seemsStuck = this.#host.isIdle() && this.connection.isInTurn && !this.connection.isCalling;
    this.#idleTicks = seemsStuck ? this.#idleTicks + 1 : 0;
    if (this.#idleTicks < IDLE_TICKS_TO_END) return;
    // The daemon counts this text as in the conversation, and will not send it again.
    for (const text of [...this.#unshown]) this.#host.send(customMessage(text), "later");
    this.#unshown.clear();
    this.endTurn();
  }

  async #wake(text: string): Promise<void> {
    // omp stays busy for a moment after a turn, and would take the wake as a reason to background running commands.
    while (!this.#host.isIdle()) await pause(10);
    if (!this.#host.isCurrent()) return;
    const whole = paragraphs(text, await this.connection.prompt(text, "wake"));
    if (this.#host.isCurrent()) this.#send(whole, this.#host.isIdle() ? "wake" : "boundary");
  }

  #send(text: string, occasion: Occasion): void {
    this.#unshown.add(text);
    this.#idleTicks = 0;
    this.#host.send(customMessage(text), occasion);
  }
}

function customMessage(content: string): CustomMessage {
  return { customType: CUSTOM_TYPE, content, display: true };
}

function endingOf(stopReason: string | undefined): Ending {
  if (stopReason === "error") return "failure";
  return stopReason === "aborted" ? "interrupt" : "turn-end";
}

function isOurs(message: AnyMessage): boolean {
  return message.role === "custom" && message.customType === CUSTOM_TYPE;
}

/** The command `TURN_COMMAND`. It takes a JSON string, in which the harness reads no `@file`. */
function turnCommand(send: Host["send"]): { description: string; handler: (json: string) => Promise<void> } {
  return {
    description: "Start a turn with a JSON string, in which no @file is read",
    handler: (json) => {
      send(customMessage(JSON.parse(json) as string), "wake");
      return Promise.resolve();
    },
  };
}

export { Conversation, type Host, IS_HEADLESS, isOurs, TURN_COMMAND, turnCommand, WATCH_MS };
