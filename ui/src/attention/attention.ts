// What needs the person, on every board, and telling them when there is more.
import { effect, signal } from "@preact/signals";
import { Refusal, api, dataOf } from "../api/client";
import type { AttentionItem, Dispatch, Message, StallCause } from "../api/types";
import { readRequest } from "../devices/permission";
import { plainText } from "../markdown/parser";
import { attributed } from "../parts/sender";
import { listed } from "../parts/wording";
import { announcement, toast } from "../state/action";
import { wantsNotifications } from "../state/storage";
import { Live } from "../state/live";
import { go, href } from "../state/route";

export const attention = new Live<AttentionItem[]>(
  // Another item says why such a task is stale, and what to do.
  async () => (await dataOf(api.GET("/v1/me/attention"))).items.filter((item) => item.kind !== "stale" || !item.explained_by),
  (update, known = []) => {
    if (update.event === "message") return update.data.expects_reply || known.length > 0;
    if (update.event === "presence") return ["waiting", "no_session"].includes(update.data.presence) || known.length > 0;
    if (update.event === "devices") return known.some(({ kind }) => kind === "dispatch" || kind === "rule");
    // Dismissing a question changes only the person's own inbox, and a delivery mode only an agent's seat.
    if (update.event === "seat") return known.some(({ kind }) => kind === "decision" || kind === "stalled");
    return update.event === "event" && update.data.kind !== "reaction";
  },
);

/** Whether a message is a question that the person has neither answered nor dismissed. */
export function isWaitingForMe({ board, seq }: Message): boolean {
  return attention.data.value?.some((item) => item.kind === "decision" && item.board === board && item.message.seq === seq) ?? false;
}

/** Identifies an item for as long as it waits. A new report or permission prompt is a new item. */
export function keyOf(item: AttentionItem): string {
  const which = (): string | number => {
    switch (item.kind) {
      case "decision":
        return item.message.seq;
      case "review":
        return `${item.task.ref} ${item.task.code?.commit ?? ""} ${item.task.report ?? ""}`;
      case "stale":
        return item.task.ref;
      case "permission":
        return item.request?.id ?? item.agent.name;
      case "brake":
        return item.agents?.join(" ") ?? "";
      case "grant":
        return item.grant.id;
      case "dispatch":
        return `${item.dispatch.id} ${item.dispatch.permission?.number ?? item.dispatch.state}`;
      default:
        return item.id ?? "";
    }
  };
  return `${item.board} ${item.kind} ${which()}`;
}

const ENDINGS: Partial<Record<Dispatch["state"], string>> = {
  failed: "has failed",
  expired: "was not picked up in time",
  refused: "was refused",
  uncertain: "may or may not have started",
};

/** Each follows the name of the agent, or of the task if there is no agent. */
const STALLS: Record<StallCause, string> = {
  idle: "is idle, and nothing will wake it",
  not_claimed: "is idle, and has not claimed its task",
  no_session: "has never had a session",
  not_woken: "has mail that does not wake it",
  delivery: "is idle, and its delivery mode keeps it so",
  paused: "is idle, and the board is paused",
  question: "has a question open in its terminal",
  menu: "has a menu open in its terminal",
  blocked: "needs a task that was cancelled",
};

export function headline(item: AttentionItem): string {
  switch (item.kind) {
    case "decision":
      return `${item.message.from.name} asks you`;
    case "review":
      return `${attributed(item.task.owner ?? "Its owner", item.task.report_sender)} reports ${item.task.ref} done`;
    case "stale":
      return `${item.task.ref} has gone stale`;
    case "permission":
      return `${item.agent.name} is waiting for a permission`;
    case "brake":
      return `${listed(item.agents ?? [])} keep waking each other`;
    case "grant":
      return `Confirm what ${item.grant.agent} may do`;
    case "rule":
      return `The rule for ${item.device} cannot start ${item.refusal.task}`;
    case "stalled":
      return `${item.agent?.name ?? item.task?.ref ?? ""} ${STALLS[item.cause]}`;
    case "limited":
      return `${item.agent?.name ?? "An agent"} cannot reach its model`;
    case "exited":
      return `${item.agent?.name ?? "An agent"} has exited`;
    case "unclaimed":
      return `${item.task?.ref ?? "A task"} is unclaimed ${item.agent ? `while ${item.agent.name} is idle` : "with no agent to take it"}`;
    case "dispatch": {
      const { id, agent, device, permission, state } = item.dispatch;
      if (permission) return `${agent ?? id} on ${device} asks to ${readRequest(permission.action).summary}`;
      return `${id} on ${device} ${ENDINGS[state] ?? `is ${state}`}`;
    }
  }
}

const isPermitted = signal("Notification" in window && Notification.permission === "granted");

export function isNotifying(): boolean {
  return wantsNotifications.value && isPermitted.value;
}

export async function setNotifying(isOn: boolean): Promise<void> {
  if (isOn) isPermitted.value = "Notification" in window && (await Notification.requestPermission()) === "granted";
  wantsNotifications.set(isOn && isPermitted.value);
  if (isOn && !isPermitted.value)
    toast.value = new Refusal("forbidden", "This browser does not allow notifications here.", "Allow them in its settings for this site.");
}

function notify(item: AttentionItem): void {
  const detail = item.kind === "decision" ? plainText(item.message.body) : "task" in item ? (item.task?.title ?? "") : "";
  // The tag makes one notification of those of several tabs.
  const shown = new Notification(`${headline(item)} · ${item.board}`, { body: detail.slice(0, 200), tag: keyOf(item) });
  shown.onclick = () => {
    focus();
    go(href(["needs-you"]));
  };
}

/** Announces each new item. Those that were there when the page opened are not new. */
export function notifyOfNeeds(): void {
  let known: Set<string> | undefined;
  effect(() => {
    const items = attention.data.value;
    if (!items) return;
    const fresh = items.filter((item) => known && !known.has(keyOf(item)));
    known = new Set(items.map(keyOf));
    if (fresh.length > 0) announcement.value = `Needs you: ${fresh.map(headline).join(". ")}`;
    if (isNotifying() && !document.hasFocus()) fresh.slice(0, 3).forEach(notify);
  });
}
