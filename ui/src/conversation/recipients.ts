// Whom a message goes to, and which message a reply answers.
import type { Message } from "../api/types";
import { isWaitingForMe } from "../attention/attention";
import { usualForm } from "../markdown/mention";

/** Wider than a real name, so that `@José` is refused. Chinese or Japanese may follow a name with no space. */
const NAME = String.raw`[\p{Script=Latin}\d_-]+(?![\p{Script=Latin}\d_-])|(?!\p{Script=Latin})\p{L}+`;
/** A name, and whatever separates it from the next. An input method may type a wide `＠`. `@types/node` and `@app.route` are no names. */
const LEADING_NAME = new RegExp(String.raw`\s*[@＠](${NAME})(?!/[\w*]|\.[a-z])[,:/]?(?:\s+(?:and|&)(?=\s+[@＠]))?`, "guy");

/**
 * The targets that a text starts with, such as `@ann` and `@bob` in "@ann, @Bob: hello".
 *
 * They are not checked against the board's members here. The server does that, and refuses an unknown name with the
 * nearest one. Falling back to everybody would wake every agent for a typing error.
 */
export function leadingTargets(text: string): string[] {
  const names = [...text.matchAll(LEADING_NAME)].map(([, name = ""]) => usualForm(name).replace(/[-_]+$/, ""));
  return [...new Set(names.filter(Boolean).map((name) => (name === "all" ? "all" : `@${name}`)))];
}

export interface OpenThread {
  first: Message;
  /** Those that are fetched, oldest first. */
  messages: Message[];
  /** The one whose Reply button was pressed. */
  picked: number | undefined;
}

/** The newest question that waits for the person, or else the newest message that somebody else wrote. */
export function likelyParent({ first, messages }: OpenThread): Message {
  const fromOthers = messages.filter(({ sender, retracted }) => sender !== "self" && !retracted);
  return fromOthers.findLast(isWaitingForMe) ?? fromOthers.at(-1) ?? messages.at(-1) ?? first;
}

/** `started` is the likely parent from when the person began to type. Messages that come meanwhile do not change it. */
export function parentOf(thread: OpenThread, started: number | undefined, named: string[]): Message {
  const known = [thread.first, ...thread.messages];
  const picked = known.find(({ seq }) => seq === thread.picked);
  if (picked) return picked;
  const likely = known.find(({ seq }) => seq === started) ?? likelyParent(thread);
  const isByNamed = (message: Message): boolean => named.includes(`@${message.from.name}`);
  // Words for somebody else must not count as the answer to this author's question.
  if (named.length === 0 || named.includes("all") || isByNamed(likely)) return likely;
  return known.findLast(isByNamed) ?? known.findLast((message) => !isWaitingForMe(message)) ?? thread.first;
}

/**
 * A reply to the person's own message goes where that one did. None if the author is a person whose handle is not among
 * `people`: they may have been renamed, and only the server knows to what.
 */
export function replyTargets({ sender, from, to }: Message, people: string[]): string[] {
  if (sender === "self") return to;
  return from.kind === "person" && !people.includes(from.name) ? [] : [`@${from.name}`];
}
