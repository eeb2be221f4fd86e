import { Ban, Circle, CircleCheck, CircleDashed, CircleDot, CirclePlay, type LucideIcon } from "lucide-preact";
import type { Task, TaskSummary } from "../api/types";
import { listed } from "../parts/wording";
import { age } from "../state/clock";

/** A task's state, with "open" divided by whether it waits for another task. */
export type Standing = Exclude<Task["state"], "open"> | "ready" | "blocked";

export const STANDINGS: Record<Standing, { text: string; Icon: LucideIcon }> = {
  blocked: { text: "Blocked", Icon: CircleDashed },
  ready: { text: "Ready", Icon: Circle },
  active: { text: "Active", Icon: CirclePlay },
  reported: { text: "To accept", Icon: CircleDot },
  accepted: { text: "Accepted", Icon: CircleCheck },
  cancelled: { text: "Cancelled", Icon: Ban },
};

export function standingOf({ state, ready }: TaskSummary): Standing {
  if (state !== "open") return state;
  return ready ? "ready" : "blocked";
}

export function staleness({ stale, owner, assignees }: Task): string {
  if (!stale) return "";
  const who = owner ?? listed(assignees);
  const span = age(stale.since) || "a moment";
  return stale.reason === "gone" ? `No sign of ${who} for ${span}.` : `Nothing from ${who} on it for ${span}.`;
}
