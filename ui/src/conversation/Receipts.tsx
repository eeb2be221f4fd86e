// Where a message stands for each recipient. It is asked only for messages that are in view.
import { Check, CheckCheck, Clock, type LucideIcon } from "lucide-preact";
import type { RefObject, VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { api, dataOf } from "../api/client";
import { boardOf } from "../api/stream";
import type { Message, Reason, Receipt } from "../api/types";
import { handle } from "../state/account";
import { timeOf } from "../state/clock";
import { Live } from "../state/live";
import styles from "./Receipts.module.css";

const REASONS: Record<Reason, string> = {
  busy: "gets it by the end of the turn",
  quiet: "gets it with the next turn",
  no_session: "no session is open",
  mode: "is set not to wake for this",
  paused: "the board is paused",
  permission: "at a permission prompt",
  limited: "its model calls are failing",
  next_prompt: "cannot be woken, and gets it with the next prompt",
  braked: "held to stop a loop",
  removed: "left the board, and never got it",
};
const ICONS: Record<Receipt["state"], LucideIcon> = { waiting: Clock, handed: Check, received: CheckCheck, answered: CheckCheck };
const MAX_NAMES = 4;

function describeReceipt({ state, reason, kind, held_until }: Receipt): string {
  if (state !== "waiting") return { handed: "handed over, not yet read", received: "received", answered: "answered" }[state];
  if (kind === "person") return "sees it when they look";
  return reason ? REASONS[reason] + (held_until ? ` until ${timeOf(held_until)}` : "") : "being woken";
}

function Group({ text, receipts }: { text: string; receipts: Receipt[] }): VNode {
  const { state = "waiting", reason, kind } = receipts[0] ?? {};
  const Icon = ICONS[state];
  const isHeld = kind === "agent" && reason && reason !== "busy" && reason !== "quiet";
  const names = receipts.map(({ name }) => name);
  return (
    <span class={isHeld ? `warn ${styles.receipt}` : styles.receipt} title={names.join(", ")}>
      <Icon />
      <span>
        {names.slice(0, MAX_NAMES).join(", ")}
        {names.length > MAX_NAMES && ` and ${names.length - MAX_NAMES} more`}: {text}
      </span>
    </span>
  );
}

/** A message's receipts. They are fetched, and kept fresh, only while `element` is in view. */
export function useReceipts(element: RefObject<HTMLElement | null>, { board, seq, expects_reply }: Message): Receipt[] | undefined {
  const live = useMemo(() => {
    const isSettled = ({ state }: Receipt): boolean => state === "answered" || (state === "received" && !expects_reply);
    return new Live<Receipt[]>(
      async () => (await dataOf(api.GET("/v1/boards/{board}/messages/{seq}/receipts", { params: { path: { board, seq } } }))).recipients,
      (update, known) => {
        if (update.event === "message" && update.data.board === board)
          return update.data.reply_to === seq || update.data.from.kind === "person";
        return !known?.every(isSettled) && (update.event === "seat" || boardOf(update) === board);
      },
    );
  }, [board, seq]);
  useEffect(() => {
    let stop: (() => void) | undefined;
    const watcher = new IntersectionObserver((entries) => {
      stop?.();
      stop = entries.at(-1)?.isIntersecting ? live.start() : undefined;
    });
    if (element.current) watcher.observe(element.current);
    return () => {
      watcher.disconnect();
      stop?.();
    };
  }, [live]);
  return live.data.value;
}

export function Receipts({ of }: { of: Receipt[] | undefined }): VNode {
  // That the reader has yet to read what is before their eyes is no news.
  const others = of?.filter(({ name }) => name !== handle()) ?? [];
  return (
    <span class={of ? styles.receipts : `${styles.receipts} ${styles.awaited}`}>
      {[...Map.groupBy(others, describeReceipt)].map(([text, receipts]) => (
        <Group key={text} text={text} receipts={receipts} />
      ))}
    </span>
  );
}
