// What needs the person, on every board, and telling them when there is more.
import { effect, signal } from "@preact/signals";
import { answer, api } from "../api/client";
import type { AttentionItem } from "../api/types";
import { plain } from "../parts/Markdown";
import { announcement, toast } from "../state/action";
import { wantsNotifications } from "../state/kept";
import { Live } from "../state/live";
import { go, href } from "../state/route";

export const attention = new Live<AttentionItem[]>(
  async () => (await answer(api.GET("/v1/me/attention"))).items,
  (update, known = []) => {
    if (update.event === "message") return update.data.expects_reply || known.length > 0;
    if (update.event === "presence") return update.data.presence === "waiting" || known.length > 0;
    if (update.event === "devices") return known.some(({ kind }) => kind === "dispatch");
    return update.event === "event" && update.data.kind !== "reaction";
  },
);

/** The same for as long as an item waits. */
export function keyOf(item: AttentionItem): string {
  const which = (): string | number => {
    switch (item.kind) {
      case "decision":
        return item.message.seq;
      case "review":
      case "stale":
        return item.task.ref;
      case "permission":
        return item.agent.name;
      case "brake":
        return `${item.brake.from} ${item.brake.to}`;
      case "grant":
        return item.grant.id;
      case "dispatch":
        return `${item.dispatch.id} ${item.dispatch.permission?.number ?? item.dispatch.state}`;
    }
  };
  return `${item.board} ${item.kind} ${which()}`;
}

export function headline(item: AttentionItem): string {
  switch (item.kind) {
    case "decision":
      return `${item.message.from.name} asks you`;
    case "review":
      return `${item.task.owner ?? "Its owner"} reports ${item.task.ref} done`;
    case "stale":
      return `${item.task.ref} has gone stale`;
    case "permission":
      return `${item.agent.name} is waiting for a permission`;
    case "brake":
      return `${item.brake.from} and ${item.brake.to} keep waking each other`;
    case "grant":
      return `A grant for ${item.grant.agent} waits for you`;
    case "dispatch": {
      const { id, agent, device, permission, state } = item.dispatch;
      return permission ? `${agent ?? id} on ${device} asks to run this` : `${id} on ${device} ${state === "failed" || state === "expired" ? "has" : "is"} ${state}`;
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
  if (isOn && !isPermitted.value) toast.value = { text: "This browser does not allow notifications here.", isProblem: true };
}

function notify(item: AttentionItem): void {
  const detail = item.kind === "decision" ? plain(item.message.body) : "task" in item ? item.task.title : "";
  // The tag makes one notification of those of several tabs.
  const shown = new Notification(`${headline(item)} · ${item.board}`, { body: detail.slice(0, 200), tag: keyOf(item) });
  shown.onclick = () => {
    focus();
    go(href(["needs-you"]));
  };
}

/** What was there when the page opened is no news. */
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
